"""Answers that pydantic would take for another value, and how choices are put to the model."""

import json
from datetime import UTC, date, datetime, time, timedelta

import pytest

from tests.support.asking import ask


def field(project, annotation, before=""):
    project.schema(f"{before}\nclass Order(BaseModel):\n    value: {annotation}\n")


def document(project, value):
    schema = {"type": "object", "properties": {"value": value}, "required": ["value"]}
    project.configure(schema=project.write("order.json", json.dumps(schema)).name)


def asked_again(project, provider, wrong, right):
    """Returns the re-ask and the value that was stored in the end."""
    provider.replies({"value": wrong}, {"value": right})
    project.run()
    assert len(provider.requests) == 2
    return provider.requests[1].re_ask, project.column("value")["a"]


def taken(project, provider, value):
    provider.replies({"value": value})
    assert project.run()["requests"] == 1
    return project.column("value")["a"]


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("annotation", "wrong", "right", "stored"),
    [
        ("datetime", "20240115", "2024-01-15T00:00:00", datetime(2024, 1, 15, tzinfo=UTC)),
        ("datetime | None", 2024, None, None),
        ("time", 930, "09:30", time(9, 30)),
        ("time", 9.30, "09:30", time(9, 30)),
        ("date", "86400", "2024-01-15", date(2024, 1, 15)),
        ("timedelta", 90, "PT90M", "PT1H30M"),
        ("list[datetime]", ["20240115"], [], []),
        ("Annotated[datetime, BeforeValidator(lambda v: v.strip())] | None", " 20240115", None, None),
    ],
)
def test_digits_are_no_unix_time(project, provider, annotation, wrong, right, stored):
    before = "from datetime import timedelta\nfrom pydantic import BeforeValidator"
    field(project, annotation, before)
    re_ask, value = asked_again(project, provider, wrong, right)
    assert "not bare digits" in re_ask
    assert value == stored


def test_digits_are_no_time_in_a_json_schema(project, provider):
    document(project, {"type": "string", "format": "time"})
    assert asked_again(project, provider, "20240115", "09:30")[1] == time(9, 30)


def test_a_validator_may_read_a_unix_time_itself(project, provider):
    reader = "BeforeValidator(lambda v: datetime.fromtimestamp(v, UTC))"
    field(project, f"Annotated[datetime, {reader}]", "from datetime import UTC\nfrom pydantic import BeforeValidator")
    assert taken(project, provider, 86400) == datetime(1970, 1, 1, tzinfo=UTC) + timedelta(days=1)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("Café", "Caf\x0e9", "U+000E"),
        ("Müller", "M\x0fcller", "U+000F"),
        ("Straße", "Stra\rfe", "U+000D"),
        ("Groß", "Gro\rf", "U+000D"),
        ("£50", "\n350", "U+000A"),
        ("C:\\temp", "C:\temp", "U+0009"),
        ("it\u2019s", "itâ\x80\x99s", "U+0080"),
        ("Café", "Caf\ufffd", "U+FFFD"),
        ("Café", "Caf\\u00e9", "\\u00e9 where the text has é"),
        ("Café", "Caf\\xe9", "where the text has é"),
        ("Café", "Cafu00e9", "where the text has é"),
        ("ok \U0001f600", "ok \\ud83d\\ude00", "where the text has \U0001f600"),
        ("1 Mill Lane\nLeeds", "1 Mill Lane\\nLeeds", "where the text has white space"),
    ],
    ids=ascii,
)
def test_a_mangled_escape_is_asked_again(project, provider, right, wrong, said):
    field(project, "str")
    provider.replies({"value": wrong}, {"value": right})
    (verdict,) = ask(project, f"From {right} today")
    assert (len(provider.requests), verdict.values["value"]) == (2, right)
    assert said in provider.requests[1].re_ask


