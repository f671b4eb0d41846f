"""What the batch driver asks of a provider's batch API, and the plain data that it gets back."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import IO, ClassVar, Self

from extract.backends.http.endpoint import Endpoint
from extract.backends.http.failures import Failure, Wait
from extract.backends.http.keys import Keys
from extract.backends.http.wire import Request
from extract.config.secrets import strike_from_error, strike_from_log
from extract.text import excerpt


class CallFailed(Exception):
    """`status` is None when no usable response came."""

    def __init__(self, failure: Failure, status: int | None = None) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.status = status

    @classmethod
    def unusable(cls, cause: str | BaseException = "a reply that is not the Batch API's") -> Self:
        return cls(Failure(Wait.FAULT, excerpt(strike_from_error(str(cause) or type(cause).__name__), 300)))

    @property
    def had_no_effect(self) -> bool:
        """After any other failure, the provider may have done what was asked."""
        return self.status is not None and self.status < 500 and self.status not in (408, 409)


class MissingResults(Exception):
    """A download has fewer results than the provider counts. Going on would delete answers that are paid for."""

    def __init__(self, came: int, counted: int) -> None:
        super().__init__(f"only {came:,} of its {counted:,} results came")


@dataclass(frozen=True)
class Counts:
    """How many of a batch's requests have ended, in each way."""

    completed: int = 0
    failed: int = 0


@dataclass(frozen=True)
class RemoteBatch:
    id: str
    # In the provider's own word, which is only shown.
    status: str
    has_ended: bool
    counts: Counts
    # Where its results are, if it has any.
    result_files: tuple[str, ...] = ()
    # Why it failed as a whole, if it did.
    cause: str | None = None


@dataclass(frozen=True)
class LostBatch:
    """A batch that may have been created, though its id never came back."""

    key: str
    receipt: str
    sent_at: datetime
    requests: int
    # The ids of batches that are known to be other ones.
    others: Collection[str]


@dataclass(frozen=True)
class Unconfirmed:
    """It is too early to say whether a lost batch exists."""

    reason: str


@dataclass(frozen=True, slots=True)
class Result:
    """The HTTP response to one line of a batch."""

    line: int
    status: int
    content: bytes


class BatchApi(ABC):
    """A batch's `key` is ours, and lets it be found again. Each call to the provider raises CallFailed."""

    max_requests: ClassVar[int]
    # The most bytes that a batch's request lines may have together.
    max_bytes: ClassVar[int]
    # From when a batch is sent until none of its results can be left.
    gone_after: ClassVar[timedelta]

    def __init__(self, endpoint: Endpoint, keys: Keys) -> None:
        self._endpoint = endpoint
        logging.getLogger("httpx2").addFilter(strike_from_log)

    @abstractmethod
    def request_line(self, key: str, line: int, request: Request) -> bytes: ...

    @abstractmethod
    def result_in(self, key: str, content: bytes) -> Result | None:
        """None for a request that never ran, and for a line that cannot be read."""

    @abstractmethod
    async def check(self) -> None:
        """Fails where the endpoint has no such API."""

    @abstractmethod
    async def prepare(self, key: str, lines: IO[bytes]) -> str:
        """The step before `create`, which costs nothing. Returns a receipt, to be stored before going on."""

    @abstractmethod
    async def create(self, key: str, receipt: str, lines: IO[bytes]) -> RemoteBatch:
        """Never tried twice, since that could make a second bill."""

    @abstractmethod
    async def find(self, lost: LostBatch) -> RemoteBatch | Unconfirmed | None:
        """Look for a lost batch at the provider. None when it was never made."""

    @abstractmethod
    async def retrieve(self, provider_id: str) -> RemoteBatch: ...

    @abstractmethod
    async def download(self, key: str, remote: RemoteBatch, into: IO[bytes]) -> None:
        """Writes an ended batch's result lines, in the same order each time.

        Raises MissingResults, once it has written those that came.
        """

    @abstractmethod
    def leftovers(self, receipt: str, remote: RemoteBatch | None) -> list[str]:
        """What to `delete` after a batch that has been collected, or was never made."""

    @abstractmethod
    async def find_leftovers(self, key: str) -> list[str]:
        """What to `delete` after a `prepare` whose receipt never came back."""

    @abstractmethod
    async def delete(self, leftover: str) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...
