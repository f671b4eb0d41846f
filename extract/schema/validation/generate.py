"""JSON Schema from pydantic, with the marks that `type_graph` reads."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

from pydantic import BaseModel, PydanticInvalidForJsonSchema, Secret, SecretBytes, SecretStr, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticOmit

from extract.records import JsonObject
from extract.schema.core_schemas import core_schema_of, has_own_serializer, nodes_in, without_own_serializers
from extract.schema.layout import HIDDEN, inner_schemas, repointed, subschemas, target_of

# In the output schema, marks what passes through a serializer of the user's.
SERIALIZED = "x-serialized"
_SECRET = "x-secret"
_FIELDS = ("model-field", "dataclass-field", "typed-dict-field", "computed-field")
_SHOW_AS_ASTERISKS = [
    node["serialization"]["function"]
    for secret in (Secret[str], SecretStr)
    for node in nodes_in(dict(TypeAdapter(secret).core_schema))
    if "serialization" in node
]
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

    def enum_schema(self, schema: Any) -> JsonObject:
        return super().enum_schema(schema) | _names_of(schema["members"])

    def literal_schema(self, schema: Any) -> JsonObject:
        return super().literal_schema(schema) | _names_of(schema["expected"])


class _OutputGenerator(_Generator):
    """Generates the stored values' schema, which also has the hidden fields, and marks secrets."""

    _is_in_a_hidden_field = False

    def generate_inner(self, schema: Any) -> JsonObject:
        try:
            generated = super().generate_inner(schema)
        except PydanticOmit:
            if schema["type"] in _FIELDS and not self._is_in_a_hidden_field:
                return self._hidden_field(schema)
            if not self._is_in_a_hidden_field:
                raise
            # What hides a type is a function in its metadata.
            generated = super().generate_inner({**schema, "metadata": {}})
        if schema.get("serialization", {}).get("function") in _SHOW_AS_ASTERISKS or _makes_a_secret(schema):
            return generated | {_SECRET: True}
        return generated | {SERIALIZED: True} if has_own_serializer(schema) else generated

    def _hidden_field(self, schema: Any) -> JsonObject:
        """Generate a hidden field. One that holds a secret, or an object with no JSON form, gets no column."""
        self._is_in_a_hidden_field = True
        try:
            generated = self.generate_inner(schema)
        except PydanticInvalidForJsonSchema:
            raise PydanticOmit from None
        finally:
            self._is_in_a_hidden_field = False
        if self._reaches_a_secret(generated):
            raise PydanticOmit
        return generated | {HIDDEN: True}

    def model_schema(self, schema: Any) -> JsonObject:
        generated = super().model_schema(schema)
        # Such a function is the other way to hide a field.
        if callable(schema["cls"].model_config.get("json_schema_extra")) and "properties" in generated:
            for name, member in self.generate_inner(schema["schema"]).get("properties", {}).items():
                if not self._reaches_a_secret(member):
                    generated["properties"].setdefault(name, member | {HIDDEN: True})
        return generated

    def _reaches_a_secret(self, schema: JsonObject) -> bool:
        reached, seen = [schema], set[str]()
        for member in reached:
            references = {inner["$ref"] for inner in subschemas(member) if "$ref" in inner} - seen
            reached += filter(None, map(self.get_schema_from_definitions, references))
            seen |= references
        return any(map(has_secret, reached))


def _makes_a_secret(schema: Any) -> bool:
    """Whether this node is a validator such as `AfterValidator(SecretStr)`, with no serializer of its own."""
    is_last = schema["type"] in ("function-after", "function-plain") and not has_own_serializer(schema)
    return is_last and schema["function"]["function"] in (Secret, SecretStr, SecretBytes)


def has_secret(schema: JsonObject) -> bool:
    """Whether an output schema has a value that would be stored as asterisks."""

    def is_hidden(member: JsonObject) -> bool:
        # A field's own serializer may reveal the secret.
        is_revealed = SERIALIZED in member and "properties" not in member
        return not is_revealed and (_SECRET in member or any(map(is_hidden, inner_schemas(member))))

    return is_hidden(schema) or any(member.get("format") == "password" for member in subschemas(schema))


def _names_of(choices: Sequence[Any]) -> JsonObject:
    """Return an enum's names, where its values do not already say them."""

    def letters(word: Any) -> str:
        return re.sub(r"[\W_]", "", str(word).casefold())

    names = [
        choice.name if isinstance(choice, Enum) and letters(choice.name) != letters(choice.value) else ""
        for choice in choices
    ]
    return {"x-enum-varnames": names} if any(names) else {}


def input_schema(model: type[BaseModel]) -> JsonObject:
    """Return what the model has to answer: keyed by alias, with `x-name` where the field's name differs."""
    document, named = (
        _with_object_root(model.model_json_schema(by_alias=by_alias, schema_generator=_Generator))
        for by_alias in (True, False)
    )
    for aliased, plain in zip(subschemas(document), subschemas(named), strict=True):
        for (key, member), name in zip(aliased.get("properties", {}).items(), plain.get("properties", {}), strict=True):
            if key != name:
                member["x-name"] = name
    return document


def output_schema(model: type[BaseModel]) -> JsonObject:
    """Return what validation gives, computed and hidden fields included."""
    document = model.model_json_schema(by_alias=False, mode="serialization", schema_generator=_OutputGenerator)
    if (document := _with_object_root(document)).get("properties"):
        return document
    # The model's own serializer names no fields, as with `-> dict[str, Any]`, so the validated ones are the columns.
    plain: Any = without_own_serializers(core_schema_of(model))
    return _with_object_root(_OutputGenerator(by_alias=False).generate(plain, "serialization")) | {SERIALIZED: True}


def _with_object_root(document: JsonObject) -> JsonObject:
    if (root := document.get("$ref")) is None:
        return document
    # A recursive model's root is only a reference, and providers want an object there.
    target = target_of(root, document)
    others = {name: inner for name, inner in document["$defs"].items() if inner is not target}
    return repointed({**target, "$defs": others} if others else target, root, "#")
