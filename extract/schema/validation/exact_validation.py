"""Pydantic's validation of JSON, with two changes: a Decimal keeps every digit, and digits are no Unix time.

Pydantic reads a JSON number as a float. So a copy of the model's validator gives a number its digits back, at the
first place where it reaches a Decimal or a user's function. Everything else sees the JSON that it always would.
"""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from decimal import Decimal, FloatOperation, getcontext
from functools import cache, cached_property, partial
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError, SchemaValidator, core_schema

from extract.records import JsonObject
from extract.schema.layout import CoreNode, TypeNode, config_of, core_schema_of, map_inner, nodes_in
from extract.schema.validation.answer_numbers import AnswerNumbers
from extract.schema.versions import functions_of, methods_of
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


_numbers: ContextVar[AnswerNumbers] = ContextVar("numbers")


class ExactValidator:
    def __init__(self, model: type[BaseModel], root: TypeNode) -> None:
        self._root = root
        self._validator = _validator_of(model, reads_json=True)

    def validate(self, answer: JsonObject) -> Any:
        """The model's instance. Raises pydantic's ValidationError."""
        numbers = AnswerNumbers(answer, self._root)
        result = self._result(answer, numbers)
        if numbers.was_converted and numbers.has_decimals:
            # A validator that also mixes the number with floats cannot take a Decimal, and its first result stands.
            with suppress(TypeError, AttributeError):
                result = self._result(answer, AnswerNumbers(answer, self._root, as_decimals=True))
        if isinstance(result, ValidationError):
            raise result
        return result

    def _result(self, answer: JsonObject, numbers: AnswerNumbers) -> Any:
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
    """With the locations that the model's own validator would give."""
    errors = error.errors(include_url=False)
    for each in errors:
        each["loc"] = tuple(step for step in each["loc"] if step not in (_AS_GIVEN, _CHANGED))
    return errors


def _validator_of(model: type[BaseModel], *, reads_json: bool) -> SchemaValidator:
    schema: Any = _changed(core_schema_of(model), reads_json, _TypeTests(model))
    # Otherwise pydantic takes each nested model's own validator in place of the copy.
    return SchemaValidator(schema, config_of(model), _use_prebuilt=False)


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
        """Whether code that is given validated values has any."""
        nodes = list(nodes_in(core_schema_of(self._model)))
        later = [
            function for node in nodes if node.get("type") not in _GIVEN_RAW_INPUT for function in functions_of(node)
        ]
        return self._are_in_any([*later, *(method for node in nodes for method in methods_of(node))])

    def _are_in_any(self, functions: list[Any]) -> bool:
        used = UsedCode(self._files, [self._model.__name__])
        for function in functions:
            used.add(function, owner=self._model)
        return any(map(_asks_for_a_type, used.nodes))


def _asks_for_a_type(node: ast.AST) -> bool:
    """Whether the code uses `type` or `__class__`, other than in an error or an annotation."""
    if isinstance(node, ast.Name | ast.Attribute):
        is_one = node.id == "type" if isinstance(node, ast.Name) else node.attr == "__class__"
        if is_one:
            return True
    return not isinstance(node, ast.Raise | ast.arg) and any(map(_asks_for_a_type, ast.iter_child_nodes(node)))


def _changed(node: CoreNode, reads_json: bool, type_tests: _TypeTests) -> CoreNode:
    """Below a user's function, `reads_json` is false: the digits are back, and a float is the function's own."""
    kind = node.get("type")
    if kind == "definitions":
        in_json = [_changed(each, True, type_tests) for each in node["definitions"]]
        below = [
            _changed(each, False, type_tests) | {"ref": each["ref"] + _BELOW_A_FUNCTION} for each in node["definitions"]
        ]
        return node | {"schema": _changed(node["schema"], reads_json, type_tests), "definitions": in_json + below}
    if kind == "definition-ref":
        return node if reads_json else node | {"schema_ref": node["schema_ref"] + _BELOW_A_FUNCTION}
    copy = map_inner(
        node, partial(_changed, reads_json=reads_json and kind not in _GIVEN_RAW_INPUT, type_tests=type_tests)
    )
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
    """A number that a validator worked out, such as seconds from minutes, is meant as pydantic reads it."""
    if isinstance(value, str):
        return bool(_DIGITS.fullmatch(value))
    if isinstance(value, bool) or not isinstance(value, int | float) or (kind == "timedelta" and value == 0):
        return False
    return value in _numbers.get().not_asked_for


def _refuse_digits(kind: str, _: Any) -> None:
    raise PydanticCustomError("bare_digits", "should be {example}, not bare digits", {"example": _TIME_EXAMPLES[kind]})
