"""The JSON Schema that each kind of endpoint accepts.

What a dialect cannot express moves into the description, and validation still enforces it.
"""

import re
from dataclasses import dataclass
from functools import partial

from extract.records import JsonObject
from extract.schema.layout import (
    TypeNode,
    TypeUnion,
    map_subschemas,
    named_choices,
    subschemas,
    type_graph,
    with_definitions,
)
from extract.schema.validation import Schema
from extract.text import dump_json

_STRUCTURE = {"type", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum"}
_STRUCTURE |= {"$ref", "$defs"}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"}
_SILENT = {"title", "discriminator", "readOnly", "writeOnly", "deprecated"}
_NO_RULES = _SILENT | {"const", "default", "examples"}
# `time` is left out: as a format it demands a UTC offset, which a clock time does not have.
_FORMATS = {"date-time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
# Anchored, and without look-around, lazy repeats or the class escapes that some grammar engines fail on.
_PORTABLE_PATTERN = re.compile(r"\^(?!.*(\(\?|[*+?}]\?|\\[^.\\/+*?()\[\]{}|^$-])).*\$", re.DOTALL)
_NO_MATCH = (
    "true only if the record holds nothing of the kind asked for; the other fields are then ignored. Otherwise false."
)


@dataclass(frozen=True)
class Dialect:
    keywords: frozenset[str]
    closes_objects: bool = False
    requires_every_field: bool = False
    recursion: bool = True
    max_depth: int | None = None
    max_optional: int | None = None
    max_unions: int | None = None


LOOSE = Dialect(frozenset(_STRUCTURE | _BOUNDS | {"minLength", "maxLength", "prefixItems"}))
OPENAI = Dialect(frozenset(_STRUCTURE | _BOUNDS), closes_objects=True, requires_every_field=True, max_depth=10)
ANTHROPIC = Dialect(frozenset(_STRUCTURE), closes_objects=True, recursion=False, max_optional=24, max_unions=16)


def answer_schema(schema: Schema, dialect: Dialect) -> JsonObject:
    """The parameters of the one function: the schema's fields, after the way to say that there is nothing."""
    if schema.of_each_record:
        return in_a_list_of_records(answer_schema(schema.of_each_record, dialect), is_closed=dialect.closes_objects)
    document = {key: value for key, value in schema.document.items() if key != "description"}
    document = with_root_defined(document, schema.name)
    no_match = {schema.no_match_key: {"type": "boolean", "description": _NO_MATCH}}
    return in_dialect({**document, "properties": no_match | document["properties"]}, dialect, schema.no_match_key)


def in_a_list_of_records(answer: JsonObject, *, is_closed: bool) -> JsonObject:
    """The schema of the answers to several records, from that of one. Nothing in `answer` may refer to its root."""

    def holding(**properties: JsonObject) -> JsonObject:
        closing = {"additionalProperties": False} if is_closed else {}
        return {"type": "object", "properties": properties, "required": list(properties), **closing}

    entry = holding(key={"type": "string"}, answer={key: each for key, each in answer.items() if key != "$defs"})
    return with_definitions(holding(records={"type": "array", "items": entry}), answer.get("$defs", {}))


def in_dialect(schema: JsonObject, dialect: Dialect, never_null: str = "") -> JsonObject:
    sent = map_subschemas(_only_keywords_of(schema, dialect), partial(in_dialect, dialect=dialect))
    # A union's tag is asked for even if it has a default, since nothing else says which member is meant.
    if tags := [
        key for key, each in schema.get("properties", {}).items() if isinstance(each, dict) and "x-tag" in each
    ]:
        sent["required"] = list(dict.fromkeys([*tags, *sent.get("required", ())]))
    if "properties" in sent and dialect.closes_objects:
        sent["additionalProperties"] = False
        if dialect.requires_every_field:
            # Null then stands for "left out", and normalising turns it back into the default.
            optional = sent["properties"].keys() - {*sent.get("required", ()), never_null}
            sent["properties"] = {k: _or_null(v) if k in optional else v for k, v in sent["properties"].items()}
            sent["required"] = list(sent["properties"])
    if "$ref" in sent and len(sent) > 1:
        sent["anyOf"] = [{"$ref": sent.pop("$ref")}]
    return sent


def obstacles(document: JsonObject, dialect: Dialect) -> list[str]:
    """Why this schema cannot be sent as strict in this dialect. Empty when it can."""
    root = type_graph(document)
    found = _obstacles_in(TypeUnion([root]), "", (), dialect, set())
    # They are counted as they are sent, where a `$ref` with a description has become a union.
    sent = in_dialect(document, dialect) if dialect.max_unions else document
    objects = [each for each in subschemas(sent) if "properties" in each]
    members = [(key, member, each) for each in objects for key, member in each["properties"].items()]
    # The parameter for "nothing to extract" is optional too.
    optional = 1 + sum(key not in owner.get("required", ()) for key, _, owner in members)
    unions = sum(isinstance(member, dict) and _is_union(member) for _, member, _ in members)
    if dialect.max_optional and optional > dialect.max_optional:
        found.append(f"it has more than {dialect.max_optional - 1} fields with defaults")
    if dialect.max_unions and unions > dialect.max_unions:
        found.append(f"it has more than {dialect.max_unions} nullable or union fields, counting described enums")
    return list(dict.fromkeys(found))


def unenforced(root: TypeNode, dialect: Dialect) -> dict[str, list[str]]:
    """By field, the rules that this dialect can only put into words."""
    found: dict[str, list[str]] = {}
    seen: set[TypeNode] = set()
    waiting = [("", TypeUnion([root]))]
    for name, union in waiting:
        rules = ["Verbatim"] * union.verbatim
        for node in (each for each in union.nodes if each not in seen):
            seen.add(node)
            sent = _only_keywords_of(node.schema, dialect)
            rules += [key for key in node.schema if key not in sent and key not in _NO_RULES and key[:2] != "x-"]
            rules += node.schema.get("x-decimal", ())
            waiting += [(f"{name}.{field.name}".lstrip("."), field.union) for field in node.fields]
            waiting += [(name, node.members)] if node.members else []
        if rules:
            found.setdefault(name or "the root", []).extend(rules)
    return found


def _is_union(schema: JsonObject) -> bool:
    return "anyOf" in schema or "oneOf" in schema or isinstance(schema.get("type"), list)


def _obstacles_in(
    union: TypeUnion, name: str, trail: tuple[TypeNode, ...], dialect: Dialect, done: set[TypeNode]
) -> list[str]:
    if not union.nodes:
        return [f"`{name}` can hold any value"]
    found = []
    for node in union.nodes:
        if node in trail and not dialect.recursion:
            found.append(f"`{name}` is recursive")
        if node in done:
            continue
        done.add(node)
        is_open = node.schema.get("additionalProperties", False) is not False or "patternProperties" in node.schema
        if node.type == "object" and (is_open or "properties" not in node.schema):
            found.append(f"`{name or 'the root'}` has free-form keys")
        elif node.positions:
            found.append(f"`{name}` is a tuple")
        elif node.type == "array" and node.members:
            found += _obstacles_in(node.members, name, (*trail, node), dialect, done)
        if node.fields and dialect.max_depth and len(trail) >= dialect.max_depth:
            found.append(f"`{name}` is nested more than {dialect.max_depth} deep")
        for field in node.fields:
            found += _obstacles_in(field.union, f"{name}.{field.name}".lstrip("."), (*trail, node), dialect, done)
    return found


def _only_keywords_of(schema: JsonObject, dialect: Dialect) -> JsonObject:
    sent: JsonObject = {}
    notes = [schema.get("description", "")]
    for keyword, value in schema.items():
        if keyword in ("oneOf", "anyOf") and ("type" in schema or "properties" in schema):
            notes.append(f"Must also match {keyword}: {dump_json(value)}.")
        elif keyword == "oneOf":
            sent["anyOf"] = value
        elif keyword == "const":
            sent["enum"] = [value]
        elif keyword in dialect.keywords or _is_portable(keyword, value):
            sent[keyword] = value
        elif note := _note(keyword, value):
            notes.append(note)
    if named := named_choices(schema):
        notes.append(", ".join(f"{dump_json(choice)} = {name}" for choice, name in named) + ".")
    if len(notes) > 1 and notes[0][-1:].isalnum():
        notes[0] += "."
    if description := " ".join(filter(None, notes)):
        sent["description"] = description
    return sent


def _is_portable(keyword: str, value: str) -> bool:
    if keyword == "pattern":
        return bool(_PORTABLE_PATTERN.fullmatch(value))
    return keyword == "format" and value in _FORMATS


def _note(keyword: str, value: object) -> str:
    if keyword == "x-verbatim":
        return "Copy it exactly from the record." if value else ""
    if keyword == "x-decimal" and isinstance(value, dict):
        return " ".join(f"{key}: {limit}." for key, limit in value.items())
    if keyword == "format" and value == "time":
        return "A clock time, as HH:MM:SS."
    if keyword in _SILENT or keyword.startswith("x-") or value is None:
        return ""
    return f"{keyword}: {value if keyword == 'pattern' else dump_json(value)}."


def _or_null(schema: JsonObject) -> JsonObject:
    if "null" in schema.get("type", ()) or {"type": "null"} in schema.get("anyOf", ()):
        return schema
    rest = {key: value for key, value in schema.items() if key != "description"}
    described = {"description": schema["description"]} if "description" in schema else {}
    return {"anyOf": [*(rest["anyOf"] if rest.keys() == {"anyOf"} else [rest]), {"type": "null"}], **described}


def with_root_defined(document: JsonObject, name: str) -> JsonObject:
    """A recursive root gets a definition of its own, so that a change to the root leaves its inner copies alone."""
    if not any(each.get("$ref") == "#" for each in subschemas(document)):
        return document
    while name in document.get("$defs", ()):
        name += "_"

    def repointed(schema: JsonObject) -> JsonObject:
        return map_subschemas({**schema, "$ref": f"#/$defs/{name}"} if schema.get("$ref") == "#" else schema, repointed)

    document = repointed(document)
    definitions = document.pop("$defs", {})
    return {**document, "$defs": {**definitions, name: document}}
