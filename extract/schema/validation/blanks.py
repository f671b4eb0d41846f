"""What a reviewer's empty cells stand for."""

from typing import Any

from extract.records import JsonObject
from extract.schema.layout import TypeNode, TypeUnion


def blank_of(union: TypeUnion) -> Any:
    """What an empty cell stands for."""
    return [] if not union.nullable and union.only and union.only.type == "array" else None


def with_blanks(answer: JsonObject, root: TypeNode) -> JsonObject:
    """A required field that the model left out is an empty cell, and means what one does."""

    def blank(union: TypeUnion) -> Any:
        return {} if union.only and union.only.fields and not union.nullable else blank_of(union)

    return answer | {each.name: blank(each.union) for each in root.fields if each.required and each.name not in answer}
