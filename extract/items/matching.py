"""Which items of two lists are the same, going by what and where each is, and never by its position."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from extract.records import Place, Span

# Comparing more pairs than this one by one would take longer than asking the model did.
_MOST_PAIRS = 250_000


class Match(NamedTuple):
    """The earlier item that a new one is."""

    number: int
    # Whether its own words are as they were, so that what a person decided about it still holds.
    is_unchanged: bool


def matched(old: Mapping[int, Place], new: Mapping[int, Place], dismissed: Collection[int] = ()) -> dict[int, Match]:
    """Return, by its key, the match of each new item that has one. The order in which either side is given is ignored.

    The surest signs go first. `dismissed` are the old items that a person has taken out.
    """
    pairing = _Pairing(old, new)
    # The lines beside them tell equal lines apart.
    for neighbour in (["before"], ["after"], []):
        pairing.with_the_same("words", "values", *neighbour)
    for neighbour in (["before"], ["after"], []):
        pairing.on_the_same_lines(*neighbour)
    # These have been reworded, or one of several equal items has come or gone, and nothing tells which.
    pairing.with_the_same("words", "values", is_sure=False)
    pairing.with_the_same("values", is_sure=False)
    pairing.on_the_same_lines(is_sure=False)
    pairing.with_most_values("before")
    pairing.with_most_values("after")
    pairing.prefer_twins_to(dismissed)
    return pairing.matches


class _Pairing:
    """Pairs old items, known by their numbers, with new ones, known by their keys. A sign is a field of `Place`."""

    def __init__(self, old: Mapping[int, Place], new: Mapping[int, Place]) -> None:
        self._old, self._new = old, new
        self._old_left, self._new_left = _in_the_texts_order(old), _in_the_texts_order(new)
        self._old_crowded, self._new_crowded = _on_shared_lines(old), _on_shared_lines(new)
        self.matches: dict[int, Match] = {}

    def with_the_same(self, *signs: str, is_sure: bool = True) -> None:
        """Pair the items that agree in these signs, in the text's order. To be sure, both sides need as many."""
        for numbers, keys in self._groups(*signs):
            for number, key in zip(numbers, keys, strict=False) if len(numbers) == len(keys) or not is_sure else ():
                self._pair(number, key, is_sure=is_sure)

    def on_the_same_lines(self, *signs: str, is_sure: bool = True) -> None:
        """Pair the items that a model has read otherwise from the same words, if no other item is on those."""
        for numbers, keys in self._groups("words", *signs):
            for number, key in zip(numbers, keys, strict=False) if len(numbers) == len(keys) or not is_sure else ():
                is_alone = number not in self._old_crowded and key not in self._new_crowded
                if is_alone and self._old[number].quoted & self._new[key].quoted:
                    self._pair(number, key, is_sure=is_sure)

    def with_most_values(self, neighbour: str) -> None:
        """Pair the items beside the same line that share most of their values, and as many with no other."""
        for numbers, keys in self._groups(neighbour):
            if len(numbers) * len(keys) > _MOST_PAIRS:
                continue
            shared = {(number, key): _likeness(self._old[number], self._new[key]) for number in numbers for key in keys}
            for number in numbers:
                key = _only_best((key, shared[number, key]) for key in keys)
                if key is not None and _only_best((other, shared[other, key]) for other in numbers) == number:
                    self._pair(number, key, is_sure=False)

    def prefer_twins_to(self, dismissed: Collection[int]) -> None:
        """Where a list has lost one of two equal items in one spot, let that be the one that a person dismissed.

        Otherwise the other would go too, and the table would have neither.
        """
        twins = defaultdict[frozenset[str], list[int]](list)
        for number, place in self._old_left.items():
            twins[place.values] += [number] * (number not in dismissed)
        for key, match in self.matches.items():
            theirs, new = twins[self._old[match.number].values], self._new[key]
            for number in theirs if match.number in dismissed else ():
                if (twin := self._old[number]).before == new.before or twin.after == new.after or not twin.span:
                    self.matches[key] = match._replace(number=number)
                    theirs.remove(number)
                    break

    def _groups(self, *signs: str) -> list[tuple[list[int], list[int]]]:
        """Return the old and the new items that have no match yet and agree in these signs, where there are both."""
        groups, signs_of = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], [])), attrgetter(*signs)
        for side, places in enumerate((self._old_left, self._new_left)):
            for item, place in places.items():
                groups[signs_of(place)][side].append(item)
        return [group for group in groups.values() if all(group)]

    def _pair(self, number: int, key: int, *, is_sure: bool) -> None:
        old, new = self._old_left.pop(number), self._new_left.pop(key)
        # A value from elsewhere in the text, such as a heading, may be what has changed. One that is only added or
        # dropped, as with a new field, is no sign of that.
        has_another_value = bool(old.unquoted - new.values and new.unquoted - old.values)
        self.matches[key] = Match(number, is_sure and bool(new.span) and not has_another_value)


