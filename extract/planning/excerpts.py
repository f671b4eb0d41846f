"""The text that a model is shown for a part or some stretches of a record, under the headings that they stand under."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, takewhile
from statistics import median

from extract.grounding import GAP
from extract.planning.lines import DECIMAL, TOKEN, Shape, shape_of, units_of
from extract.records import Span
from extract.tasks import Scope

_MOST_FOR_HEADINGS = 1000
_BETWEEN_CELLS = re.compile(r"\s{2,}|\s*[\t|]\s*|[,;](?=[^\W\d]|\")")
_WORDS_IN_A_TITLE = 12
_LINES_IN_A_HEADING = 3
# A stretch is in a table or a list if one of this many lines at its start may be an item.
_FIRST_LINES = 12
_FEWEST_ROWS = 5
_MOST_LINES_IN_A_ROW = 6
# A line that is there this often, to the letter, is a page's header or footer.
_TIMES_OF_A_FOOTER = 3


def room_for_headings(size: int) -> int:
    """Return how many characters of a question of this size may be headings."""
    return min(size // 3, _MOST_FOR_HEADINGS)


class Excerpt:
    """What a model reads for one scope, with `[…]` where text is left out."""

    def __init__(self, text: str, scope: Scope) -> None:
        self.own = scope.spans or ((0, len(text)),)
        above = (span for own in self.own for span in headings_above(text, own, scope.headings))
        edges = sorted(edge for span in (*joined([*self.own, *above], text), *scope.left_out) for edge in span)
        self._spans = list(zip(edges[::2], edges[1::2], strict=True))
        self.text = GAP.join(text[start:end] for start, end in self._spans)
        self._starts = list(accumulate((end - start + len(GAP) for start, end in self._spans), initial=0))

    def in_the_record(self, span: Span) -> Span:
        """Turn a span of this excerpt into a span of the record's text."""
        piece = bisect_right(self._starts, span[0]) - 1
        shift = self._spans[piece][0] - self._starts[piece]
        return span[0] + shift, span[1] + shift

    def has(self, span: Span) -> bool:
        """Whether a span of the record was shown, even if only as a heading."""
        return any(start <= span[0] and span[1] <= end for start, end in self._spans)

    def is_in_a_heading(self, offset: int) -> bool:
        """Whether this character of the record was shown only to explain the others."""
        before = bisect_left(self.own, (offset + 1, 0)) - 1
        return before < 0 or offset >= self.own[before][1]


def joined(spans: Iterable[Span], text: str) -> list[Span]:
    """Sort the spans, and unite those that overlap or have only a line end or two between them."""
    together: list[Span] = []
    for start, end in sorted(spans):
        if together and start - together[-1][1] <= len(GAP) and not text[together[-1][1] : start].strip():
            together[-1] = together[-1][0], max(end, together[-1][1])
        else:
            together.append((start, end))
    return together


def headings_above(text: str, stretch: Span, room: int) -> list[Span]:
    """Return the lines before a stretch that say what its rows mean, in at most `room` characters with their gaps."""
    return _outline(text).above(stretch, room) if room and stretch[0] else []


