"""Finding the tables in a workbook, and reading their rows as saved and as shown. This runs in a worker."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

import fastexcel

from extract.errors import InputError
from extract.pages import Content
from extract.sources.reading import Document, ReadOptions, Unreadable, count_values, folded, headers, limits, unreadable
from extract.sources.tables.excel.cells import Cell, Merged, WorkbookParts, as_duration, check_size, formatted
from extract.sources.tables.excel.records import CellFault, SheetHeader, SheetRow
from extract.text import counted, excerpt, table_row

# What zipfile raises for a damaged or encrypted archive.
_BAD_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_CHARACTERS_SENT = 1_000_000
# The worker sends chunks of rows, each with its table's header, and warnings.
Message = tuple[SheetHeader, list[SheetRow]] | str

# fastexcel adds midnight to a date, and a day to a time.
_ADDED = re.compile(r"1899-12-31 (\d\d:\d\d:\d\d)|(\d{4}-\d\d-\d\d) 00:00:00")
_ROWS_AT_ONCE = 100

_RECALCULATE = "Open the workbook in a spreadsheet, recalculate it, and save it."
# This error says that there is no value, so nothing is missing from a text that shows it.
_NOT_AVAILABLE = "#N/A"
_PLAIN = "read as plain numbers, since their format is not understood. Format them as numbers or as text"


class _Table(NamedTuple):
    sheet: "_Sheet"
    header_row: int
    # The header's names by their column, from 0.
    names: dict[int, str]


def saved_table(path: Path, name: str, wanted: Sequence[str]) -> Iterator[Message]:
    """Give the first sheet that has the wanted columns, with all of its columns."""
    with _reading(name):
        if tables := _tables(path, name, wanted):
            (sheet, header_row, names), *others = tables
            for other in others:
                yield f"the sheet `{other.sheet.name}` has the columns too, but only the first such sheet is read."
            rows = (row for row in sheet.rows(list(names), after=header_row) if count_values(row.saved))
            yield from _in_chunks(SheetHeader(None, list(names.values())), rows)


def shown_tables(path: Path, name: str, wanted: Sequence[str]) -> Iterator[Message]:
    """Give each sheet that has the columns that a record is made of, with only those."""
    used = set(map(folded, (*wanted, headers.DEFAULT_ID)))
    with _reading(name):
        tables = _tables(path, name, wanted)
        for sheet, header_row, names in tables:
            columns = [column for column, heading in names.items() if folded(heading) in used]
            header = SheetHeader(sheet.name if tables[1:] else None, [names[column] for column in columns])
            display = _Display(sheet, columns, after=header_row)
            yield from _in_chunks(header, display.rows())
            yield from display.warnings()


def _tables(path: Path, name: str, wanted: Sequence[str]) -> list[_Table]:
    """Return a table for each visible sheet that has the wanted columns. An empty workbook has none."""
    if not (size := path.stat().st_size):
        return []
    # A copy is cut just past the limit, so it would look damaged.
    if size > limits.WORKBOOK_BYTES:
        raise limits.too_large_a_workbook(name)
    check_size(path, name)
    tables: list[_Table] = []
    first_rows: list[Sequence[str]] = []
    for sheet in _visible_sheets(path):
        columns, head = sheet.head(headers.ROWS_SEARCHED)
        first_rows += head
        if (index := headers.header_among(head, wanted)) is not None:
            tables.append(_Table(sheet, index + 1, dict(zip(columns, map(str.strip, head[index]), strict=True))))
    if not tables and any(map(count_values, first_rows)):
        raise headers.missing_column(name, wanted, headers.likeliest_header(first_rows))
    return tables


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unreadable(name, error) from None
    except (fastexcel.FastExcelError, *_BAD_ARCHIVE_ERRORS) as error:
        cause = excerpt(str(error).partition("\n")[0], 200)
        raise InputError(f"{name} is not a workbook ({cause}). Save it again as .xlsx, with no password.") from None


def _in_chunks(header: SheetHeader, rows: Iterable[SheetRow]) -> Iterator[Message]:
    gathered, size = [], 0
    for row in rows:
        gathered.append(row)
        if (size := size + 100 + sum(map(len, row.saved)) + len(row.saved)) > _CHARACTERS_SENT:
            yield header, gathered
            gathered, size = [], 0
    yield header, gathered


def read(content: bytes, options: ReadOptions) -> Document:
    """Read an attached workbook as a document: each visible sheet's name, and then its rows."""
    sheets, warnings = [], list[str]()
    try:
        check_size(BytesIO(content), "It")
        for sheet in _visible_sheets(content):
            display = _Display(sheet, sheet.head(1)[0], after=0)
            rows = (row.shown or row.unmerged or row.saved for row in display.rows() if any(map(str.strip, row.saved)))
            if lines := list(map(table_row, rows)):
                sheets.append("\n".join([f"Sheet: {sheet.name}", *lines]))
            warnings += display.warnings()
            warnings += [faults[0].cause for faults in display.faults.values()][:1]
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise Unreadable("It is damaged or encrypted. Save it again as .xlsx, with no password.") from None
    except InputError as error:
        raise Unreadable(str(error)) from None
    return Document(Content.plain("\n\n".join(sheets)), warnings=warnings)


