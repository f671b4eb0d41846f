"""Finding the values of some fields among a text's words. No word belongs to two fields of one tagger."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from extract.backends.learned.crf import Chains, best_tags, odds_of
from extract.backends.learned.fields import FieldKind
from extract.backends.learned.linear import Fitting, Flags, Floats, Weights, fit, stacked, zero_weights
from extract.backends.learned.meanings import likeliest
from extract.backends.learned.prepared import Place, Prepared
from extract.grounding import folded

_PENALTY = 0.015
_VECTOR_SCALE = 0.4
_STEPS = 60
# In training, a long text is cut into rows of this many words, which are worked on side by side.
_LONGEST_CHAIN = 100
_MOST_REPAIRS = 4

# For each field, the places of each of its values. A value with no place is not known to be anywhere.
Placed = Sequence[Sequence[Sequence[Place]]]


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
        """A value with several places is first tagged in all. Then only the likeliest of them has to be."""
        sizes = [len(text.words) for text in texts]
        chains = Chains([min(size - at, _LONGEST_CHAIN) for size in sizes for at in range(0, size, _LONGEST_CHAIN)])
        order, starts = chains.order, np.cumsum(sizes)[:-1]
        inputs = stacked([text.of_words for text in texts]).only(order)
        importance = np.repeat(importance, sizes)[order]
        allowed = np.concatenate([_allowed(*each) for each in zip(labels, sizes, strict=True)])[order]

        def loss(scores: Floats, transitions: Floats) -> tuple[float, Floats, Floats]:
            odds = odds_of(scores)
            free, held = (chains.sums(each, transitions, importance) for each in (odds, odds * allowed))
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
            allowed = np.concatenate([_allowed(*each) for each in of_each])[order]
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
        """Each field's values, and the logarithm of the probability that their spellings were read rightly."""
        allowed = self._may_be.copy()
        for _ in range(_MOST_REPAIRS):
            found = self._values_in(best_tags(self._odds, self._transitions, allowed))
            if not sum(self._repair(number, values, allowed) for number, values in enumerate(found)):
                break
        values, certainty = {}, 0.0
        for number, (field, each) in enumerate(zip(self._fields, found, strict=True)):
            kept = self._kept(number, each)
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
        """A field that is no list keeps the value whose places are likeliest together."""
        readable = [each for each in found if each[1] is not None]
        if self._fields[number].is_list or len(readable) < 2:
            return readable
        support = defaultdict[str, float](float)
        for (start, _), value, _ in readable:
            support[folded(str(value))] -= log(1 + 1e-6 - self._free.tags[start, 2 * number + 1])
        best = max(support, key=support.__getitem__)
        return [each for each in readable if folded(str(each[1])) == best]

    def _repair(self, number: int, found: Sequence[tuple[Place, Any, float]], allowed: Flags) -> bool:
        """Limit the tags where a field got a value too many, or lacks its usual one. Returns whether it did."""
        first, kept = 2 * number + 1, self._kept(number, found)
        dropped = [place for place, _, _ in found if place not in {each[0] for each in kept}]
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
    """The tags that each word may have. With each tag's probability, only a value's likeliest place is fixed."""
    allowed, is_free = np.zeros((size, 2 * len(placed) + 1), bool), np.ones(size, bool)
    allowed[:, 0] = True
    values = [(2 * number + 1, places) for number, field in enumerate(placed) for places in field]
    unplaced = []
    # The 2 of "2 pm" is no place of the value 2, so long values go first.
    for first, places in sorted(values, key=lambda each: (len(each[1]) > 1, [a - b for a, b in each[1][:1]])):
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
