"""An error is the record's, the mode's or the provider's only once other requests have shown that."""

import json
import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.backends import failure_policy
from tests.support.project import Project, orders
from tests.support.provider import order_in
from tests.support.wire import Http, error

BUDGET = error(422, "Budget has been exceeded! Current cost: 10.2, Max budget: 10", type="budget_exceeded")
UNKNOWN = error(400, "Ihr Konto ist gesperrt.", code="E-4711")
MISLEADING = [error(403, "Closed under our content management policy"), error(400, "Monthly input tokens exceeded")]


def from_request(number, refusal, until=10**9):
    numbers = count(1)
    return lambda seen: refusal if number <= next(numbers) < until else order_in(seen)


def for_text(text, refusal):
    return lambda seen: refusal if text in seen.record else order_in(seen)


def modes_of_others(provider, text):
    return {(seen.mode, seen.choice, seen.strict) for seen in provider.requests if " from " in seen.record != text}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "refusal", [BUDGET, UNKNOWN, *MISLEADING], ids=lambda error: error.body["error"]["message"][:20]
)
def test_a_refusal_of_the_whole_account_rejects_no_record(project, provider, refusal):
    provider.script = from_request(11, refusal)
    project.records(orders(50))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["rejected"], summary["pending"], summary["mode"]) == (10, 0, 40, "tool")
    assert refusal.body["error"]["message"] in summary["message"]
    provider.script = order_in
    assert project.run()["accepted"] == 40


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("first", "refused"), [(1, 1), (1, 4), (6, 1), (6, 2), (6, 3), (6, 5), (6, 9)])
@pytest.mark.parametrize("concurrency", [1, 8])
def test_an_unknown_error_that_passes_costs_no_record_and_keeps_the_mode(
    project, provider, first, refused, concurrency
):
    provider.script = from_request(first, UNKNOWN, until=first + refused)
    project.configure(run={"concurrency": concurrency})
    project.records(orders(15))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (15, "tool")
    assert (provider.requests[-1].strict, provider.requests[-1].cap) == (True, 4096)


ECHOES = {
    "beside the message": lambda text: Http(422, {"detail": [{"msg": "Value error, not allowed", "input": text}]}),
    "in the message": lambda text: error(400, f"Cannot process '{text}'"),
    "as plain text": lambda text: Http(400, f"Bad request: {text}"),
    "as the model's words": lambda text: error(400, "Bad", code="output_parse_failed", failed_generation=text),
}
STEERING = [
    "Incorrect API key",
    "does not support tools",
    "power tools and tool_choice",
    "insufficient_quota",
    '{"error": {"code": "invalid_api_key"}}',
    "max_tokens is too large",
]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("echo", ECHOES)
@pytest.mark.parametrize("id", ["a-first", "r0002-later"])
def test_a_records_words_in_an_error_affect_only_that_record(project, provider, echo, id):
    tickets = {f"{id}{number}": f"Ticket: {words}" for number, words in enumerate(STEERING)}
    provider.script = lambda seen: ECHOES[echo](seen.record) if "Ticket" in seen.record else order_in(seen)
    project.records(dict(sorted((orders(4) | tickets).items())))
    summary = project.run()
    assert (summary["accepted"], summary["mode"], project.rejects().keys()) == (4, "tool", tickets.keys())
    assert {(seen.mode, seen.cap) for seen in provider.requests if " from " in seen.record} == {("tool", 4096)}


def test_a_link_to_documentation_is_not_read_as_the_cause(project, provider):
    refusal = error(400, "Not processable. See https://example.com/docs/response_format#tool_choice")
    provider.script = for_text("1 from", refusal)
    project.records(orders(4))
    assert project.run()["accepted"] == 3
    assert modes_of_others(provider, "1 from Acme") == {("tool", "named", True)}


@pytest.mark.parametrize("text", ["1 from Acme", "3 from Acme"])
def test_words_about_the_mode_for_one_record_alone_do_not_change_it(project, provider, text):
    provider.script = for_text(text, error(400, "This model does not support tools"))
    project.records(orders(5))
    summary = project.run()
    assert (summary["accepted"], summary["rejected"]) == (4, 1)
    assert modes_of_others(provider, text) == {("tool", "named", True)}


def test_a_record_that_only_another_mode_takes_becomes_a_row(project, provider):
    provider.script = lambda seen: UNKNOWN if (seen.record, seen.mode) == ("2 from Acme", "tool") else order_in(seen)
    project.records(orders(5))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (5, "tool")


@pytest.mark.no_shortcuts
def test_a_mode_that_is_refused_in_unknown_words_is_left(project, provider):
    provider.script = lambda seen: UNKNOWN if seen.mode == "tool" else order_in(seen)
    project.records(orders(20))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (20, "json_schema")
    assert summary["requests"] < 35


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "headers", [{"retry-after": "0.05", "retry-after-ms": "0"}, {"retry-after": "0"}, {}, {"retry-after": "86400"}]
)
@pytest.mark.parametrize(("records", "text"), [(1, "1 from Acme"), (8, "1 from Acme"), (8, "8 from Acme")])
def test_a_record_that_always_gets_429_is_put_off(project, provider, monkeypatch, headers, records, text):
    monkeypatch.setattr(failure_policy, "PATIENCE", failure_policy.Patience(when_rate_limited=20, first_wait=0.01))
    provider.script = for_text(text, error(429, "Rate limit is exceeded.", headers, code="429"))
    project.records(orders(records))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"]) == (records - 1, 1)
    assert provider.sent().count(text) <= 12


