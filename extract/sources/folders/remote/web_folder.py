"""An http:// or https:// URL. It is always one file, since a page of links does not show that it is a whole listing."""

import os
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, Literal

from extract.sources.folders.folder import Folder, ListedFile, Url
from extract.sources.folders.remote.connection import Connection
from extract.sources.reading import formats, limits, opening
from extract.text import digest


class WebFolder(Folder):
    def __init__(self, url: Url, own: Url | None) -> None:
        self._connection = Connection(url)
        self.names, self.is_one_file = [url.web_name], True
        self.home = url.root if own == url else None
        with self._connection.in_use():
            self._file = _WebFile(self._connection)

    def file(self, name: str) -> ListedFile:
        return self._file

    def below_home(self, name: str) -> str | None:
        return name if self.home else None

    def reading(self) -> AbstractContextManager[object]:
        return self._connection.in_use()


class _WebFile(ListedFile):
    """A file that is fetched whole in one request, since a web server need not give a part or tell the size."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._url = connection, connection.url
        self.path = self
        self._whole_url = self._url.root_with_login + self._url.path
        entry = connection.call(partial(connection.driver.info, self._whole_url), self)
        self.address, self.size, self.modified = self._url.root + self._url.path.partition("?")[0], entry["size"], None
        signs = [entry.get("ETag"), entry.get("Last-Modified")]
        self.version = digest(repr([*signs, self.size, self._url.path])) if any(signs) else None
        self._copy: IO[bytes] | None = None

    def __str__(self) -> str:
        return str(self._url)

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        if not self._copy:
            self._copy = self._downloaded()
            if inner := self._compressed_file_inside():
                self._copy.close()
                self._copy = inner
        os.lseek(self._copy.fileno(), 0, os.SEEK_SET)
        return open(self._copy.fileno(), mode, closefd=False)

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None

    def _downloaded(self) -> IO[bytes]:
        call = self._connection.call
        with call(partial(self._connection.driver.open, self._whole_url, block_size=0), self) as stream:
            pieces = iter(lambda: call(partial(stream.read, opening.PIECE_BYTES), self), b"")
            return opening.nameless_copy(pieces, str(self), limits.most_bytes_of(self._url.web_name))

    def _compressed_file_inside(self) -> IO[bytes] | None:
        """Undo the second compression by a server that compresses all that it sends. Return None if there is none."""
        if (ending := formats.ending_of(self._url.web_name)) not in formats.COMPRESSED:
            return None
        with opening.Unpacked(self, ending).open("rb") as unpacked:
            if formats.packing_of(unpacked.read(formats.HEAD_BYTES)) != ending:
                return None
            unpacked.seek(0)
            return opening.nameless_copy(iter(partial(unpacked.read, opening.PIECE_BYTES), b""), str(self), None)
