"""Reading a picture with Tesseract, which is built into liteparse, so that users need only its language data."""

from io import BytesIO

from liteparse import LiteParse
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.strips import Stretch
from extract.sources.reading import Ocr, worker

_DPI = 300


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Line], int]:
    worker.restart_clock()
    image.convert("L").save(saved := BytesIO(), "PDF", resolution=_DPI, quality=95)
    settings = {"ocr_language": ocr.languages, "tessdata_path": ocr.data_folder, "dpi": _DPI, "num_workers": 1}
    page = LiteParse(ocr_enabled=True, quiet=True, **settings).parse(saved.getvalue()).pages[0]
    lines = []
    for item in page.text_items:
        box = (edge * _DPI / 72 for edge in (item.x, item.y, item.x + item.width, item.y + item.height))
        word = Piece(item.text, *box, confidence=item.confidence)
        lines.append(Line(word._replace(text=""), [word], len(item.text) / 2, True))
    return lines, 0
