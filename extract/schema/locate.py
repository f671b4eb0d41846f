"""Where a value stands in a text. All code that asks this question asks it here.

Text matches whatever its case, whitespace and Unicode composition. A number or a date matches in any of the
spellings that `spelling` reads.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from extract.records import Span
from extract.schema.spelling import days_in, numbers_in

# The letters that are left out belong to scripts with no space between words, where a value may start anywhere.
_WORD = re.compile(r"[^\W\d_\u0e00-\u1dff\u2000-\U0010ffff]+|\d+|.", re.DOTALL)
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_JSON_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_BLOCK_CHARACTERS = 64


def folded(text: str) -> str:
    """Text as it is compared."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def words_of(text: str) -> list[str]:
    """The text in whole words, whole numbers and single other characters. A value starts and ends between two."""
    return _WORD.findall(text)


def scalars_of(value: Any) -> Iterator[Any]:
    """The values inside a JSON value that a text could hold."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from scalars_of(member)
    elif value is not None and not isinstance(value, bool):
        yield value


class TextIndex:
    """One text, to be searched for many values. Each part of the index is built when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, value: Any, *, inside_words: bool = False) -> Iterator[Span]:
        """Each place of a string, a number or a date, in the text's order."""
        if (spelled := _number_or_day(value)) is None:
            return self._as_text(str(value), inside_words)
        places = self._days if isinstance(spelled, date) else self._numbers
        # JSON holds a Decimal or a date as a string, and a string can also be just that.
        literal = self._as_text(value, inside_words) if isinstance(value, str) else ()
        return iter(sorted({*places.get(spelled, ()), *literal}))

    def contains(self, value: str) -> bool:
        """Whether a string stands anywhere in the text, even inside a word. Quick, since it needs no offsets."""
        # Most values are copied exactly, and ASCII has no accents that the text could combine them with.
        return (self.text.isascii() and value in self.text) or folded(value) in self._folded

    def _as_text(self, value: str, inside_words: bool) -> Iterator[Span]:
        needle, position = folded(value), 0
        while needle and (position := self._folded.find(needle, position)) >= 0:
            span = self._offset(position), self._past_marks(self._offset(position + len(needle) - 1) + 1)
            is_match = inside_words or not any(map(self._is_inside_a_word, span))
            if is_match:
                yield span
            position += len(needle) if is_match else 1

    def _is_inside_a_word(self, edge: int) -> bool:
        return 0 < edge < len(self.text) and bool(_WORD.fullmatch(self.text, edge - 1, edge + 1))

    @cached_property
    def _folded(self) -> str:
        return folded(self.text)

    @cached_property
    def _numbers(self) -> dict[Any, list[Span]]:
        return _by_value(numbers_in(self.text))

    @cached_property
    def _days(self) -> dict[Any, list[Span]]:
        return _by_value(days_in(self.text))

    @cached_property
    def _blocks(self) -> tuple[list[int], list[int]]:
        """Where each short block starts, in the text and in the folded text."""
        starts = [0]
        while starts[-1] < len(self.text):
            starts.append(self._past_marks(starts[-1] + _BLOCK_CHARACTERS))
        lengths = (len(folded(self.text[start:end])) for start, end in pairwise(starts))
        return starts, list(accumulate(lengths, initial=0))

    def _offset(self, position: int) -> int:
        """The offset in the text of the character at this position of the folded text."""
        starts, folded_starts = self._blocks
        block = bisect_right(folded_starts, position) - 1
        start, wanted = starts[block], position - folded_starts[block] + 1
        ends = range(start + 1, starts[block + 1] + 1)
        return start + bisect_left(ends, wanted, key=lambda end: len(folded(self.text[start:end])))

    def _past_marks(self, offset: int) -> int:
        """Accents, and the later letters of a Korean syllable, belong to the character before them."""
        text = self.text
        while offset < len(text) and (
            unicodedata.category(text[offset])[0] == "M" or "\u1160" <= text[offset] <= "\u11ff"
        ):
            offset += 1
        return min(offset, len(text))


def _number_or_day(value: Any) -> Decimal | date | None:
    if isinstance(value, int | float | Decimal) or (isinstance(value, str) and _JSON_NUMBER.fullmatch(value)):
        # A text shows a sign in too many ways: -5, (5), 5- or "a refund of 5".
        return Decimal(str(value)).copy_abs()
    if isinstance(value, str) and _JSON_DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value if isinstance(value, date) and not isinstance(value, datetime) else None


def _by_value(found: Iterable[tuple[Any, Span]]) -> dict[Any, list[Span]]:
    places = defaultdict(list)
    for value, span in found:
        places[value].append(span)
    return places
