"""Where a model's reasoning starts and ends, when a server leaves it in the reply."""

import re
from functools import lru_cache

from extract.text import lazy_pattern

_WORD = "think(?:ing)?|thoughts?|reason(?:ing)?|analysis|reflection|scratchpad|monologue"
# A name such as `think`, `seed:think` or `thought_process`, in any of the brackets that models use.
_BEFORE, _AFTER = r"(?:[a-z]{1,12}[_:]){0,2}", r"(?:_[a-z]{1,12})?\|?(?:\s[^<>\[\]]{0,99})?"
_OPENS = rf"[<\[◁]\|?(?!end_){_BEFORE}(?P<word>{_WORD})"
_REST = rf"(?:{_AFTER}>|(?:_[a-z]{{1,12}})?[\]▷])"
_CLOSES = rf"[<\[◁]\|?(?:/\|?|end_){_BEFORE}"
# The start and the end in gpt-oss (also with its special tokens stripped), Gemma, Apertus and Granite.
_PAIRS = (
    (r"<\|channel\|>analysis", r"<\|channel\|>(?:final|commentary)"),
    (r"\Aanalysis(?-i:(?=[A-Z]))", "assistant(?:final|commentary)"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    (r"\A\s{0,9}here is my thought process:", "here is my response:"),
)
_FENCE = rf"```(?:{_WORD})\b"
_STARTS = "|".join([_OPENS + _REST, _FENCE, *(start for start, _ in _PAIRS)])
_ENDS = "|".join([f"{_CLOSES}(?:{_WORD}){_REST}", *(end for _, end in _PAIRS)])
MARK = lazy_pattern(f"(?P<start>{_STARTS})|(?P<end>{_ENDS})", re.IGNORECASE)


def end_of(start: re.Match[str]) -> int | None:
    """Return where the reasoning that `MARK` found ends. It may mention other closing marks than its own."""
    if start["word"]:
        closing = _closing_tag(start["word"][:5].lower())
    else:
        ends = (end for opening, end in _PAIRS if re.compile(opening, re.IGNORECASE).match(start.string, start.start()))
        closing = re.compile(next(ends, "```"), re.IGNORECASE)
    found = closing.search(start.string, start.end())
    return found.end() if found else None


@lru_cache
def _closing_tag(stem: str) -> re.Pattern[str]:
    return re.compile(f"{_CLOSES}{stem}[a-z]{{0,9}}{_REST}", re.IGNORECASE)
