"""Right answers: reading them in the gold format, as examples or as labels, and comparing an answer with one."""

import json
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from extract.errors import InputError, did_you_mean
from extract.records import Accepted, FieldPath, JsonObject
from extract.schema.layout import ANY_VALUE, TypeNode, TypeUnion
from extract.schema.validation.base import Schema
from extract.schema.validation.normalise import Normaliser, comparable
from extract.text import dump_json, parse_json, storable
from extract.wording import setting

_FORM = 'Each line is {"id": ..., "text": "...", "gold": {field: value}}, or has "gold": null.'
# Under `many`, an answer has its items under this key.
ITEMS = "items"


@dataclass(frozen=True)
class Labelled:
    """A text with its right answer by field name, which is None when there is nothing to extract."""

    id: str
    text: str
    gold: JsonObject | None
    origin: str
    # The path of a value, and the id of its entry in the master table, or None if it has none there. Under `many`, a
    # path starts with its item's position.
    matches: tuple[tuple[FieldPath, str | None], ...] = ()


def read_gold(path: Path, schema: Schema, *, many: bool = False, matched: Collection[str] = ()) -> list[Labelled]:
    """Read a file of labels. With `many`, `schema` is one item's, and each answer has its items under `ITEMS`.

    A label may give a match for each of the `matched` fields.
    """
    return [label_in(line, origin, schema, many=many, matched=matched) for origin, line in gold_lines(path)]


def gold_lines(path: Path, form: str = _FORM) -> Iterator[tuple[str, JsonObject]]:
    """Yield where each line of a file stands, and its object. `form` tells a person how a line has to look."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    origin = f"{path} line {number}"
                    yield origin, _as_a_line(_parsed(line, origin, form), number, origin, form)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def listed_gold(items: Iterable[Any], name: str, schema: Schema, *, many: bool = False) -> list[Labelled]:
    """Read a program's own list, which it calls `name`. A `gold` in it may be a model's instance."""
    labelled = []
    for position, item in enumerate(items):
        origin = f"{name}[{position}]"
        try:
            line = _as_a_line(parse_json(dump_json(_as_json(item))), position + 1, origin, _FORM)
            labelled.append(label_in(line, origin, schema, many=many))
        except PydanticSerializationError as error:
            raise InputError(f"{origin} holds a value that has no JSON form ({error}). Give it as text.") from None
    return labelled


def _as_json(value: Any) -> Any:
    """Return a value as JSON, in which a Decimal stays a number, as it is in a file."""
    if isinstance(value, BaseModel | Mapping):
        return {str(to_jsonable_python(key)): _as_json(member) for key, member in dict(value).items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value if isinstance(value, Decimal) else to_jsonable_python(value)


def _parsed(line: str, origin: str, form: str) -> Any:
    try:
        return parse_json(line)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or too deep"
        raise InputError(f"{origin} is not valid JSON ({cause}). {form}") from None


def _as_a_line(item: Any, number: int, origin: str, form: str) -> JsonObject:
    """Return an object with its keys in lower case. A text with no id goes by its number."""
    if not isinstance(item, dict):
        raise InputError(f"{origin} is not an object. {form}")
    line = {key.strip().lower(): value for key, value in item.items()}
    if "text" in line or "id" in line:
        line["id"] = storable(str(line.get("id", number)))
    return line


def label_in(
    line: JsonObject, origin: str, schema: Schema, *, many: bool = False, matched: Collection[str] = ()
) -> Labelled:
    """Return the label in one of the `gold_lines`."""
    gold = line.get("gold", ...)
    if not isinstance(line.get("text"), str) or not (gold is None or isinstance(gold, dict | list)):
        raise InputError(f"{origin} lacks a `text` or a `gold`. {_FORM}")
    if isinstance(gold, list) and not many:
        raise InputError(f"{origin} has a list as its `gold`. Turn {setting('many')} on, or give one object. {_FORM}")
    rows = gold[ITEMS] if many and isinstance(gold, dict) and gold.keys() == {ITEMS} else gold
    matches = tuple(match for field in matched for match in _take_matches(rows, field.split("."), (), origin))
    by_name = None if gold is None else (_items_by_name if many else _by_name)(gold, origin, schema)
    return Labelled(line["id"], storable(line["text"]), by_name, origin, matches)


def _take_matches(value: Any, steps: list[str], path: FieldPath, origin: str) -> Iterator[tuple[FieldPath, str | None]]:
    """Take one field's matches out of a label. Each stands beside its value, or further up under its column's name."""
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _take_matches(item, steps, (*path, position), origin)
    elif isinstance(value, dict) and steps:
        for key in sorted({f"{joint.join(steps)}_match" for joint in (".", "_", "__")} & value.keys()):
            ids = value.pop(key)
            for at, id in [((at,), id) for at, id in enumerate(ids)] if isinstance(ids, list) else [((), ids)]:
                if isinstance(id, dict | list | bool):
                    raise InputError(f"{origin}: `{key}` is an id from the master table, or null if that has none.")
                yield (*path, *steps, *at), None if id is None else str(id).strip() or None
        yield from _take_matches(value.get(steps[0]), steps[1:], (*path, steps[0]), origin)


def _items_by_name(gold: Any, origin: str, schema: Schema) -> JsonObject | None:
    items = (gold[ITEMS] or []) if isinstance(gold, dict) and gold.keys() == {ITEMS} else gold
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise InputError(
            f"{origin}: with {setting('many')}, `gold` is a list with an object for each item. "
            'Put even a single one in brackets: "gold": [{field: value}].'
        )
    by_name = [_by_name(item, f"{origin}, item {number}", schema) for number, item in enumerate(items, 1)]
    return {ITEMS: by_name} if by_name else None


def _by_name(gold: Any, origin: str, schema: Schema) -> JsonObject:
    for key in gold:
        if key not in schema.shape.by_key:
            hint = did_you_mean(key, schema.shape.by_key) or " Rename or remove it, or add it to the schema."
            raise InputError(f"{origin}: `{key}` is not a field of {schema.name}.{hint}")
    left_out = {field.name: None for field in schema.shape.fields if field.required and field.union.nullable}
    return {**left_out, **Normaliser(None).normalise(gold, schema.shape)}


@dataclass(frozen=True, slots=True)
class Pair:
    """One value as expected and as given. Either may be None, but not both."""

    # Dotted, with no list positions: "items.sku".
    field: str
    expected: Any
    given: Any
    right: bool
    # What `expected` has in common with every value that counts as right.
    meaning: Hashable


def stated_pairs(expected: Accepted | None, given: Accepted | None, root: TypeNode) -> list[Pair]:
    """Pair the validated values of two answers. A default that neither side gave is left out."""
    stated = {name for side in (expected, given) if side for name in side.answer}
    pairs = _objects(expected.values if expected else {}, given.values if given else {}, TypeUnion([root]), "")
    return [pair for pair in pairs if pair.field in stated or pair.field.partition(".")[0] in stated]


def agree(one: Accepted | None, other: Accepted | None, root: TypeNode) -> bool:
    """Whether two answers agree in every value, and in whether there is anything to extract at all."""
    return (one is None) == (other is None) and all(pair.right for pair in stated_pairs(one, other, root))


def field_names(node: TypeNode, trail: tuple[TypeNode, ...] = ()) -> Iterator[str]:
    """Yield every name that a pair can have, down to where a recursive model repeats."""
    for field in node.fields:
        for inner in _innermost(field.union, ()) or [None]:
            if inner is None or not inner.fields:
                yield field.name
            elif inner not in (*trail, node):
                yield from (f"{field.name}.{name}" for name in field_names(inner, (*trail, node)))


def _innermost(union: TypeUnion, trail: tuple[TypeNode, ...]) -> list[TypeNode | None]:
    """Return a union's types, with each list replaced by what it holds."""
    found: list[TypeNode | None] = []
    for node in union.nodes:
        is_list = node.type == "array" and node not in trail
        found += (_innermost(node.members or ANY_VALUE, (*trail, node)) or [None]) if is_list else [node]
    return found


