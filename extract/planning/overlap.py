"""Which list items two neighbouring parts both saw.

Being equal does not settle that, since an order can have the same line twice in a row. So each item is looked for
in its part's text, and two items are one only if both stand in the text that the parts share.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extract.records import FieldPath, Span
from extract.schema.locate import TextIndex
from extract.schema.normalise import comparable
from extract.schema.type_graph import TypeUnion

# The share of a list's items that must each fit on one line, for the list to count as having one line an item.
_MOSTLY = 0.8


@dataclass(frozen=True)
class ListItem:
    """A list item's single values by path, as they were given and as they are compared."""

    values: dict[FieldPath, Any]
    facts: frozenset[tuple[FieldPath, Hashable]]

    @staticmethod
    def of(item: Any, union: TypeUnion) -> "ListItem":
        found = list(_leaves(item, union, ()))
        facts = frozenset((path, comparable(value, types)) for path, value, types in found)
        return ListItem({path: value for path, value, _ in found}, facts)

    def agrees_with(self, other: "ListItem") -> bool:
        """They share a value, and differ in none. One of them may have been cut short by the edge of its part."""
        shared = {path for path, _ in self.facts & other.facts}
        return bool(shared) and shared == self.values.keys() & other.values.keys()


def _leaves(value: Any, union: TypeUnion, path: FieldPath) -> Iterator[tuple[FieldPath, Any, TypeUnion]]:
    if isinstance(value, dict):
        # A list beside single values is joined by itself. Where a model has only lists, they are all there is to it.
        has_only_lists = bool(union.only) and all(
            each.union.of_type("array") for node in union.nodes for each in node.fields
        )
        for key, member in value.items():
            if has_only_lists or not isinstance(member, list):
                yield from _leaves(member, union.inside(key), (*path, key))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _leaves(member, union.inside(index), (*path, index))
    elif value is not None and str(value).strip():
        yield path, value, union


class PartItems:
    """One part's items, and where each may stand. `offset` is where `text` starts in the record."""

    def __init__(self, items: Sequence[ListItem], text: str, offset: int) -> None:
        self.items = items
        self._index = TextIndex(text)
        self._offset = offset
        self._line_ends = [position + offset for position, letter in enumerate(text) if letter == "\n"]
        self._alike = Counter(item.facts for item in items)
        self._uses = Counter(str(value) for item in items for value in set(map(str, item.values.values())))
        self._found: dict[str, list[Span]] = {}

    def in_overlap(self, overlap: Span, *, from_the_end: bool) -> tuple[dict[int, Span], list[int]]:
        """The items in the overlap, with their places; and those at that edge that the text does not show."""
        placed: dict[int, Span] = {}
        unplaced = []
        used: Counter[str] = Counter()
        is_at_the_edge = True
        step = -1 if from_the_end else 1
        for number in range(len(self.items))[::step]:
            places = self._places[self.items[number].facts]
            if not places:
                unplaced += [number] * is_at_the_edge
                continue
            inside = [place for place in places if overlap[0] <= place[0] and place[1] <= overlap[1]]
            taken = [place for other, place in placed.items() if not self._may_share_a_place(number, other)]
            free = [place for place in inside[::step] if not any(_intersect(place, each) for each in taken)]
            # An item that the model gave out of order is in the overlap only if it can be nowhere else.
            may_be_there = is_at_the_edge or len(places) - len(inside) < self._alike[self.items[number].facts]
            needs = self._beside(self.items[number], free[0], overlap) if free else {}
            if free and may_be_there and all(used[value] < times for value, times in needs.items()):
                placed[number] = free[0]
                used.update(needs.keys())
            else:
                is_at_the_edge = False
        return dict(sorted(placed.items())), sorted(unplaced)

    def _may_share_a_place(self, number: int, other: int) -> bool:
        """Two different items can come from the same words, as when one firm has two roles."""
        one, another = self.items[number], self.items[other]
        written = [value for value in one.values.values() if self._find(value)]
        return one.facts != another.facts and not any(map(self._is_written_each_time, written))

    def _beside(self, item: ListItem, place: Span, overlap: Span) -> dict[str, int]:
        """How often the overlap has each value on an item's line. It may start inside that line, and lack some."""
        line, found = self._line_of(place), {}
        for value in filter(self._is_written_each_time, item.values.values()):
            if line in map(self._line_of, places := self._find(value)):
                found[str(value)] = sum(overlap[0] <= start and end <= overlap[1] for start, end in places)
        return found

    def _is_written_each_time(self, value: Any) -> bool:
        """A value from a heading is written once for many items."""
        return len(self._find(value)) >= self._uses[str(value)]

    @cached_property
    def _places(self) -> dict[Hashable, list[Span]]:
        """Where items take a line each, a line that lacks one of an item's values is a mere mention of it."""
        distinct = {item.facts: item for item in self.items}
        anywhere: dict[Hashable, list[Span]] = {facts: self._anchors(item) for facts, item in distinct.items()}
        on_one_line: dict[Hashable, list[Span]] = {}
        for facts, item in distinct.items():
            lines = [set(map(self._line_of, places)) for places in map(self._find, item.values.values()) if places]
            shared = set.intersection(*lines) if lines else set()
            if len(places := [each for each in anywhere[facts] if self._line_of(each) in shared]) >= self._alike[facts]:
                on_one_line[facts] = places
        return {**anywhere, **(on_one_line if len(on_one_line) >= _MOSTLY * len(distinct) else {})}

    def _anchors(self, item: ListItem) -> list[Span]:
        """The places of the value that tells the item apart best."""

        def worth(value: Any) -> tuple[bool, bool, int]:
            return self._is_written_each_time(value), any(map(str.isalpha, str(value))), len(str(value))

        written = [value for value in item.values.values() if self._find(value)]
        return self._find(max(written, key=worth)) if written else []

    def _find(self, value: Any) -> list[Span]:
        if (key := repr(value)) not in self._found:
            spans = () if isinstance(value, bool) else self._index.find(value)
            self._found[key] = [(start + self._offset, end + self._offset) for start, end in spans]
        return self._found[key]

    def _line_of(self, place: Span) -> int:
        return bisect(self._line_ends, place[0])


