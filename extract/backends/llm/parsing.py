"""Finding the answer in a reply. Only what is unambiguous is recovered, and no value is completed."""

import json
import re
from decimal import Decimal
from typing import Any

from extract.backends.protocols.wire import Call
from extract.records import JsonObject
from extract.schema.base import Schema

_THOUGHT_START = re.compile(r"\s*<(think|thinking|reasoning)>")
_THOUGHT_END = re.compile(r"</(think|thinking|reasoning)>")
# A bracket that starts JSON, and not a remark such as [sic] or {name}.
_JSON_START = re.compile(r"""\{\s*(["'}]|\w+\s*:|$)|\[\s*[{\[]""")


class Unusable(Exception):
    """The reply holds no single answer. The message goes into the re-ask."""


class NoJson(Unusable):
    """The reply does not even try to be JSON."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> JsonObject:
    found = dict(pairs)
    if len(found) < len(pairs) and (clashes := [key for key, value in pairs if _differ(found[key], value)]):
        raise Unusable(f"the key `{clashes[0]}` is given twice, with different values")
    return found


def _differ(one: Any, other: Any) -> bool:
    return one is not other and one != other


_DECODER = json.JSONDecoder(
    parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_without_repeats, strict=False
)


def answer_in(calls: list[Call], text: str, schema: Schema) -> JsonObject:
    """The one answer that the calls hold or, when there are none, the text."""
    try:
        values = [_arguments(call.arguments) for call in calls] if calls else _values_in(_after_thoughts(text))
    except RecursionError:
        raise Unusable("the JSON is nested too deeply") from None
    except (ValueError, ArithmeticError) as error:
        raise Unusable(f"the answer is not valid JSON: {str(error).partition(';')[0]}") from None
    if not values:
        raise NoJson("the reply holds no JSON object")
    if any(_differ(value, values[0]) for value in values[1:]):
        raise Unusable(f"{len(values)} different answers came back; give exactly one for the record")
    return _unwrapped(values[0], schema)


def starts_json(text: str) -> bool:
    return bool(_JSON_START.search(text) or _THOUGHT_START.match(text))


def _arguments(arguments: Any) -> Any:
    if isinstance(arguments, str):
        arguments = _DECODER.decode(arguments)
    return _DECODER.decode(arguments) if isinstance(arguments, str) else arguments


def _after_thoughts(text: str) -> str:
    if opened := _THOUGHT_START.match(text):
        _, closed, rest = text.partition(f"</{opened[1]}>")
        if not closed:
            raise Unusable("the reasoning never ended, so there is no answer")
        return _after_thoughts(rest)
    # Some templates open the block themselves. A tag inside a JSON string is a value, and stays.
    for end in _THOUGHT_END.finditer(text):
        if not _inside_json(text, end.start()):
            return text[end.end() :]
    return text


def _inside_json(text: str, position: int) -> bool:
    start = 0
    while found := _JSON_START.search(text, start, position):
        try:
            start = _DECODER.raw_decode(text, found.start())[1]
        except (ValueError, Unusable):
            return False
        if start > position:
            return True
    return False


def _values_in(text: str) -> list[Any]:
    """Every top-level JSON value amid fences and prose. Broken JSON is an error, never searched for parts."""
    if re.fullmatch(r'"\s*[{\[].*"|\[.*\]', whole := text.strip(), re.DOTALL):
        try:
            return [_arguments(whole)]
        except ValueError:
            pass
    values, position = [], 0
    while found := _JSON_START.search(text, position):
        value, position = _DECODER.raw_decode(text, found.start())
        values.append(value)
    return values


def _unwrapped(value: Any, schema: Schema) -> JsonObject:
    known = {*schema.shape.by_key, schema.no_match_key}
    if isinstance(value, list):
        return _from_list(value, schema)
    if not isinstance(value, dict):
        raise Unusable("the answer must be a JSON object")
    if _is_schema(value, schema):
        raise Unusable("that is the schema itself; give the record's values in its place")
    if value.get("name") == schema.name and (wrapper := (value.keys() & {"arguments", "parameters"}) - known):
        # A function call written out as text.
        inner = value[wrapper.pop()]
    elif len(value) == 1 and known.isdisjoint(value):
        inner = next(iter(value.values()))
    else:
        return value
    try:
        inner = _arguments(inner)
    except ValueError:
        return value
    return _unwrapped(inner, schema) if isinstance(inner, dict) and not known.isdisjoint(inner) else value


def _from_list(items: list[Any], schema: Schema) -> JsonObject:
    lists = [field for field in schema.shape.fields if field.union.of_type("array")]
    only = items[0] if len(items) == 1 and isinstance(items[0], dict) else None
    if len(lists) == 1 and (len(schema.shape.fields) == 1 or all(_is_item(item, lists[0].union) for item in items)):
        return only if only and lists[0].key in only else {lists[0].key: items}
    if only:
        return _unwrapped(only, schema)
    raise Unusable("the answer is a list; it must be one JSON object")


def _is_item(item: Any, union: Any) -> bool:
    nodes = [node for array in union.of_type("array") for node in array.members.of_type("object")]
    return isinstance(item, dict) and any(item.keys() <= node.by_key.keys() for node in nodes)


def _is_schema(value: JsonObject, schema: Schema) -> bool:
    """An echoed schema validates when every field is optional, or is called `title` or `type`."""
    properties = value.get("properties")
    if value.get("type") == "object" and value.get("title") == schema.name:
        return True
    if not isinstance(properties, dict) or not properties:
        return False
    if value.get("type") == "object" and "properties" not in schema.shape.by_key:
        return True
    return not schema.shape.by_key.keys().isdisjoint(properties) and all(
        isinstance(member, dict) and member.keys() & {"type", "anyOf", "$ref"} for member in properties.values()
    )
