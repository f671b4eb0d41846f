"""`extract schema new` and `extract schema check`."""

from pathlib import Path

import click

from extract.cli import formatting
from extract.cli.console import Commands, say, stopping_on_signals
from extract.errors import ConfigError


@click.group(cls=Commands)
def schema() -> None:
    """Start a schema, or check one."""


@schema.command()
@click.argument("name")
@click.option("--describe", metavar="TEXT", help="Let the model draft the fields from a description or pasted code.")
@click.option("--model", metavar="NAME", help="The model of the pipeline, and of --describe.")
@click.option("--base-url", metavar="URL", help="The endpoint of that model.")
def new(name: str, describe: str | None, model: str | None, base_url: str | None) -> None:
    """Write schemas/NAME.py and pipelines/NAME.toml. No file is overwritten."""
    from extract.scaffold.project import Scaffold, chosen_model, drafted, starter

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
    say(f"  1. {'Read the drafted' if describe else 'Write your'} fields in {schema_file}.")
    say(f"  2. Point `path` in {pipeline_file} at your records.")
    say(f"  3. {formatting.command('schema', 'check', schema_file)}")
    say(f"  4. {formatting.command('try', pipeline_file)}")
    say(f"  5. {formatting.command('run', pipeline_file)}")


@schema.command()
@click.argument("file", metavar="SCHEMA_FILE")
def check(file: str) -> None:
    """Show a schema's tables, its prompt and the limits of strict mode. Needs no model.

    Given a pipeline file, it includes that file's table name, instructions and examples.
    """
    from extract.cli.schema_outline import outline
    from extract.pipeline import Pipeline
    from extract.schema.load import load_schema
    from extract.schema.task import Task

    if Path(file).suffix.lower() == ".toml":
        pipeline = Pipeline.load(file)
        say(outline(Task.load(pipeline), pipeline.table, pipeline.source.keep))
        return
    loaded = load_schema(file)
    loaded.layout.check_names(())
    say(outline(Task(loaded), "<table>", ()))
