"""The rules of each field that neither its JSON Schema nor the schema file's own validators show.

They are the code in other modules and inside functions, and constraints such as `to_upper` or a date's bounds.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from functools import partial
from typing import Any

from pydantic import BaseModel

from extract.records import FieldPath, JsonObject
from extract.schema import core_schemas
from extract.schema.core_schemas import CoreNode
from extract.schema.layout import TypeNode, map_subschemas, target_of
from extract.schema.versions.fingerprint import MEANINGFUL
from extract.usercode import ProjectFiles, Rules, SchemaCode, UsedCode, as_a_rule, written_value

# Of a core schema or of a model's settings. Only those that the user sets are listed, so pydantic can add others.
_NEVER_SHOWN = (
    *("strict", "strip_whitespace", "to_lower", "to_upper", "coerce_numbers_to_str", "now_op", "tz_constraint"),
    *("allowed_schemes", "host_required", "on_error", "validate_default", "serialization_exclude"),
    *("str_strip_whitespace", "str_to_lower", "str_to_upper", "str_min_length", "str_max_length"),
)
_BOUNDS = ("gt", "ge", "lt", "le")
_USUALLY_SHOWN = (
    *(*_BOUNDS, "multiple_of", "max_digits", "decimal_places", "min_length", "max_length", "pattern", "expected"),
    "default",
)

_UNCOUNTED_KEYWORDS = (
    *("patternProperties", "propertyNames", "dependentSchemas", "dependencies", "minContains", "maxContains"),
    *("additionalItems", "unevaluatedItems", "unevaluatedProperties"),
)
# A model that many others hold would otherwise be walked once for each way to reach it.
_MOST_USES = 50
_MOST_REFERENCES = 4


def rules_of_model(model: type[BaseModel], code: SchemaCode, files: ProjectFiles) -> Rules:
    walk = _Walk(model, files)
    rules = {}
    for path in walk.used.keys() | walk.notes.keys():
        used = walk.used[path]
        sources = [as_a_rule(node) for node in used.nodes if not code.covers(node)]
        # How a function is called matters only where the schema file's code does not say it.
        notes = [*walk.notes[path], *used.values, *walk.modes[path] * bool(sources)]
        if sources or notes:
            rules[path] = [*sources, *map(repr, notes)]
    return rules


def rules_of_document(root: TypeNode, document: JsonObject) -> Rules:
    """Return the keywords of a JSON Schema file that a fingerprint does not count otherwise."""
    rules, seen = defaultdict[FieldPath, list[str]](list), {root}
    waiting: list[tuple[FieldPath, TypeNode]] = [((), root)]
    for path, node in waiting:
        declared = [((*path, field.name), node.schema["properties"][field.key]) for field in node.fields]
        for owner, schema in ((path, node.schema), *(pair for pair in declared if _is_a_pointer(pair[1]))):
            if uncounted := _uncounted_in(schema):
                rules[owner].append(repr(json.dumps(_inlined(uncounted, document, ()), sort_keys=True, default=str)))
        inner = [((*path, field.name), field.union) for field in node.fields]
        for below, union in (*inner, *((path, union) for union in (*node.positions, node.members) if union)):
            waiting += [(below, member) for member in union.nodes if member not in seen]
            seen.update(union.nodes)
    return dict(rules)


def _is_a_pointer(schema: Any) -> bool:
    """Whether `type_graph` reads only what a schema refers to, or its branches."""
    has_branches = isinstance(schema, dict) and "type" not in schema and ("anyOf" in schema or "oneOf" in schema)
    return has_branches or (isinstance(schema, dict) and "$ref" in schema)


def _uncounted_in(schema: JsonObject) -> JsonObject:
    keywords = [*_UNCOUNTED_KEYWORDS, *(MEANINGFUL if _is_a_pointer(schema) else ("anyOf", "oneOf"))]
    keywords += [key for key in MEANINGFUL if isinstance(schema.get(key), dict) and "$ref" in str(schema[key])]
    keywords += ["pattern"] * _has_odd_spaces(schema.get("pattern"))
    return {key: schema[key] for key in keywords if key in schema and key != "description"}


class _Walk:
    """Goes through a core schema, and notes each rule under the path of its field."""

    def __init__(self, model: type[BaseModel], files: ProjectFiles) -> None:
        schema = core_schemas.core_schema_of(model)
        self._by_ref = {node["ref"]: node for node in core_schemas.nodes_in(schema) if "ref" in node}
        models = {kind.__name__ for kind in core_schemas.classes_in(schema, set()) if issubclass(kind, BaseModel)}
        self.used = defaultdict[FieldPath, UsedCode](partial(UsedCode, files, models))
        self.notes = defaultdict[FieldPath, list[str]](list)
        self.modes = defaultdict[FieldPath, list[str]](list)
        self._uses, self._open = Counter[str](), set[str]()
        self._visit(schema.get("schema") if schema["type"] == "definitions" else schema, (), model, is_shown=True)

    def _visit(self, node: Any, path: FieldPath, owner: type, *, is_shown: bool) -> None:
        node = self._by_ref.get(node.get("schema_ref"), node) if node.get("type") == "definition-ref" else node
        if ref := node.get("ref"):
            self._uses[ref] += 1
            if ref in self._open or self._uses[ref] > _MOST_USES:
                return
            self._open.add(ref)
        is_shown = is_shown and not node.get("metadata", {}).get("pydantic_js_annotation_functions")
        self._note(node, path, owner, is_shown=is_shown)
        owner = node["cls"] if node.get("type") in ("model", "dataclass") else owner
        for name, inner, stays_shown in _inside(node):
            self._visit(inner, (*path, name) if name else path, owner, is_shown=is_shown and stays_shown)
        self._open.discard(ref)

    def _note(self, node: CoreNode, path: FieldPath, owner: type, *, is_shown: bool) -> None:
        # A model's own validator is wrapped around the model.
        inner = node
        while inner.get("type", "").startswith("function-") and "schema" in inner:
            inner = inner["schema"]
        holder = inner["cls"] if inner.get("type") in ("model", "dataclass") and "ref" in node else owner
        settings = node | node.get("config", {})
        constraints = {key: settings[key] for key in _NEVER_SHOWN if settings.get(key) not in (None, False)}
        for key in _USUALLY_SHOWN:
            if key in node and (not is_shown or _is_never_shown(key, node)):
                constraints[key] = node[key]
        for function in core_schemas.functions_of(node):
            if isinstance(function, partial) and str(getattr(function.func, "__module__", "")).startswith("pydantic."):
                # Pydantic checks a constraint in this way where it follows a validator.
                constraints |= {key: function.keywords[key] for key in _USUALLY_SHOWN if key in function.keywords}
            else:
                self.used[path].add(function, owner=holder)
                self.modes[path].append(node.get("serialization", {}).get("when_used") or node["type"])
        for method in core_schemas.methods_of(node):
            self.used[path].add(method, owner=node["cls"])
        for key, value in sorted(constraints.items()):
            if key in _BOUNDS and isinstance(value, date | time) and path:
                # By its source, since it may be worked out from today's date.
                for base in owner.__mro__[:-1]:
                    self.used[path].add_declaration(base, str(path[-1]), _BOUNDS)
            self.notes[path].append(f"{key}={written_value(value)}")


def _inside(node: CoreNode) -> Iterator[tuple[str | None, CoreNode, bool]]:
    """Yield each schema directly inside, its field's name, and whether the JSON Schema shows its constraints."""
    if isinstance(fields := node.get("fields"), dict):
        yield from ((name, field, True) for name, field in fields.items())
    # The strict and Python forms of pydantic's own types repeat the others.
    left_out = ("fields",) * isinstance(fields, dict) + ("strict_schema", "python_schema", "computed_fields")
    # It goes key by key, so that the order is the same in every process.
    found = [inner for key in sorted(node.keys() - left_out) for inner in core_schemas.inner_nodes({key: node[key]})]
    unshown = [node.get("keys_schema"), *node.get("steps", ())[1:]]
    for inner in found:
        yield inner.get("name"), inner, not any(inner is member for member in unshown)


def _is_never_shown(key: str, node: CoreNode) -> bool:
    if key == "pattern":
        return not isinstance(node[key], str) or _has_odd_spaces(node[key])
    return key in _BOUNDS and node["type"] in ("date", "time", "datetime", "timedelta")


def _has_odd_spaces(pattern: Any) -> bool:
    """Whether a pattern has spaces that a fingerprint evens out, as it does those of a description."""
    return isinstance(pattern, str) and pattern != " ".join(pattern.split())


def _inlined(schema: JsonObject, document: JsonObject, trail: tuple[str, ...]) -> JsonObject:
    """Return a schema with what its references point to, so that an edit there counts."""
    inlined = map_subschemas(schema, lambda inner: _inlined(inner, document, trail))
    if isinstance(ref := schema.get("$ref"), str) and ref not in trail and len(trail) < _MOST_REFERENCES:
        # References under a keyword of an old draft are left as they were written.
        with suppress(KeyError):
            inlined["$ref"] = _inlined(target_of(ref, document), document, (*trail, ref))
    return inlined
