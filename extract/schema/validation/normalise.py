"""The few rules that bring an answer to its schema's form, and the checks that need the text.

No rule guesses. A value that breaks a check stays in the answer, so a second pass finds the same problem.
"""

import math
import re
from collections.abc import Collection, Hashable
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from extract.grounding import TextIndex, folded, index_of, is_near
from extract.records import FieldPath, JsonObject, Problem
from extract.schema.layout import ANY_VALUE, TypeNode, TypeUnion
from extract.schema.validation.escapes import Escapes, is_plain_text
from extract.schema.validation.problems import wrong_choice
from extract.text import UNSTORABLE, excerpt, parse_json

MAX_DEPTH = 100
INSIDE_A_WORD = " except inside a longer word or number"
_NULL_WORDS = frozenset({"null", "NULL", "None"})
_NOT_FINITE = re.compile(r"\s*[-+]?(nan|inf|infinity)\s*", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,2000})(\.[0-9]+)?")


class Normaliser:
    """One pass over one answer. With no `text`, `Verbatim` is not checked.

    A value need only be near to a place in `misreadable`, which is a part of the text.
    Without `keeps_digits`, a fraction in a field of no declared type is a float.
    """

    def __init__(
        self,
        text: str | None,
        corrected: Collection[FieldPath] = (),
        misreadable: str = "",
        *,
        by_alias: bool = False,
        keeps_digits: bool = True,
    ) -> None:
        self.problems: list[Problem] = []
        self._text = None if text is None else index_of(text)
        self._corrected = corrected
        self._misreadable = misreadable
        self._by_alias = by_alias
        self._keeps_digits = keeps_digits
        self._escapes = Escapes(text or "")

    def normalise(self, answer: JsonObject, root: TypeNode) -> JsonObject:
        return self._object(answer, root, (), verbatim=False)

    def _from_model(self, path: FieldPath) -> bool:
        return self._text is not None and not self._is_corrected(path)

    def _is_corrected(self, path: FieldPath) -> bool:
        return bool(self._corrected) and any(path[: len(done)] == done for done in self._corrected)

    def _value(self, value: Any, union: TypeUnion, path: FieldPath, verbatim: bool) -> Any:
        verbatim |= union.verbatim
        if isinstance(value, str):
            return self._string(value, union, path, verbatim)
        if value is None or isinstance(value, bool):
            return value
        if len(path) > MAX_DEPTH:
            self.problems.append(Problem(f"nested more than {MAX_DEPTH} levels deep", path[:1]))
            return None
        if isinstance(value, dict):
            return self._member(value, union, path, verbatim)
        if isinstance(value, list):
            return self._list(value, next(iter(union.of_type("array")), None), path, verbatim)
        if verbatim:
            self._check_occurs(str(value), path, as_number=True)
        return value if isinstance(value, int) else self._fraction(value, union, path)

    def _string(self, value: str, union: TypeUnion, path: FieldPath, verbatim: bool) -> Any:
        if value in _NULL_WORDS and union.nullable and self._means_null(value, union, path):
            return None
        if union.nodes and not union.of_type("string"):
            if (container := _decoded(value, union)) is not None:
                return self._value(container, union, path, verbatim)
            if _NOT_FINITE.fullmatch(value):
                self.problems.append(Problem("must be a finite number", path))
            # A reviewer's decimal is kept as text, and is a number to the validators.
            if self._is_corrected(path) and _has_decimal(union) and _PLAIN_NUMBER.fullmatch(value):
                return parse_json(value)
        if (fault := self._bad_character(value, path)) and value not in union.choices:
            self.problems.append(Problem(f"holds {fault}; write letters as they are", path))
        elif verbatim:
            self._check_occurs(value, path, as_number=bool(union.of_type("number") or union.of_type("integer")))
        return value

    def _bad_character(self, value: str, path: FieldPath) -> str | None:
        if is_plain_text(value):
            return None
        if UNSTORABLE.search(value):
            return "a NUL or a broken character"
        return self._escapes.mangled_in(value) if self._from_model(path) else None

    def _means_null(self, word: str, union: TypeUnion, path: FieldPath) -> bool:
        if not self._from_model(path) or any(word in (node.choices or ()) for node in union.nodes):
            return False
        could_be_text = not union.nodes or any(node.choices is None for node in union.of_type("string"))
        return not (could_be_text and self._is_written(word))

    def _is_written(self, word: str) -> bool:
        """Whether the text has the word in this very case. "none" in a sentence is no sign that "None" is a value."""
        index = self._text or TextIndex("")
        return word in index.text and any(index.text[start:end] == word for start, end in index.find(word))

    def _check_occurs(self, value: str, path: FieldPath, *, as_number: bool) -> None:
        if self._text is None or not self._from_model(path):
            return
        if not value.strip():
            self.problems.append(Problem("is empty; it must be copied from the text", path))
        elif not (self._text.contains(value, as_number=as_number) or is_near(value, self._misreadable)):
            where = "in the text" + INSIDE_A_WORD * self._text.has_as_a_piece(value)
            if (whole := self._text.number_around(value)) and whole != value:
                where += f' (the text has "{excerpt(whole, 80)}")'
            self.problems.append(Problem(f'"{excerpt(value, 80)}" does not occur {where}; copy it exactly', path))

    def _fraction(self, value: Decimal | float, union: TypeUnion, path: FieldPath) -> Any:
        if not math.isfinite(value):
            self.problems.append(Problem("must be a finite number", path))
            return str(value)
        # Where any value is allowed, a validator may still make a Decimal of it.
        if _has_decimal(union) or (not union.nodes and self._keeps_digits):
            return Decimal(str(value))
        if union.only and union.only.type == "integer" and value == int(value):
            return int(value)
        return float(value)

    def _list(self, items: list[Any], node: TypeNode | None, path: FieldPath, verbatim: bool) -> list[Any]:
        positions, rest = (node.positions, node.members or ANY_VALUE) if node else ([], ANY_VALUE)
        return [
            self._value(item, positions[index] if index < len(positions) else rest, (*path, index), verbatim)
            for index, item in enumerate(items)
        ]

    def _member(self, given: JsonObject, union: TypeUnion, path: FieldPath, verbatim: bool) -> JsonObject:
        """Normalise an object as a union's member. A tag that is null or left out has to follow from the other keys."""
        node = _best_node(given, union)
        tags = [field for field in node.fields if field.is_tag and not field.required] if node else []
        lacking = [field for field in tags if given.get(field.key, given.get(field.name)) is None]
        if not (node and lacking and len(union.of_type("object")) > 1 and self._from_model(path)):
            return self._object(given, node, path, verbatim)
        has_other_keys = any(key in node.by_key and not node.by_key[key].is_tag for key in given)
        if has_other_keys and [other for other in union.of_type("object") if _fits_wholly(given, other)] == [node]:
            return self._object(given | {field.key: node.default_of(field) for field in lacking}, node, path, verbatim)
        of_all_members = (other.by_key.get(lacking[0].key) for other in union.nodes)
        choices = [choice for tag in of_all_members if tag for choice in tag.union.nodes]
        self.problems.append(Problem(wrong_choice(None, choices) or "a value is required", (*path, lacking[0].name)))
        return self._object(given, node, path, verbatim)

    def _object(self, given: JsonObject, node: TypeNode | None, path: FieldPath, verbatim: bool) -> JsonObject:
        by_key = node.by_key if node else {}
        result: JsonObject = {}
        for key, value in given.items():
            field = by_key.get(key)
            if field is None:
                self._check_stray_key(key, given, node, path)
                result[key] = self._value(value, (node and node.members) or ANY_VALUE, (*path, key), verbatim)
                continue
            if key != field.key and field.key in given and by_key[field.key] is field:
                if given[field.key] == value:
                    continue
                self.problems.append(Problem(f"given twice, also as `{field.key}`", (*path, field.name)))
                return given
            if value is not None or field.required or field.union.nullable:
                normal = self._value(value, field.union, (*path, field.name), verbatim)
                result[field.key if self._by_alias else field.name] = normal
        if by_key and given and by_key.keys().isdisjoint(given):
            expected = ", ".join(field.key for field in node.fields) if node else ""
            self.problems.append(Problem(f"has none of the expected keys: {expected}", path))
        return result

    def _check_stray_key(self, key: str, given: JsonObject, node: TypeNode | None, path: FieldPath) -> None:
        """Refuse a key that is almost a field's, which would be dropped in silence with its value."""
        if fault := self._bad_character(key, path):
            self.problems.append(Problem(f"a key holds {fault}", path))
        for field in node.fields if node else ():
            if field.key not in given and field.name not in given and _bare(key) in map(_bare, (field.key, field.name)):
                self.problems.append(Problem(f"the key is `{field.key}`, not `{key}`", (*path, field.name)))


