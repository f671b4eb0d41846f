"""The lines of a rejects file, as it comes back."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from pathlib import Path

from extract.errors import ConfigError, InputError
from extract.review.sheet.cells import unguarded
from extract.review.sheet.columns import ACTION, FIXED, ID, KEY, TEXT, FieldColumn
from extract.review.sheet.spreadsheet_changes import SavedFormat
from extract.sources.reading import folded, position
from extract.sources.tables import read_delimited, read_excel
from extract.store.db import temporary_database
from extract.store.rows import has_a_hash, review_number, split_key
from extract.text import digest, with_one_line_end

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LONGEST_NAME = 200
# Notes may stand above the first line.
_ROWS_AHEAD = 20


@dataclass
class ReturnedRow:
    # As a spreadsheet numbers it.
    row: int
    key: str
    action: str
    # The cells that say which record it is about. They are empty if their columns were removed.
    id: str
    text: str
    # By column name. A column that was removed is absent.
    cells: dict[str, str]
    # The filled cells of columns that are no field.
    others: dict[str, str]
    # Rows with the same key that ask for something else.
    conflicting_rows: list[int] = field(default_factory=list)

    @property
    def number(self) -> int | None:
        return review_number(self.key)

    @property
    def size(self) -> int:
        return sum(map(len, (self.text, *self.cells.values(), *self.others.values())))


class ReturnedFile:
    def __init__(self, path: Path, columns: Sequence[FieldColumn], encoding: str = "utf-8") -> None:
        if path.suffix.lower() in _WORKBOOKS:
            self.saved_format = SavedFormat(is_csv=False)
            header, self._rows = read_excel(path, (KEY, ACTION))
        else:
            try:
                # The error handler rules out codecs that are not for files, such as idna.
                "a".encode(encoding, "ignore")
            except (LookupError, ValueError):
                raise ConfigError(f"--encoding {encoding} is not a text encoding. Try cp1252 or utf-16.") from None
            self.saved_format = SavedFormat(is_csv=True, encoding=encoding)
            header, self._rows = read_delimited(path, encoding, (KEY, ACTION), encoding_option="--encoding")
        if not header:
            raise InputError(f"{path} is empty. Give the file that the reviewer saved.")
        self._header = [unguarded(name, "")[0] for name in header]
        self._places = _places(self._header, [*FIXED, *(column.name for column in columns)], str(path))
        if any(column.earlier_names for column in columns):
            renames = self._renames_before_export()
            if renames is None:
                self._guess_at_renames(columns, path)
            else:
                self._follow_renames(columns, renames, path)
        self._fields = {name: place for name, place in self._places.items() if name not in FIXED}
        self.lacking = [column for column in columns if column.name not in self._fields]
        # A column's name is stored with each of its cells, so a long one is cut.
        others = set(range(len(header))) - set(self._places.values())
        self._others = {place: self._header[place][:_LONGEST_NAME] or f"column {place + 1}" for place in others}

    def _renames_before_export(self) -> int | None:
        """As the first key tells it."""
        first = list(islice(self._rows, _ROWS_AHEAD))
        self._rows = chain(first, self._rows)
        keys = (cells[self._places[KEY]].strip().removeprefix("'") for _, _, cells in first)
        return next((split_key(key)[1] for key in keys if review_number(key) is not None), None)

    def _follow_renames(self, columns: Sequence[FieldColumn], renames: int, path: Path) -> None:
        """Give each field the column of the name that it had after this many renames."""
        then = {column.name: [*column.earlier_names[renames:], column.name][0] for column in columns}
        places = _places(self._header, [name for name in then.values() if name], str(path))
        moved = {name: places[old] for name, old in then.items() if old and old != name and old in places}
        # Such a column is of a field that was renamed, and has left the schema since.
        strays = [name for name, old in then.items() if old is None]
        kept = {name: place for name, place in self._places.items() if place not in moved.values()}
        self._places = {name: place for name, place in kept.items() if name not in strays}
        if name := next((name for name in moved if name in self._places), None):
            raise _has_both(path, name, self._header[moved[name]])
        self._places |= moved

    def _guess_at_renames(self, columns: Sequence[FieldColumn], path: Path) -> None:
        """For a file from release 1.0 or 2.0, whose keys do not tell how old it is."""
        fields = {column.name for column in columns}
        for column in (each for each in columns if each.name in self._places):
            if both := _places(self._header, [name for name in column.former_names if name not in fields], str(path)):
                raise _has_both(path, column.name, min(both))
        for column in (each for each in columns if each.name not in self._places):
            for name, place in _places(self._header, column.former_names, str(path)).items():
                if place in self._places.values():
                    raise InputError(
                        f"{path} has a column `{name}` and none called `{column.name}`, to which a field `{name}` was "
                        f"renamed. If the file is from before that, change the column's heading to `{column.name}`. "
                        f"If not, export it again."
                    )
                self._places.setdefault(column.name, place)

    @property
    def other_columns(self) -> Collection[str]:
        """The names of those that are no field."""
        return self._others.values()

    def lines(self) -> Iterator[ReturnedRow]:
        """One pass, without the rows that are no line: notes, totals and repeated headers."""
        places = list(range(len(self._header)))
        for _, row, cells in self._rows:
            key, action = (cells[self._places[name]].strip().removeprefix("'") for name in (KEY, ACTION))
            fields = {name: with_one_line_end(cells[place]) for name, place in self._fields.items()}
            filled = (place for place in compress(places, cells) if place in self._others and cells[place].strip())
            others = {self._others[place]: cells[place] for place in filled}
            id, text = (
                with_one_line_end(cells[self._places[name]]) if name in self._places else "" for name in (ID, TEXT)
            )
            # A key with a hash vouches for the text, so that need not be carried along.
            line = ReturnedRow(row, key, action.lower(), id, "" if has_a_hash(key) else text, fields, others)
            if folded(key) != KEY and (line.number is not None or action or any(map(str.strip, fields.values()))):
                yield line

    @contextmanager
    def compared_lines(self) -> Iterator[Iterator[ReturnedRow]]:
        """Sets `conflicting_rows`. The whole file is first read onto disk, so a fault in it stops all of it."""
        with temporary_database("the file's rows") as stage:
            stage.execute("CREATE TABLE lines (row INTEGER PRIMARY KEY, number INTEGER, decision TEXT, line TEXT)")
            stage.executemany(
                "INSERT INTO lines VALUES (?, ?, ?, ?)",
                ((line.row, line.number, _decision(line), json.dumps(vars(line))) for line in self.lines()),
            )
            stage.execute("CREATE INDEX decisions ON lines (number, decision)")
            yield _with_conflicts(stage)


def _has_both(path: Path, name: str, old: str) -> InputError:
    return InputError(
        f"{path} has the columns `{name}` and `{old}`, and a field `{old}` was renamed to `{name}`. If the file is "
        f"from before that, delete its column `{name}`, which is a removed field's. If not, delete `{old}`."
    )


def _with_conflicts(stage: sqlite3.Connection) -> Iterator[ReturnedRow]:
    # The query reads two ranges of the index. With OR, SQLite would walk through every repeat of the row.
    same_key = "SELECT row FROM lines WHERE number = :number"
    conflicts = f"{same_key} AND decision < :decision UNION ALL {same_key} AND decision > :decision LIMIT 3"
    for number, decision, stored in stage.execute("SELECT number, decision, line FROM lines ORDER BY row"):
        line = ReturnedRow(**json.loads(stored))
        if decision:
            found = stage.execute(conflicts, {"number": number, "decision": decision})
            line.conflicting_rows = sorted(row for (row,) in found)
        yield line


def _decision(line: ReturnedRow) -> str | None:
    return digest(json.dumps([line.action, line.cells])) if line.action else None


def _places(header: Sequence[str], names: Sequence[str], where: str) -> dict[str, int]:
    """A column that is spelled exactly as one name never stands in for another, as `a_b` could for `ab`."""
    exact = set(names)
    places: dict[str, int] = {}
    for name in names:
        candidates = [each if each == name or each not in exact else "" for each in header]
        if (place := position(candidates, name, where)) is not None and place not in places.values():
            places[name] = place
    return places
