"""Pydantic's validation of JSON, with two changes: a Decimal keeps every digit, and digits are no Unix time.

Pydantic reads a JSON number as a float. So a copy of the model's validator gives a number its digits back, at the
first place where it reaches a Decimal or a user's function. Everything else sees the JSON that it always would.
"""

import ast
import json
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from decimal import Decimal, FloatOperation, getcontext
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError, SchemaValidator, core_schema

from extract.records import JsonObject
from extract.schema import core_schemas
from extract.schema.core_schemas import CoreNode
from extract.schema.layout import TypeNode, TypeUnion
from extract.usercode import ProjectFiles, UsedCode

_GIVEN_RAW_INPUT = ("function-before", "function-wrap", "function-plain")
_TIME_EXAMPLES = {
    "date": "a date such as 2026-12-25",
    "datetime": "a date and time such as 2026-12-25T14:30:00",
    "time": "a time such as 14:30:00",
    "timedelta": "a duration such as PT1H30M",
}
_DIGITS = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
# These two appear in the location of an error.
_AS_GIVEN, _CHANGED = "(as given)", "(changed)"
_BELOW_A_FUNCTION = " below a function"
_TIME_FORMATS = ("date", "date-time", "time", "duration")

_numbers: ContextVar["_AnswerNumbers"] = ContextVar("numbers")


class ExactValidator:
    def __init__(self, model: type[BaseModel], root: TypeNode) -> None:
        self._root = root
        self._validator = _validator_of(model, reads_json=True)

    def validate(self, answer: JsonObject) -> Any:
        """Return the model's instance. Raises pydantic's ValidationError."""
        numbers = _AnswerNumbers(answer, self._root)
        result = self._result(answer, numbers)
        if numbers.was_converted and numbers.has_decimals:
            # A validator that also mixes the number with floats cannot take a Decimal, and its first result stands.
            with suppress(TypeError, AttributeError):
                result = self._result(answer, _AnswerNumbers(answer, self._root, as_decimals=True))
        if isinstance(result, ValidationError):
            raise result
        return result

    def _result(self, answer: JsonObject, numbers: "_AnswerNumbers") -> Any:
        token = _numbers.set(numbers)
        try:
            # As JSON, so that a strict model still takes a date or a Decimal written as a string.
            as_json = json.dumps(answer, default=numbers.stand_in)
            return self._validator.validate_json(as_json, by_alias=True, by_name=True)
        except ValidationError as error:
            return error
        finally:
            _numbers.reset(token)


def errors_of(error: ValidationError) -> list[ErrorDetails]:
    """Return pydantic's errors, with the locations that the model's own validator would give."""
    errors = error.errors(include_url=False)
    for detail in errors:
        detail["loc"] = tuple(step for step in detail["loc"] if step not in (_AS_GIVEN, _CHANGED))
    return errors


def _validator_of(model: type[BaseModel], *, reads_json: bool) -> SchemaValidator:
    schema: Any = _changed(core_schemas.core_schema_of(model), reads_json, _TypeTests(model))
    # Otherwise pydantic takes each nested model's own validator in place of the copy.
    return SchemaValidator(schema, core_schemas.config_of(model), _use_prebuilt=False)


class _TypeTests:
    """Tells which of a model's functions ask for a value's exact type, and so have to get a real `float`.

    Their source is read only once an answer has a number that needs it.
    """

    def __init__(self, model: type[BaseModel]) -> None:
        self._model, self._files = model, ProjectFiles.around(model)
        self._known: dict[int, bool] = {}

    def are_in(self, function: Any) -> bool:
        if not _numbers.get().has_digits_to_keep:
            return False
        if id(function) not in self._known:
            self._known[id(function)] = self._are_in_any([function])
        return self._known[id(function)]

    @cached_property
    def follow_validation(self) -> bool:
        """Whether any code that is given validated values asks for an exact type."""
        nodes = list(core_schemas.nodes_in(core_schemas.core_schema_of(self._model)))
        later = (core_schemas.functions_of(node) for node in nodes if node.get("type") not in _GIVEN_RAW_INPUT)
        return self._are_in_any(chain(*later, *map(core_schemas.methods_of, nodes)))

    def _are_in_any(self, functions: Iterable[Any]) -> bool:
        used = UsedCode(self._files, [self._model.__name__])
        for function in functions:
            used.add(function, owner=self._model)
        return any(map(_asks_for_a_type, used.nodes))


