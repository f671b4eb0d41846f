"""All that is stored about one record."""

import json
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, Answer, Part, Reason, Scope
from extract.store.db import Store, attempts, corrections, missing, rejects, replaced, runs
from extract.store.queries.shown_evidence import by_cell, evidence_for, rows_of
from extract.store.rows import parts_of, require_known
from extract.store.tasks import OpenTasks, open_tasks_of


class RecordHistory:
    def __init__(self, store: Store, id: str) -> None:
        def about(table: sa.Table, order: sa.Column[Any]) -> list[Any]:
            return list(store.db.execute(table.select().where(store.ours(table), table.c.row_id == id).order_by(order)))

        self.entry = require_known(store, [id])[id]
        self.tasks = open_tasks_of(store, [id]).get(id, OpenTasks())
        # The stored rows, by table.
        self.rows = rows_of(store, [id])[id]
        self.attempts = about(attempts, attempts.c.id)
        self.rejects = about(rejects, rejects.c.number)
        self.corrections = about(corrections, corrections.c.id)
        # What changed texts have replaced, the latest first.
        self.replaced = about(replaced, replaced.c.id)[::-1]
        self.prompt = _last_prompt(store, self.attempts)
        self.parts = _parts(self.entry, self.tasks.answers)
        # A column of JSON has some evidence for each value inside it.
        self.evidence = by_cell(evidence_for(store, id), store.table, self.rows)
        # Its row of `extract_missing`, if it has left the source.
        has_left = missing.select().where(store.ours(missing), missing.c.record_id == self.entry.record_id)
        self.missing = store.db.execute(has_left).first()


def _last_prompt(store: Store, tried: list[Any]) -> str | None:
    """Return the system prompt of the last reply."""
    for attempt in reversed(tried):
        if attempt.kind == "reply" and not (scope := Scope.from_key(attempt.scope)).choices:
            stored = store.db.execute(sa.select(runs.c.prompts).where(runs.c.run_id == attempt.run_id)).scalar()
            prompts: dict[str, str] = json.loads(stored or "{}")
            return prompts.get(scope.prompt_key(attempt.mode))
    return None


def _parts(entry: Any, stored: tuple[Answer, ...]) -> list[Part]:
    """Return the parts that a long record was read in, or those that are answered so far."""
    read = [
        answer.scope.part
        for answer in stored
        if answer.scope.part and answer.model == stored[-1].model
        if isinstance(answer.verdict, Accepted) or answer.verdict.reason is Reason.NO_MATCH
    ]
    return sorted(set(read)) or parts_of(entry)
