"""The values that people set. None is ever deleted: a newer one only stops an older from applying."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from extract.records import Corrections, FieldPath, Row
from extract.store.db import Store, chunks, corrections, ledger
from extract.text import dump_json, parse_json

# The others are the matches that people chose, which `matching/choices.py` applies.
_IS_OF_A_VALUE = corrections.c.matched.is_(None)


def stored_for(store: Store, ids: Sequence[str], *conditions: sa.ColumnElement[bool]) -> dict[str, list[Any]]:
    """Return each row's corrections of values, oldest first."""
    query = corrections.select().where(store.ours(corrections), corrections.c.row_id.in_(ids), *conditions)
    found = defaultdict(list)
    for correction in store.db.execute(query.where(_IS_OF_A_VALUE).order_by(corrections.c.id)):
        found[correction.row_id].append(correction)
    return found


def corrected_among(store: Store, ids: Sequence[str]) -> set[str]:
    """Return those of these rows in which a person has set a value or a match."""
    row_id = corrections.c.row_id
    return {id for chunk in chunks(ids) for id in store.values(row_id, row_id.in_(chunk), corrections.c.current)}


def path_of(correction: Any) -> FieldPath:
    return tuple(json.loads(correction.path))


def by_path(stored: Iterable[Any]) -> Corrections:
    return {path_of(correction): parse_json(correction.value) for correction in stored}


def laid_over(older: Corrections, newer: Corrections) -> Corrections:
    """Join corrections in the order that they apply. One of a whole nested model replaces those inside it."""
    merged = dict(older)
    for path, value in newer.items():
        merged = {other: kept for other, kept in merged.items() if other[: len(path)] != path} | {path: value}
    return merged


def record(store: Store, changes: Sequence[tuple[Row, Corrections]], moment: datetime) -> None:
    """Add each row's new corrections. Of its older ones, only those that the row still has go on applying."""
    current = stored_for(store, [row.id for row, _ in changes], corrections.c.current)
    replaced = [
        {"replaced": older.id}
        for row, made in changes
        for older in current[row.id]
        if path_of(older) in made or path_of(older) not in row.corrections
    ]
    if replaced:
        retiring = corrections.update().where(corrections.c.id == sa.bindparam("replaced")).values(current=False)
        store.db.execute(retiring, replaced)
    shared = {"current": True, "made_at": moment}
    added = [
        {**shared, "row_id": row.id, "path": dump_json(path), "value": dump_json(value), "text_hash": row.input.hash}
        for row, made in changes
        for path, value in made.items()
    ]
    store.add(corrections, added)


def carry_over(store: Store, earlier_texts: Mapping[str, str], text_hash: str) -> None:
    """Have each row's corrections for its earlier text, given by row id as a hash, count as made for this one."""
    theirs = (corrections.c.row_id == sa.bindparam("id_"), corrections.c.text_hash == sa.bindparam("earlier"))
    carrying = corrections.update().where(store.ours(corrections), corrections.c.current, *theirs)
    if earlier_texts:
        lines = [{"id_": id, "earlier": earlier} for id, earlier in earlier_texts.items()]
        store.db.execute(carrying.values(text_hash=text_hash), lines)


def retire(store: Store, ids: Sequence[str]) -> None:
    store.update(corrections, corrections.c.row_id.in_(ids), current=False)


def retire_those_of_other_texts(store: Store, ids: Sequence[str]) -> None:
    """Retire these rows' corrections of earlier texts, as they are stored. By then only a removed field has one."""
    if ids:
        text_hash = sa.select(ledger.c.text_hash).where(store.ours(ledger), ledger.c.row_id == corrections.c.row_id)
        is_outdated = corrections.c.current & (corrections.c.text_hash != text_hash.scalar_subquery())
        store.update(corrections, corrections.c.row_id.in_(ids), is_outdated, _IS_OF_A_VALUE, current=False)
