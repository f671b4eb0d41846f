"""A chat model at an HTTP endpoint, asked at once or through a batch."""

import asyncio
import logging
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial

from extract.backends.base import AttemptLog, RunContext
from extract.backends.chat.chat_backend import ChatBackend, ChatRetryState
from extract.backends.chat.conversation import ChatModel, Conversation, attempt_of
from extract.backends.chat.mode_ladder import ModeLadder
from extract.backends.chat.probes import Probe
from extract.backends.chat.prompt import RequestTemplates, system_prompt
from extract.backends.chat.prompt_cuts import Counted, CutCounts, is_surely_cut
from extract.backends.failure_policy import Retry, wait_after
from extract.backends.http.endpoint import Endpoint
from extract.backends.http.failures import Adjust, Failure, Wait
from extract.backends.http.keys import Keys
from extract.backends.http.wire import Feature, Mode, Reply, Request, RequestTemplate
from extract.backends.prices import Price, price_for
from extract.config.pipeline import ModelSettings
from extract.errors import RunStopped
from extract.records import Attempt, Deferred, JsonObject, Rejected, Task, Verdict
from extract.schema.asking import ANTHROPIC, OPENAI

_TRIES_TO_TEST_A_COUNT = 3


class EndpointBackend(ChatBackend):
    shares_requests = True

    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        self.endpoint = endpoint = Endpoint.of(settings)
        self.keys = Keys(endpoint)
        is_messages = endpoint.api == "messages"
        # Only OpenAI gets `max_completion_tokens` first. Ollama ignores it, which would leave no limit at all.
        caps = (Feature.MAX_COMPLETION_TOKENS, Feature.MAX_TOKENS)
        templates = RequestTemplates(
            system_prompt,
            ANTHROPIC if is_messages else OPENAI,
            caps if endpoint.is_openai else caps[::-1],
            always_strict=is_messages,
        )
        pinned = None if settings.mode == "auto" else Mode(settings.mode)
        ladder = ModeLadder(endpoint.features - templates.ruled_out(run.brief), pinned, settings)
        super().__init__(ChatModel(settings, run, ladder, templates), endpoint.shown, self.keys.advice)
        self.price = price_for(settings, endpoint.base_url)
        self._cuts = CutCounts()
        self._testing_a_count = asyncio.Lock()
        if settings.section == "fallback":
            try:
                self.keys.check()
            except RunStopped as stop:
                # It may be weeks before a record needs this model, and that night is a bad time to find out.
                logging.getLogger("extract").warning(
                    "A run stops at the first record that needs %s. %s", settings.name, stop
                )

    async def open(self) -> None:
        # The HTTP client is slow to import, so only a run that sends something imports it.
        from extract.backends.http.transport import HttpTransport

        self._transport = HttpTransport(self.endpoint, self.keys, self._pacer)
        await self._transport.open()

    @property
    def _must_take_turns(self) -> bool:
        return self._policy.is_outage or not self.is_settled

    @property
    def cut_counts(self) -> frozenset[int]:
        return self._cuts.cut

    def suspect_a_cut_at(self, count: int) -> None:
        self._cuts.suspects.add(count)

    async def _after_a_reply(self, state: ChatRetryState, reply: Reply, attempt: Attempt) -> Verdict | None:
        was_cut = await self._was_cut(state.request, reply, state.conversation.counted, state.log, attempt)
        return await state.conversation.on_reply(state.request, reply, attempt, was_cut=was_cut)

    async def _was_cut(
        self,
        request: Request,
        reply: Reply,
        earlier: Counted | None,
        log: AttemptLog,
        attempt: Attempt,
        *,
        in_batch: bool = False,
    ) -> bool:
        """Return whether the server cut the prompt. The reply's `attempt` is logged here if the run stops in a test."""
        known = partial(self._cuts.known, request, reply, earlier, in_batch=in_batch)
        if (was_cut := known()) is not None:
            return was_cut
        try:
            async with self._testing_a_count:
                if (was_cut := known()) is not None:
                    return was_cut
                to_the_test = await self._reply_to(self._cuts.test(request), log)
                # A server that refuses a longer prompt does not cut in silence.
                return to_the_test is not None and self._cuts.learn(request, reply, earlier, to_the_test)
        except (RunStopped, asyncio.CancelledError):
            log.add(attempt)
            raise

    async def _reply_to(self, test: Request, log: AttemptLog) -> Reply | None:
        for number in range(_TRIES_TO_TEST_A_COUNT):
            result, _ = await self._send_a_test(test, log)
            if isinstance(result, Reply):
                return result
            if not isinstance(result.remedy, Wait):
                break
            await asyncio.sleep(wait_after(number))
        return None

    # The rest is for the batch driver, to which a conversation is an opaque string.

    @property
    def is_settled(self) -> bool:
        """Whether a reply has shown that the mode works."""
        return self._model.ladder.is_settled

    @is_settled.setter
    def is_settled(self, is_settled: bool) -> None:
        self._model.ladder.is_settled = is_settled

    async def takes_only_batches(self, task: Task, log: AttemptLog) -> bool:
        """Return whether the endpoint refuses all but batches, as a test request in this task's form shows."""
        conversation = Conversation(self._model, task, log)
        conversation.request()
        failure = await self._probes.refusal(conversation.form, Probe(conversation.form, 0, 0, log))
        return failure is not None and failure.remedy is Adjust.ONLY_IN_BATCHES

    def dump_modes(self) -> JsonObject:
        return self._model.ladder.dump()

    def load_modes(self, learned: JsonObject) -> None:
        self._model.ladder.load(learned)

    def batch_request(self, task: Task, stored: str | None) -> tuple[Request, str]:
        """Return a task's next request, and its conversation to be stored until the reply comes."""
        conversation = Conversation(self._model, task, AttemptLog(lambda _: None), stored)
        return conversation.request(), conversation.dump()

    async def batch_result(
        self,
        task: Task,
        log: AttemptLog,
        stored: str | None,
        template: RequestTemplate,
        read: Callable[[Request], Reply | Failure],
        *,
        asked_of: str,
        price: Price | None,
        is_outdated: bool,
        others_succeeded: bool,
    ) -> tuple[Verdict | Deferred, str | None]:
        """Return what a result leads to, and the conversation if that goes on. With none `stored`, it is only logged.

        `stored` is empty for a conversation that this result is the first of.
        """
        model = self._model
        if is_outdated:
            # Another model's replies must not teach this one's ladder.
            model = replace(
                model, settings=self.settings.model_copy(update={"name": asked_of}), ladder=deepcopy(model.ladder)
            )
        conversation = Conversation(model, task, log, stored)
        request = conversation.request_from(template)
        result = read(request)
        attempt = conversation.as_asked(attempt_of(model.settings.name, request, result, 0, price))
        if isinstance(result, Reply):
            self._remember(request, attempt)
        if isinstance(result, Failure) or stored is None:
            log.add(attempt)
        if stored is None:
            return Deferred(), None
        step: Verdict | Deferred | Retry
        if isinstance(result, Reply):
            if is_outdated:
                was_cut = is_surely_cut(request, result, conversation.counted)
            else:
                was_cut = await self._was_cut(request, result, conversation.counted, log, attempt, in_batch=True)
            step = await conversation.on_reply(request, result, attempt, was_cut=was_cut) or Retry()
        else:
            state = ChatRetryState(conversation, self._probes, log)
            state.request = request
            step = self._policy.in_batch(result, state, others_succeeded=others_succeeded)
        if isinstance(step, Retry | Deferred):
            return step if isinstance(step, Deferred) else Deferred(), conversation.dump()
        return conversation.concluded(step) if isinstance(step, Rejected) else step, None
