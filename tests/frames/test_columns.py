"""The types and values of the fields' columns, and the objects beside them."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

import polars as pl
import pytest
from pydantic import BaseModel, Field, computed_field, field_validator
from pydantic.json_schema import SkipJsonSchema

from tests.support.wire import Says


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Level(IntEnum):
    LOW = 1


class Line(BaseModel):
    price: Annotated[Decimal, Field(decimal_places=2)]
    size: Size | None
    days: list[date]


class Node(BaseModel):
    below: list["Node"]


class Everything(BaseModel):
    total: Decimal = Field(alias="Total")
    day: date
    at: datetime
    clock: time
    lasts: timedelta
    paid: bool
    weight: float
    level: Level
    kind: Literal["a", "b", None]
    key: UUID
    lines: list[Line] | None
    first: Line | None
    counts: dict[str, Decimal]
    point: tuple[float, float]
    either: int | str
    tree: Node

    @computed_field
    def double(self) -> int:
        return 2 * self.level


LINE = pl.Struct({"price": pl.Decimal(38, 2), "size": pl.Enum(["small", "large"]), "days": pl.List(pl.Date)})
GIVEN_LINE = '{"price": 1.5, "size": "large", "days": ["2026-01-02"]}'
A_LINE = {"price": Decimal("1.50"), "size": "large", "days": [date(2026, 1, 2)]}
# Each field's answer as JSON, its type and its value.
FIELDS = {
    "total": ("12345678901234567890.123456789", pl.Decimal(38, 9), Decimal("12345678901234567890.123456789")),
    "day": ('"2026-12-25"', pl.Date, date(2026, 12, 25)),
    "at": ('"2026-12-25T14:30:00+01:00"', pl.Datetime("us", "UTC"), datetime(2026, 12, 25, 13, 30, tzinfo=UTC)),
    "clock": ('"14:30:00"', pl.Time, time(14, 30)),
    "lasts": ('"PT1H30M"', pl.Duration("us"), timedelta(minutes=90)),
    "paid": ("true", pl.Boolean, True),
    "weight": ("2", pl.Float64, 2.0),
    "level": ("1", pl.Int64, 1),
    "kind": ('"b"', pl.Enum(["a", "b"]), "b"),
    "key": (f'"{UUID(int=5)}"', pl.String, str(UUID(int=5))),
    "lines": (f"[{GIVEN_LINE}]", pl.List(LINE), [A_LINE]),
    "first": (GIVEN_LINE, LINE, A_LINE),
    "counts": ('{"x": 3}', pl.Map(pl.String, pl.Decimal(38, 0)), {"x": Decimal(3)}),
    "point": ("[1, 2.5]", pl.List(pl.Float64), [1.0, 2.5]),
    "either": ('"7"', pl.String, '"7"'),
    "tree": ('{"below": [{"below": []}]}', pl.Struct({"below": pl.List(pl.String)}), {"below": ['{"below": []}']}),
}
TYPES = {"text": pl.String} | {name: dtype for name, (_, dtype, _) in FIELDS.items()} | {"double": pl.Int64}


def answering(provider, **by_text):
    """With JSON as it is written, so that no float comes between."""
    provider.script = lambda seen: Says(calls=[(seen.tools[0]["name"], by_text[seen.record])])


def everything(**changes):
    given = {name: answer for name, (answer, _, _) in FIELDS.items()} | changes
    return "{" + ", ".join(f'"{name.replace("total", "Total")}": {value}' for name, value in given.items()) + "}"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("database", [None, "rows.db"])
def test_each_field_has_its_real_type_and_exact_value(apply, provider, database):
    answering(provider, a=everything(), b=everything(lines="null", first="null", total="1e3"), c=everything(lines="[]"))
    # With a database, the second call gives the stored answers.
    for _ in range(2):
        result = apply(["a", "b", "c"], Everything, database=database)
        assert result.rows.schema == TYPES
        assert result.rows.row(0) == ("a", *(value for _, _, value in FIELDS.values()), 2)
        assert result.rows.select("lines", "first").rows()[1:] == [(None, None), ([], A_LINE)]
        assert [instance.total for instance in result.objects] == result.rows["total"].to_list()
        assert result.objects[0].lines == [Line(**A_LINE)]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("data", [[], ["hello"], pl.DataFrame(schema={"text": pl.String})])
def test_a_result_with_no_rows_still_has_typed_columns(apply, data):
    result = apply(data, Everything)
    assert (result.rows.schema, result.rows.height, result.objects) == (TYPES | {"total": pl.Decimal(38, 0)}, 0, [])
    assert result.rejects.schema == dict.fromkeys(["text", "_reason", "_problem"], pl.String)


def test_a_value_that_its_type_cannot_hold_is_kept_as_text(apply, provider):
    class Odd(BaseModel):
        huge: Decimal
        numbers: list[int]
        kind: Literal["a"]
        anything: Any

        @field_validator("kind")
        def shout(cls, value):
            return value.upper()

    answering(provider, a=f'{{"huge": {10**40}.5, "numbers": [{2**70}], "kind": "a", "anything": [1, "x"]}}')
    assert apply(["a"], Odd).rows.row(0) == ("a", f"{10**40}.5", f"[{2**70}]", "A", '[1, "x"]')


def test_validators_run_once_and_objects_agree_with_rows(apply):
    seen = []

    class Doubled(BaseModel):
        vendor: str
        qty: int
        key: SkipJsonSchema[UUID] = Field(default_factory=uuid4)

        @field_validator("qty")
        def double(cls, value):
            seen.append(value)
            return 2 * value

    result = apply(["4 from Acme"], Doubled)
    assert (seen, result.objects[0].qty) == ([4], 8)
    assert result.rows.select("qty", "key").row(0) == (8, str(result.objects[0].key))
