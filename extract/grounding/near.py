"""Where a text that OCR has read nearly spells a value. A model that sees the page may have read it better."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from extract.grounding.folding import folded
from extract.grounding.locate import as_number
from extract.grounding.whole_numbers import WholeNumbers
from extract.grounding.word_edges import words_of
from extract.records import Span
from extract.text import lazy_pattern

# One character in so many may differ, up to a few. A passage of text gets one more for about each line.
_CHARACTERS_FOR_A_SLIP, _FEW, _LINE = 4, 3, 50
# OCR often loses the space between two words.
_RUN_TOGETHER = lazy_pattern(r"(?<=[a-z])(?=[A-Z])")
# A piece of a value that is in more places than this is too common to lead to it.
_MOST_PLACES = 5000


class NearIndex:
    """One text, to be searched for whole words that are within a few characters of a value."""

    def __init__(self, text: str) -> None:
        words = [piece for word in words_of(text) for piece in _RUN_TOGETHER.split(word)]
        plain = list(map(folded, words))
        self._folded, self._numbers = "".join(plain), WholeNumbers(text)
        # By each offset in the folded text at which a word starts or ends, that offset in the text.
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        for word, letters, end, folded_end in zip(
            words, plain, accumulate(map(len, words)), accumulate(map(len, plain)), strict=True
        ):
            if letters:
                self._starts[folded_end - len(letters)], self._ends[folded_end] = end - len(word), end

    def places(self, value: Any) -> list[Span]:
        """Return the places that are nearest to the value, in the text's order, if any is near enough."""
        length = len(folded(str(value)))
        if not (slips := min(length // _CHARACTERS_FOR_A_SLIP, _FEW + length // _LINE)):
            return []
        found = [match for spelling in _spellings(value) for match in self._matches(folded(spelling), slips)]
        # OCR may miss a thin minus sign, but a sign or thousands that it has read are a part of the amount.
        amounts = {str(value), str(value).removeprefix("-")}
        found = [match for match in found if any(self._numbers.is_whole_copy(amount, match[1]) for amount in amounts)]
        best, places = min(found, default=((0, 0),))[0], list[Span]()
        for place in sorted(place for fit, place in found if fit == best):
            if not places or place[0] >= places[-1][1]:
                places.append(place)
        return places

    def _matches(self, needle: str, slips: int) -> Iterator[tuple[tuple[int, int], Span]]:
        """Yield each near place, after its distance from the needle and its difference in length."""
        from rapidfuzz.distance import Levenshtein

        leeway = range(-slips, slips + 1)
        starts = {origin + shift for origin in self._origins(needle, slips) for shift in leeway}
        for start in starts & self._starts.keys():
            for longer in leeway:
                if (end := start + len(needle) + longer) in self._ends:
                    distance = Levenshtein.distance(needle, self._folded[start:end], score_cutoff=slips)
                    if distance <= slips:
                        yield (distance, abs(longer)), (self._starts[start], self._ends[end])

    def _origins(self, needle: str, slips: int) -> Iterator[int]:
        """Yield about where the needle may start. With one piece more than it has slips, one piece has none."""
        for number in range(slips + 1):
            first, last = (len(needle) * edge // (slips + 1) for edge in (number, number + 1))
            at = -1
            for _ in range(_MOST_PLACES):
                if (at := self._folded.find(needle[first:last], at + 1)) < 0:
                    break
                yield at - first


def _spellings(value: Any) -> set[str]:
    """Return a value as it is given, and an amount also as it is usually printed."""
    number = as_number(value)
    if number is None or not -2 <= int(number.as_tuple().exponent) <= 0:
        return {str(value)}
    amounts = {f"{number:.2f}", f"{number:,.2f}"} if "." in str(value) else {f"{number:,}"}
    return {str(value), *amounts, *(amount.translate(str.maketrans(".,", ",.")) for amount in amounts)}


@lru_cache(maxsize=4)
def near_index(text: str) -> NearIndex:
    return NearIndex(text)


def is_near(value: Any, text: str) -> bool:
    return bool(text and near_index(text).places(value))
