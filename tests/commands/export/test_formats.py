import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import polars as pl
import pytest

from extract.commands.export.files import frames_of
from tests.support.exports import FIELDS, FULL, exported, fill
from tests.support.project import orders


def test_every_kind_of_value_is_exact_in_every_format(db_project, provider):
    fill(db_project, provider, {"007": FULL, "7": {"vendor": ""}})
    written = FULL | {"sent": "2025-02-28T19:30:00Z"}
    empty = dict.fromkeys(FIELDS) | {"vendor": ""}
    typed = {
        "total": Decimal(FULL["total"]),
        "due": date(2026, 3, 1),
        "sent": datetime(2025, 2, 28, 19, 30, tzinfo=UTC),
        "opens": time(9, 30),
        "tags": '["é", 1]',
    }
    as_csv = written | {"qty": str(-(2**63)), "weight": "-0.1", "paid": "true", "tags": '["é", 1]'}
    expected = {
        "out.jsonl": [written, empty],
        "out.parquet": [FULL | typed, empty],
        "OUT.CSV": [as_csv, dict.fromkeys(FIELDS, "")],
    }
    for name, values in expected.items():
        rows = exported(db_project, name)
        assert [row["_id"] for row in rows] == ["007", "7"]
        assert [{field: row[field] for field in FIELDS} for row in rows] == values


def test_a_child_table_comes_whole_and_in_order_across_chunks(db_project, provider, monkeypatch):
    monkeypatch.setattr("extract.commands.export.rows.PAGE", 5)
    monkeypatch.setattr("extract.commands.export.files._CHUNK_BYTES", 1)
    prices = [*map(str, range(11)), "0.00125"]
    lines = [{"item": "desk", "price": price} for price in prices]
    fill(db_project, provider, {id: {"vendor": "Acme", "lines": lines} for id in ("a", "_c", "B")})
    expected = [(id, index, Decimal(price)) for id in ("B", "_c", "a") for index, price in enumerate(prices)]
    for name in ("lines.csv", "lines.jsonl", "lines.parquet"):
        rows = exported(db_project, name, "--table", "orders__lines")
        assert [(row["_id"], int(row["_position"]), Decimal(row["price"])) for row in rows] == expected
    said = db_project.cli("export", db_project.file, "-o", "out.csv").stdout
    assert "Wrote 3 rows of `orders` to out.csv" in said
    assert "orders__lines" in said
    refused = db_project.cli("export", db_project.file, "-o", "out.csv", "--table", "lines", exit_code=2)
    assert "Did you mean `orders__lines`?" in refused.stderr


def test_a_decimal_too_long_for_parquet_stays_text(project, provider):
    totals = ["1" * 30, "0." + "1" * 9]
    fill(project, provider, {str(id): {"vendor": "Acme", "total": total} for id, total in enumerate(totals)})
    assert [row["total"] for row in exported(project, "out.parquet")] == totals


def test_text_in_a_csv_cannot_become_a_formula(project, provider):
    risky = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t1", "  =1", "-1\n2"]
    harmless = ["-5", "-0.25", "a=b", "it's"]
    project.configure(source={"keep": ["=kept", "*"]})
    project.records(
        [(f"={index:02d}", "2 from Acme", text, "") for index, text in enumerate(risky + harmless)],
        header=("id", "text", "=kept", "*"),
    )
    project.run()
    rows = exported(project, "out.csv")
    assert [row["'=kept"] for row in rows] == [f"'{text}" for text in risky] + harmless
    assert (rows[0]["_id"], rows[0]["*"]) == ("'=00", "")
    for name in ("out.jsonl", "out.parquet"):
        assert [row["=kept"] for row in exported(project, name)] == risky + harmless


def test_no_piece_of_a_text_becomes_a_formula_when_the_csv_is_split_at_another_separator(project, provider):
    texts = ["a;=1+1;b", "a\t@SUM(A1)", "a\r=1", "-1\n=1", "a;-1;b", "a\t=1"]
    fill(project, provider, {str(id): {"vendor": text, "tags": [text]} for id, text in enumerate(texts)})
    rows = exported(project, "out.csv")
    assert [row["vendor"] for row in rows] == ["a;'=1+1;b", "a\t'@SUM(A1)", "a\r'=1", "'-1\n'=1", "a;-1;b", "a\t'=1"]
    assert json.loads(rows[0]["tags"]) == ["a;'=1+1;b"]
    assert [row["vendor"] for row in exported(project, "out.jsonl")] == texts


def test_an_empty_table_keeps_its_columns(project, provider):
    fill(project, provider, {})
    for name in ("out.csv", "out.jsonl", "out.parquet"):
        assert exported(project, name) == []
    assert pl.read_csv("out.csv").columns[:2] == ["_id", "vendor"]
    assert pl.read_parquet("out.parquet").schema["due"] == pl.Date


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_an_interrupted_export_leaves_the_old_file_and_nothing_else(project, monkeypatch, name):
    project.records(orders(3))
    project.run()
    old = project.write(f"exports [1]/{name}", "yesterday")

    def interrupted(pages, columns):
        yield from frames_of(pages, columns)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("extract.commands.export.files.frames_of", interrupted)
        project.cli("export", project.file, "-o", old, exit_code=130)
    assert {path.name: path.read_text() for path in old.parent.iterdir()} == {name: "yesterday"}
    assert len(exported(project, old)) == 3
    assert list(old.parent.iterdir()) == [old]


def test_refusals_name_the_fix(project):
    def refusal(name):
        return project.cli("export", project.file, "-o", name, exit_code=2).stderr

    assert "Start with `extract run`" in refusal("out.csv")
    project.run()
    assert ".csv, .jsonl, .parquet" in refusal("out.xlsx")
    assert "is this pipeline's input" in refusal("input.csv")
    assert "Check that its folder exists" in refusal("nowhere/out.csv")
    project.sql("DROP TABLE orders")
    assert "`extract run` rebuilds it" in refusal("out.csv")
