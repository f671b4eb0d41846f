"""`extract.apply(..., many=True)`, which gives a row for each item of a frame's texts."""

import asyncio
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Annotated

import polars as pl
import pytest
import sqlalchemy as sa
from pydantic import BaseModel

import extract
from extract import ConfigError, InputError, Verbatim
from tests.support.frames import NO_CREDIT, reasons
from tests.support.sheets import Sheet
from tests.support.statements import Teller, amount_of, items_in, statement, transactions

LINES = transactions(6)
TEXTS = [statement(LINES[:4]), statement(LINES[4:])]


class Line(BaseModel):
    "One transaction of a bank statement."

    day: date
    payee: Annotated[str, Verbatim]
    amount: Decimal


@pytest.fixture
def teller(project, provider):
    return Teller(project, provider)


@pytest.fixture
def apply(provider, teller):
    return partial(extract.apply, schema=Line, model="scripted", base_url=provider.url, many=True)


def amounts_in(result):
    return [f"{amount:.2f}" for amount in result.rows["amount"]]


def rejects_in(result):
    return result.rejects.select("_record", "_id", "_reason").rows()


def test_each_item_is_a_typed_row_beside_its_records_columns_in_the_order_of_the_text(apply, teller):
    teller.shuffles, teller.misreads[amount_of(LINES[1])] = True, {"payee": "Nobody Ltd"}
    result = apply(pl.DataFrame({"n": [7, 8, 9, 10], "text": [TEXTS[0], "No lines.", " ", TEXTS[1]]}))
    assert list(result.rows.schema.items()) == [
        *[("n", pl.Int64), ("text", pl.String), ("_id", pl.String), ("_record", pl.String)],
        *[("day", pl.Date), ("payee", pl.String), ("amount", pl.Decimal(38, 2))],
    ]
    assert result.rows.select("n", "_id").rows() == [(7, "0#1"), (7, "0#3"), (7, "0#4"), (10, "3#1"), (10, "3#2")]
    assert amounts_in(result) == [amount_of(line) for line in LINES if line != LINES[1]]
    assert [line.amount for line in result.objects] == result.rows["amount"].to_list()
    assert rejects_in(result) == [("0", "0#2", "invalid"), ("1", None, "no_match"), ("2", None, "blank")]
    summary = result.summary
    assert (summary.accepted, summary.rejected, summary.skipped, summary.warnings) == (1, 2, 1, [])
    assert summary.tables == {"rows": {"accepted": 5, "rejected": 2}}


def test_a_second_call_costs_nothing_and_a_line_that_is_added_takes_its_place(apply, provider, teller, db_project):
    teller.misreads[amount_of(LINES[2])] = {"payee": "Nobody Ltd"}
    apply = partial(apply, database=db_project.database)
    first, again = (apply([{"id": "jan", "text": statement(LINES[1:])}]) for _ in range(2))
    assert (again.summary.requests, again.objects) == (0, first.objects)
    assert again.rows.equals(first.rows)
    assert again.rejects.equals(first.rejects)
    changed = [{"id": "jan", "text": statement(LINES[:2] + LINES[3:5])}]
    unsent = apply(changed, limit=0)
    assert (unsent.rows.height, rejects_in(unsent)) == (0, [("jan", None, "pending")])
    for result in (apply(changed), apply(changed)):
        assert (result.rows["_id"].to_list(), reasons(result)) == (["jan#6", "jan#1", "jan#3", "jan#4"], [])


def test_a_stopped_call_has_the_items_so_far_and_the_same_call_asks_only_for_the_rest(apply, provider, teller):
    teller.misreads[amount_of(LINES[1])] = {"payee": "Nobody Ltd"}
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else NO_CREDIT
    stopped = apply([statement(LINES)])
    assert ("0", "0#2", "pending") in rejects_in(stopped)
    assert (stopped.rows.height + stopped.rejects.height, set(reasons(stopped))) == (6, {"pending"})
    provider.script, teller.misreads = teller, {}
    result = apply([statement(LINES)])
    assert (result.summary.requests, amounts_in(result)) == (1, [*map(amount_of, LINES)])


