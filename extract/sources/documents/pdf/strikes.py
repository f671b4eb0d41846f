"""The words that have a line through them."""

from dataclasses import replace

import cv2
import numpy as np

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import Characters, Numbers
from extract.sources.documents.pdf.figures import Edges
from extract.sources.documents.pdf.glyphs import pieces_from
from extract.sources.documents.pdf.rendering import Area, Renderer, View

# Of 255: how far a line stands out. A chart's grid and ruled paper are paler.
_CONTRAST = 56
# As shares of a word's box from its top: where a line strikes it. An underline is at 0.8 or below.
_FROM, _TO = 0.33, 0.7
# In pixels: the height at which a word is looked at.
_HEIGHT = 24
# No colour is this large.
_STRUCK = 2**32


def struck_pieces(characters: Characters, edges: Edges, renderer: Renderer) -> list[Piece]:
    """Return the words that these characters make, with those marked that are struck out."""
    size = renderer.whole.right, renderer.whole.bottom
    pieces = pieces_from(characters, *size)
    if not pieces or not edges.has_any:
        return pieces
    crossed = [pieces[number] for number in np.flatnonzero(_are_crossed(pieces, edges.grey))]
    if not (strikes := [area for piece in crossed if (area := _strike(piece, edges.grey, renderer))]):
        return pieces
    edges.erase(area.grown(1) for area in strikes)
    # A word is cut where its colour changes, and so now also where a line ends inside it.
    is_struck = _are_within(characters.ink, strikes)
    pieces = pieces_from(replace(characters, colour=characters.colour + _STRUCK * is_struck), *size)
    is_struck = _are_within(np.array([piece[1:5] for piece in pieces]), strikes)
    return [piece._replace(is_struck=struck) for piece, struck in zip(pieces, is_struck.tolist(), strict=True)]


def _are_within(boxes: Numbers, areas: list[Area]) -> Numbers:
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    return np.asarray(sum(((middles >= area[:2]) & (middles <= area[2:])).all(axis=1) for area in areas)) > 0


def _are_crossed(pieces: list[Piece], ground: View) -> Numbers:
    """Return whether the middle of each word has anything behind it, which is quickly told."""
    left, top, right, bottom, angle = np.array([piece[1:6] for piece in pieces]).T
    x = left + np.array([0.15, 0.5, 0.85])[:, None, None] * (right - left)
    y = top + np.linspace(_FROM - 0.05, _TO, 12)[:, None] * (bottom - top)
    height, width = ground.pixels.shape
    rows, columns = (np.clip(at * ground.scale, 0, side - 1).astype(int) for at, side in ((y, height), (x, width)))
    return np.asarray((np.ptp(ground.pixels[rows, columns], axis=1) > _CONTRAST / 3).any(axis=0) & (angle == 0))


def _strike(piece: Piece, ground: View, renderer: Renderer) -> Area | None:
    """Return the part of a word that one thin line runs through, if any."""
    box = Area.around([piece])
    if not renderer.whole.holds(box) or _is_on_a_figure(box, ground):
        return None
    view = renderer.draw((), box, _HEIGHT / box.height / renderer.scale).grey()
    ink = np.abs(view.pixels - np.median(view.pixels)) > _CONTRAST
    # Rules may run along the top and the bottom, and one may cross it.
    rim = round(0.15 * len(ink))
    ink[:rim] = ink[len(ink) - rim :] = False
    thickness = ink.sum(axis=0)
    columns = np.flatnonzero((thickness > 0) & (thickness < 0.4 * len(ink)))
    length = np.ptp(columns) + 1 if columns.size else 0
    is_whole = length > 0.85 * ink.shape[1]
    if columns.size < 0.85 * length or not (is_whole or length > len(ink)):
        return None
    tops, bottoms = ink[:, columns].argmax(axis=0) / len(ink), 1 - ink[::-1, columns].argmax(axis=0) / len(ink)
    middles = (tops + bottoms) / 2
    # A line that is drawn by hand slants, but then it runs through all of the word.
    if np.abs(np.diff(middles)).sum() > (1.3 if is_whole else 0.1) or not _FROM < middles.mean() < _TO:
        return None
    is_in_a_picture = any(area.holds(box) and area.size < renderer.whole.size / 2 for area, _ in renderer.pictures)
    slant = np.ptp(tops)
    if (slant > 0.15 and is_in_a_picture) or (slant > 0.02 and _runs_on(box, ground)):
        return None
    if _is_a_frame(box, view.area(columns[columns.size // 2], np.median(middles) * len(ink), 0, 0), renderer):
        return None
    part = view.area(columns[0], 0, int(length), 0)
    return box if is_whole else box._replace(left=part.left, right=part.right)


def _is_on_a_figure(box: Area, ground: View) -> bool:
    """Return whether a word has far more behind it than a line, which spares a photograph many close looks."""
    pixels = ground.within(box)
    return bool((np.abs(pixels - np.median(pixels)) > _CONTRAST / 6).mean() > 0.5)


def _runs_on(box: Area, ground: View) -> bool:
    """Return whether what crosses a word goes on far above or below it, as a stamp's frame or a chart's curve does."""
    band = Area(0, box.top - 1.5 * box.height, ground.pixels.shape[1] / ground.scale, box.bottom + 1.5 * box.height)
    ink = np.abs(ground.within(band) - np.median(ground.within(box))) > _CONTRAST / 3
    lines = View(cv2.connectedComponents(ink.view(np.uint8))[1], 0, max(band.top, 0), ground.scale)
    crossing = lines.within(box.grown(-0.25 * min(box.width, box.height)))
    return bool(np.isin(lines.pixels[[0, -1]], crossing[crossing > 0]).any())


def _is_a_frame(box: Area, point: Area, renderer: Renderer) -> bool:
    """Return whether the line at a point meets another at both ends, as a table's rule or a stamp's frame does."""
    view = renderer.draw(
        (), Area(0, point.top - 0.9 * box.height, renderer.whole.right, point.top + 0.9 * box.height), 2
    ).grey()
    ink = np.abs(view.pixels - np.median(view.within(box))) > _CONTRAST / 2
    x, y = int(point.left * view.scale), int((point.top - view.top) * view.scale)
    gaps = np.flatnonzero(~np.pad(ink[max(y - 2, 0) : y + 3].any(axis=0), 1)) - 1
    start, end = gaps[gaps < x].max(initial=-1) + 1, gaps[gaps > x].min(initial=ink.shape[1])
    is_a_rule, near = ink[:, start:end].all(axis=1), round(0.35 * box.height * view.scale)
    # With rules just above and below, the word is in a cell, and the line only touches its sides.
    if end - start < box.width * view.scale or (is_a_rule[: max(y - near, 0)].any() and is_a_rule[y + near :].any()):
        return False
    # A corner may be rounded.
    reach = round(box.height * view.scale / 2)
    return all(ink[:, max(at - reach, 0) : at + reach].any(axis=1).mean() > 0.4 for at in (start, end))
