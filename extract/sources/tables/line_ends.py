"""Telling that a CSV's rows do not end where they seem to: a quote swallows rows, or a text lacks its quotes.

Both leave valid CSV, so the evidence is in the ids: rows of one table have ids that look alike.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from extract.sources.reading import Places
from extract.text import lazy_pattern

_DIGITS = lazy_pattern(r"\d+")
_LETTERS = lazy_pattern(r"[^\W\d_]+")
# A shorter number at the start of a line is often a quantity, or an amount with a decimal comma.
_TELLING_DIGITS = 6
_AMOUNT = lazy_pattern(r"\d+,\d{2,3}\b")
# How the note starts that a program writes below a table.
_FOOTER = lazy_pattern(
    r"""\W*(?:total\W*)?\d[\d,.]*\ (?:row|record|result|entrie|entry)s?\b(?:\(s\))?(?:\W*$|\ \w+ed\b|\ in\ set)
    | \W*(?:(?:total|number\ of)\ )?(?:rows|records|(?:row|record)\ count)\W+\d
    | \W*(?:report\ |file\ |data\ )?(?:exported|generated|downloaded|extracted)(?::|\ (?:on|at|by|from)\b|\ \d)
    | \W*(?:end\ of\ (?:file|report|export|data)\b|eof\W*$|copyright\b|confidential\ information\b) | source: | ©""",
    re.IGNORECASE | re.VERBOSE,
)
# After so many rows that end where they should, what follows a blank line at the end is a note.
_ROWS_BEFORE_ANY_FOOTER = 20


class Line(NamedTuple):
    """A row as it stands in the file."""

    number: int
    cells: list[str]
    # Each of its lines, with the line end.
    raw: Sequence[str]


class _Suspect(NamedTuple):
    """A row with a quoted cell whose lines look like rows."""

    row: Line
    # The key of the row before, if there is one, and that of each line.
    key_before: list[str]
    keys: list[str]

    def holds_rows(self, next_key: Sequence[str]) -> bool:
        if any(_is_next(self.keys[0], key) for key in next_key):
            # The table has no gap where they could stand.
            return False
        lines = [line for line in self.row.raw[1:] if line.strip()]
        if all(map(_AMOUNT.match, lines)) and not _is_next(*self.keys[:2]):
            return False
        return all(map(_is_telling, self.keys)) or _are_in_order([*self.key_before, *self.keys, *next_key])


class RowEnds:
    """Checks each row against the one before. `places` are those of the cells that a record is made of."""

    def __init__(self, width: int, separator: str, places: Places) -> None:
        id, text, keep = ([place for place in part if place is not None] for part in places)
        self._width, self._separator = width, separator
        self._id_place, self._text_places, self._used = min(id, default=None), text, {*id, *text, *keep}
        others = (place for place in range(width) if place not in text)
        # The column by which a line is known for a row.
        self._key_place = next(others, None) if self._id_place is None else self._id_place
        self._last: Line | None = None
        self._suspect: _Suspect | None = None
        # What is wrong with a line that passes for a footer, if a row follows it after all.
        self._fault_of_footer: str | None = None
        self._rows = 0
        # How many cells the short rows so far would have, were they one row.
        self._joined_cells = 0

    def fault(self, row: Line) -> str | None:
        """Take the next row, and return what is wrong and how to mend it, if anything is."""
        last, self._last = self._last, row
        self._rows += 1
        if self._fault_of_footer:
            return self._fault_of_footer if self._has_text(row) else None
        if fault := self.fault_of_open_quote(self._key(row)):
            return fault
        if len(row.raw) > 1 and (keys := self._keys_of_lines(row)):
            self._suspect = _Suspect(row, self._key(last), keys)
        joined = self._joined_cells + len(row.cells) - 1
        self._joined_cells = joined if 0 < self._joined_cells <= joined < self._width else len(row.cells)
        if not (last and self._goes_on(last, row, joined)):
            return None
        if self._may_be_a_footer(last, row):
            self._fault_of_footer = _cut(last, row)
            return None
        return _cut(last, row)

    def fault_of_open_quote(self, next_key: Sequence[str] = ()) -> str | None:
        """Judge the last row's quoted cell by the key of the row after it. At the end of the file there is none."""
        suspect, self._suspect = self._suspect, None
        return _swallowed(suspect.row) if suspect and suspect.holds_rows(next_key) else None

    def start_again(self) -> None:
        """Forget the rows so far, as at a repeated header."""
        self._last, self._fault_of_footer, self._joined_cells = None, None, 0

    def _has_text(self, row: Line) -> bool:
        return any(place < len(row.cells) and row.cells[place].strip() for place in self._text_places)

    def _may_be_a_footer(self, last: Line, row: Line) -> bool:
        is_set_apart = row.number > last.number + len(last.raw) and self._rows > _ROWS_BEFORE_ANY_FOOTER
        return not self._has_text(row) and (is_set_apart or bool(_FOOTER.match(row.cells[0].strip())))

    def _key(self, row: Line | None) -> list[str]:
        place = self._key_place
        return [row.cells[place].strip()] if row and place is not None and place < len(row.cells) else []

    def _keys_of_lines(self, row: Line) -> list[str] | None:
        """Return the key of each of a row's lines, if they all look like rows."""
        if (place := self._key_place) is None:
            return None
        keys: list[str] = []
        for line in filter(str.strip, row.raw):
            cells = line.split(self._separator)
            # A program that doubles the quotes inside a cell has also closed it.
            if len(cells) < self._width or (keys and '""' in line):
                return None
            # Prose has a space after its commas, where this table's rows have none.
            if keys and place == 0 and self._is_spaced(line) and not self._is_spaced(row.raw[0]):
                return None
            keys.append(cells[place if place < self._width - 1 else -1].strip())
            if not _look_alike(keys[0], keys[-1]):
                return None
        return keys if keys[1:] else None

    def _is_spaced(self, line: str) -> bool:
        return line.partition(self._separator)[2].startswith(" ")

    def _goes_on(self, last: Line, row: Line, joined_cells: int) -> bool:
        """Whether `row` is the rest of a text that `last` ends in. As one row, they would have `joined_cells`."""
        width, before, cells = self._width, last.cells, row.cells
        if len(before) >= width <= len(cells):
            return width > 1 and cells[1][:1] == " " and self._is_prose_for_an_id(last, row)
        if last.raw[-1].rstrip().endswith('"') and not self._has_bare_end(last):
            return False
        has_text = self._has_text(row)
        if not has_text and max(self._used) < len(before) - 1:
            # Nothing that a record is made of would be lost.
            return False
        place = self._id_place
        if place is None or place >= min(len(before), len(cells)):
            return joined_cells == width
        one, other = before[place].strip(), cells[place].strip()
        if has_text:
            return not (_look_alike(one, other) or all(map(_is_a_code, (one, other))))
        return not (_look_alike(one, other) and (len(one) == len(other) or _is_next(one, other)))

    def _has_bare_end(self, row: Line) -> bool:
        """Whether its last cell has no quotes around it, as in `monitor 27"`."""
        return row.raw[-1].rstrip("\r\n").endswith(self._separator + row.cells[-1])

    def _is_prose_for_an_id(self, last: Line, row: Line) -> bool:
        """Return whether `row` is a sentence with a comma, which has as many cells as an id and a text."""
        if self._id_place != 0 or last.cells[1][:1] == " " or not self._has_bare_end(last) or '"' in row.raw[0]:
            return False
        return bool(row.cells[1].strip()) and _is_a_code(last.cells[0].strip()) and not _DIGITS.search(row.cells[0])


