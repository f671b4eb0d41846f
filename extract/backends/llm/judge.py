"""What one reply is worth for one record. A pure function, so it can run on another machine."""

from dataclasses import dataclass

from extract.backends.llm.parsing import NoJson, Unusable, answer_in, starts_json
from extract.backends.protocols.wire import Mode, Reply
from extract.records import Job, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.base import Schema
from extract.secrets import strike
from extract.text import excerpt


@dataclass(slots=True)
class Judgement:
    verdict: Verdict
    # Whether the endpoint did what the mode asks. None when this reply cannot tell.
    honoured: bool | None


def judge(schema: Schema, job: Job, reply: Reply, mode: Mode, cap: int) -> Judgement:
    no_call = mode is Mode.TOOL and not reply.calls
    if reply.finish == "refused":
        return _rejected(Reason.REFUSED, f"The model declined: {excerpt(reply.text, 300) or 'content filter'}", None)
    if reply.finish == "length":
        # With no text at all, the limit went on hidden reasoning, which says nothing about the mode.
        is_prose = not reply.calls and bool(reply.text.strip()) and not starts_json(reply.text)
        message = f"the answer was cut off at the output limit of {cap:,} tokens (`model.max_output_tokens`)"
        return _rejected(Reason.TRUNCATED, message, not is_prose)
    if reply.finish == "discard":
        return _rejected(Reason.INVALID, "the provider found the answer malformed; follow the schema exactly", True)
    calls = [call for call in reply.calls if call.name not in schema.lookups]
    if reply.calls and not calls:
        return _rejected(Reason.INVALID, f"there are no more look-ups; call `{schema.name}`", False)
    try:
        answer = answer_in(calls, reply.text, schema)
    except Unusable as error:
        message = f"no tool call came back, and {error}" if no_call else str(error)
        return _rejected(Reason.INVALID, message, not (no_call or isinstance(error, NoJson)))
    return Judgement(_verdict(schema, job, answer), not no_call)


def _rejected(reason: Reason, message: str, honoured: bool | None) -> Judgement:
    return Judgement(Rejected(reason, [Problem(strike(message))]), honoured)


def _verdict(schema: Schema, job: Job, given: JsonObject) -> Verdict:
    answer = {key: value for key, value in given.items() if key != schema.no_match_key}
    no_match = str(given.get(schema.no_match_key)).lower()
    if no_match == "true":
        return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract.")])
    if no_match not in ("false", "none"):
        return Rejected(Reason.INVALID, [Problem(f"`{schema.no_match_key}` must be true or false")])
    return schema.check(answer, job.text, job.corrections)
