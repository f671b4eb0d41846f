"""Which schemas need the time limit: all but those that only pydantic's own code validates."""

import re
from datetime import date
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, computed_field, create_model

from extract import Verbatim
from extract.schema.core_schemas import may_run_python


class Colour(Enum):
    RED = "red"


class Guessing(Enum):
    RED = "red"

    @classmethod
    def _missing_(cls, value):
        return cls.RED


class Plain(BaseModel):
    name: Annotated[str | None, Verbatim] = Field(None, pattern="^(a+)+$")
    days: list[date] = Field(default_factory=list)


class Computed(BaseModel):
    @computed_field
    def size(self) -> int:
        return 1


class Started(BaseModel):
    def model_post_init(self, _):
        pass


class OwnDump(BaseModel):
    def model_dump(self, **options):
        return {}


class Backtracking(BaseModel):
    model_config = ConfigDict(regex_engine="python-re")
    name: str = Field(pattern="^(a+)+$")


@pytest.mark.parametrize("annotation", [int, Colour, Literal["a"], Plain, list[Plain] | None])
def test_plain_types_need_no_time_limit(annotation):
    assert not may_run_python(create_model("Root", value=(annotation, ...)))


@pytest.mark.parametrize(
    "annotation",
    [
        *(Guessing, Computed, Started, OwnDump, Backtracking),
        Annotated[int, AfterValidator(abs)],
        Annotated[int, PlainSerializer(str)],
        Annotated[int, Field(default_factory=lambda: 1)],
        Annotated[str, Field(pattern=re.compile("^(a+)+$"))],
    ],
)
def test_any_code_of_the_users_needs_the_time_limit(annotation):
    assert may_run_python(create_model("Root", value=annotation))
