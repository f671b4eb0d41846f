"""The pacer against simulated providers, on a clock that jumps, so that no test depends on the machine's speed."""

import asyncio
import math
import selectors
import time
from contextlib import closing
from email.utils import formatdate
from itertools import pairwise

import pytest

from extract.backends.http import response_reading
from extract.backends.pacer import Pacer
from tests.support.limiters import FixedWindow, SlidingWindow, TokenBucket
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import error

pytestmark = pytest.mark.no_shortcuts


class JumpingClock(selectors.DefaultSelector):
    now = 1000.3

    def select(self, timeout=None):
        self.now += max(timeout or 0, 1e-6)
        return []


def jumping_loop():
    clock = JumpingClock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    return loop


def simulate(pacer, limiter, records, *, headers=False, retry_after=None, latency=0.2, tokens=100):
    """Returns the times of the admitted requests, and how many were refused."""
    loop = jumping_loop()
    admitted, refused, queue = [], [], iter(range(records))

    async def request():
        sent_at = await pacer.turn(tokens)
        ok, left, to_slot, to_reset = limiter.admit(loop.time())
        (admitted if ok else refused).append(loop.time())
        await asyncio.sleep(latency if ok else 0.005)
        if headers and not left:
            pacer.allowance_spent(to_reset / limiter.size)
        if ok:
            pacer.succeeded()
        else:
            pacer.rate_limited(sent_at, retry_after and retry_after(to_slot))
        return ok

    async def worker():
        for _ in queue:
            while not await request():
                pass

    loop.run_until_complete(asyncio.wait([loop.create_task(worker()) for _ in range(64)]))
    loop.close()
    return admitted, len(refused)


RETRY_AFTER = {"none": None, "exact": lambda seconds: seconds, "whole seconds": math.ceil}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("limiter", [TokenBucket, FixedWindow, SlidingWindow])
@pytest.mark.parametrize("headers", [False, True])
@pytest.mark.parametrize("told", RETRY_AFTER)
def test_an_undeclared_limit_is_found_and_used(limiter, headers, told):
    admitted, refused = simulate(Pacer(), limiter(50), 1500, headers=headers, retry_after=RETRY_AFTER[told])
    # A wait rounded up to a whole second, and obeyed, leaves part of the next window unused.
    assert 1500 / (admitted[-1] + 0.2 - admitted[0]) >= (0.85 if told == "whole seconds" else 0.9) * 50
    assert refused <= 0.05 * (1500 + refused)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("limiter", [TokenBucket, FixedWindow, SlidingWindow])
@pytest.mark.parametrize(("rate", "window", "records"), [(1, 60, 600), (5, 1, 600), (200, 1, 6000)])
def test_undeclared_limits_of_other_kinds_and_sizes_are_found(limiter, rate, window, records):
    admitted, refused = simulate(Pacer(), limiter(rate, window), records, retry_after=math.ceil)
    assert records / (admitted[-1] - admitted[0]) >= 0.75 * rate
    assert refused <= 0.1 * (records + refused)


@pytest.mark.parametrize("setting", [{"requests_per_minute": 120}, {"tokens_per_minute": 12_000}])
def test_a_stated_limit_is_obeyed(setting):
    admitted, _ = simulate(Pacer(**setting), TokenBucket(1000), 200)
    assert all(later - earlier == pytest.approx(0.5, abs=0.001) for earlier, later in pairwise(admitted))


@pytest.mark.parametrize(("variable", "seconds"), [("", 0.05), ("2", 0.5), ("200", 0.005)])
def test_the_environment_can_set_the_first_rate(monkeypatch, variable, seconds):
    async def turns():
        pacer = Pacer()
        return [await pacer.turn(1) for _ in range(12)]

    monkeypatch.setenv("EXTRACT_START_RATE", variable)
    with closing(jumping_loop()) as loop:
        times = loop.run_until_complete(turns())
    assert times[-1] - times[-2] == pytest.approx(seconds, abs=0.001)


def test_a_first_rate_that_is_no_number_is_bad_usage(project, provider, monkeypatch):
    monkeypatch.setenv("EXTRACT_START_RATE", "fast")
    assert "EXTRACT_START_RATE is 'fast'. Give a number of requests a second" in project.run(exit_code=2)["message"]
    assert not provider.requests


def test_a_request_that_goes_first_passes_the_queue_and_obeys_the_limit():
    async def turns():
        pacer = Pacer(requests_per_minute=60)
        return await asyncio.gather(*(pacer.turn(1, goes_first=number == 20) for number in range(21)))

    with closing(jumping_loop()) as loop:
        times = loop.run_until_complete(turns())
    assert sorted(times).index(times[20]) == 2
    assert all(later - earlier >= 1 for earlier, later in pairwise(sorted(times)))


@pytest.mark.exhaustive
def test_a_storm_of_429s_pauses_every_worker_and_uses_no_attempt(project, provider):
    arrivals = []

    def script(seen):
        arrivals.append(time.monotonic())
        storm = len(arrivals) > 5 and arrivals[-1] < arrivals[5] + 1.2
        return error(429, "Slow down", {"retry-after": "0.5"}) if storm else order_in(seen)

    provider.script = script
    project.records(orders(40))
    project.configure(run={"concurrency": 32, "max_attempts": 1})
    summary = project.run()
    assert summary["accepted"] == 40
    assert summary["requests"] < 40 + 20


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": "1.5"}, "", 1.5),
        ({"retry-after": formatdate(0, usegmt=True)}, "", None),
        ({"retry-after-ms": "0", "retry-after": "1"}, "", 1),
        ({}, '{"retryDelay": "2m59.5s"}', 179.5),
        ({"retry-after": "soon"}, "", None),
        ({"retry-after": "nan"}, "", None),
    ],
)
def test_every_spelling_of_a_wait_is_read(headers, body, seconds):
    assert response_reading.retry_after(headers, body) == seconds


@pytest.mark.parametrize("name", ["x-ratelimit-{}-tokens", "anthropic-ratelimit-requests-{}"])
@pytest.mark.parametrize(("left", "seconds"), [("0", 0.6), ("7", None), ("-1", None)])
def test_only_a_spent_allowance_is_waited_for(name, left, seconds):
    headers = {name.format("remaining"): left, name.format("limit"): "100", name.format("reset"): "1m0s"}
    assert response_reading.until_next_slot(headers) == seconds
