"""The history of runs, and the bound on the audit trail."""

import json
from datetime import timedelta
from secrets import token_hex
from typing import Any

import sqlalchemy as sa

from extract.spending import Spending, Totals
from extract.store.db import Store, attempts, now, replaced, runs

_TOTALS = ("accepted", "rejected", "requests", "input_tokens", "output_tokens")


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{token_hex(3)}"


def start_run(store: Store, run_id: str, model: str) -> None:
    fixed = {"run_id": run_id, "table_name": store.table, "model": model, "started_at": now(), "prompts": "{}"}
    store.db.execute(runs.insert().values(**fixed, **dict.fromkeys(_TOTALS, 0)))


def update_run(store: Store, run_id: str, values: dict[str, Any]) -> None:
    store.db.execute(runs.update().where(runs.c.run_id == run_id), values)


def spending_of(run: Any) -> Spending:
    """`run` is a row of the table, as a mapping."""
    by_model = json.loads(run["models"]) if run["models"] else {run["model"]: run}
    return Spending({model: Totals.from_dict(each) for model, each in by_model.items()})


def spending_in_all(store: Store) -> Spending:
    """Of each model that was sent a request in any run."""
    spending = Spending()
    query = sa.select(*(runs.c[name] for name in ("model", "models", "cost_usd", *_TOTALS))).where(store.ours(runs))
    for run in store.db.execute(query.order_by(runs.c.started_at)).mappings():
        spending.add(Spending({model: each for model, each in spending_of(run).models.items() if each.requests}))
    return spending


def prune_audit(store: Store, days: float) -> None:
    """Delete attempts older than `days`, except each record's last, and the values that were replaced before then."""
    store.db.execute(replaced.delete().where(store.ours(replaced), replaced.c.at < now() - timedelta(days)))
    later = attempts.alias("later")
    has_later = sa.exists().where(store.ours(later), later.c.row_id == attempts.c.row_id, later.c.id > attempts.c.id)
    outdated = sa.select().where(store.ours(attempts), attempts.c.at < now() - timedelta(days), has_later)
    # In two statements, since MySQL lets no DELETE read its own table.
    for page in store.pages(outdated, attempts.c.id):
        store.db.execute(attempts.delete().where(attempts.c.id.in_([id for (id,) in page])))
