"""Reading documents on all cores. Each thread drives one worker process."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from pkgutil import resolve_name
from typing import TypeVar

from extract.cores import core_limit
from extract.sources.documents.mail.attachments import AttachmentReader
from extract.sources.reading import (
    Document,
    ReadOptions,
    Unreadable,
    Worker,
    WorkerFailed,
    formats,
    limits,
    too_many_bytes,
)

Result = TypeVar("Result")


class DocumentReader:
    def __init__(self, options: ReadOptions, seconds: float) -> None:
        self._options, self._seconds = options, seconds
        self.cores = core_limit() or os.cpu_count() or 1
        self._threads = ThreadPoolExecutor(self.cores, "extract-read")
        self._workers: dict[int, Worker] = {}
        self._is_closed = False
        self._attachments = AttachmentReader(self._parse, options)

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        """`work` may call `read`."""
        return self._threads.submit(copy_context().run, work)

    def read(self, ending: str, content: bytes) -> Document:
        """With its attachments. Raises Unreadable."""
        document = self._parse(formats.DOCUMENTS[ending], content, self._options.encoding)
        self._attachments.add_to(document)
        return document

    def read_headers(self, mail: bytes) -> Document:
        return self._parse("extract.sources.documents.mail.reader:read_only_headers", mail, self._options.encoding)

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.abandon()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.close()

    def _parse(self, reader: str, content: bytes, encoding: str) -> Document:
        if not content:
            raise Unreadable("It is empty. Replace it or remove it.")
        if len(content) > limits.DOCUMENT_BYTES:
            raise too_many_bytes()
        options = ReadOptions(encoding, self._options.attachments, self._options.ocr)
        try:
            # Decoding can neither crash nor hang, so a folder of notes starts no process.
            is_safe = reader == formats.PLAIN_TEXT
            document: Document = (
                resolve_name(reader)(content, options) if is_safe else self._worker().call(reader, content, options)
            )
        except WorkerFailed as failure:
            cause = str(failure)
            raise Unreadable(f"{cause[0].upper()}{cause[1:]}. Save it again, or in smaller files.") from None
        if len(document.body) > limits.RECORD_CHARACTERS:
            raise Unreadable(str(limits.too_large("Its text")))
        return document

    def _worker(self) -> Worker:
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = Worker(limits.DOCUMENT_MEGABYTES, self._seconds)
        if self._is_closed:
            self._workers[thread].abandon()
        return self._workers[thread]
