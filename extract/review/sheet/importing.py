"""Taking a reviewer's decisions in. A line that fails stays open, and the others go in."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from operator import attrgetter
from pathlib import Path

from extract.config.pipeline import Pipeline
from extract.errors import RunStopped, did_you_mean
from extract.records import Outcome, Problem, Rejected, dotted, is_within
from extract.review.sheet.cells import cell_of
from extract.review.sheet.columns import ACTION, KEY, Action, field_columns, heading_of, under_heading
from extract.review.sheet.edits import Acceptance, Editor, Edits, prefilled
from extract.review.sheet.matching import mismatch
from extract.review.sheet.returned_file import ReturnedFile, ReturnedRow
from extract.schema.asking import Brief
from extract.schema.versions import objects_in, paths_in
from extract.store.db import OF_A_REVIEW, RejectStatus, chunks_of_text, now, open_store
from extract.store.inputs import MEND_CLASH
from extract.store.review import ReviewItem, samples
from extract.store.review import items as review_items
from extract.store.rows import ResultTables, Writer, corrections, ledger, note_edit
from extract.store.schemas import Versions, prepare_tables, renames_of, warn_of_renames
from extract.store.tasks import new_run_id
from extract.text import excerpt


class RowStatus(Enum):
    ACCEPTED = "accepted"
    RETRIED = "to retry"
    DISMISSED = "dismissed"
    REFUSED = "refused"
    ALREADY_IMPORTED = "already imported"
    UNDECIDED = "with no action"

    @property
    def is_decision(self) -> bool:
        return self in (RowStatus.ACCEPTED, RowStatus.RETRIED, RowStatus.DISMISSED)


@dataclass
class RowResult:
    """What became of one line."""

    line: ReturnedRow
    item: ReviewItem | None
    status: RowStatus
    # Why it was refused.
    reasons: list[str] = field(default_factory=list)
    acceptance: Acceptance | None = None
    is_edited: bool = False
    # The record's fields that the file has no column for, so that nobody saw their values.
    unseen: Sequence[str] = ()


@dataclass
class ImportTotals:
    statuses: Counter[RowStatus] = field(default_factory=Counter)
    # Dismissed rows, which have left the table, and dismissed rejects whose records keep an older row.
    rows_removed: int = 0
    rows_kept: int = 0
    # Accepted records whose id came with several texts.
    duplicates: int = 0
    # Columns whose absence kept accepted rows from counting as checked.
    unseen: dict[str, None] = field(default_factory=dict)
    # Columns that hold something and are no field.
    ignored: dict[str, None] = field(default_factory=dict)

    def add(self, result: RowResult) -> None:
        self.statuses[result.status] += 1
        if result.status is RowStatus.DISMISSED and result.item and result.item.job.has_row:
            self.rows_removed += result.item.is_the_row
            self.rows_kept += not result.item.is_the_row
        self.duplicates += bool(result.status is RowStatus.ACCEPTED and result.item and result.item.has_several_texts)
        self.unseen |= dict.fromkeys(result.unseen if result.status is RowStatus.ACCEPTED else ())
        self.ignored |= dict.fromkeys(result.line.others)

    def in_order(self) -> list[tuple[RowStatus, int]]:
        return [(status, self.statuses[status]) for status in RowStatus if self.statuses[status]]


def import_rejects(
    pipeline: Pipeline,
    path: Path,
    encoding: str,
    tell: Callable[[RowResult], None],
    rename_command: str,
    *,
    dry_run: bool,
) -> RunStopped | None:
    """`tell` hears each line's result, in the file's order, once it is stored. Returns as `prepare_tables` does."""
    brief = Brief.load(pipeline)
    with ExitStack() as stack:
        store = stack.enter_context(open_store(pipeline, "write", dry_run=dry_run))
        renames = renames_of(store)
        file = ReturnedFile(path, field_columns(brief.schema.shape, renames), encoding)
        lines = stack.enter_context(file.compared_lines())
        warn_of_renames(versions := Versions(store, brief), rename_command)
        results = ResultTables(store, brief.schema.layout, pipeline.source.keep)
        writer = Writer(store, results, f"{new_run_id()}{OF_A_REVIEW}", brief.fingerprint)
        failed_rebuild = prepare_tables(writer, brief.schema)
        importer = _Importer(writer, Editor(brief.schema, file.saved_format, renames), versions, file)
        for page in chunks_of_text(lines, attrgetter("size")):
            for result in importer.take(page):
                tell(result)
    return failed_rebuild


class _RowsRefused(Exception):
    """Undoes a page, so that the lines whose rows the database refused keep their keys."""


class _Importer:
    def __init__(self, writer: Writer, editor: Editor, versions: Versions, file: ReturnedFile) -> None:
        self._awaiting_a_rename = cache(versions.awaiting_a_rename)
        self._other_columns = file.other_columns
        self._new_since = cache(versions.new_since)
        self._lacking = file.lacking
        lacking = {column.path for column in file.lacking}
        self._shown = [column.path for column in editor.columns if column.path not in lacking]
        self._writer = writer
        self._store = writer.store
        self._editor = editor

    def take(self, lines: Sequence[ReturnedRow]) -> Iterator[RowResult]:
        for page in review_items.with_items(self._store, lines, attrgetter("number")):
            results, decided = [], dict[str, ReturnedRow]()
            for line, item in page:
                result = self._decide(line, item)
                if item and result.status.is_decision:
                    result.unseen = self._unseen(item)
                    if decided.setdefault(item.job.id, line) is not line:
                        result = _repeated(result, decided[item.job.id])
                results.append(result)
            self._store_all(results)
            yield from results

    def _decide(self, line: ReturnedRow, item: ReviewItem | None) -> RowResult:
        if item is None:
            return RowResult(line, None, RowStatus.REFUSED, [self._why_unknown(line)])
        if reason := mismatch(self._store, line, item, self._editor.saved_format):
            return RowResult(line, None, RowStatus.REFUSED, [reason])
        edits = self._editor.edits(line, prefilled(self._editor.schema, item))
        awaits_a_rename = self._edit_that_awaits_a_rename(line, item, edits)
        if not (line.action or edits or awaits_a_rename):
            return RowResult(line, item, RowStatus.UNDECIDED)
        if not line.conflicting_rows and self._editor.is_imported(line, item):
            return RowResult(line, item, RowStatus.ALREADY_IMPORTED)
        if reason := awaits_a_rename or _why_refused(line, item, edits):
            return RowResult(line, item, RowStatus.REFUSED, [reason])
        if line.action != Action.ACCEPT:
            return RowResult(line, item, RowStatus.RETRIED if line.action == Action.RETRY else RowStatus.DISMISSED)
        if item.answer is None and not edits and not item.job.corrections:
            return RowResult(
                line, item, RowStatus.REFUSED, ["There are no values to accept. Fill them in, or write dismiss."]
            )
        acceptance = self._editor.accept(item, edits)
        if isinstance(acceptance.verdict, Rejected):
            return RowResult(
                line, item, RowStatus.REFUSED, [self._message(each, line) for each in acceptance.verdict.problems]
            )
        return RowResult(line, item, RowStatus.ACCEPTED, acceptance=acceptance, is_edited=bool(edits))

    def _unseen(self, item: ReviewItem) -> list[str]:
        """A field that was added after the answer was made had no value to show."""
        new = self._new_since(item.fingerprint) if self._lacking else []
        return [each.name for each in self._lacking if not is_within(each.path, new)]

    def _edit_that_awaits_a_rename(self, line: ReturnedRow, item: ReviewItem, edits: Edits) -> str | None:
        if not (item.is_live and (gone := self._awaiting_a_rename(item.fingerprint))):
            return None
        told = "Edited ({}), and that field has left the schema. If it was renamed, give `extract schema rename` first."
        headings = list(map(heading_of, gone))
        for name in self._other_columns:
            if any(f"{name}__".startswith(f"{old}__") for old in headings):
                exported = cell_of(under_heading(item.answer or {}, name))
                if not self._editor.saved_format.is_left_alone(line.others.get(name, ""), exported):
                    return f"{told.format(name)} If not, delete the column from the file."
        for path, value in edits.values.items():
            if inner := next((each for each in paths_in(objects_in([value]), path) if each in gone), None):
                return f"{told.format(dotted(inner))} If not, delete it from the cell."
        return None

    def _why_unknown(self, line: ReturnedRow) -> str:
        if line.number is None:
            return f"{KEY} should hold a key such as r-000123-5f1c9a2e. Copy it back from the exported file."
        if other := review_items.table_with(self._store, line.number):
            return f"This key belongs to `{other}`, not `{self._store.table}`. Import it with that pipeline."
        return (
            f"`{self._store.table}` has no such key. "
            "The file is from another database, the key was changed, or the record was forgotten."
        )

    def _message(self, problem: Problem, line: ReturnedRow) -> str:
        """A problem by the name of its column."""
        column = next((each for each in self._editor.columns if each.path == problem.path[: len(each.path)]), None)
        if column is None:
            return str(problem)
        absent = "" if column.name in line.cells else f" (the file has no column `{column.name}`; add it)"
        return f"{Problem(problem.message, (column.name, *problem.path[len(column.path) :]))}{absent}"

    def _store_all(self, results: Sequence[RowResult]) -> None:
        db, deletes = self._store.db, any(result.status is RowStatus.DISMISSED for result in results)
        while True:
            try:
                with db.dialect.enforcing_foreign_keys(db.connection) if deletes else nullcontext(), db.transaction():
                    return self._write(results)
            except _RowsRefused:
                continue

    def _verdicts(self, results: Sequence[RowResult]) -> Iterator[tuple[str, bool]]:
        """Whether each row was right as it stood.

        A file that lacks a column could only show that a row was wrong, and counting just those would bias the share.
        """
        for each in results:
            if each.item and each.status.is_decision and not each.unseen:
                yield each.item.job.id, each.status is RowStatus.ACCEPTED and not each.is_edited

    def _remove_dismissed_rows(self, results: Sequence[RowResult]) -> None:
        dismissed = {
            result.item.job.id: (result, result.item)
            for result in results
            if result.status is RowStatus.DISMISSED and result.item and result.item.is_the_row
        }
        if not dismissed:
            return
        review_items.keep_dismissed_rows(self._store, [item for _, item in dismissed.values()])
        refused = self._store.db.write_unless_refused(list(dismissed), self._writer.delete_rows)
        for id, cause in refused:
            result = dismissed[id][0]
            result.status = RowStatus.REFUSED
            result.reasons = [f"The database would not delete the row: {cause}. Delete what refers to it."]
        if refused:
            raise _RowsRefused

    def _write(self, results: Sequence[RowResult]) -> None:
        store, moment = self._store, now()

        def closed(decided: RowStatus, status: RejectStatus) -> list[str]:
            shown = [
                (each.item, prefilled(self._editor.schema, each.item), [] if each.unseen else self._shown)
                for each in results
                if each.item and each.status is decided
            ]
            review_items.close_items(store, shown, status, moment)
            return [item.job.id for item, _, _ in shown]

        if any(result.status.is_decision for result in results):
            note_edit(store)
        samples.record_verdicts(store, dict(self._verdicts(results)))
        ledger.mark_dismissed(store, closed(RowStatus.DISMISSED, RejectStatus.DISMISSED))
        self._remove_dismissed_rows(results)
        retried = closed(RowStatus.RETRIED, RejectStatus.RETRIED)
        ledger.mark_pending(store, retried)
        corrections.retire(store, retried)
        closed(RowStatus.ACCEPTED, RejectStatus.ACCEPTED)
        accepted = {
            each.item.job.id: (each, each.item, each.acceptance)
            for each in results
            if each.item and each.acceptance and each.status is RowStatus.ACCEPTED
        }
        corrections.record(store, [(done.job, done.made) for _, _, done in accepted.values()], moment)
        stored = self._writer.write(
            [
                Outcome(done.job, done.verdict, item.model, fingerprint=(item.filled or item).fingerprint)
                for _, item, done in accepted.values()
            ]
        )
        refused = [(each.job.id, each.result) for each in stored if isinstance(each.result, Rejected)]
        for id, rejected in refused:
            result = accepted[id][0]
            result.status, result.reasons = RowStatus.REFUSED, list(map(str, rejected.problems))
        if refused:
            raise _RowsRefused


def _repeated(result: RowResult, first: ReturnedRow) -> RowResult:
    """A second decision on one record. A row that was filled while it was out can have two keys."""
    if result.line.number == first.number:
        return RowResult(result.line, result.item, RowStatus.ALREADY_IMPORTED)
    reason = f"Row {first.row} is about the same record, and was taken. To change it, export it again with --id."
    return RowResult(result.line, result.item, RowStatus.REFUSED, [reason])


def _why_refused(line: ReturnedRow, item: ReviewItem, edits: Edits) -> str | None:
    """What keeps a line out before its values are validated."""
    if line.action and line.action not in list(Action):
        hint = did_you_mean(line.action, Action) or " Write accept, retry or dismiss."
        return f'{ACTION}: "{excerpt(line.action, 40)}" is not an action.{hint}'
    if line.conflicting_rows:
        rows = ", ".join(map(str, line.conflicting_rows))
        return f"The same key is on row {rows} with another action or other values. Keep one of the rows."
    if item.status is RejectStatus.SUPERSEDED:
        return (
            "The record has changed since this file was exported, so nothing was taken from this row. "
            "Export again; add --id if the record is no longer a reject."
        )
    if not item.is_live:
        how = "with other values" if line.action == item.action_taken else "by an earlier import"
        return f"This row was already {item.status} {how}. To change it, export the record again with --id."
    if not line.action:
        return f"Edited ({edits.names}), but {ACTION} is empty. Write accept to store the edit."
    if line.action == Action.RETRY and item.has_several_texts:
        return f"This id has several texts, and a retry would read only the first. {MEND_CLASH} Then run the pipeline."
    if line.action == Action.RETRY and edits:
        return (
            f"Edited ({edits.names}), but retry asks the model again and would drop the edit. Write accept, or undo it."
        )
    return None
