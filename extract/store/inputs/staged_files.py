"""The files and the words of the documents that were parsed tonight, staged on disk until the store takes them."""

import sqlite3
from collections.abc import Iterator

from extract.input_files import DocumentFiles
from extract.pages import dump_pages
from extract.records import Record
from extract.text import digest

CHUNK_BYTES = 2**20
_TABLES = (
    "CREATE TABLE chunks (file_hash, chunk, content, PRIMARY KEY (file_hash, chunk))",
    "CREATE TABLE originals (file_hash PRIMARY KEY, ending)",
    "CREATE TABLE words (document, page, words, PRIMARY KEY (document, page))",
)


class StagedFiles:
    """Each is found by the hash of its document's bytes, since a document gets its id only later."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _TABLES:
            db.execute(statement)

    def add(self, record: Record) -> None:
        if not (record.raw and record.raw.content and record.raw.ending):
            return
        self.add_files(DocumentFiles(record.raw.content, record.raw.ending, record.files or {}))
        document = _key(record.raw.content, dump_pages(record.pages))
        words = ((document, at, page.packed_words) for at, page in enumerate(record.pages) if page.packed_words)
        self._db.executemany("INSERT OR IGNORE INTO words VALUES (?, ?, ?)", words)

    def add_files(self, document: DocumentFiles) -> None:
        self._db.execute("INSERT OR IGNORE INTO originals VALUES (?, ?)", (document.content, document.ending))
        for file_hash, file in document.files.items():
            starts = enumerate(range(0, len(file), CHUNK_BYTES))
            chunks = ((file_hash, number, file[start : start + CHUNK_BYTES]) for number, start in starts)
            self._db.executemany("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?)", chunks)

    @property
    def has_any(self) -> bool:
        return self._db.execute("SELECT 1 FROM originals").fetchone() is not None

    def ending_of(self, content: str | None) -> str | None:
        """Return a staged document's ending, or None if its files are not staged."""
        found = self._db.execute("SELECT ending FROM originals WHERE file_hash = ?", (content,)).fetchone()
        return found[0] if found else None

    def chunks_of(self, file_hash: str) -> Iterator[bytes]:
        query = "SELECT content FROM chunks WHERE file_hash = ? ORDER BY chunk"
        return (chunk for (chunk,) in self._db.execute(query, (file_hash,)))

    def words_of(self, content: str, page_bounds: str | None) -> Iterator[tuple[int, bytes]]:
        """Give the position of each page that has words, and the packed words."""
        return self._db.execute("SELECT page, words FROM words WHERE document = ?", (_key(content, page_bounds),))


def _key(content: str, page_bounds: str | None) -> str:
    # The same bytes have other pages under another ending.
    return digest(f"{content}{page_bounds}")
