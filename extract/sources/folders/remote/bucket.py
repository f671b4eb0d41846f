"""The objects that a URL covers, in a bucket or on any other server that lists its files.

Each is fetched block by block as it is read, so that it needs no disk and little memory.
"""

import gzip
import io
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from fnmatch import fnmatchcase
from functools import partial
from typing import IO, Any, Literal, NamedTuple, Self, TypeGuard

from fsspec.core import strip_protocol

from extract.config.secrets import strike
from extract.errors import InputError
from extract.input_files import Whereabouts
from extract.sources.folders.folder import NOT_INPUT, Folder, ListedFile, Url, is_settled
from extract.sources.folders.local import is_wildcard, with_ending_in_any_case
from extract.sources.folders.remote.connection import Connection
from extract.sources.reading import Unreadable, formats
from extract.text import digest

# Their drivers list all that is below a folder in one go. The others have to walk it.
_FLAT = ("s3", "gs", "abfs", "az")
Entry = dict[str, Any]
# A folder, its files by name, and the pattern that chose them. That is None if the URL names one file.
_Listed = tuple[str, dict[str, "ObjectFacts"], list[str] | None]

# S3's console and Hadoop keep an empty object for each folder.
_FOLDER_MARKERS = ("/", "_$folder$")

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
        self.path = self
        self.address, self.size, self.version, self.modified = address, facts.size, facts.version, facts.modified
        # The blocks by their numbers, with the one that was last used at the end.
        self._blocks: dict[int, Future[bytes]] = {}
        self._has_changed = False

    def __str__(self) -> str:
        return strike(self.address)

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


class BucketFolder(Folder):
    """The objects at a URL. `own` is the pipeline's own URL, if that is on the same server.

    Paths here start below the URL's root, and a folder's ends in a slash. A key is a path as the driver takes it.
    """

    def __init__(self, url: Url, own: Url | None) -> None:
        self._url = url
        self._connection = connection = Connection(url)
        self._driver = connection.driver
        with connection.in_use():
            # The driver is given no more of the URL, since some take a ? for the start of a query.
            root = connection.call(partial(strip_protocol, f"{url.root_with_login}x"), url)
            self._root_key: str = root.removesuffix("x")
            self._folder, self._facts, self._pattern = connection.call(self._listed, url)
            self._home = self._folder if own == url else None
            if own and own != url:
                self._home, _ = connection.call(partial(self._split, own.path), own)
        self.names, self.is_one_file = list(self._facts), self._pattern is None
        self.home = None if self._home is None else url.root + self._home

    def __str__(self) -> str:
        return strike(self._url.root + self._folder).removesuffix("/")

    def file(self, name: str) -> ListedFile:
        path = self._folder + name
        kind = EncodedBucketFile if self._facts[name].is_encoded else BucketFile
        return kind(self._connection, self._root_key + path, self._url.root + path, self._facts[name])

    def below_home(self, name: str) -> str | None:
        path = self._folder + name
        return path.removeprefix(self._home) if self._home is not None and path.startswith(self._home) else None

    def whereabouts(self) -> Whereabouts:
        folder = self._url.root + self._folder

        def lacks(address: str) -> bool:
            name = address.removeprefix(folder)
            was_looked_for = self._pattern is not None and name != address and _covers(self._pattern, name)
            return was_looked_for and name not in self._facts

        return Whereabouts(folder, self.home, lacks)

    def reading(self) -> AbstractContextManager[object]:
        return self._connection.in_use()

    def _listed(self) -> _Listed:
        path = self._url.path
        folder, pattern = self._split(path)
        # One object can be read with no right to list the bucket.
        if not pattern and formats.ending_of(path) in formats.ENDINGS and _is_file(entry := self._entry(path)):
            return _one_file(path, entry)
        entries, start = self._entries(folder, pattern), self._root_key + folder
        if not pattern and len(entries) == 1 and entries[0]["name"] == start[:-1] and _is_file(entries[0]):
            return _one_file(folder[:-1], entries[0])
        facts = {
            name: ObjectFacts.of(self._driver.info(entry["name"]) if entry["type"] == "link" else entry)
            for entry in entries
            if entry["name"].startswith(start)
            and _is_file(entry)
            and _covers(pattern, name := entry["name"].removeprefix(start))
        }
        may_be_empty = not pattern or is_wildcard(pattern[0])
        if not (facts or (may_be_empty and (entries or self._exists(folder.removesuffix("/"))))):
            raise InputError(
                f"There is no file or folder at {self._url}. Correct `source.path` or --input. "
                "A bucket's folder is gone with its last object, so keep one named .keep in an inbox that can be empty."
            )
        return folder, facts, pattern

    def _split(self, path: str) -> tuple[str, list[str]]:
        """Split a path into its folder and the pattern below that."""
        folder, steps = "", path.rstrip("/").split("/") if path.strip("/") else []
        # The part that exists is no pattern, even if it is called `export [2026]`.
        while steps and not is_wildcard(steps[0]) and ("[" not in steps[0] or self._exists(folder + steps[0])):
            folder += f"{steps.pop(0)}/"
        return folder, steps

    def _exists(self, path: str) -> bool:
        """Return whether a path exists. The driver's own `exists` may say no during an outage."""
        # Whoever may read only below a folder is refused a question about the folder itself.
        with suppress(PermissionError):
            return self._entry(path) is not None
        return self._children(path) is not None

    def _entry(self, path: str) -> Entry | None:
        with suppress(FileNotFoundError):
            return dict(self._driver.info(self._root_key + path))
        return None

    def _children(self, folder: str) -> list[Entry] | None:
        with suppress(FileNotFoundError):
            return list(self._driver.ls(self._root_key + folder, detail=True))
        return None

    def _entries(self, folder: str, pattern: Sequence[str]) -> list[Entry]:
        """List at least what the pattern covers. The driver's own `glob` passes over a folder that fails."""
        if len(pattern) == 1 and pattern[0] != "**" and (children := self._children(folder)):
            folders = (child["name"].rstrip("/").rpartition("/")[2] for child in children if not _is_file(child))
            # So `in/*.csv` does not list the archive below it.
            if not any(fnmatchcase(name, with_ending_in_any_case(pattern[0])) for name in folders):
                return children
        key = self._root_key + folder
        if self._url.scheme in _FLAT:
            return list(self._driver.find(key, detail=True, prefix=_common_start(pattern)).values())
        children = self._children(folder.removesuffix("/")) or []
        return list(self._walked(children, key, with_hidden=any(map(_is_hidden, pattern))))

    def _walked(self, children: list[Entry], parent: str, *, with_hidden: bool) -> Iterator[Entry]:
        """Give the entries of the folder `parent`, and all below. The driver's `walk` passes over one that fails."""
        for child in children:
            yield child
            name = child["name"].removeprefix(parent).rstrip("/")
            if name and not _is_file(child) and (with_hidden or not _is_hidden(name)):
                key = child["name"].rstrip("/") + "/"
                yield from self._walked(self._driver.ls(key, detail=True), key, with_hidden=with_hidden)


