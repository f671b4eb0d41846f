"""The picture of one line, and where in it there are letters, whatever an engine makes of them."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from extract.sources.documents.ocr.models import STRIP_HEIGHT, STRIP_STEP, Pixels
from extract.sources.documents.ocr.strips import Strip

# Whether something holds, for each column of a line's picture. Places along a line are such columns.
Columns = NDArray[np.bool_]

# Ink in more columns than this is at least a letter.
A_LETTER = 16
# How like itself a row of stars is one star further on, or a bar code from top to bottom.
_REPEATS, _BARS = 0.6, 0.85


class Ink:
    """The marks in a line's picture, be they dark on light or light on dark."""

    def __init__(self, picture: Pixels) -> None:
        self._grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        _, dark = cv2.threshold(self._grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        is_on_dark = dark.mean() + dark[[0, -1]].mean() > 1
        _, labels, boxes, middles = cv2.connectedComponentsWithStats(1 - dark if is_on_dark else dark)
        marks, heights = np.asarray(labels, np.int32), boxes[:, cv2.CC_STAT_HEIGHT]
        # That leaves out dots and dashes, and a table's rules. The first mark is the paper.
        is_like_a_letter = (heights > 0.3 * STRIP_HEIGHT) & (heights < STRIP_HEIGHT)
        is_like_a_letter[0] = False
        self._letters = middles[is_like_a_letter, 0]
        # The lines above and below may reach into the picture.
        self.columns: Columns = marks[STRIP_HEIGHT // 6 : -STRIP_HEIGHT // 6].max(axis=0) > 0
        self.of_letters: Columns = is_like_a_letter[marks[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4]].max(axis=0)

    def letters_in(self, start: float, end: float) -> float:
        """Count the marks that are like letters. Joined or blurred writing counts by its length."""
        inked = self.columns[max(0, round(start)) : round(end)].sum()
        return float(max(((self._letters > start) & (self._letters < end)).sum(), inked / STRIP_HEIGHT))

    def is_a_pattern(self) -> bool:
        """Tell whether it is one shape over and over, or a bar code."""
        middle = self._grey[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4].astype(np.float32)
        if middle.mean(axis=0).var() >= _BARS * middle.var():
            return True
        if middle.shape[1] < 5 * STRIP_HEIGHT:
            return False
        middle -= middle.mean(axis=1, keepdims=True)
        likeness = np.array([(middle[:, step:] * middle[:, :-step]).mean() for step in range(1, STRIP_HEIGHT)])
        # A smear is like itself too, but only less and less.
        return bool((likeness - np.minimum.accumulate(likeness.clip(0))).max() >= _REPEATS * middle.var())


def width_of(strip: Strip) -> int:
    """Return the width of a line's picture, which is a whole number of the model's steps."""
    return max(2, round(strip.length / strip.height * STRIP_HEIGHT / STRIP_STEP)) * STRIP_STEP


def cut_out(pixels: Pixels, strip: Strip, width: int) -> Pixels:
    """Return a line's picture: level, as high as the model needs it, and with its full contrast."""
    # Turning takes single pixels, and would lose the thin strokes of large print if it also shrank them.
    size = np.array([width, STRIP_HEIGHT]) * max(1, round(strip.height / STRIP_HEIGHT))
    shares = np.array([(0, 0), (1, 0), (0, 1)])
    corners = np.array([strip.at(*((share - 0.5) * (strip.length, strip.height))) for share in shares])
    matrix = cv2.getAffineTransform((corners - 0.5).astype(np.float32), (shares * size - 0.5).astype(np.float32))
    level = cv2.warpAffine(pixels, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    cv2.normalize(level, level, 0, 255, cv2.NORM_MINMAX)
    return np.asarray(cv2.resize(level, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA))


def runs_in(skipped: Columns) -> Iterator[tuple[int, int]]:
    """Give the start and the end of each stretch in which letters were skipped."""
    columns = np.flatnonzero(skipped)
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > STRIP_HEIGHT / 2) + 1):
        if len(run) > A_LETTER:
            yield int(run[0]), int(run[-1])
