"""Where a picture has lines of writing."""

from collections.abc import Iterator
from math import ceil, cos, radians, sin, sqrt
from typing import NamedTuple

import cv2
import numpy as np

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.models import Floats, Pixels

# The pixels of the first look at a picture, and the most of any look.
_FIRST_PIXELS, _MOST_PIXELS = 600_000, 9_000_000
# A line is found reliably from the first of these heights, in pixels. Lower ones are looked at again at the second.
_LEAST_HEIGHT, _GOOD_HEIGHT = 13, 18
_MOST_ENLARGED = 2
# The finder needs 350 bytes for each pixel, so it is given tiles, with a rim of what surrounds each.
_TILE, _RIM = 896, 32
# The chance from which a pixel is in a line's core, and the mean that a whole core needs.
_IN_CORE, _IS_CORE = 0.3, 0.5
# The finder was trained to mark a line shrunk by about this many times its core's area over its perimeter.
_GROWTH = 1.6


class Strip(NamedTuple):
    """The rectangle around a line: its middle, its size, and by how many degrees it is turned clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    def at(self, along: float, down: float) -> tuple[float, float]:
        """Return the point that is so far from its middle, in its own directions."""
        across, rise = cos(radians(self.angle)), sin(radians(self.angle))
        return self.x + along * across - down * rise, self.y + along * rise + down * across

    def turned(self, degrees: int) -> "Strip":
        """Return the same rectangle, to be read in another direction."""
        length, height = (self.height, self.length) if degrees % 180 else (self.length, self.height)
        return Strip(self.x, self.y, length, height, (self.angle + degrees) % 360)


def find_strips(pixels: Pixels) -> list[Strip]:
    """Find the lines, each along its longer side. Small print gets a second, closer look."""
    area = pixels.shape[0] * pixels.shape[1]
    scale = min(1, sqrt(_FIRST_PIXELS / area))
    strips = _strips_at(pixels, scale)
    heights = [strip.height for strip in strips if strip.length > 2 * strip.height]
    low = float(np.percentile(heights, 20)) if heights else _LEAST_HEIGHT / 2 / scale if scale < 1 else _GOOD_HEIGHT
    closer = min(_GOOD_HEIGHT / low, _MOST_ENLARGED, sqrt(_MOST_PIXELS / area))
    return _strips_at(pixels, closer) if low * scale < _LEAST_HEIGHT else strips


def _strips_at(pixels: Pixels, scale: float) -> list[Strip]:
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    resized = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    chances = _chances(resized)
    cores = cv2.dilate((chances > _IN_CORE).astype(np.uint8), np.ones((2, 2), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cores)
    strips = []
    for label in range(1, count):
        left, top, across, down, _ = boxes[label]
        window = np.s_[top : top + down, left : left + across]
        core = labels[window] == label
        (x, y), (length, thickness), angle = cv2.minAreaRect(cv2.findNonZero(core.astype(np.uint8)))
        if min(length, thickness) < 2 or chances[window][core].mean() < _IS_CORE:
            continue
        growth = _GROWTH * length * thickness / (length + thickness)
        sizes = (float(size) / scale for size in (left + x, top + y, length + growth, thickness + growth))
        strip = Strip(*sizes, angle % 360)
        strip = strip.turned(90) if strip.height > strip.length else strip
        strips.append(strip.turned(180) if 135 < strip.angle <= 315 else strip)
    return strips


def _chances(pixels: Pixels) -> Floats:
    height, width = pixels.shape[:2]
    padded = cv2.copyMakeBorder(
        pixels, 0, -height % models.SIDE_STEP, 0, -width % models.SIDE_STEP, cv2.BORDER_REPLICATE
    )
    chances = np.zeros(padded.shape[:2], np.float32)
    for rows, outer_rows in _spans(padded.shape[0]):
        for columns, outer_columns in _spans(padded.shape[1]):
            found = models.chances_of_writing(padded[outer_rows, outer_columns])
            inner = chances[rows, columns]
            top, left = rows.start - outer_rows.start, columns.start - outer_columns.start
            inner[:] = found[top : top + inner.shape[0], left : left + inner.shape[1]]
    return chances[:height, :width]


def _spans(side: int) -> Iterator[tuple[slice, slice]]:
    """Divide a side evenly into tiles, and give each without and with its rim."""
    size = ceil(side / ceil(side / _TILE) / models.SIDE_STEP) * models.SIDE_STEP
    for start in range(0, side, size):
        yield slice(start, start + size), slice(max(0, start - _RIM), start + size + _RIM)
