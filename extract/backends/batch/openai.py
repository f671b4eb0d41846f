"""OpenAI's Batch and Files APIs: the calls, and the lines of their files."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, Any, Literal
from urllib.parse import parse_qsl

import httpx2
import openai
from pydantic import BaseModel, ConfigDict

from extract.backends.batch.base import (
    BatchApi,
    BatchClient,
    CallFailed,
    Counts,
    LostBatch,
    MissingResults,
    RemoteBatch,
    Result,
)
from extract.backends.failure_policy import wait_after
from extract.backends.http import Endpoint, Keys, Request, classify, parse_body, without_images
from extract.config.secrets import strike_from_error
from extract.errors import RunStopped
from extract.records import JsonObject
from extract.text import dump_json, excerpt

log = logging.getLogger("extract")
_METADATA_KEY = "extract_batch"
_LONGEST_PROCESSING = timedelta(minutes=30)
_URLS: dict[str, Literal["/v1/chat/completions", "/v1/responses"]] = {
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
}


class _Checked(BaseModel):
    """Validates the members of a reply that we use, which the SDK does not."""

    model_config = ConfigDict(from_attributes=True)


class _Counts(_Checked):
    completed: int = 0
    failed: int = 0


class _Error(_Checked):
    code: str | None = None
    message: str | None = None


class _Errors(_Checked):
    data: list[_Error] | None = None


class _File(_Checked):
    id: str
    status: str | None = None
    status_details: str | None = None


class _Batch(_Checked):
    id: str
    status: str
    output_file_id: str | None = None
    error_file_id: str | None = None
    request_counts: _Counts | None = None
    errors: _Errors | None = None

    @property
    def remote(self) -> RemoteBatch:
        counts = Counts(**(self.request_counts or _Counts()).model_dump())
        files = tuple(file for file in (self.output_file_id, self.error_file_id) if file)
        if self.status == "failed":
            return RemoteBatch(self.id, self.status, True, counts, files, self.cause)
        is_final = self.status in ("completed", "expired", "cancelled")
        # Answers are paid for, so a batch that counts some has not ended until their file is there.
        has_ended = is_final and bool(self.output_file_id or not counts.completed)
        return RemoteBatch(self.id, self.status, has_ended, counts, files)

    @property
    def cause(self) -> str:
        """Why the batch as a whole failed."""
        errors = (self.errors and self.errors.data) or []
        causes = dict.fromkeys(f"{error.message} ({error.code})" for error in errors)
        return excerpt(strike_from_error(without_images("; ".join(causes))), 400) or "no reason was given"


class OpenAiBatches(BatchApi):
    """OpenAI's batch API. A batch's key names the upload and goes in the metadata. The receipt is the upload's id."""

    max_requests = 50_000
    max_bytes = 200_000_000
    # A day to run, and 30 for which the provider keeps a batch's files.
    gone_after = timedelta(days=31)

    def __init__(self, endpoint: Endpoint, keys: Keys) -> None:
        super().__init__(endpoint, keys)
        http = BatchClient(endpoint, keys)
        self._client = openai.AsyncOpenAI(
            # The SDK insists on a key. Our client takes it off, and adds the real one.
            api_key="unused",
            base_url=endpoint.base_url,
            default_query=dict(parse_qsl(endpoint.query)),
            timeout=http.timeout,
            http_client=http,
        )
        http.withheld = _withheld_headers(self._client, keys)
        # A retry after a lost response would make a second file, or a second bill.
        self._once = self._client.with_options(max_retries=0)

    def request_line(self, key: str, line: int, request: Request) -> bytes:
        url, body = _URLS[self._endpoint.api], self._endpoint.body(request)
        return dump_json({"custom_id": f"line-{line}", "method": "POST", "url": url, "body": body}).encode() + b"\n"

    def result_in(self, key: str, content: bytes) -> Result | None:
        try:
            fields = parse_body(content.decode(errors="replace"))
            line = int(fields["custom_id"].removeprefix("line-"))
            if response := fields.get("response"):
                return Result(line, int(response["status_code"]), dump_json(response["body"]).encode())
            if fields["error"].get("code") in ("batch_expired", "batch_cancelled"):
                return None
            # As an error inside a 200, whose own code then says what it means.
            return Result(line, 200, dump_json({"error": fields["error"]}).encode())
        except (ValueError, OverflowError, LookupError, TypeError, AttributeError):
            return None

    async def prepare(self, key: str, lines: IO[bytes]) -> str:
        with _failures():
            file = await self._once.files.create(file=(_file_name(key), lines, "application/jsonl"), purpose="batch")
            uploaded = _File.model_validate(file)
        try:
            await self._wait_until_processed(uploaded)
        except CallFailed as error:
            # With no status, the failure does not pass for one that left no file behind.
            raise CallFailed(error.failure) from None
        return uploaded.id

    async def _wait_until_processed(self, file: _File) -> None:
        """Poll until the upload is ready. Azure checks it in the background, and refuses a batch until then."""
        deadline, polls = time.monotonic() + _LONGEST_PROCESSING.total_seconds(), 0
        while file.status in ("pending", "running"):
            if time.monotonic() > deadline:
                minutes = _LONGEST_PROCESSING.seconds // 60
                raise CallFailed.unusable(f"the upload {file.id} is still {file.status} after {minutes} minutes")
            if not polls:
                log.info("Waiting for the provider to process %s.", file.id)
            await asyncio.sleep(wait_after(polls))
            polls += 1
            with _failures():
                file = _File.model_validate(await self._client.files.retrieve(file.id))
        if file.status == "error":
            raise CallFailed.unusable(f"the upload {file.id} was refused: {file.status_details or 'no reason given'}")

    def leftovers(self, receipt: str, remote: RemoteBatch | None) -> list[str]:
        return [receipt, *(remote.result_files if remote else ())]

    async def find_leftovers(self, key: str) -> list[str]:
        with _failures():
            files = _listed(await self._client.files.list(purpose="batch"))
            return [file.id async for file in files if file.filename == _file_name(key)]

    async def create(self, key: str, receipt: str, lines: IO[bytes]) -> RemoteBatch:
        with _failures():
            batch = await self._once.batches.create(
                input_file_id=receipt,
                endpoint=_URLS[self._endpoint.api],
                completion_window="24h",
                metadata={_METADATA_KEY: key},
            )
            return _Batch.model_validate(batch).remote

    async def find(self, lost: LostBatch) -> RemoteBatch | None:
        """Look for a lost batch. It reads to the end of the list, whose order the API does not promise."""
        with _failures():
            async for batch in _listed(await self._client.batches.list(limit=100)):
                if (batch.metadata or {}).get(_METADATA_KEY) == lost.key:
                    return _Batch.model_validate(batch).remote
        return None

    async def check(self) -> None:
        with _failures():
            _listed(await self._client.batches.list(limit=1))

    async def retrieve(self, provider_id: str) -> RemoteBatch:
        with _failures():
            return _Batch.model_validate(await self._client.batches.retrieve(provider_id)).remote

    async def download(self, key: str, remote: RemoteBatch, into: IO[bytes]) -> None:
        came: int | None = None
        for number, file in enumerate(remote.result_files):
            try:
                with _failures():
                    async with self._client.files.with_streaming_response.content(file) as response:
                        async for chunk in response.iter_bytes():
                            into.write(chunk)
            except CallFailed as error:
                if error.status != 404:
                    raise
                log.warning("The results of %s are gone from the provider: %s", remote.id, error)
                continue
            # The output file is the first. The error file's requests were not paid for.
            if number == 0:
                into.seek(0)
                came = self._count_results(key, into)
            into.write(b"\n")
        if came is not None and came < remote.counts.completed:
            raise MissingResults(came, remote.counts.completed)

    def _count_results(self, key: str, lines: IO[bytes]) -> int:
        """Return how many results came. A whole line that cannot be read counts, since no download would mend it."""
        numbers, unreadable = set(), 0
        for content in lines:
            if result := self.result_in(key, content):
                numbers.add(result.line)
            else:
                unreadable += content.startswith(b"{") and content.endswith(b"\n")
        return len(numbers) + unreadable if numbers else 0

    async def delete(self, leftover: str) -> None:
        with _failures():
            await self._client.files.delete(leftover)

    async def close(self) -> None:
        await self._client.close()


def _withheld_headers(sdk: openai.AsyncOpenAI, keys: Keys) -> set[str]:
    """Return the names of the SDK's headers that must not be sent.

    Those that it takes from OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS go where OPENAI_API_KEY goes.
    """
    names = map(str.lower, sdk.default_headers if keys.default_is_for else ())
    general = ("accept", "content-type", "user-agent", "x-stainless-")
    return {"authorization", *(name for name in names if not name.startswith(general))}


def _file_name(key: str) -> str:
    return f"extract-{key}.jsonl"


def _listed(page: Any) -> Any:
    """Return the page, unless it is no list. Taken as empty, that would say that a batch was never made."""
    if not isinstance(page.data, list):
        raise ValueError
    return page


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        body: JsonObject = {"error": error.body}
        raise CallFailed(classify(error.status_code, error.response.text, body), error.status_code) from None
    except (openai.OpenAIError, httpx2.HTTPError) as error:
        if isinstance(error.__cause__, RunStopped):
            # The SDK reports the failure of `key_command` as one of the connection.
            raise error.__cause__ from None
        raise CallFailed.unusable(error.__cause__ or error) from None
    except (ValueError, AttributeError, TypeError):
        raise CallFailed.unusable() from None
