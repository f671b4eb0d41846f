"""All that is stored about one record."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, Part, Reason, Scope
from extract.schema.table_layout import Child, column_name
from extract.store import answers
from extract.store.evidence_table import Evidence, evidence_for, evidence_name
from extract.store.jobs import require_known
from extract.store.ledger import parts_of
from extract.store.results import stored_tables
from extract.store.session import Store
from extract.store.tables import attempts, corrections, missing, rejects, runs

Cell = tuple[str, int | None, str]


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
    # By table, position (None in the result table) and column. A column of JSON has some for each value inside it.
    evidence: dict[Cell, list[Evidence]]
    # Its row of `extract_missing`, if it has left the source.
    missing: Any | None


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
    rows = _rows(store, id)
    return RecordHistory(
        entry,
        rows,
        tried,
        about(rejects, rejects.c.number),
        about(corrections, corrections.c.id),
        prompt,
        _parts(store, entry),
        _by_cell(evidence_for(store, id), store.table, rows),
        next(iter(about(missing, missing.c.since)), None),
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
    for table in (each for each in stored_tables(store) if each.name != evidence_name(store)):
        query = table.select().where(table.c._id == id).order_by(*table.primary_key)
        rows[table.name] = [dict(row) for row in store.db.execute(query).mappings()]
    return rows


def _by_cell(evidence: list[Evidence], table: str, rows: dict[str, list[dict[str, Any]]]) -> dict[Cell, list[Evidence]]:
    """By names alone, since the schema may have changed or may not load."""
    columns = {name: {key.replace(".", "__"): key for key in each[0]} for name, each in rows.items() if each}
    cells = defaultdict[Cell, list[Evidence]](list)
    for each in evidence:
        name, position, steps = table, None, tuple(each.field.split("."))
        if steps[2:] and steps[1].isdecimal() and (child := Child(steps[0], ()).table(table)) in columns:
            name, position, steps = child, int(steps[1]), steps[2:]
        holders = (columns.get(name, {}).get(column_name(steps[:depth])) for depth in range(len(steps), 0, -1))
        if column := next(filter(None, holders), None):
            cells[name, position, column].append(each)
    return dict(cells)
