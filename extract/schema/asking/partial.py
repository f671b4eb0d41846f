"""The schemas in which a long record is asked: one for its parts, and one to choose between their values.

The user's validators may need the whole record, so none runs here. They run on the merged answer.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from extract.records import Corrections, FieldPath, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.asking.dialects import with_root_defined
from extract.schema.layout import TableLayout, TypeNode, map_subschemas, union_at, with_definitions
from extract.schema.validation import Schema

_RULES_OF_THE_WHOLE = {
    *("required", "dependentRequired", "dependentSchemas", "minProperties", "maxProperties"),
    *("minItems", "maxItems", "contains", "minContains", "maxContains", "if", "then", "else"),
    # A default would pass for a value that the part states.
    "default",
}
_CHOICES = ("anyOf", "oneOf")
_ABOUT_THE_FIELD = ("description", "x-name")
_MISSING = object()


class PartialSchema(Schema):
    """With no `choices`, every field is optional. With them, it has only the fields that those paths are in."""

    is_whole = False

    def __init__(self, whole: Schema, choices: Sequence[FieldPath] = ()) -> None:
        original = with_root_defined(whole.document, whole.name)
        document = _optional(original)
        if choices:
            document = _only(document, original, whole.shape, choices)
        super().__init__(whole.path, whole.name, document, TableLayout((), ()), list(whole.lookups.values()))
        self.no_match_key, self.guidance = whole.no_match_key, whole.guidance
        self._may_be_null = {path: union_at(whole.shape, path).nullable for path in choices}

    def validate(self, answer: JsonObject) -> JsonObject | Rejected:
        return answer

    def check(self, given: JsonObject, text: str | None, corrections: Corrections | None = None) -> Verdict:
        verdict = super().check(given, text, corrections)
        problems = list(_wrong_containers(verdict.answer or {}, self.shape, ()))
        for path, may_be_null in self._may_be_null.items():
            if (value := value_at(verdict.answer, path, _MISSING)) is _MISSING or (value is None and not may_be_null):
                problems.append(Problem("give the value that is right for the whole record", path))
        if not problems:
            return verdict
        return Rejected(Reason.INVALID, [*getattr(verdict, "problems", ()), *problems], verdict.answer)


def value_at(answer: Any, path: FieldPath, default: Any = None) -> Any:
    for step in path:
        steps = range(len(answer)) if isinstance(answer, list) else answer if isinstance(answer, dict) else ()
        if step not in steps:
            return default
        answer = answer[step]
    return answer


def _optional(schema: JsonObject) -> JsonObject:
    relaxed = map_subschemas({key: each for key, each in schema.items() if key not in _RULES_OF_THE_WHOLE}, _optional)
    if "properties" not in relaxed:
        return relaxed
    # A union's tag stays required, since nothing else tells which member an object is.
    members = relaxed["properties"].items()
    tags = [key for key, member in members if isinstance(member, dict) and member.keys() & {"const", "x-tag"}]
    properties = {key: each if key in tags else _or_null(each) for key, each in relaxed["properties"].items()}
    # Beside fields, these say which go together, unless they bring fields of their own.
    brings_fields = any(
        "properties" in each for key in _CHOICES for each in relaxed.get(key, ()) if isinstance(each, dict)
    )
    rest = {key: each for key, each in relaxed.items() if key != "not" and (brings_fields or key not in _CHOICES)}
    return rest | {"properties": properties} | ({"required": tags} if tags else {})


def _or_null(member: Any) -> Any:
    if not isinstance(member, dict) or "null" in member.get("type", ()) or {"type": "null"} in member.get("anyOf", ()):
        return member
    types = {key: each for key, each in member.items() if key not in _ABOUT_THE_FIELD}
    about = {key: member[key] for key in _ABOUT_THE_FIELD if key in member}
    return {"anyOf": [*(types["anyOf"] if types.keys() == {"anyOf"} else [types]), {"type": "null"}], **about}


def _only(optional: JsonObject, original: JsonObject, root: TypeNode, choices: Sequence[FieldPath]) -> JsonObject:
    properties = {}
    for path in choices:
        key = root.by_key[str(path[0])].key
        properties[key] = (optional if path[1:] else original)["properties"][key]
    document = {key: each for key, each in optional.items() if key != "$defs"}
    document |= {"properties": properties, "required": list(properties)}
    return with_definitions(document, optional.get("$defs", {}))


def _wrong_containers(answer: JsonObject, node: TypeNode, path: FieldPath) -> Iterator[Problem]:
    """Merging goes into lists and objects, so those have to be what they should."""
    for field in node.fields:
        value, wanted = answer.get(field.name), field.union.only
        if value is None or wanted is None or wanted.type not in ("array", "object"):
            continue
        if not isinstance(value, list if wanted.type == "array" else dict):
            yield Problem(f"must be a JSON {wanted.type}", (*path, field.name))
        elif isinstance(value, dict):
            yield from _wrong_containers(value, wanted, (*path, field.name))
