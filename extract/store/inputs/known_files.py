"""What each input file held when it was last read, as ids and hashes, so that an unchanged one need not be opened.

The ledger alone cannot tell, since it holds one version of an id that several files may have.
"""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.store.db import PAGE, Store, chunks, files, forgotten
from extract.store.inputs.staging import REMEMBERED, StagedRecord
from extract.store.rows import forgotten_among
from extract.text import digest

_COLUMNS = ("file", "page", "stamp", "settings", "read", "records", "read_at", "content")
_VALUES = f"VALUES ({', '.join('?' * len(_COLUMNS))})"
# A run with --input cannot tell which other files are gone, so what is known of them lapses.
_KEPT_SECONDS = 7 * 24 * 3600
# A table's row has nothing after its three hashes.
_OF_A_ROW = StagedRecord._fields.index("raw_text")


@dataclass
class Doubts:
    """The files that have to be read again though they are unchanged, and the documents in them to parse again."""

    everything: bool = False
    files: set[str | None] = field(default_factory=set)
    contents: set[str | None] = field(default_factory=set)

    def add(self, more: "Doubts") -> bool:
        """Returns whether any was new."""
        is_news = bool(more.files - self.files or more.contents - self.contents)
        self.files |= more.files
        self.contents |= more.contents
        return is_news


