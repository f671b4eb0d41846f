"""What is drawn on a page's words and beside them: lines that strike them out, and boxes that are ticked or not."""

from enum import Enum, auto
from math import hypot

import cv2
import numpy as np

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import Numbers
from extract.sources.documents.pdf.figures import Edges, boxes_in
from extract.sources.documents.pdf.rendering import Area, Renderer, View

TICKED, UNTICKED = "[x]", "[ ]"
# Of 255: how far a line or a box stands out. A chart's grid and ruled paper are paler.
_LINE_CONTRAST, _BOX_CONTRAST = 48, 32
# As shares of a word's box from its top: where a line strikes it. An underline is at 0.8 or below.
_STRIKE_FROM, _STRIKE_TO = 0.33, 0.7
# In pixels of the first look: the sides of a box, with any tick that overshoots it.
_LEAST_BOX, _MOST_BOX = 7, 30
_MOST_TRIED = 2_000
# What is typed into a drawn box to tick it, and the boxes that are typed.
_TYPED_TICKS, _TYPED_BOXES = {*"xX✓✔✕✖✗✘\u00d7√●•■"}, {*"☐□❏❐❑❒◻○◯"}


class _Shape(Enum):
    EMPTY_BOX = auto()
    TICKED_BOX = auto()
    EMPTY_RING = auto()
    # A ring with a dot, or a solid box or disc. It is a bullet or an icon, unless there are empty ones of its size.
    FILLED = auto()
    TICK = auto()
    CROSS = auto()


def with_strikes(pieces: list[Piece], edges: Edges, renderer: Renderer) -> list[Piece]:
    """Mark the words that have a line through them."""
    if not edges.has_any:
        return pieces
    return [
        piece._replace(is_struck=True) if _is_crossed(piece, edges.grey) and _is_struck(piece, renderer) else piece
        for piece in pieces
    ]


def _is_crossed(piece: Piece, ground: View) -> bool:
    """Return whether the middle of a word has anything behind it, which is quickly told."""
    x, height = int((piece.left + piece.right) / 2 * ground.scale), piece.bottom - piece.top
    top, bottom = (max(int((piece.top + share * height) * ground.scale), 0) for share in (_STRIKE_FROM, _STRIKE_TO))
    column = ground.pixels[max(top - 1, 0) : bottom + 1, x : x + 1].tobytes()
    return bool(column) and max(column) - min(column) > _LINE_CONTRAST / 3 and piece.angle % 90 == 0


def _is_struck(piece: Piece, renderer: Renderer) -> bool:
    box, turns = Area.around([piece]), round(piece.angle / 90)
    height = box.width if turns % 2 else box.height
    ink = np.rot90(_ink(renderer.draw((), box, 24 / height / renderer.scale).grey().pixels, _LINE_CONTRAST), turns)
    # Rules may run along the top and the bottom, and one may cross it.
    rim = round(0.15 * len(ink))
    ink[:rim] = ink[len(ink) - rim :] = 0
    thickness = ink.sum(axis=0)
    is_thin = (thickness > 0) & (thickness < 0.4 * len(ink))
    if is_thin.mean() < 0.75:
        return False
    middles = (np.arange(len(ink)) + 0.5) @ ink[:, is_thin] / thickness[is_thin] / len(ink)
    is_one_line = np.abs(np.diff(middles)).sum() < 1
    return bool(is_one_line and _STRIKE_FROM < middles.mean() < _STRIKE_TO and not _is_a_frame(box, turns, renderer))


def _is_a_frame(box: Area, turns: int, renderer: Renderer) -> bool:
    """Return whether the line through a word turns a corner at both ends, as a table's rule or a stamp's frame does."""
    whole, reach = renderer.whole, min(box.width, box.height) if turns % 2 else box.height
    near = box.grown(reach / 2)
    band = Area(near.left, 0, near.right, whole.bottom) if turns % 2 else Area(0, near.top, whole.right, near.bottom)
    view = renderer.draw((), band, 2).grey()
    inner = view.within(box)
    ink = (np.abs(view.pixels - np.median(inner)) > _LINE_CONTRAST / 2).view(np.uint8)
    labels = cv2.connectedComponents(ink)[1]
    own = view._replace(pixels=labels).within(box.grown(-0.15 * min(box.width, box.height)))
    if not own.any():
        return False
    line = np.rot90(labels == np.bincount(own[own > 0]).argmax(), turns)
    columns, end = np.flatnonzero(line.any(axis=0)), max(round(reach * view.scale / 2), 1)
    ends = line[:, columns[:end]], line[:, columns[-end:]]
    return all(part.any(axis=1).mean() > 0.35 for part in ends)


