"""`extract status`."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

import click

from extract.cli import formatting, options
from extract.cli.console import prints_to_stderr, say

if TYPE_CHECKING:
    from extract.store.status import Status


@click.command()
@options.pipeline
@options.as_json
@options.database
def status(pipeline_file: str, as_json: bool, database: str | None) -> None:
    """Show rows, open rejects, pending work, open batches and recent runs."""
    from extract.pipeline import Pipeline
    from extract.schema.task import Task
    from extract.store.session import NeverRun, open_store
    from extract.store.status import Status, status_of

    pipeline = Pipeline.load(pipeline_file, database=database)
    with prints_to_stderr():
        fingerprint = Task.load(pipeline).fingerprint
    try:
        with open_store(pipeline, "read") as store:
            current = status_of(store, fingerprint)
    except NeverRun:
        current = Status(pipeline.table)
    if as_json:
        say(json.dumps(asdict(current), default=datetime.isoformat))
        return
    say(f"`{current.table}` in {formatting.place(pipeline.database)}")
    say(_counts(current))
    if len(current.models) > 1:
        say(f"\nModels, over all runs\n{formatting.by_model(current.models, 'rows')}")
    if current.batches:
        collect = formatting.command("run", pipeline_file, "--batch", database=database)
        say(f"\nOpen batches, as last seen\n{_batches(current)}\nCollect them: {collect}")
    say(
        f"\nRecent runs\n{_runs(current)}"
        if current.runs
        else f"\nNo run yet: {formatting.command('run', pipeline_file)}"
    )


def _counts(current: "Status") -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in current.rejects.items())
    lines = {
        "Rows": f"{current.rows:,}",
        "Stale": f"{current.stale:,}",
        "Pending": f"{current.pending:,}",
        "Open rejects": f"{sum(current.rejects.values()):,}" + (f" ({reasons})" if reasons else ""),
        "Dismissed": f"{current.dismissed:,}",
    }
    return "\n".join(f"  {label:<14}{value}" for label, value in lines.items())


def _batches(current: "Status") -> str:
    rows = [
        [
            batch["id"],
            batch["created_at"],
            batch["status"],
            f"{batch['done']:,} of {batch['requests']:,}",
            batch["model"],
        ]
        for batch in current.batches
    ]
    return formatting.table(["batch", "submitted", "status", "requests done", "model"], rows, 50)


def _runs(current: "Status") -> str:
    from extract.store.status import models_of

    rows = [
        [
            run["started_at"],
            run["stop_reason"] or "running or killed",
            *(None if run[key] is None else f"{run[key]:,}" for key in ("accepted", "rejected", "pending", "requests")),
            formatting.dollars(0 if run["requests"] == 0 else run["cost_usd"]),
            models_of(run),
        ]
        for run in current.runs
    ]
    return formatting.table(
        ["started", "ended as", "accepted", "rejected", "pending", "requests", "cost", "model"], rows, 50
    )
