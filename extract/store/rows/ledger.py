"""Every change to a record's state. No other module writes to the ledger, except that `forget` erases from it.

new or changed text ─▶ pending ─▶ accepted
                          ▲   └─▶ rejected ─▶ accepted or dismissed, by a reviewer
                          └──────────┘ retry

A reviewer who is offered a row or a dismissed record has the same three choices.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, cast

import sqlalchemy as sa

from extract.records import LIST, Accepted, Input, Part, Settlement, dump_spans
from extract.store.db import (
    IS_AN_ITEM,
    WITHDRAWN,
    State,
    Store,
    TaskState,
    inputs,
    ledger,
    mark_out_of_sync,
    missing,
    owned,
    row_changes,
    tables,
)
from extract.store.rows.documents import take_numbers
from extract.store.tasks import ask_afresh, cancel_tasks, drop_tasks, rows_with_tasks, texts

_ACCEPTED, _PENDING = State.ACCEPTED.value, State.PENDING.value
_ITEM_ID = re.compile(r"#[0-9]+\Z")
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
    page_bounds: str | None


def own_id(store: Store, record_id: str) -> str:
    """Return the id of a record's own entry. That is the record's id, unless another record's item could have it."""
    return f"{record_id}#{LIST}" if store.has_items and _ITEM_ID.search(record_id) else record_id


def row_ids_of(store: Store, record_ids: Sequence[str]) -> list[str]:
    """Return the ids of all the entries of one page of records."""
    if not store.has_items:
        return list(record_ids)
    return list(store.values(ledger.c.row_id, ledger.c.record_id.in_(record_ids), ledger.c.state != State.GONE))


def add_items(store: Store, input: Input, numbers: Sequence[int]) -> list[str]:
    """Give a record more items, which are pending, and return their ids."""
    shared = {"table_name": store.table, "record_id": input.id, "text_hash": input.hash, "state": _PENDING}
    ids = item_ids(store, input.id, numbers)
    entries = [
        {**shared, "row_id": id, "item": number, "seq": seq}
        for seq, (id, number) in enumerate(zip(ids, numbers, strict=True), _next_seq(store) if numbers else 0)
    ]
    store.db.write_many(_INSERT, entries)
    return ids


def item_ids(store: Store, input_id: str, numbers: Sequence[int]) -> list[str]:
    """Return the ids for new items. A document's first has its id, and the others its record's next numbers."""
    if not store.is_a_kind:
        return [f"{input_id}#{number}" for number in numbers]
    root, record_id = store.holder_of(input_id)
    free = iter(take_numbers(root, record_id, sum(number > 1 for number in numbers)))
    return [f"{record_id}#{next(free)}" if number > 1 else input_id for number in numbers]


def add_list(store: Store, entry: Any, state: str) -> None:
    """Give the record of an entry that has become an item an entry for its list."""
    line = {name: getattr(entry, name) for name in ("table_name", "record_id", "text_hash", "run_id", "parts")}
    own = {"row_id": own_id(store, entry.record_id), "item": LIST, "seq": _next_seq(store), "state": str(state)}
    store.db.write_many(_INSERT, [line | own])


def change_ids(store: Store, new_ids: Mapping[str, str]) -> None:
    """Give rows other ids, in the product's tables and in the result tables that exist."""
    results = [
        sa.table(name, sa.column("_id")).c._id for name in store.values(owned.c.name) if store.db.has_table(name)
    ]
    # The changes that `export --since` lists keep their ids, which is how the old ones are seen to leave.
    shared = [table for table in tables.metadata.tables.values() if "row_id" in table.c and table is not row_changes]
    for column in (*results, *(table.c.row_id for table in shared)) if new_ids else ():
        table = cast(sa.Table, column.table)
        ours = store.ours(table) if column.name == "row_id" else sa.true()
        change = table.update().where(ours, column == sa.bindparam("old")).values({column.name: sa.bindparam("new")})
        store.db.execute(change, [{"old": old, "new": new} for old, new in new_ids.items()])


def record_list(store: Store, id: str, run_id: str, parts: Sequence[Part]) -> None:
    """Note that a record's list is whole. Its entry has no row."""
    update_entries(store, {id: {"state": _ACCEPTED, "run_id": run_id, "parts": _dumped(parts)}})


def _dumped(parts: Sequence[Part]) -> str | None:
    return json.dumps(list(map(asdict, parts))) if parts else None


def add(store: Store, records: Sequence[tuple[NewText, Mapping[str, Any]]]) -> None:
    """Store new inputs, each with a pending entry. Each comes with its other columns, as for `change_notes`."""
    if not records:
        return
    lines, entries, item = [], [], LIST if store.has_items else None
    for seq, (new, notes) in enumerate(records, _next_seq(store)):
        key = {"table_name": store.table, "record_id": new.id, "seq": seq}
        lines.append({**key, **notes, **_content(new)})
        entries.append({**key, "row_id": own_id(store, new.id), "item": item, **_pending(new)})
    store.db.write_many(_INSERT_INPUT, lines)
    store.db.write_many(_INSERT, entries)


