"""Finding the tables in a workbook. This runs in a worker, and gives each header, lists of rows, and warnings."""

import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import fastexcel

from extract.errors import InputError
from extract.sources.reading import (
    DEFAULT_ID,
    ROWS_SEARCHED,
    filled,
    folded,
    is_header,
    likeliest_header,
    limits,
    missing_column,
    unreadable,
)
from extract.sources.tables.excel.records import SheetHeader, SheetRow
from extract.sources.tables.excel.sheet_display import SheetDisplay
from extract.sources.tables.excel.sheet_values import Sheet, visible_sheets
from extract.sources.tables.excel.workbook_size import check_size
from extract.text import excerpt

# What zipfile raises for a damaged or encrypted archive.
_BAD_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_CHARACTERS_SENT = 1_000_000
Message = SheetHeader | list[SheetRow] | str


class _Table(NamedTuple):
    sheet: Sheet
    header_row: int
    # By column, from 0.
    names: dict[int, str]


def saved_table(path: Path, name: str, wanted: Sequence[str]) -> Iterator[Message]:
    """The first sheet that has the wanted columns, with all of its columns."""
    with _reading(name):
        if tables := _tables(path, name, wanted):
            (sheet, header_row, names), *others = tables
            for other in others:
                yield f"the sheet `{other.sheet.name}` has the columns too, but only the first such sheet is read."
            yield SheetHeader(None, list(names.values()))
            yield from _in_lists(sheet.rows(list(names), after=header_row))


def shown_tables(path: Path, name: str, wanted: Sequence[str]) -> Iterator[Message]:
    """Each sheet that has the columns that a record is made of, with only those."""
    used = set(map(folded, (*wanted, DEFAULT_ID)))
    with _reading(name):
        tables = _tables(path, name, wanted)
        for sheet, header_row, names in tables:
            columns = [column for column, each in names.items() if folded(each) in used]
            yield SheetHeader(sheet.name if tables[1:] else None, [names[column] for column in columns])
            display = SheetDisplay(sheet, columns, after=header_row)
            yield from _in_lists(display.rows())
            yield from display.warnings()


def _tables(path: Path, name: str, wanted: Sequence[str]) -> list[_Table]:
    """One for each visible sheet that has the wanted columns. An empty workbook has none."""
    if not (size := path.stat().st_size):
        return []
    # A copy is cut just past the limit, so it would look damaged.
    if size > limits.WORKBOOK_BYTES:
        raise limits.too_large_a_workbook(name)
    check_size(path, name)
    tables: list[_Table] = []
    first_rows: list[Sequence[str]] = []
    for sheet in visible_sheets(path):
        columns, head = sheet.head(ROWS_SEARCHED)
        first_rows += head
        widest_above = 0
        for number, cells in enumerate(head, 1):
            if is_header(cells, wanted, widest_above):
                tables.append(_Table(sheet, number, dict(zip(columns, map(str.strip, cells), strict=True))))
                break
            widest_above = max(widest_above, filled(cells))
    if not tables and any(map(filled, first_rows)):
        raise missing_column(name, wanted, likeliest_header(first_rows))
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


def _in_lists(rows: Iterable[SheetRow]) -> Iterator[list[SheetRow]]:
    gathered, size = [], 0
    for row in rows:
        gathered.append(row)
        if (size := size + 100 + sum(map(len, row.saved)) + len(row.saved)) > _CHARACTERS_SENT:
            yield gathered
            gathered, size = [], 0
    yield gathered
