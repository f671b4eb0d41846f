"""Workers that take jobs through the online driver, and wind down when the run halts."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from extract.backends.protocols.failures import Adjust, Failure
from extract.errors import RunStopped, StopReason
from extract.records import Deferred, Job, Outcome, Problem, Reason, Rejected, Verdict
from extract.runner.model_session import Engine
from extract.runner.online import Effort, Online, explained_stop
from extract.stop_signal import StopSignal

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
# Records in a row refused for no known reason, after which the cause is taken to be the run's.
_DOUBTS_AT_FIRST = 3
_DOUBTS_ONCE_ANSWERED = 100


class Desk(Protocol):
    """Where jobs come from and outcomes go."""

    async def next_job(self) -> Job | None: ...

    def hand_in(self, outcome: Outcome) -> Awaitable[object]:
        """Takes the outcome at once. The result is ready when it is safe."""


class Pool:
    def __init__(
        self, engine: Engine, desk: Desk, stop_signal: StopSignal, tick: Callable[[], None] = lambda: None
    ) -> None:
        self._engine = engine
        self._desk = desk
        self._stop_signal = stop_signal
        self._tick = tick
        self._online: Online | None = None
        # Records without an answer. Whether each is to blame depends on how the others fare.
        self._doubtful: list[Effort] = []
        self._last_failure: Failure | None = None
        self._unanswered = 0

    async def run(self, jobs: int) -> None:
        """Work until the desk is empty or the run halts. `jobs` is about how many there are."""
        opening = asyncio.create_task(self._engine.open())
        await self._supervise({opening})
        if opening.cancelled() or opening.exception():
            return
        provider = opening.result()
        try:
            self._online = online = Online(self._engine, provider, self._stop_signal)
            await self._supervise(
                {asyncio.create_task(self._work(online)) for _ in range(min(jobs, self._engine.concurrency))}
            )
        finally:
            await provider.close()
        self._settle_doubts(blame_records=self._engine.health.answered and not self._stop_signal.stop)
        if self._last_failure:
            self._stop_signal.request(
                RunStopped(
                    StopReason.PROVIDER,
                    f"The provider failed on {self._unanswered:,} of the records: {self._last_failure.message}\n"
                    "They stay pending, and the next run tries them again.",
                )
            )

    async def _supervise(self, tasks: "set[asyncio.Task[object]]") -> None:
        deadline = None
        while tasks:
            done, tasks = await asyncio.wait(tasks, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_EXCEPTION)
            for task in done:
                if not task.cancelled() and (error := task.exception()):
                    if not isinstance(error, RunStopped):
                        raise error
                    self._stop_signal.request(error)
            self._tick()
            if self._stop_signal.is_urgent:
                deadline = deadline or time.monotonic() + _GRACE_SECONDS
            if self._stop_signal.stop:
                # An answer on its way is paid for, so it is worth waiting for.
                in_time = deadline is None or time.monotonic() < deadline
                for task in tasks - (self._online.busy if self._online and in_time else set()):
                    task.cancel()

    async def _work(self, online: Online) -> None:
        while not self._stop_signal.stop and (job := await self._desk.next_job()):
            effort = Effort(job, self._engine.extractor.begin())
            try:
                result = await online.converse(effort)
            except (RunStopped, asyncio.CancelledError):
                if effort.state.attempts:
                    self._hand_in(effort, Deferred(effort.failure.message if effort.failure else None))
                raise
            if not isinstance(result, Failure):
                self._settle_doubts(blame_records=True)
                await self._hand_in(effort, result)
            elif result.remedy is Adjust.UNEXPLAINED:
                self._doubt(effort, result)
            else:
                await self._put_off(effort, result, others_succeeded=self._engine.health.answered)

    def _hand_in(self, effort: Effort, result: Verdict | Deferred) -> Awaitable[object]:
        return self._desk.hand_in(Outcome(effort.job, result, self._engine.model, effort.state.attempts))

    def _put_off(self, effort: Effort, failure: Failure, *, others_succeeded: bool) -> Awaitable[object]:
        deferred = Deferred(failure.message, others_succeeded)
        if not deferred.is_final_for(effort.job):
            self._last_failure = failure
            self._unanswered += 1
        return self._hand_in(effort, deferred)

    def _doubt(self, effort: Effort, failure: Failure) -> None:
        self._doubtful.append(effort)
        if len(self._doubtful) >= (_DOUBTS_ONCE_ANSWERED if self._engine.health.answered else _DOUBTS_AT_FIRST):
            raise explained_stop(self._engine, StopReason.PROVIDER, failure.message)

    def _settle_doubts(self, *, blame_records: bool) -> None:
        while self._doubtful:
            effort = self._doubtful.pop()
            assert effort.failure
            if blame_records:
                problem = Problem(f"The provider refused this record: {effort.failure.message}")
                self._hand_in(effort, Rejected(Reason.PROVIDER_ERROR, [problem]))
            else:
                self._put_off(effort, effort.failure, others_succeeded=False)
