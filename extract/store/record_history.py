"""All that is stored about one record."""

import json
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.store.jobs import require_known
from extract.store.results import stored_tables
from extract.store.session import Store
from extract.store.tables import attempts, corrections, rejects, runs


@dataclass(frozen=True)
class RecordHistory:
    entry: Any
    # The stored rows, by table.
    rows: dict[str, list[dict[str, Any]]]
    attempts: list[Any]
    rejects: list[Any]
    corrections: list[Any]
    # The system prompt of the last reply.
    prompt: str | None


def history_of(store: Store, id: str) -> RecordHistory:
    def about(table: sa.Table, order: sa.Column[Any]) -> list[Any]:
        return list(store.db.execute(table.select().where(store.ours(table), table.c.record_id == id).order_by(order)))

    entry = require_known(store, [id])[id]
    tried = about(attempts, attempts.c.id)
    prompt = None
    if last := next((each for each in reversed(tried) if each.kind == "reply"), None):
        prompts = store.db.execute(sa.select(runs.c.prompts).where(runs.c.run_id == last.run_id)).scalar()
        prompt = json.loads(prompts or "{}").get(last.mode)
    return RecordHistory(
        entry, _rows(store, id), tried, about(rejects, rejects.c.number), about(corrections, corrections.c.id), prompt
    )


def _rows(store: Store, id: str) -> dict[str, list[dict[str, Any]]]:
    rows = {}
    for table in stored_tables(store):
        query = table.select().where(table.c._id == id).order_by(*table.primary_key)
        rows[table.name] = [dict(row) for row in store.db.execute(query).mappings()]
    return rows
