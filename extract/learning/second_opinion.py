"""How models that were trained on the other rows read a row."""

import logging
import math
from contextlib import suppress
from typing import Any, NamedTuple

from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.encoder import Encoder
from extract.backends.learned.examples import FEWEST_EXAMPLES, Examples, key_of
from extract.backends.learned.fields import labels_in, plain_fields
from extract.backends.learned.model import Reader
from extract.backends.learned.prepared import Words
from extract.backends.learned.training import FOLDS, Training
from extract.errors import ModelUnavailable
from extract.learning.gathering import Gathering
from extract.records import JsonObject
from extract.schema.asking import Brief
from extract.schema.validation import Schema
from extract.store.db import Store

log = logging.getLogger("extract")
# Some of the rows are wrong, and a model should not learn those.
_REGULARISATION = 10


class Opinion(NamedTuple):
    # The fields that the model reads otherwise: the row's values, and its own. None for no match.
    differences: dict[tuple[str, ...], tuple[list[Any], list[Any]]] | None
    # The logarithm of how many times likelier it finds its own reading.
    lead: float


class SecondOpinion:
    def __init__(self, schema: Schema, examples: Examples) -> None:
        self._schema = schema
        self._fields = list(plain_fields(schema.shape))
        self._training = training = Training(self._fields, examples.shuffled())
        self._encoder = None
        # The encoder is used only if `extract learn` has downloaded it, since an export should need no network.
        with suppress(ModelUnavailable):
            self._encoder = Encoder(may_download=False) if training.can_use_vectors else None
        training.set_vectors(self._encoder)
        self._models = [training.without(fold, _REGULARISATION) for fold in range(FOLDS)]
        self._rows = {key_of(each.label.text): row for row, each in enumerate(training.examples)}

    def on(self, text: str, answer: JsonObject) -> Opinion | None:
        """None where the model agrees."""
        if len(text) > LONGEST_TEXT or not (words := Words(text)):
            return None
        training, row = self._training, self._rows.get(key_of(text))
        is_prepared = row is not None and training.examples[row].label.text == text
        prepared = training.texts[row or 0] if is_prepared else training.prepare(words, self._encoder)
        reader = Reader(self._models[(row or 0) % FOLDS], prepared)
        own, confidence = reader.reading(self._schema.shape, self._fields)
        differences = None
        if own is not None:
            learned = (each for each in self._fields if each.name not in training.labels.unlearnable)
            both = ((each, each.values_in(answer), each.values_in(own)) for each in learned)
            differences = {field.path: (one, other) for field, one, other in both if not field.same(one, other)}
        if differences == {} or not confidence:
            return None
        return Opinion(
            differences, math.log(confidence) - reader.log_probability(labels_in(answer, text, self._fields))
        )


def second_opinion_on(store: Store, brief: Brief) -> SecondOpinion | None:
    """None for a table that is too small to learn from."""
    gathering = Gathering(brief)
    gathering.add_stored(store)
    if len(gathering.examples) < FEWEST_EXAMPLES:
        log.info("Fewer signs are used, since a model needs %d rows to learn from.", FEWEST_EXAMPLES)
        return None
    log.info(f"Training a model on {len(gathering.examples):,} rows, to read them again.")
    return SecondOpinion(brief.schema, gathering.examples)
