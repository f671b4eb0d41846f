"""Replies that look whole and are not, and replies that no provider should send."""

import gzip
import json

import pytest

from tests.support.asking import ask
from tests.support.project import ORDER, orders
from tests.support.provider import order_in
from tests.support.wire import Http, Says, render

GOOD = {"vendor": "Acme", "qty": 2}
WRONG = '{"vendor": "Wrong", "qty": 1}'


def call(arguments, **keys):
    return Says(calls=[("Order", arguments)], **keys)


@pytest.mark.parametrize("mode", ["tool", "json_schema", "text"])
def test_a_re_ask_keeps_the_roles_alternating(project, provider, api, mode):
    project.configure(model={"mode": mode})
    provider.replies(GOOD | {"qty": "many"}, GOOD | {"qty": "lots"}, GOOD)
    (verdict,) = ask(project, "2 from Acme")
    assert (verdict.values["qty"], len(provider.requests), provider.broken_rules) == (2, 3, [])


@pytest.mark.quick_cases(1)
def test_a_re_ask_after_look_ups_keeps_the_roles_alternating(project, provider, api):
    project.schema(ORDER + "\n@lookup\ndef find(name: str) -> str:\n    return name\n")
    provider.script = lambda seen: (
        GOOD if seen.nth > 5 else Says(calls=[("find", {"name": str(seen.nth)})]) if seen.nth < 5 else {"qty": "x"}
    )
    assert (project.run()["accepted"], provider.broken_rules) == (1, [])


def stopped(seen, place, reason):
    body = render(seen, call(WRONG))
    choice = body["choices"][0]
    choice |= {"provider_specific_fields": {"native_finish_reason": reason}} if place == "LiteLLM" else {place: reason}
    return Http(200, body)


@pytest.mark.parametrize("place", ["finish_reason", "native_finish_reason", "LiteLLM"])
@pytest.mark.parametrize(
    ("stop", "reason"),
    [
        ("schema_enforcement_failed", "invalid"),
        ("MALFORMED_FUNCTION_CALL", "invalid"),
        ("model_context_window_exceeded", "truncated"),
        ("refusal", "refused"),
        ("RECITATION", "refused"),
    ],
)
def test_a_bad_stop_that_a_gateway_passes_on_is_no_answer(project, provider, place, stop, reason):
    provider.script = lambda seen: stopped(seen, place, stop)
    assert ask(project, "2 from Acme")[0].reason == reason


def test_a_reply_with_a_bad_stop_is_stored_as_a_reject(project, provider):
    provider.script = lambda seen: stopped(seen, "native_finish_reason", "RECITATION")
    project.run()
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "refused")


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("added", "finish", "rows"),
    [
        ({"citations": None, "thinking_blocks": None}, "stop", 0),
        ({"citations": None, "thinking_blocks": None}, "tool_calls", 1),
        ({"refusal": None}, "stop", 1),
    ],
    ids=["Claude with a reason that was dropped", "Claude with a whole call", "OpenAI with a forced call"],
)
def test_a_call_as_litellm_passes_it_on(project, provider, added, finish, rows):
    def answer(seen):
        reply = stopped(seen, "finish_reason", finish)
        reply.body["choices"][0]["message"]["provider_specific_fields"] = added
        return reply

    provider.script = answer
    assert project.run()["accepted"] == rows


def edited(old, new):
    return lambda seen: Http(200, json.dumps(render(seen, call(GOOD, prompt_tokens=777))).replace(old, new))


def unpacks_to(size):
    def send(handler):
        body = gzip.compress(b" " * size, 1)
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(body))
        handler.wfile.write(body)

    return lambda seen: send


ODD = {
    "a count past 64 bits": edited("777", str(2**64 - 1)),
    "a count past all bounds": edited("777", "1e99999999999999999999"),
    "a negative count": edited("777", "-5"),
    "a name that is a list": edited('"Order"', '["Order"]'),
    "an id that is an object": edited('id": "call', 'id": {}, "was": "call'),
    "a number past all bounds": edited(": 2}", ": 1e99999999999999999999}"),
    "such a number encoded twice": lambda seen: GOOD | {"tags": "[1e99999999999999999999]"},
    "deep nesting encoded twice": lambda seen: GOOD | {"tags": "[" * 700 + "]" * 700},
    "half a surrogate pair": edited("Acme", "\\ud83d"),
    "a long error code": lambda seen: Http(200, '{"error": {"code": ' + "9" * 5000 + "}}"),
    "a long error code as text": lambda seen: Http(400, {"error": {"code": "9" * 5000, "message": "\ud83d\x00"}}),
    "deep nesting": lambda seen: Http(200, "[" * 900 + "]" * 900),
}


