"""Where a page has ink that is neither its text nor a rule or a fill, and what kind of thing that is."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import Numbers
from extract.sources.documents.pdf.rendering import Area, Renderer, View

# Of 255: the least step between two pixels that is an edge. A pale stamp has little more.
_EDGE = 12
# These are in pixels of the first look. A straight edge of this length is no part of a letter.
_RULE = 29
# Strokes that are no further apart, down and across, make one mark. Marks that are this near make one figure.
_LETTER_GAP, _FIGURE_GAP = (3, 7), 14
_LEAST_HEIGHT, _LEAST_LENGTH, _ICON_SIDE = 5, 9, 32
# A blurred picture is looked at from so many times as far, unless more words than this are typed on it.
_FURTHER, _TYPED_ON_A_SCAN = 4, 30
# As shares of the page: the most that a logo covers, and how far from the top or the foot it stands.
_LOGO_SHARE, _LOGO_MARGIN = 0.04, 0.2

# The left, top, width and height of some pixels.
Cell = Sequence[int]


class Kind(Enum):
    # Something no larger than a few letters.
    ICON = auto()
    # Something small that stands by itself at the top or the foot of the page.
    LOGO = auto()
    # Any other small thing that stands by itself. Only OCR tells a logo from a signature or a stamp.
    APART = auto()
    # A small thing that lies over typed words: a stamp, or only a frame.
    OVER_TEXT = auto()
    # A scan, a photograph or a chart, or what an annotation has drawn.
    LARGE = auto()


ORNAMENTS = {Kind.ICON, Kind.LOGO}


class Figure(NamedTuple):
    """Some marks that stand together, and may be writing."""

    area: Area
    kind: Kind
    # How many pixels of edges it has, which is about how much there may be to read.
    ink: int


class Edges:
    """The edges of a page without its text."""

    def __init__(self, ground: View) -> None:
        self.ground, self.grey = ground, ground.grey()
        pixels = cv2.copyMakeBorder(self.grey.pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
        upright, level = (
            cv2.threshold(cv2.absdiff(pixels[1:, 1:], before), _EDGE, 1, cv2.THRESH_BINARY)[1]
            for before in (pixels[1:, :-1], pixels[:-1, 1:])
        )
        self.has_any = bool(cv2.countNonZero(cv2.max(upright, level)))
        if self.has_any:
            rules = cv2.dilate(cv2.max(_opened(upright, _RULE, 1), _opened(level, 1, _RULE)), np.ones((3, 3), np.uint8))
            upright, level = cv2.subtract(upright, rules), cv2.subtract(level, rules)
        self._upright, self._level = upright, level
        self._parts: list[Cell] | None = None
        # Those that are no part of a rule.
        self.strokes = self.grey._replace(pixels=cv2.max(upright, level))

    @property
    def parts(self) -> list[Cell]:
        """The rectangle around each connected part of the strokes."""
        if self._parts is None:
            self._parts = cells_in(self.strokes.pixels) if self.has_any else []
        return self._parts

    def is_alone(self, area: Area, gap: float) -> bool:
        """Return whether nothing is drawn this near to the left or the right, as it is beside a letter of a word."""
        around = area._replace(left=area.left - gap, right=area.right + gap)
        return bool(self.strokes.within(around).sum() <= 1.1 * self.strokes.within(area).sum())

    def erase(self, areas: Iterable[Area]) -> None:
        for area in areas:
            self.strokes.within(area)[:] = 0
            self._parts = None

    def has_ink(self, piece: Piece) -> bool:
        """Return whether there is anything where a word is, or right beside it, as a point may be a little off."""
        pixels = self.grey.within(Area.around([piece]).grown((piece.bottom - piece.top) / 4))
        return bool(pixels.size and np.ptp(pixels) > 2 * _EDGE)

    def ink_under(self, pieces: list[Piece]) -> int:
        covered = self.strokes._replace(pixels=np.zeros_like(self.strokes.pixels))
        for piece in pieces:
            covered.within(Area.around([piece]).grown(piece.size / 2))[:] = 1
        return cv2.countNonZero(covered.pixels & self.strokes.pixels)

    def runs(self) -> list[Cell]:
        """Return each run of strokes that are as near as the letters of a word."""
        # What is left of a table's rules is only straight, so most pages are spared the search.
        if not any(min(width, height) > 2 for _, _, width, height in self.parts):
            return []
        return cells_in(cv2.morphologyEx(self.strokes.pixels, cv2.MORPH_CLOSE, np.ones(_LETTER_GAP, np.uint8)))

    def marks(self) -> list[Cell]:
        """Return the runs that may be writing, which bullets, corners, dotted lines and barcodes cannot."""
        return [cell for cell in self.runs() if self._may_be_writing(*cell)]

    def _may_be_writing(self, x: int, y: int, width: int, height: int) -> bool:
        if min(width, height) < _LEAST_HEIGHT or max(width, height) < _LEAST_LENGTH:
            return False
        window = np.s_[y : y + height, x : x + width]
        # Most lines through writing meet several edges, whichever way they go.
        across, down = _crossings(self._upright[window]), _crossings(self._level[window].T)
        return bool(
            min((across >= 2).sum(), (down >= 2).sum()) >= 3 and max((across >= 3).sum(), (down >= 3).sum()) >= 4
        )


def figures_on(edges: Edges, renderer: Renderer, typed: list[Piece], stamped: list[Area]) -> list[Figure]:
    """Return a page's figures. `stamped` is where its annotations have drawn."""
    strokes, page = edges.strokes, renderer.whole
    marks = edges.marks()
    codes = [cell for cell in marks if _is_a_code(strokes.area(*cell), edges, renderer)]
    edges.erase(strokes.area(*cell) for cell in codes)
    areas = _gathered([cell for cell in marks if cell not in codes], edges, renderer)
    for picture, _ in renderer.pictures:
        is_passed_over = picture.shared(page) > _LOGO_SHARE * page.size and not any(map(picture.shared, areas))
        if is_passed_over and not any(picture.holds(strokes.area(*cell)) for cell in codes):
            areas += _blurred(picture, edges, typed)
    return [Figure(area, _kind(area, renderer, typed, stamped), int(strokes.within(area).sum())) for area in areas]


