"""A stamp that lies across the print, where the finder takes both for one line. A coloured one is read apart."""

from collections.abc import Callable
from statistics import median_low

import cv2
import numpy as np
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.strips import Stretch, Strip

# Of 255: by how much a coloured pixel's channels differ more than the paper's, and how much darker print is.
_COLOURED, _DARK = 40, 90
# Inks are looked for at this many pixels on the longer side, where a stamp's letters are at most so far apart.
_SIDE, _GAP = 800, 15
# As shares of a stamp's area: the most that is its own ink, and the least that is print.
_MOST_INK, _LEAST_PRINT = 0.4, 0.015
_MOST_STAMPS, _LEAST_LETTERS, _SURE = 4, 4, 0.9
# In heights of the usual line: the least height of a stamp's word, and of a strip that may hide other lines.
_LARGE, _TALL = 1.4, 2

Window = tuple[slice, slice]


def with_stamps(
    stretches: list[Stretch], image: Image.Image, read: Callable[[Image.Image], list[Stretch]]
) -> tuple[list[Stretch], Image.Image]:
    """Read a picture's inks apart if they have spoiled each other. Return its writing, and it with no stamps."""
    if image.mode != "RGB" or not (windows := _colour_over_print(image)):
        return stretches, image
    pixels = np.array(image)
    stamped: list[Stretch] = []
    for window in windows:
        tint = _tint(pixels[window])
        # Print that shows through a stamp leaves gaps in its letters.
        closed = cv2.morphologyEx(tint, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        ink = Image.fromarray(255 - cv2.normalize(closed, closed, 0, 255, cv2.NORM_MINMAX))
        words = [_moved(word, window) for word in read(ink)]
        under = [piece for piece, _ in stretches if _is_in(piece, window)]
        if any(_is_stamped(piece, under) for piece, _ in words):
            stamped += words
            pixels[window] = _without_colour(pixels[window], tint)[..., np.newaxis]
    return ([*read(bare := Image.fromarray(pixels)), *stamped], bare) if stamped else (stretches, image)


def _colour_over_print(image: Image.Image) -> list[Window]:
    """Return the places, largest first, that have strokes of a colour with dark print among them."""
    step = max(round(max(image.size) / _SIDE), 1)
    pixels = np.asarray(image.reduce(step))
    is_coloured = _tint(pixels) > _COLOURED
    lightest = _lightest(pixels)
    is_print = (lightest < np.median(lightest) - _DARK / 2) & (_tint(pixels) < _COLOURED / 3)
    near = cv2.dilate(is_coloured.view(np.uint8), np.ones((_GAP, _GAP), np.uint8))
    windows = []
    for x, y, width, height, _ in sorted(
        cv2.connectedComponentsWithStats(near)[2][1:].tolist(), key=lambda box: -box[4]
    ):
        place = np.s_[y : y + height, x : x + width]
        is_crossed = (is_print[place] & (near[place] > 0)).mean() > _LEAST_PRINT
        if max(width, height) > 4 * _GAP and is_coloured[place].mean() < _MOST_INK and is_crossed:
            windows.append(np.s_[y * step : (y + height) * step, x * step : (x + width) * step])
    return windows[:_MOST_STAMPS]


def _lightest(pixels: Pixels) -> Pixels:
    return np.asarray(np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2]))


def _tint(pixels: Pixels) -> Pixels:
    """Return how much more coloured than the paper each pixel is."""
    spread = _lightest(pixels) - (255 - _lightest(255 - pixels))
    paper = np.uint8(np.median(spread))
    return np.asarray(np.maximum(spread, paper) - paper)


def _without_colour(pixels: Pixels, tint: Pixels) -> Pixels:
    """Return the grey that is left once each pixel is lightened by as much as its colour has darkened it."""
    lightest = _lightest(pixels).astype(np.float32)
    paper, is_coloured = np.median(lightest), tint > tint.max() / 2
    darkening = np.median((paper - lightest[is_coloured]) / tint[is_coloured])
    return np.asarray(np.clip(lightest + darkening * tint, 0, paper), np.uint8)


def _is_in(piece: Piece, window: Window) -> bool:
    rows, columns = window
    return bool(
        piece.bottom > rows.start
        and piece.top < rows.stop
        and piece.right > columns.start
        and piece.left < columns.stop
    )


def _is_stamped(word: Piece, under: list[Piece]) -> bool:
    """Return whether a word in colour is larger than the words that were read with both inks, or was missed.

    Any other is coloured print, or the fringes that a screen gives black letters.
    """
    if len(word.text) < _LEAST_LETTERS or (word.confidence or 0) < _SURE:
        return False
    height = word.bottom - word.top
    place = slice(word.top + height / 4, word.bottom - height / 4), slice(word.left, word.right)
    is_missed = not any(piece.text and _is_in(piece, place) for piece in under)
    return is_missed or height > _LARGE * median_low(piece.bottom - piece.top for piece in under)


def _moved(stretch: Stretch, window: Window) -> Stretch:
    piece, down, across = stretch.piece, window[0].start, window[1].start
    moved = piece._replace(
        left=piece.left + across, top=piece.top + down, right=piece.right + across, bottom=piece.bottom + down
    )
    return stretch._replace(piece=moved)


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


def _within(strips: list[Strip], pixels: Pixels) -> Pixels:
    """Return 1 for each pixel that is in one of these strips."""
    mask = np.zeros(pixels.shape[:2], np.uint8)
    for x, y, length, height, angle in strips:
        cv2.fillConvexPoly(mask, cv2.boxPoints(((x, y), (length, height), angle)).round().astype(np.int32), 1)
    return mask
