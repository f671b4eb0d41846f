"""Anthropic's Message Batches, which have no files and no metadata. Our key is in each request's `custom_id`."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar
from urllib.parse import parse_qsl, quote

import httpx2
from pydantic import AwareDatetime, BaseModel, ValidationError

from extract.backends.batch.base import (
    BatchApi,
    BatchClient,
    CallFailed,
    Counts,
    LostBatch,
    MissingResults,
    RemoteBatch,
    Result,
    Unconfirmed,
)
from extract.backends.failure_policy import wait_after
from extract.backends.http import Endpoint, Keys, Request, Wait, classify, parse_body
from extract.text import dump_json

_OPENING, _CLOSING = b'{"requests":[', b"]}"
_CHUNK_BYTES = 1 << 20
_LARGEST_PAGE = 1000
_TRIES = 3
# A wider span only makes a lost batch wait for more of other jobs' batches. A narrower one could pay for it twice.
_CLOCK_ERROR = timedelta(hours=1)
_LONGEST_UPLOAD = timedelta(days=1)
# The provider may still be creating a batch whose sender has just been cut off.
_LISTED_WITHIN = timedelta(minutes=5)
# An errored result has no HTTP status, so it gets the one that an ordinary request would have had.
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "timeout_error": 504,
    "overloaded_error": 529,
}

_Reply = TypeVar("_Reply", bound=BaseModel)


class _Counts(BaseModel):
    processing: int
    succeeded: int
    errored: int
    canceled: int
    expired: int


class _Batch(BaseModel):
    """A batch, without `results_url`, which could take the key to a host that the pipeline does not name."""

    id: str
    processing_status: str
    request_counts: _Counts
    created_at: AwareDatetime
    archived_at: str | None = None

    @property
    def requests(self) -> int:
        return sum(self.request_counts.model_dump().values())

    @property
    def remote(self) -> RemoteBatch:
        if self.archived_at:
            return RemoteBatch(self.id, "archived", has_ended=True, counts=Counts())
        own, has_ended = self.request_counts, self.processing_status == "ended"
        counts = Counts(own.succeeded, own.errored + own.canceled + own.expired)
        return RemoteBatch(self.id, self.processing_status, has_ended, counts, (self.id,) if has_ended else ())


class _Page(BaseModel):
    data: list[_Batch]
    has_more: bool


class _Body:
    """A file of request lines as one JSON object. It can be read again, for a second try with a new key."""

    def __init__(self, lines: IO[bytes]) -> None:
        self._lines = lines
        # Each line's end becomes a comma, except the last one, which is left out.
        self._size = lines.seek(0, os.SEEK_END) - 1
        self.length = len(_OPENING) + self._size + len(_CLOSING)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield _OPENING
        self._lines.seek(0)
        while chunk := self._lines.read(min(_CHUNK_BYTES, self._size - self._lines.tell())):
            yield chunk.replace(b"\n", b",")
        yield _CLOSING


class MessageBatches(BatchApi):
    """Anthropic's batch API. The receipt is the time on the provider's clock just before the batch was sent."""

    max_requests = 100_000
    max_bytes = 256_000_000 - len(_OPENING + _CLOSING)
    # Results are kept for 29 days from the batch's creation.
    gone_after = timedelta(days=29) + _LONGEST_UPLOAD

    def __init__(self, endpoint: Endpoint, keys: Keys) -> None:
        super().__init__(endpoint, keys)
        self._url = f"{endpoint.base_url}{endpoint.protocol.PATH}/batches"
        query = dict(parse_qsl(endpoint.query))
        self._client = BatchClient(endpoint, keys, headers=keys.default_headers, params=query)

    def request_line(self, key: str, line: int, request: Request) -> bytes:
        return dump_json({"custom_id": f"{key}-{line}", "params": self._endpoint.body(request)}).encode() + b"\n"

    def result_in(self, key: str, content: bytes) -> Result | None:
        if (line := _line_number(key, content)) is None:
            return None
        try:
            result = parse_body(content.decode(errors="replace"))["result"]
            if result["type"] == "succeeded":
                return Result(line, 200, dump_json(result["message"]).encode())
            if result["type"] == "errored":
                # A gateway may leave out the envelope around the error.
                error = result["error"].get("error") or result["error"]
                return Result(line, _STATUS_OF_ERROR.get(error.get("type"), 500), dump_json({"error": error}).encode())
        except (ValueError, LookupError, TypeError, AttributeError):
            return None
        return None

    async def check(self) -> None:
        await self._page(limit=1)

    async def prepare(self, key: str, lines: IO[bytes]) -> str:
        """Return the provider's time. This shows a wrong key or address, which a hang-up on a long body would not."""
        _, providers_time = await self._page(limit=1)
        return providers_time.isoformat()

    async def create(self, key: str, receipt: str, lines: IO[bytes]) -> RemoteBatch:
        body = _Body(lines)
        async with self._call("POST", content=body, headers={"content-length": str(body.length)}) as response:
            return (await _read(response, _Batch)).remote

    async def find(self, lost: LostBatch) -> RemoteBatch | Unconfirmed | None:
        """Look for a lost batch. Time and size make a candidate, and only its results show whose it is."""
        sent = datetime.fromisoformat(lost.receipt)
        # Either clock may be wrong, since the one that dated the reply can be a gateway's.
        earliest = min(sent, lost.sent_at) - _CLOCK_ERROR
        latest = max(sent, lost.sent_at) + _CLOCK_ERROR + _LONGEST_UPLOAD
        listed, providers_time = await self._listed_since(earliest)
        undecided = []
        for batch in listed:
            is_alike = batch.created_at <= latest and batch.requests == lost.requests
            if not is_alike or batch.id in lost.others or batch.archived_at:
                continue
            is_ours = await self._has_key(batch.id, lost.key) if batch.remote.has_ended else None
            if is_ours:
                return batch.remote
            if is_ours is None:
                undecided.append(batch.id)
        if undecided:
            return Unconfirmed(f"it may be {' or '.join(undecided[:3])}, whose results cannot be read yet")
        if providers_time < sent + _LISTED_WITHIN:
            return Unconfirmed(f"the provider may take {_LISTED_WITHIN.seconds // 60} minutes to list it")
        return None

    async def retrieve(self, provider_id: str) -> RemoteBatch:
        async with self._call("GET", provider_id) as response:
            return (await _read(response, _Batch)).remote

    async def download(self, key: str, remote: RemoteBatch, into: IO[bytes]) -> None:
        """Write the result lines in sorted order, since the API does not promise the same order twice."""
        if not remote.result_files:
            return
        offsets = {}
        with TemporaryFile() as unsorted:
            async with aclosing(self._result_lines(remote.id)) as lines:
                async for content in lines:
                    if (line := _line_number(key, content)) is not None:
                        offsets[line] = unsorted.tell()
                        unsorted.write(content + b"\n")
            for line in sorted(offsets):
                unsorted.seek(offsets[line])
                into.write(unsorted.readline())
        if len(offsets) < (expected := remote.counts.completed + remote.counts.failed):
            raise MissingResults(len(offsets), expected)

    def leftovers(self, receipt: str, remote: RemoteBatch | None) -> list[str]:
        return [remote.id] if remote else []

    async def find_leftovers(self, key: str) -> list[str]:
        return []

    async def delete(self, leftover: str) -> None:
        async with self._call("DELETE", leftover) as response:
            await response.aread()

    async def close(self) -> None:
        await self._client.aclose()

    async def _page(self, **query: str | int) -> tuple[_Page, datetime]:
        """Return one page of the list of batches, and the provider's time when it replied."""
        async with self._call("GET", params=query) as response:
            return await _read(response, _Page), _time_of(response)

    async def _listed_since(self, earliest: datetime) -> tuple[list[_Batch], datetime]:
        """Return the batches made since then, newest first, and the provider's time when it listed them."""
        page, providers_time = await self._page(limit=_LARGEST_PAGE)
        listed: dict[str, _Batch] = {}
        while True:
            # A list that does not move on must not pass for one that lacks the batch.
            if page.has_more and (not page.data or page.data[-1].id in listed):
                raise CallFailed.unusable()
            listed |= {batch.id: batch for batch in page.data if batch.created_at >= earliest}
            if not page.has_more or page.data[-1].id not in listed:
                return list(listed.values()), providers_time
            page, _ = await self._page(limit=_LARGEST_PAGE, after_id=page.data[-1].id)

    async def _has_key(self, provider_id: str, key: str) -> bool | None:
        """Return whether a batch has our key, if its results tell. They may be another job's, so few are read."""
        try:
            async with aclosing(self._result_lines(provider_id)) as lines:
                async for content in lines:
                    fields = parse_body(content.decode(errors="replace"))
                    if isinstance(fields, dict) and isinstance(custom_id := fields.get("custom_id"), str):
                        return custom_id.startswith(f"{key}-")
        except CallFailed as error:
            # If its owner has just deleted it, the next list will not have it.
            if error.status != 404:
                raise
        return None

    async def _result_lines(self, provider_id: str) -> AsyncGenerator[bytes]:
        """Yield the result lines, split as bytes: an answer can hold characters at which a text's lines end."""
        async with self._call("GET", provider_id, "results", headers={"accept": "*/*"}) as response:
            rest = b""
            async for chunk in response.aiter_bytes():
                *whole, rest = (rest + chunk).split(b"\n")
                for content in whole:
                    yield content
            # A last line with no line end may have been cut off.
            if parse_body(rest.decode(errors="replace")) is not None:
                yield rest

    @asynccontextmanager
    async def _call(self, method: str, *path: str, **parts: Any) -> AsyncIterator[httpx2.Response]:
        """Yield a successful response, whose body is still to be read."""
        url = "/".join([self._url, *(quote(step, safe="") for step in path)])
        try:
            async with aclosing(await self._send(self._client.build_request(method, url, **parts))) as response:
                yield response
        except httpx2.HTTPError as error:
            raise CallFailed.unusable(error) from None

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        # A second POST could make a second bill.
        for number in range(0 if request.method == "POST" else _TRIES - 1):
            try:
                return await self._send_once(request)
            except CallFailed as error:
                if not isinstance(error.failure.remedy, Wait):
                    raise
            await asyncio.sleep(wait_after(number))
        return await self._send_once(request)

    async def _send_once(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._client.send(request, stream=True)
        except httpx2.HTTPError as error:
            raise CallFailed.unusable(error) from None
        if response.is_success:
            return response
        async with aclosing(response):
            text = (await response.aread()).decode(errors="replace")
        raise CallFailed(classify(response.status_code, text, parse_body(text)), response.status_code)


async def _read(response: httpx2.Response, shape: type[_Reply]) -> _Reply:
    try:
        return shape.model_validate_json(await response.aread())
    except ValidationError:
        raise CallFailed.unusable() from None


def _time_of(response: httpx2.Response) -> datetime:
    """Return when the response was sent, by its Date header. Without one, our own clock is used."""
    try:
        stated = parsedate_to_datetime(response.headers.get("date", ""))
    except ValueError:
        return datetime.now(UTC)
    return stated if stated.tzinfo else stated.replace(tzinfo=UTC)


def _line_number(key: str, content: bytes) -> int | None:
    """Return a result's line number, even if its answer is unreadable. No answer can hold the key."""
    found = re.search(rb'"custom_id"\s*:\s*"%b-([0-9]{1,9})"' % key.encode(), content)
    return int(found[1]) if found else None
