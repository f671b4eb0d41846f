"""Every command with its flags and its help, in the order of `--help`.

A command's work and what it prints are in a module of their own. That is imported only when the command runs, so that
`--help` and completion are quick.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from extract.cli.process import MainGroup, UnsortedGroup
from extract.errors import ConfigError, missing_extra
from extract.stop_signal import stopping_on_signals
from extract.text import in_utf8, storable

# A number of rows or records. The top keeps it within what a database takes for a number.
_COUNT = click.IntRange(1, 10**9)
# A shell completes file names for both. The first checks nothing, since it may be a URL or a glob.
_ANY_PATH = click.Path(readable=False)
_FILE = click.Path(dir_okay=False, path_type=Path)
_SAMPLE_SIZE = 5
_Command = Callable[..., None]


def _as_stored(typed: str) -> str:
    """Return an id as the sources store it. This is a click type."""
    return storable(in_utf8(typed))


def _at_most_one(given: dict[str, object]) -> None:
    """Raise if more than one of these flags, by name, has a value."""
    if len(names := [name for name, value in given.items() if value]) > 1:
        raise ConfigError(f"{' and '.join(names)} exclude each other. Give one of them.")


def _ids(help: str) -> Callable[[_Command], _Command]:
    return click.option("--id", "ids", metavar="ID", multiple=True, type=_as_stored, help=f"{help} Repeatable.")


def _output(help: str, type: click.Path = _FILE) -> Callable[[_Command], _Command]:
    return click.option("-o", "--output", metavar="FILE", required=True, type=type, help=help)


_pipeline = click.argument("pipeline_file", metavar="PIPELINE", type=_ANY_PATH)
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_database = click.option(
    "--database", metavar="URL", type=_ANY_PATH, help="A SQLite path or a URL, in place of the pipeline's."
)
_kind = click.option("--kind", metavar="NAME", help="With [kinds], the kind of document that is meant.")
_input = click.option(
    "--input", metavar="PATH", type=_ANY_PATH, help="A file, folder, glob or URL, in place of the pipeline's source."
)
_model = click.option("--model", metavar="NAME", help="A model, in place of the pipeline's and its fallbacks.")
_base_url = click.option("--base-url", metavar="URL", help="An endpoint, in place of the pipeline's.")


@click.group(cls=MainGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="extract", message="extract %(version)s")
@click.option(
    "--env-file",
    metavar="FILE",
    type=_ANY_PATH,
    help="Read environment variables from this file. Those that are already set win.",
)
def main(env_file: str | None) -> None:
    """Turn raw text records into validated database rows, on any model.

    Start with `extract init`, then `extract run pipelines/leads.toml`.
    """
    if env_file is not None:
        from extract.config.env_file import load_env_file

        load_env_file(env_file)


@main.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a working project with samples. No file is overwritten."""
    from extract.commands.init import init

    init(folder)


@main.command()
@_pipeline
@_json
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
@_ids("Work only on this record.")
@_input
@_model
@_base_url
@_database
@click.option(
    "--batch", is_flag=True, help="Use the provider's batch API: collect what has ended, submit the rest, exit."
)
@click.option(
    "--ray", metavar="ADDRESS|local", help="Run validators, look-ups and the embedded model on a Ray cluster."
)
def run(pipeline_file: str, as_json: bool, **flags: Any) -> None:
    """Extract the records that are new or changed."""
    # A signal that comes during the imports ends the run with a summary too.
    with stopping_on_signals() as stop_signal:
        from extract.cli.run import execute, tell

        ended = execute(pipeline_file, flags, stop_signal, as_json=as_json)
    tell(*ended, pipeline_file, as_json=as_json)


@main.command()
@_pipeline
@_json
@_kind
@_database
def status(**given: Any) -> None:
    """Show rows, open rejects, pending work, open batches and recent runs.

    It counts the rows that fail today's schema. Once a random sample is back, it shows the share that were right.
    """
    from extract.commands.status import status

    status(**given)


@main.command()
@_pipeline
@click.argument("id", type=_as_stored)
@click.option(
    "--original", type=_ANY_PATH, metavar="FILE", help="Write the record's document to this new file, if it is kept."
)
@_kind
@_database
def show(**given: Any) -> None:
    """Tell why a row has its values: text, prompt, attempts, look-ups and corrections."""
    from extract.commands.show import show

    show(**given)


@main.command()
@_pipeline
@_output("A .csv, .jsonl or .parquet file to write.", _ANY_PATH)
@click.option("--table", metavar="NAME", help="A child table or the evidence table, in place of the result table.")
@click.option("--nested", is_flag=True, help="Put each child table's items inside their row, as a list.")
@click.option("--gold", is_flag=True, help="Only what people have checked, as gold labels in a .jsonl file.")
@click.option(
    "--since",
    metavar="RUN_ID",
    type=_as_stored,
    help="Only the rows that changed after this run. Those that left go in FILE.deleted.csv.",
)
@_json
@_kind
@_database
def export(**given: Any) -> None:
    """Write the rows to a CSV, JSON Lines or Parquet file.

    With --json it prints `next_since`. Give that as --since next time, and no change falls between two files.
    `--kind other` writes the documents that are of no kind, with their texts.
    """
    from extract.commands.export.table import export

    _at_most_one({"--gold": given["gold"], "--table": given["table"], "--nested": given["nested"]})
    _at_most_one({"--gold": given["gold"], "--json": given["as_json"]})
    export(**given)


@main.command()
@_pipeline
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=_as_stored)
@_database
def forget(**given: Any) -> None:
    """Erase records from every table, and never extract those ids again.

    Exits 3, and says where, if their text or words remain elsewhere: under another id or pipeline, in a renamed table,
    an example or a learned model. Exits 1 if another program, by reading, keeps their text in a SQLite file.
    """
    from extract.commands.forget import forget

    forget(**given)


