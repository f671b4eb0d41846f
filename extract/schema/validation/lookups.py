"""A function under `@lookup`, as a tool with validated arguments."""

import inspect
import re
from collections.abc import Callable
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, create_model

from extract.errors import SchemaError
from extract.schema.layout import type_graph
from extract.schema.markers import LOOKUP_ATTRIBUTE, LookupLimits
from extract.schema.validation.exact_validation import ExactValidator
from extract.schema.validation.generate import input_schema
from extract.text import parse_json


def lookups_in(namespace: dict[str, Any]) -> dict[str, Callable[..., Any]]:
    return {
        name: value
        # A copy, since another thread may be adding to a notebook's names.
        for name, value in namespace.copy().items()
        if callable(value) and isinstance(getattr(value, LOOKUP_ATTRIBUTE, None), LookupLimits)
    }


class Lookup:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_]{1,64}", name):
            raise SchemaError(f"Providers refuse the look-up name `{name}`. Use up to 64 ASCII letters, digits or _.")
        self.name = name
        self.function = function
        self.limits: LookupLimits = getattr(function, LOOKUP_ATTRIBUTE)
        self.description = inspect.getdoc(function) or ""
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {}
        for parameter in inspect.signature(function).parameters.values():
            by_keyword = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if not by_keyword or parameter.name not in hints:
                raise SchemaError(
                    f"The look-up `{name}` has the parameter `{parameter}`. "
                    "Give each parameter a name and a type, as in `order_id: str`."
                )
            default = ... if parameter.default is parameter.empty else parameter.default
            # The prefix lets a parameter be called `json` or `copy`, which BaseModel has taken.
            fields[f"p_{parameter.name}"] = (hints[parameter.name], Field(default, alias=parameter.name))
        self._arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        self.parameters = input_schema(self._arguments)
        self._validator = ExactValidator(self._arguments, type_graph(self.parameters))

    def arguments(self, as_json: str) -> dict[str, Any]:
        """Return the keyword arguments for a call. Raises pydantic's ValidationError."""
        return {name.removeprefix("p_"): value for name, value in self._validator.validate(parse_json(as_json))}
