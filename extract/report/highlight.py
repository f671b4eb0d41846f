"""Where extracted values stand in their text, and the parts of a long text that show them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from extract.records import FieldPath

Span = tuple[int, int]

_LONGEST_VALUE = 500
_MEMBERS = 20
_SHOWN_WHOLE = 700
_CONTEXT = 60
_MOST_SHOWN = 2000
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
# A number can have a decimal point or a decimal comma, with the other one between its thousands.
_NUMBER_FORMS = {
    re.compile(r"([0-9]+|[0-9]{1,3}(,[0-9]{3})+)(\.[0-9]+)?"): str.maketrans("", "", ","),
    re.compile(r"([0-9]+|[0-9]{1,3}(\.[0-9]{3})+)(,[0-9]+)?"): str.maketrans(",", ".", "."),
}
_DATE_FORMS = (
    *("{0:%Y-%m-%d}", "{0:%d.%m.%Y}", "{0:%d/%m/%Y}", "{0:%m/%d/%Y}"),
    *("{0.day} {0:%B %Y}", "{0.day} {0:%b %Y}", "{0:%B} {0.day}, {0:%Y}", "{0:%b} {0.day}, {0:%Y}"),
)


@dataclass(frozen=True)
class Piece:
    """A stretch of text, with the field whose value it is. With no text, it stands for a part that is left out."""

    text: str = ""
    path: FieldPath | None = None


def locate(values: Mapping[FieldPath, Any], text: str) -> dict[Span, FieldPath]:
    """Each value takes its first occurrence that is still free. Long ones go first, as they can hold short ones."""
    wanted = [(path, each) for path, value in values.items() for each in islice(_scalars(value), _MEMBERS)]
    taken: dict[Span, FieldPath] = {}
    for path, value in sorted(wanted, key=lambda pair: -len(str(pair[1]))):
        for start, end in _occurrences(value, text):
            if all(end <= other_start or other_end <= start for other_start, other_end in taken):
                taken[start, end] = path
                break
    return dict(sorted(taken.items()))


def pieces(text: str, found: Mapping[Span, FieldPath], *, goes_on: bool) -> list[Piece]:
    """A short text whole. Of a long one, its start and the surroundings of its values."""
    shown: list[Piece] = []
    position = 0
    for start, end in _windows(len(text), found):
        if start > position:
            shown.append(Piece())
        position = start
        for (first, last), path in found.items():
            if start <= first < end:
                shown += [Piece(text[position:first])] * (first > position) + [Piece(text[first:last], path)]
                position = last
        shown += [Piece(text[position:end])] * (end > position)
        position = end
    return shown + [Piece()] * (goes_on or position < len(text))


def _windows(length: int, found: Mapping[Span, FieldPath]) -> list[Span]:
    if length <= _SHOWN_WHOLE or not found:
        return [(0, min(length, _SHOWN_WHOLE))]
    windows = [(0, 2 * _CONTEXT)]
    for first, last in found:
        start, end = first - _CONTEXT, min(last + _CONTEXT, length)
        if start <= windows[-1][1] + _CONTEXT:
            start, end = windows[-1][0], max(end, windows.pop()[1])
        windows.append((start, end))
        if sum(end - start for start, end in windows) > _MOST_SHOWN:
            windows[-1] = (start, last)
            break
    return windows


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _scalars(member)
    elif value is not None and not isinstance(value, bool) and len(str(value)) <= _LONGEST_VALUE:
        yield value


def _occurrences(value: Any, text: str) -> Iterator[Span]:
    if isinstance(value, int | float | Decimal):
        return _numbers(Decimal(str(value)).copy_abs(), text)
    if isinstance(value, date) and not isinstance(value, datetime):
        return chain.from_iterable(_words(form.format(value), text) for form in _DATE_FORMS)
    return _words(str(value), text)


def _numbers(number: Decimal, text: str) -> Iterator[Span]:
    for found in _NUMBER.finditer(text):
        readings = (found[0].translate(plain) for form, plain in _NUMBER_FORMS.items() if form.fullmatch(found[0]))
        if number in map(Decimal, readings):
            yield found.span()


def _words(value: str, text: str) -> Iterator[Span]:
    """Ignoring case and whitespace, and never the middle of a word or a number."""
    if letters := "".join(value.split()):
        for found in re.finditer(r"\s*".join(map(re.escape, letters)), text, re.IGNORECASE):
            if not any(_is_joined(text[edge - 1 : edge + 1]) for edge in found.span() if 0 < edge < len(text)):
                yield found.span()


def _is_joined(pair: str) -> bool:
    # Only letters that have a case count: Chinese and Japanese put no space between words.
    return pair.isdigit() or all(letter.lower() != letter.upper() for letter in pair)
