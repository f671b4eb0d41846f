"""`extract export --since`."""

import csv
import json
import threading
from decimal import Decimal
from hashlib import sha256
from operator import itemgetter

import polars as pl
import pytest

from extract.runner.stage import Shared
from tests.support.exports import exported, fill
from tests.support.project import wait_until
from tests.support.sheets import Sheet

SCHEMA = """
class Line(BaseModel):
    item: str

class Order(BaseModel):
    vendor: str
    lines: list[Line]
"""


def order_in(seen):
    vendor, *items = seen.record.split()
    return {"vendor": vendor, "seller": vendor, "size": len(items), "lines": [{"item": each} for each in items]}


class Warehouse:
    """Loads as the manual says: it deletes every id that is in either file, and inserts the new lines."""

    def __init__(self, project, *flags):
        self.project, self.flags, self.since, self.lines = project, flags or ("--nested",), "", []
        self.deleted = []

    @property
    def rows(self):
        return {line["_id"]: line for line in self.lines}

    def load(self):
        """Returns the ids that came, after checking that the warehouse equals the table."""
        flags = (*self.flags, "--json", "--since", self.since)
        told = json.loads(self.project.cli("export", self.project.file, "-o", "changes.jsonl", *flags).stdout)
        changed = list(map(json.loads, (self.project.folder / "changes.jsonl").read_text().splitlines()))
        listed = self.project.folder / "changes.jsonl.deleted.csv"
        self.deleted = list(csv.DictReader(listed.read_text().splitlines())) if listed.exists() else []
        gone = {line["_id_sha256"] for line in self.deleted} | {hashed(line["_id"]) for line in changed}
        kept = [line for line in self.lines if hashed(line["_id"]) not in gone]
        self.since, self.lines = told["next_since"], sorted(kept + changed, key=itemgetter("_id"))
        assert self.lines == exported(self.project, "whole.jsonl", *self.flags)
        assert told["rows"] == len(changed)
        return sorted({line["_id"] for line in changed})


def hashed(id):
    return sha256(id.encode()).hexdigest()


def start(project, provider, **source):
    project.schema(SCHEMA)
    project.configure(source=source)
    provider.script = lambda seen: {
        name: value for name, value in order_in(seen).items() if f'"{name}"' in json.dumps(seen.body)
    }
    project.records({"a": "Acme desk lamp", "b": "Bolt nut", "c": "Core pin"})
    return project.run()["run_id"]


def test_every_kind_of_change_reaches_the_warehouse_and_no_other_row_does(db_project, provider):
    project, warehouse = db_project, Warehouse(db_project)
    first = start(project, provider)
    assert (warehouse.load(), warehouse.since, warehouse.load()) == (["a", "b", "c"], first, [])

    def night(records, *flags):
        project.records(records, header=("id", "text", "shop"))
        project.run(*flags)
        return warehouse.load()

    a, b, c, d = ("a", "Acme desk", "1"), ("b", "Bolt", "1"), ("c", "Core pin", "1"), ("d", "Dart tip", "1")
    assert night([a, b, c, d]) == ["a", "b", "d"]
    assert [warehouse.rows[id]["lines"] for id in "ab"] == [[{"item": "desk"}], []]
    assert night([a, b, c, d]) == []
    Sheet(project, "rejects.csv", "--id", "c").accept("c", vendor="Corp").back()
    assert night([a, b, c, d]) == ["c"]

    project.configure(source={"keep": ["shop"], "on_missing": "mark"})
    assert night([a, b, c, d]) == ["a", "b", "c", "d"]
    assert night([a, b, c, d := ("d", "Dart tip", "2")]) == ["d"]
    assert (night([a, c, d]), night([a, b, c, d])) == (["b"], ["b"])

    project.schema(SCHEMA + "    size: int | None\n")
    assert night([a, b, c, d], "--fill") == ["a", "b", "c", "d"]
    project.sql("DROP TABLE orders__lines")
    assert night([a, b, c, d]) == ["a", "b", "c", "d"]
    project.schema(SCHEMA.replace("vendor", "seller") + "    size: int | None\n")
    project.cli("schema", "rename", project.file, "vendor", "seller")
    assert night([a, b, c, d]) == ["a", "b", "c", "d"]
    assert night([a, b, c, d]) == []


def test_a_correction_needs_no_run_after_it(project, provider):
    first = start(project, provider)
    Sheet(project, "rejects.csv", "--id", "b").accept("b", vendor="Bolt Ltd").back()
    assert [row["vendor"] for row in exported(project, "out.csv", "--since", f" {first}\r\n")] == ["Bolt Ltd"]