@pytest.mark.quick_cases(6)
@pytest.mark.parametrize("case", ODD)
def test_an_odd_reply_costs_at_most_its_record(project, provider, api, case):
    provider.script = lambda seen: ODD[case](seen) if seen.record == "2 from Acme" else order_in(seen)
    project.records(orders(4))
    summary = project.run(exit_code=None)
    assert project.column("qty").items() >= {"r0001": 1, "r0003": 3, "r0004": 4}.items()
    assert (summary["mode"], summary["input_tokens"] < 100_000) == ("tool", True)


@pytest.mark.exhaustive
def test_a_reply_that_unpacks_past_the_limit_fails_its_record_alone(project, provider):
    provider.script = lambda seen: unpacks_to(30_000_000)(seen) if seen.record == "2 from Acme" else order_in(seen)
    project.records(orders(4))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"]) == (3, 1)
    assert "over 10,000,000 bytes" in summary["message"]


@pytest.mark.parametrize(
    "text",
    [
        f"Let me see.\n<think>maybe {WRONG}",
        f"Let me see.\n[THINK]maybe {WRONG}",
        f"<thinking>maybe {WRONG}</thinking> I cannot tell.",
        f"<|channel|>analysis<|message|>maybe {WRONG}",
        f"<think>a</think> Hm. <think>maybe {WRONG}",
        f"<think>I will not write </reasoning> but {WRONG}",
        f"<|begin_of_thought|>maybe {WRONG}",
        f"<seed:think>maybe {WRONG}",
        f"\u25c1think\u25b7maybe {WRONG}",
        f"analysisWe could say {WRONG}",
        f"```thinking\nmaybe {WRONG}",
    ],
)
@pytest.mark.parametrize("mode", ["tool", "text"])
def test_reasoning_is_no_answer(project, provider, mode, text):
    project.configure(model={"mode": mode})
    provider.replies(call(text) if mode == "tool" else Says(text), GOOD)
    assert ask(project, "2 from Acme")[0].values["vendor"] == "Acme"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("around", [f"<think>maybe {WRONG}</think>%s", f"[THINK]{WRONG}[/THINK]%s", "```json\n%s\n```"])
def test_reasoning_and_fences_are_removed_from_a_calls_arguments(project, provider, around):
    provider.replies(call(around % json.dumps(GOOD)))
    assert (project.run()["requests"], project.column("vendor")) == (1, {"a": "Acme"})


@pytest.mark.parametrize("around", ["Analysis of the order: %s", "%s I used no <think> block.", "[Reason given] %s"])
def test_an_answer_beside_a_mention_of_reasoning_is_taken(project, provider, around):
    project.configure(model={"mode": "text"})
    provider.replies(Says(around % json.dumps(GOOD)))
    (verdict,) = ask(project, "2 from Acme")
    assert (len(provider.requests), verdict.values["vendor"]) == (1, "Acme")


ECHOED = {
    "the record": lambda seen: seen.user_texts[0],
    "the record without its tags": lambda seen: seen.record,
    "the instructions": lambda seen: seen.system[seen.system.index("Never give") :].partition("\n")[0],
    "an example": lambda seen: seen.system[seen.system.index("<example>") :],
    "an example's answer": lambda seen: seen.system.rpartition("Its answer:")[2],
}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", ECHOED)
def test_an_echo_of_what_was_sent_is_no_answer(project, provider, case):
    example = {"text": "Birch would like 9 of them.", "gold": {"vendor": "Birch", "qty": 9}}
    project.configure(
        model={"mode": "text"},
        instructions=f"Never give a draft such as {WRONG} for an answer.",
        examples=project.write("examples.jsonl", json.dumps(example)).name,
    )
    project.records({"a": f"2 from Acme. The old system had {WRONG} for it."})
    provider.script = lambda seen: GOOD if seen.nth else Says(ECHOED[case](seen))
    project.run()
    assert project.column("vendor") == {"a": "Acme"}


def test_a_record_that_is_json_can_be_its_own_answer(project, provider):
    project.configure(model={"mode": "text"})
    project.records({"a": json.dumps(GOOD)})
    provider.replies(Says(json.dumps(GOOD)))
    assert (project.run()["requests"], project.column("vendor")) == (1, {"a": "Acme"})


def test_a_label_that_an_example_has_too_is_no_echo(project, provider):
    project.schema("class Order(BaseModel):\n    topic: str\n")
    example = {"text": "A question on billing.", "gold": {"topic": "billing"}}
    project.configure(examples=project.write("examples.jsonl", json.dumps(example)).name)
    project.records({"a": "I was charged twice."})
    provider.replies({"topic": "billing"})
    assert (project.run()["requests"], project.column("topic")) == (1, {"a": "billing"})
