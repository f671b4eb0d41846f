"""A backend that answers each task in a conversation, with requests that are paced, paid for and retried."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Sequence

from extract.backends.base import AttemptLog, Backend, Share
from extract.backends.chat.conversation import ChatModel, Conversation, attempt_of
from extract.backends.chat.probes import Probe, Probes
from extract.backends.chat.prompt import Form
from extract.backends.chat.shared_request import SharedRequest
from extract.backends.failure_policy import FailurePolicy, Finding, Retry, RetryState
from extract.backends.http import Basis, Failure, Feature, Reply, Request, Transport
from extract.backends.pacer import Pacer
from extract.backends.stop_messages import StopMessages
from extract.errors import RunStopped
from extract.records import JsonObject, Rejected, Verdict
from extract.tasks import Attempt, Deferred, Task, Usage

Step = Verdict | Deferred | Retry
_AT_ONCE = Retry()


class ChatRetryState(RetryState):
    """What the failure policy may do about a conversation's last request."""

    request: Request

    def __init__(self, conversation: Conversation, probes: Probes, log: AttemptLog) -> None:
        super().__init__(conversation.task)
        self.conversation = conversation
        self.log = log
        self._probes = probes
        # The form and the time of the refusal that is being looked into.
        self._first_refusal: tuple[Form, float] | None = None
        # The ladder as it was before the wording of this task's refusal changed it, so that this can be undone.
        self._known_before: JsonObject | None = None

    def adjust(self, failure: Failure, *, for_the_run: bool) -> bool:
        if failure.basis is Basis.WORDS and isinstance(failure.remedy, Feature):
            self._known_before = self._known_before or self.conversation.ladder.dump()
        return self.conversation.adjust(self.request, failure, for_the_run=for_the_run)

    def step_down(self) -> bool:
        return self.conversation.step_down()

    async def others_are_answered(self, length: int = 0) -> bool:
        probe = Probe(self.conversation.form, length, asyncio.get_running_loop().time(), self.log)
        return await self._probes.is_answering(probe)

    async def diagnose(self, length: int) -> Finding | Failure:
        now, ladder = asyncio.get_running_loop().time(), self.conversation.ladder
        if not (self.refusals and self._first_refusal):
            self._first_refusal = self.conversation.form, now
        (form, since), position = self._first_refusal, ladder.position
        if found := await self._probes.diagnose(Probe(form, length, now, self.log)):
            return found
        known_before, self._known_before = self._known_before, None
        if known_before and position == ladder.position:
            # Dropping the feature did not help this record, so the refusal may not have been about the mode.
            ladder.load(known_before)
            return Finding.GONE
        if self._probes.last_refused < since:
            return Finding.BY_RECORD
        self.conversation.step_back_to(form)
        return Finding.GONE


