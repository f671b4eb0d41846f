"""`many = true` under `--batch`."""

import pytest

from tests.support.batch_api import batch_provider
from tests.support.sheets import Sheet
from tests.support.statements import LINE, WITH_A_KIND, Teller, amount_of, amounts, statement, transactions

provider = pytest.fixture(batch_provider)


@pytest.fixture
def lines():
    return transactions(12)


@pytest.fixture
def teller(db_project, provider, lines):
    db_project.configure(model={"mode": "tool"})
    return Teller(db_project, provider, lines)


def collect(project, provider, *flags):
    provider.finish()
    return project.run("--batch", *flags)


def test_good_items_are_stored_at_once_and_a_bad_one_goes_into_the_next_batch(db_project, provider, teller, lines):
    teller.misreads[amount_of(lines[4])] = {"payee": "Nobody Ltd"}
    assert db_project.run("--batch")["stop_reason"] == "batch_open"
    assert (collect(db_project, provider)["pending"], len(db_project.rows())) == (1, 11)
    teller.misreads.clear()
    summary = collect(db_project, provider)
    assert (summary["stop_reason"], summary["accepted"], summary["requests"]) == ("finished", 1, 1)
    assert amounts(db_project) == {f"jan#{number}": amount_of(line) for number, line in enumerate(lines, 1)}


def test_a_fill_lands_on_the_right_items_though_one_was_dismissed_meanwhile(db_project, provider, teller, lines):
    lines[7] = lines[7].replace(" -", "  ")
    db_project.records({"jan": statement(lines)})
    db_project.run()
    db_project.schema(WITH_A_KIND)
    assert db_project.run("--batch", "--fill")["stop_reason"] == "batch_open"
    sheet = Sheet(db_project, "rows.csv", "--id", "jan#2")
    sheet["jan#2"]["_action"] = "dismiss"
    sheet.back()
    summary = collect(db_project, provider)
    assert (summary["stop_reason"], summary["requests"], summary["stale"]) == ("finished", 1, 0)
    assert db_project.column("kind") == {f"jan#{n}": "in" if n == 8 else "out" for n in range(1, 13) if n != 2}


def test_a_list_that_was_asked_for_before_a_rename_is_read_by_the_new_name(db_project, provider, teller):
    db_project.run()
    db_project.run("--batch", "--refresh", "--id", "jan")
    before = db_project.column("payee")
    db_project.schema(LINE.replace("payee", "shop"))
    db_project.cli("schema", "rename", db_project.file, "payee", "shop")
    assert collect(db_project, provider)["stop_reason"] == "finished"
    assert db_project.column("shop") == before


def test_a_fill_does_not_ask_again_for_an_item_that_is_in_an_open_batch(db_project, provider, teller, lines):
    teller.misreads[amount_of(lines[4])] = {"payee": "Nobody Ltd"}
    db_project.run("--batch")
    collect(db_project, provider)
    db_project.schema(WITH_A_KIND)
    summary = db_project.run("--fill")
    assert (summary["requests"], summary["pending"], summary["stale"]) == (1, 1, 0)
