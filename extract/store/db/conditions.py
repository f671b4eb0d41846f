"""Conditions on the ledger and on rejects that several queries share."""

import sqlalchemy as sa

from extract.records import LIST
from extract.store.db.tables import How, RejectStatus, State, inputs, ledger, missing, rejects, ties


def _is_deleted(entries: sa.FromClause) -> sa.ColumnElement[bool]:
    is_its_own = (missing.c.table_name == entries.c.table_name) & (missing.c.record_id == entries.c.record_id)
    return is_its_own & missing.c.is_deleted


_ENTRY = ledger.alias("its_entry")
_REJECTS_ENTRY = (_ENTRY.c.table_name == rejects.c.table_name) & (_ENTRY.c.row_id == rejects.c.row_id)

# A record has one entry of its own: its row, or under `many` its list.
IS_AN_ITEM = sa.func.coalesce(ledger.c.item, LIST) != LIST
# The `raw_text` of a document or a mail has a colon after the hash of its bytes, and that of a table's row has none.
IS_A_DOCUMENT = inputs.c.raw_text.like("%:%")
# Joins a ledger entry to its input.
ITS_INPUT = (inputs.c.table_name == ledger.c.table_name) & (inputs.c.record_id == ledger.c.record_id)
# `on_missing = "delete"` deletes only the row. The entry keeps its answer, for when the record comes back.
IS_DELETED = sa.exists().where(_is_deleted(ledger)).correlate(ledger)
HAS_ROW = ledger.c.row_hash.is_not(None) & ~IS_DELETED
# A row can be judged only against the text that it was made from, and an open reject is under review already.
HAS_CURRENT_ROW = (ledger.c.state == State.ACCEPTED) & (ledger.c.row_hash == ledger.c.text_hash) & ~IS_DELETED
AWAITS_REVIEW = (rejects.c.status == RejectStatus.OPEN) & ~sa.exists().where(
    _REJECTS_ENTRY, _is_deleted(_ENTRY)
).correlate(rejects)


def has_a_tie(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """Return the condition that an entry has a value in a matched field, whose tie meets these conditions."""
    its_own = (ties.c.table_name == ledger.c.table_name) & (ties.c.row_id == ledger.c.row_id)
    return sa.exists().where(its_own, *conditions).correlate(ledger)


# An accepted answer stays out of the table until its values are matched.
IS_HELD = (ledger.c.state == State.ACCEPTED) & ledger.c.row_hash.is_(None) & ledger.c.answer.is_not(None)
_IS_A_SETTLED_ROW = ledger.c.state.not_in((State.PENDING, State.UNLISTED)) & ledger.c.row_hash.is_not(None)
AWAITS_A_MATCH = (IS_HELD | (_IS_A_SETTLED_ROW & has_a_tie(ties.c.how == How.WAITING))) & ~IS_DELETED
IS_UNMATCHED = HAS_ROW & has_a_tie(ties.c.how == How.NONE)


def is_stale(fingerprint: str) -> sa.ColumnElement[bool]:
    """Return the condition that an entry's row was made from another text, schema, instructions or examples."""
    entry = ledger.c
    return sa.and_((entry.row_hash != entry.text_hash) | (entry.fingerprint != fingerprint), HAS_ROW)


def count_of(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    """Count the rows that meet these conditions, so that one pass gives several counts. MySQL has no FILTER."""
    return sa.func.count(sa.case((sa.and_(*conditions), 1)))
