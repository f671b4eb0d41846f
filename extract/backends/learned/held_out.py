"""Reading rows with models that were trained on the other rows: to measure a model, and to find wrong rows."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scipy.special import betaincinv

from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.encoder import Encoder
from extract.backends.learned.fields import labels_in
from extract.backends.learned.model import Facts, Reader, what_is_told, write_model
from extract.backends.learned.prepared import Words
from extract.backends.learned.training import FOLDS, Examples, Training, key_of
from extract.errors import ModelUnavailable
from extract.records import Accepted, JsonObject
from extract.schema.asking import Brief
from extract.schema.validation import Pair, agree, stated_pairs

log = logging.getLogger("extract")
# The thresholds that are tried take the surest twentieth of the rows, the surest two twentieths, and so on.
_TRIES = 20
# The 5% risk of a wrong choice is shared among them, so that it holds for whichever is chosen.
_RISK = 0.05 / _TRIES
# The encoder is judged on about this many held-out rows, and has to remove this share of the mistakes.
_ROWS_TO_COMPARE = 400
_LEAST_GAIN = 0.05
_FEWEST_MISTAKES_REMOVED = 3
# Some of the rows are wrong, and the model of a second opinion should not learn those.
_REGULARISATION = 10


class Threshold(NamedTuple):
    confidence: float
    # Of the held-out rows: how many it takes, and how many of those agree.
    taken: int
    agreed: int


def lowest_threshold(held_out: Sequence[tuple[float, bool]], target: float) -> Threshold | None:
    """Return how sure a model has to be, for the records that it takes to agree with its teacher at the target.

    `held_out` has each row's confidence, and whether it agreed. A row of confidence 0 is never taken.
    """
    ranked = sorted((confidence for confidence, _ in held_out if confidence > 0), reverse=True)
    for share in range(_TRIES, 0, -1) if ranked else ():
        least = ranked[math.ceil(len(ranked) * share / _TRIES) - 1]
        taken = [agrees for confidence, agrees in held_out if confidence >= least]
        agreed = sum(taken)
        # Clopper and Pearson's lower bound on the true agreement.
        if agreed and betaincinv(agreed, len(taken) - agreed + 1, _RISK) >= target:
            return Threshold(least, len(taken), agreed)
    return None


def rows_needed(target: float) -> int:
    """Return how many rows it takes to show the target, even if every one of them agrees."""
    return math.ceil(math.log(_RISK) / math.log(target))


class _HeldOutRow(NamedTuple):
    # 0 if the answer fails validation, since such an answer is never taken.
    confidence: float
    agrees: bool
    is_valid: bool
    pairs: list[Pair]


class CrossValidation:
    """Measures a model on rows that were kept out of its training. Every row is held out once.

    Answers are compared as they would be stored, after the schema's own validators. The encoder is used if it helps.
    """

    def __init__(self, examples: Examples, target: float) -> None:
        self._training = training = Training(examples)
        self._target = target
        self._expected = [self._stored(example.label.gold, None)[0] for example in training.examples]
        compared = range(min(FOLDS, math.ceil(_ROWS_TO_COMPARE * FOLDS / len(examples))))
        self.encoder: Encoder | None = None
        self.rows = self._results(compared)
        self._try_the_encoder(compared)
        for fold in range(len(compared), FOLDS):
            log.info("Holding out part %d of %d.", fold + 1, FOLDS)
            self.rows += self._results([fold])
        judged = [(row.confidence, row.agrees) for row in self.rows]
        self.sure = None if training.labels.unlearnable else lowest_threshold(judged, target)
        # The share of the records that the model takes at the target.
        self.share = self.sure.taken / len(judged) if self.sure else 0

    def write_model(self, path: Path, brief: Brief) -> None:
        """Train a model on all the examples, and write it to a file with what was measured."""
        training = self._training
        facts = Facts(
            fields={field.name: field.signature for field in training.fields},
            unlearnable=list(training.labels.unlearnable),
            fingerprint=brief.portable_fingerprint,
            told=what_is_told(brief),
            encoder=self.encoder.checksum if self.encoder else None,
            target=self._target,
            threshold=self.sure and self.sure.confidence,
            share=self.share,
        )
        log.info("Training on all of them.")
        write_model(path, training.model(range(len(training.examples))), facts)

    def by_field(self) -> dict[str, JsonObject]:
        """Return each field's figures. Its agreement is among the rows in which either side gives it a value."""
        labels, stated, wrong = self._training.labels, Counter[str](), Counter[str]()
        for row in self.rows:
            stated.update({pair.field for pair in row.pairs})
            wrong.update({pair.field for pair in row.pairs if not pair.right})
        return {
            name: {
                "agreement": 1 - wrong[name] / stated[name]
                if stated[name] and name not in labels.unlearnable
                else None,
                "values": count.given,
                "not_in_text": count.not_in_text,
                "unlearnable": labels.unlearnable.get(name),
            }
            for name, count in labels.counts.items()
        }

    def _try_the_encoder(self, folds: range) -> None:
        training, mistakes = self._training, self._mistakes_in(self.rows)
        if mistakes < _FEWEST_MISTAKES_REMOVED or not training.can_use_vectors:
            return
        try:
            encoder = Encoder()
        except ModelUnavailable as error:
            log.warning("Learning without an encoder, since %s. With a network, it may learn better.", error)
            return
        log.info("Trying the encoder.")
        training.set_vectors(encoder)
        rows = self._results(folds)
        if mistakes - self._mistakes_in(rows) >= max(_LEAST_GAIN * mistakes, _FEWEST_MISTAKES_REMOVED):
            self.rows, self.encoder = rows, encoder
        else:
            training.set_vectors(None)

    def _mistakes_in(self, rows: Sequence[_HeldOutRow]) -> int:
        """Count the wrong values, but for those of the fields that cannot be learned."""
        ignored = tuple(f"{name}." for name in self._training.labels.unlearnable)
        return sum(not (pair.right or f"{pair.field}.".startswith(ignored)) for row in rows for pair in row.pairs)

    def _results(self, folds: Sequence[int]) -> list[_HeldOutRow]:
        training, root, results = self._training, self._training.schema.shape, []
        for fold in folds:
            model = training.without(fold)
            for row in range(fold, len(training.texts), FOLDS):
                answer, confidence = Reader(model, training.texts[row]).reading(root, training.fields)
                given, is_valid = self._stored(answer, training.examples[row].label.text)
                agrees = is_valid and agree(self._expected[row], given, root)
                pairs = stated_pairs(self._expected[row], given, root)
                results.append(_HeldOutRow(confidence * is_valid, agrees, is_valid, pairs))
        return results

    def _stored(self, answer: JsonObject | None, text: str | None) -> tuple[Accepted | None, bool]:
        if answer is None:
            return None, True
        verdict = self._training.schema.validate(answer, text)
        return (verdict, True) if isinstance(verdict, Accepted) else (Accepted(answer, answer), False)


