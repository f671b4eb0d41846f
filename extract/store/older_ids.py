"""Release 1.0 named a document by its path below --input. Such a document keeps that id, and is not paid for again."""

import logging
from typing import Any

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.records import Record
from extract.store.changes import date_line
from extract.store.forget import forgotten_among
from extract.store.jobs import entries_by_id
from extract.store.session import Store
from extract.store.tables import forgotten, ledger
from extract.text import digest

log = logging.getLogger("extract")


class OlderIds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: set[str] = set()
        self._forgotten = forgotten_with_no_file(store)

    def id_of(self, record: Record, file: InputFile) -> str:
        """`record` is a document whose id is its file's name."""
        store = self._store
        stored = sa.select(ledger.c.record_id).where(
            store.ours(ledger), ledger.c.record_id.in_([record.id, *file.older_ids])
        )
        ids = store.db.execute(stored).scalars().all()
        if record.id in ids:
            return record.id
        for id, entry in entries_by_id(store, ids).items():
            if entry.file == file.key or (entry.file is None and id not in self._taken and _is_of(entry, record)):
                self._taken.add(id)
                return id
        if (older := forgotten_as(file, self._forgotten)) and not forgotten_among(store, [record.id]):
            store.db.execute(forgotten.insert().values(table_name=store.table, id_hash=digest(record.id)))
            log.warning(f"Skipped {file.name}, since {older} was forgotten. If this is another file, rename it.")
        return record.id


def forgotten_with_no_file(store: Store) -> dict[str, float]:
    """By the hash of each id, since when it is known to be forgotten."""
    when = forgotten.c.file_unknown_at
    query = sa.select(forgotten.c.id_hash, when).where(store.ours(forgotten), when.is_not(None))
    return {row[0]: row[1] for row in store.db.execute(query)}


def forgotten_as(file: InputFile, forgotten_at: dict[str, float]) -> str | None:
    """The text is erased, so all that can tell is the name, and that the file was already there."""
    return next((id for id in file.older_ids if file.modified <= forgotten_at.get(digest(id), 0)), None)


def _is_of(entry: Any, record: Record) -> bool:
    """Today's reader may make another body of a mail, so there the sender, date and subject have to tell."""
    is_a_mail = bool(record.raw and record.raw.content and date_line(record.text))
    return bool(entry.text == record.text or (is_a_mail and _head(entry.text) == _head(record.text)))


def _head(mail: str) -> str:
    return mail.partition("\n\n")[0]
