"""Making the result tables fit the schema, and rebuilding their rows from stored answers, with no request."""

import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from extract import records
from extract.errors import ColumnConflictError, RunStopped, SchemaError, StopReason
from extract.records import Accepted, FieldPath, JsonObject, Rejected, Row, Settlement, Verdict, is_within, overlap
from extract.schema.validation import Schema
from extract.schema.versions import SchemaVersion
from extract.store.db import State, Store, Unfinished, now, pipelines, tables
from extract.store.rows import (
    Writer,
    empty_evidence,
    make_changes,
    mark_rows_lost,
    note_every_row,
    path_of,
    plan_change,
    refused_row,
    register_additions,
)
from extract.store.schemas.recheck import describe_failure, rechecked_rows
from extract.store.schemas.renamed_tables import follow_rename, make_moves
from extract.store.schemas.versions import shape_of, stored_shape
from extract.store.tasks import texts
from extract.text import counted, excerpt, parse_json
from extract.wording import command_note, flag, setting

log = logging.getLogger("extract")


@dataclass
class Failures:
    """How many of the stored rows' answers fail validation, with the first as an example."""

    checked: int = 0
    failed: int = 0
    example: str = ""

    def add(self, row: Row, verdict: Verdict) -> None:
        self.checked += 1
        if isinstance(verdict, Rejected):
            self.failed += 1
            self.example = self.example or describe_failure(row.id, verdict)

    def __str__(self) -> str:
        return f"{self.failed:,} of {counted(self.checked, 'stored answer')}"


def prepare_tables(
    writer: Writer, schema: Schema, check_stop: Callable[[], None] = lambda: None, *, rematches: bool = True
) -> RunStopped | None:
    """Make the tables fit the schema, and find the evidence that stored rows lack.

    Return how the command has to end, if a rebuild turned rows into rejects. Without `rematches`, it is for the caller
    to have the writer's matcher follow the master tables.
    """
    if not writer.store.has_a_table:
        if not writer.store.count(pipelines):
            _register(writer)
        return None
    if writer.matcher is None and (writer.store.match or writer.store.noted("matches")):
        from extract.matching import Matcher

        writer.matcher = Matcher(writer, schema)
    try:
        failed_rebuild = _fit_tables(writer, schema, check_stop)
    except ColumnConflictError as conflict:
        raise SchemaError(f"{conflict}{_forecast(writer.store, schema, check_stop)}") from None
    if writer.evidence:
        writer.evidence.fill(check_stop)
    if writer.matcher and rematches:
        writer.matcher.follow(check_stop)
    return failed_rebuild


def finish_changes(store: Store) -> Unfinished:
    """Bring the tables and their register in line, if a change to them was cut short. Returns what is left of it."""
    unfinished = Unfinished.load(store)
    register_additions(store, unfinished)
    make_moves(store, unfinished)
    return unfinished


def _fit_tables(writer: Writer, schema: Schema, check_stop: Callable[[], None]) -> RunStopped | None:
    store = writer.store
    _check_the_form_of_the_rows(store)
    with store.db.changing_tables():
        unfinished = finish_changes(store)
        changes = [plan_change(store, table) for table in writer.results.all]
        if any(change.was_lost for change in changes):
            unfinished.rebuild_had_rows = not changes[0].is_new and unfinished.rebuild_had_rows is not False
        changes += [writer.evidence.plan_change()] if writer.evidence else []
        if not store.count(pipelines):
            _register(writer)
        if any(change.new_columns for change in changes):
            # First, since MySQL commits each change to a table by itself.
            note_every_row(store)
        make_changes(store, changes, unfinished)
        with store.db.step():
            rebuilt = _fit_rows(writer, schema, unfinished, check_stop)
    return _report(store, rebuilt) if rebuilt else None