class _Sheet:
    """A sheet's values as text, with no number format applied. Columns count from 0, and rows from 1.

    Ids are made of these values, so their spelling must not change.
    """

    def __init__(self, workbook: fastexcel.ExcelReader, name: str, parts: WorkbookParts) -> None:
        self._workbook = workbook
        self.name = name
        self.parts = parts

    def head(self, rows: int) -> tuple[list[int], list[list[str]]]:
        """Return the columns from the first with a value to the last, and their first rows."""
        columns: dict[int, None] = {}
        texts = self._load("string", lambda column: columns.setdefault(column) is None, rows)
        return list(columns), [[cell or "" for cell in row] for row in _rows_of(texts)]

    def rows(self, columns: Sequence[int], *, after: int) -> Iterator[SheetRow]:
        """Give the rows below the row `after`, blank ones too."""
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


def _visible_sheets(file: Path | bytes) -> Iterator[_Sheet]:
    workbook, parts = fastexcel.read_excel(file), WorkbookParts(file)
    return (_Sheet(workbook, name, parts) for name in workbook.sheet_names if name not in parts.hidden_sheets)


def _rows_of(table: Any) -> Iterator[list[Any]]:
    # A stray value can add thousands of empty columns, which need no conversion.
    columns = [(place, column) for place, column in enumerate(table.columns) if column.null_count < len(column)]
    for start in range(0, table.num_rows, _ROWS_AT_ONCE):
        rows = [[None] * table.num_columns for _ in range(min(_ROWS_AT_ONCE, table.num_rows - start))]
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


class _Display:
    """These columns below the row `after` as a spreadsheet shows them, and the cells that cannot be shown so."""

    def __init__(self, sheet: _Sheet, columns: Sequence[int], *, after: int) -> None:
        self._sheet, self._columns, self._after = sheet, columns, after
        # How many cells have a format that is not understood, and which is the first.
        self._plain, self._first_plain = 0, ""
        # For each column: by row, its number format; and by its first row, a merged cell's last row.
        self._formats: dict[int, dict[int, str]] = {column: {} for column in columns}
        self._merged: dict[int, dict[int, int]] = {column: {} for column in columns}
        # By row and column, what is shown in place of the saved value.
        self._shown: dict[tuple[int, int], str] = {}
        # By row, the cells whose values are not known.
        self.faults: dict[int, list[CellFault]] = {}
        for found in sheet.parts.of_sheet(sheet.name):
            if found.column not in self._formats:
                continue
            if isinstance(found, Merged):
                self._merged[found.column][found.first_row] = found.last_row
            elif found.number_format:
                self._formats[found.column][found.row] = found.number_format
            elif found.days is not None:
                self._shown[found.row, found.column] = as_duration(found.days)
            elif found.error == _NOT_AVAILABLE:
                self._shown[found.row, found.column] = found.error
            elif found.row > after:
                self.faults.setdefault(found.row, []).append(CellFault(columns.index(found.column), self._cause(found)))

    def rows(self) -> Iterator[SheetRow]:
        """Give the rows that are not blank, or that have a fault."""
        left = self.faults.copy()
        # By place in the row: the last row of the merged cell there, and its value as saved and as shown.
        reaching: dict[int, tuple[int, str, str]] = {}
        for number, saved, *_ in self._sheet.rows(self._columns, after=self._after):
            unmerged, shown = saved.copy(), saved.copy()
            for place, column in enumerate(self._columns):
                if saved[place] and (code := self._formats[column].get(number)):
                    shown[place] = self._formatted(saved[place], code, number, column)
                elif self._shown:
                    shown[place] = self._shown.get((number, column), saved[place])
                if last := self._merged[column].get(number):
                    reaching[place] = last, saved[place], shown[place]
                elif not saved[place] and place in reaching and number <= reaching[place][0]:
                    _, unmerged[place], shown[place] = reaching[place]
            if (faults := left.pop(number, ())) or any(map(str.strip, saved)):
                changed = (unmerged if unmerged != saved else None, shown if shown != unmerged else None)
                yield SheetRow(number, saved, *changed, faults)
        # The library leaves out the last rows if none of their cells has a value.
        yield from (SheetRow(number, [""] * len(self._columns), faults=faults) for number, faults in left.items())

    def _cause(self, cell: Cell) -> str:
        name = f"The cell {_letters(cell.column)}{cell.row} of the sheet `{self._sheet.name}`"
        if cell.error:
            return f"{name} has the error {excerpt(cell.error, 40)}. Mend its formula."
        what = "with no saved value" if cell.is_unsaved else "that was never worked out"
        return f"{name} has a formula {what}. {_RECALCULATE}"

    def warnings(self) -> Iterator[str]:
        if self._plain:
            yield f"{counted(self._plain, 'cell')} of the sheet `{self._sheet.name}` {_PLAIN}. {self._first_plain}"

    def _formatted(self, value: str, code: str, row: int, column: int) -> str:
        if (shown := formatted(value, code)) is not None:
            return shown
        self._plain += 1
        if not self._first_plain:
            self._first_plain = f"The first is {_letters(column)}{row}, which has the format {excerpt(code, 40)}."
        return value


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column > 25 else "") + ascii_uppercase[column % 26]
