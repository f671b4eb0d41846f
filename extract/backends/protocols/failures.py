"""The one table that says what a provider's error means.

Wording changes and gateways wrap it, so rows match short fragments against the whole body.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from extract.backends.protocols.wire import Feature
from extract.errors import StopReason
from extract.records import Reason
from extract.secrets import strike
from extract.text import excerpt


class Wait(Enum):
    """Wait and retry."""

    RATE_LIMITED = auto()
    FAULT = auto()
    TIMED_OUT = auto()
    UNREACHABLE = auto()


class Adjust(Enum):
    """Send something else, where no one feature is to blame."""

    SMALLER_CAP = auto()
    UNEXPLAINED = auto()


# The four kinds: wait and retry; step down or drop a parameter; reject this record; stop the run.
Remedy = Wait | Feature | Adjust | Reason | StopReason


@dataclass(slots=True)
class Failure:
    remedy: Remedy
    message: str
    retry_after: float | None = None


@dataclass(frozen=True)
class _Row:
    # Several features mean: the first that the request used. If it used none, the row does not apply.
    remedy: Remedy | tuple[Feature, ...]
    fragments: str = ""
    statuses: Collection[int] = ()


_REFUSALS = (400, 404, 405, 415, 422, 500, 501)
_STRICT = (Feature.STRICT_TOOL, Feature.STRICT_SCHEMA)
_FORMATS = (Feature.JSON_SCHEMA, Feature.JSON_OBJECT)

# The first row that fits wins.
_TABLE = (
    _Row(Wait.RATE_LIMITED, "in_flight_budget_exhausted"),
    _Row(
        StopReason.QUOTA,
        "insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_(exceeded|reached)"
        "|usage_limit_exceeded|credit balance is too low|specified api usage limits|billing_(error|hard_limit)",
    ),
    _Row(StopReason.QUOTA, statuses=(402,)),
    _Row(StopReason.AUTH, statuses=(401, 407)),
    _Row(StopReason.AUTH, "invalid_api_key|api key not valid|incorrect api key|authentication_error"),
    _Row(Reason.TOO_LONG, "request too large for|request_too_large"),
    _Row(Reason.TOO_LONG, statuses=(413,)),
    _Row(Wait.RATE_LIMITED, statuses=(429,)),
    _Row(
        Adjust.SMALLER_CAP,
        "max_(completion_|output_)?tokens.{0,6} (is too large|must be less than)|maximum allowed number of output"
        "|range of max_tokens",
    ),
    _Row(
        Reason.TOO_LONG,
        "context_length_exceeded|maximum (context|prompt) length|exceeds the context window|prompt is too long"
        "|exceed context limit|exceeds the maximum number of tokens|reduce the length of the messages"
        "|range of input length|exceed_context_size|exceeds the available context|greater than the context length"
        "|string_above_max_length",
    ),
    _Row(
        Reason.REFUSED,
        "content_filter|content_policy|content management policy|responsibleaipolicy|invalid_prompt|flagged"
        "|data_inspection_failed|content exists risk",
        (400, 403, 422, 451),
    ),
    _Row(StopReason.AUTH, statuses=(403,)),
    _Row(StopReason.PROVIDER, "model_not_found|enable_thinking must be set|must be passed back|thought_signature"),
    _Row((Feature.ONE_CALL,), "parallel_tool_(calls|use)", _REFUSALS),
    _Row((Feature.CACHE_MARK,), "prompt_cache|cache_control", _REFUSALS),
    _Row((Feature.STORE,), r"['\"`]store\\?['\"`]|: store\b", _REFUSALS),
    _Row((Feature.REASONING_ECHO,), "extra_forbidden.*reasoning|reasoning.*(extra_forbidden|unsupported)", _REFUSALS),
    _Row((Feature.MAX_TOKENS, Feature.MAX_COMPLETION_TOKENS), "max_completion_tokens", _REFUSALS),
    _Row(
        (Feature.TOOLS,),
        "tools with reasoning_effort|support (tool use|tools|function call)|tools param requires|tool-call-parser"
        "|tools?.{0,12} (is|are) not supported",
        _REFUSALS,
    ),
    _Row((Feature.NAMED_CHOICE,), "invalid tool_choice type", _REFUSALS),
    _Row((Feature.NAMED_CHOICE, Feature.REQUIRED_CHOICE), "tool.choice", _REFUSALS),
    # Anthropic's compatibility layer takes json_schema only when it is strict.
    _Row(_FORMATS, r"strict: (field required|input should be true)", _REFUSALS),
    _Row(
        (*_STRICT, Feature.JSON_SCHEMA, Feature.NAMED_CHOICE, Feature.REQUIRED_CHOICE),
        r"invalid (json )?schema|schema is too complex|grammar is too large|too many (optional )?parameters|\bstrict\b"
        "|type, propert(y|ies) .* not supported|too much branching|too many states|schema conversion failed",
        _REFUSALS,
    ),
    _Row(_FORMATS, r"response.format|json_schema|json_object|json mode|output_config|text\.format", _REFUSALS),
    _Row((Feature.TOOLS,), r"\btools\b|function.call", (400, 404, 422)),
    _Row(Adjust.UNEXPLAINED, "no endpoints found that can handle"),
    _Row(StopReason.PROVIDER, statuses=(301, 302, 303, 307, 308, 404, 405, 410)),
    _Row(Wait.FAULT, statuses=(200, 408, 409, 425, *range(500, 600))),
)
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "rate_limit_error": 429, "invalid_prompt": 400, "content_filter": 400}


def classify(status: int, text: str, body: Any, used: Collection[Feature]) -> Failure:
    """`body` is `text` parsed, or None when it is not JSON."""
    error = error_in(body)
    if status == 200 and isinstance(error, dict):
        code = error.get("code") or error.get("type")
        status = int(str(code)) if str(code).isdecimal() else _STATUS_OF_CODE.get(str(code), status)
    # A page's markup, or a model's own words in a 200, must not match a fragment.
    is_page = text.lstrip().startswith("<")
    haystack = "" if is_page else (text if status != 200 else str(error or "")).lower()[:20_000]
    message = f"HTTP {status}: {excerpt(strike(_message(text, error, is_page)), 400)}"
    for row in _TABLE:
        if (row.statuses and status not in row.statuses) or not re.search(row.fragments, haystack):
            continue
        remedy = (
            next((each for each in row.remedy if each in used), None) if isinstance(row.remedy, tuple) else row.remedy
        )
        if remedy:
            return Failure(remedy, message)
    return Failure(Adjust.UNEXPLAINED, message)


def error_in(body: Any) -> Any:
    """The error out of any provider's envelope."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        return choices[0].get("error") or body.get("error")
    return body.get("error") or (body if "message" in body or "detail" in body else None)


def _message(text: str, error: Any, is_page: bool) -> str:
    if is_page:
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        return "an HTML page, not an API reply" + (f" ({title[1].strip()})" if title else "")
    if not isinstance(error, dict):
        return str(error or text or "an empty reply")
    upstream = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    return f"{error.get('message') or error.get('detail') or error}" + (f": {upstream}" if upstream else "")