def _register(writer: Writer) -> None:
    store = writer.store
    first = {"fingerprint": writer.fingerprint, "next_reject": 1 + secrets.randbelow(900_000), "baseline": "[]"}
    store.add(
        pipelines, [first | {"has_items": store.has_items, "inbox": store.root_table if store.is_a_kind else None}]
    )


def _check_the_form_of_the_rows(store: Store) -> None:
    """Refuse a pipeline whose `many` is not what its rows were stored under."""
    if store.is_a_kind and store.count(pipelines) and not store.noted("inbox"):
        raise SchemaError(
            f"`{store.table}` has the records of a pipeline without [kinds]. An inbox takes over one such table, "
            "in its first run. Give this kind another name."
        )
    if bool(store.noted("has_items")) == store.has_items or not store.count(pipelines):
        return
    if store.has_items:
        raise SchemaError(f"`{store.table}` has not been run since {setting('many')} was turned on. Run it first.")
    raise SchemaError(
        f"`{store.table}` was made with {setting('many')}, so a record may have several rows there. "
        f"Turn that on again, or set {setting('table')} to a new name."
    )


def _fit_rows(
    writer: Writer, schema: Schema, unfinished: Unfinished, check_stop: Callable[[], None]
) -> Failures | None:
    store, rebuilt = writer.store, None
    marked_for, had_evidence = store.noted("fingerprint"), store.noted("evidence")
    if unfinished.rebuild_had_rows is not None:
        rebuilt = Failures()
        rebuild_rows(writer, schema, rebuilt, had_rows=unfinished.rebuild_had_rows, check_stop=check_stop)
    if unfinished.rename:
        follow_rename(writer, schema, unfinished)
    if rows_changed := bool(rebuilt or unfinished.rename):
        Unfinished().save(store)
    if (shape := shape_of(schema.layout, writer.results.keep)) != (before := stored_shape(store)):
        shape.save(store)
        if before:
            note_every_row(store)
        if before and not rows_changed:
            _restore_fields(writer, schema, sorted(shape.fields - before.fields))
    if rows_changed or marked_for != writer.fingerprint:
        writer.results.mark_all_stale(writer.fingerprint)
    if rebuilt or marked_for != writer.fingerprint:
        texts.drop_outdated(store, writer.fingerprint)
    if writer.evidence:
        writer.evidence.prepare(rows_changed=rows_changed)
    elif had_evidence:
        empty_evidence(store)
    return rebuilt


def rebuild_rows(
    writer: Writer,
    schema: Schema,
    failures: Failures,
    *conditions: sa.ColumnElement[bool],
    had_rows: bool,
    check_stop: Callable[[], None] = lambda: None,
) -> None:
    """Write rows anew from their stored answers, and make rejects of those that fail.

    With `had_rows`, only a column or a child table is missing, and a row that no longer validates stays, stale.
    """
    store = writer.store
    for page in rechecked_rows(store, schema, *conditions):
        check_stop()
        valid = [(entry, row, verdict) for entry, row, verdict in page if isinstance(verdict, Accepted)]
        refusals = store.db.write_unless_refused(valid, partial(_replace_rows, writer)) if valid else []
        refused = {row.id: refused_row(cause, verdict) for (_, row, verdict), cause in refusals}
        lost, settlements = [], []
        for entry, row, checked in page:
            verdict = refused.get(row.id, checked)
            # A pending record is about to get a new answer.
            if isinstance(verdict, Accepted) or entry.state != State.PENDING:
                failures.add(row, verdict)
            if isinstance(verdict, Accepted):
                continue
            if not had_rows:
                lost.append(row.id)
            if entry.state == State.ACCEPTED:
                # With the fields that today's schema lacks, so that undoing the change brings the row back.
                whole = replace(verdict, answer=parse_json(entry.answer))
                settlements.append(Settlement(row, whole, entry.model, fingerprint=entry.fingerprint))
        writer.results.delete(lost)
        mark_rows_lost(store, lost)
        writer.write(settlements)
        writer.rematch([row.id for _, row, _ in valid])


