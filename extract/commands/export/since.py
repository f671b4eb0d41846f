"""`export --since`: which rows have changed after a run, and `FILE.deleted.csv`, which names those that have left.

Runs and all other commands that write hold the table's lock, so they follow one another. Whatever another has
written since a run began, it therefore wrote after that run.
"""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.commands.export.files import FileColumn, write_file
from extract.commands.overwriting import head_of
from extract.errors import ConfigError
from extract.files import Readers, written_whole
from extract.schema.layout import Kind
from extract.store.db import Store, row_changes
from extract.store.rows import WITH_EVERY_ROW, has_every_row_changed, id_sha256, noted_since, run_for_since

log = logging.getLogger("extract")
_DELETED_COLUMNS = (FileColumn("_id", Kind.TEXT), FileColumn("_id_sha256", Kind.TEXT))


@dataclass(frozen=True)
class Changes:
    store: Store
    result_table: sa.Table
    # When the run began. None for a first load.
    since: datetime | None
    # None where every row counts as changed.
    is_changed: sa.ColumnElement[bool] | None

    def among(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """Return the condition for the changed rows, or for all that another table holds for them."""
        if self.is_changed is None:
            return sa.true()
        if table is self.result_table:
            return self.is_changed
        return table.c["_id"].in_(sa.select(self.result_table.c["_id"]).where(self.is_changed))

    def gone_from(self, table: sa.Table) -> list[sa.Select[Any]]:
        """Return queries for the ids that may have had lines in this table and now have none, with any stored hash."""
        rows, noted = self.result_table, row_changes.c
        has_a_row = sa.exists().where(rows.c["_id"] == noted.row_id)
        left = sa.select(noted.row_id, noted.id_sha256).where(noted_since(self.store, self.since), ~has_a_row)
        queries = [left.order_by(noted.id_sha256)]
        if table is not rows:
            has_lines = sa.exists().where(table.c["_id"] == rows.c["_id"])
            emptied = sa.select(rows.c["_id"], sa.null()).where(self.among(rows), ~has_lines)
            queries.append(emptied.order_by(rows.c["_id"]))
        return queries


def changes_since(store: Store, result_table: sa.Table, mark: str, *, has_other_columns: bool) -> Changes:
    """Return the changes since a mark, which is empty for a first load. With `has_other_columns`, all rows count."""
    if not mark:
        return Changes(store, result_table, None, None)
    run, row = run_for_since(store, mark), result_table.c
    if has_other_columns or mark.endswith(WITH_EVERY_ROW) or has_every_row_changed(store, run.started_at):
        log.info("The schema or the table's columns have changed since that run, so this is every row.")
        return Changes(store, result_table, run.started_at, None)
    is_later = row["_updated_at"] >= run.started_at
    if run.ended_at:
        is_written = is_later & (row["_run_id"] != run.run_id)
    else:
        log.warning("The run %s is going on or was killed, so its own rows are included.", run.run_id)
        is_written = is_later | (row["_run_id"] == run.run_id)
    is_noted = sa.exists().where(noted_since(store, run.started_at), row_changes.c.row_id == row["_id"])
    return Changes(store, result_table, run.started_at, is_written | is_noted.correlate(result_table))


def deleted_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.deleted.csv")


def check_name_is_free(target: Path) -> None:
    """Raise if some other file has the name of the list of deleted rows, since a loader would take it for that."""
    if os.path.lexists(path := deleted_file(target)) and not _is_ours(path):
        raise ConfigError(
            f"--since lists the rows that have left in {path}, and another file has that name. "
            "Move it away, or give -o another name."
        )


def write_deleted(target: Path, pages: Iterable[Sequence[Sequence[Any]]], readers: Readers) -> int:
    """Write the ids, each of which comes with its hash if that is stored, and return how many there were.

    With none, the list of an earlier export is removed, since it could name a row that is back.
    """
    path, rest = deleted_file(target), filter(None, pages)
    if (first := next(rest, None)) is None:
        if _is_ours(path):
            path.unlink()
        return 0

    lines = ([(id, id_hash or id_sha256(id)) for id, id_hash in page] for page in chain([first], rest))
    # Whoever loads the one file needs the other.
    with written_whole(path, Readers.of_file(target) if target.exists() else readers) as draft:
        return write_file(lines, _DELETED_COLUMNS, draft, fixed_places=False)


def _is_ours(path: Path) -> bool:
    return head_of(path).startswith(b"_id,_id_sha256\n")
