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

import numpy as np

from extract.sources.documents.ocr import models
from extract.sources.documents.ocr.ink import A_LETTER, Columns, Ink, cut_out, runs_in, width_of
from extract.sources.documents.ocr.models import STRIP_HEIGHT, STRIP_STEP, Floats, Pixels
from extract.sources.documents.ocr.strips import Stretch, Strip

# The model is slow to give a space in small print, so this chance of one is enough where there is room for it.
_HINT_OF_A_SPACE = 0.03
# With no word around it, the model wavers between these, though it has seen the shape well.
_ALIKE = {character: group for group in ("0Oo", "1Il") for character in group}
# A line with a character below this chance is read again with more and with less paper around it, for a vote.
_WAVERING, _OTHER_HEIGHTS = 0.7, (1.15, 0.88)
# A line of so many characters is prose, in which one letter is not worth that.
_LONG_LINE = 80
# Below the first of these a word is junk, and below the second a line. Of such a line, words need the third.
_JUNK_WORD, _JUNK_LINE, _SURE = 0.5, 0.7, 0.9
# A line is junk too if this share of its ink has no character.
_SKIPPED_SHARE = 0.3
_AT_A_POINT = re.compile(r"\d[.,]|[.,]\d")
_WORTH_KEEPING = re.compile(r"\d\d|[^\W\d]{4}")
# The model has only some of the letters of Vietnamese and of Greek, and leaves the others out.
_PARTLY_KNOWN = re.compile(r"[ơưƠƯ]|(?=\w{4})\w*[\u0391-\u03c9]\w?[\u0391-\u03c9]")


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
    picture = cut_out(pixels, strip, width := width_of(strip))
    characters = _characters(chances := models.chances_of_characters(picture))
    sure = [character.chance for character in characters] or [0]
    if min(sure) < _WAVERING and fmean(sure) > _JUNK_LINE and len(sure) < _LONG_LINE:
        for other in (strip._replace(height=share * strip.height) for share in _OTHER_HEIGHTS):
            chances += models.chances_of_characters(cut_out(pixels, other, width))
        chances /= 1 + len(_OTHER_HEIGHTS)
        characters = _characters(chances)
    ink, pitch = Ink(picture), _pitch(characters)
    words = [_word(run, pitch) for run in _between_spaces(characters, ink.columns, pitch)]
    skipped = _skipped(characters, ink.of_letters, pitch)
    if any(_PARTLY_KNOWN.search(word.text) for word in words):
        words = [word if any(map(str.isdigit, word.text)) else word._replace(confidence=0) for word in words]
    is_skipped = skipped.sum() > max(A_LETTER, _SKIPPED_SHARE * ink.of_letters.sum())
    is_poor = bool(is_skipped) or fmean([character.chance for character in characters] or [0]) < _JUNK_LINE
    spans = [word if _is_kept(word, skipped, is_poor=is_poor) else _Span(word.start, word.end) for word in words]
    spans = _with_losses_joined(sorted([*spans, *(_Span(*run) for run in runs_in(skipped))]))
    if not all(span.text for span in spans) and ink.is_a_pattern():
        spans = [span for span in spans if span.confidence > _SURE and span.text.isalnum()]
    return [
        Stretch(strip.piece(text, start / width, end / width, confidence), len(text) or ink.letters_in(start, end))
        for start, end, text, confidence in spans
    ]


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
    if skipped[max(0, round(word.start)) : round(word.end)].sum() > A_LETTER:
        return word.confidence > _SURE and any(map(str.isdigit, word.text))
    if is_poor:
        return word.confidence > _SURE and word.text.isascii() and bool(_WORTH_KEEPING.search(word.text))
    return word.confidence > _JUNK_WORD


def _with_losses_joined(spans: list[_Span]) -> list[_Span]:
    joined = spans[:1]
    for span in spans[1:]:
        if span.text or joined[-1].text:
            joined.append(span)
        else:
            joined[-1] = _Span(joined[-1].start, max(joined[-1].end, span.end))
    return joined