def test_a_call_without_many_does_not_go_on_from_one_with_it(apply, provider):
    apply(TEXTS, limit=1)
    provider.replies(items_in(TEXTS[0])[0])
    assert apply(TEXTS, many=False).summary.unchanged == 0


def test_the_rows_that_were_paid_for_are_returned_if_the_database_fails(apply, monkeypatch):
    def fail(*_, **__):
        raise sa.exc.OperationalError("", (), Exception("disk I/O error"))

    monkeypatch.setattr("extract.frames.verdicts.entries_where", fail)
    result = apply(TEXTS[:1], database="lines.db")
    assert (result.summary.stop_reason, result.rows.height, reasons(result)) == ("database", 4, ["pending"])


def test_a_repeated_id_has_its_items_each_time_unless_its_texts_differ(apply):
    frame = pl.DataFrame({"key": ["a", "a#1", "a", "b", "b"], "text": [TEXTS[1], TEXTS[1], TEXTS[1], *TEXTS]})
    result = apply(frame, id="key")
    assert result.rows["_id"].to_list() == ["a#1", "a#2", "a#1#1", "a#1#2", "a#1", "a#2"]
    assert (rejects_in(result), result.summary.requests) == ([("b", None, "duplicate_id")] * 2, 1)


def test_an_incomplete_list_is_a_reject_beside_the_rows_that_it_gave(apply, provider, teller):
    teller.most = 30
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) == 60 else {"items": "none"}
    result = apply([statement(transactions(60))])
    assert (result.rows.height, rejects_in(result)) == (30, [("0", None, "incomplete")])


def test_a_table_is_shared_with_a_pipeline_and_its_reviewers(apply, project, provider):
    project.records({"jan": statement(LINES), "feb": TEXTS[1]})
    assert extract.run(project.file).tables == {"orders": {"accepted": 8, "rejected": 0}}
    Sheet(project, "rows.csv", "--id", "jan#2").accept("jan#2", payee="Corrected").back()
    apply = partial(apply, [{"id": "jan", "text": statement(LINES)}], database=project.database, table="orders")
    result = apply()
    assert (result.summary.requests, result.summary.warnings, result.objects[1].payee) == (0, [], "Corrected")
    provider.sent()
    assert apply(refresh=True, ids=result.rows["_id"].tail(1)).rows.equals(result.rows)
    assert [items_in(text) for text in provider.sent()] == [items_in(LINES[5])]
    with pytest.raises(ConfigError, match="feb#1"):
        apply(refresh=True, ids=["feb#1"])
    with pytest.raises(extract.SchemaError, match="was made with `many`"):
        apply(many=False)
    assert project.run()["requests"] == 0


def test_the_async_form_gives_the_items_too(provider, teller):
    call = extract.apply_async(TEXTS, Line, model="scripted", base_url=provider.url, many=True)
    assert amounts_in(asyncio.run(call)) == [*map(amount_of, LINES)]


def test_an_example_is_a_list_in_any_of_its_forms(apply, provider):
    text = statement(transactions(2, seed=5))
    items = items_in(text)
    golds = [items, {"items": items}, [Line(**item) for item in items], [], {"items": []}, None]
    apply(TEXTS[:1], examples=[{"text": text, "gold": gold} for gold in golds])
    told = provider.requests[0].body["messages"][0]["content"]
    assert (told.count('Its answer: {"items": [{"day"'), told.count('Its answer: {"no_match": true}')) == (3, 3)


@pytest.mark.parametrize(
    ("gold", "many", "message"),
    [
        ({"payee": "A"}, True, "Put even a single one in brackets"),
        (["A"], True, "a list with an object for each item"),
        ([{"paye": "A"}], True, r"examples\[0\], item 1: `paye` is not a field of Line. Did you mean `payee`"),
        ([{"payee": "A"}], False, "Turn `many` on"),
    ],
)
def test_an_example_of_the_wrong_form_is_refused_with_the_fix(apply, gold, many, message):
    with pytest.raises(InputError, match=message):
        apply(TEXTS, examples=[{"text": "A", "gold": gold}], many=many)


def test_a_column_that_the_items_ids_would_replace_is_refused(apply):
    with pytest.raises(InputError, match="`_id` is a column of `data`"):
        apply([{"_id": 1, "text": TEXTS[0]}])
