"""What runs leave behind: their history, their spot checks of learned models, and a bounded audit trail."""

import json
from collections.abc import Mapping
from datetime import timedelta
from secrets import token_hex
from typing import Any

import sqlalchemy as sa

from extract.records import CheckResults
from extract.spending import Spending, Totals
from extract.store.db import Store, attempts, checks, now, replaced, runs

_TOTALS = ("accepted", "rejected", "requests", "input_tokens", "output_tokens")
_UPDATE_RUN = runs.update().where(runs.c.run_id == sa.bindparam("run"))


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{token_hex(3)}"


def start_run(store: Store, run_id: str, model: str) -> None:
    totals = dict.fromkeys(_TOTALS, 0)
    store.add(runs, [{"run_id": run_id, "model": model, "started_at": now(), "prompts": "{}", **totals}])


def update_run(store: Store, run_id: str, values: dict[str, Any]) -> None:
    store.db.write_many(_UPDATE_RUN, [{"run": run_id, **values}])


def key_of_a_prompt(store: Store, key: str) -> str:
    """Return the key of one of this store's system prompts, in a run that may have those of several."""
    return f"{store.table}: {key}" if store.root_table else key


def spending_of(run: Any) -> Spending:
    """Return what a run spent, by model. `run` is its line in the history, as a mapping."""
    by_model = json.loads(run["models"]) if run["models"] else {run["model"]: run}
    return Spending({model: Totals.from_dict(totals) for model, totals in by_model.items()})


def spending_in_all(store: Store) -> Spending:
    """Return what all runs have spent, for each model that was sent a request."""
    spending = Spending()
    query = sa.select(*(runs.c[name] for name in ("model", "models", "cost_usd", *_TOTALS))).where(
        store.root.ours(runs)
    )
    for run in store.db.execute(query.order_by(runs.c.started_at)).mappings():
        spending.add(Spending({model: spent for model, spent in spending_of(run).models.items() if spent.requests}))
    return spending


def prune_audit(store: Store, days: float) -> None:
    """Delete attempts older than `days`, except each record's last, and the values that were replaced before then."""
    store.delete(replaced, replaced.c.at < now() - timedelta(days))
    later = attempts.alias("later")
    has_later = sa.exists().where(store.ours(later), later.c.row_id == attempts.c.row_id, later.c.id > attempts.c.id)
    outdated = sa.select().where(store.ours(attempts), attempts.c.at < now() - timedelta(days), has_later)
    # This takes two statements, since MySQL lets no DELETE read its own table.
    for page in store.pages(outdated, attempts.c.id):
        store.db.execute(attempts.delete().where(attempts.c.id.in_([id for (id,) in page])))


def load_checks(store: Store) -> dict[str, CheckResults]:
    """Return each learned model's spot checks. They outlast a run, since a night has few."""
    entries = store.db.execute(checks.select().where(store.ours(checks)))
    return {entry.model: CheckResults(entry.results, tuple(json.loads(entry.times or "[]"))) for entry in entries}


def save_checks(store: Store, by_model: Mapping[str, CheckResults]) -> None:
    entries = [
        {"table_name": store.table, "model": model, "results": results, "times": json.dumps(times)}
        for model, (results, times) in by_model.items()
    ]
    store.db.write_many(store.db.upsert(checks), entries)
