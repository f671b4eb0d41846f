"""What a failed request leads to: another try, a reject, a record that stays pending, or the end of the run.

`http/failures.py` says what a provider's error means. Every decision that follows from that is made here. Unless the
error leaves no doubt, neither a record nor the run is blamed until another request has shown whose fault it is.
"""

import logging
import random
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto

from extract.backends.http import ABOUT_THE_CAP, Adjust, Basis, Failure, Feature, Wait
from extract.backends.pacer import Pacer
from extract.backends.stop_messages import StopMessages
from extract.errors import StopReason
from extract.records import Problem, Reason, Rejected
from extract.tasks import Deferred, Job, Task

log = logging.getLogger("extract")


class Finding(Enum):
    """What test requests showed about a refusal that is not the provider's fault."""

    # Another text as long is answered.
    BY_RECORD = auto()
    # Another text as long is refused too, but a short one is answered.
    BY_LENGTH = auto()
    # The cause has gone, or the run has changed its requests, so the record is tried again.
    GONE = auto()


class RetryState(ABC):
    """One task's requests in this run: how they have fared, and what can be done about the last one."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.has_failed = False
        # A fault is worth waiting out, such as a 500. A refusal is an error whose cause a test request has to show.
        self.faults = self.refusals = 0
        # Its 429s since the model last answered any request.
        self.rate_limits_in_a_row = 0
        # It is passed over when it gets another 429 though other requests were answered in between. The first count
        # starts again whenever some other task recovers from a 429.
        self.passed_over = self.passed_over_in_all = 0
        # How many answers and recoveries the policy had counted at this task's last 429.
        self.counts_at_last_429: tuple[int, int] | None = None
        # Whether a test request was answered while this task kept getting 429s.
        self.is_refused_alone = False
        # When its last request was sent, and how long its last failure took.
        self.sent_at = self.seconds = 0.0

    @abstractmethod
    def adjust(self, failure: Failure, *, for_the_run: bool) -> bool:
        """Make the next request differ in what was refused. False when there is nothing left to change."""

    @abstractmethod
    def step_down(self) -> bool:
        """Ask about this task alone in a plainer mode. False when there is none."""

    @abstractmethod
    async def others_are_answered(self, length: int = 0) -> bool:
        """Return whether the model answers another text of about that length or more, sent since the last failure."""

    @abstractmethod
    async def diagnose(self, length: int) -> Finding | Failure:
        """Try a text of that length in this task's place. Returns a Failure if the fault is the provider's."""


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
_TRIES_THAT_MAY_BE_BILLED = 2
# A record that is refused for no known reason gets this many tries before a plainer mode is used. It gets more once
# the endpoint has answered a request that it first refused.
_TRIES_IN_ITS_MODE = 3
_TRIES_IF_REFUSALS_PASS = 10
# A record is left for a later run once it has been passed over this often: see `RetryState.passed_over`.
_TIMES_PASSED_OVER = 3
_MOST_TIMES_PASSED_OVER = 25
_RECORDS_FOR_AN_OUTAGE = 8
_FAILURES_BETWEEN_TESTS = 4
_REFUSED_CONNECTIONS = 2
_LONGEST_WAIT = 15
# No endpoint refuses a shorter text for its length without saying so.
_LONG_TEXT = 2000
_LONGEST_TEST = 20_000


@dataclass(frozen=True, slots=True)
class Retry:
    after_seconds: float = 0.0


Decision = Rejected | Deferred | Retry


class FailurePolicy:
    """Decides on one model's failed requests, from how its other requests have fared."""

    def __init__(self, stops: StopMessages, pacer: Pacer) -> None:
        self._stops = stops
        self._pacer = pacer
        self._answers = 0
        # Tasks that were answered after a 429.
        self._recoveries = 0
        self._longest_answered = 0
        # Whether the endpoint has answered a request that it first refused.
        self._refusals_pass = False
        # Since the last success: when it began to fail, the failed requests, the records that met their first
        # failure, and those that were refused for a known reason.
        self._failing_since: float | None = None
        self._failures = 0
        self._failing_ids: set[str] = set()
        self._refused_ids: set[str] = set()

    @property
    def is_outage(self) -> bool:
        return len(self._failing_ids) >= _RECORDS_FOR_AN_OUTAGE

    def succeeded(self, state: RetryState | None = None) -> None:
        """Note an answered request. `state` is None for a test request."""
        self._answers, self._failing_since, self._failures = self._answers + 1, None, 0
        self._failing_ids.clear()
        self._refused_ids.clear()
        if state:
            self._longest_answered = max(self._longest_answered, len(state.task.text))
            self._recoveries += state.counts_at_last_429 is not None
            self._refusals_pass |= 0 < state.refusals < _TRIES_IN_ITS_MODE
            state.counts_at_last_429, state.is_refused_alone = None, False
            state.refusals = state.passed_over_in_all = 0

    async def online(self, failure: Failure, state: RetryState) -> Decision:
        """Decide on a failed request, with test requests and waits where they help. Raises RunStopped."""
        if isinstance(failure.remedy, Wait):
            return await self._wait(failure, state)
        if not self.needs_a_test(failure, state.task):
            return self.follow_remedy(failure, state, for_the_run=True)
        if 0 < state.refusals < self._tries_in_its_mode - 1:
            state.refusals += 1
            return Retry(wait_after(2))
        if state.refusals and not self._may_be_too_long(state.task) and state.step_down():
            state.refusals += 1
            return Retry()
        finding = await state.diagnose(self._test_length(state.task))
        if finding is Finding.BY_RECORD:
            return self._blame_record(failure, state)
        if finding is Finding.BY_LENGTH:
            return self._blame_length(failure, state)
        state.refusals = 0
        if finding is Finding.GONE:
            return Retry()
        if isinstance(finding.remedy, Wait):
            return await self._wait(finding, state)
        state.has_failed = True
        raise self._stops.of(finding)

    def needs_a_test(self, failure: Failure, task: Task) -> bool:
        remedy = failure.remedy
        if failure.basis is Basis.STATUS:
            return True
        if remedy is Adjust.LESS_ROOM or (
            remedy is Reason.TOO_LONG and (task.scope.shared or self._is_the_longest(task))
        ):
            return False
        if isinstance(remedy, Reason):
            self._refused_ids.add(task.job.id)
            if len(self._refused_ids) > 1:
                # The cause may be the prompt or the account, whatever the error says.
                return True
        if remedy is Adjust.SMALLER_CAP and len(task.text) > _LONG_TEXT:
            return True
        # What has worked so far is not given up over some words in one reply.
        return failure.basis is Basis.WORDS and self._answers > 0

    def follow_remedy(self, failure: Failure, state: RetryState, *, for_the_run: bool) -> Decision:
        remedy = failure.remedy
        if isinstance(remedy, StopReason) or remedy is Adjust.ONLY_IN_BATCHES:
            raise self._stops.of(failure)
        if isinstance(remedy, Reason):
            return _refused(remedy, failure)
        is_changed = state.adjust(failure, for_the_run=for_the_run or isinstance(remedy, Feature))
        return Retry() if is_changed else _refused(Reason.TOO_LONG, failure)

    def _blame_record(self, failure: Failure, state: RetryState) -> Decision:
        """Decide on a refusal, after the same request with another text has been answered."""
        if failure.remedy is StopReason.QUOTA:
            # The last of the credit pays for some requests and not for others.
            return defer_or_reject(state.task.job, failure, others_succeeded=False)
        if isinstance(failure.remedy, Reason) or failure.remedy in ABOUT_THE_CAP:
            return self.follow_remedy(failure, state, for_the_run=False)
        if not state.refusals:
            state.refusals = 1
            return Retry(wait_after(1))
        return _refused(Reason.TOO_LONG if self._may_be_too_long(state.task) else Reason.PROVIDER_ERROR, failure)

    def _blame_length(self, failure: Failure, state: RetryState) -> Decision:
        """Decide on a refusal of any text this long. A firewall or low credit does that too, so only words reject."""
        if failure.remedy is Reason.TOO_LONG or failure.remedy in ABOUT_THE_CAP:
            return self.follow_remedy(failure, state, for_the_run=False)
        if state.task.can_split and len(state.task.text) > _LONG_TEXT:
            return _refused(Reason.TOO_LONG, failure)
        return defer_or_reject(state.task.job, failure, others_succeeded=True)

    @property
    def _tries_in_its_mode(self) -> int:
        return _TRIES_IF_REFUSALS_PASS if self._refusals_pass else _TRIES_IN_ITS_MODE

    def _test_length(self, task: Task) -> int:
        """Return a test's length: the record's, so that it costs as much, but no more than is known to fit."""
        return min(len(task.text), max(_LONG_TEXT, self._longest_answered), _LONGEST_TEST)

    def _may_be_too_long(self, task: Task) -> bool:
        """Return whether to try splitting the text, which shows if it is too long whatever words the provider uses."""
        return task.can_split and self._is_the_longest(task)

    def _is_the_longest(self, task: Task) -> bool:
        return len(task.text) > max(_LONG_TEXT, self._longest_answered)

    async def _wait(self, failure: Failure, state: RetryState) -> Decision:
        if (failure.retry_after or 0) > self._patience(failure) and await state.others_are_answered():
            # Azure tells a request that is larger than the whole allowance to come back in a day.
            return defer_or_reject(state.task.job, failure, others_succeeded=True)
        if failure.remedy is Wait.RATE_LIMITED:
            return await self._rate_limited(failure, state)
        job, was_outage = state.task.job, self.is_outage
        if not (state.has_failed or job.failed_before):
            self._failing_ids.add(job.id)
        state.has_failed = True
        self._count_failure(failure, state.seconds)
        if self._is_worth_a_test(failure, was_outage):
            # An answer ends the outage, which was then only so many bad records in a row.
            await state.others_are_answered(self._test_length(state.task))
        self._stop_if_down(failure)
        if self.is_outage:
            if not was_outage:
                log.warning("The provider is failing (%s). Waiting for it.", failure.message)
            self._pacer.pause(max(wait_after(self._failures - len(self._failing_ids) + 1), failure.retry_after or 0))
            return Retry()
        state.faults += 1
        if state.faults >= (_TRIES_THAT_MAY_BE_BILLED if failure.remedy is Wait.REPLY_LOST else _TRIES):
            is_last_run = job.failed_runs + 1 >= FAILED_RUNS_TO_REJECT
            is_own = self._answers > 0 and (not is_last_run or await state.others_are_answered())
            return defer_or_reject(job, failure, others_succeeded=is_own)
        self._pacer.pause(failure.retry_after or 0)
        return Retry(wait_after(state.faults - 1) * random.uniform(0.75, 1))

    async def _rate_limited(self, failure: Failure, state: RetryState) -> Decision:
        """Decide on a 429.

        A request that is larger than a whole allowance gets a 429 for ever. Under a real limit, others recover.
        """
        answers, recoveries = state.counts_at_last_429 or (self._answers, self._recoveries)
        state.counts_at_last_429 = self._answers, self._recoveries
        is_passed_over = self._answers > answers
        state.rate_limits_in_a_row = 1 if is_passed_over else state.rate_limits_in_a_row + 1
        state.passed_over_in_all += is_passed_over
        state.passed_over = state.passed_over + is_passed_over if self._recoveries == recoveries else 0
        if state.passed_over >= _TIMES_PASSED_OVER or state.passed_over_in_all >= _MOST_TIMES_PASSED_OVER:
            return defer_or_reject(state.task.job, failure, others_succeeded=True)
        self._count_failure(failure, state.seconds)
        self._stop_if_down(failure)
        if state.is_refused_alone or state.rate_limits_in_a_row % _TIMES_PASSED_OVER == 0:
            # With no other record being answered, only a test request can tell this from a real limit.
            state.is_refused_alone = await state.others_are_answered()
        if state.is_refused_alone and state.passed_over:
            return Retry(failure.retry_after or 0)
        self._pacer.rate_limited(state.sent_at, failure.retry_after)
        return Retry()

    def _count_failure(self, failure: Failure, seconds: float) -> None:
        self._failing_since = time.monotonic() - seconds if self._failing_since is None else self._failing_since
        self._failures += 1
        if failure.remedy is Wait.UNREACHABLE and not self._answers and self._failures >= _REFUSED_CONNECTIONS:
            raise self._stops.unreachable(failure)

    def _is_worth_a_test(self, failure: Failure, was_outage: bool) -> bool:
        if self._is_down(failure):
            # A test that got no reply would put the stop off by a whole timeout.
            return failure.remedy is Wait.FAULT
        return self.is_outage and (not was_outage or self._failures % _FAILURES_BETWEEN_TESTS == 0)

    @property
    def _seconds_failing(self) -> float:
        return 0 if self._failing_since is None else time.monotonic() - self._failing_since

    def _is_down(self, failure: Failure) -> bool:
        if self._failing_since is None or (failure.remedy is Wait.REPLY_LOST and self._failures == 1):
            return False
        return self._seconds_failing + (failure.retry_after or 0) > self._patience(failure)

    def _stop_if_down(self, failure: Failure) -> None:
        if self._is_down(failure):
            raise self._stops.silent(failure, self._seconds_failing)

    def _patience(self, failure: Failure) -> float:
        if failure.remedy is Wait.RATE_LIMITED:
            return PATIENCE.when_rate_limited
        return PATIENCE.once_answered if self._answers else PATIENCE.at_first


def wait_after(doublings: int) -> float:
    return float(min(_LONGEST_WAIT, PATIENCE.first_wait * 2 ** min(max(doublings, 0), 10)))


def _refused(reason: Reason, failure: Failure) -> Rejected:
    advice = " Shorten the text, or use a model with a larger context." if reason is Reason.TOO_LONG else ""
    return Rejected(reason, [Problem(f"The provider refused this record: {failure.message.rstrip('.')}.{advice}")])


def defer_or_reject(job: Job, failure: Failure, *, others_succeeded: bool) -> Rejected | Deferred:
    if not (others_succeeded and job.failed_runs + 1 >= FAILED_RUNS_TO_REJECT):
        return Deferred(failure.message, others_succeeded)
    cause = f"The provider failed on it in {FAILED_RUNS_TO_REJECT} runs while others succeeded: {failure.message}"
    return Rejected(Reason.PROVIDER_ERROR, [Problem(cause)])
