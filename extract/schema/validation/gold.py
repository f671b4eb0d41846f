"""The gold format, which holds both worked examples and the labels for `eval`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from extract.errors import InputError, did_you_mean
from extract.records import JsonObject
from extract.schema.validation.base import Schema
from extract.schema.validation.normalise import Normaliser
from extract.text import dump_json, parse_json, storable

_FORM = 'Each line is {"id": ..., "text": "...", "gold": {field: value}}, or has "gold": null.'


@dataclass(frozen=True)
class Labelled:
    """A text with its right answer by field name, which is None when there is nothing to extract."""

    id: str
    text: str
    gold: JsonObject | None
    origin: str


def read_gold(path: Path, schema: Schema) -> list[Labelled]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            numbered = ((number, f"{path} line {number}", line) for number, line in enumerate(lines, 1) if line.strip())
            return [_labelled(_parsed(line, origin), number, origin, schema) for number, origin, line in numbered]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def listed_gold(items: Iterable[Any], name: str, schema: Schema) -> list[Labelled]:
    """From a program's own list, which it calls `name`. A `gold` in it may be a model's instance."""
    labelled = []
    for position, item in enumerate(items):
        origin = f"{name}[{position}]"
        try:
            labelled.append(_labelled(parse_json(dump_json(_as_json(item))), position + 1, origin, schema))
        except PydanticSerializationError as error:
            raise InputError(f"{origin} holds a value that has no JSON form ({error}). Give it as text.") from None
    return labelled


def _as_json(value: Any) -> Any:
    """A Decimal stays a number, as it is in a file."""
    if isinstance(value, BaseModel | Mapping):
        return {str(to_jsonable_python(key)): _as_json(member) for key, member in dict(value).items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value if isinstance(value, Decimal) else to_jsonable_python(value)


def _parsed(line: str, origin: str) -> Any:
    try:
        return parse_json(line)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or too deep"
        raise InputError(f"{origin} is not valid JSON ({cause}). {_FORM}") from None


def _labelled(item: Any, number: int, origin: str, schema: Schema) -> Labelled:
    if not isinstance(item, dict):
        raise InputError(f"{origin} is not an object. {_FORM}")
    item = {key.strip().lower(): value for key, value in item.items()}
    gold = item.get("gold", ...)
    if not isinstance(item.get("text"), str) or not (gold is None or isinstance(gold, dict)):
        raise InputError(f"{origin} lacks a `text` or a `gold`. {_FORM}")
    for key in gold or ():
        if key not in schema.shape.by_key:
            hint = did_you_mean(key, schema.shape.by_key) or " Rename or remove it, or add it to the schema."
            raise InputError(f"{origin}: `{key}` is not a field of {schema.name}.{hint}")
    left_out = {field.name: None for field in schema.shape.fields if field.required and field.union.nullable}
    by_name = None if gold is None else left_out | Normaliser(None).normalise(gold, schema.shape)
    return Labelled(storable(str(item.get("id", number))), storable(item["text"]), by_name, origin)
