"""A schema from a JSON Schema file, or from a pasted OpenAI or Anthropic function definition."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from jsonschema import Draft202012Validator, FormatChecker, exceptions, validators
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from extract.errors import SchemaError
from extract.records import JsonObject, Problem, Reason, Rejected
from extract.schema.layout import TypeNode, TypeUnion, clock_time, layout_of, type_graph, type_nodes
from extract.schema.validation import Schema, wrong_choice
from extract.schema.versions import rules_of_document
from extract.text import dump_json, excerpt, parse_json
from extract.usercode import Rules, run_validators

_WRAPPERS = ("tools", "functions", "function", "response_format", "json_schema")
_BODIES = ("parameters", "input_schema", "inputSchema", "schema")
_DATA = ("default", "const", "enum", "examples", "example")
_CONDITIONS = ("not", "if", "then", "else", "contains")
_FORMATS = FormatChecker(())
_FORMATS.checkers = dict(Draft202012Validator.FORMAT_CHECKER.checkers)
# The standard's `time` demands a UTC offset, which the column cannot hold.
_FORMATS.checks("time", ValueError)(lambda value: not isinstance(value, str) or bool(clock_time(value)))


def _refuse_constant(path: Path, word: str) -> NoReturn:
    raise SchemaError(f"{path} has {word}, which is not a JSON number. Remove that keyword, or give it a number.")


class DocumentSchema(Schema):
    def __init__(self, path: Path, source: bytes) -> None:
        try:
            name, given = _unwrapped(json.loads(source, parse_constant=partial(_refuse_constant, path)), path)
        except json.JSONDecodeError as error:
            raise SchemaError(f"{path} line {error.lineno}: {error.msg}. Fix the JSON there.") from None
        except UnicodeDecodeError:
            raise SchemaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        if not isinstance(given.get("$schema", ""), str):
            raise SchemaError(f'{path}: "$schema" must be a draft\'s address. Correct it, or remove it.')
        checker = validators.validator_for(given, default=Draft202012Validator)
        try:
            checker.check_schema(given)
        except exceptions.SchemaError as error:
            raise SchemaError(f"{path} at {error.json_path}: {error.message}. Fix the schema there.") from None
        given = _with_null_types(given)
        document = _Simplifier(given, path).document()
        if not document.get("properties"):
            raise SchemaError(f'{path} names no fields. Its root must be an object with "properties".')
        _name_choices(document)
        # Decimals on both sides, or `multipleOf: 0.01` would refuse 19.99. The empty registry fetches nothing.
        self._validator = checker(parse_json(json.dumps(given)), format_checker=_FORMATS, registry=Registry())
        self._check_defaults(given, path)
        super().__init__(path, name, document, layout_of(type_graph(document)))

    def rules(self) -> Rules:
        return rules_of_document(self.shape, self.document)

    def _check_defaults(self, given: JsonObject, path: Path) -> None:
        """Refuse a default that is not valid, since a default is stored without passing through validation."""
        for member in type_nodes.subschemas(parse_json(json.dumps(given))):
            default = member.get("default")
            for error in () if default is None else self._validator.evolve(schema=member).iter_errors(default):
                raise SchemaError(f"{path} has a default that is not valid: {_plain(error)}. Correct it, or remove it.")

    def _values_from(self, answer: JsonObject) -> JsonObject | Rejected:
        # A `pattern` can take for ever.
        return run_validators(lambda: self._by_its_rules(answer), self.path)

    def _by_its_rules(self, answer: JsonObject) -> JsonObject | Rejected:
        errors = self._validator.iter_errors(parse_json(dump_json(answer)))
        problems = [problem for error in errors for problem in self._problems_of(error)]
        if problems:
            return Rejected(Reason.INVALID, list(dict.fromkeys(problems)))
        values: JsonObject = _with_defaults(answer, self.shape)
        return values

    def _problems_of(self, error: Any) -> list[Problem]:
        path = tuple(error.absolute_path)
        if error.validator == "required":
            missing = (key for key in error.validator_value if key not in error.instance)
            return [Problem("a value is required", (*path, key)) for key in missing]
        nodes = _constants_of(error) or self.place_of(path)[1]
        is_choice = error.validator in ("enum", "const") or (error.context and TypeUnion(nodes).choices)
        if is_choice and (message := wrong_choice(error.instance, nodes)):
            return [Problem(message, path)]
        if meant := self._of_the_tagged_member(error, nodes):
            return [problem for inner in meant for problem in self._problems_of(inner)]
        best = exceptions.best_match([error])
        return [Problem(_plain(error), path)] if best is error else self._problems_of(best)

    def _of_the_tagged_member(self, error: Any, nodes: list[TypeNode]) -> list[Any]:
        """Return those of a union's errors that are about the member whose tag was given, or else the tag's own."""
        tags = {(field.key,) for node in nodes for field in node.fields if field.is_tag}
        wrong_tags = [inner for inner in error.context if tuple(inner.relative_path) in tags]
        # A member such as null fails as a whole, for its type.
        wrong_types = [inner for inner in error.context if inner.validator == "type" and not inner.path]
        others = {inner.relative_schema_path[0] for inner in (*wrong_tags, *wrong_types)}
        meant = [inner for inner in error.context if inner.relative_schema_path[0] not in others]
        return (meant or wrong_tags[:1]) if wrong_tags else []


def _constants_of(error: Any) -> list[TypeNode]:
    """Return the branches of a failed union, if each is one constant."""
    if not (error.context and all(isinstance(branch, dict) and "const" in branch for branch in error.validator_value)):
        return []
    named = [{"const": branch["const"], "x-enum-varnames": [branch.get("title")]} for branch in error.validator_value]
    return type_graph({"type": "object", "properties": {"value": {"anyOf": named}}}).fields[0].union.nodes


def _plain(error: Any) -> str:
    # The message starts with the value, and a long one would leave no room for the rule.
    message = error.message.replace(repr(error.instance), excerpt(repr(error.instance), 80), 1)
    return excerpt(re.sub(r"Decimal\('(.*?)'\)", r"\1", message), 300)


def _with_defaults(value: Any, node: TypeNode | None) -> Any:
    if node and node.members and isinstance(value, list):
        return [_with_defaults(item, node.members.only) for item in value]
    if not (node and isinstance(value, dict)):
        return value
    complete = dict(value)
    for field in node.fields:
        member = node.schema["properties"][field.key]
        if field.key in value:
            complete[field.key] = _with_defaults(value[field.key], field.union.only)
        elif isinstance(member, dict) and "default" in member:
            complete[field.key] = deepcopy(member["default"])
    return complete


def _unwrapped(given: Any, path: Path) -> tuple[str, JsonObject]:
    if isinstance(given, list) and len(given) == 1:
        return _unwrapped(given[0], path)
    if not isinstance(given, dict):
        raise SchemaError(f"{path} must hold one JSON Schema or one function definition. Keep only one.")
    if "properties" not in given:
        if wrapper := next((key for key in _WRAPPERS if key in given), None):
            return _unwrapped(given[wrapper], path)
        if body := next((given[key] for key in _BODIES if isinstance(given.get(key), dict)), None):
            described = {"description": given["description"]} if given.get("description") else {}
            return str(given.get("name") or path.stem), body | described
    return str(given.get("title") or path.stem), given


def _with_null_types(schema: JsonObject) -> JsonObject:
    """Allow null where OpenAPI's `nullable` says so, or where a nullable type's enum leaves it out."""
    schema = type_nodes.map_subschemas(schema, _with_null_types)
    if schema.pop("nullable", False) is True and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    if isinstance(schema.get("type"), list) and "null" in schema["type"] and None not in schema.get("enum", [None]):
        schema["enum"] = [*schema["enum"], None]
    return schema


def _name_choices(schema: JsonObject) -> None:
    """Name each choice that has a title on its constant, which is JSON Schema's usual way."""
    # Beside a type, the model is shown the branches as they are, titles included.
    for branch in () if "type" in schema else (*schema.get("oneOf", ()), *schema.get("anyOf", ())):
        if isinstance(branch, dict) and "const" in branch and "title" in branch:
            branch["x-enum-varnames"] = [branch["title"]]
    # These go into the fingerprint as they are written, so they have to stay so.
    for inner in type_nodes.inner_schemas({key: value for key, value in schema.items() if key not in _CONDITIONS}):
        _name_choices(inner)


