"""`extract try` and `extract eval`."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from extract.cli import console
from extract.cli.console import complain, prints_to_stderr, say
from extract.cli.process import stopping_on_signals
from extract.commands.evaluate.sample import named_records, stable_sample
from extract.commands.evaluate.scoring import Miss, Scores, evaluate
from extract.config.pipeline import Pipeline
from extract.config.secrets import strike
from extract.errors import StopReason
from extract.pages import dump_pages, with_page_numbers
from extract.records import Accepted, Deferred, Input, Job, JsonObject, Outcome, Problem, Reason, Record, Rejected, Row
from extract.runner.model_chain import ModelChain
from extract.runner.trial import extract_all
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.text import counted, dump_json, excerpt

# A few pages, since what was read from a document is the first thing to check.
_LONGEST_TEXT = 10_000
_LONGEST_VALUE = 600
_MISSES_SHOWN = 5


def try_(pipeline_file: str, size: int, ids: tuple[str, ...], as_json: bool, **overrides: Any) -> None:
    with prints_to_stderr() if as_json else nullcontext():
        pipeline = Pipeline.load(pipeline_file, **overrides)
        models = _models(pipeline, stop_signal := StopSignal())
        records = named_records(pipeline, ids) if ids else stable_sample(pipeline, size)
        inputs = (Input(new.id, new.text, page_bounds=dump_pages(new.pages)) for new in records if not new.unreadable)
        jobs = [Job(Row(input.id, input)) for input in inputs]
        with stopping_on_signals(stop_signal):
            outcomes = extract_all(models, jobs) if jobs else []
    if as_json:
        say(dump_json(_trial_as_dict(records, outcomes) | _spent(models)))
    else:
        _say_trial(records, outcomes, models, names_the_model=bool(pipeline.fallback))
    stop_signal.check()


def eval_(pipeline_file: str, gold: str, min_f1: float | None, as_json: bool, **overrides: Any) -> None:
    started = time.monotonic()
    with prints_to_stderr(), stopping_on_signals() as stop_signal:
        models = _models(Pipeline.load(pipeline_file, **overrides), stop_signal)
        scores = evaluate(models, Path(gold))
    if as_json:
        say(dump_json(scores.as_dict() | _spent(models) | {"seconds": round(time.monotonic() - started, 1)}))
    else:
        if scores.worst:
            say("Worst misses\n\n" + "\n\n".join(map(_missed, scores.worst[:_MISSES_SHOWN])) + "\n")
        say(f"{_score_table(scores)}\n\n{_rejects(scores)}\n{_spending(models, scores.records)}")
    # There is no F1 where no value was expected and none was given, which is no mistake.
    if min_f1 is not None and (f1 := scores.overall.as_dict()["f1"]) is not None and not f1 >= min_f1:
        complain(f"F1 is {f1:.6g}, below --min-f1 {min_f1:g}. The worst misses show what to mend.")
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _models(pipeline: Pipeline, stop_signal: StopSignal) -> ModelChain:
    return ModelChain(Brief.load(pipeline), pipeline.models, pipeline.run, stop_signal)


def _spent(models: ModelChain) -> JsonObject:
    return {"model": models.first.label, **models.spending.total.as_dict(), "models": models.spending.as_dict()}


def _trial_as_dict(records: Sequence[Record], outcomes: Sequence[Outcome]) -> JsonObject:
    by_id = {outcome.job.id: outcome for outcome in outcomes}
    tried = [_tried_as_dict(record, by_id.get(record.id)) for record in records]
    states = [record["state"] for record in tried]
    return {"records": tried} | {state: states.count(state) for state in ("accepted", "rejected", "pending")}


def _tried_as_dict(record: Record, outcome: Outcome | None) -> JsonObject:
    """Return what --json says of one record. An unreadable one has no outcome."""
    result = outcome.result if outcome else Rejected(Reason.UNREADABLE, [Problem(record.unreadable or "")])
    reject = result if isinstance(result, Rejected) else None
    return {
        "id": record.id,
        "text": record.text,
        "state": "accepted" if isinstance(result, Accepted) else "rejected" if reject else "pending",
        "values": result.values if isinstance(result, Accepted) else reject and reject.answer,
        "reason": reject and reject.reason,
        "problems": [strike(str(problem)) for problem in reject.problems] if reject else [],
        "model": outcome and outcome.model,
    }


def _say_trial(
    records: Sequence[Record], outcomes: Sequence[Outcome], models: ModelChain, *, names_the_model: bool
) -> None:
    for record in records:
        if record.unreadable:
            say(f"{excerpt(record.id, 80)}: rejected as unreadable, with no request\n  Problem: {record.unreadable}\n")
    unread = {record.id: record.unread for record in records}
    answered = [outcome for outcome in outcomes if not isinstance(outcome.result, Deferred)]
    for outcome in answered:
        say(_tried(outcome, unread[outcome.job.id], names_the_model=names_the_model) + "\n")
    if not outcomes:
        say("No record of the sample has a text to try." if records else "The source has no record to try.")
    elif not answered:
        # What was read is worth seeing before any model answers.
        for job in (outcome.job for outcome in outcomes):
            say("\n".join([f"{excerpt(job.id, 80)}: no answer", *_quoted(job.row.input, unread[job.id]), ""]))
    else:
        tried = len(answered) + len(records) - len(outcomes)
        accepted = sum(isinstance(outcome.result, Accepted) for outcome in answered)
        say(f"Tried {counted(tried, 'record')}: {accepted:,} accepted, {tried - accepted:,} rejected.")
        say(f"{_spending(models, len(answered))}\nNothing was stored.")


def _tried(outcome: Outcome, unread: Sequence[str], *, names_the_model: bool) -> str:
    result, attempts = outcome.result, outcome.attempts
    costs = [attempt.cost for attempt in attempts if attempt.cost]
    facts = [
        f"rejected as {result.reason}" if isinstance(result, Rejected) else "accepted",
        *([f"answered by {outcome.model}"] * names_the_model),
        *([f"read in {counted(len(outcome.parts), 'part')}"] if outcome.parts else []),
        counted(sum(attempt.kind in ("reply", "failure") for attempt in attempts), "request"),
        counted(sum(attempt.usage.input + attempt.usage.output for attempt in attempts), "token"),
        *([console.dollars(sum(costs))] if costs else []),
    ]
    lines = [f"{excerpt(outcome.job.id, 80)}: {', '.join(facts)}", *_quoted(outcome.job.row.input, unread)]
    # The errors of earlier answers show what the schema leaves unclear.
    errors = [attempt.error for attempt in attempts if attempt.kind == "reply" and attempt.error]
    if isinstance(result, Rejected):
        lines += [*_values(result.answer or {}), *(f"  Problem: {strike(str(problem))}" for problem in result.problems)]
    elif isinstance(result, Accepted):
        lines += [*_values(result.values), *(f"  Asked again: {strike(error)}" for error in errors)]
    return "\n".join(lines)


def _quoted(input: Input, unread: Sequence[str]) -> list[str]:
    shown = with_page_numbers(input.text[:_LONGEST_TEXT], input.pages)
    if (cut := len(input.text) - _LONGEST_TEXT) > 0:
        shown += f"… and {counted(cut, 'more character')}"
    lines = [f"  | {line}".rstrip() for line in shown.strip("\n").splitlines()]
    return lines + [f"  Not read: {attachment}" for attachment in unread]


def _values(values: dict[str, Any]) -> list[str]:
    """Return a line for each field, and for each model in a list."""
    width = max(map(len, values), default=0)
    lines = []
    for name, value in values.items():
        has_models = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        for index, item in enumerate(value if has_models else [value]):
            lines.append(f"  {'' if index else name:<{width}}  {excerpt(console.shown(item), _LONGEST_VALUE)}")
    return lines


def _missed(miss: Miss) -> str:
    reject = miss.reject
    why = (
        f": rejected as {reject.reason} ({excerpt(strike('; '.join(map(str, reject.problems))), 200)})"
        if reject
        else ""
    )
    rows = [[wrong.field, wrong.expected, wrong.given] for wrong in miss.wrong]
    wrong = console.table(["field", "expected", "given"], rows)
    return f"{excerpt(miss.label.id, 80)}{why}\n  | {excerpt(miss.label.text, 200)}\n{wrong}"


def _score_table(scores: Scores) -> str:
    rows = [
        [name, *(f"{value:.2f}" if isinstance(value, float) else value for value in score.as_dict().values())]
        for name, score in [*scores.fields.items(), ("(all)", scores.overall)]
    ]
    return console.table(["field", "precision", "recall", "F1", "expected", "given", "right"], rows)


def _rejects(scores: Scores) -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in scores.rejects.most_common())
    return f"Scored {counted(scores.records, 'record')}: reject rate {scores.reject_rate:.1%}" + (
        f" ({reasons})." if reasons else "."
    )


def _spending(models: ModelChain, records: int) -> str:
    total, by_model = models.spending.total, models.spending.as_dict()
    note = f" ({console.dollars(total.cost / records * 1000)} for 1,000 records)" if total.cost else ""
    to = "" if len(by_model) > 1 else f" to {models.first.label}"
    line = (
        f"{counted(total.requests, 'request')}{to}, {total.usage.input:,} tokens in and "
        f"{total.usage.output:,} out, cost {console.cost(total.cost, by_model)}{note}."
    )
    return f"{line}\n{console.by_model(by_model, 'accepted')}" if len(by_model) > 1 else line
