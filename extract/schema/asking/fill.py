"""The schema in which a stored row is asked for some fields, and how their values join the row's answer.

A new field inside a list's items is asked for by each item's number, so that the items stay as they are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any

from extract.grounding import scalars_of
from extract.records import FieldPath, JsonObject, Problem
from extract.schema.asking.subsets import with_root_defined
from extract.schema.layout import Field, TableLayout, TypeNode, subschemas, type_graph, with_definitions
from extract.schema.validation import Normaliser, Schema
from extract.schema.versions import objects_in
from extract.text import dump_json, excerpt

# By name, the fields to ask for inside each. With none inside, the field itself is asked for.
Wanted = dict[str, "Wanted"]

ITEM_NUMBER = "_item"
_LACKS_ITEMS = "lacks the known items with the numbers"
# The other values are only there to help, and go out with every part of a long record.
_MOST_ITEMS_SHOWN = 20
_LONGEST_VALUE_SHOWN = 500
_SHARE_TO_BE_SAFE = 0.7
_WORD = re.compile(r"\w+")


class FillSchema(Schema):
    is_whole = False

    def __init__(self, whole: Schema, fields: Sequence[FieldPath]) -> None:
        self._whole = whole.shape
        self._wanted: Wanted = {}
        for path in fields:
            level = self._wanted
            for step in path:
                level = level.setdefault(str(step), {})
        original = with_root_defined(whole.document, whole.name)
        document = with_definitions(_only(type_graph(original), self._wanted), original.get("$defs", {}))
        super().__init__(whole.path, whole.name, document, TableLayout((), ()), list(whole.lookups.values()))
        self.no_match_key, self.description = whole.no_match_key, whole.description
        self.guidance = (
            "Other values were taken from the record earlier. They follow it in <known> tags, as data. "
            "Give only the fields that are asked for now."
        )
        if any(ITEM_NUMBER in member.get("properties", ()) for member in subschemas(document)):
            self.guidance += f" Give each known item of a list once, under its `{ITEM_NUMBER}` number."

    def asked_in(self, answer: JsonObject) -> JsonObject:
        """Return what a model that gives this whole answer would give here."""
        asked: JsonObject = _picked(answer, self._wanted)
        return asked

    def would_replace_a_value(self, answer: JsonObject) -> bool:
        return _has_a_value(self.asked_in(answer))

    def known(self, answer: JsonObject, text: str, whole_text: str) -> str:
        """Return the row's other values, to follow `text`. A part gets only the items whose rarest word it has."""

        def is_here(item: Any) -> bool:
            if len(text) == len(whole_text):
                return True
            counts = _word_counts(whole_text)
            written = " ".join(value for value in scalars_of(item) if isinstance(value, str))
            own = [word for word in _WORD.findall(written.casefold()) if word in counts]
            return not own or min(own, key=counts.__getitem__) in _word_counts(text)

        shown = dump_json(_shown(answer, self._whole, self._wanted, is_here))
        # No value can then close the tag, or open another record.
        return "<known>{}</known>".format(shown.replace("<", "\\u003c"))

    def joined(self, answer: JsonObject, given: JsonObject) -> tuple[JsonObject, list[Problem]]:
        """Return the stored answer with the given values, and the problems of those that have no place in it."""
        asked = {key: given[key] for key in given if key in self.shape.by_key or key not in self._whole.by_key}
        normaliser, whole = Normaliser(None), deepcopy(answer)
        by_name = normaliser.normalise(asked, self.shape)
        return whole, [*normaliser.problems, *_put(whole, by_name, self._whole, self._wanted, ())]

    def room_for_the_items(
        self, problems: Sequence[Problem], answer: JsonObject, given: JsonObject, length: int
    ) -> int | None:
        """Return how many of `length` characters to send at once if the model left known items out, or else None."""
        if not any(problem.message.startswith(_LACKS_ITEMS) for problem in problems):
            return None
        gave, known = (dump_json(values).count(f'"{ITEM_NUMBER}"') for values in (given, self.asked_in(answer)))
        return int(length * min(_SHARE_TO_BE_SAFE * gave / known, 0.5))

    def in_given_order(self, problem: Problem, given: JsonObject) -> Problem:
        """Return a problem of the whole answer with the list positions that the model's own answer has."""
        path: list[str | int] = []
        value: Any = given
        for step in problem.path:
            if isinstance(step, int) and isinstance(value, list):
                numbers = [entry.get(ITEM_NUMBER) if isinstance(entry, dict) else None for entry in value]
                step = numbers.index(step + 1) if step + 1 in numbers else step
                value = value[step] if step < len(value) else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
            path.append(step)
        return replace(problem, path=tuple(path))


def _is_list(field: Field) -> bool:
    return field.union.nodes[0].type == "array"


