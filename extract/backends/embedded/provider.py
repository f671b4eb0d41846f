"""The embedded model as one more provider."""

import logging
from dataclasses import replace
from importlib.util import find_spec

from extract.backends.embedded import weights
from extract.backends.embedded.answer_format import LONGEST_TAGGED, AnswerFormat
from extract.backends.embedded.grammar import grammar_for
from extract.backends.embedded.model import LoadedModel
from extract.backends.embedded.prompt import Message, Prompt
from extract.backends.protocols.failures import Adjust, Failure
from extract.backends.protocols.wire import Reply, Request
from extract.errors import SchemaError, missing_extra
from extract.pipeline import LOCAL_PREFIX, ModelSettings
from extract.records import Reason, Usage
from extract.schema.task import Task
from extract.text import excerpt
from extract.threads import in_daemon_thread

log = logging.getLogger("extract")
# No real text averages more, so a longer prompt is refused without counting its tokens.
_MOST_CHARACTERS_PER_TOKEN = 16
# What a chat template adds to each message, at most.
_TEMPLATE_TOKENS = 12
_SPARE_TOKENS = 128
_TOKENS_PER_FIELD = 24


class EmbeddedModel:
    def __init__(self, settings: ModelSettings, task: Task) -> None:
        if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
            raise missing_extra(f"The embedded model `{settings.name}`", "local")
        if task.schema.lookups:
            raise SchemaError(
                f"{task.schema.path} has look-ups, and the embedded model cannot call tools. "
                "Name a model that can, with --model and --base-url, or remove the look-ups."
            )
        self._name = settings.name.removeprefix(LOCAL_PREFIX)
        self._for_short_texts = Prompt(task, AnswerFormat.for_short_texts(task))
        self._for_long_texts = Prompt(task, AnswerFormat.asking(task))
        self._last: tuple[list[Message], Reply] | None = None

    async def open(self) -> None:
        await in_daemon_thread(self.load)

    async def send(self, request: Request) -> Reply | Failure:
        return await in_daemon_thread(lambda: self.generate(request))

    async def close(self) -> None:
        del self._model

    def load(self) -> None:
        folder = weights.folder_of(self._name)
        log.info("Loading %s.", self._name)
        self._model = LoadedModel(folder)

    def generate(self, request: Request) -> Reply | Failure:
        prompt = self._for_short_texts if len(request.text) <= LONGEST_TAGGED else self._for_long_texts
        messages = prompt.messages(request.text, [turn for turn in request.turns[1:] if isinstance(turn, str)])
        # At temperature 0, the same re-ask would only get the same answer.
        if len(request.turns) > 1 and self._last and self._last[0] == messages:
            return replace(self._last[1], usage=Usage())
        if (room := self._room_after(messages)) <= 0:
            return Failure(Reason.TOO_LONG, f"the prompt does not fit in the model's {self._model.context:,} tokens")
        try:
            reply = self._complete(prompt.answer_format, messages, request, room)
        except ValueError as error:
            return Failure(Adjust.UNEXPLAINED, excerpt(str(error), 300))
        self._last = (messages, reply)
        return reply

    def _room_after(self, messages: list[Message]) -> int:
        """How many tokens of the context are left for an answer."""
        prompt = "".join(message["content"] for message in messages)
        if len(prompt) > self._model.context * _MOST_CHARACTERS_PER_TOKEN:
            return 0
        return self._model.context - self._model.tokens_in(prompt) - _TEMPLATE_TOKENS * len(messages)

    def _complete(self, answer_format: AnswerFormat, messages: list[Message], request: Request, room: int) -> Reply:
        # A small model can go round in a list or a string for as long as it is let.
        fields = len(answer_format.asked) + len(answer_format.tagged)
        plausible = _SPARE_TOKENS + len(request.text.encode()) + _TOKENS_PER_FIELD * fields
        cap = min(request.template.max_output_tokens, plausible, room)
        completion = self._model.complete(messages, grammar_for(answer_format, request.text), cap)
        choice = completion.choices[0]
        written = choice.message.content or ""
        usage = Usage(completion.usage.prompt_tokens, completion.usage.completion_tokens)
        if choice.finish_reason == "stop":
            return Reply(answer_format.read(written, request.text), usage=usage)
        # Only the user's own limit is worth raising.
        return Reply(written, finish="length" if cap == request.template.max_output_tokens else "discard", usage=usage)
