"""Noting what `export --since` cannot tell from `_updated_at`: rows that left, and rows that changed in place.

Each function is called in the transaction that makes the change. Only a row's latest change is kept.
"""

from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256

import sqlalchemy as sa

from extract.store.db import Store, ledger, now, row_changes

_EVERY_ROW = ""


def id_sha256(id: str) -> str:
    return sha256(id.encode()).hexdigest()


def note_rows(store: Store, ids: Sequence[str], *, keeps_ids: bool = True) -> None:
    """Note a change to those of one page of records that have ever had a row. `forget` keeps only the ids' hashes."""
    had_rows = (ledger.c.row_id.in_(ids), ledger.c.fingerprint.is_not(None))
    found = store.values(ledger.c.row_id, *had_rows) if ids else ()
    _note(store, {id_sha256(id): id if keeps_ids else None for id in found})


def note_every_row(store: Store) -> None:
    _note(store, {_EVERY_ROW: None})


def has_every_row_changed(store: Store, since: datetime) -> bool:
    return store.count(row_changes, row_changes.c.id_sha256 == _EVERY_ROW, row_changes.c.changed_at >= since) > 0


def noted_since(store: Store, since: datetime | None) -> sa.ColumnElement[bool]:
    """Return the condition that an entry is of a single row that has changed or left since then, or ever."""
    is_later = row_changes.c.changed_at >= since if since else sa.true()
    return store.ours(row_changes) & (row_changes.c.id_sha256 != _EVERY_ROW) & is_later


def _note(store: Store, ids_by_hash: dict[str, str | None]) -> None:
    shared = {"table_name": store.table, "changed_at": now()}
    entries = [{**shared, "id_sha256": id_hash, "row_id": id} for id_hash, id in ids_by_hash.items()]
    store.db.write_many(store.db.upsert(row_changes), entries)
