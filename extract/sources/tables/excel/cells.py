"""What fastexcel does not tell of a workbook: its size, merged cells, errors, and how each number is shown."""

import re
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property, lru_cache, reduce
from io import BytesIO
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path
from typing import IO, NamedTuple

from lxml import etree

from extract.errors import InputError
from extract.sources.reading import limits
from extract.sources.reading.office import links_of, main_part, parse_xml, target_of

_PLACE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")

# A row's or a cell's tag: which it is, its column's letters, its row's number, and the slash of an empty one.
_TAG = re.compile(
    rb"""<(?:\w++:)?(row|c)(?=[\s/>])(?:[^<]*?\sr\s*=\s*["']([A-Za-z]{0,20})0*+(\d{0,20}))?+[^<>]*?(/?)>"""
)
_CHUNK_BYTES = 1_000_000

# By id, the number formats that a file need not spell out. Dates are left out, as they are read in ISO form.
# The currency of 5 to 8, 42 and 44 is the reader's own, so none is shown.
_BUILT_IN: dict[str | None, str | None] = {
    **{"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"},
    **{"11": "0.00E+00", "12": "# ?/?", "13": "# ??/??", "46": "[h]:mm:ss", "48": "##0.0E+0"},
    **dict.fromkeys(("5", "6", "37", "38", "41", "42"), "#,##0;(#,##0)"),
    **dict.fromkeys(("7", "8", "39", "40", "43", "44"), "#,##0.00;(#,##0.00)"),
}
_DURATION = re.compile(r"\[(?:h+|m+|s+)\]", re.I)
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.I | re.S)
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1_000, rounding=ROUND_HALF_UP)
Section = tuple[str, ...]


class Cell(NamedTuple):
    """A cell that is not shown as it is saved."""

    row: int
    column: int
    number_format: str | None = None
    # The error that it shows, such as #REF!.
    error: str | None = None
    # Whether it is a formula with no saved value.
    is_unsaved: bool = False
    # The length of time that it holds, which fastexcel takes for a date.
    days: float | None = None


class Merged(NamedTuple):
    """The first column of a merged range. A title that spans the table is not a value of each column."""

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
        self._sheets = {sheet.get("name"): sheet for sheet in workbook.iter("{*}sheet")}
        self._is_uncalculated = any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in workbook.iter("{*}calcPr"))
        self.hidden_sheets = {name for name, tag in self._sheets.items() if tag.get("state", "visible") != "visible"}

    def of_sheet(self, name: str) -> Iterator[Cell | Merged]:
        """Give the cells that are not shown as saved, and the merged ranges. Raises LookupError if it cannot."""
        link = next((value for key, value in self._sheets[name].items() if key.endswith("}id")), "")
        row = 0
        with self._archive.open(self._names[self._links[link].target.lower()]) as xml:
            tags = ("{*}row", "{*}mergeCell")
            for _, element in etree.iterparse(xml, tag=tags, recover=True, resolve_entities=False, huge_tree=True):
                if str(element.tag).endswith("row"):
                    row = int(element.get("r") or row + 1)
                    yield from self._cells(element, row)
                elif len(ends := _PLACE.findall(element.get("ref", ""))) == 2:
                    yield Merged(_column_number(ends[0][0].encode()) - 1, int(ends[0][1]), int(ends[1][1]))
                # Rows that are done are dropped, or the whole sheet would be held as a tree.
                if (parent := element.getparent()) is not None:
                    del parent[: parent.index(element)]

    def _cells(self, cells: etree.Element, row: int) -> Iterator[Cell]:
        column = -1
        for cell in cells:
            if place := _PLACE.match(cell.get("r", "")):
                row, column = int(place[2]), _column_number(place[1].encode()) - 1
            else:
                column += 1
            kind = cell.get("t", "n")
            if kind == "e":
                yield Cell(row, column, error=cell.findtext("{*}v") or "#VALUE!")
            elif kind == "n" and len(cell):
                yield from self._number(cell, row, column)
            elif kind in ("str", "b") and cell.find("{*}v") is None and cell.find("{*}f") is not None:
                yield Cell(row, column, is_unsaved=True)

    def _number(self, cell: etree.Element, row: int, column: int) -> Iterator[Cell]:
        value, code = cell.findtext("{*}v"), self._formats.get(cell.get("s", "0"))
        if value in (None, "", "0") and cell.find("{*}f") is not None:
            if not value:
                yield Cell(row, column, is_unsaved=True)
            elif self._is_uncalculated:
                # Its 0 may only stand in for a value that was never worked out.
                yield Cell(row, column)
        if value and code:
            yield Cell(row, column, days=float(value)) if _DURATION.search(code) else Cell(row, column, code)

    @cached_property
    def _formats(self) -> dict[str, str | None]:
        """The number format of each style, by the style's number."""
        styles = parse_xml(self._read(target_of(self._links, "styles")))
        codes = _BUILT_IN | {code.get("numFmtId"): code.get("formatCode") for code in styles.iterfind("{*}numFmts/*")}
        in_order = styles.iterfind("{*}cellXfs/{*}xf")
        return {str(number): codes.get(style.get("numFmtId", "0")) for number, style in enumerate(in_order)}

    def _read(self, name: str) -> bytes | None:
        return self._archive.read(self._names[name.lower()]) if name.lower() in self._names else None


