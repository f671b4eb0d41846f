"""Gathering labelled texts to learn from, up to the limits that bound training's time and memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.fields import PlainField, labels_in
from extract.backends.learned.model import Values
from extract.backends.learned.prepared import Words
from extract.grounding import folded
from extract.schema.validation import Labelled
from extract.text import digest

MOST_EXAMPLES = 5_000
# A tagger's time and memory grow with the words. Once there are `_ENOUGH_EXAMPLES` texts, the lower limit applies,
# under which the words' vectors fit in memory too.
_MOST_WORDS_TAGGED = 200_000
MOST_WORDS_ENCODED = 110_000
_ENOUGH_EXAMPLES = 1_000
_MOST_WORDS_CLASSIFIED = 1_000_000
# Fewer than this leave too few to hold out.
FEWEST_EXAMPLES = 20
# A text whose values a person has seen counts as this many of a model's.
_IMPORTANCE_OF_A_PERSONS_LABEL = 3.0


@dataclass(frozen=True)
class Example:
    label: Labelled
    words: Words
    # None where there is nothing to extract.
    values: Values | None
    importance: float


class Examples:
    """Of labels with the same text, the first is kept. Otherwise a held-out row could have a twin in training."""

    def __init__(self, fields: Sequence[PlainField]) -> None:
        self._fields = fields
        self._tags = any(each.is_in_the_text for each in fields)
        self._by_text: dict[str, Example] = {}
        self._words = 0
        self.too_long = 0

    def __len__(self) -> int:
        return len(self._by_text)

    @property
    def is_full(self) -> bool:
        most_tagged = MOST_WORDS_ENCODED if len(self) >= _ENOUGH_EXAMPLES else _MOST_WORDS_TAGGED
        has_all_words = self._words >= (most_tagged if self._tags else _MOST_WORDS_CLASSIFIED)
        return len(self) >= (FEWEST_EXAMPLES if has_all_words else MOST_EXAMPLES)

    def add(self, label: Labelled, *, is_a_persons: bool) -> bool:
        """Returns whether it was taken."""
        if len(label.text) > LONGEST_TEXT:
            self.too_long += 1
            return False
        if (key := key_of(label.text)) in self._by_text or not (words := Words(label.text)):
            return False
        values = None if label.gold is None else labels_in(label.gold, label.text, self._fields)
        self._by_text[key] = Example(label, words, values, _IMPORTANCE_OF_A_PERSONS_LABEL if is_a_persons else 1)
        self._words += len(words)
        return True

    def shuffled(self) -> list[Example]:
        """The same order for the same texts, however they came."""
        return [self._by_text[key] for key in sorted(self._by_text)]


def key_of(text: str) -> str:
    """Texts that differ only in letter case or white space have the same key."""
    return digest(folded(text))