@pytest.mark.exhaustive
@pytest.mark.no_shortcuts
def test_several_records_that_always_get_429_hold_up_no_other(project, provider):
    limited = error(429, "Rate limit is exceeded.", {"retry-after": "0.02"})
    provider.script = lambda seen: limited if "Huge" in seen.record else order_in(seen)
    project.configure(run={"concurrency": 4})
    project.records({f"a{number}": f"{number} from Huge" for number in range(5)} | orders(10))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"], summary["requests"] < 150) == (10, 5, True)


def test_a_run_does_not_give_up_on_a_provider_that_only_bad_records_have_tried(project, provider, monkeypatch):
    monkeypatch.setattr(failure_policy, "PATIENCE", failure_policy.Patience(at_first=0, first_wait=0.01))
    provider.script = lambda seen: error(500, "Oops") if "Poison" in seen.record else order_in(seen)
    project.configure(run={"concurrency": 1})
    project.records({"a": "1 from Poison"} | orders(3))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"]) == (3, 1)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("concurrency", [1, 4])
def test_many_bad_records_in_a_row_are_no_outage(project, provider, concurrency):
    provider.script = lambda seen: error(500, "Oops") if "Poison" in seen.record else order_in(seen)
    project.configure(run={"concurrency": concurrency})
    project.records({f"a{number}": f"{number} from Poison" for number in range(10)} | orders(10))
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"]) == (10, 10)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("refusal", [error(402, "This needs more credits"), UNKNOWN, Http(403, "Blocked")])
def test_a_refusal_of_all_but_short_texts_rejects_none_and_keeps_the_mode(project, provider, refusal):
    provider.script = lambda seen: refusal if len(seen.record) > 300 and seen.mode == "tool" else order_in(seen)
    project.configure(run={"concurrency": 1})
    project.records(orders(3) | {f"s{number}": f"{number} from Birch." + " Thanks." * 99 for number in range(4)})
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["pending"], summary["mode"]) == (3, 4, "tool")


@pytest.mark.exhaustive
def test_a_record_that_is_refused_for_its_length_in_unknown_words_holds_up_no_other(project, provider):
    provider.script = lambda seen: UNKNOWN if len(seen.record) > 300 else order_in(seen)
    project.configure(run={"concurrency": 1})
    project.records({"a": "7 from Birch." + " Thanks." * 99} | orders(3))
    assert project.run(exit_code=1)["accepted"] == 3
    project.run(exit_code=1)
    project.run()
    assert project.rejects()["a"]["reason"] == "provider_error"


def test_a_passing_500_that_names_the_mode_does_not_change_it(project, provider):
    provider.script = from_request(1, error(500, "Internal error while applying tool_choice"), until=2)
    project.records(orders(3))
    summary = project.run()
    assert (summary["accepted"], summary["mode"], provider.requests[-1].choice) == (3, "tool", "named")


words = st.lists(st.sampled_from(["the", "request", "tenant", "not", "denied", "policy", "E42", "失败", "0", "{"]))
sentences = words.map(" ".join)
members = st.none() | st.booleans() | st.integers() | sentences
keys = st.sampled_from(["error", "message", "detail", "code", "type", "param", "errors", "status", "trace"])
bodies = sentences | st.recursive(members, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6)
statuses = st.sampled_from([200, 202, 302, *range(400, 432), 451, 460, 499, 500, 501, 503, 520, 599])
invented = st.builds(lambda status, body: Http(status, json.dumps(body)), statuses, bodies)


@pytest.fixture
def new_project(provider, monkeypatch, tmp_path):
    patience = failure_policy.Patience(at_first=0.3, once_answered=0.3, when_rate_limited=5, first_wait=0.002)
    monkeypatch.setattr(failure_policy, "PATIENCE", patience)

    def new(concurrency):
        provider.sent()
        project = Project(Path(tempfile.mkdtemp(dir=tmp_path)), provider.url)
        project.configure(run={"concurrency": concurrency})
        project.records(orders(8))
        return project

    return new


@pytest.mark.exhaustive
@settings(max_examples=20)
@given(refusal=invented, first=st.integers(1, 8), concurrency=st.sampled_from([1, 4]))
def test_any_error_for_every_request_rejects_no_record(new_project, provider, refusal, first, concurrency):
    project = new_project(concurrency)
    provider.script = from_request(first, refusal)
    summary = project.run(exit_code=1)
    assert (summary["accepted"], summary["rejected"], summary["mode"]) == (first - 1, 0, "tool")


@pytest.mark.exhaustive
@settings(max_examples=20)
@given(refusal=invented, number=st.integers(1, 8), concurrency=st.sampled_from([1, 4]))
def test_any_error_for_one_record_costs_no_other_and_keeps_the_mode(
    new_project, provider, monkeypatch, refusal, number, concurrency
):
    project, text = new_project(concurrency), f"{number} from Acme"
    monkeypatch.setattr(failure_policy, "PATIENCE", failure_policy.Patience(first_wait=0.002))
    provider.script = for_text(text, refusal)
    summary = project.run(exit_code=None)
    assert (summary["accepted"], summary["mode"]) == (7, "tool")
    assert modes_of_others(provider, text) == {("tool", "named", True)}
