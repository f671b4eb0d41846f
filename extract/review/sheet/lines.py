"""The lines of a rejects file that has come back: which record each is about, and what a person changed in it."""

import json
import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

from extract.config.pipeline import OTHER
from extract.errors import ConfigError, InputError
from extract.grounding import Unreadable
from extract.records import Corrections, FieldPath, JsonObject, Problem, without_positions
from extract.review.decisions import Action, Decision, as_decided, prefilled
from extract.review.fields import ReviewField
from extract.review.matches import matches_shown
from extract.review.sheet.cells import SavedFormat, cell_of, guarded, unguarded
from extract.review.sheet.columns import (
    ACTION,
    FIXED,
    ID,
    KEY,
    KIND,
    PAGES,
    TEXT,
    Columns,
    Places,
    heading_of,
    places_of,
    under_heading,
    without_stamp,
)
from extract.review.sheet.match_cells import match_headings
from extract.review.sheet.short_keys import ELSEWHERE, mismatch_by_cells
from extract.review.tables import Table, Tables
from extract.schema.layout import Kind
from extract.sources.reading import folded
from extract.sources.tables import read_delimited
from extract.sources.tables.excel import read_excel
from extract.store.db import RejectStatus, Store, chunks_of_text, temporary_database
from extract.store.review import ReviewItem
from extract.store.rows import entries_by_id, has_a_hash, review_number
from extract.text import digest, excerpt, with_one_line_end

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LONGEST_NAME = 200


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
    def reject(self) -> str | None:
        """Its key in the one spelling that `ReviewItem.key` has. Two kinds may have rejects of one number."""
        return None if self.number is None else without_stamp(self.key).lower()

    @property
    def size(self) -> int:
        return sum(map(len, (self.text, *self.cells.values(), *self.others.values())))


class ReturnedFile:
    """A file's lines. With `tables`, each has its cells by the columns of its key's table."""

    def __init__(self, path: Path, tables: Tables | None = None, encoding: str = "utf-8") -> None:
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
        self._path, self._tables, self._header = path, tables, [unguarded(name, "")[0] for name in header]
        self._fixed = places_of(self._header, FIXED, path)
        self.columns = {table: Columns(tables, table) for table in tables} if tables else {}
        # For each table that has had a key, the places of its columns, and the headings of the others by place.
        self._layouts: dict[Table | None, tuple[Places, dict[int, str]]] = {}

    def other_columns(self, table: Table) -> Iterable[str]:
        """Return the headings of the columns that are none of a table's fields."""
        return self._layouts[table][1].values()

    def _layout(self, table: Table | None, key: str) -> tuple[Places, dict[int, str]]:
        # A line with no key, such as a note, says nothing of the file's age.
        known_as = None if review_number(key) is None else table
        if known_as not in self._layouts:
            places = self.columns[table].places(self._header, key, self._path) if table else self._fixed
            others = sorted(set(range(len(self._header))) - set(places.values()))
            self._layouts[known_as] = (
                {name: place for name, place in places.items() if name not in FIXED},
                # A column's name is stored with each of its cells, so a long one is cut.
                {place: self._header[place][:_LONGEST_NAME] or f"column {place + 1}" for place in others},
            )
        return self._layouts[known_as]

    def lines(self) -> Iterator[Line]:
        """Yield the lines, and pass over notes, totals and repeated headers. It can be called only once."""
        for rows in chunks_of_text(self._rows, lambda row: sum(map(len, row[2]))):
            keys = [cells[self._fixed[KEY]].strip().removeprefix("'") for _, _, cells in rows]
            tables = self._tables.holding(keys) if self._tables else [None] * len(keys)
            for (_, row, cells), key, table in zip(rows, keys, tables, strict=True):
                line = self._line(row, cells, key, table)
                has_more = line.number is not None or line.action or any(map(str.strip, line.cells.values()))
                if folded(key) != KEY and has_more:
                    yield line

    def _line(self, row: int, cells: Sequence[str], key: str, table: Table | None) -> Line:
        places, headings = self._layout(table, key)
        action = cells[self._fixed[ACTION]].strip().removeprefix("'").lower()
        fields = {name: with_one_line_end(cells[place]) for name, place in places.items()}
        written = (place for place in compress(range(len(cells)), cells) if place in headings and cells[place].strip())
        others = {headings[place]: cells[place] for place in written}
        id, text = (with_one_line_end(cells[self._fixed[name]]) if name in self._fixed else "" for name in (ID, TEXT))
        # A key with a hash vouches for the text, so that need not be carried along.
        return Line(row, key, action, id, "" if has_a_hash(key) else text, fields, others)

    @contextmanager
    def compared_lines(self) -> Iterator[Iterator[Line]]:
        """Give the lines with `conflicting_rows` set. All are first read onto disk, so a broken file gives none."""
        with temporary_database("the file's rows") as stage:
            stage.execute("CREATE TABLE lines (row INTEGER PRIMARY KEY, key TEXT, decision TEXT, line TEXT)")
            for line in self.lines():
                decision = digest(json.dumps([line.action, line.cells])) if line.action else None
                staged = (line.row, line.reject, decision, json.dumps(vars(line)))
                stage.execute("INSERT INTO lines VALUES (?, ?, ?, ?)", staged)
            stage.execute("CREATE INDEX decisions ON lines (key, decision)")
            yield _with_conflicts(stage)


