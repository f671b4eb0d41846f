"""Decimals compare by value in SQL, and keep every digit on their way out."""

from decimal import Decimal

import pytest

from tests.support.databases import on_sqlite
from tests.support.exports import exported, fill
from tests.support.sheets import Sheet

SCHEMA = """
class Line(BaseModel):
    price: Decimal

class Invoice(BaseModel):
    {total}: Decimal | None
    {lines}: list[Line]
"""
NAMES = {"total": "total", "lines": "lines"}
ASCENDING = [
    f"-{'9' * 400}.5",
    "-20.10",
    "0.00",
    f"0.{'0' * 40}1",
    "0.1",
    "9.50",
    "100",
    "250.25",
    "1000.00",
    "12345678901234567.89",
    f"1{'0' * 32}",
    f"{'7' * 50}.{'3' * 40}",
]


def invoices(project, provider, totals):
    answers = {id: {"total": total, "lines": [{"price": "1"}, {"price": total}]} for id, total in totals.items()}
    fill(project, provider, answers, SCHEMA.format(**NAMES))


def as_exported(project, total="total", lines="lines"):
    """Return each id's total, after checking that the nested file's line has the same."""
    totals = {row["_id"]: row[total] for row in exported(project, "rows.csv")}
    nested = exported(project, "rows.jsonl", "--nested")
    assert {row["_id"]: (row[total], row[lines][1]["price"]) for row in nested} == {
        id: (text, text) for id, text in totals.items()
    }
    return totals


@pytest.mark.parametrize(("table", "column"), [("orders", "total"), ("orders__lines", "price")])
def test_sql_compares_sorts_and_divides_decimals_by_value(db_project, provider, table, column):
    invoices(db_project, provider, {"a": "9.50", "b": "1000.00", "c": "250.25", "d": "-20.10"})

    def ids(rest):
        return "".join(row["_id"] for row in db_project.sql(f"SELECT _id FROM {table} {rest}"))

    assert ids(f"WHERE {column} > 100 ORDER BY _id") == "bc"
    assert ids(f"WHERE {column} <> 1 ORDER BY {column}") == "dacb"
    assert ids(f"WHERE {column} = 9.5") == "a"
    (found,) = db_project.sql(f"SELECT max({column}) AS most, max({column}) / 16 AS share FROM {table}")
    assert found == {"most": 1000, "share": 62.5}


def test_no_digit_is_lost_and_the_order_holds_at_any_size(db_project, provider):
    totals = {f"{number:02}": total for number, total in enumerate(ASCENDING)}
    invoices(db_project, provider, totals)
    assert as_exported(db_project) == totals
    assert {id: f"{total:f}" for id, total in db_project.column("total").items()} == totals
    assert [row["_id"] for row in db_project.sql("SELECT _id FROM orders ORDER BY total, _id")] == list(totals)
    assert "12345678901234567.89" in db_project.cli("show", db_project.file, "09").stdout
    assert Sheet(db_project, "fix.csv", "--id", "09")["09"]["total"].lstrip("'") == "12345678901234567.89"


def test_a_new_value_takes_the_place_of_the_old_ones_digits(db_project, provider):
    invoices(db_project, provider, {"a": "9.50", "b": "12345678901234567.89"})
    provider.script = lambda seen: {"total": "9.5", "lines": [{"price": "1"}, {"price": "9.5"}]}
    db_project.run("--refresh", "--id", "a")
    Sheet(db_project, "fix.csv", "--id", "b").accept("b", total="12345678901234567.88").back()
    assert {row["_id"]: row["total"] for row in exported(db_project, "rows.csv")} == {
        "a": "9.5",
        "b": "12345678901234567.88",
    }
    assert str(db_project.table("orders__lines")[1]["price"]) == "9.5"


def test_a_number_that_was_changed_with_sql_is_what_is_exported(db_project, provider):
    invoices(db_project, provider, {"a": "9.50", "b": "9.50"})
    db_project.sql("UPDATE orders SET total = 19.99 WHERE _id = 'a'")
    db_project.sql("UPDATE orders SET total = NULL WHERE _id = 'b'")
    assert db_project.column("total") == {"a": Decimal("19.99"), "b": None}


def test_a_filled_decimal_keeps_its_digits(db_project, provider):
    invoices(db_project, provider, {"a": "9.50"})
    schema = SCHEMA.format(**NAMES).replace("price: Decimal", "price: Decimal\n    tax: Decimal")
    db_project.schema(schema + "    net: Decimal\n")
    lines = [{"price": "1", "tax": "0.10"}, {"price": "9.50", "tax": "0.200"}]
    items = [{"_item": number, "tax": line["tax"]} for number, line in enumerate(lines, 1)]
    provider.script = lambda seen: {"net": "12345678901234567.80", "lines": items}
    db_project.run("--fill")
    (row,) = exported(db_project, "rows.jsonl", "--nested")
    assert (row["total"], row["net"], row["lines"]) == ("9.50", "12345678901234567.80", lines)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("has_run_since", [False, True])
@pytest.mark.parametrize("renamed", [{"total": "amount"}, {"lines": "items"}], ids=["column", "table"])
def test_the_digits_follow_a_rename(db_project, provider, renamed, has_run_since):
    invoices(db_project, provider, totals := {"a": "12345678901234567.80", "b": "9.50"})
    names = NAMES | renamed
    db_project.schema(SCHEMA.format(**names))
    if has_run_since:
        totals["b"] = "9.500"
        provider.script = lambda seen: {names["total"]: "9.500", names["lines"]: [{"price": "1"}, {"price": "9.500"}]}
        db_project.run("--refresh", "--id", "b")
    db_project.cli("schema", "rename", db_project.file, *renamed, *renamed.values())
    assert as_exported(db_project, **names) == totals


@on_sqlite
def test_a_forgotten_record_leaves_no_digits(db_project, provider):
    invoices(db_project, provider, {"a": "12345678901234567.89"})
    db_project.cli("forget", db_project.file, "a")
    assert "678901234567" not in db_project.dump()
