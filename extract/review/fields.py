"""The fields that a reviewer is shown, and the value that a typed text stands for in each."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from extract.grounding import Unreadable, scalars_of, spelling
from extract.records import FieldPath, dotted, overlap
from extract.schema.layout import KINDS, Column, Field, Kind, TypeNode, TypeUnion, kind_of, layout_of
from extract.schema.validation import MAX_DEPTH, blank_of
from extract.text import dump_json, printable

_NUMBERS = (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL)
# Autocorrect curls the quotes that a reviewer types.
_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e", '"""')


@dataclass(frozen=True, kw_only=True)
class ReviewField(Column):
    """What a reviewer corrects as one value. A nested model has one for each of its fields, and a list is one."""

    # The nested models that lead to the field, and then the field.
    trail: tuple[Field, ...]

    @property
    def field(self) -> Field:
        return self.trail[-1]

    @property
    def optional_models(self) -> list[FieldPath]:
        """The paths of the models around this field that may be null."""
        return [self.path[:depth] for depth, model in enumerate(self.trail[:-1], 1) if model.union.nullable]

    def is_touched_by(self, path: FieldPath) -> bool:
        """Return whether `path` is this field, a part of it, or a model around it."""
        return bool(path) and overlap(path, self.path)

    def read(self, text: str, before: Any) -> Any:
        """Return the value of a text that was typed over the value `before`. Raises `Unreadable`."""
        return _value_of(text, self.field.union, before)

    @property
    def blank(self) -> Any:
        """The value that it has once it is emptied."""
        return blank_of(self.field.union)

    def as_if_typed(self, value: Any) -> Any:
        """Read a model's value as a reviewer's, so that accepting "25.12.2026" as it stands works."""
        if value is None or (self.kind is not Kind.TEXT and isinstance(value, str) and not printable(value).strip()):
            return self.blank
        union = self.field.union
        takes_any_text = self.kind is Kind.JSON and (not union.nodes or union.of_type("string"))
        if not isinstance(value, str) or takes_any_text or _is_standard(value, self.kind):
            return value
        return self.read(value, None)

    def is_same(self, one: Any, other: Any) -> bool:
        if self.kind in _NUMBERS and not isinstance(one, bool) and not isinstance(other, bool):
            with suppress(ArithmeticError):
                return Decimal(str(one)) == Decimal(str(other))
        return dump_json(one) == dump_json(other)


def review_fields(root: TypeNode) -> list[ReviewField]:
    """Return those that a model answers, in the schema's order."""
    layout = layout_of(root)
    kinds = {column.path: column.kind for column in layout.columns}
    kinds |= {(child.field,): Kind.JSON for child in layout.children}
    order = {field.name: index for index, field in enumerate(root.fields)}
    paths = sorted(kinds, key=lambda path: order[path[0]])
    return [ReviewField(dotted(path), path, kinds[path], trail=_trail(root, path)) for path in paths]


def _trail(node: TypeNode, path: tuple[str, ...]) -> tuple[Field, ...]:
    field = next(field for field in node.fields if field.name == path[0])
    return (field, *_trail(field.union.nodes[0], path[1:])) if path[1:] else (field,)


class _Fraction(str):
    """A number in typed JSON, kept as it was typed, since 1.000 can mean one or a thousand there too."""


def _value_of(text: str, union: TypeUnion, before: Any) -> Any:
    if kind_of(union) is not Kind.JSON:
        return _scalar(text, union)
    text = text.strip()
    opens = {"[": "array", "{": "object"}.get(text[:1])
    if opens and (union.of_type(opens) or not union.nodes):
        return _read(_parsed(text), union, set(map(str, scalars_of(before))), 0)
    if union.only and union.only.type == "array" and (items := union.only.members) and not items.of_type("object"):
        return [_value_of(item, items, None) for item in _items(text)]
    if union.nodes and all(node.type in ("array", "object") for node in union.nodes):
        example = '[{"name": "value"}]' if union.of_type("array") else '{"name": "value"}'
        raise Unreadable(text, f"needs its brackets and quotes, as in {example}")
    return _one_of_several(text, union)


def _is_standard(text: str, kind: Kind) -> bool:
    """Return whether a model's text is in JSON's own spelling, where 1.250 can mean only one thing."""
    pattern = KINDS[kind].json_pattern
    return bool(pattern and re.fullmatch(pattern, text)) and kind is not Kind.INTEGER


def _scalar(text: str, union: TypeUnion) -> Any:
    kind = kind_of(union)
    if KINDS[kind].from_cell:
        return _typed(text, kind)
    if any(node.choices is None or text in node.choices for node in union.nodes):
        return text
    fitting = [choice for node in union.nodes for choice in node.choices or () if _loosely(choice) == _loosely(text)]
    return fitting[0] if len(fitting) == 1 else text


def _loosely(choice: Any) -> str:
    return re.sub(r"[\s_]+", " ", str(choice).strip().casefold())


def _typed(text: str, kind: Kind) -> Any:
    from_cell = KINDS[kind].from_cell
    return from_cell(text.strip()) if from_cell else text


def _one_of_several(text: str, union: TypeUnion) -> Any:
    """Read the text of a field such as `int | str`. Quotes make it a string."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_float=_Fraction, parse_constant=str)
        if type(value) is str:
            return value
        if isinstance(value, int | _Fraction) and not union.nodes:
            return _read(value, union, set(), 0)
    takes_text = not union.nodes or bool(union.of_type("string"))
    # Where text will do, 007 and 12,5 stay text.
    is_number = re.search(r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$" if takes_text else "[0-9]", text)
    if is_number and (union.of_type("integer") or union.of_type("number")):
        return _typed(text, Kind.FLOAT)
    if union.of_type("boolean") and (not takes_text or text.casefold() in ("yes", "no", "true", "false")):
        return spelling.yes_or_no(text)
    return text


def _items(text: str) -> list[str]:
    if "," in text and not re.search("[;\n]", text):
        raise Unreadable(text, "could be one item or several; put ; after each item")
    return [item.strip() for item in re.split("[;\n]", text) if item.strip()]


def _parsed(text: str) -> Any:
    fault = "it is nested too deeply"
    for attempt in (text, text.translate(_STRAIGHT_QUOTES)):
        try:
            return json.loads(attempt, parse_float=_Fraction, parse_constant=str, strict=False)
        except json.JSONDecodeError as error:
            rest = attempt[error.pos : error.pos + 20]
            fault = f"check the quotes, commas and brackets {f'before `{rest}`' if rest else 'at its end'}"
        except (ValueError, RecursionError):
            break
    raise Unreadable(text, f"cannot be read: {fault}")


def _read(value: Any, union: TypeUnion, shown: set[str], depth: int) -> Any:
    """Return typed JSON with its numbers and dates read as a field's are, apart from those that were `shown`."""
    if isinstance(value, dict | list) and depth > MAX_DEPTH:
        raise Unreadable("…", f"is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {key: _read(member, union.inside(key), shown, depth + 1) for key, member in value.items()}
    if isinstance(value, list):
        return [_read(item, union.inside(index), shown, depth + 1) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    kind = kind_of(union)
    if not isinstance(value, _Fraction):
        return value if kind is Kind.JSON or (value in shown and _is_standard(value, kind)) else _scalar(value, union)
    if value in shown:
        return str(value) if kind is Kind.DECIMAL else float(value)
    return _typed(str(value), kind if kind in _NUMBERS else Kind.FLOAT)
