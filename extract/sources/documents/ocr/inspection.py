"""What either engine reads of a picture, with what neither sees: stamps over print, struck words and signatures."""

from importlib import import_module
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.stamps import with_stamps
from extract.sources.documents.ocr.strips import Stretch
from extract.sources.reading import Ocr

# With more on one picture, they are lines of handwriting.
_MOST_SIGNATURES = 3
# As shares of its height: the most that a signature is long, and that its strokes are thick. No print is as fine as the
# last.
_LONGEST, _PEN, _FINE_PEN = 9, 0.06, 0.025
# As shares of the letters' height from their top: where a line strikes them. An underline is lower.
_FROM, _TO = 0.3, 0.72
# The share of a word's length that a line covers, and the most that its letters cover just above and below.
_LINE, _LETTERS = 0.97, 0.7
_LEAST_LETTERS, _LEAST_HEIGHT, _MOST_LEAN = 3, 12, 10


def read_and_inspect(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Stretch], int]:
    """Return a picture's writing, and the turn after which it stands there. A signature is left out."""
    engine = import_module(f"{__package__}.{'tesseract' if ocr.languages else 'rapid'}")
    stretches, turn = engine.read(image, ocr, may_turn=may_turn)
    upright = image.rotate(-turn, expand=True) if turn else image
    stretches, upright = with_stamps(stretches, upright, lambda part: engine.read(part, ocr, may_turn=False)[0])
    grey = np.asarray(upright.convert("L"))
    signatures = [stretch for stretch in stretches if not stretch.piece.text and _is_a_signature(stretch.piece, grey)]
    if len(signatures) <= _MOST_SIGNATURES:
        stretches = [stretch for stretch in stretches if stretch not in signatures]
    return [Stretch(piece._replace(is_struck=_is_struck(piece, grey)), letters) for piece, letters in stretches], turn


def _ink(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    contrast = np.abs(pixels - np.median(pixels))
    return np.asarray(contrast > contrast.max() / 3, np.uint8)


def _is_a_signature(place: Piece, grey: NDArray[np.uint8]) -> bool:
    """Return whether some writing is one short run of long, thin strokes. Print is thicker, or has gaps."""
    left, top, right, bottom = (max(round(edge), 0) for edge in place[1:5])
    if not (pixels := grey[top:bottom, left:right]).size or not (ink := _ink(pixels)).any():
        return False
    _, _, widths, _, sizes = cv2.connectedComponentsWithStats(ink)[2][1:].T
    _, _, length, height = cv2.boundingRect(ink)
    outline = cv2.countNonZero(ink - cv2.erode(ink, np.ones((3, 3), np.uint8)))
    pen = 2 * sizes.sum() / max(outline, 1) / height
    is_joined = sizes[widths > 0.7 * height].sum() > 0.75 * sizes.sum()
    return bool(length < _LONGEST * height and pen < (_PEN if is_joined else _FINE_PEN))


def _is_struck(piece: Piece, grey: NDArray[np.uint8]) -> bool:
    """Return whether one unbroken line runs through the middle of a word."""
    width, lean = piece.right - piece.left, (piece.angle + 180) % 360 - 180
    height = piece.bottom - piece.top - width * abs(np.sin(np.radians(lean)))
    letters = sum(letter.isascii() and letter.isalnum() for letter in piece.text)
    if letters < _LEAST_LETTERS or abs(lean) > _MOST_LEAN or height < _LEAST_HEIGHT:
        return False
    middle, margin = ((piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2), round(height / 4)
    size = round(width), round(height)
    to_level = cv2.getRotationMatrix2D(middle, lean, 1)
    to_level[:, 2] += np.array(size) / 2 - middle
    pixels = cv2.warpAffine(grey, to_level, size, borderMode=cv2.BORDER_REPLICATE)[:, margin:-margin]
    if pixels.shape[1] < height / 2:
        return False
    cover = cv2.dilate(_ink(pixels), np.ones((2, 1), np.uint8)).mean(axis=1)
    if not (lines := np.flatnonzero(cover > _LINE)).size:
        return False
    rows = np.flatnonzero((cover > 0.1) & (cover < _LETTERS))
    if not rows.size or np.ptp(rows) < 3 * lines.size:
        return False
    places = (lines - rows[0]) / np.ptp(rows)
    return bool(((places > _FROM) & (places < _TO)).any())