def _asks_for_a_type(node: ast.AST) -> bool:
    """Whether the code uses `type` or `__class__`, other than in an error or an annotation."""
    match node:
        case ast.Name(id="type") | ast.Attribute(attr="__class__"):
            return True
    return not isinstance(node, ast.Raise | ast.arg) and any(map(_asks_for_a_type, ast.iter_child_nodes(node)))


def _changed(node: CoreNode, reads_json: bool, type_tests: _TypeTests) -> CoreNode:
    """Return a copy of a core schema that keeps digits and refuses them as a time.

    Below a user's function, `reads_json` is false: the digits are back, and a float is the function's own.
    """
    kind = node.get("type")
    if kind == "definitions":
        in_json = [_changed(inner, True, type_tests) for inner in node["definitions"]]
        below = [
            _changed(inner, False, type_tests) | {"ref": inner["ref"] + _BELOW_A_FUNCTION}
            for inner in node["definitions"]
        ]
        return node | {"schema": _changed(node["schema"], reads_json, type_tests), "definitions": in_json + below}
    if kind == "definition-ref":
        return node if reads_json else node | {"schema_ref": node["schema_ref"] + _BELOW_A_FUNCTION}
    still_reads_json = reads_json and kind not in _GIVEN_RAW_INPUT
    copy = core_schemas.map_inner(node, lambda inner: _changed(inner, still_reads_json, type_tests))
    if kind in _TIME_EXAMPLES:
        return _branching(copy, partial(_is_digits, kind), partial(_refuse_digits, kind))
    if kind == "decimal" or (kind == "union" and any(map(_is_decimal, node["choices"]))):
        # As a Decimal, which a strict field takes, and which no float beside it in a union takes away.
        digits = partial(_digits_of, reads_json=reads_json)
        return _branching(copy, lambda value: digits(value) is not None, digits)
    if kind in _GIVEN_RAW_INPUT:
        function = _given_digits(node["function"]["function"], reads_json, type_tests)
        return copy | {"function": node["function"] | {"function": function}}
    change = partial(_as_floats, reads_json=reads_json, type_tests=type_tests)
    if node.get("custom_init"):
        built = copy | {"cls": _builder_of(node["cls"], change if reads_json else dict)}
        return _either(copy, lambda value: isinstance(value, dict), _without_ref(built))
    return _branching(copy, lambda value: change(value) is not value, change) if kind in ("float", "any") else copy


def _builder_of(model: type[BaseModel], change: Callable[[Any], Any]) -> type:
    """Return a stand-in for a model with its own `__init__`, which pydantic calls with the given fields.

    That `__init__` would use the class's validator. The class is the user's, so the copy is lent to one instance.
    """
    exact = cache(partial(_validator_of, model, reads_json=False))

    def build(_stand_in: type, /, **given: Any) -> BaseModel:
        instance = model.__new__(model, **(given := change(given)))
        vars(instance)["__pydantic_validator__"] = exact()
        instance.__init__(**given)  # type: ignore[misc]
        vars(instance).pop("__pydantic_validator__", None)
        return instance

    return type(model.__name__, (), {"__new__": build})


def _is_decimal(choice: Any) -> bool:
    node = choice[0] if isinstance(choice, tuple) else choice
    return _is_decimal(node["schema"]) if node["type"] == "function-after" else bool(node["type"] == "decimal")


def _branching(node: CoreNode, applies: Callable[[Any], bool], change: Callable[[Any], Any]) -> CoreNode:
    """Change the values that `applies` picks. The others reach `node` as JSON still, whose rules are not Python's."""
    return _either(node, applies, core_schema.no_info_before_validator_function(change, _without_ref(node)))


def _either(usual: CoreNode, applies: Callable[[Any], bool], other: Any) -> CoreNode:
    def branch(value: Any) -> str:
        return _CHANGED if applies(value) else _AS_GIVEN

    choices = {_AS_GIVEN: _without_ref(usual), _CHANGED: other}
    return dict(core_schema.tagged_union_schema(choices, branch, ref=usual.get("ref")))


