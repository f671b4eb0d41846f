"""Values that a model has copied from a worked example, where it should have taken them from the record."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from extract.grounding import TextIndex, as_number, days_without_a_year, days_written, index_of, is_near, numbers_in
from extract.records import FieldPath, JsonObject, Problem, Reason, Rejected, Verdict, without_positions
from extract.schema.asking.brief import Brief
from extract.schema.layout import TypeNode, TypeUnion, subschemas
from extract.schema.validation import Labelled, Normaliser, comparable
from extract.text import dump_json, excerpt, lazy_pattern

# A text can imply such a count, as "me and my wife" does.
_LARGEST_SMALL_COUNT = 20
# A code such as EUR, DE or kg stands for a sign or a name in the text.
_CODE = lazy_pattern(r"[A-Z]{3}|[a-z]{3}|\D{0,2}")
_LABEL = lazy_pattern(r"[a-z_]+")
_WORD = lazy_pattern(r"[^\W_]+")
# Such as 3/5 and 3.5., but not the amount 3.05.
_DAY_AND_MONTH = lazy_pattern(r"(?<![0-9/.])([0-9]{1,2})(?:/|\.(?=[0-9]+\.))([0-9]{1,2})(?![/.]?[0-9])")
# Such as 12€50.
_SIGN_AS_POINT = lazy_pattern(r"(?<![0-9.,])([0-9]{1,12}) ?[€$£] ?([0-9]{2})(?![0-9])")
_LONGEST_DATE = 32


class _Value(NamedTuple):
    path: FieldPath
    value: Any
    union: TypeUnion


class ExampleValues:
    """The examples' values in each field that all of them take from their own texts."""

    def __init__(self, examples: Sequence[Labelled], root: TypeNode, instructions: str) -> None:
        self._root = TypeUnion([root])
        given = defaultdict[FieldPath, list[tuple[_Value, TextIndex]]](list)
        for example in examples:
            text, answer = TextIndex(example.text), Normaliser(None).normalise(example.gold or {}, root)
            for found in _values(answer, self._root):
                given[without_positions(found.path)].append((found, text))
        self.fields = {
            field for field, values in given.items() if all(_is_written(found.value, text) for found, text in values)
        }
        # The model is also told what to give where a text is silent, as in "the country is Germany unless stated".
        hints = (str(schema.get(key, "")) for schema in subschemas(root.schema) for key in ("description", "default"))
        told = TextIndex("\n".join([instructions, *filter(None, hints)]))
        self._telling: set[tuple[FieldPath, Hashable]] = {
            (field, comparable(found.value, found.union))
            for field in self.fields
            for found, text in given[field]
            if _is_telling(found, text, is_the_only_one=len(given[field]) == 1) and not any(told.find(found.value))
        }

    def judged(
        self, verdict: Verdict, text: str, can_mend: Callable[[Problem], bool], misreadable: str = ""
    ) -> Verdict:
        """Return the verdict on a model's answer, with a problem for each value that the model has copied."""
        if not self._telling or verdict.answer is None:
            return verdict
        problems = list(filter(can_mend, self._problems(verdict.answer, index_of(text), misreadable)))
        if not isinstance(verdict, Rejected):
            return Rejected(Reason.INVALID, problems, verdict.answer) if problems else verdict
        if verdict.reason is Reason.INVALID:
            faulty = {problem.path for problem in verdict.problems}
            verdict.problems += [problem for problem in problems if problem.path not in faulty]
        return verdict

    def _problems(self, answer: JsonObject, text: TextIndex, misreadable: str) -> Iterator[Problem]:
        for path, value, union in _values(answer, self._root):
            is_an_examples = (without_positions(path), comparable(value, union)) in self._telling
            if is_an_examples and not (_is_written(value, text) or is_near(value, misreadable)):
                shown = excerpt(dump_json(value), 80)
                yield Problem(f"{shown} is from an example, and is not in this record; give this record's value", path)


@lru_cache(maxsize=8)
def example_values(brief: Brief) -> ExampleValues:
    return ExampleValues(brief.examples, brief.schema.shape, brief.instructions)


def _values(answer: JsonObject, root: TypeUnion) -> Iterator[_Value]:
    """Yield each string and number in an answer that is no choice."""
    for path, value, union in root.leaves(answer):
        if value not in (None, "") and not isinstance(value, bool) and not union.choices:
            yield _Value(path, value, union)


def _is_telling(found: _Value, text: TextIndex, *, is_the_only_one: bool) -> bool:
    """Whether a record that does not state this value is unlikely to mean it."""
    if (number := as_number(found.value)) is not None:
        is_an_amount = any(re.search("[.,]", text.text[start:end]) for start, end in text.places(found.value))
        return bool(number) and (is_an_amount or number % 1 != 0 or abs(number) > _LARGEST_SMALL_COUNT)
    # One example cannot show that a label such as "billing" has to be in the text.
    return not (_CODE.fullmatch(found.value) or (is_the_only_one and _LABEL.fullmatch(found.value)))


def _is_written(value: Any, text: TextIndex) -> bool:
    """Whether the text has the value in any form. It errs towards yes, since a no rejects the answer."""
    if text.places(value):
        return True
    if (number := as_number(value)) is not None:
        return any(number == Decimal(f"{units}.{cents}") for units, cents in _SIGN_AS_POINT.findall(text.text))
    value = str(value)
    whole = (0, len(value))
    days = [day for day, (start, _) in days_written(value) if start == 0]
    if days and len(value) <= _LONGEST_DATE:
        return any(_has_day(day, text) for day in days)
    if numbers := [number for number, span in numbers_in(value) if span == whole]:
        return any(map(text.places, numbers))
    # A name may be in another order, and a code or a phone number may be spaced otherwise.
    words, written = _WORD.findall(value.casefold()), text.text.casefold()
    if all(map(str.isalpha, words)) and {*words} <= {*_WORD.findall(written)}:
        return True
    respaced = r"[\W_]{0,3}".join("".join(words))
    return bool(re.search(rf"(?<![^\W_]){respaced}(?![^\W_])", written))


def _has_day(day: date, text: TextIndex) -> bool:
    """Whether the text has this day, even with the year left for the reader to work out."""
    if text.places(day) or re.search(rf"\b(?:{day:%d%m%y|%m%d%y|%y%m%d|%d%m%Y|%m%d%Y})\b", text.text):
        return True
    dated = [span for _, span in days_written(text.text)]
    for start, end in days_without_a_year(text.text):
        is_dated = any(first <= start < last for first, last in dated)
        if not is_dated and any(found == day for found, _ in days_written(f"{text.text[start:end]} {day.year}")):
            return True
    pairs = ({int(first), int(second)} for first, second in _DAY_AND_MONTH.findall(text.text))
    return {day.day, day.month} in pairs
