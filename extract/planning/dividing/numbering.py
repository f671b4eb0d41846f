"""A record's pages as dividing counts them: from 1, through its body and all its attachments."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from extract.pages import Page, page_range, pages_of
from extract.records import Input, Span
from extract.text import ATTACHMENT_START, PAGE_BREAK

_ATTACHMENT_LINE = re.compile(f"^{re.escape(ATTACHMENT_START)}(.*) ---\n", re.MULTILINE)
_FORM_FEED = re.compile(r"\n?\f\n?")


class Division(NamedTuple):
    """One document of a record."""

    kind: str
    first_page: int
    last_page: int

    @property
    def numbers(self) -> range:
        return range(self.first_page, self.last_page + 1)

    @property
    def pages(self) -> str:
        return page_range(self.first_page, self.last_page)


@dataclass(eq=False)
class File:
    """The record itself, or one of its attachments."""

    # As in "mail.eml > invoice.pdf". It is empty for the record itself.
    name: str
    # The line that names it, and what stands between that and its pages: a mail's headers, or other columns.
    label: Span
    headers: Span
    pages: list["NumberedPage"] = field(default_factory=list)

    def is_within(self, name: str) -> bool:
        """Whether it is the file of this name, or is attached to that at any depth."""
        return not name or f"{self.name} > ".startswith(f"{name} > ")


class NumberedPage(NamedTuple):
    file: File
    span: Span
    # A text with pictures in it is in several pieces, and an empty body may have none.
    pieces: tuple[Page, ...] = ()
    # Which of `Input.pages` each piece is, or is a part of.
    positions: tuple[int, ...] = ()

    @property
    def is_printed(self) -> bool:
        return any(piece.number for piece in self.pieces)


class Numbering:
    """One record's files, and its pages, of which the first has the number 1."""

    def __init__(self, text: str, page_bounds: str | None) -> None:
        self.text = text
        self.files = [File("", (0, 0), (0, 0))]
        end = 0
        for position, piece in enumerate(pages_of(text, page_bounds)):
            # A table's cell has no attachments, whatever it says.
            if page_bounds:
                self._add_files(end, piece.start)
            follows_a_break = bool(piece.number) and PAGE_BREAK in text[end : piece.start]
            for before, part in enumerate(_between_form_feeds(piece)):
                self._add(part, position, begins_a_page=follows_a_break or before > 0)
            end = piece.end
        self._add_files(end, len(self.text))
        self._end_file(len(self.text))
        self.pages = [page for file in self.files for page in file.pages]
        # The columns that follow the document's own.
        self.trailer = self.pages[-1].span[1], len(self.text)

    def number_at(self, offset: int) -> int:
        """Return the number of the page that has this place in the text."""
        return bisect_right(self.pages, offset, key=lambda page: page.span[0])

    def _add_files(self, start: int, end: int) -> None:
        """Begin a file for each attachment's line in a stretch that is on no page."""
        for line in _ATTACHMENT_LINE.finditer(self.text[start:end]):
            label = start + line.start(), start + line.end()
            self._end_file(label[0])
            self.files.append(File(line[1], label, (label[1], label[1])))

    def _end_file(self, end: int) -> None:
        """Give a mail that has only headers its empty page."""
        file = self.files[-1]
        if not file.pages and (headers := self.text[file.label[1] : end].rstrip()):
            end = file.label[1] + len(headers)
            file.headers = file.label[1], end
            file.pages.append(NumberedPage(file, (end, end)))

    def _add(self, piece: Page, position: int, *, begins_a_page: bool) -> None:
        file = self.files[-1]
        if not file.pages:
            file.headers = file.label[1], piece.start
        page = NumberedPage(file, (piece.start, piece.end)) if begins_a_page or not file.pages else file.pages.pop()
        span = page.span[0], piece.end
        file.pages.append(NumberedPage(file, span, (*page.pieces, piece), (*page.positions, position)))


def _between_form_feeds(piece: Page) -> list[Page]:
    """Part a text at each bare form feed, which programs such as pdftotext write after every page."""
    feeds = [] if piece.picture else _FORM_FEED.finditer(piece.text.rstrip())
    edges = [0, *(edge for feed in feeds for edge in feed.span()), len(piece.text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [piece._replace(text=piece.text[start:end], start=piece.start + start) for start, end in spans]


# Each of a record's documents needs it in turn.
_remembered = lru_cache(maxsize=4)(Numbering)


def numbering_of(input: Input) -> Numbering:
    return _remembered(input.text, input.page_bounds)


def page_count(input: Input) -> int:
    return len(numbering_of(input).pages)
