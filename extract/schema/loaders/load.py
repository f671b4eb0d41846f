"""Loading a schema: from a JSON Schema file, from a Python file, or from a class that the calling program has."""

import ast
import inspect
import re
import symtable
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter

from extract.errors import SchemaError, did_you_mean
from extract.records import JsonObject
from extract.schema.core_schemas import classes_in
from extract.schema.loaders.python import PythonSchema
from extract.schema.validation import Schema, lookups_in
from extract.usercode import SchemaCode, definitions_in, describe_crash, execute, run_loading, statements_in_cells

MAX_FILE_BYTES = 5_000_000


def split_reference(reference: str) -> tuple[Path, str | None]:
    """Return the file and the class of "file.py:Class"."""
    file, colon, class_name = reference.rpartition(":")
    return (Path(file), class_name) if colon and class_name.isidentifier() else (Path(reference), None)


def load_schema(reference: str, source: bytes | None = None) -> Schema:
    """Load "file.py", "file.py:Class" or "file.json". `source` stands in for a file that this machine lacks."""
    path, class_name = split_reference(reference)
    path = path.absolute()
    if path.suffix.lower() not in (".py", ".json"):
        raise SchemaError(f"{path} is not a schema. Give a .py file of pydantic models or a .json JSON Schema.")
    try:
        if source is None:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise SchemaError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Check that it is the schema, not data.")
            source = path.read_bytes()
        if path.suffix.lower() == ".json":
            from extract.schema.loaders.document import DocumentSchema

            return DocumentSchema(path, source)
        return run_loading(partial(_schema_in_file, path, source, class_name), path)
    except OSError as error:
        raise SchemaError(
            f"Cannot read the schema {path}: {error.strerror}. In a pipeline file, `schema` is relative to that file."
        ) from None
    except RecursionError:
        raise SchemaError(f"{path} is nested too deeply, or extends itself. Flatten it.") from None


def _schema_in_file(path: Path, source: bytes, class_name: str | None) -> PythonSchema:
    try:
        module = execute(path, source)
        model = _root_model(module, path, class_name)
        return PythonSchema(path, model, vars(module), SchemaCode(ast.parse(source), model.__name__))
    except PydanticUndefinedAnnotation as error:
        # A postponed annotation fails too late for a traceback to show its line.
        line = next((f" line {field.lineno}" for field, words in _declarations(source) if error.name in words), "")
        raise SchemaError(f"{path}{line}: the type `{error.name}` is not defined. Import or define it.") from None
    except (TypeError, PydanticUserError):
        _check_no_type_is_hidden(source, path)
        raise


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
        used |= {*model.__mro__, *classes_in(model.__pydantic_core_schema__, set())} - {model}
    for function in lookups_in(vars(module)).values():
        for hint in get_type_hints(function).values():
            with suppress(PydanticUserError):
                used |= set(classes_in(TypeAdapter(hint).core_schema, set()))
    roots = [model for model in own if model not in used] or own
    if len(roots) > 1:
        names = ", ".join(model.__name__ for model in roots)
        raise SchemaError(
            f"{path} has several models that could be the root: {names}. "
            f'Name one, as in "{path.name}:{roots[-1].__name__}".'
        )
    return roots[0]


def _check_no_type_is_hidden(source: bytes, path: Path) -> None:
    """Explain the common slip `date: date | None = None`, if the file has it. Python's own error does not."""
    for field, words in _declarations(source):
        if field.value and (name := ast.unparse(field.target)) in words:
            raise SchemaError(
                f"{path} line {field.lineno}: the field `{name}` hides the type of that name. "
                "Rename the field, or name the type through its module, as in `datetime.date`."
            )


def _declarations(source: bytes) -> Iterator[tuple[ast.AnnAssign, list[str]]]:
    """Yield each annotated name, with the words that start a name in its annotation."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.AnnAssign):
            yield node, re.findall(r"(?<![.\w])\w+", ast.unparse(node.annotation))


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
    """Make a schema of a program's class. Where its source is found, its fingerprint is as in a schema file."""
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        given = f"the class {model.__name__}" if isinstance(model, type) else f"a value of type {type(model).__name__}"
        raise SchemaError(f"The schema is {given}. Give a class that extends `pydantic.BaseModel`.")
    module = sys.modules.get(model.__module__) or ModuleType(model.__module__)
    path = Path(getattr(module, "__file__", None) or model.__name__)
    try:
        return ClassSchema(path, model, vars(module), SchemaCode(_source_around(model, module), model.__name__))
    except PydanticUndefinedAnnotation as error:
        raise SchemaError(f"{path}: the type `{error.name}` is not defined. Import or define it.") from None
    except (PydanticUserError, NameError) as error:
        raise SchemaError(f"{describe_crash(error, path)}. Fix the class.") from None


def _source_around(model: type[BaseModel], module: ModuleType) -> ast.Module:
    """Return the code around a class. It is empty where that is unknown, or where the name now means another."""
    if vars(module).get(model.__name__) is not model:
        return ast.Module([], [])
    with suppress(OSError, TypeError, SyntaxError):
        return ast.parse(inspect.getsource(module))
    return ast.Module(_without_scratch_variables(statements_in_cells(vars(module).get("_ih", ())), model.__name__), [])


def _without_scratch_variables(statements: Iterable[ast.stmt], root: str) -> list[ast.stmt]:
    """Keep what the root class uses, so that a variable named as a field does not change the fingerprint."""
    latest = definitions_in(statements := list(statements))
    used, waiting = set[str](), [root]
    while waiting:
        if (name := waiting.pop()) in latest and name not in used:
            used.add(name)
            waiting += _globals_of(latest[name])
    kept = {latest[name] for name in used}
    return [statement for statement in statements if statement in kept]


def _globals_of(definition: ast.stmt) -> Iterator[str]:
    """Yield the names that it reads from outside, and the quoted ones of forward references."""
    with suppress(SyntaxError):
        scopes = [symtable.symtable(ast.unparse(definition), "cell", "exec")]
        for scope in scopes:
            scopes += scope.get_children()
            yield from (name.get_name() for name in scope.get_symbols() if name.is_global() and name.is_referenced())
    texts = (node.value for node in ast.walk(definition) if isinstance(node, ast.Constant))
    yield from (text for text in texts if isinstance(text, str) and text[:1].isupper())
