"""Finding, among many short texts, those that are most like another.

An index of words and their trigrams gives a pool, and each text in it is then scored against the wanted one. That score
depends only on the two texts and, coarsely, on how many texts have each of their words. So a text that is added or
removed rarely changes a result that it has no part in.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

_CHARACTERS_READ = 500
# The rarest features are looked up first, until their lists have this many texts.
_MOST_LISTED = 150_000
_POOL_FOR_EACH_RESULT = 8
_LOWEST_SCORE = 0.15
_LOWEST_SHARE_OF_THE_BEST = 0.3
_ACRONYM_SCORE = 0.7

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"
# The vowel signs of India's scripts are no letters to `re`.
_WORDS = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+)")
_ASCII_WORDS = re.compile("[a-z0-9]+")


def words_of(text: str) -> list[str]:
    """Return the words without case and accents. In a script with no spaces, each pair of characters is one."""
    if text.isascii():
        return _ASCII_WORDS.findall(text.lower()) or text.split()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)
    words: list[str] = []
    for unspaced, word in _WORDS.findall(text):
        words += map("".join, pairwise(unspaced)) if len(unspaced) > 1 else [unspaced or word]
    return words or text.split()


@lru_cache(maxsize=20_000)
def _features(word: str) -> frozenset[str]:
    return frozenset((_whole(word), *_trigrams(f" {word} ")))


def _trigrams(text: str) -> list[str]:
    return [text[start : start + 3] for start in range(len(text) - 2)]


def _whole(word: str) -> str:
    return f"={word}"


def _acronyms(words: list[str]) -> set[str]:
    """Return the initials, with and without short words such as "of" and last ones such as "Ltd"."""
    spellings = {"".join([word[0] for word in words if len(word) > short]) for short in (0, 2, 3)}
    return {
        initials[:end]
        for initials in spellings
        for end in range(max(2, len(initials) - 2), len(initials) + 1)
        if end < 7
    }


class _Text(NamedTuple):
    words: list[str]
    weights: list[float]
    features: set[str]


class SimilarTexts:
    """An index of texts. Of two that are equally near, the earlier one wins.

    A text may have a note, such as a firm's city. Its words count where the wanted text has them, and cost nothing
    where it does not.
    """

    def __init__(self, texts: Sequence[str], notes: Iterable[str] = ()) -> None:
        self._texts = texts
        lists: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        self._sizes = array("I")
        for place, text in enumerate(texts):
            words = words_of(text[:_CHARACTERS_READ])
            features = set[str]().union(*map(_features, words))
            self._sizes.append(len(features))
            for feature in (*features, *(f"^{acronym}" for acronym in _acronyms(words))):
                lists[feature].append(place)
        for place, note in enumerate(notes):
            for word in set(words_of(note)):
                lists[f"+{word}"].append(place)
        lists.default_factory = None
        self._lists = lists

    def nearest(self, text: str, count: int) -> list[int]:
        """Return the places of up to `count` texts, the nearest first. One that is hardly like it is left out."""
        wanted = self._read(text)
        if not wanted.words:
            return []
        scores = {place: self._score(wanted, place) for place in self._pool(wanted, count * _POOL_FOR_EACH_RESULT)}
        lowest = max(_LOWEST_SCORE, _LOWEST_SHARE_OF_THE_BEST * max(scores.values(), default=0))
        ranked = sorted((-score, place) for place, score in scores.items() if score >= lowest)
        return [place for _, place in ranked[:count]]

    def _read(self, text: str) -> _Text:
        words = words_of(text[:_CHARACTERS_READ])
        weights = [_weight(len(self._lists.get(_whole(word), ()))) for word in words]
        return _Text(words, weights, set(_trigrams(f" {''.join(words)} ")).union(*map(_features, words)))

    def _pool(self, wanted: _Text, size: int) -> list[int]:
        import polars as pl
        import pyarrow as pa

        def column(numbers: "array[int]") -> pl.Series:
            return pl.Series(pa.Array.from_buffers(pa.uint32(), len(numbers), [None, pa.py_buffer(numbers)]))

        features = {*wanted.features, f"^{wanted.words[0]}", *map(_whole, _acronyms(wanted.words))}
        features.update(f"+{word}" for word in wanted.words)
        places, weights = array("I"), array("I")
        for length, feature in sorted((len(self._lists[one]), one) for one in features if one in self._lists):
            if places and len(places) + length > _MOST_LISTED:
                break
            places += self._lists[feature]
            weights += array("I", [int(1000 * _weight(length))]) * length
        if not places:
            return []
        sums = pl.DataFrame({"place": column(places), "sum": column(weights)}).group_by("place").sum()
        sums = sums.with_columns(pl.col("sum") / (column(self._sizes).gather(sums["place"]) + 30))
        return sums.top_k(size, by=["sum", "place"], reverse=[False, True])["place"].to_list()

    def _score(self, wanted: _Text, place: int) -> float:
        text = self._read(self._texts[place])
        found = sum(
            weight * (1 if self._is_noted(word, place) else _share(word, text))
            for word, weight in zip(wanted.words, wanted.weights, strict=True)
        ) / sum(wanted.weights)
        used = sum(weight * _share(word, wanted) for word, weight in zip(text.words, text.weights, strict=True)) / sum(
            text.weights
        )
        if wanted.words[0] in _acronyms(text.words) or text.words[0] in _acronyms(wanted.words):
            found, used = max(found, _ACRONYM_SCORE), max(used, _ACRONYM_SCORE)
        return 0.5 * found + 0.3 * used + 0.002 * fuzz.ratio(" ".join(wanted.words), " ".join(text.words))

    def _is_noted(self, word: str, place: int) -> bool:
        places = self._lists.get(f"+{word}", ())
        return (at := bisect_left(places, place)) < len(places) and places[at] == place


def _share(word: str, text: _Text) -> float:
    features = _features(word)
    return len(features & text.features) / len(features)


def _weight(texts: int) -> float:
    """Return the weight of what so many texts have. It falls in steps, at 4, 16, 64 and so on."""
    return 1 / (1 + max(0, texts.bit_length() - 1) // 2 / 2)
