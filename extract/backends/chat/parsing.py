"""Finding the answer in a reply. Only what is unambiguous is recovered, and no value is completed."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from extract.backends.chat import reasoning
from extract.backends.chat.prompt import BEFORE_AN_EXAMPLES_ANSWER
from extract.backends.http import Call, is_too_deep
from extract.records import JsonObject, Span
from extract.schema.validation import Schema
from extract.text import lazy_pattern

# A bracket that starts JSON, and not a remark such as [sic] or {name}.
_JSON_START = r"""\{\s{0,999}(?:["'}]|\w{1,99}\s{0,9}:|$)|\[\s{0,999}[{\[]"""
_TAG_OR_JSON = lazy_pattern(f"{reasoning.MARK.pattern}|(?P<json>{_JSON_START})", re.IGNORECASE)
# Each JSON value in a reply is searched for in the prompt, or located for an error, so their number is bounded.
_MOST_VALUES = 200
_TOOL_ENTRY = "that is the function's own entry; give the record's values in its place"
_TOO_DEEP = "the JSON is nested too deeply"
_CONTEXT_CHARACTERS = 24
# What a model puts around an answer of its own.
_OWN_WORDS = lazy_pattern(rf"```\w*|{BEFORE_AN_EXAMPLES_ANSWER}|</?answer>")


class Unusable(Exception):
    """The reply holds no single answer. The message goes into the re-ask."""


class NoJson(Unusable):
    """The reply does not even try to be JSON."""


class SeveralAnswers(Unusable):
    """The reply holds more than one answer. `answers` is empty if they are too many to be read."""

    def __init__(self, answers: Sequence[JsonObject] = ()) -> None:
        super().__init__("more than one answer came back")
        self.answers = answers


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


def answer_in(calls: list[Call], text: str, schema: Schema, sent: Callable[[], str]) -> JsonObject:
    """Return the one answer that the calls hold or, when there are none, the text. `sent` gives the prompt."""
    if schema.answer_for_null and (calls[0].arguments_as_text if len(calls) == 1 else text).strip() == "null":
        return schema.answer_for_null
    try:
        calls = list({call.arguments_as_text: call for call in calls}.values()) if calls[1:] else calls
        if len(calls) > _MOST_VALUES:
            raise SeveralAnswers
        values = [value for call in calls for value in _in_arguments(call.arguments, sent)]
        if values and schema.name in text:
            # A server may parse only the first call, and leave the others in the text.
            with suppress(Unusable, ValueError):
                written = _values_in(text, sent)
                values += [value for value in written if isinstance(value, dict) and _written_call(value, schema)]
        if not (values := values or _values_in(text, sent)):
            raise NoJson("the reply holds no JSON object")
        answers = [answer for value in values for answer in _answers_in(value, schema)]
        if any(_differ(answer, answers[0]) for answer in answers[1:]):
            raise SeveralAnswers(answers)
        if _is_start_of_a_tool_entry(answers[0], schema, sent):
            raise Unusable(_TOOL_ENTRY)
        return answers[0]
    except RecursionError:
        raise Unusable(_TOO_DEEP) from None
    except ArithmeticError:
        raise Unusable("a number in the answer is too large") from None
    except ValueError as error:
        raise Unusable(f"the answer is not valid JSON: {str(error).partition(';')[0]}") from None


def starts_json(text: str) -> bool:
    return bool(_TAG_OR_JSON.search(text))


def _decoded(text: str, start: int | None = None) -> tuple[Any, int]:
    """Return the JSON that is the whole text, or that begins at `start`, and where it ends."""
    value, end = (_DECODER.decode(text), len(text)) if start is None else _DECODER.raw_decode(text, start)
    if is_too_deep(value, text[start:end]):
        raise Unusable(_TOO_DEEP)
    return value, end


def _arguments(arguments: Any) -> Any:
    if isinstance(arguments, str):
        arguments = _decoded(arguments)[0]
    return _decoded(arguments)[0] if isinstance(arguments, str) else arguments


def _in_arguments(arguments: Any, sent: Callable[[], str]) -> list[Any]:
    """Return the values in a call's arguments, where some servers leave reasoning and fences."""
    try:
        return [_arguments(arguments)]
    except ValueError:
        if values := _values_in(arguments, sent):
            return values
        raise


def _values_in(text: str, sent: Callable[[], str]) -> list[Any]:
    """Return every outermost JSON value amid reasoning, fences and prose. Broken JSON is never searched for parts."""
    spans, answer_from = _json_after_thoughts(text)
    whole = text[answer_from:].strip()
    if whole[:1] + whole[-1:] in ('""', "[]"):
        with suppress(ValueError):
            if isinstance(value := _arguments(whole), dict | list):
                return [value]
    values, prompt = [], ""
    for span, value in spans.items():
        if isinstance(value, Exception):
            raise value
        # The prompt is put together only for the few replies that may echo it.
        passages = _with_its_neighbours(text, span)
        prompt = prompt or (_squeezed(sent()) if passages else "")
        if not any(passage in prompt for passage in passages):
            values.append(value)
    if spans and not values:
        raise Unusable("that repeats what you were sent; give the record's values in its place")
    return values


def _json_after_thoughts(text: str) -> tuple[dict[Span, Any], int]:
    """Return each value, or its error, by its place, and where the reasoning ends. Tags in values are text."""
    found: dict[Span, Any] = {}
    position = answer_from = tried = 0
    is_broken = False
    while mark := (reasoning.MARK if is_broken else _TAG_OR_JSON).search(text, position):
        position = mark.end()
        if mark["start"] and not is_broken:
            if (end := reasoning.end_of(mark)) is None:
                # After the answer, a tag may be only mentioned.
                if found and not re.search(_JSON_START, text[position:]):
                    break
                raise Unusable("the reasoning never ended, so there is no answer")
            position = end
            answer_from = answer_from if found else end
        elif mark["end"]:
            # Some templates open the block themselves, so all that came before was reasoning.
            found, answer_from, is_broken = {}, position, False
        elif not is_broken:
            if (tried := tried + 1) > _MOST_VALUES:
                raise SeveralAnswers if _are_different(found.values()) else Unusable("the reply repeats itself")
            try:
                value, position = _decoded(text, mark.start())
            except (ValueError, ArithmeticError, Unusable) as error:
                value, is_broken = error, True
            found[mark.start(), position] = value
    return found, answer_from


def _are_different(values: Iterable[Any]) -> bool:
    objects = [value for value in values if isinstance(value, dict) and value]
    return any(_differ(value, objects[0]) for value in objects)


def _answers_in(value: Any, schema: Schema) -> list[JsonObject]:
    """Return the answers in one JSON value, without the lists and wrappers that a model has put around them."""
    if isinstance(value, list):
        return _from_list(value, schema)
    if not isinstance(value, dict):
        raise Unusable("the answer must be a JSON object")
    if _is_schema(value, schema):
        raise Unusable("that is the schema itself; give the record's values in its place")
    if _is_tool_entry(value, schema):
        raise Unusable(_TOOL_ENTRY)
    if wrapper := _written_call(value, schema):
        inside = [wrapper]
    elif schema.shape.by_key.keys().isdisjoint(value) and str(value.get(schema.no_match_key)).lower() != "true":
        inside = [member for key, member in value.items() if key != schema.no_match_key]
    else:
        return [value]
    try:
        inside = list(map(_arguments, inside))
    except ValueError:
        return [value]
    members = [member for inner in inside for member in (inner if isinstance(inner, list) else [inner])]
    if members and all(_looks_like_an_answer(member, schema) for member in members):
        return [answer for member in members for answer in _answers_in(member, schema)]
    return [value]


def _looks_like_an_answer(value: Any, schema: Schema) -> bool:
    known = {*schema.shape.by_key, schema.no_match_key}
    return isinstance(value, dict) and (not known.isdisjoint(value) or _written_call(value, schema) is not None)


def _written_call(value: JsonObject, schema: Schema) -> Any:
    """Return the arguments of a function call that is written out as text, in any protocol's form, or None."""
    if isinstance(function := value.get("function"), dict) and "function" not in schema.shape.by_key:
        value = function
    keys = (key for key in ("arguments", "parameters", "input") if key in value and key not in schema.shape.by_key)
    return next((value[key] for key in keys), None) if value.get("name") == schema.name else None


def _from_list(items: list[Any], schema: Schema) -> list[JsonObject]:
    lists = [field for field in schema.shape.fields if field.union.of_type("array")]
    are_objects = bool(items) and all(isinstance(item, dict) for item in items)
    if len(lists) == 1 and (len(schema.shape.fields) == 1 or all(_is_item(item, lists[0].union) for item in items)):
        return items if are_objects and all(lists[0].key in item for item in items) else [{lists[0].key: items}]
    if are_objects:
        return [answer for item in items for answer in _answers_in(item, schema)]
    raise Unusable("the answer is a list; it must be a JSON object")


def _is_item(item: Any, union: Any) -> bool:
    nodes = [node for array in union.of_type("array") for node in array.members.of_type("object")]
    return isinstance(item, dict) and any(item.keys() <= node.by_key.keys() for node in nodes)


def _is_schema(value: JsonObject, schema: Schema) -> bool:
    """Return whether it is the schema itself, which validates if every field is optional, `title` or `type`."""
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


def _is_tool_entry(value: JsonObject, schema: Schema) -> bool:
    """Return whether it is the function as the request lists or chooses it, or a call of it that holds no values.

    Such an echo validates when every field is optional, and one is called `type`, `name` or `description`.
    """
    if isinstance(function := value.get("function"), dict) and function.get("name") == schema.name:
        value = function
    elif value.get("type") == "function" and "function" in value and "function" not in schema.shape.by_key:
        return True
    elif value.get("name") != schema.name:
        return False
    arguments = _written_call(value, schema)
    if arguments is not None:
        holds_nothing = arguments in ({}, "{}", "", {"type": "object"}, {"type": "object", "properties": {}})
        return holds_nothing or (isinstance(arguments, dict) and _is_schema(arguments, schema))
    return value is function or "input_schema" in value or value.get("type") in ("function", "tool", "tool_use")


def _is_start_of_a_tool_entry(answer: JsonObject, schema: Schema, sent: Callable[[], str]) -> bool:
    """Return whether it is only `type: function`, though the schema has more fields and nothing speaks of one."""
    if answer != {"type": "function"} or schema.shape.by_key.keys() == {"type"}:
        return False
    return not re.search(r"\bfunction\b", f"{sent()} {schema.document}", re.IGNORECASE)


def _with_its_neighbours(reply: str, span: Span) -> list[str]:
    """Return the JSON at `span` with the words before it, and with those after it, where there are any.

    An echo stands amid the same words as in the prompt. The JSON alone shows nothing: a record can be its own answer.
    """
    start, end = span
    before, after = reply[max(0, start - _CONTEXT_CHARACTERS) : start], reply[end : end + _CONTEXT_CHARACTERS]
    sides = ((before, before + reply[start:end]), (after, reply[start:end] + after))
    return [_squeezed(passage) for side, passage in sides if re.search(r"\w", _OWN_WORDS.sub("", side))]


def _squeezed(text: str) -> str:
    return "".join(text.split())
