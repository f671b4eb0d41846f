"""What becomes of items, and of what people have decided about them, as texts change and runs overlap."""

import pytest

from tests.support.sheets import Sheet
from tests.support.statements import LINE, WITH_A_KIND, Teller, amount_of, amounts, items_in, statement, transactions
from tests.support.wire import error

pytestmark = pytest.mark.exhaustive

WRONG = {"payee": "Nobody Ltd"}


def decide(project, id, action, **cells):
    sheet = Sheet(project, "rows.csv", "--id", id)
    sheet[id].update(cells, _action=action)
    sheet.back()


@pytest.mark.parametrize(("dismissed", "kept"), [("jan#2", "jan#3"), ("jan#3", "jan#2")])
@pytest.mark.parametrize("doubled_by", ["the text", "the model"])
def test_an_item_stays_when_its_dismissed_double_is_no_longer_given(project, provider, doubled_by, dismissed, kept):
    first, twice, last = lines = transactions(3)
    teller = Teller(project, provider, [first, twice, twice, last] if doubled_by == "the text" else lines)
    provider.script = lambda seen: {"items": items_in("\n".join([first, twice, twice, last]))}
    project.run()
    decide(project, dismissed, "dismiss")
    provider.script = teller
    project.records({"jan": statement(lines)})
    project.run("--refresh", "--id", "jan")
    assert amounts(project) == dict(zip(("jan#1", kept, "jan#4"), map(amount_of, lines), strict=True))


def test_a_correction_and_a_dismissal_outlast_a_fill_and_then_a_change_to_another_line(project, provider):
    new, *lines = transactions(5)
    Teller(project, provider, lines)
    project.run()
    decide(project, "jan#1", "accept", payee="Corrected")
    decide(project, "jan#2", "dismiss")
    project.schema(WITH_A_KIND)
    project.run("--fill")
    project.records({"jan": statement([*lines, new])})
    assert project.run()["rejected"] == 0
    assert (project.column("payee")["jan#1"], sorted(project.rows())) == (
        "Corrected",
        ["jan#1", "jan#3", "jan#4", "jan#5"],
    )


def test_retrying_a_lost_item_with_the_values_of_an_equal_line_does_not_take_that_line(project, provider):
    first, twice, last = transactions(3)
    Teller(project, provider, [first, twice, last, twice])
    project.run()
    decide(project, "jan#4", "accept", payee=items_in(twice)[0]["payee"].upper())
    project.records({"jan": statement([first, twice, last])})
    project.run()
    sheet = Sheet(project)
    sheet["jan#4"]["_action"] = "retry"
    sheet.back()
    assert project.run()["tables"] == {"orders": {"accepted": 0, "rejected": 1}}


def test_a_fill_does_not_hold_up_the_other_items_of_its_record(project, provider):
    lines = transactions(6)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[4])] = WRONG
    project.run()
    decide(project, "jan#2", "retry")
    project.schema(WITH_A_KIND)
    teller.misreads.clear()
    summary = project.run("--fill", "--retry-rejected")
    assert (summary["stop_reason"], summary["stale"], project.rejects()) == ("finished", 0, {})
    assert list(project.column("kind").values()) == ["out"] * 6


def test_an_unchanged_line_that_is_left_out_of_a_changed_text_is_a_reject_and_one_that_left_is_not(project, provider):
    new, *lines = transactions(6)
    teller = Teller(project, provider, lines)
    project.run()
    teller.skips.add(amount_of(lines[3]))
    project.records({"jan": statement([new, *lines[1:]])})
    project.run()
    assert list(project.rejects()) == ["jan#4"]
    assert set(amounts(project).values()) == set(map(amount_of, [new, *lines[1:]]))


