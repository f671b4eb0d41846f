"""`extract eval`: precision, recall and F1 of a pipeline against gold labels."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from extract import console
from extract.commands.chosen_records import all_records, ids_of_documents
from extract.commands.evaluate.pairing import paired
from extract.commands.evaluate.trial import models_for, spending, spent
from extract.config.pipeline import Pipeline
from extract.config.secrets import strike
from extract.console import complain, prints_to_stderr, say
from extract.errors import InputError, RunStopped, StopReason
from extract.grounding import folded
from extract.records import Accepted, Input, JsonObject, Reason, Rejected
from extract.runner.model_chain import ModelChain
from extract.runner.trial import Tried, extract_rows
from extract.schema.asking import Brief, as_rows
from extract.schema.validation import Labelled, Pair, field_names, read_gold, stated_pairs
from extract.stop_signal import stopping_on_signals
from extract.text import counted, dump_json, excerpt

log = logging.getLogger("extract")
_WORST = 10
_MISSES_SHOWN = 5
_VALUES_OF_ITEMS_SHOWN = 20


@dataclass
class Score:
    """Counts of non-null values. A wrong value counts against both precision and recall."""

    expected: int = 0
    given: int = 0
    right: int = 0

    def add(self, pair: Pair) -> None:
        self.expected += pair.expected is not None
        self.given += pair.given is not None
        self.right += pair.right

    def as_dict(self) -> JsonObject:
        """Return the counts and their ratios, which are None where there was nothing to score."""
        totals = {"precision": self.given, "recall": self.expected, "f1": (self.given + self.expected) / 2}
        ratios = {name: self.right / (total or 1) if totals["f1"] else None for name, total in totals.items()}
        return ratios | vars(self)


@dataclass
class Miss:
    """A record that is not wholly right."""

    label: Labelled
    reject: Rejected | None
    # Each wrong value, after its item's number in the label. That is None for an extra item.
    wrong: list[tuple[int | None, Pair]]
    many: bool

    def as_dict(self) -> JsonObject:
        return {
            "id": self.label.id,
            "text": self.label.text,
            "reason": self.reject and self.reject.reason,
            "problems": [str(problem) for problem in self.reject.problems] if self.reject else [],
            "values": self.values(),
        }

    def values(self) -> list[JsonObject]:
        return [
            ({"item": item} if self.many else {})
            | {"field": pair.field, "expected": pair.expected, "given": pair.given}
            for item, pair in self.wrong
        ]


class Scores:
    def __init__(self, brief: Brief) -> None:
        self._shape, self.many = brief.schema.shape, brief.many
        self.records = 0
        self.overall = Score()
        self.fields = {name: Score() for name in field_names(self._shape)}
        # An item is right if all of its values are.
        self.items = Score()
        self.rejects: Counter[Reason] = Counter()
        self._misses: list[Miss] = []

    def add(self, label: Labelled, expected: Sequence[Accepted], outcome: Tried | None) -> None:
        """Score the rows that a text gave against those of its label. A blank text has no outcome."""
        outcomes = [outcome, *outcome.follow_ups] if outcome else []
        rejects = [tried.result for tried in outcomes if isinstance(tried.result, Rejected)]
        given = [
            tried.result for tried in outcomes if isinstance(tried.result, Accepted) and tried.job.goal.gives_a_row
        ]
        self.records += 1
        self.rejects.update(reject.reason for reject in rejects)
        self.items.expected += len(expected)
        self.items.given += len(given)
        wrong = []
        for one, other in paired(expected, given, self._shape):
            wanted, found = None if one is None else expected[one], None if other is None else given[other]
            pairs = stated_pairs(wanted, found, self._shape)
            for pair in pairs:
                self.overall.add(pair)
                self.fields.setdefault(pair.field, Score()).add(pair)
            wrong += [(None if one is None else one + 1, pair) for pair in pairs if not pair.right]
            self.items.right += None not in (one, other) and all(pair.right for pair in pairs)
        if wrong:
            wrong.sort(key=lambda miss: miss[0] or len(expected) + 1)
            self._misses.append(Miss(label, next(iter(rejects), None), wrong, self.many))

    @property
    def reject_rate(self) -> float:
        """The share of rejects, as `max_reject_rate` counts it: finding nothing to extract is an answer."""
        attempted = self.items.given + self.rejects.total() if self.many else self.records
        return (self.rejects.total() - self.rejects[Reason.NO_MATCH]) / (attempted or 1)

    @property
    def worst(self) -> list[Miss]:
        return sorted(self._misses, key=lambda miss: -len(miss.wrong))[:_WORST]

    def as_dict(self) -> JsonObject:
        return self.overall.as_dict() | {
            "fields": {name: score.as_dict() for name, score in self.fields.items()},
            "records": self.records,
            **({"items": self.items.as_dict()} if self.many else {}),
            "rejects": dict(self.rejects),
            "reject_rate": self.reject_rate,
            "worst": [miss.as_dict() for miss in self.worst],
        }


def eval_(pipeline_file: str, gold: str, min_f1: float | None, as_json: bool, **overrides: Any) -> None:
    started = time.monotonic()
    with prints_to_stderr(), stopping_on_signals() as stop_signal:
        pipeline = Pipeline.load(pipeline_file, **overrides)
        scores = _evaluate(pipeline, models := models_for(pipeline, stop_signal), Path(gold))
    if as_json:
        say(dump_json(scores.as_dict() | spent(models) | {"seconds": round(time.monotonic() - started, 1)}))
    else:
        if scores.worst:
            say("Worst misses\n\n" + "\n\n".join(map(_missed, scores.worst[:_MISSES_SHOWN])) + "\n")
        reasons = ", ".join(f"{number:,} {reason}" for reason, number in scores.rejects.most_common())
        rate = f"{scores.reject_rate:.1%}" + f" ({reasons})" * bool(reasons)
        say(f"{_score_table(scores)}\n\nScored {counted(scores.records, 'record')}: reject rate {rate}.")
        if scores.many:
            items = scores.items
            say(f"They hold {counted(items.expected, 'item')}: {items.given:,} given, {items.right:,} wholly right.")
        say(spending(models, scores.records))
    # There is no F1 where no value was expected and none was given, which is no mistake.
    if min_f1 is not None and (f1 := scores.overall.as_dict()["f1"]) is not None and not f1 >= min_f1:
        complain(f"F1 is {f1:.6g}, below --min-f1 {min_f1:g}. The worst misses show what to mend.")
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _evaluate(pipeline: Pipeline, models: ModelChain, gold_file: Path) -> Scores:
    """Ask for each labelled text and score the answers. A part would give a false score, so a stop is raised."""
    brief = models.brief
    labels = read_gold(gold_file, brief.schema, many=brief.many)
    if not any(label.text.strip() for label in labels):
        raise InputError(f"{gold_file} has no labelled text. Add a line for each record to score.")
    _warn_of_examples(labels, brief.examples)
    expected = _expected_rows(labels, brief)
    # A run skips blank text too.
    inputs = {index: Input(label.id, label.text) for index, label in enumerate(labels) if label.text.strip()}
    if any(model.takes_images for model in pipeline.models):
        _add_pictures(pipeline, list(inputs.values()))
    outcomes = dict(zip(inputs, extract_rows(models, list(inputs.values())), strict=True))
    scores = Scores(brief)
    for index, label in enumerate(labels):
        if not ((outcome := outcomes.get(index)) and outcome.state == "pending"):
            scores.add(label, expected[index], outcome)
    if (stop := models.stop_signal.stop) and scores.records < len(labels):
        unanswered = f"{len(labels) - scores.records:,} of {counted(len(labels), 'record')}"
        raise RunStopped(stop.stop_reason, f"No score, since {unanswered} got no answer. {stop}")
    return scores


def _add_pictures(pipeline: Pipeline, inputs: Sequence[Input]) -> None:
    """Give each labelled text the pages of the source's document that has its id and its text, as a run would."""
    documents = ids_of_documents(pipeline, {input.id for input in inputs})
    found: dict[tuple[str, str], Input] = {}
    try:
        for record in all_records(pipeline, documents.__contains__) if documents else ():
            if record.id in documents:
                found[record.id, record.text] = Input.of(record)
    except InputError as error:
        log.warning("%s", error)
    for input in inputs:
        if same := found.get((input.id, input.text)):
            input.page_bounds, input.files = same.page_bounds, same.files
    if lacking := [input.id for input in inputs if input.id in documents and (input.id, input.text) not in found]:
        log.warning(
            "No picture goes with %s, first %s, since the source has no document with that id and text.",
            counted(len(lacking), "gold text"),
            excerpt(lacking[0], 80),
        )