class _Outline:
    """Tells a text's rows from its headings. A heading holds until the next one of its kind."""

    def __init__(self, text: str) -> None:
        self._units = units = units_of(text)
        lines = [units[number] for number in range(len(units))]
        shapes = list(map(shape_of, lines))
        cells = [len(_BETWEEN_CELLS.split(line.strip(" \t|"))) for line in lines]
        self._rows = _rows(shapes, cells)
        self._shapes = shapes
        self._first_rows = {shapes[row]: row for row in sorted(self._rows, reverse=True)}
        # The rows, and the lines that may be items though no others have their shape.
        self._listed = set(self._rows)
        self._by_kind: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._labels: set[int] = set()
        # The headings from which the items below take values, such as "Policy  SC-1  Ohio".
        self._with_values: set[int] = set()
        self._of_columns: set[int] = set()
        times = Counter(lines)
        for number, (line, shape) in enumerate(zip(lines, shapes, strict=True)):
            is_prose = cells[number] == 1 and len(line.split()) > _WORDS_IN_A_TITLE
            if shape.figures.total() > 1 and not is_prose:
                self._listed.add(number)
            is_a_subtotal = shape.figures[DECIMAL] and number - 1 in self._listed and number + 1 not in self._rows
            if number in self._rows or is_prose or is_a_subtotal or _has_a_rows_figures(shape):
                continue
            looks = shape, cells[number], line.isupper(), line[0].isspace()
            self._by_kind[line if times[line] >= _TIMES_OF_A_FOOTER else looks].append(number)
            if not shape.figures:
                self._labels.add(number)
            elif cells[number] > 1 and times[line] < _TIMES_OF_A_FOOTER:
                self._with_values.add(number)
            if cells[number] > 2 and number + 1 in self._rows and shape.figures.total() < cells[number] - 1:
                self._of_columns.add(number)

    def above(self, stretch: Span, room: int) -> list[Span]:
        if self._listed.isdisjoint((lines := self._units.under(stretch))[:_FIRST_LINES]):
            return []
        latest = {kind[at - 1] for kind in self._by_kind.values() if (at := bisect_left(kind, lines.start))}
        # Column names matter most, then the titles that have values, and then the nearest other titles.
        columns = sorted(latest & self._of_columns)[-1:]
        titles = sorted(latest - self._of_columns, key=lambda line: (line not in self._with_values, -line))
        wanted = [*columns, *self._top_of_the_table(lines, [*columns, *titles]), *titles]
        wanted += [label for line in wanted for label in self._labels_above(line)]
        shown = []
        for number in dict.fromkeys(wanted):
            start, end = self._units.spans[number]
            if (needed := end - start + len(GAP)) <= room:
                room -= needed
                shown.append((start, end))
        return shown

    def _top_of_the_table(self, stretch: range, headings: Sequence[int]) -> list[int]:
        """Return the line of words above the table's first row, unless a later heading repeats some and so replaces it.

        A page's header can look just like column names, and must not take their place.
        """
        shapes = (self._shapes[line] for line in stretch[:_FIRST_LINES] if line in self._rows)
        top = min((self._first_rows[shape] for shape in shapes), default=0) - 1
        if top not in self._labels or top >= stretch.start or len(words := set(TOKEN.findall(self._units[top]))) < 2:
            return []
        later = (TOKEN.findall(self._units[line]) for line in headings if line > top)
        return [top] if all(map(words.isdisjoint, later)) else []

    def _labels_above(self, line: int) -> Iterator[int]:
        """Yield the lines of words that a heading continues, as when column names take two lines."""
        return takewhile(self._labels.__contains__, range(line - 1, line - _LINES_IN_A_HEADING, -1))


_outline = lru_cache(maxsize=8)(_Outline)


def _has_a_rows_figures(shape: Shape) -> bool:
    """Whether a line has too many figures for a heading, which may have two dates but seldom two amounts."""
    return any(count > (1 if kind == DECIMAL else 2) for kind, count in shape.figures.items())


def _rows(shapes: Sequence[Shape], cells: Sequence[int]) -> set[int]:
    """Return the lines that are rows: those whose shape comes again and again, close together."""
    by_shape = defaultdict(list)
    for number, shape in enumerate(shapes):
        if shape.figures or (shape.kinds and not shape.kinds[0].isalnum()):
            by_shape[shape].append(number)
    steps = {
        shape: median(later - earlier for earlier, later in pairwise(lines))
        for shape, lines in by_shape.items()
        if len(lines) >= _FEWEST_ROWS
    }
    close = [shape for shape, step in steps.items() if step <= _MOST_LINES_IN_A_ROW]
    most = max((len(by_shape[shape]) for shape in close), default=0)
    # Short sections have titles that are close together too, but fewer than their rows.
    rows = {line for shape in close if steps[shape] <= 2 or 2 * len(by_shape[shape]) > most for line in by_shape[shape]}
    rows |= {number for number, shape in enumerate(shapes) if shape.figures[DECIMAL] > 1 and cells[number] > 1}
    # A row can have a figure more than the one beside it, as when a shop's name has a number.
    with_amounts = {row for row in rows if shapes[row].figures[DECIMAL] and shapes[row].figures.total() > 1}
    for row in with_amounts:
        beside = (line for line in (row - 1, row + 1) if 0 <= line < len(shapes))
        rows.update(line for line in beside if shapes[line].figures >= shapes[row].figures)
    # In a table of words alone, the column names have the shape of the rows, and are known only by coming first.
    for width, run in groupby(range(len(shapes)), lambda line: 0 if shapes[line].figures else cells[line]):
        if len(lines := list(run)) > _FEWEST_ROWS and width > 1:
            rows.update(lines[1:])
    return rows
