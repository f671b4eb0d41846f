"""Tonight's input, staged on disk, so that all of it is checked before the ledger or any money is touched."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from extract.input_files import InputFile
from extract.pages import dump_pages
from extract.records import Record
from extract.store.db import chunks_of_text
from extract.text import digest, digest_of_keep, dump_json, storable

# The hash of every blank text.
BLANK = digest("")


class StagedRecord(NamedTuple):
    """Up to `file`, this is what is remembered of a file's record. One that was not parsed tonight has no more."""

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
    # As JSON.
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
    CREATE TABLE records ({_COLUMNS}, text, UNIQUE (id));
    CREATE TABLE clashes (id, text_hash, raw_text, origin, PRIMARY KEY (id, text_hash));
"""
_REPLACE = f"""
    ON CONFLICT (id) DO UPDATE
    SET {", ".join(f"{name} = excluded.{name}" for name in (*StagedRecord._fields[1:], "text"))}
"""
# Two readers can make two texts of the same content, which is no clash.
_NOTE_CLASHES = f"""
    CREATE TRIGGER note_clash BEFORE INSERT ON records BEGIN
        INSERT OR IGNORE INTO clashes
        SELECT new.id, new.text_hash, coalesce(new.raw_text, new.text_hash), new.origin FROM records
        WHERE id = new.id AND text_hash != new.text_hash AND '{BLANK}' NOT IN (text_hash, new.text_hash)
            AND coalesce(raw_text, text_hash) != coalesce(new.raw_text, new.text_hash);
    END
"""
_HASH_CLASHES = """
    UPDATE records SET (text_hash, raw_text) = (
        SELECT hash_of_set(records.text_hash || ',' || group_concat(text_hash)),
            hash_of_set(coalesce(records.raw_text, records.text_hash) || ',' || group_concat(raw_text))
        FROM clashes WHERE clashes.id = records.id
    ) WHERE id IN (SELECT id FROM clashes)
"""


def staged_form(record: Record, file: InputFile | None) -> StagedRecord | None:
    """A record as it is staged, or None if it has neither an id nor a text."""
    id, text, raw = record.id, record.text, record.raw
    is_blank = not record.unreadable and (not text or text.isspace())
    if is_blank and not id:
        return None
    keep, key = dump_json(record.keep) if record.keep else "{}", file.key if file else None
    staged = StagedRecord(
        id, digest(text), digest_of_keep(keep), file=key, origin=record.origin, keep=keep, length=len(text)
    )
    if is_blank:
        cause = f"{record.origin}: Its text has become blank. Put a text back, or dismiss this."
        staged = staged._replace(text_hash=BLANK, unreadable=storable(cause))
    if raw is None or file is None:
        return staged
    return staged._replace(
        # Each version of a file that gives no text is a reject of its own.
        text_hash=digest(raw.text + record.unreadable) if record.unreadable else staged.text_hash,
        raw_text=raw.text,
        raw_keep=raw.keep,
        content=raw.content,
        unread_count=len(record.unread),
        is_unreadable=record.unreadable is not None,
        unreadable=record.unreadable or staged.unreadable,
        unread=dump_json(record.unread) if record.unread else None,
        is_its_file=id == file.name,
        page_bounds=dump_pages(record.pages),
    )


class StagedInput:
    """One entry for each id. `read` counts every record of the source, and `size` the entries with a text.

    A blank text matters only to a record that had another. With `drops_blanks`, such a record is not in the source.
    """

    def __init__(self, db: sqlite3.Connection, *, keep_last: bool, drops_blanks: bool) -> None:
        self.db, self._drops_blanks = db, drops_blanks
        self.read = self.size = 0
        db.isolation_level = None
        db.executescript(_SETUP if keep_last else _SETUP + _NOTE_CLASHES)
        db.execute("BEGIN")
        on_conflict = _REPLACE if keep_last else f"{_REPLACE} WHERE text_hash = '{BLANK}'"
        self._insert = f"INSERT INTO records VALUES ({'?, ' * len(StagedRecord._fields)}?) {on_conflict}"

    def add(self, records: Iterable[tuple[StagedRecord, str | None]]) -> None:
        """Stage these records, each of which comes with its text."""
        self.db.executemany(self._insert, ((*staged, text) for staged, text in records))

    def rename(self, old: str, new: str | None) -> None:
        """Give an entry another id, or with None, drop it."""
        if new is None:
            self.db.execute("DELETE FROM records WHERE id = ?", (old,))
        elif not self.db.execute("UPDATE OR IGNORE records SET id = ? WHERE id = ?", (new, old)).rowcount:
            # A table has a row with that id. The two meet as if both had come with it.
            both = self.db.execute("SELECT * FROM records WHERE id IN (?, ?) ORDER BY rowid", (old, new)).fetchall()
            self.db.execute("DELETE FROM records WHERE id IN (?, ?)", (old, new))
            self.db.executemany(self._insert, ((new, *row[1:]) for row in both))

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
        """The ids whose last text is in one of these files are left alone tonight."""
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

    def texts(self, ids: Sequence[str]) -> dict[str, str]:
        return dict(self.db.execute(f"SELECT id, text FROM records WHERE id IN ({','.join('?' * len(ids))})", ids))

    def among(self, ids: Sequence[str]) -> list[str]:
        """Those of one page of ids that are staged."""
        return [
            id for (id,) in self.db.execute(f"SELECT id FROM records WHERE id IN ({','.join('?' * len(ids))})", ids)
        ]

    def first_longer_than(self, id_characters: int, text_bytes: int) -> tuple[str, str] | None:
        """The id and origin of the first record that is over either limit."""
        query = "SELECT id, origin FROM records WHERE length(id) > ? OR length(CAST(text || keep AS BLOB)) > ? LIMIT 1"
        found: tuple[str, str] | None = self.db.execute(query, (id_characters, text_bytes)).fetchone()
        return found

    def unreadable_ids(self) -> Iterator[str]:
        """The ids of the documents that could not be read. The raw content of a workbook's row is a bare hash."""
        query = "SELECT id FROM records WHERE is_unreadable AND (raw_text = '' OR instr(raw_text, ':'))"
        return (id for (id,) in self.db.execute(query))

    def clashes(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """For the ids that came with several texts, where each text was."""
        query = (
            "SELECT id, records.origin, clashes.origin FROM clashes JOIN records USING (id) "
            f"WHERE id IN ({','.join('?' * len(ids))})"
        )
        origins: dict[str, list[str]] = {}
        for id, first, other in self.db.execute(query, ids):
            origins.setdefault(id, [first]).append(other)
        return origins
