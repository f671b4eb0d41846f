"""Putting a record's answers together. No value is picked here: where parts differ, all are kept."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from extract.grounding import as_number
from extract.planning.likeness import Likeness
from extract.planning.lists import Item, join, repeated
from extract.planning.placing import Given, Placement, Reading, is_empty
from extract.records import FieldPath, JsonObject, is_within
from extract.schema.asking import ITEM_NUMBER, value_at
from extract.schema.layout import ANY_VALUE, TypeNode, TypeUnion
from extract.schema.validation import comparable
from extract.text import dump_json


@dataclass
class JoinedList:
    placement: Placement
    # Whether it has an item once for each place that says it. None while nothing shows that.
    has_repeats: bool | None
    # The items that several readings gave from different places, while that is not known.
    unsure: list[list[Item]]


@dataclass
class Merged:
    text: str
    readings: Sequence[Reading]
    answer: JsonObject = field(default_factory=dict)
    # The single values on which parts differ. Until one is chosen, the answer has a list of them in its place.
    conflicts: dict[FieldPath, list[Given]] = field(default_factory=dict)
    # Where each single value and each list item of the answer came from.
    sources: dict[FieldPath, list[Given]] = field(default_factory=dict)
    single_values: list[Given] = field(default_factory=list)
    lists: dict[FieldPath, JoinedList] = field(default_factory=dict)

    def sources_of(self, path: FieldPath) -> list[Given]:
        """Return the readings that gave the value at `path`, each with that value's path in its own answer."""
        for length in range(len(path), 0, -1):
            if found := self.sources.get(path[:length]):
                return [Given(source.value, source.reading, (*source.path, *path[length:])) for source in found]
        return []

    def leave_as_they_are(self, paths: Collection[FieldPath]) -> None:
        """Have nothing more asked about the values and the lists within these paths."""
        self.conflicts = {path: given for path, given in self.conflicts.items() if not is_within(path, paths)}
        self.lists = {path: found for path, found in self.lists.items() if not is_within(path, paths)}


def merge(text: str, root: TypeNode, readings: Sequence[Reading], chosen: Mapping[FieldPath, Any]) -> Merged:
    """Merge the readings of the whole text or of its parts, in order, and then of stretches, which add only items.

    `chosen` has the values that were decided for earlier conflicts.
    """
    merger = _Merger(text, readings, chosen)
    first = [Given(reading.answer, reading, ()) for reading in readings if not reading.scope.stretches]
    merger.merged.answer = _completed(merger.objects(first, root, ()), root)
    return merger.merged


