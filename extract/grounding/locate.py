"""Where a value stands in a text. All code that asks this question asks it here.

Text matches in the form that `folding` gives it, between the edges that `word_edges` allows. A number or a date matches
in any of the spellings that `numbers` and `dates` read.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property, lru_cache
from heapq import merge
from itertools import accumulate
from typing import Any

from extract.grounding.dates import clocks_written, days_in, days_written
from extract.grounding.folding import SMALL_DIGITS, SOFT_HYPHEN, folded, folded_offsets
from extract.grounding.numbers import numbers_in, numbers_written
from extract.grounding.whole_numbers import WholeNumbers, regroups_digits
from extract.grounding.word_edges import is_accent, stands_alone
from extract.records import FieldPath, Span
from extract.text import lazy_pattern

_WORTH_KEEPING = 2000
_JSON_NUMBER = lazy_pattern(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_JSON_DATE = lazy_pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_JSON_TIME = lazy_pattern(r"(?:([0-9]{4}-[0-9]{2}-[0-9]{2})T)?[0-9]{2}:[0-9]{2}(?::[0-9:.]+)?(?:Z|[-+][0-9:]{5})?")
# The most characters between a day and its time, as in "3 May 2026, at 14:30".
_DAY_TO_TIME = 12
_THOUSANDS = lazy_pattern(r"(?!0)\d{1,3}[,\uff0c\u066c]\d{3}")
# A copy may keep these hyphens or leave them out.
_OPTIONAL_HYPHEN = lazy_pattern(rf"{SOFT_HYPHEN}|[-\u2010\u2011](?<=[^\s\d_!-@].)(?=[^\S\r\n]*[\r\n]\s*[^\W\d_])")
_EXACT_COPIES_TRIED = 4
_Reader = Callable[[str], Iterable[tuple[Any, Span]]]


def scalars_of(value: Any) -> Iterator[Any]:
    """Yield the values inside a JSON value that a text could hold."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from scalars_of(member)
    elif value is not None and not isinstance(value, bool):
        yield value


