"""What the steps of one `--batch` call share."""

from functools import cached_property

from extract.backends.batch.base import BatchApi
from extract.backends.batch.registry import BATCH_APIS
from extract.backends.chat.endpoint_backend import EndpointBackend
from extract.runner.batch import can_batch
from extract.runner.batch.snapshot import BatchSnapshot
from extract.runner.model_chain import ModelChain
from extract.runner.model_session import ModelSession
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.stop_signal import StopSignal
from extract.store.db import Store, now
from extract.store.work import Batch, Batches, Queue


class BatchEndpoint:
    """A model that can take batches."""

    def __init__(self, session: ModelSession) -> None:
        assert isinstance(session.backend, EndpointBackend)
        self.session = session
        self.backend = session.backend
        # A pinned mode needs no trying out, and Azure's batch deployments take no ordinary request.
        self.is_pinned = self.backend.settings.mode != "auto"
        self.backend.is_settled |= self.is_pinned
        # That of the batches that this call submits.
        self.snapshot = BatchSnapshot.of(self.backend, session.label)
        # Since when the rest is known, and how many input tokens the provider lets us queue once it has refused more.
        self.known_since = now()
        self.queue_tokens: int | None = None

    @cached_property
    def api(self) -> BatchApi:
        """Made at its first use, since it needs the key."""
        return BATCH_APIS[self.snapshot.api](self.backend.endpoint, self.backend.keys)

    async def close(self) -> None:
        if "api" in vars(self):
            await self.api.close()


def batch_endpoints(models: ModelChain) -> dict[str, BatchEndpoint]:
    return {label: BatchEndpoint(each) for label, each in models.sessions.items() if can_batch(each.backend)}


class BatchCall:
    def __init__(
        self, models: ModelChain, store: Store, queue: Queue, recorder: OutcomeRecorder, database: str
    ) -> None:
        self.models = models
        self.store = store
        self.queue = queue
        self.recorder = recorder
        self.database = database
        self.stop_signal = models.stop_signal
        self.batches = Batches(store)
        self.endpoints = batch_endpoints(models)
        # For trouble that the call ends on, but that does not keep it from submitting.
        self.trouble = StopSignal()

    def endpoint_of(self, batch: Batch) -> BatchEndpoint | None:
        """The model that it was asked of, or else any with the same batch API at the same address."""
        asked = BatchSnapshot.load(batch.snapshot)
        there = [each for each in self.endpoints.values() if each.snapshot.address == asked.address]
        there = [each for each in there if BATCH_APIS[each.snapshot.api] is BATCH_APIS[asked.api]]
        return min(there, key=lambda each: each.session.label != (asked.label or batch.model), default=None)
