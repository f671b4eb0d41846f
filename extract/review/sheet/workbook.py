"""The rejects file as a workbook, in which every cell is text and so nothing is run or converted."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

from extract.errors import ConfigError, missing_extra
from extract.review.decisions import Action
from extract.review.fields import ReviewField
from extract.review.sheet.cells import cell_of
from extract.review.sheet.columns import ACTION, FIXED
from extract.schema.layout import KINDS, Kind
from extract.text import excerpt

# A row's cells, and the places of those that failed.
SheetRow = tuple[list[str], set[int]]

_LAST_ROW = 1_048_575
_FIXED_WIDTHS = (11, 11, 12, 14, 34, 56)
_TALLEST_LINES, _LINE_POINTS = 16, 15
# Excel's limit for a drop-down's choices together, and for a hint.
_LONGEST_HINT = 255
_ACTIONS = "accept: store the values in this row.\nretry: ask the model again.\ndismiss: there is nothing to store."


def write_workbook(path: Path, columns: Sequence[ReviewField], rows: Iterable[SheetRow]) -> None:
    try:
        import xlsxwriter
    except ImportError:
        raise missing_extra("Writing .xlsx", "excel") from None
    # Zipped in memory, since a ZipFile that meets a full disk prints a traceback when it is collected.
    zipped = BytesIO()
    with TemporaryDirectory(prefix=path.name, dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(zipped, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            _Worksheet(book, columns).write(rows)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                # Frees the unfinished ZipFile while it can still close.
                clear_frames(error.args[0].__traceback__)
                raise error.args[0] from None
    path.write_bytes(zipped.getbuffer())


class _Worksheet:
    def __init__(self, book: Any, columns: Sequence[ReviewField]) -> None:
        self._sheet = book.add_worksheet("Rejects")
        self._columns = columns
        text = {"num_format": "@", "text_wrap": True, "valign": "top", "border": 1, "border_color": "#D9D9D9"}
        self._plain = book.add_format(text)
        self._read_only = book.add_format(text | {"bg_color": "#F3F4F6"})
        self._failing = book.add_format(text | {"bg_color": "#FFE699", "bold": True})
        self._header = book.add_format(text | {"bg_color": "#1F3A5F", "font_color": "#FFFFFF", "bold": True})
        self._widths = [
            *_FIXED_WIDTHS,
            *(max(44 if column.kind is Kind.JSON else 22, min(len(column.name) + 4, 44)) for column in columns),
        ]

    def write(self, rows: Iterable[SheetRow]) -> None:
        sheet, names = self._sheet, [*FIXED, *(column.name for column in self._columns)]
        for place, (name, width) in enumerate(zip(names, self._widths, strict=True)):
            sheet.set_column(place, place, width, self._plain)
            self._write(0, place, name, self._header)
        usual = [self._read_only if name in FIXED and name != ACTION else self._plain for name in names]
        last = 0
        for last, (cells, failing) in enumerate(rows, 1):
            if last > _LAST_ROW:
                raise ConfigError(f"A workbook holds {_LAST_ROW:,} rejects at most. Export to .csv.")
            if any(map(_is_tall, cells, self._widths)):
                sheet.set_row(last, _TALLEST_LINES * _LINE_POINTS)
            for place, cell in enumerate(cells):
                self._write(last, place, cell, self._failing if place in failing else usual[place])
        sheet.freeze_panes(1, FIXED.index(ACTION) + 1)
        sheet.autofilter(0, 0, last, len(names) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{last + 1}"})
        if last:
            self._add_hints(last)

    def _write(self, row: int, place: int, cell: str, style: Any) -> None:
        if not cell:
            self._sheet.write_blank(row, place, None, style)
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take such a text for its own markup, and write it unescaped.
            self._sheet.write_rich_string(row, place, cell[:1], cell[1:2], cell[2:], style)
        else:
            self._sheet.write_string(row, place, cell, style)

    def _add_hints(self, last: int) -> None:
        place = FIXED.index(ACTION)
        actions = {"validate": "list", "source": list(map(str, Action)), "input_message": _ACTIONS}
        self._sheet.data_validation(1, place, last, place, actions)
        for place, column in enumerate(self._columns, len(FIXED)):
            hint = excerpt(f"{KINDS[column.kind].hint} {column.field.description}", _LONGEST_HINT)
            rule = {"validate": "list", "source": choices} if (choices := _choices(column)) else {"validate": "any"}
            if hint or choices:
                self._sheet.data_validation(1, place, last, place, rule | {"input_message": hint, "show_error": False})


def _is_tall(cell: str, width: int) -> bool:
    """Return whether a row that fitted this cell's text would be taller than the screen."""
    return cell.count("\n") + len(cell) // width >= _TALLEST_LINES


def _choices(column: ReviewField) -> list[str]:
    """Return the choices for a drop-down, or none if it could not hold them."""
    only = column.field.union.only
    values = [True, False] if column.kind is Kind.BOOLEAN else (only and only.choices) or []
    choices = [cell_of(value) for value in values if value is not None]
    listed = "".join(choices)
    fits = len(listed) + len(choices) <= _LONGEST_HINT and not set(listed) & set(',"\n=')
    return choices if fits else []
