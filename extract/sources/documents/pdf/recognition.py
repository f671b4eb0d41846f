"""Reading a page, or its figures, by OCR."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from extract.sources.documents import ocr
from extract.sources.documents.layout import Piece, turned
from extract.sources.documents.pdf.claims import without_echoes
from extract.sources.documents.pdf.figures import ORNAMENTS, Figure, Kind
from extract.sources.documents.pdf.rendering import Area, Renderer
from extract.sources.reading import Ocr

# How many times as large as at the first look a page is drawn. That is 200 dpi, and up to 300 for a fine picture.
_CLOSER, _CLOSEST = 200 / 72, 300 / 72
# With more figures than this, the area around them all is read at once.
_MOST_FIGURES = 8
# In pixels of the first look.
_MARGIN = 8
# Words that lean by more degrees than this are stamped or written by hand.
_LEVEL = 6
# The most words of a logo in the margin, and of one elsewhere.
_LOGO_WORDS, _NAME_WORDS = 12, 4
# In pixels: the height at which a lone character is read.
_LONE_HEIGHT = 36
_SURE = 0.95
# With no word around them, OCR takes these signs for letters.
_READ_AS = {"0": "Oo", "1": "Il", "€": "EC", "£": "EfL"}


class Found(NamedTuple):
    """What OCR has found, in points of the page as it is displayed."""

    pieces: list[Piece]
    # Where there is writing that could not be read, and whether that is little.
    lost: list[Piece]
    is_legible: bool
    # By how many degrees the page has to be turned clockwise.
    turn: int = 0
    is_more_than_a_logo: bool = False


def read_page(renderer: Renderer, texts: set[int], engine: Ocr) -> Found:
    """Read all that is not text, and these text objects."""
    return _read(renderer, texts, engine, None)


def read_figures(
    renderer: Renderer, texts: set[int], engine: Ocr, figures: list[Figure], doubted: list[Piece], typed: list[Piece]
) -> Found:
    """Read a page's figures, and the area in which the text objects have the doubted words."""
    areas = [figure.area for figure in figures] + ([Area.around(doubted)] if doubted else [])
    pieces, lost, is_legible, is_more_than_a_logo = list[Piece](), list[Piece](), True, False
    for area in _joined(areas, _MARGIN / renderer.scale):
        found = _read(renderer, texts, engine, area)
        own = [figure for figure in figures if area.holds(figure.area)]
        kinds, words = {figure.kind for figure in own}, [word for word in doubted if area.holds(word)]
        read = without_echoes(found.pieces, typed)
        # OCR makes single letters and signs of icons, so those count only in a figure that has more, or on a word.
        places = [figure.area for figure in own if any(_is_a_word(piece) for piece in read if figure.area.holds(piece))]
        places += (Area.around([word]) for word in words)
        pieces += (piece for piece in read if _is_a_word(piece) or any(place.shared(piece) for place in places))
        is_a_stamp = any(len(piece.text) > 3 and _LEVEL < piece.angle % 90 < 90 - _LEVEL for piece in read)
        if not (words or is_a_stamp or kinds - ORNAMENTS or len(read) + 4 * len(found.lost) > _LOGO_WORDS):
            continue
        lost += found.lost
        is_legible &= found.is_legible
        # Apart from the text, a figure with no words is a signature or a picture. Over it, it is a frame.
        is_plain = _is_a_name(read) if Kind.APART in kinds else not read
        is_more_than_a_logo |= not words and (bool(found.lost) or not is_plain)
    return Found(pieces, lost, is_legible, 0, is_more_than_a_logo)


def read_lone(renderer: Renderer, engine: Ocr, guess: Piece) -> Piece | None:
    """Read a lone character or number, if OCR agrees with what it looks like or is sure of another number."""
    area = Area.around([guess])
    view = renderer.draw((), area.grown(0.5 / renderer.scale), _LONE_HEIGHT / area.height / renderer.scale).grey()
    read = ocr.read_region(Image.fromarray(np.pad(view.pixels, _LONE_HEIGHT // 2, constant_values=view.paper)), engine)
    text, confidence = (
        "".join(piece.text for piece in read.pieces),
        min((piece.confidence or 0 for piece in read.pieces), default=0),
    )
    text = "".join(next((sign for sign in guess.text if letter in _READ_AS.get(sign, "")), letter) for letter in text)
    is_agreed = guess.text.casefold() == text.strip("-+%()").replace(".", "").replace(",", "").casefold()
    if is_agreed or (confidence > _SURE and guess.text.isdigit() and any(map(str.isdigit, text))):
        return Piece(text, *area.grown(0.1 * area.height), confidence=confidence)
    return None


def _read(renderer: Renderer, texts: set[int], engine: Ocr, area: Area | None) -> Found:
    size = (area or renderer.whole).size
    finest = max((scale for place, scale in renderer.pictures if place.shared(area or place) > size / 4), default=0)
    view = renderer.draw(texts, area, min(max(_CLOSER, finest / renderer.scale), _CLOSEST))
    image = Image.fromarray(cv2.cvtColor(view.pixels, cv2.COLOR_BGRA2RGB))
    found = ocr.read_region(image, engine) if area else ocr.read_page(image, engine)

    def on_the_page(piece: Piece) -> Piece:
        piece = turned(piece, -found.turn % 360, found.width, found.height)
        place = view.area(piece.left, piece.top, piece.right - piece.left, piece.bottom - piece.top)
        return piece._replace(**place._asdict())

    return Found(list(map(on_the_page, found.pieces)), list(map(on_the_page, found.lost)), found.is_legible, found.turn)


def _joined(areas: list[Area], margin: float) -> list[Area]:
    """Give each area a margin, and make one of those that overlap, so that nothing is read twice."""
    joined: list[Area] = []
    for area in (area.grown(margin) for area in areas):
        while touching := list(filter(area.shared, joined)):
            joined = [other for other in joined if other not in touching]
            area = Area.around([area, *touching])
        joined.append(area)
    return joined if len(joined) <= _MOST_FIGURES else [Area.around(joined)]


def _is_a_name(pieces: list[Piece]) -> bool:
    """Return whether these words are all that a logo would have: a few, printed level, with no number."""
    is_plain = all(abs(piece.angle) < _LEVEL and not any(map(str.isdigit, piece.text)) for piece in pieces)
    return is_plain and 0 < len(pieces) <= _NAME_WORDS and min(piece.confidence or 0 for piece in pieces) > 0.9


def _is_a_word(piece: Piece) -> bool:
    """Tell writing from the single letters that OCR makes of icons and ornaments. A ring or a bar is no 0 or 1."""
    return sum(map(str.isalnum, piece.text)) > 1 or (piece.text in "23456789$€£¥₹" and (piece.confidence or 0) > _SURE)