def _warn_of_examples(labels: Sequence[Labelled], examples: Sequence[Labelled]) -> None:
    shown = {folded(example.text) for example in examples}
    if leaked := [label for label in labels if folded(label.text) in shown]:
        log.warning(
            "The score is too high: the worked examples give away the answer to %s, first %s. Keep the two apart.",
            counted(len(leaked), "gold text"),
            leaked[0].origin,
        )


def _expected_rows(labels: Sequence[Labelled], brief: Brief) -> list[list[Accepted]]:
    """Return each label's rows as they would be stored, after the validators. One that fails them stays as typed."""
    misfits: dict[str, Rejected] = {}

    def as_stored(gold: JsonObject, origin: str) -> Accepted:
        if isinstance(verdict := brief.schema.validate(gold, None), Accepted):
            return Accepted(gold, verdict.values)
        misfits.setdefault(origin, verdict)
        return Accepted(gold, gold)

    by_label = (as_rows(label) if brief.many else [label] for label in labels)
    expected = [[as_stored(row.gold, row.origin) for row in rows if row.gold is not None] for rows in by_label]
    if misfits:
        origin, verdict = next(iter(misfits.items()))
        log.warning(
            "No valid answer can match %s, first %s: %s. Correct the labels, or the score is too low.",
            counted(len(misfits), "gold label"),
            origin,
            verdict.message,
        )
    return expected


def _missed(miss: Miss) -> str:
    reject, values = miss.reject, miss.values()
    why = f": rejected as {reject.reason} ({excerpt(strike(reject.message), 200)})" if reject else ""
    shown = values[:_VALUES_OF_ITEMS_SHOWN] if miss.many else values
    wrong = console.table(list(values[0]), [list(value.values()) for value in shown])
    more = f"\n  and {counted(len(values) - len(shown), 'more value')}" * (len(shown) < len(values))
    return f"{excerpt(miss.label.id, 80)}{why}\n  | {excerpt(miss.label.text, 200)}\n{wrong}{more}"


def _score_table(scores: Scores) -> str:
    rows = [
        [name, *(f"{value:.2f}" if isinstance(value, float) else value for value in score.as_dict().values())]
        for name, score in [*scores.fields.items(), ("(all)", scores.overall)]
    ]
    return console.table(["field", "precision", "recall", "F1", "expected", "given", "right"], rows)
