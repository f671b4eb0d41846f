"""The neutral request and reply. Each protocol module only encodes and decodes these."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal, Protocol

from extract.page_images import PageImage
from extract.records import JsonObject
from extract.tasks import WHOLE, Scope, Usage
from extract.text import dump_json

if TYPE_CHECKING:
    from extract.backends.http.failures import Failure


CHARACTERS_PER_TOKEN = 4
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
    SEVERAL_CALLS = "parallel_tool_calls"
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

    @property
    def arguments_as_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else dump_json(self.arguments)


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
    # These go before the record's text, in its message. Only a test request has words before them.
    images: Sequence[PageImage] = ()
    preface: str = ""

    @property
    def estimated_tokens(self) -> int:
        characters = self.template.size
        for turn in self.turns:
            characters += len(turn) if isinstance(turn, str) else sum(map(len, turn.results))
        tokens = estimated_tokens(self.text, characters)
        return tokens + sum(image.tokens for image in self.images) if self.images else tokens

    @property
    def record_side(self) -> str:
        """All that was sent beside the template: the record, and what the model and its look-ups made of it."""
        return "\n".join(
            turn if isinstance(turn, str) else "\n".join([*(str(call.arguments) for call in turn.calls), *turn.results])
            for turn in self.turns
        )

    def opening(self, part: Callable[[str | PageImage], JsonObject], text: str) -> list[JsonObject]:
        """Return the content of the first message. Claude reads images best before the text."""
        pieces: list[str | PageImage] = [self.preface, *self.images, text]
        return list(map(part, filter(None, pieces)))

    def messages(
        self, encode_round: Callable[[Round], list[JsonObject]], part: Callable[[str | PageImage], JsonObject]
    ) -> list[JsonObject]:
        """Return the turns in OpenAI's form. Gemma and Mistral refuse a user's message after another or a result."""
        messages: list[JsonObject] = []
        for turn in self.turns:
            if isinstance(turn, Round):
                messages += encode_round(turn)
            elif messages and messages[-1].get("role") == "user":
                messages[-1]["content"] += f"\n\n{turn}"
            else:
                messages += [{"role": "assistant", "content": _AFTER_RESULTS}] * bool(messages)
                messages.append({"role": "user", "content": turn})
        if self.images:
            messages[0]["content"] = self.opening(part, messages[0]["content"])
        return messages


def in_base64(image: PageImage) -> str:
    return b64encode(image.content).decode()


def data_url(image: PageImage) -> str:
    return f"data:{image.media_type};base64,{in_base64(image)}"


def estimated_tokens(text: str, characters: int) -> int:
    """Estimate the tokens in that many characters, `text` included. Outside ASCII, each is often a token."""
    wide = 0 if text.isascii() else (len(text.encode(errors="replace")) - len(text)) // 2
    # A table's cell takes about two tokens more than its length suggests: its tab, and the short pieces of its figures.
    cells = text.count("\t") - text.count("\t\t")
    return (characters - wide) // CHARACTERS_PER_TOKEN + wide + 2 * cells + 1


Finish = Literal["stop", "length", "refused", "discard"]


@dataclass(slots=True)
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    # "discard" is output that the provider itself called broken.
    finish: Finish = "stop"
    usage: Usage | None = None
    message: Any = None
    # The tier that the provider says it used, which need not be the one that was asked for.
    service_tier: str = ""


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
        """Return the reply in a body, or None if it holds no completion."""
