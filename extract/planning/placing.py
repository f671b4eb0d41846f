"""Where each list item of a model's answers stands in the record's text.

Being equal does not make two items one, since an order can have the same line twice. Standing in the same place does,
and a place with no item shows what a model left out.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice, pairwise
from statistics import mean
from typing import Any, NamedTuple

from extract.grounding import TextIndex, as_number, near_index
from extract.planning.excerpts import Excerpt
from extract.planning.lines import DECIMAL, INTEGER, TOKEN, WORD, kind_of, units_of, with_cells_apart
from extract.records import FieldPath, JsonObject, Span
from extract.schema.layout import TypeUnion
from extract.schema.validation import comparable
from extract.tasks import Scope
from extract.text import in_the_document

# An item's values are looked for this many lines or words to either side of it.
_REACH = 8
_NEAR = 3
_NEARLY_AS_OFTEN = 0.8
_LONG_LINE = 1000
_LINE_OF_A_LIST = 200
_LENGTH_OF_A_CODE = 6
# An anchor with more places than this is not compared with each of them, since the time would grow with the square.
_MOST_CANDIDATES = 30
_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(?<=[^\W\d] )"), re.compile(r" [^\W\d]")


def is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or not str(value).strip()


class Reading:
    """One answer of a model, with the text that it was shown. `seen` are the pages that it had images of."""

    def __init__(self, text: str, scope: Scope, answer: JsonObject, seen: Sequence[Span] = ()) -> None:
        self.record_text = text
        self.scope = scope
        self.answer = answer
        self.seen = seen
        self._found: dict[str, list[Span]] = {}

    @cached_property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.record_text, self.scope)

    def find(self, value: Any) -> list[Span]:
        """Return the value's places in what was shown, as spans of the record's text."""
        if (key := repr(value)) not in self._found:
            spans = [] if isinstance(value, bool) else self._exact_places(value) or self._loose_places(value)
            spans = list(map(self.excerpt.in_the_record, spans)) or self._near_places(value)
            self._found[key] = in_the_document(spans, self.record_text)
        return self._found[key]

    def _near_places(self, value: Any) -> list[Span]:
        """Return where OCR may have misread the value. Too many numbers and days are alike for them to be placed so."""
        if not (self.seen and isinstance(value, str)) or as_number(value) is not None or _DAY.fullmatch(value):
            return []
        # The whole record is searched, since a line that was not shown may be nearer.
        places = near_index(self.record_text).places(value)
        is_clear = len({self.record_text[start:end] for start, end in places}) == 1
        places = list(filter(self.excerpt.has, places)) if is_clear else []
        return [place for place in places if any(start <= place[0] < end for start, end in self.seen)]

    def shares_an_image_with(self, other: "Reading") -> bool:
        own, others = (self.seen if one.scope.is_whole else one.scope.images for one in (self, other))
        return any(start < last and first < end for start, end in own for first, last in others)

    def _exact_places(self, value: Any) -> list[Span]:
        return sorted({span for index in self._indexes for span in index.find(value)})

    def _loose_places(self, value: Any) -> list[Span]:
        index = self._indexes[0]
        return index.places(value) or sorted({span for day in _without_its_year(value) for span in index.find(day)})

    @cached_property
    def _indexes(self) -> list[TextIndex]:
        return list(map(TextIndex, dict.fromkeys([self.excerpt.text, with_cells_apart(self.excerpt.text)])))


def _without_its_year(value: Any) -> set[str]:
    """Return the ways in which a statement writes a date whose year stands in its heading."""
    if not (found := _DAY.fullmatch(str(value))):
        return set()
    month, day = found.groups()
    names, days = {_MONTHS[int(month) - 1], _MONTHS[int(month) - 1][:3]}, {day, day.lstrip("0")}
    in_words = {form for name in names for number in days for form in (f"{number} {name}", f"{name} {number}")}
    return in_words | {f"{day}/{month}", f"{month}/{day}", f"{day}.{month}."}


@dataclass(frozen=True, slots=True)
class Given:
    """A value, the reading that gave it, and its path in that answer."""

    value: Any
    reading: Reading
    path: FieldPath


@dataclass(eq=False)
class Entry:
    """A list item as one reading gave it."""

    given: Given
    # Its single values by path, as they were given and as they are compared.
    values: dict[FieldPath, Any]
    facts: frozenset[tuple[FieldPath, Hashable]]
    parent: "Entry | None"
    # The items of the lists inside it, by each list's path.
    inner: dict[FieldPath, list["Entry"]] = field(default_factory=dict)
    # Where the value at `anchor` stands.
    place: Span | None = None
    anchor: FieldPath = ()

    @property
    def reading(self) -> Reading:
        return self.given.reading

    def contradicts(self, other: "Entry") -> bool:
        return len(self.facts & other.facts) < len(self.values.keys() & other.values.keys())

    def agrees_with(self, other: "Entry") -> bool:
        """Whether they share a value and differ in none. One may have been cut short by the edge of its part."""
        return not (self.facts.isdisjoint(other.facts) or self.contradicts(other))


class _Fit(NamedTuple):
    """How well a unit fits an item, as counts of the item's values. The first count matters most."""

    on_the_unit: int
    at_their_offsets: int
    alone_in_their_cells: int
    in_their_columns: int
    is_no_heading: bool

    def is_as_good_as(self, other: "_Fit") -> bool:
        """Whether two fits are equal but for cells, since a value that shares its cell may still mention the item."""
        return self._replace(alone_in_their_cells=other.alone_in_their_cells) == other


