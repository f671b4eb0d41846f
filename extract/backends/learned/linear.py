"""The weights that score each label, and how they are fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
# From the scores and `Weights.extra`: the loss, and its gradient in each of the two.
Loss = Callable[[Floats, Floats], tuple[float, Floats, Floats]]


class Inputs(NamedTuple):
    """A row for each word, or for each text: its named features, and its vector from the encoder."""

    features: csr_array
    vectors: Floats | None

    def only(self, rows: NDArray[Any]) -> "Inputs":
        """`rows` are flags or positions."""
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
    """The loss gains `penalty` times the squared weights. A weight with a larger scale counts less in that."""

    penalty: float
    steps: int
    vector_scale: float
    # One for all features, or one for each of their weights.
    feature_scales: Floats | float = 1


def stacked(several: Sequence[Inputs]) -> Inputs:
    vectors = [each.vectors for each in several if each.vectors is not None]
    return Inputs(vstack([each.features for each in several], "csr"), np.concatenate(vectors) if vectors else None)


def zero_weights(inputs: Inputs, labels: csr_array, extra_rows: int) -> Weights:
    """A feature gets a weight only for the labels that it was seen with, which keeps a model small and quick."""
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
