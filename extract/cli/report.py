"""`extract report`."""

from pathlib import Path

import click

from extract.cli import formatting, options
from extract.cli.console import say
from extract.text import counted


@click.command()
@options.pipeline
@click.option("-o", "--output", required=True, metavar="FILE", type=options.ANY_PATH, help="The .html file to write.")
@options.database
def report(pipeline_file: str, output: str, database: str | None) -> None:
    """Write one HTML page on the runs, the rejects and the rows."""
    from extract.cli.overwriting import check_is_no_other_document, check_output
    from extract.commands.report.page import write_report
    from extract.config.pipeline import Pipeline

    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(Path(output), pipeline, pipeline_file)
    check_is_no_other_document(Path(output))
    status = write_report(pipeline, Path(output), formatting.dollars)
    if status.runs:
        rejects = counted(sum(status.rejects.values()), "open reject")
        say(f"Wrote {output}: `{status.table}` has {counted(status.rows, 'row')} and {rejects}.")
    else:
        say(f"Wrote {output}, but {formatting.place(pipeline.database)} holds no run of `{status.table}` yet.")
        say(f"Start with: {formatting.command('run', pipeline_file)}")
