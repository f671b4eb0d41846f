"""Joining the lists that a record's readings gave, so that each item of the text is there once."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from extract.planning.placing import Entry, Placement, is_empty
from extract.records import FieldPath


@dataclass(eq=False)
class Item:
    """One item of a joined list."""

    # The item's offset in the text.
    position: int
    # The item as each reading gave it.
    entries: list[Entry] = field(default_factory=list)
    inner: defaultdict[FieldPath, list[Entry]] = field(default_factory=lambda: defaultdict(list))

    @property
    def fullest(self) -> Entry:
        return max(self.entries, key=lambda entry: len(entry.values))

    def take(self, other: "Item") -> None:
        self.entries += other.entries
        for path, entries in other.inner.items():
            self.inner[path] += entries

    def value(self, placement: Placement) -> Any:
        value = self.entries[0].given.value
        if len(self.entries) == 1 and self.inner == self.entries[0].inner:
            return value
        for entry in self.entries[1:]:
            value = _fuller(value, entry.given.value)
        for path, entries in self.inner.items():
            inner = placement.inner[path]
            value = _with(value, path, [item.value(inner) for item in join(entries, inner)])
        return value


def join(entries: Sequence[Entry], placement: Placement) -> list[Item]:
    """Join entries into one list, in the text's order. They come by reading: the parts in order, then stretches."""
    joiner = _Joiner(placement)
    for _, of_one_reading in groupby(entries, lambda entry: entry.reading):
        joiner.add(list(of_one_reading))
    return joiner.finish()


def repeated(items: Sequence[Item]) -> list[list[Item]]:
    """Return the groups of items that say the same, or of which one says a little more."""
    # Items are grouped by anchor, by the fields that they have, and by value, so that few have to be compared.
    groups: defaultdict[Any, defaultdict[Any, dict[Any, list[Item]]]] = defaultdict(lambda: defaultdict(dict))
    found = []
    for item in (item for item in items if item.fullest.values):
        entry, fields = item.fullest, frozenset(item.fullest.values)
        alike = groups[dict(entry.facts)[entry.anchor] if entry.place else entry.facts]
        equal = alike[fields]
        others = (group for by_facts in alike.values() if by_facts is not equal for group in by_facts.values())
        agreeing = (group for group in others if group[0].fullest.agrees_with(entry))
        if same := equal.get(entry.facts) or next(agreeing, None):
            same.append(item)
        else:
            found.append(equal.setdefault(entry.facts, [item]))
    return [group for group in found if len(group) > 1]


