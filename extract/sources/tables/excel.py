"""A workbook's sheet, with every cell as text."""

import logging
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from extract.errors import InputError, missing_extra
from extract.records import Record
from extract.sources.columns import ROWS_SEARCHED, Row, Table, filled, is_header, likeliest_header, missing_column
from extract.sources.opening import unreadable
from extract.sources.source_file import SourceFile
from extract.sources.tables.workbook_size import check_size
from extract.text import excerpt

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("extract")

# What zipfile raises for a damaged or encrypted archive.
_OF_A_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_DATE_ALONE = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
_TIME_ALONE = r"^1899-12-31 (\d\d:\d\d:\d\d)$"


def records(file: SourceFile) -> Iterator[Record]:
    return file.from_table(read_excel(file.path, file.assembler.wanted), "row")


def read_excel(path: Path, wanted: Sequence[str]) -> Table:
    """As `read_delimited`, for the first visible sheet that has the wanted columns."""
    found: Table | None = None
    first_rows: list[Sequence[str]] = []
    for name, sheet in _sheets(path):
        head = sheet.head(ROWS_SEARCHED).rows()
        first_rows += head
        if (index := _header_index(head, wanted)) is None:
            continue
        if found:
            log.warning(f"{path}: the sheet `{name}` has the columns too, but only the first such sheet is read.")
        else:
            found = [cell.strip() for cell in head[index]], _rows(sheet, index + 1)
    if found or not any(map(filled, first_rows)):
        return found or ([], iter(()))
    raise missing_column(str(path), wanted, likeliest_header(first_rows))


def _sheets(path: Path) -> Iterator[tuple[str, "pl.DataFrame"]]:
    try:
        import fastexcel
    except ImportError:
        raise missing_extra(f"Reading {path.name}", "excel") from None
    try:
        if not path.stat().st_size:
            return
        check_size(path)
        workbook = fastexcel.read_excel(path)
        for name in workbook.sheet_names:
            load = partial(workbook.load_sheet, name, header_row=None, skip_rows=0)
            if (sheet := load(dtypes="string")).visible == "visible" and sheet.width:
                yield name, _as_typed(sheet.to_polars(), load(dtypes="float").to_polars())
    except OSError as error:
        raise unreadable(path, error) from None
    except (fastexcel.FastExcelError, *_OF_A_BAD_ARCHIVE) as error:
        cause = excerpt(str(error).partition("\n")[0], 200)
        raise InputError(f"{path} is not a workbook ({cause}). Save it again as .xlsx, with no password.") from None


def _as_typed(texts: "pl.DataFrame", numbers: "pl.DataFrame") -> "pl.DataFrame":
    """fastexcel's text rounds a number to nine decimals, and adds midnight to a date and a day to a time."""
    import polars as pl

    # Empty columns share one series, since a stray value can add thousands of them.
    columns, empty = [], pl.repeat("", texts.height, eager=True)
    for text, number in zip(texts, numbers, strict=True):
        if text.null_count() == texts.height:
            columns.append(empty.alias(text.name))
            continue
        rounded = (text.cast(pl.Float64, strict=False) != number).arg_true()
        if len(rounded):
            # Excel shows 15 digits. The rest is noise from binary fractions.
            text.scatter(rounded, [f"{Decimal(f'{each:.15g}'):f}" for each in number.gather(rounded)])
        columns.append(text.str.replace(_TIME_ALONE, "$1").str.replace(_DATE_ALONE, "$1").fill_null(""))
    return pl.DataFrame(columns)


def _header_index(head: Sequence[Sequence[str]], wanted: Sequence[str]) -> int | None:
    widest_above = 0
    for index, cells in enumerate(head):
        if is_header(cells, wanted, widest_above):
            return index
        widest_above = max(widest_above, filled(cells))
    return None


def _rows(sheet: "pl.DataFrame", skipped: int) -> Iterator[Row]:
    for number, cells in enumerate(sheet.slice(skipped).iter_rows(), skipped + 1):
        if any(map(str.strip, cells)):
            yield number, number, list(cells)
