"""A pipeline's source as a stream of records, file by file."""

import logging
import math
import os
from collections.abc import Callable, Collection, Container, Generator, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import reduce
from itertools import groupby, islice
from operator import and_, itemgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from extract.config.limits import core_limit
from extract.config.pipeline import SourceSettings
from extract.errors import InputError, missing_extra
from extract.files import Readers
from extract.input_files import DocumentFiles, FileSkipped, InputFile, SameContent, Whereabouts
from extract.records import Record
from extract.sources.folders import ListedFile, Listing, read_with
from extract.sources.reading import Assembler, Ocr, OutOfReach, ReadOptions, SourceFile, find_ocr, formats, limits
from extract.sources.sql import file_of, queried
from extract.text import counted

if TYPE_CHECKING:
    from extract.sources.documents import DocumentReader

log = logging.getLogger("extract")

# With this many, the other cores have work while one is at a long document.
_STEPS_FOR_EACH_CORE = 24
_BYTES_FOR_EACH_CORE = 10_000_000
Parsing = Future[Record | SameContent]


class QueuedFile(NamedTuple):
    described: InputFile
    listed: ListedFile
    # It is None for an unchanged file.
    to_read: SourceFile | None


class Step(NamedTuple):
    """A file, or one of the documents in it."""

    file: QueuedFile
    parsing: Parsing | None = None
    # The bytes that wait to be read or parsed.
    size: int = 0


