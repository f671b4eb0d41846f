"""The values that a validated instance gives its columns.

A serializer may show a value as something that its column is not for, such as "no" for False. That column then gets
the validated value.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import Any

from pydantic import BaseModel
from pydantic_core import SchemaSerializer

from extract.records import JsonObject
from extract.schema.column_kinds import KINDS, Kind
from extract.schema.core_schemas import (
    config_of,
    core_schema_of,
    has_own_serializer,
    nodes_in,
    without_own_serializers,
)
from extract.schema.generate import SERIALIZED
from extract.schema.locate import scalars_of
from extract.schema.table_layout import Child, Column, TableLayout
from extract.schema.type_graph import TypeNode

_MISSING = object()
# Stands for an instance of the user's own class, which has no JSON form but its serializer's. No column takes a NUL.
_NO_JSON = "\0"

# Whether a column takes a serializer's value, given the validated one.
_Fits = Callable[[Column, Any, Any], bool]


class StoredValues:
    """`root` is the type graph from which `layout` was made."""

    def __init__(self, model: type[BaseModel], root: TypeNode, layout: TableLayout) -> None:
        self._root, self._layout = root, layout
        self._as_validated = None
        if any(map(has_own_serializer, nodes_in(core_schema_of(model)))):
            schema: Any = without_own_serializers(core_schema_of(model))
            serializer = SchemaSerializer(schema, config_of(model), _use_prebuilt=False)
            self._as_validated = partial(serializer.to_python, fallback=lambda _: _NO_JSON)

    def of(self, instance: BaseModel) -> JsonObject:
        shown = instance.model_dump(mode="json", by_alias=False, warnings=False)
        if self._as_validated is None:
            return shown
        validated = self._as_validated(instance, mode="json", by_alias=False, warnings=False)
        fits = partial(_fits, decimals=cache(lambda: _decimals_of(instance)))
        values = _row(self._layout.columns, shown, validated, fits)
        for child in self._layout.children:
            values[child.field] = self._items(child, _at(shown, [child.field]), _at(validated, [child.field]), fits)
        return values

    def _items(self, child: Child, shown: Any, validated: Any, fits: _Fits) -> Any:
        if not isinstance(shown, list):
            return None if shown is None or validated is _MISSING else validated
        if not isinstance(validated, list):
            return shown
        if len(shown) == len(validated) and not self._may_be_reordered(child):
            return [_row(child.columns, item, plain, fits) for item, plain in zip(shown, validated, strict=True)]
        # Which item is which is not known, so the two lists are not mixed.
        all_fit = all(fits(column, _at(item, column.path), _MISSING) for item in shown for column in child.columns)
        return shown if all_fit else validated

    def _may_be_reordered(self, child: Child) -> bool:
        lists = [node.schema for node in self._root.by_key[child.field].union.nodes]
        return any(
            SERIALIZED in each for each in (self._root.schema, self._root.schema["properties"][child.field], *lists)
        )


def _row(columns: Sequence[Column], shown: Any, validated: Any, fits: _Fits) -> JsonObject:
    row: JsonObject = {}
    for column in columns:
        value, plain = _at(shown, column.path), _at(validated, column.path)
        if not fits(column, value, plain) and plain is not _MISSING and plain != _NO_JSON:
            value = plain
        _put(row, column.path, None if value is _MISSING else value)
    return row


def _fits(column: Column, shown: Any, validated: Any, decimals: Callable[[], set[str]]) -> bool:
    if shown is None or shown is _MISSING:
        return shown is None
    try:
        KINDS[column.kind].from_json(shown)
    except (ValueError, TypeError, AttributeError, ArithmeticError):
        return False
    if KINDS[column.kind].takes_serialized(shown, validated):
        return True
    return column.kind is Kind.DECIMAL and isinstance(shown, str) and shown in decimals()


def _decimals_of(instance: BaseModel) -> set[str]:
    """In JSON, a Decimal that a serializer worked out looks like the text that another one made."""
    return {str(each) for each in scalars_of(instance.model_dump(warnings=False)) if isinstance(each, Decimal)}


def _at(values: Any, path: Sequence[str]) -> Any:
    for step in path:
        if values is None:
            return None
        values = values.get(step, _MISSING) if isinstance(values, dict) else _MISSING
    return values


def _put(row: JsonObject, path: Sequence[str], value: Any) -> None:
    for step in path[:-1]:
        row = row.setdefault(step, {})
    row[path[-1]] = value
