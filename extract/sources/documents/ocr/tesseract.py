"""Reading a picture with Tesseract, which is built into liteparse, so that users need only its language data.

Tesseract says nothing of a line that it passes over, so its words are held against the lines that the finder sees.
"""

from io import BytesIO
from math import sqrt
from statistics import median
from typing import NamedTuple

from liteparse import LiteParse
from PIL import Image, ImageOps, ImageStat

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.blur import blurred_lines
from extract.sources.documents.ocr.finding import find_strips
from extract.sources.documents.ocr.ink import Ink, cut_out, runs_in, width_of
from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.spelling import read_line
from extract.sources.documents.ocr.strips import Stretch, Strip, lean_of, main_axis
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


class _Word(NamedTuple):
    place: Strip
    text: str
    confidence: float

    @property
    def stretch(self) -> Stretch:
        # Its confidence runs lower than RapidOCR's, on whose scale a page is judged.
        return Stretch(self.place.piece(self.text, confidence=sqrt(self.confidence)), len(self.text))


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Stretch], int]:
    """Return a picture's writing, and the turn after which it stands there."""
    pixels = models.pixels_of(image)
    if not (strips := find_strips(pixels)):
        return [], 0
    direction = main_axis(strips)
    words = _words(image, strips, direction, ocr)
    if _sure_length(words) < _MOSTLY * sum(strip.length for strip in strips):
        flipped = _words(image, strips, direction + 180, ocr)
        # Words that are read by chance are no reason to turn a page over.
        if _sure_length(flipped) > _sure_length(words) * (1 if direction else 2):
            direction, words = direction + 180, flipped
    turn = -direction % 360 if may_turn else 0
    pixels = models.turned(pixels, turn)
    strips = [strip.facing(direction).on_turned_page(turn, *image.size) for strip in strips]
    words = [word._replace(place=word.place.on_turned_page(turn, *image.size)) for word in words]
    stretches, others = [], words
    for strip in strips:
        on_it = [word for word in others if _holds(strip, word.place)]
        others = [word for word in others if word not in on_it]
        stretches += _line(pixels, strip, on_it, words)
    return [*stretches, *(word.stretch for word in others), *blurred_lines(pixels, strips)], turn


def _words(image: Image.Image, strips: list[Strip], direction: int, ocr: Ocr) -> list[_Word]:
    """Read a picture whose lines run in this direction. Tesseract is given it level, and at the size that it likes."""
    line_height, angle = median(strip.height for strip in strips), direction + lean_of(strips)
    scale = min(_LINE_HEIGHT / line_height, sqrt(_MOST_PIXELS / image.width / image.height))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    grey = image.convert("L").resize(size, Image.Resampling.LANCZOS)
    paper = round(ImageStat.Stat(grey).median[0])
    page = ImageOps.expand(grey, _MARGIN, paper).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
    page.save(saved := BytesIO(), "PDF", resolution=_DPI, quality=95)
    parser = LiteParse(
        ocr_enabled=True, ocr_language=ocr.languages, tessdata_path=ocr.data_folder, dpi=_DPI, num_workers=1, quiet=True
    )
    worker.restart_clock(1 + len(strips) / _LINES_IN_TIME)
    parsed = parser.parse(saved.getvalue()).pages[0]
    worker.restart_clock()
    whole, pixels_a_point = Strip(image.width / 2, image.height / 2, 0, 0, angle % 360), _DPI / 72 / scale
    words = []
    for item in parsed.text_items:
        from_middle = item.x + (item.width - parsed.width) / 2, item.y + (item.height - parsed.height) / 2
        x, y = whole.at(*(distance * pixels_a_point for distance in from_middle))
        # Its box is only as high as the word's ink, which for a dash is next to nothing.
        place = Strip(x, y, item.width * pixels_a_point, max(item.height * pixels_a_point, line_height), whole.angle)
        if item.text.strip() and (confidence := item.confidence or 0) >= _JUNK:
            words.append(_Word(place, item.text.strip(), confidence))
    return words


def _sure_length(words: list[_Word]) -> float:
    return sum(word.place.length for word in words if word.confidence >= _SURE)


def _holds(strip: Strip, place: Strip) -> bool:
    along, down = strip.offset_of(place.x, place.y)
    return abs(along) < strip.length / 2 and abs(down) < strip.height / 2


def _line(pixels: Pixels, strip: Strip, words: list[_Word], all_words: list[_Word]) -> list[Stretch]:
    """Return a line's words. If Tesseract has passed over some, RapidOCR's reader may be sure of the whole line."""
    if passed_over := _passed_over(pixels, strip, all_words):
        other = read_line(pixels, strip)
        # Only the dots that lead to an amount may be in doubt.
        if other and all((piece.confidence or 0) > _SURE or set(piece.text) == {"."} for piece, _ in other):
            return other
    return [*(word.stretch for word in words), *passed_over]


def _passed_over(pixels: Pixels, strip: Strip, words: list[_Word]) -> list[Stretch]:
    """Return the stretches of a line that have letters and no word."""
    ink = Ink(cut_out(pixels, strip, width := width_of(strip)))
    skipped = ink.of_letters.copy()
    for place, *_ in words:
        along, down = strip.offset_of(place.x, place.y)
        if abs(down) < max(strip.height, place.height) / 2:
            start, end = ((0.5 + (along + side * place.length / 2) / strip.length) * width for side in (-1, 1))
            skipped[max(0, round(start)) : max(0, round(end))] = False
    runs = [] if ink.is_a_pattern() else runs_in(skipped)
    return [Stretch(strip.piece("", start / width, end / width), ink.letters_in(start, end)) for start, end in runs]
