"""A chat model at an HTTP endpoint."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from extract.backends.base import AttemptLog, RunContext
from extract.backends.chat import refused_images
from extract.backends.chat.chat_backend import ChatBackend, ChatRetryState, Step
from extract.backends.chat.conversation import ChatModel
from extract.backends.chat.mode_ladder import ModeLadder
from extract.backends.chat.prompt import RequestTemplates, system_prompt
from extract.backends.chat.prompt_cuts import Counted, CutCounts
from extract.backends.chat.sight import SightTest
from extract.backends.failure_policy import wait_after
from extract.backends.http import Endpoint, Failure, Feature, Keys, Mode, Reply, Request, Wait
from extract.backends.prices import price_for
from extract.config.pipeline import ModelSettings
from extract.errors import RunStopped
from extract.records import Rejected, Verdict
from extract.schema.asking import ANTHROPIC, OPENAI
from extract.tasks import WHOLE, Attempt, Deferred, Task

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
        ladder = ModeLadder(endpoint.features - templates.ruled_out(run.brief.asking(WHOLE)), pinned, settings)
        super().__init__(ChatModel(settings, run, ladder, templates), endpoint.shown, self.keys.advice)
        self.price = price_for(settings, endpoint.base_url)
        self.monitor = self._cuts = CutCounts()
        self._testing_a_count = asyncio.Lock()
        self.sight.sees = None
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
        return self.policy.is_outage or not self.model.ladder.is_settled

    async def _after_a_reply(self, state: ChatRetryState, reply: Reply, attempt: Attempt) -> Verdict | None:
        was_cut = await self.was_cut(state.request, reply, state.conversation.counted, state.log, attempt)
        if was_cut and (refused := refused_images.after_a_cut(self, reply, state)):
            state.log.add(replace(attempt, error=refused.message))
            return refused
        return await state.conversation.on_reply(state.request, reply, attempt, was_cut=was_cut)

    async def _after_a_failure(self, state: ChatRetryState, failure: Failure, attempt: Attempt) -> Step:
        are_to_blame = refused_images.are_to_blame(failure, state)
        if are_to_blame or (are_to_blame is None and await state.others_are_answered()):
            state.log.add(attempt)
            return refused_images.after_a_refusal(self, failure, state.request)
        step = await super()._after_a_failure(state, failure, attempt)
        return refused_images.instead_of_splitting(step, failure, state)

    async def test_sight(self, task: Task, log: AttemptLog) -> Rejected | Deferred | None:
        return await SightTest(self).run(task, log)

    async def was_cut(
        self,
        request: Request,
        reply: Reply,
        earlier: Counted | None,
        log: AttemptLog,
        attempt: Attempt,
        *,
        is_wary: bool = True,
    ) -> bool:
        """Return whether the server cut the prompt. The reply's `attempt` is logged here if the run stops in a test."""
        known = partial(self._cuts.known, request, reply, earlier, is_wary=is_wary)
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
            result, _ = await self.send_a_test(test, log)
            if isinstance(result, Reply):
                return result
            if not isinstance(result.remedy, Wait):
                break
            await asyncio.sleep(wait_after(number))
        return None
