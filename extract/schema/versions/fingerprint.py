"""What makes a stored row stale, in a form that no upgrade of pydantic or Python changes."""

import json
from collections.abc import Sequence
from typing import Any

from extract.records import JsonObject
from extract.schema.layout import Field, TypeNode, TypeUnion
from extract.text import digest

MEANINGFUL = (
    *("description", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "x-decimal"),
    *("minProperties", "maxProperties", "dependentRequired", "not", "if", "then", "else", "contains", "examples"),
)


def fingerprint(root: TypeNode, code: str, instructions: str, examples: Sequence[Any], rules: Sequence[Any]) -> str:
    return hash_of([_node(root, {}), code, _tidy(instructions), examples, *rules])


def hash_of(data: Any) -> str:
    return digest(json.dumps(data, sort_keys=True, default=str))


def described(union: TypeUnion | None, seen: dict[TypeNode, int]) -> Any:
    """All that matters in a value's types, as plain data."""
    return union and [union.nullable, union.verbatim, [_node(node, seen) for node in union.nodes]]


def rules_of(node: TypeNode) -> JsonObject:
    return {keyword: _tidy(node.schema[keyword]) for keyword in MEANINGFUL if keyword in node.schema}


def declaration_of(field: Field, node: TypeNode) -> list[Any]:
    return [field.required, _tidy(field.description), node.default_of(field)]


def is_closed(node: TypeNode) -> bool:
    return node.schema.get("additionalProperties") is False


def _node(node: TypeNode, seen: dict[TypeNode, int]) -> Any:
    if node in seen:
        return seen[node]
    seen[node] = len(seen)
    fields = {
        field.name: [field.key, *declaration_of(field, node), described(field.union, seen)]
        for field in sorted(node.fields, key=lambda each: each.name)
    }
    choices = node.choices and sorted(map(repr, node.choices))
    inside = [described(union, seen) for union in (*node.positions, node.members)]
    return [node.type, rules_of(node), choices, fields, inside, is_closed(node)]


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.split())
    return int(value) if isinstance(value, float) and value.is_integer() else value
