"""Reading a picture with Tesseract, which is built into liteparse, so that users need only its language data.

Tesseract says nothing of a line that it passes over, so its words are held against the lines that the finder sees.
"""

from io import BytesIO
from math import sqrt
from statistics import median

from liteparse import LiteParse
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.blur import blurred_lines
from extract.sources.documents.ocr.finding import find_strips
from extract.sources.documents.ocr.strips import Stretch, Strip, main_axis
from extract.sources.reading import Ocr, worker

# liteparse takes a PDF, and draws it at this resolution.
_DPI = 300
# Tesseract reads best where a line is about this many pixels high, and needs some paper around the page.
_LINE_HEIGHT, _MOST_PIXELS, _MARGIN = 44, 12_000_000, 24
# Its confidence in a word that is right, and below which a word is junk.
_SURE, _JUNK = 0.8, 0.4
# A page is not tried the other way up once this share of its lines' length is read.
_MOSTLY = 0.6
# A dense page is one call, which cannot restart the clock. So each this many lines add the usual time.
_LINES_IN_TIME = 20


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Stretch], int]:
    """Return a picture's writing, and the turn after which it stands there."""
    pixels = models.pixels_of(image)
    if not (found := find_strips(pixels)):
        return [], 0
    axis = main_axis(found) if may_turn else 0
    tries = []
    for direction in (axis, axis + 180) if may_turn else (0,):
        turn = -direction % 360
        strips = [strip.facing(direction).on_turned_page(turn, *image.size) for strip in found]
        words = _words(image.convert("L").rotate(-turn, expand=True), strips, ocr)
        sure = sum(word.right - word.left for word in words if (word.confidence or 0) >= _SURE)
        tries.append((sure, turn, strips, words))
        if sure > _MOSTLY * sum(strip.length for strip in strips):
            break
    # Words that are read by chance are no reason to turn a page over.
    _, turn, strips, words = tries[-1] if tries[-1][0] > tries[0][0] * (1 if axis else 2) else tries[0]
    # Its confidence runs lower than RapidOCR's, to whose scale every judgement is made.
    stretches = [Stretch(word._replace(confidence=sqrt(word.confidence or 0)), len(word.text)) for word in words]
    passed_over = [Stretch(strip.piece(), 2 * strip.length / strip.height) for strip in strips if _lacks(strip, words)]
    return [*stretches, *passed_over, *blurred_lines(models.turned(pixels, turn), strips)], turn


def _words(grey: Image.Image, strips: list[Strip], ocr: Ocr) -> list[Piece]:
    scale = min(_LINE_HEIGHT / median(strip.height for strip in strips), sqrt(_MOST_PIXELS / grey.width / grey.height))
    scaled = grey.resize((round(grey.width * scale) or 1, round(grey.height * scale) or 1), Image.Resampling.LANCZOS)
    page = Image.new("L", (scaled.width + 2 * _MARGIN, scaled.height + 2 * _MARGIN), scaled.getpixel((0, 0)))
    page.paste(scaled, (_MARGIN, _MARGIN))
    page.save(saved := BytesIO(), "PDF", resolution=_DPI, quality=95)
    parser = LiteParse(
        ocr_enabled=True, ocr_language=ocr.languages, tessdata_path=ocr.data_folder, dpi=_DPI, num_workers=1, quiet=True
    )
    worker.restart_clock(1 + len(strips) / _LINES_IN_TIME)
    words = []
    for item in parser.parse(saved.getvalue()).pages[0].text_items:
        edges = (item.x, item.y, item.x + item.width, item.y + item.height)
        left, top, right, bottom = ((edge * _DPI / 72 - _MARGIN) / scale for edge in edges)
        if item.text.strip() and (item.confidence or 0) >= _JUNK:
            words.append(Piece(item.text.strip(), left, top, right, bottom, confidence=item.confidence))
    worker.restart_clock()
    return words


def _lacks(strip: Strip, words: list[Piece]) -> bool:
    """Tell whether under a third of a line has words on it."""
    line = strip.piece()
    on_it = (word for word in words if line.top < (word.top + word.bottom) / 2 < line.bottom)
    covered = sum(max(0, min(word.right, line.right) - max(word.left, line.left)) for word in on_it)
    return covered < (line.right - line.left) / 3 and not strip.is_squat
