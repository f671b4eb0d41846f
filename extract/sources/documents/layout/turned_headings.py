"""Headings that are turned or slanted to fit over narrow columns."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extract.sources.documents.layout.lines import Line, Phrase, Word

_LONGEST_HEADING, _LINES_LOOKED_AT = 60, 12


class _Heading(NamedTuple):
    """Turned words, with where they reach on the upright page. `x` is that of their lower end."""

    top: float
    foot: float
    x: float
    words: Phrase

    def level(self, middle: float) -> Phrase:
        """Return its words on a line. They share one letter's width, so that they reach into no other column."""
        size, count = self.words[0].size, len(self.words)
        spans = pairwise(self.x + size * (number / count - 0.5) / 2 for number in range(count + 1))
        return [Word(word.text, *span, middle, size, word.piece) for word, span in zip(self.words, spans, strict=True)]


def turned_headings(phrases: Sequence[Phrase], angle: float, body: list[Line]) -> list[Phrase]:
    """Return those of the phrases at this angle that head a table's columns, each level and over its column."""
    if not 25 <= abs(angle) <= 100:
        return []
    found: list[Phrase] = []
    for band in _bands([_placed(words, angle) for words in _wrapped(phrases)]):
        top, foot = min(heading.top for heading in band), max(heading.foot for heading in band)
        size = band[0].words[0].size
        first = bisect_left(body, foot + 0.3 * size, key=lambda line: line.middle)
        below = body[first : first + _LINES_LOOKED_AT]
        # The table's other headings are level, and these join their line.
        beside = body[first - 1] if first and body[first - 1].middle > top else None
        is_near = below and below[0].middle - foot < 4 * size and size < 1.5 * below[0].size
        if is_near and _are_over_cells(band, below) and not (beside and _cross(band, beside)):
            found += (heading.level(beside.middle if beside else foot - size / 2) for heading in band)
    return found


def _wrapped(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """Join each phrase with those that go on from it in the next lines."""
    words: Phrase = []
    for phrase in phrases:
        if words:
            last, word = words[-1], phrase[0]
            is_next_line = 0.5 * word.size < word.middle - last.middle < 1.3 * word.size
            if not (is_next_line and word.left < last.right and phrase[-1].right > words[0].left):
                yield words
                words = []
        words += phrase
    yield words


def _placed(words: Phrase, angle: float) -> _Heading:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    ends = min(word.left for word in words), max(word.right for word in words)
    across = (words[0].middle + words[-1].middle) / 2
    (top, _), (foot, x) = sorted((along * sin + across * cos, along * cos - across * sin) for along in ends)
    return _Heading(top, foot, x, words)


def _bands(headings: list[_Heading]) -> Iterator[list[_Heading]]:
    """Group the headings that stand side by side."""
    band: list[_Heading] = []
    for heading in sorted(headings, key=lambda heading: heading.top):
        if band and heading.top > band[0].foot + heading.words[0].size:
            yield band
            band = []
        band.append(heading)
    yield band


def _are_over_cells(band: list[_Heading], below: list[Line]) -> bool:
    """Whether they are short and mostly stand over a table's narrow cells, unlike a note up the margin."""
    if any(sum(len(word.text) for word in heading.words) >= _LONGEST_HEADING for heading in band):
        return False
    cells = [cell for line in below if len(line.cells) > 1 for cell in line.cells]
    centres = sorted((cell.left + cell.right) / 2 for cell in cells if cell.right - cell.left < 8 * cell.size)
    if not centres:
        return False
    size, margin = below[0].size, min(cell.left for cell in cells)
    places = (heading.x for heading in band if heading.x > margin - size / 2)
    return 2 * sum(bisect_left(centres, x - 3 * size) < bisect_left(centres, x + 3 * size) for x in places) >= len(band)


def _cross(band: list[_Heading], line: Line) -> bool:
    """Whether one of them lies across a line's words, as a stamp may."""
    places = sorted(heading.x for heading in band)
    return any(bisect_left(places, cell.left) < bisect_left(places, cell.right) for cell in line.cells)
