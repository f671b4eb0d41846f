"""What is known of the endpoint, kept so that a later call need not pay full price to find it out."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from extract.backends.llm.mode_ladder import ModeLadder
from extract.backends.protocols.wire import Feature
from extract.store.batches import Batches
from extract.store.types import now

# Endpoints gain features and raise limits, which only trying again can show.
_TRUSTED_FOR = timedelta(days=7)
# Our count of tokens is an estimate.
_SHARE_OF_THE_QUEUE = 0.8
_OF_THE_LADDER = ("usable", "cap", "floor", "settled", "tools_proven")


@dataclass
class _Learned:
    setup: str
    since: datetime
    usable: frozenset[Feature]
    cap: int
    floor: int
    settled: bool
    tools_proven: bool
    queue_tokens: int | None = None


_LEARNED = TypeAdapter(_Learned)


class EndpointCache:
    """Starts the ladder where the last call under this setup left it."""

    def __init__(self, batches: Batches, ladder: ModeLadder, setup: str) -> None:
        self._batches = batches
        self._ladder = ladder
        known = _LEARNED.validate_json(stored) if (stored := batches.learned()) else None
        if not (known and known.setup == setup and now() - known.since < _TRUSTED_FOR):
            known = _Learned(setup, now(), **self._of_the_ladder())
        self._learned = known
        self.restore()

    @property
    def queue_tokens(self) -> int | None:
        """How many input tokens the provider lets us queue, once it has refused more."""
        return self._learned.queue_tokens

    def queue_refused(self, queued: int, cause: str) -> int:
        """The provider would not queue that many tokens. Returns how many to queue from now on."""
        stated = re.search(r"Limit: (\d[\d,]*)", cause)
        share = int(int(stated[1].replace(",", "")) * _SHARE_OF_THE_QUEUE) if stated else queued
        # Near the limit, our estimate was too low. Far below it, other jobs were filling the queue.
        self._learned.queue_tokens = tokens = queued // 2 if share // 2 < queued <= share else share
        return tokens

    def restore(self) -> None:
        """Put the ladder back as it was last saved."""
        for name in _OF_THE_LADDER:
            setattr(self._ladder, name, getattr(self._learned, name))

    def save(self) -> None:
        self._learned = replace(self._learned, **self._of_the_ladder())
        self._batches.learn(_LEARNED.dump_json(self._learned).decode())

    def _of_the_ladder(self) -> dict[str, Any]:
        return {name: getattr(self._ladder, name) for name in _OF_THE_LADDER}
