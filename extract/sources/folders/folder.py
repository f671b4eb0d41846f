"""What reading asks of the place where a source's files are, be it a disk or a bucket."""

import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext

from extract.files import Readers
from extract.input_files import Whereabouts
from extract.sources.reading import Openable

# Hidden files, and the lock that Excel keeps beside an open workbook.
NOT_INPUT = (".", "~$")
# How long after one write a second can still get the same time: a clock tick, or two seconds on FAT.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


class ListedFile(ABC):
    """One file, as it was before it is read."""

    # From the root, with no link or password in it.
    address: str
    # Differs once the file does. None if it could change again and keep it.
    version: str | None
    # In seconds since 1970, if known.
    modified: float | None
    # Of a file that has to be fetched, if known.
    size: int | None = None
    # Of a file on a local disk.
    readers: Readers | None = None

    @property
    @abstractmethod
    def path(self) -> Openable:
        """What its reader opens."""

    def prepare(self) -> int:
        """It will be read soon. Returns the most memory that it holds till then."""
        return 0

    @abstractmethod
    def has_changed(self) -> bool:
        """Asked once it was read."""

    def close(self) -> None:
        return None


class Folder(ABC):
    """The files that a path covers. Making one raises InputError unless all of them could be listed."""

    # Their paths below this folder, in any order.
    names: list[str]
    is_one_file: bool
    # The pipeline's own source folder, which differs from this one under --input.
    home: str | None

    @abstractmethod
    def file(self, name: str) -> ListedFile: ...

    @abstractmethod
    def below_home(self, name: str) -> str | None:
        """Its path below `home`, so that --input does not change a file's id. None for a file elsewhere."""

    def whereabouts(self) -> Whereabouts:
        return Whereabouts("", None, lambda address: False)

    def reading(self) -> AbstractContextManager[object]:
        """Files are read inside this block."""
        return nullcontext()


def is_settled(modified_ns: int) -> bool:
    """Whether another write would get another time."""
    return abs(time.time_ns() - modified_ns) > (_TICK_NS if modified_ns % 10**9 else _COARSE_TICK_NS)
