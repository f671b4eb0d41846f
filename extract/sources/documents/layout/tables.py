"""Which lines of a page share their columns: a table with its headings, or blocks that stand side by side.

A table grows up and down from its fullest line, for as long as the lines fit its columns.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from extract.sources.documents.layout.columns import Columns, Fit, Row
from extract.sources.documents.layout.lines import HEADING_STEP, PARAGRAPH_STEP, Line
from extract.sources.documents.layout.rows import rows_of

# A line that is further from the last than this has to fit well.
_NEAR = 3.2
# How many lines that do not fit, such as a section's title or a row's notes, may stand between two that do.
_FEW_PASSED, _MOST_PASSED = 6, 25
# How many lines over the headings may belong to them.
_MOST_ABOVE = 4
_LINES_CARRIED, _TABLES_CARRIED, _LINES_COMPARED = 60, 4, 12


class Block(NamedTuple):
    """A table, or a paragraph of lines that are in none."""

    lines: Sequence[Line]
    rows: Sequence[Row]

    @property
    def width(self) -> int:
        return max(map(max, self.rows)) + 1


class Tables:
    """Finds the tables on a document's pages, in turn. One that goes on from the page before keeps its columns."""

    def __init__(self) -> None:
        self._earlier: list[_Earlier] = []
        self._found: list[Block] = []

    def turn_the_page(self) -> None:
        if self._found:
            longest = sorted(self._found, key=lambda table: len(table.lines))[-_TABLES_CARRIED:]
            self._earlier, self._found = list(map(_Earlier, reversed(longest))), []

    def blocks(self, lines: Sequence[Line]) -> Iterator[Block]:
        done = 0
        for table in _tables(lines):
            yield from _paragraphs(lines[done : table.start])
            yield self._table(lines[table.start : table.stop])
            done = table.stop
        yield from _paragraphs(lines[done:])

    def _table(self, lines: Sequence[Line]) -> Block:
        whole = Block(lines, rows_of(lines))
        if earlier := next((earlier for earlier in self._earlier if earlier.goes_on_in(whole)), None):
            whole = Block(together := [*earlier.table.lines, *lines], rows_of(together))
        self._found.append(Block(whole.lines[:_LINES_CARRIED], whole.rows[:_LINES_CARRIED]))
        return Block(lines, whole.rows[-len(lines) :])


class _Earlier:
    """A table of the page before."""

    def __init__(self, table: Block) -> None:
        self.table = table
        self._fullest = sorted(table.lines, key=lambda line: -len(line.cells))[:_LINES_COMPARED]

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self._fullest)

    def goes_on_in(self, later: Block) -> bool:
        """Whether a table stands in this one's columns, and does not repeat its headings."""
        lines, headings = later.lines[:_LINES_COMPARED], [cell.text for cell in self._fullest[0].cells]
        if later.width > self.table.width or (len(lines) == 1 and lines[0].is_wordy):
            return False
        if self._fullest[0].is_wordy and any([cell.text for cell in line.cells] == headings for line in lines):
            return False
        fits = [self._columns.fit(line) for line in lines if len(line.cells) > 1]
        odd = sum(3 * (fit.across + fit.crowded) + fit.inside + fit.between for fit in fits)
        return 0 < sum(fit.in_line for fit in fits) >= 2 * odd


def _paragraphs(lines: Sequence[Line]) -> Iterator[Block]:
    starts = [at for at, line in enumerate(lines) if not at or line.step_to(lines[at - 1]) > PARAGRAPH_STEP]
    for start, end in pairwise([*starts, len(lines)]):
        yield Block(lines[start:end], [{0: line.cells[0]} for line in lines[start:end]])


def _tables(lines: Sequence[Line]) -> list[range]:
    is_taken, tables = [False] * len(lines), []
    for seed in sorted(range(len(lines)), key=lambda number: -len(lines[number].cells)):
        if not is_taken[seed] and (len(lines[seed].cells) > 1 or _is_beside_the_next(lines, seed)):
            growth = _Growth(lines, is_taken, seed)
            last, first = growth.last_line(), growth.first_line()
            is_taken[first : last + 1] = [True] * (last + 1 - first)
            tables.append(range(first, last + 1))
    return sorted(tables, key=lambda table: table.start)


def _is_beside_the_next(lines: Sequence[Line], number: int) -> bool:
    """Whether two lines are of blocks that stand side by side, and are out of step."""
    if number + 1 == len(lines) or lines[number].step_to(lines[number + 1]) > HEADING_STEP:
        return False
    cell, other = lines[number].cells[0], lines[number + 1].cells[0]
    return cell.right < other.left or other.right < cell.left


