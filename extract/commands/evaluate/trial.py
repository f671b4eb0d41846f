"""`extract try`: sending the records that are named, or the same ones each time, and printing what comes back."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from extract import console
from extract.commands.chosen_records import named_records, stable_sample
from extract.config.pipeline import Pipeline
from extract.config.secrets import strike
from extract.console import prints_to_stderr, say
from extract.pages import with_page_numbers
from extract.records import Accepted, Input, JsonObject, Problem, Reason, Record, Rejected
from extract.runner.model_chain import ModelChain
from extract.runner.trial import Tried, extract_rows
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal, stopping_on_signals
from extract.tasks import Deferred, Job
from extract.text import counted, dump_json, excerpt

# A few pages, since what was read from a document is the first thing to check.
_LONGEST_TEXT = 10_000
_LONGEST_VALUE = 600


def try_(pipeline_file: str, size: int, ids: tuple[str, ...], as_json: bool, **overrides: Any) -> None:
    with prints_to_stderr() if as_json else nullcontext():
        pipeline = Pipeline.load(pipeline_file, **overrides)
        models = models_for(pipeline, stop_signal := StopSignal())
        records = named_records(pipeline, ids) if ids else stable_sample(pipeline, size)
        inputs = [Input.of(record) for record in records if not record.unreadable]
        with stopping_on_signals(stop_signal):
            outcomes = extract_rows(models, inputs) if inputs else []
    if as_json:
        by_id = {outcome.job.id: outcome for outcome in outcomes}
        tried = [_tried_as_dict(record, by_id.get(record.id), many=pipeline.many) for record in records]
        states = [record["state"] for record in tried]
        counts = {state: states.count(state) for state in ("accepted", "rejected", "pending")}
        say(dump_json({"records": tried} | counts | spent(models)))
    else:
        _say_trial(records, outcomes, models, names_the_model=bool(pipeline.fallback))
    stop_signal.check()


def models_for(pipeline: Pipeline, stop_signal: StopSignal) -> ModelChain:
    return ModelChain(Brief.load(pipeline), pipeline.models, pipeline.run, stop_signal)


def spent(models: ModelChain) -> JsonObject:
    return {"model": models.first.label, **models.spending.total.as_dict(), "models": models.spending.as_dict()}


def _tried_as_dict(record: Record, outcome: Tried | None, *, many: bool) -> JsonObject:
    """Return what --json says of one record. An unreadable one has no outcome."""
    unreadable = Rejected(Reason.UNREADABLE, [Problem(record.unreadable or "")])
    outcome = outcome or Tried(Job.of(record.id, record.text), unreadable)
    told = {"id": record.id, "text": record.text} | _verdict_as_dict(outcome)
    items = [{"id": item.job.id} | _verdict_as_dict(item) for item in outcome.follow_ups]
    return told | {"values": None, "items": items} if many else told


def _verdict_as_dict(outcome: Tried) -> JsonObject:
    reject = outcome.result if isinstance(outcome.result, Rejected) else None
    return {
        "state": outcome.state,
        "values": _values_of(outcome),
        "reason": reject and reject.reason,
        "problems": [strike(str(problem)) for problem in reject.problems] if reject else [],
        "model": outcome.model,
    }


def _values_of(outcome: Tried) -> JsonObject | None:
    """Return a row's values, or a reject's last answer."""
    result = outcome.result
    return result.values if isinstance(result, Accepted) else result.answer if isinstance(result, Rejected) else None


def _say_trial(
    records: Sequence[Record], outcomes: Sequence[Tried], models: ModelChain, *, names_the_model: bool
) -> None:
    for record in records:
        if record.unreadable:
            say(f"{excerpt(record.id, 80)}: rejected as unreadable, with no request\n  Problem: {record.unreadable}\n")
    answered = [outcome for outcome in outcomes if not isinstance(outcome.result, Deferred)]
    for outcome in answered:
        say(_tried(outcome, names_the_model=names_the_model) + "\n")
    if not outcomes:
        say("No record of the sample has a text to try." if records else "The source has no record to try.")
    elif not answered:
        # What was read is worth seeing before any model answers.
        for job in (outcome.job for outcome in outcomes):
            say("\n".join([f"{excerpt(job.id, 80)}: no answer", *_quoted(job.row.input), ""]))
    else:
        states = [outcome.state for outcome in answered] + ["rejected"] * (len(records) - len(outcomes))
        say(f"Tried {_tally(states, 'record')}.")
        if models.brief.many:
            say(f"They hold {_tally([item.state for outcome in answered for item in outcome.follow_ups], 'item')}.")
        say(f"{spending(models, len(answered))}\nNothing was stored.")


def _tally(states: Sequence[str], noun: str) -> str:
    shown = ["accepted", "rejected", *["pending"] * ("pending" in states)]
    return f"{counted(len(states), noun)}: " + ", ".join(f"{states.count(state):,} {state}" for state in shown)


def _tried(outcome: Tried, *, names_the_model: bool) -> str:
    result, items = outcome.result, outcome.follow_ups
    attempts = [attempt for tried in (outcome, *items) for attempt in tried.attempts]
    costs = [attempt.cost for attempt in attempts if attempt.cost]
    images = {span for attempt in attempts if attempt.kind == "reply" for span in attempt.scope.images}
    models = dict.fromkeys(str(tried.model) for tried in (outcome, *items) if tried.model)
    facts = [
        *([f"rejected as {result.reason}"] if isinstance(result, Rejected) else ["accepted"] * (not items)),
        *([counted(len(items), "item")] if items else []),
        *([f"answered by {' and '.join(models)}"] * names_the_model),
        *([f"read in {counted(len(outcome.parts), 'part')}"] if outcome.parts else []),
        *([f"saw {counted(len(images), 'image')}"] if images else []),
        counted(sum(attempt.kind in ("reply", "failure") for attempt in attempts), "request"),
        counted(sum(attempt.usage.input + attempt.usage.output for attempt in attempts), "token"),
        *([console.dollars(sum(costs))] if costs else []),
    ]
    lines = [f"{excerpt(outcome.job.id, 80)}: {', '.join(facts)}", *_quoted(outcome.job.row.input)]
    lines += [_item_table(items)] if items else _values(_values_of(outcome) or {})
    lines += [f"  {remark}" for remark in _remarks(outcome)]
    lines += [f"  #{item.row.item} {remark}" for item in items for remark in _remarks(item)]
    return "\n".join(lines)


def _remarks(outcome: Tried) -> list[str]:
    """Return a reject's problems, or else the errors of earlier answers, which show what the schema leaves unclear."""
    if isinstance(outcome.result, Rejected):
        return [f"Problem: {strike(str(problem))}" for problem in outcome.result.problems]
    replies = (attempt for attempt in outcome.attempts if attempt.kind == "reply")
    return [f"Asked again: {strike(reply.error)}" for reply in replies if reply.error]