def _with_conflicts(stage: sqlite3.Connection) -> Iterator[Line]:
    # The query reads two ranges of the index. With OR, SQLite would walk through every repeat of the row.
    same_key = "SELECT row FROM lines WHERE key = :key"
    conflicts = f"{same_key} AND decision < :decision UNION ALL {same_key} AND decision > :decision LIMIT 3"
    for key, decision, stored in stage.execute("SELECT key, decision, line FROM lines ORDER BY row"):
        line = Line(**json.loads(stored))
        if decision:
            found = stage.execute(conflicts, {"key": key, "decision": decision})
            line.conflicting_rows = sorted(row for (row,) in found)
        yield line


def mismatch(store: Store, line: Line, item: ReviewItem, saved_format: SavedFormat) -> str | None:
    """Return why the line may be about another record or another text than the item's, if it may.

    A key's number is a counter, which a restored backup or a copy of the database gives out again. So a key has a hash
    of its record's id and text.
    """
    if not has_a_hash(line.key):
        return mismatch_by_cells(store.table, (line.id, line.text), item, saved_format)
    if line.reject != item.key:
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
    # The kind that was typed, if it is another.
    kind: str | None = None
    matches: dict[FieldPath, str | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def paths(self) -> list[FieldPath]:
        return [*self.values, *(problem.path for problem in self.problems)]

    @property
    def names_of_values(self) -> str:
        of_matches = (match_headings(heading_of(without_positions(path)))[0] for path in self.matches)
        return ", ".join(dict.fromkeys([*map(heading_of, self.paths), *of_matches]))

    @property
    def names(self) -> str:
        return ", ".join(filter(None, [KIND * (self.kind is not None), self.names_of_values]))


@dataclass(frozen=True)
class LineReader:
    tables: Tables
    table: Table
    columns: Columns
    saved_format: SavedFormat

    def edits(self, line: Line, item: ReviewItem) -> Edits:
        """Return how a line differs from what was exported."""
        edits = self._of_values(line, prefilled(self.columns.schema, item))
        edits.kind = self._new_kind(line)
        # Nothing tells which matches were shown with a key that no person has closed.
        if self.columns.matches and item.status is not RejectStatus.SUPERSEDED:
            self._add_matches(edits, line, item)
        return edits

    def _add_matches(self, edits: Edits, line: Line, item: ReviewItem) -> None:
        shown = matches_shown(self.table, item)
        for cells in (cells for cells in self.columns.matches if cells.id in line.cells):
            try:
                changed = cells.changed_in(line.cells[cells.id], shown, self.table.masters, self.saved_format)
            except (Unreadable, ValueError) as error:
                edits.problems.append(Problem(str(error), (cells.id,)))
                continue
            edits.matches |= changed
            name, exported = line.cells.get(cells.name, ""), cells.names_in(item.ties)
            if item.is_live and name.strip() and not (changed or self.saved_format.is_left_alone(name, exported)):
                edits.problems.append(
                    Problem(f"is only for reading. Type the name or the id in {cells.id}", (cells.name,))
                )

    def _of_values(self, line: Line, answer: JsonObject) -> Edits:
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
        paths, values, problems = tuple(column.path for column in seen), edits.values, edits.problems
        if item.status is RejectStatus.ACCEPTED:
            # A cell that was imported may since have been damaged by saving, and still stands for the stored value.
            decided = as_decided(self.columns.schema, item)
            differing = self._of_values(line, decided).paths
            values = values | {column.path: column.pick(decided) for column in seen if column.path not in differing}
            problems = [problem for problem in problems if problem.path in differing or problem.path not in paths]
        kind = self.table.kind if edits.kind is None and KIND in line.cells else edits.kind
        matched = tuple(cells.field for cells in self.columns.matches if cells.id in line.cells)
        return Decision(item.key, Action(line.action), paths, values, tuple(problems), kind, matched, edits.matches)

    def misplaced(self, line: Line, item: ReviewItem) -> str | None:
        """Return why a line is refused, if something was typed in it that no decision holds."""
        if not (self.tables.kinds and item.is_live):
            return None
        cell, pages = line.cells.get(PAGES, ""), self.table.pages_of(item)
        if cell.strip() and not self.saved_format.is_left_alone(cell, pages):
            record = shlex.quote(item.row.input.cut_from or item.row.id)
            return (
                f"{PAGES} cannot be changed here. Put {guarded(pages)} back. "
                f"To have the record divided again, run the pipeline with --refresh --id {record}"
            )
        theirs = set(map(folded, self.columns.of_other_kinds))
        for name, cell in line.others.items():
            exported = cell_of(under_heading(item.answer or {}, name))
            if folded(name) in theirs and not self.saved_format.is_left_alone(cell, exported):
                if self.table.is_an_inbox or self.table.kind == OTHER:
                    return (
                        f"Edited ({name}), but this has no kind yet, and so no fields. Empty the cell, and write its "
                        f"kind in {KIND}. After the next run, its values can be corrected."
                    )
                return (
                    f"Edited ({name}), which is a field of another kind. Empty the cell. "
                    f"If {KIND} is wrong, change only that: the next run reads the values."
                )
        return None

    def _new_kind(self, line: Line) -> str | None:
        shown = self.table.kind or ""
        if self.saved_format.is_left_alone(cell := line.cells.get(KIND, shown), shown):
            return None
        typed = cell.strip().removeprefix("'")
        kind = self.tables.kind_named(typed) or typed
        return None if kind == shown else kind

    def _value(self, cell: str, column: ReviewField, before: Any) -> Any:
        if not cell.strip():
            return column.blank
        exported = cell_of(before)
        text, is_guarded = unguarded(cell, exported)
        self.saved_format.check_edit(text, exported, is_guarded=is_guarded)
        if column.kind is Kind.TEXT and not is_guarded:
            self.saved_format.check_zeros(text, exported)
        return self.columns.with_todays_keys(column.read(text, before), column.path)
