"""Noticing a server that drops part of a prompt in silence, as Ollama does. Only its count of tokens gives it away.

Such a server first drops whole messages from the front, and then cuts what is left to the size of its context.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, log2
from typing import Self

from extract.backends.base import Findings, Monitor
from extract.backends.http import Reply, Request, RequestTemplate, Round, estimated_tokens
from extract.errors import RunStopped, StopReason
from extract.records import Problem, Reason, Rejected
from extract.tasks import CUT_PROMPT
from extract.text import counted, lazy_pattern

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
# No tokenizer for a chat model joins words, and XLM-R, which is the densest, has tokens of up to 16 characters.
_LONGEST_TOKEN = lazy_pattern(r"\S{1,16}")
# What a good tokenizer usually puts into one token: of Chinese, Japanese or Korean, of a number, and of a word.
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LONG_TOKEN = lazy_pattern(rf"[{_CJK}]{{1,2}}|[0-9]{{1,3}}|[^\s0-9{_CJK}]{{1,12}}")
# A rule of dashes or dots can be one token.
_RUN_OF_MARKS = lazy_pattern(r"([^\w\s]|_)\1{3,}")
# Ollama counts this many tokens for any image, when it decides what to drop.
OLLAMAS_IMAGE = 768
# A text has at most about this many times the tokens that we estimate.
_DENSEST = 1.5
_RAISE_THE_CONTEXT = "Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH)"


def fewest_tokens(text: str) -> int:
    """Return a count of tokens that is below what any tokenizer makes of this text."""
    return _tokens(_LONGEST_TOKEN, text)


@dataclass(frozen=True, slots=True)
class Counted:
    """The server's count of an earlier request of a conversation, which every later request holds in full."""

    tokens: int
    turns: int
    estimate: int
    # Stands for the fixed part of the request.
    form: str

    @classmethod
    def of(cls, request: Request, reply: Reply) -> Self | None:
        """Return this reply's count. None if it cannot be real, or is of a re-ask, which the next one replaces."""
        is_re_ask = len(request.turns) > 1 and isinstance(request.turns[-1], str)
        if is_re_ask or not 0 < (read := _read(reply)) <= 4 * (estimate := request.estimated_tokens):
            return None
        return cls(read, len(request.turns), estimate, _form(request))

    def is_outgrown_by(self, request: Request) -> bool:
        """Return whether this request has more turns, and enough of them to use up a context."""
        most = self.tokens + 2 * (request.estimated_tokens - self.estimate)
        return len(request.turns) > self.turns and most >= _SMALLEST_CONTEXT


def is_surely_cut(request: Request, reply: Reply, earlier: Counted | None = None) -> bool:
    read = _read(reply)
    if earlier and earlier.is_outgrown_by(request) and earlier.form == _form(request) and 0 < read < earlier.tokens:
        return True
    return _SMALLEST_CONTEXT <= read < len(request.text) and read < fewest_tokens(request.text)


def cause(request: Request, reply: Reply) -> str:
    results = " and its look-ups' results" * _has_lookups(request)
    return f"{CUT_PROMPT} {_read(reply):,} tokens of a {len(request.text):,}-character record{results}."


def cause_with_images(request: Request, reply: Reply) -> str:
    dropped = f"The server dropped the start of a request with {counted(len(request.images), 'image')}"
    return f"{dropped}, and read {_read(reply):,} tokens. {_RAISE_THE_CONTEXT}."


