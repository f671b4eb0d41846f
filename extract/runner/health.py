"""Telling a provider that is down from a record that it fails on."""

import time
from dataclasses import dataclass

from extract.backends.protocols.failures import Failure, Wait
from extract.errors import RunStopped, StopReason


@dataclass(frozen=True)
class Patience:
    """Seconds without one success after which a run gives up, and the first wait between tries."""

    at_first: float = 30
    once_answered: float = 240
    when_rate_limited: float = 300
    first_wait: float = 0.5


PATIENCE = Patience()
_TRIES = 5
# A request that timed out may have been billed.
_TRIES_AFTER_TIMEOUTS = 2
_RECORDS_FOR_AN_OUTAGE = 8
_REFUSED_CONNECTIONS = 2
_LONGEST_WAIT = 15


class Health:
    def __init__(self, where: str) -> None:
        self.answered = False
        self._where = where
        self._since: float | None = None
        # Since the last success: failed requests, and records that met their first failure.
        self._failures = 0
        self._records = 0

    @property
    def outage(self) -> bool:
        return self._records >= _RECORDS_FOR_AN_OUTAGE

    def succeeded(self) -> None:
        self.answered, self._since, self._failures, self._records = True, None, 0, 0

    def failed(self, failure: Failure, *, first_for_record: bool, seconds: float) -> None:
        """Raises RunStopped once the provider has been failing for too long."""
        now = time.monotonic()
        self._since = now - seconds if self._since is None else self._since
        self._failures += 1
        self._records += first_for_record
        if failure.remedy is Wait.UNREACHABLE and not self.answered and self._failures >= _REFUSED_CONNECTIONS:
            raise RunStopped(
                StopReason.PROVIDER,
                f"Cannot reach {self._where}: {failure.message}\n"
                "Check `model.base_url`, and that the server is running.",
            )
        if failure.remedy is Wait.RATE_LIMITED:
            patience = PATIENCE.when_rate_limited
        else:
            patience = PATIENCE.once_answered if self.answered else PATIENCE.at_first
        is_first_timeout = failure.remedy is Wait.TIMED_OUT and self._failures == 1
        if now + (failure.retry_after or 0) - self._since > patience and not is_first_timeout:
            told = f", and asks for a wait of {failure.retry_after:.0f} s" if failure.retry_after else ""
            raise RunStopped(
                StopReason.PROVIDER,
                f"{self._where} has given no answer for {now - self._since:.0f} s{told}: {failure.message}\n"
                "Run again when it is back.",
            )

    def wait_after(self, tries: int) -> float:
        """The pause before the next try: one record's own, or in an outage everyone's."""
        doublings = self._failures - self._records + 1 if self.outage else tries - 1
        return float(min(_LONGEST_WAIT, PATIENCE.first_wait * 2 ** min(max(doublings, 0), 10)))

    @staticmethod
    def enough(tries: int, failure: Failure) -> bool:
        return tries >= (_TRIES_AFTER_TIMEOUTS if failure.remedy is Wait.TIMED_OUT else _TRIES)