class Placement:
    """All that the readings gave for one list of the schema, with each item's place. `types` are an item's.

    An item is placed by its *anchor*, the field whose values tell the items apart best, and its other values say which
    of the anchor's places it is. A list inside the items has one placement for them all, in `inner`.
    """

    def __init__(self, text: str, lists: Sequence[tuple[Given, Entry | None]], types: TypeUnion) -> None:
        self.text = text
        self.types = types
        self.entries = [entry for given, parent in lists for entry in _entries(given, parent, types)]
        self.units = units_of(text)
        # The lines or words from the anchor to each field that usually stands apart from it.
        self.offsets: dict[FieldPath, int] = {}
        # The fields that runs of items have from a heading, which comes before them.
        self.inherited: list[FieldPath] = []
        self._columns: dict[FieldPath, int] = {}
        # The units that would fit a given item as well as its own does.
        self.spare: set[int] = set()
        self._on_units: dict[tuple[Reading, str], dict[int, list[Span]]] = {}
        self._uses = Counter(
            (entry.reading, path, repr(value)) for entry in self.entries for path, value in entry.values.items()
        )
        self._ranks = self._rank_fields()
        self.anchor = max(self._ranks, key=self._ranks.__getitem__, default=())
        strays = self._strays()
        self.entries = [entry for entry in self.entries if entry not in strays]
        # The readings that answered about other text than they were shown.
        self.off_topic = {entry.reading for entry in strays}
        self._place_all()
        if self._is_crowded():
            self.units, self._on_units = units_of(text, by_words=True), {}
        usual = self._usual_offsets()
        self.offsets = {path: steps[0] for path, steps in usual.items()}
        # How many lines or words before its anchor an item may start.
        before = ([-step for step in steps if step < 0] for steps in usual.values())
        self.lead = max(map(min, filter(None, before)), default=0)
        self.inherited = self._inherited_fields()
        if self.spare and not self.units.by_words:
            self._columns = self._usual_columns()
        if self.offsets or self._columns or self.units.by_words or (self.spare and self.inherited):
            self._place_all()
        self.inner = dict(self._inner_placements())

    @property
    def placed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.place]

    @cached_property
    def has_repeats(self) -> bool:
        """Whether one reading gave the same item twice, and so shows that the list may have it twice."""
        said = [(entry.reading, entry.facts) for entry in self.entries if entry.values]
        return len(set(said)) < len(said)

    def unit_of(self, entry: Entry) -> int:
        assert entry.place
        return self.units.at(entry.place[0])

    def spans_of(self, entry: Entry) -> list[Span]:
        """Return the places of a placed item's values, as far as they are surely its own."""
        assert entry.place
        unit, spans = self.unit_of(entry), [entry.place]
        for path, value in entry.values.items():
            on_units = self._units_with(entry.reading, value)
            is_one_of_a_kind = len(on_units) == 1 == self._uses[entry.reading, path, repr(value)]
            is_one_of_a_kind &= len(str(value)) > _LENGTH_OF_A_CODE
            near = [number for number in on_units if abs(number - unit) <= _REACH] if is_one_of_a_kind else []
            spans += [on_units[at][0] for at in (unit, unit + self.offsets.get(path, 0), *near) if at in on_units][:1]
        return spans

    def owns_its_place(self, entry: Entry) -> bool:
        """Whether the item's place is its alone. A value from a heading is written once for many items."""
        return entry.place is not None and self._is_written_each_time(entry, entry.anchor)

    def _is_written_each_time(self, entry: Entry, path: FieldPath) -> bool:
        value = entry.values[path]
        return len(entry.reading.find(value)) >= self._uses[entry.reading, path, repr(value)]

    def _units_with(self, reading: Reading, value: Any) -> dict[int, list[Span]]:
        if (key := (reading, repr(value))) not in self._on_units:
            by_unit = groupby(reading.find(value), lambda span: self.units.at(span[0]))
            self._on_units[key] = {unit: list(spans) for unit, spans in by_unit}
        return self._on_units[key]

    def _rank_fields(self) -> dict[FieldPath, tuple[float, float, bool, float]]:
        """Rank the fields as anchors. The best, such as a code, is written once for each item and nowhere else."""
        found = defaultdict(list)
        for entry in self.entries:
            for path, value in entry.values.items():
                if units := len(self._units_with(entry.reading, value)):
                    uses = self._uses[entry.reading, path, repr(value)]
                    fit = min(uses / units, 1) if self._is_written_each_time(entry, path) else 0
                    found[path].append((str(value), fit * self._weight(entry, str(value))))
        return {
            path: (
                round(sum(fit for _, fit in values) / len(self.entries), 1),
                round(len({value for value, _ in values}) / len(self.entries), 1),
                all(kind_of(value) not in (WORD, INTEGER, DECIMAL) and " " not in value for value, _ in values),
                mean(min(len(value), 20) for value, _ in values),
            )
            for path, values in found.items()
        }

    def _weight(self, entry: Entry, value: str) -> float:
        """Weigh a value as an anchor. A short number is often there by chance, and a subtotal follows its lines."""
        if any(map(str.isalpha, value)):
            return 1
        if any(_lists_in(entry.given.value, self.types, ())):
            return 0.1
        return 1 if len(value) >= _LENGTH_OF_A_CODE else 0.5

    def _strays(self) -> set[Entry]:
        """Return the items that a reading gave though they stand elsewhere, if most of its items do.

        One that saw whole pages beside a few of their lines may give any of the other items there.
        """
        anchored = [entry for entry in self.entries if self.anchor in entry.values]
        shown = {entry for entry in anchored if entry.reading.find(entry.values[self.anchor])}
        known = {entry.facts for entry in shown}
        strays = [entry for entry in anchored if entry not in shown and entry.facts in known]
        given, astray = (Counter(entry.reading for entry in entries) for entries in (self.entries, strays))
        found = {entry for entry in strays if entry.reading.seen or 2 * astray[entry.reading] > given[entry.reading]}
        return found | set(_seen_before([entry for entry in anchored if entry.facts not in known]))

    def _is_crowded(self) -> bool:
        """Whether the items run on in long lines, so that they have to be told apart word by word."""
        places = {entry.place for entry in self.entries if entry.place}
        sharing = Counter(self.units.at(start) for start, _ in places)
        long = min(max(len(self.text) // 2, _LINE_OF_A_LIST), _LONG_LINE)
        crowded = sum(count for line, count in sharing.items() if count > 1 or len(self.units[line].strip()) > long)
        return 2 * crowded > len(places)

    def _usual_offsets(self) -> dict[FieldPath, list[int]]:
        """Return each field's usual distances from the anchor, best first. In runs of equal items it has two."""
        votes: defaultdict[FieldPath, Counter[int]] = defaultdict(Counter)
        having: Counter[FieldPath] = Counter()
        for entry in (entry for entry in self.placed if entry.anchor == self.anchor):
            unit = self.unit_of(entry)
            for path, value in entry.values.items():
                on_units = self._units_with(entry.reading, value)
                having[path] += 1
                is_beside = _count_apart([[entry.place or (0, 0)], on_units.get(unit, [])]) > 1
                if not is_beside and path != entry.anchor and self._is_written_each_time(entry, path):
                    votes[path].update(step for step in range(-_REACH, _REACH + 1) if step and unit + step in on_units)
        usual = {}
        for path, counts in votes.items():
            steps = sorted((-count, abs(step), -step) for step, count in counts.items() if 2 * count > having[path])
            usual[path] = [-step for count, _, step in steps if count <= _NEARLY_AS_OFTEN * steps[0][0]]
        return {path: steps for path, steps in usual.items() if steps}

    def _inherited_fields(self) -> list[FieldPath]:
        same = Counter(path for one, other in pairwise(self.entries) for path, _ in one.facts & other.facts)
        in_runs = (path for path, count in same.items() if 4 * count > len(self.entries) and path in self._ranks)
        placed = self.placed

        def is_from_afar(entry: Entry, path: FieldPath) -> bool:
            unit, on_units = self.unit_of(entry), self._units_with(entry.reading, entry.values[path])
            is_near = any(unit + step in on_units for step in range(-_NEAR, _NEAR + 1))
            return not (is_near and self._is_written_each_time(entry, path))

        return [
            path
            for path in in_runs
            if 2 * sum(is_from_afar(entry, path) for entry in placed if path in entry.values) > len(placed)
            and path not in self.offsets
        ]

    def _usual_columns(self) -> dict[FieldPath, int]:
        """Count the words from the anchor to each field on its line, where most items agree on that."""
        votes = Counter(
            (path, words)
            for entry in self.placed
            for path, value in entry.values.items()
            if entry.place and path != entry.anchor == self.anchor
            for words in self._words_from(
                entry.place, self._units_with(entry.reading, value).get(self.unit_of(entry), [])
            )
        )
        return {path: words for (path, words), count in reversed(votes.most_common()) if 2 * count > len(self.entries)}

    def _words_from(self, anchor: Span, spans: Sequence[Span]) -> set[int]:
        def words(start: int, end: int) -> int:
            return len(TOKEN.findall(self.text, start, end))

        return {words(anchor[1], start) if start >= anchor[1] else -1 - words(end, anchor[0]) for start, end in spans}

    def _place_all(self) -> None:
        self.spare = set()
        for _, of_one_reading in groupby(self.entries, lambda entry: entry.reading):
            self._place(list(of_one_reading))

    def _place(self, entries: list[Entry]) -> None:
        """Give each item the first free place that fits it, after the item before it."""
        fitting: dict[Hashable, list[list[Span]]] = {}
        rivals: dict[int, list[Span]] = {}
        taken: set[Span] = set()
        used: set[int] = set()
        position, parent = 0, None
        for entry in entries:
            if entry.parent is not parent and (parent := entry.parent) and parent.place:
                position = parent.place[0]
            written = [path for path in entry.values if entry.reading.find(entry.values[path])]
            # An item whose anchor is not in the stretches is not from them, though one of its numbers may be there.
            if not written or (entry.reading.scope.stretches and self.anchor in entry.values.keys() - written):
                continue
            entry.anchor = max(written, key=self._ranks.__getitem__)
            if (key := frozenset(fact for fact in entry.facts if fact[0] in written)) not in fitting:
                fitting[key], best = self._places_by_fit(entry)
                rivals |= {id(places): places for places in best}
            tiers = fitting[key]
            headings = (entry.reading.find(entry.values[path]) for path in self.inherited if path in entry.values)
            position = max([position, *(found[0][0] for found in headings if found and found[0] <= tiers[0][-1])])
            # Two different items can come from the same words, as when one firm has two roles.
            entry.place = self._first_free(tiers, position, taken, used) or tiers[0][0]
            taken.add(entry.place)
            used.add(self.unit_of(entry))
            position = entry.place[0]
        self.spare |= {self.units.at(start) for places in rivals.values() for start, _ in places} - used

    def _first_free(self, tiers: list[list[Span]], position: int, taken: set[Span], used: set[int]) -> Span | None:
        for places in tiers:
            first = bisect_left(places, (position, 0))
            is_on_one_unit = self.units.at(places[0][0]) == self.units.at(places[-1][0])
            for needs_its_own_unit in (not is_on_one_unit, False):
                for step in range(len(places)):
                    place = places[(first + step) % len(places)]
                    if place not in taken and not (needs_its_own_unit and self.units.at(place[0]) in used):
                        return place
        return None

    def _places_by_fit(self, entry: Entry) -> tuple[list[list[Span]], list[list[Span]]]:
        """Return the anchor's places in groups, best first, and the groups that have most of the item's values."""
        reading, anchor = entry.reading, entry.values[entry.anchor]
        candidates = self._units_with(reading, anchor)
        # The longest value goes first, so that the 2 of SKU-2 is not taken for a quantity.
        values = sorted(entry.values.items(), key=lambda member: -len(str(member[1])))
        others = [(path, value, self._units_with(reading, value)) for path, value in values]
        # Where every place is needed, their order says more than offsets, which vary from item to item.
        has_a_choice = len(candidates) > self._uses[reading, entry.anchor, repr(anchor)]
        by_fit: defaultdict[_Fit, list[Span]] = defaultdict(list)
        if not (likely := self._likeliest(entry, has_a_choice=has_a_choice)):
            return [reading.find(anchor)], [reading.find(anchor)]
        for unit, spans in ((unit, candidates[unit]) for unit in likely):
            beside = _count_apart(on_units[unit] for _, _, on_units in others if unit in on_units)
            at_offsets = sum(
                unit + self.offsets[path] in on_units
                for path, _, on_units in others
                if has_a_choice and path in self.offsets
            )
            in_columns = sum(
                self._columns[path] in self._words_from(spans[0], on_units[unit])
                for path, _, on_units in others
                if has_a_choice and path in self._columns and unit in on_units
            )
            # "Pine" is written in the row of "Pine Ltd" too, but is not alone in its cell.
            in_cells = sum(
                any(map(self._is_alone_in_a_cell, on_units.get(unit, ())))
                for _, value, on_units in others
                if has_a_choice and kind_of(str(value)) == WORD
            )
            is_own = not reading.excerpt.is_in_a_heading(spans[0][0])
            by_fit[_Fit(beside, at_offsets, in_cells, in_columns, is_own)] += spans
        fits = sorted(by_fit, reverse=True)
        rest = [reading.find(anchor)] if len(likely) < len(candidates) else []
        return [by_fit[fit] for fit in fits] + rest, [by_fit[fit] for fit in fits if fit.is_as_good_as(fits[0])]

    def _likeliest(self, entry: Entry, *, has_a_choice: bool) -> Collection[int]:
        """Return the anchor's units. If there are many, keep only those with most of the item's other values."""
        candidates = self._units_with(entry.reading, entry.values[entry.anchor]).keys()
        if len(candidates) <= _MOST_CANDIDATES or len(entry.values) == 1:
            return candidates
        counts: Counter[int] = Counter()
        for path in entry.values.keys() - {entry.anchor}:
            on_units = self._units_with(entry.reading, entry.values[path]).keys()
            step = self.offsets.get(path, 0) if has_a_choice else 0
            counts.update(candidates & ({unit - step for unit in on_units} if step else on_units))
        most = max(counts.values(), default=0)
        return sorted(unit for unit, count in counts.items() if count == most)

    def _is_alone_in_a_cell(self, span: Span) -> bool:
        return not (_WORD_BEFORE.match(self.text, span[0]) or _WORD_AFTER.match(self.text, span[1]))

    def _inner_placements(self) -> Iterator[tuple[FieldPath, "Placement"]]:
        lists: defaultdict[FieldPath, list[tuple[Given, Entry | None]]] = defaultdict(list)
        types = {}
        for entry in self.entries:
            for path, value, types[path] in _lists_in(entry.given.value, self.types, ()):
                lists[path].append((Given(value, entry.reading, (*entry.given.path, *path)), entry))
                entry.inner[path] = []
        for path, given in lists.items():
            placement = Placement(self.text, given, types[path].inside(0))
            for entry in placement.entries:
                assert entry.parent
                entry.parent.inner[path].append(entry)
            yield path, placement


def _count_apart(places_of_each_value: Iterable[Sequence[Span]]) -> int:
    """Count the values with a place of their own. A quantity of 1 and a price of 1.00 are not both the one "1.00"."""
    taken: list[Span] = []
    for places in places_of_each_value:
        free = (place for place in places if all(place[1] <= start or end <= place[0] for start, end in taken))
        taken += islice(free, 1)
    return len(taken)


def _seen_before(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield those of some items, which the text lacks, that an earlier reading has given from the same image."""
    givers = defaultdict[Hashable, dict[Reading, None]](dict)
    for entry in (entry for entry in entries if entry.reading.seen):
        if any(
            other is not entry.reading and other.shares_an_image_with(entry.reading) for other in givers[entry.facts]
        ):
            yield entry
        else:
            givers[entry.facts][entry.reading] = None


def _entries(given: Given, parent: Entry | None, types: TypeUnion) -> Iterator[Entry]:
    """Yield a list's entries, without the empty objects by which a part says nothing. An allowed null is kept."""
    for index, value in enumerate(given.value if isinstance(given.value, list) else [given.value]):
        says_nothing = not types.nullable if value is None else isinstance(value, dict) and is_empty(value)
        if given.reading.scope.is_whole or not says_nothing:
            found = list(_leaves(value, types, ()))
            facts = frozenset((path, comparable(leaf, union)) for path, leaf, union in found)
            item = Given(value, given.reading, (*given.path, index))
            yield Entry(item, {path: leaf for path, leaf, _ in found}, facts, parent)


def _has_only_lists(union: TypeUnion) -> bool:
    """Whether an item is nothing but lists, by which it is then placed. Any other inner list is placed by itself."""
    return bool(union.only) and all(member.union.of_type("array") for node in union.nodes for member in node.fields)


def _leaves(value: Any, union: TypeUnion, path: FieldPath) -> Iterator[tuple[FieldPath, Any, TypeUnion]]:
    if isinstance(value, dict):
        for key, member in value.items():
            if _has_only_lists(union) or not isinstance(member, list):
                yield from _leaves(member, union.inside(key), (*path, key))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _leaves(member, union.inside(index), (*path, index))
    elif not is_empty(value):
        yield path, value, union


def _lists_in(value: Any, union: TypeUnion, path: FieldPath) -> Iterator[tuple[FieldPath, list[Any], TypeUnion]]:
    if isinstance(value, dict) and not _has_only_lists(union):
        for key, member in value.items():
            if isinstance(member, list):
                yield (*path, key), member, union.inside(key)
            else:
                yield from _lists_in(member, union.inside(key), (*path, key))
