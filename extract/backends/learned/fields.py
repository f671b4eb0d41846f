"""A schema's fields as a learned model sees them: each is picked from choices, or is found in the text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from extract.grounding import TextIndex
from extract.records import JsonObject
from extract.schema.layout import TypeNode, TypeUnion
from extract.schema.validation import comparable
from extract.text import dump_json


class FieldKind(StrEnum):
    TEXT = "text"
    WHOLE_NUMBER = "whole number"
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    DATE_AND_TIME = "date-time"
    CHOICE = "choice"
    # A list of objects, a dict, a tuple or a union. It can be answered only where it is always empty.
    OTHER = "other"


@dataclass(frozen=True)
class PlainField:
    """A field that is no nested model. `name` is dotted."""

    name: str
    path: tuple[str, ...]
    kind: FieldKind
    is_list: bool
    union: TypeUnion
    default: Any

    @property
    def signature(self) -> str:
        """A model serves a field for as long as this stays the same."""
        return dump_json([self.kind, self.is_list, sorted(map(dump_json, self._value_types.choices))])

    @property
    def is_in_the_text(self) -> bool:
        return self.kind not in (FieldKind.CHOICE, FieldKind.OTHER)

    def values_in(self, answer: JsonObject) -> list[Any]:
        """Its one value, or a list's items. Empty where it has none."""
        value: Any = answer
        for step in self.path[:-1]:
            if not isinstance(value := value.get(step), dict):
                return []
        value = value.get(self.path[-1], self.default)
        values = value if self.is_list and isinstance(value, list) else [value]
        return [each for each in values if each not in (None, [], {}) and str(each).strip()]

    def same(self, values: Iterable[Any], others: Iterable[Any]) -> bool:
        types = self._value_types
        return {comparable(each, types) for each in values} == {comparable(each, types) for each in others}

    @property
    def _value_types(self) -> TypeUnion:
        return self.union.inside(0) if self.is_list else self.union

    @property
    def empty(self) -> Any:
        """What stands for no value where null is not allowed."""
        if self.is_list:
            return []
        return "" if self.kind is FieldKind.TEXT else {} if self.union.of_type("object") else None


def plain_fields(
    node: TypeNode, parent: tuple[str, ...] = (), trail: tuple[TypeNode, ...] = ()
) -> Iterator[PlainField]:
    for field in node.fields:
        path, only = (*parent, field.name), field.union.only
        if only and only.fields and only not in (*trail, node):
            yield from plain_fields(only, path, (*trail, node))
        else:
            is_list = bool(only and only.type == "array" and not only.positions)
            kind = _kind_of(field.union.inside(0) if is_list else field.union)
            yield PlainField(".".join(path), path, kind, is_list, field.union, node.default_of(field))


def labels_in(answer: JsonObject, text: str, fields: Iterable[PlainField]) -> dict[str, list[Any]]:
    """Each field's values, by its name. A default that is not in the text is left out, which gives it anyway."""
    index, labels = TextIndex(text), {}
    for field in fields:
        values = field.values_in(answer)
        is_default = field.kind is not FieldKind.CHOICE and not field.is_list and field.default is not None
        is_default = is_default and field.same(values, [field.default])
        labels[field.name] = [] if is_default and not (field.is_in_the_text and index.places(values[0])) else values
    return labels


def answer_from(root: TypeNode, values: Mapping[str, list[Any]], fields: Iterable[PlainField]) -> JsonObject:
    """The reverse of `values_in`. `values` are by each field's name."""
    return _object(root, (), {field.path: (field, values.get(field.name, [])) for field in fields})[0]


def _object(
    node: TypeNode, parent: tuple[str, ...], found: Mapping[tuple[str, ...], tuple[PlainField, list[Any]]]
) -> tuple[JsonObject, bool]:
    """One object of the answer, and whether any of its fields has a value."""
    answer: JsonObject = {}
    has_any = False
    for member in node.fields:
        if (path := (*parent, member.name)) in found:
            field, values = found[path]
            value, has_value = values if field.is_list else next(iter(values), field.empty), bool(values)
        else:
            value, has_value = _object(member.union.nodes[0], path, found)
        has_any |= has_value
        if has_value or (not member.union.nullable and (member.required or value == [])):
            answer[member.name] = value
        elif member.union.nullable and (member.required or node.default_of(member) is None or _is_choice(member.union)):
            answer[member.name] = None
    return answer, has_any


def _is_choice(union: TypeUnion) -> bool:
    return bool(union.nodes) and all(node.choices or node.type == "boolean" for node in union.nodes)


def _kind_of(union: TypeUnion) -> FieldKind:
    types = {node.type for node in union.nodes}
    if _is_choice(union) and not types & {"array", "object"}:
        return FieldKind.CHOICE
    if types == {"integer"}:
        return FieldKind.WHOLE_NUMBER
    if (types and types <= {"integer", "number"}) or any(node.is_decimal for node in union.nodes):
        return FieldKind.NUMBER
    if types == {"string"}:
        written_as = union.only and union.only.schema.get("format")
        return FieldKind(written_as) if written_as in ("date", "time", "date-time") else FieldKind.TEXT
    return FieldKind.OTHER
