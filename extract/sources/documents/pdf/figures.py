"""Where a page has ink that is neither its text nor a rule or a fill."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from extract.sources.documents.pdf.characters import Numbers
from extract.sources.documents.pdf.rendering import Area, Renderer, View

# Of 255: the least step between two pixels that is an edge. A pale stamp has little more.
_EDGE = 12
# The rest is in pixels of the first look. A straight edge of this length is no part of a letter.
_RULE = 28
# Strokes that are no further apart make one mark, across and down. Marks that are this near make one figure.
_LETTER_GAP, _FIGURE_GAP = (7, 3), 14
_LEAST_HEIGHT, _LEAST_LENGTH = 4, 9


class Figure(NamedTuple):
    """Some marks that stand together: a scan, a picture, a stamp, a chart or a logo."""

    area: Area
    # How many pixels of edges it has, which is about how much there may be to read.
    ink: int


class Edges:
    """The edges of a page without its text."""

    def __init__(self, ground: View) -> None:
        self.grey = ground.grey()
        pixels = cv2.copyMakeBorder(self.grey.pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
        upright, level = (
            cv2.threshold(cv2.absdiff(pixels[1:, 1:], before), _EDGE, 1, cv2.THRESH_BINARY)[1]
            for before in (pixels[1:, :-1], pixels[:-1, 1:])
        )
        self.level_rules = _opened(level, 1, _RULE)
        rules = cv2.dilate(_opened(upright, _RULE, 1) | self.level_rules, np.ones((3, 3), np.uint8))
        self._upright, self._level = cv2.subtract(upright, rules), cv2.subtract(level, rules)
        self.has_any = bool(cv2.countNonZero(level))
        # Those that are no part of a rule.
        self.strokes = self.grey._replace(pixels=self._upright | self._level)

    def erase(self, areas: Iterable[Area]) -> None:
        for area in areas:
            self.strokes.within(area)[:] = 0

    def has_ink(self, area: Area) -> bool:
        strokes = self.strokes.within(area)
        return bool(strokes.size and strokes.mean() > 0.08)

    def figures(self, renderer: Renderer) -> list[Figure]:
        """Return the figures that may have writing, which bullets, corners, dotted lines and barcodes have not."""
        strokes = self.strokes.pixels
        if not cv2.countNonZero(strokes):
            return []
        joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones(_LETTER_GAP[::-1], np.uint8))
        marks = [box for box in boxes_in(joined) if self._may_be_writing(*box) and not self._is_a_code(box, renderer)]
        near = np.zeros_like(strokes)
        for x, y, width, height in marks:
            cv2.rectangle(
                near,
                (x - _FIGURE_GAP, y - _FIGURE_GAP // 2),
                (x + width + _FIGURE_GAP, y + height + _FIGURE_GAP // 2),
                1,
                -1,
            )
        figures = []
        for x, y, width, height in boxes_in(near, cv2.RETR_EXTERNAL):
            # What is near, such as a full stop or a narrow digit, belongs to it.
            left, top, across, down = cv2.boundingRect(window := strokes[y : y + height, x : x + width])
            figures.append(Figure(self.strokes.area(x + left, y + top, across, down), cv2.countNonZero(window)))
        return figures

    def _may_be_writing(self, x: int, y: int, width: int, height: int) -> bool:
        if min(width, height) <= _LEAST_HEIGHT or max(width, height) < _LEAST_LENGTH:
            return False
        window = np.s_[y : y + height, x : x + width]
        # A line through writing meets several strokes, whichever way it goes.
        across, down = _crossings(self._upright[window]), _crossings(self._level[window].T)
        return (across >= 2).sum() >= 3 and (down >= 2).sum() >= 3 and max(across.max(), down.max()) >= 3

    def _is_a_code(self, box: tuple[int, int, int, int], renderer: Renderer) -> bool:
        """Recognise a QR code or the like, which is a square of black and white squares, about half of each."""
        _, _, width, height = box
        if min(width, height) < max(0.85 * max(width, height), _RULE * 0.75):
            return False
        area = self.strokes.area(*box)
        if not 70 < self.grey.within(area).mean() < 185:
            return False
        pixels = renderer.draw((), area, 300 / width).grey().pixels
        quarters = [part for half in np.array_split(pixels < 128, 3) for part in np.array_split(half, 3, axis=1)]
        is_even = all(0.25 < part.mean() < 0.75 for part in quarters)
        return (
            is_even
            and np.median(_crossings(pixels < 128)) >= 4
            and np.median(_crossings(pixels.T < 128)) >= 4
            and (np.abs(pixels - 127.5) > 64).mean() > 0.6
        )


def boxes_in(mask: Numbers, mode: int = cv2.RETR_CCOMP) -> list[tuple[int, int, int, int]]:
    """Return the left, top, width and height of each connected part of a mask."""
    outlines, family = cv2.findContours(mask, mode, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(outline) for number, outline in enumerate(outlines) if family[0, number, 3] < 0]  # type: ignore[misc]


def _opened(mask: Numbers, height: int, width: int) -> Numbers:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height | 1, width | 1), np.uint8), borderValue=0)


def _crossings(edges: Numbers) -> Numbers:
    """Return how many edges each row meets."""
    return (edges[:, 1:] > edges[:, :-1]).sum(axis=1) + edges[:, 0]  # type: ignore[no-any-return]
