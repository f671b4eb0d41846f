"""What the report shows. Of the rows, only totals and a few samples are read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.grounding import for_review, hides_any, is_masked_by_the_model
from extract.records import FieldPath, Problem, Span, dotted, without_positions
from extract.schema.asking import Brief
from extract.schema.layout import Column, Kind, TableLayout
from extract.schema.validation import Schema
from extract.store.db import AWAITS_REVIEW, HAS_CURRENT_ROW, Store, count_of, ledger, load_problems, rejects, runs
from extract.store.queries.record_history import Rows, evidence_for, rows_of
from extract.store.queries.status import Status, status_of, status_of_the_inbox
from extract.store.review import ReviewItem, numbered_items
from extract.store.rows import Tie, entries_by_id, span_of, stored_tables, ties_of
from extract.store.schemas import take_baseline
from extract.text import parse_json

_RUNS = 30
_FAULTY_FIELDS = 10
_PATH_STEPS = 4
_SAMPLES = 6
# So many of the newest rows are looked at for a value that the schema masks.
_CHECKED_FOR_MASKS = 50
_ITEMS = 3
_TEXT_CHARACTERS = 10_000


@dataclass(frozen=True)
class Bill:
    """What all runs have cost. `unpriced` counts the runs that made requests at no known price."""

    runs: int = 0
    requests: int = 0
    tokens: int = 0
    cost: float | None = None
    unpriced: int = 0


@dataclass(frozen=True)
class FieldCoverage:
    """How often a field has a value. `total` counts rows, or items for a field of a list's items."""

    path: tuple[str, ...]
    non_empty: int
    total: int
    of_items: bool = False


@dataclass(frozen=True)
class Sample:
    """A stored row, or an open reject with its last answer."""

    id: str
    # A text of `length` characters, or the passages of it that matter.
    text: str
    length: int
    values: dict[FieldPath, Any]
    # For each list, how many items `values` leaves out.
    more_items: dict[str, int]
    model: str | None
    reason: str | None = None
    problems: list[Problem] = field(default_factory=list)
    stale: bool = False
    corrected: bool = False
    # From the evidence table, by dotted field. Where there are any, `text` is whole.
    places: dict[str, Span] = field(default_factory=dict)
    # Whether the text may have a value that the schema hides, and so only the row's own values may be shown.
    is_withheld: bool = False
    # The tie of each value that is matched with a master table.
    ties: dict[FieldPath, Tie] = field(default_factory=dict)


@dataclass(frozen=True)
class TableOverview:
    status: Status
    schema: Schema
    # Open rejects by dotted field name. The name is empty for a problem of no single field.
    faulty_fields: dict[str, int] = field(default_factory=dict)
    coverage: list[FieldCoverage] = field(default_factory=list)
    rows: list[Sample] = field(default_factory=list)
    rejects: list[Sample] = field(default_factory=list)


@dataclass(frozen=True)
class Overview:
    status: Status
    spending: Bill = Bill()
    # With `[kinds]`, the last is not of a table, but of the records that are rejected as a whole.
    tables: list[TableOverview] = field(default_factory=list)


def overview_of(root: Store, pipeline: Pipeline, briefs: Mapping[str, Brief]) -> Overview:
    """Read all that the report shows. `briefs` are by table, and with `[kinds]` they include that of the dividing."""
    tables = [_of_a_table(root.of(own, as_stored=True), briefs[own.table]) for own in pipeline.tables]
    if not pipeline.kinds:
        return Overview(tables[0].status, _spending(root), tables)
    status = status_of_the_inbox(root, pipeline, [table.status for table in tables], _RUNS)
    records = _of_a_table(root, briefs[pipeline.table])
    # A record that is not divided may hold a document of any kind.
    if any(table.schema.may_hide() or any(row.is_withheld for row in table.rows) for table in tables):
        records = replace(records, rejects=list(map(_withheld, records.rejects)))
    return Overview(status, _spending(root), [*tables, records])


