"""A signal: a number is far outside its column."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from statistics import quantiles

from extract.records import FieldPath, Problem
from extract.review.doubts.signal import TYPICAL_ROWS, Doubt, Judge, RowValue, values_of
from extract.schema.asking import Brief
from extract.store.db import Store
from extract.store.review import StoredRow, typical_rows
from extract.text import excerpt

_FEWEST_VALUES = 10
_MOST_VALUES = 50_000
# A number is far out at this many times the distance from the median to a quartile. In a normal distribution, that
# is four standard deviations.
_FAR = 6
# On the column's scale, about ten times the median.
_ANOTHER_MAGNITUDE = 2.2
# Far values are a real group, and not slips, if they make up more than a share of the column. That share is `_RARE`
# for values near the rest, and `_UNUSUAL` for those of another magnitude.
_RARE, _UNUSUAL = 0.01, 0.15
_HIGHEST_SCORE = 2.5


class NumberColumn:
    """What is usual in a column. Quartiles measure that, so that the wrong values do not hide each other."""

    def __init__(self, numbers: Sequence[float]) -> None:
        # Where zero is common it means "none", and says nothing of the size of the others.
        self._zero_is_usual = numbers.count(0) > max(_RARE * len(numbers), 1)
        numbers = sorted(each for each in numbers if each or not self._zero_is_usual)
        self._scaled: list[float] = []
        if len(numbers) >= _FEWEST_VALUES:
            sizes = sorted(abs(each) for each in numbers if each)
            self._unit = sizes[len(sizes) // 10]
            self._scaled = list(map(self._scale, numbers))
            self._low, self._median, self._high = quantiles(self._scaled, n=4, method="inclusive")
            self.middle_half = numbers[len(numbers) // 4], numbers[3 * len(numbers) // 4]

    def score(self, number: float) -> float | None:
        """None unless the number is far out."""
        if not self._scaled or (self._zero_is_usual and not number):
            return None
        offset = self._scale(number) - self._median
        on_its_side = self._high - self._median if offset > 0 else self._median - self._low
        limit = _FAR * max(on_its_side, (self._high - self._low) / 2)
        if abs(offset) <= limit:
            return None
        # With few distinct values the quartiles can be equal, and then 2 is not far from 1.
        if not limit or self._has_more_than(_RARE, self._median + offset / 2):
            limit = max(limit, _ANOTHER_MAGNITUDE)
            if abs(offset) <= limit or self._has_more_than(_UNUSUAL, self._median + 0.8 * offset):
                return None
        return min(2 * math.log2(abs(offset) / limit) - 1, _HIGHEST_SCORE)

    def _scale(self, number: float) -> float:
        """A logarithm that takes zero and negative numbers too. Amounts differ by factors, and have a long tail."""
        return math.asinh(max(-1e300, min(number / self._unit, 1e300)))

    def _has_more_than(self, share: float, bound: float) -> bool:
        """Whether over this share of the values lie at or beyond `bound`. One is too few: it may be the one judged."""
        scaled = self._scaled
        beyond = len(scaled) - bisect_left(scaled, bound) if bound > self._median else bisect_right(scaled, bound)
        return beyond > max(share * len(scaled), 1)


def far_numbers(store: Store, brief: Brief) -> Judge:
    shape, numbers = brief.schema.shape, defaultdict[FieldPath, list[float]](list)
    for row in typical_rows(store, TYPICAL_ROWS):
        for each in values_of(row, shape):
            if (number := _number_of(each)) is not None and len(numbers[each.field]) < _MOST_VALUES:
                numbers[each.field].append(number)
    columns = {field: NumberColumn(each) for field, each in numbers.items()}

    def judge(row: StoredRow) -> Iterator[Doubt]:
        for each in values_of(row, shape) if columns else ():
            column = columns.get(each.field)
            if column and (number := _number_of(each)) is not None and (score := column.score(number)) is not None:
                yield Doubt(score, [Problem(_message(each, number, *column.middle_half), each.path)])

    return judge


def _number_of(each: RowValue) -> float | None:
    """A choice is no amount, and nor are the digits in a field of text."""
    union = each.union
    if (union.of_type("number") or union.of_type("integer")) and not union.choices:
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(each.value)) else None
    return None


def _message(each: RowValue, number: float, low: float, high: float) -> str:
    first, last = (f"{Decimal(repr(bound)).normalize():f}" for bound in (low, high))
    usual = f"most have {first}" if low == high else f"half of them have {first} to {last}"
    return f"{excerpt(str(each.value), 80)} is far {'higher' if number > high else 'lower'} than in other rows; {usual}"
