"""The schemas that we derive from the user's: for a long record's parts, to choose between their values, and to share.

The user's validators need one whole record, so none runs here. They run on the merged answer, or on each share.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from extract.records import Accepted, Corrections, FieldPath, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.asking.subsets import in_a_list_of_records, or_null, with_root_defined
from extract.schema.layout import TableLayout, TypeNode, map_subschemas, with_definitions
from extract.schema.validation import Schema
from extract.text import parse_json

_RULES_OF_THE_WHOLE = {
    *("required", "dependentRequired", "dependentSchemas", "minProperties", "maxProperties"),
    *("minItems", "maxItems", "contains", "minContains", "maxContains", "if", "then", "else"),
    # A default would pass for a value that the part states.
    "default",
}
_CHOICES = ("anyOf", "oneOf")
_MISSING = object()


class PartialSchema(Schema):
    """A part's schema, in which every field is optional. With `choices`, it has only the fields of those paths."""

    is_whole = False

    def __init__(self, whole: Schema, choices: Sequence[FieldPath] = ()) -> None:
        original = with_root_defined(whole.document, whole.name)
        document = _optional(original)
        if choices:
            document = _only(document, original, whole.shape, choices)
        super().__init__(whole.path, whole.name, document, TableLayout((), ()), list(whole.lookups.values()))
        self.no_match_key, self.guidance = whole.no_match_key, whole.guidance
        self._may_be_null = {path: whole.shape.union_at(path).nullable for path in choices}

    def validate(
        self, given: JsonObject, text: str | None, corrections: Corrections | None = None, misreadable: str = ""
    ) -> Verdict:
        verdict = super().validate(given, text, corrections, misreadable)
        problems = list(_wrong_containers(verdict.answer or {}, self.shape, ()))
        for path, may_be_null in self._may_be_null.items():
            if (value := value_at(verdict.answer, path, _MISSING)) is _MISSING or (value is None and not may_be_null):
                problems.append(Problem("give the value that is right for the whole record", path))
        if not problems:
            return verdict
        return Rejected(Reason.INVALID, [*getattr(verdict, "problems", ()), *problems], verdict.answer)


class SharedSchema(Schema):
    """The schema of a request that several records share."""

    def __init__(self, single: Schema) -> None:
        document = in_a_list_of_records(with_root_defined(single.document, single.name), is_closed=False)
        super().__init__(single.path, single.name, document, TableLayout((), ()))
        self.of_each_record, self.description, self.guidance = single, single.description, single.guidance

    def _values_from(self, answer: JsonObject) -> JsonObject | Rejected:
        if (records := as_list(answer.get("records"))) is None:
            return Rejected(Reason.INVALID, [Problem("must be a JSON array", ("records",))])
        return {"records": records}

    def validate(
        self, given: JsonObject, text: str | None, corrections: Corrections | None = None, misreadable: str = ""
    ) -> Verdict:
        values = self._values_from(given)
        return values if isinstance(values, Rejected) else Accepted(values, values)


def as_list(value: Any) -> list[Any] | None:
    """Return the list that a value is. Some models encode one twice."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = parse_json(value)
    return value if isinstance(value, list) else None


def value_at(answer: Any, path: FieldPath, default: Any = None) -> Any:
    for step in path:
        steps = range(len(answer)) if isinstance(answer, list) else answer if isinstance(answer, dict) else ()
        if step not in steps:
            return default
        answer = answer[step]
    return answer


def _optional(schema: JsonObject) -> JsonObject:
    relaxed = map_subschemas({key: value for key, value in schema.items() if key not in _RULES_OF_THE_WHOLE}, _optional)
    if "properties" not in relaxed:
        return relaxed
    # A union's tag stays required, since nothing else tells which member an object is.
    members = relaxed["properties"].items()
    tags = [key for key, member in members if isinstance(member, dict) and member.keys() & {"const", "x-tag"}]
    properties = {key: inner if key in tags else or_null(inner) for key, inner in relaxed["properties"].items()}
    # Beside fields, these say which go together, unless they bring fields of their own.
    brings_fields = any(
        "properties" in branch for key in _CHOICES for branch in relaxed.get(key, ()) if isinstance(branch, dict)
    )
    rest = {key: value for key, value in relaxed.items() if key != "not" and (brings_fields or key not in _CHOICES)}
    return rest | {"properties": properties} | ({"required": tags} if tags else {})


def _only(optional: JsonObject, original: JsonObject, root: TypeNode, choices: Sequence[FieldPath]) -> JsonObject:
    properties = {}
    for path in choices:
        key = root.by_key[str(path[0])].key
        properties[key] = (optional if path[1:] else original)["properties"][key]
    document = {key: value for key, value in optional.items() if key != "$defs"}
    document |= {"properties": properties, "required": list(properties)}
    return with_definitions(document, optional.get("$defs", {}))


def _wrong_containers(answer: JsonObject, node: TypeNode, path: FieldPath) -> Iterator[Problem]:
    """Yield a problem for each list or object that is something else, since merging goes into them."""
    for field in node.fields:
        value, wanted = answer.get(field.name), field.union.only
        if value is None or wanted is None or wanted.type not in ("array", "object"):
            continue
        if not isinstance(value, list if wanted.type == "array" else dict):
            yield Problem(f"must be a JSON {wanted.type}", (*path, field.name))
        elif isinstance(value, dict):
            yield from _wrong_containers(value, wanted, (*path, field.name))