def the_same_item(
    place: Place | None, others: Sequence[Place], given: Sequence[Place], shown: Span, *, is_corrected: bool
) -> int | None:
    """Return the position in `given` of the item that was asked for alone, if the model's answer has it.

    `others` are the record's other items. The model was `shown` the item's lines, and may have seen some of theirs.
    """
    mine, span = (place.values, place.span) if place else (frozenset[str](), None)
    has_its_own_lines = bool(span) and not any(_overlap(other.span, span) for other in others)
    is_unlisted = bool(place and not place.text_hash)

    def is_another(found: Place) -> bool:
        # With no lines that are surely the item's, only its values can keep a correction off some other item.
        if place and is_corrected and (is_unlisted or not span) and not _likeness(place, found):
            return True
        is_here = has_its_own_lines and _overlap(found.span, span)
        # An equal line that was not shown is no rival for what stands on this item's own.
        rivals = (
            other for other in others if not (is_here and other.quoted <= found.quoted) or _overlap(other.span, shown)
        )
        # A list has all the copies that the text has, so an item that it lacks loses a tie.
        return any(len(found.values & rival.values) + is_unlisted > len(found.values & mine) for rival in rivals)

    scores = (
        (position, len(found.values & mine) + (span is None or _overlap(found.span, span)))
        for position, found in enumerate(given)
    )
    return _only_best(score for score in scores if score[1] and not is_another(given[score[0]]))


def _overlap(one: Span | None, other: Span | None) -> bool:
    return bool(one and other and one[0] < other[1] and other[0] < one[1])


def _likeness(one: Place, other: Place) -> int:
    """Count the values that two items share, or return 0 unless those are most of them.

    A value that both have from outside their lines does not count, since a label or a currency fits many items.
    """
    if one.span and other.span and one.text_hash == other.text_hash and not _overlap(one.span, other.span):
        return 0
    labels = one.unquoted & other.unquoted if one.span or other.span else frozenset()
    mine, its = one.values - labels, other.values - labels
    return len(mine & its) if 2 * len(mine & its) > min(len(mine), len(its)) else 0


def _only_best(scores: Iterable[tuple[int, int]]) -> int | None:
    """Return the key with the highest score above 0, unless another has as much."""
    first, second, *_ = *sorted(scores, key=lambda score: -score[1]), (0, 0), (0, 0)
    return first[0] if first[1] > second[1] else None


def _in_the_texts_order(places: Mapping[int, Place]) -> dict[int, Place]:
    return dict(sorted(places.items(), key=lambda item: item[1].span or (0, 0)))


def _on_shared_lines(places: Mapping[int, Place]) -> set[int]:
    """Return the items that have their lines in common with another. An old one may be from any earlier text."""
    spots = {item: (place.text_hash, place.span, place.words) for item, place in places.items()}
    times = Counter(spots.values())
    return {item for item, spot in spots.items() if times[spot] > 1}
