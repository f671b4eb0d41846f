"""A sheet's values as text, with no number format applied. Ids are made of these, so their spelling must not change."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import fastexcel

from extract.sources.tables.excel.records import SheetRow
from extract.sources.tables.excel.workbook_parts import WorkbookParts

# fastexcel adds midnight to a date, and a day to a time.
_ADDED = re.compile(r"1899-12-31 (\d\d:\d\d:\d\d)|(\d{4}-\d\d-\d\d) 00:00:00")
_ROWS_AT_ONCE = 100


class Sheet:
    """Columns count from 0, and rows from 1."""

    def __init__(self, workbook: fastexcel.ExcelReader, name: str, parts: WorkbookParts) -> None:
        self._workbook = workbook
        self.name = name
        self.parts = parts

    def head(self, rows: int) -> tuple[list[int], list[list[str]]]:
        """The columns from the first filled one to the last, and their first rows."""
        columns: dict[int, None] = {}
        texts = self._load("string", lambda column: columns.setdefault(column) is None, rows)
        return list(columns), [[cell or "" for cell in row] for row in _rows_of(texts)]

    def rows(self, columns: Sequence[int], *, after: int) -> Iterator[SheetRow]:
        """Those that are not blank."""
        return (row for row in self.all_rows(columns, after=after) if any(map(str.strip, row.saved)))

    def all_rows(self, columns: Sequence[int], *, after: int) -> Iterator[SheetRow]:
        chosen = set(columns).__contains__
        texts, numbers = self._load("string", chosen).slice(after), self._load("float", chosen).slice(after)
        for row, (text, number) in enumerate(zip(_rows_of(texts), _rows_of(numbers), strict=True), after + 1):
            yield SheetRow(row, list(map(_as_typed, text, number)))

    def _load(self, kind: Literal["string", "float"], chosen: Callable[[int], bool], rows: int | None = None) -> Any:
        # Loaded eagerly, a text that many cells share is copied only for the chosen columns.
        return self._workbook.load_sheet(
            self.name,
            header_row=None,
            skip_rows=0,
            n_rows=rows,
            dtypes=kind,
            use_columns=lambda column: chosen(column.absolute_index),
            eager=True,
        )


def visible_sheets(file: Path | bytes) -> Iterator[Sheet]:
    workbook, parts = fastexcel.read_excel(file), WorkbookParts(file)
    return (Sheet(workbook, name, parts) for name in workbook.sheet_names if name not in parts.hidden_sheets)


def _rows_of(batch: Any) -> Iterator[list[Any]]:
    # A stray value can add thousands of empty columns, which need no conversion.
    columns = [(place, each) for place, each in enumerate(batch.columns) if each.null_count < len(each)]
    for start in range(0, batch.num_rows, _ROWS_AT_ONCE):
        rows = [[None] * batch.num_columns for _ in range(min(_ROWS_AT_ONCE, batch.num_rows - start))]
        for place, column in columns:
            for row, value in zip(rows, column.slice(start, _ROWS_AT_ONCE).to_pylist(), strict=True):
                row[place] = value
        yield from rows


def _as_typed(text: str | None, number: float | None) -> str:
    if text is None:
        return ""
    if added := _ADDED.fullmatch(text):
        return added[1] or added[2]
    try:
        is_rounded = number is not None and float(text) != number
    except ValueError:
        return text
    # fastexcel's text has nine decimals. Excel shows 15 digits, and the rest is noise from binary fractions.
    return f"{Decimal(f'{number:.15g}'):f}" if is_rounded else text
