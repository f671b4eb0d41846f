"""The value that an edited cell stands for, by its field's type."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from extract.grounding import Unreadable, scalars_of, spelling
from extract.schema.layout import KINDS, Kind, TypeUnion, kind_of
from extract.schema.validation import MAX_DEPTH
from extract.text import dump_json

_NUMBERS = (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL)
# Autocorrect curls the quotes that a reviewer types.
_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e", '"""')


class _Fraction(str):
    """A number in a cell of JSON, kept as it was typed, since 1.000 can mean one or a thousand there too."""


def value_of(text: str, union: TypeUnion, before: Any) -> Any:
    """`before` is the value that was exported. Raises `Unreadable`."""
    if kind_of(union) is not Kind.JSON:
        return _scalar(text, union)
    text = text.strip()
    opens = {"[": "array", "{": "object"}.get(text[:1])
    if opens and (union.of_type(opens) or not union.nodes):
        return _read(_parsed(text), union, set(map(str, scalars_of(before))), 0)
    if union.only and union.only.type == "array" and (items := union.only.members) and not items.of_type("object"):
        return [value_of(item, items, None) for item in _items(text)]
    if union.nodes and all(node.type in ("array", "object") for node in union.nodes):
        example = '[{"name": "value"}]' if union.of_type("array") else '{"name": "value"}'
        raise Unreadable(text, f"needs its brackets and quotes, as in {example}")
    return _one_of_several(text, union)


def is_same(one: Any, other: Any, kind: Kind) -> bool:
    if kind in _NUMBERS and not isinstance(one, bool) and not isinstance(other, bool):
        with suppress(ArithmeticError):
            return Decimal(str(one)) == Decimal(str(other))
    return dump_json(one) == dump_json(other)


def is_standard(text: str, kind: Kind) -> bool:
    """Whether a model's text is in JSON's own spelling, where 1.250 can mean only one thing."""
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
    """For a field such as `int | str`. Quotes make it text."""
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


def _read(value: Any, union: TypeUnion, exported: set[str], depth: int) -> Any:
    """Typed JSON, with its new numbers and dates read as a cell's are."""
    if isinstance(value, dict | list) and depth > MAX_DEPTH:
        raise Unreadable("…", f"is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {key: _read(each, union.inside(key), exported, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_read(each, union.inside(index), exported, depth + 1) for index, each in enumerate(value)]
    if not isinstance(value, str):
        return value
    kind = kind_of(union)
    if not isinstance(value, _Fraction):
        return value if kind is Kind.JSON or (value in exported and is_standard(value, kind)) else _scalar(value, union)
    if value in exported:
        return str(value) if kind is Kind.DECIMAL else float(value)
    return _typed(str(value), kind if kind in _NUMBERS else Kind.FLOAT)
