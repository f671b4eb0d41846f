"""A table's columns, and which of them each cell stands in."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from extract.sources.documents.layout.lines import Cell, Line, Word
from extract.sources.documents.layout.pieces import has_right_to_left

# A line's cells by the number of their column.
Row = dict[int, Cell]

# By what share of the letters' size two edges may differ and still be in line.
_SLACK, _SLACK_IN_A_SCAN = 0.15, 0.5
_EDGES_REMEMBERED = 6
_WORDS_WEIGHED = 10
_WIDE_SPACE = 0.38
_SURE = 2
_HAS_A_DIGIT = re.compile(r"\d").search
_LEFT, _RIGHT = attrgetter("left"), attrgetter("right")


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    # A few of its cells, which show where others would start, end or be centred.
    samples: list[Cell] = field(default_factory=list)

    @property
    def has_figures(self) -> bool:
        return any(sample.is_figure for sample in self.samples)

    @property
    def has_values(self) -> bool:
        return any(not sample.is_a_currency for sample in self.samples)

    @property
    def has_words(self) -> bool:
        return not self.has_figures and any(len(sample.text) > 3 for sample in self.samples)

    def starts_like(self, cell: Cell) -> bool:
        slack = _slack(cell)
        return any(abs(sample.left - cell.left) < slack for sample in self.samples)

    def ends_like(self, cell: Cell) -> bool:
        slack = _slack(cell)
        return any(abs(sample.right - cell.right) < slack for sample in self.samples)

    def is_in_line_with(self, cell: Cell) -> bool:
        slack, left, right = _slack(cell), cell.left, cell.right
        for sample in self.samples:
            start, end = sample.left - left, sample.right - right
            if -slack < start < slack or -slack < end < slack or -slack < start + end < slack:
                return True
        return False


def _slack(cell: Cell) -> float:
    return cell.size * (_SLACK_IN_A_SCAN if cell.words[0].piece.is_scanned else _SLACK)


@dataclass(slots=True)
class Fit:
    """How many of a line's cells stand in each way to the columns."""

    in_line: int = 0
    # In one column, but in line with none of its cells.
    inside: int = 0
    between: int = 0
    across: int = 0
    # In the same column as the cell before.
    crowded: int = 0


