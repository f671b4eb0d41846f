"""Finds the rate that a provider allows, and holds every worker to it."""

import asyncio
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass

from extract.config.limits import amount_from

_START_RATE = 20.0
_LONGEST_GAP = 30.0
_RECENT_REQUESTS = 50
# Tuned against token buckets, fixed windows and sliding windows: see tests/backends/test_pacer.py.
# The first episode of 429s multiplies the rate by this. A later one cuts it at least as far as `_SMALLEST_CUT`.
_FIRST_CUT = 0.9
_SMALLEST_CUT = 0.95
_WEIGHT_OF_THROUGHPUT = 0.4
_EPISODE_SECONDS = 0.25
_WAIT_GROWTH = 1.5
# Right after an episode, the rate grows by about this share a second.
_REGAIN = 0.006
_CALM_SECONDS = 8.0
# Above this rate and until the first 429, a request may go that much early, since waking up for each one is costly.
_BURSTS_FROM, _EARLY_SECONDS = 250, 0.02


@dataclass
class _Episode:
    """A run of 429s, and what has happened since it began."""

    start: float
    last_refusal: float
    wait: float
    # Above 1 where each 429 costs a long pause, so that the rate creeps up more slowly.
    caution: float
    admitted: int = 0
    admitted_at_last_refusal: int = 0


class Pacer:
    """Starts gently and adds a request a second for each success, until the first 429.

    Each episode of 429s then cuts the rate once, towards what got through since the last episode.
    It creeps up again from there, the faster the longer it has been calm.
    """

    def __init__(self, requests_per_minute: float | None = None, tokens_per_minute: float | None = None) -> None:
        self._seconds_per_request = 60 / requests_per_minute if requests_per_minute else 0.0
        self._seconds_per_token = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._rate = amount_from("EXTRACT_START_RATE", _START_RATE, "requests a second")
        # The queue lets one request at a time to the front, so one that goes first waits only for that one.
        self._queue, self._front = asyncio.Lock(), asyncio.Lock()
        self._waiting = 0
        self._next_slot = self._next_allowed = self._paused_until = 0.0
        self._episode: _Episode | None = None
        self._sent: deque[float] = deque(maxlen=_RECENT_REQUESTS)

    async def turn(self, tokens: int, *, goes_first: bool = False) -> float:
        """Wait until a request may go. Returns the time, for `rate_limited`."""
        clock = asyncio.get_running_loop().time
        if self._waiting or self._next_turn > clock():
            await self._wait(goes_first=goes_first)
        now = clock()
        # A late timer is made up for, so that sleeping does not lower the rate.
        self._next_slot = max(self._next_slot, now - 0.02) + 1 / self._rate
        self._next_allowed = now + max(self._seconds_per_request, tokens * self._seconds_per_token)
        self._sent.append(now)
        if self._episode:
            self._episode.admitted += 1
        return now

    @property
    def _next_turn(self) -> float:
        early = _EARLY_SECONDS if self._rate > _BURSTS_FROM and not self._episode else 0
        return max(self._next_slot - early, self._next_allowed, self._paused_until)

    async def _wait(self, *, goes_first: bool) -> None:
        clock = asyncio.get_running_loop().time
        self._waiting += 1
        try:
            async with nullcontext() if goes_first else self._queue, self._front:
                while (wait := self._next_turn - clock()) > 0:
                    await asyncio.sleep(max(wait, self._next_slot - clock()))
        finally:
            self._waiting -= 1

    def succeeded(self, extra_tokens: int = 0) -> None:
        """Speed up after a success. `extra_tokens` is how far the request's real use exceeded what `turn` was told."""
        self._next_allowed += max(0, extra_tokens) * self._seconds_per_token
        if self._episode is None:
            self._rate += 1
        else:
            # There are `rate` successes a second, so adding x for each makes the rate grow by the share x a second.
            caution = self._episode.caution
            calm = self._episode.admitted / self._rate / _CALM_SECONDS / caution
            self._rate += min(1, _REGAIN / caution * (1 + calm**3))

    def rate_limited(self, sent_at: float, retry_after: float | None) -> None:
        now = asyncio.get_running_loop().time()
        self.pause(retry_after or 0)
        episode = self._episode
        if episode and sent_at > episode.start:
            episode.admitted -= 1
        if episode and sent_at <= episode.last_refusal:
            # It was on its way before the last refusal was known, so it says nothing new.
            return
        if episode and episode.admitted <= episode.admitted_at_last_refusal:
            # The window is still shut, which calls for a longer wait and not for a lower rate.
            episode.wait = min(episode.wait * _WAIT_GROWTH, _LONGEST_GAP)
        elif episode and now < episode.start + _EPISODE_SECONDS:
            episode.wait = 1 / self._rate
        else:
            self._rate = max(1 / _LONGEST_GAP, self._lower_rate(now))
            episode = self._episode = _Episode(now, now, 1 / self._rate, caution=1 + min(1, retry_after or 0))
            self._sent.clear()
        episode.last_refusal, episode.admitted_at_last_refusal = now, episode.admitted
        if retry_after is None:
            self.pause(episode.wait)

    def _lower_rate(self, now: float) -> float:
        span = self._sent[-1] - self._sent[0]
        sending = min(self._rate, (len(self._sent) - 1) / span) if span > 0 else self._rate
        if self._episode is None:
            return sending * _FIRST_CUT
        through = self._episode.admitted / (now - self._episode.start)
        return min(sending + (through - sending) * _WEIGHT_OF_THROUGHPUT, sending * _SMALLEST_CUT)

    def allowance_spent(self, seconds_to_slot: float) -> None:
        """Slow down to the rate at which a used-up allowance comes back."""
        if seconds_to_slot:
            self._rate = min(self._rate, 1 / min(seconds_to_slot, _LONGEST_GAP))

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, asyncio.get_running_loop().time() + seconds)
