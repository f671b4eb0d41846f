"""Free work from stored answers: rebuilding a missing table, and validating rows and open rejects again."""

import logging
import secrets
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from extract.errors import ColumnConflictError, RunStopped, SchemaError, StopReason
from extract.records import Accepted, FieldPath, Job, Outcome, Reason, Rejected, Verdict, overlap, without_positions
from extract.schema.base import Schema
from extract.schema.refit import refitted, refitted_corrections
from extract.store import texts
from extract.store.conditions import HAS_ROW
from extract.store.evidence import empty_evidence
from extract.store.evolution import evolve
from extract.store.jobs import entry_pages, jobs_of
from extract.store.ledger import mark_rows_lost
from extract.store.rejects import dump_problems, load_problems
from extract.store.session import Store
from extract.store.tables import RejectStatus, State, ledger, pipelines, rejects
from extract.store.types import now
from extract.store.versions import Versions
from extract.store.writer import Writer
from extract.text import counted, excerpt, parse_json, printable

log = logging.getLogger("extract")
_OF_THE_SCHEMA = (Reason.INVALID, Reason.VALIDATOR_ERROR, Reason.DATABASE_ERROR)


@dataclass
class Failures:
    """How many of the stored rows' answers fail validation, with the first as an example."""

    checked: int = 0
    failed: int = 0
    example: str = ""

    def add(self, job: Job, verdict: Verdict) -> None:
        self.checked += 1
        if isinstance(verdict, Rejected):
            self.failed += 1
            self.example = self.example or describe_failure(job.id, verdict)

    def __str__(self) -> str:
        return f"{self.failed:,} of {counted(self.checked, 'stored answer')}"


def describe_failure(id: str, rejected: Rejected) -> str:
    return f"{printable(id)}: {excerpt('; '.join(map(str, rejected.problems)), 200)}"


def prepare_tables(writer: Writer, schema: Schema, check_stop: Callable[[], None] = lambda: None) -> RunStopped | None:
    """As `fit_tables`, and then the evidence that stored rows lack is found."""
    failed_rebuild = fit_tables(writer, schema, check_stop)
    if writer.evidence:
        writer.evidence.fill(check_stop)
    return failed_rebuild


def fit_tables(writer: Writer, schema: Schema, check_stop: Callable[[], None] = lambda: None) -> RunStopped | None:
    """Make the tables fit the schema. Returns how the command has to end, if a rebuild turned rows into rejects."""
    try:
        return _fit_tables(writer, schema, check_stop)
    except ColumnConflictError as conflict:
        raise SchemaError(f"{conflict}{_forecast(writer.store, schema, check_stop)}") from None


def _fit_tables(writer: Writer, schema: Schema, check_stop: Callable[[], None]) -> RunStopped | None:
    """One transaction, so that a half-rebuilt table never exists."""
    store = writer.store
    with store.db.transaction():
        marks = sa.select(pipelines.c.fingerprint, pipelines.c.evidence).where(store.ours(pipelines))
        marked_for, had_evidence = store.db.execute(marks).first() or (None, None)
        if marked_for is None:
            first = {"fingerprint": writer.fingerprint, "next_reject": 1 + secrets.randbelow(900_000)}
            store.db.execute(pipelines.insert().values(table_name=store.table, **first))
        had_rows = store.db.has_table(store.table)
        if rebuilt := Failures() if evolve(store, writer.results) else None:
            rebuild_rows(writer, schema, rebuilt, had_rows=had_rows, check_stop=check_stop)
        if rebuilt or marked_for not in (None, writer.fingerprint):
            writer.results.mark_all_stale(writer.fingerprint)
            texts.drop_outdated(store, writer.fingerprint)
        if writer.evidence:
            writer.evidence.prepare(rows_changed=rebuilt is not None)
        elif had_evidence:
            empty_evidence(store)
    return _report(store, rebuilt) if rebuilt else None


def rebuild_rows(
    writer: Writer,
    schema: Schema,
    failures: Failures,
    *conditions: sa.ColumnElement[bool],
    had_rows: bool,
    check_stop: Callable[[], None] = lambda: None,
) -> None:
    """With `had_rows`, only a column or a child table is missing, and a row that no longer validates stays, stale."""
    store = writer.store
    for page in rechecked_rows(store, schema, *conditions):
        check_stop()
        rows, lost, outcomes = [], [], []
        for entry, job, verdict in page:
            failures.add(job, verdict)
            if isinstance(verdict, Accepted):
                marks = {"_model": entry.model, "_stale": False, "_corrected": bool(job.corrections)}
                rows.append((job, verdict.values, {"_run_id": writer.run_id, "_updated_at": now(), **marks}))
                continue
            if not had_rows:
                lost.append(job.id)
            if entry.state == State.ACCEPTED:
                # With the fields that today's schema lacks, so that undoing the change brings the row back.
                whole = replace(verdict, answer=parse_json(entry.answer))
                outcomes.append(Outcome(job, whole, entry.model, fingerprint=entry.fingerprint))
        if rows:
            writer.results.replace(rows)
            writer.results.mark_missing([job.id for job, _, _ in rows], {})
        writer.results.delete(lost)
        mark_rows_lost(store, lost)
        writer.write(outcomes)


