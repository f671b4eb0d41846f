"""A document's attachments after its body. Each is parsed by itself, so a bad one costs only its own text."""

from collections.abc import Callable
from dataclasses import replace

from extract.pages import Content
from extract.records import Matters, Unread
from extract.sources.documents.attachments import kinds
from extract.sources.documents.plain import in_charset
from extract.sources.reading import Attachment, Document, OtherFormat, ReadOptions, Unreadable, formats, limits
from extract.text import ATTACHMENT_START, excerpt

_TURNED_OFF = "To read attachments, take attachments = false out of [source]."
_NOT_CHOSEN = "Its name fits none of the globs in `source.attachments`."
_OTHER_FORMAT = "Files of its kind are not read. Save it as PDF, or list the kinds that matter in `source.attachments`."
_LONGEST_NAME = 150


class AttachmentReader:
    """Adds the attachments' texts to a document, and reports the others. `parse` takes a reader's name."""

    def __init__(self, document: Document, parse: Callable[[str, bytes, ReadOptions], Document]) -> None:
        self._document, self._parse = document, parse
        self._pieces, self._length = [document.body], len(document.body.text)
        # What has been parsed so far, at any depth.
        self._count = self._bytes = 0

    def add_all(self, options: ReadOptions) -> None:
        self._add(self._document.attachments, (), options)
        self._document.body, self._document.attachments = Content.joined(self._pieces), []

    def _add(self, files: list[Attachment], above: tuple[str, ...], options: ReadOptions) -> None:
        """Add these attachments, and theirs. `above` names the mails and zip files that they are inside."""
        for file in (file for file in files if not kinds.is_litter(file)):
            reader, ending = kinds.reader_of(file), kinds.ending_of(file)
            path = (*above, excerpt(file.name, _LONGEST_NAME) or f"unnamed{ending}")
            is_wanted = options.wants(file.name) or options.wants(f"{file.name}{ending}")
            if not (is_wanted or (options.attachments and reader in kinds.CONTAINERS)):
                self._report(path, _NOT_CHOSEN if options.attachments else _TURNED_OFF, Matters.NEVER)
                continue
            # A glob that fits a zip file's name asks for all that is in it.
            inside = replace(options, attachments=True) if is_wanted and reader == kinds.ZIP else options
            try:
                document = self._read(file, reader, len(path), inside)
                self._take(document, path, file, is_wanted=is_wanted)
            except Unreadable as failure:
                if not kinds.is_decoration(file):
                    self._report(path, str(failure), _matters(failure, reader, is_wanted=is_wanted))
                continue
            if reader == kinds.SIGNED:
                document.attachments = [replace(inner, name=file.name[:-4]) for inner in document.attachments]
            self._add(document.attachments, path, inside)

    def _read(self, file: Attachment, reader: str | None, depth: int, options: ReadOptions) -> Document:
        content = file.content
        if isinstance(content, Unreadable):
            raise content
        if isinstance(content, bytes) and (not content or content.isspace()):
            if reader in kinds.NEVER_EMPTY:
                raise Unreadable("It is empty, so it was damaged on its way. Ask for it again.")
            return Document()
        if kinds.is_encrypted(file):
            raise Unreadable("It is encrypted. Decrypt it, and save it as a file.")
        if not reader:
            raise OtherFormat(_OTHER_FORMAT)
        self._count += 1
        self._bytes += len(content) if isinstance(content, bytes) else 0
        if depth > (deepest := limits.ATTACHMENT_DEPTH):
            raise Unreadable(f"It is attached over {deepest} levels deep, the limit. Save it as a file.")
        if self._count > limits.ATTACHMENTS:
            raise Unreadable(f"There are over {limits.ATTACHMENTS} attachments, the limit. Save it as a file.")
        if self._bytes > (most := limits.UNPACKED_DOCUMENT_BYTES):
            raise Unreadable(f"With it, the attachments unpack to over {most:,} bytes, the limit. Save it as a file.")
        if isinstance(content, Document):
            return content
        return self._parse(kinds.installed(reader), content, in_charset(options, kinds.charset_of(file)))

    def _take(self, inner: Document, path: tuple[str, ...], file: Attachment, *, is_wanted: bool) -> None:
        """Add an attachment's own text, and what it says of itself."""
        document, name, text = self._document, " > ".join(path), inner.whole
        if text.text.strip() and not is_wanted:
            self._report(path, _NOT_CHOSEN, Matters.NEVER)
        elif text.text.strip():
            gap = "\n\n" if self._length else ""
            content = Content.joined([f"{gap}{ATTACHMENT_START}{name} ---\n", text])
            # Room is left for a mail's headers.
            if self._length + len(content.text) > 0.99 * limits.RECORD_CHARACTERS:
                raise Unreadable(str(limits.too_large("With it, the text")))
            self._pieces.append(content)
            self._length += len(content.text)
            document.warnings += (f"{name}: {warning}" for warning in inner.warnings)
        document.files |= inner.files
        if not kinds.is_decoration(file):
            # A mail that is cut off may have lost a file that the globs ask for.
            own = (one for one in inner.unread if is_wanted or one.matters is Matters.ALWAYS)
            document.unread += (one._replace(message=f"{name}: {one.message}", within=name) for one in own)

    def _report(self, path: tuple[str, ...], cause: str, matters: Matters) -> None:
        self._document.unread.append(Unread(f"{' > '.join(path)}: {cause}", matters, is_an_attachment=True))


def _matters(failure: Unreadable, reader: str | None, *, is_wanted: bool) -> Matters:
    # Nothing tells whether a container that cannot be opened holds a file that the globs ask for, or, without the
    # extra, whether a picture is a logo.
    is_unknown = not is_wanted or (reader == kinds.PICTURE and not formats.has_documents_extra())
    return Matters.IF_LACKING if is_unknown or isinstance(failure, OtherFormat) else Matters.ALWAYS
