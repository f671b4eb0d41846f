"""Lines that are so blurred that the finder passes over them, as at the near edge of a photograph."""

from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.strips import Stretch, Strip

# The picture is scaled until the lines that were found are this high. Other sizes here are in those pixels.
_HEIGHT = 12
# Of 255: how much darker than the paper a line is at the least.
_CONTRAST = 20
# The shortest line, in heights, and the fewest lines. One smear alone is a crease or a smudge,
# unless it goes on with a line. It may then be as short as the last of these.
_LEAST_LENGTH, _LEAST_LINES, _LEAST_WORD = 5, 2, 2


def blurred_lines(pixels: Pixels, strips: list[Strip]) -> list[Stretch]:
    """Return the smears outside `strips` that are shaped like those, and lie on the same paper."""
    if not (lines := [strip for strip in strips if not strip.is_squat]):
        return []
    scale = min(1, _HEIGHT / median(strip.height for strip in lines))
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    grey = cv2.cvtColor(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((2 * _HEIGHT + 1,) * 2, np.uint8))
    darkness = cv2.subtract(paper, grey)
    is_found = np.zeros_like(grey)
    for strip in strips:
        grown = (strip.length + strip.height) * scale, 1.3 * strip.height * scale
        corners = cv2.boxPoints(((strip.x * scale, strip.y * scale), grown, strip.angle))
        cv2.fillConvexPoly(is_found, corners.round().astype(np.int32), 1)
    darkest = cv2.dilate(darkness, np.ones((_HEIGHT, _HEIGHT), np.uint8))
    is_on_paper = paper > 0.8 * cv2.mean(paper, is_found)[0]
    ink = (darkness > np.maximum(_CONTRAST, darkest * 0.6)) & is_on_paper & (is_found == 0)
    joined = cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _HEIGHT), np.uint8))
    smears = []
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        (x, y), sides, _ = cv2.minAreaRect(outline)
        is_like_a_line = (
            0.3 * _HEIGHT < min(sides) < 1.5 * _HEIGHT
            and width > _LEAST_WORD * _HEIGHT
            and cv2.contourArea(outline) > 0.45 * sides[0] * sides[1]
        )
        if is_like_a_line and _is_blurred_writing(np.asarray(darkness[top : top + height, left : left + width])):
            place = Strip(x / scale, y / scale, width / scale, _HEIGHT / scale, 0)
            smears.append(Stretch(place.piece(), 2 * width / _HEIGHT))
    long = [smear for smear in smears if smear.letters > 2 * _LEAST_LENGTH]
    kept = long if len(long) >= _LEAST_LINES else []
    return [smear for smear in smears if smear in kept or any(_follows(smear.piece, line) for line in lines)]


def _follows(smear: Piece, line: Strip) -> bool:
    """Return whether a smear is in a line that was found, after its end, as a label's value is."""
    along, down = line.offset_of((smear.left + smear.right) / 2, (smear.top + smear.bottom) / 2)
    return along > line.length / 2 and abs(down) < line.height / 4


def _is_blurred_writing(darkness: NDArray[np.uint8]) -> bool:
    """Tell it from a rule or a shadow, which is even along its length, and from an ornament, which is sharp."""
    along = darkness.max(axis=0).astype(np.float32)
    steps = np.abs(np.diff(darkness.astype(np.float32), axis=0))
    is_uneven = (along - cv2.blur(along[np.newaxis], (2 * _HEIGHT, 1))).std() > 0.05 * along.mean()
    # What is left of a dark band, between the light words on it, is as dark all over.
    is_solid = np.median(darkness) > 0.9 * darkness.max()
    return bool(is_uneven and not is_solid and 0.08 < np.percentile(steps, 98) / along.max() < 0.45)
