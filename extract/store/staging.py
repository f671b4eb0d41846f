"""Tonight's input, staged on disk, so that all of it is checked before the ledger or any money is touched."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from extract.records import Record
from extract.store.dialects.sqlite import temporary_database
from extract.store.session import PAGE, chunks_of_text
from extract.text import digest, dump_json

_SETUP = """
    PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000;
    CREATE TABLE records (id TEXT UNIQUE, hash TEXT, keep TEXT, origin TEXT, length INTEGER, text TEXT);
    CREATE TABLE clashes (id TEXT, hash TEXT, origin TEXT, PRIMARY KEY (id, hash));
"""
_KEEP_LAST = """
    ON CONFLICT (id) DO UPDATE
    SET (hash, keep, length, text) = (excluded.hash, excluded.keep, excluded.length, excluded.text)
"""
_NOTE_CLASHES = """
    CREATE TRIGGER note_clash BEFORE INSERT ON records BEGIN
        INSERT OR IGNORE INTO clashes
        SELECT new.id, new.hash, new.origin FROM records WHERE id = new.id AND hash != new.hash;
    END
"""


class StagedRecord(NamedTuple):
    id: str
    text_hash: str
    keep: str
    length: int


@dataclass
class StagedInput:
    """One entry for each id. `read` counts every record of the source, and `size` the entries."""

    _db: sqlite3.Connection
    read: int = 0
    size: int = 0

    def pages(self) -> Iterator[list[StagedRecord]]:
        rows = self._db.execute("SELECT id, hash, keep, length FROM records ORDER BY rowid")
        return chunks_of_text(map(StagedRecord._make, rows), attrgetter("length"))

    def text(self, id: str) -> str:
        text: str = self._db.execute("SELECT text FROM records WHERE id = ?", (id,)).fetchone()[0]
        return text

    def how_many_of(self, ids: Sequence[str]) -> int:
        query = f"SELECT count(*) FROM records WHERE id IN ({','.join('?' * len(ids))})"
        found: int = self._db.execute(query, ids).fetchone()[0]
        return found

    def clashes(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """For the ids that came with several texts, where each text was."""
        query = (
            "SELECT id, records.origin, clashes.origin FROM clashes JOIN records USING (id) "
            f"WHERE id IN ({','.join('?' * len(ids))})"
        )
        origins: dict[str, list[str]] = {}
        for id, first, other in self._db.execute(query, ids):
            origins.setdefault(id, [first]).append(other)
        return origins


@contextmanager
def staged(records: Iterable[Record], *, keep_last: bool, progress: Callable[[int], None]) -> Iterator[StagedInput]:
    """`progress` hears how many were read, and may raise to stop."""
    with temporary_database("the input") as db:
        staged_input = StagedInput(db)
        db.executescript(_SETUP if keep_last else _SETUP + _NOTE_CLASHES)
        on_conflict = _KEEP_LAST if keep_last else "ON CONFLICT DO NOTHING"
        insert = f"INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) {on_conflict}"
        db.executemany(insert, _rows(records, staged_input, progress))
        _hash_clashes(db)
        staged_input.size = db.execute("SELECT count(*) FROM records").fetchone()[0]
        yield staged_input


def _rows(
    records: Iterable[Record], staged_input: StagedInput, progress: Callable[[int], None]
) -> Iterator[tuple[object, ...]]:
    for record in records:
        staged_input.read += 1
        if staged_input.read % PAGE == 0:
            progress(staged_input.read)
        if record.text and not record.text.isspace():
            keep = dump_json(record.keep) if record.keep else "{}"
            yield record.id, digest(record.text), keep, record.origin, len(record.text), record.text


def _hash_clashes(db: sqlite3.Connection) -> None:
    """An id with several texts gets one hash for the set, so the same clash tomorrow is no change."""
    db.create_function("hash_of_set", 1, lambda hashes: digest(",".join(sorted(hashes.split(",")))))
    db.execute(
        "UPDATE records SET hash = hash_of_set(hash || ',' || "
        "(SELECT group_concat(hash) FROM clashes WHERE clashes.id = records.id)) WHERE id IN (SELECT id FROM clashes)"
    )
