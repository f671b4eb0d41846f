"""`extract export --nested`."""

import json
from datetime import date
from decimal import Decimal

import polars as pl
import pytest

from extract.commands.export.files import frames_of
from tests.support.exports import FIELDS, FULL, SCHEMA, exported, fill
from tests.support.project import Project

TWO_LISTS = """
class Tax(BaseModel):
    name: str
    rate: Decimal

class Line(BaseModel):
    price: Decimal
    taxes: list[Tax] | None = None

class Payment(BaseModel):
    day: date

class Invoice(BaseModel):
    vendor: str
    codes: list[str] | None = None
    extras: dict[str, int] | None = None
    lines: list[Line] = []
    payments: list[Payment] | None = None
"""
TAXES = [{"name": 'V"AT', "rate": "0.075"}]
ANSWERS = {
    "a": {
        "vendor": "Acme",
        "codes": ["007", "é"],
        "extras": {"x": 1},
        "lines": [{"price": str(price), "taxes": TAXES if price else None} for price in range(12)],
        "payments": [{"day": "2026-03-01"}],
    },
    "_c": {"vendor": "Core", "codes": None, "extras": None, "lines": [], "payments": []},
    "B": {"vendor": "Bolt", "codes": [], "extras": None, "lines": [{"price": "0.25", "taxes": []}], "payments": []},
}
IN_ORDER = [ANSWERS[id] for id in ("B", "_c", "a")]


def fields_of(rows):
    return [{name: value for name, value in row.items() if not name.startswith("_")} for row in rows]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("extract.commands.export.rows.PAGE", 2)
    monkeypatch.setattr("extract.commands.export.files._CHUNK_BYTES", 1)


@pytest.mark.usefixtures("small_batches")
def test_each_row_holds_its_lists_in_every_format(db_project, provider):
    db_project.configure(evidence=True)
    fill(db_project, provider, ANSWERS, TWO_LISTS)
    assert fields_of(exported(db_project, "out.jsonl", "--nested")) == IN_ORDER
    cells = exported(db_project, "out.csv", "--nested")
    assert [json.loads(row["lines"]) for row in cells] == [each["lines"] for each in IN_ORDER]
    bolt, core, acme = fields_of(exported(db_project, "out.parquet", "--nested"))
    assert (bolt["lines"], bolt["codes"], core) == ([{"price": Decimal("0.25"), "taxes": []}], [], ANSWERS["_c"])
    taxes = [{"name": 'V"AT', "rate": Decimal("0.075")}]
    assert acme == ANSWERS["a"] | {
        "extras": '{"x": 1}',
        "lines": [{"price": Decimal(price), "taxes": taxes if price else None} for price in range(12)],
        "payments": [{"day": date(2026, 3, 1)}],
    }
    said = db_project.cli("export", db_project.file, "-o", "out.csv", "--nested").stdout
    assert "Wrote 3 rows" in said
    assert "other tables: orders_evidence." in said


@pytest.mark.exhaustive
def test_an_item_holds_every_kind_of_value_as_a_row_does(db_project, provider):
    schema = f"{SCHEMA}\nclass Bundle(Invoice):\n    invoices: list[Invoice]\n"
    db_project.configure(schema="order.py:Bundle")
    answers = {"a": FULL | {"invoices": [FULL]}, "b": {"vendor": "", "invoices": [{"vendor": ""}]}}
    fill(db_project, provider, answers, schema)
    for name in ("out.jsonl", "out.parquet"):
        items = [row["invoices"][0] for row in exported(db_project, name, "--nested")]
        flat = exported(db_project, name)
        for field in set(FIELDS) - {"tags"} if name == "out.parquet" else FIELDS:
            assert [item[field] for item in items] == [row[field] for row in flat]


def test_a_nested_file_with_no_rows_still_has_its_types(project, provider):
    fill(project, provider, {}, TWO_LISTS)
    for name in ("out.csv", "out.jsonl", "out.parquet"):
        assert exported(project, name, "--nested") == []
    types = pl.read_parquet_schema("out.parquet")
    assert (types["codes"], types["payments"]) == (pl.List(pl.String), pl.List(pl.Struct({"day": pl.Date})))


@pytest.mark.exhaustive
def test_every_database_gives_the_same_file(tmp_path, provider, new_database):
    files = []
    for name, database in (("one", None), ("other", new_database())):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name, provider.url, database)
        fill(project, provider, ANSWERS, TWO_LISTS)
        project.sql("UPDATE orders SET _run_id = 'any', _updated_at = '2026-03-01 00:00:00'")
        exported(project, project.folder / "out.jsonl", "--nested")
        files.append((project.folder / "out.jsonl").read_bytes())
    assert files[0] == files[1]


