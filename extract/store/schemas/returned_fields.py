"""Giving a field that is put back into the schema its stored values again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from extract.records import (
    Accepted,
    FieldPath,
    JsonObject,
    Rejected,
    Row,
    Settlement,
    Verdict,
    is_within,
    overlap,
    without_positions,
)
from extract.schema.validation import Schema
from extract.schema.versions import SchemaVersion
from extract.store.db import tables
from extract.store.rows import Writer, path_of
from extract.store.schemas.recheck import rechecked_rows


def restore_fields(writer: Writer, schema: Schema, added: Collection[FieldPath]) -> None:
    """Store these fields again in the rows that were made or corrected with them, and that hold nothing there.

    A row that was stored while a field was out of the schema lacks its value, and no fill would ask for it.
    """
    store, versions = writer.store, tables.versions
    for stored in store.db.execute(versions.select().where(store.ours(versions))).all():
        known = SchemaVersion.load(stored.version).fields
        if not (fields := [path for path in added if path in known]):
            continue
        for page in rechecked_rows(store, schema, tables.ledger.c.fingerprint == stored.fingerprint):
            _restore(writer, fields, page)
    # A reviewer can fill in a field that was added after the answer was made.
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
        held = [without_positions(path) for path, value in rows.get(row.id, {}).items() if value is not None]
        empty = tuple(field for field in fields if not any(is_within(path, [field]) for path in held))
        if empty and isinstance(verdict, Accepted):
            alike[empty][row.id] = verdict.values
        elif isinstance(verdict, Rejected) and _would_pass_for_fresh(entry, verdict, empty, writer.fingerprint):
            failed.append(Settlement(row, verdict, entry.model, fingerprint=entry.fingerprint))
    for empty, values in alike.items():
        writer.results.update(values, empty, {})
    if failed:
        writer.store.db.write_unless_refused([settlement.row.id for settlement in failed], writer.delete_rows)
        writer.write(failed)


def _would_pass_for_fresh(entry: Any, verdict: Rejected, empty: Sequence[FieldPath], fingerprint: str) -> bool:
    """True of a row that was a reject until its faulty field was removed."""
    is_fresh = entry.state == tables.State.ACCEPTED and entry.fingerprint == fingerprint
    return is_fresh and any(is_within(without_positions(problem.path), empty) for problem in verdict.problems)