def _cut(last: Line, row: Line) -> str:
    return (
        f"line {row.number} looks like the rest of line {last.number + len(last.raw) - 1}, and not like a row. "
        "Put quotes around a text of several lines. If it is a row, give both rows all of their cells; "
        "if it is a note, remove it."
    )


def _swallowed(row: Line) -> str:
    return (
        f"line {row.number}: a quoted cell runs on to line {row.number + len(row.raw) - 1}, over lines that look like "
        'rows of their own. Close the quote, and write a quote inside a cell twice (""). '
        "If those lines are part of the text, save the table as JSONL or as a workbook."
    )


def _look_alike(one: str, other: str) -> bool:
    if not one or not other:
        return False
    if _DIGITS.search(one):
        is_a_hash = len(one) == len(other) >= 8 and _is_a_code(one) and _is_a_code(other)
        return is_a_hash or _DIGITS.sub("0", one) == _DIGITS.sub("0", other)
    return one.islower() == other.islower() and _LETTERS.sub("a", one) == _LETTERS.sub("a", other)


def _is_a_code(id: str) -> bool:
    return " " not in id and bool(_DIGITS.search(id))


def _is_telling(key: str) -> bool:
    """Return whether no ordinary line of text would start with this key."""
    return len(key) >= _TELLING_DIGITS if key.isdecimal() else _is_a_code(key) and bool(_LETTERS.search(key))


def _is_next(one: str, other: str) -> bool:
    numbers = [int(found[-1][-18:]) for key in (one, other) if (found := _DIGITS.findall(key))]
    return len(numbers) == 2 and numbers[1] == numbers[0] + 1


def _are_in_order(keys: list[str]) -> bool:
    """Return whether the keys rise, or fall over more than one step. Of two numbers, the shorter is the smaller."""
    steps = list(pairwise((len(key) * bool(_DIGITS.search(key)), key) for key in keys))
    return all(one < other for one, other in steps) or (len(steps) > 1 and all(one > other for one, other in steps))
