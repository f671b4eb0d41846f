"""The results of each learned model's checks against the fallback. They outlast a run, since a night has few."""

from collections.abc import Mapping

from extract.store.session import Store
from extract.store.tables import checks


def load_checks(store: Store) -> dict[str, str]:
    return {each.model: each.results for each in store.db.execute(checks.select().where(store.ours(checks)))}


def save_checks(store: Store, by_model: Mapping[str, str]) -> None:
    entries = [{"table_name": store.table, "model": model, "results": each} for model, each in by_model.items()]
    store.db.write_many(store.db.upsert(checks), entries)
