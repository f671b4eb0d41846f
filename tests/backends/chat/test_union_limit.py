"""Schemas with more unions than Anthropic's strict mode takes."""

import json

import pytest

from tests.support.provider import order_in
from tests.support.wire import Says, error

SIZE = "class Size(str, Enum):\n    small = 'small'\n    large = 'large'\n"


def order_with(count, field):
    return "class Order(BaseModel):\n    qty: int\n" + "".join(f"    f{number}: {field}\n" for number in range(count))


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("count", "is_strict"), [(16, True), (17, False)])
@pytest.mark.parametrize("field", ["Size = Field(description='Its size')", "Size = Size.small"])
def test_enums_that_are_sent_as_unions_count_towards_the_limit(project, provider, count, is_strict, field):
    project.configure(model={"api": "messages"})
    project.schema(SIZE + order_with(count, field))
    provider.replies({"qty": 2} | {f"f{number}": "small" for number in range(count)})
    assert project.run()["accepted"] == 1
    assert [seen.strict for seen in provider.requests] == [is_strict]


def test_a_model_that_refuses_forcing_is_offered_the_tool_when_the_schema_cannot_be_strict(project, provider):
    project.configure(model={"api": "messages"})
    project.schema(order_with(17, "str | None = None"))
    provider.modes = {"tool": "refuse"}
    provider.replies({"qty": 2})
    summary = project.run()
    assert (summary["accepted"], summary["mode"], provider.requests[-1].choice) == (1, "tool", "auto")


def test_the_tool_is_offered_when_only_the_provider_finds_the_schema_too_complex(project, provider):
    project.configure(model={"api": "messages"})
    provider.modes = {"tool": "refuse"}
    provider.script = lambda seen: (
        error(400, "Schema is too complex for compilation") if seen.strict else order_in(seen)
    )
    assert (project.run()["accepted"], provider.requests[-1].mode) == (1, "tool")


def test_a_model_that_ignores_the_offered_tool_is_asked_for_text(project, provider):
    project.configure(model={"api": "messages"})
    project.schema(order_with(17, "str | None = None"))
    provider.modes = {"tool": "refuse"}
    provider.script = lambda seen: Says("It is an order." if seen.tools else json.dumps({"qty": 2}))
    assert (project.run()["accepted"], provider.requests[-1].mode) == (1, "text")