@main.group(cls=UnsortedGroup)
def rejects() -> None:
    """Send rejects to a reviewer as a spreadsheet, and take the corrections back."""


@rejects.command("export")
@_pipeline
@_output("An .xlsx or .csv file.")
@_ids("Only this record, which may be a stored row or dismissed.")
@click.option("--doubtful", metavar="N", type=_COUNT, help="The N stored rows most likely to be wrong.")
@click.option("--sample", metavar="N", type=_COUNT, help="N random stored rows, to measure how many are right.")
@_kind
@_database
def rejects_export(**given: Any) -> None:
    """Write the open rejects, each with its problem, its text and the model's last attempt.

    --id, --doubtful or --sample writes other records in their place, with no request.
    With [kinds], one file has all the kinds, unless --kind names one. --kind other lists what is of no kind.
    A file that holds edits which were not imported is never overwritten.
    """
    from extract.commands.rejects import export

    _at_most_one({"--doubtful": given["doubtful"], "--sample": given["sample"], "--id": given["ids"]})
    export(**given)


@rejects.command("import")
@_pipeline
@click.argument("file", type=_FILE)
@click.option("--dry-run", is_flag=True, help="Show what each row would do, and store nothing.")
@click.option("--encoding", metavar="NAME", default="utf-8", help="For a CSV file not saved as UTF-8, such as cp1252.")
@_kind
@_database
def rejects_import(**given: Any) -> None:
    """Store a reviewer's decisions. Exits 3 if some rows are refused; the others still go in."""
    from extract.commands.rejects import import_

    import_(**given)


@main.group(cls=UnsortedGroup)
def schema() -> None:
    """Start a schema, check one, or rename a field."""


@schema.command()
@click.argument("name")
@click.option("--describe", metavar="TEXT", help="Let the model draft the fields from a description or pasted code.")
@click.option("--model", metavar="NAME", help="The model of the pipeline, and of --describe.")
@click.option("--base-url", metavar="URL", help="The endpoint of that model.")
def new(**given: Any) -> None:
    """Write schemas/NAME.py and pipelines/NAME.toml. No file is overwritten."""
    from extract.commands.scaffold.project import new

    new(**given)


@schema.command()
@click.argument("file", metavar="SCHEMA_FILE", type=_ANY_PATH)
@_kind
@_database
def check(**given: Any) -> None:
    """Show a schema's tables, its prompt and the limits of strict mode. Needs no model.

    Given a pipeline file, it includes that file's table name, instructions and examples, and lists the
    stored rows that would not pass validation today. It changes nothing.
    """
    from extract.commands.schema_check import check

    check(**given)


@schema.command()
@_pipeline
@click.argument("old")
@click.argument("new")
@_kind
@_database
def rename(**given: Any) -> None:
    """Move a field's stored values to its new name. Sends nothing.

    Rename the field in the schema file first. Name a nested field with dots, as in lines.qty.
    """
    from extract.commands.rename import rename

    rename(**given)


@main.command()
@_pipeline
@_ids("Print only this record, or this stored document.")
@_kind
@_input
@_database
def text(**given: Any) -> None:
    """Print the text that a model would be sent; send and store nothing.

    Notes go to stderr: which pages would also go as pictures, and what could not be read.
    """
    from extract.commands.text import text

    text(**given)


@main.command("try")
@_pipeline
@click.option("-n", "size", type=click.IntRange(1), metavar="N", help=f"Send N records.  [default: {_SAMPLE_SIZE}]")
@_ids("Send this record, or this document.")
@_kind
@_json
@_input
@_model
@_base_url
@_database
def try_(size: int | None, **given: Any) -> None:
    """Extract a stable sample and print it; store nothing."""
    from extract.commands.evaluate.trial import try_

    _at_most_one({"-n": size, "--id": given["ids"]})
    try_(size=size or _SAMPLE_SIZE, **given)


@main.command("eval")
@_pipeline
@click.option(
    "--gold", required=True, metavar="FILE", type=_ANY_PATH, help="JSON Lines of texts with their right answers."
)
@click.option("--min-f1", type=click.FloatRange(0, 1), metavar="X", help="Exit 3 if the overall F1 is below X.")
@_kind
@_json
@_model
@_base_url
def eval_(**given: Any) -> None:
    """Score a pipeline against gold labels; store nothing."""
    from extract.commands.evaluate.scoring import eval_

    eval_(**given)


@main.command()
@_pipeline
@_output("The model's file, such as leads.model.")
@click.option("--gold", metavar="FILE", type=_FILE, help="Also learn from these labels. They are enough by themselves.")
@click.option(
    "--target",
    type=float,
    default=0.95,
    show_default=True,
    metavar="X",
    help="The share of the records that it takes which must agree wholly with its teacher.",
)
@_json
@_database
def learn(**given: Any) -> None:
    """Train a small model on the pipeline's rows, so that later runs need fewer requests.

    It runs on a CPU, and sends no record anywhere. The file contains words from the records.
    """
    from extract.backends.learned import is_installed

    if not 0 < given["target"] < 1:
        raise ConfigError(f"--target is {given['target']:g}. Give a share above 0 and below 1, such as 0.95.")
    if not is_installed():
        raise missing_extra("`extract learn`", "learn")
    from extract.commands.learn import learn

    learn(**given)


@main.command()
@_pipeline
@_output("The .html file to write.", _ANY_PATH)
@_kind
@_database
def report(**given: Any) -> None:
    """Write one HTML page on the runs, the rejects and the rows."""
    from extract.commands.report.page import report

    report(**given)
