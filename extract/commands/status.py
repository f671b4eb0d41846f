"""`extract status`."""

import json
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from extract import console
from extract.config.pipeline import OTHER, Pipeline
from extract.console import prints_to_stderr, say
from extract.schema.asking import Brief
from extract.store.db import NeverRun, Store, open_store
from extract.store.queries import (
    InboxStatus,
    Status,
    models_of,
    status_before_a_run,
    status_of,
    status_of_the_inbox,
)
from extract.store.review import Accuracy, count_failing
from extract.store.schemas import take_baseline
from extract.text import counted

_ROWS_TO_REVIEW = 500
# With `[kinds]`, these are told once, and not for each table.
_OF_THE_WHOLE_PIPELINE = ("table", "batches", "models", "runs", "missing")


def status(pipeline_file: str, as_json: bool, kind: str | None, database: str | None) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database)
    pipeline = pipeline.one_table(kind) if kind else pipeline
    with prints_to_stderr():
        current = _read(pipeline)
    if as_json:
        say(json.dumps(_as_dict(current), default=datetime.isoformat))
        return
    in_records = pipeline.many or bool(pipeline.root.kinds)
    say(f"`{current.table}` in {console.place(pipeline.database)}")
    say(_counts(current, "document" if pipeline.is_a_kind else "record" if in_records else None))
    if isinstance(current, InboxStatus):
        _tell_of_the_kinds(current, pipeline_file)
    for table in current.tables.values() if isinstance(current, InboxStatus) else [current]:
        _tell_of_the_rows(table, pipeline_file, is_a_kind=bool(pipeline.root.kinds))
    if len(current.models) > 1:
        say(f"\nModels, over all runs\n{console.by_model(current.models, 'rows')}")
    if current.batches:
        collect = console.command("run", pipeline_file, "--batch")
        say(f"\nOpen batches, as last seen\n{_batches(current)}\nCollect them: {collect}")
    if current.runs:
        say(f"\nRecent runs{' of all kinds' * pipeline.is_a_kind}{', in records' * in_records}\n{_runs(current)}")
    else:
        say(f"\nNo run yet: {console.command('run', pipeline_file)}")


def _read(pipeline: Pipeline) -> Status:
    briefs = [(own, Brief.load(own)) for own in pipeline.tables]
    try:
        with open_store(pipeline.root, "read") as root:
            tables = [_of_a_table(root.of(own, as_stored=True), brief) for own, brief in briefs]
            return status_of_the_inbox(root, pipeline, tables) if pipeline.kinds else tables[0]
    except NeverRun:
        return status_before_a_run(pipeline)


def _of_a_table(store: Store, brief: Brief) -> Status:
    take_baseline(store, brief)
    current = status_of(store, brief.fingerprint)
    failing, is_estimate = count_failing(store, brief) if current.stale else (0, False)
    return replace(current, failing=failing, failing_is_estimate=is_estimate)


def _as_dict(current: Status, without: tuple[str, ...] = ()) -> dict[str, Any]:
    without += ("unmatched",) * (current.unmatched is None)
    told = {key: value for key, value in asdict(current).items() if key not in without}
    if isinstance(current, InboxStatus):
        told["tables"] = {name: _as_dict(table, _OF_THE_WHOLE_PIPELINE) for name, table in current.tables.items()}
    return told


def _counts(current: Status, unit: str | None) -> str:
    """Return the counts. `unit` is what is pending or missing, where that is not a row."""

    def in_units(number: int) -> str:
        return counted(number, unit) if unit and number else f"{number:,}"

    inbox = current if isinstance(current, InboxStatus) else None
    lines = {
        "Records": inbox and f"{inbox.records:,}",
        "Rows": f"{current.rows:,}",
        "Stale": f"{current.stale:,}",
        "Unmatched": current.unmatched is not None and f"{current.unmatched:,}",
        "Other": inbox and f"{counted(inbox.other, 'document')} of no kind",
        "Pending": in_units(current.pending),
        "Open rejects": _rejects(current),
        "Dismissed": f"{current.dismissed:,}",
        "Missing": current.missing and f"{in_units(current.missing)} (no longer in the source)",
    }
    return "\n".join(f"  {label:<14}{value}" for label, value in lines.items() if value)


def _rejects(current: Status) -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in current.rejects.items())
    return f"{sum(current.rejects.values()):,}" + (f" ({reasons})" if reasons else "")


def _tell_of_the_kinds(current: InboxStatus, pipeline_file: str) -> None:
    counts = ["rows", "stale", *["unmatched"] * (current.unmatched is not None), "pending", "dismissed"]
    rows = [
        [name, *(None if (number := getattr(table, key)) is None else f"{number:,}" for key in counts), _rejects(table)]
        for name, table in current.tables.items()
    ]
    say(f"\nTables\n{console.table(['kind', *counts, 'open rejects'], rows, 80)}")
    for name, kept in current.no_longer_written.items():
        say(f"  `{name}` is no longer written, since the pipeline has no such kind. It has {counted(kept, 'row')}.")
    if current.other:
        words = ("export", pipeline_file, "--kind", OTHER, "-o", "other.csv")
        say(f"\nList the documents of no kind: {console.command(*words)}")
    if current.other_accuracy:
        say(f"\nDocuments that were rightly left as `{OTHER}`, {_accuracy(current.other_accuracy)}")


def _tell_of_the_rows(table: Status, pipeline_file: str, *, is_a_kind: bool) -> None:
    """Say how many of a table's rows fail today's schema, and how many were right in its samples."""
    rows = f"Rows of `{table.table}`" if is_a_kind else "Rows"
    failing = f"\n{rows} that fail today's schema:"
    if table.failing:
        size, kind = str(min(table.failing, _ROWS_TO_REVIEW)), ("--kind", table.table) * is_a_kind
        words = ("rejects", "export", pipeline_file, *kind, "-o", "doubtful.csv", "--doubtful", size)
        say(f"{failing} {'about ' * table.failing_is_estimate}{table.failing:,}")
        say(f"Review them: {console.command(*words)}")
    elif table.failing_is_estimate:
        say(f"{failing} none in a part of the stale rows. `extract schema check` validates all.")
    if table.accuracy:
        say(f"\n{rows} that were right, {_accuracy(table.accuracy)}")


def _accuracy(accuracy: Accuracy) -> str:
    samples = counted(accuracy.samples, "random sample")
    lines = [f"in {samples} since {accuracy.drawn_at:%Y-%m-%d}", f"  {accuracy}"]
    if accuracy.samples > 1:
        lines.append(f"  The latest alone, of {accuracy.latest.drawn_at:%Y-%m-%d}: {accuracy.latest}")
    return "\n".join(lines)


def _batches(current: Status) -> str:
    rows = []
    for batch in current.batches:
        done = f"{batch['done']:,} of {batch['requests']:,}"
        rows.append([batch["id"], batch["created_at"], batch["status"], done, batch["model"]])
    return console.table(["batch", "submitted", "status", "requests done", "model"], rows, 50)


def _runs(current: Status) -> str:
    rows, counts = [], ("accepted", "rejected", "pending", "requests")
    for run in current.runs:
        numbers = (None if run[key] is None else f"{run[key]:,}" for key in counts)
        cost = console.dollars(0 if run["requests"] == 0 else run["cost_usd"])
        rows.append([run["started_at"], run["stop_reason"] or "running or killed", *numbers, cost, models_of(run)])
    return console.table(["started", "ended as", *counts, "cost", "model"], rows, 50)
