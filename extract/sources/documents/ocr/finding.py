"""Where a picture has lines of writing."""

from collections.abc import Iterator
from math import ceil, sqrt

import cv2
import numpy as np

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.models import Floats, Pixels
from extract.sources.documents.ocr.strips import Strip, lean_of, off_square

# The pixels of the first look at a picture, and the most of any look.
_FIRST_PIXELS, _MOST_PIXELS = 600_000, 9_000_000
# A line is found reliably from the first of these heights, in pixels. Lower ones are looked at again at the second.
_LEAST_HEIGHT, _GOOD_HEIGHT = 13, 18
# Higher lines than this fall apart into letters.
_MOST_HEIGHT, _MOST_ENLARGED = 96, 2
# The finder needs 350 bytes for each pixel, so it is given tiles, with a rim of what surrounds each.
_TILE, _RIM = 896, 32
# A picture with a shorter side than this may be cut close around its letters, and is given a margin.
_TIGHT = 256
# Of 255. A tile with less is blank.
_LEAST_CONTRAST = 12
# The chance from which a pixel is in a line's core, and the mean that a whole core needs.
_IN_CORE, _IS_CORE = 0.3, 0.5
# A line reaches past its core on each side, by this many times the core's area over its perimeter.
_GROWTH = 1.3
# A core of under this many times its height lies as the other lines do, unless it differs by this many degrees.
_SHORT, _OWN_LEAN = 8, 8


def find_strips(pixels: Pixels) -> list[Strip]:
    """Find the lines, each along its longer side. Very small or very large print gets a second look."""
    height, width = pixels.shape[:2]
    scale = min(1, sqrt(_FIRST_PIXELS / (height * width)))
    strips = _strips_at(pixels, scale)
    if not (lines := [strip for strip in strips if not strip.is_squat]):
        # One word may fill the picture, or its print may have been shrunk out of sight.
        strips = strips or _strips_at(pixels, min(scale / 2, _MOST_HEIGHT / min(height, width)))
    if strips and (lowest := _lowest(lines or strips)) * scale > _MOST_HEIGHT:
        return _strips_at(pixels, _MOST_HEIGHT / 2 / lowest) or strips
    lowest = _lowest(lines) if lines else _GOOD_HEIGHT / min(1, 2 * scale)
    closer = min(_GOOD_HEIGHT / lowest, _MOST_ENLARGED, sqrt(_MOST_PIXELS / (height * width)))
    is_too_small = lowest * scale < _LEAST_HEIGHT and closer > scale
    return (_strips_at(pixels, closer) or strips) if is_too_small else strips


def _lowest(strips: list[Strip]) -> float:
    """Return the height of the small print. One long line of it counts, but not a few specks."""
    long = (strip.height for strip in strips if strip.length > _SHORT * strip.height)
    return min([float(np.percentile([strip.height for strip in strips], 20)), *long])


def _strips_at(pixels: Pixels, scale: float) -> list[Strip]:
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    resized = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    stretch = np.array([pixels.shape[1] / width, pixels.shape[0] / height], np.float32)
    outlines = [outline * stretch for outline in _outlines(_chances(np.asarray(resized)))]
    cores = [_tightest(outline) for outline in outlines]
    lean = lean_of(cores)
    strips = []
    for outline, core in zip(outlines, cores, strict=True):
        # The tightest rectangle around a few letters may lie at any angle.
        is_near = core.length < _SHORT * core.height and abs(off_square(core.angle - lean)) < _OWN_LEAN
        x, y, length, thickness, angle = _around(outline, lean) if is_near or core.length < 3 * core.height else core
        length, thickness = length + 1 / scale, thickness + 1 / scale
        growth = _GROWTH * length * thickness / (length + thickness)
        strip = Strip(x, y, length + growth, thickness + growth, angle)
        strips.append(strip.turned(90) if strip.height > strip.length else strip)
    return strips


def _outlines(chances: Floats) -> Iterator[Floats]:
    """Give the corners around each line's core."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chances > _IN_CORE).astype(np.uint8))
    for label in range(1, count):
        left, top, width, height, _ = boxes[label]
        window = np.s_[top : top + height, left : left + width]
        core = labels[window] == label
        if min(width, height) > 1 and chances[window][core].mean() > _IS_CORE:
            corners = cv2.convexHull(cv2.findNonZero(core.astype(np.uint8))).reshape(-1, 2)
            yield (corners + np.array([left + 0.5, top + 0.5])).astype(np.float32)


def _tightest(outline: Floats) -> Strip:
    (x, y), (length, height), angle = cv2.minAreaRect(outline)
    strip = Strip(x, y, length, height, angle % 360)
    return strip.turned(90) if height > length else strip


def _around(outline: Floats, angle: float) -> Strip:
    """Return the rectangle at this angle that holds an outline."""
    axes = Strip(0, 0, 0, 0, angle % 360)
    turned = outline @ np.array([axes.at(1, 0), axes.at(0, 1)]).T
    least, most = turned.min(axis=0), turned.max(axis=0)
    (x, y), (length, height) = axes.at(*((least + most) / 2).tolist()), (most - least).tolist()
    return Strip(x, y, length, height, axes.angle)


def _chances(pixels: Pixels) -> Floats:
    height, width = pixels.shape[:2]
    margin = _RIM // 2 if min(height, width) < _TIGHT else 0
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    below, right = (margin + -(side + 2 * margin) % models.SIDE_STEP for side in (height, width))
    padded = cv2.copyMakeBorder(
        pixels, margin, below, margin, right, cv2.BORDER_CONSTANT, value=np.median(edge, axis=0)
    )
    chances = np.zeros(padded.shape[:2], np.float32)
    for rows, outer_rows in _spans(padded.shape[0]):
        for columns, outer_columns in _spans(padded.shape[1]):
            if np.ptp(padded[rows, columns], axis=(0, 1)).max() < _LEAST_CONTRAST:
                continue
            found = models.chances_of_writing(np.asarray(padded[outer_rows, outer_columns]))
            inner = chances[rows, columns]
            top, left = rows.start - outer_rows.start, columns.start - outer_columns.start
            inner[:] = found[top : top + inner.shape[0], left : left + inner.shape[1]]
    return chances[margin : margin + height, margin : margin + width]


def _spans(side: int) -> Iterator[tuple[slice, slice]]:
    """Divide a side evenly into tiles, and give each without and with its rim."""
    size = ceil(side / ceil(side / _TILE) / models.SIDE_STEP) * models.SIDE_STEP
    for start in range(0, side, size):
        yield slice(start, start + size), slice(max(0, start - _RIM), start + size + _RIM)