class ChatBackend(Backend):
    """Answers each task in a conversation. `where` and `key_advice` are for messages."""

    _transport: Transport

    def __init__(self, model: ChatModel, where: str, key_advice: str = "") -> None:
        super().__init__(model.settings, model.run)
        settings = model.settings
        self.model = model
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self.stops = StopMessages(where, settings.section, key_advice, is_pinned=settings.mode != "auto")
        self.policy = FailurePolicy(self.stops, self._pacer)
        self.probes = Probes(model, self.send_a_test)
        self._one_at_a_time = asyncio.Lock()
        self._largest = Usage()

    @property
    @abstractmethod
    def _must_take_turns(self) -> bool:
        """Whether each reply decides what the next request should be, so that they go one at a time."""

    @property
    def mode(self) -> str:
        return self.model.ladder.mode.value

    def go_on_from(self, earlier: Backend) -> None:
        if isinstance(earlier, ChatBackend):
            self.model.ladder.go_on_from(earlier.model.ladder)

    def expected_input(self, tasks: Sequence[Task]) -> Usage:
        task = SharedRequest.of(tasks).task if tasks[1:] else tasks[0]
        return Usage(Conversation(self.model, task, AttemptLog(lambda _: None)).request().estimated_tokens)

    def worst_case(self, request: Request) -> Usage:
        """Return twice the estimated input and all of the output limit, or more if the endpoint has billed more."""
        tokens = max(2 * request.estimated_tokens, self._largest.input)
        return Usage(tokens, max(request.template.max_output_tokens, self._largest.output), cache_written=tokens)

    async def close(self) -> None:
        await self._transport.close()

    async def answer(self, task: Task, log: AttemptLog) -> Verdict | Deferred:
        state = ChatRetryState(Conversation(self.model, task, log), self.probes, log)
        while isinstance(step := await self._step_in_turn(state), Retry):
            if step.after_seconds:
                await asyncio.sleep(step.after_seconds)
        return step

    async def answer_together(self, tasks: Sequence[Task], log: AttemptLog) -> list[Share]:
        shared = SharedRequest.of(tasks)
        result = await self.answer(shared.task, log)
        # The answers are paid for, so a stop waits until the caller has stored them.
        self.run.stop_signal.in_flight.add(asyncio.current_task())
        return await shared.shares(self.run, result, log.attempts)

    async def _step_in_turn(self, state: ChatRetryState) -> Step:
        if self._must_take_turns:
            async with self._one_at_a_time:
                # A task that is stepping down the ladder keeps its turn, or all would make the same descent.
                while self._must_take_turns:
                    before = state.conversation.position
                    step = await self._step(state)
                    if not isinstance(step, Retry) or before == state.conversation.position:
                        return step
        return await self._step(state)

    async def _step(self, state: ChatRetryState) -> Step:
        stop_signal, conversation = self.run.stop_signal, state.conversation
        stop_signal.check()
        state.request = request = conversation.request()
        try:
            result, attempt, state.sent_at = await self._send(request)
            if isinstance(result, Failure):
                return await self._after_a_failure(state, result, conversation.as_asked(attempt))
            state.log.failure = None
            self.remember(request, attempt)
            self.policy.succeeded(state)
            self.probes.answered(conversation.form, state.sent_at, len(request.text))
            return await self._after_a_reply(state, result, conversation.as_asked(attempt)) or _AT_ONCE
        except RunStopped as stop:
            # The stop is signalled at once, so that the next task in line sends nothing.
            stop_signal.request(stop)
            raise
        finally:
            stop_signal.in_flight.discard(asyncio.current_task())

    async def _after_a_reply(self, state: ChatRetryState, reply: Reply, attempt: Attempt) -> Verdict | None:
        return await state.conversation.on_reply(state.request, reply, attempt)

    async def _after_a_failure(self, state: ChatRetryState, failure: Failure, attempt: Attempt) -> Step:
        # Nothing that was paid for is on its way, so a stop need not wait for this task.
        self.run.stop_signal.in_flight.discard(asyncio.current_task())
        state.log.add(attempt)
        state.seconds = attempt.seconds
        try:
            step = await self.policy.online(failure, state)
        finally:
            if state.has_failed:
                state.log.failure = failure.message
        return state.conversation.concluded(step) if isinstance(step, Rejected) else step

    async def send_a_test(
        self, request: Request, log: AttemptLog, *, is_evidence: bool = True
    ) -> tuple[Reply | Failure, float]:
        """Send a test request. It counts towards the run's requests and cost, but is in no record's audit trail.

        Unless it `is_evidence`, its answer is no sign that the records' requests work.
        """
        in_flight, worker = self.run.stop_signal.in_flight, asyncio.current_task()
        has_an_answer = worker in in_flight
        try:
            # It goes first, since behind the waiting records it would be sent only after they had all failed too.
            result, attempt, sent_at = await self._send(request, goes_first=True)
        finally:
            if not has_an_answer:
                in_flight.discard(worker)
        log.count(attempt)
        if isinstance(result, Reply) and is_evidence:
            self.policy.succeeded()
        return result, sent_at

    async def _send(self, request: Request, *, goes_first: bool = False) -> tuple[Reply | Failure, Attempt, float]:
        """Send a request. Returns what came back, its audit entry, and the pacer's time of sending."""
        run, price, tokens, cost = self.run, self.price, request.estimated_tokens, 0.0
        reserved = await run.budget.reserve(lambda: price.highest_cost(self.worst_case(request)) if price else 0)
        self.probes.in_flight += 1
        try:
            sent_at = await self._pacer.turn(tokens, goes_first=goes_first)
            run.stop_signal.check()
            run.stop_signal.in_flight.add(asyncio.current_task())
            started = time.monotonic()
            result = await self._transport.send(request)
            attempt = attempt_of(self.settings.name, request, result, time.monotonic() - started, price)
            cost = attempt.cost or 0
        finally:
            self.probes.in_flight -= 1
            run.budget.settle(reserved, cost)
        if isinstance(result, Reply):
            self._pacer.succeeded(attempt.usage.input + attempt.usage.output - tokens)
        return result, attempt, sent_at

    def remember(self, request: Request, reply: Attempt) -> None:
        self._largest.input = max(self._largest.input, reply.usage.input)
        self._largest.output = max(self._largest.output, reply.usage.output)
        if key := reply.scope.prompt_key(reply.mode):
            self.prompts.setdefault(key, request.template.system)