def _references_in(node: Any, *, has_names: bool = False) -> Iterator[str]:
    """Yield each reference, under any keyword of any draft. With `has_names`, the keys are fields, not keywords."""
    if isinstance(node, list):
        for member in node:
            yield from _references_in(member)
    for key, member in node.items() if isinstance(node, dict) else ():
        if key in ("$ref", "$dynamicRef") and isinstance(member, str):
            yield member
        elif has_names or key not in _DATA:
            yield from _references_in(member, has_names=key == "properties" and not has_names)


class _Simplifier:
    """Rewrites a schema in the few forms that `type_graph` and `in_subset` read. Validation uses the original."""

    def __init__(self, given: JsonObject, path: Path) -> None:
        self._given = given
        self._path = path
        resource = Resource.from_contents(given, default_specification=DRAFT202012)
        self._resolver = Registry().resolver_with_root(resource)
        self._references: dict[int, str] = {id(given): "#"}
        self._definitions: JsonObject = {}

    def document(self) -> JsonObject:
        for reference in _references_in(self._given):
            self._check_leads_somewhere(reference)
        root = self._simple(self._merged(self._given, inline=True))
        return {**root, "type": "object", **({"$defs": self._definitions} if self._definitions else {})}

    def _simple(self, schema: JsonObject) -> JsonObject:
        schema = self._merged(schema, inline="properties" in schema)
        for keyword in ("$defs", "definitions", "$schema", "$id", "$anchor", "$comment", "x-name", "x-tag"):
            schema.pop(keyword, None)
        if isinstance(schema.get("items"), list):
            schema["prefixItems"] = schema.pop("items")
        for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            # Draft 4 has these as flags.
            if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive):
                schema[exclusive] = schema.pop(bound)
        schema = type_nodes.map_subschemas(schema, self._simple)
        if "properties" in schema:
            schema.setdefault("type", "object")
        if "$ref" in schema:
            if "default" in (target := self._target(schema["$ref"])):
                schema.setdefault("default", target["default"])
            schema["$ref"] = self._define(schema["$ref"])
        return schema

    def _merged(self, schema: JsonObject, *, inline: bool) -> JsonObject:
        merged = dict(schema)
        parts = [part for part in merged.pop("allOf", ()) if isinstance(part, dict)]
        if inline and "$ref" in merged:
            parts.append(self._target(merged.pop("$ref")))
        for part in parts:
            inner = self._merged(part, inline=inline or len(parts) > 1)
            properties = dict(merged.get("properties", {}))
            for key, member in inner.get("properties", {}).items():
                properties[key] = {"allOf": [properties[key], member]} if key in properties else member
            required = [*dict.fromkeys([*inner.get("required", ()), *merged.get("required", ())])]
            merged = inner | merged | ({"properties": properties, "required": required} if properties else {})
        return merged

    def _check_leads_somewhere(self, reference: str) -> None:
        target, seen = self._target(reference), set()
        while "$ref" in target:
            if id(target) in seen:
                raise SchemaError(f'{self._path}: the $ref "{reference}" only refers to itself. Give it a type.')
            seen.add(id(target))
            target = self._target(target["$ref"])

    def _target(self, reference: str) -> JsonObject:
        try:
            target = self._resolver.lookup(reference).contents
        except Unresolvable:
            raise SchemaError(
                f'{self._path}: the $ref "{reference}" is not in this file, and nothing is fetched. '
                'Copy that schema under "$defs" and refer to it there.'
            ) from None
        return target if isinstance(target, dict) else {}

    def _define(self, reference: str) -> str:
        target = self._target(reference)
        if id(target) not in self._references:
            name = re.sub(r"\W", "_", reference.rpartition("/")[2])
            while name in self._definitions:
                name += "_"
            self._references[id(target)] = f"#/$defs/{name}"
            self._definitions[name] = {}
            self._definitions[name] = self._simple(target)
        return self._references[id(target)]
