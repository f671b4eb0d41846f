"""Which files the ledger was last brought in line with, so that a night with the same files compares no record."""

import json
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from extract.store.db.session import Store
from extract.store.db.tables import pipelines


@dataclass(frozen=True)
class Synced:
    # A hash of the files in their order, and of when each was read.
    files: str
    # The records in them, the distinct ids, and those of the ids that were not forgotten.
    read: int
    ids: int
    in_ledger: int
    unread_attachments: int


def last_synced(store: Store) -> Synced | None:
    stored = store.db.execute(sa.select(pipelines.c.synced).where(store.ours(pipelines))).scalar()
    return Synced(**json.loads(stored)) if stored else None


def mark_synced(store: Store, synced: Synced) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(synced=json.dumps(asdict(synced))))


def mark_out_of_sync(store: Store) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(synced=None))
