"""The ONNX Runtime engine. A task's prompts start with the same tokens, their opening, which it reads only once."""

from itertools import takewhile
from pathlib import Path
from threading import Lock

from extract.backends.embedded.engine import Completion
from extract.backends.embedded.llama.chat import ChatTemplate
from extract.backends.embedded.llama.checkpoint import Checkpoint
from extract.backends.embedded.llama.network import Cache, Network
from extract.backends.embedded.llama.writing import AnswerWriter
from extract.backends.embedded.prompt import Message
from extract.records import Usage

# This bounds the caches of openings that are not in use. A run has several if it asks for parts or for fills.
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
        """Nothing of an earlier record is kept, so that an answer does not depend on the order of the records."""
        cache = self._caches.pop(opening, None)
        while sum(each.size for each in self._caches.values()) > _MOST_IDLE_BYTES:
            del self._caches[next(iter(self._caches))]
        if cache is None:
            cache = Cache(self._model)
            self._network.read(cache, opening)
        cache.length = len(opening)
        self._caches[opening] = cache
        return cache