def _replace_rows(writer: Writer, valid: list[tuple[Any, Row, Accepted]]) -> None:
    shared = {"_run_id": writer.run_id, "_updated_at": now(), "_stale": False}
    writer.results.replace(
        [
            (row, verdict.values, {**shared, "_model": entry.model, "_corrected": bool(row.corrections)})
            for entry, row, verdict in valid
        ]
    )
    writer.results.mark_missing([row.id for _, row, _ in valid], {})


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
        f"Or pay to have them redone, with `{flag('--retry-rejected', with_command=True)}`.",
    )


def _forecast(store: Store, schema: Schema, check_stop: Callable[[], None]) -> str:
    """Return what a rebuild would lose, for the message that advises one."""
    failures, removed = Failures(), set[str]()
    for page in rechecked_rows(store, schema):
        check_stop()
        for entry, row, verdict in page:
            failures.add(row, verdict)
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
    return "".join(f"\n{line}" for line in lines) + (command_note() if failures.failed else "")


def _restore_fields(writer: Writer, schema: Schema, added: Collection[FieldPath]) -> None:
    """Store fields that are back in the schema in the rows that were made or corrected with them, and lack them.

    A row that was stored while a field was out of the schema lacks its value, and no run would ask for it.
    """
    store, versions = writer.store, tables.versions
    for stored in store.db.execute(versions.select().where(store.ours(versions))).all():
        known = SchemaVersion.load(stored.version).fields
        if not (fields := [path for path in added if path in known]):
            continue
        for page in rechecked_rows(store, schema, tables.ledger.c.fingerprint == stored.fingerprint):
            _restore(writer, fields, page)
    # A reviewer can set a field that was added after the answer was made.
    made, entry = tables.corrections.c, tables.ledger.c
    current = (store.ours(tables.corrections), made.current)
    corrected = store.db.execute(sa.select(made.path).where(*current).distinct()).all()
    for correction in corrected:
        if fields := [path for path in added if overlap(path, path_of(correction))]:
            its_own = (made.row_id == entry.row_id, made.text_hash == entry.row_hash)
            has_one = sa.exists().where(*current, *its_own, made.path == correction.path)
            for page in rechecked_rows(store, schema, has_one):
                _restore(writer, fields, page)


def _restore(writer: Writer, fields: Sequence[FieldPath], page: Sequence[tuple[Any, Row, Verdict]]) -> None:
    rows = writer.results.values_of([row.id for _, row, _ in page])
    alike = defaultdict[tuple[FieldPath, ...], dict[str, JsonObject]](dict)
    failed: list[Settlement] = []
    for entry, row, verdict in page:
        held = [records.without_positions(path) for path, value in rows.get(row.id, {}).items() if value is not None]
        empty = tuple(field for field in fields if not any(is_within(path, [field]) for path in held))
        if empty and isinstance(verdict, Accepted):
            alike[empty][row.id] = verdict.values
        elif isinstance(verdict, Rejected) and _would_pass_for_fresh(entry, verdict, empty, writer.fingerprint):
            failed.append(Settlement(row, verdict, entry.model, fingerprint=entry.fingerprint))
    for empty, values in alike.items():
        writer.results.update(values, empty, {})
        writer.rematch(list(values))
    if failed:
        writer.store.db.write_unless_refused([settlement.row.id for settlement in failed], writer.delete_rows)
        writer.write(failed)


def _would_pass_for_fresh(entry: Any, verdict: Rejected, empty: Sequence[FieldPath], fingerprint: str) -> bool:
    """Return whether a row was a reject until its faulty field was removed, and now has today's fingerprint."""
    is_fresh = entry.state == tables.State.ACCEPTED and entry.fingerprint == fingerprint
    return is_fresh and any(is_within(records.without_positions(problem.path), empty) for problem in verdict.problems)
