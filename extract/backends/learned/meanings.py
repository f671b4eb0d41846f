"""From a stretch of a text to a field's value. Where it could mean two things, the field's own labels decide."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from math import prod
from typing import Any, NamedTuple

from extract.backends.learned.fields import FieldKind
from extract.grounding import clocks_written, days_written, folded, numbers_written
from extract.records import Span

_FORMS: dict[str, Callable[[str], str]] = {
    "on one line": lambda quote: " ".join(quote.split()),
    "as written": str,
    "in lower case": lambda quote: " ".join(quote.lower().split()),
    "in upper case": lambda quote: " ".join(quote.upper().split()),
    "in title case": lambda quote: " ".join(quote.title().split()),
    "without spaces": lambda quote: "".join(quote.split()),
}
_ZONES = {"no zone": "", "Z": "Z", "+00:00": "+00:00"}
_SIGN_BEFORE = re.compile(r"(?:[-\u2212][^\w\s]?|\()\Z")
# A convention that no label has shown counts as this much of a label.
_UNSEEN = 0.1


class Meaning(NamedTuple):
    value: Any
    # What has to hold for it to be meant, such as "day first".
    conventions: tuple[str, ...]


def meanings(kind: FieldKind, text: str, span: Span) -> list[Meaning]:
    quote = text[slice(*span)]
    if kind is FieldKind.TEXT:
        return [Meaning(form(quote), (name,)) for name, form in _FORMS.items()]
    if kind is FieldKind.DATE:
        return [Meaning(day.isoformat(), _order_of(day, quote)) for day in _whole(days_written(quote), quote)]
    if kind in (FieldKind.TIME, FieldKind.DATE_AND_TIME):
        clocks = [Meaning(each.isoformat(), ()) for each in _whole(clocks_written(quote), quote)]
        moments = clocks if kind is FieldKind.TIME else _moments(quote)
        return [Meaning(value + zone, (*order, name)) for value, order in moments for name, zone in _ZONES.items()]
    numbers = [Meaning(each, _decimal_mark(each, quote)) for each in _whole(numbers_written(quote), quote)]
    if kind is FieldKind.WHOLE_NUMBER:
        numbers = [Meaning(int(value), mark) for value, mark in numbers if value == int(value)]
    if _SIGN_BEFORE.search(text, max(span[0] - 2, 0), span[0]) or text.startswith("-", span[1]):
        signs = ((1, "dash is no minus"), (-1, "dash is minus"))
        return [Meaning(sign * value, (*mark, name)) for value, mark in numbers for sign, name in signs]
    return numbers


def can_mean(kind: FieldKind, text: str, span: Span, value: Any) -> bool:
    if kind is FieldKind.TEXT:
        return folded(text[slice(*span)]) == folded(str(value))
    return bool(conventions_shown(kind, text, span, value))


def conventions_shown(kind: FieldKind, text: str, span: Span, value: Any) -> list[tuple[str, ...]]:
    """The conventions under which the stretch means exactly this value, one tuple for each such meaning."""
    wanted = str(value)
    if kind in (FieldKind.NUMBER, FieldKind.WHOLE_NUMBER):
        try:
            return [each.conventions for each in meanings(kind, text, span) if each.value == Decimal(wanted)]
        except ArithmeticError:
            return []
    if kind is not FieldKind.TEXT:
        # A model may leave the seconds out, or write a space for the T.
        wanted = re.sub(r"(?<![:+])(\d\d:\d\d)(?![:\d])", r"\1:00", wanted.replace(" ", "T"), count=1)
    return [each.conventions for each in meanings(kind, text, span) if each.value == wanted]


def likeliest(kind: FieldKind, text: str, span: Span, seen: Mapping[str, int]) -> tuple[Any, float]:
    """The value, or None if the stretch is none of this kind, with the probability that it is the one meant."""
    found = meanings(kind, text, span)
    odds = [prod(seen.get(name, 0) + _UNSEEN for name in each.conventions) for each in found]
    if not found:
        return None, 0
    # A text's forms all count as the same value.
    return found[odds.index(max(odds))].value, 1 if kind is FieldKind.TEXT else max(odds) / sum(odds)


def _moments(quote: str) -> list[Meaning]:
    """A day alone is its midnight."""
    found = []
    for day, (start, end) in sorted(set(days_written(quote))):
        clocks = {each for each, (first, last) in clocks_written(quote) if last <= start or end <= first}
        if (start, end) == (0, len(quote)):
            clocks = {time()}
        order = _order_of(day, quote[start:end])
        found += [Meaning(datetime.combine(day, clock).isoformat(), order) for clock in sorted(clocks)]
    return found


def _whole(found: Iterable[tuple[Any, Span]], quote: str) -> list[Any]:
    return sorted({value for value, span in found if span == (0, len(quote))})


def _decimal_mark(value: Decimal, quote: str) -> tuple[str, ...]:
    if not (marks := re.findall("[.,]", quote)):
        return ()
    has_decimals = int(value.as_tuple().exponent) < 0
    return ("decimal point" if (marks[-1] == ".") == has_decimals else "decimal comma",)


def _order_of(day: date, quote: str) -> tuple[str, ...]:
    numbers = [int(each) for each in re.findall("[0-9]+", quote)]
    if len(numbers) < 2 or numbers[0] == numbers[1]:
        return ("any order",)
    if numbers[-1] % 100 != day.year % 100:
        return ("year first",)
    return ("day first" if numbers[0] == day.day else "month first",)
