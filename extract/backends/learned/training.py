"""Gathering examples, working out what can be learned from them, and training a model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.encoder import Encoder
from extract.backends.learned.fields import FieldKind, PlainField, conventions_shown, labels_in, plain_fields
from extract.backends.learned.linear import Classifier, Floats
from extract.backends.learned.model import LearnedModel, Question, Values
from extract.backends.learned.prepared import Place, Prepared, Vocabulary, Words, with_vectors
from extract.backends.learned.tagger import Placed, TaggedField, Tagger
from extract.grounding import TextIndex, folded
from extract.schema.validation import Labelled, Schema
from extract.text import digest, dump_json

MOST_EXAMPLES = 5_000
# A tagger's time and memory grow with the words. Once there are `_ENOUGH_EXAMPLES` texts, the lower limit applies,
# under which the words' vectors fit in memory too.
_MOST_WORDS_TAGGED = 200_000
_MOST_WORDS_ENCODED = 110_000
_ENOUGH_EXAMPLES = 1_000
_MOST_WORDS_CLASSIFIED = 1_000_000
# Fewer than this leave too few to hold out.
FEWEST_EXAMPLES = 20
# A text whose values a person has seen counts as this many of a model's.
_IMPORTANCE_OF_A_PERSONS_LABEL = 3.0
# A tagger's time grows with the square of its fields.
_MOST_FIELDS_OF_A_TAGGER = 20
# What happens in at most this share of the rows is an exception.
_RARE = 0.02
_USUAL = 0.95
FOLDS = 5


@dataclass(frozen=True)
class Example:
    label: Labelled
    words: Words
    # None where there is nothing to extract.
    values: Values | None
    importance: float


class Examples:
    """Labelled texts to learn from, up to the limits that bound training's time and memory.

    Of labels with the same text, the first is kept. Otherwise a held-out row could have a twin in training.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.fields = list(plain_fields(schema.shape))
        self._tags = any(field.is_in_the_text for field in self.fields)
        self._by_text: dict[str, Example] = {}
        self._words = 0
        self.too_long = 0

    def __len__(self) -> int:
        return len(self._by_text)

    @property
    def is_full(self) -> bool:
        most_tagged = _MOST_WORDS_ENCODED if len(self) >= _ENOUGH_EXAMPLES else _MOST_WORDS_TAGGED
        has_all_words = self._words >= (most_tagged if self._tags else _MOST_WORDS_CLASSIFIED)
        return len(self) >= (FEWEST_EXAMPLES if has_all_words else MOST_EXAMPLES)

    def take(self, labels: Iterable[tuple[Labelled, bool]]) -> int:
        """Add labels until it is full, each with whether a person gave it. Returns how many were new.

        People's labels should go in first, so that they win where a text comes twice, and are never crowded out.
        """
        before = len(self)
        for label, is_a_persons in labels:
            if self.is_full:
                break
            self._add(label, _IMPORTANCE_OF_A_PERSONS_LABEL if is_a_persons else 1)
        return len(self) - before

    def _add(self, label: Labelled, importance: float) -> None:
        if len(label.text) > LONGEST_TEXT:
            self.too_long += 1
        elif (key := key_of(label.text)) not in self._by_text and (words := Words(label.text)):
            values = None if label.gold is None else labels_in(label.gold, label.text, self.fields)
            self._by_text[key] = Example(label, words, values, importance)
            self._words += len(words)

    def shuffled(self) -> list[Example]:
        """Return the examples in a random order, which is the same for the same texts however they came."""
        return [self._by_text[key] for key in sorted(self._by_text)]


def key_of(text: str) -> str:
    """Return a key that is the same for texts that differ only in letter case or white space."""
    return digest(folded(text))


class LabelCount(NamedTuple):
    given: int
    not_in_text: int


