"""The kinds of column, and one table of all that differs between them."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import Any
from uuid import UUID

from extract.grounding import spelling
from extract.schema.layout.type_nodes import TypeNode, TypeUnion
from extract.text import UNSTORABLE, dump_json, excerpt

_LARGEST_EXPONENT = 1000
_INTEGER = "-?(0|[1-9][0-9]*)"
_NUMBER = rf"{_INTEGER}(\.[0-9]+)?([eE][+-]?[0-9]{{1,3}})?"
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?(Z|[+-][0-9]{2}:[0-9]{2})?"


class Kind(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    FLOAT = "float"
    BOOLEAN = "boolean"
    DECIMAL = "decimal"
    DATE = "date"
    DATETIME = "datetime"
    TIME = "time"
    UUID = "uuid"
    JSON = "json"


@dataclass(frozen=True)
class KindRules:
    # A validated JSON value as a column's value. Raises ValueError if a database could not hold it exactly.
    from_json: Callable[[Any], Any]
    # These two are given the sqlalchemy and the polars module, which are too slow to import here.
    sql_type: Callable[[Any], Any]
    # None where polars has no exact type, and holds the value as text.
    polars_type: Callable[[Any], Any] | None = None
    # The value as exact text and back, for where a database or polars has no exact type.
    as_text: tuple[Callable[[Any], str], Callable[[str], Any]] | None = None
    # How a value is spelled in JSON, as a regular expression, and in a CSV or JSON Lines export.
    json_pattern: str | None = None
    export_format: str | None = None
    # The JSON value of a reviewer's cell, for the kinds that have several spellings, and how to type one.
    from_cell: Callable[[str], Any] | None = None
    hint: str = ""
    # Given a serializer's JSON value, which `from_json` accepts, and the validated one: whether the first is still a
    # value of this kind, and not a way to show one.
    takes_serialized: Callable[[Any, Any], bool] = lambda shown, validated: True


def kind_of(union: TypeUnion) -> Kind:
    kinds = {kind_of_node(node) for node in union.nodes}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds == {Kind.INTEGER, Kind.FLOAT}:
        return Kind.FLOAT
    if Kind.DECIMAL in kinds and kinds <= {Kind.DECIMAL, Kind.INTEGER, Kind.FLOAT}:
        return Kind.DECIMAL
    return Kind.TEXT if kinds and union.nodes == union.of_type("string") else Kind.JSON


def kind_of_node(node: TypeNode) -> Kind:
    if node.is_decimal:
        return Kind.DECIMAL
    if node.type == "string":
        name = node.schema.get("format", "")
        formats = {"date": Kind.DATE, "date-time": Kind.DATETIME, "time": Kind.TIME}
        return Kind.UUID if name.startswith("uuid") else formats.get(name, Kind.TEXT)
    return {"integer": Kind.INTEGER, "number": Kind.FLOAT, "boolean": Kind.BOOLEAN}.get(node.type, Kind.JSON)


def _text(value: Any) -> str:
    if not (text := str(value)).isprintable() and UNSTORABLE.search(text):
        raise ValueError("holds a NUL or a broken character")
    return text


def _integer(value: Any) -> int:
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(f"is {value} after validation, and its column holds whole numbers")
    if not -(2**63) <= int(value) < 2**63:
        raise ValueError("does not fit a 64-bit integer column; such a field has to be a Decimal or a str")
    return int(value)


def _boolean(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"is {excerpt(dump_json(value), 60)} after validation, and its column holds true or false")
    return bool(value)


def _float(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError("must be a finite number")
    if isinstance(value, int) and number != value:
        raise ValueError("has too many digits for a float column")
    # SQLite drops the sign of zero, so both databases do.
    return number + 0.0


def _decimal(value: Any) -> Decimal:
    number = Decimal(str(value))
    if not number.is_finite() or max(number.adjusted(), -int(number.as_tuple().exponent)) > _LARGEST_EXPONENT:
        raise ValueError(f"must be a finite number of at most {_LARGEST_EXPONENT} digits")
    return number.copy_abs() if number.is_zero() else number


def _instant(value: str) -> datetime:
    moment = datetime.fromisoformat(value.upper())
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def clock_time(value: str) -> time:
    # Python would read 20240115 as 20:24:01.15.
    if ":" not in value:
        raise ValueError("must be a time such as 14:30:00")
    clock = time.fromisoformat(value.upper())
    if clock.utcoffset():
        raise ValueError("must be a clock time with no UTC offset")
    return clock.replace(tzinfo=None)


def _json(value: Any) -> Any:
    if isinstance(value, dict | list):
        for member in (*value, *value.values()) if isinstance(value, dict) else value:
            _json(member)
    elif isinstance(value, float | str):
        (_float if isinstance(value, float) else _text)(value)
    return value


def _is_whole_instant(shown: str, validated: Any) -> bool:
    """Whether a serializer's text names the validated instant: it keeps the time of day, and adds no fixed Z."""
    moment = datetime.fromisoformat(shown.upper())
    if not (clock := re.fullmatch(r"([\d-]{10}T([\d:.]+))(.*)", str(validated))):
        return True
    if moment.tzinfo:
        has_another_offset = clock[3] and datetime.fromisoformat(validated).utcoffset() != moment.utcoffset()
        return not (has_another_offset and moment.isoformat()[:16] == clock[1][:16])
    return ":" in shown and not clock[3] and _is_same_hour(moment.time().isoformat(), clock[2])


