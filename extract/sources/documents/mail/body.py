"""Putting a mail's body together from its texts and the pictures that stand in them."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from extract.pages import Content
from extract.sources.documents import html
from extract.sources.documents.attachments.kinds import PICTURE, is_a_picture, reader_of
from extract.sources.documents.inserts import Inserts
from extract.sources.reading import Attachment, Document, ReadOptions

_SOURCES = re.compile(r"""\bsrc\s*=\s*["']?(cid:[^"'\s>]+)""", re.I)


class Body:
    """Reads the pictures that a body shows. Those that it has not read stay attachments."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._by_address: dict[str, Attachment] = {}
        # The `id`s of the files that the HTML shows, and of those that are not left to be attachments.
        self._shown, self._placed = set[int](), set[int]()

    def name(self, file: Attachment, *addresses: str) -> None:
        """Note the addresses by which HTML may refer to a file, such as `cid:logo`."""
        self._by_address |= {unquote(address).casefold(): file for address in addresses if address}

    def of_html(self, source: str) -> Document:
        document = html.document_of(source, self._options, self._find)
        # A picture that the page hides, or has only for old versions of Outlook, is no attachment either.
        named = (self._by_address.get(unquote(address).casefold()) for address in _SOURCES.findall(source))
        self._placed |= {id(file) for file in named if file and id(file) not in self._shown and is_a_picture(file)}
        return document

    def of_picture(self, file: Attachment) -> Document:
        """Read a picture that stands between the texts, unless the HTML has shown it."""
        if id(file) in self._placed or not (found := self._take(file)):
            return Document()
        inserts = Inserts(self._options)
        return inserts.placed_in(inserts.picture(found[1], found[0]))

    def not_shown(self, files: Iterable[Attachment]) -> list[Attachment]:
        return [file for file in files if id(file) not in self._placed]

    def _find(self, address: str) -> tuple[str, bytes] | None:
        if not (file := self._by_address.get(address.casefold())):
            return None
        self._shown.add(id(file))
        return self._take(file)

    def _take(self, file: Attachment) -> tuple[str, bytes] | None:
        is_wanted = reader_of(file) == PICTURE and self._options.wants(file.name)
        if not (is_wanted and isinstance(file.content, bytes) and file.content):
            return None
        self._placed.add(id(file))
        return file.name or "A picture in its body", file.content


def of_text(text: str) -> Document:
    return Document(Content.plain(text))


def stacked(parts: Iterable[Document]) -> Document:
    """Put these one below the other. Texts with no picture between them are one page."""
    whole, pieces, texts = Document(), list[Content | str](), list[str]()

    def end_page() -> None:
        pieces.extend(["\n\n", Content.plain("\n\n".join(texts))] if texts else [])
        texts.clear()

    for part in parts:
        whole.files |= part.files
        whole.attachments += part.attachments
        whole.unread += part.unread
        whole.warnings += part.warnings
        if any(page.picture for page in part.body.pages):
            end_page()
            pieces += ["\n\n", part.whole]
        elif part.whole.text.strip():
            texts.append(part.whole.text)
    end_page()
    whole.body = Content.joined(pieces[1:]) if pieces else Content.plain("")
    return whole
