"""How much text each model's answer covers, kept from run to run, since finding it out is paid for."""

import json
from datetime import datetime, timedelta

from extract.runner.model_chain import ModelChain
from extract.runner.model_session import ModelSession
from extract.store.db import Store, now
from extract.text import digest, dump_json

# One odd record can make the parts smaller than they need be, which only trying again can show.
_TRUSTED_FOR = timedelta(days=30)


class PartLoads:
    """The stored loads. Making it starts each model where the last run with its schema and output limit left it."""

    def __init__(self, store: Store, models: ModelChain) -> None:
        self._store = store
        self._sessions = {_key(session, models.brief.fingerprint): session for session in models.sessions.values()}
        self._known = {
            key: known
            for key, known in json.loads(store.noted("part_loads") or "{}").items()
            if now() - datetime.fromisoformat(known["since"]) < _TRUSTED_FOR
        }
        for key in self._known.keys() & self._sessions.keys():
            size = self._sessions[key].part_size
            size.most_load, size.is_load_proven = self._known[key]["load"], True

    def save(self) -> None:
        found = {
            key: {"load": size.most_load, "since": now().isoformat()}
            for key, size in ((key, session.part_size) for key, session in self._sessions.items())
            if size.is_load_proven and size.most_load != self._known.get(key, {}).get("load")
        }
        if found:
            self._store.note(part_loads=json.dumps(self._known | found))


def _key(session: ModelSession, fingerprint: str) -> str:
    settings = session.backend.settings.model_dump(include={"name", "max_output_tokens", "extra_body"})
    return digest(dump_json([fingerprint, settings]))
