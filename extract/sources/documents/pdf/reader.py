"""A PDF's pages as a person sees them, and the files that it holds."""

import re
from contextlib import closing
from math import sqrt
from typing import Any

import pypdfium2
from pypdfium2 import raw

from extract.pages import Content, Page, Picture, file_hash
from extract.records import Matters, Unread
from extract.sources.documents import layout, ocr
from extract.sources.documents.pdf.annotations import take_in_annotations
from extract.sources.documents.pdf.embedded import attachments_of, is_a_portfolio
from extract.sources.documents.pdf.fonts import Fonts
from extract.sources.documents.pdf.page import PageReader, PageReading
from extract.sources.reading import Document, Ocr, ReadOptions, Unreadable, limits, worker

_PAGES_A_CLOCK = 25
_OBJECT = re.compile(rb"\d \d+ obj\b")
# A page is worth drawing at up to 200 dpi. Some files state a size that no paper has.
_PIXELS_A_POINT, _LEAST_PIXELS, _MOST_PIXELS = 200 / 72, 1_000_000, 16_000_000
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
    files = [pdf.get_attachment(number) for number in range(pdf.count_attachments())]
    if files and is_a_portfolio(content[content.index(b"%PDF-") :]):
        return Document(attachments=attachments_of(files, is_a_portfolio=True))
    pdf.init_forms()
    hashed, fonts, tables = file_hash(content), Fonts(), layout.Tables()
    document, pages, unread, scans = Document(files={hashed: content}), [], [], []
    for number in range(len(pdf)):
        if number % _PAGES_A_CLOCK == 0:
            worker.restart_clock()
        with closing(pdf[number]) as page:
            annotations = take_in_annotations(pdf, number, page)
            reading = PageReader(page, annotations, fonts, engine).read()
        pages.append(_page(reading, annotations.values, hashed, number, tables))
        files += annotations.files
        if reading.has_unread:
            (scans if reading.is_a_scan and not engine else unread).append(number + 1)
        if engine and reading.used_ocr:
            document.read_with = [engine.languages]
    if scans:
        some = f"Of its {len(pdf):,} pages, {_listed(scans)} {'are scans' if scans[1:] else 'is a scan'}"
        raise Unreadable(f"{'It is a scan' if len(scans) == len(pdf) else some}. {_TO_READ_SCANS}")
    if unread:
        document.unread.append(_unread(unread, engine))
    document.body = Content.printed(pages).trimmed()
    document.attachments = attachments_of(files, is_a_portfolio=False)
    return document


def _page(reading: PageReading, values: list[str], hashed: str, number: int, tables: layout.Tables) -> Page:
    page = layout.laid_out(reading.pieces, reading.width, reading.height, is_a_scan=reading.is_a_scan, tables=tables)
    text = "\n\n".join(filter(None, [page.text, "\n".join(values)])) or "[Picture]" * reading.adds_to_text
    turn, area = layout.turn_of(reading.pieces), reading.width * reading.height
    scale = min(max(_PIXELS_A_POINT, sqrt(_LEAST_PIXELS / area)), sqrt(_MOST_PIXELS / area))
    width, height = (
        max(round(side * scale), 1) for side in (reading.width, reading.height)[:: -1 if turn % 180 else 1]
    )
    picture = Picture(hashed, number, (reading.turn + turn) % 360, width, height, reading.adds_to_text)
    return page._replace(text=text, picture=picture)


def _unread(numbers: list[int], engine: Ocr | None) -> Unread:
    if engine:
        return ocr.illegible(f"Each of {_listed(numbers)}" if numbers[1:] else f"Page {numbers[0]}", engine)
    return Unread(
        f"A picture, a stamp or drawn writing on {_listed(numbers)} was not read. "
        "Take ocr = false out of [source], or use a model that sees images.",
        Matters.UNLESS_SEEN,
    )


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
