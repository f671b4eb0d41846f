"""The embedded model as a backend: one mode, no price and no key."""

import logging
from dataclasses import replace
from importlib.util import find_spec

from extract.backends.base import AttemptLog, RunContext
from extract.backends.chat import ChatBackend, ChatModel, ModeLadder, RequestTemplates
from extract.backends.embedded.prompt import system_prompt
from extract.backends.http import Mode
from extract.backends.prices import price_for
from extract.config.pipeline import ModelSettings
from extract.errors import SchemaError, missing_extra
from extract.records import Problem, Reason, Rejected, Verdict
from extract.tasks import Deferred, Task
from extract.wording import flag

_FIELDS_SHOWN = 8


class EmbeddedBackend(ChatBackend):
    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
            raise missing_extra(f"The embedded model `{settings.name}`", "local")
        if run.brief.schema.lookups:
            raise SchemaError(
                f"{run.brief.schema.path} has look-ups, and the embedded model cannot call tools. "
                "Name a model that can, with --model and --base-url, or remove the look-ups."
            )
        templates = RequestTemplates(lambda brief, _: system_prompt(brief))
        super().__init__(ChatModel(settings, run, ModeLadder((), Mode.GRAMMAR, settings), templates), settings.name)
        self.price = price_for(settings, "")
        self._transport = run.user_code.embedded_model(settings)

    @property
    def concurrency(self) -> int | None:
        return self._transport.concurrency

    async def open(self) -> None:
        if self._lacks_examples:
            logging.getLogger("extract").warning(
                f"{self.settings.name} is a small model, and without worked examples it often finds nothing, or "
                f"gives wrong values. {self._how_to_add_examples}"
            )
        await self._transport.open()

    async def answer(self, task: Task, log: AttemptLog) -> Verdict | Deferred:
        verdict = await super().answer(task, log)
        if self._lacks_examples and isinstance(verdict, Rejected) and verdict.reason is Reason.NO_MATCH:
            advice = "A small model often does without worked examples: add `examples` to the pipeline file, and retry."
            return replace(verdict, problems=[Problem(f"{verdict.message} {advice}")])
        return verdict

    @property
    def _lacks_examples(self) -> bool:
        brief = self.run.brief
        return not (brief.schema.purpose or any(example.gold for example in brief.examples))

    @property
    def _how_to_add_examples(self) -> str:
        fields = ", ".join(f'"{field.name}": ...' for field in self.run.brief.schema.shape.fields[:_FIELDS_SHOWN])
        gold = f"[{{{fields}}}, ...]" if self.run.brief.many else f"{{{fields}}}"
        return (
            "Write four or more of your texts with their answers into a file, one a line:\n"
            f'  {{"text": "...", "gold": {gold}}}\n'
            'Name it in the pipeline file, as examples = "examples.jsonl", '
            f"and run with {flag('--refresh')} {flag('--retry-rejected')}. "
            "Or name a larger model, with --model and --base-url."
        )

    @property
    def _must_take_turns(self) -> bool:
        return False