def _values(expected: Any, given: Any, union: TypeUnion, name: str) -> Iterator[Pair]:
    """Pair two values, each an object, a list or a scalar. Where they differ in that, neither finds a partner."""
    sides = (expected, given)
    if any(isinstance(side, dict) for side in sides):
        left, right = (side if isinstance(side, dict) else {} for side in sides)
        yield from _objects(left, right, union, name)
    if any(isinstance(side, list) for side in sides):
        wanted, found = (side if isinstance(side, list) else [] for side in sides)
        yield from _lists(wanted, found, union, name)
    one, other = (None if isinstance(side, dict | list) or not str(side).strip() else side for side in sides)
    if one is not None or other is not None:
        meaning = comparable(one, union)
        yield Pair(name, one, other, meaning == comparable(other, union), meaning)


def _objects(expected: JsonObject, given: JsonObject, union: TypeUnion, name: str) -> Iterator[Pair]:
    nodes = union.of_type("object")
    fields = {field.name: field.union for node in reversed(nodes) for field in node.fields}
    for key, inner in fields.items():
        yield from _values(expected.get(key), given.get(key), inner, f"{name}.{key}" if name else key)
    # A dict's keys are data, so its values count under its own name. A model's other keys are computed.
    if not fields:
        for key in expected | given:
            yield from _values(expected.get(key), given.get(key), (nodes and nodes[0].members) or ANY_VALUE, name)


def _lists(expected: Sequence[Any], given: Sequence[Any], union: TypeUnion, name: str) -> Iterator[Pair]:
    """Pair a tuple's items by position, and a list's by how many values they share."""
    node = next(iter(union.of_type("array")), None)
    positions, member = (node.positions, node.members or ANY_VALUE) if node else ([], ANY_VALUE)
    for index, inner in enumerate(positions):
        one, other = (side[index] if index < len(side) else None for side in (expected, given))
        yield from _values(one, other, inner, name)
    wanted, found = dict(enumerate(expected[len(positions) :])), dict(enumerate(given[len(positions) :]))
    candidates = [(i, j, list(_values(wanted[i], found[j], member, name))) for i in wanted for j in found]
    candidates.sort(key=lambda candidate: (-sum(pair.right for pair in candidate[2]), len(candidate[2])))
    for i, j, pairs in candidates:
        if i in wanted and j in found:
            del wanted[i], found[j]
            yield from pairs
    for one, other in [*((item, None) for item in wanted.values()), *((None, item) for item in found.values())]:
        yield from _values(one, other, member, name)
