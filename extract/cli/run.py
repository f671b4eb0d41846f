"""`extract run`, and the few lines that end it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

import click

from extract import console
from extract.config.pipeline import OTHER, Pipeline
from extract.console import complain, prints_to_stderr, say
from extract.errors import ExtractError, StopReason
from extract.logged_warnings import warnings_so_far
from extract.runner.options import RunFlags, options_from
from extract.runner.run import Run
from extract.runner.summary import Summary
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.db import Store, open_store
from extract.store.rows import sample_rows
from extract.store.schemas import Versions
from extract.store.work import count_fillable
from extract.text import counted

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 5
_Found = TypeVar("_Found")


def execute(
    pipeline_file: str, flags: dict[str, Any], stop_signal: StopSignal, *, as_json: bool
) -> tuple[Summary, Run]:
    """Do the run. With --json, an error that keeps it from starting is printed as a summary too."""
    overrides = {key: flags.pop(key) for key in ("input", "model", "base_url", "database")}
    try:
        with prints_to_stderr():
            options = options_from(cast(RunFlags, flags))
            run = Run(Pipeline.load(pipeline_file, **overrides), options, stop_signal)
            return replace(run.execute(), warnings=warnings_so_far()), run
    except ExtractError as error:
        if as_json:
            refusal = Summary(stop_reason=error.stop_reason.value, message=str(error), warnings=warnings_so_far())
            say(json.dumps(refusal.as_dict()))
        raise


def tell(summary: Summary, run: Run, pipeline_file: str, *, as_json: bool) -> None:
    """Print how the run went, and exit with its code."""
    say(json.dumps(summary.as_dict()) if as_json else _describe(summary, run, pipeline_file))
    if summary.exit_code:
        complain(summary.message or summary.stop_reason)
    raise click.exceptions.Exit(summary.exit_code)


def _describe(summary: Summary, run: Run, file: str) -> str:
    if summary.estimate is not None:
        return _dry_run(summary, run)
    has_new_rows = summary.accepted or any(rows["accepted"] for rows in summary.tables.values())
    lines, example = [], None
    for table in run.pipeline.tables if has_new_rows else ():
        some_rows = partial(sample_rows, run_id=summary.run_id or "", rows=_ROWS_SHOWN, columns=_COLUMNS_SHOWN)
        if rows := _read(summary, table, some_rows):
            example = example or str(rows[0]["_id"])
            lines += [table.table] * table.is_a_kind
            lines += [console.table(list(rows[0]), [list(row.values()) for row in rows], widest=32), ""]
    lines.append(_counts(summary, run) + _missing(summary, run))
    lines += _of_kinds(summary) if run.pipeline.kinds else []
    # A batch's requests are counted when they are collected.
    if summary.requests or not (run.options.batch and run.waiting):
        lines.append(_spending(summary))
    if (summary.requests or has_new_rows) and len(summary.models) > 1:
        lines.append(console.by_model(summary.models, "accepted"))
    if run.waiting:
        lines.append(run.waiting)
    if has_new_rows or summary.unchanged:
        names = [f"`{table.table}`" for table in run.pipeline.tables]
        where = f"the table{'s' * (len(names) > 1)} {', '.join(names)} of {console.place(run.pipeline.database)}"
        lines.append(f"Rows are in {where}.")
    steps = _next_steps(summary, run, file)
    if example:
        steps.append(("See how a row was made", "show", file, example))
    for label, *words in steps or ([] if summary.exit_code else [("See how things stand", "status", file)]):
        lines.append(f"{label}: {console.command(*words)}")
    return "\n".join(lines)


def _next_steps(summary: Summary, run: Run, file: str) -> list[tuple[str, ...]]:
    """Return the commands to suggest, each as a label and then its words. `file` is as the user typed it."""
    steps: list[tuple[str, ...]] = []
    if run.waiting:
        steps.append(("Collect the results later", "run", file, "--batch"))
    if summary.rejected:
        steps.append(("Review the rejects", "rejects", "export", file, "-o", "rejects.csv"))
    if summary.other:
        steps.append(("See what is of no kind", "rejects", "export", file, "--kind", OTHER, "-o", "other.csv"))
    if summary.stale and not (run.options.selection.refresh or run.waiting):
        fillable, unfilled = _fillable(summary, run)
        if fillable:
            steps.append((f"Ask {counted(fillable, 'row')} only for new and changed fields", "run", file, "--fill"))
        if unfilled:
            label = f"Try again on {counted(unfilled, 'unfilled row')}"
            steps.append((label, "run", file, "--fill", "--retry-rejected"))
        steps.append((f"Redo {counted(summary.stale, 'stale row')}", "run", file, "--refresh"))
    ids = [word for id in run.options.selection.ids for word in ("--id", id)]
    if ids and not (summary.requests or summary.accepted or summary.exit_code or run.waiting):
        steps.append(("Send it again", "run", file, *ids, "--refresh", "--retry-rejected"))
    return steps


def _fillable(summary: Summary, run: Run) -> tuple[int, int]:
    """Return `count_fillable` for all the pipeline's tables."""

    def count(brief: Brief, store: Store) -> tuple[int, int]:
        return count_fillable(Versions(store, brief))

    stages = (stage for stage in run.stage.with_later_ones if stage.store.has_a_table)
    found = [_read(summary, stage.pipeline, partial(count, stage.brief)) or (0, 0) for stage in stages]
    return sum(counts[0] for counts in found), sum(counts[1] for counts in found)


