"""Logistic regression on a whole text, for a field with choices, or for whether there is anything to extract."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from extract.backends.learned.linear import Floats, Weights, fit, stacked, zero_weights
from extract.backends.learned.prepared import Prepared

_PENALTY = 0.03
_VECTOR_SCALE = 3.5
_STEPS = 80


@dataclass(frozen=True)
class Classifier:
    weights: Weights

    @classmethod
    def trained(
        cls, texts: Sequence[Prepared], classes: Sequence[int], importance: Floats, count: int, caution: float
    ) -> "Classifier":
        """`classes` are numbers below `count`."""
        inputs, rows = stacked([text.of_text for text in texts]), np.arange(len(texts))
        labels = csr_array((np.ones(len(texts), np.float32), (rows, classes)), (len(texts), count))

        def loss(scores: Floats, biases: Floats) -> tuple[float, Floats, Floats]:
            logs = log_softmax(scores + biases, axis=1)
            gradient = np.exp(logs)
            gradient[rows, classes] -= 1
            gradient *= importance[:, None]
            return -float(logs[rows, classes] @ importance), gradient, gradient.sum(axis=0)

        start = zero_weights(inputs, labels, extra_rows=1)
        return cls(fit(start, inputs, loss, penalty=_PENALTY * caution, vector_scale=_VECTOR_SCALE, steps=_STEPS))

    def log_probabilities(self, text: Prepared) -> Floats:
        logs: Floats = log_softmax(self.weights.scores(text.of_text)[0] + self.weights.extra[0])
        return logs