def _item_table(items: Sequence[Tried]) -> str:
    values = [_values_of(item) or {} for item in items]
    names = list(dict.fromkeys(name for given in values for name in given))
    rows = [
        [f"#{item.row.item}", *map(given.get, names), "" if item.state == "accepted" else item.state]
        for item, given in zip(items, values, strict=True)
    ]
    return console.table(["", *names, ""], rows, widest=_LONGEST_VALUE)


def _quoted(input: Input) -> list[str]:
    shown = with_page_numbers(input.text[:_LONGEST_TEXT], input.pages)
    if (cut := len(input.text) - _LONGEST_TEXT) > 0:
        shown += f"… and {counted(cut, 'more character')}"
    lines = [f"  | {line}".rstrip() for line in shown.strip("\n").splitlines()]
    return lines + [f"  Not read: {unread.message}" for unread in input.unread]


def _values(values: dict[str, Any]) -> list[str]:
    """Return a line for each field, and for each model in a list."""
    width = max(map(len, values), default=0)
    lines = []
    for name, value in values.items():
        has_models = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        for index, item in enumerate(value if has_models else [value]):
            lines.append(f"  {'' if index else name:<{width}}  {excerpt(console.shown(item), _LONGEST_VALUE)}")
    return lines


def spending(models: ModelChain, records: int) -> str:
    total, by_model = models.spending.total, models.spending.as_dict()
    note = f" ({console.dollars(total.cost / records * 1000)} for 1,000 records)" if total.cost else ""
    to = "" if len(by_model) > 1 else f" to {models.first.label}"
    line = (
        f"{counted(total.requests, 'request')}{to}, {total.usage.input:,} tokens in and "
        f"{total.usage.output:,} out, cost {console.cost(total.cost, by_model)}{note}."
    )
    return f"{line}\n{console.by_model(by_model, 'accepted')}" if len(by_model) > 1 else line