def change_text(store: Store, records: Sequence[NewText], as_their_rows: Collection[str]) -> None:
    """Give records new texts, which makes them pending.

    `as_their_rows` are back to their stored row's text. They are accepted for free, unless a reviewer wants a retry.
    """
    as_their_rows = {*as_their_rows} - rows_with_tasks(store, as_their_rows, TaskState.RETRY)
    accepted = {"state": _ACCEPTED}
    change_notes(store, {new.id: _content(new) for new in records})
    changes = {own_id(store, new.id): _pending(new) | (accepted if new.id in as_their_rows else {}) for new in records}
    update_entries(store, changes)
    for new in records if store.has_items else ():
        its_items = (ledger.c.record_id == new.id, IS_AN_ITEM)
        is_out = ledger.c.state.in_((State.DISMISSED, State.GONE))
        state = sa.case((is_out, ledger.c.state), else_=State.UNLISTED.value)
        _update_where(store, {"text_hash": new.text_hash, "state": state}, *its_items)
    cancel_tasks(store, row_ids_of(store, [new.id for new in records]))


def change_notes(store: Store, notes: Mapping[str, Mapping[str, Any]]) -> None:
    """Set, by id, the columns that have no bearing on a record's state: what is kept, and what it was made from."""
    store.db.write_many(_UPDATE_INPUT, [{"table": store.table, "record": id, **values} for id, values in notes.items()])


def remove(store: Store, id: str) -> None:
    """Delete a record that only stood for an unreadable file, with its entry and tasks."""
    drop_tasks(store, [own_id(store, id)], *TaskState)
    for table in (inputs, ledger, missing):
        store.delete(table, table.c.record_id == id)


def record(store: Store, settlements: Sequence[Settlement], run_id: str, fingerprint: str) -> None:
    """Note that rows are accepted or rejected. `fingerprint` stands in where a settlement has none of its own."""
    accepted, rejected = {}, {}
    for settlement in settlements:
        row, verdict = settlement.row, settlement.result
        parts, seen = _dumped(settlement.parts), dump_spans(row.seen)
        if isinstance(verdict, Accepted):
            accepted[row.id] = {
                "state": _ACCEPTED,
                "run_id": run_id,
                "parts": parts,
                "seen": seen,
                "row_hash": row.input.hash,
                "fingerprint": settlement.fingerprint or fingerprint,
                "model": settlement.model,
                "answer": verdict.stored,
            }
        else:
            rejected[row.id] = {"state": State.REJECTED.value, "run_id": run_id, "parts": parts, "seen": seen}
    update_entries(store, accepted)
    update_entries(store, rejected)


def mark_pending(store: Store, ids: Sequence[str]) -> None:
    """Have the models asked afresh for these rows."""
    if not ids:
        return
    _update_where(store, {"state": State.PENDING}, ledger.c.row_id.in_(ids))
    ask_afresh(store, ids)
    texts.drop_those_of(store, ids)
    # An unreadable file is opened again.
    mark_out_of_sync(store)


def mark_withdrawn(store: Store, ids: Sequence[str]) -> None:
    """Have the models asked afresh. Until then a row is stale, as if it were made from no text."""
    mark_pending(store, ids)
    _update_where(store, {"row_hash": WITHDRAWN}, ledger.c.row_id.in_(ids), ledger.c.row_hash.is_not(None))


def withdrawn_among(store: Store, ids: Sequence[str]) -> list[str]:
    return list(store.values(ledger.c.row_id, ledger.c.row_id.in_(ids), ledger.c.row_hash == WITHDRAWN)) if ids else []


def mark_dismissed(store: Store, ids: Sequence[str]) -> None:
    """Leave these records alone until their texts change. An answer that is on its way is not taken."""
    _update_where(store, {"state": State.DISMISSED}, ledger.c.row_id.in_(ids))
    cancel_tasks(store, ids)


def mark_rows_lost(store: Store, ids: Sequence[str]) -> None:
    _update_where(store, {"row_hash": None}, ledger.c.row_id.in_(ids))


def rewrite_answers(store: Store, by_id: Mapping[str, str]) -> None:
    update_entries(store, {id: {"answer": answer} for id, answer in by_id.items()})


def relabel(store: Store, old: str, new: str) -> None:
    """Have the rows of one fingerprint count as made under another."""
    _update_where(store, {"fingerprint": new}, ledger.c.fingerprint == old)


def parts_of(entry: Any) -> list[Part]:
    return [Part(**part) for part in json.loads(entry.parts or "[]")]


def _next_seq(store: Store) -> int:
    return (store.db.execute(sa.select(sa.func.max(ledger.c.seq)).where(store.ours(ledger))).scalar() or 0) + 1


def _content(new: NewText) -> dict[str, Any]:
    return {"text": new.text, "text_hash": new.text_hash, "unreadable": new.unreadable, "page_bounds": new.page_bounds}


def _pending(new: NewText) -> dict[str, Any]:
    return {"text_hash": new.text_hash, "parts": None, "state": _PENDING}


def update_entries(store: Store, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Set columns of the ledger, by row id. Each row has to come with the same ones."""
    store.db.write_many(_UPDATE, [{"table": store.table, "record": id, **values} for id, values in changes.items()])


def _update_where(store: Store, values: Mapping[str, Any], *conditions: sa.ColumnElement[bool]) -> None:
    store.db.execute(ledger.update().where(store.ours(ledger), *conditions).values(**values))
