"""A table's columns, and which of them each cell stands in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from operator import attrgetter
from statistics import median
from unicodedata import category

from extract.sources.documents.layout.lines import Cell, Line, Word
from extract.sources.documents.layout.pieces import has_right_to_left

# A line's cells by the number of their column.
Row = dict[int, Cell]

# By what share of the letters' size two edges may differ and still be in line.
_SLACK, _SLACK_IN_A_SCAN = 0.15, 0.5
_EDGES_REMEMBERED = 6
_HEADINGS_TRIED = 3
_WORDS_WEIGHED = 10
_USUAL_SPACE = 0.3
# The step from one line of a heading to its next, at most.
HEADING_STEP = 1.6
_LEFT, _RIGHT = attrgetter("left"), attrgetter("right")


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    # A few of its cells, which show where others would start, end or be centred.
    samples: list[Cell] = field(default_factory=list)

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
    piece = cell.words[0].piece
    return cell.size * (_SLACK if piece.size and not piece.is_invisible else _SLACK_IN_A_SCAN)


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

    def row(self, line: Line) -> Row:
        row: Row = {}
        cells = [(cell, self._under(cell)) for cell in line.cells]
        if any(len(under) > 1 for _, under in cells):
            parts = (part for cell, under in cells for part in self._parted(cell, under, is_alone=len(cells) == 1))
            cells = [(part, self._under(part)) for part in parts]
        last = -1
        for number, (cell, under) in enumerate(cells):
            if len(under) > 1:
                later = cells[number + 1][1] if number + 1 < len(cells) else range(0)
                stop = min(under.stop, later.stop - 1) if later else under.stop
                under = range(max(under.start, last + 1), stop) or under
            last = max(last, self._best(cell, under) if len(under) > 1 else min(under.start, len(self) - 1))
            _put(row, last, cell)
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

    def _parted(self, cell: Cell, under: range, *, is_alone: bool) -> list[Cell]:
        """Cut a cell where it is really two that stand close together. A note that runs across columns stays whole."""
        words, cuts, slack = cell.words, [0], _slack(cell)
        if len(under) < 2 or (is_alone and len(words) > 3 * len(under)):
            return [cell]
        for before, after in pairwise(self._columns[under.start : under.stop]):
            first = max(bisect_right(words, before.right - slack, key=_LEFT), cuts[-1] + 1)
            in_the_gutter = takewhile(
                lambda at, after=after: words[at - 1].right < after.left + slack, range(first, len(words))
            )
            signs = {at: _signs_of_a_cut(words[cuts[-1] : at], words[at:], before, after) for at in in_the_gutter}
            if signs and max(signs.values()) > 1 + is_alone:
                cuts.append(max(signs, key=signs.__getitem__))
        return [Cell(words[start:end]) for start, end in pairwise([*cuts, len(words)])]


def _signs_of_a_cut(start: list[Word], rest: list[Word], before: _Column, after: _Column) -> int:
    """Weigh what says that these words belong to two columns. One weak sign may be chance."""
    first, second = Cell(start[-_WORDS_WEIGHED:]), Cell(rest[:_WORDS_WEIGHED])
    gap = (second.left - first.right) / second.size
    if gap < 0.1:
        return 0
    spaces = [later.left - word.right for part in (first, second) for word, later in pairwise(part.words)]
    usual = median(spaces) / second.size if spaces else _USUAL_SPACE
    is_wide = gap > usual + (0.06 if rest[0].piece.size else 0.3)
    is_placed = after.is_in_line_with(second) or after.ends_like(Cell(rest[:1]))
    are_figures = Cell(start[-1:]).is_figure and Cell(rest[:1]).is_figure
    is_short = len(start) + len(rest) <= _WORDS_WEIGHED
    return (
        2 * is_wide
        + 2 * rest[0].piece.starts_a_run
        + is_placed
        + (is_placed and are_figures)
        + (is_short and before.is_in_line_with(first) and is_placed)
    )


def _put(row: Row, column: int, cell: Cell) -> None:
    row[column] = Cell(row[column].words + cell.words) if column in row else cell


def rows_of(lines: Sequence[Line]) -> list[Row]:
    """Return the cells of a table's lines, by columns that are numbered from 0 with none left out."""
    # The fullest lines show the columns best, and of those the ones whose cells are narrow.
    by_worth = sorted(lines, key=lambda line: (-len(line.cells), sum([cell.right - cell.left for cell in line.cells])))
    rows = list(map(Columns(by_worth).row, lines))
    headings = [number for number, line in enumerate(lines) if len(rows[number]) > 1 and _may_be_headings(line)]
    for heading in sorted(headings, key=lambda number: -len(rows[number]))[:_HEADINGS_TRIED]:
        rows = _joined(rows, _beside_their_headings(lines, rows, heading))
    return _joined(rows, _needless(rows))


