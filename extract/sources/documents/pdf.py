"""A PDF's pages, laid out as they are printed, with a form feed between two pages."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from liteparse import LiteParse, ParseError
from liteparse.types import PageComplexityStats, ParsedPage

from extract.sources import limits
from extract.sources.documents.document import Document, Ocr, ReadOptions, Unreadable
from extract.sources.documents.pdf_layout import has_columns, in_reading_order, tidied
from extract.sources.worker import restart_clock
from extract.text import PAGE_BREAK

_BATCH_PAGES = 25
_OCR_DPI = 300
_DYNAMIC_XFA = 2
# A scanner's stamp, a fax header or a signing service's line is text too, but less than this.
_FEW_CHARACTERS = 200
# Of a page, for a picture to be more than a logo, and for it to be the page itself.
_SMALL_SHARE, _LARGE_SHARE = 0.05, 0.5
_OBJECT = re.compile(rb"\d \d+ obj\b")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read(content: bytes, options: ReadOptions) -> Document:
    if b"%PDF-" not in content[:1024]:
        raise Unreadable("It is not a PDF, whatever its name says. Save or download it again.")
    # The library would read what is left of a cut file, as if that were all.
    if (end := content.rfind(b"%%EOF")) < 0 or _OBJECT.search(content, end):
        raise Unreadable("It is cut off. Copy or download it again.")
    try:
        return _read(content[content.index(b"%PDF-") :], options)
    except ParseError as error:
        if "password" in str(error) or "security" in str(error):
            raise Unreadable("It is encrypted. Save a copy with no password.") from None
        raise Unreadable(f"It is damaged ({error}). Save or download it again.") from None


def by_ocr(content: bytes, number: int, ocr: Ocr) -> str:
    restart_clock()
    settings = {"ocr_language": ocr.languages, "tessdata_path": ocr.data_folder, "dpi": _OCR_DPI, "num_workers": 1}
    (page,) = _parser(ocr_enabled=True, target_pages=str(number), **settings).parse(content).pages
    return tidied(page.text)


def needs_ocr(what: str) -> Unreadable:
    return Unreadable(f'{what}. To read scans, set ocr = "eng", or another of Tesseract\'s languages, under [source].')


def too_many_pages(count: int) -> Unreadable:
    return Unreadable(f"It has {count:,} pages, and the limit is {limits.PAGES:,}. Split it.")


def _parser(**settings: Any) -> LiteParse:
    return LiteParse(**{"ocr_enabled": False, "quiet": True, "max_pages": limits.PAGES, **settings})


@cache
def _usual_parser() -> LiteParse:
    return _parser(extract_form_fields=True, extract_annotations=True)


def _read(content: bytes, options: ReadOptions) -> Document:
    texts, added = {}, {}
    for page in _pages(content):
        texts[page.page_num], added[page.page_num] = tidied(page.text), list(_filled_in(page))
    for page in _again(content, [number for number, text in texts.items() if has_columns(text)], extract_blocks=True):
        texts[page.page_num] = in_reading_order(page) or texts[page.page_num]
    doubted = _again(content, [number for number, text in texts.items() if _is_sparse(text)])
    scans = [page.page_num for page in doubted if page.complexity and _is_a_scan(page.complexity)]
    if scans and not options.ocr:
        raise needs_ocr(_which(scans, len(texts)))
    if options.ocr:
        texts |= {number: by_ocr(content, number, options.ocr) for number in scans}
    pages = ["\n\n".join(filter(None, [text, "\n".join(added[number])])) for number, text in texts.items()]
    return Document(PAGE_BREAK.join(pages).rstrip(), read_with=[options.ocr.languages] if scans and options.ocr else [])


def _pages(content: bytes) -> Iterator[Any]:
    """As `parse_batches` gives them, without the Python object that it makes for each word: a quarter of its time."""
    try:
        session = _usual_parser()._native.open_batch_session_bytes(content, _BATCH_PAGES)
        if session.total_pages > limits.PAGES:
            raise too_many_pages(session.total_pages)
        while batch := session.next_batch():
            result = batch.result
            if result.form_type == _DYNAMIC_XFA:
                raise Unreadable("It is an XFA form, which only Adobe's reader shows. Print it to a PDF from there.")
            yield from result.pages
            restart_clock()
    except RuntimeError as error:
        raise ParseError(str(error)) from None


def _again(content: bytes, numbers: list[int], **settings: Any) -> Iterator[ParsedPage]:
    """A closer look, which would make every page a third slower."""
    for start in range(0, len(numbers), _BATCH_PAGES):
        chosen = ",".join(map(str, numbers[start : start + _BATCH_PAGES]))
        parser = _parser(target_pages=chosen, include_complexity=True, keep_headers_footers=True, **settings)
        yield from parser.parse(content).pages
        restart_clock()


def _is_sparse(text: str) -> bool:
    """Fonts that do not say which letters they draw give characters that are none."""
    characters = text.replace(" ", "").replace("\n", "")
    return len(characters) < _FEW_CHARACTERS or len(_UNMAPPED.findall(characters)) > len(characters) / 2


def _is_a_scan(page: PageComplexityStats) -> bool:
    if page.is_garbled or page.full_page_image or page.image_coverage > _LARGE_SHARE:
        return True
    return not page.text_length and (page.image_coverage > _SMALL_SHARE or "vector-text" in page.reasons)


def _which(scans: list[int], pages: int) -> str:
    if len(scans) == pages:
        return "It is a scan"
    listed = ", ".join(map(str, scans[:10])) + (f" and {len(scans) - 10:,} more" if scans[10:] else "")
    return f"Of its {pages:,} pages, " + (f"pages {listed} are scans" if scans[1:] else f"page {listed} is a scan")


def _filled_in(page: Any) -> Iterator[str]:
    """A form's values by name, since a tick is no text, and what was typed onto the page."""
    for field in page.form_fields or ():
        label = field.alternate_name or field.name
        if field.field_type == "checkbox":
            yield f"[{'x' if field.checked else ' '}] {label}"
        elif field.field_type == "radio":
            yield from [f"{label}: {field.export_value or field.value}"] if field.checked else []
        elif value := ", ".join(field.selected_options) or field.value:
            yield f"{label}: {value}"
    yield from (each.contents for each in page.annotations or () if each.subtype == "freetext" and each.contents)
