"""A loaded schema with its look-ups, and the one validation that every answer passes, whoever gave it."""

import inspect
import logging
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, create_model

from extract.errors import SchemaError
from extract.records import Accepted, Corrections, FieldPath, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.layout import TableLayout, TypeNode, TypeUnion, subschemas, type_graph
from extract.schema.markers import LOOKUP_ATTRIBUTE, LookupLimits
from extract.schema.validation.exact_validation import ExactValidator
from extract.schema.validation.generate import input_schema
from extract.schema.validation.normalise import Normaliser
from extract.schema.validation.problems import shortened
from extract.text import parse_json
from extract.usercode import NO_CODE, Rules, SchemaCode, seconds_allowed


def lookups_in(namespace: dict[str, Any]) -> dict[str, Callable[..., Any]]:
    return {
        name: value
        # A copy, since another thread may be adding to a notebook's names.
        for name, value in namespace.copy().items()
        if callable(value) and isinstance(getattr(value, LOOKUP_ATTRIBUTE, None), LookupLimits)
    }


class Lookup:
    """A function under `@lookup`, as a tool with validated arguments."""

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


class Schema:
    """A schema of any kind. `document` describes what a model answers, and `layout` is where the values go."""

    # What the model is told about a schema that we have derived from the user's.
    guidance = ""
    # For a question that is not about extracting, this is what the model is told in place of how to extract.
    # Such a schema may set `no_match_key` to "", and then has no way to say that there is nothing.
    purpose = ""
    # Texts of our own with their answers, which the embedded model is shown, since it learns little from being told.
    lessons: Sequence[tuple[str, JsonObject]] = ()
    # The answer that a bare `null` stands for, where that is one.
    answer_for_null: JsonObject | None = None
    # What the progress line says while it is asked.
    doing = "Extracting"
    # Whether it asks for all of a record, and not for some fields or for what one part states.
    is_whole = True
    # In the schema of a request that several records share, that of each one's answer.
    of_each_record: "Schema | None" = None

    def __init__(
        self,
        path: Path,
        name: str,
        document: JsonObject,
        layout: TableLayout,
        lookups: Sequence[Lookup] = (),
        code: SchemaCode = NO_CODE,
    ) -> None:
        # A mistake in the time limit is reported before anything is sent.
        seconds_allowed()
        self.path = path
        self.document = document
        self.layout = layout
        self.lookups = {lookup.name: lookup for lookup in lookups}
        self.code = code
        self.shape = type_graph(document)
        self.description: str = document.get("description", "")
        # Providers allow only these characters in a function's name.
        self.name = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")[:64] or "record"
        self.no_match_key = "no_match"
        while self.no_match_key in self.shape.by_key:
            self.no_match_key += "_"
        self._aliased = any("x-name" in member for member in subschemas(document))
        self._left_empty: set[str | int] = set()

    def _values_from(self, answer: JsonObject) -> JsonObject | Rejected:
        """Return the values, by field name, of an answer that is keyed by alias. A derived schema changes none."""
        return answer

    def grammar(self, text: str) -> str | None:
        """Return a Lark grammar of the embedded model's answer, where the text rules out more than `document` can."""
        return None

    def may_hide(self) -> bool:
        """Whether a row could mask or leave out a value of its answer."""
        return False

    def rules(self) -> Rules:
        """Return what else decides a field's values, beside `document` and `code`."""
        return {}

    def validate(
        self, given: JsonObject, text: str | None, corrections: Corrections | None = None, misreadable: str = ""
    ) -> Verdict:
        """Normalise and validate an answer. A person's corrections win, and are exempt from `Verbatim`.

        `misreadable` is what OCR read on the pages that the model saw. There, `Verbatim` allows a few other characters.
        """
        if corrections:
            given = self.corrected(given, corrections)
        normaliser = Normaliser(text, corrections or (), misreadable)
        answer = normaliser.normalise(given, self.shape)
        keyed = Normaliser(None, by_alias=True).normalise(answer, self.shape) if self._aliased else answer
        problems = normaliser.problems
        values = self._values_from(keyed)
        if isinstance(values, Rejected):
            explained = {problem.path for problem in problems}
            if values.reason is Reason.INVALID:
                values.problems = problems + [problem for problem in values.problems if problem.path not in explained]
            return Rejected(values.reason, list(map(shortened, values.problems)), answer)
        if problems := problems or self._unstorable(values):
            return Rejected(Reason.INVALID, list(map(shortened, problems)), answer)
        return Accepted(answer, values)

    def _unstorable(self, values: JsonObject) -> list[Problem]:
        """Return what the columns cannot hold. No model can mend a hidden field, so that is left empty."""
        problems = self.layout.problems(values)
        for problem in problems:
            if (name := problem.path[0]) in self.layout.hidden:
                values[str(name)] = None
                if name not in self._left_empty:
                    self._left_empty.add(name)
                    logging.getLogger("extract").warning("A hidden field is stored as null where %s.", problem)
        return [problem for problem in problems if problem.path[0] not in self.layout.hidden]

    def corrected(self, given: JsonObject, corrections: Corrections) -> JsonObject:
        """Return an answer by field name, with the corrections of fields that still exist laid over it."""
        answer = Normaliser(None).normalise(given, self.shape)
        for path, value in corrections.items():
            _put(answer, self.shape, path, deepcopy(value))
        return answer

    def place_of(self, location: Sequence[Any]) -> tuple[FieldPath, list[TypeNode]]:
        """Return the path of a validator's error, and the types allowed there. `location` has aliases and labels."""
        path: list[str | int] = []
        nodes = [self.shape]
        for step in location:
            if isinstance(step, int):
                unions = [union for node in nodes for union in (*node.positions, node.members) if union]
            elif fields := [node.by_key[step] for node in nodes if step in node.by_key]:
                step, unions = fields[0].name, [field.union for field in fields]
            elif len(nodes) == 1 and nodes[0].type == "object":
                unions = [nodes[0].members] if nodes[0].members else []
            else:
                continue
            path.append(step)
            nodes = [node for union in unions for node in union.nodes]
        return tuple(path), nodes


def _put(answer: JsonObject, node: TypeNode, path: FieldPath, value: Any) -> None:
    field = next((declared for declared in node.fields if declared.name == path[0]), None)
    if field is None:
        return
    if len(path) == 1:
        answer[field.name] = value
    elif field.union.only and (value is not None or isinstance(answer.get(field.name), dict)):
        if not isinstance(answer.get(field.name), dict):
            # The model gave no such object, so the cells that the person left empty are null.
            answer[field.name] = {member.name: None for member in field.union.only.fields if member.union.nullable}
        _put(answer[field.name], field.union.only, path[1:], value)


def blank_of(union: TypeUnion) -> Any:
    """Return what a reviewer's empty cell stands for."""
    return [] if not union.nullable and union.only and union.only.type == "array" else None


def with_blanks(answer: JsonObject, root: TypeNode) -> JsonObject:
    """Return the answer with an empty cell's value for each required field that the model left out."""

    def blank(union: TypeUnion) -> Any:
        return {} if union.only and union.only.fields and not union.nullable else blank_of(union)

    left_out = (field for field in root.fields if field.required and field.name not in answer)
    return answer | {field.name: blank(field.union) for field in left_out}
