"""The objects that a URL covers, in a bucket or on any other server that lists its files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple, TypeGuard

from fsspec.core import strip_protocol

from extract.config.secrets import strike
from extract.errors import InputError
from extract.input_files import Whereabouts
from extract.sources.folders.folder import NOT_INPUT, Folder, ListedFile, Url
from extract.sources.folders.local import is_wildcard, with_ending_in_any_case
from extract.sources.folders.remote.bucket_file import BucketFile, EncodedBucketFile, ObjectFacts
from extract.sources.folders.remote.connection import Connection
from extract.sources.reading import formats

# Their drivers list all that is below a folder in one go. The others have to walk it.
_FLAT = ("s3", "gs", "abfs", "az")
Entry = dict[str, Any]

# S3's console and Hadoop keep an empty object for each folder.
_FOLDER_MARKERS = ("/", "_$folder$")


class _Listed(NamedTuple):
    folder: str
    facts: dict[str, ObjectFacts]
    is_one_file: bool
    pattern: Sequence[str] = ()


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
            self._folder, self._facts, self.is_one_file, self._pattern = connection.call(self._listed, url)
            self._home = self._folder if own == url else None
            if own and own != url:
                self._home, _ = connection.call(partial(self._split, own.path), own)
        self.names = list(self._facts)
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
            was_looked_for = not self.is_one_file and name != address and _covers(self._pattern, name)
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
        return _Listed(folder, facts, is_one_file=False, pattern=pattern)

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
    return _Listed(folder + slash, {name: ObjectFacts.of(entry)}, is_one_file=True)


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
