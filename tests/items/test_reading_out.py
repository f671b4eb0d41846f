"""What a person reads of the rows under `many`: evidence, `show`, `status`, the report, exports and a run's summary."""

import csv
import json

import pytest
import sqlalchemy as sa

from extract.runner.model_session import PartLoads
from tests.support.sheets import Sheet
from tests.support.statements import LINE, Teller, amount_of, items_in, statement, transactions
from tests.support.wire import error

WRONG = {"payee": "Nobody Ltd"}
WITH_PARTS = LINE + "    parts: list[Part] = []\n"
PART = "class Part(BaseModel):\n    sku: str\n"


def exported(project, name, *flags):
    """Return the lines of an export, the ids that it says to delete, and its `next_since`."""
    path, deleted = project.folder / name, project.folder / f"{name}.deleted.csv"
    result = json.loads(project.cli("export", project.file, "-o", path, "--json", *flags).stdout)
    gone = [line["_id"] for line in csv.DictReader(deleted.read_text().splitlines())] if deleted.exists() else []
    return [json.loads(line) for line in path.read_text().splitlines()], sorted(gone), result["next_since"]


def test_evidence_is_on_an_items_own_line_or_the_nearest_heading_above_and_never_on_another_items(project, provider):
    lines, cards = transactions(40), (["Northside"] * 10 + ["Southside"] * 10) * 2
    text = "\n".join(f"Card {cards[at]}\n" * (at % 10 == 0) + line for at, line in enumerate(lines))
    items = [item | {"card": cards[at]} for at, item in enumerate(items_in(text))]
    items[25]["payee"] = next(item["payee"] for item in items if item["payee"] != items[25]["payee"])
    Teller(project, provider, schema=LINE + "    card: str\n")
    project.records({"jan": text})
    provider.replies({"items": items})
    project.configure(evidence=True)
    project.run()
    found = {(line["_id"], line["field"]): line["starts_at"] for line in project.table("orders_evidence")}
    expected = {}
    for number, (line, item) in enumerate(zip(lines, items, strict=True), 1):
        start, id = text.index(line), f"jan#{number}"
        expected |= {(id, name): start + line.index(value) for name, value in item.items() if value in line}
        expected[id, "card"] = text.rindex(item["card"], 0, start)
    assert found == expected


def test_show_gives_a_records_items_or_one_item_with_its_lines_also_once_it_has_gone(project, provider):
    lines = transactions(4)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[3])] = WRONG
    project.run()
    record, item, reject = (project.cli("show", project.file, id).stdout for id in ("jan", "jan#2", "jan#4"))
    assert record.startswith("Record jan of `orders`: its list is accepted. Items: 3 accepted, 1 rejected")
    assert all(word in record for word in ("Oak Bank", "jan#4", "Attempts"))
    assert [amount_of(line) in item for line in lines] == [False, True, False, False]
    assert "Attempts for its record's list\n  1. " in item
    assert "Last answer" in reject
    teller.skips = {amount_of(lines[1])}
    project.run("--refresh", "--id", "jan")
    assert "the text has not changed there" in project.cli("show", project.file, "jan#2").stdout
    project.records({"jan": statement([lines[0], *lines[2:]])})
    project.run()
    gone = project.cli("show", project.file, "jan#2").stdout
    assert "gone, since" in gone
    assert amount_of(lines[1]) in gone.partition("Earlier values")[2]


def test_the_summary_the_report_and_schema_check_tell_records_from_rows(project, provider):
    lines = transactions(4)
    Teller(project, provider, lines).misreads[amount_of(lines[3])] = WRONG
    project.configure(run={"max_reject_rate": 0.1})
    output = project.cli("run", project.file, exit_code=3).output
    assert "Read 1 record: 1 rejected. That gave 3 rows and 1 reject." in output
    assert all(words in output for words in ("jan#3", "1 of 4 rows were rejected", "Rows are in the table"))
    project.cli("report", project.file, "-o", page := project.folder / "report.html")
    assert [page.read_text().count(amount_of(line)[1:]) for line in lines] == [2] * 4
    checked = project.cli("schema", "check", project.file).stdout
    assert all(words in checked for words in ("_record", "  items: {", "any number of these", "today: 0 of 3"))