def too_long(request: Request, reply: Reply) -> Rejected:
    """Return the verdict on a reply to a prompt that was cut. Raises RunStopped if no record could fit."""
    text, read = request.text, _read(reply)
    if len(text) <= _SHORT_TEXT and len(request.turns) == 1:
        raise RunStopped(
            StopReason.PROVIDER,
            f"{CUT_PROMPT} {read:,} tokens of the prompt, even for a short text. {_RAISE_THE_CONTEXT}, "
            "or shorten the schema, instructions or examples.",
        )
    other_fix = "have the look-ups return less" if _has_lookups(request) else "shorten the text"
    problem = Problem(f"{cause(request, reply)} {_RAISE_THE_CONTEXT}, or {other_fix}.")
    if len(request.turns) > 1:
        # The count is of the messages that were left, so it does not tell how much would fit.
        return Rejected(Reason.TOO_LONG, [problem], room=len(text) // 2)
    left_for_the_text = max(read - estimated_tokens("", request.template.size), read // 4)
    tokens = max(estimated_tokens(text, len(text)), _few_tokens(text), read)
    return Rejected(Reason.TOO_LONG, [problem], room=int(len(text) * _SAFE_SHARE_OF_A_CUT * left_for_the_text / tokens))


class CutCounts(Monitor):
    """Learns which of one model's counts mean a cut, where `is_surely_cut` cannot tell.

    A suspect prompt is sent again with a longer record. If the count stays the same, the server did not read it all.
    Every first request that is cut has the same count, so that count is tested only once.
    """

    def __init__(self) -> None:
        self._is_cut: dict[int, bool] = {}
        self._most_read = 0
        # Counts that meant a cut in earlier runs. The context may have been raised since.
        self._suspects: frozenset[int] = frozenset()
        # The longest text so far: its length and its count.
        self._longest = (0, 0)
        # A count is suspect below these shares of what we expect. Each falls when a test shows an honest count.
        self._share_of_the_estimate = _SUSPECT_SHARE
        self._share_of_few_tokens = 1.0
        self._share_of_the_growth = 1.0
        # The most room that a request with images has needed and got.
        self._room_for_images = float(_USUAL_SMALLEST_CONTEXT)

    @property
    def findings(self) -> Findings:
        return Findings(cut_counts=frozenset(count for count, is_cut in self._is_cut.items() if is_cut))

    def recall(self, earlier: Findings) -> None:
        self._suspects = earlier.cut_counts

    def known(self, request: Request, reply: Reply, earlier: Counted | None, *, is_wary: bool) -> bool | None:
        """Return whether the prompt was cut, or None if `test` has to show it. `is_wary` heeds weak signs too."""
        read = _read(reply)
        if is_surely_cut(request, reply, earlier):
            self._remember(request, read, is_cut=True)
            return True
        if request.images:
            return None if is_wary and self._may_lack_an_image(request, read) else False
        if earlier and earlier.is_outgrown_by(request) and read and self._may_lack_a_message(request, read, earlier):
            return None
        if read < _SMALLEST_CONTEXT:
            return False
        was_ever_cut = self._is_cut.get(read) or read in self._suspects
        if was_ever_cut and _may_have_as_many(request.record_side, read - request.template.size):
            return self._is_cut.get(read)
        lacks_the_fixed_part = read < _few_in_the_fixed_part(request.template.system)
        in_the_fixed_part = request.template.size // _CHARACTERS_IN_A_DENSE_TOKEN if _is_a_context(read) else 0
        if not (lacks_the_fixed_part or _may_have_as_many(request.record_side, read - in_the_fixed_part)):
            return False
        if read in self._is_cut:
            return self._is_cut[read]
        if read < len(request.text) and read < self._share_of_few_tokens * _few_tokens(request.text):
            return None
        length, count = self._longest
        is_repeated = read == count and abs(len(request.text) - length) > len(_PADDING)
        is_round = _is_near_a_power_of_two(read) or (_is_a_context(read) and read >= self._most_read)
        is_round = is_round and not self._is_known_to_fit(request, read)
        is_low = read >= _USUAL_SMALLEST_CONTEXT and read < self._share_of_the_estimate * request.estimated_tokens
        is_short = lacks_the_fixed_part and not self._is_cut
        if (is_repeated or is_round or is_low or is_short) and self._most_read <= 2 * read and is_wary:
            return None
        self._most_read = max(self._most_read, read)
        self._longest = max(self._longest, (len(request.text), read))
        return False

    def _is_known_to_fit(self, request: Request, read: int) -> bool:
        """Return whether a test has shown the context to be larger, and the prompt is too short to have been halved."""
        honest = (count for count, is_cut in self._is_cut.items() if not is_cut)
        is_larger = any(abs(count - read) <= 2 * _TEMPLATE_TOKENS for count in honest)
        return is_larger and _DENSEST * request.estimated_tokens < 2 * read

    def _may_lack_an_image(self, request: Request, read: int) -> bool:
        """Return whether the request may have needed more room than the server is known to have.

        Models count from dozens to thousands of tokens for an image, so a count says only that the context is as large.
        """
        if read < _SMALLEST_CONTEXT:
            return False
        if _is_a_context(read) and read not in self._is_cut:
            return True
        return _room_needed(request) > max(self._room_for_images, self._most_read, read + OLLAMAS_IMAGE / 2)

    def _may_lack_a_message(self, request: Request, read: int, earlier: Counted) -> bool:
        """Return whether the count of a later round may be that of the new messages without the record's."""
        added, record = request.estimated_tokens - earlier.estimate, estimated_tokens(request.text, len(request.text))
        # With the very same count, either the server does not count, or the first request was cut and shows it itself.
        if read == earlier.tokens or earlier.tokens + 2 * added < 2 * _SMALLEST_CONTEXT:
            return False
        leeway = min(record / 2, (1 - _SUSPECT_SHARE) * added)
        if read - earlier.tokens < self._share_of_the_growth * added - leeway:
            return True
        # A short record is lost in the error of our estimate, but then what is left takes nearly all the context.
        context = 2 ** ceil(log2(read))
        is_nearly_full = read + 2 * record + _TEMPLATE_TOKENS > context >= max(self._most_read, _USUAL_SMALLEST_CONTEXT)
        return bool(is_nearly_full and record < added)

    def test(self, request: Request) -> Request:
        """Return the same prompt with a few more words. Only its count is wanted, so its output limit is low."""
        template = replace(request.template, max_output_tokens=min(16, request.template.max_output_tokens))
        if request.images:
            return replace(request, template=template, preface=_PADDING)
        return replace(request, template=template, turns=[f"{request.turns[0]}\n\n{_PADDING}", *request.turns[1:]])

    def learn(self, request: Request, reply: Reply, earlier: Counted | None, to_the_test: Reply) -> bool:
        """Return whether the prompt was cut."""
        read = _read(reply)
        is_cut = abs(_read(to_the_test) - read) <= _TEMPLATE_TOKENS
        self._remember(request, read, is_cut=is_cut)
        if is_cut:
            return True
        if request.images:
            self._room_for_images = max(self._room_for_images, _room_needed(request))
            return False
        honest = _SAFETY_MARGIN * read
        self._share_of_the_estimate = min(self._share_of_the_estimate, honest / request.estimated_tokens)
        self._share_of_few_tokens = min(self._share_of_few_tokens, honest / max(_few_tokens(request.text), 1))
        if earlier and earlier.form == _form(request) and (added := request.estimated_tokens - earlier.estimate) > 0:
            self._share_of_the_growth = min(self._share_of_the_growth, _SAFETY_MARGIN * (read - earlier.tokens) / added)
        return False

    def _remember(self, request: Request, read: int, *, is_cut: bool) -> None:
        # What is left of a later round or of some images can have any count, and an honest prompt may have the same.
        if (len(request.turns) == 1 and not request.images) or not is_cut:
            self._is_cut.setdefault(read, is_cut)


def _room_needed(request: Request) -> float:
    return _DENSEST * replace(request, images=()).estimated_tokens + OLLAMAS_IMAGE * len(request.images)


def _tokens(token: re.Pattern[str], text: str) -> int:
    return int(token.subn("", _RUN_OF_MARKS.sub(r"\1", text))[1] * _SAFETY_MARGIN)


def _few_tokens(text: str) -> int:
    """Return a count of tokens that is below what most tokenizers make of this text."""
    return _tokens(_LONG_TOKEN, text)


_few_in_the_fixed_part = lru_cache(maxsize=16)(_few_tokens)


def _form(request: Request) -> str:
    return _form_of(request.template)


@lru_cache(maxsize=16)
def _form_of(template: RequestTemplate) -> str:
    return f"{template.mode} {template.size} {sorted(map(str, template.features))}"


def _has_lookups(request: Request) -> bool:
    return any(isinstance(turn, Round) or turn.startswith("<lookups") for turn in request.turns[1:])


def _is_near_a_power_of_two(tokens: int) -> bool:
    return bool(abs(tokens - 2 ** round(log2(tokens))) <= _TEMPLATE_TOKENS)


def _is_a_context(tokens: int) -> bool:
    """Return whether someone might have set a server's context to about this."""
    is_round = _is_near_a_power_of_two(tokens) or abs(tokens - round(tokens, -3)) <= _TEMPLATE_TOKENS
    return is_round and tokens >= _USUAL_SMALLEST_CONTEXT


def _may_have_as_many(text: str, tokens: int) -> bool:
    """Return whether the text can have this many tokens. No text has more tokens than bytes."""
    return 4 * len(text) >= tokens and len(" ".join(text.split()).encode(errors="replace")) >= tokens


def _read(reply: Reply) -> int:
    return reply.usage.input if reply.usage else 0
