"""What the steps of one `--batch` call share, and what it leaves for a later call to know."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from pydantic import TypeAdapter

from extract.backends import Price
from extract.backends.batch import BATCH_APIS, BatchApi, BatchedModel
from extract.backends.chat import EndpointBackend
from extract.backends.http import RequestTemplate
from extract.records import Input
from extract.runner.drawing import file_to_send
from extract.runner.job_queue import Work
from extract.runner.model_session import ModelSession
from extract.stop_signal import StopSignal
from extract.store.batches import Batch, Batches
from extract.store.db import now
from extract.text import digest, dump_json, parse_json

# Endpoints gain features and raise limits, which only trying again can show.
_TRUSTED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class BatchSnapshot:
    """What a batch was asked under, since the pipeline may have changed by the time that it is collected."""

    # A hash of all that shapes a request. Under another, a conversation starts again and the mode is settled anew.
    setup: str
    fingerprint: str
    api: str
    # A hash, since the address can hold a secret, and the address as it is safe to print.
    address: str
    shown: str
    price: Price | None
    # The model's label, where that is not its name.
    label: str | None = None
    templates: list[RequestTemplate] = field(default_factory=list)
    # The line and the digits of a test image, for a model that can be tested only in a batch.
    sight_test: tuple[int, str] | None = None
    version: int = 2

    @property
    def batch_api(self) -> type[BatchApi]:
        return BATCH_APIS[self.api]

    def dump(self) -> str:
        return dump_json(_SNAPSHOT.dump_python(self, mode="json"))

    @staticmethod
    def of_batch(batch: Batch) -> "BatchSnapshot":
        return _SNAPSHOT.validate_python(parse_json(batch.snapshot))


_SNAPSHOT = TypeAdapter(BatchSnapshot)


class BatchEndpoint(BatchedModel):
    """A model that can take batches."""

    def __init__(self, session: ModelSession) -> None:
        assert isinstance(session.backend, EndpointBackend)
        super().__init__(session.backend)
        self.session = session
        # A pinned mode needs no trying out, and Azure's batch deployments take no ordinary request.
        self.is_pinned = self.backend.settings.mode != "auto"
        self.ladder.is_settled |= self.is_pinned
        brief, endpoint = self.backend.run.brief, self.backend.endpoint
        price = self.backend.price.in_batch() if self.backend.price else None
        model = endpoint.settings.model_dump(include={"name", "mode", "max_output_tokens", "extra_body"})
        shaping = [brief.fingerprint, list(brief.schema.lookups), endpoint.base_url, endpoint.api, model]
        setup, address = digest(dump_json(shaping)), digest(endpoint.base_url)
        # The snapshot of the batches that this call submits.
        self.snapshot = BatchSnapshot(
            setup, brief.fingerprint, endpoint.api, address, endpoint.shown, price, session.label
        )
        # Since when the rest is known, and how many input tokens the provider lets us queue once it has refused more.
        self.known_since = now()
        self.queue_tokens: int | None = None

    @cached_property
    def api(self) -> BatchApi:
        """The provider's batch API. It is made at its first use, since it needs the key."""
        return self.snapshot.batch_api(self.backend.endpoint, self.backend.keys)

    def recall(self, cache: str | None) -> None:
        """Start where the last call under the same setup left off, so as not to pay full price or a day again."""
        known = json.loads(cache or "{}").get("endpoints", {}).get(self.snapshot.setup)
        if known and now() - (since := datetime.fromisoformat(known["since"])) < _TRUSTED_FOR:
            self.known_since, self.queue_tokens = since, known["queue_tokens"]
            self.ladder.load(known["modes"])
            self.session.part_size.load(known.get("part_size", {}))
            self.session.request_size.load(known.get("request_size", {}))
            self.backend.sight.load(known.get("sight", {}))

    def to_recall(self) -> dict[str, object]:
        return {
            "since": self.known_since.isoformat(),
            "modes": self.ladder.dump(),
            "queue_tokens": self.queue_tokens,
            "part_size": self.session.part_size.dump(),
            "request_size": self.session.request_size.dump(),
            "sight": self.backend.sight.dump(),
        }

    async def close(self) -> None:
        if "api" in vars(self):
            await self.api.close()


class BatchCall(Work):
    """`endpoints` are the models that take batches, by label."""

    def __init__(self, work: Work, endpoints: dict[str, BatchEndpoint]) -> None:
        super().__init__(work.models, work.queue, work.recorder, work.database)
        self.store = work.recorder.store
        self.stop_signal = work.models.stop_signal
        self.batches = Batches(self.store)
        self.endpoints = endpoints
        # This holds trouble that the call ends on, but that does not keep it from submitting.
        self.trouble = StopSignal()

    async def file_of(self, input: Input, file_hash: str) -> bytes | None:
        return file_to_send(self.store, input, file_hash)

    def endpoint_of(self, batch: Batch) -> BatchEndpoint | None:
        """Return the model that a batch was asked of, or else any with the same batch API at the same address."""
        asked = BatchSnapshot.of_batch(batch)
        there = [
            endpoint
            for endpoint in self.endpoints.values()
            if endpoint.snapshot.address == asked.address and endpoint.snapshot.batch_api is asked.batch_api
        ]
        return min(there, key=lambda endpoint: endpoint.session.label != (asked.label or batch.model), default=None)

    def remember_endpoints(self) -> None:
        known = {endpoint.snapshot.setup: endpoint.to_recall() for endpoint in self.endpoints.values()}
        self.store.note(learned=json.dumps({"version": 2, "endpoints": known}))
