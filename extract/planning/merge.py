"""Putting the answers of a record's parts together. No value is picked here: where parts differ, all are kept."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from extract.planning.lists import Given, is_empty, join_lists
from extract.records import FieldPath, JsonObject, Part
from extract.schema.normalise import comparable
from extract.schema.type_graph import TypeNode, TypeUnion
from extract.text import dump_json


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


class _Merger:
    def __init__(self, text: str, chosen: Mapping[FieldPath, Any]) -> None:
        self._text = text
        self._chosen = chosen
        self.merged = Merged()

    def objects(self, objects: Sequence[Given], node: TypeNode, path: FieldPath) -> JsonObject:
        # Keys that are no field go along, so that validation judges them as it would in a whole answer.
        keys = dict.fromkeys([*(each.name for each in node.fields), *(key for each in objects for key in each.value)])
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
            if not path and key not in node.by_key:
                # No column holds such a key, so its values are not worth a request.
                self.merged.conflicts = {at: each for at, each in self.merged.conflicts.items() if at[0] != key}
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
        distinct: dict[Hashable, Any] = {}
        for each in given:
            distinct.setdefault(_identity(each.value, union), each.value)
        if len(distinct) == 1:
            self.merged.sources[path] = list(given)
            return given[0].value
        self.merged.conflicts[path] = list(given)
        return list(distinct.values())

    def _list(self, lists: Sequence[Given], union: TypeUnion, path: FieldPath) -> list[Any]:
        joined = join_lists(self._text, lists, union.inside(0))
        if any(node.schema.get("uniqueItems") for node in union.nodes):
            joined = list({dump_json(each.value): each for each in joined}.values())
        self.merged.sources |= {(*path, index): [each] for index, each in enumerate(joined)}
        return [each.value for each in joined]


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
