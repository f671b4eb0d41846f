"""JSON Schema from pydantic, with the marks that `type_graph` reads."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from extract.records import JsonObject
from extract.schema.type_graph import map_subschemas, subschemas, target_of

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = frozenset({"skipped-choice", "non-serializable-default"})  # type: ignore[assignment]

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def decimal_schema(self, schema: Any) -> JsonObject:
        # A plain number: pydantic's own form is a union, at times with a pattern that providers refuse.
        bounds = {keyword: float(schema[key]) for key, keyword in _BOUNDS.items() if schema.get(key) is not None}
        digits = {key: schema[key] for key in ("max_digits", "decimal_places", "multiple_of") if key in schema}
        return {"type": "number", **bounds, "x-decimal": {key: str(value) for key, value in digits.items()}}


def input_schema(model: type[BaseModel]) -> JsonObject:
    """What the model has to answer: keyed by alias, with `x-name` where the field's name differs."""
    document = _generated(model, "validation", by_alias=True)
    named = _generated(model, "validation", by_alias=False)
    for aliased, plain in zip(subschemas(document), subschemas(named), strict=True):
        for (key, member), name in zip(aliased.get("properties", {}).items(), plain.get("properties", {}), strict=True):
            if key != name:
                member["x-name"] = name
    return document


def output_schema(model: type[BaseModel]) -> JsonObject:
    """What validation gives, computed fields included."""
    return _generated(model, "serialization", by_alias=False)


def _generated(model: type[BaseModel], mode: JsonSchemaMode, *, by_alias: bool) -> JsonObject:
    document = model.model_json_schema(by_alias=by_alias, mode=mode, schema_generator=_Generator)
    if (root := document.get("$ref")) is None:
        return document

    # A recursive model's root is only a reference, and providers want an object there.
    def rerooted(schema: JsonObject) -> JsonObject:
        return map_subschemas({**schema, "$ref": "#"} if schema.get("$ref") == root else schema, rerooted)

    target = target_of(root, document)
    others = {name: each for name, each in document["$defs"].items() if each is not target}
    return rerooted({**target, "$defs": others} if others else target)
