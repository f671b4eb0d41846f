"""Conditions on the ledger and on rejects that several queries share."""

import sqlalchemy as sa

from extract.store.db.tables import RejectStatus, State, ledger, missing, rejects


def _is_deleted(table: sa.Table) -> sa.Exists:
    its_own = (missing.c.table_name == table.c.table_name, missing.c.record_id == table.c.record_id)
    return sa.exists().where(*its_own, missing.c.is_deleted).correlate(table)


# `on_missing = "delete"` deletes only the row. The entry keeps its answer, for when the record comes back.
IS_DELETED = _is_deleted(ledger)
HAS_ROW = ledger.c.row_hash.is_not(None) & ~IS_DELETED
# A row can be judged only against the text that it was made from, and an open reject is under review already.
HAS_CURRENT_ROW = (ledger.c.state == State.ACCEPTED) & (ledger.c.row_hash == ledger.c.text_hash) & ~IS_DELETED
AWAITS_REVIEW = (rejects.c.status == RejectStatus.OPEN) & ~_is_deleted(rejects)


def is_stale(fingerprint: str) -> sa.ColumnElement[bool]:
    """True of a ledger entry whose row was made from an older text, schema, instructions or examples."""
    entry = ledger.c
    return sa.and_((entry.row_hash != entry.text_hash) | (entry.fingerprint != fingerprint), HAS_ROW)


def count_of(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    """For several counts in one pass. MySQL has no FILTER clause."""
    return sa.func.count(sa.case((sa.and_(*conditions), 1)))
