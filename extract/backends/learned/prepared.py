"""A text in the form that a model reads: its words, their features by number, and their vectors."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from extract.backends.learned.encoder import Encoder
from extract.backends.learned.features import MOST_OF_TEXTS, MOST_OF_WORDS, text_features, word_features, word_spans
from extract.backends.learned.fields import FieldKind, can_mean
from extract.backends.learned.linear import Inputs
from extract.grounding import TextIndex
from extract.records import Span

# A stretch of words, as the bounds of a Python slice.
Place = tuple[int, int]
_MOST_PLACES = 30


class Words:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = word_spans(text)

    def __len__(self) -> int:
        return len(self.spans)

    def as_strings(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def span_of(self, place: Place) -> Span:
        return self.spans[place[0]][0], self.spans[place[1] - 1][1]

    def places_of_all(self, values: Iterable[Any], kind: FieldKind, index: TextIndex) -> list[list[Place]]:
        return [self._places_of(value, kind, index) for value in dict.fromkeys(values)]

    def _places_of(self, value: Any, kind: FieldKind, index: TextIndex) -> list[Place]:
        """Return where whole words stand for the value."""
        spans: Iterable[Span] = index.places(value)
        places = self._as_words(spans, value, kind)
        if not places and kind is FieldKind.TEXT:
            places = self._as_words(index.find(value, inside_words=True), value, kind)
        return places[:_MOST_PLACES]

    def _as_words(self, spans: Iterable[Span], value: Any, kind: FieldKind) -> list[Place]:
        places: list[Place] = []
        for span in spans:
            first, after = (bisect_left(self.spans, offset, key=itemgetter(0)) for offset in span)
            is_whole = after > first >= (places[-1][1] if places else 0) and self.span_of((first, after)) == span
            if is_whole and can_mean(kind, self.text, span, value):
                places.append((first, after))
        return places


@dataclass(frozen=True)
class Prepared:
    words: Words
    of_words: Inputs
    of_text: Inputs


@dataclass(frozen=True)
class Vocabulary:
    """The number of each feature that a model knows. One is empty if the model has no use for it."""

    of_words: Mapping[str, int]
    of_texts: Mapping[str, int]

    @classmethod
    def of(cls, texts: Sequence[Words], *, for_words: bool, for_texts: bool) -> "Vocabulary":
        of_words, of_texts = Counter[str](), Counter[str]()
        for words in texts:
            if for_words:
                of_words.update(name for names in word_features(words.text, words.spans) for name in names)
            if for_texts:
                of_texts.update(text_features(words.as_strings()).keys())
        return cls(_numbered(of_words, MOST_OF_WORDS), _numbered(of_texts, MOST_OF_TEXTS))

    def prepare(self, words: Words) -> Prepared:
        numbers, ends = array("i"), array("i", [0])
        for names in word_features(words.text, words.spans) if self.of_words else ():
            numbers.extend(number for number in map(self.of_words.get, names) if number is not None)
            ends.append(len(numbers))
        of_words = csr_array((np.ones(len(numbers), np.float32), numbers, ends), (len(ends) - 1, len(self.of_words)))
        features = text_features(words.as_strings()) if self.of_texts else {}
        known = {self.of_texts[name]: value for name, value in features.items() if name in self.of_texts}
        row = array("f", known.values()), array("i", known), array("i", [0, len(known)])
        return Prepared(words, Inputs(of_words, None), Inputs(csr_array(row, (1, len(self.of_texts))), None))


def with_vectors(text: Prepared, encoder: Encoder | None, *, each_word: bool) -> Prepared:
    """Return the text with the encoder's vectors, or with no vectors if there is no encoder."""
    of_text, of_words = encoder.encode(text.words.as_strings(), each_word=each_word) if encoder else (None, None)
    return Prepared(text.words, text.of_words._replace(vectors=of_words), text.of_text._replace(vectors=of_text))


def _numbered(counts: Counter[str], most: int) -> dict[str, int]:
    return {name: number for number, (name, _) in enumerate(counts.most_common(most))}
