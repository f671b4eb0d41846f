"""What a reply with more than one answer means: one answer repeated, a list in pieces, or a text that holds several."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from typing import Any

from extract.config.secrets import strike
from extract.grounding import TextIndex, scalars_of
from extract.records import JsonObject, Problem, Reason, Rejected
from extract.schema.layout import Field, TypeNode, TypeUnion
from extract.schema.validation import Normaliser, Schema, comparable
from extract.text import context_length, dump_json, excerpt

_VALUES_SHOWN = 3
_FIX = (
    "Set `many = true` to make each a row of its own, or give the schema a list field, so that one row can hold many. "
    "Then run with --retry-rejected."
)
_IN_ONE_ANSWER = "the answers that came back cannot be joined; give one answer that lists every item"


class _Clash(Exception):
    """Two answers give one field different values."""


class _Repeats(Exception):
    """Two pieces of a list have the same item, and the text does not show that it is there twice."""


def one_of(given: Sequence[JsonObject], schema: Schema, text: str, *, is_part: bool = False) -> JsonObject | Rejected:
    """Return the one answer that these amount to. With none given, there were too many to be read.

    The model is never asked to choose between them, since it would drop the others.
    """
    may_be_pieces = is_part or holds_only_lists(schema.shape)
    if not given:
        return Rejected(Reason.INVALID, [Problem(_IN_ONE_ANSWER)]) if may_be_pieces else _several("very many answers")
    answers = _of_the_document(different(given, schema), schema, text)
    if len(answers) < 2:
        return answers[0] if answers else max(given, key=lambda answer: _says_no_match(answer, schema))
    if sum(not schema.shape.by_key.keys().isdisjoint(answer) for answer in answers) < 2:
        problem = Problem("an answer has none of the schema's keys; give only answers in the schema's form")
        return Rejected(Reason.INVALID, [problem])
    if may_be_pieces:
        root, index = TypeUnion([schema.shape]), TextIndex(text)
        try:
            return reduce(lambda first, second: _joined(first, second, root, index), answers)
        except _Repeats:
            return Rejected(Reason.INVALID, [Problem(_IN_ONE_ANSWER)])
        except _Clash:
            pass
    differences = list(_differences(answers, schema.shape))
    return _several(f"{len(answers):,} different answers{_shown(*differences[0]) if differences else ''}", answers[0])


def _of_the_document(answers: list[JsonObject], schema: Schema, text: str) -> list[JsonObject]:
    """Leave out each answer that is about a document's context: what sets it apart stands there, and only there."""
    if not (start := context_length(text)):
        return answers
    context, own = TextIndex(text[:start]), TextIndex(text[start:])

    def is_about_the_context(answer: JsonObject) -> bool:
        telling = (field for field, _ in _differences(answers, schema.shape) if not field.union.choices)
        values = list(scalars_of([answer.get(field.name) for field in telling]))
        places = [(bool(context.places(value)), bool(own.places(value))) for value in values]
        return (True, False) in places and (False, True) not in places

    return [answer for answer in answers if not is_about_the_context(answer)] or answers


def _several(what_came_back: str, first: JsonObject | None = None) -> Rejected:
    message = f"The text holds more than one: the model gave {what_came_back}. {_FIX}"
    return Rejected(Reason.SEVERAL, [Problem(strike(message))], first)


def different(given: Sequence[JsonObject], schema: Schema) -> list[JsonObject]:
    """Return the answers that have values, by field name, and each only once however it is spelled."""
    root, answers = TypeUnion([schema.shape]), dict[Hashable, JsonObject]()
    for answer in given:
        values = {key: value for key, value in answer.items() if key != schema.no_match_key}
        values = Normaliser(None).normalise(values, schema.shape)
        if not _says_no_match(answer, schema) and (meaning := _meaning(values, root)):
            answers.setdefault(meaning, values)
    return list(answers.values())


def are_all_from(text: str, given: Sequence[JsonObject], schema: Schema) -> bool:
    """Return whether every answer has values, and the text has those that tell them apart, choices aside."""
    if not all(different([answer], schema) for answer in given):
        return False
    index, answers = TextIndex(text), different(given, schema)
    telling = [
        scalar
        for field, values in _differences(answers, schema.shape)
        for scalar in scalars_of(values)
        if not field.union.choices
    ]
    return len(answers) == 1 or (bool(telling) and all(map(index.places, telling)))


def holds_only_lists(node: TypeNode) -> bool:
    return all(field.union.only and field.union.only.type == "array" for field in node.fields)


def _says_no_match(answer: JsonObject, schema: Schema) -> bool:
    return str(answer.get(schema.no_match_key)).lower() == "true"


def _meaning(value: Any, union: TypeUnion) -> Hashable:
    """Return a key that is equal for values that mean the same. None for null, and for an empty list or object."""
    if isinstance(value, dict):
        members = ((key, _meaning(member, union.inside(key))) for key, member in value.items())
        return frozenset(member for member in members if member[1] is not None) or None
    if isinstance(value, list):
        return tuple(_meaning(item, union.inside(position)) for position, item in enumerate(value)) or None
    return None if value is None else comparable(value, union)


def _joined(first: Any, second: Any, union: TypeUnion, text: TextIndex) -> Any:
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: _joined(first.get(key), second.get(key), union.inside(key), text) for key in first | second}
    if _meaning(first, union) == _meaning(second, union):
        return first
    if not (isinstance(first, list) and isinstance(second, list)) or (union.only and union.only.positions):
        raise _Clash
    before, after = ([_meaning(item, union.inside(0)) for item in piece] for piece in (first, second))
    copies, items = Counter([*before, *after]), dict(zip(after, second, strict=True))
    for repeated in items.keys() & before:
        places = [len(text.places(value)) for value in scalars_of(items[repeated])]
        if min(filter(None, places), default=0) < copies[repeated]:
            raise _Repeats
    return first + second


def _differences(answers: Sequence[JsonObject], root: TypeNode) -> Iterator[tuple[Field, list[Any]]]:
    """Yield each field on which the answers differ, with its different values."""
    for field in root.fields:
        values = {_meaning(answer.get(field.name), field.union): answer.get(field.name) for answer in answers}
        if len(values) > 1:
            yield field, list(values.values())


def _shown(field: Field, values: Sequence[Any]) -> str:
    listed = ", ".join(excerpt(dump_json(value), 60) for value in values[:_VALUES_SHOWN])
    return f" ({field.name}: {listed}{', …' * (len(values) > _VALUES_SHOWN)})"