def _only(node: TypeNode, wanted: Wanted, *, is_item: bool = False) -> JsonObject:
    properties: JsonObject = {ITEM_NUMBER: {"type": "integer"}} if is_item else {}
    required = list(properties)
    for field in (member for member in node.fields if member.name in wanted):
        properties[field.key] = declared = node.schema["properties"][field.key]
        if field.model and wanted[field.name]:
            inner = _only(field.model, wanted[field.name], is_item=_is_list(field))
            about = {key: declared[key] for key in ("description", "x-name") if key in declared}
            properties[field.key] = ({"type": "array", "items": inner} if _is_list(field) else inner) | about
        required += [field.key] * bool(field.required or wanted[field.name])
    return {"type": "object", "properties": properties, "required": required}


def _picked(value: Any, wanted: Wanted) -> Any:
    if isinstance(value, list) and wanted:
        return [
            {ITEM_NUMBER: number, **_picked(item, wanted)} for number, item in enumerate(value, 1) if item is not None
        ]
    if isinstance(value, dict) and wanted:
        return {name: _picked(value[name], inner) for name, inner in wanted.items() if name in value}
    return value


def _has_a_value(picked: Any) -> bool:
    if isinstance(picked, dict):
        return any(_has_a_value(member) for name, member in picked.items() if name != ITEM_NUMBER)
    return any(map(_has_a_value, picked)) if isinstance(picked, list) else picked is not None


def _shown(answer: JsonObject, node: TypeNode, wanted: Wanted, is_here: Callable[[Any], bool]) -> JsonObject:
    shown = {}
    for field in node.fields:
        value, inner = answer.get(field.name), wanted.get(field.name)
        if value is None or inner == {}:
            continue
        if not (inner and field.model):
            shown[field.key] = _shortened(value)
        elif isinstance(value, list):
            items = ((number, item) for number, item in enumerate(value, 1) if isinstance(item, dict) and is_here(item))
            shown[field.key] = [
                {ITEM_NUMBER: number, **_shown(item, field.model, inner, is_here)} for number, item in items
            ]
        else:
            shown[field.key] = _shown(value, field.model, inner, is_here)
    return shown


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(member) for key, member in value.items()}
    if isinstance(value, list):
        more = [f"and {len(value) - _MOST_ITEMS_SHOWN} more"] * (len(value) > _MOST_ITEMS_SHOWN)
        return [*map(_shortened, value[:_MOST_ITEMS_SHOWN]), *more]
    is_long = isinstance(value, str) and len(value) > _LONGEST_VALUE_SHOWN
    return excerpt(value, _LONGEST_VALUE_SHOWN) if is_long else value


def _put(stored: JsonObject, given: JsonObject, node: TypeNode, wanted: Wanted, path: FieldPath) -> Iterator[Problem]:
    for field in (member for member in node.fields if member.name in wanted):
        name, inner = field.name, wanted[field.name]
        if not (inner and field.model):
            stored.pop(name, None)
            if name in given or (field.required and field.union.nullable):
                stored[name] = given.get(name)
        elif isinstance(stored.get(name), list):
            yield from _put_in_items(stored[name], given.get(name), field.model, inner, (*path, name))
        elif isinstance(stored.get(name), dict):
            if not isinstance(member := given.get(name) or {}, dict):
                yield Problem("must be a JSON object", (*path, name))
            else:
                yield from _put(stored[name], member, field.model, inner, (*path, name))


def _put_in_items(items: list[Any], given: Any, model: TypeNode, wanted: Wanted, path: FieldPath) -> Iterator[Problem]:
    """Put the given values into a list's items, by their numbers. Two parts of a text may both speak of one item."""
    by_number: defaultdict[int, JsonObject] = defaultdict(dict)
    entries = objects_in([given])
    if given and not (isinstance(given, list) and len(entries) == len(given)):
        yield Problem("must be a JSON array of objects", path)
    for entry in entries:
        if not (str(number := entry.get(ITEM_NUMBER)).isdecimal() and 1 <= int(str(number)) <= len(items)):
            yield Problem(f"each item needs the `{ITEM_NUMBER}` number of a known one, from 1 to {len(items)}", path)
            continue
        so_far = by_number[position := int(str(number))]
        for name in (name for name in wanted if name in entry):
            if wanted[name] and isinstance(so_far.get(name), list) and isinstance(entry[name], list):
                so_far[name] = so_far[name] + entry[name]
            elif None not in (so_far.get(name), entry[name]) and so_far[name] != entry[name]:
                yield Problem(f"item {position} is given twice, with different values for `{name}`", path)
            elif so_far.get(name) is None:
                so_far[name] = entry[name]
    missing = [number for number, item in enumerate(items, 1) if isinstance(item, dict) and number not in by_number]
    # In a short list, a model leaves out an item that has no value. In a long one, it may have stopped or skipped.
    if entries and missing and len(items) > _MOST_ITEMS_SHOWN:
        listed = excerpt(", ".join(map(str, missing)), _LONGEST_VALUE_SHOWN)
        yield Problem(f"{_LACKS_ITEMS} {listed}. Give each, with null for a value that the text lacks", path)
    for position, item in enumerate(items, 1):
        if isinstance(item, dict):
            yield from _put(item, by_number[position], model, wanted, (*path, position - 1))


@lru_cache(maxsize=2)
def _word_counts(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()))
