"""What each input file held when it was last read, as ids and hashes, so that an unchanged one need not be opened.

The ledger alone cannot tell, since it holds one version of an id that several files may have. Each file's address is
noted too, so that no command writes over one that was only given with --input.
"""

import json
import os
import sqlite3
import struct
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.input_files import InputFile
from extract.store.db import PAGE, NeverRun, Store, chunks, files, forgotten, open_store, read_files
from extract.store.inputs.staging import REMEMBERED, StagedRecord
from extract.store.rows import forgotten_among
from extract.text import digest, in_utf8

_COLUMNS = ("file", "page", "stamp", "settings", "read", "id_hashes", "records", "read_at", "content")
_VALUES = f"VALUES ({', '.join('?' * len(_COLUMNS))})"
# A run with --input cannot tell which other files are gone, so what is known of them lapses.
_KEPT_SECONDS = 7 * 24 * 3600
# A table's row has nothing after its three hashes.
_OF_A_ROW = StagedRecord._fields.index("raw_text")


@dataclass
class ToReread:
    """The keys of the files to read again though they are unchanged, and the contents in them to parse again."""

    everything: bool = False
    files: set[str | None] = field(default_factory=set)
    contents: set[str | None] = field(default_factory=set)

    def add(self, lacking: Iterable[tuple[str | None, str | None]]) -> bool:
        """Add these files, each with a content, and return whether any was new."""
        before = len(self.files) + len(self.contents)
        for file, content in lacking:
            self.files.add(file)
            self.contents.add(content)
        return len(self.files) + len(self.contents) > before


class SoughtIds:
    """Ids to look for among a million, by the four bytes that each stored page keeps for each of its ids."""

    def __init__(self, ids: set[str]) -> None:
        self.ids, self._hashes = ids, {crc32(id.encode()) for id in ids}

    def may_be_in(self, id_hashes: str | None) -> bool:
        if id_hashes is None:
            return True
        packed = b64decode(id_hashes)
        return not self._hashes.isdisjoint(struct.unpack(f"<{len(packed) // 4}I", packed))


def _id_hashes(ids: Sequence[str]) -> str:
    return b64encode(struct.pack(f"<{len(ids)}I", *map(crc32, map(str.encode, ids)))).decode()


