"""The neutral request and reply. Each protocol module only encodes and decodes these."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal, Protocol

from extract.records import WHOLE, JsonObject, Scope, Usage

if TYPE_CHECKING:
    from extract.backends.protocols.failures import Failure


CHARACTERS_PER_TOKEN = 4
MAX_REPLY_BYTES = 10_000_000
# No model reads or writes this many, so a larger count is a fault in the reply.
_MOST_TOKENS = 100_000_000
_DEEPEST_REPLY = 100
_AFTER_RESULTS = "I have read the results."


class Mode(StrEnum):
    TOOL = "tool"
    JSON_SCHEMA = "json_schema"
    JSON_OBJECT = "json_object"
    TEXT = "text"
    GRAMMAR = "grammar"


class Feature(StrEnum):
    """What a request can use and an endpoint can refuse."""

    TOOLS = "tools"
    NAMED_CHOICE = "named tool_choice"
    REQUIRED_CHOICE = "required tool_choice"
    STRICT_TOOL = "strict function schema"
    JSON_SCHEMA = "json_schema"
    STRICT_SCHEMA = "strict json_schema"
    JSON_OBJECT = "json_object"
    # A request can do without each of the rest.
    ONE_CALL = "parallel_tool_calls"
    MAX_TOKENS = "max_tokens"
    MAX_COMPLETION_TOKENS = "max_completion_tokens"
    CACHE_MARK = "cache marks"
    STORE = "store"
    REASONING_ECHO = "replayed reasoning"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: JsonObject
    strict: bool


@dataclass(frozen=True, eq=False)
class RequestTemplate:
    """The part of a request that is the same for every record. It goes first, so providers can cache it."""

    mode: Mode
    system: str
    answer: Tool
    lookups: tuple[Tool, ...]
    features: frozenset[Feature]
    max_output_tokens: int
    # Characters of prompt, for estimates.
    size: int


@dataclass(slots=True)
class Call:
    id: str
    name: str
    # JSON text, or the object itself on some endpoints.
    arguments: Any


@dataclass(slots=True)
class Round:
    """An assistant message that called look-ups, as the endpoint sent it, and one result for each call."""

    message: Any
    calls: list[Call]
    results: list[str]


@dataclass(slots=True)
class Request:
    template: RequestTemplate
    # The record itself, for a transport that builds its own prompt.
    text: str
    # The record's message, then look-up rounds and re-asks.
    turns: Sequence[str | Round]
    # These too are for a transport that builds its own prompt.
    scope: Scope = WHOLE
    note: str = ""

    @property
    def estimated_tokens(self) -> int:
        characters = self.template.size
        for turn in self.turns:
            characters += len(turn) if isinstance(turn, str) else sum(map(len, turn.results))
        return estimated_tokens(self.text, characters)

    @property
    def record_side(self) -> str:
        """All that was sent beside the template: the record, and what the model and its look-ups made of it."""
        return "\n".join(
            turn if isinstance(turn, str) else "\n".join([*(str(call.arguments) for call in turn.calls), *turn.results])
            for turn in self.turns
        )

    def messages(self, encode_round: Callable[[Round], list[JsonObject]]) -> list[JsonObject]:
        """For OpenAI's two protocols. Gemma and Mistral refuse a user's message after another, or after a result."""
        messages: list[JsonObject] = []
        for turn in self.turns:
            if isinstance(turn, Round):
                messages += encode_round(turn)
            elif messages and messages[-1].get("role") == "user":
                messages[-1]["content"] += f"\n\n{turn}"
            else:
                messages += [{"role": "assistant", "content": _AFTER_RESULTS}] * bool(messages)
                messages.append({"role": "user", "content": turn})
        return messages


def estimated_tokens(text: str, characters: int) -> int:
    """Of a prompt of that many characters, `text` included. Outside ASCII, a character is often a whole token."""
    wide = 0 if text.isascii() else (len(text.encode(errors="replace")) - len(text)) // 2
    return (characters - wide) // CHARACTERS_PER_TOKEN + wide + 1


Finish = Literal["stop", "length", "refused", "discard"]
# Gateways pass on each vendor's own reason for a stop, so these are matched by their stems. None is an interruption.
_FINISHES: dict[str, Finish | None] = {
    "malformed|function_call_filter|schema|unexpected|too_many_tool|pause": "discard",
    "length|max_\\w*tokens|context|limit|truncat|incomplete|compaction": "length",
    "filter|safety|refus|recitation|block|prohibited|guardrail|sensitive|spii|toxic": "refused",
    "error|fail|abort|cancel|time_?d?_?out|insufficient|interrupt": None,
}


def finish_of(*reasons: Any) -> Finish | None:
    """The first of a reply's reasons for stopping that is not a plain end. None if the provider broke off."""
    for reason in reasons:
        if isinstance(reason, str) and reason not in ("stop", "tool_calls", "tool_use", "end_turn"):
            for stems, finish in _FINISHES.items():
                if re.search(stems, reason[:100].lower()):
                    return finish
    return "stop"


