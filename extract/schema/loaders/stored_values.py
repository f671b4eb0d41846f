"""The values that a validated instance gives its columns.

A serializer may show a value as something that its column is not for, such as "no" for False. That column then gets
the validated value.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from decimal import Decimal
from functools import cache, partial
from typing import Any

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import SchemaSerializer

from extract.grounding import scalars_by_path, scalars_of
from extract.records import FieldPath, JsonObject, without_positions
from extract.schema import core_schemas
from extract.schema.layout import KINDS, Child, Column, Kind, TableLayout, TypeNode
from extract.schema.validation import SERIALIZED

_MISSING = object()
# Stands for an instance of the user's own class, which has no JSON form but its serializer's. No column takes a NUL.
_NO_JSON = "\0"
_ASTERISKS = str(SecretStr("any"))
_OTHER_INTEGERS = (1, 1999, 1_234_567)

# Whether a column takes a serializer's value, given the validated one.
_Fits = Callable[[Column, Any, Any], bool]


class WrappedSecret(Exception):
    """A validator has turned the value at `path` into a secret type, whose JSON form is asterisks."""

    def __init__(self, path: FieldPath) -> None:
        self.path = path


class StoredValues:
    """Gives an instance's values for the columns of `layout`, which was made from the type graph `root`."""

    def __init__(self, model: type[BaseModel], root: TypeNode, layout: TableLayout) -> None:
        self._root, self._layout = root, layout
        self._may_run_python = core_schemas.may_run_python(model)
        self._as_validated = None
        whole = core_schemas.core_schema_of(model)
        if any(map(core_schemas.has_own_serializer, core_schemas.nodes_in(whole))):
            schema: Any = core_schemas.without_own_serializers(whole)
            serializer = SchemaSerializer(schema, core_schemas.config_of(model), _use_prebuilt=False)
            self._as_validated = partial(serializer.to_python, fallback=lambda _: _NO_JSON)

    def of(self, instance: BaseModel) -> JsonObject:
        values = self._as_they_fit(instance)
        if self._may_run_python and _ASTERISKS in scalars_of(values):
            stored = dict(scalars_by_path(values))
            for path, value in scalars_by_path(instance.model_dump(by_alias=False, warnings=False)):
                is_a_secret = isinstance(value, Secret | SecretStr | SecretBytes) and stored.get(path) == _ASTERISKS
                if is_a_secret and self._root.declares(path):
                    if path[0] not in self._layout.hidden:
                        raise WrappedSecret(path)
                    values[str(path[0])] = None
        return values

    def _as_they_fit(self, instance: BaseModel) -> JsonObject:
        shown = instance.model_dump(mode="json", by_alias=False, warnings=False)
        if self._as_validated is None:
            return shown
        validated = self._as_validated(instance, mode="json", by_alias=False, warnings=False)
        decimals, stays_whole = cache(lambda: _decimals_of(instance)), cache(partial(_stays_whole, instance))
        fits = partial(_fits, decimals=decimals, stays_whole=stays_whole)
        values = _row(self._layout.columns, shown, validated, fits)
        for child in self._layout.children:
            fits = partial(_fits, decimals=decimals, stays_whole=partial(stays_whole, child.field))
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
        root = self._root.schema
        return any(SERIALIZED in schema for schema in (root, root["properties"][child.field], *lists))


def _row(columns: Sequence[Column], shown: Any, validated: Any, fits: _Fits) -> JsonObject:
    row: JsonObject = {}
    for column in columns:
        value, plain = _at(shown, column.path), _at(validated, column.path)
        if not fits(column, value, plain) and plain is not _MISSING and plain != _NO_JSON:
            value = plain
        _put(row, column.path, None if value is _MISSING else value)
    return row


def _fits(
    column: Column, shown: Any, validated: Any, decimals: Callable[[], set[str]], stays_whole: Callable[..., bool]
) -> bool:
    if shown is None or shown is _MISSING:
        return shown is None
    try:
        KINDS[column.kind].from_json(shown)
    except (ValueError, TypeError, AttributeError, ArithmeticError):
        return False
    if KINDS[column.kind].takes_serialized(shown, validated):
        return column.kind is not Kind.INTEGER or shown == validated or stays_whole(*column.path)
    return column.kind is Kind.DECIMAL and isinstance(shown, str) and shown in decimals()


def _stays_whole(instance: BaseModel, *path: str) -> bool:
    """Whether the serializers give an integer here for other integers too.

    One that shows 2000 cents as 20 and 1999 as 19.99 would otherwise give the column two units.
    """
    for number in _OTHER_INTEGERS:
        # The user's serializer may take only some numbers, such as the keys of a table.
        with suppress(Exception):
            shown = _with_integer(instance, path, number).model_dump(mode="json", by_alias=False, warnings=False)
            found = (value for at, value in scalars_by_path(shown) if without_positions(at) == path)
            if any(isinstance(value, str) or value % 1 for value in found):
                return False
    return True


def _with_integer(value: Any, path: Sequence[str], number: int) -> Any:
    """Return a copy with this number in place of the integers at a path, in each item of a list."""
    if isinstance(value, list):
        return [_with_integer(item, path, number) for item in value]
    if not path or value is None:
        return number if type(value) is int else value
    if isinstance(value, dict):
        return value | {path[0]: _with_integer(value[path[0]], path[1:], number)}
    changed = copy(value)
    object.__setattr__(changed, path[0], _with_integer(getattr(value, path[0]), path[1:], number))
    return changed


def _decimals_of(instance: BaseModel) -> set[str]:
    """Return an instance's Decimals. In JSON, one that a serializer worked out looks like text that another made."""
    return {str(value) for value in scalars_of(instance.model_dump(warnings=False)) if isinstance(value, Decimal)}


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
