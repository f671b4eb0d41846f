"""The files that runs have read, so that no command writes over one that was only given with --input."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.store.db import NeverRun, Store, chunks, open_store, read_files
from extract.text import digest, in_utf8


def note_inputs(store: Store, addresses: Iterable[str]) -> None:
    """Note that these files were read. One that was reached through a link is noted under both names."""
    for page in chunks(address for address in addresses if os.path.isabs(address)):
        hashes = {_hash(name) for address in page for name in (address, os.path.realpath(address))}
        noted = sa.select(read_files.c.address_hash).where(
            store.ours(read_files), read_files.c.address_hash.in_(hashes)
        )
        if new := hashes.difference(store.db.execute(noted).scalars()):
            store.db.execute(read_files.insert(), [{"table_name": store.table, "address_hash": held} for held in new])


def was_input(pipeline: Pipeline, target: Path) -> bool:
    """Return whether any pipeline of this database has read the file that is there."""
    names = os.path.realpath(target), os.path.join(os.path.realpath(target.parent), target.name)
    is_noted = read_files.c.address_hash.in_([_hash(name) for name in names])
    with suppress(NeverRun), open_store(pipeline, "read") as store:
        if not store.db.execute(sa.select(read_files.c.table_name).where(is_noted)).first():
            return False
        if target.exists():
            return True
        # What is written there now is no input, and may be written again. The database may be read-only.
        with suppress(sa.exc.DBAPIError):
            store.db.execute(read_files.delete().where(is_noted))
    return False


def _hash(address: str) -> str:
    return digest(in_utf8(address))
