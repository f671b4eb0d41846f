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
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from heapq import nlargest
from itertools import pairwise
from math import sqrt
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_CHARACTERS_READ = 500
# The rarest features are looked up first, until their lists have this many texts between them.
_MOST_LISTED = 70_000
# For each result: how many texts the index gives, and how many of them are scored from each of two rankings.
_FOUND, _POOLED = 60, 4
# This is added to a text's number of features, so that the index does not favour the shortest texts.
_LEAST_SIZE = 30
# Scores run from 0 to 1.
_LOWEST_SCORE, _LOWEST_SHARE_OF_THE_BEST = 0.15, 0.4
_ACRONYM_SCORE, _CONTEXT_BONUS = 0.7, 0.1
# A feature is a trigram, or has one of these marks before it.
_WORD, _ACRONYM, _NOTED = "\1", "\2", "\3"

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"
# The vowel signs of India's scripts are no letters to `re`.
_WORDS = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+)")
_ASCII_WORDS = re.compile("[a-z0-9]+")


def words_of(text: str) -> list[str]:
    """Return the words without case and accents. In a script with no spaces, each character and each pair is one."""
    if text.isascii():
        return _ASCII_WORDS.findall(text.lower()) or text.split()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)
    words: list[str] = []
    for unspaced, word in _WORDS.findall(text):
        words += [word] if word else [*unspaced, *map("".join, pairwise(unspaced))]
    return words or text.split()


