"""What an HTTP response means, and what its headers say about waiting."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from extract.backends.http.decoding import MAX_REPLY_BYTES, parse_body
from extract.backends.http.endpoint import Endpoint
from extract.backends.http.error_fields import error_fields, without_images
from extract.backends.http.failures import Failure, Wait, classify, is_said
from extract.backends.http.wire import Call, Reply, Request

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_ALLOWANCES = (
    *(f"x-ratelimit-{{}}-{kind}" for kind in ("requests", "tokens")),
    *(f"anthropic-ratelimit-{kind}-{{}}" for kind in ("requests", "tokens", "input-tokens", "output-tokens")),
    "x-ratelimit-{}",
)
_REMAINING = {name.format("remaining"): name for name in _ALLOWANCES}


def read_response(
    endpoint: Endpoint, request: Request, status: int, content: bytes | bytearray, headers: Mapping[str, str]
) -> Reply | Failure:
    if len(content) > MAX_REPLY_BYTES:
        return Failure(Wait.REPLY_LOST, f"HTTP {status}: a reply of over {MAX_REPLY_BYTES:,} bytes, the limit")
    text = content.decode(errors="replace")
    body = parse_body(text)
    if reply := status == 200 and _decoded(endpoint, body):
        return reply
    if request.images:
        body = parse_body(text := without_images(text, were_sent=True))
    if reply := _bad_generation(status, text, body, request):
        return reply
    failure = classify(status, text, body, request)
    if headers.get("x-should-retry") == "true" and not isinstance(failure.remedy, Wait) and status != 429:
        failure.remedy = Wait.FAULT
    failure.retry_after = retry_after(headers, text)
    return failure


def _decoded(endpoint: Endpoint, body: Any) -> Reply | None:
    try:
        return endpoint.protocol.decode(body)
    except (LookupError, TypeError, AttributeError):
        # It is not in the protocol's shape.
        return None


def _bad_generation(status: int, text: str, body: Any, request: Request) -> Reply | None:
    """Return the reply in a 400 by which Groq and OpenAI report their model's bad output. That is no refusal."""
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


def retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """Return the seconds that a failed request was told to wait. On a success, these headers mean nothing.

    A zero is no wait to obey: sending again at once would only be refused again.
    """
    if milliseconds := _seconds(headers.get("retry-after-ms", "")):
        return milliseconds / 1000
    in_body = re.search(r'"retryDelay":\s*"([^"]{1,40})"', text)
    return _seconds(headers.get("retry-after") or (in_body[1] if in_body else "")) or None


def until_next_slot(headers: Mapping[str, str]) -> float | None:
    """Return the seconds in which one request's worth of a used-up allowance comes back. None if none is used up."""
    for remaining in _REMAINING.keys() & headers.keys():
        if headers[remaining] == "0":
            name = _REMAINING[remaining]
            reset, limit = _seconds(headers.get(name.format("reset"), "")), headers.get(name.format("limit"), "")
            # The reset is when the allowance is whole again, which is far later than the next slot.
            return (reset or 0) / max(1, int(limit) if re.fullmatch("[0-9]{1,18}", limit) else 1)
    return None


def _seconds(value: str) -> float | None:
    """Return a number, a duration such as 2m59.5s, an epoch time or a date, as seconds from now."""
    with suppress(ValueError):
        number = float(value)
        if number > 1e9:
            number = (number / 1000 if number > 1e12 else number) - time.time()
        return max(0.0, number) if math.isfinite(number) else None
    if re.fullmatch(r"([0-9]{1,12}(\.[0-9]+)?(ms|s|m|h))+", value):
        return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([\d.]+)(ms|s|m|h)", value))
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return max(0.0, parse(value).timestamp() - time.time())
    return None
