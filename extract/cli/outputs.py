"""`extract export` and `extract report`: the commands that write a file from the database."""

from pathlib import Path

import click

from extract.cli import formatting, options
from extract.cli.console import say
from extract.text import counted


@click.command()
@options.pipeline
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv, .jsonl or .parquet file to write.")
@click.option("--table", metavar="NAME", help="A child table, in place of the result table.")
@options.database
def export(pipeline_file: str, output: str, table: str | None, database: str | None) -> None:
    """Write the rows to a CSV, JSON Lines or Parquet file."""
    from extract.cli.overwriting import check_holds_no_decisions, check_output
    from extract.export import export_table
    from extract.pipeline import Pipeline

    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(Path(output), pipeline, pipeline_file)
    check_holds_no_decisions(Path(output))
    exported = export_table(pipeline, Path(output), table)
    say(f"Wrote {counted(exported.rows, 'row')} of `{exported.table}` to {output}.")
    if exported.other_tables and not table:
        say(f"Lists are in child tables, which --table exports: {', '.join(exported.other_tables)}.")


@click.command()
@options.pipeline
@click.option("-o", "--output", required=True, metavar="FILE", help="The .html file to write.")
@options.database
def report(pipeline_file: str, output: str, database: str | None) -> None:
    """Write one HTML page on the runs, the rejects and the rows."""
    from extract.cli.overwriting import check_output
    from extract.pipeline import Pipeline
    from extract.report.page import write_report

    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(Path(output), pipeline, pipeline_file)
    status = write_report(pipeline, Path(output), formatting.dollars)
    if status.runs:
        rejects = counted(sum(status.rejects.values()), "open reject")
        say(f"Wrote {output}: `{status.table}` has {counted(status.rows, 'row')} and {rejects}.")
    else:
        say(f"Wrote {output}, but {formatting.place(pipeline.database)} holds no run of `{status.table}` yet.")
        say(f"Start with: {formatting.command('run', pipeline_file, database=database)}")
