"""The lines in which a small model answers, and their conversion from and to the JSON answer.

    name: "Ada Lovelace"            an asked field: every one, in the schema's order, with a JSON value
    a table in [Leeds](city)        last, the text again, with the tagged fields that it gives

A small model that is asked for a field gives a value, whether or not the text has it. So where the
worked examples leave most optional `Verbatim` strings empty, it tags them in the text instead.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Self

from extract.grounding import TextIndex
from extract.records import JsonObject, Span
from extract.schema.asking import Brief
from extract.schema.layout import Field
from extract.text import dump_json

# A plain word, such as "none", is seldom chosen over the first field's name.
NOTHING = '{"no_match": true}'
AFTER_LABEL = ": "
# Tagging writes the whole text out, which takes too long for more than a few sentences.
LONGEST_TAGGED = 500
_TAG = re.compile(r"\[([^\]]*)\]\((\w+)\)")
_ROUND = str.maketrans("[]", "()")


def label(field: Field) -> str:
    """Return a field's key, on one line whatever it holds."""
    return dump_json(field.key)[1:-1]


def may_be_null(field: Field) -> bool:
    """Return whether a field may be answered with null. For a field with a default, null stands for leaving it out."""
    return field.union.nullable or not field.required


@dataclass(frozen=True)
class AnswerFormat:
    asked: list[Field]
    tagged: list[Field]
    no_match_key: str

    @classmethod
    def without_tags(cls, brief: Brief) -> Self:
        return cls(list(brief.schema.shape.fields), [], brief.schema.no_match_key)

    @classmethod
    def for_short_texts(cls, brief: Brief) -> Self:
        fields = brief.schema.shape.fields
        spans = [field for field in fields if _can_be_tagged(field)]
        golds = [example.gold for example in brief.examples if example.gold and len(example.text) <= LONGEST_TAGGED]
        given = [gold.get(field.name) is not None for gold in golds for field in spans]
        tagged = spans if 2 * sum(given) < len(given) else []
        return cls([field for field in fields if field not in tagged], tagged, brief.schema.no_match_key)

    def write(self, answer: JsonObject, text: str) -> str:
        """Return an answer, keyed by alias, as the model should write it."""
        if self.no_match_key in answer:
            return NOTHING
        lines = [f"{label(field)}{AFTER_LABEL}{dump_json(answer.get(field.key))}" for field in self.asked]
        if self.tagged:
            lines.append(
                with_tags(text, {field.key: answer[field.key] for field in self.tagged if answer.get(field.key)})
            )
        return "\n".join(lines)

    def read(self, written: str, text: str) -> str:
        """Return the JSON text of a complete answer. Values are carried over as text, so that no digit is lost."""
        lines = written.split("\n")
        found = tagged_values(lines[-1], text) if self.tagged else {}
        if written == NOTHING or not (self.asked or found):
            return dump_json({self.no_match_key: True})
        members = [
            f'"{label(field)}": {line.removeprefix(label(field) + AFTER_LABEL)}'
            for field, line in zip(self.asked, lines, strict=False)
        ]
        members += [f'"{label(field)}": {dump_json(found.get(field.key))}' for field in self.tagged]
        return "{" + ", ".join(members) + "}"


def _can_be_tagged(field: Field) -> bool:
    """Return whether the field is an optional span of any form, under a key that is one word."""
    node = field.union.only
    if node is None or node.type != "string" or node.choices or {"pattern", "format"} & node.schema.keys():
        return False
    return field.union.verbatim and may_be_null(field) and field.key.isascii() and field.key.isidentifier()


def plain_copy(text: str) -> str:
    """Return the text on one line, with no square brackets. Its length stays the same, so places carry over."""
    return re.sub(r"\s", " ", text.strip()).translate(_ROUND)


def with_tags(text: str, values: Mapping[str, str]) -> str:
    """Return the text with its values tagged. `values` are by label. One that overlaps an earlier one is left out."""
    copy, pieces, done = plain_copy(text), [], 0
    index = TextIndex(copy)
    for (start, end), key in sorted((span, key) for key, value in values.items() if (span := _place(value, index))):
        if start >= done:
            pieces.append(f"{copy[done:start]}[{copy[start:end]}]({key})")
            done = end
    return "".join(pieces) + copy[done:]


def tagged_values(line: str, text: str) -> dict[str, str]:
    """Return the tagged values by label, as the text spells them. A grammar cannot count, so the first wins."""
    values: dict[str, str] = {}
    added = 0
    for tag in _TAG.finditer(line):
        start = tag.start() - added
        values.setdefault(tag[2], text.strip()[start : start + len(tag[1])])
        added += len(tag[0]) - len(tag[1])
    return values


def _place(value: str, copy: TextIndex) -> Span | None:
    """Return where it stands as whole words, or else anywhere."""
    wanted = plain_copy(value)
    return next(chain(copy.find(wanted), copy.find(wanted, inside_words=True)), None)
