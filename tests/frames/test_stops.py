"""A stop loses nothing that was paid for, with a database or without."""

import asyncio
import gc
import signal
import subprocess
import sys
import threading

import pytest

import extract
from tests.support.frames import NO_CREDIT, Order, answers_only, reasons, texts
from tests.support.needs import ROOT
from tests.support.project import wait_until
from tests.support.provider import order_in
from tests.support.wire import error


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("database", [None, "rows.db"])
def test_a_spent_quota_returns_the_rows_and_the_same_call_goes_on(apply, provider, caplog, database):
    answers_only(provider, 3, lambda: NO_CREDIT)
    first = apply(texts(5), Order, concurrency=1, database=database)
    assert (first.summary.stop_reason, first.rows["qty"].to_list()) == ("quota", [1, 2, 3])
    assert reasons(first) == ["pending"] * 2
    assert all(words in caplog.text for words in ("Add credit", "3 rows, and 2 pending", "The same call goes on"))
    provider.script = order_in
    provider.sent()
    second = apply(texts(5), Order, database=database)
    assert (second.rows["qty"].to_list(), second.summary.unchanged) == ([1, 2, 3, 4, 5], 3)
    assert sorted(provider.sent()) == texts(5)[3:]


def test_each_resumed_call_has_a_budget_of_its_own(apply, provider):
    keywords = {"price": {"input": 0, "output": 1000}, "max_output_tokens": 40, "max_cost": 0.07}
    results = [apply(texts(5), Order, **keywords) for _ in range(3)]
    assert [(result.summary.stop_reason, result.rows.height) for result in results] == [
        ("budget", 2),
        ("budget", 4),
        ("finished", 5),
    ]
    assert "Stopped before `max_cost`" in results[0].summary.message
    assert sorted(provider.sent()) == texts(5)


def test_a_call_after_one_with_a_limit_pays_only_for_the_rest(apply, provider, caplog):
    assert apply(texts(5), Order, limit=2).rows.height == 2
    assert "Took" not in caplog.text
    assert apply(texts(5), Order).rows["qty"].to_list() == [1, 2, 3, 4, 5]
    assert sorted(provider.sent()) == texts(5)
    assert "Took 2 answers from the same call before" in caplog.text


def test_the_rejects_of_a_call_with_a_limit_can_be_sent_again(apply, provider):
    provider.script = lambda seen: {"no_match": True}
    apply(texts(2), Order, limit=1)
    provider.script = order_in
    assert apply(texts(2), Order, retry_rejected=True).rows["qty"].to_list() == [1, 2]


@pytest.mark.exhaustive
def test_a_call_resumes_only_a_stopped_call_that_asked_the_same(apply, provider):
    assert [apply(texts(3), Order).summary.requests for _ in range(2)] == [3, 3]
    answers_only(provider, 2, lambda: NO_CREDIT)
    apply(texts(3), Order, concurrency=1)
    provider.script = order_in
    assert apply(texts(3), Order, model="another").summary.requests == 3
    assert apply(texts(3), Order, instructions="Be exact.").summary.requests == 3
    assert apply(texts(3), Order, dry_run=True).summary.estimate["records"] == 1
    assert apply(texts(3), Order).summary.requests == 1


def test_a_record_that_the_provider_fails_on_is_pending_with_the_cause(apply, provider):
    provider.script = lambda seen: error(500, "Out of order") if seen.record == "2 from Acme" else order_in(seen)
    result = apply(texts(3), Order)
    assert (result.rows["qty"].to_list(), reasons(result)) == ([1, 3], ["pending"])
    assert "Out of order" in result.rejects["_problem"][0]


def test_an_api_key_shows_in_no_message_of_apply(apply, provider, monkeypatch, caplog):
    monkeypatch.setenv("OUR_KEY", "sk-not-for-your-eyes")
    provider.key = "another"
    result = apply(texts(1), Order, api_key_env="OUR_KEY")
    assert result.summary.stop_reason == "auth"
    assert "Incorrect API key" in caplog.text
    assert "your-eyes" not in repr([caplog.text, result.summary, result.rejects.rows()])


def test_the_garbage_collectors_threshold_is_put_back_after_a_call(apply):
    before = gc.get_threshold()
    try:
        gc.set_threshold(123, 4, 5)
        apply(texts(1), Order)
        assert gc.get_threshold() == (123, 4, 5)
    finally:
        gc.set_threshold(*before)


def test_the_same_call_resumes_a_cancelled_one(apply, provider):
    release = threading.Event()
    answers_only(provider, 2, lambda: release.wait(30) and {"vendor": "Late", "qty": 3})

    async def cancel():
        brief = asyncio.create_task(extract.apply_async(texts(5), Order, concurrency=1, **apply.keywords))
        await asyncio.to_thread(wait_until, lambda: len(provider.requests) == 3)
        brief.cancel()
        asyncio.get_running_loop().call_later(0.05, release.set)
        await brief

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert apply(texts(5), Order, limit=0).rows["vendor"].to_list() == ["Acme", "Acme", "Late"]


@pytest.mark.kills
def test_ctrl_c_in_a_script_returns_the_rows(provider):
    program = f"""
import extract, signal
from tests.support.frames import Order, texts
signal.signal(signal.SIGINT, signal.default_int_handler)
print(extract.apply(texts(5), Order, model="any", base_url="{provider.url}", concurrency=1))
"""
    answers_only(provider, 2, lambda: provider.closing.wait(60) and NO_CREDIT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, **pipes) as process:
        wait_until(lambda: len(provider.requests) == 3)
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    assert stdout == "<Result: 2 rows, 3 rejects, interrupted>\n"
    assert "The result has 2 rows, and 3 pending" in stderr
