"""The subset of JSON Schema that each kind of endpoint accepts.

What a subset cannot express moves into the description, and validation still enforces it.
"""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from extract.records import JsonObject
from extract.schema.layout import (
    TypeNode,
    TypeUnion,
    map_subschemas,
    named_choices,
    repointed,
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
_ABOUT_THE_FIELD = ("description", "x-name")
_NO_MATCH = (
    "true only if the record holds nothing of the kind asked for; the other fields are then ignored. Otherwise false."
)


@dataclass(frozen=True)
class Subset:
    keywords: frozenset[str]
    closes_objects: bool = False
    requires_every_field: bool = False
    recursion: bool = True
    max_depth: int | None = None
    max_optional: int | None = None
    max_unions: int | None = None


LOOSE = Subset(frozenset(_STRUCTURE | _BOUNDS | {"minLength", "maxLength", "prefixItems"}))
OPENAI = Subset(frozenset(_STRUCTURE | _BOUNDS), closes_objects=True, requires_every_field=True, max_depth=10)
ANTHROPIC = Subset(frozenset(_STRUCTURE), closes_objects=True, recursion=False, max_optional=24, max_unions=16)


def answer_schema(schema: Schema, subset: Subset) -> JsonObject:
    """Return the parameters of the one function: the schema's fields, after the way to say that there is nothing."""
    if schema.of_each_record:
        return in_a_list_of_records(answer_schema(schema.of_each_record, subset), is_closed=subset.closes_objects)
    document = {key: value for key, value in schema.document.items() if key != "description"}
    document = with_root_defined(document, schema.name)
    no_match = {schema.no_match_key: {"type": "boolean", "description": _NO_MATCH}} if schema.no_match_key else {}
    return in_subset({**document, "properties": no_match | document["properties"]}, subset, schema.no_match_key)


def in_a_list_of_records(answer: JsonObject, *, is_closed: bool) -> JsonObject:
    """Return the schema of several records' answers, from that of one, in which nothing may refer to its root."""

    def holding(**properties: JsonObject) -> JsonObject:
        closing = {"additionalProperties": False} if is_closed else {}
        return {"type": "object", "properties": properties, "required": list(properties), **closing}

    entry = holding(key={"type": "string"}, answer={key: inner for key, inner in answer.items() if key != "$defs"})
    return with_definitions(holding(records={"type": "array", "items": entry}), answer.get("$defs", {}))


def in_subset(schema: JsonObject, subset: Subset, never_null: str = "") -> JsonObject:
    sent = map_subschemas(_only_keywords_of(schema, subset), partial(in_subset, subset=subset))
    # A union's tag is asked for even if it has a default, since nothing else says which member is meant.
    if tags := [
        key for key, value in schema.get("properties", {}).items() if isinstance(value, dict) and "x-tag" in value
    ]:
        sent["required"] = list(dict.fromkeys([*tags, *sent.get("required", ())]))
    if "properties" in sent and subset.closes_objects:
        sent["additionalProperties"] = False
        if subset.requires_every_field:
            # Null then stands for "left out", and normalising turns it back into the default.
            optional = sent["properties"].keys() - {*sent.get("required", ()), never_null}
            sent["properties"] = {k: or_null(v) if k in optional else v for k, v in sent["properties"].items()}
            sent["required"] = list(sent["properties"])
    if "$ref" in sent and len(sent) > 1:
        sent["anyOf"] = [{"$ref": sent.pop("$ref")}]
    return sent


def obstacles(document: JsonObject, subset: Subset) -> list[str]:
    """Return why this schema cannot be sent as strict in this subset: nothing, if it can."""
    root = type_graph(document)
    found = _obstacles_in(TypeUnion([root]), "", (), subset, set())
    # They are counted as they are sent, where a `$ref` with a description has become a union.
    sent = in_subset(document, subset) if subset.max_unions else document
    objects = [member for member in subschemas(sent) if "properties" in member]
    members = [(key, member, inner) for inner in objects for key, member in inner["properties"].items()]
    # The parameter for "nothing to extract" is optional too.
    optional = 1 + sum(key not in owner.get("required", ()) for key, _, owner in members)
    unions = sum(isinstance(member, dict) and _is_union(member) for _, member, _ in members)
    if subset.max_optional and optional > subset.max_optional:
        found.append(f"it has more than {subset.max_optional - 1} fields with defaults")
    if subset.max_unions and unions > subset.max_unions:
        found.append(f"it has more than {subset.max_unions} nullable or union fields, counting described enums")
    return list(dict.fromkeys(found))


def unenforced(root: TypeNode, subset: Subset) -> dict[str, list[str]]:
    """Return, by field, the rules that this subset can only put into words."""
    found: dict[str, list[str]] = {}
    seen: set[TypeNode] = set()
    waiting = [("", TypeUnion([root]))]
    for name, union in waiting:
        rules = ["Verbatim"] * union.verbatim
        for node in (holder for holder in union.nodes if holder not in seen):
            seen.add(node)
            sent = _only_keywords_of(node.schema, subset)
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
    union: TypeUnion, name: str, trail: tuple[TypeNode, ...], subset: Subset, done: set[TypeNode]
) -> list[str]:
    if not union.nodes:
        return [f"`{name}` can hold any value"]
    found = []
    for node in union.nodes:
        if node in trail and not subset.recursion:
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
            found += _obstacles_in(node.members, name, (*trail, node), subset, done)
        if node.fields and subset.max_depth and len(trail) >= subset.max_depth:
            found.append(f"`{name}` is nested more than {subset.max_depth} deep")
        for field in node.fields:
            found += _obstacles_in(field.union, f"{name}.{field.name}".lstrip("."), (*trail, node), subset, done)
    return found


def _only_keywords_of(schema: JsonObject, subset: Subset) -> JsonObject:
    sent: JsonObject = {}
    notes = [schema.get("description", "")]
    for keyword, value in schema.items():
        if keyword in ("oneOf", "anyOf") and ("type" in schema or "properties" in schema):
            notes.append(f"Must also match {keyword}: {dump_json(value)}.")
        elif keyword == "oneOf":
            sent["anyOf"] = value
        elif keyword == "const":
            sent["enum"] = [value]
        elif keyword in subset.keywords or _is_portable(keyword, value):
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


def or_null(member: Any) -> Any:
    """Return a field's schema with null allowed. What is about the field, and not its type, stays outside."""
    if not isinstance(member, dict) or "null" in member.get("type", ()) or {"type": "null"} in member.get("anyOf", ()):
        return member
    types = {key: value for key, value in member.items() if key not in _ABOUT_THE_FIELD}
    about = {key: member[key] for key in _ABOUT_THE_FIELD if key in member}
    return {"anyOf": [*(types["anyOf"] if types.keys() == {"anyOf"} else [types]), {"type": "null"}], **about}


def with_root_defined(document: JsonObject, name: str) -> JsonObject:
    """Give a recursive root a definition of its own, so that a change to the root leaves its inner copies alone."""
    if not any(member.get("$ref") == "#" for member in subschemas(document)):
        return document
    while name in document.get("$defs", ()):
        name += "_"
    document = repointed(document, "#", f"#/$defs/{name}")
    definitions = document.pop("$defs", {})
    return {**document, "$defs": {**definitions, name: document}}
