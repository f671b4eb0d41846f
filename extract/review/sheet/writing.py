"""Writing rows of cells as a CSV file or a workbook that any spreadsheet opens."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any, NamedTuple

from extract.errors import ConfigError, missing_extra
from extract.review.sheet.cells import guarded, guarded_for_reading
from extract.review.sheet.columns import ACTION

_LAST_ROW = 1_048_575
_TALLEST_LINES, _LINE_POINTS = 16, 15
# Excel's limit for a drop-down's choices together, and for a hint.
LONGEST_HINT = 255


class Heading(NamedTuple):
    name: str
    width: int
    is_for_reading: bool = False
    # At most `LONGEST_HINT` characters.
    hint: str = ""
    choices: tuple[str, ...] = ()


# A row's cells by heading, and the headings of those that failed. It has none for the fields of another kind.
SheetRow = tuple[Mapping[str, str], set[str]]


def writer_of(path: Path) -> Callable[[Path, Sequence[Heading], Iterable[SheetRow]], None]:
    """Return what writes a file of this name."""
    if write := {".csv": _write_csv, ".xlsx": _write_workbook}.get(path.suffix.lower()):
        return write
    raise ConfigError(f"A rejects file is a workbook or CSV. End the name {path.name} with .xlsx or .csv.")


def _write_csv(path: Path, headings: Sequence[Heading], rows: Iterable[SheetRow]) -> None:
    # Without the byte order mark, Excel reads the file in the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(guarded_for_reading, (heading.name for heading in headings)))
        # Quoted, or a spreadsheet that also splits at ; and tabs would split these cells.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        guards = {heading.name: guarded_for_reading if heading.is_for_reading else guarded for heading in headings}
        for cells, _ in rows:
            writer.writerow([guard(cells.get(name, "")) for name, guard in guards.items()])


def _write_workbook(path: Path, headings: Sequence[Heading], rows: Iterable[SheetRow]) -> None:
    """Write a workbook in which every cell is text, so that nothing is run or converted."""
    try:
        import xlsxwriter
    except ImportError:
        raise missing_extra("Writing .xlsx", "excel") from None
    # Zipped in memory, since a ZipFile that meets a full disk prints a traceback when it is collected.
    zipped = BytesIO()
    with TemporaryDirectory(prefix=path.name, dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(zipped, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            _Worksheet(book, headings).write(rows)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                # Frees the unfinished ZipFile while it can still close.
                clear_frames(error.args[0].__traceback__)
                raise error.args[0] from None
    path.write_bytes(zipped.getbuffer())


class _Worksheet:
    def __init__(self, book: Any, headings: Sequence[Heading]) -> None:
        self._sheet = book.add_worksheet("Rejects")
        self._headings = headings
        text = {"num_format": "@", "text_wrap": True, "valign": "top", "border": 1, "border_color": "#D9D9D9"}
        self._plain = book.add_format(text)
        self._read_only = book.add_format(text | {"bg_color": "#F3F4F6"})
        self._failing = book.add_format(text | {"bg_color": "#FFE699", "bold": True})
        self._header = book.add_format(text | {"bg_color": "#1F3A5F", "font_color": "#FFFFFF", "bold": True})

    def write(self, rows: Iterable[SheetRow]) -> None:
        sheet, names = self._sheet, [heading.name for heading in self._headings]
        for place, heading in enumerate(self._headings):
            sheet.set_column(place, place, heading.width, self._plain)
            self._write(0, place, heading.name, self._header)
        usual = {heading.name: self._read_only if heading.is_for_reading else self._plain for heading in self._headings}
        widths = {heading.name: heading.width for heading in self._headings}
        last = 0
        for last, (cells, failing) in enumerate(rows, 1):
            if last > _LAST_ROW:
                raise ConfigError(f"A workbook holds {_LAST_ROW:,} rejects at most. Export to .csv.")
            heights = (cell.count("\n") + len(cell) // widths[name] for name, cell in cells.items())
            # A row that fitted its text would be taller than the screen.
            if max(heights) >= _TALLEST_LINES:
                sheet.set_row(last, _TALLEST_LINES * _LINE_POINTS)
            for place, name in enumerate(names):
                style = self._failing if name in failing else usual[name] if name in cells else self._read_only
                self._write(last, place, cells.get(name, ""), style)
        sheet.freeze_panes(1, names.index(ACTION) + 1)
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
        for place, heading in enumerate(self._headings):
            listed = "".join(heading.choices)
            fits = listed and len(listed) + len(heading.choices) <= LONGEST_HINT and not set(listed) & set(',"\n=')
            rule = {"validate": "list", "source": list(heading.choices)} if fits else {"validate": "any"}
            if heading.hint or fits:
                told = {"input_message": heading.hint, "show_error": heading.name == ACTION}
                self._sheet.data_validation(1, place, last, place, rule | told)
