"""How a pipeline stands."""

from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from extract.store.batches import Batches
from extract.store.db import AWAITS_REVIEW, HAS_ROW, IS_DELETED, Store, count_of, is_stale, ledger, tables
from extract.store.review import Accuracy, sampled_accuracy
from extract.store.tasks import spending_in_all, spending_of

_OF_A_BATCH = ("status", "requests", "done", "created_at", "model")


@dataclass(frozen=True)
class Status:
    table: str
    rows: int = 0
    stale: int = 0
    # Under `many` too, these are records, however many of their items wait.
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


def status_of(store: Store, fingerprint: str, recent_runs: int = 10) -> Status:
    entry, rejects, runs, count = ledger.c, tables.rejects, tables.runs, sa.func.count()
    in_states = [(entry.state == state) & ~IS_DELETED for state in (tables.State.PENDING, tables.State.DISMISSED)]
    kinds = (HAS_ROW, is_stale(fingerprint), *in_states)
    totals = store.db.execute(sa.select(*map(count_of, kinds)).where(store.ours(ledger))).one()
    rows, stale, pending, dismissed = map(int, totals)
    if store.has_items and pending:
        records = sa.select(sa.func.count(entry.record_id.distinct())).where(store.ours(ledger), in_states[0])
        pending = store.db.execute(records).scalar_one()
    still_open = sa.select(rejects.c.reason, count).where(store.ours(rejects), AWAITS_REVIEW)
    by_reason = store.db.execute(still_open.group_by(rejects.c.reason).order_by(count.desc(), rejects.c.reason))
    reasons = {row[0]: row[1] for row in by_reason}
    shown = [column for column in runs.c if column.name not in ("table_name", "prompts")]
    recent = sa.select(*shown).where(store.ours(runs)).order_by(runs.c.started_at.desc()).limit(recent_runs)
    history = [{**run, "models": spending_of(run).as_dict()} for run in store.db.execute(recent).mappings()]
    submitted = Batches(store).open()
    batches = [{"id": batch.provider_id} | {key: getattr(batch, key) for key in _OF_A_BATCH} for batch in submitted]
    models, accuracy, missing = _by_model(store), sampled_accuracy(store), store.count(tables.missing)
    return Status(store.table, rows, stale, pending, dismissed, reasons, batches, models, history, accuracy, missing)


def models_of(run: dict[str, Any]) -> str:
    """Return the names of the models that one of a status's runs asked."""
    return ", ".join(name for name, totals in run["models"].items() if totals["requests"]) or str(run["model"])


def _by_model(store: Store) -> dict[str, dict[str, Any]]:
    spending = spending_in_all(store)
    made = sa.select(ledger.c.model, sa.func.count()).where(store.ours(ledger), HAS_ROW)
    rows = {row[0]: row[1] for row in store.db.execute(made.group_by(ledger.c.model)) if row[0]}
    return {
        model: {"rows": rows.get(model, 0)}
        | {key: amount for key, amount in spending.of(model).as_dict().items() if key != "accepted"}
        for model in {**spending.models, **rows}
    }
