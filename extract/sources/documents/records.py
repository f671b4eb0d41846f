"""Making records of documents and mails, which are parsed in worker processes."""

import logging
import os
import stat
import threading
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path

from extract.config.limits import amount_from
from extract.errors import InputError
from extract.input_files import DocumentFiles, SameContent
from extract.pages import file_hash
from extract.records import RawContent, Record, Unread
from extract.sources.documents import originals, plain
from extract.sources.documents.attachments import AttachmentReader
from extract.sources.reading import (
    Document,
    Places,
    ReadOptions,
    SourceFile,
    Unreadable,
    formats,
    limits,
    too_many_bytes,
    worker,
)
from extract.text import digest, dump_json, storable

log = logging.getLogger("extract")

# They are the same for every document, so that one folder may hold both mail and notes.
_COLUMNS = ("id", "text", "body", "sender", "to", "date", "subject", "message_id", "cc", "reply_to")
_ID_PLACE = _COLUMNS.index("id")
_PLACES_WITH_THE_BODY = {_COLUMNS.index("text"), _COLUMNS.index("body")}


class DocumentReader:
    """Parses documents on all cores. Each of its threads drives one worker process."""

    def __init__(self, options: ReadOptions, cores: int) -> None:
        self._options, self._seconds = options, amount_from(limits.TIME_VARIABLE, limits.DOCUMENT_SECONDS)
        self._threads = ThreadPoolExecutor(cores, "extract-read")
        self._workers: dict[int, worker.Worker] = {}
        self._is_closed = False
        self._places: Places | None = None

    def start(
        self, file: SourceFile, known: Container[str], is_stored: Callable[[str], bool] = lambda hashed: False
    ) -> Iterator[tuple[Future[Record | SameContent], int]]:
        """Start on each document of a file as it is taken from here, and give it with the bytes that it holds.

        `known` are the hashes of the contents that need no parsing. `is_stored` is for `mails_in`.
        """
        self._places = self._places or file.assembler.require(_COLUMNS, str(file.path))
        for work, size in _DocumentFile(file, self, self._places, known).work(is_stored):
            yield self._threads.submit(copy_context().run, work), size

    def read(self, ending: str, content: bytes, *, with_ocr: bool = True) -> Document:
        """Parse a document and its attachments. Raises Unreadable."""
        options = self._options if with_ocr else replace(self._options, ocr=None)
        document = self._parse(formats.DOCUMENTS[ending], content, options)
        if document.attachments:
            AttachmentReader(document, self._parse).add_all(options)
        return document

    def files_in(self, file: SourceFile, wanted: Mapping[str, Collection[str]]) -> Iterator[DocumentFiles]:
        """Give the files of documents that were parsed earlier. OCR runs only if one is not found without it."""
        return originals.files_in(file, wanted, (partial(self.read, with_ocr=False), self.read))

    def read_headers(self, mail: bytes) -> Document:
        return self._parse("extract.sources.documents.mail.mime:read_headers", mail, self._options)

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._workers.values()):
            process.abandon()
        self._threads.shutdown()
        for process in self._workers.values():
            process.close()

    def _parse(self, reader: str, content: bytes, options: ReadOptions) -> Document:
        if not content:
            raise Unreadable("It is empty. Replace it or remove it.")
        if len(content) > limits.DOCUMENT_BYTES:
            raise too_many_bytes()
        try:
            # Decoding can neither crash nor hang, so a folder of notes starts no process.
            if reader == formats.PLAIN_TEXT:
                document = plain.read(content, options)
            else:
                document = self._worker().call(reader, content, options)
        except worker.WorkerFailed as failure:
            cause = str(failure)
            raise Unreadable(f"{cause[0].upper()}{cause[1:]}. Save it again, or in smaller files.") from None
        if len(document.body.text) > limits.RECORD_CHARACTERS:
            raise Unreadable(str(limits.too_large("Its text")))
        return document

    def _worker(self) -> worker.Worker:
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = worker.Worker(limits.DOCUMENT_MEGABYTES, self._seconds)
        if self._is_closed:
            self._workers[thread].abandon()
        return self._workers[thread]


