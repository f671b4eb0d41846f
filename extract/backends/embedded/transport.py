"""Answering a request with the embedded model, in this process."""

import logging
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from extract.backends.embedded.answer_format import LONGEST_TAGGED, AnswerFormat
from extract.backends.embedded.engine import Engine, folder_of
from extract.backends.embedded.grammar import grammar_for
from extract.backends.embedded.mistralrs_engine import MistralrsEngine
from extract.backends.embedded.prompt import Message, Prompt
from extract.backends.http import Adjust, Failure, Reply, Request
from extract.config.pipeline import LOCAL_PREFIX, ModelSettings
from extract.records import Reason
from extract.schema.asking import Brief, example_values
from extract.tasks import WHOLE, Usage
from extract.text import excerpt
from extract.usercode import in_daemon_thread
from extract.wording import setting

log = logging.getLogger("extract")
# No real text averages more, so a longer prompt is refused without counting its tokens.
_MOST_CHARACTERS_PER_TOKEN = 16
# What a chat template adds to each message, at most.
_TEMPLATE_TOKENS = 12
_SPARE_TOKENS = 128
_TOKENS_PER_FIELD = 24


class EmbeddedModel:
    concurrency: int | None = 1

    def __init__(self, settings: ModelSettings, brief: Brief) -> None:
        self._name = settings.name.removeprefix(LOCAL_PREFIX)
        # Named here, since the thread that loads the model does not know the caller.
        self._name_setting = setting(settings.section, "name")
        self._brief = brief
        self._last: tuple[list[Message], Reply] | None = None

    async def open(self) -> None:
        await in_daemon_thread(self.load)

    async def send(self, request: Request) -> Reply | Failure:
        return await in_daemon_thread(lambda: self.generate(request))

    async def close(self) -> None:
        del self._model

    def load(self) -> None:
        folder = folder_of(self._name, self._name_setting)
        log.info("Loading %s.", self._name)
        self._model = load_model(folder)

    def generate(self, request: Request) -> Reply | Failure:
        prompt = _prompt(self._brief.asking(request.scope), is_short=len(request.text) <= LONGEST_TAGGED)
        # A small model reads best with the text alone, so only a choice and a fill of nested fields have their note.
        notes = [request.note] if request.scope.choices or any(path[1:] for path in request.scope.fill) else []
        messages = prompt.messages(
            request.text, [*notes, *(turn for turn in request.turns[1:] if isinstance(turn, str))]
        )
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
        """Return how many tokens of the context are left for an answer."""
        prompt = "".join(message["content"] for message in messages)
        if len(prompt) > self._model.context * _MOST_CHARACTERS_PER_TOKEN:
            return 0
        return self._model.context - self._model.tokens_in(prompt) - _TEMPLATE_TOKENS * len(messages)

    def _complete(self, answer_format: AnswerFormat, messages: list[Message], request: Request, room: int) -> Reply:
        # A small model can repeat itself in a list or a string without end, so the limit follows the text's length.
        fields = len(answer_format.asked) + len(answer_format.tagged)
        if self._brief.many:
            # Each item names its fields again. Its values are counted with the text, so half of the room is enough.
            fields = len(self._brief.schema.shape.fields) * (request.text.count("\n") // 2 + 2)
        plausible = _SPARE_TOKENS + len(request.text.encode()) + _TOKENS_PER_FIELD * fields
        cap = min(request.template.max_output_tokens, plausible, room)
        stated = example_values(self._brief.asking(WHOLE)).fields
        grammar = self._brief.schema.grammar(request.text) or grammar_for(answer_format, request.text, stated)
        completion = self._model.complete(messages, grammar, cap)
        written, usage = completion.text, completion.usage
        if completion.is_whole:
            return Reply(answer_format.read(written, request.text), usage=usage)
        # An answer that is past all plausible length is a runaway, which no higher limit or shorter text would mend.
        is_cut_off = cap == request.template.max_output_tokens or (cap == room and request.scope.part is not None)
        return Reply(written, finish="length" if is_cut_off else "discard", usage=usage)


@lru_cache(maxsize=16)
def _prompt(brief: Brief, *, is_short: bool) -> Prompt:
    return Prompt(brief, AnswerFormat.for_short_texts(brief) if is_short else AnswerFormat.without_tags(brief))


def load_model(folder: Path) -> Engine:
    """Load a model in ONNX Runtime, which is several times as fast, or else in mistralrs, which runs more."""
    try:
        from extract.backends.embedded.llama.engine import LlamaEngine

        return LlamaEngine(folder)
    except Exception as error:
        # If the model itself is at fault, mistralrs goes on to say so.
        log.info("Using mistralrs, since ONNX Runtime cannot run this model: %s", excerpt(str(error), 200))
    return MistralrsEngine(folder)
