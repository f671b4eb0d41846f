"""A PDF page's own text, as words with their places."""

import re
from typing import Any

import numpy as np

from extract.sources.documents.layout.pieces import BLANK, DESCENT, Piece
from extract.sources.documents.pdf.characters import Characters, Numbers, characters_of

_BLANK = re.compile(BLANK)


def pieces_of(page: Any) -> list[Piece]:
    """Return the words of a pypdfium2 page, in points from the top left of the page as it is displayed."""
    if (characters := characters_of(page)) is None:
        return []
    return pieces_from(characters, *page.get_size())


def pieces_from(characters: Characters, width: float, height: float) -> list[Piece]:
    """Return the words that some of a page's characters make."""
    if not len(characters.codes):
        return []
    pieces = _pieces(characters, _word_starts(characters))
    return [
        piece for piece in pieces if piece.right > 0 and piece.bottom > 0 and piece.left < width and piece.top < height
    ]


def _text(codes: Numbers) -> str:
    return (
        np.where((codes == 0) | (codes > 0x10FFFF), 0xFFFD, codes)
        .astype("<u4")
        .tobytes()
        .decode("utf-32-le", "surrogatepass")
    )


def _word_starts(characters: Characters) -> Numbers:
    size = characters.size[1:]
    is_start = characters.follows_space.copy()
    for style in (characters.angle, characters.colour, characters.is_invisible, characters.font):
        is_start[1:] |= style[1:] != style[:-1]
    is_start[1:] |= np.abs(np.diff(characters.baseline)) > 0.1 * size
    is_start[1:] |= characters.start[1:] - characters.end[:-1] > 0.4 * size
    is_start[1:] |= np.diff(characters.start) < -size
    for blank in _BLANK.finditer(_text(characters.codes)):
        is_start[blank.start()] = is_start[blank.end() % len(is_start)] = True
    is_start[0] = True
    return np.flatnonzero(is_start)


def _pieces(characters: Characters, starts: Numbers) -> list[Piece]:
    text, first = _text(characters.codes), characters.chosen(starts)
    texts = [text[start:end] for start, end in zip(starts.tolist(), [*starts[1:].tolist(), None], strict=True)]
    start, end = np.minimum.reduceat(characters.start, starts), np.maximum.reduceat(characters.end, starts)
    size = np.maximum.reduceat(characters.size, starts)
    along, across = (start + end) / 2, first.baseline + (DESCENT - 0.5) * size
    cos, sin = np.cos(first.angle), np.sin(first.angle)
    x, half_width = along * cos - across * sin, (np.abs((end - start) * cos) + np.abs(size * sin)) / 2
    y, half_height = along * sin + across * cos, (np.abs((end - start) * sin) + np.abs(size * cos)) / 2
    no = np.zeros(len(starts), bool)
    columns = (
        *(x - half_width, y - half_height, x + half_width, y + half_height),
        *(np.degrees(first.angle).round(1), no, np.full(len(starts), None), size, first.follows_space, no),
        *(first.is_invisible, np.maximum.reduceat(characters.is_unmapped, starts), first.is_embedded, first.font),
    )
    return list(map(Piece._make, zip(texts, *(column.tolist() for column in columns), strict=True)))