class _Merger:
    def __init__(self, text: str, readings: Sequence[Reading], chosen: Mapping[FieldPath, Any]) -> None:
        self._text = text
        self._chosen = chosen
        self._about_repeats = [reading for reading in readings if reading.scope.is_about_repeats]
        self.merged = Merged(text, [reading for reading in readings if not reading.scope.is_about_repeats])

    def objects(self, objects: Sequence[Given], node: TypeNode, path: FieldPath) -> JsonObject:
        # Keys that are no field go along, so that validation judges them as it would in a whole answer.
        keys = dict.fromkeys([*(member.name for member in node.fields), *(key for one in objects for key in one.value)])
        merged = {}
        for key in keys:
            union = TypeUnion([node]).inside(key)
            given = [Given(one.value[key], one.reading, (*one.path, key)) for one in objects if key in one.value]
            allowed_blanks: list[Any] = ["", [], None] if union.nullable else ["", []]
            if stated := [one for one in given if not is_empty(one.value)]:
                merged[key] = self._value(stated, union, (*path, key))
            elif union.only and _is_a_list(union) and (found := self._list([], union, (*path, key))):
                merged[key] = found
            elif given and given[0].reading.scope.is_whole:
                merged[key] = given[0].value
            elif blanks := [one.value for one in given if one.value in allowed_blanks]:
                merged[key] = None if None in blanks else blanks[0]
            if not path and key not in node.by_key:
                # No column holds such a key, so its values are not worth a request.
                self.merged.leave_as_they_are([(key,)])
        return merged

    def _value(self, given: Sequence[Given], union: TypeUnion, path: FieldPath) -> Any:
        objects = union.of_type("object")
        if len(objects) > 1:
            objects = [node for node in objects if all(_may_be(one.value, node) for one in given)]
        is_in_parts = given[0].reading.scope.part is not None
        if _is_a_list(union) and ((union.only and is_in_parts) or all(isinstance(one.value, list) for one in given)):
            return self._list(given, union, path)
        if len(objects) == 1 and all(isinstance(one.value, dict) for one in given):
            if not objects[0].fields:
                given = self._with_further_keys(given, path)
            return self.objects(given, objects[0], path)
        self.merged.single_values += given
        if path in self._chosen:
            return self._chosen[path]
        distinct: dict[Hashable, Any] = {}
        for one in given:
            identity = dump_json(one.value) if isinstance(one.value, dict | list) else comparable(one.value, union)
            distinct.setdefault(identity, one.value)
        if len(distinct) == 1:
            self.merged.sources[path] = list(given)
            return given[0].value
        self.merged.conflicts[path] = list(given)
        return list(distinct.values())

    def _list(self, lists: Sequence[Given], union: TypeUnion, path: FieldPath) -> list[Any]:
        types = union.inside(0)
        if types.only and ITEM_NUMBER in types.only.by_key:
            return self._numbered(lists, path)
        placement = Placement(self._text, [(given, None) for given in lists], types)
        added = _lists_at(path, [reading for reading in self.merged.readings if reading.scope.stretches])
        # A list of labels, or of a few mentions, is the whole text's to give. Stretches would add to it by chance.
        if added and (any(node.fields for node in types.nodes) or Likeness(placement).is_known):
            placement = Placement(self._text, [(given, None) for given in (*lists, *added)], types)
        items = join(placement.entries, placement)
        self.merged.lists[path] = found = self._with_repeats_judged(placement, items, union, path)
        if not found.has_repeats:
            items = _each_once(items, only_labels=found.has_repeats is None)
        for index, item in enumerate(items):
            self.merged.sources[(*path, index)] = [entry.given for entry in item.entries]
        return [item.value(placement) for item in items]

    def _with_further_keys(self, dicts: Sequence[Given], path: FieldPath) -> list[Given]:
        """Add the keys that stretches gave and the dict lacks. It is completed as the list of its pairs would be."""
        every, known = list(dicts), {key for given in dicts for key in given.value}
        for reading in (reading for reading in self.merged.readings if reading.scope.stretches):
            if isinstance(found := value_at(reading.answer, path), dict):
                every.append(Given({key: value for key, value in found.items() if key not in known}, reading, path))
                known |= found.keys()
        pairs = ([{"key": key, "value": value} for key, value in given.value.items()] for given in every)
        lists = [(replace(given, value=listed), None) for given, listed in zip(every, pairs, strict=True)]
        self.merged.lists[path] = JoinedList(Placement(self._text, lists, ANY_VALUE), False, [])
        return every

    def _numbered(self, lists: Sequence[Given], path: FieldPath) -> list[Any]:
        """Concatenate lists whose items carry the numbers of known items. The job's goal joins them by those."""
        items = [
            Given(item, given.reading, (*given.path, index))
            for given in lists
            for index, item in enumerate(given.value)
        ]
        self.merged.sources |= {(*path, index): [item] for index, item in enumerate(items)}
        return [item.value for item in items]

    def _with_repeats_judged(
        self, placement: Placement, items: Sequence[Item], union: TypeUnion, path: FieldPath
    ) -> JoinedList:
        if any(node.schema.get("uniqueItems") for node in union.nodes):
            return JoinedList(placement, False, [])
        if placement.has_repeats:
            return JoinedList(placement, True, [])
        groups = [group for group in repeated(items) if sum(bool(item.fullest.place) for item in group) > 1]
        if not groups:
            return JoinedList(placement, None, [])
        for given in _lists_at(path, self._about_repeats):
            said = Placement(self._text, [(given, None)], placement.types).entries
            shown = (group[0].fullest for group in groups if _is_shown(group, given.reading))
            if most := max((sum(map(entry.agrees_with, said)) for entry in shown), default=0):
                return JoinedList(placement, most > 1, [])
        # A few equal rows in different parts of a table are rows like the others.
        is_between_parts = all(item.entries[0].reading.scope.part for group in groups for item in group)
        if is_between_parts and 2 * sum(map(len, groups)) < len(items) and Likeness(placement).is_a_table:
            return JoinedList(placement, True, [])
        return JoinedList(placement, None, groups)


def _may_be(value: Any, node: TypeNode) -> bool:
    """Whether a value has only the fields of this member of a union, and its tags."""
    if not isinstance(value, dict):
        return False
    tags = (member for member in node.fields if member.is_tag and value.get(member.name) is not None)
    has_only_its_fields = all(key in node.by_key or is_empty(member) for key, member in value.items())
    return has_only_its_fields and all(value[tag.name] in tag.union.choices for tag in tags)


def _is_a_list(union: TypeUnion) -> bool:
    lists = union.of_type("array")
    return not union.nodes or bool(lists and not lists[0].positions)


def _lists_at(path: FieldPath, readings: Sequence[Reading]) -> list[Given]:
    found = (Given(value_at(reading.answer, path), reading, path) for reading in readings)
    return [given for given in found if isinstance(given.value, list) and not is_empty(given.value)]


def _is_shown(group: Sequence[Item], reading: Reading) -> bool:
    """Whether the reading had the item in two of its places."""
    places = [item.fullest.place for item in group if item.fullest.place]
    return sum(not reading.excerpt.is_in_a_heading(start) for start, _ in places) > 1


def _each_once(items: list[Item], *, only_labels: bool) -> list[Item]:
    """Drop the items that another reading gave too. A label, such as a topic, is one that the text does not spell."""
    gone: set[Item] = set()
    for first, *others in repeated(items):
        for other in others:
            entry = other.fullest
            is_of_words = all(as_number(value) is None for value in entry.values.values())
            is_a_label = is_of_words and not (entry.place and first.fullest.place)
            if (is_a_label or not only_labels) and entry.reading is not first.fullest.reading:
                first.take(other)
                gone.add(other)
    return [item for item in items if item not in gone]


def _completed(value: Any, node: TypeNode | None) -> Any:
    """Make each required field that no part gave null or empty, where the schema allows that."""
    if node and node.members and isinstance(value, list):
        return [_completed(item, node.members.only) for item in value]
    if not (node and isinstance(value, dict)):
        return value
    completed = dict(value)
    for member in node.fields:
        inner = member.union.only
        if completed.get(member.name) is None and member.required:
            if member.union.nullable:
                completed[member.name] = None
            elif inner and inner.type in ("array", "object"):
                completed[member.name] = [] if inner.type == "array" else {}
        if member.name in completed:
            completed[member.name] = _completed(completed[member.name], inner)
    return completed
