"""From a pipeline to a model's file, and to the figures that say what the model is worth."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from extract.backends.learned.checks import USUAL_INTERVAL
from extract.backends.learned.encoder import Encoder
from extract.backends.learned.examples import FEWEST_EXAMPLES
from extract.backends.learned.fields import PlainField, plain_fields
from extract.backends.learned.labels import Labels
from extract.backends.learned.model_file import Facts, what_is_told, write_model
from extract.backends.learned.threshold import lowest_threshold, rows_needed
from extract.backends.learned.training import FOLDS, Training
from extract.config.pipeline import Pipeline
from extract.errors import InputError, ModelUnavailable
from extract.files import Readers, written_whole
from extract.learning.gathering import Gathering
from extract.learning.held_out import CrossValidation, HeldOutRow, agreement_by_field, mistakes_in
from extract.records import JsonObject
from extract.schema.asking import Brief
from extract.spending import Totals, summed
from extract.store.db import NeverRun, open_store, readers_of
from extract.store.tasks import spending_in_all
from extract.text import counted

log = logging.getLogger("extract")
# The encoder is judged on about this many held-out rows, and has to remove this share of the mistakes.
_ROWS_TO_COMPARE = 400
_LEAST_GAIN = 0.05
_FEWEST_MISTAKES_REMOVED = 3


@dataclass(frozen=True, kw_only=True)
class Learned:
    """The object that `extract learn --json` prints. Agreement is always that of held-out rows."""

    file: str
    examples: int
    sources: dict[str, int]
    # Whether there was more to learn from than the limits allow.
    is_sample: bool
    # How many rows were left out, since they were made before the instructions, the examples or a validator changed.
    stale: int
    left_out: dict[str, int]
    # By dotted name: `agreement`, `values`, `not_in_text`, and `unlearnable` with the reason or null.
    fields: dict[str, JsonObject]
    encoder: bool
    # The share of whole records that agree, if it answers all of them.
    agreement: float
    # The share of its answers that fail validation.
    invalid: float
    target: float
    # The share of the records that it takes at the target, and their agreement.
    share: float
    agreement_when_sure: float | None
    # Set if it takes none, and has fewer examples than could show the target.
    examples_needed: int | None
    # `requests`, `input_tokens`, `output_tokens` and `cost_usd`, of what all runs so far have spent.
    would_have_saved: JsonObject


def learn(pipeline: Pipeline, target_file: Path, gold_file: Path | None, target: float) -> Learned:
    brief = Brief.load(pipeline)
    fields = list(plain_fields(brief.schema.shape))
    spent, readers = _gather(gathered := Gathering(brief), pipeline, gold_file)
    with written_whole(target_file, readers) as draft:
        _check_enough(len(examples := gathered.examples), gathered, target)
        log.info("Learning from %s.", counted(len(examples), "text"))
        training = Training(fields, examples.shuffled())
        results, encoder = _held_out(training, CrossValidation(brief.schema, fields, training))
        unlearnable = training.labels.unlearnable
        sure = None if unlearnable else lowest_threshold([(each.confidence, each.agrees) for each in results], target)
        facts = Facts(
            fields={field.name: field.signature for field in fields},
            unlearnable=list(unlearnable),
            fingerprint=brief.portable_fingerprint,
            told=what_is_told(brief),
            encoder=encoder.checksum if encoder else None,
            target=target,
            threshold=sure and sure.confidence,
            share=sure.taken / len(results) if sure else 0,
        )
        log.info("Training on all of them.")
        write_model(draft, training.model(range(len(examples))), facts)
    return Learned(
        file=str(target_file),
        examples=len(examples),
        sources=gathered.sources,
        is_sample=examples.is_full,
        stale=gathered.stale,
        left_out=gathered.left_out,
        fields=_by_field(fields, training.labels, results),
        encoder=encoder is not None,
        agreement=sum(each.agrees for each in results) / len(results),
        invalid=sum(not each.is_valid for each in results) / len(results),
        target=target,
        share=facts.share,
        agreement_when_sure=sure and sure.agreed / sure.taken,
        examples_needed=rows_needed(target) if len(examples) < rows_needed(target) else None,
        would_have_saved=_saved(spent, facts.share * (1 - 1 / USUAL_INTERVAL)),
    )


def _gather(gathering: Gathering, pipeline: Pipeline, gold_file: Path | None) -> tuple[Totals, Readers]:
    """Returns what the pipeline's runs have spent, and who may read all that was gathered."""
    readers = Readers.EVERYONE
    if gold_file:
        gathering.add_gold(gold_file)
        readers = Readers.of_file(gold_file)
    try:
        with open_store(pipeline, "read") as store:
            gathering.add_stored(store)
            return summed(spending_in_all(store).models.values()), readers & readers_of(store)
    except NeverRun as error:
        if not gold_file:
            raise NeverRun(f"{error} Or learn from labels alone, with --gold.") from None
        return Totals(), readers


def _check_enough(count: int, gathered: Gathering, target: float) -> None:
    if count < FEWEST_EXAMPLES:
        left_out = "".join(f"\nLeft out: {counted(each, 'record')} {why}." for why, each in gathered.left_out.items())
        raise InputError(
            f"Too few rows to learn from: {count:,} with different texts. It needs {FEWEST_EXAMPLES} to train at all, "
            f"and at least {max(rows_needed(target), FEWEST_EXAMPLES):,} to show the target of {target:g}; "
            f"a thousand is a good start. Run the pipeline on more records, or give labels with --gold.{left_out}"
        )


def _held_out(training: Training, validation: CrossValidation) -> tuple[list[HeldOutRow], Encoder | None]:
    """Leaves the encoder's vectors in `training` only if they help."""
    compared = range(min(FOLDS, ceil(_ROWS_TO_COMPARE * FOLDS / len(training.examples))))
    results = validation.results(compared)
    mistakes = mistakes_in(results, training.labels.unlearnable)
    is_worth_trying = mistakes >= _FEWEST_MISTAKES_REMOVED and training.can_use_vectors
    if encoder := _encoder() if is_worth_trying else None:
        log.info("Trying the encoder.")
        training.set_vectors(encoder)
        encoded = validation.results(compared)
        removed = mistakes - mistakes_in(encoded, training.labels.unlearnable)
        if removed >= max(_LEAST_GAIN * mistakes, _FEWEST_MISTAKES_REMOVED):
            results = encoded
        else:
            training.set_vectors(encoder := None)
    for fold in range(len(compared), FOLDS):
        log.info("Holding out part %d of %d.", fold + 1, FOLDS)
        results += validation.results([fold])
    return results, encoder


def _encoder() -> Encoder | None:
    try:
        return Encoder()
    except ModelUnavailable as error:
        log.warning("Learning without an encoder, since %s. With a network, it may learn better.", error)
        return None


def _by_field(fields: Sequence[PlainField], labels: Labels, results: Sequence[HeldOutRow]) -> dict[str, JsonObject]:
    return {
        name: {
            "agreement": None if name in labels.unlearnable else agreement,
            "values": labels.counts[name].given,
            "not_in_text": labels.counts[name].not_in_text,
            "unlearnable": labels.unlearnable.get(name),
        }
        for name, agreement in agreement_by_field(results, fields).items()
    }


def _saved(spent: Totals, share: float) -> JsonObject:
    return {
        "requests": round(spent.requests * share),
        "input_tokens": round(spent.usage.input * share),
        "output_tokens": round(spent.usage.output * share),
        "cost_usd": None if spent.cost is None else round(spent.cost * share, 8),
    }
