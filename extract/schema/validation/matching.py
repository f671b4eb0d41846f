"""Which of an answer's values are right, wrong or missing, given the expected ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from extract.records import Accepted, JsonObject
from extract.schema.layout import ANY_VALUE, TypeNode, TypeUnion
from extract.schema.validation.normalise import comparable


@dataclass(frozen=True, slots=True)
class Pair:
    """One value as expected and as given. Either may be None, but not both."""

    # Dotted, with no list positions: "items.sku".
    field: str
    expected: Any
    given: Any
    right: bool


def pairs_of(expected: JsonObject | None, given: JsonObject | None, root: TypeNode) -> list[Pair]:
    return list(_objects(expected or {}, given or {}, TypeUnion([root]), ""))


def stated_pairs(expected: Accepted | None, given: Accepted | None, root: TypeNode) -> list[Pair]:
    """Of the validated values. A default that neither side gave is nobody's answer."""
    stated = {name for each in (expected, given) if each for name in each.answer}
    pairs = pairs_of(expected.values if expected else None, given.values if given else None, root)
    return [pair for pair in pairs if pair.field in stated or pair.field.partition(".")[0] in stated]


def agree(one: Accepted | None, other: Accepted | None, root: TypeNode) -> bool:
    """In every value, and in whether there is anything to extract at all."""
    return (one is None) == (other is None) and all(pair.right for pair in stated_pairs(one, other, root))


def field_names(node: TypeNode, trail: tuple[TypeNode, ...] = ()) -> Iterator[str]:
    """Every name that a pair can have, down to where a recursive model repeats."""
    for field in node.fields:
        for inner in _innermost(field.union, ()) or [None]:
            if inner is None or not inner.fields:
                yield field.name
            elif inner not in (*trail, node):
                yield from (f"{field.name}.{name}" for name in field_names(inner, (*trail, node)))


def _innermost(union: TypeUnion, trail: tuple[TypeNode, ...]) -> list[TypeNode | None]:
    """A union's types, with each list replaced by what it holds."""
    found: list[TypeNode | None] = []
    for node in union.nodes:
        is_list = node.type == "array" and node not in trail
        found += (_innermost(node.members or ANY_VALUE, (*trail, node)) or [None]) if is_list else [node]
    return found


def _values(expected: Any, given: Any, union: TypeUnion, name: str) -> Iterator[Pair]:
    """Each side is an object, a list or a scalar. Where the two differ in that, neither finds a partner."""
    sides = (expected, given)
    if any(isinstance(side, dict) for side in sides):
        left, right = (side if isinstance(side, dict) else {} for side in sides)
        yield from _objects(left, right, union, name)
    if any(isinstance(side, list) for side in sides):
        wanted, found = (side if isinstance(side, list) else [] for side in sides)
        yield from _lists(wanted, found, union, name)
    one, other = (None if isinstance(side, dict | list) or not str(side).strip() else side for side in sides)
    if one is not None or other is not None:
        yield Pair(name, one, other, comparable(one, union) == comparable(other, union))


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
    """A tuple is compared by position. A list is in no order: items pair up by how many values they share."""
    node = next(iter(union.of_type("array")), None)
    positions, member = (node.positions, node.members or ANY_VALUE) if node else ([], ANY_VALUE)
    for index, inner in enumerate(positions):
        one, other = (side[index] if index < len(side) else None for side in (expected, given))
        yield from _values(one, other, inner, name)
    wanted, found = dict(enumerate(expected[len(positions) :])), dict(enumerate(given[len(positions) :]))
    candidates = [(i, j, list(_values(wanted[i], found[j], member, name))) for i in wanted for j in found]
    candidates.sort(key=lambda each: (-sum(pair.right for pair in each[2]), len(each[2])))
    for i, j, pairs in candidates:
        if i in wanted and j in found:
            del wanted[i], found[j]
            yield from pairs
    for one, other in [*((item, None) for item in wanted.values()), *((None, item) for item in found.values())]:
        yield from _values(one, other, member, name)
