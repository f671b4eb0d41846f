"""Choosing one place for each value of a row. The evidence table and the report share this rule."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import chain, filterfalse, islice
from typing import Any

from extract.grounding.candidates import MINUS_SIGNS, Candidates, Described, FieldContext, Stretches, is_small_number
from extract.grounding.folding import folded
from extract.grounding.locate import as_number, scalars_by_path
from extract.grounding.masking import SHORTEST_LIKENESS, is_shown_by
from extract.grounding.near import near_index
from extract.records import FieldPath, JsonObject, Span, without_positions
from extract.text import in_the_document, lazy_pattern

# How many places are looked at for one choice, so that time stays linear in a long list.
_MOST_TRIED = 50
# Distances are in characters. A line end or a comma between two places counts as many.
_NEAR = 200
_SEPARATORS = {"\n": 40, ";": 15, ", ": 15, ". ": 15}
_LABEL_REACH = 30
_LONG_TEXT = 3000
_NAME_WORD = lazy_pattern(r"[^\W\d_]{3,}")
_BEFORE, _AFTER = -1, 1


@dataclass(eq=False)
class _Value:
    path: FieldPath
    written: Any
    context: FieldContext
    # In the text's order: its places that stand clear, and those inside another field's longer value.
    clear: Sequence[Span]
    inner: Sequence[Span] = ()


@dataclass(eq=False)
class _Item:
    """A list's item. Its anchor is the place of its most telling value, and the others are looked for around that."""

    # By their paths inside the item.
    values: dict[FieldPath, _Value] = field(default_factory=dict)
    in_lists: list[_Value] = field(default_factory=list)
    anchor: Span | None = None
    # From the anchor before its own to the one after.
    stretch: Span = (0, 0)


class _AnsweredValues:
    """What the model answered for each stored value, which a validator may have changed since."""

    def __init__(self, answer: JsonObject, stored: Mapping[FieldPath, Any]) -> None:
        self._answered, self._stored = dict(scalars_by_path(answer)), stored
        self._fields = set(map(without_positions, self._answered))

    def has_field(self, path: FieldPath) -> bool:
        """Whether the model answered this field. It did not answer a default, or what the schema works out."""
        return without_positions(path) in self._fields

    def behind(self, path: FieldPath) -> Any:
        """Return the model's answer behind a stored value, or None where it is unknown or the stored value masks it.

        A validator may sort or filter a list, so an item's position proves nothing.
        """
        answered, field = self._answered.get(path), str(without_positions(path)[-1])
        if answered is None or not is_shown_by(answered, self._stored[path], field):
            return None
        is_known = all(item in self._items_in_place for item in _items_around(path))
        return answered if is_known or _are_alike(answered, self._stored[path]) else None

    @cached_property
    def _items_in_place(self) -> set[FieldPath]:
        """The items that are alone in their list, or that still have a value which no other item was given."""
        given = Counter(mark for path, value in self._answered.items() for _, mark in _marks(path, value))
        unchanged = ((path, now) for path, now in self._stored.items() if str(self._answered.get(path)) == str(now))
        recognised = {item for path, value in unchanged for item, mark in _marks(path, value) if given[mark] == 1}
        items = {item for path in (*self._answered, *self._stored) for item in _items_around(path)}
        lengths = Counter(item[:-1] for item in items)
        return recognised | {item for item in items if lengths[item[:-1]] == 1}


def chosen_places(
    values: Mapping[FieldPath, Any],
    text: str,
    answer: JsonObject | None = None,
    columns: Mapping[FieldPath, Described] | None = None,
) -> dict[FieldPath, Span]:
    """Return, by path, a place for each string, number, date or time in `values` that has one.

    `answer` is what was validated, and `columns` describes the fields.
    """
    return _Finder(text, columns or {}).chosen(_scalars(values), answer)


