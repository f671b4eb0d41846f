"""A real third-party server. The model is tiny, so these assert on protocol and validity, never on values."""

import json
import os
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support.needs import need

pytestmark = pytest.mark.model

PEOPLE = {"a": "Maria Keller lives in Zurich.", "b": "Tom Baker lives in Leeds.", "c": "Ana Silva lives in Lisbon."}
PERSON = """
class Person(BaseModel):
    name: str = Field(max_length=60)
    city: str = Field(max_length=60)
"""
REFUSES_ITS_FIRST_ANSWER = """
    @model_validator(mode="after")
    def not_at_first(self):
        checked.append(self)
        if len(checked) == 1:
            raise ValueError("check the city")
        return self

checked = []
"""


def point_at(project, variable):
    url = need(os.environ.get(variable), f"a llama.cpp server's URL in {variable}")
    project.configure(model={"base_url": url, "max_output_tokens": 80}, run={"concurrency": 1})
    project.schema(PERSON)
    project.records(PEOPLE)


@pytest.mark.parametrize("server", ["EXTRACT_TEST_LLAMA", "EXTRACT_TEST_LLAMA_WITH_TOOLS"])
def test_valid_rows_on_every_protocol(project, api, server):
    point_at(project, server)
    example = {"text": "Omar Aziz lives in Cairo.", "gold": {"name": "Omar Aziz", "city": "Cairo"}}
    project.configure(examples=project.write("examples.jsonl", json.dumps(example)).name)
    # The first finds the mode, and the second is asked in it.
    project.records({id: PEOPLE[id] for id in "ab"})
    summary = project.run()
    assert summary["accepted"] + summary["rejected"] == 2
    # Without tools, this model often gives the example's city, in an answer that is valid but for that.
    copied = [reject for reject in project.rejects().values() if "is from an example" in reject["problems"]]
    assert summary["accepted"] + len(copied) >= 1
    assert all(row["name"] and row["city"] not in ("", "Cairo") for row in project.rows().values())
    assert (summary["mode"] == "tool") == server.endswith("WITH_TOOLS")


def test_a_re_ask_is_answered_where_the_template_makes_roles_alternate(project):
    point_at(project, "EXTRACT_TEST_LLAMA_WITH_TOOLS")
    url = project.settings["model"]["base_url"]
    twice = json.dumps({"messages": [{"role": "user", "content": "Hello"}] * 2, "max_tokens": 1}).encode()
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(f"{url}/chat/completions", twice, {"content-type": "application/json"}))
    assert b"must alternate" in refusal.value.read()

    project.schema(PERSON + REFUSES_ITS_FIRST_ANSWER)
    project.records({"a": PEOPLE["a"]})
    assert project.run()["accepted"] == 1
    attempts = project.sql("SELECT kind, asked FROM extract_attempts ORDER BY id")
    assert [attempt["kind"] for attempt in attempts] == ["reply", "reply"]
    assert "check the city" in attempts[1]["asked"]


def test_a_record_past_the_context_is_too_long(project, api):
    point_at(project, "EXTRACT_TEST_LLAMA")
    project.configure(model={"split": "off"})
    project.records({"long": "one two three " * 3000})
    project.run()
    assert project.rejects()["long"]["reason"] == "too_long"


def test_look_ups_stop_the_run_where_tools_are_dropped_in_silence(project):
    point_at(project, "EXTRACT_TEST_LLAMA")
    project.schema(PERSON + "\n@lookup\ndef find_city(name: str) -> str:\n    return 'Oslo'\n")
    summary = project.run(exit_code=1)
    assert summary["pending"] == 3
    assert "need a model with tools" in summary["message"]


def test_parts_and_the_choice_between_their_values_give_a_valid_row(project):
    point_at(project, "EXTRACT_TEST_LLAMA")
    project.configure(model={"mode": "json_schema", "split": 40})
    project.records({"a": "\n\n".join(PEOPLE.values())})
    assert project.run()["accepted"] == 1
    assert all(words in project.cli("show", project.file, "a").stdout for words in ("Part 3:", "to choose"))
