"""`export --since`: which rows have changed or left after a run.

Runs, imports and renames hold the table's lock, so they follow one another. Whatever another of them has written since
a run began, it therefore wrote after that run.
"""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from extract.store.db import Store, renames, row_changes
from extract.store.rows import WITH_EVERY_ROW, has_every_row_changed, noted_since, run_for_since

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Changes:
    store: Store
    result_table: sa.Table
    # When the run began. None for a first load.
    since: datetime | None
    # None where every row counts as changed.
    is_changed: sa.ColumnElement[bool] | None

    def among(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """Picks the changed rows, or all that a child table or the evidence table holds for them."""
        if self.is_changed is None:
            return sa.true()
        if table is self.result_table:
            return self.is_changed
        return table.c["_id"].in_(sa.select(self.result_table.c["_id"]).where(self.is_changed))

    def gone_from(self, table: sa.Table) -> list[sa.Select[Any]]:
        """Queries for the ids that may have had lines in this table and now have none, each with any stored hash."""
        rows, noted = self.result_table, row_changes.c
        has_a_row = sa.exists().where(rows.c["_id"] == noted.record_id)
        left = sa.select(noted.record_id, noted.id_sha256).where(noted_since(self.store, self.since), ~has_a_row)
        queries = [left.order_by(noted.id_sha256)]
        if table is not rows:
            has_lines = sa.exists().where(table.c["_id"] == rows.c["_id"])
            emptied = sa.select(rows.c["_id"], sa.null()).where(self.among(rows), ~has_lines)
            queries.append(emptied.order_by(rows.c["_id"]))
        return queries


def changes_since(store: Store, result_table: sa.Table, mark: str, *, has_other_columns: bool) -> Changes:
    """`mark` is empty for a first load. With `has_other_columns`, no row of an earlier file is like this one's."""
    if not mark:
        return Changes(store, result_table, None, None)
    run, row = run_for_since(store, mark), result_table.c
    if (
        has_other_columns
        or mark.endswith(WITH_EVERY_ROW)
        or has_every_row_changed(store, run.started_at)
        # Release 2.0 noted a rename only here.
        or store.count(renames, renames.c.made_at >= run.started_at)
    ):
        log.info("The schema or the table's columns have changed since that run, so this is every row.")
        return Changes(store, result_table, run.started_at, None)
    is_later = row["_updated_at"] >= run.started_at
    if run.ended_at:
        is_written = is_later & (row["_run_id"] != run.run_id)
    else:
        log.warning("The run %s is going on or was killed, so its own rows are included.", run.run_id)
        is_written = is_later | (row["_run_id"] == run.run_id)
    is_noted = sa.exists().where(noted_since(store, run.started_at), row_changes.c.record_id == row["_id"])
    return Changes(store, result_table, run.started_at, is_written | is_noted.correlate(result_table))
