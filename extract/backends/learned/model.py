"""A learned model: its taggers and classifiers, and what they make of a text together."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from extract.backends.learned.classifier import Classification, Classifier
from extract.backends.learned.fields import PlainField, answer_from
from extract.backends.learned.prepared import Prepared, Vocabulary, Words
from extract.backends.learned.tagger import Placed, TaggedField, Tagger, Tagging
from extract.grounding import TextIndex
from extract.records import JsonObject
from extract.schema.layout import TypeNode
from extract.text import dump_json

# By each field's dotted name: its one value, or a list's items.
Values = Mapping[str, list[Any]]


@dataclass(frozen=True)
class Question:
    """Which of its options a field holds."""

    field: str
    # The values that the rows had. None stands for no value, in a field that is no list.
    options: Sequence[Any]
    is_list: bool

    def options_in(self, values: Values) -> set[int]:
        """The numbers of the options that the field holds. A value that no training row had is left out."""
        held = values.get(self.field) or [None] * (not self.is_list)
        return {self._numbers[key] for key in map(dump_json, held) if key in self._numbers}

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
        relevance = model.relevance and Classification(model.relevance, text)
        self._relevance = [relevance.log_probability([each]) for each in (0, 1)] if relevance else [-math.inf, 0]
        self._taggings = [Tagging(tagger, text) for tagger in model.taggers]
        self._options = [(question, Classification(each, text)) for question, each in model.questions]

    def reading(self, root: TypeNode, fields: Sequence[PlainField]) -> Reading:
        if self._relevance[0] > self._relevance[1]:
            return Reading(None, math.exp(self._relevance[0]))
        values: dict[str, list[Any]] = {}
        certainty = 0.0
        for tagging in self._taggings:
            found, of_spellings = tagging.best()
            values |= found
            certainty += of_spellings
        for question, choice in self._options:
            values[question.field] = [
                each for number in choice.best() if (each := question.options[number]) is not None
            ]
        placed = self._placed(values)
        is_placed = all(places for tagger in placed for field in tagger for places in field)
        confidence = math.exp(certainty + self._log_probability(values, placed)) if is_placed else 0.0
        return Reading(answer_from(root, values, fields), confidence)

    def log_probability(self, values: Values) -> float:
        """How likely the model finds another answer. A value that is not in the text counts neither way."""
        return self._log_probability(values, self._placed(values))

    def _placed(self, values: Values) -> list[Placed]:
        return [placed_in(self._words, self._index, tagger.fields, values) for tagger in self._model.taggers]

    def _log_probability(self, values: Values, placed: Sequence[Placed]) -> float:
        of_choices = sum(choice.log_probability(question.options_in(values)) for question, choice in self._options)
        return self._relevance[1] + of_choices + sum(map(Tagging.log_probability, self._taggings, placed))


def placed_in(words: Words, index: TextIndex, fields: Sequence[TaggedField], values: Values) -> Placed:
    return [
        [words.places_of(each, field.kind, index) for each in dict.fromkeys(values.get(field.name, ()))]
        for field in fields
    ]
