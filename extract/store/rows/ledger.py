"""Every change to a record's state. No other module writes to the ledger, except that `forget` erases from it.

new or changed text ─▶ pending ─▶ accepted
                          ▲   └─▶ rejected ─▶ accepted or dismissed, by a reviewer
                          └──────────┘ retry

A reviewer who is offered a row or a dismissed record has the same three choices.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.records import Accepted, Deferred, Outcome, Part, Reason, Rejected
from extract.store.db import WITHDRAWN, State, Store, conversations, inputs, ledger, mark_out_of_sync, missing
from extract.store.tasks import answers, texts
from extract.text import storable

_NO_FAILURES: dict[str, Any] = {"failed_runs": 0, "last_failure": None}
_ACCEPTED, _PENDING = State.ACCEPTED.value, State.PENDING.value
_INSERT_INPUT, _INSERT = inputs.insert(), ledger.insert()
_UPDATE_INPUT = inputs.update().where(
    inputs.c.table_name == sa.bindparam("table"), inputs.c.record_id == sa.bindparam("record")
)
_UPDATE = ledger.update().where(ledger.c.table_name == sa.bindparam("table"), ledger.c.row_id == sa.bindparam("record"))


class NewText(NamedTuple):
    id: str
    text: str
    text_hash: str
    unreadable: str | None


def add(store: Store, records: Sequence[tuple[NewText, Mapping[str, Any]]]) -> None:
    """Store new inputs, each with a pending entry. Each comes with its other columns, as for `change_notes`."""
    if not records:
        return
    lines, entries = [], []
    for seq, (new, notes) in enumerate(records, _next_seq(store)):
        key = {"table_name": store.table, "record_id": new.id, "seq": seq}
        lines.append({**key, **notes, **_content(new)})
        entries.append({**key, "row_id": new.id, **_pending(new)})
    store.db.write_many(_INSERT_INPUT, lines)
    store.db.write_many(_INSERT, entries)


def change_text(store: Store, records: Sequence[NewText], as_their_rows: Collection[str]) -> None:
    """`as_their_rows` are back to the text that their stored row was made from, which costs nothing.

    If a reviewer has asked for that row to be redone, it is pending all the same.
    """
    if as_their_rows:
        theirs = (store.ours(ledger), ledger.c.row_id.in_(as_their_rows))
        retried = sa.select(ledger.c.row_id).where(*theirs, ledger.c.is_retried)
        as_their_rows = {*as_their_rows} - {*store.db.execute(retried).scalars()}
    accepted = {"state": _ACCEPTED}
    change_notes(store, {new.id: _content(new) for new in records})
    _update(store, {new.id: _pending(new) | (accepted if new.id in as_their_rows else {}) for new in records})
    _drop_unfinished_work(store, [new.id for new in records])


def change_notes(store: Store, notes: Mapping[str, Mapping[str, Any]]) -> None:
    """By id, the columns that have no bearing on a record's state: what is kept, and what it was made from."""
    store.db.write_many(_UPDATE_INPUT, [{"table": store.table, "record": id, **values} for id, values in notes.items()])


def remove(store: Store, id: str) -> None:
    """For an entry that only stood for an unreadable file."""
    for table in (inputs, ledger, missing):
        store.db.execute(table.delete().where(store.ours(table), table.c.record_id == id))


def record(store: Store, outcomes: Sequence[Outcome], run_id: str, fingerprint: str) -> None:
    """`fingerprint` is the run's, for the outcomes that have none of their own."""
    accepted, rejected, failed, filled, unfilled = {}, {}, {}, {}, {}
    ended = {"run_id": run_id, "batch": None, "unfilled_under": None, **_NO_FAILURES}
    for outcome in outcomes:
        job, result = outcome.job, outcome.result
        if job.fill and isinstance(result, Accepted):
            filled[job.id] = ended | {"fingerprint": job.fill.fingerprint, "answer": result.stored}
        elif job.fill and isinstance(result, Rejected):
            unfilled[job.id] = ended | {"unfilled_under": fingerprint}
        elif isinstance(result, Accepted):
            accepted[job.id] = {
                **ended,
                "state": _ACCEPTED,
                "parts": _parts(outcome),
                "row_hash": job.text_hash,
                "is_retried": None,
                "fingerprint": outcome.fingerprint or fingerprint,
                "model": outcome.model,
                "answer": result.stored,
            }
        elif isinstance(result, Rejected):
            rejected[job.id] = ended | {"state": State.REJECTED.value, "parts": _parts(outcome)}
        elif result.failure:
            failed[job.id] = {
                "failed_runs": job.failed_runs + result.others_succeeded,
                "last_failure": storable(result.failure),
            }
        elif outcome.answer and getattr(outcome.answer.verdict, "reason", None) is Reason.PROVIDER_ERROR:
            # The next model starts with no failure against it.
            failed[job.id] = _NO_FAILURES
    for changes in (failed, accepted, rejected, filled, unfilled):
        _update(store, changes)
    answers.add(store, [(each.job.id, each.answer) for each in outcomes if each.answer])
    settled = (each.job for each in outcomes if not isinstance(each.result, Deferred))
    _drop_unfinished_work(store, [job.id for job in settled if job.answers or job.is_between_batches])