class PlacesOfItems:
    """Chooses places for the rows of one text, each of which is an item with its own lines among `spans`."""

    def __init__(self, text: str, spans: Sequence[Span], columns: Mapping[FieldPath, Described]) -> None:
        self._text, self._columns = text, columns
        self._elsewhere = _Finder(text, columns, outside=spans)

    def of(
        self, values: Mapping[FieldPath, Any], answer: JsonObject, span: Span | None, seen: Sequence[Span] = ()
    ) -> dict[FieldPath, Span]:
        """Return a row's places. On the pages that its model has `seen`, OCR may have misread a value."""
        stored = _scalars(values)
        places = self._exact(stored, answer, span)
        for path, given in scalars_by_path(answer) if seen else ():
            if path in stored and path not in places and self._is_a_copy(path, given, stored[path]):
                near = near_index(self._text).places(given)
                near = [place for place in near if any(start <= place[0] < end for start, end in seen)]
                # An item's own place is the last before the end of its lines.
                near = [place for place in near if not span or place[0] < span[1]][:: -1 if span else 1]
                if near:
                    places[path] = min(near, key={*places.values()}.__contains__)
        return places

    def _is_a_copy(self, path: FieldPath, given: Any, stored: Any) -> bool:
        """Whether a value is meant as the page has it. Some figure is near to any that was worked out."""
        field = without_positions(path)
        column = next(filter(None, (self._columns.get(field[:length]) for length in range(len(field), 0, -1))), None)
        is_of_words = any(map(str.isalpha, str(given)))
        # A value that a validator has changed may be masked, and must then not be quoted.
        is_unchanged = given == stored or (as_number(given) is not None and as_number(given) == as_number(stored))
        return bool(column and is_unchanged and (column.is_verbatim or (is_of_words and not column.is_choice)))

    def _exact(self, stored: dict[FieldPath, Any], answer: JsonObject, span: Span | None) -> dict[FieldPath, Span]:
        """Return places on the item's own lines, or else the nearest above that no item has, as in a heading."""
        if span is None:
            return self._elsewhere.chosen(stored, answer)
        own = _Finder(self._text[slice(*span)], self._columns).chosen(stored, answer)
        places = {path: (start + span[0], end + span[0]) for path, (start, end) in own.items()}
        rest = {path: value for path, value in stored.items() if path not in places}
        for value in self._elsewhere.found(rest, _AnsweredValues(answer, stored)) if rest else ():
            place = next(_from(value.clear, span[0], _BEFORE), None)
            # Far from its item, a small number needs a word of its field beside it.
            if place and (not is_small_number(value.written) or value.context.support(place)[0]):
                places[value.path] = place
        return places


def _scalars(values: Mapping[FieldPath, Any]) -> dict[FieldPath, Any]:
    return {path: member for above, value in values.items() for path, member in scalars_by_path(value, above)}


class _Finder:
    """Finds values in one text, and remembers their places. None is found in the stretches given as `outside`."""

    def __init__(self, text: str, columns: Mapping[FieldPath, Described], outside: Sequence[Span] = ()) -> None:
        self._text = text
        candidates, barred = Candidates(text), Stretches((start - 1, end + 1) for start, end in outside)

        @cache
        def context_of(field: FieldPath, is_in_a_list: bool) -> FieldContext:
            return FieldContext(text, field, columns.get(field), is_in_a_list=is_in_a_list)

        @lru_cache(maxsize=None, typed=True)
        def places_of(value: Any, context: FieldContext) -> list[Span]:
            """Return a value's places. Equal values share one list, unless their fields rule out different places."""
            places = in_the_document(candidates.of(value), text)
            return context.fitting(value, list(filterfalse(barred.surround, places)) if outside else places)

        self._context_of, self._places_of = context_of, places_of

    def chosen(self, stored: dict[FieldPath, Any], answer: JsonObject | None) -> dict[FieldPath, Span]:
        found = list(self.found(stored, None if answer is None else _AnsweredValues(answer, stored)))
        _set_inner_places_apart(found)
        choice = _Choice(self._text)
        # Lists go first, since an item's other values tell which of two equal amounts is its own.
        choice.place_lists(found, 0, 0)
        for value in found:
            if value.path == without_positions(value.path):
                choice.place_alone(value)
        return {path: choice.places[path] for path in stored if path in choice.places}

    def found(self, stored: dict[FieldPath, Any], answered: _AnsweredValues | None) -> Iterator[_Value]:
        places_of = self._places_of
        for path, value in stored.items():
            if answered and not answered.has_field(path) and is_small_number(value):
                continue
            context = self._context_of(field := without_positions(path), field != path)
            if places := places_of(value, context):
                yield _Value(path, value, context, places)
            elif answered and (given := answered.behind(path)) is not None and (places := places_of(given, context)):
                yield _Value(path, given, context, places)


def _set_inner_places_apart(values: Sequence[_Value]) -> None:
    distinct = {id(value.clear): value.clear for value in values}
    longer = Stretches(chain.from_iterable(distinct.values()))
    parted = {
        key: ([place for place in places if not longer.surround(place)], list(filter(longer.surround, places)))
        for key, places in distinct.items()
    }
    for value in values:
        value.clear, value.inner = parted[id(value.clear)]


