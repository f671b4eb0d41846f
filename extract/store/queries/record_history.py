"""All that is stored about one record. Its evidence is given out with no quote of a value that the row masks."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import OTHER, Pipeline
from extract.grounding import is_shown_by, scalars_of
from extract.records import LIST, Accepted, Part, Reason, Span
from extract.schema.layout import Child, column_name
from extract.store.db import (
    IS_AN_ITEM,
    ITS_INPUT,
    State,
    Store,
    attempts,
    corrections,
    documents,
    inputs,
    ledger,
    missing,
    rejects,
    replaced,
    runs,
)
from extract.store.rows import (
    Evidence,
    Filed,
    documents_of,
    entries_where,
    evidence_in,
    evidence_name,
    forgotten_among,
    has_evidence_table,
    may_quote_masked_values,
    own_id,
    parts_of,
    question_store,
    require_known,
    span_of,
    stored_evidence_table,
    stored_tables,
    ties_of,
)
from extract.store.tasks import OpenTasks, key_of_a_prompt, open_tasks_of
from extract.tasks import Answer, Scope

# A table, a position (None in the result table) and a column.
Cell = tuple[str, int | None, str]
# One record's rows, by table.
Rows = dict[str, list[dict[str, Any]]]


def store_with(root: Store, pipeline: Pipeline, id: str) -> Store:
    """Return the store of the record, document or row that has this id, or else of one that had it, or the root."""
    todays = {own.table: root.of(own, as_stored=True) for own in pipeline.tables}
    stores = [root, *(todays.get(store.table, store) for store in root.kinds())]
    states = [store.values(ledger.c.state, ledger.c.row_id.in_([id, own_id(store, id)])) for store in stores]
    has_it = (store for store, own in zip(stores, states, strict=True) if {*own} - {State.GONE})
    had_it = (store for store, own in zip(stores, states, strict=True) if own or forgotten_among(store, [id]))
    return next(chain(has_it, had_it), root)


class RecordHistory:
    def __init__(self, store: Store, id: str) -> None:
        self.store = store
        self.entry = entry = require_known(store, [id])[id]
        id = entry.row_id

        def about(table: sa.Table, order: sa.Column[Any], id: str = id, store: Store = store) -> list[Any]:
            return list(store.db.execute(table.select().where(store.ours(table), table.c.row_id == id).order_by(order)))

        # Under `many`: a record's items, or an item's own lines and those of its list's requests that showed them.
        its_items = ledger.c.record_id == entry.record_id, IS_AN_ITEM
        self.items = sorted(entries_where(store, *its_items), key=attrgetter("item")) if entry.item == LIST else []
        self.span = span_of(entry)
        of_its_list = about(attempts, attempts.c.id, own_id(store, entry.record_id)) if entry.item else []
        self.list_attempts = [attempt for attempt in of_its_list if _shows(Scope.from_key(attempt.scope), self.span)]
        self.tasks = open_tasks_of(store, [id]).get(id, OpenTasks())
        # The stored rows, by table.
        self.rows = rows_of(store, [id])[id]
        self.attempts = about(attempts, attempts.c.id)
        self.rejects = about(rejects, rejects.c.number)
        self.corrections = about(corrections, corrections.c.id)
        # What changed texts have replaced, the latest first.
        self.replaced = about(replaced, replaced.c.id)[::-1]
        self.prompt = _last_prompt(store, self.attempts or self.list_attempts)
        self.parts = _parts(self.entry, self.tasks.answers)
        # A column of JSON has some evidence for each value inside it.
        self.evidence = _by_cell(evidence_for(store, id), store.table, self.rows)
        # Its row of `extract_missing`, if it has left the source.
        has_left = missing.select().where(store.ours(missing), missing.c.record_id == self.entry.record_id)
        self.missing = store.db.execute(has_left).first()
        # Its matches, and the attempts at each one's question.
        self.ties, questions = ties_of(store, [id])[id], question_store(store)
        asked = {tie.question for tie in self.ties if tie.question}
        self.match_attempts = {question: about(attempts, attempts.c.id, question, questions) for question in asked}
        # Under `[kinds]`: the record that it is or is cut from, and that one's documents, each with its state.
        self.record = require_known(store.root, [entry.cut_from])[entry.cut_from] if store.is_a_kind else entry
        self.documents = {} if store.root.has_a_table else _documents(store.root, self.record.record_id)


def _documents(root: Store, record_id: str) -> dict[Filed, str]:
    states = {
        (store.name, id): state
        for store in root.kinds()
        for id, state in root.db.execute(
            sa.select(ledger.c.record_id, ledger.c.state).where(
                store.ours(ledger), ITS_INPUT, inputs.c.cut_from == record_id, ~IS_AN_ITEM
            )
        )
    }
    found = documents_of(root, documents.c.record_id == record_id)
    return {filed: states.get((filed.kind or OTHER, filed.id), State.PENDING) for filed in found}


def _shows(scope: Scope, lines: Span | None) -> bool:
    return not (scope.spans and lines) or any(start < lines[1] and lines[0] < end for start, end in scope.spans)


def _last_prompt(store: Store, tried: list[Any]) -> str | None:
    """Return the system prompt of the last reply."""
    for attempt in reversed(tried):
        if attempt.kind == "reply" and not (scope := Scope.from_key(attempt.scope)).choices:
            stored = store.db.execute(sa.select(runs.c.prompts).where(runs.c.run_id == attempt.run_id)).scalar()
            prompts: dict[str, str] = json.loads(stored or "{}")
            return prompts.get(key_of_a_prompt(store, scope.prompt_key(attempt.mode)))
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


def evidence_for(store: Store, id: str) -> list[Evidence]:
    """Return a row's evidence in the text's order, without any quote of a masked value."""
    if not (store.keeps_evidence and has_evidence_table(store)):
        return []
    table = stored_evidence_table(store)
    query = table.select().where(table.c._id == id).order_by(table.c.starts_at, table.c.field)
    found = list(map(evidence_in, store.db.execute(query)))
    return _not_masked(found, store.table, rows_of(store, [id])[id]) if may_quote_masked_values(store) else found


def masked_evidence(store: Store) -> set[tuple[str, str]]:
    """Return the id and the field of each row of the evidence table that must not be given out."""
    if not may_quote_masked_values(store):
        return set()
    table, masked = stored_evidence_table(store), set[tuple[str, str]]()
    for page in store.pages(sa.select().distinct(), table.c._id):
        rows = rows_of(store, [entry.page_key for entry in page])
        by_id = defaultdict[str, list[Evidence]](list)
        for line in store.db.execute(table.select().where(table.c._id.in_(rows))):
            by_id[line[0]].append(evidence_in(line))
        for id, found in by_id.items():
            masked.update((id, quoted.field) for quoted in {*found} - {*_not_masked(found, store.table, rows[id])})
    return masked


def rows_of(store: Store, ids: Sequence[str]) -> dict[str, Rows]:
    """Return what the result table and its child tables hold under each of these ids."""
    tables = [table for table in stored_tables(store) if table.name != evidence_name(store)]
    rows: dict[str, Rows] = {id: {table.name: [] for table in tables} for id in ids}
    for table in tables:
        for row in store.db.execute(table.select().where(table.c._id.in_(ids)).order_by(*table.primary_key)).mappings():
            rows[row["_id"]][table.name].append(dict(row))
    return rows


def _by_cell(evidence: list[Evidence], table: str, rows: Rows) -> dict[Cell, list[Evidence]]:
    """Return the evidence by the cell that it is for. This goes by names alone, since the schema may not load."""
    columns = {name: {key.replace(".", "__"): key for key in lines[0]} for name, lines in rows.items() if lines}
    cells = defaultdict[Cell, list[Evidence]](list)
    for quote in evidence:
        name, position, steps = table, None, tuple(quote.field.split("."))
        if steps[2:] and steps[1].isdecimal() and (child := Child(steps[0], ()).table(table)) in columns:
            name, position, steps = child, int(steps[1]), steps[2:]
        holders = (columns.get(name, {}).get(column_name(steps[:depth])) for depth in range(len(steps), 0, -1))
        if column := next(filter(None, holders), None):
            cells[name, position, column].append(quote)
    return dict(cells)


def _not_masked(evidence: list[Evidence], table: str, rows: Rows) -> list[Evidence]:
    cells = {(name, row.get("_position")): row for name, in_table in rows.items() for row in in_table}
    shown = set[Evidence]()
    for (name, position, column), found in _by_cell(evidence, table, rows).items():
        values = list(scalars_of(cells.get((name, position), {}).get(column)))
        shown.update(quoted for quoted in found if any(is_shown_by(quoted.quote, value, column) for value in values))
    return [quoted for quoted in evidence if quoted in shown]
