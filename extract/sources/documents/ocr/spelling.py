"""The words along one line, held against its ink.

The model passes over a letter that it does not know, and is sure of the rest: of a Russian line it gives the digits
and the commas. So its confidence alone cannot tell whether a line was read.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple
from unicodedata import east_asian_width

import cv2
import numpy as np
from numpy.typing import NDArray

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.models import STRIP_HEIGHT, STRIP_STEP, Floats, Pixels
from extract.sources.documents.ocr.strips import Stretch, Strip

# Whether something holds, for each column of a line's picture. Distances in this module are in such columns.
Columns = NDArray[np.bool_]

# The model is slow to give a space in small print, so this chance of one is enough where there is room for it.
_HINT_OF_A_SPACE = 0.03
# With no word around it, the model wavers between these, though it has seen the shape well.
_ALIKE = {character: group for group in ("0Oo", "1Il") for character in group}
# A line with a character below this chance is read again with more and with less paper around it, for a vote.
_WAVERING, _OTHER_HEIGHTS = 0.7, (1.15, 0.88)
# Below the first of these a word is junk, and below the second a line. Of such a line, words need the third.
_JUNK_WORD, _JUNK_LINE, _SURE = 0.5, 0.7, 0.9
# So much ink with no character is a letter or two, and such a share of a line's ink is most of its words.
_SKIPPED_COLUMNS, _SKIPPED_SHARE = 16, 0.3
_AT_A_POINT = re.compile(r"\d[.,]|[.,]\d")
_WORTH_KEEPING = re.compile(r"\d\d|[^\W\d]{4}")
# The model has only some of the letters of Vietnamese and of Greek, and leaves the others out.
_PARTLY_KNOWN = re.compile(r"[ơưƠƯ]|[\u0391-\u03c9]\w?[\u0391-\u03c9]")
# How like itself a row of stars is one star further on, or a bar code from top to bottom.
_REPEATS, _BARS = 0.6, 0.85


class _Character(NamedTuple):
    text: str
    middle: float
    chance: float
    # How likely it is that a space comes before it.
    space_chance: float


class _Span(NamedTuple):
    """A word, or with no text some writing that was not read."""

    start: float
    end: float
    text: str = ""
    confidence: float = 0


def read_line(pixels: Pixels, strip: Strip) -> list[Stretch]:
    """Return a line's words, and what of it could not be read, in their order."""
    width = max(2, round(strip.length / strip.height * STRIP_HEIGHT / STRIP_STEP)) * STRIP_STEP
    picture = _cut_out(pixels, strip, width)
    characters = _characters(chances := models.chances_of_characters(picture))
    sure = [character.chance for character in characters] or [0]
    if min(sure) < _WAVERING and fmean(sure) > _JUNK_LINE:
        for other in (strip._replace(height=share * strip.height) for share in _OTHER_HEIGHTS):
            chances += models.chances_of_characters(_cut_out(pixels, other, width))
        characters = _characters(chances / (1 + len(_OTHER_HEIGHTS)))
    ink, pitch = _Ink(picture), _pitch(characters)
    words = [_word(run, pitch) for run in _between_spaces(characters, ink.columns, pitch)]
    skipped = _skipped(characters, ink.of_letters, pitch)
    is_poor = (
        fmean([character.chance for character in characters] or [0]) < _JUNK_LINE
        or skipped.sum() > max(_SKIPPED_COLUMNS, _SKIPPED_SHARE * ink.of_letters.sum())
        or any(_PARTLY_KNOWN.search(word.text) for word in words)
    )
    spans = [word if _is_kept(word, skipped, is_poor=is_poor) else _Span(word.start, word.end) for word in words]
    spans = _with_losses_joined(sorted([*spans, *_runs(skipped)]))
    if not all(span.text for span in spans) and ink.is_a_pattern():
        spans = [span for span in spans if span.confidence > _SURE and span.text.isalnum()]
    return [
        Stretch(strip.piece(text, start / width, end / width, confidence), len(text) or ink.letters_in(start, end))
        for start, end, text, confidence in spans
    ]


