"""Which files the ledger was last brought in line with, so that a night compares only what has changed."""

import json
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from extract.store.db.session import Store
from extract.store.db.tables import pipelines


@dataclass(frozen=True)
class Synced:
    # A hash of the files, and of when each was read.
    files: str
    # The settings for repeated and for missing records.
    rules: str
    # How many of the files' ids are in the ledger.
    in_ledger: int
    unread_attachments: int


def last_synced(store: Store) -> Synced | None:
    stored = store.db.execute(sa.select(pipelines.c.synced).where(store.ours(pipelines))).scalar()
    return Synced(**json.loads(stored)) if stored else None


def mark_synced(store: Store, synced: Synced) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(synced=json.dumps(asdict(synced))))


def mark_out_of_sync(store: Store) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(synced=None))
