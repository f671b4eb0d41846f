"""All that is stored about one record."""

import json
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, Part, Reason, Scope
from extract.store import answers
from extract.store.jobs import require_known
from extract.store.ledger import parts_of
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
    # Of a long record: the parts that it was read in, or those that are answered so far.
    parts: list[Part]


def history_of(store: Store, id: str) -> RecordHistory:
    def about(table: sa.Table, order: sa.Column[Any]) -> list[Any]:
        return list(store.db.execute(table.select().where(store.ours(table), table.c.record_id == id).order_by(order)))

    entry = require_known(store, [id])[id]
    tried = about(attempts, attempts.c.id)
    prompt = None
    if last := next(
        (each for each in reversed(tried) if each.kind == "reply" and not Scope.from_key(each.scope).choices), None
    ):
        prompts = store.db.execute(sa.select(runs.c.prompts).where(runs.c.run_id == last.run_id)).scalar()
        prompt = json.loads(prompts or "{}").get(Scope.from_key(last.scope).prompt_key(last.mode))
    return RecordHistory(
        entry,
        _rows(store, id),
        tried,
        about(rejects, rejects.c.number),
        about(corrections, corrections.c.id),
        prompt,
        _parts(store, entry),
    )


def _parts(store: Store, entry: Any) -> list[Part]:
    stored = answers.stored_for(store, [entry.record_id])[entry.record_id]
    read = [
        each.scope.part
        for each in stored
        if each.scope.part and each.model == stored[-1].model
        if isinstance(each.verdict, Accepted) or each.verdict.reason is Reason.NO_MATCH
    ]
    return sorted(set(read)) or parts_of(entry)


def _rows(store: Store, id: str) -> dict[str, list[dict[str, Any]]]:
    rows = {}
    for table in stored_tables(store):
        query = table.select().where(table.c._id == id).order_by(*table.primary_key)
        rows[table.name] = [dict(row) for row in store.db.execute(query).mappings()]
    return rows
