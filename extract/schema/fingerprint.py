"""What makes a stored row stale, in a form that no upgrade of pydantic or Python changes."""

import ast
import json
from collections.abc import Sequence
from typing import Any

from extract.records import JsonObject
from extract.schema.type_graph import TypeNode, TypeUnion
from extract.text import digest

_MEANINGFUL = (
    *("description", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "x-decimal"),
    *("minProperties", "maxProperties", "dependentRequired", "not", "if", "then", "else", "contains", "examples"),
)


def fingerprint(root: TypeNode, code: str, instructions: str, examples: Sequence[Any]) -> str:
    parts = [_node(root, {}), code, " ".join(instructions.split()), examples]
    return digest(json.dumps(parts, sort_keys=True, default=str))


def validator_code(source: bytes, root: str) -> str:
    """The validators that the root model reaches in its file, without comments, layout or look-ups."""
    definitions: dict[str, ast.stmt] = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            definitions[statement.name] = statement
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            definitions |= {target.id: statement for target in targets if isinstance(target, ast.Name)}
    code: list[Any] = []
    waiting = [root]
    while waiting:
        if (definition := definitions.pop(waiting.pop(), None)) is None:
            continue
        waiting += [name for node in ast.walk(definition) if (name := _name_in(node))]
        code += map(_tree, _logic_of(definition))
    return json.dumps(sorted(map(json.dumps, code)))


def _name_in(node: ast.AST) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value if node.value[:1].isupper() else None
    return node.id if isinstance(node, ast.Name) else None


def _logic_of(definition: ast.stmt) -> list[ast.AST]:
    """A class's fields are already in the JSON Schema, apart from the validators in their annotations."""
    if not isinstance(definition, ast.ClassDef):
        return [definition]
    logic: list[ast.AST] = [*definition.keywords]
    for member in definition.body:
        if isinstance(member, ast.FunctionDef | ast.Assign):
            logic.append(member)
        else:
            calls = (node for node in ast.walk(member) if isinstance(node, ast.Call))
            logic += [call for call in calls if ast.unparse(call.func).endswith("Validator")]
    return logic


def _tree(node: Any) -> Any:
    # `ast.dump` differs between Python versions, in fields that are empty.
    if isinstance(node, list):
        is_docstring = [isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant) for each in node]
        return [_tree(each) for each, skip in zip(node, is_docstring, strict=True) if not skip]
    if not isinstance(node, ast.AST):
        return repr(node)
    return [
        type(node).__name__,
        {name: _tree(value) for name, value in ast.iter_fields(node) if value not in (None, [])},
    ]


def _union(union: TypeUnion | None, seen: dict[TypeNode, int]) -> Any:
    return union and [union.nullable, union.verbatim, [_node(node, seen) for node in union.nodes]]


def _node(node: TypeNode, seen: dict[TypeNode, int]) -> Any:
    if node in seen:
        return seen[node]
    seen[node] = len(seen)
    notes: JsonObject = {keyword: _tidy(node.schema[keyword]) for keyword in _MEANINGFUL if keyword in node.schema}
    fields = {}
    for field in sorted(node.fields, key=lambda each: each.name):
        member = node.schema["properties"][field.key]
        default = member.get("default") if isinstance(member, dict) else None
        fields[field.name] = [field.key, field.required, _tidy(field.description), default, _union(field.union, seen)]
    choices = node.choices and sorted(map(repr, node.choices))
    inside = [_union(union, seen) for union in (*node.positions, node.members)]
    return [node.type, notes, choices, fields, inside, node.schema.get("additionalProperties") is False]


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.split())
    return int(value) if isinstance(value, float) and value.is_integer() else value
