"""How much text each model's answer covers, kept from run to run, since finding it out is paid for."""

import json
from datetime import datetime, timedelta

import sqlalchemy as sa

from extract.runner.model_chain import ModelChain
from extract.runner.model_session import ModelSession
from extract.store.db import Store, now, pipelines
from extract.text import digest, dump_json

# One odd record can make the parts smaller than they need be, which only trying again can show.
_TRUSTED_FOR = timedelta(days=30)


class PartLoads:
    """Making one starts each model where the last run with the same schema and output limit left it."""

    def __init__(self, store: Store, models: ModelChain) -> None:
        self._store = store
        self._sessions = {_key(session, models.brief.fingerprint): session for session in models.sessions.values()}
        stored = store.db.execute(sa.select(pipelines.c.part_loads).where(store.ours(pipelines))).scalar()
        self._known = {
            key: known
            for key, known in json.loads(stored or "{}").items()
            if now() - datetime.fromisoformat(known["since"]) < _TRUSTED_FOR
        }
        for key in self._known.keys() & self._sessions.keys():
            size = self._sessions[key].part_size
            size.most_load, size.is_load_proven = self._known[key]["load"], True

    def save(self) -> None:
        learned = {
            key: {"load": size.most_load, "since": now().isoformat()}
            for key, size in ((key, session.part_size) for key, session in self._sessions.items())
            if size.is_load_proven and size.most_load != self._known.get(key, {}).get("load")
        }
        if learned:
            own = pipelines.update().where(self._store.ours(pipelines))
            self._store.db.execute(own.values(part_loads=json.dumps(self._known | learned)))


def _key(session: ModelSession, fingerprint: str) -> str:
    settings = session.backend.settings.model_dump(include={"name", "max_output_tokens", "extra_body"})
    return digest(dump_json([fingerprint, settings]))
