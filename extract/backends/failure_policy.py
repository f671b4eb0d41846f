"""What a failed request leads to: another try, a reject, a record that stays pending, or the end of the run.

`protocols.failures` says what a provider's error means. Every decision that follows from that is made here.
"""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass

from extract.backends.pacer import Pacer
from extract.backends.protocols.failures import Adjust, Failure, Wait, classify
from extract.backends.protocols.wire import Feature
from extract.errors import RunStopped, StopReason
from extract.records import Deferred, Job, Problem, Reason, Rejected

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Patience:
    """Seconds without one success after which a run gives up, and the first wait between tries."""

    at_first: float = 30
    once_answered: float = 240
    when_rate_limited: float = 300
    first_wait: float = 0.5


PATIENCE = Patience()
FAILED_RUNS_TO_REJECT = 3
_TRIES = 5
# A request that timed out may have been billed.
_TRIES_AFTER_TIMEOUTS = 2
_RECORDS_FOR_AN_OUTAGE = 8
_REFUSED_CONNECTIONS = 2
_LONGEST_WAIT = 15
# Records in a row refused for no known reason, after which the cause is taken to be the run's.
_UNEXPLAINED_AT_FIRST = 3
_UNEXPLAINED_ONCE_ANSWERED = 100
_ADVICE = {
    StopReason.AUTH: "Check the API key in {key}, and that it may use this model.",
    StopReason.QUOTA: "Add credit or raise the spending limit, then run again.",
    StopReason.PROVIDER: "Check `{section}.name`, `{section}.api` and `{section}.base_url` (most end in /v1).",
}


@dataclass(frozen=True, slots=True)
class Retry:
    after_seconds: float = 0.0


@dataclass(slots=True)
class Tries:
    """How one work item has fared with the provider in this run."""

    job: Job
    count: int = 0
    has_failed: bool = False


class FailurePolicy:
    """For one model. `where` is its address, and `section` its section of the pipeline file."""

    def __init__(self, where: str, section: str, key_variable: str, pacer: Pacer) -> None:
        self._where = where
        self._section = section
        self._key_variable = key_variable
        self._pacer = pacer
        self._has_answered = False
        # Since the last success: when it began to fail, the failed requests, the records that met their first
        # failure, and those that were refused with no reason given.
        self._since: float | None = None
        self._failures = 0
        self._records: set[str] = set()
        self._unexplained: set[str] = set()

    @property
    def is_outage(self) -> bool:
        return len(self._records) >= _RECORDS_FOR_AN_OUTAGE

    def succeeded(self) -> None:
        self._has_answered, self._since, self._failures = True, None, 0
        self._records.clear()
        self._unexplained.clear()

    def online(
        self, failure: Failure, adjust: Callable[[], bool], tries: Tries, sent_at: float, seconds: float
    ) -> Rejected | Deferred | Retry:
        """`adjust` changes the next request, and is false if it cannot. Raises RunStopped."""
        if decided := self._whatever_the_driver(failure, adjust):
            return decided
        if failure.remedy is Adjust.UNEXPLAINED:
            self._unexplained.add(tries.job.id)
            if len(self._unexplained) >= (_UNEXPLAINED_ONCE_ANSWERED if self._has_answered else _UNEXPLAINED_AT_FIRST):
                raise self._stop(StopReason.PROVIDER, failure.message)
            return Deferred(failure.message, is_unexplained=True)
        if failure.remedy is Wait.RATE_LIMITED:
            self._pacer.rate_limited(sent_at, failure.retry_after)
            self._stop_if_down(failure, seconds)
            return Retry()
        was_outage = self.is_outage
        if not (tries.has_failed or tries.job.failed_before):
            self._records.add(tries.job.id)
        tries.has_failed = True
        self._stop_if_down(failure, seconds)
        if self.is_outage:
            if not was_outage:
                log.warning("The provider is failing (%s). Waiting for it.", failure.message)
            self._pacer.pause(max(_wait(self._failures - len(self._records) + 1), failure.retry_after or 0))
            return Retry()
        tries.count += 1
        if tries.count >= (_TRIES_AFTER_TIMEOUTS if failure.remedy is Wait.TIMED_OUT else _TRIES):
            return _put_off(tries.job, failure, others_succeeded=self._has_answered)
        self._pacer.pause(failure.retry_after or 0)
        return Retry(_wait(tries.count - 1) * random.uniform(0.75, 1))

    def in_batch(
        self, failure: Failure, adjust: Callable[[], bool], job: Job, *, others_succeeded: bool
    ) -> Rejected | Deferred | Retry:
        """There is no waiting in a batch: the next try is in the next one."""
        is_its_own = others_succeeded and failure.remedy is not Wait.RATE_LIMITED
        return self._whatever_the_driver(failure, adjust) or _put_off(job, failure, others_succeeded=is_its_own)

    def batch_call_failed(self, failure: Failure, status: int | None) -> RunStopped:
        """For a call to the Batch API itself, such as an upload."""
        if failure.remedy in (StopReason.AUTH, StopReason.QUOTA):
            return self._stop(StopReason(failure.remedy), failure.message)
        if lacks_batches(failure, status):
            advice = f"Check `{self._section}.base_url`. If the endpoint has no Batch API, run without --batch."
        else:
            advice = "Nothing is lost, and nothing will be sent twice. Run again later."
        cause = f"A call to the Batch API of {self._where} failed: {failure.message}"
        return RunStopped(StopReason.PROVIDER, f"{cause}\n{advice}")

    def _stop(self, reason: StopReason, message: str) -> RunStopped:
        advice = _ADVICE[reason].format(key=self._key_variable, section=self._section)
        return RunStopped(reason, f"{self._where} answered {message}\n{advice}")

    def _whatever_the_driver(self, failure: Failure, adjust: Callable[[], bool]) -> Rejected | Retry | None:
        remedy = failure.remedy
        if isinstance(remedy, StopReason):
            raise self._stop(remedy, failure.message)
        if isinstance(remedy, Reason):
            self._unexplained.clear()
            advice = " Shorten the text, or use a model with a larger context." if remedy is Reason.TOO_LONG else ""
            return Rejected(
                remedy, [Problem(f"The provider refused this record: {failure.message.rstrip('.')}.{advice}")]
            )
        return Retry() if isinstance(remedy, Feature | Adjust) and adjust() else None

    def _stop_if_down(self, failure: Failure, seconds: float) -> None:
        now = time.monotonic()
        self._since = now - seconds if self._since is None else self._since
        self._failures += 1
        if failure.remedy is Wait.UNREACHABLE and not self._has_answered and self._failures >= _REFUSED_CONNECTIONS:
            raise RunStopped(
                StopReason.PROVIDER,
                f"Cannot reach {self._where}: {failure.message}\n"
                f"Check `{self._section}.base_url`, and that the server is running.",
            )
        if failure.remedy is Wait.RATE_LIMITED:
            patience = PATIENCE.when_rate_limited
        else:
            patience = PATIENCE.once_answered if self._has_answered else PATIENCE.at_first
        is_first_timeout = failure.remedy is Wait.TIMED_OUT and self._failures == 1
        if now + (failure.retry_after or 0) - self._since > patience and not is_first_timeout:
            told = f", and asks for a wait of {failure.retry_after:.0f} s" if failure.retry_after else ""
            raise RunStopped(
                StopReason.PROVIDER,
                f"{self._where} has given no answer for {now - self._since:.0f} s{told}: {failure.message}\n"
                "Run again when it is back.",
            )


