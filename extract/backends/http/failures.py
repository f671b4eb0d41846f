"""The one table that says what a provider's error means, and how far that can be trusted.

Wording changes and gateways wrap it, so rows match short fragments. The table only saves requests: an error that no row
explains is looked into by `chat/probes.py`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from extract.backends.http.error_fields import (
    ErrorFields,
    TokenCounts,
    error_fields,
    is_page,
    token_counts,
    without_images,
)
from extract.backends.http.wire import Feature, Request
from extract.config.secrets import strike_from_error
from extract.errors import StopReason
from extract.records import Reason
from extract.text import excerpt


class Wait(Enum):
    """Wait and retry."""

    RATE_LIMITED = auto()
    FAULT = auto()
    # A reply that came too late or was too large. It may have been billed.
    REPLY_LOST = auto()
    UNREACHABLE = auto()


class Adjust(Enum):
    """Send something else, where no one feature is to blame."""

    # The model allows less output, whatever the prompt.
    SMALLER_CAP = auto()
    # This prompt and the output limit do not fit in the context together.
    LESS_ROOM = auto()
    ONLY_IN_BATCHES = auto()
    NO_IMAGES = auto()
    # The request's images are too many or too large.
    FEWER_IMAGES = auto()
    UNEXPLAINED = auto()


ABOUT_THE_CAP = (Adjust.SMALLER_CAP, Adjust.LESS_ROOM)


class Basis(Enum):
    """What a remedy rests on."""

    # The error's code, or words that only this cause has.
    CERTAIN = auto()
    WORDS = auto()
    STATUS = auto()


# The four kinds: wait and retry; step down or drop a parameter; reject this record; stop the run.
Remedy = Wait | Feature | Adjust | Reason | StopReason


@dataclass(slots=True)
class Failure:
    remedy: Remedy
    message: str
    basis: Basis = Basis.CERTAIN
    retry_after: float | None = None
    counts: TokenCounts | None = None
    # How many images a request may have, if the error says so.
    most_images: int | None = None

    @property
    def is_unexplained(self) -> bool:
        """Whether it is a refusal of which only the status is known."""
        return self.basis is Basis.STATUS and not isinstance(self.remedy, Wait) and self.remedy is not StopReason.QUOTA


class _Row(NamedTuple):
    # Several features mean: the first that the request used. If it used none, the row does not apply.
    remedy: Remedy | tuple[Feature, ...]
    fragments: str = ""
    statuses: Collection[int] = ()
    # Set for an error that only a look-up's results bring about, since no test request could confirm it.
    is_certain: bool = False
    needs_images: bool = False


_REFUSALS = (400, 404, 405, 415, 422, 500, 501)
_STRICT = (Feature.STRICT_TOOL, Feature.STRICT_SCHEMA)
_FORMATS = (Feature.JSON_SCHEMA, Feature.JSON_OBJECT)
_MOST_IMAGES = (
    r"(?:at most|up to|maximum of|more than|limited to) ([0-9]{1,4}) image"
    r"|too many images[^0-9]{0,60}(?:max|limit)[a-z :=]{0,20}([0-9]{1,4})\b"
)

# The first row that fits wins.
_TABLE = (
    _Row(Wait.RATE_LIMITED, "in_flight_budget_exhausted"),
    _Row(
        StopReason.QUOTA,
        "insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_(exceeded|reached)"
        "|usage_limit_exceeded|credit balance is too low|specified api usage limits|billing_(error|hard_limit)"
        "|budget_exceeded|insufficient balance",
    ),
    _Row(StopReason.QUOTA, statuses=(402,)),
    _Row(StopReason.AUTH, "invalid_api_key|api key not valid|incorrect api key|authentication_error"),
    _Row(StopReason.AUTH, statuses=(401, 407)),
    _Row(Reason.TOO_LONG, "request too large for"),
    _Row(Adjust.FEWER_IMAGES, "request_too_large", needs_images=True),
    _Row(Reason.TOO_LONG, "request_too_large"),
    _Row(Wait.RATE_LIMITED, statuses=(429,)),
    _Row(
        Adjust.NO_IMAGES,
        "image_url is only supported|unknown variant .image|content.? must be a string|support image input"
        "|not a multimodal model|image inputs? (is|are) not supported|not support (multimodal|images|vision)"
        "|missing data required for image input|at most 0 image",
        _REFUSALS,
        needs_images=True,
    ),
    _Row(
        Adjust.FEWER_IMAGES,
        rf"{_MOST_IMAGES}|too many images|image[a-z ]{{0,30}} (exceeds?|too large)|only supports? one image",
        (*_REFUSALS, 413),
        needs_images=True,
    ),
    _Row(Adjust.ONLY_IN_BATCHES, "operationnotsupported"),
    _Row(
        Adjust.SMALLER_CAP,
        "max_(completion_|output_)?tokens.{0,8} (is too large|must be less than|cannot be greater)"
        "|maximum allowed number of output|range of max_tokens",
    ),
    _Row(
        Reason.TOO_LONG,
        "context.?(length|window|size|limit).?exceeded|max(imum)? (context|prompt|model|input) length"
        "|(exceed|longer than|greater than)[a-z_' ]{0,30}context|context length is only"
        "|(prompt|input) (is )?too long|too.many.(prompt|input).tokens|input tokens exceed"
        "|exceeds the maximum number of tokens|reduce the length of the (messages|input)|range of input length"
        r"|string_above_max_length|tokens \+ .?max_new_tokens",
    ),
    _Row(Adjust.FEWER_IMAGES, statuses=(413,), needs_images=True),
    _Row(Reason.TOO_LONG, statuses=(413,)),
    _Row(
        Reason.REFUSED,
        "content_filter|content_policy|content management policy|responsibleaipolicy|invalid_prompt"
        "|(input|prompt|content) was flagged|data_inspection_failed|content exists risk",
        (400, 403, 422, 451),
    ),
    _Row(StopReason.AUTH, statuses=(403,)),
    _Row(StopReason.PROVIDER, "model_not_found|enable_thinking must be set"),
    _Row(StopReason.PROVIDER, "must be passed back|thought_signature", is_certain=True),
    _Row((Feature.SEVERAL_CALLS,), "parallel_tool_(calls|use)", _REFUSALS),
    _Row((Feature.CACHE_MARK,), "prompt_cache|cache_control", _REFUSALS),
    _Row((Feature.STORE,), r"['\"`]store\\?['\"`]|(: |body\.)store\b", _REFUSALS),
    _Row((Feature.REASONING_ECHO,), "reasoning_(content|details)|reasoning.{0,3} is unsupported", _REFUSALS, True),
    _Row((Feature.MAX_TOKENS, Feature.MAX_COMPLETION_TOKENS), "max_completion_tokens", _REFUSALS),
    _Row(
        (Feature.TOOLS,),
        "tools with reasoning_effort|support (tool use|tools|function call)|tools param requires|tool-call-parser"
        "|tools?( use| calls?| calling)?.? (is|are) not supported",
        _REFUSALS,
    ),
    _Row((Feature.NAMED_CHOICE,), "invalid tool_choice type", _REFUSALS),
    _Row((Feature.NAMED_CHOICE, Feature.REQUIRED_CHOICE), "tool.choice", _REFUSALS),
    # Anthropic's compatibility layer takes json_schema only when it is strict.
    _Row(_FORMATS, r"strict: (field required|input should be true)", _REFUSALS),
    _Row(
        (*_STRICT, Feature.JSON_SCHEMA, Feature.NAMED_CHOICE, Feature.REQUIRED_CHOICE),
        r"invalid (json )?schema|schema is too complex|grammar is too large|too many (optional )?parameters"
        r"|[.'`\"]strict\b|type, propert(y|ies) .{0,99} not supported|too much branching|too many states"
        "|schema conversion failed",
        _REFUSALS,
    ),
    _Row(_FORMATS, r"response.format|json_schema|json_object|json mode|output_config|text\.format", _REFUSALS),
    _Row(StopReason.PROVIDER, statuses=(301, 302, 303, 307, 308, 404, 405, 410)),
    _Row(Wait.FAULT, statuses=(200, 408, 409, 425, *range(500, 600))),
)
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "rate_limit_error": 429, "invalid_prompt": 400, "content_filter": 400}


def classify(status: int, text: str, body: Any, request: Request | None = None) -> Failure:
    """Return what an error means. `body` is `text` parsed, if it is JSON. `request` is None if no model was asked."""
    fields = error_fields(status, text, body)
    if status == 200:
        status = next(filter(None, map(_status_in, fields.codes)), status)
    message = f"HTTP {status}: {excerpt(strike_from_error(without_images(_shown(fields, text))), 400)}"
    used, codes, words = request.template.features if request else (), " ".join(fields.codes), fields.words
    for row in _TABLE:
        if row.needs_images and not (request and request.images):
            continue
        remedy = (
            next((feature for feature in row.remedy if feature in used), None)
            if type(row.remedy) is tuple
            else row.remedy
        )
        if remedy is None or isinstance(remedy, tuple) or (row.statuses and status not in row.statuses):
            continue
        if not row.fragments:
            return Failure(remedy, message, Basis.STATUS)
        is_coded = bool(re.search(row.fragments, codes))
        if is_coded or is_said(row.fragments, words, request):
            # A 5xx may pass by itself, whatever it names.
            by_words = Basis.STATUS if status >= 500 and isinstance(remedy, Feature) else Basis.WORDS
            failure = Failure(remedy, message, Basis.CERTAIN if is_coded or row.is_certain else by_words)
            if remedy is Adjust.FEWER_IMAGES and (most := re.search(_MOST_IMAGES, words)):
                failure.most_images = int(most[1] or most[2])
            return _with_room(failure, words, request.template.max_output_tokens) if request else failure
    return Failure(Adjust.UNEXPLAINED, message, Basis.STATUS)


def is_said(fragments: str, words: str, request: Request | None) -> bool:
    """Return whether the provider says so itself. Words that the record has too may be its echo."""
    said = {found[0] for found in re.finditer(fragments, words)}
    sent = " ".join(request.record_side.lower().split()) if request and said else ""
    return any(phrase not in sent for phrase in said)


def _with_room(failure: Failure, words: str, cap: int) -> Failure:
    """Mark a failure that comes from the prompt and output limit together, which servers word as either fault."""
    if failure.remedy in (Adjust.SMALLER_CAP, Reason.TOO_LONG):
        counts = token_counts(words, cap)
        if counts.includes_cap and (counts.context is not None or failure.remedy is Reason.TOO_LONG):
            failure.remedy, failure.counts = Adjust.LESS_ROOM, counts
    return failure


def _status_in(code: str) -> int | None:
    return int(code) if re.fullmatch("[3-5][0-9][0-9]", code) else _STATUS_OF_CODE.get(code)


def _shown(fields: ErrorFields, text: str) -> str:
    if is_page(text):
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        return "an HTML page, not an API reply" + (f" ({title[1].strip()})" if title else "")
    return fields.shown or text or "an empty reply"