def _of_a_table(store: Store, brief: Brief) -> TableOverview:
    schema, layout = brief.schema, brief.schema.layout
    take_baseline(store, brief)
    status = status_of(store, brief.fingerprint, _RUNS)
    # The schema may have changed since the last run, so columns are read as they are stored.
    tables = {table.name: table for table in stored_tables(store)}
    has_table = store.table in tables
    has_masks = has_table and _has_masks(store, schema)
    rows = _newest_rows(store, layout) if has_table else ()
    rejected = [_reject_sample(reject, layout) for reject in _newest_rejects(store, list(status.rejects))]
    return TableOverview(
        status,
        schema,
        _faulty_fields(store),
        list(_coverage(store, layout, tables)) if has_table else [],
        [replace(row, is_withheld=has_masks) for row in rows],
        # A reject's answer has not been through the code that would mask it.
        list(map(_withheld, rejected)) if rejected and (has_masks or schema.may_hide()) else rejected,
    )


def _has_masks(store: Store, schema: Schema) -> bool:
    """Whether any of the newest rows hides a value that its text has."""
    for entry, rows in _newest(store, _CHECKED_FOR_MASKS):
        if is_masked_by_the_model(answer := parse_json(entry.answer), entry.text):
            return True
        values = _values_of(store, schema.layout, rows, None) if rows[store.table] else None
        if values is not None and hides_any(answer, values, schema.shape.declares):
            return True
    return False


def _withheld(reject: Sample) -> Sample:
    """Return the reject with only the names of its faulty fields, since a problem's message may quote a value."""
    problems = [Problem("has a problem", problem.path) for problem in reject.problems if problem.path]
    return replace(reject, text="", values={}, more_items={}, problems=problems, is_withheld=True)


def _spending(store: Store) -> Bill:
    run, total = runs.c, sa.func.sum
    unpriced = count_of(run.cost_usd.is_(None), run.requests > 0)
    tokens = total(run.input_tokens + run.output_tokens)
    query = sa.select(sa.func.count(), total(run.requests), tokens, total(run.cost_usd), unpriced)
    count, requests, used, cost, unknown = store.db.execute(query.where(store.ours(runs))).one()
    return Bill(count, int(requests or 0), int(used or 0), cost, unknown)


def _faulty_fields(store: Store) -> dict[str, int]:
    counts = Counter[str]()
    for page in store.pages(sa.select(rejects.c.problems).where(store.ours(rejects), AWAITS_REVIEW), rejects.c.number):
        for problems, _ in page:
            # List positions are left out, so that a field counts once whichever items are at fault.
            paths = (without_positions(problem.path[:_PATH_STEPS]) for problem in load_problems(problems))
            counts.update(set(map(dotted, paths)))
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_FAULTY_FIELDS])


def _coverage(store: Store, layout: TableLayout, tables: dict[str, sa.Table]) -> Iterator[FieldCoverage]:
    rows, non_empty = _count_non_empty(store, tables[store.table], layout.columns)
    yield from (FieldCoverage(column.path, non_empty.get(column, 0), rows) for column in layout.columns)
    for child in layout.children:
        if (table := tables.get(child.table(store.table))) is None:
            yield FieldCoverage((child.field,), 0, rows)
            continue
        first_items = sa.select(sa.func.count()).where(table.c._position == 0)
        yield FieldCoverage((child.field,), store.db.execute(first_items).scalar_one(), rows)
        items, non_empty = _count_non_empty(store, table, child.columns)
        for column in child.columns:
            yield FieldCoverage((child.field, *column.path), non_empty.get(column, 0), items, of_items=True)


def _count_non_empty(store: Store, table: sa.Table, columns: tuple[Column, ...]) -> tuple[int, dict[Column, int]]:
    stored = [column for column in columns if column.name in table.c]
    counts = (count_of(_is_non_empty(table.c[column.name])) for column in stored)
    total, *non_empty = store.db.execute(sa.select(sa.func.count(), *counts).select_from(table)).one()
    return total, dict(zip(stored, non_empty, strict=True))


