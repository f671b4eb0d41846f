"""Replies with more than one answer: repeats, pieces of a list, and texts that hold several."""

import json

import pytest

from tests.support.batch_api import batch_provider
from tests.support.wire import Says

provider = pytest.fixture(batch_provider)
INVOICE = "class Invoice(BaseModel):\n    number: str\n    total: int | None = None\n    lines: list[str] = []"
ONLY_A_LIST = "class Invoice(BaseModel):\n    lines: list[str]"
FIRST, SECOND = {"number": "A-1", "total": 10}, {"number": "A-2", "total": 20}
TEXT = "Invoice A-1, total 10 / Invoice A-2, total 20"


@pytest.fixture(autouse=True)
def _two_invoices_in_one_record(project):
    project.schema(INVOICE)
    project.records({"a": TEXT})


def calls(*answers):
    return Says(calls=[("Invoice", answer) for answer in answers])


def lines(project):
    return project.rows()["a"]["lines"]


def assert_is_several(project):
    assert "a" not in project.rows()
    reject = project.rejects()["a"]
    assert reject["reason"] == "several"
    assert "a list field, so that one row can hold many" in reject["problems"]


@pytest.mark.quick_cases(1)
def test_two_calls_are_rejected_as_several_and_the_model_is_not_asked_to_choose(project, provider, api):
    provider.replies(calls(FIRST, SECOND), FIRST)
    assert project.run()["requests"] == 1
    assert_is_several(project)
    assert json.loads(project.rejects()["a"]["answer"]) == FIRST
    assert '(number: "A-1", "A-2")' in project.cli("show", project.file, "a").stdout


@pytest.mark.quick_cases(1)
def test_a_model_that_obeys_the_request_can_give_several(project, provider, api):
    def obedient(seen):
        choice = seen.body.get("tool_choice")
        is_held_to_one = seen.body.get("parallel_tool_calls") is False or "disable_parallel_tool_use" in choice
        return calls(FIRST) if is_held_to_one or "once for each" not in seen.system else calls(FIRST, SECOND)

    provider.script = obedient
    project.run()
    assert_is_several(project)


SEVERAL = {
    "an array": ("json_schema", json.dumps([FIRST, SECOND])),
    "two objects": ("text", f"First {json.dumps(FIRST)} and then {json.dumps(SECOND)}"),
    "an array under a key": ("json_object", json.dumps({"no_match": False, "invoices": [FIRST, SECOND]})),
    "objects under numbered keys": ("json_object", json.dumps({"invoice_1": FIRST, "invoice_2": SECOND})),
    "two objects in one call": ("tool", json.dumps(FIRST) + json.dumps(SECOND)),
    "calls written out": ("text", json.dumps([{"name": "Invoice", "arguments": one} for one in (FIRST, SECOND)])),
    "one of them invalid": ("text", json.dumps([FIRST, SECOND | {"total": "twenty"}])),
    "hundreds": ("text", "\n".join(json.dumps({"number": f"A-{number}"}) for number in range(300))),
}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", SEVERAL)
def test_different_answers_in_any_form_are_several(project, provider, case):
    mode, written = SEVERAL[case]
    project.configure(model={"mode": mode})
    provider.replies(calls(written) if mode == "tool" else Says(written), FIRST)
    project.run()
    assert_is_several(project)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "second",
    [{"no_match": False, "total": 10.0, "number": "a-1", "lines": None}, {"no_match": True}, {}],
    ids=["spelled otherwise", "no match", "empty"],
)
def test_a_second_answer_that_adds_nothing_leaves_one_row(project, provider, second):
    provider.replies(calls(FIRST, second))
    assert (project.run()["requests"], project.column("number")) == (1, {"a": "A-1"})


def test_a_second_call_that_the_server_left_in_the_text_counts(project, provider):
    left = json.dumps({"name": "Invoice", "arguments": SECOND})
    provider.replies(Says(f"<tool_call>{left}</tool_call>", calls=[("Invoice", FIRST)]))
    project.run()
    assert_is_several(project)


def test_several_is_not_passed_to_a_fallback_that_would_give_one(project, provider):
    project.configure(fallback=[{"name": "other", "base_url": provider.url}])
    provider.replies(calls(FIRST, SECOND), FIRST)
    assert project.run()["requests"] == 1
    assert_is_several(project)


def test_two_calls_in_a_batch_are_several(project, provider):
    project.configure(model={"mode": "tool"})
    provider.replies(calls(FIRST, SECOND), FIRST)
    project.run("--batch")
    provider.finish()
    project.run("--batch")
    assert_is_several(project)


def test_two_answers_under_one_key_of_a_shared_request_are_several_and_a_repeat_is_one(project, provider):
    def script(seen):
        answers = {TEXT: [FIRST, SECOND], "Invoice B-1": [{"number": "B-1"}] * 2}
        entries = [{"key": key, "answer": one} for key, text in seen.shared.items() for one in answers[text]]
        return {"records": entries} if seen.shared else answers[seen.record][0]

    provider.script = script
    project.configure(model={"records_per_request": 2})
    project.records({"a": TEXT, "b": "Invoice B-1"})
    assert (project.run()["requests"], project.column("number")) == (1, {"b": "B-1"})
    assert_is_several(project)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("text", "pieces", "requests"),
    [
        ("nuts, bolts, pins", [["nuts", "bolts"], ["pins"]], 1),
        ("nuts, bolts, bolts, pins", [["nuts", "bolts"], ["bolts", "pins"]], 1),
        ("nuts, bolts, pins", [["nuts", "bolts"], ["nuts", "bolts", "pins"]], 2),
    ],
    ids=["apart", "an item that the text has twice", "a restatement"],
)
def test_a_list_that_comes_in_two_calls_is_stored_whole(project, provider, text, pieces, requests):
    project.schema(ONLY_A_LIST)
    project.records({"a": text})
    provider.replies(calls(*({"lines": piece} for piece in pieces)), {"lines": text.split(", ")})
    assert (project.run()["requests"], lines(project)) == (requests, text.split(", "))


def test_a_part_whose_items_come_in_two_calls_loses_none(project, provider):
    def in_two_calls(seen):
        items = [line for line in seen.record.splitlines() if line.startswith("item")]
        head = {"number": "A-1" if "A-1" in seen.record else None, "lines": items[:3]}
        return head if seen.re_ask else calls(head, {"lines": items[3:]})

    items = [f"item {number} of the order" for number in range(100, 220)]
    provider.script = in_two_calls
    project.configure(model={"split": 1500})
    project.records({"a": "\n".join(["Invoice A-1", *items])})
    project.run()
    assert (project.column("number"), lines(project)) == ({"a": "A-1"}, items)
