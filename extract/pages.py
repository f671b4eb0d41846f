"""An input's content as pages: how readers join them into one text, and how they are stored and found again."""

import json
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from operator import attrgetter
from typing import Any, NamedTuple

from extract.text import ATTACHMENT_START, PAGE_BREAK, storable, with_one_line_end

_ATTACHMENT_LINE = re.compile(f"^{re.escape(ATTACHMENT_START)}(.*?)(?: ---)?$", re.MULTILINE)
_PRINTED_KINDS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")

# No value is near to a stretch that has this in it.
_BETWEEN_STRETCHES = f"\n{'¶' * 20}\n"

# A word's start and length, and its box in ten-thousandths of the page. A tuple for each would take 15 times the room.
_WORD, _BOX_UNITS = struct.Struct("<IH4H"), 10_000


class Box(NamedTuple):
    """A place on a page that is the right way up, in shares of its width and height from the top left."""

    left: float
    top: float
    right: float
    bottom: float

    def around(self, other: "Box") -> "Box":
        """Return the smallest box that holds both."""
        left, top, right, bottom = zip(self, other, strict=True)
        return Box(min(left), min(top), max(right), max(bottom))


class Word(NamedTuple):
    """Where a word stands in its page's text, and on the page."""

    start: int
    end: int
    box: Box


class Picture(NamedTuple):
    """What a page can be drawn from."""

    # The `file_hash` of a PDF or a picture's file, and which of its pages or frames this is, from 0.
    file: str
    frame: int
    # By how many degrees it has to be turned clockwise to be the right way up.
    turn: int
    # The most pixels that are worth drawing, once it is turned.
    width: int
    height: int
    # Whether it may say more than its text: a scan, a photograph, or a page with pictures or handwriting, but no logo.
    adds_to_text: bool
    # The stretches of such a page's text that are typed, and so are exact. The rest was read by OCR.
    typed: Sequence[Sequence[int]] = ()
    # A hash of what such a page shows, which stays the same when its file is only saved again.
    pixel_hash: str = ""


class Page(NamedTuple):
    """A printed page, or all of a text that has none, such as a mail's body or a table's cell."""

    text: str
    # It counts from 1 in each document and attachment, and is None where nothing is printed on pages.
    number: int | None
    # Where it begins in the input's text.
    start: int
    picture: Picture | None = None
    # As `pack_words` gives them.
    packed_words: bytes = b""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def is_within(self, spans: Iterable[tuple[int, int]]) -> bool:
        return any(start <= self.start and self.end <= end for start, end in spans)

    @property
    def words(self) -> list[Word]:
        return [
            Word(start, start + length, Box(*(edge / _BOX_UNITS for edge in edges)))
            for start, length, *edges in _WORD.iter_unpack(self.packed_words)
        ]

    def boxes_of(self, start: int, end: int) -> list[Box]:
        """Return a box around the words that a stretch of the input's text touches, on each of its lines here."""
        start, end, boxes = start - self.start, end - self.start, list[Box]()
        touched = (word for word in _WORD.iter_unpack(self.packed_words) if start - word[1] < word[0] < end)
        for _, _, *edges in sorted(touched):
            box = Box(*(edge / _BOX_UNITS for edge in edges))
            # The text cannot tell where a line ends, since a cell that wraps is on one line there.
            if boxes and boxes[-1].top < (box.top + box.bottom) / 2 < boxes[-1].bottom:
                box = box.around(boxes.pop())
            boxes.append(box)
        return boxes


class Content(NamedTuple):
    """Pages, and the text that is hashed, stored and sent for them.

    Between its pages, the text has what is on none: page breaks, a mail's headers and the attachments' names.
    """

    text: str = ""
    pages: tuple[Page, ...] = ()

    @classmethod
    def printed(cls, pages: Iterable[Page | str]) -> "Content":
        """Number these pages from 1, with a break between each two."""
        pieces: list[Content | str] = []
        for number, page in enumerate(pages, 1):
            page = Page(page, number, 0) if isinstance(page, str) else page._replace(number=number, start=0)
            pieces += [PAGE_BREAK, cls(page.text, (page,))]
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

        return tuple(
            page._replace(text=text[moved(page.start) : moved(page.end)], start=moved(page.start))
            for page in self.pages
        )


