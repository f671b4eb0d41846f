"""A table's row as one line, `| Bolt |  | 40 |`, unless the table only lays out the page."""

import re
from collections.abc import Callable, Iterator

from lxml.html import HtmlElement

from extract.text import table_row

# As browsers have it.
_MOST_COLUMNS_SPANNED = 1_000
# A row's cells by their column. A column that a wider or taller cell covers has none.
Cells = dict[int, HtmlElement]


def flatten_tables(tree: HtmlElement, text_of: Callable[[HtmlElement], str]) -> None:
    """Every table becomes plain blocks. `text_of` lays out one cell."""
    holds_data: set[HtmlElement] = set()
    # The inner ones first.
    for table in reversed(list(tree.iter("table"))):
        rows = list(table.iter("tr"))
        grid = list(_grid(rows))
        filled = [{column for column, cell in cells.items() if _has_text(cell)} for cells in grid]
        has_a_header = len(grid) > 1 and any(cell.tag == "th" for cell in grid[0].values()) and len(grid[0]) > 1
        if len(set().union(*filled)) > 1 or has_a_header:
            width = max(max(cells, default=0) for cells in grid) + 1
            for row, cells, columns in zip(rows, grid, filled, strict=True):
                if columns and row not in holds_data:
                    _set_line(row, [text_of(cells[each]) if each in columns else "" for each in range(width)])
            if sum(len(columns) > 1 for columns in filled) > 1:
                holds_data.update(table.iterancestors("tr"))
        for element in (table, *rows, *table.iter("td", "th")):
            element.tag = "div"


def _has_text(cell: HtmlElement) -> bool:
    return any(piece.strip() for piece in cell.itertext())


def _grid(rows: list[HtmlElement]) -> Iterator[Cells]:
    # For each column, the first row that no cell from above reaches into.
    free_from: dict[int, int] = {}
    for index, row in enumerate(rows):
        cells, column = {}, 0
        if index and row.getparent() is not rows[index - 1].getparent():
            free_from.clear()
        for cell in row.iterchildren("td", "th"):
            while free_from.get(column, 0) > index:
                column += 1
            cells[column] = cell
            width = min(_span(cell, "colspan") or 1, _MOST_COLUMNS_SPANNED)
            # A height of 0 is all the rest.
            free_from |= dict.fromkeys(range(column, column + width), index + (_span(cell, "rowspan") or len(rows)))
            column += width
        yield cells


def _span(cell: HtmlElement, name: str) -> int:
    return int(digits[1]) if (digits := re.match(r"\s*([0-9]{1,6})", cell.get(name, ""))) else 1


def _set_line(row: HtmlElement, texts: list[str]) -> None:
    row.clear(keep_tail=True)
    row.set("style", "white-space:pre")
    row.text = table_row(texts)
