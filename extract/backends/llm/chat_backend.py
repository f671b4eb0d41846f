"""A backend that answers each work item in a conversation, with requests that are paced, paid for and retried."""

import asyncio
import time
from abc import abstractmethod

from extract.backends.base import AttemptLog, Backend
from extract.backends.failure_policy import FailurePolicy, Retry, Tries
from extract.backends.llm.conversation import ChatModel, Conversation
from extract.backends.pacer import Pacer
from extract.backends.protocols.failures import Adjust, Failure
from extract.backends.protocols.wire import Reply, Request, Transport
from extract.errors import RunStopped
from extract.records import Attempt, Deferred, Rejected, Usage, Verdict, WorkItem

Step = Verdict | Deferred | Retry
_AT_ONCE = Retry()


class ChatBackend(Backend):
    """`where` and `key_variable` are for messages."""

    _transport: Transport

    def __init__(self, model: ChatModel, where: str, key_variable: str = "") -> None:
        super().__init__(model.settings, model.run)
        self._model = model
        self._pacer = Pacer(model.settings.requests_per_minute, model.settings.tokens_per_minute)
        self._policy = FailurePolicy(where, model.settings.section, key_variable, self._pacer)
        self._one_at_a_time = asyncio.Lock()
        self._largest = Usage()

    @property
    @abstractmethod
    def _is_probing(self) -> bool:
        """Whether each reply decides what the next request should be, so that they go one at a time."""

    @property
    def mode(self) -> str:
        return self._model.ladder.mode.value

    def expected_input(self, item: WorkItem) -> Usage:
        return Usage(Conversation(self._model, item, AttemptLog(lambda _: None)).request().estimated_tokens)

    def worst_case(self, request: Request) -> Usage:
        """Twice the estimated input and all of the output limit, or more if the endpoint has billed more."""
        tokens = max(2 * request.estimated_tokens, self._largest.input)
        return Usage(tokens, max(request.template.max_output_tokens, self._largest.output), cache_written=tokens)

    async def close(self) -> None:
        await self._transport.close()

    async def answer(self, item: WorkItem, log: AttemptLog) -> Verdict | Deferred:
        conversation, tries = Conversation(self._model, item, log), Tries(item.job)
        while isinstance(step := await self._step_in_turn(conversation, tries, log), Retry):
            if step.after_seconds:
                await asyncio.sleep(step.after_seconds)
        return step

    async def _step_in_turn(self, conversation: Conversation, tries: Tries, log: AttemptLog) -> Step:
        if self._is_probing:
            async with self._one_at_a_time:
                # An item that is stepping down the ladder keeps its turn, or all would make the same descent.
                while self._is_probing:
                    before = conversation.position
                    step = await self._step(conversation, tries, log)
                    if not isinstance(step, Retry) or before == conversation.position:
                        return step
        return await self._step(conversation, tries, log)

    async def _step(self, conversation: Conversation, tries: Tries, log: AttemptLog) -> Step:
        stop_signal = self.run.stop_signal
        stop_signal.check()
        request = conversation.request()
        try:
            result, attempt, sent_at = await self._send(conversation, request)
            if isinstance(result, Reply):
                log.failure = None
                self._policy.succeeded()
                return await conversation.on_reply(request, result, attempt) or _AT_ONCE
            log.add(attempt)
            try:
                step = self._policy.online(
                    result, lambda: conversation.adjust(request, result), tries, sent_at, attempt.seconds
                )
            finally:
                if tries.has_failed or result.remedy is Adjust.UNEXPLAINED:
                    log.failure = result.message
            return conversation.concluded(step) if isinstance(step, Rejected) else step
        except RunStopped as stop:
            # At once, so that the next in line sends nothing.
            stop_signal.request(stop)
            raise
        finally:
            stop_signal.in_flight.discard(asyncio.current_task())

    async def _send(self, conversation: Conversation, request: Request) -> tuple[Reply | Failure, Attempt, float]:
        """Returns what came back, its audit entry, and the pacer's time of sending."""
        run, price, tokens, cost = self.run, self.price, request.estimated_tokens, 0.0
        reserved = await run.budget.reserve(lambda: price.of(self.worst_case(request)) if price else 0)
        try:
            sent_at = await self._pacer.turn(tokens)
            run.stop_signal.check()
            run.stop_signal.in_flight.add(asyncio.current_task())
            started = time.monotonic()
            result = await self._transport.send(request)
            attempt = conversation.attempt(request, result, time.monotonic() - started, price)
            cost = attempt.cost or 0
        finally:
            run.budget.settle(reserved, cost)
        if isinstance(result, Reply):
            self._pacer.succeeded(attempt.usage.input + attempt.usage.output - tokens)
            self._note(request, attempt)
        return result, attempt, sent_at

    def _note(self, request: Request, reply: Attempt) -> None:
        self._largest.input = max(self._largest.input, reply.usage.input)
        self._largest.output = max(self._largest.output, reply.usage.output)
        if key := reply.scope.prompt_key(reply.mode):
            self.prompts.setdefault(key, request.template.system)