def seen_twice(earlier: PartItems, later: PartItems, overlap: Span) -> dict[int, int]:
    """For each item of the later part that the earlier part gave too, that earlier item. Both by position."""
    tail, unplaced_tail = earlier.in_overlap(overlap, from_the_end=True)
    head, unplaced_head = later.in_overlap(overlap, from_the_end=False)
    pairs: dict[int, int] = {}

    def pair(news: Sequence[int], olds: Sequence[int], is_same: Callable[[int, int], bool]) -> None:
        for new in (each for each in news if each not in pairs):
            free = (old for old in olds if old not in pairs.values())
            if (old := next((each for each in free if is_same(each, new)), None)) is not None:
                pairs[new] = old

    def facts(side: PartItems, number: int) -> frozenset[Any]:
        return side.items[number].facts

    def is_named_at(side: PartItems, number: int) -> bool:
        return any(any(map(str.isalpha, str(value))) for value in side.items[number].values.values())

    pair(list(head), list(tail), lambda old, new: facts(earlier, old) == facts(later, new))
    pair(list(head), list(tail), lambda old, new: earlier.items[old].agrees_with(later.items[new]))
    # The two parts read the same words differently.
    pair(list(head), list(tail), lambda old, new: _intersect(tail[old], head[new]) and is_named_at(later, new))
    # An item of several lines can reach into the overlap from either side, so that the other part sees a piece of it.
    before = [each for each in [min(tail, default=len(earlier.items)) - 1] if each >= 0]
    after = [each for each in [max(head, default=-1) + 1] if each < len(later.items)]
    pair(list(head)[:1], before, lambda old, new: facts(later, new) < facts(earlier, old))
    pair(after, list(tail)[-1:], lambda old, new: facts(earlier, old) < facts(later, new))
    # Items that the text does not show, such as nulls, are the same if they have the same place among those it does.
    if len(shifts := {old - new for new, old in pairs.items()}) == 1:
        shift = shifts.pop()
        beside = {new: new + shift for new in unplaced_head if new + shift in unplaced_tail}
        return {new: old for new, old in beside.items() if facts(earlier, old) == facts(later, new)} | pairs
    # With nothing to go by in the text, items are the same where one list's end is the other's start.
    for count in range(min(len(unplaced_tail), len(unplaced_head)), 0, -1):
        edge = dict(zip(unplaced_head[:count], unplaced_tail[-count:], strict=True))
        if all(facts(earlier, old) == facts(later, new) for new, old in edge.items()):
            return edge | pairs
    return pairs


def _intersect(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