class Columns:
    """Stretches of the page's width that do not overlap. They grow as lines are added."""

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._columns: list[_Column] = []
        for line in lines:
            self.add(line)

    def __len__(self) -> int:
        return len(self._columns)

    def _under(self, cell: Cell) -> range:
        """Return the columns that a cell reaches into. If there is none, it starts where one would be put."""
        columns = self._columns
        return range(bisect_right(columns, cell.left, key=_RIGHT), bisect_left(columns, cell.right, key=_LEFT))

    def holds(self, cell: Cell) -> bool:
        """Whether a cell may be one column's, unlike a line of text that starts at the margin and runs across."""
        return len(under := self._under(cell)) <= 1 or (
            under.start > 0 and self._columns[under.start].starts_like(cell)
        )

    def fit(self, line: Line) -> Fit:
        fit, last = Fit(), None
        for cell in line.cells:
            under = self._under(cell)
            if not under:
                fit.between += 1
            elif len(under) == 1 and under == last:
                fit.crowded += 1
            elif self._columns[under[0]].is_in_line_with(cell) or self._columns[under[-1]].is_in_line_with(cell):
                fit.in_line += 1
            elif len(under) == 1:
                fit.inside += 1
            else:
                fit.across += 1
            last = under
        return fit

    def add(self, line: Line) -> None:
        columns, cells = self._columns, line.cells
        for number, cell in enumerate(cells):
            under = self._under(cell)
            if not under:
                columns.insert(under.start, _Column(cell.left, cell.right, [cell]))
            elif len(under) == 1 and len(cells) > 1:
                column = columns[under.start]
                if number + 1 < len(cells) and self._under(later := cells[number + 1]) == under:
                    columns.insert(under.stop, _Column(later.left, max(column.right, later.right), [later]))
                    column.right = cell.right
                if cell.left < column.left:
                    column.left = cell.left
                if cell.right > column.right:
                    column.right = cell.right
                if len(column.samples) < _EDGES_REMEMBERED:
                    column.samples.append(cell)
                else:
                    column.samples[-1] = cell

    def join_bridged(self, lines: Iterable[Line]) -> None:
        """Make one of each two columns that cells often reach across, and that no line has cells of its own in."""
        bridges, apart = Counter[int](), set[int]()
        for line in lines:
            unders = list(map(self._under, line.cells)) if len(line.cells) > 1 else []
            bridges.update(column for under in unders for column in under[:-1])
            apart.update(under.stop - 1 for under, later in pairwise(unders) if later.start <= under.stop)
        for number in sorted(bridges.keys() - apart, reverse=True):
            left, right = self._columns[number : number + 2]
            if bridges[number] > 1 and (left.has_words or right.has_words):
                self._columns[number : number + 2] = [_Column(left.left, right.right, left.samples + right.samples)]

    def row(self, line: Line, *, is_a_heading: bool = False) -> Row:
        cells = [(cell, self._under(cell)) for cell in line.cells]
        if any(len(under) > 1 for _, under in cells):
            return self._row_with_wide_cells(self.parts_of(line, is_a_heading=is_a_heading))
        row: Row = {}
        for cell, under in cells:
            put(row, min(under.start, len(self._columns) - 1), cell)
        return row

    def parts_of(self, line: Line, *, is_a_heading: bool = False) -> list[Cell]:
        """Return a line's cells, with those cut apart that stand close together in two columns."""
        cells = [(cell, self._under(cell)) for cell in line.cells]
        if all(len(under) < 2 for _, under in cells):
            return line.cells
        own = {under.start for _, under in cells if len(under) == 1}
        return [part for cell, under in cells for part in self._parted(cell, under, own, is_a_heading=is_a_heading)]

    def _row_with_wide_cells(self, parts: list[Cell]) -> Row:
        unders, row, last = [*map(self._under, parts), range(0)], Row(), -1
        for cell, (under, later) in zip(parts, pairwise(unders), strict=True):
            if len(under) > 1:
                under = (
                    range(max(under.start, last + 1), min(under.stop, later.stop - 1) if later else under.stop) or under
                )
            last = max(last, self._best(cell, under) if len(under) > 1 else min(under.start, len(self._columns) - 1))
            put(row, last, cell)
        return row

    def _best(self, cell: Cell, under: range) -> int:
        """Return the column of a cell that reaches into several."""
        first, last = self._columns[under[0]], self._columns[under[-1]]
        if has_right_to_left(cell.text):
            return under[-1]
        if last.ends_like(cell) and (cell.is_figure or not first.starts_like(cell)):
            return under[-1]
        if first.starts_like(cell) or (not cell.is_figure and cell.left < (first.left + first.right) / 2):
            return under[0]
        overlaps = [min(cell.right, self._columns[at].right) - max(cell.left, self._columns[at].left) for at in under]
        return under[overlaps.index(max(overlaps)) if cell.is_figure or len(under) == 2 else 0]

    def _parted(self, cell: Cell, under: range, taken: set[int], *, is_a_heading: bool) -> list[Cell]:
        """Cut a cell where it is really two that stand close together. A note that runs across columns stays whole."""
        words, cuts, slack = cell.words, [0], _slack(cell)
        for before, after in pairwise(self._columns[at] for at in under if at not in taken):
            first = max(bisect_right(words, before.right - slack, key=_LEFT), cuts[-1] + 1)
            stop = min(bisect_left(words, after.left + slack, key=_RIGHT) + 1, len(words))
            signs = {
                at: _signs_of_a_cut(
                    words[max(cuts[-1], at - _WORDS_WEIGHED) : at], words[at : at + _WORDS_WEIGHED], before, after
                )
                for at in range(first, stop)
                if (gap := words[at].left - words[at - 1].right) > 0.1 * cell.size
                and (is_a_heading or gap > _WIDE_SPACE * cell.size or _HAS_A_DIGIT(words[at - 1].text + words[at].text))
            }
            # Each column has a heading, though it be only a space away from the last.
            lacks_a_heading = is_a_heading and before.has_values and after.has_values
            if signs and (lacks_a_heading or max(signs.values()) >= _SURE):
                cuts.append(max(signs, key=signs.__getitem__))
        return [Cell(words[start:end]) for start, end in pairwise([*cuts, len(words)])]


def _signs_of_a_cut(start: list[Word], rest: list[Word], before: _Column, after: _Column) -> float:
    """Weigh what says that these words belong to two columns. Words also fall in line by chance."""
    first, second, next_word = Cell(start), Cell(rest), Cell(rest[:1])
    gap, size = second.left - first.right, second.size
    is_placed = after.is_in_line_with(second) or after.ends_like(next_word)
    signs = 0.5 * before.is_in_line_with(first) + 0.25 * before.ends_like(first) + 0.5 * is_placed
    if rest[0].piece.is_scanned:
        are_amounts = first.is_figure and next_word.is_figure and before.has_figures and after.has_figures
        is_wide = not start[-1].may_be_a_space_from(rest[0]) and (is_placed or gap > 2 * _WIDE_SPACE * size)
        return signs + _SURE * (is_wide or (is_placed and are_amounts))
    spaces = [later.left - word.right for part in (start, rest) for word, later in pairwise(part)]
    usual = min((space for space in spaces if space > 0.1 * size), default=0)
    is_typed = rest[0].is_a_letter_wide(gap)
    is_wide = gap > max(_WIDE_SPACE * size, 1.35 * usual) and not is_typed
    starts_a_figure = next_word.is_figure and (after.has_figures or is_typed or (len(rest) == 1 and gap > 1.15 * usual))
    ends_a_figure = first.is_figure and before.is_in_line_with(first)
    return signs + _SURE * (is_wide or (is_placed and (starts_a_figure or ends_a_figure)))


def put(row: Row, column: int, cell: Cell) -> None:
    row[column] = Cell(row[column].words + cell.words) if column in row else cell
