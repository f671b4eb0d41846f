"""Writing an answer under a grammar, in as few passes through the network as can be.

A pass costs little more for a few tokens than for one. So each also reads the tokens that the grammar forces, and a
guess at the next few. Guessing works because an answer mostly copies the record, in the layout of the worked examples.
A guessed token is kept only if the model would have chosen it.
"""

from collections.abc import Iterator

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from extract.backends.embedded.llama.checkpoint import Floats
from extract.backends.embedded.llama.network import Cache, Network

_MOST_GUESSED = 3
# In bytes: the endings that are looked for, the surest first, and how much of what followed is tried.
_ENDINGS = (24, 16, 12, 8, 6, 4, 3, 2, 1)
_FOLLOWING = 32


class AnswerWriter:
    def __init__(self, tokenizer: LLTokenizer, grammar: str, max_tokens: int) -> None:
        self._tokenizer = tokenizer
        self._matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_lark(grammar), log_level=0)
        self._max_tokens = max_tokens
        self.tokens: list[int] = []
        self._check()

    @property
    def text(self) -> str:
        return self._tokenizer.decode_str([token for token in self.tokens if token not in self._tokenizer.eos_tokens])

    @property
    def is_whole(self) -> bool:
        return self._matcher.is_stopped()

    def write(self, network: Network, cache: Cache, prompt: list[int]) -> None:
        """Write the answer. The cache holds the start of the prompt, and not all of it."""
        network.read(cache, prompt[cache.length : -1])
        asked = self._tokenizer.decode_bytes(prompt)
        self._add_forced()
        while self._room:
            unread = (prompt + self.tokens)[cache.length :]
            so_far = asked + self._tokenizer.decode_bytes(self.tokens)
            guessed = _guess(self._tokenizer, self._matcher, so_far, min(_MOST_GUESSED, self._room - 1))
            rows = network.scores(cache, unread + guessed, len(guessed) + 1)
            for scores, expected in zip(rows, [*guessed, None], strict=True):
                self._add(self._likeliest(scores))
                if self.tokens[-1] != expected or not self._room:
                    break
            # The cache forgets the wrong guesses. The token just chosen is yet to be read.
            cache.length = len(prompt) + len(self.tokens) - 1
            self._add_forced()

    @property
    def _room(self) -> int:
        return 0 if self.is_whole else self._max_tokens - len(self.tokens)

    def _likeliest(self, scores: Floats) -> int:
        mask = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        self._check()
        allowed = np.flatnonzero(np.unpackbits(mask, count=len(scores), bitorder="little"))
        return int(allowed[scores[allowed].argmax()])

    def _add_forced(self) -> None:
        if self._room:
            for token in self._matcher.compute_ff_tokens()[: self._room]:
                self._add(token)

    def _add(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._check()
        self.tokens.append(token)

    def _check(self) -> None:
        if self._matcher.is_error():
            raise ValueError(self._matcher.get_error())


def _guess(tokenizer: LLTokenizer, matcher: LLMatcher, so_far: bytes, most: int) -> list[int]:
    """Return up to `most` allowed tokens: those that followed when the text last ended as it does now."""
    for following in _continuations(so_far):
        tokens = tokenizer.tokenize_bytes(following)[:most]
        if allowed := matcher.validate_tokens(tokens):
            return tokens[:allowed]
    return []


def _continuations(so_far: bytes) -> Iterator[bytes]:
    for length in _ENDINGS:
        if (start := so_far.rfind(so_far[-length:], 0, -1)) >= 0:
            yield so_far[start + length : start + length + _FOLLOWING]