def cells_in(mask: Numbers) -> list[Cell]:
    """Return the rectangle around each connected part of a mask."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(outline) for number, outline in enumerate(outlines) if family[0, number, 3] < 0]


def _gathered(marks: list[Cell], edges: Edges, renderer: Renderer) -> list[Area]:
    """Join the marks that are near each other or in one picture, with any lesser ones, such as a narrow digit."""
    if not marks:
        return []
    strokes = edges.strokes
    near = strokes._replace(pixels=np.zeros_like(strokes.pixels))
    for x, y, width, height in marks:
        # Large letters stand further apart, and their straight parts were taken for rules.
        gap = max(_FIGURE_GAP, min(width, height, 5 * _FIGURE_GAP) * 3 // 2)
        cv2.rectangle(near.pixels, (x - gap, y - gap // 2), (x + width + gap, y + height + gap // 2), 1, -1)
    for picture, _ in renderer.pictures:
        # One that fills the page may be a letterhead, whose head and foot are read apart.
        if picture.size < 0.8 * renderer.whole.size and near.within(picture).any():
            near.within(picture)[:] = 1
    areas = []
    for x, y, width, height in cells_in(near.pixels):
        left, top, across, down = cv2.boundingRect((strokes.pixels & near.pixels)[y : y + height, x : x + width])
        areas.append(strokes.area(x + left, y + top, across, down))
    return areas


def _blurred(picture: Area, edges: Edges, typed: list[Piece]) -> list[Area]:
    """Return a picture that has no sharp edges, if it shows something and is not just what the text stands on."""
    pixels = edges.ground.within(picture)
    may_have = _TYPED_ON_A_SCAN if pixels.size > edges.ground.pixels.size / 2 else 0
    if min(pixels.shape[:2]) < _FURTHER or sum(map(picture.holds, typed)) > may_have:
        return []
    smaller = cv2.resize(pixels, None, fx=1 / _FURTHER, fy=1 / _FURTHER, interpolation=cv2.INTER_AREA)
    return [picture] if Edges(View(smaller, 0, 0, 1)).strokes.pixels.sum() > _RULE else []


def _kind(area: Area, renderer: Renderer, typed: list[Piece], stamped: list[Area]) -> Kind:
    page = renderer.whole
    if any(map(area.shared, stamped)) or area.size > _LOGO_SHARE * page.size:
        return Kind.LARGE
    body = Area(0, _LOGO_MARGIN * page.height, page.width, (1 - _LOGO_MARGIN) * page.height)
    if max(area.width, area.height) * renderer.scale < _ICON_SIDE:
        return Kind.ICON
    if any(map(area.holds, typed)):
        return Kind.OVER_TEXT
    return Kind.APART if body.holds(area) else Kind.LOGO


def _is_a_code(area: Area, edges: Edges, renderer: Renderer) -> bool:
    """Recognise a barcode, whose rows are alike, or a QR code: a square that is about half black all over."""
    grey = edges.grey.within(area.grown(-2 / renderer.scale))
    if grey.size and grey.std(axis=0).mean() < grey.std() / 10:
        return True
    shorter, longer = sorted((area.width * renderer.scale, area.height * renderer.scale))
    if shorter < max(0.85 * longer, 20) or not 40 < edges.grey.within(area).mean() < 190:
        return False
    pixels = renderer.draw((), area, 400 / longer).grey().pixels
    is_dark = pixels < 128
    ninths = [part for third in np.array_split(is_dark, 3) for part in np.array_split(third, 3, axis=1)]
    is_even = all(0.25 < part.mean() < 0.8 for part in ninths)
    is_fine = min(np.median(_crossings(is_dark)), np.median(_crossings(is_dark.T))) >= 4
    return bool(is_even and is_fine and (np.abs(pixels - 127.5) > 64).mean() > 0.6)


def _opened(mask: Numbers, height: int, width: int) -> Numbers:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height, width), np.uint8), borderValue=0)


def _crossings(edges: Numbers) -> Numbers:
    """Return how many edges each row meets."""
    return np.asarray((edges[:, 1:] > edges[:, :-1]).sum(axis=1) + edges[:, 0])
