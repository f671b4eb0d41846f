"""Stamps and watermarks that are about level, and so could be taken for a part of the lines under them."""

from bisect import bisect_left
from itertools import groupby
from statistics import median

from extract.sources.documents.layout.lines import Phrase

# Letters this many times as large as those under them are a stamp's, whatever else they are like.
_STAMP_SIZE = 1.6
_MOST_COMPARED = 200


def without_stamps(phrases: list[Phrase], lean: float) -> tuple[list[Phrase], list[list[Phrase]]]:
    """Return the phrases of a page that leans by this angle, and apart from them those of each stamp."""
    if not phrases:
        return [], []
    usual = median([phrase[0].size for phrase in phrases])
    is_typed = 2 * sum(bool(phrase[0].piece.size and not phrase[0].piece.is_scanned) for phrase in phrases) > len(
        phrases
    )

    def is_foreign(phrase: Phrase) -> bool:
        piece = phrase[-1].piece
        return is_typed and (piece.is_scanned or abs((piece.angle - lean + 180) % 360 - 180) >= 1)

    odd = [
        number for number, phrase in enumerate(phrases) if phrase[-1].size > _STAMP_SIZE * usual or is_foreign(phrase)
    ]
    if not odd:
        return phrases, []
    body = _Body([phrase for phrase in phrases if phrase[0].text.strip("_.") and not is_foreign(phrase)])
    stamped = {number for number in odd if body.is_under(phrases[number], is_foreign=is_foreign(phrases[number]))}
    # A stamp's small lines are drawn right before or after its large one.
    for number in sorted(stamped):
        beside = (
            other for other in (number - 1, number + 1) if 0 <= other < len(phrases) and phrases[other][0].size != usual
        )
        stamped.update([other for other in beside if is_typed and body.is_under(phrases[other], is_foreign=True)])
    runs = groupby(range(len(phrases)), stamped.__contains__)
    stamps = [[phrases[number] for number in run] for is_stamped, run in runs if is_stamped]
    return [phrase for number, phrase in enumerate(phrases) if number not in stamped], stamps


class _Body:
    def __init__(self, phrases: list[Phrase]) -> None:
        self._phrases = sorted(phrases, key=lambda phrase: phrase[0].middle)

    def is_under(self, stamp: Phrase, *, is_foreign: bool) -> bool:
        """Whether a phrase is printed over others. One that is unlike them in more than size need only graze them."""
        word, left = stamp[-1], stamp[0].left
        first = bisect_left(self._phrases, word.middle - word.size, key=lambda phrase: phrase[0].middle)
        for phrase in self._phrases[first : first + _MOST_COMPARED]:
            other, shared = phrase[0], min(word.right, phrase[-1].right) - max(left, phrase[0].left)
            if other.middle > word.middle + word.size:
                break
            step = abs(other.middle - word.middle)
            if word.size > _STAMP_SIZE * other.size and step < 0.4 * word.size and shared > other.size:
                return True
            is_grazed = step < 0.4 * (word.size + other.size) and 2 * shared > word.right - left
            if is_foreign and is_grazed and phrase is not stamp and other.size < 1.5 * word.size:
                return True
        return False
