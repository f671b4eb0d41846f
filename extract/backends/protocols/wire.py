"""The neutral request and reply. Each protocol module only encodes and decodes these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal, Protocol

from extract.records import WHOLE, JsonObject, Scope, Usage
from extract.text import parse_json

if TYPE_CHECKING:
    from extract.backends.protocols.failures import Failure


CHARACTERS_PER_TOKEN = 4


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


def estimated_tokens(text: str, characters: int) -> int:
    """Of a prompt of that many characters, `text` included. Outside ASCII, a character is often a whole token."""
    wide = 0 if text.isascii() else (len(text.encode(errors="replace")) - len(text)) // 2
    return (characters - wide) // CHARACTERS_PER_TOKEN + wide + 1


Finish = Literal["stop", "length", "refused", "discard"]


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


def count(section: Any, *path: str) -> int:
    """A token count. Any level of a usage object may be missing or null."""
    for key in path:
        if type(section) is not dict:
            return 0
        section = section.get(key)
    return int(section or 0)


def with_ids(calls: list[Call]) -> list[Call]:
    """Gemini sends empty ids, and results need distinct ones. Mistral wants exactly nine alphanumerics."""
    seen = set()
    for call in calls:
        if not call.id or call.id in seen:
            call.id = "c" + token_hex(4)
        seen.add(call.id)
    return calls


def parsed_arguments(call: Call) -> JsonObject | None:
    try:
        arguments = parse_json(call.arguments.strip() or "{}") if isinstance(call.arguments, str) else call.arguments
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def replayed(calls: list[Call]) -> Iterator[tuple[Call, Any]]:
    """Each call with arguments that parse, since some servers fail on a history whose arguments do not."""
    return ((call, parsed_arguments(call) or {}) for call in calls)
