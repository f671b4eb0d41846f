"""A schema that is a pydantic model: how it validates, what its errors say, and whether it may mask a value."""

import ast
import re
from pathlib import Path
from types import FunctionType
from typing import Any

from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import ErrorDetails

from extract.errors import SchemaError
from extract.records import JsonObject, Problem, Reason, Rejected
from extract.schema.core_schemas import core_schema_of, has_own_serializer, may_run_python, methods_of, nodes_in
from extract.schema.layout import layout_of, subschemas, type_graph
from extract.schema.loaders.stored_values import StoredValues, WrappedSecret
from extract.schema.validation import ExactValidator, Lookup, Schema, errors_of, generate, lookups_in, wrong_choice
from extract.schema.versions import rules_of_model
from extract.usercode import ProjectFiles, Rules, SchemaCode, UsedCode, changed_in, run_validators, source_of

_WRONG_CHOICE = ("literal_error", "enum")
_WRONG_TAG = ("union_tag_invalid", "union_tag_not_found")

_TIDYING = ("strip", "lstrip", "rstrip", "lower", "upper", "title", "casefold", "capitalize")


class PythonSchema(Schema):
    """A pydantic model, with the `namespace` of its module. `stored_shape` has the validated values' types."""

    def __init__(self, path: Path, model: type[BaseModel], namespace: dict[str, Any], code: SchemaCode) -> None:
        model.model_rebuild(_types_namespace=namespace)
        document, stored = generate.input_schema(model), generate.output_schema(model)
        lookups = [Lookup(name, function) for name, function in lookups_in(namespace).items()]
        if issubclass(model, RootModel) or not document.get("properties"):
            raise SchemaError(f"{path}: `{model.__name__}` has no named fields. Add one, such as `name: str`.")
        if generate.has_secret(stored):
            raise SchemaError(
                f"{path}: a secret type would be stored as asterisks. "
                "Make that field a `str`, and let its validators return one."
            )
        _check_aliases(document, path)
        self.stored_shape = type_graph(stored)
        super().__init__(path, model.__name__, document, layout_of(self.stored_shape), lookups, code)
        self._model = model
        self._files = ProjectFiles(path.parent, model.__module__.partition(".")[0])
        self._validator = ExactValidator(model, self.shape)
        self._stored_values = StoredValues(model, self.stored_shape, self.layout)
        self._may_hang = may_run_python(model)
        if self.name in self.lookups:
            raise SchemaError(f"{path}: a look-up has the model's name, `{self.name}`. Rename one of them.")

    def may_hide(self) -> bool:
        """Whether the model may hide a value. It cannot if it stores every field, and only checks or tidies them."""
        model, files = self._model, self._files
        for node in nodes_in(core_schema_of(model)):
            if has_own_serializer(node) or node.get("serialization_exclude") or node.get("serialization_exclude_if"):
                return True
            if node.get("type") == "model" and node["cls"].model_dump is not BaseModel.model_dump:
                return True
            validators = [node["function"]["function"]] if node.get("type", "").startswith("function-") else []
            used = UsedCode(files)
            for function in (*validators, *methods_of(node)):
                used.add(function, owner=node.get("cls") or node.get("schema", {}).get("cls") or model)
            if any(changed_in(piece) or "setattr" in ast.unparse(piece) for piece in used.nodes):
                return True
            if not all(_returns_its_value(function, files) for function in validators):
                return True
        return False

    def rules(self) -> Rules:
        return rules_of_model(self._model, self.code, self._files)

    def _values_from(self, answer: JsonObject) -> JsonObject | Rejected:
        return run_validators(lambda: self._by_its_rules(answer), self.path, may_hang=self._may_hang)

    def _by_its_rules(self, answer: JsonObject) -> JsonObject | Rejected:
        try:
            return self._values_of(self._validator.validate(answer))
        except ValidationError as error:
            return Rejected(Reason.INVALID, _problems_of(error, self))
        except WrappedSecret as secret:
            message = "a validator makes this a secret type, which would be stored as asterisks. Return a `str`."
            return Rejected(Reason.VALIDATOR_ERROR, [Problem(message, secret.path)])

    def _values_of(self, instance: BaseModel) -> JsonObject:
        return self._stored_values.of(instance)


