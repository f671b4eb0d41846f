"""A linear-chain conditional random field: the probabilities of the ways to tag a row of words.

Tag 0 is for a word of no value. Field number n has the tags 2n + 1 for a value's first word and 2n + 2 for its others.
Each word may be limited to some tags. That is how a value with several places, or with none, is learned from.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from extract.backends.learned.linear import Flags, Floats

# No allowed tag is ever quite impossible, so that no sum is zero.
_LOWEST_SCORE = -100


class Sums(NamedTuple):
    """Over all the allowed ways to tag."""

    # The logarithm of their total weight is the sum of these, one for each word.
    log_weights: Floats
    # For each word, the probability of each tag.
    tags: Floats
    # How often each tag is expected after each other.
    transitions: Floats


class Chains:
    """Rows of words that are worked on side by side: the first word of each, then the second of each, and so on."""

    def __init__(self, lengths: Sequence[int]) -> None:
        sizes = np.array(lengths)
        longest_first = np.argsort(-sizes, kind="stable")
        starts = (np.cumsum(sizes) - sizes)[longest_first]
        counts = np.searchsorted(-sizes[longest_first], -np.arange(sizes.max()))
        # The words, counted row after row, in the order that `sums` takes them.
        self.order = np.concatenate([starts[:count] + step for step, count in enumerate(counts)])
        offsets = (np.cumsum(counts) - counts).tolist()
        self._first = slice(0, counts[0])
        self._steps = [
            (slice(before, before + count), slice(offset, offset + count))
            for before, offset, count in zip(offsets, offsets[1:], counts[1:].tolist(), strict=False)
        ]

    def sums(self, odds: Floats, transitions: Floats, importance: Floats | None = None) -> Sums:
        """The forward-backward algorithm. `odds` is from `odds_of`, with 0 for each tag that is not allowed."""
        moves = np.exp(transitions) * _possible_moves(len(transitions))
        forward, totals = odds.copy(), np.empty((len(odds), 1))
        totals[self._first] = forward[self._first].sum(axis=1, keepdims=True)
        forward[self._first] /= totals[self._first]
        for before, here in self._steps:
            weights = forward[here]
            weights *= forward[before] @ moves
            totals[here] = total = weights.sum(axis=1, keepdims=True)
            weights /= total
        backward, expected = np.ones_like(odds), np.zeros_like(moves)
        if importance is not None:
            backward *= importance[:, None]
        for before, here in reversed(self._steps):
            onward = odds[here] * backward[here] / totals[here]
            backward[before] = onward @ moves.T
            expected += forward[before].T @ onward
        backward *= forward
        return Sums(np.log(totals[:, 0]), backward, expected * moves)


def odds_of(scores: Floats) -> Floats:
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _LOWEST_SCORE), dtype=float)
    return odds


def best_tags(odds: Floats, transitions: Floats, allowed: Flags) -> list[int]:
    """The Viterbi algorithm, for one row of words."""
    moves = np.where(_possible_moves(len(transitions)), transitions, -np.inf)
    scores = np.where(allowed, np.log(odds), -np.inf)
    for index in range(1, len(scores)):
        scores[index] += (scores[index - 1, :, None] + moves).max(axis=0)
    tags = [int(scores[-1].argmax())]
    for row in scores[-2::-1]:
        tags.append(int((row + moves[:, tags[-1]]).argmax()))
    return tags[::-1]


def _possible_moves(count: int) -> Flags:
    """A value's later words can follow only its own words."""
    possible = np.ones((count, count), bool)
    later = np.arange(2, count, 2)
    possible[:, later] = False
    possible[later, later] = possible[later - 1, later] = True
    return possible
