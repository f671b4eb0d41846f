"""What an HTTP response means, whether it came at once or in a batch."""

from collections.abc import Mapping
from typing import Any

from extract.backends.http import rate_headers
from extract.backends.http.decoding import MAX_REPLY_BYTES, parse_body
from extract.backends.http.endpoint import Endpoint
from extract.backends.http.error_fields import error_fields
from extract.backends.http.failures import Failure, Wait, classify, is_said
from extract.backends.http.wire import Call, Reply, Request


def read_response(
    endpoint: Endpoint, request: Request, status: int, content: bytes | bytearray, headers: Mapping[str, str]
) -> Reply | Failure:
    if len(content) > MAX_REPLY_BYTES:
        return Failure(Wait.REPLY_LOST, f"HTTP {status}: a reply of over {MAX_REPLY_BYTES:,} bytes, the limit")
    text = content.decode(errors="replace")
    body = parse_body(text)
    if reply := (status == 200 and _decoded(endpoint, body)) or _bad_generation(status, text, body, request):
        return reply
    failure = classify(status, text, body, request)
    if headers.get("x-should-retry") == "true" and not isinstance(failure.remedy, Wait) and status != 429:
        failure.remedy = Wait.FAULT
    failure.retry_after = rate_headers.retry_after(headers, text)
    return failure


def _decoded(endpoint: Endpoint, body: Any) -> Reply | None:
    try:
        return endpoint.protocol.decode(body)
    except (LookupError, TypeError, AttributeError):
        # It is not in the protocol's shape.
        return None


def _bad_generation(status: int, text: str, body: Any, request: Request) -> Reply | None:
    """Groq and OpenAI report some output that they made and cannot use as a 400. That is an answer, not a refusal."""
    fields = error_fields(status, text, body)
    if is_said("could not finish the message because max_tokens", fields.words, request):
        return Reply(finish="length")
    said = " ".join([*fields.codes, fields.words])
    if is_said("json_validate_failed|output_parse_failed", said, request):
        return Reply(calls=[Call("", "", fields.generation)], finish="discard")
    if is_said("tool_use_failed", said, request):
        is_call = fields.generation.lstrip().startswith("{")
        return Reply(calls=[Call("", "", fields.generation)], finish="discard") if is_call else Reply(fields.generation)
    return None
