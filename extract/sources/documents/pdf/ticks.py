"""The boxes, ticks, crosses and rings that are only drawn, beside a page's words."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from math import hypot, inf
from statistics import median

import cv2
import numpy as np
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import Numbers
from extract.sources.documents.pdf.figures import Cell, Edges, cells_in
from extract.sources.documents.pdf.rendering import Area, Renderer, View

TICKED, UNTICKED, CIRCLED = "[x]", "[ ]", "[circled]"
# Of 255: how far a box stands out.
_CONTRAST = 32
# In pixels of the first look: the sides of a box, with any tick that overshoots it. A bullet is smaller.
_LEAST_BOX, _LEAST_TWIN, _MOST_BOX = 7, 9, 30
# A picture is looked at as if its lines were this high.
_LINE_POINTS = 11
_MOST_TRIED, _SURE = 2_000, 0.95
# In pixels: the size at which a shape is looked at.
_SIDE = 48
# What is typed into a drawn box to tick it, and the boxes that are typed.
_TYPED_TICKS, _TYPED_BOXES = {*"xX✓✔✕✖✗✘\u00d7√●•■"}, {*"☐□❏❐❑❒◻○◯"}


class _Shape(Enum):
    EMPTY_BOX = auto()
    TICKED_BOX = auto()
    EMPTY_RING = auto()
    # These two are bullets or icons, unless there are empty ones of their size.
    FILLED_BOX = auto()
    FILLED_RING = auto()
    TICK = auto()
    CROSS = auto()


# What the page must also have for one of these to be a choice.
_TWINS = {
    _Shape.FILLED_BOX: _Shape.EMPTY_BOX,
    _Shape.FILLED_RING: _Shape.EMPTY_RING,
    _Shape.EMPTY_RING: _Shape.FILLED_RING,
}


def with_ticks(pieces: list[Piece], edges: Edges, renderer: Renderer) -> list[Piece]:
    """Add the boxes and ticks that are drawn in line with some word, and take them out of `edges`."""
    squarish = [cell for cell in _outermost(edges) if _LEAST_BOX <= min(cell[2:]) >= max(cell[2:]) / 1.8]
    if not pieces or not squarish:
        return pieces
    words = [piece for piece in pieces if len(piece.text) > 1]
    shapes = dict(_shapes_beside(words, squarish[:_MOST_TRIED], edges, renderer))
    for area, text in _meanings(shapes, renderer.scale):
        inside = [piece for piece in pieces if area.holds(piece) or Area.around([piece]).holds(area)]
        typed = {piece.text for piece in inside if piece.confidence is None}
        is_writing = any(_is_writing(piece, shapes[area]) for piece in inside if piece.confidence)
        if typed <= _TYPED_TICKS | _TYPED_BOXES | {TICKED, UNTICKED} and not is_writing:
            is_ticked = typed & {*_TYPED_TICKS, TICKED}
            pieces = [piece for piece in pieces if piece not in inside] + [line_in(area, TICKED if is_ticked else text)]
            edges.erase([area.grown(1)])
    return pieces


def _is_writing(piece: Piece, shape: _Shape) -> bool:
    """Return whether OCR is right about what has this shape, such as a digit in a box, or the cross in "2 x 5.00"."""
    is_empty = shape in (_Shape.EMPTY_BOX, _Shape.EMPTY_RING)
    is_a_digit = (piece.confidence or 0) > _SURE and any(map(str.isdigit, piece.text))
    return shape is _Shape.CROSS or (is_a_digit and not (is_empty and piece.text == "0"))


def with_circles(pieces: list[Piece], edges: Edges) -> list[Piece]:
    """Mark the words that have a ring drawn around them, as a chosen answer has, and take the rings out of `edges`."""
    for x, y, width, height in edges.parts:
        if not _LEAST_TWIN < height < 2 * _MOST_BOX or not 0.8 * height < width < 6 * height:
            continue
        ink = edges.strokes.pixels[y : y + height, x : x + width]
        rows, columns = np.nonzero(ink)
        across, down = (2 * columns + 1) / width - 1, (2 * rows + 1) / height - 1
        is_round = (np.abs(np.hypot(across, down) - 1 + 2 / height) < 0.08 + 2.5 / height).mean() > 0.95
        # A label with round ends is flat on top.
        is_round &= ink[:2].any(axis=0).mean() < 0.6
        is_closed = np.unique(np.floor(np.arctan2(down, across) * 8 / np.pi)).size >= 15
        area = edges.strokes.area(x, y, width, height)
        # A disc has the same edge, and is a badge.
        is_hollow = abs(np.median(edges.grey.within(area)) - edges.grey.pixels[y, x]) < _CONTRAST / 2
        if is_round and is_closed and is_hollow and (inside := list(filter(area.holds, pieces))):
            last = max(inside, key=lambda piece: piece.right)
            if not _numbers_a_step(last, area, pieces):
                pieces = [
                    piece._replace(text=f"{piece.text} {CIRCLED}") if piece is last else piece for piece in pieces
                ]
            edges.erase([area])
    return pieces


def _numbers_a_step(circled: Piece, ring: Area, pieces: list[Piece]) -> bool:
    """Return whether a circled number stands before some words, unlike one that is chosen among others."""
    line = sorted(filter(ring._replace(left=0, right=inf).holds, pieces), key=lambda piece: piece.left)
    return circled.text.isdigit() and line[0] is circled and not any(piece.text.isdigit() for piece in line[1:2])


def _shapes_beside(
    words: list[Piece], cells: list[Cell], edges: Edges, renderer: Renderer
) -> Iterator[tuple[Area, _Shape]]:
    left, top, right, bottom = np.array([word[1:5] for word in words]).reshape(-1, 4).T
    for area in (edges.strokes.area(*cell) for cell in cells):
        x, y, gap = (area.left + area.right) / 2, (area.top + area.bottom) / 2, area.height / 4
        is_in_line = (top < y + gap) & (bottom > y - gap)
        if not is_in_line.any() or (is_in_line & (left < x) & (right > x)).any():
            continue
        closer = _SIDE / area.height / renderer.scale
        shape = _shape_of(renderer.draw((), area.grown(1 / renderer.scale), closer).grey().pixels)
        if shape and (shape is _Shape.TICKED_BOX or edges.is_alone(area, gap)):
            yield area, shape


def _outermost(edges: Edges) -> list[Cell]:
    """Return the small parts of a page's strokes, each with what lies inside it."""
    if not any(min(cell[2:]) > 2 for cell in edges.parts):
        return []
    filled = np.zeros_like(edges.strokes.pixels)
    for x, y, width, height in edges.parts:
        if max(width, height) <= _MOST_BOX:
            filled[y : y + height, x : x + width] = 1
    return [cell for cell in cells_in(filled) if max(cell[2:]) <= _MOST_BOX]


