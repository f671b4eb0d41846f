"""`extract learn`: a small model from a pipeline's own rows, with the figures that say what it is worth."""

import logging
import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from extract import console
from extract.backends.learned import MODEL_ENTRY
from extract.backends.learned.held_out import CrossValidation, rows_needed
from extract.backends.learned.spot_checks import USUAL_INTERVAL
from extract.backends.learned.training import FEWEST_EXAMPLES, MOST_EXAMPLES, Examples
from extract.commands.overwriting import check_output
from extract.config.pipeline import LEARNED_PREFIX, Pipeline
from extract.console import prints_to_stderr, say
from extract.errors import ConfigError, InputError
from extract.files import Readers, is_same_file, written_whole
from extract.records import Accepted, JsonObject
from extract.schema.asking import Brief
from extract.schema.validation import Labelled, read_gold
from extract.spending import Totals, summed
from extract.store.db import HAS_CURRENT_ROW, NeverRun, ledger, open_store, readers_of
from extract.store.review import IS_LEARNED, LeftOut, Unfit, checked_labels, is_checked, teachers_rows
from extract.store.tasks import spending_in_all
from extract.text import counted, digest, dump_json, excerpt

log = logging.getLogger("extract")
_SOURCES = {"rows": "that a model answered", "checked": "that people checked", "gold": "from the gold file"}


class _Gathering:
    """What a pipeline has to learn from: gold labels, the rows that people checked, and its teacher's rows."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self.examples = Examples(brief.schema)
        self.sources = {"rows": 0, "checked": 0, "gold": 0}
        self.unfit = Counter[Unfit]()
        self._unlabelled = Counter[LeftOut]()

    @property
    def left_out(self) -> dict[str, int]:
        """How many records were left out, by a phrase that says why."""
        counts = [*self.unfit.items(), *self._unlabelled.items(), (Unfit.TOO_LONG, self.examples.too_long)]
        return {why.value: count for why, count in counts if count}

    def gather(self, pipeline: Pipeline, gold_file: Path | None) -> tuple[Totals, Readers]:
        """Take the labels. Return what the pipeline's runs have spent, and who may read all that was taken."""
        readers = Readers.EVERYONE
        if gold_file:
            # In a random order, since a file that is too large to learn from whole may be sorted.
            labels = read_gold(gold_file, self._brief.schema, matched=pipeline.match)
            labels.sort(key=lambda label: digest(label.text))
            self.sources["gold"] = self.examples.take((label, True) for label in self._valid(labels))
            readers = Readers.of_file(gold_file)
        try:
            with open_store(pipeline, "read") as store:
                checked = checked_labels(store, self._brief, self._unlabelled)
                self.sources["checked"] = self.examples.take((label, True) for label in checked)
                self.sources["rows"] = self.examples.take(teachers_rows(store, self._brief, MOST_EXAMPLES, self.unfit))
                self.unfit[Unfit.LEARNED] = store.count(ledger, HAS_CURRENT_ROW, IS_LEARNED, ~is_checked(store))
                return summed(spending_in_all(store).models.values()), readers & readers_of(store)
        except NeverRun as error:
            if not gold_file:
                raise NeverRun(f"{error} Or learn from labels alone, with --gold.") from None
            return Totals(), readers

    def _valid(self, labels: Iterable[Labelled]) -> Iterator[Labelled]:
        for label in labels:
            if label.gold is None:
                yield label
            elif isinstance(verdict := self._brief.schema.validate(label.gold, None), Accepted):
                yield replace(label, gold=verdict.answer)
            else:
                if not self.unfit[Unfit.INVALID]:
                    problems = excerpt(verdict.message, 300)
                    log.warning("Labels that fail the schema are left out, such as %s: %s.", label.origin, problems)
                self.unfit[Unfit.INVALID] += 1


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


def learn(
    pipeline_file: str, output: Path, gold: Path | None, target: float, as_json: bool, database: str | None
) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database)
    if pipeline.kinds:
        raise ConfigError(
            "A learned model knows one schema, so a pipeline with [kinds] cannot use one. "
            "Learn from a pipeline with one `schema`, whose source has one document in each record."
        )
    if pipeline.many:
        raise ConfigError(
            "A learned model gives one row for each text, and with `many` a text has several. "
            "Learn from a pipeline without `many`, whose source has one item in each record."
        )
    check_output(output, pipeline, pipeline_file)
    _check_is_a_model(output)
    with prints_to_stderr():
        learned = _train(pipeline, output, gold, target)
    say(dump_json(asdict(learned)) if as_json else _describe(learned, pipeline, pipeline_file))


def _check_is_a_model(output: Path) -> None:
    if not (os.path.exists(output) and os.path.getsize(output)):
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(output) as archive:
        if MODEL_ENTRY in archive.namelist():
            return
    raise ConfigError(f"{output} is no learned model, and was not overwritten. Delete it, or give -o another name.")


