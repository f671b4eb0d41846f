"""Finding the values of some fields among a text's words, with a linear-chain conditional random field.

Tag 0 is for a word of no value. Field number n has the tags 2n + 1 for a value's first word and 2n + 2 for its others,
so no word belongs to two fields of one tagger. Each word may be limited to some tags. That is how a value with several
places, or with none, is learned from.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from extract.backends.learned.fields import FieldKind, likeliest
from extract.backends.learned.linear import Fitting, Flags, Floats, Weights, fit, stacked, zero_weights
from extract.backends.learned.prepared import Place, Prepared
from extract.grounding import folded

# No allowed tag is ever quite impossible, so that no sum is zero.
_LOWEST_SCORE = -100
_PENALTY = 0.015
_VECTOR_SCALE = 0.4
_STEPS = 60
# In training, a long text is cut into rows of this many words, which are worked on side by side.
_LONGEST_CHAIN = 100
_MOST_REPAIRS = 4

# For each field, the places of each of its values. A value with no place is not known to be anywhere.
Placed = Sequence[Sequence[Sequence[Place]]]


class Sums(NamedTuple):
    """Sums over all the allowed ways to tag."""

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
        """Run the forward-backward algorithm. `odds` is from `odds_of`, with 0 for each tag that is not allowed."""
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
    """Return the likeliest tags for one row of words, by the Viterbi algorithm."""
    moves = np.where(_possible_moves(len(transitions)), transitions, -np.inf)
    scores = np.where(allowed, np.log(odds), -np.inf)
    for index in range(1, len(scores)):
        scores[index] += (scores[index - 1, :, None] + moves).max(axis=0)
    tags = [int(scores[-1].argmax())]
    for row in scores[-2::-1]:
        tags.append(int((row + moves[:, tags[-1]]).argmax()))
    return tags[::-1]


def _possible_moves(count: int) -> Flags:
    """Return which tag may follow which. A value's later words can follow only its own words."""
    possible = np.ones((count, count), bool)
    later = np.arange(2, count, 2)
    possible[:, later] = False
    possible[later, later] = possible[later - 1, later] = True
    return possible


@dataclass(frozen=True)
class TaggedField:
    name: str
    kind: FieldKind
    is_list: bool
    # Whether nearly every row has a value, and whether a list may hold a value twice.
    is_usual: bool
    repeats: bool
    # How often its labels showed each convention of `meanings`.
    conventions: dict[str, int]