@dataclass(slots=True)
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    # "discard" is output that the provider itself called broken.
    finish: Finish = "stop"
    usage: Usage | None = None
    message: Any = None


class Transport(Protocol):
    """What carries a request to a chat model, wherever that runs."""

    @property
    def concurrency(self) -> int | None:
        """The most requests that it takes at once, if it has a limit."""

    async def open(self) -> None: ...

    async def send(self, request: Request) -> "Reply | Failure": ...

    async def close(self) -> None: ...


class WireProtocol(Protocol):
    """What chat.py, responses.py and messages.py each provide."""

    PATH: str
    FEATURES: frozenset[Feature]

    def encode(self, request: Request) -> JsonObject: ...

    def decode(self, body: JsonObject) -> Reply | None:
        """None when the body holds no completion."""


def _number(digits: str) -> Decimal:
    try:
        return Decimal(digits)
    except ArithmeticError:
        return Decimal("Infinity")


def _integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) < 1000 else Decimal("Infinity")


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_integer, parse_constant=Decimal)


def parse_body(text: str) -> Any:
    """A response as JSON, or None. A number past all bounds is infinite, which spoils one value and not the reply."""
    try:
        body = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return None if is_too_deep(body, text) else body


def is_too_deep(value: Any, text: str) -> bool:
    """`value` is `text` parsed. What just passes the parser would overflow the stack in a later step."""
    if text.count("[") + text.count("{") <= _DEEPEST_REPLY:
        return False
    level = [value]
    for _ in range(_DEEPEST_REPLY):
        groups = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [member for group in groups for member in group]):
            return False
    return True


def count(section: Any, *path: str) -> int:
    """A token count. Any level of a usage object may be missing, null or nonsense."""
    for key in path:
        if type(section) is not dict:
            return 0
        section = section.get(key)
    if isinstance(section, Decimal | str) and re.fullmatch(r"[0-9]{1,9}(\.0)?", str(section)):
        section = int(Decimal(section))
    return section if type(section) is int and 0 < section <= _MOST_TOKENS else 0


def string(value: Any) -> str:
    """A member of a reply that should be a string."""
    return value if isinstance(value, str) else ""


def with_ids(calls: list[Call]) -> list[Call]:
    """Gemini sends empty ids, and results need distinct ones. Mistral wants exactly nine alphanumerics."""
    seen = set()
    for call in calls:
        if not call.id or call.id in seen:
            call.id = "c" + token_hex(4)
        seen.add(call.id)
    return calls


def parsed_arguments(call: Call) -> JsonObject | None:
    arguments = parse_body(call.arguments.strip() or "{}") if isinstance(call.arguments, str) else call.arguments
    return arguments if isinstance(arguments, dict) else None


def replayed(calls: list[Call]) -> Iterator[tuple[Call, Any]]:
    """Each call with arguments that parse, since some servers fail on a history whose arguments do not."""
    return ((call, parsed_arguments(call) or {}) for call in calls)