class Labels:
    """What can be learned from some examples: where their values stand, and which fields share a tagger."""

    def __init__(self, fields: Sequence[PlainField], examples: Sequence[Example]) -> None:
        self._examples = examples
        self._answers = [example.values for example in examples if example.values is not None]
        in_the_text = [field for field in fields if field.is_in_the_text]
        self._places = [_places_by_field(example, in_the_text) for example in examples]
        self.counts = {field.name: self._count(field) for field in fields}
        # The reason for each field that cannot be learned, by its name.
        self.unlearnable = {field.name: why for field in fields if (why := self._why_not(field))}
        questions = (self._question(field) for field in fields if field.kind is FieldKind.CHOICE)
        self.questions = [question for question in questions if question.options]
        tagged = [
            self._tagged(field)
            for field in in_the_text
            if field.name not in self.unlearnable and (count := self.counts[field.name]).given > count.not_in_text
        ]
        self.groups = self._grouped(tagged)

    def placed(self, row: int, fields: Sequence[TaggedField]) -> Placed:
        return [self._places[row].get(field.name, []) for field in fields]

    def _count(self, field: PlainField) -> LabelCount:
        lost = sum(not places for row in self._places for places in row.get(field.name, ()))
        return LabelCount(sum(len(answer[field.name]) for answer in self._answers), lost)

    def _why_not(self, field: PlainField) -> str | None:
        given, lost = self.counts[field.name]
        if field.kind is FieldKind.OTHER and given:
            return "it is no string, number, date, choice or boolean, nor a list of them"
        if 2 * lost > given and lost > max(_RARE * len(self._answers), 2):
            return f"{lost:,} of its {given:,} values are not in their text"
        return None

    def _question(self, field: PlainField) -> Question:
        held = (answer[field.name] or [None] * (not field.is_list) for answer in self._answers)
        options = {dump_json(value): value for values in held for value in values}
        return Question(field.name, [options[key] for key in sorted(options)], field.is_list)

    def _tagged(self, field: PlainField) -> TaggedField:
        conventions, held = Counter[str](), [answer[field.name] for answer in self._answers]
        for example, row in zip(self._examples, self._places, strict=True):
            values = dict.fromkeys((example.values or {}).get(field.name, ()))
            for value, places in zip(values, row.get(field.name, ()), strict=True):
                for span in map(example.words.span_of, places[:1]):
                    for names in conventions_shown(field.kind, example.words.text, span, value):
                        conventions.update(names)
        is_usual = sum(map(bool, held)) >= _USUAL * len(held)
        repeats = sum(len(set(values)) < len(values) for values in held) > _RARE * len(held)
        return TaggedField(field.name, field.kind, field.is_list, is_usual, repeats, dict(conventions))

    def _grouped(self, fields: Sequence[TaggedField]) -> list[list[TaggedField]]:
        """Divide the fields among taggers, parting those that share words, such as an address and its city."""
        clashes = Counter(
            frozenset((one, other))
            for row in self._places
            for one, other in combinations(row, 2)
            if any(_are_covered(a, b) or _are_covered(b, a) for a in row[one][:3] for b in row[other][:3])
        )
        groups: list[list[TaggedField]] = []
        for field in fields:
            for group in groups:
                most = max(clashes[frozenset((field.name, member.name))] for member in group)
                if most <= max(_RARE * len(self._answers), 1) and len(group) < _MOST_FIELDS_OF_A_TAGGER:
                    group.append(field)
                    break
            else:
                groups.append([field])
        return groups


def _places_by_field(example: Example, fields: Sequence[PlainField]) -> dict[str, list[list[Place]]]:
    words, index, values = example.words, TextIndex(example.words.text), example.values or {}
    return {
        field.name: words.places_of_all(values[field.name], field.kind, index)
        for field in fields
        if values.get(field.name)
    }


def _are_covered(places: Sequence[Place], others: Sequence[Place]) -> bool:
    return bool(places) and all(any(start < last and first < end for first, last in others) for start, end in places)


class Training:
    """Trains models on some of the examples, which it shuffles. Row n is in fold n % FOLDS."""

    def __init__(self, gathered: Examples) -> None:
        self.schema, self.fields = gathered.schema, gathered.fields
        self.examples = examples = gathered.shuffled()
        self.labels = labels = Labels(self.fields, examples)
        self._has_irrelevant_texts = any(example.values is None for example in examples)
        words, for_texts = [example.words for example in examples], bool(labels.questions) or self._has_irrelevant_texts
        self._vocabulary = Vocabulary.of(words, for_words=bool(labels.groups), for_texts=for_texts)
        self.texts = [self._vocabulary.prepare(text) for text in words]
        # The last example may have gone over the limit.
        self._each_word = bool(labels.groups) and sum(map(len, words)) - max(map(len, words)) < _MOST_WORDS_ENCODED

    @property
    def can_use_vectors(self) -> bool:
        return self._each_word or bool(self._vocabulary.of_texts)

    def set_vectors(self, encoder: Encoder | None) -> None:
        self.texts = [with_vectors(text, encoder, each_word=self._each_word) for text in self.texts]

    def prepare(self, words: Words, encoder: Encoder | None) -> Prepared:
        """Prepare a text that is not among the examples."""
        return with_vectors(self._vocabulary.prepare(words), encoder, each_word=self._each_word)

    def without(self, fold: int, regularisation: float = 1) -> LearnedModel:
        return self.model([row for row in range(len(self.texts)) if row % FOLDS != fold], regularisation)

    def model(self, rows: Sequence[int], regularisation: float = 1) -> LearnedModel:
        """Train a model on these rows. With more `regularisation`, a wrong label has less effect."""
        labels, answers = (
            self.labels,
            {row: values for row in rows if (values := self.examples[row].values) is not None},
        )
        texts, importance = [self.texts[row] for row in answers], self._importance(list(answers))
        wholes, taggers, questions, relevance = [text.of_text for text in texts], [], [], None
        # The matrices are small, and threads that wait for each other on busy cores make it many times slower.
        with threadpool_limits(1):
            for group in labels.groups if answers else ():
                placed = [labels.placed(row, group) for row in answers]
                taggers.append(Tagger.trained(group, texts, placed, importance, regularisation))
            for question in labels.questions if answers else ():
                classes = np.zeros((len(answers), len(question.options)), bool)
                for its_classes, values in zip(classes, answers.values(), strict=True):
                    its_classes[list(question.options_in(values))] = True
                trained = Classifier.trained(wholes, classes, importance, regularisation, is_many=question.is_list)
                questions.append((question, trained))
            if self._has_irrelevant_texts:
                classes = np.array([(row not in answers, row in answers) for row in rows])
                wholes = [self.texts[row].of_text for row in rows]
                relevance = Classifier.trained(wholes, classes, self._importance(rows), regularisation)
        return LearnedModel(self._vocabulary, taggers, questions, relevance)

    def _importance(self, rows: Sequence[int]) -> Floats:
        return np.array([self.examples[row].importance for row in rows])
