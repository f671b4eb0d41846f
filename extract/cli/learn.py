"""`extract learn`."""

import os
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from extract.cli import options
from extract.cli.console import prints_to_stderr, say
from extract.errors import ConfigError, missing_extra
from extract.text import dump_json


@click.command()
@options.pipeline
@click.option(
    "-o", "--output", metavar="FILE", required=True, type=options.FILE, help="The model's file, such as leads.model."
)
@click.option(
    "--gold", metavar="FILE", type=options.FILE, help="Also learn from these labels. They are enough by themselves."
)
@click.option(
    "--target",
    type=float,
    default=0.95,
    show_default=True,
    metavar="X",
    help="The share of the records that it takes which must agree wholly with its teacher.",
)
@options.as_json
@options.database
def learn(
    pipeline_file: str, output: Path, gold: Path | None, target: float, as_json: bool, database: str | None
) -> None:
    """Train a small model on the pipeline's rows, so that later runs need fewer requests.

    It runs on a CPU, and sends no record anywhere. The file contains words from the records.
    """
    from extract.backends.learned import is_installed
    from extract.cli.overwriting import check_output
    from extract.config.pipeline import Pipeline

    if not 0 < target < 1:
        raise ConfigError(f"--target is {target:g}. Give a share above 0 and below 1, such as 0.95.")
    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(output, pipeline, pipeline_file)
    _check_is_a_model(output)
    if not is_installed():
        raise missing_extra("`extract learn`", "learn")
    from extract.cli.learn_summary import describe
    from extract.commands import learn as learning

    with prints_to_stderr():
        learned = learning.learn(pipeline, output, gold, target)
    say(dump_json(asdict(learned)) if as_json else describe(learned, pipeline, pipeline_file))


def _check_is_a_model(output: Path) -> None:
    from extract.backends.learned import MODEL_ENTRY

    if not (os.path.exists(output) and os.path.getsize(output)):
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(output) as archive:
        if MODEL_ENTRY in archive.namelist():
            return
    raise ConfigError(f"{output} is no learned model, and was not overwritten. Delete it, or give -o another name.")
