"""What `apply` returns: frames whose columns have the types that the schema declares."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl
from pydantic import BaseModel, TypeAdapter

from extract.runner.summary import Summary
from extract.schema.layout import KINDS, RECORD_COLUMN, Field, Kind, TypeNode, TypeUnion, kind_of
from extract.schema.loaders import ValuesWithInstance
from extract.sources.frames import FrameSource
from extract.text import counted, dump_json

Model = TypeVar("Model", bound=BaseModel)
log = logging.getLogger("extract")
# Under `many`, these tell a row's item and its record.
ID_COLUMNS = ("_id", RECORD_COLUMN)
_MOST_DIGITS = 38
# A polars type, and some JSON values as the Python values that it takes.
_Typed = tuple[Any, list[Any]]


class NoRow(NamedTuple):
    """Why a record or an item has no row. `reason` is a reject's, or one that only a frame has."""

    reason: str
    problem: str


class Finding(NamedTuple):
    """What became of a record, or of one of its items."""

    verdict: ValuesWithInstance | NoRow
    # The model that a row is from.
    model: str | None = None
    # An item's id and number, and where it starts in its text if that is known.
    id: str | None = None
    item: int = 0
    start: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[Model]):
    """What `apply` returns. Each row of the input is in either `rows` or `rejects`, in the input's order.

    Under `many`, each of its items is, and `_id` and `_record` follow the input's columns.
    """

    # The input's columns, and then the fields.
    rows: pl.DataFrame
    # The input's columns, and then `_reason` and `_problem`.
    rejects: pl.DataFrame
    # An instance for each of `rows`.
    objects: list[Model]
    summary: Summary

    def __repr__(self) -> str:
        counts = f"{counted(self.rows.height, 'row')}, {counted(self.rejects.height, 'reject')}"
        return f"<Result: {counts}, {self.summary.stop_reason}>"


def result_of(
    frame: pl.DataFrame,
    source: FrameSource,
    root: TypeNode,
    by_position: Sequence[Sequence[Finding]],
    summary: Summary,
    *,
    many: bool,
) -> Result[Any]:
    """Make a line of `rows` or of `rejects` for each finding on each of the frame's rows."""

    def lines(*, of_rejects: bool) -> tuple[list[int], list[pl.Series], list[Any]]:
        chosen = [
            (position, found)
            for position, findings in enumerate(by_position)
            for found in findings
            if isinstance(found.verdict, NoRow) == of_rejects
        ]
        positions = [position for position, _ in chosen]
        ids: list[Sequence[str | None]] = [[found.id for _, found in chosen], [source.ids[at] for at in positions]]
        named = [pl.Series(name, values, pl.String) for name, values in zip(ID_COLUMNS, ids, strict=True) if many]
        return positions, named, [found.verdict for _, found in chosen]

    accepted, fields, rows = lines(of_rejects=False)
    fields += [_column(field, root, [row.get(field.name) for row in rows]) for field in root.fields]
    rejected, why, rejects = lines(of_rejects=True)
    why += [
        pl.Series("_reason", [reject.reason for reject in rejects], pl.String),
        pl.Series("_problem", [reject.problem for reject in rejects], pl.String),
    ]
    objects = [row.instance for row in rows]
    return Result(_beside(frame, accepted, fields), _beside(frame, rejected, why), objects, summary)


def _beside(frame: pl.DataFrame, positions: list[int], added: list[pl.Series]) -> pl.DataFrame:
    """Return the frame's rows at these positions with the added columns, which replace any of the same name."""
    # By a dict, since polars takes some names for patterns, and names the column "" anew.
    chosen, replaced = frame[pl.Series(positions, dtype=pl.Int64)], {column.name: column for column in added}
    return pl.DataFrame({column.name: column for column in chosen if column.name not in replaced} | replaced)


