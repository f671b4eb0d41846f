"""One page's words, held against what the page shows.

The page is drawn with its text and without. Text that makes no difference is dropped, and ink that is there without it
is read by OCR. So is text that may not be what it shows.
"""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from PIL import Image

from extract.sources.documents import ocr
from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf import claims
from extract.sources.documents.pdf.annotations import Annotations
from extract.sources.documents.pdf.characters import characters_of
from extract.sources.documents.pdf.figures import Edges, Figure
from extract.sources.documents.pdf.fonts import Fonts
from extract.sources.documents.pdf.glyphs import pieces_from
from extract.sources.documents.pdf.hidden import seen_characters
from extract.sources.documents.pdf.marks import with_strikes, with_ticks
from extract.sources.documents.pdf.rendering import Area, Renderer, View
from extract.sources.reading import Ocr

# How many times as large as at the first look a page is drawn for OCR. That is 200 dpi, and 400 for a fine picture.
_OCR_CLOSER, _MOST_CLOSER = 200 / 72, 400 / 72
# With more figures than this, OCR reads the area around them all at once.
_MOST_FIGURES = 6
# The share of a page that the pictures of a scan cover.
_SCAN_SHARE = 0.5
# As shares of the page: the most that a logo covers, and how far from the top or the bottom it stands.
_LOGO_SHARE, _LOGO_MARGIN = 0.04, 0.17
_LOGO_WORDS, _ICON_SIDE = 12, 32
# About how many pixels of edges a character has at the first look.
_INK_A_CHARACTER = 30


@dataclass
class PageReading:
    """What is on a page. Its pieces and its size are in points, once it is turned."""

    width: float
    height: float
    pieces: list[Piece] = field(default_factory=list)
    turn: int = 0
    is_a_scan: bool = False
    adds_to_text: bool = False
    # Whether it has writing that is not among its pieces.
    has_unread: bool = False
    used_ocr: bool = False


