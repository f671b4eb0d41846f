"""What is known of each endpoint, kept so that a later call need not pay full price or a day to find it out."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta

from extract.runner.batch.call import BatchCall, BatchEndpoint
from extract.store.db import now
from extract.store.work import Batches

# Endpoints gain features and raise limits, which only trying again can show.
_TRUSTED_FOR = timedelta(days=7)


def load(batches: Batches, endpoints: Iterable[BatchEndpoint]) -> None:
    """Start each model where the last call under the same setup left it."""
    stored = json.loads(batches.endpoint_cache() or "{}").get("endpoints", {})
    for endpoint in endpoints:
        known = stored.get(endpoint.snapshot.setup)
        if known and now() - (since := datetime.fromisoformat(known["since"])) < _TRUSTED_FOR:
            endpoint.known_since, endpoint.queue_tokens = since, known["queue_tokens"]
            endpoint.backend.load_modes(known["modes"])
            endpoint.session.part_size.load(known.get("part_size", {}))
            endpoint.session.request_size.load(known.get("request_size", {}))


def save(call: BatchCall) -> None:
    endpoints = {
        each.snapshot.setup: {
            "since": each.known_since.isoformat(),
            "modes": each.backend.dump_modes(),
            "queue_tokens": each.queue_tokens,
            "part_size": each.session.part_size.dump(),
            "request_size": each.session.request_size.dump(),
        }
        for each in call.endpoints.values()
    }
    call.batches.save_endpoint_cache(json.dumps({"version": 2, "endpoints": endpoints}))
