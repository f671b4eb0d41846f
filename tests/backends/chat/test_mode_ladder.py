from collections import Counter

import pytest

from tests.support.project import orders
from tests.support.provider import PROSE, order_in
from tests.support.wire import Http, Says, error

REFUSES_ALL = dict.fromkeys(("tool", "json_schema", "json_object"), "refuse")
ENDPOINTS = {
    "honours forcing": ({}, "tool"),
    "refuses forcing": ({"tool": "refuse"}, "json_schema"),
    "ignores forcing": ({"tool": "ignore"}, "json_schema"),
    "only json_object": ({"tool": "refuse", "json_schema": "refuse"}, "json_object"),
    "only text": (REFUSES_ALL, "text"),
    "ignores everything": (dict.fromkeys(REFUSES_ALL, "ignore"), "text"),
}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_any_endpoint_gives_every_row_unconfigured(project, provider, api, endpoint):
    provider.modes, mode = ENDPOINTS[endpoint]
    count = 200 if api == "chat" else 20
    project.records(orders(count))
    summary = project.run()
    assert project.column("qty") == {f"r{number:04d}": number for number in range(1, count + 1)}
    assert summary["requests"] == len(provider.requests) <= count + 10
    assert summary["mode"] == ("text" if (api, mode) == ("messages", "json_object") else mode)
    assert summary["stderr"].count(f"this run uses {summary['mode']}") == (mode != "tool")
    assert project.run()["requests"] == 0


@pytest.mark.quick_cases(1)
def test_the_first_request_forces_one_strict_function_by_name(project, provider, api):
    project.run()
    (seen,) = provider.requests
    assert (seen.choice, seen.strict, [tool["name"] for tool in seen.tools]) == ("named", True, ["Order"])


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("mode", ["tool", "json_schema", "json_object", "text"])
def test_a_pinned_mode_is_the_only_one_used(project, provider, mode):
    project.configure(model={"mode": mode})
    assert project.run()["accepted"] == 1
    (seen,) = provider.requests
    assert seen.mode == mode
    assert ('"qty"' in seen.system) == (mode != "tool")


def test_a_refused_pinned_mode_stops_and_names_the_key(project, provider):
    project.configure(model={"mode": "tool"})
    project.records(orders(5))
    provider.modes = {"tool": "refuse"}
    summary = project.run(exit_code=1)
    assert (summary["pending"], summary["requests"]) == (5, 2)
    assert '`model.mode` to "auto"' in summary["message"]


def test_required_is_used_where_only_the_named_form_is_refused(project, provider):
    refusal = Http(400, {"error": "Invalid tool_choice type: 'object'. Supported string values: none, auto, required"})
    provider.script = lambda seen: refusal if seen.choice == "named" else order_in(seen)
    project.records(orders(5))
    assert project.run()["mode"] == "tool"
    assert [seen.choice for seen in provider.requests] == ["named"] + ["required"] * 5


@pytest.mark.quick_cases(1)
def test_a_refused_schema_goes_non_strict_before_giving_up_forcing(project, provider, api):
    refusal = error(400, "Schema is too complex for compilation")
    provider.script = lambda seen: refusal if seen.strict else order_in(seen)
    project.records(orders(3))
    project.run()
    assert [(seen.choice, seen.strict) for seen in provider.requests] == [("named", True)] + [("named", False)] * 3


def test_a_refusal_in_unknown_words_still_finds_a_mode(project, provider):
    provider.script = lambda seen: error(422, "computer says no") if seen.mode != "text" else order_in(seen)
    project.records(orders(40))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (40, "text")
    assert summary["requests"] <= 40 + 14


def test_a_gateway_that_stops_forcing_in_mid_run_moves_the_run(project, provider):
    project.configure(run={"concurrency": 1, "max_attempts": 1})
    project.records(orders(40))
    provider.script = lambda seen: Says(PROSE) if seen.tools and order_in(seen)["qty"] > 10 else order_in(seen)
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (40, "json_schema")
    assert Counter(seen.mode for seen in provider.requests) == {"tool": 16, "json_schema": 30}


@pytest.mark.parametrize("odd", [1, 7])
def test_one_odd_record_moves_only_itself(project, provider, odd):
    project.records(orders(20))
    provider.script = lambda seen: Says(PROSE) if seen.tools and order_in(seen)["qty"] == odd else order_in(seen)
    summary = project.run()
    assert (summary["accepted"], summary["mode"], summary["requests"]) == (20, "tool", 21)


def test_prose_up_to_the_output_limit_is_a_miss_and_not_a_truncated_answer(project, provider):
    provider.script = lambda seen: Says(PROSE * 50, finish="length") if seen.tools else order_in(seen)
    project.configure(run={"max_attempts": 1})
    assert project.run()["accepted"] == 1