@pytest.mark.parametrize("wrong", [{"Caf\x0e9": []}, {"names": ["Caf\x0e9"]}], ids=["key", "item"])
def test_a_mangled_escape_inside_a_value_of_a_json_schema_is_asked_again(project, provider, wrong):
    document(project, {"type": "object"})
    assert asked_again(project, provider, wrong, {"Café": []})[1] == {"Café": []}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "value", ["page\x0cbreak", "Two lines:\n1. a\r\n2.\tb", "\\u00e9 is é", "print('\\n')"], ids=ascii
)
def test_layout_and_what_the_text_has_are_no_mangled_escape(project, provider, value):
    field(project, "str")
    project.records({"a": "A page\x0cbreak, and \\u00e9 is é"})
    assert taken(project, provider, value) == value


PRIORITY = "from enum import IntEnum\nclass Priority(IntEnum):\n    LOW = 1\n    URGENT = 3"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("mode", ["tool", "json_schema", "json_object", "text"])
def test_the_model_is_told_an_enums_names(project, provider, mode):
    field(project, "list[Priority] | None", PRIORITY)
    project.configure(model={"mode": mode})
    re_ask, value = asked_again(project, provider, ["URGENT"], [3])
    assert "1 = LOW, 3 = URGENT" in json.dumps(provider.requests[0].body)
    assert "should be 1 (LOW) or 3 (URGENT)" in re_ask
    assert value == [3]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "value",
    [
        {"enum": [1, 3], "x-enum-varnames": ["Low", "Urgent"]},
        {"oneOf": [{"const": 1, "title": "Low"}, {"const": 3, "title": "Urgent"}]},
        {"type": "integer", "oneOf": [{"const": 1, "title": "Low"}, {"const": 3, "title": "Urgent"}]},
    ],
)
def test_the_model_is_told_the_names_of_a_json_schemas_choices(project, provider, value):
    document(project, value)
    re_ask, _ = asked_again(project, provider, 2, 3)
    assert "Urgent" in json.dumps(provider.requests[0].schema)
    assert "should be 1 (Low) or 3 (Urgent)" in re_ask


PAYMENTS = """
class Cash(BaseModel):
    kind: Literal["cash"] = "cash"
    amount: int
class Card(BaseModel):
    kind: Literal["card"] = "card"
    amount: int
    last4: str | None = None
"""
UNIONS = pytest.mark.parametrize("union", ["Annotated[Cash | Card, Field(discriminator='kind')]", "Cash | Card"])


@UNIONS
def test_a_unions_tag_cannot_be_null_in_strict_mode(project, provider, union):
    field(project, union, PAYMENTS)
    answer = {"kind": None, "amount": 5, "last4": "0042"}
    value = taken(project, provider, answer)
    for member in provider.requests[0].schema["$defs"].values():
        assert member["properties"]["kind"].get("type") == "string"
    assert value == answer | {"kind": "card"}


@UNIONS
def test_a_tag_that_the_other_keys_do_not_give_away_is_not_guessed(project, provider, union):
    field(project, union, PAYMENTS)
    re_ask, value = asked_again(project, provider, {"kind": None, "amount": 5}, {"kind": "card", "amount": 5})
    assert "value.kind: should be 'cash' or 'card'" in re_ask
    assert value["kind"] == "card"


INTENTS = ["card_arrival", *(f"another_banking_intent_{number}" for number in range(76))]
MEMBERS = "\n".join(f"class M{n}(BaseModel):\n    kind: Literal[{intent!r}]" for n, intent in enumerate(INTENTS))
UNION = " | ".join(f"M{n}" for n in range(len(INTENTS)))


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "declared",
    [
        f"Literal{INTENTS}",
        f"Enum('Intent', {dict(zip(INTENTS, INTENTS, strict=True))}) | None",
        f"Annotated[{UNION}, Field(discriminator='kind')]",
        UNION,
        {"enum": INTENTS},
    ],
    ids=["literal", "enum", "tagged union", "union", "json schema"],
)
def test_a_wrong_choice_among_many_names_the_nearest(project, provider, declared):
    is_union = UNION in declared
    if isinstance(declared, dict):
        document(project, declared)
    else:
        field(project, declared, MEMBERS * is_union)
    provider.replies({"value": {"kind": "arrival of card"} if is_union else "arrival of card"})
    project.run()
    problems = project.rejects()["a"]["problems"]
    assert "is not one of the 77 choices; the nearest are 'card_arrival', " in problems
    assert len(problems) < 350
