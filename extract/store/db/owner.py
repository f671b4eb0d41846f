"""Which pipeline file writes a table. Another one's records would overwrite those that have the same ids."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from extract.config.pipeline import WITHOUT_A_TABLE, OverriddenSource, Pipeline
from extract.errors import ConfigError
from extract.files import is_same_file
from extract.store.db.database import Database
from extract.store.db.dialects import dialect_of
from extract.store.db.dialects.base import SqlDialect
from extract.store.db.tables import pipelines


class Owner(NamedTuple):
    # Links are not followed, so that one which is pointed at each new release of a project stays the same file.
    file: str
    # SQLite's file, which tells that a project was copied together with its database.
    database_file: str | None


def check_owner(db: Database, pipeline: Pipeline) -> None:
    """Raise if another pipeline file has made the table, and still writes it."""
    ours, stored = _owner(pipeline), _stored(db, pipeline)
    if not (ours and stored and os.path.isfile(stored.file)) or is_same_file(Path(stored.file), Path(ours.file)):
        return
    if _is_another_pipeline(stored, ours, pipeline):
        raise ConfigError(
            f"The table `{pipeline.table}` belongs to the pipeline {stored.file}, whose rows this one would overwrite. "
            f"Set `table` to another name in {ours.file}. If the pipeline has moved, remove its old file."
        )


def check_inbox(db: Database, pipeline: Pipeline) -> None:
    """Raise if a table is a kind of another inbox than this pipeline's, whose records its rows are cut from."""
    stored = db.execute(sa.select(pipelines.c.inbox).where(pipelines.c.table_name == pipeline.table)).scalar()
    if stored and stored != pipeline.root.table:
        name = stored.removesuffix(WITHOUT_A_TABLE[0])
        fix = (
            f'If that is this pipeline, set table = "{name}" at the top of its file'
            if pipeline.is_a_kind
            else "Turn that on again"
        )
        raise ConfigError(
            f"The table `{pipeline.table}` was made with [kinds], by the pipeline `{name}`. {fix}, "
            "or else give this table another name."
        )


def note_owner(db: Database, pipeline: Pipeline) -> None:
    if (ours := _owner(pipeline)) and ours != _stored(db, pipeline):
        its_row = pipelines.c.table_name == pipeline.table
        db.execute(pipelines.update().where(its_row).values(owner=json.dumps(ours._asdict())))


def _is_another_pipeline(stored: Owner, ours: Owner, pipeline: Pipeline) -> bool:
    was_copied = stored.database_file != ours.database_file
    try:
        other = Pipeline.load(stored.file)
        if was_copied and _file_of(dialect_of(other.database)) != ours.database_file:
            return False
    except ConfigError:
        # Someone may be editing it, or it needs variables that are not set here.
        return not was_copied
    # Two files that differ only in how the same records are asked about, as in their model, are one pipeline.
    return any(
        own.table == pipeline.table and _records_of(own) != _records_of(pipeline) for own in (other, *other.tables)
    )


def _records_of(pipeline: Pipeline) -> tuple[object, ...]:
    source = pipeline.source
    path = source.own_path if isinstance(source, OverriddenSource) else source.path
    files = pipeline.schema_file and os.path.realpath(pipeline.schema_file), path and os.path.realpath(path)
    return files, source.url, source.query, source.id, source.text


def _owner(pipeline: Pipeline) -> Owner | None:
    """Return this pipeline as an owner. A call of `apply` is none: it has no file, and may share a table."""
    return Owner(str(pipeline.file), _file_of(dialect_of(pipeline.database))) if pipeline.file else None


def _file_of(dialect: SqlDialect) -> str | None:
    return os.path.realpath(dialect.url.database or "") if dialect.url.get_backend_name() == "sqlite" else None


def _stored(db: Database, pipeline: Pipeline) -> Owner | None:
    stored = db.execute(sa.select(pipelines.c.owner).where(pipelines.c.table_name == pipeline.table)).scalar()
    return Owner(**json.loads(stored)) if stored else None