class SimilarTexts:
    """An index of texts. Of two that are equally near, the earlier one wins.

    A text may have a note, such as a firm's city. Its words count where the wanted text has them, and cost nothing
    where it does not.
    """

    def __init__(self, texts: Iterable[str], notes: Iterable[str] = ()) -> None:
        self._texts = [text[:_CHARACTERS_READ] for text in texts]
        lists: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        sizes = array("I")
        for place, text in enumerate(self._texts):
            words = words_of(text)
            features = set[str]().union(*map(_features, words))
            sizes.append(len(features) + _LEAST_SIZE)
            for feature in (*features, *[_ACRONYM + acronym for acronym in _acronyms(words)]):
                lists[feature].append(place)
        for place, note in enumerate(notes):
            # A text with no words could not be scored.
            for word in set(words_of(note)) if sizes[place] > _LEAST_SIZE else ():
                lists[_NOTED + word].append(place)
        # For each feature, the places of the texts that have it, in order.
        self._lists, self._sizes = dict(lists), _column(sizes)
        # A text is often looked for again, in another context.
        self._scores = lru_cache(maxsize=10_000)(self._search)

    def nearest(self, text: str, count: int, context: str = "") -> list[int]:
        """Return the places of up to `count` texts, the nearest first. One that is hardly like it is left out.

        Of those that are about as near, one whose note has a word of the `context` comes first.
        """
        text = text[:_CHARACTERS_READ]
        scores = self._scores(text, count)
        hints = [word for word in set(words_of(context)) - set(words_of(text)) if _NOTED + word in self._lists]

        def rank(place: int) -> tuple[float, int]:
            return -scores[place] - _CONTEXT_BONUS * any(self._is_noted(word, place) for word in hints), place

        return sorted(scores, key=rank)[:count]

    def _search(self, text: str, count: int) -> dict[int, float]:
        """Return the scores of the texts that are near enough, by their places."""
        words = words_of(text)
        words += [meant for word in words for meant in self._with_two_letters_swapped(word)]
        if not (words and (pool := self._pool(words, count))):
            return {}
        scores = dict(zip(pool, map(self._scorer(words), pool), strict=True))
        best = nlargest(count // 2 + 1, scores.values())
        # The index minds rare words more, so its first keeps a place: "Zyx Ltd" among many a "... Holdings Ltd".
        scores[pool[0]] = max(scores[pool[0]], best[-1])
        lowest = max(_LOWEST_SCORE, _LOWEST_SHARE_OF_THE_BEST * best[0])
        return {place: score for place, score in scores.items() if score >= lowest}

    def _with_two_letters_swapped(self, word: str) -> list[str]:
        """Return the known words that a short unknown one may be a slip for. "Amce" has no trigram of "Acme"."""
        if not (3 <= len(word) <= 5 and word.isalpha()) or _WORD + word in self._lists:
            return []
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
        return [other for other in swapped if _WORD + other in self._lists]

    def _pool(self, words: list[str], count: int) -> list[int]:
        """Return the texts that are worth a score: the index's best, and those of its others that read most alike."""
        from rapidfuzz import fuzz, process, utils

        # In a large index the common words are not looked up, so its ranking alone would pass over "X Trading Ltd".
        found, size = self._look_up(words, count * _FOUND), count * _POOLED
        texts = [self._texts[place] for place in found]
        alike = process.extract(
            " ".join(words), texts, scorer=fuzz.token_sort_ratio, processor=utils.default_process, limit=size
        )
        return found[:size] + [found[at] for *_, at in alike if at >= size]

    def _look_up(self, words: list[str], size: int) -> list[int]:
        """Return the texts that have most of the words' rare features, for their own size."""
        import polars as pl

        wanted = dict.fromkeys([*_features_of_all(words), *(_WORD + acronym for acronym in _acronyms(words))], 1)
        # Each of these stands for a whole word, but has no trigrams to speak for it.
        wanted |= dict.fromkeys([_ACRONYM + words[0], *(_NOTED + word for word in words)], 4)
        places, weights = array("I"), array("I")
        for length, feature in sorted((len(self._lists[one]), one) for one in wanted if one in self._lists):
            if places and len(places) + length > _MOST_LISTED:
                break
            places += self._lists[feature]
            # Whole numbers have the same sum in any order.
            weights += array("I", [1000 * wanted[feature] // length.bit_length()]) * length
        if not places:
            return []
        sums = pl.LazyFrame({"place": _column(places), "sum": _column(weights)}).group_by("place").sum()
        order = [-(pl.col("sum") / pl.lit(self._sizes).gather("place")), pl.col("place")]
        return sums.bottom_k(size, by=order).sort(order).collect(engine="in-memory")["place"].to_list()

    def _scorer(self, wanted: list[str]) -> Callable[[int], float]:
        """Return a function that scores a text by how much of the wanted words it has, and how little else."""
        from rapidfuzz import fuzz

        bits = {feature: 1 << number for number, feature in enumerate(_features_of_all(wanted))}

        @cache
        def read(word: str) -> tuple[int, float, float]:
            """Return the bits of the wanted features that a word has, its weight, and how much of it they are."""
            features = _features(word)
            shared = sum(map(bits.__getitem__, features & bits.keys()))
            return shared, self._weight(word), _worth(shared, len(features))

        line, acronyms = " ".join(wanted), _acronyms(wanted)
        own = [(mask, mask.bit_count(), weight) for mask, weight, _ in map(read, wanted)]
        own_weight = sum(weight for *_, weight in own)
        in_notes = [word for word in wanted if _NOTED + word in self._lists]

        def score(place: int) -> float:
            words = words_of(self._texts[place])
            shared, used, weights = 0, 0.0, 0.0
            for mask, weight, worth in map(read, dict.fromkeys(words)):
                shared, used, weights = shared | mask, used + weight * worth, weights + weight
            for word in in_notes:
                shared |= read(word)[0] * self._is_noted(word, place)
            found = sum([weight * _worth(mask & shared, size) for mask, size, weight in own]) / own_weight
            overlap = 0.6 * found + 0.4 * used / weights
            if words[0] in acronyms or (words[0][0] == line[0] and wanted[0] in _acronyms(words)):
                overlap = max(overlap, _ACRONYM_SCORE)
            return 0.75 * overlap + 0.25 * fuzz.ratio(line, " ".join(words)) / 100

        return score

    def _weight(self, word: str) -> float:
        """Return a word's weight. It is less for a short one, and falls where 16, 256 or 4,096 texts have it."""
        steps = (len(self._lists.get(_WORD + word, ())) >> 1).bit_length() // 4
        return sqrt(min(len(word), 6)) / (1 + steps)

    def _is_noted(self, word: str, place: int) -> bool:
        places = self._lists[_NOTED + word]
        return places[bisect_left(places, place) % len(places)] == place


def _worth(shared: int, features: int) -> float:
    """Return how much the `shared` bits are of a word. A few count for little, since any two words may share them."""
    share = shared.bit_count() / features
    return share * sqrt(share)


@lru_cache(maxsize=20_000)
def _features(word: str) -> frozenset[str]:
    return frozenset((_WORD + word, *_trigrams(word)))


def _features_of_all(words: list[str]) -> set[str]:
    """Return the words' features, and the trigrams that they would have as one word."""
    return set(_trigrams("".join(words))).union(*map(_features, words))


def _trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]


def _acronyms(words: list[str]) -> set[str]:
    """Return the initials, with and without short words such as "of" and last ones such as "Ltd"."""
    spellings = {"".join([word[0] for word in words if len(word) > short]) for short in (0, 2, 3)}
    return {own[:end] for own in spellings for end in range(max(2, len(own) - 2), min(len(own), 6) + 1)}


def _column(numbers: "array[int]") -> "pl.Series":
    import polars as pl
    import pyarrow as pa

    return pl.Series(pa.Array.from_buffers(pa.uint32(), len(numbers), [None, pa.py_buffer(numbers)]))
