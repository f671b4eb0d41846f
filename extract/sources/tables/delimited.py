"""CSV and its kin, as people and spreadsheets save them."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import TextIO

from extract.errors import InputError
from extract.records import Record
from extract.sources.reading import BOM, Assembler, Openable, Row, SourceFile, Table, headers, limits, opening
from extract.sources.tables.line_ends import Line, RowEnds
from extract.text import counted

log = logging.getLogger("extract")

_SEPARATORS = ",;\t|"
# In a file of one column, a comma is part of the text. No decoder gives this lone surrogate.
_NO_SEPARATOR = "\ud800"
_HEAD_CHARACTERS = 1_000_000
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class _CsvFormat:
    header: list[str]
    separator: str
    # The header's last line, and its row in a spreadsheet.
    line: int
    row: int
    space_after_separator: bool
    # It is above the header's width when the data rows, and only they, end with a separator.
    most_cells: int


def records(file: SourceFile) -> Iterator[Record]:
    assembler = file.assembler
    header, rows = read_delimited(file.path, file.encoding, assembler.wanted, assembler=assembler)
    if header:
        places = assembler.require(header, str(file.path))
        for line, _, cells in rows:
            yield assembler.record(cells, places, f"{file.label} line {line}")


def read_delimited(
    path: Openable,
    encoding: str,
    wanted: Sequence[str],
    *,
    encoding_option: str = opening.SOURCE_ENCODING,
    assembler: Assembler | None = None,
) -> Table:
    """Return the header that names all of `wanted`, and the rows below it that are not blank, if there are any.

    With the `assembler` that makes records of them, rows that do not end where they seem to are refused.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.RECORD_CHARACTERS))
    with opening.open_text(path, encoding, encoding_option) as file:
        csv_format = _csv_format(file.read(_HEAD_CHARACTERS), wanted, path)
    if csv_format is None:
        return [], iter(())

    def rows() -> Iterator[Row]:
        ends = RowEnds(len(header), csv_format.separator, assembler.places(header, str(path))) if assembler else None
        with opening.open_text(path, encoding, encoding_option) as file:
            yield from _Body(file, csv_format, path).rows(headers.RepeatedHeader(header, wanted, f"{path} line"), ends)

    header = [name.strip() for name in csv_format.header]
    return header, rows()


def _csv_format(head: str, wanted: Sequence[str], path: Openable) -> _CsvFormat | None:
    if not head.strip(_SEPARATORS + " \r\n") and len(head) < _HEAD_CHARACTERS:
        return None
    declared = _DECLARED.match(head)
    separators, body = (declared[1], head[declared.end() :]) if declared else (_SEPARATORS, head)
    readings = {separator: _first_rows(body, separator) for separator in separators}
    # Every row under every separator: the earliest first, and of those the one with most cells.
    candidates = sorted(
        (line, -len(cells), index, separator, cells)
        for separator, rows in readings.items()
        for index, (line, cells) in enumerate(rows)
    )
    rows = [candidate[-1] for candidate in candidates]
    found = headers.header_among(rows, wanted)
    for line, *_, cells in candidates if found is None else candidates[: found + 1]:
        if len(cells) > limits.FIELDS:
            raise limits.too_wide(f"{path} line {line}")
    if found is None:
        raise headers.missing_column(str(path), wanted, headers.likeliest_header(rows or [[]]))
    line, _, index, separator, cells = candidates[found]
    below = [len(row) for _, row in readings[separator][index + 1 :] if headers.count_values(row)]
    return _CsvFormat(
        header=cells,
        separator=separator if len(cells) > 1 else _NO_SEPARATOR,
        line=line + bool(declared),
        row=index + 1,
        space_after_separator=f"{separator} " in "".join(islice(StringIO(body, newline=""), line - 1, line)),
        most_cells=max(len(cells), min(below, default=0)),
    )


def _first_rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [(reader.line_num, cells) for cells in islice(reader, headers.ROWS_SEARCHED)]


