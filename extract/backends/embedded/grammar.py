"""A Lark grammar that allows only the schema's answers, with `Verbatim` values as spans of the text.

It holds a value's form and leaves its bounds to validation: held to at most 100, a model that reads 250 writes 25.
"""

import json
import re
from collections.abc import Collection, Iterator

from pydantic_core import SchemaError, SchemaValidator, core_schema

from extract.backends.embedded.answer_format import AFTER_LABEL, NOTHING, AnswerFormat, label, may_be_null, plain_copy
from extract.grounding import TextIndex, days_written, numbers_in, words_of
from extract.records import FieldPath
from extract.schema.layout import KINDS, Field, Kind, TypeNode, TypeUnion, kind_of_node
from extract.text import dump_json

# The fields that the examples all take from their own texts, by their paths from some model, with no list positions.
_Stated = frozenset[FieldPath]
_LONGEST_MATCH = 40
_MOST_MATCHES = 500
_EMAIL = r"^[^@\s]+@[^@\s]+\.\w+$"
_COMMON = rf"""
STRING: /"([^"\\\x00-\x1f]|\\["\\nrt])*"/
SEEN: /[^\s\\]|\\["\\]/
COPIED: "\"" (SPAN & (SEEN (/([^\\]|\\.)*/ SEEN)?)) "\""
NUMBER: /{KINDS[Kind.FLOAT].json_pattern}/
any: STRING | NUMBER | "true" | "false" | "null" | "[" (any (", " any)*)? "]" | "{{" (pair (", " pair)*)? "}}"
pair: STRING ": " any
"""


def grammar_for(answer_format: AnswerFormat, text: str, stated: Collection[FieldPath] = ()) -> str:
    """Return the grammar of an answer. `stated` are as in `_Stated`."""
    rules = _Rules(text)
    lines = [
        f"{_literal(label(field) + AFTER_LABEL)} {rules.field(field, False, frozenset(stated))}"
        for field in answer_format.asked
    ]
    if answer_format.tagged:
        lines.append("MARKED")
        rules.lines += _tagging(answer_format.tagged, text)
    answer = r' "\n" '.join(lines)
    start = " | ".join(filter(None, [answer, answer_format.no_match_key and _literal(NOTHING)]))
    return "\n".join([f"start: {start}", *rules.lines]) + _COMMON


def _days_for(field: Field, text: str) -> str | None:
    """Return the text's days, for a date. Left free, a small model gives an example's day, or a blend of the two."""
    if not (field.union.only and kind_of_node(field.union.only) is Kind.DATE) or field.union.choices:
        return None
    days = [_literal(f'"{day}"') for day in dict.fromkeys(day for day, _ in days_written(text))]
    options = days + ['"null"'] * may_be_null(field)
    return f"({' | '.join(options)})" if 0 < len(days) <= _MOST_MATCHES else None


def _tagging(fields: list[Field], text: str) -> list[str]:
    """Return the text itself, where any word may open or close a tag, and the tags are balanced."""
    copy = (_literal(word) if word == " " else f'"["? {_literal(word)} CLOSE?' for word in words_of(plain_copy(text)))
    return [
        rf"MARKED: ({' '.join(copy)}) & /([^\[\]]*\[[^\[\]]+\])*[^\[\]]*/",
        f'CLOSE: "](" ({" | ".join(_literal(field.key) for field in fields)}) ")"',
    ]


def _literal(text: str) -> str:
    # The engine reads no raw DEL, which JSON leaves as it is.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


