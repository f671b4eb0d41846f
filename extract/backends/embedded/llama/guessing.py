"""Guessing an answer's next tokens. An answer mostly copies the record, in the layout of the worked examples."""

from collections.abc import Iterator

from llguidance import LLMatcher, LLTokenizer

# In bytes: the endings that are looked for, the surest first, and how much of what followed is tried.
_ENDINGS = (24, 16, 12, 8, 6, 4, 3, 2, 1)
_FOLLOWING = 32


def guess(tokenizer: LLTokenizer, matcher: LLMatcher, so_far: bytes, most: int) -> list[int]:
    """Up to `most` tokens that the grammar allows next: those that followed when the text last ended as it does now."""
    for following in _continuations(so_far):
        tokens = tokenizer.tokenize_bytes(following)[:most]
        if allowed := matcher.validate_tokens(tokens):
            return tokens[:allowed]
    return []


def _continuations(so_far: bytes) -> Iterator[bytes]:
    for length in _ENDINGS:
        if (start := so_far.rfind(so_far[-length:], 0, -1)) >= 0:
            yield so_far[start + length : start + length + _FOLLOWING]