def line_in(area: Area, text: str) -> Piece:
    """Return a piece in the middle of an area, no higher than a line of text."""
    middle, half = (area.top + area.bottom) / 2, min(area.height / 2, 6)
    return Piece(text, area.left, middle - half, area.right, middle + half)


def _meanings(shapes: dict[Area, _Shape], scale: float) -> Iterator[tuple[Area, str]]:
    widths = {shape: {area.width * scale for area, other in shapes.items() if other is shape} for shape in _Shape}
    for area, shape in shapes.items():
        width = area.width * scale
        if shape in _TWINS and not (
            width >= _LEAST_TWIN and any(abs(other - width) < 3 for other in widths[_TWINS[shape]])
        ):
            continue
        if shape is _Shape.CROSS and widths[_Shape.TICK]:
            # Beside ticks, a cross says no.
            yield area, "✗"
        else:
            yield area, UNTICKED if shape in (_Shape.EMPTY_BOX, _Shape.EMPTY_RING) else TICKED


def _shape_of(pixels: Numbers) -> _Shape | None:
    paper = float(np.median([pixels[0, 0], pixels[0, -1], pixels[-1, 0], pixels[-1, -1]]))
    contrast = np.abs(pixels - paper)
    ink = (contrast > max(_CONTRAST, contrast.max() / 4)).view(np.uint8)
    x, y, width, height = cv2.boundingRect(ink)
    if min(width, height) < len(pixels) / 3:
        return None
    ink = ink[y : y + height, x : x + width]
    if (inside := _inside_of_box(ink)) is not None:
        if inside.mean() < 0.03:
            return _Shape.EMPTY_BOX
        is_ticked = _stroke(inside) or _stroke(1 - inside) is _Shape.TICK
        return _Shape.TICKED_BOX if is_ticked or (inside.mean() < 0.6 and _is_thin(ink)) else _Shape.FILLED_BOX
    ys, xs = np.indices(ink.shape)
    radius = np.hypot((xs + 0.5) / width - 0.5, (ys + 0.5) / height - 0.5) * 2
    if (
        abs(width - height) < 0.1 * width
        and ink[radius > 1.1].mean() < 0.02
        and ink[abs(radius - 0.93) < 0.04].mean() > 0.7
    ):
        if ink[radius < 0.6].mean() < 0.03:
            return _Shape.EMPTY_RING
        # With anything else inside, it is an icon, such as a clock.
        return _Shape.FILLED_RING if ink[radius < 0.3].mean() > 0.7 or _stroke(ink * (radius < 0.75)) else None
    return _stroke(ink)


