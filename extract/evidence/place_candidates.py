"""Of the places that `locate` finds, those that may be shown as a value's source. The 2 of a phone number may not."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any

from extract.grounding import TextIndex, as_number, days_without_a_year, days_written
from extract.records import Span

MINUS_SIGNS = ("-", "\u2212")
# A whole number below this stands in many texts by chance.
_SMALL = 100
_GROUP = r"\d{1,12}(?![.,]?\d)"
_PHONE = re.compile(
    rf"(?:\+|\((?=\d)|(?<![\d.,])(?=0\d)|(?i:\b(?:tel|phone|telephone|telefon|mobile|fax|call)\b)[.: ]{{0,4}})"
    rf"{_GROUP}(?:[ ()/-]{{1,3}}{_GROUP}){{1,6}}"
    rf"|(?<![\d.,])\d{{3}}[ -]\d{{3}}[ -]\d{{4}}(?![.,]?\d)"
    # A range, such as 500-1000 or 2019-2021, is none.
    r"|(?<![\d.,])(?!(?:19|20)\d\d-(?:19|20))\d{3,4}-\d{3}[1-9](?![.,]?\d)"
)
_PHONE_DIGITS = 7
_CHAIN = re.compile(
    r"(?<![\d.,])(?:\d{1,12}(?:[-/]\d{1,12}){2,}|\d\d?(?::\d\d){1,2}(?!\d)|\d\d?(?:\.\d\d)? ?(?i:[ap]m\b|[ap]\.m\.))"
    r"|\d\d?[月월] ?\d\d?[日일]"
)
_ONLY_SPACED = re.compile(r"[\d ]+")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Before a small number: the start of a code, of a link or of an email address. RM9, USD5 and x2 are amounts.
_IN_A_CODE = re.compile(r"(?:[A-Za-z][-_]|[A-Za-z](?<!\b[A-Z]{3})(?<!\bR[Ms])(?<![\W\d][xX])(?<!^[xX])|://\S*)\Z")
_GOES_ON_AS_A_CODE = re.compile(r"[A-WYZa-wyz]{1,3}\d|[\w.]{0,30}@[A-Za-z]")
_BEFORE_A_PRONOUN = re.compile(r"\b(?:no|any|every|some|this|that|the|which|each)[ -]\Z", re.IGNORECASE)
_BEFORE_A_DEDUCTION = re.compile(
    r"\b(?:discount|refund|credit|rebate|loss|deduct|less|rounding)\w*(?: of)?[^\w\n]*(?:[A-Z]{2,3}[^\w\n]*)?\Z",
    re.IGNORECASE,
)
_COUNTS_THINGS = re.compile(r"\d+ [a-z]")
_REACH = 80


class Stretches:
    """Tells whether a place is a piece of any of many longer ones."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(set(spans), key=lambda span: (span[0], -span[1]))
        self._furthest = list(accumulate((end for _, end in self._spans), max))

    def surround(self, place: Span) -> bool:
        earlier = bisect_right(self._spans, (place[0], -place[1] - 1), key=lambda span: (span[0], -span[1]))
        return earlier > 0 and self._furthest[earlier - 1] >= place[1]


def is_small_number(value: Any) -> bool:
    number = as_number(value)
    return number is not None and number.copy_abs() < _SMALL and number == number.to_integral_value()


class Candidates:
    def __init__(self, text: str) -> None:
        self._text, self._index = text, TextIndex(text)
        self._known: dict[tuple[type, Any], list[Span]] = {}

    def of(self, value: Any) -> list[Span]:
        """In the text's order. Equal values get the same list."""
        if (key := (type(value), value)) not in self._known:
            self._known[key] = list(self._believable(value))
        return self._known[key]

    def _believable(self, value: Any) -> Iterator[Span]:
        # Digits such as "02" are text, but they can be a piece of a date all the same.
        number = Decimal(value) if isinstance(value, str) and value.isdecimal() else as_number(value)
        for start, end in self._index.places(value):
            if number is None:
                if not self._is_another_word(str(value), start, end):
                    yield start, end
            elif not self._is_another_number(number, start, end):
                yield from self._with_its_sign(number, (start, end))

    def _with_its_sign(self, number: Decimal, place: Span) -> Iterator[Span]:
        """The place with its sign, if that fits the number. A word such as "refund" can explain a difference."""
        text, (start, end) = self._text, place
        if text[start] in MINUS_SIGNS:
            # A negative number that is stored as a string is also found by its digits alone.
            return
        signs = self._index.whole_numbers.signs(place)
        if signs.allow(number):
            yield signs.span if number < 0 else place
        elif _BEFORE_A_DEDUCTION.search(text, max(start - _REACH, 0), start) and not _COUNTS_THINGS.match(text, start):
            yield start if number < 0 else signs.span[0], max(end, signs.span[1])

    def _is_another_word(self, value: str, start: int, end: int) -> bool:
        """The country IT is not "it", and the size S is not the end of "Ann's"."""
        if len(value) > 2 or not value.isascii():
            return False
        is_an_ending = start > 1 and self._text[start - 1] in "'\u2019" and self._text[start - 2].isalpha()
        return is_an_ending or (value.isalpha() and value.isupper() and not self._text[start:end].isupper())

    def _is_another_number(self, number: Decimal, start: int, end: int) -> bool:
        text, reach = self._text, max(start - _REACH, 0)
        written = text[start:end]
        if self._index.is_far_fetched(number, (start, end)) or self._index.whole_numbers.spaced_around((start, end)):
            return True
        if written.lower() == "one":
            return bool(_BEFORE_A_PRONOUN.search(text, reach, start))
        is_short = written.isdecimal() and len(written) < 4
        if is_short and (_IN_A_CODE.search(text, reach, start) or _GOES_ON_AS_A_CODE.match(text, end)):
            return True
        if sum(map(str.isdecimal, written)) >= _PHONE_DIGITS:
            # So many digits are no chance match. They may be the phone number itself.
            return False
        # A field for the year is rightly read from a date.
        if self._dates.surround((start, end)):
            return not _YEAR.fullmatch(written)
        return self._phones_and_times.surround((start, end))

    @cached_property
    def _dates(self) -> Stretches:
        # 2 10 2000 is more often a line of a table.
        whole = (span for _, span in days_written(self._text) if not _ONLY_SPACED.fullmatch(self._text, *span))
        return Stretches([*whole, *days_without_a_year(self._text)])

    @cached_property
    def _phones_and_times(self) -> Stretches:
        phones = (each for each in _PHONE.finditer(self._text) if sum(map(str.isdecimal, each[0])) >= _PHONE_DIGITS)
        return Stretches(each.span() for each in (*phones, *_CHAIN.finditer(self._text)))
