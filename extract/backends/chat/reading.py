"""What one reply holds: values to be checked, or a reason why it has none. Pure functions."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from extract.backends.chat.parsing import NoJson, SeveralAnswers, Unusable, answer_in, starts_json
from extract.backends.chat.prompt import BEFORE_THE_LAST_ANSWER
from extract.backends.chat.several import one_of
from extract.backends.http import Call, Mode, Reply, Request
from extract.config.secrets import strike
from extract.grounding import TextIndex, scalars_of
from extract.records import JsonObject, Problem, Reason, Rejected
from extract.schema.asking import Brief
from extract.schema.layout import has_lists
from extract.schema.validation import Normaliser, Schema
from extract.tasks import Task
from extract.text import dump_json, excerpt

_BLANKS = re.compile(r"\s{80,}")
# A string, with its colon if it is a key, or a number. No parser takes JSON that is both cut off and inside prose.
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*:)?|(\d[\d.]*)')
_SHARE_TO_BE_SAFE = 0.9


class ParsedReply(NamedTuple):
    found: JsonObject | Rejected
    # Whether the endpoint did what the mode asks. None when this reply cannot tell.
    honoured: bool | None


def read_reply(brief: Brief, task: Task, request: Request, reply: Reply, section: str, usual_cap: int) -> ParsedReply:
    """Return what a reply holds. `section` is the model's in the pipeline file, and `usual_cap` the run's limit."""
    schema = brief.schema
    no_call = request.template.mode is Mode.TOOL and not reply.calls
    if reply.finish == "refused":
        words = excerpt(strike(reply.text), 300) or "content filter"
        return _rejected(Reason.REFUSED, f"The model declined: {words}", None)
    if is_cut_off(request, reply):
        return _cut_off(schema, task, request, reply, section, usual_cap)
    if reply.finish == "discard":
        return _rejected(Reason.INVALID, "the provider found the answer malformed or cut; follow the schema", True)
    calls = [call for call in reply.calls if call.name not in schema.lookups]
    if reply.calls and not calls:
        return _rejected(Reason.INVALID, f"there are no more look-ups; call `{schema.name}`", False)
    try:
        given: JsonObject | Rejected = answer_in(calls, reply.text, schema, lambda: _sent(request))
    except SeveralAnswers as found:
        given = one_of(found.answers, schema, task.text, is_part=bool(task.scope.spans))
    except Unusable as error:
        message = f"no tool call came back, and {error}" if no_call else str(error)
        return _rejected(Reason.INVALID, message, not (no_call or isinstance(error, NoJson)))
    if isinstance(given, Rejected):
        return ParsedReply(given, not no_call)
    return ParsedReply(values_in(given, brief, task.text, is_re_ask=len(request.turns) > 1), not no_call)


def values_in(given: JsonObject, brief: Brief, text: str, *, is_re_ask: bool = False) -> JsonObject | Rejected:
    """Return the values in one record's answer."""
    key = brief.schema.no_match_key
    no_match = str(given.get(key)).lower()
    if no_match == "true":
        return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract.")])
    if no_match not in ("false", "none"):
        return Rejected(Reason.INVALID, [Problem(f"`{key}` must be true or false")])
    if _repeats_an_example(given, brief, text, is_re_ask=is_re_ask):
        return Rejected(Reason.INVALID, [Problem("that is the answer to an example; give this record's values")])
    return {name: value for name, value in given.items() if name != key}


def is_cut_off(request: Request, reply: Reply) -> bool:
    # llama.cpp's Responses endpoint calls a cut-off reply complete.
    used_it_all = reply.usage is not None and reply.usage.output == request.template.max_output_tokens
    return reply.finish == "length" or (reply.finish == "stop" and used_it_all)


def transcript(reply: Reply, answer_name: str) -> str:
    """Return a reply as the audit trail and a re-ask quote it, without the blanks of a runaway generation."""

    def shown(call: Call) -> str:
        return call.arguments_as_text if call.name == answer_name else f"{call.name} {call.arguments_as_text}"

    text = "\n".join(map(shown, reply.calls)) if reply.calls else reply.text
    return _BLANKS.sub(" ", text).strip()


