"""Erasing records from every table, and knowing which were."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import sqlalchemy as sa

from extract.config.database import cause_of
from extract.errors import ConfigError
from extract.store.db import Store, Unfinished, chunks, has_a_tie, mark_out_of_sync, tables
from extract.store.inputs.kept_files import drop_files_of_no_record
from extract.store.inputs.known_files import drop_from_known_files
from extract.store.inputs.remains import Traces, inputs_of, keep_traces
from extract.store.rows import erase_unused_questions, forgotten_among, note_edit, note_rows, own_id, question_store
from extract.store.schemas import make_moves
from extract.store.tasks import has_task, texts
from extract.text import counted, digest, printable

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Erasure:
    deleted: set[str]
    forgotten_before: set[str]
    # False while another program keeps the database from overwriting what was deleted.
    is_flushed: bool
    # Why the database could not be written anew, if so.
    compacting_error: str | None


def forget(store: Store, ids: Sequence[str], traces: Mapping[str, Traces]) -> Erasure:
    """Erase these ids, and bar them from later runs. `traces` are kept, to find what remains elsewhere."""
    db, known, inputs = store.db, set[str](), tables.inputs
    forgotten_before, kinds = forgotten_among(store, ids), store.kinds()
    for own in (store, *kinds):
        _refuse_rows(own, ids)
        # A change that was cut short may have left a table under another name than the register's.
        make_moves(own, Unfinished.load(own))
    submitted = {id for own in (store, *kinds) for id in _in_open_batches(own)}.intersection(ids)
    with db.transaction():
        for kind in kinds:
            _erase(kind, [*inputs_of(kind, ids), *_from_before_kinds(kind, ids)])
        for chunk in chunks(ids):
            of_files = sa.select(*(column for column in inputs.c if column.name != "text")).where(store.ours(inputs))
            stored = {line.record_id: line for line in db.execute(of_files.where(inputs.c.record_id.in_(chunk)))}
            known.update(stored)
            _bar(store, chunk, stored)
        _erase(store, ids)
        drop_files_of_no_record(store)
        keep_traces(store, traces)
        drop_from_known_files(store, set(ids))
        mark_out_of_sync(store)
    if submitted:
        log.warning(
            "The provider still has the text of %s, in an open batch. The --batch call that collects it deletes that.",
            counted(len(submitted), "record"),
        )
    compacting_error = None
    try:
        if known or forgotten_before:
            db.dialect.compact(db.connection)
    except sa.exc.DBAPIError as error:
        compacting_error = cause_of(error)
    return Erasure(known, forgotten_before, db.dialect.flush_erased(db.connection), compacting_error)


def _refuse_rows(store: Store, ids: Sequence[str]) -> None:
    """Refuse the id of a document, or of one row under `many`. Its record's text holds it, and would bring it back."""
    ledger, inputs, root = tables.ledger, tables.inputs, store.root
    for chunk in chunks(ids):
        records = root.values(inputs.c.record_id, inputs.c.record_id.in_(chunk))
        for id in [id for id in chunk if id not in records] if store.has_items or store.is_a_kind else ():
            is_named = ledger.c.row_id.in_([id, own_id(store, id)])
            if found := store.db.execute(store.records_where(is_named)).scalar():
                row, record, what = printable(id), printable(found), "row" if store.has_a_table else "document"
                dismissing = " To take only this row out, dismiss it in a review." * store.has_a_table
                raise ConfigError(
                    f"{row} is one {what} of the record {record}, whose text would still hold it. "
                    f"Forget {record}, which erases all its {what}s.{dismissing}"
                )


def _in_open_batches(store: Store) -> Iterable[str]:
    """Return the records of which a text, or a value that is to be matched, is with the provider."""
    tasks, sent = tables.tasks, tables.TaskState.SENT
    questions = sa.select(tasks.c.row_id).where(question_store(store).ours(tasks), tasks.c.state == sent)
    is_sent = has_task(sent) | has_a_tie(tables.ties.c.question.in_(questions))
    return store.db.execute(store.records_where(is_sent)).scalars().all()


def _from_before_kinds(kind: Store, ids: Sequence[str]) -> Iterator[str]:
    """Yield the ids under which a table may have something of these records from before it was a kind's."""
    ledger = tables.ledger.c
    for chunk in chunks(chain(ids, (f"{id}#1" for id in ids))):
        in_use = (kind.values(column, column.in_(chunk)) for column in (ledger.row_id, ledger.record_id))
        yield from set(chunk).difference(*in_use)


def _erase(store: Store, ids: Sequence[str]) -> None:
    """Delete all that one store has of these inputs."""
    db, ledger = store.db, tables.ledger
    # From the register and not the schema, which no longer knows the child table of a removed field.
    # The result table comes last, since a user may have given the others a foreign key to it.
    names = sorted(store.values(tables.owned.c.name), key=store.table.__eq__)
    results = [sa.table(name, sa.column("_id")) for name in names if db.has_table(name)]
    had_any = False
    for chunk in chunks(ids):
        stored = set(store.values(tables.inputs.c.record_id, tables.inputs.c.record_id.in_(chunk)))
        had_any |= bool(stored)
        # An id that the ledger lacks may still have a row, as after a restore of the product's tables alone.
        for row_ids in chunks({*chunk} - stored | {*store.values(ledger.c.row_id, ledger.c.record_id.in_(chunk))}):
            texts.drop_those_of(store, row_ids)
            # `export --since` may still have to tell of an id that left earlier.
            store.update(tables.row_changes, tables.row_changes.c.row_id.in_(row_ids), row_id=None)
            note_rows(store, row_ids, keeps_ids=False)
            for result in results:
                db.execute(result.delete().where(result.c._id.in_(row_ids)))
            _delete_by(store, "row_id", row_ids)
        _delete_by(store, "record_id", chunk)
    if had_any:
        erase_unused_questions(store)
        note_edit(store)


def _delete_by(store: Store, column: str, ids: Sequence[str]) -> None:
    """Delete these ids' lines from each of the product's tables that has this column."""
    for shared in tables.metadata.tables.values():
        if column in shared.c:
            store.db.execute(shared.delete().where(store.ours(shared), shared.c[column].in_(ids)))


def _bar(store: Store, ids: Sequence[str], entries: dict[str, Any]) -> None:
    """Note the hashes of the ids, and of each document's bytes and file, which may have another name by now."""
    barred, now = tables.forgotten, time.time()
    rows: dict[str, dict[str, Any]] = {}
    for id in ids:
        row = rows[digest(id)] = {}
        if (entry := entries.get(id)) is None:
            continue
        if entry.file is None or entry.raw_text is None:
            row["file_unknown_at"] = now
            continue
        content = entry.raw_text.partition(":")[0] or None
        row["content"] = content
        if content and entry.file == digest(entry.file_name or id):
            # In a mirror, a name that comes back is the same record, whatever its bytes.
            row["file"] = None if entry.file_has_left and store.on_missing == "keep" else entry.file
        else:
            # No run can see this file leave, or tell it from the next of its name, so its path is barred for good.
            rows.setdefault(entry.file, {})
    there = sa.select(barred.c.id_hash).where(store.ours(barred), barred.c.id_hash.in_(rows))
    if new := rows.keys() - set(store.db.execute(there).scalars()):
        empty = {"table_name": store.table, "file_unknown_at": None, "content": None, "file": None}
        store.db.execute(barred.insert(), [empty | {"id_hash": id_hash} | rows[id_hash] for id_hash in new])
