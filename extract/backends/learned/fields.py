"""A schema's fields as a learned model sees them: each is picked from choices, or is read from a stretch of the text.

Where a stretch could mean two things, as 1/2/2026 can, the field's own labels decide.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from math import prod
from typing import Any, NamedTuple

from extract.grounding import TextIndex, clocks_written, days_written, folded, numbers_written
from extract.records import JsonObject, Span
from extract.schema.layout import TypeNode, TypeUnion
from extract.schema.validation import comparable
from extract.text import dump_json

_FORMS: dict[str, Callable[[str], str]] = {
    "on one line": lambda quote: " ".join(quote.split()),
    "as written": str,
    "in lower case": lambda quote: " ".join(quote.lower().split()),
    "in upper case": lambda quote: " ".join(quote.upper().split()),
    "in title case": lambda quote: " ".join(quote.title().split()),
    "without spaces": lambda quote: "".join(quote.split()),
}
_ZONES = {"no zone": "", "Z": "Z", "+00:00": "+00:00"}
_SIGN_BEFORE = re.compile(r"(?:[-\u2212][^\w\s]?|\()\Z")
# A convention that no label has shown counts as this much of a label.
_UNSEEN = 0.1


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
        """The field's type and choices. A model serves a field for as long as this stays the same."""
        return dump_json([self.kind, self.is_list, sorted(map(dump_json, self._value_types.choices))])

    @property
    def is_in_the_text(self) -> bool:
        return self.kind not in (FieldKind.CHOICE, FieldKind.OTHER)

    def values_in(self, answer: JsonObject) -> list[Any]:
        """Return its one value, or a list's items. Empty where it has none."""
        value: Any = answer
        for step in self.path[:-1]:
            if not isinstance(value := value.get(step), dict):
                return []
        value = value.get(self.path[-1], self.default)
        values = value if self.is_list and isinstance(value, list) else [value]
        return [member for member in values if member not in (None, [], {}) and str(member).strip()]

    def same(self, values: Iterable[Any], others: Iterable[Any]) -> bool:
        types = self._value_types
        return {comparable(value, types) for value in values} == {comparable(value, types) for value in others}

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
    """Return each field's values, by its name. A default that is not in the text is left out, which gives it anyway."""
    index, labels = TextIndex(text), {}
    for field in fields:
        values = field.values_in(answer)
        is_default = field.kind is not FieldKind.CHOICE and not field.is_list and field.default is not None
        is_default = is_default and field.same(values, [field.default])
        labels[field.name] = [] if is_default and not (field.is_in_the_text and index.places(values[0])) else values
    return labels


def answer_from(root: TypeNode, values: Mapping[str, list[Any]], fields: Iterable[PlainField]) -> JsonObject:
    """Build an answer from `values`, which are by each field's name. It is the reverse of `values_in`."""
    return _object(root, (), {field.path: (field, values.get(field.name, [])) for field in fields})[0]


def _object(
    node: TypeNode, parent: tuple[str, ...], found: Mapping[tuple[str, ...], tuple[PlainField, list[Any]]]
) -> tuple[JsonObject, bool]:
    """Return one object of the answer, and whether any of its fields has a value."""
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


class Meaning(NamedTuple):
    value: Any
    # What has to hold for it to be meant, such as "day first".
    conventions: tuple[str, ...]


def meanings(kind: FieldKind, text: str, span: Span) -> list[Meaning]:
    quote = text[slice(*span)]
    if kind is FieldKind.TEXT:
        return [Meaning(form(quote), (name,)) for name, form in _FORMS.items()]
    if kind is FieldKind.DATE:
        return [Meaning(day.isoformat(), _order_of(day, quote)) for day in _whole(days_written(quote), quote)]
    if kind in (FieldKind.TIME, FieldKind.DATE_AND_TIME):
        clocks = [Meaning(clock.isoformat(), ()) for clock in _whole(clocks_written(quote), quote)]
        moments = clocks if kind is FieldKind.TIME else _moments(quote)
        return [Meaning(value + zone, (*order, name)) for value, order in moments for name, zone in _ZONES.items()]
    numbers = [Meaning(number, _decimal_mark(number, quote)) for number in _whole(numbers_written(quote), quote)]
    if kind is FieldKind.WHOLE_NUMBER:
        numbers = [Meaning(int(value), mark) for value, mark in numbers if value == int(value)]
    if _SIGN_BEFORE.search(text, max(span[0] - 2, 0), span[0]) or text.startswith("-", span[1]):
        signs = ((1, "dash is no minus"), (-1, "dash is minus"))
        return [Meaning(sign * value, (*mark, name)) for value, mark in numbers for sign, name in signs]
    return numbers


def can_mean(kind: FieldKind, text: str, span: Span, value: Any) -> bool:
    if kind is FieldKind.TEXT:
        return folded(text[slice(*span)]) == folded(str(value))
    return bool(conventions_shown(kind, text, span, value))


def conventions_shown(kind: FieldKind, text: str, span: Span, value: Any) -> list[tuple[str, ...]]:
    """Return the conventions under which the stretch means exactly this value, one tuple for each such meaning."""
    wanted = str(value)
    if kind in (FieldKind.NUMBER, FieldKind.WHOLE_NUMBER):
        try:
            return [meaning.conventions for meaning in meanings(kind, text, span) if meaning.value == Decimal(wanted)]
        except ArithmeticError:
            return []
    if kind is not FieldKind.TEXT:
        # A model may leave the seconds out, or write a space for the T.
        wanted = re.sub(r"(?<![:+])(\d\d:\d\d)(?![:\d])", r"\1:00", wanted.replace(" ", "T"), count=1)
    return [meaning.conventions for meaning in meanings(kind, text, span) if meaning.value == wanted]


def likeliest(kind: FieldKind, text: str, span: Span, seen: Mapping[str, int]) -> tuple[Any, float]:
    """Return the value, or None if the stretch is none of this kind, with the probability that it is the one meant."""
    found = meanings(kind, text, span)
    odds = [prod(seen.get(name, 0) + _UNSEEN for name in meaning.conventions) for meaning in found]
    if not found:
        return None, 0
    # A text's forms all count as the same value.
    return found[odds.index(max(odds))].value, 1 if kind is FieldKind.TEXT else max(odds) / sum(odds)


def _moments(quote: str) -> list[Meaning]:
    """Return the dates with times that a quote can mean. A day alone is its midnight."""
    found = []
    for day, (start, end) in sorted(set(days_written(quote))):
        clocks = {clock for clock, (first, last) in clocks_written(quote) if last <= start or end <= first}
        if (start, end) == (0, len(quote)):
            clocks = {time()}
        order = _order_of(day, quote[start:end])
        found += [Meaning(datetime.combine(day, clock).isoformat(), order) for clock in sorted(clocks)]
    return found


def _whole(found: Iterable[tuple[Any, Span]], quote: str) -> list[Any]:
    return sorted({value for value, span in found if span == (0, len(quote))})


def _decimal_mark(value: Decimal, quote: str) -> tuple[str, ...]:
    if not (marks := re.findall("[.,]", quote)):
        return ()
    has_decimals = int(value.as_tuple().exponent) < 0
    return ("decimal point" if (marks[-1] == ".") == has_decimals else "decimal comma",)


def _order_of(day: date, quote: str) -> tuple[str, ...]:
    numbers = [int(digits) for digits in re.findall("[0-9]+", quote)]
    if len(numbers) < 2 or numbers[0] == numbers[1]:
        return ("any order",)
    if numbers[-1] % 100 != day.year % 100:
        return ("year first",)
    return ("day first" if numbers[0] == day.day else "month first",)
