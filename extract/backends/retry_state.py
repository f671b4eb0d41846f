"""What the failure policy knows of one work item's requests, and what it can ask a backend to do about them."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from extract.backends.protocols.failures import Failure
from extract.records import WorkItem


class Finding(Enum):
    """What test requests showed about a refusal that is not the provider's fault."""

    # Another text as long is answered.
    BY_RECORD = auto()
    # Another text as long is refused too, but a short one is answered.
    BY_LENGTH = auto()
    # Its cause has gone, or the run has changed its requests.
    GONE = auto()


class RetryState(ABC):
    """One work item's requests in this run: how they have fared, and what can be done about the last one."""

    def __init__(self, item: WorkItem) -> None:
        self.item = item
        self.has_failed = False
        self.faults = self.refusals = 0
        # Its 429s since any request was answered, and those that came after an answer: lately, and in all.
        self.rate_limits_in_a_row = self.passed_over = self.passed_over_in_all = 0
        # The policy's counts at its last 429.
        self.counts_at_last_429: tuple[int, int] | None = None
        self.is_refused_alone = False
        self.sent_at = self.seconds = 0.0

    @abstractmethod
    def adjust(self, failure: Failure, *, for_the_run: bool) -> bool:
        """Make the next request differ in what was refused. False when there is nothing left to change."""

    @abstractmethod
    def step_down(self) -> bool:
        """Ask about this item alone in a plainer mode. False when there is none."""

    @abstractmethod
    async def others_are_answered(self, length: int = 0) -> bool:
        """Whether the model answers another text of about that length or more, sent since the last failure."""

    @abstractmethod
    async def diagnose(self, length: int) -> Finding | Failure:
        """Try a text of that length in this item's place. A failure is the provider's own."""