class KnownFiles:
    """Tells which files are unchanged and what they hold, and remembers those that are read tonight.

    Each file's first page is copied to `db`, the staging database, where a look-up costs far less than in the store.
    `was_read_alike` tells whether an earlier release's hash of a file's settings stands for tonight's.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        store: Store | None,
        to_reread: ToReread,
        was_read_alike: Callable[[InputFile, str], bool] | None,
    ) -> None:
        self._db, self._store, self._to_reread, self._was_read_alike = db, store, to_reread, was_read_alike
        for name in ("stored", "tonight"):
            db.execute(f"CREATE TABLE {name} ({', '.join(_COLUMNS)}, PRIMARY KEY (file, page))")
        # The keys of tonight's files, and of those that are in the source but left out.
        self.met, self._left_out = set[str](), set[str]()
        # The files that have more pages, and those that are unchanged but have another stamp or hash of the settings.
        self._longer: set[str] = set()
        self._restamped: list[InputFile] = []
        self._by_kind: dict[str, dict[str, str]] = {}
        if store:
            query = sa.select(*(files.c[name] for name in _COLUMNS)).where(store.ours(files), files.c.page == 0)
            for page in store.pages(query, files.c.file, size=100):
                db.executemany(f"INSERT INTO stored {_VALUES}", (row[:-1] for row in page))
            longer = sa.select(files.c.file).where(store.ours(files), files.c.page == 1)
            self._longer.update(store.db.execute(longer).scalars())

    def is_unchanged(self, file: InputFile) -> bool:
        settings, stamp, content = self._stored(file.key, "settings, stamp, content") or (None, None, None)
        is_wanted = self._to_reread.everything or file.key in self._to_reread.files
        is_usable = self._are_tonights(file, settings) and not is_wanted
        if is_usable and stamp and stamp == file.stamp:
            if settings != file.settings:
                self._restamped.append(file)
            return True
        # The hash is taken now even if the file has to be read, since afterwards it could be that of a later version.
        if file.content is None or file.content != content or not is_usable:
            return False
        self._restamped.append(file)
        return True

    def contents(self, file: InputFile, *, may_have_moved: bool) -> Container[str]:
        """Return the hashes of the contents that need no parsing, if a file turns out to hold them.

        With `may_have_moved`, those of a new file are all that other files of its kind have held.
        """
        if self._to_reread.everything:
            return ()
        if may_have_moved and not self.was_there(file.key):
            return self._held_by_others(file)
        return self.by_content(file).keys() - self._to_reread.contents

    def moved_to(self, file: InputFile, content: str) -> StagedRecord:
        """Return what is remembered of another file with these bytes, as the record of this one."""
        (record,) = self.records(self._held_by_others(file)[content])
        return record._replace(
            id=file.name if record.is_unreadable else file.name.strip(), file=file.key, origin=file.name
        )

    def _held_by_others(self, file: InputFile) -> dict[str, str]:
        """Return, by the hash of its bytes, the key of each document that was read as this file would be."""
        kind, ending = file.settings.partition(" ")[0], os.path.splitext(file.name)[1].lower()
        if kind not in self._by_kind:
            found = self._by_kind[kind] = {}
            query = """
                SELECT file, settings, json_extract(records, '$[0][0]'), json_extract(records, '$[0][5]') FROM stored
                WHERE content IS NULL AND read = 1
            """
            for key, settings, id, content in self._db.execute(query):
                if not content or content in self._to_reread.contents:
                    continue
                # An earlier release's hash has the file's name in it, which is the id.
                is_named_alike = " " not in settings and id.lower().endswith(ending)
                if settings.startswith(kind) or (
                    is_named_alike and self._are_tonights(replace(file, name=id), settings)
                ):
                    found[content] = key
        return self._by_kind[kind]

    def contents_when_last_read(self, file: InputFile) -> set[str]:
        records = self.records(file.key) if self.was_there(file.key) else ()
        return {record.content for record in records if record.content}

    def by_content(self, file: InputFile) -> dict[str, StagedRecord]:
        return {record.content: record for record in self.records_if_read_alike(file) if record.content}

    def records_if_read_alike(self, file: InputFile) -> Iterable[StagedRecord]:
        """Give what a file held, if it was read with tonight's settings."""
        (settings,) = self._stored(file.key, "settings") or (None,)
        return self.records(file.key, file.name) if self._are_tonights(file, settings) else ()

    def _are_tonights(self, file: InputFile, settings: str | None) -> bool:
        return settings == file.settings or bool(
            settings and self._was_read_alike and self._was_read_alike(file, settings)
        )

    def records(self, key: str, name: str = "", sought: SoughtIds | None = None) -> Iterator[StagedRecord]:
        """Give what a file held when it was last read: all its records, or those with the ids that are sought."""
        blank = StagedRecord("", "", "", file=key, origin=name)
        padding = {length: blank[length:] for length in (_OF_A_ROW, REMEMBERED)}
        for page in self._pages(key, sought):
            for values in json.loads(page):
                if sought is None or values[0] in sought.ids:
                    yield StagedRecord._make((*values, *padding[len(values)]))

    def _pages(self, key: str, sought: SoughtIds | None) -> Iterator[str]:
        id_hashes, records = self._stored(key, "id_hashes, records")
        if sought is None or sought.may_be_in(id_hashes):
            yield records
        if (store := self._store) and key in self._longer:
            later = (store.ours(files), files.c.file == key, files.c.page > 0)
            pages = store.db.execute(sa.select(files.c.page, files.c.id_hashes).where(*later).order_by(files.c.page))
            numbers = [number for number, hashes in pages if sought is None or sought.may_be_in(hashes)]
            for chunk in chunks(numbers, 100):
                query = sa.select(files.c.records).where(*later, files.c.page.in_(chunk)).order_by(files.c.page)
                yield from store.db.execute(query).scalars().all()

    def _stored(self, key: str, columns: str) -> Any:
        return self._db.execute(f"SELECT {columns} FROM stored WHERE file = ?", (key,)).fetchone()

    def count_read(self, keys: Iterable[str]) -> int:
        """Return how many records these files had, counting those that were skipped."""
        return sum(self._stored(key, "read")[0] for key in keys)

    def was_parsed(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM tonight WHERE file = ?", (key,)).fetchone() is not None

    def was_there(self, key: str) -> bool:
        """Return whether the file was in the source when that was last read."""
        return self._stored(key, "1") is not None

    def was_met(self, key: str) -> bool:
        return key in self.met or key in self._left_out

    def signature(self) -> str:
        """Return a hash of tonight's files, each as it was last read."""
        return _signature(self._times("stored") | self._times("tonight"), self.met)

    def files_with(self, signature: str) -> set[str] | None:
        """Return the files that an earlier night had, by its signature. They are known only until one is read again."""
        times = self._times("stored")
        # The files that only --input has reached are stored too, for some days.
        candidates = times.keys() & self.met, set(times)
        return next((keys for keys in candidates if _signature(times, keys) == signature), None)

    def _times(self, table: str) -> dict[str, float]:
        return dict(self._db.execute(f"SELECT file, read_at FROM {table} WHERE page = 0"))

    def note_id(self, document: InputFile, id: str | None) -> None:
        """Remember another id for a document's one record, or with None, that it has no record."""
        self._db.execute("INSERT OR IGNORE INTO tonight SELECT * FROM stored WHERE file = ?", (document.key,))
        change = "SET records = iif(?1 IS NULL, '[]', json_set(records, '$[0][0]', ?1)), id_hashes = NULL"
        self._db.execute(f"UPDATE tonight {change} WHERE file = ?2", (id, document.key))

    def hold_on_to(self, keys: Iterable[str]) -> bool:
        """Keep what is known of files that are in the source but left out, and return whether anything is."""
        self._left_out = set(filter(self.was_there, keys)) - self.met
        return bool(self._left_out)

    def note_page(self, file: InputFile, page: int, records: Sequence[StagedRecord], read: int) -> None:
        """Remember one page of a file's records. `read` counts its records so far."""
        entries = [record[: _OF_A_ROW if record.raw_text is None else REMEMBERED] for record in records]
        held = _id_hashes([record.id for record in records]), json.dumps(entries, separators=(",", ":"))
        # What could not be opened may be mended with no change of its time, as by chmod.
        stamp = None if any(record.was_not_opened for record in records) else file.stamp
        values = (file.key, page, stamp, file.settings, read, *held, time.time(), None if page else file.content)
        self._db.execute(f"INSERT OR REPLACE INTO tonight {_VALUES}", values)
        if page:
            first = "UPDATE tonight SET read = ?, stamp = iif(? IS NULL, NULL, stamp) WHERE file = ? AND page = 0"
            self._db.execute(first, (read, stamp, file.key))

    def save(self, store: Store, *, is_whole_source: bool) -> None:
        """Store tonight's files, once the ledger has their records. With `is_whole_source`, drop all others."""
        for page in chunks(self._restamped):
            with store.db.transaction():
                for file in page:
                    its_first = (files.c.file == file.key, files.c.page == 0)
                    store.update(files, *its_first, stamp=file.stamp, settings=file.settings)
        # `on_missing` has to know which files were ever read.
        lapsed = time.time() - _KEPT_SECONDS if store.on_missing == "keep" else 0
        unmet = {key: read_at for key, read_at in self._times("stored").items() if not self.was_met(key)}
        gone = [key for key, read_at in unmet.items() if is_whole_source or read_at < lapsed]
        if not (outdated := [*gone, *self._times("tonight")]):
            return
        has_forgotten = store.count(forgotten) > 0
        with store.db.transaction():
            for keys in chunks(outdated):
                store.db.execute(files.delete().where(store.ours(files), files.c.file.in_(keys)))
            for rows in chunks(self._db.execute("SELECT * FROM tonight"), PAGE // 5):
                pages = [{"table_name": store.table, **dict(zip(_COLUMNS, row, strict=True))} for row in rows]
                if has_forgotten:
                    held = (values[0] for page in pages for values in json.loads(page["records"]))
                    ids = forgotten_among(store, held)
                    pages = [page | _without(ids, page["records"]) for page in pages]
                store.db.execute(files.insert(), pages)


def drop_from_known_files(store: Store, ids: set[str]) -> None:
    """Take the ids of forgotten records out of what is remembered of any file."""
    sought, query = SoughtIds(ids), sa.select(files.c.file, files.c.page, files.c.id_hashes).where(store.ours(files))
    for chunk in chunks([(key, page) for key, page, hashes in store.db.execute(query) if sought.may_be_in(hashes)], 50):
        chosen = files.select().where(store.ours(files), sa.tuple_(files.c.file, files.c.page).in_(chunk))
        for page in store.db.execute(chosen).all():
            if left := _without(ids, page.records):
                its_row = (store.ours(files), files.c.file == page.file, files.c.page == page.page)
                store.db.execute(files.update().where(*its_row).values(left))


def _without(ids: set[str], page: str) -> dict[str, str]:
    """Return a page's columns without these ids, or nothing if it has none of them."""
    records = json.loads(page)
    if len(left := [values for values in records if values[0] not in ids]) == len(records):
        return {}
    return {"records": json.dumps(left), "id_hashes": _id_hashes([values[0] for values in left])}


def _signature(times: dict[str, float], keys: Iterable[str]) -> str:
    return digest(repr([(key, times.get(key)) for key in sorted(keys)]))


def note_inputs(store: Store, addresses: Iterable[str]) -> None:
    """Note that these files were read. One that was reached through a link is noted under both names."""
    for page in chunks(address for address in addresses if os.path.isabs(address)):
        hashes = {_address_hash(name) for address in page for name in (address, os.path.realpath(address))}
        its_own = store.ours(read_files), read_files.c.address_hash.in_(hashes)
        noted = sa.select(read_files.c.address_hash).where(*its_own)
        if new := hashes.difference(store.db.execute(noted).scalars()):
            store.db.execute(read_files.insert(), [{"table_name": store.table, "address_hash": held} for held in new])


def was_input(pipeline: Pipeline, target: Path) -> bool:
    """Return whether any pipeline of this database has read the file that is there."""
    names = os.path.realpath(target), os.path.join(os.path.realpath(target.parent), target.name)
    is_noted = read_files.c.address_hash.in_([_address_hash(name) for name in names])
    with suppress(NeverRun), open_store(pipeline, "read") as store:
        if not store.db.execute(sa.select(read_files.c.table_name).where(is_noted)).first():
            return False
        if target.exists():
            return True
        # What is written there now is no input, and may be written again. The database may be read-only.
        with suppress(sa.exc.DBAPIError):
            store.db.execute(read_files.delete().where(is_noted))
    return False


def _address_hash(address: str) -> str:
    return digest(in_utf8(address))
