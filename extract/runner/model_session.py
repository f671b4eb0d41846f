"""The parts that talk to one model about one task, put together. Building them sends nothing."""

from extract.backends.embedded.provider import EmbeddedModel
from extract.backends.llm.conversation import Extractor
from extract.backends.llm.mode_ladder import ModeLadder
from extract.backends.llm.request_templates import RequestTemplates, beyond_the_schema
from extract.backends.pacer import Pacer
from extract.backends.prices import price_for
from extract.backends.protocols.base import Provider
from extract.backends.protocols.endpoint import Endpoint
from extract.backends.protocols.wire import Feature, Mode
from extract.errors import ConfigError
from extract.pipeline import ModelSettings, RunSettings
from extract.runner.budget import Meter
from extract.runner.health import Health
from extract.runner.user_code import Compute
from extract.schema.dialects import ANTHROPIC, LOOSE, OPENAI
from extract.schema.task import Task


class Engine:
    def __init__(self, task: Task, model: ModelSettings, run: RunSettings) -> None:
        self.task = task
        self.model = model.name
        self.endpoint = None if model.is_local else Endpoint.of(model)
        self.concurrency = run.concurrency if self.endpoint else 1
        self.pacer = Pacer(model.requests_per_minute, model.tokens_per_minute)
        self.health = Health(self.endpoint.shown if self.endpoint else model.name)
        self.compute = Compute(task.schema)
        self.meter = Meter(price_for(model, self.endpoint.base_url if self.endpoint else ""), run.max_cost)
        if run.max_cost is not None and not self.meter.price:
            raise ConfigError(
                f"`run.max_cost` needs a price, and none is known for {model.name} at this endpoint. "
                "Add price = { input = ..., output = ... } under [model], in US dollars per million tokens."
            )
        # Made when there is work, since the HTTP client is slow to import.
        self.provider: Provider | None = None if self.endpoint else EmbeddedModel(model, task)
        self.extractor = Extractor(task.schema, *self._ladder_and_frames(model), run.max_attempts)

    async def open(self) -> Provider:
        if self.endpoint:
            from extract.backends.protocols.http import HttpProvider

            self.provider = HttpProvider(self.endpoint, self.pacer)
        assert self.provider
        await self.provider.open()
        return self.provider

    def _ladder_and_frames(self, model: ModelSettings) -> tuple[ModeLadder, RequestTemplates]:
        if self.endpoint is None:
            return ModeLadder((), Mode.GRAMMAR, model.max_output_tokens), RequestTemplates(self.task, LOOSE, ())
        is_messages = self.endpoint.api == "messages"
        dialect = ANTHROPIC if is_messages else OPENAI
        usable = self.endpoint.features - beyond_the_schema(self.task, dialect, always_strict=is_messages)
        ladder = ModeLadder(usable, None if model.mode == "auto" else Mode(model.mode), model.max_output_tokens)
        # Ollama ignores the new name, which would leave no limit at all.
        caps = (Feature.MAX_COMPLETION_TOKENS, Feature.MAX_TOKENS)
        return ladder, RequestTemplates(self.task, dialect, caps if self.endpoint.is_openai else caps[::-1])