@pytest.mark.exhaustive
def test_gold_labels_are_those_checked_after_the_run(db_project, provider):
    first = start(db_project, provider)
    Sheet(db_project, "a.csv", "--id", "a").accept("a").back()
    second = db_project.run()["run_id"]
    Sheet(db_project, "b.csv", "--id", "b").accept("b").back()
    labels = [exported(db_project, "gold.jsonl", "--gold", "--since", each) for each in (first, second)]
    assert [[label["id"] for label in each] for each in labels] == [["b", "a"], ["b"]]


def test_runs_of_one_second_are_told_apart_though_their_ids_sort_the_other_way(db_project, provider, monkeypatch):
    ids = [f"20260301-030000-{end}" for end in ("ffffff", "888888", "000000")]
    to_give = iter(ids)
    monkeypatch.setattr("extract.runner.run.Shared", lambda *given: Shared(*given, run_id=next(to_give)))
    start(db_project, provider)
    for id in "de":
        db_project.records({id: f"{id} pin"})
        db_project.run()
    changed = [[row["_id"] for row in exported(db_project, "out.jsonl", "--since", each)] for each in ids]
    assert changed == [["d", "e"], ["e"], []]


def test_a_child_table_and_the_evidence_give_all_they_hold_for_a_changed_row(db_project, provider):
    db_project.configure(evidence=True)
    first = start(db_project, provider)
    db_project.records({"a": "Acme desk chair", "b": "Bolt"})
    db_project.run()

    def changed(table, column):
        rows = exported(db_project, "out.parquet", "--since", first, "--table", table)
        return [(row["_id"], row[column]) for row in rows]

    assert changed("orders__lines", "item") == [("a", "desk"), ("a", "chair")]
    assert changed("orders_evidence", "quote") == [("a", "desk"), ("a", "chair"), ("a", "Acme"), ("b", "Bolt")]


@pytest.mark.exhaustive
def test_a_load_during_a_run_loses_nothing(project, provider):
    warehouse, may_answer = Warehouse(project), threading.Event()
    first, script = start(project, provider), provider.script
    warehouse.load()
    provider.script = lambda seen: ("Late" not in seen.record or may_answer.wait(60)) and script(seen)
    project.configure(run={"concurrency": 1})
    project.records({"d": "Dart tip", "e": "Late pin"})
    with project.start() as running:
        try:
            wait_until(lambda: "d" in project.rows())
            assert (warehouse.load(), warehouse.since) == (["d"], first)
            going_on = project.rows()["d"]["_run_id"]
            said = project.cli("export", project.file, "-o", "out.csv", "--since", going_on).output
            assert "its own rows are included" in said
            assert "Wrote 1 row " in said
            assert f"Next time, give --since {first}" in said
        finally:
            may_answer.set()
        running.communicate()
    assert (warehouse.load(), warehouse.since) == (["d", "e"], going_on)


def test_a_decimal_has_one_type_in_every_load_unless_that_would_round_it(project, provider):
    fill(
        project, provider, {"a": {"vendor": "Acme", "total": "5", "lines": [{"item": "pin", "price": "0.0000000001"}]}}
    )
    for since in ("", project.status()["runs"][0]["run_id"]):
        exported(project, "out.parquet", "--since", since)
        assert pl.read_parquet_schema("out.parquet")["total"] == pl.Decimal(38, 9)
    said = project.cli("export", project.file, "-o", "out.parquet", "--since", "", "--nested").stderr
    assert "`price` does not fit DECIMAL(38, 9)" in said
    assert pl.read_parquet("out.parquet")["lines"][0][0]["price"] == Decimal("1e-10")


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("mistake", ["cut", "of another pipeline", "a date"])
def test_a_wrong_run_id_is_refused_and_the_old_file_stays(project, provider, mistake):
    ours = start(project, provider)
    project.configure(table="others")
    theirs = project.run()["run_id"]
    project.configure(table=None)
    given = {"cut": ours[:-1], "of another pipeline": theirs, "a date": "2026-03-01"}[mistake]
    old = project.write("out.jsonl", "yesterday")
    said = project.cli("export", project.file, "-o", old, "--since", given, exit_code=2).stderr
    assert f"{given} is {'a run of `others`, not' if given == theirs else 'no run'} of `orders`" in said
    assert old.read_text() == "yesterday"


def test_a_changed_text_that_is_rejected_brings_its_row_as_stale(project):
    project.records({"a": "2 from Acme", "b": "3 from Bolt"})
    since = project.run()["run_id"]
    project.records({"a": "junk", "b": "3 from Bolt"})
    assert project.run()["rejected"] == 1
    assert [(row["vendor"], row["_stale"]) for row in exported(project, "new.jsonl", "--since", since)] == [
        ("Acme", True)
    ]


