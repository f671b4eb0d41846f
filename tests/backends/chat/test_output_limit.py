"""An output limit that is too high for an account's allowance, or too low for a model's reasoning."""

import json
import random

import pytest

from tests.support.batch_api import batch_provider
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import Http, Says, error, render

provider = pytest.fixture(batch_provider)


def allowance_of(limit, counted, status=413):
    """A script that refuses a request for which `counted(seen)` is over a minute's tokens, in Groq's words."""

    def script(seen):
        if (requested := counted(seen)) <= limit:
            return order_in(seen)
        return error(
            status,
            "Request too large for model `scripted` in organization `org_01` service tier `on_demand` on tokens per "
            f"minute (TPM): Limit {limit}, Requested {requested}, please reduce your message size and try again.",
            type="tokens",
            code="rate_limit_exceeded",
        )

    return script


@pytest.mark.parametrize(
    "script",
    [
        allowance_of(4200, lambda seen: seen.tokens + seen.cap),
        allowance_of(3000, lambda seen: max(seen.tokens, seen.cap), status=429),
    ],
    ids=["prompt and limit together", "the larger of the two"],
)
def test_an_output_limit_that_counts_against_the_allowance_is_lowered(project, provider, script):
    provider.script = script
    project.records(orders(3))
    assert (project.run()["accepted"], len(provider.requests)) == (3, 4)


def test_an_allowance_that_counts_only_the_prompt_is_not_tried_with_ever_lower_limits(project, provider):
    provider.script = allowance_of(6000, lambda seen: 6001 if seen.record == "2 from Acme" else 10)
    project.run()
    assert (project.rejects()["a"]["reason"], len(provider.requests)) == ("too_long", 2)


def thinks_for(tokens, cut_off=lambda seen: Says(finish="length", output_tokens=seen.cap)):
    return lambda seen: order_in(seen) if seen.cap > tokens else cut_off(seen)


def caps(provider):
    return [seen.cap for seen in provider.requests]


@pytest.mark.quick_cases(1)
def test_reasoning_that_uses_the_whole_limit_raises_it_for_the_run(project, provider, api):
    provider.script = thinks_for(6000)
    project.configure(run={"concurrency": 1})
    project.records(orders(3))
    assert (project.run()["accepted"], caps(provider)) == (3, [4096, 16384, 16384, 16384])


def reasoning_then_the_start_of_a_list(seen):
    body = render(seen, Says(calls=[("Order", '{"tags": ["a')], finish="length", output_tokens=seen.cap))
    body["usage"]["completion_tokens_details"] = {"reasoning_tokens": seen.cap - 10}
    return Http(200, body)


def a_long_value(seen):
    note = json.dumps({"note": random.Random(0).randbytes(4000).hex()})
    return Says(calls=[("Order", note[:-2])], finish="length", output_tokens=seen.cap)


def inline_reasoning(seen):
    return Says("<think>Let me see. Two of what", finish="length", output_tokens=seen.cap)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("cut_off", [reasoning_then_the_start_of_a_list, inline_reasoning, a_long_value])
def test_a_cut_off_reply_that_needs_more_room_gets_it_in_the_same_mode(project, provider, cut_off):
    provider.script = thinks_for(6000, cut_off)
    assert project.run()["accepted"] == 1
    assert [(seen.cap, seen.mode) for seen in provider.requests] == [(4096, "tool"), (16384, "tool")]


def test_a_runaway_answer_gets_no_more_room(project, provider):
    provider.replies(Says(calls=[("Order", '{"vendor": "' + "Acme " * 4000)], finish="length", output_tokens=4096))
    project.run()
    assert set(caps(provider)) == {4096}


@pytest.mark.parametrize(("limit", "tried"), [(None, [4096, 16384, 32768]), (4096, [4096])])
def test_endless_reasoning_is_paid_for_once_at_each_limit_and_never_above_the_users(project, provider, limit, tried):
    provider.script = thinks_for(10**6)
    project.configure(model={"max_output_tokens": limit}, run={"max_attempts": 5})
    project.run()
    assert (project.rejects()["a"]["reason"], caps(provider)) == ("truncated", tried)
    assert "Raise `model.max_output_tokens`" in project.cli("show", project.file, "a").stdout


def test_the_limit_rises_no_higher_than_the_model_allows(project, provider):
    endless = thinks_for(10**6)
    provider.script = lambda seen: error(400, "max_tokens is too large") if seen.cap > 8192 else endless(seen)
    project.configure(run={"concurrency": 1})
    project.records(orders(2))
    assert project.run()["rejected"] == 2
    paid_for = [seen.cap for seen in provider.requests if seen.cap <= 8192 and "Acme" in seen.record]
    assert (paid_for, caps(provider)[-2:]) == ([4096, 8192, 8192], [8192, 8192])


def test_a_raised_output_limit_is_used_in_the_next_batch(project, provider):
    provider.script = thinks_for(6000)
    project.configure(model={"mode": "tool"})
    project.records(orders(2))
    for _ in range(3):
        project.run("--batch")
        provider.finish()
    assert (len(project.rows()), caps(provider)) == (2, [4096, 4096, 16384, 16384])
