"""`extract status`."""

import json
from dataclasses import asdict
from datetime import datetime

from extract import console
from extract.config.pipeline import Pipeline
from extract.console import prints_to_stderr, say
from extract.schema.asking import Brief
from extract.store.db import NeverRun, open_store
from extract.store.queries import Status, models_of, status_of
from extract.store.review import Accuracy, count_failing
from extract.store.schemas import take_baseline
from extract.text import counted

_ROWS_TO_REVIEW = 500


def status(pipeline_file: str, as_json: bool, database: str | None) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database)
    with prints_to_stderr():
        brief = Brief.load(pipeline)
        try:
            with open_store(pipeline, "read") as store:
                take_baseline(store, brief)
                current = status_of(store, brief.fingerprint)
                failing, is_estimate = count_failing(store, brief) if current.stale else (0, False)
        except NeverRun:
            current, failing, is_estimate = Status(pipeline.table), 0, False
    if as_json:
        counts = {"failing": failing, "failing_is_estimate": is_estimate}
        say(json.dumps(asdict(current) | counts, default=datetime.isoformat))
        return
    say(f"`{current.table}` in {console.place(pipeline.database)}")
    say(_counts(current, pipeline.many))
    if failing:
        size = str(min(failing, _ROWS_TO_REVIEW))
        words = ("rejects", "export", pipeline_file, "-o", "doubtful.csv", "--doubtful", size)
        say(f"\nRows that fail today's schema: {'about ' * is_estimate}{failing:,}")
        say(f"Review them: {console.command(*words)}")
    elif is_estimate:
        say("\nRows that fail today's schema: none in a part of the stale rows. `extract schema check` validates all.")
    if current.accuracy:
        say(f"\n{_accuracy(current.accuracy)}")
    if len(current.models) > 1:
        say(f"\nModels, over all runs\n{console.by_model(current.models, 'rows')}")
    if current.batches:
        collect = console.command("run", pipeline_file, "--batch")
        say(f"\nOpen batches, as last seen\n{_batches(current)}\nCollect them: {collect}")
    if current.runs:
        say(f"\nRecent runs{', in records' * pipeline.many}\n{_runs(current)}")
    else:
        say(f"\nNo run yet: {console.command('run', pipeline_file)}")


def _counts(current: Status, many: bool) -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in current.rejects.items())
    lines = {
        "Rows": f"{current.rows:,}",
        "Stale": f"{current.stale:,}",
        "Pending": counted(current.pending, "record") if many and current.pending else f"{current.pending:,}",
        "Open rejects": f"{sum(current.rejects.values()):,}" + (f" ({reasons})" if reasons else ""),
        "Dismissed": f"{current.dismissed:,}",
    }
    if current.missing:
        missing = counted(current.missing, "record") if many else f"{current.missing:,}"
        lines["Missing"] = f"{missing} (no longer in the source)"
    return "\n".join(f"  {label:<14}{value}" for label, value in lines.items())


def _accuracy(accuracy: Accuracy) -> str:
    samples = counted(accuracy.samples, "random sample")
    lines = [f"Rows that were right, in {samples} since {accuracy.drawn_at:%Y-%m-%d}", f"  {accuracy}"]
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
