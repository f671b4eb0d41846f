"""A document's original and the files that its pages are drawn from, kept while a model or a person may need them.

An inbox may be emptied long before a record is sent or reviewed. A file is stored once, whatever number of records
have it. Being needed is a condition on the ledger, so whatever a kill leaves behind goes at the next sweep.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.pages import files_drawn_from
from extract.store.db import (
    IS_A_DOCUMENT,
    IS_DELETED,
    LIVE,
    State,
    Store,
    chunks,
    inputs,
    kept_files,
    ledger,
    record_files,
    rejects,
    tasks,
)
from extract.store.inputs.staged_files import CHUNK_BYTES, StagedFiles
from extract.store.tasks import ON_THEIR_WAY

_INSERT_CHUNK = kept_files.insert()
_FILES_AT_ONCE = 20
_ITS_FILE = sa.and_(*(kept_files.c[name] == record_files.c[name] for name in ("table_name", "file_hash")))


class Original(NamedTuple):
    file_hash: str
    # It tells how the bytes are opened: ".pdf", or ".eml" for a mail from a mailbox.
    ending: str
    # None if it was too large to keep.
    size: int | None


class StoredDocument(NamedTuple):
    """A record, the hash of its bytes, and its pages as `dump_pages` gives them."""

    id: str
    content: str
    page_bounds: str | None

    @property
    def drawn_from(self) -> set[str]:
        return files_drawn_from(self.page_bounds)

    @property
    def files(self) -> set[str]:
        return {self.content, *self.drawn_from}


def kept_file(store: Store, record_id: str, file_hash: str) -> bytes | None:
    """Return one of a record's files, or None if it is not kept. A document's are its record's."""
    store, record_id = store.holder_of(record_id)
    is_its_own = sa.exists().where(
        store.ours(record_files), record_files.c.record_id == record_id, record_files.c.file_hash == file_hash
    )
    # One statement sees all of the chunks or none, whatever a run drops meanwhile.
    query = sa.select(kept_files.c.chunk, kept_files.c.content).where(store.ours(kept_files), is_its_own)
    found = sorted(map(tuple, store.db.execute(query.where(kept_files.c.file_hash == file_hash))))
    return b"".join(content for _, content in found) if found else None


def original_of(store: Store, record_id: str) -> Original | None:
    """Return what is known of a record's original, for as long as the record needs its files."""
    store, record_id = store.holder_of(record_id)
    size = sa.select(sa.func.sum(sa.func.length(kept_files.c.content))).where(_ITS_FILE).scalar_subquery()
    query = sa.select(record_files.c.file_hash, record_files.c.ending, size).where(
        store.ours(record_files), record_files.c.record_id == record_id, record_files.c.ending.is_not(None)
    )
    found = store.db.execute(query).first()
    return Original(found[0], found[1], found[2] and int(found[2])) if found else None


def copy_files(store: Store, staged: StagedFiles, documents: Sequence[StoredDocument]) -> None:
    """Store the staged files of these documents, before `link_files`. Few share a transaction, as each may be large."""
    hashes = {file for document in documents if staged.ending_of(document.content) for file in document.files}
    size = min(CHUNK_BYTES, store.db.dialect.longest_text(store.db.connection)) if hashes else 0
    for some in chunks(sorted(hashes), _FILES_AT_ONCE):
        is_there = kept_files.c.file_hash.in_(some) & (kept_files.c.chunk == 0)
        with store.db.transaction():
            for file_hash in sorted({*some} - {*store.values(kept_files.c.file_hash, is_there)}):
                whole = staged.chunks_of(file_hash)
                pieces = (chunk[start : start + size] for chunk in whole for start in range(0, len(chunk), size))
                for number, piece in enumerate(pieces):
                    line = {"table_name": store.table, "file_hash": file_hash, "chunk": number, "content": piece}
                    store.db.write_many(_INSERT_CHUNK, [line])


def link_files(store: Store, staged: StagedFiles, documents: Sequence[StoredDocument]) -> None:
    """Give records that have no files those that were copied for them."""
    lines = [
        {"record_id": document.id, "file_hash": file, "ending": ending if file == document.content else None}
        for document in documents
        if (ending := staged.ending_of(document.content))
        for file in document.files
    ]
    store.add(record_files, lines)


def give_files(store: Store, staged: StagedFiles, documents: Sequence[StoredDocument]) -> None:
    """Copy and link the staged files of stored records that have none."""
    for page in chunks(document for document in documents if staged.ending_of(document.content)):
        copy_files(store, staged, page)
        with store.db.transaction():
            link_files(store, staged, page)


def documents_without_files(store: Store, *to_be_asked: sa.Select[Any]) -> list[StoredDocument]:
    """Return the documents that need files and have none: the unfinished, and those with the ids `to_be_asked`."""
    has_files = sa.exists().where(store.ours(record_files), record_files.c.record_id == inputs.c.record_id)
    query = sa.select(inputs.c.record_id, inputs.c.raw_text, inputs.c.page_bounds).where(
        store.ours(inputs), IS_A_DOCUMENT, ~has_files
    )
    # Each condition has an index, which one query for them all would not use.
    found = (store.db.execute(query.where(inputs.c.record_id.in_(ids))) for ids in (*_unfinished(store), *to_be_asked))
    by_id = {id: StoredDocument(id, raw.partition(":")[0], bounds) for lines in found for id, raw, bounds in lines}
    return list(by_id.values())


def drop_needless_files(store: Store) -> None:
    """Drop the files of the records that are settled, and give the room back."""
    store = store.root
    settled = set(store.values(record_files.c.record_id))
    for unfinished in _unfinished(store) if settled else ():
        settled.difference_update(store.db.execute(unfinished).scalars())
    for ids in chunks(sorted(settled)):
        store.delete(record_files, record_files.c.record_id.in_(ids))
    if drop_files_of_no_record(store):
        # Another writer or a full disk only leaves the room to be used again later.
        with suppress(sa.exc.OperationalError):
            store.db.dialect.give_back_room(store.db.connection)


def drop_files_of_no_record(store: Store) -> bool:
    """Drop the files that no record has any more, and return whether there were any."""
    hashes = store.values(kept_files.c.file_hash, kept_files.c.chunk == 0, ~sa.exists().where(_ITS_FILE))
    for some in chunks(hashes, _FILES_AT_ONCE):
        store.delete(kept_files, kept_files.c.file_hash.in_(some))
    return bool(hashes)


def _unfinished(root: Store) -> Iterator[sa.Select[Any]]:
    """Yield queries for the ids of the records that wait for a model or for a person, or have a document that does."""
    for store in (root, *root.kinds()):
        under_review = sa.select(rejects.c.row_id).where(store.ours(rejects), rejects.c.status.in_(LIVE))
        on_their_way = sa.select(tasks.c.row_id).where(store.ours(tasks), tasks.c.state.in_(ON_THEIR_WAY))
        for waits in (ledger.c.state == State.PENDING, *map(ledger.c.row_id.in_, (under_review, on_their_way))):
            yield store.records_where(waits, ~IS_DELETED)
