"""What a row held before a changed text replaced it."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from extract.records import Row, dotted
from extract.store.db import WITHDRAWN, Store, ledger, now, replaced
from extract.store.rows.results import ResultTables
from extract.text import dump_json


def keep_earlier_values(store: Store, results: ResultTables, rows: Sequence[Row], run_id: str) -> None:
    """Keep what these rows hold, before they are stored anew. It is read from the columns, so a mask stays."""
    if not (texts := {row.id: row.input.hash for row in rows if row.is_stored}):
        return
    made_from = sa.select(ledger.c.row_id, ledger.c.row_hash).where(store.ours(ledger), ledger.c.row_id.in_(texts))
    if ids := [id for id, row_hash in store.db.execute(made_from) if row_hash not in (texts[id], WITHDRAWN)]:
        keep_values(store, results, ids, run_id)


def keep_values(store: Store, results: ResultTables, ids: Sequence[str], run_id: str) -> None:
    """Store what these rows hold now."""
    shared = {"table_name": store.table, "run_id": run_id, "at": now()}
    lines = [
        {**shared, "row_id": id, "earlier_values": dump_json({dotted(path): _as_json(row[path]) for path in row})}
        for id, row in results.values_of(ids).items()
    ]
    store.add(replaced, lines)


def count_replaced(store: Store, run_id: str) -> int:
    return store.count(replaced, replaced.c.run_id == run_id)


def _as_json(value: Any) -> Any:
    return value if value is None or isinstance(value, str | int | float | Decimal | dict | list) else str(value)
