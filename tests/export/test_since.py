"""`extract export --since`."""

import json
import threading
from decimal import Decimal

import polars as pl
import pytest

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
    """Loads as the manual says: each file's rows replace those of the same id."""

    def __init__(self, project):
        self.project, self.since, self.rows = project, "", {}

    def load(self):
        """Returns the ids that came, after checking that nothing else has changed."""
        flags = ("--nested", "--json", "--since", self.since)
        told = json.loads(self.project.cli("export", self.project.file, "-o", "changes.jsonl", *flags).stdout)
        changed = {row["_id"]: row for row in map(json.loads, (self.project.folder / "changes.jsonl").open())}
        assert told["rows"] == len(changed)
        self.since, self.rows = told["next_since"], self.rows | changed
        whole = {row["_id"]: row for row in exported(self.project, "whole.jsonl", "--nested")}
        assert self.rows == whole
        return sorted(changed)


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


def test_gold_labels_are_those_checked_after_the_run(db_project, provider):
    first = start(db_project, provider)
    Sheet(db_project, "a.csv", "--id", "a").accept("a").back()
    second = db_project.run()["run_id"]
    Sheet(db_project, "b.csv", "--id", "b").accept("b").back()
    labels = [exported(db_project, "gold.jsonl", "--gold", "--since", each) for each in (first, second)]
    assert [[label["id"] for label in each] for each in labels] == [["b", "a"], ["b"]]


def test_runs_of_one_second_are_told_apart_though_their_ids_sort_the_other_way(db_project, provider, monkeypatch):
    ids = [f"20260301-030000-{end}" for end in ("ffffff", "888888", "000000")]
    monkeypatch.setattr("extract.store.runs.new_run_id", iter(ids).__next__)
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


def test_it_says_that_deleted_rows_are_not_shown(project, provider):
    first = start(project, provider, on_missing="delete")
    assert "cannot show the rows" in project.cli("export", project.file, "-o", "out.csv", "--since", first).stderr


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


def test_a_changed_text_that_is_rejected_shows_only_in_a_full_export(project):
    project.records({"a": "2 from Acme"})
    since = project.run()["run_id"]
    project.records({"a": "junk"})
    assert project.run()["rejected"] == 1
    assert exported(project, "changes.jsonl", "--since", since) == []
    assert [(row["vendor"], row["_stale"]) for row in exported(project, "all.jsonl")] == [("Acme", True)]
