"""Dismissing a stored row takes it out of the table, until a person brings it back."""

import pytest

from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in
from tests.support.exports import exported
from tests.support.sheets import Sheet

released = test_released_format.released

SCHEMA = """
class Line(BaseModel):
    item: str

class Order(BaseModel):
    vendor: str
    lines: list[Line]
"""
RECORDS = {"a": "Acme desk lamp", "b": "Bolt nut"}
TABLES = ("orders", "orders__lines", "orders_evidence")


def start(project, provider):
    def script(seen):
        vendor, *items = seen.record.partition("<known>")[0].split()
        answer = {"vendor": vendor, "lines": [{"item": item} for item in items], "size": len(items)}
        return {name: value for name, value in answer.items() if name in str(seen.body["tools"])}

    provider.script = script
    project.schema(SCHEMA)
    project.configure(evidence=True)
    project.records(RECORDS)
    project.run()


def decide(sheet, id, action, *flags, exit_code=0):
    sheet[id]["_action"] = action
    return sheet.back(*flags, exit_code=exit_code)


def ids_by_table(project):
    return [{row["_id"] for row in project.table(name)} for name in TABLES]


def test_a_dismissed_row_leaves_every_table_and_export_and_comes_back_with_no_request(db_project, provider):
    project = db_project
    start(project, provider)
    Sheet(project, "check.csv", "--id", "a").accept("a", vendor="Acme Ltd").back()
    before = [project.table(name) for name in TABLES[1:]]
    sheet = Sheet(project, "out.csv", "--id", "a")
    foretold = decide(sheet, "a", "dismiss", "--dry-run")
    assert ids_by_table(project) == [{"a", "b"}] * 3

    told = sheet.send()
    assert ids_by_table(project) == [{"b"}] * 3
    assert "1 dismissed row would leave the table" in foretold
    assert "1 dismissed row left the table" in told
    assert [row["_id"] for row in exported(project, "rows.jsonl", "--nested")] == ["b"]
    assert exported(project, "gold.jsonl", "--gold") == []
    assert [project.status()[key] for key in ("rows", "dismissed", "pending")] == [1, 1, 0]
    assert "1 already imported" in sheet.send()

    sent = len(provider.requests)
    project.sql("DROP TABLE orders__lines")
    project.run("--refresh", "--retry-rejected", "--id", "a")
    assert ids_by_table(project) == [{"b"}] * 3
    back = Sheet(project, "back.csv", "--id", "a")
    assert "Write accept to bring it back" in back["a"]["_problem"]
    back.accept("a").back()
    assert [project.rows()["a"][name] for name in ("vendor", "_corrected", "_stale")] == ["Acme Ltd", True, False]
    assert [project.table(name) for name in TABLES[1:]] == before
    assert len(provider.requests) == sent


@pytest.mark.exhaustive
def test_a_dismissed_row_stays_out_when_its_record_leaves_and_returns_but_not_for_a_new_text(project, provider):
    start(project, provider)
    project.configure(source={"on_missing": "delete"})
    sheet = Sheet(project, "out.csv", "--sample", "2")
    decide(sheet, "a", "dismiss")
    for records in ({"b": RECORDS["b"]}, RECORDS):
        project.records(records)
        assert project.run()["requests"] == 0
        assert ids_by_table(project) == [{"b"}] * 3
    project.records(RECORDS | {"a": "Apex chair"})
    project.run()
    assert project.column("vendor") == {"a": "Apex", "b": "Bolt"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("flags", [(), ("--limit", "0")], ids=["another row between", "no row between"])
def test_a_dismissal_holds_again_when_its_text_comes_back_until_it_is_taken_back(project, provider, flags):
    def change_and_change_back():
        project.records(RECORDS | {"a": "Apex chair"})
        project.run(*flags)
        project.records(RECORDS)
        assert project.run()["requests"] == 0

    start(project, provider)
    decide(Sheet(project, "out.csv", "--id", "a"), "a", "dismiss")
    decide(Sheet(project, "again.csv", "--id", "a"), "a", "dismiss")
    change_and_change_back()
    assert (ids_by_table(project), project.status()["dismissed"]) == ([{"b"}] * 3, 1)
    Sheet(project, "back.csv", "--id", "a").accept("a").back()
    change_and_change_back()
    assert project.column("vendor") == {"a": "Acme", "b": "Bolt"}


@pytest.mark.exhaustive
def test_a_row_that_was_filled_while_it_was_out_comes_back_filled(project, provider):
    start(project, provider)
    sheet = Sheet(project, "out.csv", "--id", "a")
    project.schema(SCHEMA + "    size: int | None\n")
    project.run("--fill")
    Sheet(project, "second_key.csv", "--id", "a")
    decide(sheet, "a", "dismiss")
    assert project.column("size") == {"b": 1}
    Sheet(project, "back.csv", "--id", "a").accept("a").back()
    assert (project.column("size"), project.column("_stale")["a"]) == ({"a": 2, "b": 1}, False)


@pytest.mark.exhaustive
def test_dismissing_a_failed_refresh_keeps_the_older_row(project, provider):
    start(project, provider)
    provider.script = lambda seen: {"vendor": None, "lines": []}
    assert project.run("--refresh", "--id", "a")["rejected"] == 1
    assert "Kept the older row of 1 record" in decide(Sheet(project), "a", "dismiss")
    decide(Sheet(project, "again.csv", "--id", "a"), "a", "dismiss")
    assert ids_by_table(project) == [{"a", "b"}] * 3


@pytest.mark.exhaustive
def test_a_row_that_the_database_will_not_delete_keeps_its_key_and_the_others_go(project, provider):
    start(project, provider)
    project.sql(
        "CREATE TRIGGER booked BEFORE DELETE ON orders WHEN old._id = 'a' BEGIN SELECT RAISE(ABORT, 'is booked'); END"
    )
    sheet = Sheet(project, "out.csv", "--id", "a", "--id", "b")
    sheet["b"]["_action"] = "dismiss"
    assert "would not delete the row: is booked" in decide(sheet, "a", "dismiss", exit_code=3)
    assert ids_by_table(project) == [{"a"}] * 3
    project.sql("DROP TRIGGER booked")
    sheet.send()
    assert ids_by_table(project) == [set()] * 3


@stored_in(".", ["2.0"])
def test_a_row_that_was_dismissed_under_release_2_0_stays(released):
    project = released
    # That release closed the line of a dismissed row, and left the row and its record as they were.
    project.sql("""
        INSERT INTO extract_rejects (
            table_name, number, record_id, status, reason, text_hash, fingerprint, checked_under, model, run_id,
            opened_at, closed_at, problems, answer
        )
        SELECT entry.table_name, 1, entry.record_id, 'dismissed', 'requested', entry.text_hash, entry.fingerprint,
            entry.fingerprint, entry.model, entry.run_id, other.opened_at, other.closed_at, '[]', entry.answer
        FROM extract_records entry, extract_rejects other
        WHERE entry.record_id = 'plain' AND other.status = 'dismissed'
    """)
    assert len(project.sql("SELECT 1 FROM extract_rejects WHERE record_id = 'plain' AND status = 'dismissed'")) == 1
    project.run()
    assert project.column("_stale")["plain"] is False
    project.sql("DROP TABLE orders")
    project.run()
    assert "plain" in project.rows()