def _is_non_empty(column: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    empty = {Kind.TEXT: [""], Kind.JSON: ['""', "[]", "{}"]}.get(column.info["kind"])
    return sa.cast(column, sa.Text).not_in(empty) if empty else column.is_not(None)


def _newest(store: Store, most: int) -> Iterator[tuple[Any, Rows]]:
    """Yield the newest entries whose rows were made from their present text, one at a time, with those rows."""
    newest = sa.select(ledger.c.row_id).where(store.ours(ledger), HAS_CURRENT_ROW).order_by(ledger.c.seq.desc())
    for id in store.db.execute(newest.limit(most)).scalars().all():
        yield entries_by_id(store, [id])[id], rows_of(store, [id])[id]


def _newest_rows(store: Store, layout: TableLayout) -> Iterator[Sample]:
    for entry, rows in _newest(store, _SAMPLES):
        if not rows[store.table]:
            continue
        row, values = rows[store.table][0], _values_of(store, layout, rows, _ITEMS)
        more_items = {child.field: len(rows.get(child.table(store.table), [])[_ITEMS:]) for child in layout.children}
        places = {quote.field: (quote.starts_at, quote.ends_at) for quote in evidence_for(store, entry.row_id)}
        by_name = {str(path): value for path, value in values.items()}
        own = _own_lines(entry.text, span_of(entry))
        text = entry.text if places else for_review(own, by_name, (), _TEXT_CHARACTERS)
        sample = Sample(entry.row_id, text, len(entry.text), values, more_items, row["_model"])
        ties = {tie.path: tie for tie in ties_of(store, [entry.row_id])[entry.row_id]}
        yield replace(sample, stale=row["_stale"], corrected=row["_corrected"], places=places, ties=ties)


def _own_lines(text: str, span: Span | None) -> str:
    return text[slice(*span)] if span else text


def _values_of(store: Store, layout: TableLayout, rows: Rows, most_items: int | None) -> dict[FieldPath, Any]:
    values: dict[FieldPath, Any] = {column.path: rows[store.table][0].get(column.name) for column in layout.columns}
    for child in layout.children:
        for index, item in enumerate(rows.get(child.table(store.table), [])[:most_items]):
            values |= {(child.field, index, *column.path): item.get(column.name) for column in child.columns}
    return values


def _newest_rejects(store: Store, reasons: list[str]) -> Iterator[ReviewItem]:
    """Return the newest open rejects, from each reason in turn, so that a rare one has a sample too."""
    still_open = (store.ours(rejects), AWAITS_REVIEW)
    newest = sa.select(rejects.c.number).where(*still_open).order_by(rejects.c.number.desc()).limit(_SAMPLES)
    by_reason = [store.db.execute(newest.where(rejects.c.reason == reason)).scalars().all() for reason in reasons]
    numbers = [number for turn in zip_longest(*by_reason) for number in turn if number is not None]
    return numbered_items(store, numbers[: max(_SAMPLES, len(reasons))])


def _reject_sample(reject: ReviewItem, layout: TableLayout) -> Sample:
    answer, problems, whole = reject.answer or {}, reject.problems, reject.row.input.text
    values: dict[FieldPath, Any] = {column.path: column.pick(answer) for column in layout.columns if answer}
    more_items = {}
    for child in layout.children:
        if not isinstance(items := answer.get(child.field), list):
            continue
        faulty = {problem.path[1] for problem in problems if problem.path[:1] == (child.field,) and problem.path[1:]}
        for index in sorted(sorted(range(len(items)), key=lambda index: index not in faulty)[:_ITEMS]):
            values |= {(child.field, index, *column.path): column.pick(items[index]) for column in child.columns}
        more_items[child.field] = max(len(items) - _ITEMS, 0)
    text = for_review(_own_lines(whole, reject.row.span), answer, problems, _TEXT_CHARACTERS)
    return Sample(reject.row.id, text, len(whole), values, more_items, reject.model, reject.reason, problems)
