"""Free work from stored answers: rebuilding a missing table, and revalidating open rejects."""

import logging
import secrets
from collections.abc import Callable, Collection
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, FieldPath, Job, Outcome, Reason, Rejected, Verdict
from extract.schema.base import Schema
from extract.schema.type_graph import TypeNode
from extract.store.evolution import evolve
from extract.store.jobs import entry_pages, jobs_of
from extract.store.ledger import mark_rows_lost
from extract.store.rejects import dump_problems, load_problems
from extract.store.tables import RejectStatus, State, ledger, pipelines, rejects
from extract.store.types import now
from extract.store.writer import Writer
from extract.text import counted, parse_json

log = logging.getLogger("extract")
_OF_THE_SCHEMA = (Reason.INVALID, Reason.VALIDATOR_ERROR, Reason.DATABASE_ERROR)


def prepare_tables(writer: Writer, schema: Schema, check_stop: Callable[[], None] = lambda: None) -> None:
    """Make the tables fit the schema. One transaction, so that a half-rebuilt table never exists."""
    store = writer.store
    with store.db.transaction():
        marked_for = store.db.execute(sa.select(pipelines.c.fingerprint).where(store.ours(pipelines))).scalar()
        if marked_for is None:
            first = {"fingerprint": writer.fingerprint, "next_reject": 1 + secrets.randbelow(900_000)}
            store.db.execute(pipelines.insert().values(table_name=store.table, **first))
        had_rows = store.db.has_table(store.table)
        rebuild = evolve(store, writer.results)
        if rebuild:
            _rebuild(writer, schema, check_stop, had_rows=had_rows)
        if rebuild or marked_for not in (None, writer.fingerprint):
            writer.results.mark_stale(writer.fingerprint)
            store.db.execute(pipelines.update().where(store.ours(pipelines)).values(fingerprint=writer.fingerprint))


def _rebuild(writer: Writer, schema: Schema, check_stop: Callable[[], None], *, had_rows: bool) -> None:
    """With `had_rows`, only a column or a child table is missing, and a row that no longer validates stays, stale."""
    store, rebuilt = writer.store, 0
    for entries in entry_pages(store, ledger.c.row_hash.is_not(None)):
        check_stop()
        rows, lost, outcomes = [], [], []
        for entry, job in zip(entries, jobs_of(store, entries), strict=True):
            # A row from an older text cannot be held to today's.
            verdict = check_stored(schema, entry.answer, job, same_text=entry.row_hash == entry.text_hash)
            if isinstance(verdict, Accepted):
                marks = {"_model": entry.model, "_stale": False, "_corrected": bool(job.corrections)}
                rows.append((job, verdict.values, {"_run_id": writer.run_id, "_updated_at": now(), **marks}))
                continue
            if not had_rows:
                lost.append(job.id)
            if entry.state == State.ACCEPTED:
                outcomes.append(Outcome(job, verdict, entry.model, fingerprint=entry.fingerprint))
        if rows:
            writer.results.replace(rows)
        writer.results.delete(lost)
        mark_rows_lost(store, lost)
        writer.write(outcomes)
        rebuilt += len(rows)
    log.info("Rebuilt %s of `%s` from stored answers, with no request.", counted(rebuilt, "row"), store.table)


def revalidate_rejects(writer: Writer, schema: Schema, check_stop: Callable[[], None]) -> None:
    """A reject keeps its review key, so a file that is out with a reviewer still imports."""
    store = writer.store
    due = (
        store.ours(rejects),
        rejects.c.status == RejectStatus.OPEN,
        rejects.c.checked_under != writer.fingerprint,
        rejects.c.reason.in_(_OF_THE_SCHEMA),
        rejects.c.answer.is_not(None),
    )
    for page in store.pages(rejects.select().where(*due), rejects.c.number):
        check_stop()
        by_id = {reject.record_id: reject for reject in page}
        for entries in entry_pages(store, ledger.c.record_id.in_(by_id)):
            with store.db.transaction():
                mended = [_revalidated(writer, schema, job, by_id[job.id]) for job in jobs_of(store, entries)]
                writer.write([outcome for outcome in mended if outcome])


def _revalidated(writer: Writer, schema: Schema, job: Job, reject: Any) -> Outcome | None:
    faulty = [problem.path for problem in load_problems(reject.problems)]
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
    answer = _refitted(parse_json(stored), schema.shape, (), faulty)
    return schema.check(answer, job.text if same_text else None, job.corrections)


def _refitted(value: Any, node: TypeNode | None, path: FieldPath, faulty: Collection[FieldPath]) -> Any:
    """A field that has since been removed, or added as nullable, is no fault of the answer."""
    if node and node.members and isinstance(value, list):
        return [_refitted(item, node.members.only, (*path, index), faulty) for index, item in enumerate(value)]
    if not (node and isinstance(value, dict)) or node.by_key.keys().isdisjoint(value):
        return value
    is_closed = node.schema.get("additionalProperties") is False
    fitted = {key: member for key, member in value.items() if key in node.by_key or not is_closed}
    for field in node.fields:
        if field.name in fitted:
            fitted[field.name] = _refitted(fitted[field.name], field.union.only, (*path, field.name), faulty)
        elif field.required and field.union.nullable and field.key not in fitted and (*path, field.name) not in faulty:
            fitted[field.name] = None
    return fitted