@pytest.mark.usefixtures("small_batches")
def test_a_write_during_the_export_is_not_half_seen(db_project, provider, monkeypatch):
    fill(db_project, provider, ANSWERS, TWO_LISTS)

    def with_a_write_between(pages, columns):
        frames = frames_of(pages, columns)
        yield next(frames)
        db_project.sql("DELETE FROM orders__lines")
        db_project.sql("UPDATE orders SET vendor = 'Other'")
        yield from frames

    monkeypatch.setattr("extract.commands.export.files.frames_of", with_a_write_between)
    assert fields_of(exported(db_project, "out.jsonl", "--nested")) == IN_ORDER


def test_a_value_from_an_earlier_schema_is_not_forced_into_todays_type(project, provider):
    fill(project, provider, ANSWERS, TWO_LISTS)
    project.schema(TWO_LISTS.replace("list[str]", "list[int]"))
    said = project.cli("export", project.file, "-o", "out.parquet", "--nested").stderr
    assert "`codes` of `orders` is written as JSON text" in said
    acme = pl.read_parquet("out.parquet").row(-1, named=True)
    assert (acme["codes"], acme["lines"][1]["taxes"][0]["rate"]) == ('["007", "é"]', Decimal("0.075"))


@pytest.mark.exhaustive
def test_what_was_removed_from_the_schema_is_left_out(db_project, provider):
    fill(db_project, provider, ANSWERS, TWO_LISTS)
    since = json.loads(db_project.cli("export", db_project.file, "-o", "out.csv", "--json").stdout)["next_since"]
    removed = ("codes:", "extras:", "payments:", "taxes:")
    db_project.schema("\n".join(line for line in TWO_LISTS.splitlines() if not line.strip().startswith(removed)))
    db_project.configure(schema="order.py:Invoice")
    db_project.records({"a": "a new text"})
    provider.script = lambda seen: {"vendor": "New", "lines": [{"price": "1"}]}
    db_project.run()
    rows = exported(db_project, "out.parquet", "--nested", "--since", since)
    assert fields_of(rows)[-1] == {"vendor": "New", "lines": [{"price": 1}]}
    assert [row["_stale"] for row in rows] == [True, True, False]
    told = db_project.cli("export", db_project.file, "-o", "out.csv", "--nested", "--json").stdout
    assert json.loads(told)["other_tables"] == ["orders__payments"]
    assert exported(db_project, "out.jsonl")[-1]["codes"] is None


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [("vendor", "seller", "orders.seller"), ("payments", "paid", "orders__paid"), ("day", "on", "orders__payments.on")],
)
def test_a_rename_that_is_not_stored_yet_is_warned_of(project, provider, old, new, named):
    fill(project, provider, ANSWERS, TWO_LISTS)
    export = ("export", project.file, "-o", "out.jsonl", "--nested")
    assert "lacks" not in project.cli(*export).stderr
    project.schema(TWO_LISTS.replace(f"{old}:", f"{new}:"))
    assert f"The file lacks `{named}`" in project.cli(*export).stderr


def test_odd_long_and_taken_names_each_get_a_nested_column(project, provider):
    long = "x" * 70
    item = {"type": "object", "properties": {"*": {"type": "string"}, "^.$": {"type": "integer"}}}
    lists = {name: {"type": "array", "items": item} for name in (long, "day", "*")}
    project.write("order.json", json.dumps({"type": "object", "properties": lists}))
    project.configure(schema="order.json", source={"keep": ["day"]})
    project.records([("a", "any", "Monday")], header=("id", "text", "day"))
    items = [{"*": "=1;=2", "^.$": 1}]
    provider.script = lambda seen: dict.fromkeys(lists, items)
    project.run()
    for name in ("out.jsonl", "out.parquet"):
        expected = {"day": "Monday", long: items, "orders__day": items, "*": items}
        assert fields_of(exported(project, name, "--nested")) == [expected]
    assert exported(project, "out.csv", "--nested")[0]["*"] == """[{"*": "=1;'=2", "^.$": 1}]"""


def test_a_schema_with_no_list_gives_the_flat_file(project):
    project.run()
    assert exported(project, "nested.jsonl", "--nested") == exported(project, "flat.jsonl")


def test_refusals_name_the_fix(project, provider, monkeypatch):
    def refusal(*flags):
        return project.cli("export", project.file, "-o", "out.jsonl", "--nested", *flags, exit_code=2).stderr

    fill(project, provider, ANSWERS, TWO_LISTS)
    assert "--gold and --nested exclude each other" in refusal("--gold")
    assert "--table and --nested exclude each other" in refusal("--table", "orders__lines")
    monkeypatch.setattr("extract.commands.export.rows._MOST_COLUMNS", 11)
    assert "Export each by itself, with --table" in refusal()


def test_a_model_that_holds_itself_stays_json(project, provider):
    project.configure(schema="order.py:Tree")
    schema = 'class Node(BaseModel):\n    below: list["Node"]\n\nclass Tree(BaseModel):\n    nodes: list[Node]\n'
    fill(project, provider, {"a": {"nodes": [{"below": [{"below": []}]}]}}, schema)
    assert exported(project, "out.parquet", "--nested")[0]["nodes"] == [{"below": '[{"below": []}]'}]
