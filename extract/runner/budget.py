"""What a run has spent, and the budget that holds it."""

import asyncio
from dataclasses import dataclass, field

from extract.backends.llm.conversation import Conversation, transcript
from extract.backends.prices import Price
from extract.backends.protocols.failures import Failure
from extract.backends.protocols.wire import Reply, Request
from extract.errors import RunStopped, StopReason
from extract.records import Attempt, Usage

_CHARACTERS_PER_TOKEN = 4


def estimated_tokens(request: Request) -> int:
    # Outside ASCII, a character is often a token of its own.
    wide = 0 if request.text.isascii() else (len(request.text.encode()) - len(request.text)) // 2
    return (request.size - wide) // _CHARACTERS_PER_TOKEN + wide + 1


@dataclass
class Meter:
    price: Price | None
    max_cost: float | None = None
    requests: int = 0
    usage: Usage = field(default_factory=Usage)
    spent: float = 0.0
    # The system prompt of each mode that was used.
    prompts: dict[str, str] = field(default_factory=dict)
    _reserved: float = 0.0
    _in_flight: int = 0
    _largest_input: int = 0
    _largest_output: int = 0
    _released: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def cost(self) -> float | None:
        return round(self.spent, 8) if self.price else None

    def worst_case(self, request: Request) -> Usage:
        """Twice the estimated input and all of the output limit, or more if the endpoint has billed more."""
        tokens = max(2 * estimated_tokens(request), self._largest_input)
        return Usage(tokens, max(request.template.max_output_tokens, self._largest_output), cache_written=tokens)

    async def reserve(self, request: Request) -> float:
        """Wait until the budget covers this request at its worst, beside all that are in flight."""
        amount = 0.0
        while self.max_cost is not None and self.price:
            amount = self.price.of(self.worst_case(request))
            if self.spent + self._reserved + amount <= self.max_cost:
                break
            if not self._in_flight:
                raise self.out_of_budget(amount)
            self._released.clear()
            await self._released.wait()
        self._reserved += amount
        self._in_flight += 1
        return amount

    def release(self, amount: float) -> None:
        self._reserved -= amount
        self._in_flight -= 1
        self._released.set()

    def out_of_budget(self, next_request: float) -> RunStopped:
        return RunStopped(
            StopReason.BUDGET,
            f"Stopped before `run.max_cost` (${self.max_cost:g}): ${self.spent:.4g} is spent, and one more request "
            f"could cost ${next_request:.4g}. Run again to go on, raise `max_cost`, or lower `max_output_tokens`.",
        )

    def record(
        self, state: Conversation, request: Request, result: Reply | Failure, seconds: float, price: Price | None
    ) -> Usage:
        """Count one request, and add it to the conversation's audit trail."""
        template = request.template
        self.requests += 1
        asked = state.turns[-1] if state.turns and isinstance(state.turns[-1], str) else ""
        attempt = Attempt("failure", template.mode.value, asked, seconds=seconds)
        if isinstance(result, Failure):
            attempt.error = result.message
            # A night of waiting on a busy provider is one line.
            if state.attempts and (state.attempts[-1].kind, state.attempts[-1].error) == ("failure", attempt.error):
                return attempt.usage
        else:
            attempt.kind, attempt.answer = "reply", transcript(result, template.answer.name)
            # A reply that reports no usage was not free.
            attempt.usage = result.usage or Usage(
                estimated_tokens(request), len(attempt.answer) // _CHARACTERS_PER_TOKEN
            )
            attempt.cost = price.of(attempt.usage) if price else None
            self._charge(attempt)
            self.prompts.setdefault(attempt.mode, template.system)
        state.attempts.append(attempt)
        return attempt.usage

    def _charge(self, attempt: Attempt) -> None:
        self.usage.add(attempt.usage)
        self.spent += attempt.cost or 0
        self._largest_input = max(self._largest_input, attempt.usage.input)
        self._largest_output = max(self._largest_output, attempt.usage.output)
