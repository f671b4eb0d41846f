"""What a record's answers leave over: the stretches of its text that look like list items, and gave none.

A model's word stands that a stretch has no item, once it has been asked about little else and has found none at all.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from extract.grounding import GAP
from extract.planning.excerpts import headings_above, joined, room_for_headings
from extract.planning.likeness import Likeness
from extract.planning.merge import JoinedList, Merged
from extract.planning.placing import Entry, Placement, Reading
from extract.records import FieldPath, Problem, Span
from extract.tasks import Scope
from extract.text import context_length, excerpt

# A scope is part of a key in the database, which has to stay short.
_MOST_STRETCHES = 100
MOST_TIMES_ASKED = 10
# An answer with this many items and as many like lines after them is taken to be all that its model gives at once.
_FEWEST_OF_A_FULL_ANSWER = 20
_SHORTEST_TAIL = 10
_FEWEST_IN_A_QUESTION = 5
_PLACES_OF_A_REPEAT = 3
_ROOM_FOR_A_REPEAT = 2000


class Piece(NamedTuple):
    """A stretch of the text that may hold one item of the list at `path`. `unit` is where its anchor would start."""

    span: Span
    unit: int
    path: FieldPath
    # The lines before it from which the item would take values.
    headings: tuple[Span, ...] = ()


class Leftovers:
    def __init__(self, merged: Merged) -> None:
        self._merged = merged
        self._text = merged.text
        # The lines of the mail that a document came with are never the document's items.
        self._own_start = context_length(merged.text)
        self._lists = [listed for path, found in merged.lists.items() for listed in _placed_lists(path, found)]
        self._follow_ups = [reading for reading in merged.readings if reading.scope.stretches]
        self._fruitful = {reading for listed in self._lists for reading in listed.finders}

    @cached_property
    def pieces(self) -> list[Piece]:
        """What there is to ask about next, in the text's order."""
        pieces = self._like_pieces or self._after_early_stops() or self._half_seen_items()
        return sorted(piece for piece in set(pieces) if piece.unit >= self._own_start)

    def is_hopeless(self) -> bool:
        """Whether some piece has been asked about so often that the model will not get to it."""
        starts = [piece.unit for piece in self.pieces]
        times = Counter(
            number
            for reading in self._follow_ups
            for span in reading.scope.stretches
            for number in range(bisect_left(starts, span[0]), bisect_left(starts, span[1]))
        )
        return max(times.values(), default=0) >= MOST_TIMES_ASKED

    def questions(self, size: int, *, all_at_once: bool) -> list[Scope]:
        """Pack the pieces into questions of at most `size` characters each."""
        most = self._most_in_an_answer()
        for_headings = 0 if any(listed.spent_on_headings for listed in self._lists) else room_for_headings(size)
        new_question = partial(_Question, self._text, size, for_headings)
        questions = [new_question()]
        for piece in self.pieces:
            if questions[-1].pieces == most or not questions[-1].takes(piece):
                questions.append(new_question())
                questions[-1].takes(piece)
        scopes = [question.scope for question in questions]
        # A model may want none of those lines, which one question is enough to show.
        return scopes[:1] if most and not (self._follow_ups or all_at_once) else scopes

    @cached_property
    def _like_pieces(self) -> list[Piece]:
        pieces = []
        has_items = any(listed.placement.placed for listed in self._lists)
        for listed in self._lists:
            likeness = listed.likeness
            is_empty = not (has_items or listed.placement.entries) and listed.is_of_models
            like = list(likeness.table_rows()) if is_empty else likeness.unclaimed
            like = [unit for unit in like if listed.placement.units.spans[unit][0] >= self._own_start]
            if like := [unit for unit in like if not listed.is_a_mention(unit)]:
                taken, bounds = self._taken(listed), {*like, *map(listed.placement.unit_of, listed.placement.placed)}
                pieces += [listed.piece_at(unit, bounds) for unit in like if unit not in taken]
        return pieces

    def _taken(self, listed: "_PlacedList") -> set[int]:
        """Return the units that another list or a single value has, or in which the model has found nothing."""
        found_none = (reading for reading in self._follow_ups if reading not in self._fruitful)
        spans = [span for reading in found_none if not listed.ignored(reading) for span in reading.scope.stretches]
        for other in self._lists:
            if other is not listed and other.depth == listed.depth and other.is_of_models:
                spans += [entry.place for entry in other.placement.placed if entry.place]
        for given in self._merged.single_values:
            spans += places if len(places := given.reading.find(given.value)) == 1 else []
        return {unit for span in spans for unit in listed.placement.units.under(span)}

    def _after_early_stops(self) -> list[Piece]:
        """Return the text after each early stop. The model has not read it, so its items need not be like others."""
        pieces = []
        for listed in (listed for listed in self._lists if listed.finders):
            units, taken = listed.placement.units, self._taken(listed)
            tails = {
                unit
                for reading, (_, last) in self._early_stops(listed).items()
                for start, end in reading.excerpt.own
                if end > last
                for unit in units.under((max(start, last), end))
            }
            run: list[int] = []
            for unit in [*sorted(tails - taken - listed.likeness.claimed), -1]:
                if run and unit != run[-1] + 1:
                    if len(run) > listed.likeness.reach or (listed.likeness.is_a_table and not listed.is_of_models):
                        pieces += [Piece(units.spans[line], units.spans[line][0], listed.path) for line in run]
                    run = []
                run.append(unit)
        return pieces

    def _early_stops(self, listed: "_PlacedList") -> dict[Reading, tuple[int, int]]:
        """Return the readings that missed mostly what follows their last item, with its number and its place."""
        given: dict[Reading, set[int]] = {}
        for entry in listed.placement.placed:
            given.setdefault(entry.reading, set()).add(entry.place[0] if entry.place else 0)
        open_units = (piece.unit for piece in self._like_pieces if piece.path == listed.path)
        starts = sorted({*open_units}.union(*given.values()))
        stops = {}
        for reading, own in given.items():
            spans = reading.excerpt.own
            shown = (starts[bisect_left(starts, start) : bisect_left(starts, end)] for start, end in spans)
            left, last = [start for stretch in shown for start in stretch if start not in own], max(own)
            tail = sum(start > last for start in left)
            if tail > max(len(left) - tail, 1) and (tail >= _SHORTEST_TAIL or not reading.scope.stretches):
                stops[reading] = len(own), last
        return stops

    def _most_in_an_answer(self) -> int | None:
        """Return how many items the model gives before it stops, if it has shown that."""
        if not self._like_pieces or (self._follow_ups and self._follow_ups[-1] not in self._fruitful):
            return None
        counts = [
            count
            for listed in self._lists
            for reading, (count, _) in self._early_stops(listed).items()
            if count >= _FEWEST_OF_A_FULL_ANSWER or reading.scope.stretches
        ]
        return max(*counts, _FEWEST_IN_A_QUESTION) if counts else None

    def _half_seen_items(self) -> list[Piece]:
        """Return the items that a cut between two parts has divided, or has taken a heading from."""
        cuts = [part.new_from for reading in self._merged.readings if (part := reading.scope.part) and part.new_from]
        seen = [span for reading in self._merged.readings for span in reading.excerpt.own]
        pieces = []
        for listed in (listed for listed in self._lists if listed.is_of_models and self._merged.readings[1:]):
            beside_a_cut = set(listed.beside(cuts))
            for unit, entries in listed.anchors.items():
                piece = listed.piece_at(unit, listed.anchors)
                (start, end), given = piece.span, {path for entry in entries for path in entry.values}
                is_divided = unit in beside_a_cut and not any(first <= start and end <= last for first, last in seen)
                # A row of a table goes on in the next line only if that has a value for it.
                is_divided &= not listed.likeness.is_a_table or listed.lacks_a_field(given)
                lacks_a_heading = any(
                    path not in given and not any(entry.reading.excerpt.has(heading) for entry in entries)
                    for path, heading in listed.likeness.headings_of(unit).items()
                )
                is_partial = (is_divided or lacks_a_heading) and not self._was_asked_about(piece, entries)
                if is_partial or self._was_only_a_heading(listed, piece, entries):
                    pieces.append(piece)
        return pieces

    def _was_only_a_heading(self, listed: "_PlacedList", piece: Piece, entries: Sequence[Entry]) -> bool:
        """Whether an item was given only from one of its lines, shown above others, and no answer has come to it."""
        first, *others = (entry.reading for entry in entries)
        if not first.excerpt.is_in_a_heading(piece.unit):
            return False
        # What a heading gives is not added to an item that is known.
        givers = [first, *(reading for reading in others if not reading.excerpt.is_in_a_heading(piece.unit))]
        if any(not giver.scope.stretches or giver.excerpt.has((piece.unit, piece.span[1])) for giver in givers):
            return False
        later = self._follow_ups[self._follow_ups.index(first) + 1 :]
        shown = (reading for reading in later if not reading.excerpt.is_in_a_heading(piece.unit))
        return all(listed.stopped_before(reading, piece.unit) for reading in shown)

    def _was_asked_about(self, piece: Piece, entries: Sequence[Entry]) -> bool:
        """Whether a question other than the one that first gave the item has shown it."""
        others = (reading for reading in self._follow_ups if reading is not entries[0].reading)
        return any(not reading.excerpt.is_in_a_heading(piece.unit) for reading in others)


