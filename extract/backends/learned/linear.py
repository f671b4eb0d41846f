"""The weights that score each label, how they are fitted, and a classifier that is made of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit, log_softmax

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
# From the scores and `Weights.extra`: the loss, and its gradient in each of the two.
Loss = Callable[[Floats, Floats], tuple[float, Floats, Floats]]
_PENALTY = 0.03
_VECTOR_SCALE = 3.5
_STEPS = 80
# In standard deviations, how far chance alone ties a feature to a class.
_BY_CHANCE = 3
# Each deviation beyond that lowers the penalty on the feature's weight, by one of these strengths. Otherwise the rest
# of a long text could outweigh a key word.
_FREEDOMS = (0, 2)


class Inputs(NamedTuple):
    """A row for each word, or for each text: its named features, and its vector from the encoder."""

    features: csr_array
    vectors: Floats | None

    def only(self, rows: NDArray[Any]) -> "Inputs":
        """Return the given rows, which are flags or positions."""
        return Inputs(self.features[rows], None if self.vectors is None else self.vectors[rows])


@dataclass(frozen=True)
class Weights:
    """A column for each label. `extra` is a tagger's transitions, or a classifier's one row of biases."""

    features: csr_array
    # With no rows if the encoder is not used.
    vectors: Floats
    extra: Floats

    def scores(self, inputs: Inputs) -> Floats:
        scores: Floats = (inputs.features @ self.features).toarray().astype(float)
        return scores + inputs.vectors @ self.vectors if len(self.vectors) and inputs.vectors is not None else scores


class Fitting(NamedTuple):
    """How to fit: the loss gains `penalty` times the squared weights, and less for a weight of larger scale."""

    penalty: float
    steps: int
    vector_scale: float
    # One for all features, or one for each of their weights.
    feature_scales: Floats | float = 1


def stacked(several: Sequence[Inputs]) -> Inputs:
    vectors = [inputs.vectors for inputs in several if inputs.vectors is not None]
    return Inputs(vstack([inputs.features for inputs in several], "csr"), np.concatenate(vectors) if vectors else None)


def zero_weights(inputs: Inputs, labels: csr_array, extra_rows: int) -> Weights:
    """Return weights to start from. A feature has them only for labels it was seen with, to keep a model small."""
    seen = csr_array(inputs.features.T @ labels, dtype=np.float32)
    seen.data[:] = 0
    size, count = 0 if inputs.vectors is None else inputs.vectors.shape[1], labels.shape[1]
    return Weights(seen, np.zeros((size, count), np.float32), np.zeros((extra_rows, count)))


def fit(start: Weights, inputs: Inputs, loss: Loss, how: Fitting) -> Weights:
    penalty, steps, vector_scale, feature_scales = how
    seen, count = start.features, start.features.shape[1]
    used = np.flatnonzero(np.diff(seen.indptr))
    features = csr_array(inputs.features[:, used])
    cells = np.repeat(np.arange(len(used)), np.diff(seen.indptr)[used]) * count + seen.indices
    vectors = np.zeros((features.shape[0], 0), np.float32) if inputs.vectors is None else inputs.vectors
    vectors = vectors.astype(np.float32, copy=False)
    ends, table = np.cumsum([seen.nnz, start.vectors.size]), np.zeros((len(used), count), np.float32)

    def parts(flat: Floats) -> tuple[Floats, Floats, Floats]:
        of_features, of_vectors, extra = np.split(flat, ends)
        scaled = (of_vectors * vector_scale).astype(np.float32).reshape(start.vectors.shape)
        return (of_features * feature_scales).astype(np.float32), scaled, extra.reshape(start.extra.shape)

    def objective(flat: Floats) -> tuple[float, Floats]:
        table.reshape(-1)[cells], of_vectors, extra = parts(flat)
        value, by_score, by_extra = loss(features @ table + vectors @ of_vectors, extra)
        # Tiny numbers are many times slower to multiply in single precision.
        by_score = np.where(np.abs(by_score) < 1e-12, 0, by_score).astype(np.float32)
        by_feature = (features.T @ by_score).reshape(-1)[cells]
        gradients = by_feature * feature_scales, vectors.T @ by_score * vector_scale, by_extra
        return value + penalty * float(flat @ flat), np.concatenate(gradients, axis=None) + 2 * penalty * flat

    first = np.concatenate([seen.data / feature_scales, start.vectors / vector_scale, start.extra], axis=None).astype(
        float
    )
    options = {"maxiter": steps, "maxcor": 8, "ftol": 1e-5}
    of_features, of_vectors, extra = parts(minimize(objective, first, jac=True, method="L-BFGS-B", options=options).x)
    return Weights(csr_array((of_features, seen.indices, seen.indptr), seen.shape), of_vectors, extra)


@dataclass(frozen=True)
class Classifier:
    """Logistic regression on a whole text: for a field with choices, or for whether there is anything to extract.

    A text has one class. With `is_many` it has any number, each decided by itself.
    """

    weights: Weights
    is_many: bool = False

    @classmethod
    def trained(
        cls,
        texts: Sequence[Inputs],
        classes: Flags,
        importance: Floats,
        regularisation: float,
        *,
        is_many: bool = False,
    ) -> "Classifier":
        """Train a classifier. `classes` has a row for each text, and a column for each class.

        Some classes depend on a few key words, and others on the whole text. So each of `_FREEDOMS` is tried, with
        every fourth text held out, and the best is used.
        """
        inputs = stacked(texts)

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

    def __init__(self, classifier: Classifier, text: Inputs) -> None:
        self._scores = classifier.weights.scores(text) + classifier.weights.extra
        self._is_many = classifier.is_many

    def best(self) -> list[int]:
        return np.flatnonzero(self._scores > 0).tolist() if self._is_many else [int(self._scores.argmax())]

    def log_probability(self, classes: Collection[int]) -> float:
        """Return the log probability of these classes. Where a text has one, none counts as the least likely."""
        chosen = np.zeros(self._scores.shape, bool)
        chosen[0, list(classes) if classes or self._is_many else self._scores.argmin()] = True
        return float(_outcome(self._scores, chosen, self._is_many)[0][0])


def _outcome(scores: Floats, classes: Flags, is_many: bool) -> tuple[Floats, Floats]:
    """Return for each text the logarithm of the probability of just these classes, and each class's probability."""
    if is_many:
        return (scores * classes - np.logaddexp(0, scores)).sum(axis=1), expit(scores)
    logs = log_softmax(scores, axis=1)
    return (logs * classes).sum(axis=1), np.exp(logs)


def _beyond_chance(features: csr_array, labels: csr_array, seen: csr_array) -> Floats:
    """Return for each weight by how many standard deviations its feature and class are tied beyond chance."""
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
