"""Arguments and flags that several commands have."""

from pathlib import Path

import click

from extract.errors import ConfigError
from extract.text import in_utf8, storable

# Of rows or records. The top keeps it within what a database takes for a number.
COUNT = click.IntRange(1, 10**9)
# A shell completes file names for both. The first checks nothing, since it may be a URL or a glob.
ANY_PATH = click.Path(readable=False)
FILE = click.Path(dir_okay=False, path_type=Path)

pipeline = click.argument("pipeline_file", metavar="PIPELINE", type=ANY_PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
database = click.option(
    "--database", metavar="URL", type=ANY_PATH, help="A SQLite path or a URL, in place of the pipeline's."
)
source = click.option(
    "--input", metavar="PATH", type=ANY_PATH, help="A file, folder, glob or URL, in place of the pipeline's source."
)
model = click.option("--model", metavar="NAME", help="A model, in place of the pipeline's and its fallbacks.")
base_url = click.option("--base-url", metavar="URL", help="An endpoint, in place of the pipeline's.")


def at_most_one(given: dict[str, object]) -> None:
    """`given` has the values of flags that exclude each other, by name."""
    if len(names := [name for name, value in given.items() if value]) > 1:
        raise ConfigError(f"{' and '.join(names)} exclude each other. Give one of them.")


def record_id(typed: str) -> str:
    """A click type: an id as the sources store it."""
    return storable(in_utf8(typed))
