"""Putting the answers of a record's parts together. No value is picked here: where parts differ, all are kept."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from extract.planning.overlap import Item, Side, seen_twice
from extract.records import FieldPath, JsonObject, Part
from extract.schema.normalise import comparable
from extract.schema.type_graph import TypeNode, TypeUnion
from extract.text import dump_json


@dataclass(frozen=True, slots=True)
class Given:
    """A value, the part that gave it, and its path in that part's answer."""

    value: Any
    part: Part
    path: FieldPath


@dataclass
class Merged:
    answer: JsonObject = field(default_factory=dict)
    # The single values on which parts differ. Until one is chosen, the answer has a list of them in its place.
    conflicts: dict[FieldPath, list[Given]] = field(default_factory=dict)
    # Where each single value and each list item of the answer came from.
    sources: dict[FieldPath, list[Given]] = field(default_factory=dict)

    def sources_of(self, path: FieldPath) -> list[Given]:
        """The parts that gave the value at `path`, each with that value's path in its own answer."""
        for length in range(len(path), 0, -1):
            if found := self.sources.get(path[:length]):
                return [Given(each.value, each.part, (*each.path, *path[length:])) for each in found]
        return []


def merge(text: str, root: TypeNode, answers: Mapping[Part, JsonObject], chosen: Mapping[FieldPath, Any]) -> Merged:
    """`chosen` has the values that were decided for earlier conflicts."""
    merger = _Merger(text, chosen)
    merger.merged.answer = _completed(
        merger.objects([Given(answers[each], each, ()) for each in sorted(answers)], root, ()), root
    )
    return merger.merged


def is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or not str(value).strip()


class _Merger:
    def __init__(self, text: str, chosen: Mapping[FieldPath, Any]) -> None:
        self._text = text
        self._chosen = chosen
        self.merged = Merged()

    def objects(self, objects: Sequence[Given], node: TypeNode, path: FieldPath) -> JsonObject:
        keys = dict.fromkeys(each.name for each in node.fields)
        if path and (not node.fields or node.schema.get("additionalProperties")):
            keys |= dict.fromkeys(key for each in objects for key in each.value)
        merged = {}
        for key in keys:
            union = TypeUnion([node]).inside(key)
            given = [Given(each.value[key], each.part, (*each.path, key)) for each in objects if key in each.value]
            if filled := [each for each in given if not is_empty(each.value)]:
                merged[key] = self._value(filled, union, (*path, key))
            elif blanks := [
                each.value for each in given if each.value in ("", []) or (each.value is None and union.nullable)
            ]:
                merged[key] = None if None in blanks else blanks[0]
        return merged

    def _value(self, given: Sequence[Given], union: TypeUnion, path: FieldPath) -> Any:
        lists, objects = union.of_type("array"), union.of_type("object")
        could_be_lists = not union.nodes or (lists and not lists[0].positions)
        if could_be_lists and (union.only or all(isinstance(each.value, list) for each in given)):
            return self._list(given, union, path)
        if len(objects) == 1 and all(isinstance(each.value, dict) for each in given):
            return self.objects(given, objects[0], path)
        if path in self._chosen:
            return self._chosen[path]
        distinct = {_identity(each.value, union): each.value for each in reversed(given)}
        if len(distinct) == 1:
            self.merged.sources[path] = list(given)
            return given[0].value
        self.merged.conflicts[path] = list(given)
        return list({_identity(each.value, union): distinct[_identity(each.value, union)] for each in given}.values())

    def _list(self, lists: Sequence[Given], union: TypeUnion, path: FieldPath) -> list[Any]:
        joined: list[Given] = []
        for each in lists:
            values = each.value if isinstance(each.value, list) else [each.value]
            items = [Given(value, each.part, (*each.path, index)) for index, value in enumerate(values)]
            self._append(joined, [item for item in items if not is_empty(item.value)], union.inside(0), each.part)
        if any(node.schema.get("uniqueItems") for node in union.nodes):
            joined = list({dump_json(each.value): each for each in joined}.values())
        self.merged.sources |= {(*path, index): [each] for index, each in enumerate(joined)}
        return [each.value for each in joined]

    def _append(self, joined: list[Given], items: list[Given], union: TypeUnion, part: Part) -> None:
        """Add one part's items to those of the parts before it. An item's `part` is the last one that saw it."""
        first = len(joined)
        while first and joined[first - 1].part.end > part.start:
            first -= 1
        pairs = {}
        if joined[first:] and items:
            start = min(each.part.start for each in joined[first:])
            earlier = Side(
                [Item.of(each.value, union) for each in joined[first:]], self._text[start : part.new_from], start
            )
            later = Side([Item.of(each.value, union) for each in items], self._text[part.start : part.end], part.start)
            pairs = {new: first + old for new, old in seen_twice(earlier, later, (part.start, part.new_from)).items()}
        if joined and items and 0 not in pairs and self._goes_on(joined[-1], items[0], union):
            pairs[0] = len(joined) - 1
        for number, item in enumerate(items):
            if number in pairs:
                joined[pairs[number]] = Given(self._combined(joined[pairs[number]], item, union), part, item.path)
            else:
                joined.append(item)

    def _goes_on(self, last: Given, first: Given, union: TypeUnion) -> bool:
        """Whether a part starts inside an item that has a list of its own, such as a section with its lines."""
        if not (isinstance(last.value, dict) and isinstance(first.value, dict)):
            return False
        old, new = Item.of(last.value, union), Item.of(first.value, union)
        if not new.facts:
            return bool(old.facts)
        inner = [key for key, value in first.value.items() if isinstance(value, list) and value]
        if not (inner and old.agrees_with(new)):
            return False
        both = self._combined(last, first, union)
        return any(len(both[key]) < len(last.value.get(key) or ()) + len(first.value[key]) for key in inner)

    def _combined(self, old: Given, new: Given, union: TypeUnion) -> Any:
        """One item as two parts saw it. The edge of a part can only cut a value short, so the longer one stands."""
        if is_empty(old.value) or is_empty(new.value):
            return new.value if is_empty(old.value) and new.value is not None else old.value
        if isinstance(old.value, dict) and isinstance(new.value, dict):
            return {
                key: self._combined(
                    Given(old.value.get(key), old.part, ()), Given(new.value.get(key), new.part, ()), union.inside(key)
                )
                for key in old.value | new.value
            }
        if isinstance(old.value, list) and isinstance(new.value, list) and not new.path:
            joined = [Given(each, old.part, (0,)) for each in old.value]
            self._append(joined, [Given(each, new.part, (0,)) for each in new.value], union.inside(0), new.part)
            return [each.value for each in joined]
        return max(new.value, old.value, key=lambda value: len(str(value)))


def _identity(value: Any, union: TypeUnion) -> Hashable:
    return dump_json(value) if isinstance(value, dict | list) else comparable(value, union)


def _completed(value: Any, node: TypeNode | None) -> Any:
    """A required field that no part gave is null or an empty list, where the schema allows that."""
    if node and node.members and isinstance(value, list):
        return [_completed(item, node.members.only) for item in value]
    if not (node and isinstance(value, dict)):
        return value
    completed = dict(value)
    for each in node.fields:
        inner = each.union.only
        if completed.get(each.name) is None and each.required:
            if each.union.nullable:
                completed[each.name] = None
            elif inner and inner.type in ("array", "object"):
                completed[each.name] = [] if inner.type == "array" else {}
        if each.name in completed:
            completed[each.name] = _completed(completed[each.name], inner)
    return completed
