"""The results of each learned model's checks against the fallback. They outlast a run, since a night has few."""

import json
from collections.abc import Mapping

from extract.records import CheckResults
from extract.store.db import Store, checks


def load_checks(store: Store) -> dict[str, CheckResults]:
    entries = store.db.execute(checks.select().where(store.ours(checks)))
    return {entry.model: CheckResults(entry.results, tuple(json.loads(entry.times or "[]"))) for entry in entries}


def save_checks(store: Store, by_model: Mapping[str, CheckResults]) -> None:
    entries = [
        {"table_name": store.table, "model": model, "results": results, "times": json.dumps(times)}
        for model, (results, times) in by_model.items()
    ]
    store.db.write_many(store.db.upsert(checks), entries)
