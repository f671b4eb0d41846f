"""What an engine gives."""

from typing import NamedTuple

from extract.sources.documents.layout import Piece


class Line(NamedTuple):
    """A stretch of writing that an engine has found, and what it makes of it."""

    # Its box and angle, with no text.
    place: Piece
    words: list[Piece]
    # Its length, in heights of itself.
    length: float
    is_legible: bool
