"""`extract learn`: a small model from a pipeline's own rows, with the figures that say what it is worth."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from extract.backends.learned.held_out import (
    CrossValidation,
    rows_needed,
)
from extract.backends.learned.spot_checks import USUAL_INTERVAL
from extract.backends.learned.training import FEWEST_EXAMPLES, MOST_EXAMPLES, Examples
from extract.config.pipeline import Pipeline
from extract.errors import InputError
from extract.files import Readers, written_whole
from extract.records import Accepted, JsonObject
from extract.schema.asking import Brief
from extract.schema.validation import Labelled, read_gold
from extract.spending import Totals, summed
from extract.store.db import HAS_CURRENT_ROW, NeverRun, Store, ledger, open_store, readers_of
from extract.store.review import IS_LEARNED, LeftOut, Unfit, checked_labels, is_checked, teachers_rows
from extract.store.tasks import spending_in_all
from extract.text import counted, digest, excerpt

log = logging.getLogger("extract")


class _Gathering:
    """What a pipeline has to learn from: gold labels, the rows that people checked, and its teacher's rows."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self.examples = Examples(brief.schema)
        self.sources = {"rows": 0, "checked": 0, "gold": 0}
        self._unfit = Counter[Unfit]()
        self._unlabelled = Counter[LeftOut]()

    @property
    def left_out(self) -> dict[str, int]:
        """How many records, by a phrase that says why."""
        counts = [*self._unfit.items(), *self._unlabelled.items(), (Unfit.TOO_LONG, self.examples.too_long)]
        return {why.value: count for why, count in counts if count}

    @property
    def stale(self) -> int:
        return self._unfit[Unfit.STALE]

    def add_gold(self, file: Path) -> None:
        # In a random order, since a file that is too large to learn from whole may be sorted.
        labels = sorted(read_gold(file, self._brief.schema), key=lambda label: digest(label.text))
        self.sources["gold"] = self.examples.take((label, True) for label in self._valid(labels))

    def add_stored(self, store: Store) -> None:
        checked = checked_labels(store, self._brief, self._unlabelled)
        self.sources["checked"] = self.examples.take((label, True) for label in checked)
        self.sources["rows"] = self.examples.take(teachers_rows(store, self._brief, MOST_EXAMPLES, self._unfit))
        self._unfit[Unfit.LEARNED] = store.count(ledger, HAS_CURRENT_ROW, IS_LEARNED, ~is_checked(store))

    def _valid(self, labels: Iterable[Labelled]) -> Iterator[Labelled]:
        for label in labels:
            if label.gold is None:
                yield label
            elif isinstance(verdict := self._brief.schema.validate(label.gold, None), Accepted):
                yield replace(label, gold=verdict.answer)
            else:
                if not self._unfit[Unfit.INVALID]:
                    problems = excerpt(verdict.message, 300)
                    log.warning("Labels that fail the schema are left out, such as %s: %s.", label.origin, problems)
                self._unfit[Unfit.INVALID] += 1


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
    spent, readers = _gather(gathered := _Gathering(brief), pipeline, gold_file)
    with written_whole(target_file, readers) as draft:
        _check_enough(len(examples := gathered.examples), gathered, target)
        log.info("Learning from %s.", counted(len(examples), "text"))
        measured = CrossValidation(examples, target)
        measured.write_model(draft, brief)
    rows, sure = measured.rows, measured.sure
    return Learned(
        file=str(target_file),
        examples=len(examples),
        sources=gathered.sources,
        is_sample=examples.is_full,
        stale=gathered.stale,
        left_out=gathered.left_out,
        fields=measured.by_field(),
        encoder=measured.encoder is not None,
        agreement=sum(row.agrees for row in rows) / len(rows),
        invalid=sum(not row.is_valid for row in rows) / len(rows),
        target=target,
        share=measured.share,
        agreement_when_sure=sure and sure.agreed / sure.taken,
        examples_needed=rows_needed(target) if len(examples) < rows_needed(target) else None,
        would_have_saved=_saved(spent, measured.share * (1 - 1 / USUAL_INTERVAL)),
    )


def _gather(gathering: _Gathering, pipeline: Pipeline, gold_file: Path | None) -> tuple[Totals, Readers]:
    """Gather the labels. Returns what the pipeline's runs have spent, and who may read all that was gathered."""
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


def _check_enough(count: int, gathered: _Gathering, target: float) -> None:
    if count < FEWEST_EXAMPLES:
        left_out = "".join(f"\nLeft out: {counted(lost, 'record')} {why}." for why, lost in gathered.left_out.items())
        raise InputError(
            f"Too few rows to learn from: {count:,} with different texts. It needs {FEWEST_EXAMPLES} to train at all, "
            f"and at least {max(rows_needed(target), FEWEST_EXAMPLES):,} to show the target of {target:g}; "
            f"a thousand is a good start. Run the pipeline on more records, or give labels with --gold.{left_out}"
        )


def _saved(spent: Totals, share: float) -> JsonObject:
    return {
        "requests": round(spent.requests * share),
        "input_tokens": round(spent.usage.input * share),
        "output_tokens": round(spent.usage.output * share),
        "cost_usd": None if spent.cost is None else round(spent.cost * share, 8),
    }
