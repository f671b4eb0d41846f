"""A schema's fields as polars columns, with the types that it declares."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl
from pydantic import TypeAdapter

from extract.records import JsonObject
from extract.schema.layout import KINDS, Field, Kind, TypeNode, TypeUnion, kind_of
from extract.text import dump_json

log = logging.getLogger("extract")
_MOST_DIGITS = 38


class _Typed(NamedTuple):
    """A polars type, and some JSON values as the Python values that it takes."""

    dtype: Any
    values: list[Any]


def field_columns(root: TypeNode, rows: Sequence[JsonObject]) -> list[pl.Series]:
    """`rows` are validated values, and `root` has their types."""
    return [_column(field, root, [row.get(field.name) for row in rows]) for field in root.fields]


def _column(field: Field, root: TypeNode, values: list[Any]) -> pl.Series:
    try:
        dtype, typed = _typed(field.union, values, (root,))
        return pl.Series(field.name, typed, dtype)
    except (ValueError, TypeError, AttributeError, ArithmeticError, pl.exceptions.PolarsError):
        # The values are paid for, so one that a validator or a serializer gave another type must not lose them.
        log.warning(f"`{field.name}` has a value that does not fit its declared type, so its column holds JSON text.")
        return pl.Series(field.name, _each(dump_json, values), pl.String)


def _typed(union: TypeUnion, values: list[Any], trail: tuple[TypeNode, ...]) -> _Typed:
    """`trail` has the types around this one, since polars has no type that holds itself."""
    node, kind = union.only, kind_of(union)
    if kind is Kind.DECIMAL:
        return _decimals(union, values)
    if kind is Kind.TEXT:
        return _texts(union, values)
    if kind is Kind.JSON and node and node not in trail and (nested := _nested(node, values, (*trail, node))):
        return nested
    rules = KINDS[kind]
    if rules.polars_type:
        return _Typed(rules.polars_type(pl), _each(rules.from_json, values))
    return _Typed(pl.String, _each(dump_json if kind is Kind.JSON else str, values))


def _nested(node: TypeNode, values: list[Any], trail: tuple[TypeNode, ...]) -> _Typed | None:
    """None where the members have no one type."""
    present = [each for each in values if each is not None]
    if not all(isinstance(each, list if node.type == "array" else dict) for each in present):
        raise TypeError(f"not an {node.type}")
    if node.fields:
        inner = {each.name: _typed(each.union, [one.get(each.name) for one in present], trail) for each in node.fields}
        structs = zip(*(each.values for each in inner.values()), strict=True)
        dtype = pl.Struct({name: each.dtype for name, each in inner.items()})
        return _Typed(dtype, _each(lambda _: dict(zip(inner, next(structs), strict=True)), values))
    if not (members := _type_of_members(node)):
        return None
    flat = [member for each in present for member in (each.values() if isinstance(each, dict) else each)]
    dtype, typed = _typed(members, flat, trail)
    rest = iter(typed)
    if node.type == "array":
        return _Typed(pl.List(dtype), _each(lambda items: [next(rest) for _ in items], values))
    return _Typed(pl.Map(pl.String, dtype), _each(lambda entries: {key: next(rest) for key in entries}, values))


def _type_of_members(node: TypeNode) -> TypeUnion | None:
    if not node.positions:
        return node.members if node.members and node.members.nodes else None
    # A tuple is a list only if its places are declared alike.
    declared = node.schema["prefixItems"]
    return node.positions[0] if all(each == declared[0] for each in declared) else None


def _texts(union: TypeUnion, values: list[Any]) -> _Typed:
    if union.only and union.only.schema.get("format") == "duration":
        return _Typed(pl.Duration("us"), _each(TypeAdapter(timedelta).validate_python, values))
    texts = _each(KINDS[Kind.TEXT].from_json, values)
    choices = dict.fromkeys(each for each in union.choices if isinstance(each, str))
    # polars would turn a value outside the choices into null.
    is_enum = choices and all(each is None or each in choices for each in texts)
    return _Typed(pl.Enum(list(choices)) if is_enum else pl.String, texts)


def _decimals(union: TypeUnion, values: list[Any]) -> _Typed:
    """The scale is the declared one, or that of the value with the most places."""
    numbers = _each(KINDS[Kind.DECIMAL].from_json, values)
    present: list[Decimal] = [each for each in numbers if each is not None]
    declared = max(int(node.schema.get("x-decimal", {}).get("decimal_places", 0)) for node in union.nodes)
    scale = max([declared, *(-int(each.as_tuple().exponent) for each in present)])
    if max([0, *(each.adjusted() + 1 for each in present if each)]) + scale > _MOST_DIGITS:
        # A longer number stays text, and so exact.
        return _Typed(pl.String, _each("{:f}".format, numbers))
    return _Typed(pl.Decimal(_MOST_DIGITS, scale), numbers)


def _each(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]
