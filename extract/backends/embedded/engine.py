"""What the embedded model asks of the engine that runs it."""

from dataclasses import dataclass
from typing import Protocol

from extract.backends.embedded.prompt import Message
from extract.records import Usage

# Weights of at least this many bytes are quantised to 8 bits. Smaller models lose too much accuracy by it, and
# larger ones are too slow without it.
EIGHT_BITS_FROM = 0.5e9


@dataclass(frozen=True)
class Completion:
    text: str
    is_whole: bool
    usage: Usage


class Engine(Protocol):
    context: int

    def tokens_in(self, text: str) -> int: ...

    def complete(self, messages: list[Message], grammar: str, max_tokens: int) -> Completion:
        """The likeliest token at each step, of those that a Lark grammar allows. A refusal is a ValueError."""