class Opinion(NamedTuple):
    # The fields that the model reads otherwise: the row's values, and its own. None for no match.
    differences: dict[tuple[str, ...], tuple[list[Any], list[Any]]] | None
    # The logarithm of how many times likelier it finds its own reading.
    lead: float


class SecondOpinion:
    """Reads a row again, with a model that was trained on the other rows."""

    def __init__(self, examples: Examples) -> None:
        self._training = training = Training(examples)
        self._encoder = None
        # The encoder is used only if `extract learn` has downloaded it, since an export should need no network.
        with suppress(ModelUnavailable):
            self._encoder = Encoder(may_download=False) if training.can_use_vectors else None
        training.set_vectors(self._encoder)
        self._models = [training.without(fold, _REGULARISATION) for fold in range(FOLDS)]
        self._rows = {key_of(example.label.text): row for row, example in enumerate(training.examples)}

    def on(self, text: str, answer: JsonObject) -> Opinion | None:
        """Return how the model reads a row otherwise, or None where it agrees."""
        if len(text) > LONGEST_TEXT or not (words := Words(text)):
            return None
        training, row = self._training, self._rows.get(key_of(text))
        is_prepared = row is not None and training.examples[row].label.text == text
        prepared = training.texts[row or 0] if is_prepared else training.prepare(words, self._encoder)
        reader = Reader(self._models[(row or 0) % FOLDS], prepared)
        own, confidence = reader.reading(training.schema.shape, training.fields)
        differences = None
        if own is not None:
            learned = (field for field in training.fields if field.name not in training.labels.unlearnable)
            both = ((field, field.values_in(answer), field.values_in(own)) for field in learned)
            differences = {field.path: (one, other) for field, one, other in both if not field.same(one, other)}
        if differences == {} or not confidence:
            return None
        return Opinion(
            differences, math.log(confidence) - reader.log_probability(labels_in(answer, text, training.fields))
        )