def check_size(file: Path | IO[bytes], name: str) -> None:
    """Refuse a workbook that is too large, before it is loaded.

    A sheet is held whole, so a file of a few kilobytes with one value in the far corner would take all memory.
    """
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise limits.too_large_a_workbook(name)
        # A sheet may have any name in the archive.
        for member in archive.infolist():
            with archive.open(member) as xml:
                rows, columns, values = _span(xml)
            if rows * columns > limits.SHEET_CELLS:
                raise _spans_over(name, f"{limits.SHEET_CELLS:,} cells")
            if columns > limits.FIELDS:
                raise _spans_over(name, f"{limits.FIELDS:,} columns")
            if rows - values > limits.EMPTY_SHEET_ROWS:
                raise _spans_over(name, f"{limits.EMPTY_SHEET_ROWS:,} empty rows")


def _spans_over(name: str, limit: str) -> InputError:
    return InputError(
        f"{name} has a sheet that spans over {limit}, the limit. "
        "Clear stray values far from the table (Ctrl+End finds the last), or save it as CSV."
    )


def _span(xml: IO[bytes]) -> tuple[int, int, int]:
    """Return the last row and column with a value, and the count of values. A tag with no place follows the last."""
    row = column = last_row = last_column = values = 0
    for kind, letters, number, is_empty in _tags(xml):
        if kind == b"row":
            row, column = int(number) if number else row + 1, 0
            continue
        column = _column_number(letters) if letters else column + 1
        if not is_empty:
            last_row, last_column = max(last_row, int(number) if number else row), max(last_column, column)
            values += 1
    return last_row, last_column, values


def _tags(xml: IO[bytes]) -> Iterator[tuple[bytes, bytes, bytes, bytes]]:
    """Give the tags of rows and cells. An XML parser would refuse small faults that the workbook's reader takes."""
    unfinished = b""
    while chunk := xml.read(_CHUNK_BYTES):
        whole, start, rest = (unfinished + chunk).rpartition(b"<")
        yield from _TAG.findall(whole)
        unfinished = start + rest[:_CHUNK_BYTES]


@lru_cache(maxsize=limits.FIELDS)
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)


def formatted(value: str, code: str) -> str | None:
    """Return a number as the format `code` shows it, with a point for decimals. A date or a time stays as it is.

    It gives None for a fraction, an exponent and whatever else is not understood. The libraries that do this either
    show wrong digits for common formats or bring a licence that we cannot pass on.
    """
    if not _NUMBER.fullmatch(value):
        return value
    number = Decimal(value)
    section, has_own_sign = _section_for(number, _sections(code))
    places = [index for index, token in enumerate(section) if token in _DIGITS]
    bare = [token.lower() for token in section]
    if {"e+", "e-", *"dhmsy"} & set(bare) or ("/" in bare and "?" in bare) or len(code) > 255:
        return None
    if places:
        text, is_zero = _with_digits(number.copy_abs(), section, places)
    else:
        shown = (value.lstrip("-") if token.lower() in ("general", "@") else _literal(token) for token in section)
        text, is_zero = "".join(shown), False
    text = " ".join(text.split())
    return f"-{text}" if number < 0 and text and not (has_own_sign or is_zero) else text


def as_duration(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400), 60)
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


@lru_cache(maxsize=256)
def _sections(code: str) -> list[Section]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # A last section with @ is for text.
    return [tuple(tokens) for tokens in sections[:3] if "@" not in tokens or tokens is sections[0]]


def _section_for(number: Decimal, sections: list[Section]) -> tuple[Section, bool]:
    """Return a number's section, and whether that shows a negative sign itself. Red does not: text has no colour."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        fitting = (
            section
            for section, condition in zip(sections, conditions, strict=True)
            if not condition or _COMPARE[condition[1]](number, Decimal(condition[2]))
        )
        section = next(fitting, ("General",))
    else:
        index = 1 if number < 0 else 2 if number == 0 else 0
        section = sections[index if index < len(sections) else 0]
    marks, usual = (set("".join(map(_literal, tokens))) - set(" 0#?,.") for tokens in (section, sections[0]))
    return section, bool(marks - usual)


def _literal(token: str) -> str:
    if token.startswith("["):
        # [$€-407] is a currency and a locale. Other brackets hold a colour or a condition.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")


def _with_digits(number: Decimal, section: Section, places: list[int]) -> tuple[str, bool]:
    """Return the text, and whether the number was rounded to zero."""
    point = section.index(".") if "." in section else len(section)
    whole_places = [place for place in places if place < point]
    decimal_places = [place for place in places if place > point]
    commas = [index for index, token in enumerate(section) if token == "," and index > places[0]]
    last_whole = max(whole_places, default=0)
    # A comma between digits groups thousands, and one after them divides by a thousand.
    is_grouped = any(comma < last_whole for comma in commas)
    scale = 2 * section.count("%") - 3 * sum(comma > last_whole for comma in commas)
    rounded = _EXACT.quantize(_EXACT.scaleb(number, scale), Decimal(1).scaleb(-len(decimal_places)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    shown = {index: _literal(token) for index, token in enumerate(section)} | dict.fromkeys([*commas, *places], "")
    whole = whole.lstrip("0").zfill(len("".join(section[place] for place in whole_places).lstrip("#?")))
    if is_grouped:
        shown[last_whole] = re.sub(r"\B(?=(?:\d{3})+$)", ",", whole)
    elif whole_places:
        # From the right, with all that is left over in the first place.
        shown.update(zip(reversed(whole_places), reversed(whole), strict=False))
        shown[whole_places[0]] = whole[: max(len(whole) - len(whole_places) + 1, 0)]
    else:
        shown[point] = f"{whole}."
    least = len("".join(section[place] for place in decimal_places).rstrip("#?"))
    shown.update(zip(decimal_places, decimals.rstrip("0").ljust(least, "0"), strict=False))
    return "".join(shown.values()), not rounded
