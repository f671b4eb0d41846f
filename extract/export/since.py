"""`export --since`: which rows have changed after a run, and which run to name next time.

Runs, imports and renames hold the table's lock, so they follow one another. Whatever another of them has written since
a run began, it therefore wrote after that run.
"""

import logging
from dataclasses import dataclass

import sqlalchemy as sa

from extract.store.runs import run_for_since
from extract.store.session import Store
from extract.store.tables import renames, runs

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Changes:
    result_table: sa.Table
    is_changed: sa.ColumnElement[bool]

    def among(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """Picks the changed rows, or all that a child table or the evidence table holds for them."""
        if table is self.result_table:
            return self.is_changed
        return table.c["_id"].in_(sa.select(self.result_table.c["_id"]).where(self.is_changed))


def last_ended_run(store: Store) -> str:
    """Its id, or "". Ask before reading the rows: they then hold all that this run and every earlier one wrote."""
    ended = sa.select(runs.c.run_id).where(store.ours(runs), runs.c.ended_at.is_not(None))
    return store.db.execute(ended.order_by(runs.c.started_at.desc()).limit(1)).scalar() or ""


def changes_since(store: Store, result_table: sa.Table, run_id: str) -> Changes | None:
    """None where every row has changed."""
    run, row = run_for_since(store, run_id), result_table.c
    if store.on_missing == "delete":
        log.warning('--since cannot show the rows that `on_missing = "delete"` removes. With "mark", it shows them.')
    if store.count(renames, renames.c.made_at >= run.started_at):
        log.warning("A field was renamed after that run, so this is every row.")
        return None
    is_later = row["_updated_at"] >= run.started_at
    if run.ended_at:
        return Changes(result_table, is_later & (row["_run_id"] != run_id))
    log.warning("The run %s is going on or was killed, so its own rows are included.", run_id)
    return Changes(result_table, is_later | (row["_run_id"] == run_id))