class _PlacedList:
    """One list of the schema, with its items placed. `path` is the outermost list's, and `depth` is how far in."""

    def __init__(self, path: FieldPath, depth: int, placement: Placement, has_repeats: bool | None) -> None:
        self.path = path
        self.depth = depth
        self.placement = placement
        self._has_repeats = has_repeats
        self.likeness = Likeness(placement)
        self.is_of_models = any(node.fields for node in placement.types.nodes)

    def is_a_mention(self, unit: int) -> bool:
        """Whether the unit only says again what an item says, in a list that has no item twice."""
        if unit not in self.placement.spare or self._has_repeats:
            return False
        return self._has_repeats is False or self.likeness.claimed.isdisjoint((unit - 1, unit + 1))

    def ignored(self, reading: Reading) -> bool:
        """Whether the model answered like lines with items from elsewhere, and so did not judge them."""
        if reading in self.spent_on_headings:
            return True
        if reading not in self.placement.off_topic:
            return False
        like = self.likeness.unclaimed
        shown = map(self.placement.units.under, reading.scope.stretches)
        return sum(bisect_left(like, units.stop) - bisect_left(like, units.start) for units in shown) >= _SHORTEST_TAIL

    @cached_property
    def spent_on_headings(self) -> set[Reading]:
        """The readings that gave rows from their headings: several, and half as many as the longest answer has."""
        own = [(entry.reading, entry.place[0]) for entry in self.placement.entries if entry.place and not entry.inner]
        most = max(Counter(reading for reading, _ in own).values(), default=0)
        in_headings = Counter(reading for reading, start in own if reading.excerpt.is_in_a_heading(start))
        return {reading for reading, count in in_headings.items() if count > 1 and 2 * count >= most}

    @cached_property
    def finders(self) -> set[Reading]:
        """The readings of stretches that gave an item which no earlier reading had."""
        known, finders = set[object](), set()
        for entry in self.placement.placed:
            assert entry.place
            key = entry.facts if self._has_repeats is False else entry.place
            if key not in known and entry.reading.scope.stretches and self.placement.owns_its_place(entry):
                finders |= set() if entry.reading.excerpt.is_in_a_heading(entry.place[0]) else {entry.reading}
            known.add(key)
        return finders

    @cached_property
    def anchors(self) -> dict[int, list[Entry]]:
        """The units that items stand on, each with its item as every reading gave it."""
        by_unit: dict[int, list[Entry]] = {}
        for entry in filter(self.placement.owns_its_place, self.placement.placed):
            if not entry.inner or self._has_only_short_lists:
                by_unit.setdefault(self.placement.unit_of(entry), []).append(entry)
        return by_unit

    @cached_property
    def _has_only_short_lists(self) -> bool:
        """Whether no item has a list of models in it. Such an item is a section, which may go on for many parts."""
        return not any(node.fields for inner in self.placement.inner.values() for node in inner.types.nodes)

    def stopped_before(self, reading: Reading, offset: int) -> bool:
        """Whether a reading gave as many items as a model may stop at, and all from before this place."""
        starts = [entry.place[0] for entry in self.placement.placed if entry.reading is reading and entry.place]
        return len(starts) >= _FEWEST_OF_A_FULL_ANSWER and max(starts) < offset

    def piece_at(self, unit: int, of_other_items: Container[int]) -> Piece:
        span, start = self.likeness.extent(unit, of_other_items), self.placement.units.spans[unit][0]
        return Piece(span, start, self.path, tuple(sorted(set(self.likeness.headings_of(unit).values()))))

    def beside(self, cuts: Sequence[int]) -> Iterator[int]:
        """Yield the units of the last item before each cut and of the first after it."""
        units = sorted(self.anchors)
        for cut in cuts:
            after = bisect_left(units, self.placement.units.under((cut, cut + 1)).start)
            yield from units[max(after - 1, 0) : after + 1]

    def lacks_a_field(self, given: Iterable[FieldPath]) -> bool:
        named = {path[0] for path in given if path}
        return any(member.name not in named for node in self.placement.types.nodes for member in node.fields)


