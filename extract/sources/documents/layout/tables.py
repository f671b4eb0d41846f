"""Which lines of a page share their columns: a table with its headings, or blocks that stand side by side.

A table grows up and down from its fullest line, for as long as the lines fit its columns.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extract.sources.documents.layout.columns import Columns, Fit, Row
from extract.sources.documents.layout.lines import HEADING_STEP, PARAGRAPH_STEP, Line
from extract.sources.documents.layout.rows import rows_of

# A line that is further from the last than this has to fit well.
_NEAR = 3.2
# How many lines that do not fit, such as a section's title or a row's notes, may stand between two that do.
_MOST_PASSED = 25
_LINES_CARRIED, _TABLES_CARRIED = 60, 8


class Block(NamedTuple):
    """A table, or a paragraph of lines that are in none."""

    lines: Sequence[Line]
    rows: Sequence[Row]


class Tables:
    """Finds the tables on a document's pages, in turn. One that goes on from the page before keeps its columns."""

    def __init__(self) -> None:
        self._earlier: list[Block] = []
        self._found: list[Block] = []

    def turn_the_page(self) -> None:
        if self._found:
            self._earlier, self._found = sorted(self._found, key=lambda table: len(table.lines))[-_TABLES_CARRIED:], []

    def blocks(self, lines: Sequence[Line]) -> Iterator[Block]:
        done = 0
        for table in _tables(lines):
            yield from _paragraphs(lines[done : table.start])
            yield self._table(lines[table.start : table.stop])
            done = table.stop
        yield from _paragraphs(lines[done:])

    def _table(self, lines: Sequence[Line]) -> Block:
        rows = rows_of(lines)
        whole = Block(lines, rows)
        for earlier in reversed(self._earlier):
            if width_of(rows) <= width_of(earlier.rows) and _goes_on(earlier.lines, lines):
                whole = Block(together := [*earlier.lines, *lines], rows_of(together))
                break
        self._found.append(Block(whole.lines[:_LINES_CARRIED], whole.rows[:_LINES_CARRIED]))
        return Block(lines, whole.rows[-len(lines) :])


def _paragraphs(lines: Sequence[Line]) -> Iterator[Block]:
    starts = [at for at, line in enumerate(lines) if not at or line.step_to(lines[at - 1]) > PARAGRAPH_STEP]
    for start, end in pairwise([*starts, len(lines)]):
        yield Block(lines[start:end], [{0: line.cells[0]} for line in lines[start:end]])


def width_of(rows: Sequence[Row]) -> int:
    return max(map(max, rows)) + 1


def _goes_on(earlier: Sequence[Line], lines: Sequence[Line]) -> bool:
    """Whether these lines stand in an earlier table's columns, and do not repeat its headings."""
    fullest = max(earlier, key=lambda line: len(line.cells))
    texts = [cell.text for cell in fullest.cells]
    if any([cell.text for cell in line.cells] == texts for line in lines[:5]) or (
        len(lines) == 1 and lines[0].is_wordy
    ):
        return False
    columns = Columns(sorted(earlier, key=lambda line: -len(line.cells))[:12])
    fits = [columns.fit(line) for line in lines[:12] if len(line.cells) > 1]
    odd = sum(3 * (fit.across + fit.crowded) + fit.inside + fit.between for fit in fits)
    return 0 < sum(fit.in_line for fit in fits) >= 2 * odd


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
        while first and not self._is_taken[first - 1] and self._tops(first - 1, is_next=first == headings):
            first -= 1
            self._columns.add(self._lines[first])
        return first

    def _end_of_the_rows(self, way: int) -> int:
        lines, end = self._lines, self._seed
        for number in range(end + way, len(lines) if way > 0 else -1, way):
            if self._is_taken[number] or abs(number - end) > _MOST_PASSED:
                break
            line, is_next = lines[number], number - way == end
            step, fit = line.step_to(lines[number - way]), self._columns.fit(line)
            if len(line.cells) == 1:
                belongs = is_next and self._hangs_on(line, fit, step)
            elif way > 0 and fit.in_line < len(line.cells) and self._starts_another(number):
                break
            else:
                belongs = self._is_a_row(line, fit, step if is_next else max(step, _NEAR), way)
                if not belongs and len(line.cells) > 2 and step > PARAGRAPH_STEP and not line.is_wordy:
                    break
            if belongs:
                end = number
                self._columns.add(line)
                self._has_figures = self._has_figures or not line.is_wordy
            if way < 0 and self._are_headings(line):
                break
        return end

    def _are_headings(self, line: Line) -> bool:
        return self._has_figures and len(line.cells) > max(0.6 * self._most_cells, 1) and line.is_wordy

    def _starts_another(self, number: int) -> bool:
        """Whether a line that is out of line with this table is the top of another's headings."""
        lines = self._lines
        above, line, later = lines[number - 1], lines[number], lines[number + 1 : number + 3]
        if len(above.cells) == 1 and above.step_to(line) < HEADING_STEP and number - 1 > self._seed:
            step = above.step_to(lines[number - 2])
        else:
            step = above.step_to(line)
        if not line.is_wordy or step <= PARAGRAPH_STEP:
            return False
        if self._has_figures or step > _NEAR:
            return self._are_headings(line) or any(self._is_unlike(other) for other in later)
        # It may be the first row, with no figures in it. Then it has about as many cells as the headings.
        count = len(line.cells)
        return count > 2 and any(
            not other.is_wordy and 0 <= count - len(other.cells) < 2 and self._is_unlike(other) for other in later[:1]
        )

    def _is_unlike(self, line: Line) -> bool:
        return len(line.cells) > 1 and self._columns.fit(line).in_line < len(line.cells)

    def _hangs_on(self, line: Line, fit: Fit, step: float) -> bool:
        """Whether a lone cell at the table's edge is a part of it, such as the rest of a cell that wraps."""
        if line.cells[0].is_figure and (fit.in_line or fit.inside):
            return step < 2 * _NEAR
        return step < _NEAR if fit.in_line else step < PARAGRAPH_STEP and not fit.across

    def _tops(self, number: int, *, is_next: bool) -> bool:
        """Whether a line is a part of the headings below it."""
        line = self._lines[number]
        step, fit = line.step_to(self._lines[number + 1]), self._columns.fit(line)
        if fit.crowded or (len(line.cells) == 1 and fit.across):
            return False
        if step < HEADING_STEP or len(line.cells) == 1:
            return step < HEADING_STEP
        # What looked like headings may have been a row with no figures, or there are headings for groups of columns.
        is_for_groups = is_next and line.is_wordy and len(line.cells) < self._most_cells and not fit.between
        return step < _NEAR and (fit.in_line == len(line.cells) or (is_for_groups and step < 2.2))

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