class _Ink:
    """The marks in a line's picture, be they dark on light or light on dark."""

    def __init__(self, picture: Pixels) -> None:
        self._grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        _, dark = cv2.threshold(self._grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        is_on_dark = dark.mean() + dark[[0, -1]].mean() > 1
        _, marks, boxes, middles = cv2.connectedComponentsWithStats(1 - dark if is_on_dark else dark)
        heights = boxes[:, cv2.CC_STAT_HEIGHT]
        # That leaves out dots and dashes, and a table's rules. The first mark is the paper.
        is_like_a_letter = (heights > 0.3 * STRIP_HEIGHT) & (heights < STRIP_HEIGHT)
        is_like_a_letter[0] = False
        self._letters = middles[is_like_a_letter, 0]
        # The lines above and below may reach into the picture.
        self.columns: Columns = marks[STRIP_HEIGHT // 6 : -STRIP_HEIGHT // 6].any(axis=0)
        self.of_letters: Columns = is_like_a_letter[marks[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4]].any(axis=0)

    def letters_in(self, start: float, end: float) -> float:
        """Count the marks that are like letters. Joined or blurred writing counts by its length."""
        inked = self.columns[max(0, round(start)) : round(end)].sum()
        return float(max(((self._letters > start) & (self._letters < end)).sum(), inked / STRIP_HEIGHT))

    def is_a_pattern(self) -> bool:
        """Tell whether it is one shape over and over, or a bar code."""
        middle = self._grey[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4].astype(np.float32)
        if middle.mean(axis=0).var() >= _BARS * middle.var():
            return True
        if middle.shape[1] < 5 * STRIP_HEIGHT:
            return False
        middle -= middle.mean(axis=1, keepdims=True)
        likeness = np.array([(middle[:, step:] * middle[:, :-step]).mean() for step in range(1, STRIP_HEIGHT)])
        # A smear is like itself too, but only less and less.
        return bool((likeness - np.minimum.accumulate(likeness.clip(0))).max() >= _REPEATS * middle.var())


def _cut_out(pixels: Pixels, strip: Strip, width: int) -> Pixels:
    """Return a line's picture: level, as high as the model needs it, and with its full contrast."""
    # Turning takes single pixels, and would lose the thin strokes of large print if it also shrank them.
    size = np.array([width, STRIP_HEIGHT]) * max(1, round(strip.height / STRIP_HEIGHT))
    shares = np.array([(0, 0), (1, 0), (0, 1)])
    corners = np.array([strip.at(*((share - 0.5) * (strip.length, strip.height))) for share in shares])
    matrix = cv2.getAffineTransform((corners - 0.5).astype(np.float32), (shares * size - 0.5).astype(np.float32))
    level = cv2.warpAffine(pixels, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    cv2.normalize(level, level, 0, 255, cv2.NORM_MINMAX)
    return np.asarray(cv2.resize(level, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA))


def _characters(chances: Floats) -> list[_Character]:
    """Return the likeliest characters, without the spaces. One that lasts for several steps counts once."""
    best, alphabet = chances.argmax(axis=1), models.alphabet()
    characters, done = [], 0
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(best)) + 1).tolist(), len(best)]):
        if (text := alphabet[best[start]]).strip():
            alike = list(map(alphabet.index, _ALIKE[text])) if text in _ALIKE else [best[start]]
            chance, space_chance = chances[start:end, alike].sum(axis=1).max(), chances[done:start, -1].max(initial=0)
            characters.append(_Character(text, (start + end) / 2 * STRIP_STEP, float(chance), float(space_chance)))
            done = end
    return characters


def _pitch(characters: list[_Character]) -> float:
    """Return the usual distance from one character to the next."""
    steps = [after.middle - before.middle for before, after in pairwise(characters) if after.space_chance < 0.5]
    return min(median(steps), STRIP_HEIGHT) if len(steps) > 1 else STRIP_HEIGHT / 2


def _between_spaces(characters: list[_Character], inked: Columns, pitch: float) -> Iterator[list[_Character]]:
    """Divide a line into words, where the model gives a space or where there is plainly room for one."""
    rooms = [int((~inked[round(before.middle) : round(after.middle)]).sum()) for before, after in pairwise(characters)]
    start, usual = 0, median(rooms or [0])
    for place, ((before, after), room) in enumerate(zip(pairwise(characters), rooms, strict=True), 1):
        is_apart = before.text.isalnum() and after.text.isalnum() and room > max(1.25 * pitch, 0.6 * STRIP_HEIGHT)
        is_hinted = room >= min(2 * usual + 4, STRIP_HEIGHT / 2) and after.space_chance > _HINT_OF_A_SPACE
        # A till leaves room around the point in an amount.
        if is_apart or after.space_chance > 0.5 or (is_hinted and not _AT_A_POINT.match(before.text + after.text)):
            yield characters[start:place]
            start = place
    if characters:
        yield characters[start:]


def _word(characters: list[_Character], pitch: float) -> _Span:
    text = "".join(character.text for character in characters)
    confidence = fmean(character.chance for character in characters)
    return _Span(characters[0].middle - pitch / 2, characters[-1].middle + pitch / 2, text, confidence)


def _skipped(characters: list[_Character], inked: Columns, pitch: float) -> Columns:
    """Return the columns whose ink is too far from every character to be part of it."""
    skipped = inked.copy()
    for text, middle, *_ in characters:
        is_wide = east_asian_width(text[0]) in ("W", "F") or text in "MWmw@%&"
        reach = max(pitch, 0.6 * STRIP_HEIGHT) if is_wide else 0.75 * pitch + STRIP_STEP / 2
        skipped[max(0, round(middle - reach)) : round(middle + reach)] = False
    return skipped


def _is_kept(word: _Span, skipped: Columns, *, is_poor: bool) -> bool:
    if skipped[max(0, round(word.start)) : round(word.end)].sum() > _SKIPPED_COLUMNS:
        return word.confidence > _SURE and any(map(str.isdigit, word.text))
    if is_poor:
        return word.confidence > _SURE and word.text.isascii() and bool(_WORTH_KEEPING.search(word.text))
    return word.confidence > _JUNK_WORD


def _runs(skipped: Columns) -> Iterator[_Span]:
    """Give the stretches in which letters were skipped."""
    columns = np.flatnonzero(skipped)
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > STRIP_HEIGHT / 2) + 1):
        if len(run) > _SKIPPED_COLUMNS:
            yield _Span(float(run[0]), float(run[-1]))


def _with_losses_joined(spans: list[_Span]) -> list[_Span]:
    joined = spans[:1]
    for span in spans[1:]:
        if span.text or joined[-1].text:
            joined.append(span)
        else:
            joined[-1] = _Span(joined[-1].start, max(joined[-1].end, span.end))
    return joined
