"""The flag by which a signal, a worker or another thread ends a run."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any

from extract.errors import RunStopped, StopReason

_SIGNALS = {signal.SIGINT: StopReason.INTERRUPTED, signal.SIGTERM: StopReason.TERMINATED}
_FROM_OUTSIDE = tuple(_SIGNALS.values())
# An answer that is being validated is paid for, so the user's code gets a moment to finish.
_GRACE_SECONDS = 2
# The user's code is called from places that know nothing of the run, so they find its stop signal here.
current_stop: ContextVar["StopSignal | None"] = ContextVar("current_stop", default=None)
# Set once any of that code has run out of time. What it started may still be running.
code_was_abandoned = Event()


class StopSignal:
    def __init__(self) -> None:
        self.stop: RunStopped | None = None
        # The tasks that have sent a request. It is paid for either way, so a stop waits for them.
        self.in_flight: set[Any] = set()
        self._grace_ends = math.inf

    def request(self, stop: RunStopped) -> None:
        """Ask the run to stop. The first cause is kept, unless a later one is Ctrl-C or a termination."""
        if self.stop is None or stop.stop_reason in _FROM_OUTSIDE:
            self.stop = stop

    def interrupt(self, reason: StopReason = StopReason.INTERRUPTED) -> None:
        self.request(RunStopped(reason, f"{reason.capitalize()}. Finished work is kept; run again to go on."))
        self._grace_ends = min(self._grace_ends, time.monotonic() + _GRACE_SECONDS)

    @contextmanager
    def as_current(self) -> Iterator[None]:
        """Let this signal interrupt any of the user's code that is called inside the block."""
        token = current_stop.set(self)
        try:
            yield
        finally:
            current_stop.reset(token)

    @property
    def is_overdue(self) -> bool:
        """Whether the run was interrupted, and the user's code has had its time to finish."""
        return time.monotonic() > self._grace_ends

    def check(self) -> None:
        if self.stop:
            raise self.stop

    @property
    def is_urgent(self) -> bool:
        """Whether to give up requests in flight, because the run was interrupted or nothing can be stored."""
        return self.stop is not None and self.stop.stop_reason in (*_FROM_OUTSIDE, StopReason.DATABASE)


@contextmanager
def stopping_on_signals(given: StopSignal | None = None) -> Iterator[StopSignal]:
    """Let a signal wind the block down. A second Ctrl-C ends the process at once, which loses nothing stored."""
    stop_signal = given or StopSignal()

    def on_signal(number: int, _frame: object) -> None:
        stop_signal.interrupt(_SIGNALS[signal.Signals(number)])
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, on_signal) for number in _SIGNALS}
    try:
        with stop_signal.as_current():
            yield stop_signal
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
