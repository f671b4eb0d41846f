"""The numbers of one answer: the floats that stand for them in its JSON, and the digits that each was written with."""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, Self

from extract.records import JsonObject
from extract.schema.type_graph import TypeNode, TypeUnion

_TIME_FORMATS = ("date", "date-time", "time", "duration")


class ExactFloat(float):
    """A float whose `str` is the number as it was written, which is what pydantic makes a Decimal from."""

    digits: Decimal

    @classmethod
    def of(cls, digits: Decimal) -> Self:
        number = cls(digits)
        number.digits = digits
        return number

    def __repr__(self) -> str:
        return str(self.digits)


class _DecimalAsFloat(Decimal):
    """For a validator that calls `Decimal(value)`, which makes 19.98999999999999843 of the float 19.99.

    It passes `isinstance(value, float)`, so that the validator does not take it for text.
    """

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float


class AnswerNumbers:
    """With `as_decimals`, a validator gets each of them as a Decimal."""

    def __init__(self, answer: JsonObject, root: TypeNode | None, *, as_decimals: bool = False) -> None:
        self._answer, self._root = answer, root
        self._as_decimals = as_decimals
        # Whether a validator made a Decimal of a float.
        self.was_converted = False
        # By the float that stands for it in the JSON: each number whose digits a float would change.
        self._exact: dict[float, Decimal] = {}
        self._last_given: dict[float, float] = {}

    def stand_in(self, number: Decimal) -> float:
        nearest = float(number)
        if _is_plain(number):
            if self._as_decimals:
                self._exact[nearest] = number
            return nearest
        # 1.5 and 1.50 are one float, so the second takes the float next to it.
        free = self._last_given.get(nearest, nearest)
        while free in self._exact or free in self._plain:
            free = math.nextafter(free, -math.inf if nearest > 1 else math.inf)
        self._last_given[nearest], self._exact[free] = free, number
        return free

    @property
    def has_decimals(self) -> bool:
        return any(isinstance(number, Decimal) for number, _ in _numbers_in(self._answer, TypeUnion()))

    def digits_of(self, value: Any, *, reads_json: bool) -> Decimal | None:
        """The number as it was written, for a stand-in in the JSON or for what a validator was given in its place."""
        if type(value) in (ExactFloat, _DecimalAsFloat):
            return Decimal(str(value))
        return self._exact.get(value) if reads_json and type(value) is float else None

    def restored(self, value: Any, *, reads_json: bool, for_a_function: bool) -> Any:
        """The value with each number as it was written. It is the same object if no number needs that."""
        if not (self._exact and (reads_json or self._as_decimals)):
            return value
        inner = partial(self.restored, reads_json=reads_json, for_a_function=for_a_function)
        if type(value) is dict:
            return {key: inner(member) for key, member in value.items()}
        if type(value) is list:
            return list(map(inner, value))
        if (digits := self.digits_of(value, reads_json=reads_json)) is None:
            return value
        if self._as_decimals and for_a_function:
            return _DecimalAsFloat(digits)
        return float(digits) if repr(float(digits)) == str(digits) else ExactFloat.of(digits)

    @cached_property
    def _plain(self) -> set[float]:
        """The floats that stand for themselves."""
        return {
            float(number)
            for number, _ in _numbers_in(self._answer, TypeUnion())
            if isinstance(number, float) or (isinstance(number, Decimal) and _is_plain(number))
        }

    @cached_property
    def not_asked_for(self) -> set[float]:
        """The numbers that stand where the schema asks for a date or a time, or for no number at all."""
        return {
            float(number) if isinstance(number, Decimal) else number
            for number, union in _numbers_in(self._answer, TypeUnion([self._root] if self._root else []))
            if not (union.of_type("integer") or union.of_type("number"))
            or any(node.schema.get("format") in _TIME_FORMATS for node in union.nodes)
        }


def _is_plain(number: Decimal) -> bool:
    # Pydantic drops the zero of 20.0.
    return repr(nearest := float(number)) == str(number) and not nearest.is_integer()


def _numbers_in(value: Any, union: TypeUnion) -> Iterator[tuple[Any, TypeUnion]]:
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers_in(member, union.inside(step))
    elif isinstance(value, int | float | Decimal):
        yield value, union
