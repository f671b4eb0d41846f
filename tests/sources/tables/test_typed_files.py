"""JSON, Parquet and workbooks, whose values have types of their own and are read as text."""

import json
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extract.sources.tables import json_files

CLEAN = {"007": "2 from Acme", "7": "5 from Café"}
OBJECTS = [{"id": id, "text": text} for id, text in CLEAN.items()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl", '{"id": "007", "text": "2 from Acme"}\n{"text": "5 from Caf\\u00e9", "id": 7}'),
        ("in.NDJSON", '\ufeff{"ID": "007", "Text": "2 from Acme"}\r\n\r\n{"id": 7, "text": "5 from Café", "x": 1}\r\n'),
        ("in.json", json.dumps(OBJECTS)),
        ("in.json", "\ufeff" + json.dumps(OBJECTS, indent=2).replace("\n", "\r\n")),
        ("in.json", "\n".join(map(json.dumps, OBJECTS))),
    ],
)
def test_json_is_read_however_it_was_saved(texts_of, name, content):
    assert texts_of(name, content) == CLEAN


def test_json_values_are_kept_as_written(records_of):
    line = '{"id": 12345678901234567890, "text": "x", "a": 1.10, "b": {"c": [true, null, 1e5]}, "d": NaN}'
    (record,) = records_of("in.jsonl", line, keep=["a", "b", "d"])
    assert (record.id, record.keep) == (
        "12345678901234567890",
        {"a": "1.10", "b": '{"c": [true, null, 1e5]}', "d": None},
    )


@pytest.mark.exhaustive
@given(texts=st.lists(st.text(' "\\[]{},é\n😀', min_size=1), min_size=1, max_size=4), chunk=st.integers(1, 30))
def test_an_array_reads_the_same_wherever_its_chunks_end(texts_of, monkeypatch, texts, chunk):
    monkeypatch.setattr(json_files, "_CHUNK", chunk)
    objects = [{"id": number, "text": text, "seen": False} for number, text in enumerate(texts)]
    assert list(texts_of("in.json", json.dumps(objects, indent=1)).values()) == texts


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("in.jsonl", '{"id": 1, "text": "a"}\n\n{"id": 2, "text": }\n', "in.jsonl line 3 is not valid JSON"),
        ("in.jsonl", '{"id": 1, "text": "a"}\n["b"]\n', "in.jsonl line 2: expected a JSON object"),
        ("in.jsonl", '{"id": 1, "body": "a"}\n', "has no column `text`. It has: id, body."),
        ("in.jsonl", '{"id": 1, "text": "a", "text": "b"}\n', "has `text` more than once"),
        ("in.jsonl", '{"id": 1, "text": "a"}\n{"text": "b"}\n', "in.jsonl line 2 has a text but no `id`"),
        ("in.jsonl", '{"text": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100 levels"),
        ("in.json", '[{"text": ' + "[" * 100_000, "nested more than 100 levels"),
        ("in.json", '[\n{"id": 1, "text": "a"},\n{"id": 2, "te', "in.json line 3 is not valid JSON"),
        ("in.json", '[\n{"id": 1, "text": "a"}\n', "Expecting ',' or ']'"),
        ("in.json", '{"data": [{"id": 1, "text": "a"}]}', "has no column `text`. It has: data."),
        ("in.parquet", "id,text\n1,a\n" * 10, "in.parquet is not a whole Parquet file"),
        ("in.xlsx", "id,text\n1,a\n", "in.xlsx is not a workbook"),
        ("in.rtf", "{}", "Save or rename it as one of: .csv"),
    ],
    ids=lambda value: value[:24],
)
def test_a_typed_file_that_cannot_be_read_is_named_before_any_request(refusal_of, name, content, said):
    assert said in refusal_of(name, content)


def test_parquet_values_become_the_text_that_a_csv_would_hold(records_of):
    kept = {"day": [date(2026, 3, 1)], "total": [Decimal("10.50")], "tags": [["a", "b"]], "^.*$": [None]}
    pl.DataFrame({"ID": [7.0], "text": ["2 from Acme"], "unused": [b"\xff"], **kept}).write_parquet("in [1].parquet")
    (record,) = records_of("in [1].parquet", keep=list(kept))
    assert (record.id, record.text) == ("7", "2 from Acme")
    assert record.keep == {"day": "2026-03-01", "total": "10.50", "tags": '["a", "b"]', "^.*$": None}


def test_parquet_columns_of_the_kinds_that_pandas_writes_are_read(records_of):
    kept = {
        "at": pl.Series([1_772_355_600_000_000_001]).cast(pl.Datetime("ns", "UTC")),
        "kind": pl.Series(["mail"], dtype=pl.Categorical),
        "from.city": ["Leeds"],
        "from": [{"city": "York"}],
    }
    pl.DataFrame({"id": [1], "text": ["2 from Acme"], **kept}).write_parquet("in.parquet")
    (record,) = records_of("in.parquet", keep=list(kept))
    assert list(record.keep.values()) == ["2026-03-01 09:00:00+00:00", "mail", "Leeds", '{"city": "York"}']


def save_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save("in.xlsx")


@pytest.mark.exhaustive
def test_the_sheet_and_its_header_are_found(texts_of):
    table = [["Orders"], [], [None, " ID", "Text"], [None, "007", "2 from Acme"], [], [None, 7, "5 from Café"]]
    save_workbook(cover=[["Read me first"]], orders=table)
    assert texts_of("in.xlsx") == CLEAN


@pytest.mark.exhaustive
def test_a_workbooks_numbers_and_dates_are_read_as_shown(records_of):
    cells = [0.1234567890123, 123456789012, date(2026, 3, 1), datetime(2026, 3, 1, 9, 30), time(9, 30)]
    save_workbook(orders=[["id", "text"], *enumerate(cells)])
    expected = ["0.1234567890123", "123456789012", "2026-03-01", "2026-03-01 09:30:00", "09:30:00"]
    assert [record.text for record in records_of("in.xlsx")] == expected


@pytest.mark.exhaustive
def test_a_column_that_starts_blank_is_still_read(project, provider):
    save_workbook(orders=[["id", "text"], *([number] for number in range(2000)), ["last", "2 from Acme"]])
    summary = project.run("--input", "in.xlsx")
    assert (summary["read"], summary["skipped"], provider.sent()) == (2001, 2000, ["2 from Acme"])


def test_a_stray_value_in_the_far_corner_is_refused(refusal_of):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1000000"] = "text", "x"
    workbook.save("in.xlsx")
    assert "spans over 50,000,000 cells" in refusal_of("in.xlsx")
