"""The embedded model as a backend: one mode, no price and no key."""

from importlib.util import find_spec

from extract.backends.base import RunContext
from extract.backends.embedded.prompt import system_prompt
from extract.backends.llm.chat_backend import ChatBackend
from extract.backends.llm.conversation import ChatModel
from extract.backends.llm.mode_ladder import ModeLadder
from extract.backends.llm.request_templates import RequestTemplates
from extract.backends.prices import price_for
from extract.backends.protocols.wire import Mode
from extract.errors import SchemaError, missing_extra
from extract.pipeline import ModelSettings


class EmbeddedBackend(ChatBackend):
    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
            raise missing_extra(f"The embedded model `{settings.name}`", "local")
        if run.task.schema.lookups:
            raise SchemaError(
                f"{run.task.schema.path} has look-ups, and the embedded model cannot call tools. "
                "Name a model that can, with --model and --base-url, or remove the look-ups."
            )
        templates = RequestTemplates(lambda task, _: system_prompt(task))
        super().__init__(ChatModel(settings, run, ModeLadder((), Mode.GRAMMAR, settings), templates), settings.name)
        self.price = price_for(settings, "")
        self._transport = run.user_code.embedded_model(settings)

    @property
    def concurrency(self) -> int | None:
        return self._transport.concurrency

    async def open(self) -> None:
        await self._transport.open()

    @property
    def _must_take_turns(self) -> bool:
        return False