def _train(pipeline: Pipeline, target_file: Path, gold_file: Path | None, target: float) -> Learned:
    brief = Brief.load(pipeline)
    gathered = _Gathering(brief)
    spent, readers = gathered.gather(pipeline, gold_file)
    with written_whole(target_file, readers) as draft:
        _check_enough(len(examples := gathered.examples), gathered, target)
        log.info("Learning from %s.", counted(len(examples), "text"))
        measured = CrossValidation(examples, target)
        measured.write_model(draft, brief)
    rows, sure = measured.rows, measured.sure
    saved = measured.share * (1 - 1 / USUAL_INTERVAL)
    return Learned(
        file=str(target_file),
        examples=len(examples),
        sources=gathered.sources,
        is_sample=examples.is_full,
        stale=gathered.unfit[Unfit.STALE],
        left_out=gathered.left_out,
        fields=measured.by_field(),
        encoder=measured.encoder is not None,
        agreement=sum(row.agrees for row in rows) / len(rows),
        invalid=sum(not row.is_valid for row in rows) / len(rows),
        target=target,
        share=measured.share,
        agreement_when_sure=sure and sure.agreed / sure.taken,
        examples_needed=rows_needed(target) if len(examples) < rows_needed(target) else None,
        would_have_saved={
            "requests": round(spent.requests * saved),
            "input_tokens": round(spent.usage.input * saved),
            "output_tokens": round(spent.usage.output * saved),
            "cost_usd": None if spent.cost is None else round(spent.cost * saved, 8),
        },
    )


def _check_enough(count: int, gathered: _Gathering, target: float) -> None:
    if count < FEWEST_EXAMPLES:
        left_out = "".join(f"\nLeft out: {counted(lost, 'record')} {why}." for why, lost in gathered.left_out.items())
        raise InputError(
            f"Too few rows to learn from: {count:,} with different texts. It needs {FEWEST_EXAMPLES} to train at all, "
            f"and at least {max(rows_needed(target), FEWEST_EXAMPLES):,} to show the target of {target:g}; "
            f"a thousand is a good start. Run the pipeline on more records, or give labels with --gold.{left_out}"
        )


def _describe(learned: Learned, pipeline: Pipeline, pipeline_file: str) -> str:
    sources = ", ".join(f"{count:,} {_SOURCES[name]}" for name, count in learned.sources.items() if count)
    lines = [f"Learned from {counted(learned.examples, 'text')}: {sources}."]
    lines += ["That is the most that it takes of texts of this length, so they are a sample."] * learned.is_sample
    lines += [f"Left out: {counted(count, 'record')} {why}." for why, count in learned.left_out.items()]
    rows = [
        [name, _percent(field["agreement"]), f"{field['values']:,}", f"{field['not_in_text']:,}"]
        for name, field in learned.fields.items()
    ]
    lines += ["", "On rows that were kept out of training:"]
    lines += [console.table(["field", "agreement", "values", "left out, not in the text"], rows), ""]
    unlearnable = {name: field["unlearnable"] for name, field in learned.fields.items() if field["unlearnable"]}
    if unlearnable:
        lines += [f"It cannot learn `{name}`: {why}." for name, why in unlearnable.items()]
        lines.append(
            "So it answers no record by itself. A field that is one of a few values can be learned as a Literal.\n"
            "The other fields still help to find wrong rows: "
            + console.command("rejects", "export", pipeline_file, "-o", "doubtful.csv", "--doubtful", "50")
        )
    else:
        lines += _what_it_takes(learned)
    encoder = "with" if learned.encoder else "without"
    lines.append(f"Wrote {learned.file}, {encoder} the encoder. It contains words from the records.")
    if learned.share:
        lines += _how_to_use(Path(learned.file), pipeline, pipeline_file)
    return "\n".join(lines)


def _what_it_takes(learned: Learned) -> list[str]:
    lines, saved = [f"Whole records agree in {learned.agreement:.1%} of all."], learned.would_have_saved
    lines += [f"{learned.invalid:.1%} of its answers fail validation."] * bool(learned.invalid)
    at_target = f"At the target of {learned.target:g}, it would take"
    if not learned.share:
        why = (
            f"showing that needs at least {learned.examples_needed:,} rows, and usually several times as many"
            if learned.examples_needed
            else "it is not sure enough. Learn again with more rows, or give a lower --target"
        )
        if learned.is_sample:
            why = "it is not sure enough, and it cannot take more rows. Give a lower --target"
        return [*lines, f"{at_target} no record: {why}. With no fallback after it, it answers every record."]
    agreement = _percent(learned.agreement_when_sure)
    lines.append(f"{at_target} {learned.share:.0%} of the records, and agrees on {agreement} of those.")
    if saved["requests"]:
        cost = f", {console.dollars(saved['cost_usd'])}" if saved["cost_usd"] else ""
        tokens = counted(saved["input_tokens"] + saved["output_tokens"], "token")
        lines.append(
            f"In the runs so far, that would have saved {counted(saved['requests'], 'request')}, {tokens}{cost}."
        )
    return lines


def _how_to_use(file: Path, pipeline: Pipeline, pipeline_file: str) -> list[str]:
    if any(is_same_file(model.learned_file, file) for model in pipeline.learned_models):
        return ["The next run uses it."]
    name = dump_json(LEARNED_PREFIX + Path(os.path.relpath(file, Path(pipeline_file).parent)).as_posix())
    if pipeline.model.is_learned:
        return [f"To use it, set name = {name} under [model] in {pipeline_file}."]
    return [
        f"To use it, change [model] to [[fallback]] in {pipeline_file}, and add above it:",
        f"  [model]\n  name = {name}",
    ]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
