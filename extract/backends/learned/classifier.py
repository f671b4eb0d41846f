"""Logistic regression on a whole text, for a field with choices, or for whether there is anything to extract."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from extract.backends.learned.linear import Fitting, Flags, Floats, Weights, fit, stacked, zero_weights
from extract.backends.learned.prepared import Prepared

_PENALTY = 0.03
_VECTOR_SCALE = 3.5
_STEPS = 80
# In standard deviations, how far chance alone ties a feature to a class.
_BY_CHANCE = 3
# Each deviation beyond that lowers the penalty on the feature's weight, by one of these strengths. Otherwise the rest
# of a long text could outweigh a key word.
_FREEDOMS = (0, 2)


@dataclass(frozen=True)
class Classifier:
    """A text has one class. With `is_many` it has any number, each decided by itself."""

    weights: Weights
    is_many: bool = False

    @classmethod
    def trained(
        cls,
        texts: Sequence[Prepared],
        classes: Flags,
        importance: Floats,
        regularisation: float,
        *,
        is_many: bool = False,
    ) -> "Classifier":
        """`classes` has a row for each text, and a column for each class.

        Some classes depend on a few key words, and others on the whole text. So each of `_FREEDOMS` is tried, with
        every fourth text held out, and the best is used.
        """
        inputs = stacked([text.of_text for text in texts])

        def fitted(rows: Flags, freedom: float) -> Weights:
            some, wanted, counts = inputs.only(rows), classes[rows], importance[rows]

            def loss(scores: Floats, biases: Floats) -> tuple[float, Floats, Floats]:
                logs, probabilities = _outcome(scores + biases, wanted, is_many)
                gradient = (probabilities - wanted) * counts[:, None]
                return -float(logs @ counts), gradient, gradient.sum(axis=0)

            start = zero_weights(some, labels := csr_array(wanted, dtype=np.float32), extra_rows=1)
            scales = 1 + freedom * _beyond_chance(some.features, labels, start.features)
            return fit(start, some, loss, Fitting(_PENALTY * regularisation, _STEPS, _VECTOR_SCALE, scales))

        def held_out_loss(freedom: float) -> float:
            weights = fitted(~(rows := np.arange(len(texts)) % 4 == 3), freedom)
            return -float(_outcome(weights.scores(inputs.only(rows)) + weights.extra, classes[rows], is_many)[0].sum())

        return cls(fitted(np.ones(len(texts), bool), min(_FREEDOMS, key=held_out_loss)), is_many)


class Classification:
    """What a classifier makes of one text."""

    def __init__(self, classifier: Classifier, text: Prepared) -> None:
        self._scores = classifier.weights.scores(text.of_text) + classifier.weights.extra
        self._is_many = classifier.is_many

    def best(self) -> list[int]:
        return np.flatnonzero(self._scores > 0).tolist() if self._is_many else [int(self._scores.argmax())]

    def log_probability(self, classes: Collection[int]) -> float:
        """Where a text has one class, having none counts as having the least likely."""
        chosen = np.zeros(self._scores.shape, bool)
        chosen[0, list(classes) if classes or self._is_many else self._scores.argmin()] = True
        return float(_outcome(self._scores, chosen, self._is_many)[0][0])


def _outcome(scores: Floats, classes: Flags, is_many: bool) -> tuple[Floats, Floats]:
    """For each text, the logarithm of the probability of just these classes, and each class's probability."""
    if is_many:
        return (scores * classes - np.logaddexp(0, scores)).sum(axis=1), expit(scores)
    logs = log_softmax(scores, axis=1)
    return (logs * classes).sum(axis=1), np.exp(logs)


def _beyond_chance(features: csr_array, labels: csr_array, seen: csr_array) -> Floats:
    """For each weight, by how many standard deviations its feature and class are tied beyond chance."""
    present = csr_array(features > 0, dtype=np.float32)
    rows, texts = np.repeat(np.arange(seen.shape[0]), np.diff(seen.indptr)), features.shape[0]
    if not len(rows):
        return np.ones(0)
    together = csr_array(present.T @ labels)[rows, seen.indices]
    of_feature, of_class = present.sum(axis=0)[rows] / texts, labels.sum(axis=0)[seen.indices] / texts
    expected = texts * of_feature * of_class
    deviations = np.abs(together - expected) / np.sqrt(expected * (1 - of_feature) * (1 - of_class) + 1)
    beyond: Floats = np.maximum(deviations - _BY_CHANCE, 0)
    return beyond