def scalars_by_path(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yield what `scalars_of` does, each with its path."""
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from scalars_by_path(member, (*path, step))
    elif value is not None and not isinstance(value, bool):
        yield path, value


def as_number(value: Any) -> Decimal | None:
    """Return a JSON number, or a string that spells one as JSON does for a Decimal. Anything else gives None."""
    if isinstance(value, int | float | Decimal) or (isinstance(value, str) and _JSON_NUMBER.fullmatch(value)):
        return Decimal(str(value))
    return None


def index_of(text: str) -> "TextIndex":
    """Return an index of a text. That of a long one is kept, since each of its items may be looked for in turn."""
    return _kept_index(text) if len(text) > _WORTH_KEEPING else TextIndex(text)


@lru_cache(maxsize=2)
def _kept_index(text: str) -> "TextIndex":
    return TextIndex(text)


class TextIndex:
    """One text, to be searched for many values. Each part of the index is built when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.whole_numbers = WholeNumbers(text)
        self._contained: dict[tuple[str, bool], bool] = {}
        self._readings: dict[_Reader, dict[Any, list[Span]]] = {}

    def find(self, value: Any, *, inside_words: bool = False) -> Iterator[Span]:
        """Yield each place of a string, a number or a date, in the text's order."""
        if (spelled := _number_or_day(value)) is None:
            return self._as_text(str(value), inside_words)
        places = self._read_by(days_in if isinstance(spelled, date) else numbers_in, spelled)
        # JSON holds a Decimal or a date as a string, and a string can also be just that.
        literal = self._as_text(value, inside_words) if isinstance(value, str) else ()
        return iter(sorted({*places, *literal}))

    def places(self, value: Any) -> list[Span]:
        """Return what `find` does, and loose forms such as "a dozen", 7 Nov 17 and 2pm. Those do not prove a copy."""
        if (moment := _time_or_moment(value)) is not None:
            return self._times(moment) or list(self.find(value))
        if (spelled := _number_or_day(value)) is None:
            return list(self.find(value))
        written = self._read_by(days_written if isinstance(spelled, date) else numbers_written, spelled)
        literal = self._as_text(value, inside_words=False) if isinstance(value, str) else ()
        return sorted({*written, *literal})

    def contains(self, value: str, *, as_number: bool = False) -> bool:
        """Whether a value was copied from the text, and a number with its sign and its thousands.

        A number has no spelling of its own, so with `as_number` 250 is in "250.00".
        """
        if (key := (value, as_number)) not in self._contained:
            is_a_copy = self._has_exact_copy(value) or any(
                self.whole_numbers.is_whole_copy(value, place) for place in self._as_text(value, inside_words=False)
            )
            self._contained[key] = is_a_copy or (as_number and self._has_number(value))
        return self._contained[key]

    def has_as_a_piece(self, value: str) -> bool:
        """Whether the text has the value at all, even inside a word or with another sign."""
        return (bool(needle := folded(value)) and needle in self._folded) or self.number_around(value) is not None

    def number_around(self, value: str) -> str | None:
        """Return the first number in the text that has this one's digits, with its sign and its thousands."""
        if as_number(value) is None or (place := next(self.find(value), None)) is None:
            return None
        start, end = self.whole_numbers.signs(self.whole_numbers.spaced_around(place) or place).span
        return self.text[start:end]

    def is_far_fetched(self, number: Decimal, place: Span) -> bool:
        """Whether this reading takes a comma between thousands for a decimal one. Few people mean 1 by 1,000."""
        return -1000 < number < 1000 and bool(_THOUSANDS.fullmatch(self.text, *place))

    def _times(self, moment: time | datetime) -> list[Span]:
        """Return the places of a time. A moment needs its day beside it, though a day alone stands for midnight."""
        if isinstance(moment, time):
            return list(self._read_by(clocks_written, moment.replace(tzinfo=None, microsecond=0)))
        clocks, days = self._times(moment.time()), self._read_by(days_written, moment.date())
        both = []
        for start, end in days:
            after = bisect_left(clocks, (end, 0))
            if after < len(clocks) and clocks[after][0] - end <= _DAY_TO_TIME:
                both.append((start, clocks[after][1]))
            elif after and 0 <= start - clocks[after - 1][1] <= _DAY_TO_TIME:
                both.append((clocks[after - 1][0], end))
        return both or (list(days) if moment.time() == time() else [])

    def _has_exact_copy(self, value: str) -> bool:
        """Whether one of the first places with exactly this string is a whole copy. This usual case needs no index."""
        value = value.strip()
        if not (value and (value.isascii() or all(map(_is_plain_end, value[0] + value[-1])))):
            return False
        start = -1
        for _ in range(_EXACT_COPIES_TRIED):
            if (start := self.text.find(value, start + 1)) < 0:
                break
            place = start, start + len(value)
            if stands_alone(self.text, *place) and self.whole_numbers.is_whole_copy(value, place):
                return True
        return False

    def _has_number(self, value: str) -> bool:
        try:
            number = Decimal(value)
        except ArithmeticError:
            return False
        places = self._read_by(numbers_in, number.copy_abs()) if number.is_finite() else ()
        return any(self.whole_numbers.is_whole(number, at) and not self.is_far_fetched(number, at) for at in places)

    def _as_text(self, value: str, inside_words: bool) -> Iterator[Span]:
        if not (needle := folded(value)):
            return
        places: Iterable[Span] = ((start, start + len(needle)) for start in _occurrences(needle, self._folded))
        if self._optional_hyphens:
            places = merge(places, self._across_optional_hyphens(needle))
        done = 0
        for first, last in places:
            span = self._in_the_text(first, last) if first >= done else None
            if span and (inside_words or self._is_whole(value, span)):
                done = last
                yield span

    def _is_whole(self, value: str, span: Span) -> bool:
        return stands_alone(self.text, *span) and not regroups_digits(value, self.text[span[0] : span[1]])

    def _in_the_text(self, first: int, last: int) -> Span | None:
        """Return where a stretch of the folded text is, or None if it cuts a character, as e does é."""
        offsets = self._offsets
        start, end = bisect_right(offsets, first) - 1, bisect_left(offsets, last)
        if offsets[start] != first or offsets[end] != last or any(map(is_accent, self.text[end : end + 1])):
            return None
        # The ² of m² is a 2 only together with its letter.
        return None if start and self.text[start] in SMALL_DIGITS and self.text[start - 1].isalnum() else (start, end)

    def _across_optional_hyphens(self, needle: str) -> Iterator[Span]:
        """Yield places in the folded text. They are found with no hyphens, and then the hyphens are compared."""
        bare, wanted = needle.replace("-", ""), set(_hyphens_of(needle))
        if not bare or 0 in wanted or len(bare) in wanted:
            return
        bare_text, hyphens, optional = self._without_hyphens
        compared_to = 0
        for start in _occurrences(bare, bare_text):
            end = start + len(bare)
            before, through = bisect_right(hyphens, start), bisect_left(hyphens, end)
            first, last = bisect_right(optional, start), bisect_left(optional, end)
            # No stretch is compared twice, so that time stays linear.
            if start >= compared_to and first < last:
                compared_to = end
                free = {at - start for at in optional[first:last]}
                if {at - start for at in hyphens[before:through]} - free == wanted - free:
                    yield start + before, end + through

    @cached_property
    def _without_hyphens(self) -> tuple[str, list[int], list[int]]:
        """The folded text without hyphens, and the offsets in it of all hyphens and of the optional ones."""
        hyphens = _hyphens_of(self._folded)
        in_folded = [offset + earlier for earlier, offset in enumerate(hyphens)]
        optional = (self._offsets[at] for at in self._optional_hyphens)
        return self._folded.replace("-", ""), hyphens, [at - bisect_left(in_folded, at) for at in optional]

    @cached_property
    def _optional_hyphens(self) -> list[int]:
        return [found.start() for found in _OPTIONAL_HYPHEN.finditer(self.text)]

    @cached_property
    def _folded(self) -> str:
        return folded(self.text)

    @cached_property
    def _offsets(self) -> "array[int]":
        return folded_offsets(self.text)

    def _read_by(self, reader: _Reader, value: Decimal | date | time) -> list[Span]:
        """Return the places at which a reader of numbers, days or times finds this value."""
        if reader not in self._readings:
            places = defaultdict(list)
            for found, span in reader(self.text):
                if not isinstance(found, Decimal) or stands_alone(self.text, *span):
                    places[found].append(span)
            self._readings[reader] = places
        return self._readings[reader].get(value, [])


def _occurrences(needle: str, text: str) -> Iterator[int]:
    """Yield every start of a needle, those that overlap too, in linear time."""
    start, period = text.find(needle), 0
    while start >= 0:
        yield start
        # Where a needle repeats itself, only its last period is new at the next start.
        if period and text.startswith(needle[-period:], start + len(needle)):
            start += period
        else:
            last, start = start, text.find(needle, start + 1)
            period = start - last if 0 < 2 * (start - last) <= len(needle) else 0


def _hyphens_of(text: str) -> list[int]:
    """Return where each hyphen would stand in the text without its hyphens."""
    return list(accumulate(map(len, text.split("-")[:-1])))


def _time_or_moment(value: Any) -> time | datetime | None:
    if isinstance(value, str) and (found := _JSON_TIME.fullmatch(value)):
        with suppress(ValueError):
            return datetime.fromisoformat(value) if found[1] else time.fromisoformat(value)
    return value if isinstance(value, time | datetime) else None


def _number_or_day(value: Any) -> Decimal | date | None:
    if (number := as_number(value)) is not None:
        # A text shows a sign in too many ways: -5, (5), 5- or "a refund of 5".
        return number.copy_abs()
    if isinstance(value, str) and _JSON_DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value if isinstance(value, date) and not isinstance(value, datetime) else None


def _is_plain_end(character: str) -> bool:
    return character.isascii() or (character.isalpha() and not is_accent(character))