def _read(summary: Summary, pipeline: Pipeline, query: Callable[[Store], _Found]) -> _Found | None:
    """Return what a query finds, or None if the database fails. The summary is printed all the same."""
    if summary.stop_reason != StopReason.DATABASE:
        with suppress(ExtractError), open_store(pipeline, "read") as store:
            return query(store)
    return None


def _counts(summary: Summary, run: Run) -> str:
    outcomes = ("accepted", "rejected", "unchanged", "skipped", "pending")
    counts = [f"{number:,} {name}" for name in outcomes if (number := getattr(summary, name))]
    carried = f" and carried {summary.carried:,} from earlier runs" if summary.carried else ""
    ignored = {"file": summary.ignored_files, "attachment": summary.ignored_attachments}
    left_out = " and ".join(counted(number, noun) for noun, number in ignored.items() if number)
    read = f"Read {counted(summary.read, 'record')}{carried}" + (f": {', '.join(counts)}." if counts else ".")
    reused = f" {summary.reused:,} reused the answer to the same text." * bool(summary.reused)
    replaced = f" {summary.replaced:,} replaced the row of an earlier text." * bool(summary.replaced)
    unfilled = f" {summary.unfilled:,} could not be filled." * bool(summary.unfilled)
    if run.pipeline.many or run.pipeline.kinds:
        made = _rows_and_rejects(summary.tables.get(run.pipeline.table, {}))
        read += f" That gave {made}." * bool(made)
        replaced = f" Replaced or removed {counted(summary.replaced, 'earlier row')}." * bool(summary.replaced)
        unfilled = f" {counted(summary.unfilled, 'row')} could not be filled." * bool(summary.unfilled)
    unmatched = f" The table has {counted(summary.unmatched, 'row')} with no match." * bool(summary.unmatched)
    return read + reused + replaced + unfilled + unmatched + f" Left out {left_out}." * bool(left_out)


def _rows_and_rejects(rows: dict[str, int]) -> str:
    nouns = {"accepted": "row", "rejected": "reject"}
    return " and ".join(counted(rows[key], noun) for key, noun in nouns.items() if rows.get(key))


def _of_kinds(summary: Summary) -> list[str]:
    made = {table: _rows_and_rejects(rows) for table, rows in summary.tables.items()}
    made[OTHER] = counted(summary.other, "document") * bool(summary.other)
    return [f"  {table}: {what}" for table, what in made.items() if what]


def _missing(summary: Summary, run: Run) -> str:
    if not summary.missing or run.intake.missing_trouble:
        return ""
    verbs = {"mark": ("Marked", "Would mark"), "delete": ("Deleted", "Would delete")}[run.pipeline.source.on_missing]
    return f" {verbs[run.options.dry_run]} {counted(summary.missing, 'record')} that left the source."


def _spending(summary: Summary) -> str:
    if not summary.requests:
        return "No request was sent."
    cached = f" ({summary.cached_tokens:,} cached)" if summary.cached_tokens else ""
    reasoning = f" ({summary.reasoning_tokens:,} reasoning)" if summary.reasoning_tokens else ""
    return (
        f"{counted(summary.requests, 'request')} in {summary.mode} mode, {summary.seconds:,.0f} s, "
        f"{summary.input_tokens:,} tokens in{cached} and {summary.output_tokens:,} out{reasoning}, "
        f"cost {console.cost(summary.cost_usd, summary.models)}."
    )


def _dry_run(summary: Summary, run: Run) -> str:
    expected = summary.estimate or {}
    cost = console.cost(expected["cost_usd"], summary.models)
    parts = f", the long ones in {counted(expected['parts'], 'part')}" if expected["parts"] else ""
    more = "re-asks, look-ups and fallbacks" if len(summary.models) > 1 else "re-asks and look-ups"
    images = f"That counts {counted(expected['images'], 'image')} and a test image, and assumes that the model sees.\n"
    warning = f"{summary.message}\n" if summary.message else ""
    if any(table.match for table in run.pipeline.tables):
        more = f"the matches of new records, {more}"
    if run.pipeline.kinds:
        more = f"each document after a record's first, {more}"
    return (
        f"{_counts(summary, run)}{_missing(summary, run)}\n"
        f"Would send {counted(expected['records'], 'record')}{parts}: about {expected['input_tokens']:,} tokens in "
        f"and {expected['output_tokens']:,} out, cost {cost}. Long lists, {more} add to that.\n"
        f"{images * bool(expected['images'])}{warning}This was a dry run: nothing was sent or stored."
    )
