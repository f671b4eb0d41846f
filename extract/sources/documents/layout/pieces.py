"""What a page is laid out from."""

from typing import NamedTuple


class Piece(NamedTuple):
    """A word, or a few that belong together, with its box from the top left of the page, in points or pixels."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    # By how many degrees its line is turned clockwise.
    angle: float = 0
    is_struck: bool = False
    # How sure OCR is of it, from 0 to 1. It is None for a PDF's own text.
    confidence: float | None = None
