"""Keeping a command's output file off the files that its pipeline depends on."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from extract.config.pipeline import Pipeline, SourceSettings
from extract.errors import ConfigError, InputError
from extract.files import is_same_file
from extract.review.sheet.columns import KEY
from extract.review.sheet.lines import ReturnedFile
from extract.schema.loaders import split_reference
from extract.sources.folders import is_input
from extract.sources.reading import formats
from extract.store.inputs import was_input

_SQLITE_HEADER = b"SQLite format 3\0"
# Beside `_id`, a result table, a child table, the evidence table and the list of `other` each have one of these.
_OF_AN_EXPORT = ("_run_id", "_position", "starts_at", "_pages")
_LONGEST_LINE = 100_000_000


def check_output(target: Path, pipeline: Pipeline, pipeline_file: str) -> None:
    """Raise if the pipeline needs this file.

    Call it before the database is opened, since closing a file drops the locks that SQLite holds on it.
    """
    # As a path, a URL has lost one of its slashes.
    if re.match(r"\w{2,}:/", str(target)) and not target.parent.exists():
        raise ConfigError("-o takes a local file, and not a URL. Write the file here, and then upload it.")
    pipeline = pipeline.root
    what = "the pipeline file" if is_same_file(target, Path(pipeline_file)) else next(_uses_of(target, pipeline), None)
    # By its content, so that no spelling of `database` or `source.url` can hide it.
    if head_of(target).startswith(_SQLITE_HEADER):
        what = "a SQLite database"
    elif is_input(pipeline.source, target) and not _is_for_a_report(target):
        what = "this pipeline's input" if os.path.exists(target) else "where the next run would read it as input"
    elif not what and was_input(pipeline, target) and not _is_for_a_report(target):
        what = "a file that a run has read as input"
    if what:
        raise ConfigError(f"{target} is {what}, and was not written. Give -o a file somewhere else.")


def _uses_of(target: Path, pipeline: Pipeline) -> Iterator[str]:
    """Yield what the file is to each of the pipeline's tables."""
    for own in pipeline.tables:
        for name, file in {"schema": split_reference(own.schema_file)[0], "examples": own.examples}.items():
            if file and is_same_file(target, Path(file)):
                yield f"the {name} of `{own.table}`" if own.is_a_kind else f"this pipeline's {name}"
        for field, master in own.match.items():
            if is_input(SourceSettings.model_construct(path=master.path), target):
                yield f"read as the master table of [match.{field}]"


def check_is_no_other_table(target: Path, *, gold: bool) -> None:
    """Raise if this file holds a reviewer's decisions, or a table that is no export, such as a refused input."""
    with suppress(InputError):
        is_csv = target.suffix.lower() == ".csv" and target.is_file()
        if is_csv and any(line.action for line in ReturnedFile(target).lines()):
            raise ConfigError(f"{target} holds a reviewer's decisions, and was not written. Give -o another name.")
    names = _column_names(target) if target.is_file() else set()
    is_an_export = "_id" in names and not names.isdisjoint(_OF_AN_EXPORT)
    if names and not (is_an_export or KEY in names or (gold and "gold" in names)):
        raise _not_ours(target, "an export")


def check_is_no_other_document(target: Path) -> None:
    """Raise if this file holds a document that is no report."""
    head, ending = head_of(target), target.suffix.lower()
    has_content = b"<" in head if formats.DOCUMENTS.get(ending) == formats.HTML else bool(head)
    if ending in formats.ENDINGS and has_content and not formats.is_own_report(head):
        raise _not_ours(target, "a report")


def _not_ours(target: Path, what: str) -> ConfigError:
    return ConfigError(
        f"{target} holds something other than {what}, and was not written. Give -o another name, or remove that file."
    )


def _column_names(table: Path) -> set[str]:
    """Return a file's column names, or none if it holds no table. It is read loosely, since it may be broken."""
    import polars as pl

    with suppress(OSError, ValueError, RecursionError, pl.exceptions.PolarsError), table.open("rb") as file:
        if table.suffix.lower() == ".parquet":
            return set(pl.read_parquet_schema(file))
        lines = (line for line in iter(partial(file.readline, _LONGEST_LINE), b"") if line.strip())
        first = next(lines, b"")
        if table.suffix.lower() == ".jsonl":
            # The line may be cut short, or be the one that a run has refused.
            return {key.decode() for key in re.findall(rb'"(\w+)"\s*:', first)} | ({""} if b"{" in first else set())
        if table.suffix.lower() == ".csv" and (next(lines, None) or b"\r" in first.strip()):
            return set(re.split(r"\W+", first.decode(errors="replace")))
    return set()


def _is_for_a_report(target: Path) -> bool:
    """Whether this is a report or may become one. A run skips a report, so it may be put among the input."""
    is_a_page = formats.DOCUMENTS.get(target.suffix.lower()) == formats.HTML
    return is_a_page and (not os.path.exists(target) or formats.is_own_report(head_of(target)))


def head_of(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(formats.HEAD_BYTES)
    return b""
