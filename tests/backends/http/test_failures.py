"""Each kind of provider error, in the words that providers use, and what a run does about it."""

import json
import socket

import pytest

from extract.backends import failure_policy
from extract.errors import RunStopped
from tests.support.asking import ask
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import Http, error

THREE = {"a": "1 from Acme", "b": "2 from Acme", "c": "3 from Acme"}
PAGE = "<html><head><title>502 Bad Gateway</title></head><body>tools response_format</body></html>"


def anthropic(status, kind, message, **more):
    return Http(status, {"type": "error", "error": {"type": kind, "message": message, **more}})


def hang_up(handler):
    handler.connection.shutdown(socket.SHUT_RDWR)


PASSING = {
    "rate limit": error(429, "Rate limit reached", code="rate_limit_exceeded"),
    "slow down": error(429, "Slow down", code="slow_down"),
    "quota in words only": Http(429, [{"error": {"message": "You exceeded your current quota", "retryDelay": "0.1s"}}]),
    "reserved credit": error(402, "Reserved", {"retry-after": "0.05"}, code="in_flight_budget_exhausted"),
    "overloaded": error(503, "Busy", code="server_is_overloaded"),
    "anthropic overloaded": anthropic(529, "overloaded_error", "Overloaded"),
    "ollama busy": Http(503, {"error": "server busy, please try again."}),
    "request timeout": error(408, "Timeout"),
    "conflict": error(409, "Conflict"),
    "told to retry": error(400, "Odd", {"x-should-retry": "true"}),
    "an error in a 200": Http(200, {"choices": None, "error": {"code": 502, "message": "upstream busy"}}),
    "a 429 in a 200": Http(200, {"error": {"code": 429, "message": "slow"}}),
    "an error in the choice": Http(200, {"choices": [{"error": {"code": 502}, "finish_reason": "error"}]}),
    "nothing in a 200": Http(200, {"choices": None}),
    "the wrong shape in a 200": Http(200, {"choices": ["x"]}),
    "out of resources": Http(200, {"choices": [{"message": {"content": "{"}, "finish_reason": "aborted"}]}),
    "cut JSON in a 200": Http(200, '{"choices": [{"mess'),
    "a page in a 200": Http(200, PAGE),
    "an error page": Http(502, PAGE),
    "a dropped connection": hang_up,
}


@pytest.mark.parametrize("case", PASSING)
def test_a_passing_error_is_retried_and_uses_no_attempt(project, provider, case):
    project.configure(run={"max_attempts": 1})
    provider.script = lambda seen: PASSING[case] if seen.nth < 2 else order_in(seen)
    (verdict,) = ask(project, "2 from Acme")
    assert (verdict.values["qty"], [seen.mode for seen in provider.requests]) == (2, ["tool"] * 3)


def test_the_summary_counts_the_requests_that_were_retried(project, provider):
    project.configure(run={"max_attempts": 1})
    provider.script = lambda seen: PASSING["overloaded"] if seen.nth < 2 else order_in(seen)
    summary = project.run()
    assert (summary["accepted"], summary["requests"], summary["mode"]) == (1, 3, "tool")


def test_a_failed_response_object_is_retried(project, provider):
    failed = Http(200, {"status": "failed", "error": {"code": "server_error", "message": "Oops"}, "output": []})
    project.configure(model={"api": "responses"})
    provider.script = lambda seen: order_in(seen) if seen.nth else failed
    assert project.run()["accepted"] == 1


NO_FORCING = [
    error(400, "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions."),
    anthropic(400, "invalid_request_error", "tool_choice forces tool use is not compatible with this model"),
    anthropic(400, "invalid_request_error", "Thinking may not be enabled when tool_choice forces tool use"),
    error(400, "Thinking mode does not support this tool_choice"),
    error(400, "The tool_choice parameter does not support being set to required or object in thinking mode"),
    error(404, "No endpoints found that support the provided 'tool_choice' value."),
    error(404, "No endpoints found that support tool use"),
    error(404, "No endpoints found that can handle the requested parameters."),
    error(400, "Provider returned error", metadata={"raw": '{"message": "tool_choice is not supported"}'}),
    Http(400, {"object": "error", "message": 'tool_choice=function "Order" requires --tool-call-parser to be set'}),
    error(400, "registry/gemma does not support tools"),
    error(500, "tools param requires --jinja flag"),
    Http(400, [{"error": {"code": 400, "message": "The schema has too much branching for serving"}}]),
]
NO_JSON_SCHEMA = [
    error(400, "response_format value as json_schema is enabled only for api versions 2024-08-01-preview and later"),
    error(400, "This response_format type is unavailable now"),
    error(400, "This model does not support response format `json_schema`"),
    error(400, "Invalid schema for response_format 'Order': regex lookaround is not supported."),
]
NO_JSON_OBJECT = [
    error(400, "response_format.type: Input should be 'json_schema'"),
    Http(400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}),
]
STEPS_DOWN = [("tool", "json_schema", error) for error in NO_FORCING]
STEPS_DOWN += [("json_schema", "json_object", error) for error in NO_JSON_SCHEMA]
STEPS_DOWN += [("json_object", "text", error) for error in NO_JSON_OBJECT]


