"""What the batch driver asks of a provider's batch API, the plain data that it gets back, and the APIs' HTTP client."""

import logging
import ssl
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import IO, Any, ClassVar, Self

import httpx2

from extract.backends.http import Endpoint, Failure, Keys, Request, Response, Wait, keep_alive
from extract.config.secrets import strike_from_error, strike_from_log
from extract.errors import StopReason
from extract.text import excerpt

_CONNECT_SECONDS = 5


class CallFailed(Exception):
    """A call to a batch API has failed. `status` is None when no usable response came."""

    def __init__(self, failure: Failure, status: int | None = None) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.status = status

    @classmethod
    def unusable(cls, cause: str | BaseException = "a reply that is not the Batch API's") -> Self:
        return cls(Failure(Wait.FAULT, excerpt(strike_from_error(str(cause) or type(cause).__name__), 300)))

    @property
    def lacks_batches(self) -> bool:
        return self.failure.remedy is StopReason.PROVIDER or self.status == 501

    @property
    def had_no_effect(self) -> bool:
        """Whether the provider surely did nothing. After other failures, it may have done what was asked."""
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
    """One provider's batch API. A batch's `key` is ours, to find it again by. Each call raises CallFailed."""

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
        """Return the result in a line. None for a request that never ran, and for a line that cannot be read."""

    @abstractmethod
    async def check(self) -> None:
        """Raise CallFailed if the endpoint has no such API."""

    @abstractmethod
    async def prepare(self, key: str, lines: IO[bytes]) -> str:
        """Take the step before `create`, which costs nothing. Returns a receipt, to be stored before going on."""

    @abstractmethod
    async def create(self, key: str, receipt: str, lines: IO[bytes]) -> RemoteBatch:
        """Create the batch. This is never tried twice, since that could make a second bill."""

    @abstractmethod
    async def find(self, lost: LostBatch) -> RemoteBatch | Unconfirmed | None:
        """Look for a lost batch at the provider. None when it was never made."""

    @abstractmethod
    async def retrieve(self, provider_id: str) -> RemoteBatch: ...

    @abstractmethod
    async def download(self, key: str, remote: RemoteBatch, into: IO[bytes]) -> None:
        """Write an ended batch's result lines, in the same order each time.

        Raises MissingResults, once it has written those that came.
        """

    @abstractmethod
    def leftovers(self, receipt: str, remote: RemoteBatch | None) -> list[str]:
        """Return what to `delete` after a batch that has been collected, or was never made."""

    @abstractmethod
    async def find_leftovers(self, key: str) -> list[str]:
        """Return what to `delete` after a `prepare` whose receipt never came back."""

    @abstractmethod
    async def delete(self, leftover: str) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...


class BatchClient(httpx2.AsyncClient):
    """Adds the key and the pipeline's headers to each request, whose body has to be readable more than once."""

    # The names of headers to take off each request.
    withheld: Collection[str] = ()

    def __init__(self, endpoint: Endpoint, keys: Keys, **options: Any) -> None:
        keys.check()
        super().__init__(
            timeout=httpx2.Timeout(endpoint.settings.timeout, connect=_CONNECT_SECONDS),
            # Certificates are slow to load, and a plain local server needs none.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if endpoint.base_url.startswith("http:") else True,
            # A redirect could carry the key to a host that the pipeline does not name.
            follow_redirects=False,
            **options,
        )
        self._own_headers = endpoint.headers
        self._keys = keys

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        send = super().send
        # A transport of our own could set the socket's options, but the client would then ignore the proxy variables.
        request.extensions["trace"] = _keep_new_connections_alive
        kept = {name: value for name, value in request.headers.items() if name not in self.withheld}

        async def once(key_headers: dict[str, str]) -> tuple[httpx2.Response, Response]:
            request.headers = httpx2.Headers(kept | key_headers | self._own_headers)
            response = await send(request, **options)
            return response, Response(response.status_code, await response.aread() if response.is_error else b"")

        return await self._keys.send(once)


async def _keep_new_connections_alive(event: str, details: dict[str, Any]) -> None:
    if event.endswith(".connect_tcp.complete"):
        keep_alive(details["return_value"].get_extra_info("socket"))