def _check_aliases(document: JsonObject, path: Path) -> None:
    """Refuse a word that is both a name and an alias, since it could put a value in the wrong column."""
    for model in subschemas(document):
        properties = model.get("properties", {})
        names = {member.get("x-name", key) for key, member in properties.items()}
        for key, member in properties.items():
            if "x-name" in member and key in names:
                raise SchemaError(
                    f"{path}: `{key}` is both a field and the alias of `{member['x-name']}`. Rename one of them."
                )


def _problems_of(error: ValidationError, schema: Schema) -> list[Problem]:
    """Return pydantic's errors by field name, in plain words, and only for the member of a union that was meant."""
    errors = errors_of(error)
    # A union with no discriminator reports on every member. Of one whose tag differs, only that is worth saying.
    tags = {detail["loc"][:-1]: detail for detail in errors if _is_about_a_tag(detail, schema)}
    meant = [
        detail
        for detail in errors
        if all(tags.get(detail["loc"][:length], detail) is detail for length in range(len(detail["loc"]) + 1))
    ]
    problems = [problem for detail in meant if (problem := _problem(detail, schema))]
    plain = (Problem(_plain(detail), schema.place_of(detail["loc"])[0]) for detail in errors)
    return list(dict.fromkeys(problems or plain))


def _is_about_a_tag(error: ErrorDetails, schema: Schema) -> bool:
    if error["type"] not in _WRONG_CHOICE or not error["loc"]:
        return False
    *around, key = error["loc"]
    nodes = schema.place_of(around)[1]
    return len(nodes) > 1 and any(field.is_tag and field.key == key for node in nodes for field in node.fields)


def _problem(error: ErrorDetails, schema: Schema) -> Problem | None:
    """Return an error as a problem, or None if it is about a choice that another member of the union has."""
    path, nodes = schema.place_of(error["loc"])
    given = error["input"]
    if error["type"] in _WRONG_TAG and isinstance(given, dict):
        named = error["ctx"]["discriminator"]
        if tags := [field for node in nodes for field in node.fields if field.is_tag and repr(field.name) in named]:
            given = given.get(tags[0].key, given.get(tags[0].name))
            message = wrong_choice(given, [node for field in tags for node in field.union.nodes])
            return Problem(message, (*path, tags[0].name)) if message else Problem(_plain(error), path)
    if error["type"] in _WRONG_CHOICE and any(node.choices for node in nodes):
        return Problem(message, path) if (message := wrong_choice(given, nodes)) else None
    return Problem(_plain(error), path)


def _plain(error: ErrorDetails) -> str:
    if error["type"] == "missing" or (error["input"] is None and error["type"].endswith("_type")):
        return "a value is required"
    message = error["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
    return message.replace("Input should", "should", 1)


def _returns_its_value(validator: Any, files: ProjectFiles) -> bool:
    function = getattr(validator, "__func__", getattr(validator, "func", validator))
    if (getattr(function, "__module__", None) or "").startswith("pydantic."):
        return True
    if not (isinstance(function, FunctionType) and (source := source_of(function, files))):
        return getattr(function, "__name__", "") in _TIDYING
    inside = list(ast.walk(source))
    rebound = {node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    parameters = {parameter.arg for parameter in source.args.args} - rebound
    returned = [node.value for node in inside if isinstance(node, ast.Return)]
    results = [source.body] if isinstance(source, ast.Lambda) else returned
    tidied = rf"(\w+)(?:\.(?:{'|'.join(_TIDYING)})\(\))*"
    found = [result and re.fullmatch(tidied, ast.unparse(result)) for result in results]
    return bool(found) and all(result and result[1] in parameters for result in found)
