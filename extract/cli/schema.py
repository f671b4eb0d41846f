"""`extract schema new`, `check` and `rename`."""

import logging
from pathlib import Path

import click

from extract.cli import formatting, options
from extract.cli.console import UnsortedGroup, say, stopping_on_signals
from extract.errors import ConfigError, ExtractError
from extract.text import counted

log = logging.getLogger("extract")


@click.group(cls=UnsortedGroup)
def schema() -> None:
    """Start a schema, check one, or rename a field."""


@schema.command()
@click.argument("name")
@click.option("--describe", metavar="TEXT", help="Let the model draft the fields from a description or pasted code.")
@click.option("--model", metavar="NAME", help="The model of the pipeline, and of --describe.")
@click.option("--base-url", metavar="URL", help="The endpoint of that model.")
def new(name: str, describe: str | None, model: str | None, base_url: str | None) -> None:
    """Write schemas/NAME.py and pipelines/NAME.toml. No file is overwritten."""
    from extract.commands.scaffold.project import Scaffold, chosen_model, drafted, starter

    scaffold = Scaffold(name, chosen_model(model, base_url))
    if describe is None:
        scaffold.write(starter())
    elif not describe.strip():
        raise ConfigError('--describe is empty. Say what to extract, such as "vendor, date and total of a receipt".')
    elif scaffold.model.is_local and not model:
        raise ConfigError("--describe needs a capable model. Give --model and --base-url, or set OPENAI_API_KEY.")
    else:
        with stopping_on_signals() as stop_signal:
            scaffold.write(drafted(describe, scaffold.model, stop_signal))
    schema_file, pipeline_file = str(scaffold.schema_file), str(scaffold.pipeline_file)
    say(f"  created  {schema_file}\n  created  {pipeline_file}, for the model {scaffold.model.name}\n\nNext:")
    needs_examples = (
        f"Write four or more worked examples, and set `examples` in {pipeline_file}.\n"
        "     This model is small, and often finds nothing without them."
    )
    steps = [
        f"{'Read the drafted' if describe else 'Write your'} fields in {schema_file}.",
        f"Point `path` in {pipeline_file} at your records.",
        *[needs_examples] * scaffold.model.is_local,
        formatting.command("schema", "check", schema_file),
        formatting.command("try", pipeline_file),
        formatting.command("run", pipeline_file),
    ]
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")


@schema.command()
@click.argument("file", metavar="SCHEMA_FILE", type=options.ANY_PATH)
@options.database
def check(file: str, database: str | None) -> None:
    """Show a schema's tables, its prompt and the limits of strict mode. Needs no model.

    Given a pipeline file, it includes that file's table name, instructions and examples, and lists the
    stored rows that would not pass validation today. It changes nothing.
    """
    from extract.cli.failing_rows import failing_rows
    from extract.cli.schema_outline import outline
    from extract.config.pipeline import Pipeline
    from extract.schema.asking import Brief
    from extract.schema.loaders import load_schema
    from extract.store.db import NeverRun

    if Path(file).suffix.lower() == ".toml":
        pipeline = Pipeline.load(file, database=database)
        brief = Brief.load(pipeline)
        say(outline(brief, pipeline.table, pipeline.source.keep))
        try:
            say(failing_rows(pipeline, brief, file))
        except NeverRun:
            pass
        except ExtractError as error:
            # The schema itself is fine, and is often checked where the database is out of reach.
            log.warning("The stored rows were not checked. %s", error)
        return
    if database:
        raise ConfigError("--database goes with a pipeline file. Give that file, or leave the flag out.")
    loaded = load_schema(file)
    loaded.layout.check_names(())
    say(outline(Brief(loaded), "<table>", ()))


@schema.command()
@options.pipeline
@click.argument("old")
@click.argument("new")
@options.database
def rename(pipeline_file: str, old: str, new: str, database: str | None) -> None:
    """Move a field's stored values to its new name. Sends nothing.

    Rename the field in the schema file first. Name a nested field with dots, as in lines.qty.
    """
    from extract.commands.rename import rename_field
    from extract.config.pipeline import Pipeline

    renamed = rename_field(Pipeline.load(pipeline_file, database=database), old, new)
    if renamed is None:
        say(f"{old} has been renamed to {new} already.")
        return
    if renamed.counts:
        rows, corrections, rejects = map(counted, renamed.counts, ("row", "correction", "reject"))
        say(f"Renamed {old} to {new} in {rows}, {corrections} and {rejects}, with no request.")
    else:
        say(f"Finished the rename that was cut short. {old} is now {new}.")
    if renamed.stale:
        say(f"Stale from other changes: {counted(renamed.stale, 'row')}. If another field was renamed, do that next.")
        fill = formatting.command("run", pipeline_file, "--fill")
        say(f"Ask only for new and changed fields: {fill}")
    if renamed.failed_rebuild:
        raise renamed.failed_rebuild
