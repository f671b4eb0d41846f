"""A mail's attachments after its body. Each is parsed by itself, so a bad one costs only its own text."""

from collections.abc import Callable
from importlib.util import find_spec
from itertools import count

from extract.errors import missing_extra
from extract.pages import Content
from extract.records import Matters, Unread
from extract.sources.documents.plain import codec_of
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable, formats, limits
from extract.text import ATTACHMENT_START, excerpt

# A table is only more text here, and not a source of records.
_READERS = {
    **formats.DOCUMENTS,
    **dict.fromkeys((".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".ics", ".vcf"), formats.PLAIN_TEXT),
    ".xlsx": "extract.sources.tables.excel.workbook:read",
}
# The media type decides where an attachment's name does not.
_ENDINGS = {
    "application/pdf": ".pdf",
    "application/vnd.ms-outlook": ".msg",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/tiff": ".tiff",
    "message/rfc822": ".eml",
    "text/calendar": ".ics",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/plain": ".txt",
}


class AttachmentReader:
    """Adds the attachments' texts to a mail. `parse` takes a reader's name, the bytes and their encoding."""

    def __init__(self, mail: Document, parse: Callable[[str, bytes, str], Document], options: ReadOptions) -> None:
        self._mail, self._parse, self._options = mail, parse, options
        self._pieces, self._tried = [mail.body], count(1)

    def add_all(self) -> None:
        self._add(self._mail.attachments, ())
        self._mail.body, self._mail.attachments = Content.joined(self._pieces), []

    def _add(self, attached: list[Attachment], above: tuple[str, ...]) -> None:
        """Add these attachments, and theirs. `above` names the forwarded mails that they are inside."""
        mail, pieces = self._mail, self._pieces
        for attachment in attached:
            path = (*above, excerpt(attachment.name, 150) or f"unnamed{_ENDINGS.get(attachment.media_type, '')}")
            name = " > ".join(path)
            try:
                document = self._read(attachment, len(path), next(self._tried))
                length = sum(len(piece.text) for piece in pieces)
                gap = "\n\n" if length else ""
                content = Content.joined([f"{gap}{ATTACHMENT_START}{name} ---\n", document.whole])
                # Room is left for the mail's headers.
                if length + len(content.text) > 0.99 * limits.RECORD_CHARACTERS:
                    raise Unreadable(str(limits.too_large("With it, the mail")))
            except Unreadable as failure:
                mail.unread.append(Unread(f"{name}: {failure}", Matters.NEVER, is_an_attachment=True))
                continue
            pieces.append(content)
            mail.files |= document.files
            mail.read_with += [name, *document.read_with]
            mail.warnings += (f"{name}: {warning}" for warning in document.warnings)
            self._add(document.attachments, path)

    def _read(self, attachment: Attachment, depth: int, number: int) -> Document:
        if not self._options.attachments:
            raise Unreadable("To read attachments, set attachments = true under [source].")
        if depth > (deepest := limits.ATTACHMENT_DEPTH):
            raise Unreadable(f"It is attached over {deepest} levels deep, the limit. Save it as a file.")
        if number > limits.ATTACHMENTS:
            raise Unreadable(f"The mail has over {limits.ATTACHMENTS} attachments, the limit. Save it as a file.")
        if isinstance(attachment.content, Document):
            return attachment.content
        encoding = codec_of(attachment.charset or "") or self._options.encoding
        document = self._parse(self._reader(attachment), attachment.content, encoding)
        if not (document.whole.text.strip() or document.attachments):
            raise Unreadable("It holds no text.")
        return document

    def _reader(self, attachment: Attachment) -> str:
        ending = formats.ending_of(attachment.name)
        if ending not in _READERS or attachment.media_type == "message/rfc822":
            ending = _ENDINGS.get(attachment.media_type, "")
        if not ending and isinstance(attachment.content, bytes) and attachment.content.startswith(b"%PDF-"):
            ending = ".pdf"
        if not ending:
            raise Unreadable("Files of its kind are not read.")
        if ending in formats.NEED_DOCUMENTS_EXTRA and not formats.has_documents_extra():
            raise Unreadable(str(missing_extra("Reading it", "documents")))
        if ending == ".xlsx" and not find_spec("fastexcel"):
            raise Unreadable(str(missing_extra("Reading it", "excel")))
        return _READERS[ending]
