"""Text that is not level: a page that is turned or askew, turned headings, a sideways table, a stamp."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from extract.sources.documents.layout.boxes import with_boxes_joined
from extract.sources.documents.layout.lines import Line, Phrase, Word, lines_of, main_word, phrases_of
from extract.sources.documents.layout.pieces import Piece
from extract.sources.documents.layout.stamps import without_stamps
from extract.sources.documents.layout.turned_headings import turned_headings

# Text whose angle differs by fewer degrees is read together. OCR's angles are less exact.
_SAME_ANGLE, _SAME_ANGLE_IN_A_SCAN = 3, 10
# A scan may slope by up to five degrees either way. The least slope comes first.
_SLOPES = sorted((step / 300 for step in range(-26, 27)), key=abs)
_MOST_POINTS = 2000


def turn_of(pieces: Sequence[Piece]) -> int:
    """Return by how many degrees a page has to be turned clockwise for most of its text to be upright."""
    lengths = Counter({0: 0})
    for angle, length in _lengths_by_angle(pieces).items():
        # A slanted watermark says nothing about the page.
        if abs(_between(angle, square := 90 * round(angle / 90))) <= 2 * _SAME_ANGLE_IN_A_SCAN:
            lengths[-square % 360] += length
    return max(lengths, key=lengths.__getitem__)


def _lengths_by_angle(pieces: Sequence[Piece]) -> dict[float, int]:
    lengths: dict[float, int] = {}
    for piece in pieces:
        angle = 0 if piece.is_vertical else piece.angle
        lengths[angle] = lengths.get(angle, 0) + len(piece.text)
    return lengths


def turned(piece: Piece, degrees: int, width: float, height: float) -> Piece:
    """Return a piece once its page, which has this size, is turned clockwise by some quarters."""
    for _ in range(degrees // 90):
        piece = piece._replace(left=height - piece.bottom, top=piece.left, right=height - piece.top, bottom=piece.right)
        width, height = height, width
    return piece._replace(angle=(piece.angle + degrees + 45) % 360 - 45) if degrees else piece


def _between(angle: float, other: float) -> float:
    return (angle - other + 180) % 360 - 180


def layers_of(pieces: Sequence[Piece], *, is_a_scan: bool) -> tuple[list[Line], list[list[Line]]]:
    """Return the lines of an upright page's body, and those of each text that lies across it or beside it."""
    lengths = {_between(angle, 0): length for angle, length in _lengths_by_angle(pieces).items()}
    lean = _weighted_median([pair for pair in lengths.items() if abs(pair[0]) <= 2 * _SAME_ANGLE_IN_A_SCAN])
    by_angle: dict[float, list[Piece]] = {lean: []}
    known: dict[float, list[Piece]] = {}
    for piece in pieces:
        if (group := known.get(piece.angle)) is None:
            reach = _SAME_ANGLE if piece.size and not is_a_scan else _SAME_ANGLE_IN_A_SCAN
            angle = next((angle for angle in by_angle if abs(_between(piece.angle, angle)) <= reach), piece.angle)
            group = known[piece.angle] = by_angle.setdefault(angle, [])
        group.append(piece)
    phrases = phrases_of(_level(by_angle.pop(lean), lean))
    if is_a_scan:
        _straighten(phrases)
    phrases, stamps = without_stamps(phrases, lean)
    body, asides, headings = lines_of(phrases), list(map(lines_of, stamps)), list[Phrase]()
    for angle, group in by_angle.items():
        others = phrases_of(_level(group, angle))
        if found := turned_headings(others, _between(angle, lean), body):
            headings += found
            moved = {id(word.piece) for phrase in found for word in phrase}
            others = [phrase for phrase in others if id(phrase[0].piece) not in moved]
        asides.append(lines_of(others))
    return with_boxes_joined(lines_of(phrases + headings) if headings else body), list(filter(None, asides))


def _weighted_median(weights: list[tuple[float, int]]) -> float:
    left = sum(weight for _, weight in weights) / 2
    for value, weight in sorted(weights):
        if (left := left - weight) <= 0:
            return value
    return 0


def _level(pieces: Sequence[Piece], angle: float) -> list[Word]:
    """Return the pieces as they stand once the page is turned back by this angle."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    words = []
    for piece in pieces:
        text, left, top, right, bottom = piece[:5]
        x, y = (left + right) / 2, (top + bottom) / 2
        length, size = _length_and_size(piece) if piece.angle else (right - left, piece.size or bottom - top)
        along = x * cos + y * sin
        words.append(
            Word(text, along - length / 2, along + length / 2, y * cos - x * sin, size if size > 0.01 else 0.01, piece)
        )
    return words


def _length_and_size(piece: Piece) -> tuple[float, float]:
    """Return the sides of a turned piece, from those of the upright box around it."""
    width, height = piece.right - piece.left, piece.bottom - piece.top
    cos, sin = abs(math.cos(math.radians(piece.angle))), abs(math.sin(math.radians(piece.angle)))
    if sin > cos:
        width, height, cos, sin = height, width, sin, cos
    size = piece.size
    if not size:
        # Near 45 degrees the box is square whatever the sides are, so a letter is taken to be half as wide as high.
        guess = width / (cos * len(piece.text) / 2 + sin)
        size = max((height * cos - width * sin) / (cos**2 - sin**2), height / 10) if cos - sin > 0.3 else guess
    return max((width - size * sin) / cos, 0), size


def _straighten(phrases: list[Phrase]) -> None:
    """Level a scan's words, at the slope that brings them into the fewest lines."""
    if len(phrases) < 2:
        return
    words = [main_word(phrase) for phrase in phrases]
    size = median(word.size for word in words)
    ends = [(phrase[0], phrase[-1]) for phrase in phrases if abs(phrase[-1].left - phrase[0].left) > 6 * size]
    own = [
        (last.middle - first.middle) / (last.left + last.right - first.left - first.right) * 2 for first, last in ends
    ]
    # In a table, another slope may put each cell level with one of the next row. Long phrases rule that out.
    likely = median(own) if len(own) > 2 and any(own) else None
    slopes = [slope for slope in _SLOPES if likely is None or abs(slope - likely) < 0.015] or [likely or 0]
    points = [((word.left + word.right) / 2, word.middle) for word in words[:_MOST_POINTS]]

    def spread(slope: float) -> float:
        middles = sorted([y - slope * x for x, y in points])
        # A whole step to the next line counts the same however long it is, and a small one less.
        steps = sum([min((lower - upper) / size, 0.5) ** 1.5 for upper, lower in pairwise(middles)])
        return steps + 5 * abs(slope - (likely or 0))

    if slope := min(slopes, key=spread):
        for word in (word for phrase in phrases for word in phrase):
            shift = slope * word.middle
            word.middle -= slope * (word.left + word.right) / 2
            word.left, word.right = word.left + shift, word.right + shift
