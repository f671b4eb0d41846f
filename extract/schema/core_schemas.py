"""Reading and copying a core schema: the nested dicts from which pydantic builds a validator and a serializer."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel

CoreNode = dict[str, Any]

# The keys that hold schemas. Others, such as `default`, hold the user's own data.
_INNER = frozenset(
    {
        *("schema", "items_schema", "keys_schema", "values_schema", "extras_schema", "extras_keys_schema"),
        *("lax_schema", "strict_schema", "json_schema", "python_schema", "return_schema", "arguments_schema"),
        *("steps", "choices", "definitions", "fields", "computed_fields"),
    }
)
_PLAIN_TYPES = frozenset(
    {
        *("model", "model-fields", "model-field", "definitions", "definition-ref", "default", "nullable", "list"),
        *("str", "int", "float", "decimal", "bool", "date", "time", "datetime", "uuid", "literal", "enum"),
    }
)
_CALLED = ("function", "default_factory", "discriminator", "serialization_exclude_if")
_FUNCTIONS = ("default_factory", "custom_init", "post_init", "serialization", "serialization_exclude_if")


def core_schema_of(model: type[BaseModel]) -> CoreNode:
    return dict(model.__pydantic_core_schema__)


def map_inner(node: CoreNode, change: Callable[[CoreNode], object]) -> CoreNode:
    """Return a copy of `node` with `change` applied to each schema directly inside it."""

    def changed(member: Any) -> Any:
        if isinstance(member, list | tuple):
            return type(member)(map(changed, member))
        return change(member) if isinstance(member, dict) else member

    copy = dict(node)
    for key in _INNER & node.keys():
        by_name = key in ("fields", "choices") and isinstance(node[key], dict)
        copy[key] = {name: changed(inner) for name, inner in node[key].items()} if by_name else changed(node[key])
    return copy


def inner_nodes(node: CoreNode) -> list[CoreNode]:
    """Return the schemas directly inside `node`."""
    inner: list[CoreNode] = []
    map_inner(node, inner.append)
    return inner


def nodes_in(node: CoreNode) -> Iterator[CoreNode]:
    """Yield `node` and every schema inside it."""
    yield node
    for member in inner_nodes(node):
        yield from nodes_in(member)


def classes_in(core_schema: Any, seen: set[int]) -> Iterator[type]:
    """Yield the classes that a schema reaches through aliases, dataclasses and computed fields, and their bases."""
    if isinstance(core_schema, type):
        yield from core_schema.__mro__
    elif isinstance(core_schema, dict | list | tuple) and id(core_schema) not in seen:
        seen.add(id(core_schema))
        for member in core_schema.values() if isinstance(core_schema, dict) else core_schema:
            yield from classes_in(member, seen)


def config_of(model: type[BaseModel]) -> Any:
    """Return the settings that pydantic gives the definitions beside a model, such as its enums."""
    nodes = nodes_in(core_schema_of(model))
    return next((node.get("config") for node in nodes if node.get("type") == "model" and node["cls"] is model), None)


def may_run_python(model: type[BaseModel]) -> bool:
    """Whether validating may hang. It cannot if only pydantic's own code runs, in a time that the answer bounds."""
    return any(map(_may_run_python, nodes_in(core_schema_of(model))))


def _may_run_python(node: CoreNode) -> bool:
    if node.get("type") == "model" and node["cls"].model_dump is not BaseModel.model_dump:
        return True
    if node.get("type") == "enum" and node["cls"]._missing_.__module__ != "enum":
        return True
    engines = node.get("regex_engine"), node.get("config", {}).get("regex_engine")
    patterns_are_linear = isinstance(node.get("pattern", ""), str) and "python-re" not in engines
    has_functions = any(node.get(key) not in (None, False, list, dict) for key in _FUNCTIONS)
    return node.get("type") not in _PLAIN_TYPES or has_functions or not patterns_are_linear


def has_own_serializer(node: CoreNode) -> bool:
    """Whether the user gave a node a serializer. Pydantic has its own too, for types such as URLs and paths."""
    function = node.get("serialization", {}).get("function")
    return function is not None and (getattr(function, "__module__", None) or "").partition(".")[0] != "pydantic"


def without_own_serializers(node: CoreNode) -> CoreNode:
    copy = map_inner(node, without_own_serializers)
    if has_own_serializer(node):
        del copy["serialization"]
    return copy


def functions_of(node: CoreNode) -> Iterator[Any]:
    """Yield what pydantic calls for one node of a core schema, apart from a class's own methods."""
    for holder in (node, node.get("serialization", {})):
        for key in _CALLED:
            found = holder.get(key)
            function = found.get("function") if isinstance(found, dict) else found
            if callable(function) and function not in (list, dict, set):
                yield function


def methods_of(node: CoreNode) -> Iterator[Any]:
    """Yield the methods of a model, a dataclass or an enum that pydantic calls, or that give a computed field."""
    if node.get("type") == "enum":
        yield from [node["cls"]._missing_] * (node["cls"]._missing_.__module__ != "enum")
    if node.get("type") in ("model", "dataclass"):
        decorators = getattr(node["cls"], "__pydantic_decorators__", None)
        computed = decorators.computed_fields.values() if decorators else ()
        yield from (field.info.wrapped_property for field in computed)
        names = ["__init__"] * bool(node.get("custom_init")) + ["__post_init__", "model_post_init", "model_dump"]
        for method in filter(None, (getattr(node["cls"], name, None) for name in names)):
            yield getattr(method, "__wrapped__", method)
