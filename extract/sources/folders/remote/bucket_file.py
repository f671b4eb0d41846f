"""An object in a bucket, fetched block by block as it is read, so that it needs no disk and little memory."""

import gzip
import io
import re
from concurrent.futures import Future
from datetime import datetime
from functools import partial
from typing import IO, Any, Literal, NamedTuple, Self

from extract.config.secrets import strike
from extract.errors import InputError
from extract.sources.folders.folder import ListedFile, is_settled
from extract.sources.folders.remote.connection import Connection
from extract.sources.reading import Unreadable, formats
from extract.text import digest

_TAG_NAMES = ("ETag", "etag")
_TIME_NAMES = ("LastModified", "last_modified", "mtime", "created")
_ENCODINGS = ("gzip", "deflate", "br", "zstd")

_BLOCK_BYTES = 4_000_000
# Parquet's columns are read side by side, each from a place of its own.
_BLOCKS_KEPT = 8
_USUAL_PACKING_RATIO = 10
# The drivers' HTTP clients have no common type for a body that they cannot unpack.
_CANNOT_UNPACK = re.compile("decode content-encoding|decompress", re.IGNORECASE)


class ObjectFacts(NamedTuple):
    """What a listing says of one object, whatever its driver calls each fact."""

    size: int
    tag: str | None
    modified: float | None
    # Whether it has a `Content-Encoding` that its driver undoes. `size` is then not that of what the driver gives.
    is_encoded: bool = False

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        tag, time = (next(filter(None, map(entry.get, names)), None) for names in (_TAG_NAMES, _TIME_NAMES))
        seconds = time.timestamp() if isinstance(time, datetime) else time if isinstance(time, int | float) else None
        encoding = entry.get("contentEncoding") or (entry.get("content_settings") or {}).get("content_encoding") or ""
        return cls(entry["size"] or 0, tag and str(tag).strip('"'), seconds, encoding.lower() in _ENCODINGS)

    @property
    def version(self) -> str | None:
        """As `ListedFile.version`. An ETag replaces the time, so that an upload of the same bytes is not fetched."""
        if self.tag:
            return f"{self.size} {digest(self.tag)}"
        is_telling = self.modified is not None and is_settled(round(self.modified * 1000) * 10**6)
        return f"{self.size} {self.modified}" if is_telling else None

    def is_same_as(self, other: Self) -> bool:
        """Compare by ETag where there is one, since a listing can give a more exact time than `info` does."""
        if self.tag and other.tag:
            return (self.size, self.tag) == (other.size, other.tag)
        return (self.size, self.modified) == (other.size, other.modified)


class BucketFile(ListedFile):
    """One object. `key` is its path as the driver takes it."""

    def __init__(self, connection: Connection, key: str, address: str, facts: ObjectFacts) -> None:
        self._connection, self._key, self._facts = connection, key, facts
        self.address, self.size, self.version, self.modified = address, facts.size, facts.version, facts.modified
        # The blocks by their numbers, with the one that was last used at the end.
        self._blocks: dict[int, Future[bytes]] = {}
        self._has_changed = False

    def __str__(self) -> str:
        return strike(self.address)

    @property
    def path(self) -> "BucketFile":
        return self

    def prepare(self) -> int:
        if self._facts.size:
            self._started(0)
        return min(self._facts.size, _BLOCK_BYTES * _BLOCKS_KEPT)

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return io.BufferedReader(_Stream(self, self._facts.size))

    def has_changed(self) -> bool:
        return self._has_changed

    def close(self) -> None:
        self._blocks.clear()

    def bytes_at(self, place: int) -> memoryview:
        """Return the bytes from `place` to the end of its block."""
        number, offset = divmod(place, _BLOCK_BYTES)
        return memoryview(self._connection.result_of(self._started(number)))[offset:]

    def _started(self, number: int) -> Future[bytes]:
        blocks = self._blocks
        kept = blocks.pop(number, None)
        blocks[number] = kept or self._connection.start(partial(self._fetch, number), self)
        if len(blocks) > _BLOCKS_KEPT:
            del blocks[next(iter(blocks))]
        return blocks[number]

    def _fetch(self, number: int) -> bytes:
        """Fetch a block, and check that the object is as it was listed, so that two versions are never mixed."""
        start, end = number * _BLOCK_BYTES, min((number + 1) * _BLOCK_BYTES, self._facts.size)
        try:
            block: bytes = self._connection.driver.cat_file(self._key, start=start, end=end)
        except PermissionError:
            raise
        except OSError:
            # It may be gone, or have shrunk to before this block.
            self._check_is_as_listed()
            raise
        self._check_is_as_listed()
        if len(block) != end - start:
            raise OSError(f"the server sent {len(block):,} bytes where {end - start:,} were asked for")
        return block

    def _check_is_as_listed(self) -> None:
        try:
            is_same = ObjectFacts.of(self._connection.driver.info(self._key)).is_same_as(self._facts)
        except FileNotFoundError:
            is_same = False
        if not is_same:
            self._has_changed = True
            raise InputError(f"{self} changed while it was read.")


class EncodedBucketFile(BucketFile):
    """An object with a `Content-Encoding`. Its driver unpacks what it fetches, so it cannot be fetched in blocks."""

    def prepare(self) -> int:
        self._started(0)
        return self._facts.size * _USUAL_PACKING_RATIO

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return io.BufferedReader(io.BytesIO(self._connection.result_of(self._started(0))))

    def _fetch(self, number: int) -> bytes:
        try:
            content: bytes = self._connection.driver.cat_file(self._key) if self._facts.size else b""
        except PermissionError:
            raise
        except Exception as error:
            self._check_is_as_listed()
            if not _CANNOT_UNPACK.search(str(error)):
                raise
            fault = "cannot be unpacked as its Content-Encoding says. Upload it unpacked, and without that setting."
            is_document = formats.ending_of(self._key) in formats.DOCUMENTS
            raise (Unreadable(f"It {fault}") if is_document else InputError(f"{self} {fault}")) from None
        self._check_is_as_listed()
        if formats.ending_of(self._key) == ".gz" and formats.packing_of(content) != ".gz":
            # The encoding was the file's own compression, which its reader expects to find.
            return gzip.compress(content, compresslevel=1, mtime=0)
        return content


class _Stream(io.RawIOBase):
    def __init__(self, file: BucketFile, size: int) -> None:
        self._file, self._size, self._place = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._place = offset + (0, self._place, self._size)[whence]
        return self._place

    def readinto(self, buffer: Any, /) -> int:
        piece = self._file.bytes_at(self._place)[: len(buffer)] if self._place < self._size else b""
        buffer[: len(piece)] = piece
        self._place += len(piece)
        return len(piece)
