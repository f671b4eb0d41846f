"""Erasing records from every table, and knowing which were."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from extract.store import tables
from extract.store.session import Store, chunks
from extract.text import counted, digest

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Erasure:
    deleted: set[str]
    forgotten_before: set[str]
    # False while another program keeps the database from overwriting what was deleted.
    is_flushed: bool


def forget(store: Store, ids: Sequence[str]) -> Erasure:
    """Erase these ids, and bar them from later runs."""
    db, known, submitted = store.db, set[str](), 0
    forgotten_before = forgotten_among(store, ids)
    # From the register and not the schema, which no longer knows the child table of a removed field.
    names = db.execute(sa.select(tables.owned.c.name).where(store.ours(tables.owned))).scalars().all()
    results = [sa.table(name, sa.column("_id")) for name in names if db.has_table(name)]
    with db.transaction():
        for chunk in chunks(dict.fromkeys(ids)):
            entries = (store.ours(tables.ledger), tables.ledger.c.record_id.in_(chunk))
            known.update(db.execute(sa.select(tables.ledger.c.record_id).where(*entries)).scalars())
            submitted += store.count(tables.ledger, *entries, tables.ledger.c.batch != tables.NEXT_BATCH)
            for result in results:
                db.execute(result.delete().where(result.c._id.in_(chunk)))
            for shared in tables.metadata.tables.values():
                if "record_id" in shared.c:
                    db.execute(shared.delete().where(store.ours(shared), shared.c.record_id.in_(chunk)))
            hashes = [digest(id) for id in chunk]
            barred = tables.forgotten
            db.execute(barred.delete().where(store.ours(barred), barred.c.id_hash.in_(hashes)))
            db.execute(barred.insert(), [{"table_name": store.table, "id_hash": each} for each in hashes])
    if submitted:
        log.warning(
            "The provider still has the text of %s, in an open batch. The --batch call that collects it deletes that.",
            counted(submitted, "record"),
        )
    return Erasure(known, forgotten_before, db.dialect.flush_erased(db.connection))


def forgotten_among(store: Store, ids: Iterable[str]) -> set[str]:
    barred, found = tables.forgotten, set[str]()
    for chunk in chunks(ids):
        by_hash = {digest(id): id for id in chunk}
        query = sa.select(barred.c.id_hash).where(store.ours(barred), barred.c.id_hash.in_(by_hash))
        found.update(by_hash[each] for each in store.db.execute(query).scalars())
    return found
