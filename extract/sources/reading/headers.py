"""Finding named columns in a header, and the header among a table's first rows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from extract.errors import InputError, did_you_mean
from extract.text import excerpt

# The line that a row starts on, its number as a spreadsheet shows it, and one cell for each column of the header.
Row = tuple[int, int, list[str]]
Table = tuple[list[str], Iterator[Row]]

DEFAULT_ID = "id"
ROWS_SEARCHED = 100
_NAMES_SHOWN = 30
# A leading underscore counts, as `_id` and `id` are often both there.
_WORD_GAPS = re.compile(r"(?<=[^_])[\s_-]+")
_WORDS = re.compile(r"[A-Za-z][a-z]*")


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Return what `Received At`, ` received_at` and `receivedAt` have in common."""
    return _WORD_GAPS.sub("", unicodedata.normalize("NFKC", name).strip().casefold())


def position(header: Sequence[str], name: str, where: str) -> int | None:
    """Return a column's place, or None. The exact spelling wins, and two that fit equally are an error."""
    found = [index for index, cell in enumerate(header) if cell == name]
    found = found or [index for index, cell in enumerate(header) if folded(cell) == folded(name)]
    if len(found) > 1:
        raise InputError(
            f"{where} has `{name}` more than once (columns {found[0] + 1} and {found[1] + 1}). Rename or remove one."
        )
    return found[0] if found else None


def missing_column(where: str, wanted: Sequence[str], header: Sequence[str]) -> InputError:
    present = set(map(folded, header))
    name = next((name for name in wanted if folded(name) not in present), wanted[0])
    names = [excerpt(cell, 40) for cell in header if cell.strip()]
    found = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
    fix = did_you_mean(name, names) or " Correct the name, or add the column."
    return InputError(f"{where} has no column `{name}`. It has: {found or 'none'}.{fix}")


def count_values(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def header_among(rows: Iterable[Sequence[str]], wanted: Sequence[str]) -> int | None:
    """Return the index of the first row that names all the wanted columns, if any does."""
    needed, widest_above = set(map(folded, wanted)), 0
    for index, cells in enumerate(rows):
        names, width = {folded(cell) for cell in cells if len(cell) < 1000}, count_values(cells)
        # Below a row as wide as itself, one matching word is likelier a value, such as the channel "text".
        if needed <= names and (widest_above < max(2, width) or len(names & {*needed, DEFAULT_ID}) > 1):
            return index
        widest_above = max(widest_above, width)
    return None


class RepeatedHeader:
    """Recognises the header, in any spelling, where tables that were joined end to end repeat it."""

    def __init__(self, header: Sequence[str], wanted: Sequence[str], where: str) -> None:
        """`where` is what stands before a row's number, such as "a.csv line"."""
        self._where = where
        names, needed = list(map(folded, header)), {*map(folded, wanted), DEFAULT_ID}
        self._places = {name: place for place, name in enumerate(names) if name in needed}
        self._all_names = set(filter(None, names))
        # One word alone could be a value.
        self._names = set(self._places) if len(self._places) > 1 else self._all_names
        # Most rows can be told from a header by their length, or by one word.
        self._most_characters = 2 * sum(map(len, header)) + 200
        self._word = max((word for name in wanted for word in _WORDS.findall(name)), key=len, default="").casefold()

    def is_in(self, cells: Sequence[str], number: int) -> bool:
        """Return whether a row is the header again. Raises if the columns stand elsewhere from this row on."""
        line = "".join(cells)
        if len(line) > self._most_characters or self._word not in line.casefold():
            return False
        names = [folded(cell) for cell in cells]
        if not self._names.issubset(names):
            return False
        if all(names[place : place + 1] == [name] for name, place in self._places.items()):
            return True
        # Among other values, those words may be values too.
        if 2 * sum(name in self._all_names for name in names) > count_values(cells):
            raise InputError(
                f"{self._where} {number} is a second header, with the columns in other places. "
                "Give each table a file of its own."
            )
        return False


def likeliest_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """Return the row to show when none has the wanted columns: the first of several cells, as a title has one."""
    return max(rows, key=lambda cells: min(count_values(cells), 2))