def with_ticks(pieces: list[Piece], edges: Edges, renderer: Renderer) -> list[Piece]:
    """Add the boxes and ticks that are drawn in line with some word, and take them out of `edges`."""
    if not pieces or not cv2.countNonZero(edges.strokes.pixels):
        return pieces
    boxes = np.array([piece[1:5] for piece in pieces])
    is_a_word = np.array([len(piece.text) > 1 for piece in pieces])
    found: list[tuple[Area, _Shape]] = []
    squarish = [
        edges.strokes.area(*box)
        for box in boxes_in(edges.strokes.pixels, cv2.RETR_EXTERNAL)
        if min(box[2:]) >= _LEAST_BOX and max(box[2:]) <= min(_MOST_BOX, 1.8 * min(box[2:]))
    ]
    for area in squarish[:_MOST_TRIED]:
        x, y = (area.left + area.right) / 2, (area.top + area.bottom) / 2
        in_line = (boxes[:, 1] < y + area.height / 4) & (boxes[:, 3] > y - area.height / 4)
        is_in_a_word = (in_line & is_a_word & (boxes[:, 0] < x) & (boxes[:, 2] > x)).any()
        # A letter that is drawn has others beside it.
        around = area._replace(left=area.left - area.height / 4, right=area.right + area.height / 4)
        is_alone = edges.strokes.within(around).sum() <= 1.1 * edges.strokes.within(area).sum()
        if (in_line & is_a_word).any() and not is_in_a_word and is_alone:
            pixels = renderer.draw((), area.grown(1 / renderer.scale), 48 / area.height / renderer.scale).grey().pixels
            found += [(area, shape)] if (shape := _shape_of(pixels)) else []
    for area, text in _meanings(found):
        inside = [piece for piece in pieces if area.holds(piece) or Area.around([piece]).holds(area)]
        typed = {piece.text for piece in inside if piece.confidence is None}
        if typed <= _TYPED_TICKS | _TYPED_BOXES | {TICKED, UNTICKED}:
            is_ticked = typed & {*_TYPED_TICKS, TICKED}
            pieces = [piece for piece in pieces if piece not in inside] + [tick(area, TICKED if is_ticked else text)]
            edges.erase([area.grown(1)])
    return pieces


def tick(area: Area, text: str) -> Piece:
    """Return a piece for a box, which is no higher than a line of text, however large the box is."""
    middle, half = (area.top + area.bottom) / 2, min(area.height / 2, 6)
    return Piece(text, area.left, middle - half, area.right, middle + half)


def _meanings(found: list[tuple[Area, _Shape]]) -> list[tuple[Area, str]]:
    def has_twin(area: Area, *shapes: _Shape) -> bool:
        return any(shape in shapes and other != area and abs(other.width - area.width) < 2 for other, shape in found)

    # Beside ticks, a cross says no.
    cross = "✗" if any(shape is _Shape.TICK for _, shape in found) else TICKED
    meanings = []
    for area, shape in found:
        if shape is _Shape.EMPTY_BOX or (
            shape is _Shape.EMPTY_RING and has_twin(area, _Shape.FILLED, _Shape.TICKED_BOX)
        ):
            meanings.append((area, UNTICKED))
        elif shape is _Shape.CROSS:
            meanings.append((area, cross))
        elif shape in (_Shape.TICKED_BOX, _Shape.TICK) or (
            shape is _Shape.FILLED and has_twin(area, _Shape.EMPTY_BOX, _Shape.EMPTY_RING)
        ):
            meanings.append((area, TICKED))
    return meanings


def _ink(pixels: Numbers, contrast: int, usual: float | None = None) -> Numbers:
    return (np.abs(pixels - (np.median(pixels) if usual is None else usual)) > contrast).view(np.uint8)


def _shape_of(pixels: Numbers) -> _Shape | None:
    paper = float(np.median([pixels[0, 0], pixels[0, -1], pixels[-1, 0], pixels[-1, -1]]))
    ink = _ink(pixels, max(_BOX_CONTRAST, int(np.abs(pixels - paper).max() / 4)), paper)
    x, y, width, height = cv2.boundingRect(ink)
    if min(width, height) < len(pixels) / 3:
        return None
    ink = ink[y : y + height, x : x + width]
    if (inside := _inside_of_box(ink)) is not None:
        if inside.mean() < 0.03:
            return _Shape.EMPTY_BOX
        is_ticked = _stroke(inside) or _stroke(1 - inside) is _Shape.TICK
        return _Shape.TICKED_BOX if is_ticked or (inside.mean() < 0.6 and _is_thin(ink)) else _Shape.FILLED
    ys, xs = np.indices(ink.shape)
    radius = np.hypot((xs + 0.5) / width - 0.5, (ys + 0.5) / height - 0.5) * 2
    if (
        abs(width - height) < 0.1 * width
        and ink[radius > 1.1].mean() < 0.02
        and ink[abs(radius - 0.93) < 0.04].mean() > 0.7
    ):
        return _Shape.EMPTY_RING if ink[radius < 0.6].mean() < 0.03 else _Shape.FILLED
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