class PageReader:
    def __init__(self, page: Any, annotations: Annotations, fonts: Fonts, engine: Ocr | None) -> None:
        self._page, self._annotations, self._fonts, self._engine = page, annotations, fonts, engine
        self._characters = characters_of(page)
        self._renderer = Renderer(page)
        self._reading = PageReading(*page.get_size())
        # The text objects that OCR has to read, since their fonts are doubted.
        self._doubted: list[int] = []

    def read(self) -> PageReading:
        renderer, reading = self._renderer, self._reading
        ground = renderer.draw(())
        typed, in_doubted_fonts, unseen = self._own_words(ground)
        edges = Edges(ground)
        typed = with_ticks([*with_strikes(typed, edges, renderer), *self._annotations.pieces], edges, renderer)
        edges.erase(Area.around([piece]) for piece in typed if piece.is_struck)
        figures = edges.figures(renderer)
        is_pictured = (
            sum(area.shared(renderer.whole) for area, _ in renderer.pictures) > _SCAN_SHARE * renderer.whole.size
        )
        # A scanner puts its own reading on the picture, in ink that does not show, or under it.
        layer = [piece for piece in unseen if edges.has_ink(Area.around([piece]))] if figures else []
        typed_ink = _INK_A_CHARACTER * sum(len(piece.text) for piece in typed)
        pictures = [figure for figure in figures if not self._is_a_logo(figure, typed)]
        pictured_ink = sum(figure.ink for figure in pictures) + _INK_A_CHARACTER * sum(
            len(piece.text) for piece in in_doubted_fonts
        )
        reading.is_a_scan = bool(figures and not typed) or (
            pictured_ink > typed_ink / (4 if is_pictured else 1) and (is_pictured or not typed)
        )
        reading.adds_to_text = bool(pictures or (figures and not typed))
        reading.pieces = typed
        if not self._engine:
            self._without_ocr(figures if reading.is_a_scan else pictures, layer, in_doubted_fonts)
        elif figures or in_doubted_fonts:
            self._with_ocr(self._engine, figures, layer, in_doubted_fonts, edges)
        return reading

    def _own_words(self, ground: View) -> tuple[list[Piece], list[Piece], list[Piece]]:
        """Return the words that are seen, those that are seen but doubted, and those that are not seen."""
        if not (characters := self._characters):
            return [], [], []
        seen = seen_characters(characters, self._renderer, ground)
        doubted = self._fonts.doubted(characters, seen, self._renderer)
        self._doubted = np.unique(characters.owner[doubted]).tolist()
        typed, in_doubted_fonts, unseen = (
            pieces_from(characters.chosen(which), *self._page.get_size()) for which in (seen & ~doubted, doubted, ~seen)
        )
        return typed, in_doubted_fonts, unseen

    def _is_a_logo(self, figure: Figure, typed: list[Piece]) -> bool:
        """Return whether a figure is an icon, or is small and stands by itself at the top or the foot of the page."""
        area, whole = figure.area, self._renderer.whole
        if any(map(area.shared, self._annotations.drawn)):
            return False
        if max(area.width, area.height) * self._renderer.scale < _ICON_SIDE:
            return True
        body = Area(0, _LOGO_MARGIN * whole.height, whole.width, (1 - _LOGO_MARGIN) * whole.height)
        return area.size < _LOGO_SHARE * whole.size and not body.holds(area) and sum(map(area.holds, typed)) < 2

    def _without_ocr(self, figures: list[Figure], layer: list[Piece], in_doubted_fonts: list[Piece]) -> None:
        reading = self._reading
        sound = list(filter(claims.is_sound, in_doubted_fonts))
        reading.pieces += [*layer, *sound]
        unread = sum(figure.ink for figure in figures if not any(map(figure.area.shared, layer)))
        is_covered = bool(layer) and unread < 0.2 * sum(figure.ink for figure in figures)
        reading.has_unread = bool(in_doubted_fonts or (figures and not is_covered))
        reading.adds_to_text |= reading.has_unread

    def _with_ocr(
        self, engine: Ocr, figures: list[Figure], layer: list[Piece], in_doubted_fonts: list[Piece], edges: Edges
    ) -> None:
        reading = self._reading
        areas = [figure.area for figure in figures] + ([Area.around(in_doubted_fonts)] if in_doubted_fonts else [])
        read, lost, is_legible = [], [], True
        for area in [self._renderer.whole] if reading.is_a_scan else _joined(areas, 8 / self._renderer.scale):
            found = self._recognized(area, engine)
            is_a_logo = (
                not reading.is_a_scan
                and self._is_a_logo(Figure(area.grown(-8), 0), reading.pieces)
                and len(found.pieces) <= _LOGO_WORDS
            )
            read += found.pieces if reading.is_a_scan or _says_something(found.pieces) else []
            lost += [] if is_a_logo else found.lost
            is_legible &= found.is_legible or is_a_logo
            reading.adds_to_text |= not is_a_logo and len(found.pieces) > _LOGO_WORDS and not in_doubted_fonts
        choice = claims.settled([*layer, *in_doubted_fonts], read, lost)
        if choice.is_confirmed and self._characters and self._doubted:
            self._fonts.trust(self._characters.chosen(np.isin(self._characters.owner, self._doubted)))
        reading.has_unread = not is_legible and len(choice.lost) > len(lost) / 2
        reading.adds_to_text |= reading.has_unread
        reading.used_ocr = True
        reading.pieces += choice.pieces
        if choice.pieces and reading.adds_to_text:
            reading.pieces = with_ticks(reading.pieces, edges, self._renderer)
        for _ in range(reading.turn // 90):
            reading.pieces = [_turned(piece, reading.height) for piece in reading.pieces]
            reading.width, reading.height = reading.height, reading.width

    def _recognized(self, area: Area, engine: Ocr) -> ocr.Recognized:
        """Read an area, and give its words in points of the page as it is displayed."""
        renderer = self._renderer
        finest = max((scale for place, scale in renderer.pictures if place.shared(area) > area.size / 2), default=0)
        most = 300 / 72 if area.size > renderer.whole.size / 4 else _MOST_CLOSER
        view = renderer.draw(self._doubted, area, min(max(_OCR_CLOSER, finest / renderer.scale), most))
        image = Image.fromarray(cv2.cvtColor(view.pixels, cv2.COLOR_RGBA2RGB))
        found = (ocr.read_page if self._reading.is_a_scan else ocr.read_region)(image, engine)
        self._reading.turn = found.turn

        def on_page(piece: Piece) -> Piece:
            sides = found.height, found.width
            for number in range(-found.turn % 360 // 90):
                piece = _turned(piece, sides[number % 2])
            place = view.area(piece.left, piece.top, piece.right - piece.left, piece.bottom - piece.top)
            return piece._replace(**place._asdict())

        return found._replace(pieces=list(map(on_page, found.pieces)), lost=list(map(on_page, found.lost)))


def _joined(areas: list[Area], margin: float) -> list[Area]:
    """Give each area a margin, and make one of those that overlap, so that nothing is read twice."""
    joined: list[Area] = []
    for area in (area.grown(margin) for area in areas):
        while touching := list(filter(area.shared, joined)):
            joined = [other for other in joined if other not in touching]
            area = Area.around([area, *touching])
        joined.append(area)
    return joined if len(joined) <= _MOST_FIGURES else [Area.around(joined)]


def _says_something(pieces: list[Piece]) -> bool:
    """Tell writing from the single letters that OCR makes of icons and ornaments."""
    return any(
        sum(map(str.isalnum, piece.text)) > 1 or (piece.text in "23456789" and (piece.confidence or 0) > 0.98)
        for piece in pieces
    )


def _turned(piece: Piece, height: float) -> Piece:
    """Return a piece once its page, which has this height, is turned clockwise by a quarter."""
    angle = (piece.angle + 135) % 360 - 45 if piece.confidence is not None else (piece.angle + 90) % 360
    return piece._replace(
        left=height - piece.bottom, top=piece.left, right=height - piece.top, bottom=piece.right, angle=angle
    )
