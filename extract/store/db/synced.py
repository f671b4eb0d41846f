"""Which files the ledger was last brought in line with, so that a night compares only what has changed."""

import json
from dataclasses import asdict, dataclass

from extract.store.db.session import Store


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
    stored = store.noted("synced")
    return Synced(**json.loads(stored)) if stored else None


def mark_synced(store: Store, synced: Synced) -> None:
    store.note(synced=json.dumps(asdict(synced)))


def mark_out_of_sync(store: Store) -> None:
    store.note(synced=None)
