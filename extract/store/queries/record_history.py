"""All that is stored about one record."""

import json
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, Answer, Part, Reason, Scope
from extract.store.db import Store, attempts, corrections, missing, rejects, replaced, runs
from extract.store.queries.shown_evidence import Cell, by_cell, evidence_for, rows_of
from extract.store.rows import Evidence, parts_of, require_known
from extract.store.tasks import OpenTasks, open_tasks_of


@dataclass(frozen=True)
class RecordHistory:
    entry: Any
    tasks: OpenTasks
    # The stored rows, by table.
    rows: dict[str, list[dict[str, Any]]]
    attempts: list[Any]
    rejects: list[Any]
    corrections: list[Any]
    # The system prompt of the last reply.
    prompt: str | None
    # Of a long record: the parts that it was read in, or those that are answered so far.
    parts: list[Part]
    # By table, position (None in the result table) and column. A column of JSON has some for each value inside it.
    evidence: dict[Cell, list[Evidence]]
    # Its row of `extract_missing`, if it has left the source.
    missing: Any | None
    # Its rows of `extract_replaced`, the latest first.
    replaced: list[Any]


def history_of(store: Store, id: str) -> RecordHistory:
    def about(table: sa.Table, order: sa.Column[Any]) -> list[Any]:
        return list(store.db.execute(table.select().where(store.ours(table), table.c.row_id == id).order_by(order)))

    entry = require_known(store, [id])[id]
    tried = about(attempts, attempts.c.id)
    prompt = None
    if last := next(
        (
            attempt
            for attempt in reversed(tried)
            if attempt.kind == "reply" and not Scope.from_key(attempt.scope).choices
        ),
        None,
    ):
        prompts = store.db.execute(sa.select(runs.c.prompts).where(runs.c.run_id == last.run_id)).scalar()
        prompt = json.loads(prompts or "{}").get(Scope.from_key(last.scope).prompt_key(last.mode))
    rows, tasks = rows_of(store, [id])[id], open_tasks_of(store, [id]).get(id, OpenTasks())
    return RecordHistory(
        entry,
        tasks,
        rows,
        tried,
        about(rejects, rejects.c.number),
        about(corrections, corrections.c.id),
        prompt,
        _parts(entry, tasks.answers),
        by_cell(evidence_for(store, id), store.table, rows),
        store.db.execute(missing.select().where(store.ours(missing), missing.c.record_id == entry.record_id)).first(),
        about(replaced, replaced.c.id)[::-1],
    )


def _parts(entry: Any, stored: tuple[Answer, ...]) -> list[Part]:
    read = [
        answer.scope.part
        for answer in stored
        if answer.scope.part and answer.model == stored[-1].model
        if isinstance(answer.verdict, Accepted) or answer.verdict.reason is Reason.NO_MATCH
    ]
    return sorted(set(read)) or parts_of(entry)
