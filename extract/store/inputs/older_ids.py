"""Release 1.0 named a document by its path below --input. Such a document keeps that id, and is not paid for again."""

import logging
import os
import re
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.records import Record
from extract.store.db import Store, forgotten, inputs
from extract.store.inputs.changes import date_line
from extract.store.rows import entries_by_id, forgotten_among
from extract.text import digest, in_utf8, storable

log = logging.getLogger("extract")

# Release 1.0 noted nothing of a document's file, so only the id tells that it was one.
IS_A_DOCUMENT_OF_1_0 = inputs.c.raw_text.is_(None) & sa.or_(
    *(sa.func.lower(inputs.c.record_id).like(f"%{ending}") for ending in (".txt", ".md", ".eml"))
)
_LINKS_AND_LAYOUT = re.compile(r"<\w+:[^<>\s]*>|[\W_]")


class OlderIds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: set[str] = set()
        self._forgotten = forgotten_with_no_file(store)

    @cached_property
    def _has_any(self) -> bool:
        """Whether any document of that release is left to look for. It spares most runs a query for each file."""
        return bool(self._forgotten or self._store.count(inputs, inputs.c.file.is_(None), IS_A_DOCUMENT_OF_1_0))

    def id_of(self, record: Record, file: InputFile) -> str | None:
        """The id under which release 1.0 stored this document, if it did and no run has met it since."""
        if not self._has_any:
            return None
        store = self._store
        stored = sa.select(inputs.c.record_id, inputs.c.file).where(
            store.ours(inputs), inputs.c.record_id.in_([record.id, *_older_ids(file)])
        )
        keys = {row.record_id: row.file for row in store.db.execute(stored)}
        # An id that is now another file's name belongs to that file.
        free = (id for id in keys if not (file.home and os.path.lexists(os.path.join(file.home, id))))
        untied = [id for id in ([record.id] if record.id in keys else free) if keys[id] is None]
        for id, entry in entries_by_id(store, untied).items():
            if id not in self._taken and _is_of(entry, record):
                self._taken.add(id)
                return id
        if record.id in keys or file.key in keys.values():
            return None
        if (older := forgotten_as(file, self._forgotten)) and not forgotten_among(store, [record.id]):
            store.db.execute(forgotten.insert().values(table_name=store.table, id_hash=digest(record.id)))
            log.warning(f"Skipped {file.name}, since {older} was forgotten. If this is another file, rename it.")
        return None


def forgotten_with_no_file(store: Store) -> dict[str, float]:
    """By the hash of each id, since when it is known to be forgotten."""
    when = forgotten.c.file_unknown_at
    query = sa.select(forgotten.c.id_hash, when).where(store.ours(forgotten), when.is_not(None))
    return {row[0]: row[1] for row in store.db.execute(query)}


def forgotten_as(file: InputFile, forgotten_at: dict[str, float]) -> str | None:
    """The text is erased, so all that can tell is the name, and that the file was already there."""
    candidates = _older_ids(file) if forgotten_at else ()
    return next((id for id in candidates if file.modified <= forgotten_at.get(digest(id), 0)), None)


def _older_ids(file: InputFile) -> list[str]:
    """Its path below any folder that --input may have named. Under LANG=C, each byte past ASCII became a mark."""
    steps = file.path.split("/") if file.home else []
    names = [file.given, *("/".join(steps[start:]) for start in range(1, len(steps)))]
    spellings = (
        each for name in names for each in (storable(in_utf8(name)), os.fsencode(name).decode("ascii", "replace"))
    )
    return [each for each in dict.fromkeys(spellings) if each != file.name]


def _is_of(entry: Any, record: Record) -> bool:
    """Today's reader may make another body of a mail, so there its headers, or else its words alone, have to tell."""
    if entry.text == record.text:
        return True
    if not (record.raw and record.raw.was_read_otherwise):
        return False
    if date_line(record.text):
        return bool(entry.text.partition("\n\n")[0] == record.text.partition("\n\n")[0])
    return _LINKS_AND_LAYOUT.sub("", entry.text) == _LINKS_AND_LAYOUT.sub("", record.text)