def _one_file(path: str, entry: Entry) -> _Listed:
    folder, slash, name = path.rpartition("/")
    return folder + slash, {name: ObjectFacts.of(entry)}, None


def _is_file(entry: Entry | None) -> TypeGuard[Entry]:
    return entry is not None and entry["type"] != "directory"


def _common_start(pattern: Sequence[str]) -> str:
    """Return what every covered name starts with. An ending is no part of that, since it may be in any case."""
    return re.split(r"[*?\[.]", pattern[0], maxsplit=1)[0] if pattern else ""


def _covers(pattern: Sequence[str], name: str) -> bool:
    """Return whether a pattern covers a name, by the rules of a local disk. No pattern covers all but the hidden."""
    steps = name.split("/")
    if not name or name.endswith(_FOLDER_MARKERS) or _is_hidden(steps[-1]):
        return False
    return _matches([*pattern[:-1], *map(with_ending_in_any_case, pattern[-1:])], steps, "**" not in pattern)


def _matches(pattern: list[str], steps: list[str], takes_folders: bool) -> bool:
    if not (pattern and steps):
        return not pattern and (not steps or (takes_folders and not any(map(_is_hidden, steps))))
    is_seen = not _is_hidden(steps[0]) or pattern[0].startswith(NOT_INPUT)
    if pattern[0] != "**":
        return is_seen and fnmatchcase(steps[0], pattern[0]) and _matches(pattern[1:], steps[1:], takes_folders)
    if len(pattern) == 1:
        return not any(map(_is_hidden, steps))
    return _matches(pattern[1:], steps, takes_folders) or (is_seen and _matches(pattern, steps[1:], takes_folders))


def _is_hidden(step: str) -> bool:
    # In a key these are names like any other, as after an upload of ./a.pdf.
    return step.startswith(NOT_INPUT) and step not in (".", "..")