class KnownFiles:
    """`db` is the staging database, where a look-up for each file costs far less than in the store."""

    def __init__(self, db: sqlite3.Connection, store: Store | None, doubts: Doubts) -> None:
        self._db, self._doubts = db, doubts
        self._store = store
        for name in ("stored", "tonight"):
            db.execute(f"CREATE TABLE {name} ({', '.join(_COLUMNS)}, PRIMARY KEY (file, page))")
        db.execute("CREATE TABLE met (file PRIMARY KEY)")
        # The files whose later pages are not copied yet, and the new stamps of those that were written as they were.
        self._longer: set[str] = set()
        self._restamped: dict[str, str | None] = {}
        if store:
            self._copy(store, files.c.file, files.c.page == 0)
            self._longer.update(
                store.db.execute(sa.select(files.c.file).where(store.ours(files), files.c.page == 1)).scalars()
            )

    def _copy(self, store: Store, order: sa.Column[Any], *conditions: sa.ColumnElement[bool]) -> None:
        query = sa.select(*(files.c[name] for name in _COLUMNS)).where(store.ours(files), *conditions)
        for page in store.pages(query, order, size=100):
            self._db.executemany(f"INSERT INTO stored {_VALUES}", (row[:-1] for row in page))

    def is_unchanged(self, file: InputFile) -> bool:
        query = "SELECT stamp, content FROM stored WHERE file = ? AND page = 0 AND settings = ?"
        stamp, content = self._db.execute(query, (file.key, file.settings)).fetchone() or (None, None)
        is_doubted = self._doubts.everything or file.key in self._doubts.files
        if stamp and stamp == file.stamp and not is_doubted:
            return True
        # Also of a file that has to be read. Taken afterwards, the hash could be that of a later version.
        if file.content is None or file.content != content or is_doubted:
            return False
        self._restamped[file.key] = file.stamp
        return True

    def signature(self) -> str:
        """A hash of tonight's files in their order, each as it was last read."""
        query = """
            SELECT file, coalesce(
                (SELECT read_at FROM tonight WHERE file = met.file AND page = 0),
                (SELECT read_at FROM stored WHERE file = met.file AND page = 0)
            ) FROM met ORDER BY rowid
        """
        return digest(repr(self._db.execute(query).fetchall()))

    def contents(self, file: InputFile) -> Collection[str]:
        return () if self._doubts.everything else self.by_content(file).keys() - self._doubts.contents

    def by_content(self, file: InputFile) -> dict[str, StagedRecord]:
        return {each.content: each for each, _ in self.records(file) if each.content}

    def records(self, file: InputFile) -> Iterator[tuple[StagedRecord, None]]:
        """As they were read with the same settings, each with None for its text."""
        if self._store and file.key in self._longer:
            self._longer.remove(file.key)
            self._copy(self._store, files.c.page, files.c.file == file.key, files.c.page > 0)
        return self._records(file)

    def _records(self, file: InputFile) -> Iterator[tuple[StagedRecord, None]]:
        query = "SELECT records FROM stored WHERE file = ? AND page = ? AND settings = ?"
        page, blank = 0, StagedRecord("", "", "", file=file.key, origin=file.name)
        padding = {length: blank[length:] for length in (_OF_A_ROW, REMEMBERED)}
        while found := self._db.execute(query, (file.key, page, file.settings)).fetchone():
            yield from ((StagedRecord._make((*each, *padding[len(each)])), None) for each in json.loads(found[0]))
            page += 1

    def count_read(self, file: InputFile) -> int:
        """How many records the file had, counting those that were skipped."""
        count: int = self._db.execute("SELECT read FROM stored WHERE file = ? AND page = 0", (file.key,)).fetchone()[0]
        return count

    def was_parsed(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM tonight WHERE file = ?", (key,)).fetchone() is not None

    def was_there(self, key: str) -> bool:
        """Whether the file was in the source when that was last read."""
        return self._db.execute("SELECT 1 FROM stored WHERE file = ?", (key,)).fetchone() is not None

    def was_met(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM met WHERE file = ?", (key,)).fetchone() is not None

    def note_id(self, document: InputFile, id: str | None) -> None:
        """Remember another id for a document's one record, or with None, that it has no record."""
        self._db.execute("INSERT OR IGNORE INTO tonight SELECT * FROM stored WHERE file = ?", (document.key,))
        change = "UPDATE tonight SET records = iif(?1 IS NULL, '[]', json_set(records, '$[0][0]', ?1)) WHERE file = ?2"
        self._db.execute(change, (id, document.key))

    def note_met(self, file: InputFile) -> None:
        self._db.execute("INSERT OR IGNORE INTO met VALUES (?)", (file.key,))

    def hold_on_to(self, keys: Iterable[str]) -> bool:
        """Keep what is known of files that are in the source but left out. Returns whether anything was."""
        known = "INSERT OR IGNORE INTO met SELECT file FROM stored WHERE file = ? AND page = 0"
        return self._db.executemany(known, ((key,) for key in keys)).rowcount > 0

    def note_page(self, file: InputFile, page: int, records: Sequence[StagedRecord], read: int) -> None:
        """`read` counts the file's records so far."""
        entries = [each[: _OF_A_ROW if each.raw_text is None else REMEMBERED] for each in records]
        # What could not be opened may be mended with no change of its time, as by chmod.
        stamp = None if any(each.was_not_opened for each in records) else file.stamp
        values = (file.key, page, stamp, file.settings, read, json.dumps(entries, separators=(",", ":")))
        self._db.execute(
            f"INSERT OR REPLACE INTO tonight {_VALUES}", (*values, time.time(), None if page else file.content)
        )
        if page:
            first = "UPDATE tonight SET read = ?, stamp = iif(? IS NULL, NULL, stamp) WHERE file = ? AND page = 0"
            self._db.execute(first, (read, stamp, file.key))

    def save(self, store: Store, *, is_whole_source: bool) -> None:
        """Once the ledger has tonight's records. With `is_whole_source`, the files that are gone are dropped."""
        for key, stamp in self._restamped.items():
            its_first = (store.ours(files), files.c.file == key, files.c.page == 0)
            store.db.execute(files.update().where(*its_first).values(stamp=stamp))
        gone = "SELECT file FROM stored WHERE (? OR read_at < ?) AND file NOT IN met UNION SELECT file FROM tonight"
        # `on_missing` has to know which files were ever read.
        lapsed = time.time() - _KEPT_SECONDS if store.on_missing == "keep" else 0
        if not (outdated := [key for (key,) in self._db.execute(gone, (is_whole_source, lapsed))]):
            return
        has_forgotten = store.count(forgotten) > 0
        with store.db.transaction():
            for keys in chunks(outdated):
                store.db.execute(files.delete().where(store.ours(files), files.c.file.in_(keys)))
            for rows in chunks(self._db.execute("SELECT * FROM tonight"), PAGE // 5):
                pages = [{"table_name": store.table, **dict(zip(_COLUMNS, row, strict=True))} for row in rows]
                if has_forgotten:
                    _drop_forgotten(store, pages)
                store.db.execute(files.insert(), pages)


def _drop_forgotten(store: Store, pages: list[dict[str, str]]) -> None:
    loaded = [json.loads(page["records"]) for page in pages]
    if gone := forgotten_among(store, (each[0] for records in loaded for each in records)):
        for page, records in zip(pages, loaded, strict=True):
            page["records"] = json.dumps([each for each in records if each[0] not in gone])
