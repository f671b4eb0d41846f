"""A page's tables, as lines of cells."""

import re
from collections.abc import Callable, Iterator

from lxml.html import HtmlElement

from extract.sources.documents.inserts import Inserts

# Browsers have the same limit.
_MOST_COLUMNS_SPANNED = 1_000
# A row's cells by their column. A column that a wider or taller cell covers has none.
Cells = dict[int, HtmlElement]


def flatten_tables(tree: HtmlElement, text_of: Callable[[HtmlElement], str], inserts: Inserts) -> None:
    """Make each row of a table one line, `| Bolt |  | 40 |`, or plain blocks if the table only lays out the page."""
    # The cells that hold a table of data.
    holds_data: set[HtmlElement] = set()
    # The inner tables come first.
    for table in reversed(list(tree.iter("table"))):
        rows = list(table.iter("tr"))
        grid = list(_grid(rows))
        with_text = [{column for column, cell in cells.items() if _has_text(cell)} for cells in grid]
        has_a_header = len(grid) > 1 and any(cell.tag == "th" for cell in grid[0].values()) and len(grid[0]) > 1
        if len(set().union(*with_text)) > 1 or has_a_header:
            width = max(max(cells, default=0) for cells in grid) + 1
            inner = [{column for column, cell in cells.items() if cell in holds_data} for cells in grid]
            has_plain_row = any(len(columns) > 1 and not held for columns, held in zip(with_text, inner, strict=True))
            for row, cells, columns, held in zip(rows, grid, with_text, inner, strict=True):
                if columns - held and (has_plain_row or has_a_header or not held):
                    texts = [text_of(cells[column]) if column in columns else "" for column in range(width)]
                    line = inserts.row(texts, held)
                    row.clear(keep_tail=True)
                    row.set("style", "white-space:pre")
                    row.text = line
            if sum(len(columns) > 1 for columns in with_text) > 1:
                holds_data.update(table.iterancestors("td", "th"))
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
