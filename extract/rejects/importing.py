"""Taking a reviewer's decisions in. A line that fails stays open, and the others go in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from operator import attrgetter
from pathlib import Path

from extract.errors import did_you_mean
from extract.pipeline import Pipeline
from extract.records import Outcome, Problem, Rejected
from extract.rejects.columns import ACTION, KEY, Action, field_columns
from extract.rejects.edits import Acceptance, Editor, Edits, prefilled
from extract.rejects.returned import Line, ReturnedFile
from extract.schema.task import Task
from extract.store import cases, corrections
from extract.store.cases import Case
from extract.store.recheck import prepare_tables
from extract.store.results import ResultTables
from extract.store.runs import new_run_id
from extract.store.session import chunks_of_text, open_store
from extract.store.tables import RejectStatus
from extract.store.types import now
from extract.store.writer import Writer
from extract.text import excerpt


class Fate(Enum):
    ACCEPTED = "accepted"
    RETRIED = "to retry"
    DISMISSED = "dismissed"
    REFUSED = "refused"
    ALREADY_IMPORTED = "already imported"
    UNDECIDED = "with no action"

    @property
    def is_decision(self) -> bool:
        return self in (Fate.ACCEPTED, Fate.RETRIED, Fate.DISMISSED)


@dataclass
class Ruling:
    """What became of one line."""

    line: Line
    case: Case | None
    fate: Fate
    # Why it was refused.
    reasons: list[str] = field(default_factory=list)
    acceptance: Acceptance | None = None


@dataclass
class Totals:
    fates: Counter[Fate] = field(default_factory=Counter)
    # Dismissed records that still have a row.
    rows_kept: int = 0
    # Columns that hold something and are no field.
    ignored: dict[str, None] = field(default_factory=dict)

    def add(self, ruling: Ruling) -> None:
        self.fates[ruling.fate] += 1
        self.rows_kept += bool(ruling.fate is Fate.DISMISSED and ruling.case and ruling.case.job.has_row)
        self.ignored |= dict.fromkeys(ruling.line.others)

    def in_order(self) -> list[tuple[Fate, int]]:
        return [(fate, self.fates[fate]) for fate in Fate if self.fates[fate]]


def import_rejects(pipeline: Pipeline, path: Path, encoding: str, *, dry_run: bool) -> Iterator[Ruling]:
    """Each line's ruling, in the file's order, once it is stored."""
    task = Task.load(pipeline)
    file = ReturnedFile(path, field_columns(task.schema.shape), encoding)
    # A rehearsal would accept a pipeline that never ran.
    with open_store(pipeline, "read"):
        pass
    with open_store(pipeline, "rehearse" if dry_run else "write") as store:
        results = ResultTables(store, task.schema.layout, pipeline.source.keep)
        writer = Writer(store, results, f"{new_run_id()}-review", task.fingerprint)
        prepare_tables(writer, task.schema)
        importer = _Importer(writer, Editor(task.schema, file.medium))
        for page in chunks_of_text(file.compared_lines(), attrgetter("size")):
            yield from importer.take(page)


class _RowsRefused(Exception):
    """Undoes a page, so that the lines whose rows the database refused keep their keys."""


class _Importer:
    def __init__(self, writer: Writer, editor: Editor) -> None:
        self._writer = writer
        self._store = writer.store
        self._editor = editor

    def take(self, lines: Sequence[Line]) -> Iterator[Ruling]:
        for page in cases.with_cases(self._store, lines, attrgetter("number")):
            rulings, decided = [], set()
            for line, case in page:
                ruling = self._rule(line, case)
                if ruling.fate.is_decision:
                    if line.number in decided:
                        ruling.fate = Fate.ALREADY_IMPORTED
                    decided.add(line.number)
                rulings.append(ruling)
            self._store_all(rulings)
            yield from rulings

    def _rule(self, line: Line, case: Case | None) -> Ruling:
        if case is None:
            return Ruling(line, None, Fate.REFUSED, [self._why_unknown(line)])
        edits = self._editor.edits(line, prefilled(self._editor.schema, case))
        if not line.action and not edits:
            return Ruling(line, case, Fate.UNDECIDED)
        if not line.rivals and self._editor.is_imported(line, case):
            return Ruling(line, case, Fate.ALREADY_IMPORTED)
        if reason := _why_not(line, case, edits):
            return Ruling(line, case, Fate.REFUSED, [reason])
        if line.action != Action.ACCEPT:
            return Ruling(line, case, Fate.RETRIED if line.action == Action.RETRY else Fate.DISMISSED)
        if case.answer is None and not edits and not case.job.corrections:
            return Ruling(line, case, Fate.REFUSED, ["There are no values to accept. Fill them in, or write dismiss."])
        acceptance = self._editor.accept(case, edits)
        if isinstance(acceptance.verdict, Rejected):
            return Ruling(line, case, Fate.REFUSED, [self._told(each, line) for each in acceptance.verdict.problems])
        return Ruling(line, case, Fate.ACCEPTED, acceptance=acceptance)

    def _why_unknown(self, line: Line) -> str:
        if line.number is None:
            return f"{KEY} should hold a key such as r-000123. Copy it back from the exported file."
        if other := cases.table_with(self._store, line.number):
            return f"This key belongs to `{other}`, not `{self._store.table}`. Import it with that pipeline."
        return (
            f"`{self._store.table}` has no such key. "
            "The file is from another database, the key was changed, or the record was forgotten."
        )

    def _told(self, problem: Problem, line: Line) -> str:
        """A problem by the name of its column."""
        column = next((each for each in self._editor.columns if each.path == problem.path[: len(each.path)]), None)
        if column is None:
            return str(problem)
        absent = "" if column.name in line.cells else f" (the file has no column `{column.name}`; add it)"
        return f"{Problem(problem.message, (column.name, *problem.path[len(column.path) :]))}{absent}"

    def _store_all(self, rulings: Sequence[Ruling]) -> None:
        while True:
            try:
                with self._store.db.writing():
                    return self._write(rulings)
            except _RowsRefused:
                continue

    def _write(self, rulings: Sequence[Ruling]) -> None:
        store, moment = self._store, now()

        def closed(fate: Fate, status: RejectStatus) -> list[str]:
            chosen = [each.case for each in rulings if each.case and each.fate is fate]
            cases.close_cases(store, [(case, prefilled(self._editor.schema, case)) for case in chosen], status, moment)
            return [case.job.id for case in chosen]

        cases.mark_dismissed(store, closed(Fate.DISMISSED, RejectStatus.DISMISSED))
        retried = closed(Fate.RETRIED, RejectStatus.RETRIED)
        cases.mark_pending(store, retried)
        corrections.retire(store, retried)
        closed(Fate.ACCEPTED, RejectStatus.ACCEPTED)
        accepted = {
            each.case.job.id: (each, each.case, each.acceptance)
            for each in rulings
            if each.case and each.acceptance and each.fate is Fate.ACCEPTED
        }
        corrections.record(store, [(done.job, done.made) for _, _, done in accepted.values()], moment)
        stored = self._writer.write(
            [
                Outcome(done.job, done.verdict, case.model, fingerprint=case.fingerprint)
                for _, case, done in accepted.values()
            ]
        )
        refused = [(each.job.id, each.result) for each in stored if isinstance(each.result, Rejected)]
        for id, rejected in refused:
            ruling = accepted[id][0]
            ruling.fate, ruling.reasons = Fate.REFUSED, list(map(str, rejected.problems))
        if refused:
            raise _RowsRefused


def _why_not(line: Line, case: Case, edits: Edits) -> str | None:
    """What keeps a line out before its values are validated."""
    if line.action and line.action not in list(Action):
        hint = did_you_mean(line.action, Action) or " Write accept, retry or dismiss."
        return f'{ACTION}: "{excerpt(line.action, 40)}" is not an action.{hint}'
    if line.rivals:
        rows = ", ".join(map(str, line.rivals))
        return f"The same key is on row {rows} with another action or other values. Keep one of the rows."
    if case.status is RejectStatus.SUPERSEDED:
        return (
            "The record has changed since this file was exported, so nothing was taken from this row. "
            "Export again; add --id if the record is no longer a reject."
        )
    if not case.is_live:
        how = "with other values" if line.action == case.action_taken else "by an earlier import"
        return f"This row was already {case.status} {how}. To change it, export the record again with --id."
    if not line.action:
        return f"Edited ({edits.names}), but {ACTION} is empty. Write accept to store the edit."
    if line.action == Action.RETRY and edits:
        return (
            f"Edited ({edits.names}), but retry asks the model again and would drop the edit. Write accept, or undo it."
        )
    return None
