"""Joining the lists that a record's parts gave, so that each item of the text is there once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from extract.planning.overlap import ListItem, PartItems, seen_twice
from extract.records import FieldPath, Part
from extract.schema.type_graph import TypeUnion


@dataclass(frozen=True, slots=True)
class Given:
    """A value, the part that gave it, and its path in that part's answer."""

    value: Any
    part: Part
    path: FieldPath


def is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or not str(value).strip()


def join_lists(text: str, lists: Sequence[Given], item_types: TypeUnion) -> list[Given]:
    """`lists` are in the text's order. An item's `part` is the last one that saw it."""
    joiner, joined = _Joiner(text), list[Given]()
    for each in lists:
        joiner.append(joined, each, item_types)
    return joined


class _Joiner:
    def __init__(self, text: str) -> None:
        self._text = text
        # The lists inside items that are already joined from several parts, by identity, with their items' parts.
        self._inner: dict[int, tuple[list[Any], list[Given]]] = {}

    def append(self, joined: list[Given], new: Given, types: TypeUnion) -> None:
        items, part = _items(new, types), new.part
        first = len(joined)
        while first and joined[first - 1].part.end > part.start:
            first -= 1
        pairs = {}
        if (near := joined[first:]) and items:
            start = min(each.part.start for each in near)
            earlier = PartItems(
                [ListItem.of(each.value, types) for each in near], self._text[start : part.new_from], start
            )
            later = PartItems(
                [ListItem.of(each.value, types) for each in items], self._text[part.start : part.end], part.start
            )
            pairs = {
                number: first + old for number, old in seen_twice(earlier, later, (part.start, part.new_from)).items()
            }
        before = min(pairs.values(), default=len(joined)) - 1
        if items and before >= 0 and 0 not in pairs and self._goes_on(joined[before], items[0], types):
            pairs[0] = before
        for number, item in enumerate(items):
            if number in pairs:
                joined[pairs[number]] = Given(self._one_item(joined[pairs[number]], item, types), part, item.path)
            else:
                joined.append(item)

    def _goes_on(self, last: Given, first: Given, types: TypeUnion) -> bool:
        """Whether a part starts inside an item, such as a section with its lines, and so gives only the rest of it."""
        if not (types.only and isinstance(last.value, dict) and isinstance(first.value, dict)):
            return False
        old, new = ListItem.of(last.value, types), ListItem.of(first.value, types)
        lists = [each.name for each in types.only.fields if each.union.of_type("array")]
        if old.values.keys().isdisjoint(new.values) and (old.values or new.values):
            required = (each.name for each in types.only.fields if each.required and not each.union.nullable)
            return bool(lists) or any(first.value.get(name) is None for name in required)
        if old.facts != new.facts and not old.agrees_with(new):
            return False
        both = self._one_item(last, first, types)
        inner = [
            name for name in lists if isinstance(last.value.get(name), list) and isinstance(first.value.get(name), list)
        ]
        has_single_values = len(lists) < len(types.only.fields)
        return has_single_values and any(
            len(both[name]) < len(last.value[name]) + len(first.value[name]) for name in inner
        )

    def _one_item(self, old: Given, new: Given, types: TypeUnion) -> Any:
        """One item as two parts saw it. The edge of a part can only cut a value short, so the longer one stands."""
        if is_empty(old.value) or is_empty(new.value):
            return new.value if is_empty(old.value) and new.value is not None else old.value
        if isinstance(old.value, dict) and isinstance(new.value, dict):
            return {key: self._one_field(old, new, key, types.inside(key)) for key in old.value | new.value}
        return max(new.value, old.value, key=lambda value: len(str(value)))

    def _one_field(self, old_item: Given, new_item: Given, key: str, types: TypeUnion) -> Any:
        old, new = (Given(each.value.get(key), each.part, ()) for each in (old_item, new_item))
        if not (isinstance(old.value, list) and isinstance(new.value, list)):
            return self._one_item(old, new, types)
        _, known = self._inner.get(id(old.value), (None, None))
        joined = list(known or _items(old, types.inside(0)))
        self.append(joined, new, types.inside(0))
        values = [each.value for each in joined]
        self._inner[id(values)] = values, joined
        return values


def _items(given: Given, types: TypeUnion) -> list[Given]:
    """A model with no value in it is a part's way to say nothing. A null that the list allows keeps its position."""
    values = given.value if isinstance(given.value, list) else [given.value]
    return [
        Given(value, given.part, (*given.path, index))
        for index, value in enumerate(values)
        if (types.nullable if value is None else not (isinstance(value, dict) and is_empty(value)))
    ]
