"""A JSON Schema as a graph that is quick to walk, with references and unions resolved.

Four keywords are our own: `x-name` (the field behind an alias), `x-verbatim`, `x-decimal`, and `x-tag` on a field that
tells a union's members apart. `x-enum-varnames` has the names of an enum's values, as it does in OpenAPI files.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any

from extract.records import FieldPath, JsonObject

_JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    str: "string",
    list: "array",
    dict: "object",
}
# Which keywords hold schemas. Knowing this is what tells a field named `title` from the keyword.
_MAPS = ("properties", "$defs", "definitions", "patternProperties", "dependentSchemas")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLES = ("items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else")


@dataclass(eq=False)
class TypeUnion:
    """The types that one value may have. With none listed, any value is allowed."""

    nodes: list["TypeNode"] = field(default_factory=list)
    nullable: bool = False
    verbatim: bool = False

    def of_type(self, json_type: str) -> list["TypeNode"]:
        return self._by_type.get(json_type, [])

    @cached_property
    def _by_type(self) -> dict[str, list["TypeNode"]]:
        return {first.type: [node for node in self.nodes if node.type == first.type] for first in self.nodes}

    @property
    def only(self) -> "TypeNode | None":
        return self.nodes[0] if len(self.nodes) == 1 else None

    @cached_property
    def choices(self) -> list[Any]:
        """The values that it is limited to. The list is empty unless every value but null has to be one of them."""
        is_closed = all(node.choices for node in self.nodes)
        return [choice for node in self.nodes for choice in node.choices or ()] if is_closed else []

    def inside(self, step: str | int) -> "TypeUnion":
        """Return the types of one field or item of such a value."""
        nodes = self.of_type("array" if isinstance(step, int) else "object")
        if len(nodes) != 1:
            return ANY_VALUE
        if isinstance(step, str) and step in nodes[0].by_key:
            return nodes[0].by_key[step].union
        if isinstance(step, int) and step < len(nodes[0].positions):
            return nodes[0].positions[step]
        return nodes[0].members or ANY_VALUE

    def leaves(self, value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any, "TypeUnion"]]:
        """Yield all in such a value that is no list or object, each with its path and its types."""
        if not isinstance(value, dict | list):
            yield path, value, self
            return
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from self.inside(step).leaves(member, (*path, step))


@dataclass(eq=False)
class Field:
    name: str
    # What the model sees: the alias, or else the name.
    key: str
    union: TypeUnion
    required: bool
    description: str
    # Whether it tells the members of a union apart.
    is_tag: bool = False

    @property
    def model(self) -> "TypeNode | None":
        """The one nested model that it holds, or holds a list of."""
        node = self.union.only
        if node and node.type == "array" and node.members and not node.positions:
            node = node.members.only
        return node if node and node.fields else None


@dataclass(eq=False)
class TypeNode:
    """One JSON type, with the schema that constrains it."""

    type: str
    schema: JsonObject
    choices: list[Any] | None = None
    # Each field is here under its key and under its name.
    by_key: dict[str, Field] = field(default_factory=dict)
    fields: list[Field] = field(default_factory=list)
    positions: list[TypeUnion] = field(default_factory=list)
    # A list's items, or a dict's values.
    members: TypeUnion | None = None

    @property
    def is_decimal(self) -> bool:
        return "x-decimal" in self.schema

    def union_at(self, path: FieldPath) -> TypeUnion:
        return reduce(TypeUnion.inside, path, TypeUnion([self]))

    def models_at(self, path: FieldPath) -> list["TypeNode"]:
        """Return the objects that a path may hold, directly or in a list."""
        return reduce(models_inside, (step for step in path if isinstance(step, str)), [self])

    def names_at(self, path: FieldPath) -> list[str]:
        return [member.name for model in self.models_at(path) for member in model.fields]

    def declares(self, path: FieldPath) -> bool:
        """Whether a path leads only through keys that its models have."""
        known = ((step, self.names_at(path[:depth])) for depth, step in enumerate(path) if isinstance(step, str))
        return all(step in names for step, names in known if names)

    def default_of(self, member: Field) -> Any:
        declared = self.schema["properties"][member.key]
        return declared.get("default") if isinstance(declared, dict) else None

    def name_of(self, choice: Any) -> str:
        """Return what a choice such as 3 stands for, or an empty string."""
        return self._names.get(repr(choice), "")

    @cached_property
    def _names(self) -> dict[str, str]:
        return {repr(choice): name for choice, name in named_choices(self.schema)}


ANY_VALUE = TypeUnion(nullable=True)


def models_inside(models: Sequence[TypeNode], key: str) -> list[TypeNode]:
    """Return the objects that a key of these objects may hold, directly or in a list."""
    unions = (model.by_key[key].union if key in model.by_key else model.members for model in models)
    nodes = [node for union in unions if union for node in union.nodes]
    for node in nodes:
        if node.type == "array":
            items = (item for union in (*node.positions, node.members) if union for item in union.nodes)
            nodes += [item for item in items if item not in nodes]
    return [node for node in nodes if node.type == "object"]


def type_graph(document: JsonObject) -> TypeNode:
    """Return the root object of a schema whose references all point into its `$defs`, or at `#`."""
    graph = _Graph(document)
    root = graph.union(document).of_type("object")[0]
    graph.mark_tags()
    return root


def with_definitions(document: JsonObject, available: JsonObject) -> JsonObject:
    """Return `document`, which has no `$defs`, with those of the available ones that it refers to."""
    definitions: JsonObject = {}
    waiting = subschemas(document)
    for schema in waiting:
        if (name := schema.get("$ref", "").removeprefix("#/$defs/")) and name not in definitions:
            definitions[name] = available[name]
            waiting += subschemas(definitions[name])
    return document | ({"$defs": definitions} if definitions else {})


def named_choices(schema: JsonObject) -> list[tuple[Any, str]]:
    """Return the choices that have a name."""
    names = schema.get("x-enum-varnames") or schema.get("x-enumNames")
    pairs = zip(_choices_of(schema) or (), names if isinstance(names, list) else (), strict=False)
    return [(choice, str(name)) for choice, name in pairs if name]


def map_subschemas(schema: JsonObject, change: Callable[[JsonObject], object]) -> JsonObject:
    """Return a copy of `schema` with `change` applied to each schema directly inside it."""

    def changed(member: Any) -> Any:
        return change(member) if isinstance(member, dict) else member

    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _MAPS:
            copy[keyword] = {name: changed(member) for name, member in value.items()}
        elif keyword in _LISTS:
            copy[keyword] = [changed(member) for member in value]
        elif keyword in _SINGLES:
            copy[keyword] = changed(value)
    return copy


def repointed(schema: JsonObject, old: str, new: str) -> JsonObject:
    """Return a copy of `schema` in which each reference to `old` leads to `new`."""
    moved = schema | {"$ref": new} if schema.get("$ref") == old else schema
    return map_subschemas(moved, lambda inner: repointed(inner, old, new))


def subschemas(schema: JsonObject) -> list[JsonObject]:
    """Return `schema` and every schema inside it, without following references."""
    return [schema, *(inner for member in inner_schemas(schema) for inner in subschemas(member))]


def has_lists(document: JsonObject) -> bool:
    """Whether an answer can have any number of items, in a list or in a dict."""
    return any(
        "array" in schema.get("type", ()) or ("object" in schema.get("type", ()) and "properties" not in schema)
        for schema in subschemas(document)
    )


def inner_schemas(schema: JsonObject) -> list[JsonObject]:
    """Return the schemas directly inside `schema`."""
    found: list[JsonObject] = []
    map_subschemas(schema, found.append)
    return found


def target_of(reference: str, document: JsonObject) -> JsonObject:
    target: JsonObject = document if reference == "#" else document["$defs"][reference.removeprefix("#/$defs/")]
    return target


class _Graph:
    def __init__(self, document: JsonObject) -> None:
        self._document = document
        self._nodes: dict[tuple[int, str], TypeNode] = {}
        # Every union, with the keys that it declares as its discriminators.
        self._unions: dict[TypeUnion, set[str]] = {}

    def mark_tags(self) -> None:
        """Mark each declared discriminator, and each member's one choice for a key that has choices in another too."""
        for union, declared in self._unions.items():
            fields = [(node, member) for node in union.nodes for member in node.fields if member.union.choices]
            members_with = Counter(member.key for _, member in fields)
            for node, member in fields:
                is_only_choice = members_with[member.key] > 1 and len(member.union.choices) == 1
                has_a_value = member.required or node.default_of(member) is not None
                if not member.union.nullable and (member.key in declared or (is_only_choice and has_a_value)):
                    member.is_tag = node.schema["properties"][member.key]["x-tag"] = True

    def union(self, schema: Any) -> TypeUnion:
        union, anything = TypeUnion(), False
        self._unions[union] = set()
        for option in self._options(schema if isinstance(schema, dict) else {}, union, ()):
            types = _types_of(option)
            anything |= not types
            union.nullable |= "null" in types
            union.nodes += [self._node(option, name) for name in types if name != "null"]
        return TypeUnion([], True, union.verbatim) if anything else union

    def _options(self, schema: JsonObject, union: TypeUnion, trail: tuple[str, ...]) -> Iterator[JsonObject]:
        union.verbatim |= bool(schema.get("x-verbatim"))
        if isinstance(discriminator := schema.get("discriminator"), dict):
            self._unions[union].add(str(discriminator.get("propertyName")))
        branches = schema.get("anyOf") or schema.get("oneOf")
        if reference := schema.get("$ref"):
            if reference not in trail:
                yield from self._options(target_of(reference, self._document), union, (*trail, reference))
        elif branches and "type" not in schema and "properties" not in schema:
            for branch in branches:
                yield from self._options(branch if isinstance(branch, dict) else {}, union, trail)
        else:
            yield schema

    def _node(self, schema: JsonObject, json_type: str) -> TypeNode:
        if known := self._nodes.get((id(schema), json_type)):
            return known
        # Registered before its children, so that a recursive model finds itself.
        node = self._nodes[id(schema), json_type] = TypeNode(json_type, schema, _choices_of(schema))
        if json_type == "array":
            node.positions = [self.union(member) for member in schema.get("prefixItems", ())]
            node.members = self.union(schema.get("items"))
        elif json_type == "object":
            for key, member in schema.get("properties", {}).items():
                notes = member if isinstance(member, dict) else {}
                required = key in schema.get("required", ())
                name, description = notes.get("x-name", key), notes.get("description", "")
                node.fields.append(Field(name, key, self.union(member), required, description))
            node.by_key = {declared.name: declared for declared in node.fields}
            node.by_key |= {declared.key: declared for declared in node.fields}
            node.members = self.union(schema.get("additionalProperties"))
        return node


def _choices_of(schema: JsonObject) -> list[Any] | None:
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _types_of(schema: JsonObject) -> list[str]:
    if declared := schema.get("type"):
        return [declared] if isinstance(declared, str) else declared
    if "properties" in schema:
        return ["object"]
    if "items" in schema:
        return ["array"]
    return list(dict.fromkeys(_JSON_TYPES[type(choice)] for choice in _choices_of(schema) or ()))
