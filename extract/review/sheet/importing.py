"""Importing a rejects file: its lines become decisions, and their results become messages about rows and cells."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import Enum
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from extract.config.pipeline import OTHER, Pipeline
from extract.errors import RunStopped, did_you_mean
from extract.records import Corrections, Problem
from extract.review.decisions import Action, Decision, Result, Status, take_page
from extract.review.matches import Matches
from extract.review.sheet.columns import ACTION, KEY, KIND
from extract.review.sheet.lines import Edits, Line, LineReader, ReturnedFile, mismatch
from extract.review.tables import Table, Tables, Writers, briefs_for, open_tables
from extract.store.db import RejectStatus, chunks_of_text
from extract.store.inputs import MEND_CLASH
from extract.store.review import ReviewItem
from extract.store.review import items as review_items
from extract.text import excerpt


class RowStatus(Enum):
    ACCEPTED = "accepted"
    RETRIED = "to retry"
    DISMISSED = "dismissed"
    MOVED = "with a new kind"
    REFUSED = "refused"
    ALREADY_IMPORTED = "already imported"
    UNDECIDED = "with no action"


TAKEN_AS = {Action.ACCEPT: RowStatus.ACCEPTED, Action.RETRY: RowStatus.RETRIED, Action.DISMISS: RowStatus.DISMISSED}


@dataclass
class RowResult:
    """What became of one line."""

    line: Line
    item: ReviewItem | None
    status: RowStatus = RowStatus.REFUSED
    # Why it was refused.
    reasons: list[str] = field(default_factory=list)
    # The corrections that accepting it has made.
    made: Corrections = field(default_factory=dict)
    # The record's fields that the file has no column for, so that nobody saw their values.
    unseen: Sequence[str] = ()
    # For a list: the id of the item that it has added, and how many rows of an earlier text have left.
    added: str | None = None
    earlier_rows_removed: int = 0
    # The kind that its document has been given.
    moved_to: str | None = None
    # The matches that were changed.
    matches: Matches = field(default_factory=dict)


@dataclass
class ImportTotals:
    statuses: Counter[RowStatus] = field(default_factory=Counter)
    # Dismissed rows, which have left the table, and dismissed rejects whose records keep an older row.
    rows_removed: int = 0
    rows_kept: int = 0
    # What decisions on lists have done.
    added: list[str] = field(default_factory=list)
    earlier_rows_removed: int = 0
    # Whether a document now waits for a run, as it has a new kind.
    to_read: bool = False
    # Accepted records whose id came with several texts.
    duplicates: int = 0
    # Columns whose absence kept accepted rows from counting as checked.
    unseen: dict[str, None] = field(default_factory=dict)
    # Columns that hold something and are no field.
    ignored: dict[str, None] = field(default_factory=dict)

    def add(self, result: RowResult) -> None:
        self.statuses[result.status] += 1
        if result.status is RowStatus.DISMISSED and result.item and result.item.row.is_stored:
            self.rows_removed += result.item.is_the_row
            self.rows_kept += not result.item.is_the_row
        self.added += [result.added] if result.added else []
        self.earlier_rows_removed += result.earlier_rows_removed
        self.to_read |= result.moved_to not in (None, OTHER)
        self.duplicates += bool(result.status is RowStatus.ACCEPTED and result.item and result.item.has_several_texts)
        self.unseen |= dict.fromkeys(result.unseen if result.status is RowStatus.ACCEPTED else ())
        self.ignored |= dict.fromkeys(result.line.others)


def import_rejects(
    pipeline: Pipeline, path: Path, encoding: str, tell: Callable[[RowResult], None], *, dry_run: bool
) -> tuple[int, RunStopped | None]:
    """Store a file's decisions. `tell` hears each line's result once it is stored.

    Return how many rows now wait for a model to match them, and any failed rebuild.
    """
    with open_tables(pipeline.root, briefs_for(pipeline), "write", dry_run=dry_run) as tables, ExitStack() as stack:
        file = ReturnedFile(path, tables, encoding)
        lines = stack.enter_context(file.compared_lines())
        tables.warn_of_gone_fields()
        writers = Writers(tables)
        for chunk in chunks_of_text(lines, attrgetter("size")):
            for table, page in tables.with_items(chunk, attrgetter("key")):
                for result in _Importer(tables, table, writers, file).take(page):
                    tell(result)
        return writers.finish(), writers.failed_rebuild


class _Decided(NamedTuple):
    """A line that makes a decision."""

    line: Line
    item: ReviewItem
    edits: Edits
    decision: Decision


class _Importer:
    def __init__(self, tables: Tables, table: Table, writers: Writers, file: ReturnedFile) -> None:
        self._tables, self._table, self._store, self._writers = tables, table, table.store, writers
        self._columns, self._file = file.columns[table], file
        self._reader = LineReader(tables, table, self._columns, file.saved_format)

    def take(self, page: Sequence[tuple[Line, ReviewItem | None]]) -> list[RowResult]:
        """Store the decisions of one page of lines, and return the result of every line, in order."""
        read = [self._read(line, item) for line, item in page]
        decided = [entry for entry in read if isinstance(entry, _Decided)]
        pairs = [(entry.decision, entry.item) for entry in decided]
        results = iter(take_page(self._tables, self._table, pairs, self._writers))
        rows = {entry.decision.key: entry.line.row for entry in reversed(decided)}
        return [self._told(entry, next(results), rows) if isinstance(entry, _Decided) else entry for entry in read]

    def _read(self, line: Line, item: ReviewItem | None) -> _Decided | RowResult:
        """Return a line's decision, or else the result of a line that makes no clear one."""
        if item is None:
            return RowResult(line, None, reasons=[self._why_unknown(line)])
        if reason := mismatch(self._store, line, item, self._file.saved_format):
            return RowResult(line, None, reasons=[reason])
        edits = self._reader.edits(line, item)
        others = dict.fromkeys(self._file.other_columns(self._table), "") | line.others
        held_back = self._columns.why_held_back(item, others, edits.values, self._file.saved_format)
        held_back = held_back or self._reader.misplaced(line, item)
        line.others = {name: cell for name, cell in line.others.items() if name not in self._columns.of_other_kinds}
        if not (line.action or edits or held_back):
            return RowResult(line, item, RowStatus.UNDECIDED)
        if reason := held_back or _why_unclear(line, item, edits):
            return RowResult(line, item, reasons=[reason])
        return _Decided(line, item, edits, self._reader.decision(line, item, edits))

    def _told(self, decided: _Decided, result: Result, rows: Mapping[str, int]) -> RowResult:
        """Put a decision's result in the terms of the file. `rows` has the first row of each key."""
        line, item = decided.line, decided.item
        match result.status:
            case Status.TAKEN:
                unseen = [column.name for column in self._columns.fields if column.path in result.unseen]
                added = result.settlement.row.id if result.settlement and item.is_a_list else None
                unseen += [KIND] * ((KIND,) in result.unseen)
                status = RowStatus.MOVED if result.moved_to else TAKEN_AS[result.decision.action]
                return RowResult(
                    line,
                    item,
                    status,
                    [],
                    result.made,
                    unseen,
                    added,
                    result.rows_removed,
                    result.moved_to,
                    result.decision.matches,
                )
            case Status.TAKEN_BEFORE:
                return RowResult(line, item, RowStatus.ALREADY_IMPORTED)
            case Status.INVALID:
                return RowResult(line, item, reasons=[self._by_column(problem, line) for problem in result.problems])
            case Status.DATABASE_REFUSED | Status.UNMATCHED:
                return RowResult(line, item, reasons=list(map(str, result.problems)))
            case _ if result.rival:
                reason = f"Row {rows[result.rival.key]} is about the same record, and was taken. "
                reason += "To change it, export it again with --id."
            case _:
                reason = self._why_refused(decided, result.status) or _why_closed(line, item)
        return RowResult(line, item, reasons=[reason])

    def _why_refused(self, decided: _Decided, status: Status) -> str | None:
        edits, kinds, typed = decided.edits, self._tables.kinds, decided.edits.kind or ""
        listed = f"one of {', '.join(kinds)}"
        without_one = "retry or dismiss" if self._table.is_an_inbox else "accept to leave it so"
        return {
            Status.SEVERAL_TEXTS: "This id has several texts, and a retry would read only the first. "
            f"{MEND_CLASH} Then run the pipeline.",
            Status.EDITED_RETRY: f"Edited ({edits.names}), but retry asks the model again and would drop the edit. "
            "Write accept, or undo it.",
            Status.NO_VALUES: "There are no values to accept. Fill them in, or write dismiss.",
            Status.WITH_AN_INVALID_ONE: "Another row with this key was refused, "
            "and a list's new items are added together.",
            Status.UNKNOWN_KIND: f'{KIND}: "{excerpt(typed, 40)}" is not a kind.{did_you_mean(typed, kinds)} '
            f"Write {listed}.",
            Status.SEVERAL_KINDS: f"The rows of this document give it different kinds. Change {KIND} in one row only.",
            Status.EDITED_MOVE: f"Edited ({edits.names_of_values or 'in another row of this document'}), but a new "
            f"{KIND} has the document read again and would drop the edit. Undo one or the other.",
            Status.DISMISSED_MOVE: f"Edited ({KIND}), but dismiss would drop the document. Write accept, or undo it.",
            Status.NO_KIND: f"It has no kind, and so no values. Set {KIND} to {listed}, or write {without_one}.",
            Status.HAS_DOCUMENTS: f"This record is divided into documents, each of its own kind. Empty {KIND}. "
            "To change one of them, export the record with --id.",
            Status.NOT_IN_ITS_RECORD: "Its record has a new text, which is not divided into this document. "
            f"Undo the change of {KIND}.",
        }.get(status)

    def _why_unknown(self, line: Line) -> str:
        if line.number is None:
            return f"{KEY} should hold a key such as r-000123-5f1c9a2e. Copy it back from the exported file."
        name = self._table.pipeline.name
        if other := review_items.table_with(self._store, line.number):
            return f"This key belongs to `{other}`, not `{name}`. Import it with that pipeline."
        return (
            f"`{name}` has no such key. "
            "The file is from another database, the key was changed, or the record was forgotten."
        )

    def _by_column(self, problem: Problem, line: Line) -> str:
        """Return a problem with its column's heading in place of its field's path."""
        column = next((column for column in self._columns.fields if problem.within([column.path])), None)
        if column is None:
            return str(problem)
        absent = "" if column.name in line.cells else f" (the file has no column `{column.name}`; add it)"
        return f"{Problem(problem.message, (column.name, *problem.path[len(column.path) :]))}{absent}"


def _why_unclear(line: Line, item: ReviewItem, edits: Edits) -> str | None:
    """Return why a line that has an action or an edit makes no decision, if it does not."""
    if line.action and line.action not in list(Action):
        hint = did_you_mean(line.action, Action) or " Write accept, retry or dismiss."
        return f'{ACTION}: "{excerpt(line.action, 40)}" is not an action.{hint}'
    if line.conflicting_rows and not (item.is_a_list and line.action == Action.ACCEPT):
        rows = ", ".join(map(str, line.conflicting_rows))
        return f"The same key is on row {rows} with another action or other values. Keep one of the rows."
    if line.action:
        return None
    if not item.is_live:
        return _why_closed(line, item)
    return f"Edited ({edits.names}), but {ACTION} is empty. Write accept to store the edit."


def _why_closed(line: Line, item: ReviewItem) -> str:
    if item.status is RejectStatus.SUPERSEDED:
        return (
            "The record has changed since this file was exported, so nothing was taken from this row. "
            "Export again; add --id if the record is no longer a reject."
        )
    how = "with other values" if line.action == item.action_taken else "by an earlier import"
    return f"This row was already {item.status} {how}. To change it, export the record again with --id."
