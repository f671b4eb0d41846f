"""A stamp or a pen's stroke that lies across the print, where the finder takes both for one line."""

from statistics import median_low

import cv2
import numpy as np
from numpy.typing import NDArray

from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.strips import Stretch, Strip

# Of 255: how far apart the channels of coloured ink are, and the brightest channel of black ink.
_COLOURED, _BLACK = 40, 110
# In heights of the usual line: the least height of a stamp's shape, and of a strip that may hide other lines.
_LARGE, _TALL = 1.2, 2
# A shape that fills more of its box is a background.
_MOST_FILLED = 0.6


def inks_apart(pixels: Pixels, strips: list[Strip]) -> list[Pixels]:
    """Return a picture without its coloured ink and with only that, if large coloured strokes cross black print."""
    if not (height := _usual_height(strips)):
        return []
    # Blurring cancels the coloured fringes of a screen's letters.
    blue, green, red = cv2.split(cv2.blur(pixels, (3, 3)))
    brightest = cv2.max(cv2.max(blue, green), red)
    spread = cv2.subtract(brightest, cv2.min(cv2.min(blue, green), red))
    is_coloured = spread > _COLOURED + np.median(spread[::8, ::8])
    if not is_coloured.any():
        return []
    is_black = (brightest < _BLACK) & ~is_coloured
    near_black = cv2.dilate(is_black.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    near_black &= _within([strip for strip in strips if not strip.is_squat], pixels) > 0
    _, shapes, boxes, _ = cv2.connectedComponentsWithStats(is_coloured.astype(np.uint8))
    crossing = boxes[np.unique(shapes[near_black & is_coloured]).astype(int)]
    if not any(down > _LARGE * height and area < _MOST_FILLED * across * down for *_, across, down, area in crossing):
        return []
    paper = np.median(pixels[::8, ::8], axis=(0, 1)).astype(np.uint8)
    with_rim = cv2.dilate(is_coloured.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    black, coloured = pixels.copy(), pixels.copy()
    # Where the inks cross, they are darker than either.
    black[with_rim & (pixels.max(axis=2) >= _BLACK - 30 * is_coloured.view(np.uint8))] = paper
    coloured[~with_rim] = paper
    return [black, coloured]


def covered_lines(pixels: Pixels, strips: list[Strip]) -> list[Stretch]:
    """Return the print that has no strip of its own, but lies in a tall one that crosses others."""
    height = _usual_height(strips)
    if not height or not (tall := [strip for strip in strips if strip.height > _TALL * height]):
        return []
    is_read = _within([strip for strip in strips if strip not in tall], pixels)
    _, ink = cv2.threshold(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    _, _, boxes, middles = cv2.connectedComponentsWithStats(ink)
    is_a_letter = (boxes[:, 3] > 0.3 * height) & (boxes[:, 2:4].max(axis=1) < height)
    (xs, ys), heights = middles[is_a_letter].astype(int).T, boxes[is_a_letter, 3]
    covered = []
    for strip in tall:
        inside = _within([strip], pixels)
        # A heading's own letters are over a third as high as its strip.
        letters = (inside[ys, xs] > 0) & (is_read[ys, xs] == 0) & (heights < strip.height / 4)
        if letters.any() and cv2.countNonZero(inside & is_read) > height * height:
            x, y = float(np.median(xs[letters])), float(np.median(ys[letters]))
            # About as many letters again are run together with the stamp's strokes.
            count = 2 * int(letters.sum())
            covered.append(Stretch(Strip(x, y, count * height / 4, height, 0).piece(), count))
    return covered


def _usual_height(strips: list[Strip]) -> float:
    return median_low([strip.height for strip in strips if not strip.is_squat] or [0])


def _within(strips: list[Strip], pixels: Pixels) -> NDArray[np.uint8]:
    """Return 1 for each pixel that is in one of these strips."""
    mask = np.zeros(pixels.shape[:2], np.uint8)
    for x, y, length, height, angle in strips:
        cv2.fillConvexPoly(mask, cv2.boxPoints(((x, y), (length, height), angle)).round().astype(np.int32), 1)
    return mask
