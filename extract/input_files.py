"""What the sources and the store tell each other about input files, so that a file is parsed only once."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True, eq=False)
class InputFile:
    # Its path below the source folder, which is a document's id.
    name: str
    # A hash of that name, or of the whole path for a file elsewhere. A path can be personal data.
    key: str
    # Its size, time and place. None if it could change again and keep them.
    stamp: str | None
    # A hash of the settings that it is read with.
    settings: str
    # In seconds since 1970.
    modified: float
    # The pipeline's source folder. None if --input reached it elsewhere, so that another file may have its name.
    home: str | None
    # Its path below tonight's --input, and from the root.
    given: str
    path: str


class SameContent(NamedTuple):
    """In place of a record: a document or a mail whose bytes, by this hash, were parsed in an earlier run."""

    content: str


class FileSkipped(Exception):
    """Raised among a file's records: none of them counts in this run."""


class ReadBefore(Protocol):
    def is_unchanged(self, file: InputFile) -> bool: ...

    def contents(self, file: InputFile) -> Collection[str]:
        """The hashes of the documents or mails in this file that need no parsing."""