def _column(field: Field, root: TypeNode, values: list[Any]) -> pl.Series:
    try:
        dtype, typed = _typed(field.union, values, (root,))
        return pl.Series(field.name, typed, dtype)
    except (ValueError, TypeError, AttributeError, ArithmeticError, pl.exceptions.PolarsError):
        # The values are paid for, so one that a validator or a serializer gave another type must not lose them.
        log.warning(f"`{field.name}` has a value that does not fit its declared type, so its column holds JSON text.")
        return pl.Series(field.name, _mapped(dump_json, values), pl.String)


def _typed(union: TypeUnion, values: list[Any], trail: tuple[TypeNode, ...]) -> _Typed:
    """Type these values. `trail` has the types around theirs, since polars has no type that holds itself."""
    node, kind = union.only, kind_of(union)
    if kind is Kind.DECIMAL:
        return _decimals(union, values)
    if kind is Kind.TEXT:
        return _texts(union, values)
    if kind is Kind.JSON and node and node not in trail and (nested := _nested(node, values, (*trail, node))):
        return nested
    rules = KINDS[kind]
    if rules.polars_type:
        return rules.polars_type(pl), _mapped(rules.from_json, values)
    return pl.String, _mapped(dump_json if kind is Kind.JSON else str, values)


def _nested(node: TypeNode, values: list[Any], trail: tuple[TypeNode, ...]) -> _Typed | None:
    """Type objects, lists or maps. Return None where the members have no one type."""
    present = [value for value in values if value is not None]
    if not all(isinstance(value, list if node.type == "array" else dict) for value in present):
        raise TypeError(f"not an {node.type}")
    if node.fields:
        inner = {
            field.name: _typed(field.union, [one.get(field.name) for one in present], trail) for field in node.fields
        }
        structs = zip(*(typed for _, typed in inner.values()), strict=True)
        dtype = pl.Struct({name: dtype for name, (dtype, _) in inner.items()})
        return dtype, _mapped(lambda _: dict(zip(inner, next(structs), strict=True)), values)
    if not (members := _type_of_members(node)):
        return None
    flat = [member for value in present for member in (value.values() if isinstance(value, dict) else value)]
    dtype, typed = _typed(members, flat, trail)
    rest = iter(typed)
    if node.type == "array":
        return pl.List(dtype), _mapped(lambda items: [next(rest) for _ in items], values)
    return pl.Map(pl.String, dtype), _mapped(lambda entries: {key: next(rest) for key in entries}, values)


def _type_of_members(node: TypeNode) -> TypeUnion | None:
    if not node.positions:
        return node.members if node.members and node.members.nodes else None
    # A tuple is a list only if its places are declared alike.
    declared = node.schema["prefixItems"]
    return node.positions[0] if all(place == declared[0] for place in declared) else None


def _texts(union: TypeUnion, values: list[Any]) -> _Typed:
    if union.only and union.only.schema.get("format") == "duration":
        return pl.Duration("us"), _mapped(TypeAdapter(timedelta).validate_python, values)
    texts = _mapped(KINDS[Kind.TEXT].from_json, values)
    choices = dict.fromkeys(choice for choice in union.choices if isinstance(choice, str))
    # polars would turn a value outside the choices into null.
    is_enum = choices and all(text is None or text in choices for text in texts)
    return pl.Enum(list(choices)) if is_enum else pl.String, texts


def _decimals(union: TypeUnion, values: list[Any]) -> _Typed:
    """Type decimals at the declared scale, or at that of the value with the most places."""
    numbers = _mapped(KINDS[Kind.DECIMAL].from_json, values)
    present: list[Decimal] = [number for number in numbers if number is not None]
    declared = max(int(node.schema.get("x-decimal", {}).get("decimal_places", 0)) for node in union.nodes)
    scale = max([declared, *(-int(number.as_tuple().exponent) for number in present)])
    if max([0, *(number.adjusted() + 1 for number in present if number)]) + scale > _MOST_DIGITS:
        # A longer number stays text, and so exact.
        return pl.String, _mapped("{:f}".format, numbers)
    return pl.Decimal(_MOST_DIGITS, scale), numbers


def _mapped(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]
