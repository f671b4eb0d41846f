"""Starting on the next files while the last ones are stored, with a bound on the memory that they hold."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import NamedTuple

from extract.input_files import InputFile, SameContent
from extract.records import Record
from extract.sources.folders import ListedFile
from extract.sources.reading import SourceFile

# So that the other cores have work while one is at a long document.
_STEPS_FOR_EACH_CORE = 24
_GROUP_BYTES = 20_000_000
Parsing = Future[Record | SameContent]


class QueuedFile(NamedTuple):
    described: InputFile
    listed: ListedFile
    # None for an unchanged file.
    to_read: SourceFile | None


class Step(NamedTuple):
    """A file, or one of the documents in it."""

    file: QueuedFile
    parsing: Parsing | None = None
    # The bytes that wait to be read or parsed.
    size: int = 0


def read_ahead(steps: Iterator[Step], cores: int) -> Iterator[Step]:
    """A step's work starts when it is taken from `steps`. That is done in groups, since waking for each costs more."""
    count = _STEPS_FOR_EACH_CORE * cores
    group = _next_group(steps, count)
    while group:
        following = _next_group(steps, count)
        wait([step.parsing for step in group if step.parsing])
        yield from group
        group = following


def _next_group(steps: Iterator[Step], count: int) -> list[Step]:
    group, size = [], 0
    for step in islice(steps, count):
        group.append(step)
        if (size := size + step.size) > _GROUP_BYTES:
            break
    return group