def joined(text: str, pieces: Iterable[Sequence[int] | str]) -> str:
    """Return the text that is made of these pieces. Each is a span of `text`, or a string of its own."""
    return "".join(piece if isinstance(piece, str) else text[piece[0] : piece[1]] for piece in pieces)


def file_hash(content: bytes) -> str:
    # Processors have instructions for this hash, which makes it three times as fast as `digest`.
    return sha256(content).hexdigest()[:32]


def pack_words(words: Iterable[tuple[int, int, tuple[float, float, float, float]]]) -> bytes:
    """Return a page's words, each with the fields of a `Word`, in the form that is passed on and stored."""
    return b"".join(
        _WORD.pack(
            start,
            min(end - start, 0xFFFF),
            *[round(edge * _BOX_UNITS) if 0 <= edge <= 1 else (edge > 0) * _BOX_UNITS for edge in box],
        )
        for start, end, box in words
    )


def dump_pages(pages: Sequence[Page]) -> str | None:
    """Return where the pages begin and end, and what they are drawn from, as the stored input keeps that."""
    bounds = [(page.start, page.end, page.number, *(page.picture or ())) for page in pages]
    return json.dumps(bounds, separators=(",", ":")) if pages else None


def pages_of(text: str, stored: str | None) -> tuple[Page, ...]:
    """Return an input's pages, from its text and what `dump_pages` gave for it."""
    if stored is None:
        return _marked_pages(text)
    return tuple(_cut(text, *bounds) for bounds in json.loads(stored))


def files_drawn_from(stored: str | None) -> set[str]:
    """Return the hashes of the files that an input's pages are drawn from, by what `dump_pages` gave for it."""
    return {page.picture.file for page in pages_of("", stored) if page.picture}


@lru_cache(maxsize=4)
def read_by_ocr(text: str, stored: str | None, spans: tuple[tuple[int, int], ...]) -> str:
    """Return what OCR has read on the pages within these spans of an input's text."""
    stretches = []
    for page in pages_of(text, stored):
        if page.picture and page.picture.adds_to_text and page.is_within(spans):
            edges = [0, *(edge for span in page.picture.typed for edge in span), len(page.text)]
            stretches += [page.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return _BETWEEN_STRETCHES.join(filter(str.strip, stretches))


def page_at(pages: Sequence[Page], offset: int) -> int | None:
    """Return the position of the page that has this place in the text, if one has."""
    before = bisect_right(pages, offset, key=attrgetter("start"))
    return before - 1 if before and offset < pages[before - 1].end else None


def page_number_at(pages: Sequence[Page], offset: int) -> int | None:
    """Return the number of the printed page that has this place in the text, if one has."""
    return None if (position := page_at(pages, offset)) is None else pages[position].number


def page_range(first_page: int, last_page: int) -> str:
    """Return pages as `_pages` has them: "3-4", or "3"."""
    return f"{first_page}-{last_page}" if last_page > first_page else str(first_page)


def attachment_names(text: str) -> list[str]:
    return _ATTACHMENT_LINE.findall(text)


def attachment_starts(text: str, pages: Sequence[Page]) -> list[int]:
    """Return where each attachment's line begins. Such a line inside a page is only what somebody wrote there."""
    starts = [line.start() for line in _ATTACHMENT_LINE.finditer(text)]
    return [start for start in starts if page_at(pages, start) is None]


def with_page_numbers(text: str, pages: Sequence[Page]) -> str:
    """Return a text, or the start of one, with a line that names the page in place of each break."""
    pieces, done = [], 0
    for page in pages:
        if (page.number or 1) > 1 and page.start <= len(text):
            above = text[done : page.start].removesuffix(PAGE_BREAK)
            pieces += [above, "\n" * bool(page.start), f"--- Page {page.number} ---\n"]
            done = page.start
    return "".join(pieces) + text[done:]


def _cut(text: str, start: int, end: int | None, number: int | None, *picture: Any) -> Page:
    return Page(text[start:end], number, start, Picture(*picture) if picture else None)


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