def _is_same_hour(shown: str, validated: Any) -> bool:
    """Whether a serializer's text keeps the hour. A 12-hour clock shows 14:30 as 02:30."""
    return not re.match(r"\d\d:", str(validated)) or shown[:2] == validated[:2]


def _is_still_a_decimal(shown: Any, validated: Any) -> bool:
    """Whether a serializer's value can stand for a Decimal. Its float cannot, since that has fewer digits."""
    if not re.fullmatch(_NUMBER, str(validated)):
        return True
    if isinstance(shown, float):
        return float(validated) != shown
    return not (isinstance(shown, str) and isinstance(validated, str)) or _is_rounded(shown, validated)


def _is_still_a_float(shown: Any, validated: Any) -> bool:
    return not (isinstance(shown, str) and isinstance(validated, float)) or _is_rounded(shown, str(validated))


def _is_rounded(shown: str, validated: str) -> bool:
    """Whether a text is only the number rounded. "12.500" for 12500 parses too, but would mix two units."""
    number = Decimal(shown)
    return abs(number - Decimal(validated)) < Decimal(1).scaleb(int(number.as_tuple().exponent))


def _integer_cell(cell: str) -> int:
    if (number := spelling.number(cell, whole=True)) != int(number):
        raise spelling.Unreadable(cell, "is not a whole number")
    return int(number)


def _float_cell(cell: str) -> int | float:
    number = spelling.number(cell)
    return int(number) if number.as_tuple().exponent == 0 else float(number)


# All the rows of one commit have the same time.
@lru_cache(maxsize=1)
def _sortable(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ", "microseconds")


KINDS = {
    Kind.TEXT: KindRules(
        _text,
        lambda sa: sa.Text(),
        lambda pl: pl.String,
        takes_serialized=lambda shown, _: type(shown) in (str, int, float),
    ),
    Kind.INTEGER: KindRules(
        _integer,
        lambda sa: sa.BigInteger(),
        lambda pl: pl.Int64,
        json_pattern=_INTEGER,
        from_cell=_integer_cell,
        hint="A whole number, such as 1250.",
        # Not 20.0, or 2000 cents would be stored as 20 and 1999 as 1999.
        takes_serialized=lambda shown, validated: type(shown) is int or type(validated) is not int,
    ),
    Kind.FLOAT: KindRules(
        _float,
        lambda sa: sa.Double(),
        lambda pl: pl.Float64,
        json_pattern=_NUMBER,
        from_cell=_float_cell,
        hint="A number, such as 12.5 or 12,5.",
        takes_serialized=_is_still_a_float,
    ),
    Kind.BOOLEAN: KindRules(_boolean, lambda sa: sa.Boolean(), lambda pl: pl.Boolean, from_cell=spelling.yes_or_no),
    Kind.DECIMAL: KindRules(
        _decimal,
        lambda sa: sa.Numeric(),
        as_text=("{:f}".format, Decimal),
        json_pattern=_NUMBER,
        from_cell=lambda cell: f"{spelling.number(cell):f}",
        hint="A number, such as 12.50 or 12,50.",
        takes_serialized=_is_still_a_decimal,
    ),
    Kind.DATE: KindRules(
        date.fromisoformat,
        lambda sa: sa.Date(),
        lambda pl: pl.Date,
        as_text=(date.isoformat, date.fromisoformat),
        json_pattern=_DATE,
        export_format="%Y-%m-%d",
        from_cell=spelling.day,
        hint="A date, such as 2026-12-25.",
    ),
    Kind.DATETIME: KindRules(
        _instant,
        lambda sa: sa.DateTime(timezone=True),
        lambda pl: pl.Datetime("us", "UTC"),
        as_text=(_sortable, datetime.fromisoformat),
        json_pattern=f"{_DATE}T{_TIME}",
        export_format="%Y-%m-%dT%H:%M:%S%.fZ",
        from_cell=spelling.moment,
        hint="A date and time, such as 2026-12-25 14:30 +01:00.",
        takes_serialized=_is_whole_instant,
    ),
    Kind.TIME: KindRules(
        clock_time,
        lambda sa: sa.Time(),
        lambda pl: pl.Time,
        as_text=(time.isoformat, time.fromisoformat),
        json_pattern=_TIME,
        export_format="%H:%M:%S%.f",
        from_cell=spelling.clock,
        hint="A time, such as 14:30.",
        takes_serialized=_is_same_hour,
    ),
    Kind.UUID: KindRules(UUID, lambda sa: sa.Uuid(), as_text=(str, UUID)),
    # JSON and not JSONB, which reorders keys and rewrites numbers.
    Kind.JSON: KindRules(_json, lambda sa: sa.JSON(none_as_null=True), as_text=(dump_json, json.loads)),
}
