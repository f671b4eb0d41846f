"""From a document's file, or a mailbox, to records. One that cannot be read is a record too, with the cause."""

import logging
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import partial
from hashlib import sha256

from extract.errors import InputError
from extract.input_files import SameContent
from extract.records import RawContent, Record
from extract.sources import formats, limits
from extract.sources.documents.document import Document, Unreadable
from extract.sources.documents.reader import DocumentReader
from extract.sources.source_file import SourceFile
from extract.text import digest, dump_json, storable

log = logging.getLogger("extract")

# The same for every document, so that one folder may hold both mail and notes.
_COLUMNS = ("id", "text", "body", "sender", "to", "date", "subject", "message_id")
Work = Callable[[], Record | SameContent]


class DocumentRecords:
    """`known` are the hashes of the contents that need no parsing."""

    def __init__(self, file: SourceFile, reader: DocumentReader, known: Collection[str]) -> None:
        self._file, self._reader, self._known = file, reader, known
        self._places = file.assembler.require_once(_COLUMNS, str(file.path))

    def work(self) -> Iterator[Work]:
        """A call for each record, to be made in one of the reader's threads."""
        if self._file.ending == formats.MAILBOX:
            yield from self._work_on_mailbox()
        else:
            yield self._of_file

    def _work_on_mailbox(self) -> Iterator[Work]:
        # Here, since it brings the whole mail package.
        from extract.sources.documents.mailbox import id_of, mails_in

        file = self._file
        try:
            self._check_is_a_file()
            for number, mail in enumerate(mails_in(file.path), 1):
                yield partial(self._record, id_of(mail), f"{file.label} mail {number}", ".eml", mail)
        except (OSError, Unreadable) as error:
            yield partial(self._not_opened, error)

    def _of_file(self) -> Record | SameContent:
        file = self._file
        try:
            # One byte more shows a file that is over the limit, or that has grown.
            size = min(self._check_is_a_file(), limits.DOCUMENT_BYTES) + 1
            with file.path.open("rb") as opened:
                content = opened.read(size)
        except (OSError, Unreadable) as error:
            return self._not_opened(error)
        if formats.DOCUMENTS[file.ending] == formats.HTML and formats.is_own_report(content):
            return Record(file.label, "", {}, file.label)
        return self._record(file.label, file.label, file.ending, content)

    def _check_is_a_file(self) -> int:
        """Returns its size. Opening a named pipe would wait for ever."""
        facts = self._file.path.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise Unreadable("It is a pipe or a device, and not a file. Remove it.")
        return facts.st_size

    def _not_opened(self, error: OSError | Unreadable) -> Record:
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"It cannot be opened: {error.strerror}. Check its permissions, or where its link leads."
        return self._unreadable(self._file.label, self._file.label, RawContent("", ""), cause)

    def _record(self, id: str, origin: str, ending: str, content: bytes) -> Record | SameContent:
        # Processors have instructions for this hash, which makes it three times as fast as `digest`.
        if (hashed := sha256(content).hexdigest()[:32]) in self._known:
            return SameContent(hashed)
        source = self._file.assembler.source
        raw = RawContent(f"{hashed}:", digest(dump_json([hashed, source.keep])), hashed, self._file.ending == ".eml")
        try:
            document = self._reader.read(ending, content)
            record = self._file.assembler.record(_cells(id, document), self._places, origin)
        except InputError as error:
            return self._unreadable(id, origin, raw, str(error))
        for warning in document.warnings:
            log.warning(f"{origin}: {warning}")
        raw = raw._replace(
            text=raw.text + digest(dump_json([source.text, document.read_with]))[:8],
            was_read_otherwise=raw.was_read_otherwise and not document.has_attached_text,
        )
        return replace(record, raw=raw, unread=tuple(map(storable, document.unread)))

    def _unreadable(self, id: str, origin: str, raw: RawContent, cause: str) -> Record:
        keep = dict.fromkeys(self._file.assembler.source.keep)
        return Record(id, "", keep, origin, raw._replace(keep=""), storable(f"{origin}: {cause}"))


def _cells(id: str, document: Document) -> list[str | None]:
    header = document.headers.get
    date = header("Date")
    with suppress(ValueError, OverflowError):
        date = date and str(parsedate_to_datetime(date))
    return [
        id,
        document.text,
        document.body,
        header("From"),
        header("To"),
        date,
        header("Subject"),
        header("Message-ID"),
    ]
