"""One page's words, held against what the page shows.

The page is drawn with its text and without. Text that makes no difference is dropped, and ink that is there without it
is read by OCR. So is text that may not be what it shows.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from extract.pages import file_hash
from extract.sources.documents.layout import Piece, turned
from extract.sources.documents.pdf import claims, recognition
from extract.sources.documents.pdf.annotations import take_in_annotations
from extract.sources.documents.pdf.characters import Characters, Numbers, characters_of
from extract.sources.documents.pdf.figures import ORNAMENTS, Edges, Figure, Kind, figures_on
from extract.sources.documents.pdf.fonts import Fonts, is_an_ornament
from extract.sources.documents.pdf.glyphs import pieces_from
from extract.sources.documents.pdf.hidden import ink_without_characters, is_a_layer, seen_among
from extract.sources.documents.pdf.lone import SURELY_WRITING, lone_characters
from extract.sources.documents.pdf.rendering import Area, Renderer
from extract.sources.documents.pdf.strikes import struck_pieces
from extract.sources.documents.pdf.ticks import with_circles, with_ticks
from extract.sources.reading import Attachment, Ocr

# The share of a page that the pictures of a scan cover.
_SCAN_SHARE = 0.5
# A scan has at least so many pixels of edges for each character that is typed on it. A letterhead has fewer.
_SCAN_INK = 8
# The share of the doubted characters that OCR has to give something for.
_LEAST_READ = 0.6


@dataclass
class PageReading:
    """What is on a page. Its pieces and its size are in points, once it is turned."""

    width: float = 0
    height: float = 0
    turn: int = 0
    pieces: list[Piece] = field(default_factory=list)
    # The texts of those that the file has as visible text.
    typed: set[str] = field(default_factory=set)
    # A line for each of a form's fields, and the files that are pinned to it.
    values: list[str] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    is_a_scan: bool = False
    adds_to_text: bool = False
    pixel_hash: str = ""
    # Whether it has writing that is not among its pieces.
    has_unread: bool = False
    # Whether any of its pieces only marks writing that OCR could not read.
    lacks_words: bool = False

    def turn_by(self, degrees: int) -> None:
        self.pieces = [turned(piece, degrees, self.width, self.height) for piece in self.pieces]
        self.width, self.height = (self.height, self.width) if degrees % 180 else (self.width, self.height)
        self.turn = (self.turn + degrees) % 360


class PageReader:
    """Reads one page. It may turn the page and add its annotations to it, in memory."""

    def __init__(self, page: Any, number: int, fonts: Fonts) -> None:
        self._fonts, characters = fonts, characters_of(page)
        if turn := _turn_of(characters):
            page.set_rotation((page.get_rotation() + turn) % 360)
        self._added = take_in_annotations(page, number)
        self._characters = characters_of(page) if turn or self._added.is_on_the_page else characters
        self._renderer = Renderer(page)
        self._reading = PageReading(
            page.get_width(), page.get_height(), turn, values=self._added.values, files=self._added.files
        )
        ground = self._renderer.draw(())
        self._edges = Edges(ground)
        # Which characters are seen, and which of those are in a font that is doubted.
        self._seen = self._doubted = np.zeros(0, bool)
        if self._characters:
            self._characters, self._seen = seen_among(page, self._characters, self._renderer, ground)
            self._seen &= ~is_an_ornament(self._characters)
            self._doubted = fonts.doubted(self._characters, self._seen, self._renderer)
        self._unspelled = ink_without_characters(self._characters, self._renderer, ground)
        if (characters := self._characters) and self._unspelled:
            # It may belong to a text object whose other glyphs have characters.
            _, top, _, bottom = characters.ink.T
            is_in_line = np.any([(top < area.bottom) & (bottom > area.top) for area in self._unspelled], axis=0)
            self._doubted |= self._seen & np.isin(characters.owner, characters.owner[is_in_line])

    def read(self, engine: Ocr | None) -> PageReading:
        """Take the words that are seen, then the marks beside them, and then whatever ink is left."""
        renderer, reading, edges = self._renderer, self._reading, self._edges
        typed, doubted = self._pieces(self._seen & ~self._doubted), self._pieces(self._doubted)
        doubted += (Piece("\ufffd", *area) for area in self._unspelled)
        reading.pieces = with_circles(with_ticks([*typed, *self._added.pieces], edges, renderer), edges)
        pictured = sum(area.shared(renderer.whole) for area, _ in renderer.pictures)
        is_pictured = pictured > _SCAN_SHARE * renderer.whole.size
        reading.typed = {piece.text for piece in reading.pieces}
        if not is_pictured:
            self._read_lone_characters(engine)
        figures = figures_on(edges, renderer, reading.pieces, self._added.drawn)
        if not figures and not doubted:
            return reading
        if is_pictured and not typed:
            figures = [figure._replace(kind=Kind.LARGE) for figure in figures]
        content = [figure for figure in figures if figure.kind not in ORNAMENTS]
        if typed:
            reading.is_a_scan = is_pictured and sum(figure.ink for figure in content) > _SCAN_INK * self._seen.sum()
        else:
            reading.is_a_scan = bool(content or doubted)
        reading.adds_to_text = any(figure.kind is Kind.LARGE for figure in content) or bool(content and not typed)
        if engine:
            self._read_by_ocr(engine, figures, self._layer(content), doubted)
        else:
            self._read_without_ocr(content, self._layer(content), doubted)
        if reading.adds_to_text or reading.has_unread:
            reading.pixel_hash = file_hash(renderer.draw(renderer.texts).pixels.tobytes())
        return reading

    def _pieces(self, which: Numbers) -> list[Piece]:
        """Return the words that some of the page's characters make."""
        if not self._characters or not which.any():
            return []
        return struck_pieces(self._characters.chosen(which), self._edges, self._renderer)

    def _read_lone_characters(self, engine: Ocr | None) -> None:
        for guess in lone_characters(self._reading.pieces, self._edges, self._renderer):
            if engine and (piece := recognition.read_lone(self._renderer, engine, guess)):
                self._reading.pieces.append(piece)
                self._edges.erase([Area.around([guess])])
            elif (guess.confidence or 0) > SURELY_WRITING:
                self._reading.has_unread = True

    def _layer(self, figures: list[Figure]) -> list[Piece]:
        """Return a scanner's own reading, which lies unseen on the writing in a picture."""
        if not self._characters or not figures:
            return []
        unseen = self._characters.chosen(~self._seen & is_a_layer(self._characters, self._reading.is_a_scan))
        return [
            piece
            for piece in pieces_from(unseen, self._reading.width, self._reading.height)
            if any(figure.area.shared(piece) for figure in figures) and self._edges.has_ink(piece)
        ]

    def _read_without_ocr(self, figures: list[Figure], layer: list[Piece], doubted: list[Piece]) -> None:
        self._reading.pieces += filter(claims.is_sound, [*layer, *doubted])
        ink = sum(figure.ink for figure in figures)
        # A scanner passes over a logo or a signature, but not over most of a page.
        self._reading.has_unread |= bool(doubted or (figures and self._edges.ink_under(layer) <= ink / 2))

    def _read_by_ocr(self, engine: Ocr, figures: list[Figure], layer: list[Piece], doubted: list[Piece]) -> None:
        reading, renderer = self._reading, self._renderer
        if reading.is_a_scan:
            found = recognition.read_page(renderer, self._doubted_texts(), engine)
        else:
            found = recognition.read_figures(renderer, self._doubted_texts(), engine, figures, doubted, reading.pieces)
        choice = claims.settled([*layer, *doubted], claims.without_echoes(found.pieces, reading.pieces), found.lost)
        if self._characters and choice.is_confirmed:
            self._fonts.trust(self._characters.chosen(self._doubted))
        if found.pieces or found.lost:
            reading.has_unread |= _leaves_unread(found, choice, doubted)
        else:
            # Doubted glyphs are then icons or ornaments, but a scanner has seen writing.
            reading.has_unread |= reading.is_a_scan and bool(layer)
        reading.adds_to_text |= found.is_more_than_a_logo
        reading.pieces += choice.pieces
        if choice.pieces and not found.turn and (reading.adds_to_text or doubted):
            reading.pieces = with_ticks(reading.pieces, self._edges, renderer)
        reading.pieces += choice.lost
        reading.lacks_words = bool(choice.lost)
        reading.turn_by(found.turn)

    def _doubted_texts(self) -> set[int]:
        """Return the text objects that OCR has to read."""
        owners = self._characters.owner if self._characters else np.zeros(0, int)
        unspelled = self._renderer.texts.difference(owners.tolist()) if self._unspelled else ()
        return {*owners[self._doubted].tolist(), *unspelled}


def _leaves_unread(found: recognition.Found, choice: claims.Settled, doubted: list[Piece]) -> bool:
    """Return whether some writing is read neither by OCR nor, believably, by the file."""
    if not found.is_legible and (len(choice.lost) >= len(found.lost) / 2 or (doubted and not choice.is_confirmed)):
        return True
    is_short = sum(len(word.text) for word in choice.pieces) < _LEAST_READ * sum(len(word.text) for word in doubted)
    return is_short or not all(claims.is_sound(word) for word in choice.pieces if len(word.text) > 2)


def _turn_of(characters: Characters | None) -> int:
    """Return by how many degrees a page has to be turned clockwise, if nearly all of its text lies one way."""
    if not characters:
        return 0
    degrees = np.degrees(characters.angle).round()
    return next((-angle % 360 for angle in (90, 180, 270) if (degrees == angle).mean() > 0.9), 0)
