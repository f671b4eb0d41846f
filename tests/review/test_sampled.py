"""`rejects export --sample`, and the share of right rows that `status` and the report then show."""

from collections import Counter

import pytest

from extract import Pipeline
from extract.store.db.session import open_store
from extract.store.review import samples
from tests.commands.report.test_report import page_of, words_in
from tests.support.databases import in_both_formats, on_sqlite
from tests.support.sheets import Sheet
from tests.support.tickets import correct, order_with, texts, with_rows


@pytest.fixture
def table(db_project, provider):
    return with_rows(db_project, provider, 20)


def sample(project, size, name="sample.csv"):
    return Sheet(project, name, "--sample", size)


def keys(sheet):
    return [(row["_id"], row["_review"]) for row in sheet.rows]


def judge(sheet, verdicts):
    """One letter for each row from the top: right, wrong, retry (t), dismiss, or - for no action."""
    actions = {"r": "accept", "w": "accept", "t": "retry", "d": "dismiss", "-": ""}
    for row, verdict in zip(sheet.rows, verdicts, strict=False):
        row.update({"_action": actions[verdict]} | ({"qty": "99"} if verdict == "w" else {}))
    sheet.back()


def counts(project):
    accuracy = project.status()["accuracy"]
    return [accuracy[key] for key in ("right", "checked", "skipped", "out")]


@pytest.mark.quick_cases(1)
@in_both_formats("sample")
def test_only_accepting_with_no_edit_counts_as_right(table, provider, name):
    assert table.status()["accuracy"] is None
    sheet = sample(table, 10, name)
    assert [row["_reason"] for row in sheet.rows] == ["sampled"] * 10
    assert "not known yet, with 10 rows still out" in table.cli("status", table.file).stdout
    judge(sheet, "rrwrtrrdrr")
    sheet.send()
    status = table.status()
    assert (counts(table), status["rows"], status["rejects"], provider.sent()) == ([7, 10, 0, 0], 19, {}, [])
    assert [status["accuracy"][key] for key in ("share", "low", "high")] == pytest.approx([0.7, 0.3968, 0.8922], 1e-3)
    told = "70.0% (95% interval 39.6% to 89.3%): 7 of 10 checked rows"
    assert told in table.cli("status", table.file).stdout
    assert told in words_in(page_of(table), "accuracy")


@pytest.mark.exhaustive
def test_rows_that_were_not_drawn_never_count(table):
    sheet = sample(table, 4)
    judge(sheet, "rrrr")
    correct(table, {id: {"qty": "99"} for id in texts(20)})
    assert counts(table) == [4, 4, 0, 0]


@pytest.mark.exhaustive
def test_skipped_rows_widen_the_interval_and_rows_not_reached_do_not(table):
    sheet = sample(table, 10)
    judge(sheet, "rrrr")
    assert (counts(table), table.status()["accuracy"]["low"]) == ([4, 4, 0, 6], pytest.approx(0.510, abs=1e-3))
    judge(sheet, "rrrr---r")
    assert (counts(table), table.status()["accuracy"]["low"]) == ([5, 5, 3, 5], pytest.approx(0.306, abs=1e-3))
    assert "3 skipped, which widens the interval; 5 rows still out" in table.cli("status", table.file).stdout


@pytest.mark.exhaustive
def test_exporting_again_goes_on_with_the_same_sample(table):
    first = sample(table, 8)
    assert keys(sample(table, 8)) == keys(first)
    assert keys(sample(table, 3, "few.csv")) == keys(first)[:3]
    judge(first, "rwr")
    rest = sample(table, 30, "rest.csv")
    assert (keys(rest)[:5], len(rest.rows)) == (keys(first)[3:], 17)
    assert "5 rows drawn before and still out" in rest.output
    assert "fewer than 30" in rest.output
    judge(rest, "r" * 17)
    assert (counts(table), table.status()["accuracy"]["samples"]) == ([19, 20, 0, 0], 1)


@pytest.mark.exhaustive
def test_a_later_sample_can_draw_checked_rows_and_is_also_shown_alone(table):
    judge(sample(table, 20), "w" * 10 + "r" * 10)
    judge(sample(table, 20), "r" * 20)
    accuracy = table.status()["accuracy"]
    assert (accuracy["samples"], accuracy["share"], accuracy["latest"]["share"]) == (2, 0.75, 1)
    assert "The latest alone" in table.cli("status", table.file).stdout


@pytest.mark.exhaustive
def test_a_row_that_is_out_already_keeps_its_key_and_counts_in_its_turn(table):
    named = Sheet(table, "named.csv", "--id", "r0007")
    sheet = sample(table, 20)
    assert [sheet["r0007"][name] for name in ("_review", "_reason")] == [named["r0007"]["_review"], "sampled"]
    named.accept("r0007", qty="99").back()
    assert counts(table) == [0, 0, 0, 19]
    sheet.rows.remove(sheet["r0007"])
    judge(sheet, "r" * 19)
    assert counts(table) == [19, 20, 0, 0]


def test_a_row_that_changed_meanwhile_has_no_verdict_and_a_forgotten_one_is_gone(table):
    sheet = sample(table, 5)
    changed, forgotten = (sheet.rows.pop(0)["_id"] for _ in range(2))
    table.run("--refresh", "--id", changed)
    table.cli("forget", table.file, forgotten)
    judge(sheet, "rrr")
    assert counts(table) == [3, 3, 1, 0]
    assert forgotten not in table.dump()


@on_sqlite
def test_a_file_that_lacks_a_column_gives_no_verdicts(table):
    sheet = sample(table, 2)
    sheet.header.remove("vendor")
    sheet.accept(sheet.rows[0]["_id"]).accept(sheet.rows[1]["_id"], qty="99").save()
    assert "no column for vendor" in table.cli("rejects", "import", table.file, sheet.path).stderr
    assert counts(table) == [0, 0, 0, 0]


@pytest.mark.exhaustive
@on_sqlite
def test_a_field_that_is_added_while_a_sample_is_out_needs_no_column(table):
    sheet = sample(table, 4)
    table.schema(order_with("vendor: str", "qty: int", "city: str | None = None"))
    judge(sheet, "rrwr")
    assert counts(table) == [3, 4, 0, 0]
    told = table.cli("export", table.file, "-o", "gold.jsonl", "--gold").stdout
    assert "Left out 4 records checked before a field was added" in told


def test_a_dry_run_counts_nothing_in_a_sample(table):
    sheet = sample(table, 1)
    sheet.accept(sheet.rows[0]["_id"]).back("--dry-run")
    assert counts(table) == [0, 0, 0, 1]


@pytest.mark.exhaustive
def test_every_row_has_the_same_chance(table):
    with open_store(Pipeline.load(table.file), "read") as store:
        drawn = Counter(id for _ in range(300) for id in samples.draw(store, 10))
    # Each is expected 150 times, give or take 9.
    assert drawn.keys() == texts(20).keys()
    assert 90 < min(drawn.values()) <= max(drawn.values()) < 210


def test_only_rows_of_their_present_text_are_drawn(db_project, provider):
    with_rows(db_project, provider, 1).records({"r0001": "Hello", "other": "Hello again"})
    db_project.run()
    assert "No stored row to draw" in sample(db_project, 5).output
