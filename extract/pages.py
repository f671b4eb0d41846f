"""An input's content as pages: how readers join them into one text, and how they are stored and found again."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from extract.text import ATTACHMENT_START, PAGE_BREAK, storable, with_one_line_end

_ATTACHMENT_LINE = re.compile(f"^{re.escape(ATTACHMENT_START)}(.*?)(?: ---)?$", re.MULTILINE)
_PRINTED_KINDS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")


class Page(NamedTuple):
    """A printed page, or all of a text that has none, such as a mail's body or a table's cell."""

    text: str
    # It counts from 1 in each document and attachment, and is None where nothing is printed on pages.
    number: int | None
    # Where it begins in the input's text.
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Content(NamedTuple):
    """Pages, and the text that is hashed, stored and sent for them.

    Between its pages, the text has what is on none: page breaks, a mail's headers and the attachments' names.
    """

    text: str = ""
    pages: tuple[Page, ...] = ()

    @classmethod
    def printed(cls, texts: Iterable[str]) -> "Content":
        """Number these pages from 1, with a break between each two."""
        pieces: list[Content | str] = []
        for number, text in enumerate(texts, 1):
            pieces += [PAGE_BREAK, cls(text, (Page(text, number, 0),))]
        return cls.joined(pieces[1:])

    @classmethod
    def plain(cls, text: str) -> "Content":
        """Make one page of a text, or printed pages if it has breaks, as the text that is saved from a PDF does."""
        return cls.printed(text.split(PAGE_BREAK)) if PAGE_BREAK in text else cls(text, (Page(text, None, 0),))

    @classmethod
    def joined(cls, pieces: Iterable["Content | str"]) -> "Content":
        """Put the pieces end to end. A string is on no page."""
        texts, pages, length = [], list[Page](), 0
        for piece in pieces:
            text, own = (piece, ()) if isinstance(piece, str) else piece
            texts.append(text)
            pages += (page._replace(start=length + page.start) for page in own)
            length += len(text)
        return cls("".join(texts), tuple(pages))

    def trimmed(self) -> "Content":
        """Take the white space and the blank pages off its end."""
        text = self.text.rstrip()
        kept = (page for page in self.pages if page.start <= len(text))
        return Content(text, tuple(page._replace(text=text[page.start : page.end]) for page in kept))

    def pages_within(self, text: str) -> tuple[Page, ...]:
        """Return its pages as they stand in a record's text, which has plain line ends and may hold other columns."""
        if (offset := text.find(storable(with_one_line_end(self.text)))) < 0:
            return ()
        shortened = [found.end() for found in re.finditer("\r\n", self.text)]

        def moved(place: int) -> int:
            return offset + place - bisect_right(shortened, place)

        return tuple(_cut(text, moved(page.start), moved(page.end), page.number) for page in self.pages)


def dump_pages(pages: Sequence[Page]) -> str | None:
    """Return where the pages begin and end, as the stored input keeps that."""
    return json.dumps([(page.start, page.end, page.number) for page in pages], separators=(",", ":")) if pages else None


def pages_of(text: str, stored: str | None) -> tuple[Page, ...]:
    """Return an input's pages, from its text and what `dump_pages` gave for it."""
    if stored is None:
        return _marked_pages(text)
    return tuple(_cut(text, *bounds) for bounds in json.loads(stored))


def page_number_at(pages: Sequence[Page], offset: int) -> int | None:
    """Return the number of the printed page that has this place in the text, if one has."""
    before = bisect_right(pages, offset, key=attrgetter("start"))
    return pages[before - 1].number if before and offset < pages[before - 1].end else None


def with_page_numbers(text: str, pages: Sequence[Page]) -> str:
    """Return a text, or the start of one, with a line that names the page in place of each break."""
    pieces, done = [], 0
    for page in pages:
        if (page.number or 1) > 1 and page.start <= len(text):
            pieces += [text[done : page.start - len(PAGE_BREAK)], f"\n--- Page {page.number} ---\n"]
            done = page.start
    return "".join(pieces) + text[done:]


def _cut(text: str, start: int, end: int | None, number: int | None) -> Page:
    return Page(text[start:end], number, start)


def _marked_pages(text: str) -> tuple[Page, ...]:
    """Find the pages of a text for which no reader gave any, such as a table's cell, by the marks that it has."""
    pieces: list[Content | str] = []
    start, read = 0, Content.plain
    for line in _ATTACHMENT_LINE.finditer(text):
        pieces += [read(text[start : line.start()]), line[0]]
        start, read = line.end(), _printed if line[1].lower().endswith(_PRINTED_KINDS) else Content.plain
    return Content.joined([*pieces, read(text[start:])]).pages


def _printed(text: str) -> Content:
    return Content.printed(text.split(PAGE_BREAK))
