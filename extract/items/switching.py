"""Turning `many` on for a pipeline that has run without it. Each stored answer becomes its record's first item."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.items.places import places_of
from extract.records import LIST, Input, Reason
from extract.schema.asking import ITEMS, Brief
from extract.store.db import LIVE, State, Store, TaskState, corrections, ledger, rejects, tables, tasks, texts
from extract.store.rows import add_list, change_ids, entries_by_id, item_ids, note_rows, own_id, update_entries
from extract.text import parse_json
from extract.wording import setting

# A reject for one of these is about a row's values. Any other is about its record's text, and stays with the list.
OF_A_ROW = (
    *(Reason.INVALID, Reason.VALIDATOR_ERROR, Reason.DATABASE_ERROR, Reason.TEXT_CHANGED, Reason.UNMATCHED),
    *(Reason.REQUESTED, Reason.DOUBTFUL, Reason.SAMPLED),
)


def turn_many_on(store: Store, brief: Brief) -> None:
    """Give a pipeline's stored answers the form that they have under `many`, unless they have it. It sends nothing."""
    if store.noted("has_items") or not store.count(tables.pipelines):
        return
    refuse_unless_emptied(store, setting("many"))
    with store.db.transaction():
        store.delete(tasks)
        has_passed = texts.c.reason.is_(None) & (texts.c.row_key == "")
        store.delete(texts, ~has_passed)
        store.update(texts, answer=f'{{"{ITEMS}": [' + texts.c.answer + "]}")
        unconverted = sa.select(ledger.c.row_id).where(store.ours(ledger), ledger.c.item.is_(None))
        # The record "a#1" has to give up its id before the first item of "a" can take it.
        odd = [
            id for (id,) in store.db.execute(unconverted.where(ledger.c.row_id.like("%#%"))) if own_id(store, id) != id
        ]
        for id in sorted(odd, key=len, reverse=True):
            _convert(store, brief, [id])
        for page in store.pages(unconverted, ledger.c.seq):
            _convert(store, brief, [row[0] for row in page])
        store.note(has_items=True)


def refuse_unless_emptied(store: Store, key: str) -> None:
    """Raise if a table has rows or an open batch, which turning this key on would give other ids."""
    if (
        store.db.has_table(store.table)
        and store.db.execute(sa.select(sa.table(store.table, sa.column("_id"))).limit(1)).first()
    ):
        raise ConfigError(
            f"{key} gives each row an id of its own, and `{store.table}` has rows under their records' ids. Rename or "
            "drop that table. The next run then rebuilds it from stored answers, free, with each row as ID#1."
        )
    if store.count(tasks, tasks.c.state == TaskState.SENT):
        raise ConfigError(f"A batch is open that was sent without {key}. Collect it first, with {key} off.")


def _convert(store: Store, brief: Brief, ids: Sequence[str]) -> None:
    entries = entries_by_id(store, ids)
    theirs = rejects.select().where(store.ours(rejects), rejects.c.row_id.in_(ids), rejects.c.status.in_(LIVE))
    live = {reject.row_id: reject for reject in store.db.execute(theirs)}
    of_rows = {id: reject for id, reject in live.items() if reject.reason in OF_A_ROW and reject.answer}
    corrected = set(store.values(corrections.c.row_id, corrections.c.row_id.in_(ids), corrections.c.current))
    items = [id for id in ids if entries[id].answer or id in of_rows or id in corrected]
    lists = {id: own_id(store, id) for id in entries.keys() - set(items)}

    note_rows(store, items)
    firsts = {id: item_ids(store, id, [1])[0] for id in items}
    change_ids(store, {id: new for id, new in (firsts | lists).items() if new != id})
    update_entries(store, {id: {"item": LIST} for id in lists.values()})
    changes = {}
    for id in items:
        entry = entries[id]
        is_the_lists = entry.state == State.PENDING or (entry.state == State.REJECTED and id not in of_rows)
        add_list(store, entry, entry.state if is_the_lists else State.ACCEPTED)
        if is_the_lists and id in live:
            store.update(rejects, rejects.c.number == live[id].number, row_id=own_id(store, id))
        state = State.UNLISTED.value if is_the_lists else entry.state
        changes[firsts[id]] = {"item": 1, "state": state, "place": _place(brief, entry, of_rows.get(id))}
    update_entries(store, changes)


def _place(brief: Brief, entry: Any, reject: Any) -> str | None:
    """Place an item that has only a rejected answer. One with a stored answer is placed when that is first needed."""
    if entry.answer or reject is None:
        return None
    input = Input(entry.record_id, entry.text, entry.text_hash)
    return places_of([parse_json(reject.answer)], brief.schema.shape, input)[0].dump()
