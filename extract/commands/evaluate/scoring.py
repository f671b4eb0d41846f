"""`extract eval`: precision, recall and F1 of a pipeline against gold labels."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from extract.commands.evaluate.labels import read_labels
from extract.commands.evaluate.scores import Scores
from extract.commands.evaluate.showing import spending, spent
from extract.config.pipeline import Pipeline
from extract.console import complain, prints_to_stderr, say
from extract.errors import RunStopped, StopReason
from extract.runner.trial import Trial, Tried
from extract.stop_signal import stopping_on_signals
from extract.text import counted, dump_json

if TYPE_CHECKING:
    from extract.commands.evaluate.inbox_scores import InboxScores


def eval_(
    pipeline_file: str, gold: str, kind: str | None, min_f1: float | None, as_json: bool, **overrides: Any
) -> None:
    started = time.monotonic()
    with prints_to_stderr(), stopping_on_signals() as stop_signal:
        pipeline = Pipeline.load(pipeline_file, **overrides)
        trial = Trial(pipeline if kind is None else pipeline.one_table(kind), stop_signal)
        scores = (_score_an_inbox if trial.pipeline.kinds else _score_a_table)(trial, Path(gold))
    if as_json:
        say(dump_json(scores.as_dict() | spent(trial) | {"seconds": round(time.monotonic() - started, 1)}))
    else:
        say(f"{scores.report()}\n{spending(trial, scores.records)}")
    # There is no F1 where no value was expected and none was given, which is no mistake.
    if min_f1 is not None and (f1 := scores.overall.as_dict()["f1"]) is not None and not f1 >= min_f1:
        complain(f"F1 is {f1:.6g}, below --min-f1 {min_f1:g}. The worst misses show what to mend.")
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _score_a_table(trial: Trial, gold_file: Path) -> Scores:
    ((table, brief),) = trial.briefs.items()
    labels = read_labels(gold_file, trial.pipeline, brief)
    trial.match_only({table for label in labels if label.has_matches})
    # A run skips blank text too.
    inputs = {index: label.input for index, label in enumerate(labels) if label.input.text.strip()}
    outcomes = dict(zip(inputs, trial.rows(table, list(inputs.values())), strict=True))
    _require_answers(trial, list(outcomes.values()), len(labels))
    scores = Scores(brief)
    for index, label in enumerate(labels):
        scores.add(label, outcomes.get(index))
    return scores


def _score_an_inbox(trial: Trial, gold_file: Path) -> "InboxScores":
    from extract.commands.evaluate.inbox_labels import read_inbox_labels
    from extract.commands.evaluate.inbox_scores import InboxScores, paired_documents

    labels = read_inbox_labels(gold_file, trial.pipeline, trial.briefs)
    records = trial.divide([label.input for label in labels])
    pairs = paired_documents(labels, records)
    trial.match_only({pair.kind for pair in pairs if pair.label.has_matches})
    trial.ask_about([pair.document for pair in pairs if pair.document])
    _require_answers(trial, records, len(labels))
    return InboxScores(trial.briefs, labels, records, pairs)


def _require_answers(trial: Trial, outcomes: Sequence[Tried], labels: int) -> None:
    """Raise the stop that left some records pending, since the others alone would give a false score."""
    if (stop := trial.stop) and (pending := sum(outcome.state == "pending" for outcome in outcomes)):
        unanswered = f"{pending:,} of {counted(labels, 'record')}"
        raise RunStopped(stop.stop_reason, f"No score, since {unanswered} got no answer. {stop}")
