"""The numbers in an error that says that a request does not fit."""

import re
from dataclasses import dataclass

_NUMBER = r"(?<![0-9])([0-9]{1,9})(?![0-9])"
_CONTEXT = (
    rf"(?:context (?:length|window|size)|max_model_len|max_total_tokens|model length)[a-z =(]{{1,12}}{_NUMBER}",
    rf"{_NUMBER} maximum context",
    rf"(?:must be <=|\+ [0-9]{{1,9}} >) {_NUMBER}",
)
_PROMPT = (
    rf"{_NUMBER} .?(?:input|prompt)s?.? tokens(?!\))",
    rf"{_NUMBER} \+ [0-9]{{1,9}} >",
)
_TOTAL = rf"requested (?:about |a total of )?{_NUMBER} tokens"
_ALLOWANCE = rf"(?<!input )tokens per [a-z]+ \([a-z]+\): limit {_NUMBER}, requested ~?{_NUMBER}"
_CAP = r"max_(?:completion_|output_|new_)?tokens|output tokens|completion"


@dataclass(frozen=True, slots=True)
class TokenCounts:
    """Each number is None where the error does not state it."""

    context: int | None
    prompt: int | None
    # Whether a lower output limit could make the request fit.
    includes_cap: bool
    # What the request was counted as, where `context` is an account's allowance of tokens for a minute or a day.
    requested: int | None = None


def token_counts(words: str, cap: int) -> TokenCounts:
    """`words` are in lower case, and `cap` is the request's output limit."""
    words = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", words)
    if found := re.search(_ALLOWANCE, words):
        # Groq counts the output limit against the allowance before it answers, as others do against the context.
        allowed, requested = int(found[1]), int(found[2])
        return TokenCounts(allowed, max(0, requested - cap), requested - cap < allowed, requested)
    context, prompt = _first(_CONTEXT, words), _first(_PROMPT, words)
    names_cap = bool(re.search(rf"{_CAP}|\b{cap}\b(?! tokens)", words))
    if prompt is None and names_cap and (total := _first((_TOTAL,), words)) and total > cap:
        prompt = total - cap
    if context is not None and prompt is not None and prompt + cap <= context + 1:
        # vLLM stops counting at the first token that does not fit.
        prompt = None
    if context == 0:
        # One version of vLLM states the context less the output limit.
        return TokenCounts(context, None, includes_cap=True)
    includes_cap = names_cap or (context is not None and prompt is not None and prompt < context)
    return TokenCounts(context, prompt, includes_cap)


def _first(patterns: tuple[str, ...], words: str) -> int | None:
    return next((int(found[1]) for pattern in patterns if (found := re.search(pattern, words))), None)
