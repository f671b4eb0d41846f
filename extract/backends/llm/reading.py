"""What one reply holds: values to be checked, or a reason why it has none. Pure functions."""

import re
from dataclasses import dataclass

from extract.backends.llm.parsing import NoJson, Unusable, answer_in, starts_json
from extract.backends.protocols.wire import Call, Mode, Reply, Request, estimated_tokens
from extract.records import JsonObject, Problem, Reason, Rejected, WorkItem
from extract.schema.base import Schema
from extract.schema.type_graph import subschemas
from extract.secrets import strike
from extract.text import dump_json, excerpt

# Our count of tokens can be half of the real one, and a server that cuts in silence gives no second warning.
_SAFE_SHARE_OF_A_CUT = 0.5


@dataclass(slots=True)
class Reading:
    found: JsonObject | Rejected
    # Whether the endpoint did what the mode asks. None when this reply cannot tell.
    honoured: bool | None


def read_reply(schema: Schema, item: WorkItem, request: Request, reply: Reply, section: str) -> Reading:
    """`section` is the model's section of the pipeline file."""
    no_call = request.template.mode is Mode.TOOL and not reply.calls
    if reply.finish == "refused":
        return _rejected(Reason.REFUSED, f"The model declined: {excerpt(reply.text, 300) or 'content filter'}", None)
    if is_cut_off(request, reply):
        # With no text at all, the limit went on hidden reasoning, which says nothing about the mode.
        is_text = not reply.calls and bool(reply.text.strip()) and request.template.mode is not Mode.GRAMMAR
        is_prose = is_text and not starts_json(reply.text)
        limit = f"{request.template.max_output_tokens:,} tokens (`{section}.max_output_tokens`)"
        where = (
            "where the model's context ended"
            if _ran_out_of_context(item, request, reply)
            else f"at the output limit of {limit}"
        )
        problem = Problem(f"the answer was cut off {where}")
        is_too_much = item.can_split and not is_prose and _needs_less_text(schema, item, request, reply)
        return Reading(
            Rejected(Reason.TRUNCATED, [problem], room=len(item.text) // 2 if is_too_much else None), not is_prose
        )
    if reply.finish == "discard":
        return _rejected(Reason.INVALID, "the provider found the answer malformed; follow the schema exactly", True)
    calls = [call for call in reply.calls if call.name not in schema.lookups]
    if reply.calls and not calls:
        return _rejected(Reason.INVALID, f"there are no more look-ups; call `{schema.name}`", False)
    try:
        given = answer_in(calls, reply.text, schema)
    except Unusable as error:
        message = f"no tool call came back, and {error}" if no_call else str(error)
        return _rejected(Reason.INVALID, message, not (no_call or isinstance(error, NoJson)))
    no_match = str(given.get(schema.no_match_key)).lower()
    if no_match == "true":
        return _rejected(Reason.NO_MATCH, "The model found nothing to extract.", not no_call)
    if no_match not in ("false", "none"):
        return _rejected(Reason.INVALID, f"`{schema.no_match_key}` must be true or false", not no_call)
    return Reading({key: value for key, value in given.items() if key != schema.no_match_key}, not no_call)


def is_cut_off(request: Request, reply: Reply) -> bool:
    # llama.cpp's Responses endpoint calls a cut-off reply complete.
    used_it_all = reply.usage is not None and reply.usage.output == request.template.max_output_tokens
    return reply.finish == "length" or (reply.finish == "stop" and used_it_all)


def prompt_was_cut(request: Request, reply: Reply) -> Rejected | None:
    """A server dropped input in silence if it counted fewer tokens than any tokenizer could make."""
    text, read = request.text, reply.usage.input if reply.usage else 0
    if len(text) <= 6 * read or read < 500:
        return None
    words = re.findall(r"\w+", text)
    if read >= max(0.8 * len(words), sum(map(len, words)) / 12):
        return None
    problem = Problem(
        f"The server read only {read:,} tokens of a {len(text):,}-character record. "
        "Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the text."
    )
    left_for_the_text = max(read - estimated_tokens("", request.template.size), read // 4)
    room = len(text) * _SAFE_SHARE_OF_A_CUT * left_for_the_text / estimated_tokens(text, len(text))
    return Rejected(Reason.TOO_LONG, [problem], room=int(room))


def transcript(reply: Reply, answer_name: str) -> str:
    """A reply as the audit trail and a re-ask quote it, without the blanks of a runaway generation."""

    def shown(call: Call) -> str:
        arguments = call.arguments if isinstance(call.arguments, str) else dump_json(call.arguments)
        return arguments if call.name == answer_name else f"{call.name} {arguments}"

    text = "\n".join(map(shown, reply.calls)) if reply.calls else reply.text
    return re.sub(r"\s{80,}", " ", text).strip()


def _ran_out_of_context(item: WorkItem, request: Request, reply: Reply) -> bool:
    """A part is made as long as the model takes, which can leave its answer less room than the output limit."""
    return bool(item.scope.part and reply.usage and reply.usage.output < request.template.max_output_tokens)


def _needs_less_text(schema: Schema, item: WorkItem, request: Request, reply: Reply) -> bool:
    """Whether an answer was cut off for having too many items, or for want of context."""
    if _ran_out_of_context(item, request, reply):
        return True
    if not any("array" in each.get("type", ()) for each in subschemas(schema.document)):
        return False
    # Anthropic gives a call that was cut off with its unfinished arguments left out.
    return any(isinstance(call.arguments, dict) for call in reply.calls) or "[" in transcript(reply, schema.name)


def _rejected(reason: Reason, message: str, honoured: bool | None) -> Reading:
    return Reading(Rejected(reason, [Problem(strike(message))]), honoured)