def _without_ref(node: CoreNode) -> Any:
    return {key: value for key, value in node.items() if key != "ref"}


def _digits_of(value: Any, *, reads_json: bool) -> Decimal | None:
    return _numbers.get().digits_of(value, reads_json=reads_json)


def _as_floats(value: Any, *, reads_json: bool, type_tests: _TypeTests) -> Any:
    bare = _numbers.get().has_digits_to_keep and type_tests.follow_validation
    return _numbers.get().restored(value, reads_json=reads_json, for_a_function=False, bare=bare)


def _given_digits(function: Callable[..., Any], reads_json: bool, type_tests: _TypeTests) -> Callable[..., Any]:
    def call(value: Any, *rest: Any) -> Any:
        # Python raises this flag whenever a Decimal is made of a float.
        numbers, flags = _numbers.get(), getcontext().flags
        was_set, flags[FloatOperation] = flags[FloatOperation], False
        try:
            bare = type_tests.are_in(function)
            given = numbers.restored(value, reads_json=reads_json, for_a_function=True, bare=bare)
            result = function(given, *rest)
            return numbers.with_digits(result, given) if bare else result
        finally:
            numbers.was_converted |= flags[FloatOperation]
            flags[FloatOperation] |= was_set

    return call


def _is_digits(kind: str, value: Any) -> bool:
    """Whether the model gave bare digits for a time. A number that a validator worked out is left to pydantic."""
    if isinstance(value, str):
        return bool(_DIGITS.fullmatch(value))
    if isinstance(value, bool) or not isinstance(value, int | float) or (kind == "timedelta" and value == 0):
        return False
    return value in _numbers.get().not_asked_for


def _refuse_digits(kind: str, _: Any) -> None:
    raise PydanticCustomError("bare_digits", "should be {example}, not bare digits", {"example": _TIME_EXAMPLES[kind]})


class _ExactFloat(float):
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
    """A number for a validator that calls `Decimal(value)`, which makes 19.98999999999999843 of the float 19.99.

    It passes `isinstance(value, float)`, so that the validator does not take it for text.
    """

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float


class _AnswerNumbers:
    """The numbers of one answer: the floats that stand for them in its JSON, and the digits of each.

    With `as_decimals`, a validator gets each of them as a Decimal.
    """

    def __init__(self, answer: JsonObject, root: TypeNode, *, as_decimals: bool = False) -> None:
        self._answer, self._root = answer, TypeUnion([root])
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
        return any(isinstance(number, Decimal) for _, number, _ in self._root.leaves(self._answer))

    def digits_of(self, value: Any, *, reads_json: bool) -> Decimal | None:
        """Return the number as it was written, for a stand-in in the JSON or for what a validator got in its place."""
        if type(value) in (_ExactFloat, _DecimalAsFloat):
            return Decimal(str(value))
        if id(value) in self._bare:
            return self._bare[id(value)][1]
        return self._exact.get(value) if reads_json and type(value) is float else None

    @property
    def has_digits_to_keep(self) -> bool:
        return bool(self._exact)

    def restored(self, value: Any, *, reads_json: bool, for_a_function: bool, bare: bool = False) -> Any:
        """Return the value with each number as it was written. It is the same object if no number needs that.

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
        return float(digits) if repr(float(digits)) == str(digits) else _ExactFloat.of(digits)

    def with_digits(self, result: Any, given: Any) -> Any:
        """Put the exact digits back into a validator's result, where it only made a float a Decimal or a string."""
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
            for _, number, _ in self._root.leaves(self._answer)
            if isinstance(number, float) or (isinstance(number, Decimal) and _is_plain(number))
        }

    @cached_property
    def not_asked_for(self) -> set[float]:
        """The numbers that stand where the schema asks for a date or a time, or for no number at all."""
        return {
            float(number) if isinstance(number, Decimal) else number
            for _, number, union in self._root.leaves(self._answer)
            if isinstance(number, int | float | Decimal)
            if not (union.of_type("integer") or union.of_type("number"))
            or any(node.schema.get("format") in _TIME_FORMATS for node in union.nodes)
        }


def _is_plain(number: Decimal) -> bool:
    # Pydantic drops the zero of 20.0.
    return repr(nearest := float(number)) == str(number) and not nearest.is_integer()
