"""A learned model: its taggers and classifiers, and what they make of a text together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Any, NamedTuple

from extract.backends.learned.classifier import Classifier
from extract.backends.learned.fields import PlainField, answer_from
from extract.backends.learned.prepared import Prepared, Vocabulary, Words
from extract.backends.learned.tagger import Placed, TaggedField, Tagger, Tagging
from extract.records import JsonObject
from extract.schema.locate import TextIndex
from extract.schema.type_graph import TypeNode
from extract.text import dump_json

# By each field's dotted name: its one value, or a list's items.
Values = Mapping[str, list[Any]]


@dataclass(frozen=True)
class Question:
    """Which of its options a field holds. A list of choices has a question for each: whether it is in the list."""

    field: str
    # Each is empty, or holds one value.
    options: Sequence[list[Any]]

    def option_in(self, values: Values) -> int | None:
        """None for a value that no row had."""
        found = (self._numbers.get(dump_json([each])) for each in values.get(self.field, ()))
        return next((each for each in found if each is not None), self._numbers.get("[]"))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {dump_json(option): number for number, option in enumerate(self.options)}


@dataclass(frozen=True)
class LearnedModel:
    vocabulary: Vocabulary
    taggers: Sequence[Tagger]
    questions: Sequence[tuple[Question, Classifier]]
    # Its class 1 is a text with something to extract. Absent if every text had something.
    relevance: Classifier | None


class Reading(NamedTuple):
    # None where there is nothing to extract.
    answer: JsonObject | None
    # The model's own probability that all of it is right.
    confidence: float


class Reader:
    """What a model makes of one text, which has at least one word."""

    def __init__(self, model: LearnedModel, text: Prepared) -> None:
        self._model = model
        self._words = text.words
        self._index = TextIndex(text.words.text)
        self._relevance = model.relevance.log_probabilities(text).tolist() if model.relevance else [-100, 0]
        self._taggings = [Tagging(tagger, text) for tagger in model.taggers]
        self._options = [(question, each.log_probabilities(text)) for question, each in model.questions]

    def reading(self, root: TypeNode, fields: Sequence[PlainField]) -> Reading:
        if self._relevance[0] > self._relevance[1]:
            return Reading(None, exp(self._relevance[0]))
        values: dict[str, list[Any]] = {}
        certainty = 0.0
        for tagging in self._taggings:
            found, of_spellings = tagging.best()
            values |= found
            certainty += of_spellings
        for question, logs in self._options:
            values[question.field] = values.get(question.field, []) + question.options[int(logs.argmax())]
        placed = self._placed(values)
        is_placed = all(places for tagger in placed for field in tagger for places in field)
        confidence = exp(certainty + self._log_probability(values, placed)) if is_placed else 0.0
        return Reading(answer_from(root, values, fields), confidence)

    def log_probability(self, values: Values | None) -> float:
        """Of another answer. A value that is not in the text counts neither for it nor against it."""
        return float(self._relevance[0]) if values is None else self._log_probability(values, self._placed(values))

    def _placed(self, values: Values) -> list[Placed]:
        return [placed_in(self._words, self._index, tagger.fields, values) for tagger in self._model.taggers]

    def _log_probability(self, values: Values, placed: Sequence[Placed]) -> float:
        total = self._relevance[1] + sum(map(Tagging.log_probability, self._taggings, placed))
        for question, logs in self._options:
            total += logs.min() if (option := question.option_in(values)) is None else logs[option]
        return float(total)


def placed_in(words: Words, index: TextIndex, fields: Sequence[TaggedField], values: Values) -> Placed:
    return [
        [words.places_of(each, field.kind, index) for each in dict.fromkeys(values.get(field.name, ()))]
        for field in fields
    ]
