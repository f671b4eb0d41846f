"""An attached workbook as text: each visible sheet's name, and then its rows."""

import zipfile
from io import BytesIO

import fastexcel

from extract.errors import InputError
from extract.sources.reading import Document, ReadOptions, Unreadable
from extract.sources.tables.excel.sheet_display import SheetDisplay
from extract.sources.tables.excel.sheet_values import visible_sheets
from extract.sources.tables.excel.workbook_size import check_size
from extract.text import table_row


def read(content: bytes, options: ReadOptions) -> Document:
    sheets, warnings = [], list[str]()
    try:
        check_size(BytesIO(content), "It")
        for sheet in visible_sheets(content):
            display = SheetDisplay(sheet, sheet.head(1)[0], after=0)
            rows = (row.shown or row.filled or row.saved for row in display.rows() if any(map(str.strip, row.saved)))
            if lines := list(map(table_row, rows)):
                sheets.append("\n".join([f"Sheet: {sheet.name}", *lines]))
            warnings += display.warnings()
            warnings += [faults[0].cause for faults in display.faults.values()][:1]
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise Unreadable("It is damaged or encrypted. Save it again as .xlsx, with no password.") from None
    except InputError as error:
        raise Unreadable(str(error)) from None
    return Document("\n\n".join(sheets), warnings=warnings)
