"""How a pipeline stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import OTHER, Pipeline
from extract.store.batches import Batches
from extract.store.db import (
    AWAITS_A_MATCH,
    AWAITS_REVIEW,
    HAS_ROW,
    IS_DELETED,
    IS_UNMATCHED,
    OUTDATED,
    State,
    Store,
    count_of,
    is_stale,
    ledger,
    tables,
)
from extract.store.review import Accuracy, sampled_accuracy
from extract.store.rows import question_store
from extract.store.tasks import spending_in_all, spending_of

_OF_A_BATCH = ("status", "requests", "done", "created_at", "model")


@dataclass(frozen=True)
class Status:
    table: str
    rows: int = 0
    stale: int = 0
    # Under `many` too, these are records, however many of their items wait. In a kind's table, they are documents.
    pending: int = 0
    # Under `many`, these are items, and records that have none.
    dismissed: int = 0
    # The open rejects, by reason.
    rejects: dict[str, int] = field(default_factory=dict)
    # The open batches, oldest first, as the last `--batch` call found them.
    batches: list[dict[str, Any]] = field(default_factory=list)
    # By model: the stored `rows` that it made, and its requests, tokens and cost in all runs.
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Newest first.
    runs: list[dict[str, Any]] = field(default_factory=list)
    # What random samples show, if any were drawn.
    accuracy: Accuracy | None = None
    # The records that have left the source, and whose rows are marked or deleted.
    missing: int = 0
    # The rows that fail today's schema. Counting them runs the user's validators, so only `extract status` does.
    failing: int = 0
    failing_is_estimate: bool = False
    # The rows with a value that has no match. None without `[match]`.
    unmatched: int | None = None


@dataclass(frozen=True)
class InboxStatus(Status):
    """How a pipeline with `[kinds]` stands. `pending` counts records, and the other counts are totals."""

    records: int = 0
    # The documents that are of no kind.
    other: int = 0
    # How many of those are rightly so, by random samples. Each table has its own `accuracy`, and they are not pooled.
    other_accuracy: Accuracy | None = None
    tables: dict[str, Status] = field(default_factory=dict)
    # The rows of each table whose kind has left the pipeline file.
    no_longer_written: dict[str, int] = field(default_factory=dict)


def status_of(store: Store, fingerprint: str, recent_runs: int = 10) -> Status:
    entry, rejects, runs, count = ledger.c, tables.rejects, tables.runs, sa.func.count()
    kinds = (HAS_ROW, is_stale(fingerprint), _is_pending(store), (entry.state == State.DISMISSED) & ~IS_DELETED)
    totals = store.db.execute(sa.select(*map(count_of, kinds)).where(store.ours(ledger))).one()
    rows, stale, pending, dismissed = map(int, totals)
    if store.has_items and pending:
        records = sa.select(sa.func.count(entry.record_id.distinct())).where(store.ours(ledger), _is_pending(store))
        pending = store.db.execute(records).scalar_one()
    still_open = sa.select(rejects.c.reason, count).where(store.ours(rejects), AWAITS_REVIEW)
    by_reason = store.db.execute(still_open.group_by(rejects.c.reason).order_by(count.desc(), rejects.c.reason))
    reasons = {row[0]: row[1] for row in by_reason}
    shown = [column for column in runs.c if column.name not in ("table_name", "prompts")]
    recent = sa.select(*shown).where(store.root.ours(runs)).order_by(runs.c.started_at.desc()).limit(recent_runs)
    history = [{**run, "models": spending_of(run).as_dict()} for run in store.db.execute(recent).mappings()]
    submitted = [*Batches(store).open(), *Batches(question_store(store)).open()]
    batches = [{"id": batch.provider_id} | {key: getattr(batch, key) for key in _OF_A_BATCH} for batch in submitted]
    models, accuracy, missing = _by_model([store]), sampled_accuracy(store), store.count(tables.missing)
    status = Status(store.table, rows, stale, pending, dismissed, reasons, batches, models, history, accuracy, missing)
    return replace(status, unmatched=store.count(ledger, IS_UNMATCHED)) if store.match else status


def _is_pending(store: Store) -> sa.ColumnElement[bool]:
    is_pending = (ledger.c.state == State.PENDING) & ~IS_DELETED
    # A document of a changed record waits for that to be divided, which may not give it again.
    return (is_pending | AWAITS_A_MATCH if store.match else is_pending) & (ledger.c.text_hash != OUTDATED)


def status_of_the_inbox(root: Store, pipeline: Pipeline, kinds: Sequence[Status], recent_runs: int = 10) -> InboxStatus:
    """Return the status of a whole pipeline from those of its kinds' tables."""
    # No row is made of a record itself, so none is stale under any fingerprint.
    own, other = status_of(root, "", recent_runs), root.of(pipeline.kind(OTHER))
    stores = [root.of(kind) for kind in pipeline.tables]
    waiting = sa.union(*(store.records_where(_is_pending(store)) for store in (root, *stores))).subquery()
    matched = [kind.unmatched for kind in kinds if kind.unmatched is not None]
    totals = replace(
        own,
        table=pipeline.name,
        rows=sum(kind.rows for kind in kinds),
        stale=sum(kind.stale for kind in kinds),
        pending=root.db.execute(sa.select(sa.func.count()).select_from(waiting)).scalar_one(),
        dismissed=sum(one.dismissed for one in (own, *kinds)),
        rejects=dict(sum((Counter(one.rejects) for one in (own, *kinds)), Counter[str]()).most_common()),
        batches=sorted((batch for one in (own, *kinds) for batch in one.batches), key=itemgetter("created_at")),
        models=_by_model(stores),
        failing=sum(kind.failing for kind in kinds),
        failing_is_estimate=any(kind.failing_is_estimate for kind in kinds),
        unmatched=sum(matched) if matched else None,
    )
    left = [store for store in root.kinds() if store.has_a_table and store.table not in pipeline.kinds]
    return InboxStatus(
        **vars(totals),
        records=root.count(ledger, ~IS_DELETED),
        other=other.count(ledger, ledger.c.state != State.GONE, ~IS_DELETED),
        other_accuracy=sampled_accuracy(other),
        tables={kind.table: kind for kind in kinds},
        no_longer_written={store.table: store.count(ledger, HAS_ROW) for store in left},
    )


def status_before_a_run(pipeline: Pipeline) -> Status:
    kinds = {own.table: Status(own.table, unmatched=0 if own.match else None) for own in pipeline.tables}
    if not pipeline.kinds:
        return kinds[pipeline.table]
    return InboxStatus(pipeline.name, unmatched=0 if any(own.match for own in pipeline.tables) else None, tables=kinds)


def models_of(run: dict[str, Any]) -> str:
    """Return the names of the models that one of a status's runs asked."""
    return ", ".join(name for name, totals in run["models"].items() if totals["requests"]) or str(run["model"])


def _by_model(stores: Sequence[Store]) -> dict[str, dict[str, Any]]:
    """Return the rows that each model has made in some stores of one pipeline, and all that it has spent on that."""
    spending, theirs = spending_in_all(stores[0]), ledger.c.table_name.in_([store.table for store in stores])
    made = sa.select(ledger.c.model, sa.func.count()).where(theirs, HAS_ROW)
    rows = {row[0]: row[1] for row in stores[0].db.execute(made.group_by(ledger.c.model)) if row[0]}
    return {
        model: {"rows": rows.get(model, 0)}
        | {key: amount for key, amount in spending.of(model).as_dict().items() if key != "accepted"}
        for model in {**spending.models, **rows}
    }
