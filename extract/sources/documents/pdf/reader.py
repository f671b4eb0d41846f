"""A PDF's pages, laid out as they are printed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from liteparse import LiteParse

from extract.pages import Content
from extract.sources.documents.pdf.layout import text_and_turn
from extract.sources.reading import Document, Ocr, ReadOptions, Unreadable, limits, worker

_PAGES_AT_ONCE = 25
_DYNAMIC_XFA = 2
_WITH_FORMS = {"extract_form_fields": True, "extract_annotations": True}
# A scanner's stamp, a fax header or a signing service's footer is text too, but less than either of these.
_FEW_CHARACTERS, _FEW_LINES = 200, 6
# The shares of a page that a picture needs to be worth a look, to be more than a logo, and to be the page.
_SMALL_SHARE, _FAIR_SHARE, _LARGE_SHARE = 0.05, 0.15, 0.5
_OCR_DPI = 300
# Tesseract's confidence in a page that is the right way up, and below which its text is mostly wrong.
_SURE, _UNSURE = 0.85, 0.6
_OBJECT = re.compile(rb"\d \d+ obj\b")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_TO_READ_SCANS = 'To read scans, set ocr = "eng", or another of Tesseract\'s languages, under [source].'


def read(content: bytes, options: ReadOptions) -> Document:
    if b"%PDF-" not in content[:1024]:
        raise Unreadable("It is not a PDF, whatever its name says. Save or download it again.")
    # The library would read what is left of a cut file, as if that were all.
    if (end := content.rfind(b"%%EOF")) < 0 or _OBJECT.search(content, end):
        raise Unreadable("It is cut off. Copy or download it again.")
    try:
        return _read(content[content.index(b"%PDF-") :], options)
    except RecursionError:
        raise
    except RuntimeError as error:
        if "password" in str(error) or "security" in str(error):
            raise Unreadable("It is encrypted. Save a copy with no password.") from None
        raise Unreadable(f"It is damaged ({error}). Save or download it again.") from None


def by_ocr(content: bytes, number: int, ocr: Ocr) -> tuple[str, bool]:
    """Return a page's text, and whether Tesseract is sure enough of it. A page that reads poorly is tried turned."""
    settings = {"ocr_language": ocr.languages, "tessdata_path": ocr.data_folder, "dpi": _OCR_DPI, "num_workers": 1}
    best, text = -1.0, ""
    for turn in (0, 270, 90, 180):
        page = _turned(content, number, turn, ocr_enabled=True, **settings)
        if (confidence := _confidence(page.text_items)) > best:
            best, text = confidence, text_and_turn(page, is_a_scan=True)[0]
        if best >= _SURE:
            break
    return text, best >= _UNSURE


def unsure_of(numbers: list[int]) -> list[str]:
    """Return the warning for these pages, if there are any."""
    return [f"OCR is unsure of {_listed(numbers)}. Check its text, and that `ocr` is its language."] if numbers else []


def needs_ocr(what: str) -> Unreadable:
    return Unreadable(f"{what}. {_TO_READ_SCANS}")


def check_page_count(count: int) -> None:
    if count > limits.PAGES:
        raise Unreadable(f"It has {count:,} pages, and the limit is {limits.PAGES:,}. Split it.")


def _parser(**settings: Any) -> Any:
    """Make the library's inner parser. Its public one copies every word into Python, a quarter of its time."""
    return LiteParse(**{"ocr_enabled": False, "quiet": True, "max_pages": limits.PAGES, **settings})._native


@cache
def _usual_parser() -> Any:
    return _parser(**_WITH_FORMS)


def _read(content: bytes, options: ReadOptions) -> Document:
    texts = {}
    for page in _pages(content):
        text, turn = text_and_turn(page)
        texts[page.page_num] = text_and_turn(_turned(content, page.page_num, turn))[0] if turn else text
    document, scans, pictures = Document(), [], []
    for number, facts in _facts(content, [number for number, text in texts.items() if _is_sparse(text)]):
        if _is_a_scan(facts, may_be_a_cover=number == 1 and len(texts) > 1):
            scans.append(number)
        elif facts.image_coverage > _FAIR_SHARE:
            pictures.append(number)
    if options.ocr and (scans or pictures):
        read = {number: by_ocr(content, number, options.ocr) for number in (*scans, *pictures)}
        texts |= {number: text for number, (text, _) in read.items()}
        document.read_with = [options.ocr.languages]
        document.warnings = unsure_of([number for number in scans if not read[number][1]])
    elif len(scans) == len(texts):
        raise needs_ocr("It is a scan")
    elif scans:
        raise needs_ocr(f"Of its {len(texts):,} pages, {_listed(scans)} {'are scans' if scans[1:] else 'is a scan'}")
    elif pictures:
        document.warnings = [f"A large picture on {_listed(pictures)} was not read. {_TO_READ_SCANS}"]
    document.body = Content.printed(texts.values()).trimmed()
    return document


def _pages(content: bytes) -> Iterator[Any]:
    session = _usual_parser().open_batch_session_bytes(content, _PAGES_AT_ONCE)
    check_page_count(session.total_pages)
    while chunk := session.next_batch():
        result = chunk.result
        if result.form_type == _DYNAMIC_XFA:
            raise Unreadable("It is an XFA form, which only Adobe's reader shows. Print it to a PDF from there.")
        yield from result.pages
        worker.restart_clock()


def _turned(content: bytes, number: int, turn: int, **settings: Any) -> Any:
    worker.restart_clock()
    chosen = {"target_pages": str(number), "page_orientation_corrections": [(number, turn)]}
    return _parser(**chosen, **_WITH_FORMS, **settings).parse_bytes(content).pages[0]


def _facts(content: bytes, numbers: list[int]) -> Iterator[tuple[int, Any]]:
    """Give what the library finds of these pages' pictures and fonts. It would make every page a third slower."""
    for start in range(0, len(numbers), _PAGES_AT_ONCE):
        chosen = ",".join(map(str, numbers[start : start + _PAGES_AT_ONCE]))
        parser = _parser(target_pages=chosen, include_complexity=True)
        yield from ((page.page_num, page.complexity) for page in parser.parse_bytes(content).pages)
        worker.restart_clock()


def _is_sparse(text: str) -> bool:
    """Return whether a page has little text, or mostly the non-letters that a font with no map gives."""
    characters = text.replace(" ", "").replace("\n", "")
    is_short = len(characters) < _FEW_CHARACTERS or text.count("\n") - text.count("\n\n") < _FEW_LINES
    return is_short or len(_UNMAPPED.findall(characters)) > len(characters) / 2


def _is_a_scan(facts: Any, *, may_be_a_cover: bool) -> bool:
    if facts.is_garbled or facts.full_page_image:
        return True
    if facts.text_length:
        return bool(facts.image_coverage > _LARGE_SHARE and not may_be_a_cover)
    return bool(facts.image_coverage > _SMALL_SHARE or "vector-text" in facts.reasons)


def _confidence(pieces: list[Any]) -> float:
    """Return how sure Tesseract is. Words that run up the page count as unsure, since they come in no order."""
    words = [piece for piece in pieces if piece.confidence is not None and len(piece.text) > 2]
    sure = sum(piece.confidence * len(piece.text) for piece in words if piece.width >= piece.height)
    return sure / sum(len(piece.text) for piece in words) if words else 1


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
