"""A page's text, from its pieces."""

from collections import Counter
from collections.abc import Sequence

from extract.pages import Page, pack_words
from extract.sources.documents.layout.pieces import Piece


def turn_of(pieces: Sequence[Piece]) -> int:
    """Return by how many degrees a page has to be turned clockwise for most of its text to be upright."""
    lengths = Counter({0: 0})
    for piece in pieces:
        lengths[0 if piece.is_vertical else -round(piece.angle / 90) % 4 * 90] += len(piece.text)
    return max(lengths, key=lengths.__getitem__)


def laid_out(pieces: Sequence[Piece], width: float, height: float, *, is_a_scan: bool = False) -> Page:
    """Return a page's text and words. Their boxes are on the page as it is once turned by `turn_of(pieces)`."""
    for _ in range(turn_of(pieces) // 90):
        pieces = [p._replace(left=height - p.bottom, top=p.left, right=height - p.top, bottom=p.right) for p in pieces]
        width, height = height, width
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if not rows or (piece.top + piece.bottom) / 2 > rows[-1][0].bottom:
            rows.append([])
        rows[-1].append(piece)
    text, words = "", []
    for row in rows:
        for number, piece in enumerate(sorted(row, key=lambda piece: piece.left)):
            text += " " if number else text and "\n"
            box = (piece.left / width, piece.top / height, piece.right / width, piece.bottom / height)
            words.append((len(text), len(text) + len(piece.text), box))
            text += f"~~{piece.text}~~" if piece.is_struck else piece.text
    return Page(text, None, 0, packed_words=pack_words(words))