def blame_the_record(unexplained: Deferred) -> Rejected:
    """For a refusal with no reason given, once the same model has answered others."""
    return Rejected(Reason.PROVIDER_ERROR, [Problem(f"The provider refused this record: {unexplained.failure}")])


def needs_proof(unexplained_records: int, *, has_fallback: bool) -> bool:
    """Refusals with no answer after them may be an outage, which must not move their records to a dearer model."""
    return has_fallback and unexplained_records >= _UNEXPLAINED_AT_FIRST


def left_unanswered(records: int, last_failure: str) -> RunStopped:
    """How a run ends that got through its work, but for some records on which the provider failed."""
    return RunStopped(
        StopReason.PROVIDER,
        f"The provider failed on {records:,} of the records: {last_failure}\n"
        "They stay pending, and the next run tries them again.",
    )


def lacks_batches(failure: Failure, status: int | None) -> bool:
    return failure.remedy is StopReason.PROVIDER or status == 501


def batch_failed(cause: str, told: str) -> RunStopped:
    """For a batch that failed as a whole. `cause` is the provider's own words."""
    remedy = classify(400, cause, None, ()).remedy
    reason = remedy if isinstance(remedy, StopReason) else StopReason.PROVIDER
    return RunStopped(reason, f"{told}\nMend that and run again, or run without --batch.")


def _put_off(job: Job, failure: Failure, *, others_succeeded: bool) -> Rejected | Deferred:
    if not (others_succeeded and job.failed_runs + 1 >= FAILED_RUNS_TO_REJECT):
        return Deferred(failure.message, others_succeeded)
    cause = f"The provider failed on it in {FAILED_RUNS_TO_REJECT} runs while others succeeded: {failure.message}"
    return Rejected(Reason.PROVIDER_ERROR, [Problem(cause)])


def _wait(doublings: int) -> float:
    return float(min(_LONGEST_WAIT, PATIENCE.first_wait * 2 ** min(max(doublings, 0), 10)))
