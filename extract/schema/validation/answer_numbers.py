"""The numbers of one answer: the floats that stand for them in its JSON, and the digits that each was written with."""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, Self

from extract.records import JsonObject
from extract.schema.layout import TypeNode, TypeUnion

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
        # By id: each float that a validator got without its digits, and those digits.
        self._bare: dict[int, tuple[float, Decimal]] = {}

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
        if id(value) in self._bare:
            return self._bare[id(value)][1]
        return self._exact.get(value) if reads_json and type(value) is float else None

    @property
    def has_digits_to_keep(self) -> bool:
        return bool(self._exact)

    def restored(self, value: Any, *, reads_json: bool, for_a_function: bool, bare: bool = False) -> Any:
        """The value with each number as it was written. It is the same object if no number needs that.

        With `bare`, each is exactly of the type `float`, and is known again by its identity.
        """
        if not (self._exact and (reads_json or bare or self._bare or (self._as_decimals and not for_a_function))):
            return value
        inner = partial(self.restored, reads_json=reads_json, for_a_function=for_a_function, bare=bare)
        if type(value) is dict:
            return {key: inner(member) for key, member in value.items()}
        if type(value) is list:
            return list(map(inner, value))
        if (digits := self.digits_of(value, reads_json=reads_json)) is None:
            return value
        if bare:
            number = float(digits)
            self._bare[id(number)] = number, digits
            return number
        if self._as_decimals and for_a_function:
            return _DecimalAsFloat(digits)
        return float(digits) if repr(float(digits)) == str(digits) else ExactFloat.of(digits)

    def with_digits(self, result: Any, given: Any) -> Any:
        """A validator's result, with the exact digits put back where it only made a float a Decimal or a string."""
        if type(result) is type(given) is dict:
            return {key: self.with_digits(member, given.get(key)) for key, member in result.items()}
        if type(result) is type(given) is list and len(result) == len(given):
            return list(map(self.with_digits, result, given))
        if id(given) not in self._bare or type(result) not in (str, Decimal):
            return result
        is_unchanged = str(result) in (repr(given), str(Decimal.from_float(given)))
        return type(result)(self._bare[id(given)][1]) if is_unchanged else result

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
