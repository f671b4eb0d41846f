"""A schema from a pydantic class that the calling program has already defined, in a file or in a notebook's cell."""

import ast
import inspect
import symtable
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError

from extract.errors import SchemaError
from extract.records import JsonObject
from extract.schema.loaders.python import PythonSchema
from extract.usercode import SchemaCode, definitions_in, describe_crash, seconds_allowed, statements_in_cells


class ValuesWithInstance(dict[str, Any]):
    """Validated values that bring their instance along, so that no validator has to run twice for a row."""

    __slots__ = ("instance",)
    instance: BaseModel


class ClassSchema(PythonSchema):
    def _values_of(self, instance: BaseModel) -> JsonObject:
        values = ValuesWithInstance(super()._values_of(instance))
        values.instance = instance
        return values


def schema_of_class(model: object) -> ClassSchema:
    """Its fingerprint is the one that it would have in a schema file, wherever its source can be found."""
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        given = f"the class {model.__name__}" if isinstance(model, type) else f"a value of type {type(model).__name__}"
        raise SchemaError(f"The schema is {given}. Give a class that extends `pydantic.BaseModel`.")
    # A mistake in the limit is reported before anything is sent.
    seconds_allowed()
    module = sys.modules.get(model.__module__) or ModuleType(model.__module__)
    path = Path(getattr(module, "__file__", None) or model.__name__)
    try:
        return ClassSchema(path, model, vars(module), SchemaCode(_source_around(model, module), model.__name__))
    except PydanticUndefinedAnnotation as error:
        raise SchemaError(f"{path}: the type `{error.name}` is not defined. Import or define it.") from None
    except (PydanticUserError, NameError) as error:
        raise SchemaError(f"{describe_crash(error, path)}. Fix the class.") from None


def _source_around(model: type[BaseModel], module: ModuleType) -> ast.Module:
    """Empty where the source is unknown, or where the class's name now stands for something else."""
    if vars(module).get(model.__name__) is not model:
        return ast.Module([], [])
    with suppress(OSError, TypeError, SyntaxError):
        return ast.parse(inspect.getsource(module))
    return ast.Module(_without_scratch_variables(statements_in_cells(vars(module).get("_ih", ())), model.__name__), [])


def _without_scratch_variables(statements: Iterable[ast.stmt], root: str) -> list[ast.stmt]:
    """A variable that only shares a field's or a parameter's name must not change the fingerprint."""
    latest = definitions_in(statements := list(statements))
    used, waiting = set[str](), [root]
    while waiting:
        if (name := waiting.pop()) in latest and name not in used:
            used.add(name)
            waiting += _globals_of(latest[name])
    kept = {latest[name] for name in used}
    return [each for each in statements if each in kept]


def _globals_of(definition: ast.stmt) -> Iterator[str]:
    """The names that it reads from outside, and the quoted ones of forward references."""
    with suppress(SyntaxError):
        scopes = [symtable.symtable(ast.unparse(definition), "cell", "exec")]
        for scope in scopes:
            scopes += scope.get_children()
            yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
    texts = (node.value for node in ast.walk(definition) if isinstance(node, ast.Constant))
    yield from (each for each in texts if isinstance(each, str) and each[:1].isupper())
