"""The few lines that end a run."""

from contextlib import suppress

from extract.cli import formatting
from extract.errors import ExtractError, StopReason
from extract.runner.run import Run
from extract.runner.summary import Summary
from extract.store.db import open_store
from extract.store.rows import sample_rows
from extract.text import counted

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 5


def describe(summary: Summary, run: Run, file: str) -> str:
    """`file` is as the user typed it, for the commands that are suggested."""
    if summary.estimate is not None:
        return _dry_run(summary, run)
    rows = _some_rows(summary, run) if summary.accepted and summary.stop_reason != StopReason.DATABASE else []
    lines = [formatting.table(list(rows[0]), [list(row.values()) for row in rows], widest=32), ""] if rows else []
    lines.append(_counts(summary) + _missing(summary, run))
    # A batch's requests are counted when they are collected.
    if summary.requests or not (run.options.batch and run.sender.waiting):
        lines.append(_spending(summary))
    if (summary.requests or summary.accepted) and len(summary.models) > 1:
        lines.append(formatting.by_model(summary.models, "accepted"))
    if run.sender.waiting:
        lines.append(run.sender.waiting)
    if summary.accepted or summary.unchanged:
        lines.append(f"Rows are in the table `{run.pipeline.table}` of {formatting.place(run.pipeline.database)}.")
    steps = _next_steps(summary, run, file)
    if rows:
        steps.append(("See how a row was made", "show", file, str(rows[0]["_id"])))
    for label, *words in steps or ([] if summary.exit_code else [("See how things stand", "status", file)]):
        lines.append(f"{label}: {formatting.command(*words)}")
    return "\n".join(lines)


def _next_steps(summary: Summary, run: Run, file: str) -> list[tuple[str, ...]]:
    """Each is a label, and then the words of a command."""
    steps: list[tuple[str, ...]] = []
    if run.sender.waiting:
        steps.append(("Collect the results later", "run", file, "--batch"))
    if summary.rejected:
        steps.append(("Review the rejects", "rejects", "export", file, "-o", "rejects.csv"))
    if summary.stale and not (run.options.selection.refresh or run.sender.waiting):
        if run.fillable:
            steps.append((f"Ask {counted(run.fillable, 'row')} only for new and changed fields", "run", file, "--fill"))
        if run.unfilled:
            steps.append(
                (f"Try again on {counted(run.unfilled, 'unfilled row')}", "run", file, "--fill", "--retry-rejected")
            )
        steps.append((f"Redo {counted(summary.stale, 'stale row')}", "run", file, "--refresh"))
    if run.options.selection.ids and not (
        summary.requests or summary.accepted or summary.exit_code or run.sender.waiting
    ):
        ids = [word for id in run.options.selection.ids for word in ("--id", id)]
        steps.append(("Send it again", "run", file, *ids, "--refresh", "--retry-rejected"))
    return steps


def _some_rows(summary: Summary, run: Run) -> list[dict[str, object]]:
    with suppress(ExtractError), open_store(run.pipeline, "read") as store:
        return sample_rows(store, summary.run_id or "", _ROWS_SHOWN, _COLUMNS_SHOWN)
    return []


def _counts(summary: Summary) -> str:
    outcomes = ("accepted", "rejected", "unchanged", "skipped", "pending")
    counts = [f"{number:,} {name}" for name in outcomes if (number := getattr(summary, name))]
    carried = f" and carried {summary.carried:,} from earlier runs" if summary.carried else ""
    ignored = {"file": summary.ignored_files, "attachment": summary.ignored_attachments}
    left_out = " and ".join(counted(number, noun) for noun, number in ignored.items() if number)
    read = f"Read {counted(summary.read, 'record')}{carried}" + (f": {', '.join(counts)}." if counts else ".")
    reused = f" {summary.reused:,} reused the answer to the same text." * bool(summary.reused)
    replaced = f" {summary.replaced:,} replaced the row of an earlier text." * bool(summary.replaced)
    unfilled = f" {summary.unfilled:,} could not be filled." * bool(summary.unfilled)
    return read + reused + replaced + unfilled + f" Left out {left_out}." * bool(left_out)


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
        f"cost {formatting.cost(summary.cost_usd, summary.models)}."
    )


def _dry_run(summary: Summary, run: Run) -> str:
    expected = summary.estimate or {}
    cost = formatting.cost(expected["cost_usd"], summary.models)
    parts = f", the long ones in {counted(expected['parts'], 'part')}" if expected["parts"] else ""
    more = (
        "Long lists, re-asks, look-ups and fallbacks" if len(summary.models) > 1 else "Long lists, re-asks and look-ups"
    )
    warning = f"{summary.message}\n" if summary.message else ""
    return (
        f"{_counts(summary)}{_missing(summary, run)}\n"
        f"Would send {counted(expected['records'], 'record')}{parts}: about {expected['input_tokens']:,} tokens in "
        f"and {expected['output_tokens']:,} out, cost {cost}. {more} add to that.\n"
        f"{warning}This was a dry run: nothing was sent or stored."
    )
