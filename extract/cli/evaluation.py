"""`extract try` and `extract eval`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from extract.cli import formatting, options
from extract.cli.console import prints_to_stderr, say, stopping_on_signals
from extract.records import Accepted, Deferred, Job, Outcome, Rejected
from extract.secrets import strike
from extract.stop_signal import StopSignal
from extract.text import counted, dump_json, excerpt

if TYPE_CHECKING:
    from extract.evaluation.scoring import Miss, Scores
    from extract.pipeline import Pipeline
    from extract.runner.model_chain import ModelChain

# A few pages, since what was read from a document is the first thing to check.
_LONGEST_TEXT = 10_000
_LONGEST_VALUE = 600
_MISSES_SHOWN = 5


@click.command("try")
@options.pipeline
@click.option("-n", "size", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="Send N records.")
@options.source
@options.model
@options.base_url
@options.database
def try_(pipeline_file: str, size: int, **overrides: Any) -> None:
    """Extract a stable sample and print it; store nothing."""
    from extract.evaluation.sample import stable_sample
    from extract.pipeline import Pipeline
    from extract.runner.trial import extract_all

    pipeline = Pipeline.load(pipeline_file, **overrides)
    models = _models(pipeline, stop_signal := StopSignal())
    records = stable_sample(pipeline, size)
    for record in records:
        if record.unreadable:
            say(f"{excerpt(record.id, 80)}: rejected as unreadable, with no request\n  Problem: {record.unreadable}\n")
    unread = {record.id: record.unread for record in records}
    jobs = [Job(record.id, record.text) for record in records if not record.unreadable]
    if not jobs:
        say("No record of the sample has a text to try." if records else "The source has no record to try.")
        return
    with stopping_on_signals(stop_signal):
        outcomes = [each for each in extract_all(models, jobs) if not isinstance(each.result, Deferred)]
    for outcome in outcomes:
        say(_tried(outcome, unread[outcome.job.id], names_the_model=bool(pipeline.fallback)) + "\n")
    if not outcomes:
        # What was read is worth seeing before any model answers.
        for job in jobs:
            say("\n".join([f"{excerpt(job.id, 80)}: no answer", *_quoted(job.text, unread[job.id]), ""]))
    else:
        tried = len(outcomes) + len(records) - len(jobs)
        accepted = sum(isinstance(outcome.result, Accepted) for outcome in outcomes)
        say(f"Tried {counted(tried, 'record')}: {accepted:,} accepted, {tried - accepted:,} rejected.")
        say(f"{_spending(models, len(outcomes))}\nNothing was stored.")
    stop_signal.check()


@click.command("eval")
@options.pipeline
@click.option("--gold", required=True, metavar="FILE", help="JSON Lines of texts with their right answers.")
@options.as_json
@options.model
@options.base_url
def eval_(pipeline_file: str, gold: str, as_json: bool, **overrides: Any) -> None:
    """Score a pipeline against gold labels; store nothing."""
    from extract.evaluation.scoring import evaluate
    from extract.pipeline import Pipeline

    started = time.monotonic()
    with prints_to_stderr(), stopping_on_signals() as stop_signal:
        models = _models(Pipeline.load(pipeline_file, **overrides), stop_signal)
        scores = evaluate(models, Path(gold))
    if as_json:
        spent = {"model": models.first.label, **models.spending.total.as_dict(), "models": models.spending.as_dict()}
        spent["seconds"] = round(time.monotonic() - started, 1)
        say(dump_json(scores.as_dict() | spent))
        return
    if scores.worst:
        say("Worst misses\n\n" + "\n\n".join(map(_missed, scores.worst[:_MISSES_SHOWN])) + "\n")
    say(f"{_score_table(scores)}\n\n{_rejects(scores)}\n{_spending(models, scores.records)}")


def _models(pipeline: "Pipeline", stop_signal: StopSignal) -> "ModelChain":
    from extract.runner.model_chain import ModelChain
    from extract.schema.task import Task

    return ModelChain(Task.load(pipeline), pipeline.models, pipeline.run, stop_signal)


def _tried(outcome: Outcome, unread: Sequence[str], *, names_the_model: bool) -> str:
    result, attempts = outcome.result, outcome.attempts
    costs = [attempt.cost for attempt in attempts if attempt.cost]
    facts = [
        f"rejected as {result.reason}" if isinstance(result, Rejected) else "accepted",
        *([f"answered by {outcome.model}"] * names_the_model),
        *([f"read in {counted(len(outcome.parts), 'part')}"] if outcome.parts else []),
        counted(sum(attempt.kind in ("reply", "failure") for attempt in attempts), "request"),
        counted(sum(attempt.usage.input + attempt.usage.output for attempt in attempts), "token"),
        *([formatting.dollars(sum(costs))] if costs else []),
    ]
    lines = [f"{excerpt(outcome.job.id, 80)}: {', '.join(facts)}", *_quoted(outcome.job.text, unread)]
    # The errors of earlier answers show what the schema leaves unclear.
    errors = [attempt.error for attempt in attempts if attempt.kind == "reply" and attempt.error]
    if isinstance(result, Rejected):
        lines += [*_values(result.answer or {}), *(f"  Problem: {strike(str(problem))}" for problem in result.problems)]
    elif isinstance(result, Accepted):
        lines += [*_values(result.values), *(f"  Asked again: {strike(error)}" for error in errors)]
    return "\n".join(lines)


def _quoted(text: str, unread: Sequence[str]) -> list[str]:
    cut = len(text) - _LONGEST_TEXT
    shown = f"{text[:_LONGEST_TEXT]}… and {counted(cut, 'more character')}" if cut > 0 else text
    lines = [f"  | {line}".rstrip() for line in formatting.with_page_numbers(shown).strip("\n").splitlines()]
    return lines + [f"  Not read: {each}" for each in unread]


def _values(values: dict[str, Any]) -> list[str]:
    """A line for each field, and for each model in a list."""
    width = max(map(len, values), default=0)
    lines = []
    for name, value in values.items():
        has_models = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        for index, item in enumerate(value if has_models else [value]):
            lines.append(f"  {'' if index else name:<{width}}  {excerpt(formatting.shown(item), _LONGEST_VALUE)}")
    return lines


def _missed(miss: "Miss") -> str:
    reject = miss.reject
    why = (
        f": rejected as {reject.reason} ({excerpt(strike('; '.join(map(str, reject.problems))), 200)})"
        if reject
        else ""
    )
    rows = [[each.field, each.expected, each.given] for each in miss.wrong]
    wrong = formatting.table(["field", "expected", "given"], rows)
    return f"{excerpt(miss.label.id, 80)}{why}\n  | {excerpt(miss.label.text, 200)}\n{wrong}"


def _score_table(scores: "Scores") -> str:
    rows = [
        [name, *(f"{value:.2f}" if isinstance(value, float) else value for value in score.as_dict().values())]
        for name, score in [*scores.fields.items(), ("(all)", scores.overall)]
    ]
    return formatting.table(["field", "precision", "recall", "F1", "expected", "given", "right"], rows)


def _rejects(scores: "Scores") -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in scores.rejects.most_common())
    return f"Scored {counted(scores.records, 'record')}: reject rate {scores.reject_rate:.1%}" + (
        f" ({reasons})." if reasons else "."
    )


def _spending(models: "ModelChain", records: int) -> str:
    total, by_model = models.spending.total, models.spending.as_dict()
    note = f" ({formatting.dollars(total.cost / records * 1000)} for 1,000 records)" if total.cost else ""
    to = "" if len(by_model) > 1 else f" to {models.first.label}"
    line = (
        f"{counted(total.requests, 'request')}{to}, {total.usage.input:,} tokens in and "
        f"{total.usage.output:,} out, cost {formatting.cost(total.cost, by_model)}{note}."
    )
    return f"{line}\n{formatting.by_model(by_model, 'accepted')}" if len(by_model) > 1 else line