class _Joiner:
    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._items: list[Item] = []
        self._by_place: defaultdict[int, list[Item]] = defaultdict(list)
        # The entries that the last part gave, each with the item that it became.
        self._before: list[tuple[Entry, Item]] = []
        # Inner items that go to whichever item they stand under.
        self._loose: list[tuple[FieldPath, Entry]] = []

    def add(self, entries: list[Entry]) -> None:
        scope = entries[0].reading.scope
        pairs = self._in_the_same_place(entries)
        if scope.stretches:
            pairs = self._known_already(entries) | pairs
        elif scope.part and self._before:
            pairs = self._at_the_edge(entries, pairs) | pairs
        position, added = scope.part.new_from if scope.part else scope.spans[0][0] if scope.spans else 0, []
        for entry in entries:
            item = pairs.get(entry)
            is_a_heading = bool(entry.place and entry.reading.excerpt.is_in_a_heading(entry.place[0]))
            inner = {path: list(members) for path, members in entry.inner.items()}
            if scope.stretches:
                # One heading can stand over stretches from many places, so its model cannot know whose they are.
                self._loose += [(path, member) for path, members in inner.items() for member in members if member.place]
                inner = {path: [member for member in members if not member.place] for path, members in inner.items()}
                if item is None and entry.inner and self._is_no_new_section(entry):
                    continue
            if item is None:
                item = Item(entry.place[0] if entry.place else position)
                self._items.append(item)
            elif is_a_heading and not entry.inner:
                continue
            item.take(Item(0, [entry], defaultdict(list, inner)))
            if entry.place and item not in self._by_place[entry.place[0]]:
                self._by_place[entry.place[0]].append(item)
            position = item.position
            added.append((entry, item))
        self._before = added

    def _is_no_new_section(self, entry: Entry) -> bool:
        """Whether an entry only repeats a title. One above stretches is a new section, unless a known one spans it."""
        if not entry.place:
            return bool(self._items)
        start = entry.place[0]
        if not entry.reading.excerpt.is_in_a_heading(start):
            return False
        earlier = (item for item in self._items if item.position < start)
        members = (member for item in earlier for members in item.inner.values() for member in members)
        return not any(entry.inner.values()) or any(member.place and member.place[0] > start for member in members)

    def finish(self) -> list[Item]:
        in_order = sorted(self._items, key=lambda item: item.position)
        positions = [item.position for item in in_order]
        for path, entry in self._loose:
            assert entry.place
            in_order[max(bisect_right(positions, entry.place[0]) - 1, 0)].inner[path].append(entry)
        readings = {item.entries[0].reading for item in self._items}
        # An order that one reading chose may be the one that the schema asks for.
        return in_order if len(readings) > 1 else self._items

    def _in_the_same_place(self, entries: list[Entry]) -> dict[Entry, Item]:
        tests: list[Callable[[Entry, Entry], bool]] = [
            lambda new, old: new.facts == old.facts,
            Entry.agrees_with,
            # Two readings can make different things of the same words.
            lambda new, old: self._placement.owns_its_place(new),
        ]
        pairs: dict[Entry, Item] = {}
        paired: set[Item] = set()
        for is_same in tests:
            for entry in (entry for entry in entries if entry not in pairs):
                there = self._by_place.get(entry.place[0], ()) if entry.place else ()
                if item := next((old for old in there if old not in paired and is_same(entry, old.fullest)), None):
                    pairs[entry] = item
                    paired.add(item)
        return pairs

    def _known_already(self, entries: list[Entry]) -> dict[Entry, Item]:
        """Pair each entry that is only a piece of a known item with that item. Stretches can show such pieces."""
        pieces = (entry for entry in entries if not entry.place or entry.anchor != self._placement.anchor)
        pairs = {}
        for entry in (entry for entry in pieces if not entry.inner):
            wholes = (item for item in self._items if entry.facts <= item.fullest.facts)
            if item := next((old for old in wholes if not entry.place or entry.facts < old.fullest.facts), None):
                pairs[entry] = item
        return pairs

    def _at_the_edge(self, entries: list[Entry], pairs: dict[Entry, Item]) -> dict[Entry, Item]:
        """Pair the entries that a part shares with the one before it, though no place shows that."""
        earlier, items = zip(*self._before, strict=True)
        numbers = {item: number for number, item in enumerate(items)}
        shifts = {numbers[pairs[new]] - number for number, new in enumerate(entries) if pairs.get(new) in numbers}
        part, last_part = entries[0].reading.scope.part, earlier[0].reading.scope.part
        if not shifts and part and last_part and part.start < last_part.end:
            # With nothing to go by in the text, items are the same where one list's end is the other's start.
            fitting = (at for at in range(len(earlier)) if _are_alike_and_unplaced(earlier[at:], entries))
            shifts = set(islice(fitting, 1))
        found = {}
        if len(shifts) == 1:
            for number, new in enumerate(entries, min(shifts)):
                if 0 <= number < len(earlier) and _are_alike_and_unplaced([earlier[number]], [new]):
                    found[new] = items[number]
        before = min((numbers[item] for item in (found | pairs).values() if item in numbers), default=len(items)) - 1
        if before >= 0 and entries[0] not in found and self._goes_on(items[before].fullest, entries[0]):
            found[entries[0]] = items[before]
        return found

    def _goes_on(self, last: Entry, first: Entry) -> bool:
        """Whether a part starts inside an item, such as a section with its lines, and so gives only the rest of it."""
        model, anchor = self._placement.types.only, self._placement.anchor
        if not (model and isinstance(last.given.value, dict) and isinstance(first.given.value, dict)):
            return False
        if last.contradicts(first) or not (last.values or first.values):
            return False
        is_under_a_heading = bool(first.place and first.reading.excerpt.is_in_a_heading(first.place[0]))
        if first.inner and (is_under_a_heading or not first.place or first.anchor != anchor):
            return True
        if last.facts.isdisjoint(first.facts):
            required = [member.name for member in model.fields if member.required and not member.union.nullable]
            return any(first.given.value.get(name) is None for name in required)
        pieces = sorted((last, first), key=lambda entry: len(entry.values))
        return anchor not in pieces[0].values and pieces[0].facts < pieces[1].facts


def _are_alike_and_unplaced(earlier: Sequence[Entry], later: Sequence[Entry]) -> bool:
    alike = (old.facts == new.facts and not (old.place or new.place) for old, new in zip(earlier, later, strict=False))
    return len(earlier) <= len(later) and all(alike)


def _fuller(old: Any, new: Any) -> Any:
    """Unite two readings of one value. The edge of a part can only cut a value short, so the longer one stands."""
    if is_empty(old) or is_empty(new):
        return new if is_empty(old) and new is not None else old
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _fuller(old.get(key), new.get(key)) for key in old | new}
    return max(new, old, key=lambda value: len(str(value)))


def _with(value: Any, path: FieldPath, member: Any) -> Any:
    """Return a copy of an object, with another member at `path`."""
    known = value if isinstance(value, dict) else {}
    return known | {path[0]: _with(known.get(path[0]), path[1:], member)} if path else member
