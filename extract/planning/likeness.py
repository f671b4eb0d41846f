"""Which lines or words of a text are like those that a list's items stand on, and have no item."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median_low

from extract.grounding import TextIndex, as_number, scalars_of
from extract.planning.lines import DECIMAL, INTEGER, TOKEN, WORD, Shape, kind_of, shape_of, units_of
from extract.planning.placing import Placement
from extract.records import FieldPath, Span

_MOSTLY = 0.8
# Fewer items than this show no pattern by themselves.
_SEVERAL = 3
_ITEMS_THAT_SHOW_A_PATTERN = 5
# In running text, the most words from one item to the next.
_WORDS_IN_A_RUN = 10
_ROWS_OF_A_TABLE = 10
_WORDS_OF_A_NAME = 5
_LENGTH_OF_A_CODE = 6
_LENGTH_OF_AN_OPENING = 4
# How far an item is taken to reach after its anchor, and in running text before it too.
_LINES_OF_AN_ITEM, _WORDS_OF_AN_ITEM = 12, 40
# The share of its line that an item of words alone has to cover. Less is a mention in a sentence.
_SHARE_OF_A_LINE = 0.3
_DIGITS_OF_A_TOTAL = 4
_COLONS = (":", "\uff1a")
_BULLET = re.compile(r"\s*(?:[^\w\s]|\d+[.)]\s)")


class Likeness:
    """Finds the units that look like one list's items. All numbers are those of `placement.units`."""

    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._units = placement.units
        # An item that its model wrote in its own words could be on any line, so most have to be found.
        placed = [entry for entry in placement.placed if placement.owns_its_place(entry)]
        is_found = 2 * len(placed) > sum(bool(entry.values) for entry in placement.entries)
        self._items = {placement.unit_of(entry): entry for entry in placed} if is_found else {}
        self.claimed = {
            unit for entry in placement.placed for span in placement.spans_of(entry) for unit in self._units.under(span)
        }
        self._first_row = min(self._items, default=0)
        self.reach = _WORDS_OF_AN_ITEM if self._units.by_words else _LINES_OF_AN_ITEM

    @cached_property
    def is_a_table(self) -> bool:
        """Whether the items have a line each, one under the other."""
        adjacent = [later - earlier == 1 for earlier, later in pairwise(sorted(self._items))]
        return len(adjacent) >= _SEVERAL - 1 and sum(adjacent) >= _MOSTLY * len(adjacent)

    @cached_property
    def is_known(self) -> bool:
        """Whether the items show what another one would look like."""
        return bool(self.unclaimed) if self._is_a_guess else self._is_like is not None

    @cached_property
    def unclaimed(self) -> list[int]:
        """The units that are like an item's and have none."""
        if not (is_like := self._is_like):
            return []
        like = [unit for unit in range(len(self._units)) if unit not in self.claimed and is_like(unit)]
        return self._in_a_long_run(like) if self._is_a_guess else like

    @cached_property
    def _is_a_guess(self) -> bool:
        """Whether the items are a few plain words, such as tags or names, which much of any text would be like."""
        if len({entry.facts for entry in self._items.values()}) >= _ITEMS_THAT_SHOW_A_PATTERN:
            return False
        if self._units.by_words:
            is_plain = any("9" not in kind or kind == INTEGER for kind in map(self._first_kind, self._items))
            return is_plain and len(self._items) < _ITEMS_THAT_SHOW_A_PATTERN
        values = (str(value) for entry in self._items.values() for value in entry.values.values())
        is_listed = self.is_a_table or all(_BULLET.match(self._units[line]) for line in self._items)
        return not (is_listed or any(map(str.isdigit, "".join(values))))

    def _in_a_long_run(self, like: list[int]) -> list[int]:
        """Keep only the like units that form a long run with an item."""
        steps = [0, *self._placement.offsets.values()]
        gap = _WORDS_IN_A_RUN if self._units.by_words else max(steps) - min(steps) + 1
        runs: list[list[int]] = []
        for unit in sorted({*like, *self._items}):
            if not runs or unit - runs[-1][-1] > gap:
                runs.append([])
            runs[-1].append(unit)
        long = (run for run in runs if len(run) >= _ROWS_OF_A_TABLE and not self._items.keys().isdisjoint(run))
        return [unit for run in long for unit in run if unit not in self._items]

    def table_rows(self) -> Iterator[int]:
        """Yield the rows of any long table, for a list that has no item to go by."""
        lines = range(len(self._units))
        for figures, run in groupby(lines, lambda line: shape_of(self._units[line]).figures.keys()):
            if len(rows := list(run)) >= _ROWS_OF_A_TABLE and figures:
                yield from rows

    def extent(self, unit: int, of_other_items: Container[int]) -> Span:
        """Return the span of the item that would stand on this unit."""
        steps = [0, *self._placement.offsets.values()]

        def is_anothers(other: int) -> bool:
            # In an item of several lines, each may look like the one that items are placed by.
            is_own = min(steps) <= other - unit <= max(steps) and other not in self.claimed
            return other in of_other_items and not is_own

        first = last = unit
        while first > max(unit - self._lead, 0) and not is_anothers(first - 1):
            first -= 1
        while last < min(unit + self.reach, len(self._units) - 1) and not is_anothers(last + 1):
            last += 1
        return self._units.spans[first][0], self._units.spans[last][1]

    def headings_of(self, unit: int) -> dict[FieldPath, Span]:
        """Return, for each field that items take from a heading, the last line before this unit that is like one."""
        lines = units_of(self._placement.text)
        own = lines.at(self._units.spans[unit][0])
        return {
            path: lines.spans[found[at - 1]]
            for path, found in self._like_headings.items()
            if (at := bisect_left(found, own))
        }

    @cached_property
    def _like_headings(self) -> dict[FieldPath, list[int]]:
        lines, found = units_of(self._placement.text), {}
        own = {lines.at(self._units.spans[unit][0]) for unit in self._items}
        for path in self._placement.inherited:
            sources = set()
            for entry in (entry for entry in self._items.values() if entry.place and path in entry.values):
                places = entry.reading.find(entry.values[path])
                if before := bisect_left(places, entry.place or (0, 0)):
                    sources.add(lines.at(places[before - 1][0]))
            if shapes := {shape_of(lines[line]) for line in sources - own} - self._shapes.keys():
                found[path] = [line for line in range(len(lines)) if shape_of(lines[line]) in shapes]
        return found

    @cached_property
    def _lead(self) -> int:
        """How many units an item starts before its anchor."""
        if self._units.by_words:
            return self.reach
        in_paragraphs = map(self._lines_before_in_its_paragraph, self._items)
        lead = max(median_low([*in_paragraphs] or [0]), self._placement.lead)
        # A line with no value, such as <tr> or "Item", may open each item.
        opened = sum(unit > lead and self._is_bare(unit - lead - 1) for unit in self._items)
        return lead + (opened > _MOSTLY * len(self._items))

    def _is_bare(self, line: int) -> bool:
        return line not in self.claimed and len(self._tokens(line)) <= 1

    def _lines_before_in_its_paragraph(self, unit: int) -> int:
        spans, text = self._units.spans, self._placement.text
        for first in range(unit, max(unit - self.reach, -1), -1):
            if first == 0 or text.count("\n", spans[first - 1][1], spans[first][0]) > 1:
                return unit - first
            if first - 1 in self._items:
                break
        return 0

    @cached_property
    def _is_like(self) -> Callable[[int], bool] | None:
        if self._units.by_words:
            return self._is_a_like_word if self._word_pattern else None
        return self._is_a_like_line if self._shapes else None

    def _is_a_like_word(self, unit: int) -> bool:
        assert self._word_pattern
        kinds, marks = self._word_pattern
        # The last item of a run has nothing after it, and the first has nothing before it.
        opens_a_run = not self._units[unit].endswith(_COLONS) and (unit == 0 or self._units[unit - 1].endswith(_COLONS))
        is_first = opens_a_run and any(step < 0 for step, _ in marks) and self._is_just_before_an_item(unit)
        return self._first_kind(unit) in kinds and (is_first or not marks.isdisjoint(self._marks_around(unit)))

    def _is_just_before_an_item(self, unit: int) -> bool:
        return any(unit + step in self._items for step in range(1, _WORDS_IN_A_RUN + 1))

    @cached_property
    def _word_pattern(self) -> tuple[set[str], set[tuple[int, str]]] | None:
        """The kinds of the words that the items start on, and the words or signs that most have beside them."""
        kinds = set(map(self._first_kind, self._items))
        counts: Counter[tuple[int, str]] = Counter()
        for unit, entry in self._items.items():
            # The sign that ends one item stands before the next.
            sign = self._units[self._units.at(entry.place[1] - 1) if entry.place else unit][-1]
            counts.update({*self._marks_around(unit), *([(-1, sign)] if sign in ",;\u3001" else [])})
        marks = {mark for mark, count in counts.items() if count >= max(int(_MOSTLY * len(self._items)), 1)}
        return (kinds, marks) if marks else None

    def _first_kind(self, unit: int) -> str:
        token = TOKEN.search(self._units[unit])
        return kind_of(token[0]) + "^" * token[0][0].isupper() if token else ""

    def _marks_around(self, unit: int) -> Iterator[tuple[int, str]]:
        for step in (-1, 0, 1):
            if 0 <= unit + step < len(self._units):
                word = self._units[unit + step]
                if not word[-1].isalnum():
                    yield step, word[-1]
                elif step and not any(map(str.isdigit, word)):
                    yield step, word
                elif step and word.isdigit() and self._units[unit].isdigit():
                    yield 0, INTEGER
        # A code or an amount is a sign in itself.
        if "9" in (kind := self._first_kind(unit)) and kind != INTEGER:
            yield 0, kind

    def _is_a_like_line(self, line: int) -> bool:
        shape = shape_of(self._units[line])
        # Column names can start as the rows do, but they stand above them.
        if self._opening and line > self._first_row and self._units[line].lstrip().startswith(self._opening):
            return True
        if shape in self._shapes:
            return bool(shape.figures) or self._is_in_a_list_of_words(line)
        if not (figures := shape.figures):
            return False
        if (code := self._code) and any(_letter_for_letter(token, code[0]) == code[1] for token in self._tokens(line)):
            return True
        has_an_items_figures = any(_has_figures(figures, wanted) for wanted in self._telling)
        return (has_an_items_figures or self._is_an_odd_row(line, figures)) and not self._is_a_total(line)

    def _tokens(self, line: int) -> list[str]:
        return TOKEN.findall(self._units[line])

    def _is_in_a_list_of_words(self, line: int) -> bool:
        """Whether a line is as long as the items and stands among its like. Any title has the shape of a name."""

        def fits(other: int) -> bool:
            if not 0 <= other < len(self._units) or (shape := shape_of(self._units[other])) not in self._shapes:
                return False
            fewest, most = self._shapes[shape]
            is_loose = self._is_a_guess or shape.kinds != (WORD,) or fewest > _WORDS_OF_A_NAME
            fewest, most = (fewest // 2, 2 * most) if is_loose else (fewest, most + 1)
            return fewest <= len(self._tokens(other)) <= most

        may_be_one = bool(_BULLET.match(self._units[line])) or fits(line)
        return may_be_one and any(other in self.claimed or fits(other) for other in (line - 1, line + 1))

    def _is_an_odd_row(self, line: int, figures: Counter[str]) -> bool:
        """Whether a line is a row with empty cells, which still has many of the figures of the row beside it."""
        rows = (row for row in (line - 1, line + 1) if row in self._items and self._touch(min(row, line)))
        beside = [shape_of(self._units[row]).figures.total() for row in rows]
        least = 1 if len(beside) == 2 else 2
        return self.is_a_table and any(figures.total() >= max(least, count // 2) for count in beside)

    def _touch(self, line: int) -> bool:
        """Whether the next line follows this one with no blank line or page break between them."""
        return self._placement.text[self._units.spans[line][1] : self._units.spans[line + 1][0]] in ("\n", "\r\n")

    def _is_a_total(self, line: int) -> bool:
        """Whether a line has the sum of a field over the rows right above it."""
        sums: defaultdict[object, Decimal] = defaultdict(Decimal)
        row = line - 1
        while row in self._items:
            for path, value in self._items[row].values.items():
                sums[path] += as_number(value) or 0
            row -= 1
        index = TextIndex(self._units[line])
        long = (total for total in sums.values() if len(total.as_tuple().digits) >= _DIGITS_OF_A_TOTAL)
        return line - row > 2 and any(any(index.find(total)) for total in long)

    @cached_property
    def _shapes(self) -> dict[Shape, tuple[int, int]]:
        """The shapes of the items' lines, each with its fewest and its most tokens."""
        by_shape = defaultdict(list)
        for line in self._items:
            by_shape[shape_of(self._units[line])].append(line)
        return {
            shape: (min(counts), max(counts))
            for shape, lines in by_shape.items()
            for different in [len({self._items[line].facts for line in lines})]
            if any(self._is_about_its_item(line, different) for line in lines)
            for counts in [[len(self._tokens(line)) for line in lines]]
        }

    def _is_about_its_item(self, line: int, alike: int) -> bool:
        written = list(map(str, scalars_of(self._items[line].given.value)))
        covers_it = sum(map(len, written)) >= _SHARE_OF_A_LINE * len(" ".join(self._units[line].split()))
        has_figures = bool(shape_of(self._units[line]).figures)
        is_a_row = any(mark in self._units[line].strip() for mark in "\t|") or (self.is_a_table and alike >= _SEVERAL)
        return covers_it or is_a_row or (has_figures and (alike >= _SEVERAL or any(map(str.isdigit, "".join(written)))))

    @cached_property
    def _opening(self) -> str:
        """What every row of a table starts with, such as "http", if they all start alike."""
        openings = {self._units[line].lstrip()[:_LENGTH_OF_AN_OPENING] for line in self._items}
        opening = openings.pop() if self.is_a_table and len(openings) == 1 else ""
        return opening if opening.isalpha() else ""

    @cached_property
    def _telling(self) -> list[Counter[str]]:
        """The figures of the items' lines, where they are more than any line might have."""
        distinct = {frozenset(shape.figures.items()): shape.figures for shape in self._shapes}
        return list(filter(_is_telling, distinct.values()))

    @cached_property
    def _code(self) -> tuple[int, str] | None:
        """If the anchors are codes of one pattern: how many letters they all start with, and that pattern."""
        anchors = [str(entry.values[entry.anchor]) for entry in self._items.values()]
        if len(anchors) < _SEVERAL or kind_of(anchors[0]) in (WORD, DECIMAL, "9/9/9", "9-9-9", "9.9.9"):
            return None
        letters = {re.sub(r"[\W\d].*", "", anchor) for anchor in anchors}
        fixed = len(letters.pop()) if len(letters) == 1 else 0
        ((pattern, count),) = Counter(_letter_for_letter(anchor, fixed) for anchor in anchors).most_common(1)
        return (fixed, pattern) if count >= _MOSTLY * len(anchors) and len(pattern) >= _LENGTH_OF_A_CODE else None


def _has_figures(figures: Counter[str], wanted: Counter[str]) -> bool:
    """Whether a line has the wanted figures. Columns can change their order, and a row number can come or go."""
    return not wanted - figures or (wanted - figures == {INTEGER: 1} and _is_telling(wanted & figures))


def _letter_for_letter(token: str, fixed: int) -> str:
    return token[:fixed] + re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", token[fixed:]))


def _is_telling(figures: Counter[str]) -> bool:
    return sum(count * (1 if kind == INTEGER else 2) for kind, count in figures.items()) > _SEVERAL
