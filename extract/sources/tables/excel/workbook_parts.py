"""What fastexcel does not tell of a workbook: number formats, merged cells, errors and formulas with no value."""

import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from extract.sources.reading import links_of, main_part, parse_xml, target_of
from extract.sources.tables.excel.number_formats import BUILT_IN, DURATION
from extract.sources.tables.excel.workbook_size import column_number

_PLACE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")


class Cell(NamedTuple):
    row: int
    column: int
    # Of a number that has one.
    number_format: str | None = None
    # The error that it shows, such as #REF!.
    error: str | None = None
    # Whether it is a formula with no saved value.
    is_unsaved: bool = False
    # Of a length of time, which fastexcel takes for a date.
    days: float | None = None
    # Whether its 0 may only stand in for a formula's value that was never worked out.
    is_doubted: bool = False


class Merged(NamedTuple):
    """Only its first column, since a title that spans the table is not a value of each column."""

    column: int
    first_row: int
    last_row: int


class WorkbookParts:
    def __init__(self, file: Path | bytes) -> None:
        self._archive = zipfile.ZipFile(BytesIO(file) if isinstance(file, bytes) else file)
        # Programs disagree on the case of these names, and on the slash in them.
        self._names = {name.lower().replace("\\", "/"): name for name in self._archive.namelist()}
        main = main_part(self._read) or "xl/workbook.xml"
        self._links = links_of(main, self._read)
        workbook = parse_xml(self._read(main))
        self._sheets = {each.get("name"): each for each in workbook.iter("{*}sheet")}
        self._is_uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iter("{*}calcPr"))
        self.hidden_sheets = {name for name, each in self._sheets.items() if each.get("state", "visible") != "visible"}

    def of_sheet(self, name: str) -> Iterator[Cell | Merged]:
        """The cells that are not shown as they are saved, and the merged ranges. Raises LookupError if it cannot."""
        link = next((value for key, value in self._sheets[name].items() if key.endswith("}id")), "")
        row = 0
        with self._archive.open(self._names[self._links[link].target.lower()]) as xml:
            tags = ("{*}row", "{*}mergeCell")
            for _, element in etree.iterparse(xml, tag=tags, recover=True, resolve_entities=False, huge_tree=True):
                if str(element.tag).endswith("row"):
                    row = int(element.get("r") or row + 1)
                    yield from self._cells(element, row)
                elif len(ends := _PLACE.findall(element.get("ref", ""))) == 2:
                    yield Merged(column_number(ends[0][0].encode()) - 1, int(ends[0][1]), int(ends[1][1]))
                # Rows that are done are dropped, or the whole sheet would be held as a tree.
                if (parent := element.getparent()) is not None:
                    del parent[: parent.index(element)]

    def _cells(self, cells: etree._Element, row: int) -> Iterator[Cell]:
        column = -1
        for cell in cells:
            if place := _PLACE.match(cell.get("r", "")):
                row, column = int(place[2]), column_number(place[1].encode()) - 1
            else:
                column += 1
            kind = cell.get("t", "n")
            if kind == "e":
                yield Cell(row, column, error=cell.findtext("{*}v") or "#VALUE!")
            elif kind == "n" and len(cell):
                yield from self._number(cell, row, column)
            elif kind in ("str", "b") and cell.find("{*}v") is None and cell.find("{*}f") is not None:
                yield Cell(row, column, is_unsaved=True)

    def _number(self, cell: etree._Element, row: int, column: int) -> Iterator[Cell]:
        value, code = cell.findtext("{*}v"), self._formats.get(cell.get("s", "0"))
        if value in (None, "", "0") and cell.find("{*}f") is not None:
            if not value:
                yield Cell(row, column, is_unsaved=True)
            elif self._is_uncalculated:
                yield Cell(row, column, is_doubted=True)
        if value and code:
            yield Cell(row, column, days=float(value)) if DURATION.search(code) else Cell(row, column, code)

    @cached_property
    def _formats(self) -> dict[str, str | None]:
        """By a style's number."""
        styles = parse_xml(self._read(target_of(self._links, "styles")))
        codes = BUILT_IN | {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")}
        return {
            str(number): codes.get(each.get("numFmtId", "0"))
            for number, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    def _read(self, name: str) -> bytes | None:
        return self._archive.read(self._names[name.lower()]) if name.lower() in self._names else None
