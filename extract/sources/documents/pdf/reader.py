"""A PDF's pages as a person sees them, and the files that it holds."""

import re
from collections.abc import Iterator
from contextlib import closing
from math import sqrt
from typing import Any

import pypdfium2
from pypdfium2 import raw

from extract.pages import Content, Page, Picture, file_hash
from extract.records import Matters, Unread
from extract.sources.documents import layout, ocr
from extract.sources.documents.pdf.embedded import embedded_in, is_a_portfolio
from extract.sources.documents.pdf.fonts import Fonts
from extract.sources.documents.pdf.layers import Layers
from extract.sources.documents.pdf.page import PageReader, PageReading
from extract.sources.reading import Document, Ocr, ReadOptions, Unreadable, limits, worker
from extract.text import PICTURE_MARK

# A portfolio's cover only says that a better viewer is needed. One with more than this is read too.
_COVER_CHARACTERS = 700
_OBJECT = re.compile(rb"\d \d+ obj\b")
# A page is worth drawing at up to 200 dpi. Some files state a size that no paper has.
_PIXELS_A_POINT, _LEAST_PIXELS, _MOST_PIXELS = 200 / 72, 1_000_000, 16_000_000
# What is left of a symbol whose font has no map. A form feed would pass for a page break.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_EVERYTHING = (-1e9, -1e9, 1e9, 1e9)
_TO_READ_SCANS = "To read scans, take ocr = false out of [source]."


def read(content: bytes, options: ReadOptions) -> Document:
    if b"%PDF-" not in content[:1024]:
        raise Unreadable("It is not a PDF, whatever its name says. Save or download it again.")
    # The library would read what is left of a cut file, as if that were all.
    if (end := content.rfind(b"%%EOF")) < 0 or _OBJECT.search(content, end):
        raise Unreadable("It is cut off. Copy or download it again.")
    try:
        with pypdfium2.PdfDocument(content[content.index(b"%PDF-") :]) as pdf:
            return _read(pdf, content, options.ocr)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("It is encrypted. Save a copy with no password.") from None
        raise Unreadable(f"It is damaged ({str(error).rstrip('.')}). Save or download it again.") from None


def _read(pdf: Any, content: bytes, engine: Ocr | None) -> Document:
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise Unreadable("It is an XFA form, which only Adobe's reader shows. Print it to a PDF from there.")
    if len(pdf) > limits.PAGES:
        raise Unreadable(f"It has {len(pdf):,} pages, and the limit is {limits.PAGES:,}. Split it.")
    has_a_cover = pdf.count_attachments() > 0 and is_a_portfolio(content[content.index(b"%PDF-") :])
    files = embedded_in(pdf, is_a_portfolio=has_a_cover)
    if has_a_cover and len(pdf) == 1 and pdf[0].get_textpage().count_chars() < _COVER_CHARACTERS:
        return Document(attachments=files)
    pdf.init_forms()
    hashed, fonts, layers, tables = file_hash(content), Fonts(), Layers(pdf), layout.Tables()
    pages, unread, scans, lacking = [], list[int](), list[int](), list[int]()
    for number in range(len(pdf)):
        worker.restart_clock()
        with closing(pdf[number]) as page:
            _give_a_size(page)
            layers.hide_annotations(page, number)
            reading = PageReader(page, number, fonts).read(engine)
        reading.adds_to_text |= reading.has_unread or reading.lacks_words
        pages.append(_page(reading, hashed, number, tables))
        files += reading.files
        if reading.has_unread:
            may_be_a_cover = number == 0 and len(pdf) > 1 and reading.pieces
            (scans if reading.is_a_scan and not engine and not may_be_a_cover else unread).append(number + 1)
        elif reading.lacks_words:
            lacking.append(number + 1)
    if scans:
        some = f"Of its {len(pdf):,} pages, {_listed(scans)} {'are scans' if scans[1:] else 'is a scan'}"
        raise Unreadable(f"{'It is a scan' if len(scans) == len(pdf) else some}. {_TO_READ_SCANS}")
    not_read = [*_unread(hashed, unread, engine), *_unread(hashed, lacking, engine, is_little=True)]
    return Document(Content.printed(pages).trimmed(), attachments=files, unread=not_read, files={hashed: content})


def _give_a_size(page: Any) -> None:
    """Show all of a page whose cropped part is nothing, as a viewer does."""
    if not min(page.get_size()) > 0:
        page.set_cropbox(*_EVERYTHING)
        # This has pdfium measure the page again.
        page.set_rotation(page.get_rotation())


def _page(reading: PageReading, hashed: str, number: int, tables: layout.Tables) -> Page:
    page = layout.laid_out(reading.pieces, reading.width, reading.height, is_a_scan=reading.is_a_scan, tables=tables)
    text = "\n\n".join(filter(None, [page.text, "\n".join(reading.values)])) or PICTURE_MARK * reading.adds_to_text
    turn, area = layout.turn_of(reading.pieces), reading.width * reading.height
    scale = min(max(_PIXELS_A_POINT, sqrt(_LEAST_PIXELS / area)), sqrt(_MOST_PIXELS / area))
    width, height = (
        max(round(side * scale), 1) for side in (reading.width, reading.height)[:: -1 if turn % 180 else 1]
    )
    picture = Picture(
        hashed, number, (reading.turn + turn) % 360, width, height, reading.adds_to_text, (), reading.pixel_hash
    )
    if reading.adds_to_text and reading.typed:
        picture = picture._replace(typed=_typed_spans(page._replace(text=text), reading))
    return page._replace(text=_CONTROL.sub("\ufffd", text), picture=picture)


def _typed_spans(page: Page, reading: PageReading) -> list[tuple[int, int]]:
    """Return the stretches of a page's text that lie between the words which OCR or a scanner has read."""
    read = (piece for piece in reading.pieces if piece.confidence is not None or piece.text not in reading.typed)
    words = {word for piece in read for word in piece.text.split()}
    edges = [
        edge for start, end, _ in page.words if words.issuperset(page.text[start:end].split()) for edge in (start, end)
    ]
    edges = [0, *sorted(edges), len(page.text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if page.text[start:end].strip()]


def _unread(hashed: str, numbers: list[int], engine: Ocr | None, *, is_little: bool = False) -> Iterator[Unread]:
    pictures = tuple((hashed, number - 1) for number in numbers)
    if numbers and engine:
        where = f"Each of {_listed(numbers)}" if numbers[1:] else f"Page {numbers[0]}"
        yield ocr.illegible(where, engine, is_little=is_little)._replace(pictures=pictures)
    elif numbers:
        yield Unread(
            f"A picture, a stamp, or writing that is only drawn, on {_listed(numbers)}, was not read. "
            "Take ocr = false out of [source], or use a model that sees images.",
            Matters.UNLESS_SEEN,
            pictures=pictures,
        )


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