class _Rules:
    def __init__(self, text: str) -> None:
        self._text = text
        # A model writes a space where the text has a line break. Held to the break, it would end the value there.
        self._layouts = [words_of(layout) for layout in dict.fromkeys([text, " ".join(text.split())])]
        escaped = ([dump_json(chunk)[1:-1] for chunk in chunks] for chunks in self._layouts)
        self.lines = ["SPAN: " + " | ".join(f"%regex {dump_json({'substring_chunks': chunks})}" for chunks in escaped)]
        self._names: dict[tuple[TypeNode, bool, _Stated], str] = {}

    def field(self, field: Field, verbatim: bool, stated: _Stated) -> str:
        inside = frozenset(path[1:] for path in stated if path[:1] == (field.name,))
        days = _days_for(field, self._text) if () in inside else None
        return days or self._union(field.union, verbatim, inside, nullable=may_be_null(field))

    def _union(self, union: TypeUnion, verbatim: bool, stated: _Stated, *, nullable: bool = False) -> str:
        verbatim |= union.verbatim
        options = (
            [rule for node in union.nodes if (rule := self._node(node, verbatim, stated))] if union.nodes else ["any"]
        )
        options += ['"null"'] * (nullable or union.nullable)
        # Where nothing in the text fits a required value, validation says so.
        return f"({' | '.join(options) or _literal('null')})"

    def _node(self, node: TypeNode, verbatim: bool, stated: _Stated) -> str | None:
        if node.choices:
            return " | ".join(_literal(dump_json(choice)) for choice in node.choices)
        if node.type not in ("object", "array"):
            return self._scalar(node, verbatim)
        if (key := (node, verbatim, stated)) not in self._names:
            # Named before its members, so that a recursive model finds itself.
            name = self._names[key] = f"form{len(self._names)}"
            self.lines.append(f"{name}: {self._container(node, verbatim, stated)}")
        return self._names[key]

    def _container(self, node: TypeNode, verbatim: bool, stated: _Stated) -> str:
        if node.fields:
            pairs = [
                f"{_literal(dump_json(field.key) + ': ')} {self.field(field, verbatim, stated)}"
                for field in node.fields
            ]
            return '"{" ' + ' ", " '.join(pairs) + ' "}"'
        if node.positions:
            return '"[" ' + ' ", " '.join(self._union(union, verbatim, stated) for union in node.positions) + ' "]"'
        item = self._union(node.members or TypeUnion(), verbatim, stated)
        if node.type == "array":
            return f'"[" ({item} (", " {item})*)? "]"'
        return f'"{{" (STRING ": " {item} (", " STRING ": " {item})*)? "}}"'

    def _scalar(self, node: TypeNode, verbatim: bool) -> str | None:
        if node.type == "boolean":
            return '"true" | "false"'
        spelling = KINDS[kind_of_node(node)].json_pattern
        if node.type in ("integer", "number"):
            written = self._numbers(spelling) if verbatim and spelling else None
            return f"/{spelling}/" if written is None else " | ".join(map(_literal, written))
        if verbatim:
            return self._spans(node)
        return f'/"{spelling}"/' if spelling else "STRING"

    def _numbers(self, spelling: str) -> list[str] | None:
        """Return the text's numbers as JSON spells them, so that 1,250.00 is given whole. None if too many."""
        index, readings = TextIndex(self._text), dict.fromkeys(f"{number:f}" for number, _ in numbers_in(self._text))
        unsigned = (form for written in readings for form in (written, re.sub(r"\.0+$", "", written)))
        spelled = dict.fromkeys(
            sign + digits for digits in unsigned for sign in ("", "-") if re.fullmatch(spelling, digits)
        )
        if len(spelled) > 2 * _MOST_MATCHES:
            return None
        return [number for number in spelled if index.contains(number, as_number=True)]

    def _spans(self, node: TypeNode) -> str | None:
        pattern = node.schema.get("pattern") or (_EMAIL if node.schema.get("format") == "email" else None)
        spans = spans_matching(pattern, self._layouts) if pattern else None
        return "COPIED" if spans is None else " | ".join(_literal(dump_json(span)) for span in spans)


def spans_matching(pattern: str, layouts: list[list[str]]) -> list[str] | None:
    """Return the spans that fit a field's pattern. None if it is too loose to help, or cannot be run here."""
    try:
        # pydantic's engine takes linear time on any pattern.
        fits = SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError:
        return None
    found: dict[str, None] = {}
    for span in filter(fits, (span for chunks in layouts for span in _short_spans(chunks))):
        found[span] = None
        if len(found) > _MOST_MATCHES:
            return None
    return list(found)


def _short_spans(chunks: list[str]) -> Iterator[str]:
    for start, first in enumerate(chunks):
        span = ""
        for chunk in () if first.isspace() else chunks[start : start + _LONGEST_MATCH]:
            span += chunk
            if not chunk.isspace():
                yield span
