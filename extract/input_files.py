"""What the sources and the store tell each other about input files, so that a file is parsed only once."""

import codecs
import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

EVERY_ATTACHMENT, EVERY_EXTRA, DEFAULT_OCR = ("*",), ("documents", "excel"), "default"


@dataclass(frozen=True, eq=False)
class InputFile:
    """One file of tonight's source, as it was listed."""

    # Its path below the source folder, which is a document's id.
    name: str
    # A hash of that name, or of the whole path for a file elsewhere. A path can be personal data.
    key: str
    # Its size, times and place. None if it could change again and keep them.
    stamp: str | None
    # A hash of the settings that it is read with, and of its name. A document has the name's after a space.
    settings: str
    # When it was last written, in seconds since 1970.
    modified: float
    # The pipeline's source folder. None if --input reached it elsewhere, so that another file may have its name.
    home: str | None
    # Its path below tonight's --input, and from the root.
    given: str
    path: str
    is_table: bool

    @cached_property
    def content(self) -> str | None:
        """A hash of a table's bytes, which tells that it was written anew as it was. A document has one of its own."""
        with suppress(OSError):
            # A pipe can be read only once.
            if self.is_table and os.path.isfile(self.path):
                with open(self.path, "rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()
        return None


class Whereabouts(NamedTuple):
    """Where tonight's files are. A folder's address ends in a slash, and a file's is as in `InputFile.path`."""

    folder: str
    # The pipeline's own source folder, which differs under --input.
    home: str | None
    # Whether it is known that there is no file at an address.
    lacks: Callable[[str], bool]
    # A local `home` as the pipeline names it, with no link followed.
    home_as_named: str | None = None


class ReadWith(NamedTuple):
    """The settings that a document's id and text depend on. A default is the same whether or not it is spelled out."""

    id: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    encoding: str = ""
    # The globs of those that are read, and the extras that are installed to read them.
    attachments: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    # Tesseract's languages, or `DEFAULT_OCR`. It is empty without OCR.
    ocr: str = ""

    def with_columns(self, id: tuple[str, ...] | None, text: tuple[str, ...], encoding: str) -> Self:
        """Return these settings with three others, as a pipeline file has them."""
        return self._replace(id=id or ("id",), text=text, encoding=codecs.lookup(encoding).name)

    def after(self, before: "ReadWith") -> Self:
        """Return what a text that stays counts as read with. What OCR or an extra has read stays when that is gone."""
        return self._replace(extras=tuple(sorted({*self.extras, *before.extras})), ocr=self.ocr or before.ocr)

    def dump(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def load(cls, stored: str) -> Self:
        return cls._make(tuple(value) if isinstance(value, list) else value for value in json.loads(stored))


class DocumentFiles(NamedTuple):
    """The files of a document that was parsed in an earlier run, as in `RawContent` and `Record.files`."""

    content: str
    ending: str
    files: Mapping[str, bytes]


class SameContent(NamedTuple):
    """Stands in for a document or a mail whose bytes, by this hash, were parsed in an earlier run."""

    content: str


class FileSkipped(Exception):
    """Raised among a file's records: none of them counts in this run."""
