"""Noticing a server that drops part of a prompt in silence, as Ollama does. Only its count of tokens gives it away."""

import logging
import re
from dataclasses import replace
from functools import lru_cache
from math import log2

from extract.backends.protocols.wire import Reply, Request, estimated_tokens
from extract.errors import RunStopped, StopReason
from extract.records import Problem, Reason, Rejected
from extract.text import excerpt

log = logging.getLogger("extract")

# Our count of tokens can be half of the real one, and a server that cuts in silence gives no second warning.
_SAFE_SHARE_OF_A_CUT = 0.5
# No context is this small, so a lower count is only a server that does not count.
_SMALLEST_CONTEXT = 500
_SHORT_TEXT = 200
_SAFETY_MARGIN = 0.8
# A server cuts to its context or to half of it, give or take the tokens of its template.
_TEMPLATE_TOKENS = 8
_USUAL_SMALLEST_CONTEXT = 2000
# A count below this share of our estimate is suspect, until one as low has been shown to be honest.
_SUSPECT_SHARE = 0.7
_CHARACTERS_IN_A_DENSE_TOKEN = 3
_PADDING = " and so on," * 20
# The most that the best tokenizers put into one token: of Chinese, Japanese or Korean, of a word, and of a number.
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LONGEST_TOKEN = re.compile(rf"[{_CJK}]{{1,2}}|[0-9]{{1,3}}|[^\s0-9{_CJK}]{{1,12}}")
# A rule of dashes or dots can be one token.
_RUN_OF_MARKS = re.compile(r"([^\w\s]|_)\1{3,}")


def fewest_tokens(text: str) -> int:
    """Fewer than any tokenizer makes of this text."""
    return int(_LONGEST_TOKEN.subn("", _RUN_OF_MARKS.sub(r"\1", text))[1] * _SAFETY_MARGIN)


def is_surely_cut(request: Request, reply: Reply) -> bool:
    read = _read(reply)
    return _SMALLEST_CONTEXT <= read < len(request.text) and read < fewest_tokens(request.text)


def cause(request: Request, reply: Reply) -> str:
    return f"The server read only {_read(reply):,} tokens of a {len(request.text):,}-character record."


def too_long(request: Request, reply: Reply) -> Rejected:
    """The verdict on a reply to a prompt that was cut. Raises RunStopped if no record could fit."""
    text, read = request.text, _read(reply)
    if len(text) <= _SHORT_TEXT:
        raise RunStopped(
            StopReason.PROVIDER,
            f"The server read only {read:,} tokens of the prompt, even for a short text. Raise its context size "
            "(for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the schema, instructions or examples.",
        )
    advice = "Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the text."
    problem = Problem(f"{cause(request, reply)} {advice}")
    left_for_the_text = max(read - estimated_tokens("", request.template.size), read // 4)
    tokens = max(estimated_tokens(text, len(text)), fewest_tokens(text), read)
    return Rejected(Reason.TOO_LONG, [problem], room=int(len(text) * _SAFE_SHARE_OF_A_CUT * left_for_the_text / tokens))


class CutCounts:
    """For one model: the counts that mean a cut, where a text is too dense in tokens for `is_surely_cut` to tell.

    Every prompt that is cut has the same count. So a suspect count is tested once, with a longer prompt.
    """

    def __init__(self) -> None:
        self._is_cut: dict[int, bool] = {}
        self._most_read = 0
        self._suspect_share = _SUSPECT_SHARE
        # The longest text so far: its length, its count and its record's id.
        self._longest = (0, 0, "")

    def known(self, request: Request, reply: Reply, record_id: str) -> bool | None:
        """Whether the prompt was cut. None if `test` has to show it."""
        read = _read(reply)
        if read < _SMALLEST_CONTEXT:
            return False
        lacks_the_fixed_part = read < _fewest_in_the_fixed_part(request.template.system)
        in_the_fixed_part = request.template.size // _CHARACTERS_IN_A_DENSE_TOKEN if _is_a_context(read) else 0
        if not (lacks_the_fixed_part or _may_have_as_many(request.text, read - in_the_fixed_part)):
            return False
        if is_surely_cut(request, reply):
            self._is_cut[read] = True
        if read in self._is_cut:
            return self._is_cut[read]
        length, count, _ = self._longest
        is_repeated = read == count and abs(len(request.text) - length) > len(_PADDING)
        is_round = _is_near_a_power_of_two(read) or (_is_a_context(read) and read >= self._most_read)
        is_low = read >= _USUAL_SMALLEST_CONTEXT and read < self._suspect_share * request.estimated_tokens
        is_short = lacks_the_fixed_part and not self._is_cut
        if (is_repeated or is_round or is_low or is_short) and self._most_read <= 2 * read:
            return None
        self._most_read = max(self._most_read, read)
        self._longest = max(self._longest, (len(request.text), read, record_id))
        return False

    def test(self, request: Request) -> Request:
        """The same prompt with a few more words. Only its count is wanted, so it gets little room for an answer."""
        template = replace(request.template, max_output_tokens=min(16, request.template.max_output_tokens))
        return replace(request, template=template, turns=[*request.turns, _PADDING])

    def learn(self, request: Request, reply: Reply, to_the_test: Reply) -> bool:
        """Whether the prompt was cut."""
        read = _read(reply)
        self._is_cut[read] = is_cut = read == _read(to_the_test)
        if not is_cut:
            self._suspect_share = min(self._suspect_share, _SAFETY_MARGIN * read / request.estimated_tokens)
        _, count, record_id = self._longest
        if is_cut and count == read:
            log.warning(
                "The server cuts long prompts in silence, and may have cut that of %s, which was already answered. "
                "Redo it with --refresh --id, after setting `split` or raising the server's context size.",
                excerpt(record_id, 100),
            )
        return is_cut


_fewest_in_the_fixed_part = lru_cache(maxsize=16)(fewest_tokens)


def _is_near_a_power_of_two(tokens: int) -> bool:
    return bool(abs(tokens - 2 ** round(log2(tokens))) <= _TEMPLATE_TOKENS)


def _is_a_context(tokens: int) -> bool:
    """Whether someone might have set a server's context to about this."""
    is_round = _is_near_a_power_of_two(tokens) or abs(tokens - round(tokens, -3)) <= _TEMPLATE_TOKENS
    return is_round and tokens >= _USUAL_SMALLEST_CONTEXT


def _may_have_as_many(text: str, tokens: int) -> bool:
    """No text has more tokens than bytes."""
    return 4 * len(text) >= tokens and len(" ".join(text.split()).encode(errors="replace")) >= tokens


def _read(reply: Reply) -> int:
    return reply.usage.input if reply.usage else 0
