"""`extract run`."""

import atexit
import gc
import json
from dataclasses import replace
from typing import Any

import click

from extract.cli import formatting, options
from extract.cli.console import complain, prints_to_stderr, say, stopping_on_signals
from extract.errors import ExtractError
from extract.logged_warnings import warnings_so_far
from extract.wording import Caller


@click.command()
@options.pipeline
@options.as_json
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Send at most N records.")
@click.option("--dry-run", is_flag=True, help="Count and estimate; send and store nothing.")
@click.option(
    "--refresh", is_flag=True, help="Read every file anew, and redo stale rows; with --id, those rows, stale or not."
)
@click.option(
    "--fill", is_flag=True, help="Ask stale rows only for new and changed fields, and keep their other values."
)
@click.option("--retry-rejected", is_flag=True, help="Also send open rejects again.")
@click.option("--allow-missing", is_flag=True, help="Carry out `on_missing` even if over half of the records are gone.")
@click.option(
    "--id", "ids", multiple=True, metavar="ID", type=options.record_id, help="Work only on this record. Repeatable."
)
@options.source
@options.model
@options.base_url
@options.database
@click.option(
    "--batch", is_flag=True, help="Use the provider's batch API: collect what has ended, submit the rest, exit."
)
@click.option(
    "--ray", metavar="ADDRESS|local", help="Run validators, look-ups and the embedded model on a Ray cluster."
)
def run(pipeline_file: str, as_json: bool, **flags: Any) -> None:
    """Extract the records that are new or changed."""
    overrides = {key: flags.pop(key) for key in ("input", "model", "base_url", "database")}
    # Nearly all that a record allocates is freed without the collector, whose default is to run every few records.
    gc.set_threshold(20_000)
    # Nor need it go through every module's objects when the process ends.
    atexit.register(gc.freeze)
    with stopping_on_signals() as stop_signal:
        from extract.cli.run_summary import describe
        from extract.config.pipeline import Pipeline
        from extract.runner.options import RunFlags, options_from
        from extract.runner.run import Run
        from extract.runner.summary import Summary

        caller = Caller(command_line=lambda *words: formatting.command(*words, pipeline_file))
        try:
            with prints_to_stderr(), caller.addressed():
                asked = options_from(RunFlags(**flags))  # type: ignore[typeddict-item]
                job = Run(Pipeline.load(pipeline_file, **overrides), asked, stop_signal)
                summary = replace(job.execute(), warnings=warnings_so_far())
        except ExtractError as error:
            if as_json:
                refusal = Summary(stop_reason=error.stop_reason.value, message=str(error), warnings=warnings_so_far())
                say(json.dumps(refusal.as_dict()))
            raise
    say(json.dumps(summary.as_dict()) if as_json else describe(summary, job, pipeline_file))
    if summary.exit_code:
        complain(summary.message or summary.stop_reason)
    raise click.exceptions.Exit(summary.exit_code)
