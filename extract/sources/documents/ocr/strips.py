"""The place of a line of writing, and what an engine makes of it."""

from collections.abc import Iterable
from math import cos, radians, sin
from statistics import median
from typing import NamedTuple

from extract.sources.documents.layout import Piece

# A strip has some paper above and below its letters.
_LETTERS_SHARE = 0.85


class Stretch(NamedTuple):
    """A word that was read, or some writing that was not, whose piece has no text."""

    piece: Piece
    # About how many letters it has.
    letters: float


class Strip(NamedTuple):
    """The rectangle around a line: its middle, its size, and by how many degrees it is turned clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def is_squat(self) -> bool:
        """Whether its shape does not tell which way it runs."""
        return self.length < 1.8 * self.height

    def at(self, along: float, down: float) -> tuple[float, float]:
        """Return the point that is so far from its middle, in its own directions."""
        across, fall = cos(radians(self.angle)), sin(radians(self.angle))
        return self.x + along * across - down * fall, self.y + along * fall + down * across

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """Return how far along and down from its middle a point is."""
        return Strip(0, 0, 0, 0, -self.angle).at(x - self.x, y - self.y)

    def turned(self, degrees: int) -> "Strip":
        """Return the same rectangle, to be read in another direction."""
        length, height = (self.height, self.length) if degrees % 180 else (self.length, self.height)
        return Strip(self.x, self.y, length, height, (self.angle + degrees) % 360)

    def facing(self, direction: int) -> "Strip":
        """Return it to be read as nearly in this direction as its shape allows."""
        step = 90 if self.is_squat else 180
        return self.turned(step * round((direction - self.angle) / step))

    def on_turned_page(self, turn: int, width: int, height: int) -> "Strip":
        """Return where it is once its picture, which has this size, is turned clockwise."""
        x, y = self.x, self.y
        x, y = {0: (x, y), 90: (height - y, x), 180: (width - x, height - y), 270: (y, width - x)}[turn]
        return self._replace(x=x, y=y, angle=(self.angle + turn) % 360)

    def piece(self, text: str = "", start: float = 0, end: float = 1, confidence: float = 0) -> Piece:
        """Return the piece between these shares of its length."""
        half = _LETTERS_SHARE * self.height / 2
        corners = [self.at((share - 0.5) * self.length, down) for share in (start, end) for down in (-half, half)]
        xs, ys = zip(*corners, strict=True)
        return Piece(text, min(xs), min(ys), max(xs), max(ys), (self.angle + 45) % 360 - 45, confidence=confidence)


def main_axis(strips: Iterable[Strip]) -> int:
    """Return 90 if most of the writing runs up or down, and else 0."""
    steepness = (strip.length * (1 if 45 < strip.angle % 180 < 135 else -1) for strip in strips if not strip.is_squat)
    return 90 if sum(steepness) > 0 else 0


def lean_of(strips: list[Strip]) -> float:
    """Return by how many degrees a picture is askew, going by its longer lines."""
    longer = sorted(strips, key=lambda strip: strip.length)[len(strips) // 2 :]
    return median([off_square(strip.angle) for strip in longer if not strip.is_squat] or [0])


def off_square(angle: float) -> float:
    """Return how far an angle is from the nearest quarter turn."""
    return (angle + 45) % 90 - 45