def _placed_lists(path: FieldPath, found: JoinedList) -> Iterator[_PlacedList]:
    waiting = [(0, found.placement, found.has_repeats)]
    for depth, placement, has_repeats in waiting:
        listed = _PlacedList(path, depth, placement, has_repeats)
        # A choice is not written as it is given, and an item's own few tags are no list that a model gives up on.
        if listed.is_of_models or not (depth or placement.types.choices):
            yield listed
        waiting += [(depth + 1, inner, inner.has_repeats or None) for inner in placement.inner.values()]


def question_about_repeats(found: JoinedList, size: int) -> Scope:
    """Make a question that shows an item in several of its places, so that one answer has it once or each time."""
    placement, likeness = found.placement, Likeness(found.placement)
    anchors = {*map(placement.unit_of, placement.placed), *likeness.unclaimed}
    units = [placement.unit_of(item.fullest) for item in max(found.unsure, key=len) if item.fullest.place]
    units, room = units[: _PLACES_OF_A_REPEAT if size > _ROOM_FOR_A_REPEAT else 2], room_for_headings(size // 2)
    pieces = (Piece(likeness.extent(unit, anchors), placement.units.spans[unit][0], ()) for unit in units)
    spans = (_within(placement.text, piece, (size - room) // len(units) - len(GAP)) for piece in pieces)
    return Scope(stretches=tuple(joined(spans, placement.text)), is_about_repeats=True, headings=room // len(units))


def problem_of_a_repeat(path: FieldPath, found: JoinedList) -> Problem:
    """Tell a reviewer of an item that no model has said to be there once or several times."""
    entry, times = found.unsure[0][0].fullest, len(found.unsure[0])
    shown = excerpt(str(entry.values[entry.anchor]), 60)
    message = f'has "{shown}" from {times} places in the text, which may all be one item. Keep it once or each time'
    return Problem(message, path, entry.place)


def _around(text: str, place: Span, margin: int) -> Span:
    """Widen a place by a margin, to whole lines where they fit in it, and else to whole words."""
    start, end = max(place[0] - margin, 0), min(place[1] + margin, len(text))
    before = next((at for mark in "\n " if (at := text.find(mark, start, place[0])) >= 0), start - 1)
    after = next((at for mark in "\n " if (at := text.rfind(mark, place[1], end)) >= 0), end)
    return before + 1 if start else 0, after if end < len(text) else end


class _Question:
    def __init__(self, text: str, size: int, for_headings: int) -> None:
        self._text = text
        self._size = self._left = size
        self._for_headings = for_headings
        self._stretches: list[Span] = []
        self._headings: set[Span] = set()
        self.pieces = 0

    @property
    def scope(self) -> Scope:
        return Scope(stretches=tuple(self._stretches), headings=self._for_headings)

    def takes(self, piece: Piece) -> bool:
        """Add the piece, unless the question is full."""
        text, room = self._text, self._size - self._for_headings - len(GAP)
        sources = piece.headings if 2 * _length(piece.headings) <= room else ()
        stretches = joined([*self._stretches, *sources, _within(text, piece, room - _length(sources))], text)
        starts = {start for start, _ in self._stretches}
        new = (span for span in stretches if span[0] not in starts or span == stretches[-1])
        headings = {line for span in new for line in headings_above(text, span, self._for_headings)} - self._headings
        added = _length(stretches) - _length(self._stretches) + _length(headings)
        if self.pieces and (added > self._left or len(stretches) > _MOST_STRETCHES):
            return False
        self._stretches, self._left, self.pieces = stretches, self._left - added, self.pieces + 1
        self._headings |= headings
        return True


def _length(spans: Iterable[Span]) -> int:
    return sum(end - start + len(GAP) for start, end in spans)


def _within(text: str, piece: Piece, room: int) -> Span:
    """Shorten a piece to `room` characters, by what is farthest from its anchor."""
    start, end = piece.span
    if end - start <= room:
        return start, end
    if piece.unit - start > room // 2:
        start = _around(text, (piece.unit, piece.unit), room // 2)[0]
    return start, max(_around(text, (start, piece.unit + 1), start + room - piece.unit - 1)[1], piece.unit + 1)
