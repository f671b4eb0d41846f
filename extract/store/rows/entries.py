"""Reading the ledger's entries, and making rows of them, with their inputs and corrections."""

import json
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.records import Input, Row
from extract.store.db import ITS_INPUT, LIVE, Store, chunks, chunks_of_text, corrections, inputs, ledger, tables
from extract.store.rows.corrections import by_path, stored_for
from extract.text import digest, printable

# An entry is a line of the ledger, with the columns of its input.
ENTRIES = sa.select(ledger, *(column for column in inputs.c if column.name not in ledger.c)).join(inputs, ITS_INPUT)
_COLUMNS = ENTRIES.selected_columns.keys()


def rows_in(store: Store, entries: Sequence[Any]) -> list[Row]:
    """Return the rows for one page of entries."""
    # They are made dicts, since a result's attributes are slow to read.
    entries = [dict(zip(_COLUMNS, entry, strict=True)) for entry in entries]
    # Only a row that some run has settled can have a reject or a correction.
    settled = [entry["row_id"] for entry in entries if entry["run_id"]]
    reject = tables.rejects.c
    under_review = set(store.values(reject.row_id, reject.row_id.in_(settled), reject.status.in_(LIVE)))
    made = stored_for(store, settled, corrections.c.current)
    rows = []
    for entry in entries:
        keep = {} if entry["keep"] == "{}" else json.loads(entry["keep"])
        stored = Input(entry["record_id"], entry["text"], entry["text_hash"], keep, entry["page_bounds"])
        row = Row(entry["row_id"], stored)
        row.is_stored, row.is_under_review = entry["row_hash"] is not None, row.id in under_review
        if corrected := made.get(row.id):
            row.corrections = by_path(corrected)
            row.corrections_outdated = any(correction.text_hash != row.input.hash for correction in corrected)
        rows.append(row)
    return rows


def entry_pages(store: Store, *conditions: sa.ColumnElement[bool]) -> Iterator[list[Any]]:
    """Yield entries in order of arrival, a bounded amount of text at a time."""
    index = sa.select(ledger.c.seq, sa.func.length(inputs.c.text).label("length")).join(inputs, ITS_INPUT)
    index = index.where(store.ours(ledger), *conditions)
    for page in store.pages(index, ledger.c.seq):
        for chunk in chunks_of_text(page, attrgetter("length")):
            chosen = ledger.c.seq.in_([row.seq for row in chunk])
            yield list(store.db.execute(ENTRIES.where(store.ours(ledger), chosen).order_by(ledger.c.seq)))


def entries_by_id(store: Store, ids: Sequence[str]) -> dict[str, Any]:
    queries = (ENTRIES.where(store.ours(ledger), ledger.c.row_id.in_(chunk)) for chunk in chunks(ids))
    return {entry.row_id: entry for query in queries for entry in store.db.execute(query)}


def require_known(store: Store, ids: Sequence[str]) -> dict[str, Any]:
    entries = entries_by_id(store, ids)
    if unknown := [id for id in ids if id not in entries]:
        if erased := sorted(forgotten_among(store, unknown)):
            names = printable(", ".join(erased[:10]))
            raise ConfigError(f"`extract forget` erased {names} for good. To extract such a text, give it a new id.")
        some = store.db.execute(sa.select(ledger.c.row_id).where(store.ours(ledger)).limit(3)).scalars().all()
        hint = f"Ids are text, and look like: {', '.join(some)}" if some else "It holds no records"
        raise ConfigError(printable(f"`{store.table}` has no record with the id {', '.join(unknown[:10])}. {hint}."))
    return entries


def forgotten_among(store: Store, ids: Iterable[str]) -> set[str]:
    id_hash, found = tables.forgotten.c.id_hash, set[str]()
    for chunk in chunks(ids):
        by_hash = {digest(id): id for id in chunk}
        found.update(by_hash[barred] for barred in store.values(id_hash, id_hash.in_(by_hash)))
    return found
