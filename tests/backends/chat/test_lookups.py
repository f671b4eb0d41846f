import json
import re

import pytest

from extract.backends.chat.conversation import MAX_ROUNDS
from tests.support.project import ORDER, orders
from tests.support.provider import PROSE, order_in
from tests.support.wire import Http, Says, error

LOOKUPS = '''
import asyncio, pathlib, time as clock

def note(line):
    with open(pathlib.Path(__file__).with_name("calls.log"), "a") as log:
        print(line, file=log)

@lookup
def stock(qty: int, json: bool = False) -> dict:
    """How many are in stock."""
    note(f"stock {qty}")
    return {"left": qty * 10}

@lookup(concurrency=2)
async def crowd(qty: int) -> int:
    note("in")
    await asyncio.sleep(0.2)
    note("out")
    return qty

@lookup(timeout=0.05, retries=0)
def hang() -> None:
    clock.sleep(30)

@lookup(retries=2)
def crash() -> None:
    note("crash")
    raise KeyError("no such thing")

@lookup
def flood() -> str:
    return "x" * 100_000
'''


@pytest.fixture(autouse=True)
def _with_lookups(project):
    project.schema(ORDER + LOOKUPS)


def log_of(project):
    return (project.folder / "calls.log").read_text().splitlines()


def look_up_then_answer(provider, *calls):
    provider.script = lambda seen: order_in(seen) if seen.results else Says(calls=list(calls))


@pytest.mark.quick_cases(1)
def test_each_record_gets_its_own_result_beside_a_malformed_call(project, provider, api):
    def script(seen):
        order = order_in(seen)
        if not seen.results:
            return Says(calls=[("stock", {"qty": order["qty"]}), ("stock", '{"qty": ')], reasoning="let me see")
        good, bad = seen.results.values()
        assert (bad["ok"], bad["error_code"], '{"qty":' in bad["message"]) == (False, "invalid_json", True)
        assert list(seen.calls.values())[1] in ("{}", {})
        assert "let me see" in json.dumps(seen.turns)
        return order | {"note": str(good["result"]["left"])}

    provider.script = script
    project.records(orders(30))
    assert project.run()["requests"] == 60
    assert project.column("note") == {f"r{number:04d}": str(number * 10) for number in range(1, 31)}
    story = project.cli("show", project.file, "r0007").stdout
    assert re.search(r'Look-up stock \{"qty": 7\}.*\n.*"left": 70', story)
    assert "invalid_json" in story


def test_a_tool_is_described_by_its_signature_and_docstring(project, provider):
    project.run()
    tool = provider.requests[0].tools[1]
    assert (tool["name"], tool["description"]) == ("stock", "How many are in stock.")
    assert (list(tool["parameters"]["properties"]), tool["parameters"]["required"]) == (["qty", "json"], ["qty"])


def test_every_fault_of_a_look_up_goes_back_to_the_model(project, provider):
    faults = {
        "invalid_arguments": ("stock", {"qty": "many"}),
        "unknown_tool": ("teleport", {}),
        "exception": ("crash", ""),
        "timeout": ("hang", {}),
        "result_too_large": ("flood", {}),
        "answer_too_early": ("Order", {"vendor": "Guess", "qty": 0}),
    }
    look_up_then_answer(provider, *faults.values())
    project.run()
    results = list(provider.requests[1].results.values())
    assert [result["error_code"] for result in results] == list(faults)
    assert all(result.keys() == {"ok", "error_code", "message"} for result in results)
    assert log_of(project) == ["crash"] * 3
    assert project.column("vendor") == {"a": "Acme"}


@pytest.mark.quick_cases(1)
def test_a_repeated_call_runs_once_and_the_last_round_forces_the_answer(project, provider, api):
    asking = Says(calls=[("stock", {"qty": 1, "json": True}), ("stock", {"json": True, "qty": 1})])
    provider.script = lambda seen: order_in(seen) if seen.choice == "named" else asking
    assert project.run()["accepted"] == 1
    assert [seen.choice for seen in provider.requests] == ["required"] * MAX_ROUNDS + ["named"]
    assert log_of(project) == ["stock 1"]


def test_a_look_up_keeps_its_concurrency_limit(project, provider):
    look_up_then_answer(provider, *(("crowd", {"qty": number}) for number in range(5)))
    project.run()
    log = log_of(project)
    assert max(log[:end].count("in") - log[:end].count("out") for end in range(len(log))) == 2


@pytest.mark.quick_cases(1)
def test_a_model_that_cannot_be_forced_still_looks_up_and_answers(project, provider, api):
    provider.modes = {"tool": "refuse"}
    provider.script = lambda seen: Says(calls=[("stock", {"qty": 4})]) if seen.tools else order_in(seen)
    assert project.run()["accepted"] == 1
    last = provider.requests[-1]
    assert (last.mode, '"left": 40' in last.re_ask) == ("json_schema", True)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "reply", [error(400, "gemma does not support tools"), Says('{"vendor": "Acme", "qty": 2}'), Says(PROSE)]
)
def test_a_model_with_no_tools_stops_the_run(project, provider, reply):
    provider.replies(reply)
    project.records(orders(20))
    summary = project.run(exit_code=1)
    assert (summary["pending"], "need a model with tools" in summary["message"]) == (20, True)
    assert summary["requests"] <= 3


def test_a_signature_is_replayed_and_reasoning_is_dropped_where_it_is_refused(project, provider):
    made = {"id": "", "function": {"name": "stock", "arguments": '{"qty": 1}'}, "extra_content": {"signature": "s1"}}
    asking = Http(200, {"choices": [{"message": {"reasoning_content": "hm", "tool_calls": [made, made]}}]})
    refusal = Http(422, {"detail": [{"type": "extra_forbidden", "loc": ["messages", 2, "reasoning_content"]}]})
    provider.script = lambda seen: (
        asking if not seen.results else refusal if "reasoning_content" in seen.turns[2] else order_in(seen)
    )
    assert project.run()["accepted"] == 1
    last = provider.requests[-1]
    assert [call["extra_content"] for call in last.turns[2]["tool_calls"]] == [{"signature": "s1"}] * 2
    assert [bool(re.fullmatch("[a-z0-9]{9}", id)) for id in last.results] == [True, True]


def test_the_support_sample_looks_up_orders_and_prices(project, provider, monkeypatch):
    def script(seen):
        if not seen.results:
            return Says(
                calls=[
                    ("order_status", {"order_id": "A-1003"}),
                    ("shipping_quote", {"country": "CA", "weight_kg": 2.5}),
                ]
            )
        order, quote = (result["result"] for result in seen.results.values())
        looked_up = {"order_status": order["status"], "shipping_cost": quote["cost"]}
        return {"topic": "order_status", "order_id": "A-1003", "summary": "Wants news.", **looked_up}

    provider.script = script
    project.cli("init")
    pipeline = project.folder / "pipelines/support.toml"
    project.cli("run", pipeline, "--base-url", provider.url, "--id", "S3")
    assert project.sql("SELECT order_status, shipping_cost FROM support") == [
        {"order_status": "waiting for stock", "shipping_cost": 12.75}
    ]