class _Growth:
    """One table as it grows from a line, first down and then up."""

    def __init__(self, lines: Sequence[Line], is_taken: list[bool], seed: int) -> None:
        self._lines, self._is_taken, self._seed = lines, is_taken, seed
        self._columns = Columns([lines[seed]])
        self._most_cells = len(lines[seed].cells)
        self._has_figures = not lines[seed].is_wordy

    def last_line(self) -> int:
        return self._end_of_the_rows(1)

    def first_line(self) -> int:
        first = self._seed if self._are_headings(self._lines[self._seed]) else self._end_of_the_rows(-1)
        headings = first
        while first and not self._is_taken[first - 1] and self._tops(first - 1, height=headings - first + 1):
            first -= 1
            self._columns.add(line := self._lines[first])
            if len(line.cells) > 1 and not line.is_wordy:
                headings = first
        return first

    def _end_of_the_rows(self, way: int) -> int:
        """Return the last line that fits downwards, or with -1 upwards as far as the headings."""
        lines, end = self._lines, self._seed
        for number in range(end + way, len(lines) if way > 0 else -1, way):
            if self._is_taken[number] or abs(number - end) > _MOST_PASSED:
                break
            line, is_next = lines[number], number - way == end
            if way < 0 and len(line.cells) > 1 and line.is_wordy:
                line = self._parted(line)
            step, fit = line.step_to(lines[number - way]), self._columns.fit(line)
            if len(line.cells) == 1:
                belongs = is_next and self._hangs_on(line, fit, step)
            elif way > 0 and fit.in_line < len(line.cells) and self._starts_another(number, end):
                break
            else:
                is_plausible = abs(number - end) <= _FEW_PASSED or 2 * fit.in_line > len(line.cells)
                belongs = is_plausible and self._is_a_row(line, fit, step if is_next else max(step, _NEAR), way)
                if not belongs and len(line.cells) > 2 and step > PARAGRAPH_STEP and not line.is_wordy:
                    break
            if belongs:
                end = number
                self._columns.add(line)
                self._has_figures = self._has_figures or not line.is_wordy
            if way < 0 and self._are_headings(line):
                break
        return end

    def _parted(self, line: Line) -> Line:
        return Line(line.middle, line.size, self._columns.parts_of(line))

    def _are_headings(self, line: Line) -> bool:
        return self._has_figures and len(line.cells) > max(0.6 * self._most_cells, 1) and line.is_wordy

    def _starts_another(self, number: int, end: int) -> bool:
        """Whether a line that is out of line with this table is the top of another's headings."""
        lines = self._lines
        line, later = lines[number], lines[number + 1 : number + 3]
        # A lone word right above it may be the first line of a heading.
        above = lines[number - 1]
        top = number - (len(above.cells) == 1 and number - 1 > self._seed and above.step_to(line) < HEADING_STEP)
        step = lines[top].step_to(lines[min(top - 1, end)])
        if not line.may_be_headings:
            return False
        if step <= PARAGRAPH_STEP:
            is_set_off = end > self._seed and step > 1.2 * lines[end].step_to(lines[end - 1])
            return is_set_off and self._has_figures and len(line.cells) > 1 and all(map(self._is_unlike, later))
        if self._has_figures or step > _NEAR:
            return self._are_headings(line) or any(map(self._is_unlike, later))
        # It may be the first row, with no figures in it. Headings have about as many cells as the next line.
        if not later or later[0].is_wordy or len(line.cells) < 3:
            return False
        return 0 <= len(line.cells) - len(later[0].cells) < 2 and self._is_unlike(later[0])

    def _is_unlike(self, line: Line) -> bool:
        return len(line.cells) > 1 and self._columns.fit(line).in_line < len(line.cells)

    def _hangs_on(self, line: Line, fit: Fit, step: float) -> bool:
        """Whether a lone cell at the table's edge is a part of it, such as the rest of a cell that wraps."""
        if line.cells[0].is_figure and (fit.in_line or fit.inside):
            return step < 2 * _NEAR
        if not self._columns.holds(line.cells[0]):
            return False
        return step < (_NEAR if fit.in_line else PARAGRAPH_STEP)

    def _tops(self, number: int, *, height: int) -> bool:
        """Whether a line is a part of the headings, which stand so many lines below it."""
        line = self._lines[number]
        if height == 1:
            line = self._parted(line)
        step, fit, count = line.step_to(self._lines[number + 1]), self._columns.fit(line), len(line.cells)
        # What looked like headings may have been a row with no figures.
        if fit.in_line == count:
            return step < (_NEAR if count > 1 else HEADING_STEP)
        if fit.crowded or not line.may_be_headings or (count == 1 and fit.across) or height > _MOST_ABOVE:
            return False
        if height == 1 and not self._are_headings(self._lines[number + 1]) and self._are_headings(line):
            return step < _NEAR
        is_for_groups = height <= 2 and 1 < count < self._most_cells and 2 * fit.between <= count
        return step < (2.2 if is_for_groups else HEADING_STEP)

    def _is_a_row(self, line: Line, fit: Fit, step: float, way: int) -> bool:
        count, odd = len(line.cells), fit.crowded + fit.across
        if fit.in_line == count:
            # A page's footer has its two ends in line with any table.
            return step < 2 * _NEAR or not line.is_wordy or 2 * count > self._most_cells + 1
        if step < _NEAR:
            return odd == 0 or 2 * fit.in_line >= count + fit.crowded or 4 * odd <= count
        # Values need not be in line with their headings.
        is_by_headings = self._are_headings(line) if way < 0 else not self._has_figures and not line.is_wordy
        if is_by_headings and not odd and step < 2 * _NEAR:
            return True
        figures = [cell for cell in line.cells if cell.is_figure]
        in_line = self._columns.fit(Line(line.middle, line.size, figures)).in_line
        return not fit.crowded and in_line > 0 and (in_line == len(figures) or 3 * fit.in_line >= 2 * count + odd)
