"""Reading the lines of a rejects file that has come back."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from pathlib import Path

from extract.errors import ConfigError, InputError
from extract.review.sheet.cells import SavedFormat, unguarded
from extract.review.sheet.columns import ACTION, FIXED, ID, KEY, TEXT, Columns, places_of
from extract.sources.reading import folded
from extract.sources.tables import read_delimited
from extract.sources.tables.excel import read_excel
from extract.store.db import temporary_database
from extract.store.rows import has_a_hash, review_number
from extract.text import digest, with_one_line_end

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LONGEST_NAME = 200
# Notes may stand above the first line.
_ROWS_AHEAD = 20


@dataclass
class Line:
    # The row's number, as a spreadsheet counts.
    row: int
    key: str
    action: str
    # The cells that say which record it is about. They are empty if their columns were removed.
    id: str
    text: str
    # By column name. A column that was removed is absent.
    cells: dict[str, str]
    # The non-empty cells of columns that are no field.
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
    def __init__(self, path: Path, columns: Columns | None = None, encoding: str = "utf-8") -> None:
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
        self._places = (
            columns.places(self._header, self._first_key, path) if columns else places_of(self._header, FIXED, path)
        )
        self._fields = {name: place for name, place in self._places.items() if name not in FIXED}
        # A column's name is stored with each of its cells, so a long one is cut.
        others = set(range(len(header))) - set(self._places.values())
        self._others = {place: self._header[place][:_LONGEST_NAME] or f"column {place + 1}" for place in others}
        # The headings of the columns that are no field.
        self.other_columns = self._others.values()

    def _first_key(self, place: int) -> str:
        """Return the first key in the column at this place, without using up any row."""
        first = list(islice(self._rows, _ROWS_AHEAD))
        self._rows = chain(first, self._rows)
        keys = (cells[place].strip().removeprefix("'") for _, _, cells in first)
        return next((key for key in keys if review_number(key) is not None), "")

    def lines(self) -> Iterator[Line]:
        """Yield the lines, and pass over notes, totals and repeated headers. It can be called only once."""
        places = list(range(len(self._header)))
        for _, row, cells in self._rows:
            key, action = (cells[self._places[name]].strip().removeprefix("'") for name in (KEY, ACTION))
            fields = {name: with_one_line_end(cells[place]) for name, place in self._fields.items()}
            written = (place for place in compress(places, cells) if place in self._others and cells[place].strip())
            others = {self._others[place]: cells[place] for place in written}
            id, text = (
                with_one_line_end(cells[self._places[name]]) if name in self._places else "" for name in (ID, TEXT)
            )
            # A key with a hash vouches for the text, so that need not be carried along.
            line = Line(row, key, action.lower(), id, "" if has_a_hash(key) else text, fields, others)
            if folded(key) != KEY and (line.number is not None or action or any(map(str.strip, fields.values()))):
                yield line

    @contextmanager
    def compared_lines(self) -> Iterator[Iterator[Line]]:
        """Give the lines with `conflicting_rows` set. All are first read onto disk, so a broken file gives none."""
        with temporary_database("the file's rows") as stage:
            stage.execute("CREATE TABLE lines (row INTEGER PRIMARY KEY, number INTEGER, decision TEXT, line TEXT)")
            stage.executemany(
                "INSERT INTO lines VALUES (?, ?, ?, ?)",
                ((line.row, line.number, _decision(line), json.dumps(vars(line))) for line in self.lines()),
            )
            stage.execute("CREATE INDEX decisions ON lines (number, decision)")
            yield _with_conflicts(stage)


def _with_conflicts(stage: sqlite3.Connection) -> Iterator[Line]:
    # The query reads two ranges of the index. With OR, SQLite would walk through every repeat of the row.
    same_key = "SELECT row FROM lines WHERE number = :number"
    conflicts = f"{same_key} AND decision < :decision UNION ALL {same_key} AND decision > :decision LIMIT 3"
    for number, decision, stored in stage.execute("SELECT number, decision, line FROM lines ORDER BY row"):
        line = Line(**json.loads(stored))
        if decision:
            found = stage.execute(conflicts, {"number": number, "decision": decision})
            line.conflicting_rows = sorted(row for (row,) in found)
        yield line


def _decision(line: Line) -> str | None:
    return digest(json.dumps([line.action, line.cells])) if line.action else None