@pytest.mark.parametrize("ending", ["accept", "dismiss", "it is given again", "its line leaves"])
def test_the_row_of_a_line_that_the_model_passes_over_stays_until_that_is_settled(project, provider, ending):
    lines = transactions(4)
    teller = Teller(project, provider, lines)
    project.run()
    before = amounts(project)
    teller.skips.add(amount_of(lines[1]))
    for flags in (["--refresh", "--id", "jan"], [], ["--refresh", "--id", "jan"]):
        project.run(*flags)
        assert (amounts(project), list(project.rejects())) == (before, ["jan#2"])
    if ending == "it is given again":
        teller.skips.clear()
        project.run("--refresh", "--id", "jan")
    elif ending == "its line leaves":
        project.records({"jan": statement([lines[0], *lines[2:]])})
    else:
        decide(project, "jan#2", ending)
    project.run()
    if ending in ("dismiss", "its line leaves"):
        del before["jan#2"]
    assert (amounts(project), project.rejects()) == (before, {})


def test_the_row_of_a_line_that_the_model_passes_over_stays_when_a_retry_fails_too(project, provider):
    lines = transactions(4)
    teller = Teller(project, provider, lines)
    project.run()
    before = amounts(project)
    teller.skips.add(amount_of(lines[1]))
    project.run("--refresh", "--id", "jan")
    project.run("--retry-rejected")
    assert (amounts(project), list(project.rejects())) == (before, ["jan#2"])
    decide(project, "jan#2", "accept")
    assert (amounts(project), project.rejects()) == (before, {})


@pytest.mark.exhaustive
def test_the_reject_of_a_line_that_never_had_a_row_stays_when_the_model_passes_over_it(project, provider):
    lines = transactions(4)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[1])] = WRONG
    project.run()
    before = project.rejects()
    teller.skips.add(amount_of(lines[1]))
    project.run("--refresh", "--id", "jan")
    assert list(before) == ["jan#2"]
    assert project.rejects()["jan#2"]["answer"] == before["jan#2"]["answer"]


def test_the_stale_mark_and_the_count_agree_on_an_unchanged_line_that_is_now_misread(project, provider):
    new, *lines = transactions(4)
    teller = Teller(project, provider, lines)
    project.run()
    teller.misreads[amount_of(lines[1])] = WRONG
    project.records({"jan": statement([*lines, new])})
    assert (project.run()["stale"], list(project.rejects())) == (0, ["jan#2"])
    assert not any(project.column("_stale").values())


def test_a_field_is_renamed_in_the_items_that_a_stopped_run_has_listed_and_not_stored(db_project, provider):
    project, lines = db_project, transactions(5)
    teller = Teller(project, provider, lines)
    teller.misreads = {amount_of(line): {"day": "some day"} for line in lines[:2]}
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else error(401, "The key has expired")
    project.configure(run={"concurrency": 1})
    project.run(exit_code=1)
    project.schema(LINE.replace("payee", "shop"))
    project.cli("schema", "rename", project.file, "payee", "shop")
    provider.script = lambda seen: {"items": [{"shop": item.pop("payee")} | item for item in items_in(seen.record)]}
    assert project.run()["requests"] == 2
    assert list(project.column("shop").values()) == [item["payee"] for item in items_in("\n".join(lines))]


def test_the_correction_of_a_lost_item_does_not_land_on_another_that_a_retry_gives(project, provider):
    project.configure(many=True)
    project.records({"a": "We were out of nearly everything."})
    first, second, third = ({"vendor": vendor, "qty": qty} for vendor, qty in (("Ash", 11), ("Elm", 22), ("Fir", 22)))
    provider.script = lambda seen: {"items": [first, second]}
    project.run()
    decide(project, "a#2", "accept", note="Corrected")
    provider.script = lambda seen: {"items": [first]}
    project.run("--refresh", "--id", "a")
    provider.script = lambda seen: {"items": [first, third]}
    project.run("--retry-rejected")
    assert (project.column("vendor"), list(project.rejects())) == ({"a#1": "Ash", "a#2": "Elm"}, ["a#2"])


def test_a_refresh_does_not_pay_again_for_a_list_whose_reject_a_person_has_dismissed(project, provider):
    lines = transactions(3)
    teller = Teller(project, provider, lines)
    project.run()
    project.configure(instructions="Give only refunds.")
    provider.script = lambda seen: {"no_match": True}
    project.run("--refresh")
    decide(project, "jan", "dismiss")
    assert (project.run("--refresh")["requests"], project.rejects(), len(project.rows())) == (0, {}, 3)
    project.configure(instructions="Give every line.")
    provider.script = teller
    assert project.run("--refresh")["stale"] == 0