def _report(store: Store, rebuilt: Failures) -> RunStopped | None:
    done = "Would rebuild" if store.is_dry_run else "Rebuilt"
    rows = counted(rebuilt.checked - rebuilt.failed, "row")
    log.info("%s %s of `%s` from stored answers, with no request.", done, rows, store.table)
    if not rebuilt.failed:
        return None
    ended = "would fail the schema and become rejects" if store.is_dry_run else "failed the schema and became rejects"
    summary = f"In the rebuild of `{store.table}`, {rebuilt} {ended}"
    # Said at once, in case the command is cut short.
    log.warning("%s.", summary)
    return RunStopped(
        StopReason.REBUILD_REJECTS,
        f"{summary}. The first is {rebuilt.example.rstrip('.')}.\n"
        "The answers are kept: mend the schema, and the next run turns them into rows again, free. "
        "Or pay to have them redone, with `extract run --retry-rejected`.",
    )


def _forecast(store: Store, schema: Schema, check_stop: Callable[[], None]) -> str:
    """What a rebuild would lose, for the message that advises one."""
    failures, removed = Failures(), set[str]()
    for page in rechecked_rows(store, schema):
        check_stop()
        for entry, job, verdict in page:
            failures.add(job, verdict)
            removed.update(name for name, value in parse_json(entry.answer).items() if value is not None)
    lines = [f"{failures} would fail the schema in that rebuild."]
    if failures.failed:
        lines = [
            f"But {failures} would fail the schema in that rebuild, and become rejects. "
            f"The first is {failures.example.rstrip('.')}. Mend the schema first; `extract schema check` lists them."
        ]
    if removed := removed - {field.name for field in schema.shape.fields} - schema.shape.by_key.keys():
        names = excerpt(", ".join(sorted(removed)), 200)
        lines.append(f"A rebuilt table lacks the values of fields that were removed or renamed: {names}.")
    return "".join(f"\n{line}" for line in lines)


def rechecked_rows(
    store: Store, schema: Schema, *conditions: sa.ColumnElement[bool]
) -> Iterator[list[tuple[Any, Job, Verdict]]]:
    """Pages of the stored rows: each one's ledger entry, its job, and what validation makes of its answer today."""
    for entries in entry_pages(store, HAS_ROW, *conditions):
        jobs = jobs_of(store, entries)
        yield [(entry, job, check_row(schema, entry, job)) for entry, job in zip(entries, jobs, strict=True)]


def check_row(schema: Schema, entry: Any, job: Job) -> Verdict:
    job = replace(job, corrections=refitted_corrections(job.corrections, schema.shape))
    # A row from an older text cannot be held to today's.
    return check_stored(schema, entry.answer, job, same_text=entry.row_hash == entry.text_hash)


def not_revalidated(store: Store, fingerprint: str) -> sa.ColumnElement[bool]:
    """Picks the open rejects that today's schema may judge otherwise. Revalidation leaves those that await a rename."""
    return sa.and_(
        store.ours(rejects),
        rejects.c.status == RejectStatus.OPEN,
        rejects.c.checked_under != fingerprint,
        rejects.c.reason.in_(_OF_THE_SCHEMA),
        rejects.c.answer.is_not(None),
    )


def revalidate_rejects(writer: Writer, versions: Versions, check_stop: Callable[[], None]) -> None:
    """A reject keeps its review key, so a file that is out with a reviewer still imports."""
    store, schema = writer.store, versions.task.schema
    for page in store.pages(rejects.select().where(not_revalidated(store, writer.fingerprint)), rejects.c.number):
        check_stop()
        by_id = {reject.record_id: reject for reject in page if not _awaits_a_rename(reject, versions)}
        for entries in entry_pages(store, ledger.c.record_id.in_(by_id)):
            with store.db.transaction():
                mended = [_revalidated(writer, schema, job, by_id[job.id]) for job in jobs_of(store, entries)]
                writer.write([outcome for outcome in mended if outcome])


def _awaits_a_rename(reject: Any, versions: Versions) -> bool:
    """Its fault may be in a field that has only changed its name, and it would pass by losing that value."""
    gone = versions.awaiting_a_rename(reject.fingerprint)
    faulty = (without_positions(problem.path) for problem in load_problems(reject.problems))
    return any(overlap(path, field) for path in faulty for field in gone)


def _revalidated(writer: Writer, schema: Schema, job: Job, reject: Any) -> Outcome | None:
    faulty = [problem.path for problem in load_problems(reject.problems)]
    job = replace(job, corrections=refitted_corrections(job.corrections, schema.shape))
    verdict = check_stored(schema, reject.answer, job, faulty=faulty)
    if not isinstance(verdict, Rejected):
        return Outcome(job, verdict, reject.model, fingerprint=reject.fingerprint)
    writer.store.db.execute(
        rejects.update()
        .where(writer.store.ours(rejects), rejects.c.number == reject.number)
        .values(reason=verdict.reason, problems=dump_problems(verdict.problems), checked_under=writer.fingerprint)
    )
    return None


def check_stored(
    schema: Schema, stored: str, job: Job, *, same_text: bool = True, faulty: Collection[FieldPath] = ()
) -> Verdict:
    """`faulty` is where the answer was wrong under the schema that it was made for."""
    answer = refitted(parse_json(stored), schema.shape, faulty)
    return schema.check(answer, job.text if same_text else None, job.corrections)
