"""A chat model at an HTTP endpoint, asked at once or through a batch."""

import logging
from copy import deepcopy
from dataclasses import replace

from extract.backends.base import AttemptLog, RunContext
from extract.backends.failure_policy import Retry
from extract.backends.llm.chat_backend import ChatBackend
from extract.backends.llm.conversation import ChatModel, Conversation
from extract.backends.llm.mode_ladder import ModeLadder
from extract.backends.llm.prompt import system_prompt
from extract.backends.llm.request_templates import RequestTemplates
from extract.backends.prices import Price, price_for
from extract.backends.protocols.endpoint import Endpoint
from extract.backends.protocols.failures import Failure
from extract.backends.protocols.wire import Feature, Mode, Reply, Request, RequestTemplate
from extract.errors import RunStopped
from extract.pipeline import ModelSettings
from extract.records import Deferred, JsonObject, Rejected, Verdict, WorkItem
from extract.schema.dialects import ANTHROPIC, OPENAI


class EndpointBackend(ChatBackend):
    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        self.endpoint = endpoint = Endpoint.of(settings)
        is_messages = endpoint.api == "messages"
        # Ollama ignores the new name, which would leave no limit at all.
        caps = (Feature.MAX_COMPLETION_TOKENS, Feature.MAX_TOKENS)
        templates = RequestTemplates(
            system_prompt,
            ANTHROPIC if is_messages else OPENAI,
            caps if endpoint.is_openai else caps[::-1],
            always_strict=is_messages,
        )
        pinned = None if settings.mode == "auto" else Mode(settings.mode)
        ladder = ModeLadder(endpoint.features - templates.ruled_out(run.task), pinned, settings)
        super().__init__(ChatModel(settings, run, ladder, templates), endpoint.shown, endpoint.key_variable)
        self.price = price_for(settings, endpoint.base_url)
        if settings.section == "fallback":
            try:
                endpoint.key()
            except RunStopped as stop:
                # It may be weeks before a record needs this model, and that night is a bad time to find out.
                logging.getLogger("extract").warning(
                    "A run stops at the first record that needs %s. %s", settings.name, stop
                )

    async def open(self) -> None:
        # Here, since the HTTP client is slow to import.
        from extract.backends.protocols.http import HttpTransport

        self._transport = HttpTransport(self.endpoint, self._pacer)
        await self._transport.open()

    @property
    def _is_probing(self) -> bool:
        return self._policy.is_outage or not self.is_settled

    # The rest is for the batch driver, to which a conversation is an opaque string.

    @property
    def is_settled(self) -> bool:
        """Whether a reply has shown that the mode works."""
        return self._model.ladder.is_settled

    def unsettle(self) -> None:
        self._model.ladder.unsettle()

    def learned(self) -> JsonObject:
        return self._model.ladder.dump()

    def recall(self, learned: JsonObject) -> None:
        self._model.ladder.load(learned)

    def batch_call_failed(self, failure: Failure, status: int | None) -> RunStopped:
        return self._policy.batch_call_failed(failure, status)

    def batch_request(self, item: WorkItem, stored: str | None) -> tuple[Request, str]:
        """An item's next request, and its conversation to be stored until the reply comes."""
        conversation = Conversation(self._model, item, AttemptLog(lambda _: None), stored)
        return conversation.request(), conversation.dump()

    async def batch_result(
        self,
        item: WorkItem,
        log: AttemptLog,
        stored: str | None,
        template: RequestTemplate,
        result: Reply | Failure,
        *,
        asked_of: str,
        price: Price | None,
        is_outdated: bool,
        others_succeeded: bool,
    ) -> tuple[Verdict | Deferred, str | None]:
        """What a result leads to, and the conversation if that goes on. With none `stored`, it is only logged."""
        model = self._model
        if is_outdated:
            # Another model's replies must not teach this one's ladder.
            model = replace(
                model, settings=self.settings.model_copy(update={"name": asked_of}), ladder=deepcopy(model.ladder)
            )
        conversation = Conversation(model, item, log, stored)
        request = conversation.request_from(template)
        attempt = conversation.attempt(request, result, 0, price)
        if isinstance(result, Reply):
            self._note(request, attempt)
        if isinstance(result, Failure) or stored is None:
            log.add(attempt)
        if stored is None:
            return Deferred(), None
        step: Verdict | Deferred | Retry
        if isinstance(result, Reply):
            step = await conversation.on_reply(request, result, attempt) or Retry()
        else:
            step = self._policy.in_batch(
                result, lambda: conversation.adjust(request, result), item.job, others_succeeded=others_succeeded
            )
        if isinstance(step, Retry | Deferred):
            return step if isinstance(step, Deferred) else Deferred(), conversation.dump()
        return conversation.concluded(step) if isinstance(step, Rejected) else step, None
