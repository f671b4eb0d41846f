"""What makes a stored row stale, in a form that no upgrade of pydantic or Python changes.

A fingerprint is one hash of all of it. Its schema version has a hash for each field, which tells what has changed.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from extract.records import FieldPath, JsonObject
from extract.schema.layout import MAX_COLUMNS, Field, TypeNode, TypeUnion, type_graph
from extract.text import digest
from extract.usercode import Rules, SchemaCode, meaning_of

# A hash of each field's rules, as they were when a database from before rules counted was upgraded.
Baseline = Mapping[FieldPath, str]
# The models around a field, each with its class's name.
_Trail = tuple[tuple[TypeNode, str], ...]

MEANINGFUL = (
    *("description", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "x-decimal"),
    *("minProperties", "maxProperties", "dependentRequired", "not", "if", "then", "else", "contains", "examples"),
)


class FieldVersion(NamedTuple):
    # Hashes of its own definition, and of its values in the worked examples.
    definition: str
    examples: str


UNKNOWN = FieldVersion("", "")


@dataclass(frozen=True)
class SchemaVersion:
    """What a fingerprint stands for. A nested model's fields have entries too, by paths with no list positions."""

    fields: dict[FieldPath, FieldVersion]
    # A hash of all that belongs to no field, such as the instructions.
    rest: str
    # Set if the version is a guess at what this fingerprint stands for. Then `fields` has those that some rows hold.
    only_fingerprint: str | None = None

    def dump(self) -> str:
        fields = [[path, *hashes] for path, hashes in sorted(self.fields.items())]
        return json.dumps({"fields": fields, "rest": self.rest, "only_fingerprint": self.only_fingerprint})

    @classmethod
    def load(cls, stored: str) -> Self:
        found = json.loads(stored)
        fields = {tuple(path): FieldVersion(*hashes) for path, *hashes in found["fields"]}
        return cls(fields, found["rest"], found["only_fingerprint"])

    def updated_to(self, today: "SchemaVersion") -> "SchemaVersion":
        """Return the version of a row once its outdated fields are today's."""
        fields = {}
        for path, now in today.fields.items():
            was = self.fields.get(path, UNKNOWN)
            fields[path] = was if was.definition == now.definition else now
        return SchemaVersion(fields, self.rest)

    def lacking_in(self, other: "SchemaVersion") -> list[FieldPath]:
        """Return its outermost fields that the other version does not have."""
        lacking = {path for path in self.fields if path not in other.fields}
        return [path for path in self.fields if path in lacking and path[:-1] not in lacking]


@dataclass(frozen=True, eq=False)
class Definition:
    """All that a fingerprint is made from."""

    document: JsonObject
    code: SchemaCode
    instructions: str
    # Each text with its answer, by field name.
    examples: Sequence[tuple[str, JsonObject | None]]
    rules: Rules
    baseline: Baseline

    @cached_property
    def rule_hashes(self) -> dict[FieldPath, str]:
        return {path: hash_of(meaning_of(pieces)) for path, pieces in self.rules.items()}

    @cached_property
    def changed_rules(self) -> dict[FieldPath, str | None]:
        """The rules that differ from the baseline. Only they count, so an upgrade changes no fingerprint."""
        today, paths = self.rule_hashes, sorted({*self.rules, *self.baseline})
        return {path: today.get(path) for path in paths if today.get(path) != self.baseline.get(path)}

    @cached_property
    def shape(self) -> TypeNode:
        return type_graph(self.document)

    @cached_property
    def fingerprint(self) -> str:
        told = [self.code.whole, _tidy(self.instructions), self.examples]
        return hash_of([_node(self.shape, {}), *told, *self.changed_rules.items()])

    @cached_property
    def version(self) -> SchemaVersion:
        root, fields = self.shape, dict[FieldPath, FieldVersion]()
        self._add_fields(fields, (), ((root, self.code.root),), [gold for _, gold in self.examples if gold is not None])
        texts = [(text, gold is None) for text, gold in self.examples]
        own = [_rules_of(root), is_closed(root), self.code.of_model(self.code.root, [self.code.root])]
        rest = hash_of([own, self.instructions.split(), texts])
        for path, rule in self.changed_rules.items():
            holder = next((path[:size] for size in range(len(path), 0, -1) if path[:size] in fields), ())
            if rule is None and holder != path:
                continue
            if holder:
                definition = hash_of([fields[holder].definition, path[len(holder) :], rule])
                fields[holder] = fields[holder]._replace(definition=definition)
            else:
                rest = hash_of([rest, path, rule])
        return SchemaVersion(fields, rest)

    def _add_fields(
        self, fields: dict[FieldPath, FieldVersion], parent: FieldPath, trail: _Trail, golds: list[JsonObject]
    ) -> None:
        node, class_name = trail[-1]
        for field in sorted(node.fields, key=lambda field: field.name):
            path, values, model = (*parent, field.name), [gold.get(field.name) for gold in golds], field.model
            if model is None or model in dict(trail) or len(fields) > MAX_COLUMNS:
                code = self.code.of_field(class_name, field.name, dict(trail).values())
                own = [_declaration_of(field, node), _described(field.union, {}), code]
                fields[path] = FieldVersion(hash_of(own), hash_of(values))
                continue
            inner = (*trail, (model, str(model.schema.get("title"))))
            sizes = [len(objects_in([value])) for value in values]
            fields[path] = FieldVersion(hash_of(self._around_its_fields(field, inner)), hash_of(sizes))
            self._add_fields(fields, path, inner, objects_in(values))

    def _around_its_fields(self, field: Field, trail: _Trail) -> list[Any]:
        """Return the definition of a field that holds the last model of the trail, without that model's fields."""
        (node, class_name), (model, model_name), classes = *trail[-2:], dict(trail).values()
        required, description, default = _declaration_of(field, node)
        holder = field.union.nodes[0]
        types = [field.union.nullable, field.union.verbatim, holder.type, _rules_of(holder), _rules_of(model)]
        code = [self.code.of_field(class_name, field.name, classes), self.code.of_model(model_name, classes)]
        return [required, description, bool(default), types, is_closed(model), code]


def hash_of(data: Any) -> str:
    return digest(json.dumps(data, sort_keys=True, default=str))


def is_closed(node: TypeNode) -> bool:
    return node.schema.get("additionalProperties") is False


def _described(union: TypeUnion | None, seen: dict[TypeNode, int]) -> Any:
    """Return all that matters in a value's types, as plain data."""
    return union and [union.nullable, union.verbatim, [_node(node, seen) for node in union.nodes]]


def _rules_of(node: TypeNode) -> JsonObject:
    return {keyword: _tidy(node.schema[keyword]) for keyword in MEANINGFUL if keyword in node.schema}


def _declaration_of(field: Field, node: TypeNode) -> list[Any]:
    return [field.required, _tidy(field.description), node.default_of(field)]


def _node(node: TypeNode, seen: dict[TypeNode, int]) -> Any:
    if node in seen:
        return seen[node]
    seen[node] = len(seen)
    fields = {
        field.name: [field.key, *_declaration_of(field, node), _described(field.union, seen)]
        for field in sorted(node.fields, key=lambda field: field.name)
    }
    choices = node.choices and sorted(map(repr, node.choices))
    inside = [_described(union, seen) for union in (*node.positions, node.members)]
    return [node.type, _rules_of(node), choices, fields, inside, is_closed(node)]


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.split())
    return int(value) if isinstance(value, float) and value.is_integer() else value


def objects_in(values: Iterable[Any]) -> list[JsonObject]:
    """Return those values, and items of those values, that are objects."""
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, dict)]