@pytest.mark.parametrize(("mode", "lower", "refusal"), STEPS_DOWN)
def test_a_refusal_of_the_mode_steps_down_to_the_next(project, provider, mode, lower, refusal):
    ladder = ["tool", "json_schema", "json_object"]
    provider.modes = dict.fromkeys(ladder[: ladder.index(mode)], "refuse")
    provider.script = lambda seen: refusal if seen.mode == mode else order_in(seen)
    assert [verdict.values["qty"] for verdict in ask(project, *THREE.values())] == [1, 2, 3]
    assert [seen.mode for seen in provider.requests if seen.record == THREE["c"]] == [lower]


def test_the_summary_names_the_mode_that_the_run_stepped_down_to(project, provider):
    provider.script = lambda seen: NO_FORCING[0] if seen.mode == "tool" else order_in(seen)
    project.records(THREE)
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (3, "json_schema")
    assert [seen.mode for seen in provider.requests if seen.record == THREE["c"]] == ["json_schema"]


DROPPED = [
    ("chat", "max_tokens", error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")),
    ("chat", "parallel_tool_calls", error(400, "Unsupported parameter: 'parallel_tool_calls' is not supported")),
    (
        "chat",
        "parallel_tool_calls",
        Http(422, {"detail": [{"type": "extra_forbidden", "loc": ["parallel_tool_calls"]}]}),
    ),
    ("responses", "store", Http(400, [{"error": {"message": 'Invalid JSON payload. Unknown name "store"'}}])),
    ("messages", "cache_control", error(400, "system.0.cache_control: Extra inputs are not permitted")),
]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("protocol", "parameter", "refusal"), DROPPED)
def test_a_refused_parameter_is_dropped(project, provider, protocol, parameter, refusal):
    project.configure(model={"api": protocol})
    provider.script = lambda seen: refusal if f'"{parameter}"' in json.dumps(seen.body) else order_in(seen)
    project.records(THREE)
    summary = project.run()
    assert (summary["accepted"], summary["mode"], summary["requests"]) == (3, "tool", 4)


@pytest.mark.parametrize(
    "words", ["max_tokens is too large: 4096", "4096 > 1024, which is the maximum allowed number of output tokens"]
)
def test_an_output_limit_that_is_too_large_is_lowered(project, provider, words):
    provider.script = lambda seen: error(400, words) if seen.cap > 1024 else order_in(seen)
    project.records(THREE)
    assert project.run()["accepted"] == 3
    assert [seen.cap for seen in provider.requests] == [4096, 2048, 1024, 1024, 1024]


@pytest.mark.parametrize("generation", ['{"name": "Order", "arguments": {"qty": "x"}}', "No order here."])
def test_a_bad_generation_reported_as_a_400_is_only_a_bad_answer(project, provider, generation):
    miss = error(400, "Tool choice is required, but...", code="tool_use_failed", failed_generation=generation)
    provider.script = lambda seen: miss if seen.record == THREE["b"] and not seen.nth else order_in(seen)
    project.records(THREE)
    summary = project.run()
    assert (summary["accepted"], summary["mode"], summary["requests"]) == (3, "tool", 4)


TOO_LONG = [
    "This model's maximum context length is 8192 tokens, including tools",
    "Your input exceeds the context window of this model",
    "prompt is too long: 250000 tokens > 200000 maximum",
    "input length and `max_tokens` exceed context limit",
    "The input token count (9) exceeds the maximum number of tokens allowed",
    "Please reduce the length of the messages or completion",
    "too large for model with 32768 maximum context length",
    "This model's maximum prompt length is 131072",
    "Range of input length should be [1, 30720]",
    "request exceeds the available context size",
    "the prompt is greater than the context length",
]
OF_THE_RECORD = [("too_long", error(400, words)) for words in TOO_LONG] + [
    ("too_long", error(429, "Request too large for gpt-6 on tokens per min", code="rate_limit_exceeded")),
    ("too_long", anthropic(413, "request_too_large", "Request exceeds the maximum size")),
    ("refused", error(400, "The prompt triggered the filter", code="content_filter")),
    ("refused", error(403, "Your input was flagged for violence", code=403)),
    ("provider_error", error(400, "Unprocessable for reasons of our own")),
]


@pytest.mark.parametrize(("reason", "refusal"), OF_THE_RECORD)
def test_an_error_about_one_record_rejects_it(project, provider, reason, refusal):
    provider.script = lambda seen: refusal if seen.record == "2 from Acme" else order_in(seen)
    first, rejected, *others = ask(project, *orders(5).values())
    assert [verdict.values["qty"] for verdict in (first, *others)] == [1, 3, 4, 5]
    assert (rejected.reason, provider.requests[-1].mode) == (reason, "tool")
    assert refusal.body["error"]["message"] in rejected.message


