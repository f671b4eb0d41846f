"""What the steps of one `--batch` call share."""

from dataclasses import dataclass

from extract.backends.batch_api import BatchApi
from extract.runner.batch.memory import Memory
from extract.runner.batch.stored import Terms
from extract.runner.engine import Engine
from extract.runner.tally import Tally
from extract.stop_signal import Halt
from extract.store.batches import Batches
from extract.store.session import Store


@dataclass
class Context:
    engine: Engine
    store: Store
    tally: Tally
    halt: Halt
    api: BatchApi

    def __post_init__(self) -> None:
        self.batches = Batches(self.store)
        # Those of the batches that this call submits.
        self.terms = Terms.of(self.engine)
        self.memory = Memory(self.batches, self.engine.extractor.ladder, self.terms.setup)
        # For trouble that the call ends on, but that does not keep it from submitting.
        self.trouble = Halt()
