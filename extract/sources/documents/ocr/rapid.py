"""Reading a picture with RapidOCR's models: which way its lines run, and then each of them."""

from PIL import Image

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.finding import find_strips
from extract.sources.documents.ocr.models import Pixels
from extract.sources.documents.ocr.spelling import read_line
from extract.sources.documents.ocr.strips import Stretch, Strip, main_axis
from extract.sources.reading import Ocr

# Up to this many lines are tried both ways up, each for this many times its height.
_SAMPLES, _SAMPLE_LENGTH = 6, 6
# One way is taken once it has read so many more letters than the other.
_LEAD = 12
# Upside down, a line of another script may give a letter or two by chance.
_LEAST_LEAD = 3


def read(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> tuple[list[Stretch], int]:
    """Return a picture's writing, and the turn after which it stands there."""
    pixels = models.pixels_of(image)
    strips = find_strips(pixels)
    direction = _direction(pixels, strips)
    turn = -direction % 360 if may_turn else 0
    pixels = models.turned(pixels, turn)
    strips = [strip.facing(direction).on_turned_page(turn, *image.size) for strip in strips]
    return [stretch for strip in strips for stretch in _either_way(pixels, strip, direction + turn)], turn


def _direction(pixels: Pixels, strips: list[Strip]) -> int:
    """Return the direction in which most lines are read, in degrees clockwise from the usual one."""
    axis, lead = main_axis(strips), 0.0
    along = [strip.facing(axis) for strip in strips if _runs_along(strip.facing(axis), axis)]
    for strip in sorted(along, key=lambda strip: -strip.length)[:_SAMPLES]:
        sample = strip._replace(length=min(strip.length, _SAMPLE_LENGTH * strip.height))
        lead += _letters_read(read_line(pixels, sample.turned(180))) - _letters_read(read_line(pixels, sample))
        if abs(lead) > _LEAD:
            break
    return axis + 180 if lead > (0 if axis else _LEAST_LEAD) else axis


def _either_way(pixels: Pixels, strip: Strip, direction: int) -> list[Stretch]:
    """Read a line, and the other way up too if it lies across the others or reads poorly, as a stamp may."""
    stretches = read_line(pixels, strip)
    letters = sum(stretch.letters for stretch in stretches)
    if not _runs_along(strip, direction):
        return max(stretches, read_line(pixels, strip.turned(180)), key=_letters_read)
    if letters > _LEAST_LEAD and _letters_read(stretches) < letters / 2:
        other = read_line(pixels, strip.turned(180))
        if _letters_read(other) > 0.8 * max(letters, sum(stretch.letters for stretch in other)):
            return other
    return stretches


def _runs_along(strip: Strip, direction: int) -> bool:
    return abs((strip.angle - direction + 180) % 360 - 180) <= 45


def _letters_read(stretches: list[Stretch]) -> float:
    """Count the letters, and those that the model is not quite sure of for little."""
    return sum(letters * (piece.confidence or 0) ** 8 for piece, letters in stretches)