def test_a_record_that_the_provider_refuses_is_stored_as_a_reject(project, provider):
    reason, refusal = OF_THE_RECORD[0]
    provider.script = lambda seen: refusal if seen.record == "2 from Acme" else order_in(seen)
    project.records(orders(5))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (4, "tool")
    reject = project.rejects()["r0002"]
    assert reject["reason"] == reason
    assert refusal.body["error"]["message"] in reject["problems"]


SPENT = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
]
BY_STATUS_ALONE = [Http(403, PAGE), Http(404, PAGE)]
NO_CREDITS = Http(200, {"error": {"code": 402, "message": "No credits"}})
OF_THE_RUN = [("quota", error(429, "Sorry", code=code)) for code in SPENT] + [
    ("quota", error(429, "You exceeded your current quota", type="insufficient_quota")),
    ("quota", anthropic(429, "rate_limit_error", "Cap", details={"error_code": "enforced_spend_limit_reached"})),
    ("quota", anthropic(400, "invalid_request_error", "Your credit balance is too low")),
    ("quota", anthropic(400, "invalid_request_error", "You have reached your specified API usage limits")),
    ("quota", error(402, "Insufficient Balance")),
    ("quota", NO_CREDITS),
    ("auth", anthropic(401, "authentication_error", "invalid x-api-key")),
    ("auth", Http(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}])),
    ("auth", Http(403, PAGE)),
    ("provider", error(404, "The model `gpt-7` does not exist", code="model_not_found")),
    ("provider", Http(404, PAGE)),
    ("provider", error(400, "parameter.enable_thinking must be set to false for non-streaming calls")),
    ("provider", error(429, "Daily limit", {"retry-after": "40000"})),
]


@pytest.mark.parametrize(("stop_reason", "refusal"), OF_THE_RUN)
def test_an_error_about_the_account_or_the_model_stops_the_run(project, provider, stop_reason, refusal):
    provider.replies(refusal)
    with pytest.raises(RunStopped) as stop:
        ask(project, "1 from Acme")
    assert (stop.value.stop_reason, "<html" in str(stop.value)) == (stop_reason, False)
    # Where only the status tells, it may be about the one record, so test requests follow.
    tests = 2 if refusal in BY_STATUS_ALONE else 1 if refusal.headers or refusal is NO_CREDITS else 0
    assert len(provider.requests) == 1 + tests


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("stop_reason", "refusal", "requests"),
    [("quota", NO_CREDITS, 2), ("auth", Http(403, PAGE), 3), (*OF_THE_RUN[0], 1)],
)
def test_a_stop_leaves_every_record_pending_and_is_printed(project, provider, stop_reason, refusal, requests):
    provider.replies(refusal)
    project.records(orders(30))
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["pending"]) == (stop_reason, 30)
    assert len(provider.requests) == requests
    assert f"Error: {summary['message']}" in summary["stderr"]
    assert "<html" not in summary["message"]


@pytest.mark.no_shortcuts
def test_a_refusal_of_every_record_is_the_runs_fault_and_rejects_none(project, provider):
    provider.replies(error(400, "This organisation has been disabled"))
    project.records(orders(30))
    summary = project.run(exit_code=1)
    assert (summary["pending"], "disabled" in summary["message"]) == (30, True)
    assert summary["requests"] <= 25


def test_a_dead_endpoint_stops_at_once(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project.records(orders(30))
        summary = project.run("--base-url", f"http://127.0.0.1:{closed.getsockname()[1]}/v1", exit_code=1)
    assert (summary["pending"], summary["requests"]) == (30, 2)
    assert "Cannot reach" in summary["message"]


@pytest.mark.no_shortcuts
@pytest.mark.exhaustive
def test_a_provider_that_stays_down_leaves_the_records_pending(project, provider, monkeypatch):
    monkeypatch.setattr(failure_policy, "PATIENCE", failure_policy.Patience(once_answered=1.5, first_wait=0.2))
    provider.script = lambda seen: order_in(seen) if len(provider.requests) <= 5 else error(503, "Down")
    project.records(orders(100))
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["accepted"], summary["pending"]) == ("provider", 5, 95)
    assert summary["requests"] < 30
    provider.script = order_in
    assert project.run()["accepted"] == 95


def test_an_outage_that_ends_loses_nothing(project, provider):
    provider.script = lambda seen: error(503, "Down") if 5 < len(provider.requests) <= 18 else order_in(seen)
    project.records(orders(40))
    assert project.run()["accepted"] == 40


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("drips", [False, True])
def test_a_silent_server_meets_a_total_deadline(project, provider, drips):
    def stall(handler):
        if drips:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        while not provider.closing.wait(0.05):
            handler.wfile.write(b" " * drips)

    project.configure(model={"timeout": 1})
    provider.script = lambda seen: stall if seen.record == THREE["b"] else order_in(seen)
    project.records(THREE)
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"]) == (2, 1)
    assert "`model.timeout`" in summary["message"]
