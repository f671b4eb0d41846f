"""Which tables and typed columns a schema's values go into."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import Any
from uuid import UUID

from extract.errors import SchemaError
from extract.records import FieldPath, JsonObject, Problem
from extract.schema.type_graph import Field, TypeNode, TypeUnion
from extract.text import UNSTORABLE, digest

BOOKKEEPING = ("_id", "_run_id", "_updated_at", "_model", "_stale", "_corrected")
MAX_COLUMNS = 1000
_LONGEST_NAME = 63
_LARGEST_EXPONENT = 1000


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
class Column:
    name: str
    path: tuple[str, ...]
    kind: Kind
    # Whether a valid answer can leave it empty. In the database every column is nullable.
    nullable: bool = True

    def pick(self, values: Any) -> Any:
        """This column's JSON value out of a whole answer."""
        for step in self.path:
            values = values.get(step) if isinstance(values, dict) else None
        return values

    def typed(self, values: Any) -> Any:
        """This column's Python value. Raises ValueError if a database could not hold it exactly."""
        value = self.pick(values)
        return None if value is None else _CONVERTERS[self.kind](value)


@dataclass(frozen=True)
class Child:
    """A top-level list of models, which gets a table of its own."""

    field: str
    columns: tuple[Column, ...]

    def table(self, parent: str) -> str:
        return fitted_name(f"{parent}__{self.field}")


@dataclass(frozen=True)
class TableLayout:
    columns: tuple[Column, ...]
    children: tuple[Child, ...]

    def problems(self, values: JsonObject) -> list[Problem]:
        """Valid values that the columns still cannot hold."""
        found = list(_unstorable(self.columns, values, ()))
        for child in self.children:
            for position, item in enumerate(values.get(child.field) or ()):
                found += _unstorable(child.columns, item, (child.field, position))
        return found

    def check_names(self, keep: Sequence[str]) -> None:
        _check_distinct([*BOOKKEEPING, *(column.name for column in self.columns), *map(fitted_name, keep)])
        _check_distinct([child.field for child in self.children])
        for child in self.children:
            _check_distinct(["_id", "_position", *(column.name for column in child.columns)])


def layout_of(root: TypeNode) -> TableLayout:
    columns: list[Column] = []
    children = []
    for field in root.fields:
        items = field.union.only.members if field.union.only and field.union.only.type == "array" else None
        if items and items.only and items.only.fields and not items.nullable:
            trail = (root, items.only)
            inner = (column for each in items.only.fields for column in _columns(each, (), trail))
            children.append(Child(field.name, tuple(inner)))
        else:
            columns += _columns(field, (), (root,))
    return TableLayout(tuple(columns), tuple(children))


def fitted_name(name: str) -> str:
    """PostgreSQL cuts names at 63 bytes, which could merge two; a hash keeps them apart."""
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    return f"{name.encode()[: _LONGEST_NAME - 9].decode(errors='ignore')}_{digest(name)[:8]}"


def kind_of(union: TypeUnion) -> Kind:
    kinds = {_kind_of_node(node) for node in union.nodes}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds == {Kind.INTEGER, Kind.FLOAT}:
        return Kind.FLOAT
    if Kind.DECIMAL in kinds and kinds <= {Kind.DECIMAL, Kind.INTEGER, Kind.FLOAT}:
        return Kind.DECIMAL
    return Kind.TEXT if kinds and union.nodes == union.of_type("string") else Kind.JSON


def _kind_of_node(node: TypeNode) -> Kind:
    if node.is_decimal:
        return Kind.DECIMAL
    if node.type == "string":
        name = node.schema.get("format", "")
        formats = {"date": Kind.DATE, "date-time": Kind.DATETIME, "time": Kind.TIME}
        return Kind.UUID if name.startswith("uuid") else formats.get(name, Kind.TEXT)
    return {"integer": Kind.INTEGER, "number": Kind.FLOAT, "boolean": Kind.BOOLEAN}.get(node.type, Kind.JSON)


def _columns(
    field: Field, parent: tuple[str, ...], trail: tuple[TypeNode, ...], nullable: bool = False
) -> list[Column]:
    path, nested = (*parent, field.name), field.union.only
    nullable |= field.union.nullable or not field.required
    if not (nested and nested.fields) or nested in trail:
        return [Column(fitted_name("__".join(path)), path, kind_of(field.union), nullable)]
    columns: list[Column] = []
    for inner in nested.fields:
        columns += _columns(inner, path, (*trail, nested), nullable)
        _check_count(len(columns))
    return columns


def _check_count(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SchemaError(f"A table would have over {MAX_COLUMNS:,} columns. Split the schema in two.")


def _check_distinct(names: Sequence[str]) -> None:
    _check_count(len(names))
    seen: dict[str, str] = {}
    for name in names:
        if not name or not name.isprintable():
            raise SchemaError(f"{name!r} cannot be a column's name. Rename the field.")
        if name.casefold() in seen:
            raise SchemaError(
                f"The column name `{name}` is used twice (as `{seen[name.casefold()]}` too; case does not count). "
                "Rename the field, or take the column out of `keep`."
            )
        seen[name.casefold()] = name


def _unstorable(columns: tuple[Column, ...], values: Any, prefix: FieldPath) -> Iterator[Problem]:
    for column in columns:
        try:
            column.typed(values)
        except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
            yield Problem(str(error), (*prefix, *column.path))


def _text(value: Any) -> str:
    if UNSTORABLE.search(text := str(value)):
        raise ValueError("holds a NUL or a broken character")
    return text


def _integer(value: Any) -> int:
    if not -(2**63) <= int(value) < 2**63:
        raise ValueError("does not fit a 64-bit integer column; such a field has to be a Decimal or a str")
    return int(value)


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


_CONVERTERS: dict[Kind, Any] = {
    Kind.TEXT: _text,
    Kind.INTEGER: _integer,
    Kind.FLOAT: _float,
    Kind.BOOLEAN: bool,
    Kind.DECIMAL: _decimal,
    Kind.DATE: date.fromisoformat,
    Kind.DATETIME: _instant,
    Kind.TIME: clock_time,
    Kind.UUID: UUID,
    Kind.JSON: _json,
}
