"""A record's pages as dividing counts them: from 1, through its body and all its attachments."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from extract.pages import Page, pages_of
from extract.records import Input, Span
from extract.text import ATTACHMENT_START, PAGE_BREAK

_ATTACHMENT_LINE = re.compile(f"^{re.escape(ATTACHMENT_START)}(.*) ---\n", re.MULTILINE)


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
        """Its pages as `_pages` has them: "3-4", or "3"."""
        return f"{self.first_page}-{self.last_page}" if self.last_page > self.first_page else str(self.first_page)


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
    # Which of `Input.pages` it is made of. A text with pictures in it has several, and an empty body may have none.
    positions: range = range(0)
    pieces: tuple[Page, ...] = ()

    @property
    def is_printed(self) -> bool:
        return any(piece.number for piece in self.pieces)


class Numbering:
    """One record's files, and its pages, of which the first has the number 1."""

    def __init__(self, text: str, page_bounds: str | None) -> None:
        self.text, self.pieces = text, pages_of(text, page_bounds)
        self.files = [File("", (0, 0), (0, 0))]
        end = 0
        for position, piece in enumerate(self.pieces):
            # A table's cell has no attachments, whatever it says.
            if page_bounds:
                self._add_files(end, piece.start)
            self._add(piece, position, follows_a_break=PAGE_BREAK in self.text[end : piece.start])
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

    def _add(self, piece: Page, position: int, *, follows_a_break: bool) -> None:
        file, start, first = self.files[-1], piece.start, position
        if not file.pages:
            file.headers = file.label[1], start
        elif not (follows_a_break and piece.number):
            continued = file.pages.pop()
            start, first = continued.span[0], continued.positions.start
        pieces = self.pieces[first : position + 1]
        file.pages.append(NumberedPage(file, (start, piece.end), range(first, position + 1), pieces))


# Each of a record's documents needs it in turn.
_remembered = lru_cache(maxsize=4)(Numbering)


def numbering_of(input: Input) -> Numbering:
    return _remembered(input.text, input.page_bounds)


def page_count(input: Input) -> int:
    return len(numbering_of(input).pages)
