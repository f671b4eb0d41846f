"""`extract report`."""

from pathlib import Path

from extract.cli import console
from extract.cli.console import say
from extract.commands.overwriting import check_is_no_other_document, check_output
from extract.commands.report.page import write_report
from extract.config.pipeline import Pipeline
from extract.text import counted


def report(pipeline_file: str, output: str, database: str | None) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(Path(output), pipeline, pipeline_file)
    check_is_no_other_document(Path(output))
    status = write_report(pipeline, Path(output), console.dollars)
    if status.runs:
        rejects = counted(sum(status.rejects.values()), "open reject")
        say(f"Wrote {output}: `{status.table}` has {counted(status.rows, 'row')} and {rejects}.")
    else:
        say(f"Wrote {output}, but {console.place(pipeline.database)} holds no run of `{status.table}` yet.")
        say(f"Start with: {console.command('run', pipeline_file)}")