class Source:
    """Reads the source. It raises InputError, with the file and line, as soon as it meets a table that it cannot read.

    A listing that fails, or a server that is down, raises it too: neither may pass for a source with fewer files.
    """

    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings
        self._assembler = Assembler(settings)
        self.read_with = read_with(settings)
        self._listing = Listing(settings, self.read_with) if settings.path else None
        if settings.ocr and not formats.has_documents_extra():
            raise missing_extra("`source.ocr`", "documents")
        ocr = find_ocr(settings.ocr) if isinstance(settings.ocr, str) else Ocr() if self.read_with.ocr else None
        self._options = ReadOptions(settings.encoding, settings.attachments, ocr)
        # By name, why each bad file was skipped.
        self._bad: dict[str, str] = {}
        self._changing: set[str] = set()
        # Who may read each local file that was met, and the folders that they are in.
        self._readers: set[Readers] = set()
        self._folders: set[str] = set()

    @property
    def ignored_files(self) -> int:
        return (len(self._listing.left_out) if self._listing else 0) + len(self._bad.keys() | self._changing)

    @property
    def has_only_tables(self) -> bool:
        return not self._listing or all(formats.kind_of(name) in formats.TABLES for name in self._listing.names)

    def readers(self, beside: Path) -> Readers | None:
        """Return who may read all of the input, for a file near `beside`, or None unless it is in local files."""
        if self._listing is None and self._settings.url and (file := file_of(self._settings.url)):
            return Readers.of_file(file) & Readers.of_folders([str(file.parent)], beside)
        return reduce(and_, self._readers, Readers.of_folders(self._folders, beside)) if self._readers else None

    def whereabouts(self) -> Whereabouts | None:
        """Return where the files are, or None for a source that can hold no document: a query, or one table."""
        listing = self._listing
        if not listing or (listing.folder.is_one_file and formats.kind_of(listing.names[0]) in formats.TABLES):
            return None
        return listing.folder.whereabouts()

    def left_out_keys(self) -> list[str]:
        return list(self._listing.left_out_keys()) if self._listing else []

    def trouble(self, *, found_records: bool) -> str | None:
        """Return what a person has to see to, once the source is read."""
        if self._bad:
            first = next(iter(self._bad.values()))
            return f"Skipped {counted(len(self._bad), 'bad file')}, and read the others. The first: {first}"
        return self._listing.missing_extra_note if self._listing and not found_records else None

    def files(
        self,
        is_unchanged: Callable[[InputFile], bool],
        known_contents: Callable[[InputFile], Container[str]],
        is_stored: Callable[[str], bool] = lambda content: False,
    ) -> Generator[tuple[InputFile | None, Iterator[Record | SameContent] | None]]:
        """Give each file with its records, or with None if it is unchanged. A query's records come with no file.

        `known_contents` gives the hashes of the documents or mails in a file that need no parsing.
        `is_stored` tells by its hash whether a mail is stored, and is to stay as it is.
        """
        self._is_unchanged, self._known_contents, self._is_stored = is_unchanged, known_contents, is_stored
        if self._listing is None:
            yield None, self._rows()
        else:
            listing, cores = self._listing, core_limit() or os.cpu_count() or 1
            with self._document_reader(cores) as reader, listing.folder.reading():
                for queued, own in groupby(_read_ahead(self._steps(listing, reader), cores), itemgetter(0)):
                    parsing = (step.parsing for step in own if step.parsing)
                    yield queued.described, queued.to_read and self._records(listing, queued, queued.to_read, parsing)
        self._assembler.report()

    def files_again(self, wanted: Mapping[InputFile, Mapping[str, Collection[str]]]) -> Generator[DocumentFiles]:
        """Give the files of documents that were parsed earlier, from those of tonight's files that still hold them.

        For each, `wanted` has the hashes of its documents, and with them those of the files that they are drawn from.
        """
        if not (wanted and (listing := self._listing)):
            return
        with self._document_reader(1) as reader, listing.folder.reading():
            assert reader
            for file, documents in wanted.items():
                with closing(listing.folder.file(file.given)) as listed:
                    yield from reader.files_in(SourceFile(listed.path, file.name, self._assembler), documents)

    def _document_reader(self, cores: int) -> AbstractContextManager["DocumentReader | None"]:
        if self.has_only_tables:
            return nullcontext()
        # The import is here so that a source of tables loads no code for documents.
        from extract.sources.documents import DocumentReader

        return closing(DocumentReader(self._options, cores))

    def _rows(self) -> Iterator[Record]:
        """Give the records of a source that has no files."""
        with queried(self._settings.url or "", self._settings.query or "") as (header, rows):
            places = self._assembler.require(header, "`source.query`")
            for number, cells in enumerate(rows, 1):
                yield self._assembler.record(cells, places, f"query row {number}")

    def _steps(self, listing: Listing, reader: "DocumentReader | None") -> Iterator[Step]:
        """Give each file, followed by its documents. Those start to be parsed when they are taken from here."""
        for name in listing.names:
            file = listing.describe(name, listed := listing.folder.file(name))
            if listed.readers:
                self._readers.add(listed.readers)
                self._folders.add(os.path.dirname(listed.address))
            if self._is_unchanged(file):
                yield Step(QueuedFile(file, listed, None))
                continue
            is_too_large = (listed.size or 0) > (limits.most_bytes_of(name) or math.inf)
            to_read = SourceFile(listed.path, file.name, self._assembler, is_too_large=is_too_large)
            # A document's bytes stay in memory with its record, until that is staged.
            size = 0 if is_too_large else max(listed.prepare(), 0 if file.is_table else listed.size or 0)
            yield Step(queued := QueuedFile(file, listed, to_read), size=size)
            if reader and not file.is_table:
                documents = reader.start(to_read, self._known_contents(file), self._is_stored)
                yield from (Step(queued, *started) for started in documents)

    def _records(
        self, listing: Listing, queued: QueuedFile, file: SourceFile, parsing: Iterator[Parsing]
    ) -> Iterator[Record | SameContent]:
        try:
            if queued.described.is_table:
                yield from resolve_name(formats.TABLES[file.ending])(file)
            else:
                yield from (parsed.result() for parsed in parsing)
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


def read_records(
    settings: SourceSettings, is_wanted: Callable[[InputFile], bool] = lambda file: True
) -> Iterator[Record]:
    """Give the records to a caller that stores nothing, with the first ones of a file that is then skipped."""
    source, found_records = Source(settings), False
    for _, records in source.files(lambda file: not is_wanted(file), lambda file: ()):
        with suppress(FileSkipped):
            for record in records or ():
                if isinstance(record, Record):
                    found_records = True
                    yield record
    if not found_records and (trouble := source.trouble(found_records=False)):
        raise InputError(trouble)


def _read_ahead(steps: Iterator[Step], cores: int) -> Iterator[Step]:
    """Start on the next files while the last ones are stored, with a bound on the memory that they hold.

    A step's work starts when it is taken from `steps`. That is done in groups, since waking for each costs more.
    """
    group = _next_group(steps, cores)
    while group:
        following = _next_group(steps, cores)
        wait([step.parsing for step in group if step.parsing])
        yield from group
        group = following


def _next_group(steps: Iterator[Step], cores: int) -> list[Step]:
    group, size = [], 0
    for step in islice(steps, _STEPS_FOR_EACH_CORE * cores):
        group.append(step)
        if (size := size + step.size) > _BYTES_FOR_EACH_CORE * cores:
            break
    return group