def _inside_of_box(ink: Numbers) -> Numbers | None:
    """Return what is inside the square that some ink has, if it has one."""
    side = int(0.5 * min(ink.shape)) | 1
    rows, columns = (
        np.flatnonzero(
            cv2.erode(cv2.dilate(turned, np.ones((2, 1), np.uint8)), np.ones((1, side), np.uint8), borderValue=0).any(
                axis=1
            )
        )
        for turned in (ink, np.ascontiguousarray(ink.T))
    )
    if not rows.size or not columns.size:
        return None
    box = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    height, width = box.shape
    if min(height, width) < max(side, 0.8 * max(height, width)):
        return None
    rim, margin = max(round(0.07 * height), 2), round(0.2 * height)
    sides = box[:rim].any(axis=0), box[-rim:].any(axis=0), box[:, :rim].any(axis=1), box[:, -rim:].any(axis=1)
    return box[margin:-margin, margin:-margin] if all(edge.mean() > 0.78 for edge in sides) else None


def _is_thin(ink: Numbers) -> bool:
    """Return whether all of some ink is strokes of a pen, unlike an icon's."""
    return bool(cv2.distanceTransform(np.pad(ink, 1), cv2.DIST_L2, 3).max() < 0.14 * min(ink.shape))


def _stroke(ink: Numbers) -> _Shape | None:
    """Recognise a tick or a cross, by whether the ink is just what their two strokes would leave."""
    x, y, width, height = cv2.boundingRect(ink)
    if min(width, height) < 8:
        return None
    ink = ink[y : y + height, x : x + width]
    right, bottom = width - 1, height - 1
    foot = int(np.flatnonzero(ink[-1]).mean()), bottom
    start, end = (0, int(np.flatnonzero(ink[:, 0]).mean())), (right, int(np.flatnonzero(ink[:, -1]).mean()))
    strokes = {_Shape.CROSS: [((0, 0), (right, bottom)), ((0, bottom), (right, 0))]}
    if 0.1 * width < foot[0] < 0.55 * width and start[1] > 0.25 * height > end[1]:
        strokes[_Shape.TICK] = [(start, foot), (foot, end)]
    slack = max(round(0.11 * hypot(width, height)), 1)
    for shape, lines in strokes.items():
        path = cv2.polylines(np.zeros(ink.shape, np.uint8), list(np.array(lines, np.int32)), False, 1)
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * slack + 1,) * 2)
        is_on_path = cv2.dilate(path, brush)[ink > 0].mean() > 0.9
        if is_on_path and cv2.dilate(np.ascontiguousarray(ink), brush)[path > 0].mean() > 0.95:
            return shape
    return None


def with_ticks_in(picture: Image.Image, pieces: list[Piece]) -> list[Piece]:
    """Add the boxes and ticks of a picture that is no PDF's page to its words, which are in its pixels."""
    if not pieces:
        return pieces
    scale = max(median(piece.bottom - piece.top for piece in pieces) / _LINE_POINTS, 1)
    renderer = _PictureRenderer(picture, scale)
    found = with_ticks([_scaled(piece, 1 / scale) for piece in pieces], Edges(renderer.draw(())), renderer)
    return [_scaled(piece, scale) for piece in found]


class _PictureRenderer(Renderer):
    """Draws a picture as a page on which so many of its pixels make a point."""

    def __init__(self, picture: Image.Image, pixels_a_point: float) -> None:
        self._picture, self._pixels_a_point, self.scale = picture, pixels_a_point, 1
        self.whole = Area(0, 0, picture.width / pixels_a_point, picture.height / pixels_a_point)

    def draw(self, texts: Iterable[int], area: Area | None = None, closer: float = 1) -> View:
        area = (area or self.whole).inside(self.whole)
        part = self._picture.crop(Area(*(edge * self._pixels_a_point for edge in area)))
        size = max(round(area.width * closer), 1), max(round(area.height * closer), 1)
        return View(np.asarray(part.resize(size).convert("RGBA")), area.left, area.top, closer)


def _scaled(piece: Piece, by: float) -> Piece:
    return piece._replace(left=piece.left * by, top=piece.top * by, right=piece.right * by, bottom=piece.bottom * by)