def _may_be_headings(line: Line) -> bool:
    return all(not cell.is_figure or (len(cell.text) == 4 and cell.text[:2] in ("19", "20")) for cell in line.cells)


def _by_column(rows: Sequence[Row]) -> dict[int, dict[int, Cell]]:
    """Return each column's cells by the number of their row, from the left and from the top."""
    columns: dict[int, dict[int, Cell]] = {}
    for number, row in enumerate(rows):
        for column, cell in row.items():
            columns.setdefault(column, {})[number] = cell
    return dict(sorted(columns.items()))


def _joined(rows: list[Row], with_the_next: set[int]) -> list[Row]:
    """Make each of these columns one with the next, and number them anew."""
    numbers, count = {}, 0
    for column in sorted({column for row in rows for column in row}):
        numbers[column] = count
        count += column not in with_the_next
    if all(old == new for old, new in numbers.items()):
        return rows
    joined: list[Row] = [{} for _ in rows]
    for row, new_row in zip(rows, joined, strict=True):
        for column, cell in row.items():
            _put(new_row, numbers[column], cell)
    return joined


def _beside_their_headings(lines: Sequence[Line], rows: list[Row], heading: int) -> set[int]:
    """Return the first of each two columns that are one: a heading, and values that are set to its other side."""
    near = range(max(heading - 2, 0), min(heading + 3, len(lines)))
    own = {
        at
        for at in near
        if lines[at].is_wordy and lines[at].step_to(lines[heading]) < (HEADING_STEP if at < heading else 1)
    }
    if len(rows[heading]) == len({column for row in rows[heading:] for column in row}):
        return set()
    columns = _by_column(rows)
    below = {
        column: [
            at
            for at, cell in cells.items()
            if at > heading and (heading not in cells or cell.text != cells[heading].text)
        ]
        for column, cells in columns.items()
    }

    def worth(title: int, values: int) -> float:
        if (
            heading not in columns[title]
            or not below[values]
            or not own.isdisjoint(columns[values])
            or heading in columns[values]
        ):
            return 0
        others = [at for at in below[title] if at > heading + 2 or not lines[at].is_wordy]
        if any(columns[title][at].is_figure for at in others) or 4 * len(others) > len(below[values]):
            return 0
        # Two columns that have a heading each are never one.
        if any(
            at not in others and (at > heading or 2 * len(rows[at]) > len(rows[heading]))
            for at in columns[title].keys() & columns[values].keys()
        ):
            return 0
        # Figures are set to the right of a heading, and words to the left of one.
        return 1.1 if columns[values][below[values][-1]].is_figure == (title < values) else 1

    # For each column in turn: the best pairs among the columns up to it, and their worth.
    best: list[tuple[float, tuple[int, ...]]] = [(0, ()), (0, ())]
    for left, right in pairwise(columns):
        gain = max(worth(left, right), worth(right, left))
        best.append(max(best[-1], (best[-2][0] + gain, (*best[-2][1], left))) if gain else best[-1])
    return set(best[-1][1])


def _needless(rows: list[Row]) -> set[int]:
    """Return the columns to join with the next: currency signs that are set apart, and a label between two columns."""
    columns, needless = _by_column(rows), set[int]()
    for (left, cells), (_, later) in pairwise(columns.items()):
        shared = cells.keys() & later.keys()
        if shared:
            is_needless = all(_is_a_currency(cells[at]) for at in shared)
        else:
            is_needless = left - 1 not in needless and (
                _is_a_stray_label(later, cells) or _is_a_stray_label(cells, later)
            )
        if is_needless:
            needless.add(left)
    return needless


def _is_a_currency(cell: Cell) -> bool:
    return len(cell.text) <= 3 and category(cell.text[-1]) == "Sc" and not cell.is_figure


def _is_a_stray_label(cells: dict[int, Cell], beside: dict[int, Cell]) -> bool:
    is_lower = min(cells) > min(beside) + 2
    return (
        is_lower
        and len(cells) < len(beside)
        and all(len(cell.text) > 3 and not cell.is_figure for cell in cells.values())
    )
