"""The ONNX Runtime engine. A brief's prompts start with the same tokens, their opening, which it reads only once."""

import json
from itertools import takewhile
from pathlib import Path
from threading import Lock
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer

from extract.backends.embedded.engine import Completion
from extract.backends.embedded.llama.checkpoint import Checkpoint
from extract.backends.embedded.llama.network import Cache, Network
from extract.backends.embedded.llama.writing import AnswerWriter
from extract.backends.embedded.prompt import Message
from extract.tasks import Usage

# This bounds the caches of openings that are not in use. A run has one for each schema that it asks in.
_MOST_IDLE_BYTES = 1e9


class LlamaEngine:
    def __init__(self, folder: Path) -> None:
        self._model = Checkpoint(folder)
        self._chat = ChatTemplate(folder, self._model.vocabulary)
        self._network = Network(self._model)
        self.context = self._model.context
        # By opening, the least recently used first.
        self._caches: dict[tuple[int, ...], Cache] = {}
        # A request that was given up goes on in its thread, and must not share a cache with the next.
        self._lock = Lock()

    def tokens_in(self, text: str) -> int:
        return len(self._chat.tokenizer.tokenize_str(text))

    def complete(self, messages: list[Message], grammar: str, max_tokens: int) -> Completion:
        prompt = self._chat.tokens(messages)
        if len(prompt) >= self.context:
            raise ValueError(f"the prompt does not fit in the model's {self.context:,} tokens")
        answer = AnswerWriter(self._chat.tokenizer, grammar, min(max_tokens, self.context - len(prompt)))
        pairs = zip(prompt[:-1], self._chat.tokens(messages[:-1], to_answer=False), strict=False)
        opening = tuple(token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        with self._lock:
            try:
                answer.write(self._network, self._cache_of(opening), prompt)
            except (RuntimeError, MemoryError) as error:
                # A text that there is no memory for fails alone.
                raise ValueError(str(error)) from None
        return Completion(answer.text, answer.is_whole, Usage(len(prompt), len(answer.tokens)))

    def _cache_of(self, opening: tuple[int, ...]) -> Cache:
        """Return an opening's cache, with nothing of an earlier record, so that their order changes no answer."""
        cache = self._caches.pop(opening, None)
        while sum(idle.size for idle in self._caches.values()) > _MOST_IDLE_BYTES:
            del self._caches[next(iter(self._caches))]
        if cache is None:
            cache = Cache(self._model)
            self._network.read(cache, opening)
        cache.length = len(opening)
        self._caches[opening] = cache
        return cache


class ChatTemplate:
    """Turns messages into a model's tokens, by its own chat template."""

    def __init__(self, folder: Path, vocabulary: int) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.exists() else config.get("chat_template")
        if not isinstance(source, str):
            raise ValueError("it has no single chat template")
        special = {name: _content(config.get(name)) for name in ("bos_token", "eos_token", "pad_token", "unk_token")}
        # The template is a download, so it gets no access to Python.
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        self._template = jinja.from_string(source, {**special, "raise_exception": _refuse})
        definition = (folder / "tokenizer.json").read_text("utf-8")
        parsed = json.loads(definition)
        # The other kinds add a space to the start of a text, which llguidance leaves out.
        if (parsed.get("decoder") or {}).get("type") != "ByteLevel":
            raise ValueError("its tokenizer is not byte-level")
        ends = {token["id"] for token in parsed["added_tokens"] if token["content"] == special["eos_token"]}
        self.tokenizer = LLTokenizer(definition, n_vocab=vocabulary, eos_token=sorted(ends | _end_tokens(folder)))
        # A template that needs more than is given here fails now, while another engine can still take the model.
        self.tokens([{"role": "system", "content": "a"}, {"role": "user", "content": "b"}])

    def tokens(self, messages: list[Message], *, to_answer: bool = True) -> list[int]:
        try:
            text = self._template.render(messages=messages, add_generation_prompt=to_answer)
        except TemplateError as error:
            raise ValueError(f"the chat template failed: {error}") from None
        return self.tokenizer.tokenize_str(text, parse_special=True)


def _content(token: Any) -> str:
    return str(token["content"] if isinstance(token, dict) else token or "")


def _end_tokens(folder: Path) -> set[int]:
    file = folder / "generation_config.json"
    ends = json.loads(file.read_bytes()).get("eos_token_id") if file.exists() else None
    return {ends} if isinstance(ends, int) else set(ends or ())


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
