"""A table's rows, once the columns that only seem to be two are made one."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from extract.sources.documents.layout.columns import Columns, Row, put
from extract.sources.documents.layout.lines import HEADING_STEP, Cell, Line

_HEADINGS_TRIED = 3
_LINES_IN_A_HEADING = 3
# A column's cells by the number of their row, from the top.
_Cells = dict[int, Cell]


def rows_of(lines: Sequence[Line]) -> list[Row]:
    """Return the cells of a table's lines, by columns that are numbered from 0 with none left out."""
    # The fullest lines show the columns best, and of those the ones whose cells are narrow.
    by_worth = sorted(lines, key=lambda line: (-len(line.cells), sum([cell.right - cell.left for cell in line.cells])))
    columns = Columns(by_worth)
    columns.join_bridged(lines)
    top = _heading_among(lines, columns)
    rows = [columns.row(line, is_a_heading=line is top) for line in lines]
    most_above = list(accumulate(map(len, rows), max, initial=1))
    headings = [
        at
        for at, line in enumerate(lines)
        if len(rows[at]) > (most_above[at] if at >= _LINES_IN_A_HEADING else 1) and line.may_be_headings
    ]
    for heading in sorted(headings, key=lambda number: -len(rows[number]))[:_HEADINGS_TRIED]:
        if len(rows[heading]) < len(set().union(*rows[heading:])):
            rows = _joined(rows, _Headings(lines, rows, heading).beside_their_values())
    return _joined(rows, _needless(rows))


def _by_column(rows: Sequence[Row]) -> dict[int, _Cells]:
    columns: dict[int, _Cells] = {column: {} for column in sorted(set().union(*rows))}
    for number, row in enumerate(rows):
        for column, cell in row.items():
            columns[column][number] = cell
    return columns


def _joined(rows: list[Row], with_the_next: set[int]) -> list[Row]:
    """Make each of these columns one with the next, and number them anew."""
    numbers, count = {}, 0
    for column in sorted(set().union(*rows)):
        numbers[column] = count
        count += column not in with_the_next
    if all(old == new for old, new in numbers.items()):
        return rows
    joined: list[Row] = [{} for _ in rows]
    for row, new_row in zip(rows, joined, strict=True):
        for column, cell in row.items():
            put(new_row, numbers[column], cell)
    return joined


class _Headings:
    """Finds the headings that are set to one side of a wide column, whose values are set to the other."""

    def __init__(self, lines: Sequence[Line], rows: list[Row], heading: int) -> None:
        self._rows, self._heading = rows, heading
        near = range(max(heading + 1 - _LINES_IN_A_HEADING, 0), min(heading + _LINES_IN_A_HEADING, len(lines)))
        steps = {at: lines[at].step_to(lines[heading]) for at in near if lines[at].is_wordy}
        self._own_lines = {heading, *(at for at, step in steps.items() if step < (HEADING_STEP if at < heading else 1))}
        self._wrapped_lines = {at for at, step in steps.items() if step < HEADING_STEP * (at - heading)}

    def beside_their_values(self) -> set[int]:
        """Return the first of each two such columns."""
        # For each column in turn: what the best pairs among those up to it are worth, and those pairs.
        best: list[tuple[float, tuple[int, ...]]] = [(0, ()), (0, ())]
        for (column, left), (_, right) in pairwise(_by_column(self._rows).items()):
            worth = self._worth(left, right, is_to_the_right=True) or self._worth(right, left, is_to_the_right=False)
            best.append(max(best[-1], (best[-2][0] + worth, (*best[-2][1], column))) if worth else best[-1])
        return set(best[-1][1])

    def _worth(self, titles: _Cells, values: _Cells, *, is_to_the_right: bool) -> float:
        """Return 0 unless one column has a heading and hardly more, and the other has values and no heading."""
        heading = self._heading
        below = [cell for at, cell in values.items() if at > heading]
        if self._own_lines.isdisjoint(titles) or not below or not self._own_lines.isdisjoint(values):
            return 0
        own = {titles[at].text for at in self._own_lines & titles.keys()}
        later = {at for at, cell in titles.items() if at > heading and cell.text not in own}
        labels = later - self._wrapped_lines
        if any(titles[at].is_figure for at in labels) or 4 * len(labels) > len(below):
            return 0
        for at in titles.keys() & values.keys():
            is_a_total = at in labels and values[at].is_figure and is_to_the_right
            if not is_a_total and (at > heading or 2 * len(self._rows[at]) > len(self._rows[heading])):
                return 0
        # Figures are more often to the right of their heading, and words to the left.
        return 1.1 if below[-1].is_figure == is_to_the_right else 1


def _needless(rows: list[Row]) -> set[int]:
    """Return the columns to join with the next: currency signs that are set apart, and a label between two columns."""
    needless = set[int]()
    for (column, left), (_, right) in pairwise(_by_column(rows).items()):
        if shared := left.keys() & right.keys():
            if all(left[at].is_a_currency for at in shared):
                needless.add(column)
        elif column - 1 not in needless and (_are_stray_labels(right, left) or _are_stray_labels(left, right)):
            needless.add(column)
    return needless


def _are_stray_labels(cells: _Cells, beside: _Cells) -> bool:
    is_lower = min(cells) >= min(beside) + _LINES_IN_A_HEADING
    return is_lower and all(len(cell.text) > 3 and not cell.is_figure for cell in cells.values())


def _heading_among(lines: Sequence[Line], columns: Columns) -> Line | None:
    """Return the line that has a heading for each column, even where two of them stand only a space apart."""
    top = next((at for at, line in enumerate(lines) if len(columns.parts_of(line)) > max(2, len(columns) / 2)), None)
    if top is None or lines[top].is_wordy:
        return None if top is None else lines[top]
    # The first full line has values, so the headings above it may have run together.
    above = lines[top - 1] if top and lines[top - 1].is_wordy and len(lines[top - 1].cells) > 1 else None
    return above if above and len(columns.parts_of(above, is_a_heading=True)) == len(columns) else None
