"""A matched field's three cells: the id, which a reviewer may change, the entry's name, and the candidates.

For a field in a list, each item has a line in them, which starts with its number.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from extract.grounding import Unreadable
from extract.records import FieldPath, without_positions
from extract.review.matches import Matches
from extract.review.sheet.cells import SavedFormat, cell_of, unguarded
from extract.store.db import How
from extract.store.rows import Tie
from extract.text import excerpt

if TYPE_CHECKING:
    from extract.matching import Entry, Masters
    from extract.matching.master import Master

_NUMBERED = re.compile(r"([0-9]{1,7})\s*:(.*)")
_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]{1,3})?")


class MatchCells(NamedTuple):
    field: FieldPath
    is_in_a_list: bool
    # The headings of the three.
    id: str
    name: str
    candidates: str

    @property
    def headings(self) -> tuple[str, str, str]:
        return self.id, self.name, self.candidates

    def ids_in(self, matches: Matches) -> str:
        return self._lines((path, id or "") for path, id in matches.items())

    def names_in(self, ties: Sequence[Tie]) -> str:
        def named(tie: Tie) -> str:
            entry = tie.entry or ("(not matched yet)" if tie.how is How.WAITING else "(no match)")
            return f"{excerpt(tie.value, 80)} = {entry}" if self.is_in_a_list else entry

        return self._lines((tie.path, named(tie)) for tie in ties)

    def candidates_in(self, ties: Sequence[Tie], by_question: Mapping[str, Sequence["Entry"]]) -> str:
        return self._lines(
            (tie.path, _as_listed(one)) for tie in ties for one in by_question.get(tie.question or "", ())
        )

    def _lines(self, texts: Iterable[tuple[FieldPath, str]]) -> str:
        own = ((path, text) for path, text in texts if without_positions(path) == self.field)
        return cell_of(
            "\n".join(f"{int(path[1]) + 1}: {text}".strip() if self.is_in_a_list else text for path, text in own)
        )

    def changed_in(self, cell: str, shown: Matches, masters: "Masters", saved_format: SavedFormat) -> Matches:
        """Return the matches that a person has changed in the cell of ids. Raises `Unreadable` or ValueError."""
        if saved_format.is_left_alone(cell, exported := self.ids_in(shown)):
            return {}
        text, is_guarded = unguarded(cell, exported)
        saved_format.check_edit(text, exported, is_guarded=is_guarded)
        emptied = {path: "" for path in shown if without_positions(path) == self.field}
        changed: dict[FieldPath, str | None] = {}
        for path, typed in (emptied | self._typed(text)).items():
            if saved_format.is_left_alone(typed, before := shown.get(path) or ""):
                continue
            id = _id_meant(masters, path, typed) if typed else None
            if id == typed and not (is_guarded or self.is_in_a_list):
                _check_is_undamaged(masters.of(path), id, before, saved_format)
            if id != shown.get(path):
                changed[path] = id
        return changed

    def _typed(self, text: str) -> dict[FieldPath, str]:
        if not self.is_in_a_list:
            return {self.field: text.strip()}
        typed: dict[FieldPath, str] = {}
        for line in filter(None, map(str.strip, text.split("\n"))):
            if not (found := _NUMBERED.fullmatch(line)) or not int(found[1]):
                raise Unreadable(line, "needs its item's number in front, as in 2: A-17, with a line for each item")
            if (path := (self.field[0], int(found[1]) - 1, *self.field[1:])) in typed:
                raise Unreadable(line, f"is a second line for item {found[1]}; keep one")
            typed[path] = found[2].strip()
        return typed


def match_headings(heading: str) -> tuple[str, str, str]:
    """Return the three headings for a field whose own column has this one, or would have."""
    return f"{heading}_match", f"{heading}_match (name)", f"{heading}_match (candidates)"


def _as_listed(entry: "Entry") -> str:
    return f"{entry.id} = {entry.shown}"


def _id_meant(masters: "Masters", path: FieldPath, typed: str) -> str:
    """Return the id that a person means by an id, a name, or a line that was copied from the candidates."""
    if (copied := masters.of(path).get(typed.partition(" = ")[0])) and typed == _as_listed(copied):
        return copied.id
    return masters.entry_for(path, typed).id


def _check_is_undamaged(master: "Master", id: str, before: str, saved_format: SavedFormat) -> None:
    """Raise `Unreadable` if a spreadsheet may have made this id out of another, as it makes 7 out of 007."""
    if _NUMBER.fullmatch(id):
        # A workbook's cells are text, so what is typed there stays as it is.
        alike = (other for other in _ids_by_number(master)[_number(id)] if saved_format.is_csv or other == before)
        if other := next((other for other in alike if other != id and not _is_plain(other)), None):
            raise Unreadable(id, f"may be what the spreadsheet made of the id {other}; type ' in front, or the name")


@lru_cache(maxsize=4)
def _ids_by_number(master: "Master") -> dict[Decimal, list[str]]:
    found: dict[Decimal, list[str]] = {}
    for id in filter(_NUMBER.fullmatch, master):
        found.setdefault(_number(id), []).append(id)
    return found


def _number(id: str) -> Decimal:
    """Return an id as a spreadsheet takes it, which keeps 15 digits."""
    return Decimal(f"{Decimal(id.replace(',', '.')):.14e}")


def _is_plain(id: str) -> bool:
    return id.isdecimal() and id == str(int(id)) and len(id) <= 15
