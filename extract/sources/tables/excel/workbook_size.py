"""How large a workbook is, found before it is loaded.

A sheet is held whole, so a file of a few kilobytes with one value in the far corner would take all memory.
"""

import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache, reduce
from pathlib import Path
from typing import IO

from extract.errors import InputError
from extract.sources.reading import limits

# A row's or a cell's tag: which it is, its column's letters, its row's number, and the slash of an empty one.
_TAG = re.compile(
    rb"""<(?:\w++:)?(row|c)(?=[\s/>])(?:[^<]*?\sr\s*=\s*["']([A-Za-z]{0,20})0*+(\d{0,20}))?+[^<>]*?(/?)>"""
)
_CHUNK_BYTES = 1_000_000


def check_size(file: Path | IO[bytes], name: str) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise limits.too_large_a_workbook(name)
        # A sheet may have any name in the archive.
        for member in archive.infolist():
            with archive.open(member) as xml:
                rows, columns, filled = _span(xml)
            if rows * columns > limits.SHEET_CELLS:
                raise _spans_over(name, f"{limits.SHEET_CELLS:,} cells")
            if columns > limits.FIELDS:
                raise _spans_over(name, f"{limits.FIELDS:,} columns")
            if rows - filled > limits.EMPTY_SHEET_ROWS:
                raise _spans_over(name, f"{limits.EMPTY_SHEET_ROWS:,} empty rows")


def _spans_over(name: str, limit: str) -> InputError:
    return InputError(
        f"{name} has a sheet that spans over {limit}, the limit. "
        "Clear stray values far from the table (Ctrl+End finds the last), or save it as CSV."
    )


def _span(xml: IO[bytes]) -> tuple[int, int, int]:
    """The last filled row and column, and the count of filled cells. A tag with no place follows the one before."""
    row = column = last_row = last_column = filled = 0
    for kind, letters, number, is_empty in _tags(xml):
        if kind == b"row":
            row, column = int(number) if number else row + 1, 0
            continue
        column = column_number(letters) if letters else column + 1
        if not is_empty:
            last_row, last_column = max(last_row, int(number) if number else row), max(last_column, column)
            filled += 1
    return last_row, last_column, filled


def _tags(xml: IO[bytes]) -> Iterator[tuple[bytes, bytes, bytes, bytes]]:
    """An XML parser would refuse files with small faults, which the workbook's reader takes."""
    unfinished = b""
    while chunk := xml.read(_CHUNK_BYTES):
        whole, start, rest = (unfinished + chunk).rpartition(b"<")
        yield from _TAG.findall(whole)
        unfinished = start + rest[:_CHUNK_BYTES]


@lru_cache(maxsize=limits.FIELDS)
def column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)
