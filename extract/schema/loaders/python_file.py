"""A schema from a Python file of pydantic models."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter

from extract.errors import SchemaError, did_you_mean
from extract.schema.layout import classes_in
from extract.schema.loaders.python import PythonSchema
from extract.schema.validation import lookups_in
from extract.usercode import SchemaCode, describe_crash, execute


def schema_in_file(path: Path, source: bytes, class_name: str | None) -> PythonSchema:
    try:
        module = execute(path, source)
        model = _root_model(module, path, class_name)
        return PythonSchema(path, model, vars(module), SchemaCode(ast.parse(source), model.__name__))
    except SchemaError:
        raise
    except PydanticUndefinedAnnotation as error:
        where = f"{path}{_line_naming(error.name, source)}"
        raise SchemaError(f"{where}: the type `{error.name}` is not defined. Import or define it.") from None
    except (Exception, SystemExit) as error:
        hidden = isinstance(error, TypeError | PydanticUserError) and _hidden_type(source, path)
        raise SchemaError(hidden or f"{describe_crash(error, path)}. Fix the schema file.") from None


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
