"""A pipeline's source as a stream of records, file by file."""

import logging
import math
import os
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, suppress
from functools import reduce
from itertools import groupby
from operator import and_, itemgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from extract.config.pipeline import SourceSettings
from extract.errors import InputError, missing_extra
from extract.files import Readers
from extract.input_files import FileSkipped, InputFile, ReadBefore, SameContent, Whereabouts
from extract.records import Record
from extract.sources.documents import DocumentReader, DocumentRecords, find_ocr
from extract.sources.folders import Listing
from extract.sources.read_ahead import Parsing, QueuedFile, Step, read_ahead
from extract.sources.reading import Assembler, OutOfReach, ReadOptions, SourceFile, formats, limits
from extract.sources.sql import file_of, queried
from extract.text import counted

log = logging.getLogger("extract")


class Source:
    """Raises InputError, naming the file and line, as soon as it meets a table that it cannot read.

    A listing that fails, or a server that is down, raises it too: neither may pass for a source with fewer files.
    """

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
        # Who may read each local file that was met, and the folders that they are in.
        self._readers: set[Readers] = set()
        self._folders: set[str] = set()

    @property
    def ignored_files(self) -> int:
        return (len(self._listing.left_out) if self._listing else 0) + len(self._bad.keys() | self._changing)

    def readers(self, beside: Path) -> Readers | None:
        """Who may read all of it, once it is read, for a file near `beside`. None unless it is in local files."""
        if self._listing is None and (file := file_of(self._settings.url or "")):
            return Readers.of_file(file) & Readers.of_folders([str(file.parent)], beside)
        return reduce(and_, self._readers, Readers.of_folders(self._folders, beside)) if self._readers else None

    def whereabouts(self) -> Whereabouts | None:
        """None for a source that can hold no document: a query, or one table."""
        listing = self._listing
        if not listing or (listing.folder.is_one_file and formats.kind_of(listing.names[0]) in formats.TABLES):
            return None
        return listing.folder.whereabouts()

    def left_out_keys(self) -> list[str]:
        """The `InputFile.key` of each file that is in the source, but was left out for its ending.

        A packed one also gives the key that it had before, since packing a file in place removes no record.
        """
        return list(self._listing.left_out_keys()) if self._listing else []

    def trouble(self, *, found_records: bool) -> str | None:
        """What a person has to see to, once the source is read."""
        if self._bad:
            first = next(iter(self._bad.values()))
            return f"Skipped {counted(len(self._bad), 'bad file')}, and read the others. The first: {first}"
        return self._listing.missing_extra_note if self._listing and not found_records else None

    def files(self, before: ReadBefore) -> Generator[tuple[InputFile | None, Iterator[Record | SameContent] | None]]:
        """Each file with its records, or with None if it is unchanged. A query's records come with no file."""
        if self._listing is None:
            yield None, self._queried()
        else:
            listing = self._listing
            seconds = limits.seconds_to_read(limits.DOCUMENT_SECONDS)
            with closing(DocumentReader(self._options, seconds)) as reader, listing.folder.reading():
                steps = read_ahead(self._steps(listing, reader, before), reader.cores)
                for queued, own in groupby(steps, itemgetter(0)):
                    parsing = (step.parsing for step in own if step.parsing)
                    yield queued.described, queued.to_read and self._records(listing, queued, queued.to_read, parsing)
        self._assembler.report()

    def _queried(self) -> Iterator[Record]:
        with queried(self._settings.url or "", self._settings.query or "") as (header, rows):
            places = self._assembler.require(header, "`source.query`")
            for number, cells in enumerate(rows, 1):
                yield self._assembler.record(cells, places, f"query row {number}")

    def _steps(self, listing: Listing, reader: DocumentReader, before: ReadBefore) -> Iterator[Step]:
        """Each file, followed by its documents. Those start to be parsed when they are taken from here."""
        for name in listing.names:
            file = listing.describe(name, listed := listing.folder.file(name))
            if listed.readers:
                self._readers.add(listed.readers)
                self._folders.add(os.path.dirname(listed.address))
            if before.is_unchanged(file):
                yield Step(QueuedFile(file, listed, None))
                continue
            is_too_large = (listed.size or 0) > (limits.most_bytes_of(name) or math.inf)
            to_read = SourceFile(listed.path, file.name, self._assembler, is_too_large=is_too_large)
            yield Step(queued := QueuedFile(file, listed, to_read), size=0 if is_too_large else listed.prepare())
            if not file.is_table:
                for work, size in DocumentRecords(to_read, reader, before.contents(file)).work():
                    yield Step(queued, reader.submit(work), size)

    def _records(
        self, listing: Listing, queued: QueuedFile, file: SourceFile, parsing: Iterator[Parsing]
    ) -> Iterator[Record | SameContent]:
        try:
            if queued.described.is_table:
                yield from resolve_name(formats.TABLES[file.ending])(file)
            else:
                yield from (each.result() for each in parsing)
        except OutOfReach:
            raise
        except InputError as error:
            # A file that is half written is not a bad one.
            self._check_still_the_same(queued)
            if self._settings.on_bad_file == "stop" or listing.folder.is_one_file:
                raise
            if queued.described.given not in self._bad:
                self._bad[queued.described.given] = str(error)
                log.warning(f"Skipped {file.label}. {error}")
            raise FileSkipped from None
        finally:
            queued.listed.close()
        self._check_still_the_same(queued)

    def _check_still_the_same(self, queued: QueuedFile) -> None:
        if queued.listed.has_changed():
            self._changing.add(queued.described.given)
            path = queued.listed.path
            log.warning(f"{path} changed while it was read, so nothing was taken from it. The next run reads it.")
            raise FileSkipped from None


class _SkipUnwanted(NamedTuple):
    """Passes over the files that a caller has no use for, as if they were known."""

    is_unchanged: Callable[[InputFile], bool]

    def contents(self, file: InputFile) -> Collection[str]:
        return ()


def read_records(
    settings: SourceSettings, is_wanted: Callable[[InputFile], bool] = lambda file: True
) -> Iterator[Record]:
    """For a caller that stores nothing. It gets the first records of a file that is then skipped."""
    source, found_records = Source(settings), False
    for _, records in source.files(_SkipUnwanted(lambda file: not is_wanted(file))):
        with suppress(FileSkipped):
            for record in records or ():
                if isinstance(record, Record):
                    found_records = True
                    yield record
    if not found_records and (trouble := source.trouble(found_records=False)):
        raise InputError(trouble)