class _Body:
    """The rows below the header. It holds the lines of the row being read, to say where a quote went wrong."""

    def __init__(self, file: TextIO, csv_format: _CsvFormat, path: Openable) -> None:
        self._csv_format, self._path = csv_format, path
        self._source = islice(opening.bounded_lines(file), csv_format.line, None)
        self._line = csv_format.line + 1
        self._held: list[str] = []

    def rows(self, repeated: headers.RepeatedHeader, ends: RowEnds | None) -> Iterator[Row]:
        csv_format, held = self._csv_format, self._held
        width = len(csv_format.header)
        short_rows = first_short = 0
        for number, cells in enumerate(self._parsed(), csv_format.row + 1):
            if repeated.is_in(cells, self._line) or (held[0][0] == BOM and self._starts_a_file(repeated)):
                if ends:
                    ends.start_again()
            elif any(map(str.strip, cells)):
                if ends and (fault := ends.fault(Line(self._line, cells, tuple(held)))):
                    raise InputError(f"{self._path} {fault}")
                if len(cells) < width:
                    short_rows, first_short = short_rows + 1, first_short or self._line
                    cells = cells + [""] * (width - len(cells))
                elif len(cells) > width:
                    cells = self._trimmed(cells)
                yield self._line, number, cells
            self._line += len(held)
            held.clear()
        if ends and (fault := ends.fault_of_open_quote()):
            raise InputError(f"{self._path} {fault}")
        if short_rows:
            log.warning(
                f"{self._path} has {counted(short_rows, 'row')} with fewer cells than the header, the first on line "
                f"{first_short}. The missing cells were read as empty."
            )

    def _starts_a_file(self, repeated: headers.RepeatedHeader) -> bool:
        """Return whether the row is a header or a `sep=` line behind its BOM. Elsewhere a BOM is part of a value."""
        csv_format, line = self._csv_format, self._held[0].lstrip(BOM)
        cells = next(csv.reader([line], delimiter=csv_format.separator, skipinitialspace=True))
        return not cells or repeated.is_in(cells, self._line) or bool(_DECLARED.match(line))

    def _lines(self) -> Iterator[str]:
        held, size = self._held, 0
        for line in self._source:
            size = size + len(line) if held else len(line)
            if size > limits.RECORD_CHARACTERS:
                if not held:
                    raise limits.too_large(f"{self._path} line {self._line}")
                raise self._bad_quote(held, f"is still open after {limits.RECORD_CHARACTERS:,} characters, the limit")
            held.append(line)
            yield line
        if held:
            raise self._bad_quote(held, "is never closed")

    def _parsed(self) -> Iterator[list[str]]:
        separator, has_spaces = self._csv_format.separator, self._csv_format.space_after_separator
        reader = csv.reader(self._lines(), delimiter=separator, skipinitialspace=has_spaces, strict=True)
        while True:
            try:
                yield from reader
                return
            except csv.Error:
                yield self._unquoted()

    def _unquoted(self) -> list[str]:
        """Split a row such as `"Great" service` as plain text, since lists and tab-separated dumps quote nothing."""
        held, separator = self._held, self._csv_format.separator
        if len(held) > 1:
            last = self._line + len(held) - 1
            raise self._bad_quote(held[:-1], f"is not closed: the next one, on line {last}, has text after it")
        cells = held[0].rstrip("\r\n").split(separator)
        has_quoted_cell = any(re.fullmatch('"(?:[^"]|"")*"', cell) for cell in cells)
        if separator not in ("\t", _NO_SEPARATOR) or len(cells) != len(self._csv_format.header) or has_quoted_cell:
            raise self._bad_quote(held, "closes in the middle of a cell")
        return cells

    def _bad_quote(self, lines: list[str], fault: str) -> InputError:
        *closed, _ = next(csv.reader(lines, delimiter=self._csv_format.separator))
        opened = self._line + sum(len(_LINE_END.findall(cell)) for cell in closed)
        return InputError(
            f"{self._path} line {opened}: the quote that opens here {fault}. "
            'Put quotes around the whole cell, and write each quote inside it twice ("").'
        )

    def _trimmed(self, cells: list[str]) -> list[str]:
        width = len(self._csv_format.header)
        if len(cells) > self._csv_format.most_cells or headers.count_values(cells[width:]):
            raise InputError(
                f"{self._path} line {self._line} has {len(cells):,} cells, but the header has {width:,}. "
                f"Put quotes around a cell that holds {self._csv_format.separator!r}, or name the extra column."
            )
        return cells[:width]
