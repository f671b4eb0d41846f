"""Tonight's input, staged on disk, so that all of it is checked before the ledger or any money is touched."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from extract.input_files import InputFile
from extract.pages import dump_pages
from extract.records import Record
from extract.store.db import chunks_of_text
from extract.store.inputs.staged_files import StagedFiles
from extract.text import digest, digest_of_keep, dump_json, storable

# The hash of every blank text.
BLANK = digest("")


class StagedRecord(NamedTuple):
    """A record as it is compared. The fields before `file` are remembered, and are all that an unopened file gives."""

    id: str
    text_hash: str
    keep_hash: str
    # As in `RawContent`.
    raw_text: str | None = None
    raw_keep: str | None = None
    content: str | None = None
    unread_count: int = 0
    is_unreadable: bool = False

    # The key of the file that it came from.
    file: str | None = None
    origin: str = ""
    keep: str | None = None
    length: int = 0
    unreadable: str | None = None
    # What was not read, as JSON.
    unread: str | None = None
    # Whether its id is its file's name.
    is_its_file: bool = False
    page_bounds: str | None = None

    @property
    def was_parsed(self) -> bool:
        return self.keep is not None

    @property
    def is_blank(self) -> bool:
        return self.text_hash == BLANK

    @property
    def was_not_opened(self) -> bool:
        return self.raw_text == ""


REMEMBERED = StagedRecord._fields.index("file")
_COLUMNS = ", ".join(StagedRecord._fields)
_SETUP = f"""
    PRAGMA cache_size = -8000;
    CREATE TABLE records ({_COLUMNS}, text);
    CREATE INDEX by_id ON records (id);
    CREATE TABLE repeats (id, first, chosen INTEGER PRIMARY KEY);
    CREATE TABLE clashes (id, text_hash, raw_text, origin, file, unparsed_content, PRIMARY KEY (id, text_hash));
    BEGIN;
"""
_INSERT = f"INSERT INTO records (rowid, {_COLUMNS}, text) VALUES (?, {'?, ' * len(StagedRecord._fields)}?)"
# A record's rowid is its file's position times this, and its number in the file. So files can be staged in any order.
_ROWIDS_OF_A_FILE = 2**32
_raw_of = "coalesce({0}.content, {0}.raw_text, {0}.text_hash)".format
# Two readers can make two texts of the same content, which is no clash.
_NOTE_CLASHES = f"""
    INSERT OR IGNORE INTO clashes
    SELECT other.id, other.text_hash, {_raw_of("other")}, other.origin, other.file,
        iif(other.keep IS NULL, other.content, NULL)
    FROM repeats CROSS JOIN records AS own ON own.rowid = chosen CROSS JOIN records AS other ON other.id = repeats.id
    WHERE other.text_hash NOT IN (own.text_hash, '{BLANK}')
        AND {_raw_of("own")} != {_raw_of("other")}
    ORDER BY other.rowid
"""
# The chosen record takes the place of the first, so that an id is worked on in the order in which it came.
_KEEP_THE_CHOSEN = (
    "DELETE FROM records WHERE rowid IN (SELECT records.rowid FROM repeats CROSS JOIN records USING (id)"
    " WHERE records.rowid != chosen)",
    "UPDATE records SET rowid = (SELECT first FROM repeats WHERE chosen = records.rowid)"
    " WHERE rowid IN (SELECT chosen FROM repeats WHERE chosen != first)",
    "DELETE FROM repeats",
)
_HASH_CLASHES = f"""
    UPDATE records SET (text_hash, raw_text) = (
        SELECT hash_of_set(records.text_hash || ',' || group_concat(text_hash)),
            hash_of_set({_raw_of("records")} || ',' || group_concat(raw_text))
        FROM clashes WHERE clashes.id = records.id
    ) WHERE id IN (SELECT id FROM clashes)