def test_status_counts_pending_records_and_dismissed_items(project, provider):
    lines = transactions(5)
    teller = Teller(project, provider, lines)
    teller.misreads = dict.fromkeys(map(amount_of, lines[3:]), WRONG)
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else error(401, "The key has expired")
    project.run(exit_code=1)
    assert project.status()["pending"] == 1
    provider.script = teller
    project.run()
    sheet = Sheet(project)
    sheet["jan#4"]["_action"] = sheet["jan#5"]["_action"] = "dismiss"
    sheet.back()
    assert [project.status()[key] for key in ("rows", "pending", "dismissed")] == [3, 0, 2]


def test_the_summary_adds_up_when_the_database_is_lost_after_the_rows_are_stored(project, provider, monkeypatch):
    def fail(self):
        raise sa.exc.OperationalError("", None, OSError("disk I/O error"))

    Teller(project, provider, transactions(5))
    monkeypatch.setattr(PartLoads, "save", fail)
    summary = project.run(exit_code=None)
    assert (summary["stop_reason"], summary["tables"]) == ("database", {"orders": {"accepted": 5, "rejected": 0}})


def test_every_export_has_a_records_rows_together_and_in_the_order_of_their_numbers(db_project, provider):
    project, lines = db_project, transactions(13)
    teller = Teller(project, provider, schema=PART + WITH_PARTS)
    provider.script = lambda seen: {"items": [item | {"parts": [{"sku": "x"}]} for item in teller(seen)["items"]]}
    project.configure(evidence=True)
    project.records({"a#1": statement(lines[11:]), "a": statement(lines[:11])})
    project.run()
    ids = [*(f"a#{number}" for number in range(1, 12)), "a#1#1", "a#1#2"]
    for flags in ((), ("--nested",), ("--table", "orders__parts"), ("--table", "orders_evidence")):
        rows, _, _ = exported(project, "rows.jsonl", *flags)
        assert list(dict.fromkeys(row["_id"] for row in rows)) == ids
        if "--table" not in flags:
            assert [row["_record"] for row in rows] == ["a"] * 11 + ["a#1"] * 2


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_other_formats_have_the_records_id_too(project, provider, ending):
    Teller(project, provider, transactions(2))
    project.run()
    for flags in ((), ("--nested",)):
        project.cli("export", project.file, "-o", path := project.folder / f"rows.{ending}", *flags)
        assert b"_record" in path.read_bytes()


def test_since_lists_the_ids_from_before_many_and_the_items_that_went_left_or_were_forgotten(project, provider):
    lines = transactions(6)
    teller = Teller(project, provider)
    project.configure(many=None, source={"on_missing": "delete"})
    provider.script = lambda seen: items_in(seen.record)[0]
    project.records({"jan": statement(lines[:1])})
    project.run()
    since = exported(project, "0.jsonl", "--since", "")[2]

    def changes():
        nonlocal since
        rows, gone, since = exported(project, "new.jsonl", "--since", since)
        return [row["_id"] for row in rows], gone

    project.configure(many=True)
    project.sql("DROP TABLE orders")
    provider.script = teller
    records = {"jan": statement(lines[:1]), "feb": statement(lines[1:4]), "mar": statement(lines[4:])}
    project.records(records)
    project.run()
    assert changes() == (["feb#1", "feb#2", "feb#3", "jan#1", "mar#1", "mar#2"], ["jan"])
    project.records({"feb": statement(lines[2:4]), "mar": records["mar"]})
    project.run("--allow-missing")
    assert changes() == (["feb#2", "feb#3"], ["feb#1", "jan#1"])
    project.cli("forget", project.file, "mar")
    assert changes()[1].count("") == 2