class _Choice:
    def __init__(self, text: str) -> None:
        self._text = text
        self.places: dict[FieldPath, Span] = {}
        # The fields that have taken each place.
        self._taken: dict[Span, set[FieldPath]] = {}
        # By the first of some places, how many values in no list have chosen among them.
        self._turns = Counter[Span]()

    def place_alone(self, value: _Value) -> None:
        """Place a value that is in no list. Best is a free place, near its field's words, spelled as it is stored."""
        names = _NAME_WORD.findall(str(value.path[-1]).lower())
        # "Jurisdiction" stands before the courts' place, and the law's place is the better one.
        label_counts = names and value.clear[1:] and not value.context.is_about_the_law
        label = re.compile(rf"\b(?:{'|'.join(names)})\b\D*\Z", re.IGNORECASE) if label_counts else None

        def faults(place: Span) -> tuple[int, ...]:
            is_labelled = label and label.search(self._text, max(place[0] - _LABEL_REACH, 0), place[0])
            words, distance = value.context.support(place)
            return place in self._taken, not is_labelled, -words, *self._differences(value.written, place), distance

        places = value.clear or value.inner
        turn = self._turns[places[0]]
        self._turns[places[0]] += 1
        if turn >= _MOST_TRIED:
            # Thousands of a dict's keys can share one value. They mostly come in the text's order.
            places = places[turn - _MOST_TRIED : turn + _MOST_TRIED] or places[:1]
        best = min(places, key=faults) if places[1:] else places[0]
        # A long text has a small number many times over, and the first is no likelier than the others.
        is_a_guess = places[1:] and len(self._text) > _LONG_TEXT and is_small_number(value.written)
        if not (is_a_guess and value.context.has_words and not value.context.support(best)[0]):
            self._take(value, best)

    def place_lists(self, values: Sequence[_Value], depth: int, start: int) -> None:
        """Place the outermost lists below `depth` steps of these paths. Their items are looked for from `start`."""
        lists = defaultdict[FieldPath, dict[str | int, _Item]](lambda: defaultdict(_Item))
        for value in values:
            positions = [at for at, step in enumerate(value.path) if at >= depth and isinstance(step, int)]
            if positions:
                item = lists[value.path[: positions[0]]][value.path[positions[0]]]
                if positions[1:]:
                    item.in_lists.append(value)
                else:
                    item.values[value.path[positions[0] + 1 :]] = value
        for path, items in lists.items():
            self._place_items(list(items.values()), len(path) + 1, start)

    def _place_items(self, items: Sequence[_Item], depth: int, start: int) -> None:
        fields, cursor = _most_telling_first(items), start
        for item in items:
            if value := next((item.values[name] for name in fields if name in item.values), None):
                item.anchor = self._anchor(value, item, cursor)
            if value and item.anchor:
                self._take(value, item.anchor)
                cursor = item.anchor[1]
        anchors = sorted([(0, 0), *(item.anchor for item in items if item.anchor), (len(self._text),) * 2])
        for item in items:
            if item.anchor:
                at = bisect_left(anchors, item.anchor)
                item.stretch = anchors[at - 1][1], anchors[at + 1][0]
        for name in dict.fromkeys(name for item in items for name in item.values):
            waiting = ((item, item.values[name]) for item in items if item.anchor and name in item.values)
            self._place_field([(item, value) for item, value in waiting if value.path not in self.places])
        for item in items:
            self.place_lists(item.in_lists, depth, item.anchor[1] if item.anchor else start)
            if not item.anchor:
                ends = (self.places[inner.path][1] for inner in item.in_lists if inner.path in self.places)
                start = max(ends, default=start)

    def _anchor(self, value: _Value, item: _Item, cursor: int) -> Span | None:
        """Return the next free place that has most of the item's other values around it, or else an earlier one."""
        others = [other for other in item.values.values() if other is not value]
        tried = [(places, side) for places in (value.clear, value.inner) for side in (_AFTER, _BEFORE)]
        for may_share in (False, True):
            for places, side in tried:
                free = (place for place in _from(places, cursor, side) if self._is_open(place, value, may_share))
                if best := max(free, key=lambda place: self._company(place, others), default=None):
                    return best
        return None

    def _company(self, place: Span, others: Sequence[_Value]) -> int:
        """Score a place: one for each of the other values that is near, and another if it is on the same line."""
        score = 0
        for other in others:
            around = (next(_from(other.clear or other.inner, place[0], side), None) for side in (_BEFORE, _AFTER))
            near = [spot for spot in around if spot and self._distance(place, spot) < _NEAR]
            score += bool(near) + any(self._share_a_line(place, spot) for spot in near)
        return score

    def _place_field(self, waiting: Sequence[tuple[_Item, _Value]]) -> None:
        """Place one field of all items, on the same side of each anchor where possible.

        That settles "2 boxes of tea and 2 bags of rice".
        """

        def total_distance(side: int) -> int:
            nearest = ((item.anchor, self._beside(item, value, value.clear, side)) for item, value in waiting)
            return sum(self._distance(anchor, place) if anchor and place else _NEAR for anchor, place in nearest)

        usual = min((_AFTER, _BEFORE), key=total_distance)
        for item, value in waiting:
            if place := self._in_its_stretch(item, value, usual):
                self._take(value, place)
        for item, value in waiting:
            if value.path not in self.places and (place := self._anywhere(item, value)):
                self._take(value, place)

    def _in_its_stretch(self, item: _Item, value: _Value, usual: int) -> Span | None:
        assert item.anchor
        found = [
            (places is value.inner, not self._share_a_line(item.anchor, place), may_share, side != usual, place)
            for places in (value.clear, value.inner)
            for may_share in (False, True)
            for side in (_AFTER, _BEFORE)
            if (place := self._beside(item, value, places, side, may_share=may_share))
        ]
        return min(found)[-1] if found else None

    def _beside(
        self, item: _Item, value: _Value, places: Sequence[Span], side: int, *, may_share: bool = False
    ) -> Span | None:
        assert item.anchor
        for place in _from(places, item.anchor[0], side):
            if not item.stretch[0] <= place[0] < item.stretch[1] or self._distance(item.anchor, place) >= _NEAR:
                return None
            if self._is_open(place, value, may_share):
                return place
        return None

    def _anywhere(self, item: _Item, value: _Value) -> Span | None:
        """Return a place far from the item, as for a currency that is named once, or a table read column by column."""
        assert item.anchor
        if is_small_number(value.written):
            return None
        own = value.clear or value.inner
        places = [*_from(own, item.anchor[0], _AFTER), *_from(own, item.anchor[0], _BEFORE)]
        if as_number(value.written) is not None:
            places = [place for place in places if self._is_open(place, value, may_share=True)]
        return min(places, key=self._taken.__contains__, default=None)

    def _is_open(self, place: Span, value: _Value, may_share: bool) -> bool:
        """Whether a value may take this place. Two fields may share a place, but not two items of one."""
        return place not in self._taken or (may_share and without_positions(value.path) not in self._taken[place])

    def _take(self, value: _Value, place: Span) -> None:
        self.places[value.path] = place
        self._taken.setdefault(place, set()).add(without_positions(value.path))

    def _differences(self, value: Any, place: Span) -> tuple[bool, bool]:
        """Whether the place has another sign than the value, and whether it is spelled otherwise."""
        start, end = place
        has_minus = any(sign in self._text[max(start - 1, 0) : start + 1] for sign in MINUS_SIGNS)
        number = as_number(value)
        return number is not None and (number < 0) != has_minus, self._text[start:end] != str(value)

    def _distance(self, one: Span, other: Span) -> int:
        """Return how far apart two places are, up to `_NEAR`. The spaces that line up columns count as one."""
        start, end = min(one[1], other[1]), max(one[0], other[0])
        if end - start > 4 * _NEAR:
            return _NEAR
        between = self._text[start:end]
        separators = sum(weight * between.count(separator) for separator, weight in _SEPARATORS.items())
        return min(len(" ".join(between.split())) + separators, _NEAR)

    def _share_a_line(self, one: Span, other: Span) -> bool:
        return self._text.find("\n", min(one[1], other[1]), max(one[0], other[0])) < 0


