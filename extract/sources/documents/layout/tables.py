"""Which lines of a page share their columns: a table with its headings, or blocks that stand side by side.

A table grows up and down from its fullest line, for as long as the lines fit its columns.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extract.sources.documents.layout.columns import HEADING_STEP, Columns, Row, rows_of
from extract.sources.documents.layout.lines import PARAGRAPH_STEP, Line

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
            last, first = growth.reach(1), growth.reach(-1)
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
    def __init__(self, lines: Sequence[Line], is_taken: list[bool], seed: int) -> None:
        self._lines, self._is_taken, self._seed = lines, is_taken, seed
        self._columns = Columns([lines[seed]])
        self._most_cells = len(lines[seed].cells)
        self._has_figures = not lines[seed].is_wordy

    def reach(self, way: int) -> int:
        """Return the table's last line downwards, or with -1 upwards."""
        lines, end, number = self._lines, self._seed, self._seed + way
        is_past_headings = way < 0 and self._are_headings(lines[end])
        while 0 <= number < len(lines) and not self._is_taken[number] and abs(number - end) <= _MOST_PASSED:
            line = lines[number]
            step = line.step_to(lines[number - way])
            is_next = number - way == end
            if len(line.cells) == 1:
                belongs = is_next and self._hangs_on(line, step, HEADING_STEP if is_past_headings else PARAGRAPH_STEP)
            elif is_past_headings:
                belongs = is_next and self._tops_the_headings(line, step)
            else:
                belongs = self._is_a_row(number, step if is_next else max(step, _NEAR), way)
                if not belongs and (self._are_headings(line) or (len(line.cells) > 2 and step > PARAGRAPH_STEP)):
                    break
            if belongs:
                end = number
                self._columns.add(line)
                self._has_figures = self._has_figures or not line.is_wordy
                is_past_headings = is_past_headings or (way < 0 and self._are_headings(line))
            elif is_past_headings:
                break
            number += way
        return end

    def _are_headings(self, line: Line) -> bool:
        return self._has_figures and len(line.cells) > max(0.6 * self._most_cells, 1) and line.is_wordy

    def _is_over_figures(self, number: int) -> bool:
        """Whether a line heads a table of its own, since the next has figures and about as many cells."""
        count, later = len(self._lines[number].cells), self._lines[number + 1 : number + 2]
        return count > 2 and any(not line.is_wordy and count - 1 <= len(line.cells) <= count for line in later)

    def _hangs_on(self, line: Line, step: float, most_step: float) -> bool:
        """Whether a lone cell at the table's edge is a part of it, such as the rest of a cell that wraps."""
        fit = self._columns.fit(line)
        if line.cells[0].is_figure and (fit.in_line or fit.inside):
            return step < 2 * _NEAR
        return step < _NEAR if fit.in_line and most_step > HEADING_STEP else step < most_step and not fit.across

    def _tops_the_headings(self, line: Line, step: float) -> bool:
        fit = self._columns.fit(line)
        return not fit.crowded and (
            step < HEADING_STEP
            or fit.in_line == len(line.cells)
            or (step < _NEAR and line.is_wordy and not fit.across and fit.in_line > 0)
        )

    def _is_a_row(self, number: int, step: float, way: int) -> bool:
        line = self._lines[number]
        fit, count = self._columns.fit(line), len(line.cells)
        if fit.in_line == count:
            # A page's footer has its two ends in line with any table.
            return step < 2 * _NEAR or not line.is_wordy or 2 * count > self._most_cells + 1
        if (
            way > 0
            and step > PARAGRAPH_STEP
            and line.is_wordy
            and (self._are_headings(line) or self._is_over_figures(number))
        ):
            return False
        odd = fit.crowded + fit.across
        if step < _NEAR:
            return odd == 0 or 2 * fit.in_line >= count + fit.crowded or 4 * odd <= count
        is_under_headings = not self._has_figures or (way < 0 and self._are_headings(line))
        if is_under_headings and not odd and 2 * count > self._most_cells and step < 2 * _NEAR:
            return True
        figures = Line(line.middle, line.size, [cell for cell in line.cells if cell.is_figure])
        in_line = self._columns.fit(figures).in_line
        return (
            not fit.crowded
            and in_line > 0
            and (in_line == len(figures.cells) or (3 * fit.in_line >= 2 * count and not fit.across))
        )
