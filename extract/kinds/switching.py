"""Turning `[kinds]` on for a table that has run without it. Each stored answer becomes its record's first document."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.items import OF_A_ROW, refuse_unless_emptied
from extract.kinds.shelf import as_stored
from extract.planning.dividing import cut_out, page_count
from extract.records import LIST, Input
from extract.store.db import LIVE, OUTDATED, NeverRun, State, Store, ledger, open_store, tables
from extract.store.rows import (
    Filed,
    change_ids,
    entries_where,
    note_rows,
    rows_in,
    save_documents,
    take_numbers,
)

# These are about the source and the runs, and so go to the inbox.
_OF_THE_SOURCE = (
    *(tables.inputs, tables.words, tables.record_files, tables.kept_files, tables.missing),
    *(tables.files, tables.read_files, tables.forgotten, tables.runs),
)
_NOTES_ON_THE_SOURCE = ("compared_to", "readers", "upgrade", "home", "notices")


def inbox_from_a_table(pipeline: Pipeline, stack: ExitStack, *, dry_run: bool) -> Store | None:
    """Before an inbox's first run, open its store with the records of a kind that has run alone, if one has."""
    for kind in pipeline.tables:
        with suppress(NeverRun):
            with open_store(kind, "read") as stored:
                if stored.noted("inbox"):
                    return None
            root = stack.enter_context(open_store(pipeline, "create", dry_run=dry_run))
            _turn_kinds_on(root, root.of(kind, as_stored=True))
            return root
    return None


def _turn_kinds_on(root: Store, kind: Store) -> None:
    refuse_unless_emptied(kind, "[kinds]")
    if kind.needs_adoption:
        from extract.store.adoption import convert_text_decimals

        convert_text_decimals(kind)
    with root.db.transaction():
        notes = {name: kind.noted(name) for name in (*_NOTES_ON_THE_SOURCE, "next_reject")}
        root.add(tables.pipelines, [notes | {"fingerprint": "", "baseline": "[]", "has_items": False}])
        kind.note(**dict.fromkeys((*_NOTES_ON_THE_SOURCE, "synced")), inbox=root.table)
        for shared in _OF_THE_SOURCE:
            kind.update(shared, table_name=root.table)
        kind.update(tables.texts, record_id=tables.texts.c.record_id + "#1")
        # The record "a#1" has to give up its id before the first document of "a" can take it.
        for record_id in sorted(root.values(tables.inputs.c.record_id), key=len, reverse=True):
            _convert(root, kind, record_id)


def _convert(root: Store, kind: Store, record_id: str) -> None:
    """Give a record its entry in the inbox, and make one document of it if a model or a person has given it values."""
    entries = kind.db.execute(ledger.select().where(kind.ours(ledger), ledger.c.record_id == record_id)).all()
    own = next(entry for entry in entries if entry.item in (None, LIST))
    rejects = tables.rejects.c
    its_reject = rejects.row_id == own.row_id, rejects.status.in_(LIVE)
    has_values = bool(
        own.answer
        or entries[1:]
        or kind.count(tables.rejects, *its_reject, rejects.reason.in_(OF_A_ROW), rejects.answer.is_not(None))
        or kind.count(tables.corrections, tables.corrections.c.row_id == own.row_id, tables.corrections.c.current)
    )
    is_divided = has_values and own.state != State.PENDING
    (seq,) = root.values(tables.inputs.c.seq, tables.inputs.c.record_id == record_id)
    line = {"row_id": record_id, "record_id": record_id, "seq": seq, "text_hash": own.text_hash, "run_id": own.run_id}
    root.add(ledger, [line | {"state": State.ACCEPTED.value if is_divided else own.state}])
    if has_values:
        _make_a_document(root, kind, entries, is_divided=is_divided)
        return
    kind.delete(ledger, ledger.c.row_id == own.row_id)
    kind.delete(tables.tasks, tables.tasks.c.row_id == own.row_id)
    kind.update(tables.rejects, rejects.row_id == own.row_id, answer=None)
    for shared in (tables.rejects, tables.attempts):
        kind.update(shared, shared.c.row_id == own.row_id, table_name=root.table, row_id=record_id)


def _make_a_document(root: Store, kind: Store, entries: Sequence[Any], *, is_divided: bool) -> None:
    """Make all of a record its first document. One whose text has changed since its row waits to be divided."""
    own = next(entry for entry in entries if entry.item in (None, LIST))
    (row,) = rows_in(root, entries_where(root, ledger.c.row_id == own.record_id))
    input: Input = row.input
    take_numbers(root, input.id, max(entry.item or 1 for entry in entries))
    filed = Filed(input.id, 1, kind.table, 1, page_count(input), input.hash if is_divided else "", "[]", "")
    save_documents(root, [filed])
    new, notes = as_stored(filed, cut_out(input, 1, filed.last_page))
    if not is_divided:
        new, notes = new._replace(text=input.text), notes | {"cut": None}
    stored = {"record_id": filed.id, "seq": own.seq, "text": new.text, "text_hash": new.text_hash}
    kind.add(tables.inputs, [stored | notes | {"page_bounds": new.page_bounds}])
    note_rows(kind, [own.row_id])
    change_ids(kind, {own.row_id: f"{filed.id}#{LIST}" if kind.has_items else filed.id})
    outdated = {} if is_divided else {"text_hash": OUTDATED}
    kind.update(ledger, ledger.c.record_id == input.id, record_id=filed.id, **outdated)
    theirs = sa.select(tables.missing.c.since, tables.missing.c.is_deleted).where(root.ours(tables.missing))
    for left in root.db.execute(theirs.where(tables.missing.c.record_id == input.id)).mappings():
        kind.add(tables.missing, [{"record_id": filed.id, **left}])
