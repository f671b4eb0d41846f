"""The flag by which a signal, a worker or another thread ends a run."""

from typing import Any

from extract.errors import RunStopped, StopReason

_FROM_OUTSIDE = (StopReason.INTERRUPTED, StopReason.TERMINATED)


class StopSignal:
    def __init__(self) -> None:
        self.stop: RunStopped | None = None
        # The tasks whose request is on the wire. It is paid for either way, so a stop waits for them.
        self.in_flight: set[Any] = set()

    def request(self, stop: RunStopped) -> None:
        """The first cause stands, but a signal always gets through."""
        if self.stop is None or stop.stop_reason in _FROM_OUTSIDE:
            self.stop = stop

    def interrupt(self, reason: StopReason = StopReason.INTERRUPTED) -> None:
        self.request(RunStopped(reason, f"{reason.capitalize()}. Finished work is kept; run again to go on."))

    def check(self) -> None:
        if self.stop:
            raise self.stop

    @property
    def is_urgent(self) -> bool:
        """Whether requests in flight are not worth waiting for: someone wants out, or nothing can be stored."""
        return self.stop is not None and self.stop.stop_reason in (*_FROM_OUTSIDE, StopReason.DATABASE)
