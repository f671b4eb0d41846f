"""The lines of a rejects file that has come back: which record each is about, and what a person changed in it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

from extract.errors import ConfigError, InputError
from extract.grounding import Unreadable
from extract.records import Corrections, FieldPath, JsonObject, Problem
from extract.review.decisions import Action, Decision, as_decided
from extract.review.fields import ReviewField
from extract.review.sheet.cells import SavedFormat, cell_of, unguarded
from extract.review.sheet.columns import ACTION, FIXED, ID, KEY, TEXT, Columns, heading_of, places_of, without_stamp
from extract.review.sheet.short_keys import ELSEWHERE, mismatch_by_cells
from extract.schema.layout import Kind
from extract.sources.reading import folded
from extract.sources.tables import read_delimited
from extract.sources.tables.excel import read_excel
from extract.store.db import RejectStatus, Store, temporary_database
from extract.store.review import ReviewItem
from extract.store.rows import entries_by_id, has_a_hash, review_number
from extract.text import digest, excerpt, with_one_line_end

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
        names, self._width = [unguarded(name, "")[0] for name in header], len(header)
        self._places = columns.places(names, self._first_key, path) if columns else places_of(names, FIXED, path)
        self._fields = {name: place for name, place in self._places.items() if name not in FIXED}
        # A column's name is stored with each of its cells, so a long one is cut.
        others = set(range(self._width)) - set(self._places.values())
        self._others = {place: names[place][:_LONGEST_NAME] or f"column {place + 1}" for place in others}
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
        places = list(range(self._width))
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
            for line in self.lines():
                decision = digest(json.dumps([line.action, line.cells])) if line.action else None
                staged = (line.row, line.number, decision, json.dumps(vars(line)))
                stage.execute("INSERT INTO lines VALUES (?, ?, ?, ?)", staged)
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


def mismatch(store: Store, line: Line, item: ReviewItem, saved_format: SavedFormat) -> str | None:
    """Return why the line may be about another record or another text than the item's, if it may.

    A key's number is a counter, which a restored backup or a copy of the database gives out again. So a key has a hash
    of its record's id and text.
    """
    if not has_a_hash(line.key):
        return mismatch_by_cells(store.table, (line.id, line.text), item, saved_format)
    if without_stamp(line.key).lower() != item.key:
        return f"This key stands for another record or another text in `{store.table}`. {ELSEWHERE}"
    id = item.row.id
    has_its_id = bool(line.id.strip()) and saved_format.is_left_alone(line.id, cell_of(id))
    named = {line.id, unguarded(line.id, "")[0]} - {id}
    if not has_its_id and entries_by_id(store, [name for name in named if name.isprintable()]):
        return (
            f"The key is that of {excerpt(id, 80)}, but {ID} names another record. "
            f"Copy this row's {KEY} back from the exported file."
        )
    return None


@dataclass
class Edits:
    values: Corrections = field(default_factory=dict)
    # The cells that were changed and cannot be read.
    problems: list[Problem] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.values or self.problems)

    @property
    def paths(self) -> list[FieldPath]:
        return [*self.values, *(problem.path for problem in self.problems)]

    @property
    def names(self) -> str:
        return ", ".join(map(heading_of, self.paths))


@dataclass(frozen=True)
class LineReader:
    columns: Columns
    saved_format: SavedFormat

    def edits(self, line: Line, answer: JsonObject) -> Edits:
        """Return how a line differs from an answer."""
        edits = Edits()
        for column in self.columns.fields:
            before, cell = column.pick(answer), line.cells.get(column.name)
            exported = (before, self.columns.in_an_older_file(before, column.path))
            if cell is None or any(self.saved_format.is_left_alone(cell, cell_of(value)) for value in exported):
                continue
            try:
                if not column.is_same(value := self._value(cell, column, before), before):
                    edits.values[column.path] = value
            except Unreadable as error:
                edits.problems.append(Problem(str(error), column.path))
        return edits

    def decision(self, line: Line, item: ReviewItem, edits: Edits) -> Decision:
        """Return the decision of a line that has a valid action, and these edits."""
        seen = [column for column in self.columns.fields if column.name in line.cells]
        values, problems = edits.values, edits.problems
        if item.status is RejectStatus.ACCEPTED:
            # A cell that was imported may since have been damaged by saving, and still stands for the stored value.
            decided = as_decided(self.columns.schema, item)
            differing = self.edits(line, decided).paths
            values = values | {column.path: column.pick(decided) for column in seen if column.path not in differing}
            problems = [problem for problem in problems if problem.path in differing]
        return Decision(item.key, Action(line.action), tuple(column.path for column in seen), values, tuple(problems))

    def _value(self, cell: str, column: ReviewField, before: Any) -> Any:
        if not cell.strip():
            return column.blank
        exported = cell_of(before)
        text, is_guarded = unguarded(cell, exported)
        self.saved_format.check_edit(text, exported, is_guarded=is_guarded)
        if column.kind is Kind.TEXT and not is_guarded:
            self.saved_format.check_zeros(text, exported)
        return self.columns.with_todays_keys(column.read(text, before), column.path)
