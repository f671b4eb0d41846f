"""What a page is laid out from."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Ranges for a pattern's character class: the scripts that run from right to left, and those that have no spaces.
RIGHT_TO_LEFT = "\u0590-\u05ff\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
EAST_ASIAN = "\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff"
# A line that is left to be filled in, or that leads the eye to a number.
BLANK = "[_\uff3f]{2,}|[.\u00b7]{4,}|\u2026{2,}"
# The share of a font's size that lies below the baseline.
DESCENT = 0.2
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")


class Piece(NamedTuple):
    """A word, or a few that belong together, with its box from the top left of the page, in points or pixels."""

    # In the order in which it is read, whatever its script.
    text: str
    left: float
    top: float
    right: float
    bottom: float
    # By how many degrees its line is turned clockwise. The box is upright, and holds all of a turned piece.
    angle: float = 0
    is_struck: bool = False
    # How sure OCR is of it, from 0 to 1. It is None for a PDF's own text.
    confidence: float | None = None
    # The size of a PDF's own text. Other pieces have 0, and are never joined into one word.
    size: float = 0
    # Whether the PDF has a space before it. With none, it is one word with a piece that it touches.
    follows_space: bool = False
    # Whether its characters stand upright, one below the other. Its angle is then 90.
    is_vertical: bool = False
    # Whether it is drawn in the mode that leaves no ink, as a searchable scan's text is.
    is_invisible: bool = False

    @property
    def is_scanned(self) -> bool:
        """Whether OCR gave its box, which is then not exact."""
        return self.confidence is not None or self.is_invisible


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def is_mostly_right_to_left(texts: Iterable[str]) -> bool:
    text = "".join(texts)
    return has_right_to_left(text) and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
