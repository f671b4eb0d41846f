"""Which items of two lists are the same, going by what and where each is, and never by its position."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from extract.records import Place, Span

# Comparing more pairs than this one by one would take longer than asking the model did.
_MOST_PAIRS = 250_000


class Match(NamedTuple):
    """The earlier item that a new one is."""

    number: int
    # Whether its own words are as they were, so that what a person decided about it still holds.
    is_unchanged: bool


def matched(old: Mapping[int, Place], new: Mapping[int, Place]) -> dict[int, Match]:
    """Return, by its key, the match of each new item that has one. The order in which either side is given is ignored.

    The surest signs go first: the same lines and values, then the same lines, the same values, and most of them.
    """
    pairing = _Pairing(old, new)
    pairing.in_groups(lambda place: (place.words, place.values, place.before))
    pairing.in_groups(lambda place: (place.words, place.values))
    pairing.on_the_same_lines()
    pairing.in_groups(lambda place: place.values, is_sure=False)
    # One of several equal items has come or gone, and nothing tells which.
    pairing.in_groups(lambda place: place.values, is_sure=False, of_any_size=True)
    pairing.with_most_values(lambda place: place.before)
    pairing.with_most_values(lambda place: place.after)
    return pairing.matches


class _Pairing:
    def __init__(self, old: Mapping[int, Place], new: Mapping[int, Place]) -> None:
        self._all = old, new
        # The items that have no match yet, in the text's order.
        self._old, self._new = (
            dict(sorted(side.items(), key=lambda item: item[1].span or (0, 0))) for side in self._all
        )
        self.matches: dict[int, Match] = {}

    def in_groups(self, key: Callable[[Place], Hashable], *, is_sure: bool = True, of_any_size: bool = False) -> None:
        """Pair the items that have the same key, in the text's order, where both sides have as many of them."""
        for old, new in self._groups(key):
            if of_any_size or len(old) == len(new):
                for number, index in zip(old, new, strict=False):
                    self._pair(number, index, is_sure=is_sure)

    def on_the_same_lines(self) -> None:
        """Pair the items that a model has read otherwise from the same lines, if no other item is on those."""
        crowded = [_on_shared_lines(side) for side in self._all]
        for key in (lambda place: (place.words, place.before), lambda place: place.words):
            for old, new in self._groups(key):
                for number, index in zip(old, new, strict=True) if len(old) == len(new) else ():
                    is_alone = number not in crowded[0] and index not in crowded[1]
                    if is_alone and self._old[number].quoted & self._new[index].quoted:
                        self._pair(number, index, is_sure=True)

    def with_most_values(self, neighbour: Callable[[Place], Hashable]) -> None:
        """Pair the items beside the same line that share most of their values, and as many with no other."""
        for old, new in self._groups(neighbour):
            if len(old) * len(new) > _MOST_PAIRS:
                continue
            shared = {
                (number, index): _likeness(self._old[number], self._new[index]) for number in old for index in new
            }
            for number in old:
                index = _only_best((index, shared[number, index]) for index in new)
                if index is not None and _only_best((other, shared[other, index]) for other in old) == number:
                    self._pair(number, index, is_sure=False)

    def _groups(self, key: Callable[[Place], Hashable]) -> list[tuple[list[int], list[int]]]:
        groups = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], []))
        for side, items in enumerate((self._old, self._new)):
            for item, place in items.items():
                groups[key(place)][side].append(item)
        return [group for group in groups.values() if all(group)]

    def _pair(self, number: int, index: int, *, is_sure: bool) -> None:
        old, new = self._old.pop(number), self._new.pop(index)
        # A new value from elsewhere in the text, such as a heading, may be what has changed.
        self.matches[index] = Match(number, is_sure and bool(new.span) and new.unquoted <= old.values)


def the_same_item(place: Place | None, others: Sequence[Place], given: Sequence[Place], shown: Span) -> int | None:
    """Return the position in `given` of the item that was asked for alone, if the model's answer has it.

    `others` are the record's other items. The model was `shown` the item's lines, and may have seen some of theirs.
    """
    mine = place.values if place else frozenset()
    span = place.span if place else None
    has_its_own_lines = bool(span) and not any(_overlap(other.span, span) for other in others)

    def is_another(found: Place) -> bool:
        # An equal line elsewhere is no rival for what stands on this item's own.
        is_here = has_its_own_lines and _overlap(found.span, span)
        rivals = (
            other for other in others if not (is_here and other.quoted <= found.quoted) or _overlap(other.span, shown)
        )
        return any(len(found.values & rival.values) > len(found.values & mine) for rival in rivals)

    scores = (
        (position, len(found.values & mine) + (span is None or _overlap(found.span, span)))
        for position, found in enumerate(given)
    )
    return _only_best(score for score in scores if score[1] and not is_another(given[score[0]]))


def _overlap(one: Span | None, other: Span | None) -> bool:
    return bool(one and other and one[0] < other[1] and other[0] < one[1])


def _likeness(one: Place, other: Place) -> int:
    """Count the values that two items share, or return 0 unless those are most of them and one is in the text."""
    shared = one.values & other.values
    is_telling = bool(shared & (one.quoted | other.quoted)) or not (one.span or other.span)
    return len(shared) if is_telling and 2 * len(shared) > min(len(one.values), len(other.values)) else 0


def _only_best(scores: Iterable[tuple[int, int]]) -> int | None:
    """Return the key with the highest score above 0, unless another has as much."""
    first, second, *_ = *sorted(scores, key=lambda score: -score[1]), (0, 0), (0, 0)
    return first[0] if first[1] > second[1] else None


def _on_shared_lines(places: Mapping[int, Place]) -> set[int]:
    by_span = defaultdict(list)
    for item, place in places.items():
        by_span[place.span].append(item)
    return {item for items in by_span.values() if len(items) > 1 for item in items}
