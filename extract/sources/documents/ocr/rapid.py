"""Reading a picture with RapidOCR's models: which way its lines run, and then each of them."""

from itertools import chain

from PIL import Image

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.blur import blurred_lines
from extract.sources.documents.ocr.finding import find_strips
from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.spelling import read_line
from extract.sources.documents.ocr.stamps import covered_lines
from extract.sources.documents.ocr.strips import Stretch, Strip, main_axis
from extract.sources.reading import Ocr

# Up to this many lines are tried both ways up, each for this many times its height.
_SAMPLES, _SAMPLE_LENGTH = 6, 6
# One way is taken once it has read so many more letters than the other. A shorter line is not turned by itself.
_LEAD = 12
# So many letters tell nothing about which way is up.
_FEW = 3


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Stretch], int]:
    """Return a picture's writing, and the turn after which it stands there."""
    pixels = models.pixels_of(image)
    strips = find_strips(pixels)
    direction = _direction(pixels, strips)
    turn = -direction % 360 if may_turn else 0
    pixels = models.turned(pixels, turn)
    strips = [strip.facing(direction).on_turned_page(turn, *image.size) for strip in strips]
    lines = {strip: _either_way(pixels, strip, direction + turn) for strip in strips}
    # A strip that gave nothing may be a blurred word.
    blurred = blurred_lines(pixels, [strip for strip in strips if lines[strip]])
    return [*chain(*lines.values()), *covered_lines(pixels, strips), *blurred], turn


def _direction(pixels: Pixels, strips: list[Strip]) -> int:
    """Return the direction in which most lines are read, in degrees clockwise from the usual one."""
    axis, lead = main_axis(strips), 0.0
    along = [strip.facing(axis) for strip in strips if _runs_along(strip.facing(axis), axis)]
    flipped: list[Stretch] = []
    for strip in sorted(along, key=lambda strip: -strip.length)[:_SAMPLES]:
        sample = strip._replace(length=min(strip.length, _SAMPLE_LENGTH * strip.height))
        flipped += (stretches := read_line(pixels, sample.turned(180)))
        lead += _letters_read(stretches) - _letters_read(read_line(pixels, sample))
        if abs(lead) > _LEAD:
            break
    # Upside down, another script may give a few Latin letters by chance, which is no reason to turn a page over.
    return axis + 180 if lead > 0 and (axis or (lead > _FEW and _is_read(flipped, 0.5))) else axis


def _either_way(pixels: Pixels, strip: Strip, direction: int) -> list[Stretch]:
    """Read a line, and the other way up too if it lies across the others or reads poorly, as a stamp may."""
    stretches = read_line(pixels, strip)
    if not _runs_along(strip, direction):
        return max(stretches, read_line(pixels, strip.turned(180)), key=_letters_read)
    if (letters := sum(stretch.letters for stretch in stretches)) > _LEAD and not _is_read(stretches, 0.5):
        other = read_line(pixels, strip.turned(180))
        if _is_read(other, 0.85) and _letters_read(other) > letters / 2:
            return other
    return stretches


def _is_read(stretches: list[Stretch], share: float) -> bool:
    return _letters_read(stretches) > share * sum(stretch.letters for stretch in stretches)


def _runs_along(strip: Strip, direction: int) -> bool:
    return abs((strip.angle - direction + 180) % 360 - 180) <= 45


def _letters_read(stretches: list[Stretch]) -> float:
    """Count the letters, and those that the model is not quite sure of for little."""
    return sum(letters * (piece.confidence or 0) ** 8 for piece, letters in stretches)