def _sent(request: Request) -> str:
    """Return the prompt as text. A re-ask is left out, since it quotes the model's own answer."""
    turns = [turn for turn in request.turns if not (isinstance(turn, str) and turn.startswith(BEFORE_THE_LAST_ANSWER))]
    return f"{request.template.system}\n{replace(request, turns=turns).record_side}"


def _cut_off(schema: Schema, task: Task, request: Request, reply: Reply, section: str, usual_cap: int) -> ParsedReply:
    cap = request.template.max_output_tokens
    # With no text at all, the limit went on hidden reasoning, which says nothing about the mode.
    is_text = not reply.calls and bool(reply.text.strip()) and request.template.mode is not Mode.GRAMMAR
    is_prose = is_text and not starts_json(reply.text)
    # A part is made as long as the model takes, which can leave its answer less room than the output limit.
    lacks_context = cap < usual_cap or bool(task.scope.spans and reply.usage and reply.usage.output < cap)
    limit = f"at the output limit of {cap:,} tokens (`{section}.max_output_tokens`)"
    problem = Problem("the answer was cut off " + ("where the model's context ended" if lacks_context else limit))
    is_too_much = task.can_split and not is_prose and (lacks_context or _has_too_many_items(schema, reply))
    room = None
    if is_too_much:
        room = (
            len(task.text) // 2
            if lacks_context
            else room_after_a_cut_off(task.text, transcript(reply, schema.name), cap)
        )
    return ParsedReply(Rejected(Reason.TRUNCATED, [problem], room=room), not is_prose)


def room_after_a_cut_off(text: str, said: str, cap: int) -> int:
    """Return how many characters of the text's list a whole answer would cover, going by how far this one came."""
    by_key, key = defaultdict(list), ""
    # A number at the very end may lack digits, and would be found far too late.
    for string, colon, number in _JSON_TOKEN.findall(said.rstrip("0123456789.")):
        if colon:
            key = string
        else:
            by_key[key].append(string or number)
    index = TextIndex(text)
    # Each field's values are followed through the text. One may be found too early, but none too late.
    trails = [
        starts for values in by_key.values() if len(starts := _in_turn(values, index)) > max(0.8 * len(values), 2)
    ]
    if trails:
        covered = max(starts[-1] for starts in trails) - max(starts[0] for starts in trails)
        return max(int(covered * _SHARE_TO_BE_SAFE), 1)
    # With its keys, a table's answer takes about a token for each character that is not a space.
    return max(min(cap * len(text) // max(len(text) - text.count(" "), 1), len(text) // 3), 1)


def _in_turn(values: list[str], index: TextIndex) -> list[int]:
    """Return where each value is first found after the one before it."""
    places = {value: [start for start, _ in index.find(value)] for value in set(values)}
    starts = [-1]
    for value in values:
        later = bisect_right(places[value], starts[-1])
        starts += places[value][later : later + 1]
    return starts[1:]


def _has_too_many_items(schema: Schema, reply: Reply) -> bool:
    if not has_lists(schema.document):
        return False
    # Anthropic gives a call that was cut off with its unfinished arguments left out.
    said = transcript(reply, schema.name)
    return any(isinstance(call.arguments, dict) for call in reply.calls) or "[" in said or said.count("{") > 1


def _rejected(reason: Reason, message: str, honoured: bool | None) -> ParsedReply:
    return ParsedReply(Rejected(reason, [Problem(strike(message))]), honoured)


def _repeats_an_example(given: JsonObject, brief: Brief, text: str, *, is_re_ask: bool) -> bool:
    """Return whether it is an example's answer, with a name that stands in the example's text and not in this one.

    A label such as "billing" is no name. One name can be right, as "Germany" is for Berlin, so it passes if the model
    gives it again.
    """
    if not brief.examples:
        return False
    answer = _non_empty(Normaliser(None).normalise(given, brief.schema.shape))
    for example in brief.examples:
        if example.gold and answer == _non_empty(Normaliser(None).normalise(example.gold, brief.schema.shape)):
            told = f"{text}\n{brief.instructions}\n{dump_json(brief.schema.document)}".casefold()
            values = map(str, scalars_of(answer))
            copied = [value for value in values if value in example.text and value.casefold() not in told]
            if any(name != name.lower() or " " in name or not name.isascii() for name in copied):
                return len(copied) > is_re_ask
    return False


def _non_empty(answer: JsonObject) -> JsonObject:
    return {key: value for key, value in answer.items() if value not in (None, [], False)}