def mark_pending(store: Store, ids: Sequence[str]) -> None:
    """The models are asked afresh."""
    if not ids:
        return
    _update_where(store, {"state": State.PENDING, "is_retried": True, **_NO_FAILURES}, ledger.c.row_id.in_(ids))
    answers.delete(store, ids)
    texts.drop_those_of(store, ids)
    # An unreadable file is opened again.
    mark_out_of_sync(store)


def mark_withdrawn(store: Store, ids: Sequence[str]) -> None:
    """The models are asked afresh, and until then a row is stale, as if it were made from no text."""
    mark_pending(store, ids)
    _update_where(store, {"row_hash": WITHDRAWN}, ledger.c.row_id.in_(ids), ledger.c.row_hash.is_not(None))


def withdrawn_among(store: Store, ids: Sequence[str]) -> list[str]:
    query = sa.select(ledger.c.row_id).where(store.ours(ledger), ledger.c.row_id.in_(ids))
    return list(store.db.execute(query.where(ledger.c.row_hash == WITHDRAWN)).scalars()) if ids else []


def mark_dismissed(store: Store, ids: Sequence[str]) -> None:
    """Leave these records alone until their texts change. A result that is on its way in a batch is not taken."""
    _update_where(store, {"state": State.DISMISSED, "batch": None}, ledger.c.row_id.in_(ids))
    _drop_unfinished_work(store, ids)


def mark_rows_lost(store: Store, ids: Sequence[str]) -> None:
    _update_where(store, {"row_hash": None}, ledger.c.row_id.in_(ids))


def move_to_batch(store: Store, batch: str | None, *conditions: sa.ColumnElement[bool], **more: Any) -> None:
    """`batch` is an open batch's key, NEXT_BATCH, or None. A record that enters one also needs `is_filling`."""
    _update_where(store, {"batch": batch, **more}, *conditions)


def rewrite_answers(store: Store, by_id: Mapping[str, str]) -> None:
    _update(store, {id: {"answer": answer} for id, answer in by_id.items()})


def relabel(store: Store, old: str, new: str) -> None:
    """The rows of one fingerprint count as made under another."""
    _update_where(store, {"fingerprint": new}, ledger.c.fingerprint == old)
    _update_where(store, {"unfilled_under": new}, ledger.c.unfilled_under == old)


def parts_of(entry: Any) -> list[Part]:
    return [Part(**each) for each in json.loads(entry.parts or "[]")]


def _next_seq(store: Store) -> int:
    return (store.db.execute(sa.select(sa.func.max(ledger.c.seq)).where(store.ours(ledger))).scalar() or 0) + 1


def _content(new: NewText) -> dict[str, Any]:
    return {"text": new.text, "text_hash": new.text_hash, "unreadable": new.unreadable}


def _pending(new: NewText) -> dict[str, Any]:
    return {"text_hash": new.text_hash, "parts": None, "state": _PENDING, "batch": None, **_NO_FAILURES}


def _parts(outcome: Outcome) -> str | None:
    return json.dumps(list(map(asdict, outcome.parts))) if outcome.parts else None


def _drop_unfinished_work(store: Store, ids: Sequence[str]) -> None:
    if ids:
        answers.delete(store, ids)
        store.db.execute(conversations.delete().where(store.ours(conversations), conversations.c.row_id.in_(ids)))


def _update(store: Store, changes: Mapping[str, Mapping[str, Any]]) -> None:
    store.db.write_many(_UPDATE, [{"table": store.table, "record": id, **each} for id, each in changes.items()])


def _update_where(store: Store, values: Mapping[str, Any], *conditions: sa.ColumnElement[bool]) -> None:
    store.db.execute(ledger.update().where(store.ours(ledger), *conditions).values(**values))
