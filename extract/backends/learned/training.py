"""Training a model on some examples, and reading the others with it."""

from collections.abc import Iterator, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from extract.backends.learned.classifier import Classifier
from extract.backends.learned.encoder import Encoder
from extract.backends.learned.examples import MOST_WORDS_ENCODED, Example
from extract.backends.learned.fields import PlainField
from extract.backends.learned.labels import Labels
from extract.backends.learned.linear import Floats
from extract.backends.learned.model import LearnedModel, Reader
from extract.backends.learned.prepared import Prepared, Vocabulary, Words, with_vectors
from extract.backends.learned.tagger import Tagger

FOLDS = 5


class Training:
    """The examples have different texts, in an order that says nothing about them. Row n is in fold n % FOLDS."""

    def __init__(self, fields: Sequence[PlainField], examples: Sequence[Example]) -> None:
        self.examples = examples
        self.labels = labels = Labels(fields, examples)
        self._has_irrelevant_texts = any(each.values is None for each in examples)
        words, for_texts = [each.words for each in examples], bool(labels.questions) or self._has_irrelevant_texts
        self._vocabulary = Vocabulary.of(words, for_words=bool(labels.groups), for_texts=for_texts)
        self.texts = [self._vocabulary.prepare(each) for each in words]
        # The last example may have gone over the limit.
        self._each_word = bool(labels.groups) and sum(map(len, words)) - max(map(len, words)) < MOST_WORDS_ENCODED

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

    def held_out(self, fold: int) -> Iterator[tuple[int, Reader]]:
        """Each row of the fold, as a model that was trained on the other folds reads it."""
        model = self.without(fold)
        return ((row, Reader(model, self.texts[row])) for row in range(fold, len(self.texts), FOLDS))

    def model(self, rows: Sequence[int], regularisation: float = 1) -> LearnedModel:
        """More `regularisation` keeps the weights smaller, so that a wrong label has less effect."""
        labels, answers = self.labels, {row: each for row in rows if (each := self.examples[row].values) is not None}
        texts, importance = [self.texts[row] for row in answers], self._importance(list(answers))
        taggers, questions, relevance = [], [], None
        # The matrices are small, and threads that wait for each other on busy cores make it many times slower.
        with threadpool_limits(1):
            for group in labels.groups if answers else ():
                placed = [labels.placed(row, group) for row in answers]
                taggers.append(Tagger.trained(group, texts, placed, importance, regularisation))
            for question in labels.questions if answers else ():
                classes = np.zeros((len(answers), len(question.options)), bool)
                for its_classes, values in zip(classes, answers.values(), strict=True):
                    its_classes[list(question.options_in(values))] = True
                trained = Classifier.trained(texts, classes, importance, regularisation, is_many=question.is_list)
                questions.append((question, trained))
            if self._has_irrelevant_texts:
                classes = np.array([(row not in answers, row in answers) for row in rows])
                texts = [self.texts[row] for row in rows]
                relevance = Classifier.trained(texts, classes, self._importance(rows), regularisation)
        return LearnedModel(self._vocabulary, taggers, questions, relevance)

    def _importance(self, rows: Sequence[int]) -> Floats:
        return np.array([self.examples[row].importance for row in rows])
