"""What a model may say about a new schema. This file is itself the schema of that answer."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

Scalar = Literal["text", "integer", "float", "decimal", "boolean", "date", "datetime", "time", "email", "url", "choice"]
_TYPES = "Use decimal for money, text for codes and phone numbers, and choice for a short fixed list of values."


class _Described(BaseModel):
    name: str = Field(min_length=1, max_length=100, description="In snake_case")
    description: str = Field(max_length=1000, description="What the value is, for the model that will extract it")
    type: str
    choices: list[str] = Field(default=[], max_length=200, description="The allowed values of a choice; else empty")
    many: bool = Field(default=False, description="true for a list of such values")
    optional: bool = Field(default=True, description="false only if every record states it")
    verbatim: bool = Field(default=False, description="true for text that is copied word for word, such as a name")

    @model_validator(mode="after")
    def _has_its_choices(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError("a choice needs its `choices`")
        return self


class Member(_Described):
    type: Scalar = Field(description=_TYPES)


class TopField(_Described):
    type: Literal[Scalar, "group"] = Field(
        description=f"{_TYPES} A group has fields of its own, such as an address or, with `many`, line items."
    )
    fields: list[Member] = Field(default=[], max_length=30, description="The fields of a group; else empty")

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        if (self.type == "group") != bool(self.fields):
            raise ValueError("a group needs its `fields`, and no other type has any")
        return self


class Draft(BaseModel):
    """The fields to extract from a kind of document. The record describes them, in words or as code."""

    description: str = Field(max_length=1000, description="One sentence that says what one such document is")
    fields: list[TopField] = Field(min_length=1, max_length=200)