def comparable(value: Any, union: TypeUnion) -> Hashable:
    """Return what is equal for two single values that mean the same, such as 5 and 5.0, or "ACME" and "Acme"."""
    if value is None or isinstance(value, bool):
        # In a tuple, since True equals 1.
        return (value,)
    formats = {node.schema.get("format") for node in union.nodes}
    with suppress(ValueError, ArithmeticError):
        is_number = not isinstance(value, str) or (union.nodes and not union.of_type("string"))
        if is_number and (number := Decimal(str(value))).is_finite():
            return number
        if isinstance(value, str) and "date-time" in formats:
            return datetime.fromisoformat(value)
        if isinstance(value, str) and "time" in formats:
            return time.fromisoformat(value)
    return value if any(value in (node.choices or ()) for node in union.nodes) else folded(str(value))


def _has_decimal(union: TypeUnion) -> bool:
    return any(node.is_decimal for node in union.nodes)


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key.casefold())


def _decoded(value: str, union: TypeUnion) -> Any:
    """Return the list or object that was encoded twice, if that is what the field wants."""
    wanted = {"[": "array", "{": "object"}.get(value.lstrip()[:1])
    try:
        return parse_json(value) if wanted and union.of_type(wanted) else None
    except (ValueError, RecursionError):
        return None


def _fits_wholly(value: JsonObject, node: TypeNode) -> bool:
    """Whether an object has only this member's keys and tags, and all that it requires apart from its tags."""
    stated = [(node.by_key.get(key), member) for key, member in value.items() if member is not None]
    required = (field for field in node.fields if field.required and not field.is_tag)
    return all(field.key in value or field.name in value for field in required) and all(
        field and (not field.is_tag or member in field.union.choices) for field, member in stated
    )


def _best_node(value: JsonObject, union: TypeUnion) -> TypeNode | None:
    """Return the member of a union that an object is meant to be: by its tag, then by its keys."""

    def fit(node: TypeNode) -> tuple[bool, bool, int]:
        known = [(node.by_key[key], member) for key, member in value.items() if key in node.by_key]
        tags = [(field.union.only.choices, given) for field, given in known if field.union.only and given is not None]
        return (
            all(choices is None or member in choices for choices, member in tags),
            all(field.key in value or field.name in value for field in node.fields if field.required),
            len(known),
        )

    nodes = union.of_type("object")
    return nodes[0] if len(nodes) == 1 else max(nodes, key=fit, default=None)
