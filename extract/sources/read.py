"""A pipeline's source as a stream of records, file by file."""

import logging
import math
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from itertools import groupby, islice
from operator import itemgetter
from pkgutil import resolve_name
from typing import NamedTuple

from extract.errors import InputError, missing_extra
from extract.input_files import FileSkipped, InputFile, ReadBefore, SameContent
from extract.pipeline import SourceSettings
from extract.records import Record
from extract.sources import formats, limits
from extract.sources.assembly import Assembler
from extract.sources.documents.document import ReadOptions
from extract.sources.documents.ocr import find_ocr
from extract.sources.documents.reader import DocumentReader
from extract.sources.documents.records import DocumentRecords
from extract.sources.folder import ListedFile
from extract.sources.listing import Listing
from extract.sources.opening import OutOfReach
from extract.sources.source_file import SourceFile
from extract.sources.sql import queried
from extract.text import counted

log = logging.getLogger("extract")

# For each core, so that the others have work while one is at a long document.
_READ_AHEAD = 24
_READ_AHEAD_BYTES = 20_000_000
_Parsing = Future[Record | SameContent]


class _Turn(NamedTuple):
    """A file on its way to be read."""

    file: InputFile
    listed: ListedFile
    # None for an unchanged file.
    opened: SourceFile | None


class _Step(NamedTuple):
    turn: _Turn
    parsing: _Parsing | None = None
    # The bytes that wait to be read or parsed.
    size: int = 0


class Source:
    """Raises InputError, naming the file and line, as soon as it meets a table that it cannot read."""

    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings
        self._assembler = Assembler(settings)
        self._listing = Listing(settings) if settings.path else None
        if settings.ocr and not formats.has_documents_extra():
            raise missing_extra("`source.ocr`", "documents")
        self._options = ReadOptions(
            settings.encoding, settings.attachments, find_ocr(settings.ocr) if settings.ocr else None
        )
        # Why, by name.
        self._bad: dict[str, str] = {}
        self._changing: set[str] = set()

    @property
    def ignored_files(self) -> int:
        return (len(self._listing.left_out) if self._listing else 0) + len(self._bad.keys() | self._changing)

    def left_out_keys(self) -> list[str]:
        """The `InputFile.key` of each file that is in the source, but was left out for its ending."""
        listing = self._listing
        return [listing.describe(name, listing.folder.file(name)).key for name in listing.left_out] if listing else []

    def trouble(self, *, found_records: bool) -> str | None:
        """What a person has to see to, once the source is read."""
        if self._bad:
            first = next(iter(self._bad.values()))
            return f"Skipped {counted(len(self._bad), 'bad file')}, and read the others. The first: {first}"
        return self._listing.want_of_extra if self._listing and not found_records else None

    def files(self, before: ReadBefore) -> Generator[tuple[InputFile | None, Iterator[Record | SameContent] | None]]:
        """Each file with its records, or with None if it is unchanged. A query's records come with no file."""
        if self._listing is None:
            yield None, self._queried()
        else:
            listing = self._listing
            seconds = limits.seconds_to_read(limits.DOCUMENT_SECONDS)
            with closing(DocumentReader(self._options, seconds)) as reader, listing.folder.reading():
                steps = _ahead(self._steps(listing, reader, before), _READ_AHEAD * reader.cores)
                for turn, own in groupby(steps, itemgetter(0)):
                    parsing = (step.parsing for step in own if step.parsing)
                    yield turn.file, turn.opened and self._records(listing, turn, turn.opened, parsing)
        self._assembler.report()

    def _queried(self) -> Iterator[Record]:
        with queried(self._settings.url or "", self._settings.query or "") as (header, rows):
            places = self._assembler.require(header, "`source.query`")
            for number, cells in enumerate(rows, 1):
                yield self._assembler.record(cells, places, f"query row {number}")

    def _steps(self, listing: Listing, reader: DocumentReader, before: ReadBefore) -> Iterator[_Step]:
        """Each file, followed by its documents. Those start to be parsed when they are taken from here."""
        for name in listing.names:
            file = listing.describe(name, listed := listing.folder.file(name))
            if before.is_unchanged(file):
                yield _Step(_Turn(file, listed, None))
                continue
            is_too_large = (listed.size or 0) > (limits.most_bytes_of(name) or math.inf)
            opened = SourceFile(listed.path, file.name, self._assembler, is_too_large=is_too_large)
            yield _Step(turn := _Turn(file, listed, opened), size=0 if is_too_large else listed.prepare())
            if not file.is_table:
                for work, size in DocumentRecords(opened, reader, before.contents(file)).work():
                    yield _Step(turn, reader.submit(work), size)

    def _records(
        self, listing: Listing, turn: _Turn, file: SourceFile, parsing: Iterator[_Parsing]
    ) -> Iterator[Record | SameContent]:
        try:
            if turn.file.is_table:
                yield from resolve_name(formats.TABLES[file.ending])(file)
            else:
                yield from (each.result() for each in parsing)
        except OutOfReach:
            raise
        except InputError as error:
            # A file that is half written is not a bad one.
            self._check_still_the_same(turn)
            if self._settings.on_bad_file == "stop" or listing.folder.is_one_file:
                raise
            if turn.file.given not in self._bad:
                self._bad[turn.file.given] = str(error)
                log.warning(f"Skipped {file.label}. {error}")
            raise FileSkipped from None
        finally:
            turn.listed.close()
        self._check_still_the_same(turn)

    def _check_still_the_same(self, turn: _Turn) -> None:
        if turn.listed.has_changed():
            self._changing.add(turn.file.given)
            path = turn.listed.path
            log.warning(f"{path} changed while it was read, so nothing was taken from it. The next run reads it.")
            raise FileSkipped from None


class _Unless(NamedTuple):
    """Passes over the files that a caller has no use for, as if they were known."""

    is_unchanged: Callable[[InputFile], bool]

    def contents(self, file: InputFile) -> Collection[str]:
        return ()


def read_records(
    settings: SourceSettings, is_wanted: Callable[[InputFile], bool] = lambda file: True
) -> Iterator[Record]:
    """For a caller that stores nothing. It gets the first records of a file that is then skipped."""
    source, found_records = Source(settings), False
    for _, records in source.files(_Unless(lambda file: not is_wanted(file))):
        with suppress(FileSkipped):
            for record in records or ():
                if isinstance(record, Record):
                    found_records = True
                    yield record
    if not found_records and (trouble := source.trouble(found_records=False)):
        raise InputError(trouble)


def _ahead(steps: Iterator[_Step], count: int) -> Iterator[_Step]:
    """One group is parsed while the one before is stored. Waking for each document costs more CPU."""
    group = _next_group(steps, count)
    while group:
        following = _next_group(steps, count)
        wait([step.parsing for step in group if step.parsing])
        yield from group
        group = following


def _next_group(steps: Iterator[_Step], count: int) -> list[_Step]:
    group, size = [], 0
    for step in islice(steps, count):
        group.append(step)
        if (size := size + step.size) > _READ_AHEAD_BYTES:
            break
    return group
