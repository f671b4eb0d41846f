"""What the failure policy knows of one task's requests, and what it can ask a backend to do about them."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from extract.backends.http.failures import Failure
from extract.records import Task


class Finding(Enum):
    """What test requests showed about a refusal that is not the provider's fault."""

    # Another text as long is answered.
    BY_RECORD = auto()
    # Another text as long is refused too, but a short one is answered.
    BY_LENGTH = auto()
    # The cause has gone, or the run has changed its requests, so the record is tried again.
    GONE = auto()


class RetryState(ABC):
    """One task's requests in this run: how they have fared, and what can be done about the last one."""

    def __init__(self, item: Task) -> None:
        self.item = item
        self.has_failed = False
        # A fault is worth waiting out, such as a 500. A refusal is an error whose cause a test request has to show.
        self.faults = self.refusals = 0
        # Its 429s since the model last answered any request.
        self.rate_limits_in_a_row = 0
        # It is passed over when it gets another 429 though other requests were answered in between. The first count
        # starts again whenever some other item recovers from a 429.
        self.passed_over = self.passed_over_in_all = 0
        # How many answers and recoveries the policy had counted at this item's last 429.
        self.counts_at_last_429: tuple[int, int] | None = None
        # Whether a test request was answered while this item kept getting 429s.
        self.is_refused_alone = False
        # When its last request was sent, and how long its last failure took.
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
        """Try a text of that length in this item's place. Returns a Failure if the fault is the provider's."""
