"""One export, from the choice of a table to the finished file."""

import json
import logging
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.commands.export import rows
from extract.commands.export.files import ENDINGS, plain_columns, write_file
from extract.commands.export.gold import export_gold
from extract.commands.export.nesting import DoesNotFit, Nesting, todays_tables
from extract.commands.export.other import write_other
from extract.commands.export.rows import Changes, deleted_file, flat_rows, nested_rows
from extract.commands.overwriting import check_is_no_other_table, check_output
from extract.config.pipeline import OTHER, Pipeline
from extract.console import prints_to_stderr, say
from extract.errors import ConfigError, did_you_mean
from extract.files import written_whole
from extract.schema.loaders import load_schema
from extract.schema.validation import Schema
from extract.store.db import Store, open_store, readers_of
from extract.store.queries import masked_evidence
from extract.store.rows import WITH_EVERY_ROW, evidence_name, next_mark, stored_tables
from extract.store.schemas import shape_of, stored_shape
from extract.text import counted

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Exported:
    """The object that `extract export --json` prints."""

    table: str
    rows: int
    # How many ids `FILE.deleted.csv` has.
    deleted: int
    # What to give as `since`, to get all that this export lacks.
    next_since: str
    other_tables: list[str]


def export(
    pipeline_file: str, output: str, kind: str | None, table: str | None, since: str | None, **flags: Any
) -> None:
    pipeline, target = Pipeline.load(pipeline_file, database=flags["database"]), Path(output)
    is_other = bool(kind and not pipeline.kind(kind).schema_file)
    pipeline = pipeline.kind(OTHER) if is_other else pipeline.one_table(kind)
    if is_other and (table or since is not None or flags["nested"] or flags["gold"]):
        raise ConfigError(
            f"`{OTHER}` has no table, and is written whole. Leave out --table, --nested, --gold and --since."
        )
    since = since and since.strip()
    check_output(target, pipeline, pipeline_file)
    check_is_no_other_table(target, gold=flags["gold"])
    if flags["gold"]:
        export_gold(pipeline, output, pipeline_file, since)
        return
    if since is not None and target.name:
        check_output(deleted_file(target), pipeline, pipeline_file)
    if target.suffix.lower() not in ENDINGS:
        raise ConfigError(f"Cannot tell the format of {target}. End its name with one of: {', '.join(ENDINGS)}.")
    with prints_to_stderr():
        if is_other:
            exported = Exported(OTHER, write_other(pipeline, target), 0, "", [])
        else:
            exported = _write_table(pipeline, target, table, nested=flags["nested"], since=since)
    if flags["as_json"]:
        say(json.dumps(asdict(exported)))
        return
    say(f"Wrote {counted(exported.rows, 'document' if is_other else 'row')} of `{exported.table}` to {output}.")
    if exported.deleted:
        say(f"Wrote {counted(exported.deleted, 'id')} to delete to {deleted_file(target)}.")
    if exported.other_tables and not table:
        whose = "kind" if pipeline.is_a_kind else "pipeline"
        say(f"--table exports the {whose}'s other tables: {', '.join(exported.other_tables)}.")
    if since is not None and exported.next_since:
        say(f"Next time, give --since {exported.next_since}")


def _write_table(pipeline: Pipeline, target: Path, name: str | None, *, nested: bool, since: str | None) -> Exported:
    """Write the result table to a file, or the child or evidence table of this `name`. An empty `since` means all."""
    with open_store(pipeline, "read") as store:
        next_since = next_mark(store)
        tables = {table.name: table for table in stored_tables(store)}
        table = _chosen(tables, name or pipeline.table, pipeline)
        children: list[sa.Table] = []
        if schema := load_schema(pipeline.schema_file) if nested else None:
            layout = schema.layout.matching(pipeline.match, schema.shape)
            table, children = todays_tables(layout, pipeline.source.keep, table, tables)
            tables[table.name] = table
        # `--nested` follows the schema file, whose edits the database hears of only from the next run.
        stored = stored_shape(store)
        is_ahead = bool(schema and stored and stored != shape_of(schema.layout, pipeline.source.keep))
        if is_ahead and next_since:
            next_since += WITH_EVERY_ROW
        changes = None
        if since is not None:
            result_table = _chosen(tables, pipeline.table, pipeline)
            changes = rows.changes_since(store, result_table, since, has_other_columns=is_ahead)
            rows.check_name_is_free(target)
        with written_whole(target, readers := readers_of(store)) as draft:
            if schema:
                written = _write_nested(store, schema, table, children, changes, draft)
            else:
                masked = masked_evidence(store) if table.name == evidence_name(store) else set()
                with closing(flat_rows(store, table, changes)) as pages:
                    # A line of the evidence table starts with its id and its field.
                    shown = ([line for line in page if line[:2] not in masked] for page in pages) if masked else pages
                    written = write_file(shown, plain_columns(table.c), draft, fixed_places=since is not None)
            # Before the file appears, since a loader may be waiting for that.
            with closing(rows.deleted_ids(store, table, changes)) as pages:
                deleted = rows.write_deleted(target, pages, readers)
    others = [name for name in tables if name not in {table.name, *(child.name for child in children)}]
    return Exported(table.name, written, deleted, next_since, others)


def _chosen(tables: dict[str, sa.Table], name: str, pipeline: Pipeline) -> sa.Table:
    result_table, whose = pipeline.table, f"The kind `{pipeline.table}`" if pipeline.is_a_kind else "This pipeline"
    if name in tables:
        return tables[name]
    if name == result_table or not tables:
        raise ConfigError(f"The table `{result_table}` is missing. `extract run` rebuilds it from the stored answers.")
    nearest = did_you_mean(f"{result_table}__{name.rpartition('__')[2]}", tables)
    raise ConfigError(f"{whose} has no table `{name}`. It has: {', '.join(tables)}.{nearest}")


def _write_nested(
    store: Store, schema: Schema, table: sa.Table, children: list[sa.Table], changes: Changes | None, draft: Path
) -> int:
    # The other formats hold JSON as it is.
    types_json = draft.suffix.lower() == ".parquet"
    nesting = Nesting(schema, table, children, types_json=types_json)
    while True:
        try:
            with closing(nested_rows(store, table, children, changes)) as pages:
                return write_file(nesting.converted(pages), nesting.columns(), draft, fixed_places=True)
        except DoesNotFit as error:
            name, column = key = error.args[0]
            log.warning("`%s` of `%s` is written as JSON text, since a value lacks the schema's type.", column, name)
            del nesting.typed[key]
