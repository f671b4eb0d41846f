"""What the sources and the store tell each other about input files, so that a file is parsed only once."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class InputFile:
    """One file of tonight's source, as it was listed."""

    # Its path below the source folder, which is a document's id.
    name: str
    # A hash of that name, or of the whole path for a file elsewhere. A path can be personal data.
    key: str
    # Its size, times and place. None if it could change again and keep them.
    stamp: str | None
    # A hash of the settings that it is read with.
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


class SameContent(NamedTuple):
    """Stands in for a document or a mail whose bytes, by this hash, were parsed in an earlier run."""

    content: str


class FileSkipped(Exception):
    """Raised among a file's records: none of them counts in this run."""
