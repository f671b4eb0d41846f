"""What is sent for a schema, on each protocol. The scripted provider refuses what strict mode refuses."""

import json
from decimal import Decimal

import pytest

from extract import Pipeline
from extract.backends.embedded.prompt import system_prompt
from extract.schema.asking.brief import Brief

pytestmark = pytest.mark.usefixtures("api")


def sent_for(project, provider, code, *replies):
    project.schema(code)
    provider.replies(*replies)
    summary = project.run()
    assert (summary["accepted"], summary["requests"], summary["mode"]) == (1, len(replies), "tool")
    return provider.requests[0], project.rows()["a"]


@pytest.mark.quick_cases(1)
def test_a_dict_is_sent_with_free_form_keys(project, provider):
    sizes = {"small": 3, "large": 4}
    seen, row = sent_for(project, provider, "class Order(BaseModel):\n    sizes: dict[str, int]", {"sizes": sizes})
    assert not seen.strict
    assert seen.schema["properties"]["sizes"]["additionalProperties"] == {"type": "integer"}
    assert row["sizes"] == sizes


@pytest.mark.quick_cases(1)
def test_a_dict_is_sent_with_free_form_keys_without_tools_too(project, provider):
    project.schema("class Order(BaseModel):\n    sizes: dict[str, int]")
    provider.modes = {"tool": "refuse"}
    provider.replies({"sizes": {"small": 3}})
    project.run()
    assert not any(seen.strict for seen in provider.requests)
    assert project.column("sizes") == {"a": {"small": 3}}


@pytest.mark.quick_cases(1)
def test_a_decimal_has_no_pattern_and_keeps_its_limits(project, provider):
    code = "class Order(BaseModel):\n    total: Decimal = Field(max_digits=5, decimal_places=2, gt=0)"
    seen, row = sent_for(project, provider, code, {"total": 1.234}, {"total": -1}, {"total": 1.23})
    assert seen.strict
    assert "pattern" not in json.dumps(seen.schema)
    assert row["total"] == Decimal("1.23")


@pytest.mark.quick_cases(1)
def test_a_pattern_with_a_look_around_is_only_enforced_locally(project, provider):
    code = """
        class Order(BaseModel, regex_engine="python-re"):
            code: str = Field(pattern=r"^(?!0)\\d+$", max_length=3)
    """
    seen, row = sent_for(project, provider, code, {"code": "07"}, {"code": "1234"}, {"code": "7"})
    assert seen.strict
    assert seen.schema["properties"]["code"].keys() == {"type", "description"}
    assert row["code"] == "7"


@pytest.mark.quick_cases(1)
def test_tagged_unions_are_strict_and_a_null_becomes_the_default(project, provider):
    code = """
        class Card(BaseModel):
            kind: Literal["card"]
            digits: str = "0000"
        class Cash(BaseModel):
            kind: Literal["cash"]
        class Order(BaseModel):
            pay: list[Annotated[Card | Cash, Field(discriminator="kind")]]
            currency: str = "EUR"
    """
    answer = {"pay": [{"kind": "cash"}, {"kind": "card", "digits": None}], "currency": None}
    seen, row = sent_for(project, provider, code, answer)
    assert seen.strict
    assert len(seen.schema["properties"]["pay"]["items"]["anyOf"]) == 2
    assert (row["pay"], row["currency"]) == ([{"kind": "cash"}, {"kind": "card", "digits": "0000"}], "EUR")


@pytest.mark.quick_cases(1)
def test_an_optional_keeps_its_null(project, provider):
    seen, row = sent_for(project, provider, "class Order(BaseModel):\n    due: date | None", {"due": None})
    assert {"type": "null"} in seen.schema["properties"]["due"]["anyOf"]
    assert row["due"] is None


@pytest.mark.quick_cases(1)
def test_fields_named_like_keywords_reach_the_model(project, provider):
    names = ["title", "default", "type", "properties", "required", "description", "items", "enum", "no_match"]
    code = "class Order(BaseModel):\n" + "".join(f"    {name}: str\n" for name in names)
    answer = {name: name.upper() for name in names}
    seen, row = sent_for(project, provider, code, answer)
    assert seen.strict
    assert list(seen.schema["properties"]) == ["no_match_", *names]
    assert row.items() >= answer.items()


@pytest.mark.quick_cases(1)
def test_a_recursive_model_is_strict_where_the_protocol_allows_it(project, provider, api):
    code = """
        class Part(BaseModel):
            name: str
            spare: "Part | None" = Field(None, description="Its replacement")
            parts: list["Part"] = Field(description="What it is made of")
    """
    leaf = {"name": "spoke", "spare": None, "parts": []}
    answer = {"name": "bike", "spare": leaf, "parts": [{"name": "wheel", "parts": [leaf]}]}
    seen, row = sent_for(project, provider, code, answer)
    assert seen.strict == (api != "messages")
    assert "no_match" not in seen.schema["$defs"]["Part"]["properties"]
    assert (row["name"], row["spare"]) == ("bike", leaf)
    assert [(part["name"], part["parts"]) for part in project.table("orders__parts")] == [("wheel", [leaf])]


@pytest.mark.quick_cases(1)
def test_a_wide_schema_is_strict_only_where_it_can_be(project, provider, api):
    code = "class Order(BaseModel):\n" + "".join(f"    f{index}: int | None = None\n" for index in range(30))
    seen, row = sent_for(project, provider, code, {"f29": 1})
    assert seen.strict == (api != "messages")
    assert row["f29"] == 1


@pytest.mark.quick_cases(1)
def test_the_usual_types_are_all_strict(project, provider):
    code = """
        from pydantic import EmailStr, HttpUrl
        class Size(Enum):
            S = "s"
        class Box(BaseModel):
            size: Size = Field(Size.S, description="How large")
        class Order(BaseModel):
            box: Box = Field(description="Its box")
            spare: Box = Box()
            email: EmailStr | None = None
            site: HttpUrl | None = None
            at: time | None = None
            codes: set[Annotated[int, Field(ge=0)]] = Field(set(), max_length=3)
    """
    seen, row = sent_for(project, provider, code, {"box": {"size": None}, "spare": None, "codes": None})
    assert seen.strict
    assert (row["box__size"], row["spare__size"], row["codes"]) == ("s", "s", [])


def test_the_embedded_model_is_told_an_enums_names(project):
    project.schema("class Size(int, Enum):\n    SMALL = 1\n    LARGE = 2\nclass Order(BaseModel):\n    size: Size")
    assert "- size: (1 = SMALL, 2 = LARGE)" in system_prompt(Brief.load(Pipeline.load(project.file)))