@pytest.mark.exhaustive
def test_rows_that_leave_and_return_leave_and_return_in_the_warehouse(db_project, provider):
    project, records = db_project, {"a": "Acme desk lamp", "b": "Bolt nut", "c": "Core pin"}
    project.configure(evidence=True)
    start(project, provider, on_missing="delete")
    rows = Warehouse(project)
    others = [Warehouse(project, "--table", name) for name in ("orders__lines", "orders_evidence")]

    def load():
        for warehouse in others:
            warehouse.load()
        return rows.load(), [line["_id"] for line in rows.deleted]

    load()
    project.records({"a": "Acme", "c": records["c"]})
    project.run()
    assert load() == (["a"], ["b"])
    assert [line["_id"] for line in others[0].deleted] == ["b", "a"]
    project.records(records)
    project.run()
    assert load() == (["a", "b"], [])
    sheet = Sheet(project, "out.csv", "--id", "c")
    sheet["c"]["_action"] = "dismiss"
    sheet.back()
    assert load() == ([], ["c"])
    Sheet(project, "back.csv", "--id", "c").accept("c").back()
    assert load() == (["c"], [])


def test_a_forgotten_row_is_deleted_by_its_hash_and_leaves_no_id_behind(db_project, provider):
    project, warehouse = db_project, Warehouse(db_project)
    start(project, provider, on_missing="delete")
    stay = {"a": "Acme desk lamp", "b": "Bolt nut", "c": "Core pin"}
    project.records(stay | {"jo@example.com": "Jo pen", "pat@example.com": "Pat ink"})
    project.run()
    warehouse.load()
    project.records(stay | {"jo@example.com": "Jo pen"})
    project.run()
    project.cli("forget", project.file, "jo@example.com", "pat@example.com", "never stored")
    assert warehouse.load() == []
    assert {tuple(line.items()) for line in warehouse.deleted} == {
        (("_id", ""), ("_id_sha256", hashed(id))) for id in ("jo@example.com", "pat@example.com")
    }
    assert "@example.com" not in project.dump()


@pytest.mark.exhaustive
@pytest.mark.parametrize("flags", [("--nested",), ("--table", "orders"), ("--table", "orders_evidence")], ids=" ".join)
def test_changes_to_the_schema_and_the_pipeline_reach_the_warehouse(project, provider, flags):
    warehouse, without_vendor = Warehouse(project, *flags), SCHEMA.replace("    vendor: str\n", "")
    project.configure(evidence=True)
    start(project, provider)
    warehouse.load()

    def night(*flags, exit_code=0):
        project.run(*flags, exit_code=exit_code)
        warehouse.load()

    project.records([("d", "Dart tip", "1")], header=("id", "text", "shop"))
    for schema in (without_vendor, SCHEMA):
        project.schema(schema)
        night()
    for settings in ({"keep": ["shop"]}, {"keep": None}):
        project.configure(source=settings)
        night()
    project.schema(SCHEMA.replace("vendor: str", "vendor: str = Field(pattern='^[BCD]')"))
    project.sql("DROP TABLE orders")
    night(exit_code=3)
    assert {line["_id"] for line in warehouse.deleted} == {"a", "d"}
    project.run()
    warehouse.load()
    assert warehouse.load() == []


@pytest.mark.exhaustive
def test_a_field_that_is_removed_and_put_back_between_two_runs_reaches_a_nested_warehouse(project, provider):
    warehouse = Warehouse(project)
    start(project, provider)
    warehouse.load()
    for schema in (SCHEMA.replace("    vendor: str\n", ""), SCHEMA):
        project.schema(schema)
        assert warehouse.load() == ["a", "b", "c"]
    assert warehouse.load() == []


@pytest.mark.exhaustive
def test_the_list_of_deleted_rows_is_safe_in_a_spreadsheet_and_replaces_no_other_file(project):
    project.records({"=1+1": "2 from Acme", "b": "3 from Bolt"})
    project.configure(source={"on_missing": "delete"})
    since = project.run()["run_id"]
    project.records({"b": "3 from Bolt"})
    project.run()
    mine, export = project.write("out.csv.deleted.csv", "mine"), ("export", project.file, "-o", "out.csv")
    assert "another file has that name" in project.cli(*export, "--since", since, exit_code=2).stderr
    project.cli(*export)
    assert mine.read_text() == "mine"
    mine.unlink()
    assert "Wrote 1 id to delete to out.csv.deleted.csv" in project.cli(*export, "--since", since).stdout
    assert json.loads(project.cli(*export, "--since", since, "--json").stdout)["deleted"] == 1
    assert mine.read_text() == f"_id,_id_sha256\n'=1+1,{hashed('=1+1')}\n"
