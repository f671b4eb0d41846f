"""When a request needs a lower output limit, to fit beside its prompt, and when a higher one. Pure functions."""

import zlib

from extract.backends.chat import reasoning
from extract.backends.chat.mode_ladder import SMALLEST_CAP
from extract.backends.http import Reply, Request, TokenCounts
from extract.records import Rejected
from extract.tasks import Task

_SMALLEST_CONTEXT = 512
_SMALLEST_ANSWER = 32
# Our count of tokens is an estimate.
_MARGIN = 1.5
# Requests with the same limit share their encoded fixed part.
_STEP = 256
# Only a text that repeats itself can be compressed this many times over.
_RUNAWAY_RATIO = 10


def context_in(counts: TokenCounts | None) -> int | None:
    return counts.context if counts and (counts.context or 0) >= _SMALLEST_CONTEXT else None


def likely_cap(context: int, request: Request) -> int:
    """Return the output limit that is likely to fit. It errs high, since a refusal is free and states the room."""
    return max(int(context - _MARGIN * request.estimated_tokens) // _STEP * _STEP, context // 2)


def cap_after(counts: TokenCounts | None, refused: Request, task: Task) -> int | None:
    """Return the limit to try next. None when the prompt leaves too little room to be worth an answer."""
    tried, context = refused.template.max_output_tokens, context_in(counts)
    cap = tried // 2
    if context and counts and counts.prompt is not None and context - counts.prompt < tried:
        cap = context - counts.prompt
    elif context and refused.estimated_tokens > 2 * context:
        return None
    elif context and (likely := likely_cap(context, refused)) < tried:
        cap = likely
    # Splitting a text is better than paying for an answer that may be cut off. A whole record may try with less room
    # than a part, since that could save splitting it at all.
    least = max(SMALLEST_CAP, min(tried, (context or 0) // 4)) if task.scope.part else SMALLEST_CAP
    return cap if cap >= (least if task.can_split else _SMALLEST_ANSWER) else None


def went_on_reasoning(request: Request, reply: Reply, cut_off: Rejected) -> bool:
    """Return whether reasoning took most of the output limit of a reply that was cut off."""
    if reply.usage and 2 * reply.usage.reasoning >= request.template.max_output_tokens:
        return True
    if cut_off.wants_less_text or reply.calls:
        return False
    if (mark := reasoning.MARK.search(reply.text)) is None:
        return not reply.text
    end = reasoning.end_of(mark) if mark["start"] else mark.end()
    return end is None or 2 * end >= len(reply.text)


def is_a_long_answer(request: Request, reply: Reply, cut_off: Rejected) -> bool:
    """Return whether an answer that cannot be had in parts used up the output limit, without running away."""
    if cut_off.wants_less_text or not reply.usage or reply.usage.output < request.template.max_output_tokens:
        return False
    written = "".join([reply.text, *(call.arguments_as_text for call in reply.calls)]).encode(errors="replace")
    return len(written) < _RUNAWAY_RATIO * len(zlib.compress(written))
