"""A schema from a Python file of pydantic models."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError, RootModel, TypeAdapter, ValidationError

from extract.errors import SchemaError, did_you_mean
from extract.records import JsonObject, Reason, Rejected
from extract.schema.base import Schema
from extract.schema.code import SchemaCode
from extract.schema.core_schemas import may_run_python
from extract.schema.exact_validation import ExactValidator
from extract.schema.generate import has_secret, input_schema, output_schema
from extract.schema.lookups import Lookup
from extract.schema.markers import LOOKUP_ATTRIBUTE, LookupLimits
from extract.schema.pydantic_errors import problems_of
from extract.schema.stored_values import StoredValues
from extract.schema.table_layout import layout_of
from extract.schema.type_graph import subschemas, type_graph
from extract.schema.user_module import describe_crash, execute, run_validators


class PythonSchema(Schema):
    def __init__(self, path: Path, source: bytes, class_name: str | None) -> None:
        try:
            module = execute(path, source)
            self._model = _root_model(module, path, class_name)
            self._model.model_rebuild(_types_namespace=vars(module))
            document, stored = input_schema(self._model), output_schema(self._model)
            lookups = [Lookup(name, function) for name, function in _lookups_in(module).items()]
        except SchemaError:
            raise
        except PydanticUndefinedAnnotation as error:
            where = f"{path}{_line_naming(error.name, source)}"
            raise SchemaError(f"{where}: the type `{error.name}` is not defined. Import or define it.") from None
        except (Exception, SystemExit) as error:
            hidden = isinstance(error, TypeError | PydanticUserError) and _hidden_type(source, path)
            raise SchemaError(hidden or f"{describe_crash(error, path)}. Fix the schema file.") from None
        if issubclass(self._model, RootModel) or not document.get("properties"):
            raise SchemaError(f"{path}: `{self._model.__name__}` has no named fields. Add one, such as `name: str`.")
        if has_secret(stored):
            raise SchemaError(f"{path}: a secret type would be stored as asterisks. Make that field a `str`.")
        _check_aliases(document, path)
        code = SchemaCode(ast.parse(source), self._model.__name__)
        stored_root = type_graph(stored)
        super().__init__(path, self._model.__name__, document, layout_of(stored_root), lookups, code)
        self._validator = ExactValidator(self._model, self.shape)
        self._stored_values = StoredValues(self._model, stored_root, self.layout)
        self._may_hang = may_run_python(self._model)
        if self.name in self.lookups:
            raise SchemaError(f"{path}: a look-up has the model's name, `{self.name}`. Rename one of them.")

    def validate(self, answer: JsonObject) -> JsonObject | Rejected:
        return run_validators(lambda: self._validate(answer), self.path, may_hang=self._may_hang)

    def _validate(self, answer: JsonObject) -> JsonObject | Rejected:
        try:
            return self._stored_values.of(self._validator.validate(answer))
        except ValidationError as error:
            return Rejected(Reason.INVALID, problems_of(error, self))


def _line_naming(name: str | None, source: bytes) -> str:
    """A postponed annotation fails after the file has run, so no traceback passes through its line."""
    return next((f" line {field.lineno}" for field, words in _declarations(source) if name in words), "")


def _hidden_type(source: bytes, path: Path) -> str | None:
    """`date: date | None = None` is a common slip, and Python's own error does not explain it."""
    for field, words in _declarations(source):
        if field.value and (name := ast.unparse(field.target)) in words:
            return (
                f"{path} line {field.lineno}: the field `{name}` hides the type of that name. "
                "Rename the field, or name the type through its module, as in `datetime.date`."
            )
    return None


def _declarations(source: bytes) -> Iterator[tuple[ast.AnnAssign, list[str]]]:
    """Each annotated name, with the words that start a name in its annotation."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.AnnAssign):
            yield node, re.findall(r"(?<![.\w])\w+", ast.unparse(node.annotation))


def _check_aliases(document: JsonObject, path: Path) -> None:
    """Answers are stored by name and given by alias, so a word that is both could put a value in the wrong column."""
    for model in subschemas(document):
        properties = model.get("properties", {})
        names = {member.get("x-name", key) for key, member in properties.items()}
        for key, member in properties.items():
            if "x-name" in member and key in names:
                raise SchemaError(
                    f"{path}: `{key}` is both a field and the alias of `{member['x-name']}`. Rename one of them."
                )


def _root_model(module: ModuleType, path: Path, class_name: str | None) -> type[BaseModel]:
    models = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, BaseModel) and value.__module__.split(".")[0] != "pydantic"
    }
    if class_name:
        if class_name not in models:
            hint = did_you_mean(class_name, models) or f" It has: {', '.join(models) or 'none'}."
            raise SchemaError(f"{path} has no pydantic model `{class_name}`.{hint}")
        return models[class_name]
    own = list(dict.fromkeys(model for model in models.values() if model.__module__ == module.__name__))
    if not own:
        raise SchemaError(f"{path} defines no pydantic model. Add a class that extends `pydantic.BaseModel`.")
    used: set[Any] = set()
    for model in own:
        model.model_rebuild(_types_namespace=vars(module))
        used |= {*model.__mro__, *_classes_in(model.__pydantic_core_schema__, set())} - {model}
    for function in _lookups_in(module).values():
        for hint in get_type_hints(function).values():
            with suppress(PydanticUserError):
                used |= set(_classes_in(TypeAdapter(hint).core_schema, set()))
    roots = [model for model in own if model not in used] or own
    if len(roots) > 1:
        names = ", ".join(model.__name__ for model in roots)
        raise SchemaError(
            f"{path} has several models that could be the root: {names}. "
            f'Name one, as in "{path.name}:{roots[-1].__name__}".'
        )
    return roots[0]


def _lookups_in(module: ModuleType) -> dict[str, Callable[..., Any]]:
    return {
        name: value
        for name, value in vars(module).items()
        if callable(value) and isinstance(getattr(value, LOOKUP_ATTRIBUTE, None), LookupLimits)
    }


def _classes_in(core_schema: Any, seen: set[int]) -> Iterator[type]:
    """The classes that a core schema reaches, through aliases, dataclasses and computed fields, with their bases."""
    if isinstance(core_schema, type):
        yield from core_schema.__mro__
    elif isinstance(core_schema, dict | list | tuple) and id(core_schema) not in seen:
        seen.add(id(core_schema))
        for member in core_schema.values() if isinstance(core_schema, dict) else core_schema:
            yield from _classes_in(member, seen)
