"""Telling an answer from a copy of something that the model was sent."""

import re

from extract.backends.chat.prompt import BEFORE_AN_EXAMPLES_ANSWER
from extract.grounding import scalars_of
from extract.records import JsonObject, Span
from extract.schema.asking import Brief
from extract.schema.validation import Normaliser
from extract.text import dump_json

_CONTEXT_CHARACTERS = 24
# What a model puts around an answer of its own.
_OWN_WORDS = re.compile(rf"```\w*|{BEFORE_AN_EXAMPLES_ANSWER}|</?answer>")


def has_words_around(reply: str, span: Span) -> bool:
    return any(re.search(r"\w", _OWN_WORDS.sub("", side)) for side in _sides(reply, span))


def is_echo(reply: str, span: Span, sent: str) -> bool:
    """Whether the JSON at `span` stands amid the same words as in `sent`, whose white space is squeezed.

    The JSON alone shows nothing: a record can be its own right answer.
    """
    (before, after), value = _sides(reply, span), reply[span[0] : span[1]]
    return any(
        re.search(r"\w", _OWN_WORDS.sub("", side)) and squeezed(passage) in sent
        for side, passage in ((before, before + value), (after, value + after))
    )


def squeezed(text: str) -> str:
    return "".join(text.split())


def repeats_an_example(given: JsonObject, brief: Brief, text: str, *, is_re_ask: bool) -> bool:
    """Whether it is an example's answer, with a name that stands in the example's text and not in this one.

    A label such as "billing" is no name. One name can be right, as "Germany" is for Berlin, so it passes if the model
    gives it again.
    """
    if not brief.examples:
        return False
    answer = _filled(Normaliser(None).normalise(given, brief.schema.shape))
    for example in brief.examples:
        if example.gold and answer == _filled(Normaliser(None).normalise(example.gold, brief.schema.shape)):
            told = f"{text}\n{brief.instructions}\n{dump_json(brief.schema.document)}".casefold()
            values = map(str, scalars_of(answer))
            copied = [each for each in values if each in example.text and each.casefold() not in told]
            if any(each != each.lower() or " " in each or not each.isascii() for each in copied):
                return len(copied) > is_re_ask
    return False


def _sides(reply: str, span: Span) -> tuple[str, str]:
    start, end = span
    return reply[max(0, start - _CONTEXT_CHARACTERS) : start], reply[end : end + _CONTEXT_CHARACTERS]


def _filled(answer: JsonObject) -> JsonObject:
    return {key: value for key, value in answer.items() if value not in (None, [], False)}
