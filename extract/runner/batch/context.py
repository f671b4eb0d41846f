"""What the steps of one `--batch` call share."""

from dataclasses import dataclass

from extract.backends.batch_api import BatchApi
from extract.runner.batch.endpoint_cache import EndpointCache
from extract.runner.batch.snapshot import BatchSnapshot
from extract.runner.model_session import Engine
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.stop_signal import StopSignal
from extract.store.batches import Batches
from extract.store.session import Store


@dataclass
class Context:
    engine: Engine
    store: Store
    recorder: OutcomeRecorder
    stop_signal: StopSignal
    api: BatchApi

    def __post_init__(self) -> None:
        self.batches = Batches(self.store)
        # Those of the batches that this call submits.
        self.terms = BatchSnapshot.of(self.engine)
        self.memory = EndpointCache(self.batches, self.engine.extractor.ladder, self.terms.setup)
        # For trouble that the call ends on, but that does not keep it from submitting.
        self.trouble = StopSignal()