@dataclass(frozen=True)
class Tagger:
    fields: Sequence[TaggedField]
    weights: Weights

    @classmethod
    def trained(
        cls,
        fields: Sequence[TaggedField],
        texts: Sequence[Prepared],
        labels: Sequence[Placed],
        importance: Floats,
        regularisation: float,
    ) -> "Tagger":
        """Train a tagger. A value with several places is first tagged in all, and then only in the likeliest."""
        sizes = [len(text.words) for text in texts]
        chains = Chains([min(size - at, _LONGEST_CHAIN) for size in sizes for at in range(0, size, _LONGEST_CHAIN)])
        order, starts = chains.order, np.cumsum(sizes)[:-1]
        inputs = stacked([text.of_words for text in texts]).only(order)
        importance = np.repeat(importance, sizes)[order]
        allowed = np.concatenate([_allowed(*of_text) for of_text in zip(labels, sizes, strict=True)])[order]

        def loss(scores: Floats, transitions: Floats) -> tuple[float, Floats, Floats]:
            odds = odds_of(scores)
            free, held = (chains.sums(possible, transitions, importance) for possible in (odds, odds * allowed))
            value = float((free.log_weights - held.log_weights) @ importance)
            return value, free.tags - held.tags, free.transitions - held.transitions

        def improved(weights: Weights, steps: int) -> Weights:
            return fit(weights, inputs, loss, Fitting(_PENALTY * regularisation, steps, _VECTOR_SCALE))

        is_certain = allowed.sum(axis=1, keepdims=True) == 1
        seen = csr_array(np.where(is_certain, allowed, np.arange(allowed.shape[1]) == 0), dtype=np.float32)
        weights = zero_weights(inputs, seen, extra_rows=allowed.shape[1])
        if any(len(places) > 1 for placed in labels for field in placed for places in field):
            weights = improved(weights, _STEPS // 3)
            tags = chains.sums(odds_of(weights.scores(inputs)), weights.extra).tags[np.argsort(order)]
            of_each = zip(labels, sizes, np.split(tags, starts), strict=True)
            allowed = np.concatenate([_allowed(*of_text) for of_text in of_each])[order]
        return cls(fields, improved(weights, _STEPS))


class Tagging:
    """What a tagger makes of one text, which has at least one word."""

    def __init__(self, tagger: Tagger, text: Prepared) -> None:
        self._fields = tagger.fields
        self._transitions = tagger.weights.extra
        self._words = text.words
        self._chain = Chains([len(text.words)])
        self._odds = odds_of(tagger.weights.scores(text.of_words))
        self._may_be = np.ones(self._odds.shape, bool)
        self._may_be[0, 2::2] = False
        self._free = self._chain.sums(self._odds * self._may_be, self._transitions)

    def log_probability(self, placed: Placed) -> float:
        allowed = _allowed(placed, len(self._words), self._free.tags) & self._may_be
        held = self._chain.sums(self._odds * allowed, self._transitions)
        return float((held.log_weights - self._free.log_weights).sum())

    def best(self) -> tuple[dict[str, list[Any]], float]:
        """Return each field's values, and the logarithm of the probability that their spellings were read rightly."""
        allowed = self._may_be.copy()
        for _ in range(_MOST_REPAIRS):
            found = self._values_in(best_tags(self._odds, self._transitions, allowed))
            if not sum(self._repair(number, values, allowed) for number, values in enumerate(found)):
                break
        values, certainty = {}, 0.0
        for number, (field, candidates) in enumerate(zip(self._fields, found, strict=True)):
            kept = self._kept(number, candidates)
            unique: dict[str, Any] = {}
            for _, value, sure in kept:
                unique.setdefault(folded(str(value)), value)
                certainty += log(sure)
            values[field.name] = [value for _, value, _ in kept] if field.repeats else list(unique.values())
        return values, certainty

    def _values_in(self, tags: Sequence[int]) -> list[list[tuple[Place, Any, float]]]:
        found: list[list[tuple[Place, Any, float]]] = [[] for _ in self._fields]
        for number, place in _places_in(tags):
            field, span = self._fields[number], self._words.span_of(place)
            found[number].append((place, *likeliest(field.kind, self._words.text, span, field.conventions)))
        return found

    def _kept(self, number: int, found: Sequence[tuple[Place, Any, float]]) -> list[tuple[Place, Any, float]]:
        """Return the values to keep. A field that is no list keeps the value whose places are likeliest together."""
        readable = [candidate for candidate in found if candidate[1] is not None]
        if self._fields[number].is_list or len(readable) < 2:
            return readable
        support = defaultdict[str, float](float)
        for (start, _), value, _ in readable:
            support[folded(str(value))] -= log(1 + 1e-6 - self._free.tags[start, 2 * number + 1])
        best = max(support, key=support.__getitem__)
        return [candidate for candidate in readable if folded(str(candidate[1])) == best]

    def _repair(self, number: int, found: Sequence[tuple[Place, Any, float]], allowed: Flags) -> bool:
        """Limit the tags where a field got a value too many, or lacks its usual one. Returns whether it did."""
        first, kept = 2 * number + 1, self._kept(number, found)
        dropped = [place for place, _, _ in found if place not in {candidate[0] for candidate in kept}]
        for start, end in dropped:
            allowed[start, 0] = True
            allowed[start:end, first : first + 2] = False
        if found or not self._fields[number].is_usual:
            return bool(dropped)
        start = int((self._free.tags[:, first] * allowed[:, first]).argmax())
        if allowed[start, first]:
            allowed[start] = np.arange(allowed.shape[1]) == first
        return True


def _allowed(placed: Placed, size: int, tags: Floats | None = None) -> Flags:
    """Return the tags that each word may have. With each tag's probability, only a value's likeliest place is fixed."""
    allowed, is_free = np.zeros((size, 2 * len(placed) + 1), bool), np.ones(size, bool)
    allowed[:, 0] = True
    values = [(2 * number + 1, places) for number, field in enumerate(placed) for places in field]
    unplaced = []
    # The 2 of "2 pm" is no place of the value 2, so long values go first.
    for first, places in sorted(values, key=lambda value: (len(value[1]) > 1, [a - b for a, b in value[1][:1]])):
        if not (places := [(start, end) for start, end in places if is_free[start:end].all()]):
            unplaced.append(first)
            continue
        likeliest_place = None if tags is None else max(places, key=lambda place: tags[place[0], first])
        for start, end in places:
            if likeliest_place in (None, (start, end)):
                allowed[start:end] = is_free[start:end] = False
            allowed[start, first] = allowed[start + 1 : end, first + 1] = True
    for first in unplaced:
        allowed[is_free, first : first + 2] = True
    return allowed


def _places_in(tags: Sequence[int]) -> Iterator[tuple[int, Place]]:
    for start, tag in enumerate(tags):
        if tag % 2:
            end = start + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield tag // 2, (start, end)