class _DocumentFile:
    """Makes the records of a document's file or a mailbox. One that cannot be read is a record too, with the cause."""

    def __init__(self, file: SourceFile, reader: DocumentReader, places: Places, known: Container[str]) -> None:
        self._file, self._reader, self._places, self._known = file, reader, places, known

    def work(self, is_stored: Callable[[str], bool]) -> Iterator[tuple[Callable[[], Record | SameContent], int]]:
        """Give a call that makes each record, with the bytes that the call holds until it is made."""
        file = self._file
        if file.ending != formats.MAILBOX:
            yield self._of_file, 0
            return
        # The import is here since it loads the whole mail package.
        from extract.sources.documents.mail.mailbox import mails_in

        try:
            self._check_is_a_file()
            mails = mails_in(file.path, lambda hashed: hashed in self._known or is_stored(hashed))
            for number, (id, mail, cut) in enumerate(mails, 1):
                yield partial(self._record, id, f"{file.label} mail {number}", ".eml", mail, cut), len(mail)
        except (OSError, InputError) as error:
            yield partial(self._not_opened, error), 0

    def _of_file(self) -> Record | SameContent:
        file = self._file
        try:
            self._check_is_a_file()
            if file.is_too_large:
                raise too_many_bytes()
            with file.path.open("rb") as opened:
                # One byte more shows a file that is over the limit, or that has grown.
                size = min(opened.seek(0, os.SEEK_END), limits.DOCUMENT_BYTES) + 1
                opened.seek(0)
                content = opened.read(size)
        except (OSError, Unreadable) as error:
            return self._not_opened(error)
        if formats.DOCUMENTS[file.ending] == formats.HTML and formats.is_own_report(content):
            return Record(file.label, "", {}, file.label)
        return self._record(file.label, file.label, file.ending, content)

    def _check_is_a_file(self) -> None:
        """Refuse a named pipe, since opening it would wait for ever."""
        path = self._file.path
        if isinstance(path, Path) and not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("It is a pipe or a device, and not a file. Remove it.")

    def _not_opened(self, error: OSError | InputError) -> Record:
        label = self._file.label
        if isinstance(error, Unreadable):
            # It has no content to hash, but it was reached, which an empty hash would deny.
            return self._unreadable(label, label, RawContent(":", ""), str(error))
        if isinstance(error, InputError):
            # A file that could not be fetched is no reject.
            raise error
        cause = f"It cannot be opened: {error.strerror}. Check its permissions, or where its link leads."
        # A record that is already stored is left as it is, so no reject would tell.
        log.warning(f"{label}: {cause}")
        return self._unreadable(label, label, RawContent("", ""), cause)

    def _record(
        self, id: str, origin: str, ending: str, content: bytes, cut: Unread | None = None
    ) -> Record | SameContent:
        if (hashed := file_hash(content)) in self._known:
            return SameContent(hashed)
        raw = RawContent(f"{hashed}:", "", hashed, ending)
        try:
            document = self._reader.read(ending, content)
            document.unread[:0] = [cut] if cut else []
            record = self._file.assembler.record(_cells(id, document), self._places, origin)
        except InputError as error:
            record = self._unreadable(self._id_by_headers(id, ending, content), origin, raw, str(error))
            record.files = originals.with_the_original(content, hashed, {})
            return record
        for warning in document.warnings:
            log.warning(f"{origin}: {warning}")
        if not record.text.strip() and (document.unread or not document.whole.text.strip()):
            fix = f"Not read: {document.unread[0].message}" if document.unread else "Replace it or remove it."
            record = self._unreadable(record.id or id, origin, raw, f"It holds no text. {fix}")
        else:
            record.pages = document.whole.pages_within(record.text) or document.body.pages_within(record.text)
            record.raw = self._raw_of_a_text(id, hashed, ending)
        # Nothing in a body can be missed by a pipeline that reads only headers.
        if not _PLACES_WITH_THE_BODY.isdisjoint(self._places.text):
            record.unread = tuple(unread._replace(message=storable(unread.message)) for unread in document.unread)
        record.files = originals.with_the_original(content, hashed, document.files)
        return record

    def _raw_of_a_text(self, name: str, hashed: str, ending: str) -> RawContent:
        # A name is not among the bytes, and changes when the file is moved.
        text, keep = (digest(name) * (_ID_PLACE in places) for places in (self._places.text, self._places.keep))
        kept = digest(dump_json([hashed, self._file.assembler.source.keep, keep]))
        return RawContent(f"{hashed}:{text}", kept, hashed, None if formats.is_plain_text(self._file.label) else ending)

    def _id_by_headers(self, id: str, ending: str, content: bytes) -> str:
        """Return the id that `source.id` gives a mail whose body cannot be read."""
        if ending == ".eml" and self._places.id != [_ID_PLACE]:
            with suppress(InputError):
                cells = _cells(id, self._reader.read_headers(content))
                return self._file.assembler.record(cells, self._places, id).id or id
        return id

    def _unreadable(self, id: str, origin: str, raw: RawContent, cause: str) -> Record:
        keep = dict.fromkeys(self._file.assembler.source.keep)
        return Record(id, "", keep, origin, raw, unreadable=storable(f"{origin}: {cause}"))


def _cells(id: str, document: Document) -> list[str | None]:
    header = document.headers.get
    date = header("Date")
    with suppress(ValueError, OverflowError):
        date = date and str(parsedate_to_datetime(date))
    mail = header("From"), header("To"), date, header("Subject"), header("Message-ID"), header("Cc"), header("Reply-To")
    return [id, document.whole.text, document.body.text, *mail]