"""


def staged_form(record: Record, file: InputFile | None) -> StagedRecord | None:
    """Return a record as it is staged, or None if it has neither an id nor a text."""
    id, text, raw = record.id, record.text, record.raw
    is_blank = not record.unreadable and (not text or text.isspace())
    if is_blank and not id:
        return None
    keep, key = dump_json(record.keep) if record.keep else "{}", file.key if file else None
    staged = StagedRecord(
        id, record.text_hash, digest_of_keep(keep), file=key, origin=record.origin, keep=keep, length=len(text)
    )
    if is_blank:
        cause = f"{record.origin}: Its text has become blank. Put a text back, or dismiss this."
        staged = staged._replace(text_hash=BLANK, unreadable=storable(cause))
    if raw is None:
        return staged
    return staged._replace(
        # Each version of a file that gives no text is a reject of its own.
        text_hash=digest(raw.text + record.unreadable) if record.unreadable else staged.text_hash,
        raw_text=raw.text,
        raw_keep=raw.keep,
        content=raw.content,
        unread_count=sum(unread.is_an_attachment for unread in record.unread),
        is_unreadable=record.unreadable is not None,
        unreadable=record.unreadable or staged.unreadable,
        unread=dump_json(record.unread) if record.unread else None,
        is_its_file=file is not None and id == file.name,
        page_bounds=dump_pages(record.pages),
    )


class StagedInput:
    """The source's records, with one for each id once it is finished.

    `read` counts the records of the files that were opened, and `size` the ids with a text. A blank text matters only
    to a record that had another. With `drops_blanks`, such a record is not in the source.
    """

    def __init__(self, db: sqlite3.Connection, *, keep_last: bool, drops_blanks: bool) -> None:
        self.db, self._keep_last, self._drops_blanks = db, keep_last, drops_blanks
        self.read = self.size = 0
        db.isolation_level = None
        db.executescript(_SETUP)
        self.files = StagedFiles(db)
        # Of an id's records, the first in this order is chosen: the last one, or else the first that has a text.
        self._choice = "rowid DESC" if keep_last else f"iif(text_hash = '{BLANK}', rowid, NULL) DESC NULLS FIRST, rowid"

    def add(self, position: int, records: Iterable[tuple[StagedRecord, str | None]]) -> None:
        """Stage more records of the file at this position in the source, each with its text."""
        first = position * _ROWIDS_OF_A_FILE
        last = "SELECT max(rowid) FROM records WHERE rowid >= ? AND rowid < ?"
        start = (self.db.execute(last, (first, first + _ROWIDS_OF_A_FILE)).fetchone()[0] or first) + 1
        self.db.executemany(_INSERT, ((rowid, *staged, text) for rowid, (staged, text) in enumerate(records, start)))

    def change_id(self, position: int, id: str | None) -> None:
        """Give the one record of a document another id, or with None, drop it."""
        change = "DELETE FROM records" if id is None else "UPDATE records SET id = :id"
        self.db.execute(f"{change} WHERE rowid = :rowid", {"id": id, "rowid": position * _ROWIDS_OF_A_FILE + 1})

    @contextmanager
    def whole_or_not_at_all(self, undone_by: type[Exception]) -> Iterator[None]:
        read = self.read
        self.db.execute("SAVEPOINT file")
        try:
            yield
        except undone_by:
            self.db.execute("ROLLBACK TO file")
            self.db.execute("RELEASE file")
            self.read = read
            raise
        self.db.execute("RELEASE file")

    def finish(self, without_files: Sequence[str] = ()) -> None:
        """Choose one record for each id. The ids whose last text is in `without_files` are left alone tonight."""
        chosen = f"SELECT rowid FROM records WHERE id = own.id ORDER BY {self._choice} LIMIT 1"
        repeats = f"SELECT id, min(rowid), ({chosen}) FROM records AS own GROUP BY id HAVING count(*) > 1"
        self.db.execute(f"INSERT INTO repeats {repeats}")
        for statement in _KEEP_THE_CHOSEN if self._keep_last else (_NOTE_CLASHES, *_KEEP_THE_CHOSEN):
            self.db.execute(statement)
        for key in without_files:
            self.db.execute("DELETE FROM records WHERE file = ?", (key,))
        if self._drops_blanks:
            self.db.execute("DELETE FROM records WHERE text_hash = ?", (BLANK,))
        # An id with several texts gets one hash for the set, so the same clash tomorrow is no change.
        self.db.create_function("hash_of_set", 1, lambda hashes: digest(",".join(sorted(hashes.split(",")))))
        self.db.execute(_HASH_CLASHES)
        self.size = self.db.execute("SELECT count(*) FROM records WHERE text_hash != ?", (BLANK,)).fetchone()[0]

    def pages(self) -> Iterator[list[StagedRecord]]:
        rows = self.db.execute(f"SELECT {_COLUMNS} FROM records ORDER BY rowid")
        return chunks_of_text(map(StagedRecord._make, rows), lambda staged: staged.length)

    def ids(self) -> Iterator[str]:
        return (id for (id,) in self.db.execute("SELECT id FROM records"))

    def hashes_so_far(self, id: str) -> tuple[str | None, str | None]:
        """Return the text's hash and the raw one of the record that would be chosen for an id, if one is staged."""
        query = f"SELECT text_hash, raw_text FROM records WHERE id = ? ORDER BY {self._choice}"
        return self.db.execute(query, (id,)).fetchone() or (None, None)

    def texts(self, ids: Collection[str]) -> dict[str, str]:
        return dict(self._with_ids("SELECT id, text FROM records", ids))

    def among(self, ids: Collection[str]) -> list[str]:
        """Return those of one chunk of ids that are staged."""
        return [id for (id,) in self._with_ids("SELECT id FROM records", ids)]

    def first_longer_than(self, id_characters: int, text_bytes: int) -> tuple[str, str] | None:
        """Return the id and origin of the first record that is over either limit."""
        query = "SELECT id, origin FROM records WHERE length(id) > ? OR length(CAST(text || keep AS BLOB)) > ? LIMIT 1"
        found: tuple[str, str] | None = self.db.execute(query, (id_characters, text_bytes)).fetchone()
        return found

    def unreadable_ids(self) -> Iterator[str]:
        """Give the ids of the documents that could not be read. The raw content of a workbook's row is a bare hash."""
        query = "SELECT id FROM records WHERE is_unreadable AND (raw_text = '' OR instr(raw_text, ':'))"
        return (id for (id,) in self.db.execute(query))

    def clashes(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """Return where each text was, for those of these ids that came with several."""
        query = "SELECT id, records.origin, clashes.origin FROM clashes JOIN records USING (id)"
        origins: dict[str, list[str]] = {}
        for id, first, other in self._with_ids(query, ids):
            origins.setdefault(id, [first]).append(other)
        return origins

    def unparsed_rivals(self, id: str) -> list[tuple[str, str]]:
        """Return the file and the content of each remembered document that clashes with the chosen one of this id."""
        query = "SELECT file, unparsed_content FROM clashes WHERE id = ? AND unparsed_content IS NOT NULL"
        return self.db.execute(query, (id,)).fetchall()

    def _with_ids(self, query: str, ids: Collection[str]) -> sqlite3.Cursor:
        return self.db.execute(f"{query} WHERE id IN ({','.join('?' * len(ids))})", tuple(ids))