def _from(places: Sequence[Span], offset: int, side: int) -> Iterator[Span]:
    """Yield the places on one side of an offset, the nearest first."""
    at = bisect_left(places, (offset, 0))
    indexes = range(at, len(places)) if side == _AFTER else range(at - 1, -1, -1)
    return (places[index] for index in islice(indexes, _MOST_TRIED))


def _most_telling_first(items: Sequence[_Item]) -> list[FieldPath]:
    """Return the items' fields: words before numbers, and those with few places before those with many."""
    by_field = defaultdict[FieldPath, list[_Value]](list)
    for item in items:
        for name, value in item.values.items():
            by_field[name].append(value)

    def vagueness(name: FieldPath) -> tuple[float, ...]:
        values = by_field[name]
        # A value that is written once for all items, such as their currency, tells none of them apart.
        distinct = {id(value.clear): value.clear or value.inner for value in values}
        with_own_place = min(len(values), len(set(chain.from_iterable(distinct.values()))))
        are_small = all(is_small_number(value.written) for value in values)
        places = sum(len(value.clear) + len(value.inner) for value in values) / len(values)
        return are_small, -with_own_place, places, as_number(values[0].written) is not None

    return sorted(by_field, key=vagueness)


def _items_around(path: FieldPath) -> list[FieldPath]:
    return [path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, int)]


def _marks(path: FieldPath, value: Any) -> Iterator[tuple[FieldPath, tuple[FieldPath, FieldPath, str]]]:
    """Yield each item that holds the value, with its list, the field and the value."""
    return ((item, (item[:-1], path[len(item) :], str(value))) for item in _items_around(path))


def _are_alike(one: Any, other: Any) -> bool:
    """Whether one value holds the other, as a phone number with its country's code holds the one without."""
    essences = ("".join(filter(str.isalnum, folded(str(side)))).lstrip("0") for side in (one, other))
    short, long = sorted(essences, key=len)
    return short in long and (short == long or len(short) >= SHORTEST_LIKENESS)
