"""The online driver: workers take tasks to their models, and wind down when the run stops.

A worker holds one request at a time, and takes no other until its answer is stored. So the number of workers bounds
both the requests in flight and what a kill can lose. The tasks of jobs in progress go before any new job.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from extract.backends import AttemptLog, left_unanswered
from extract.errors import RunStopped
from extract.planning import Conclusion, Groups, cancels_other_parts
from extract.records import Input
from extract.runner.model_chain import ModelChain
from extract.runner.steps import answer_in
from extract.tasks import Answer, Attempt, Deferred, Job, Outcome, Task

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
# Outcomes that cost nothing go to the store in groups of this size.
_FREE_OUTCOMES_AT_ONCE = 500
# A learned model is much quicker than its spot checks, and would otherwise be done before one came back.
_MOST_SPOT_CHECKS_IN_FLIGHT = 4


class JobQueue(Protocol):
    """Where jobs come from and outcomes go."""

    async def next_job(self) -> Job | None: ...

    def hand_in(self, outcome: Outcome) -> Awaitable[object]:
        """Take the outcome at once. The result is ready when it is stored."""

    async def file_of(self, input: Input, file_hash: str) -> bytes | None:
        """Return a file whose pages are about to go to a model, or None if it is no longer kept."""


@dataclass(slots=True)
class _Active:
    """A job in progress. Its tasks go in rounds: the next is planned when the last of this one has ended."""

    job: Job
    open_tasks: int = 0
    # The tasks of this round that have not started are no longer worth sending.
    is_round_over: bool = False
    # The provider failed on it, so it waits for the next run.
    is_put_off: bool = False


# One of the tasks in a request.
_Member = tuple[_Active, Task]


class OnlineDriver:
    """Sends each request at once. A job whose next model `may_ask` refuses is not finished, and ends up in `left`."""

    def __init__(
        self,
        models: ModelChain,
        queue: JobQueue,
        tick: Callable[[], None] = lambda: None,
        may_ask: Callable[[str], bool] = lambda model: True,
    ) -> None:
        self._models = models
        self._steps = models.steps
        self._fingerprint = models.brief.fingerprint
        self._queue = queue
        self._stop_signal = models.stop_signal
        self._tick = tick
        self._may_ask = may_ask
        self._workers: set[asyncio.Task[None]] = set()
        self._most_workers = 0
        self._working = 0
        self._spot_checks = 0
        # The tasks of each request that can be sent, and those that wait for others to share theirs.
        self._ready: deque[list[_Member]] = deque()
        self._groups: Groups[_Member] = Groups()
        # Outcomes that took no request, and are not yet known to be stored.
        self._unawaited: list[Awaitable[object]] = []
        # The last failure of each record that stays pending.
        self._failures: dict[str, str] = {}
        self.left: list[Job] = []

    async def run(self, jobs: int, most_workers: int | None = None) -> RunStopped | None:
        """Work until the queue is empty or the run stops. `jobs` is about how many there are.

        Returns the trouble to end on, if the provider failed on some records.
        """
        self._most_workers = most_workers or self._models.concurrency
        self._add_workers(jobs)
        await self._supervise()
        return left_unanswered(len(self._failures), [*self._failures.values()][-1]) if self._failures else None

    def _add_workers(self, wanted: int) -> None:
        for _ in range(min(wanted, self._most_workers - self._working)):
            self._working += 1
            self._workers.add(asyncio.create_task(self._work()))

    async def _supervise(self) -> None:
        stop_signal, deadline = self._stop_signal, None
        while self._workers:
            done, _ = await asyncio.wait(self._workers, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_EXCEPTION)
            self._workers -= done
            for worker in done:
                if not worker.cancelled():
                    worker.result()
            self._tick()
            if stop_signal.is_urgent:
                deadline = deadline or time.monotonic() + _GRACE_SECONDS
            if stop_signal.stop:
                # An answer on its way is paid for, so it is worth waiting for.
                in_time = deadline is None or time.monotonic() < deadline
                for worker in self._workers - (stop_signal.in_flight if in_time else set()):
                    worker.cancel()

    async def _work(self) -> None:
        try:
            while not self._stop_signal.stop:
                if self._ready:
                    await self._send(self._ready.popleft())
                elif self._spot_checks < _MOST_SPOT_CHECKS_IN_FLIGHT and (job := await self._queue.next_job()):
                    # Workers leave while every job at hand waits for another's answer.
                    self._add_workers(1)
                    self._steps.take_up(job)
                    await self._plan(_Active(job))
                elif self._unawaited:
                    # Jobs may be waiting for one of these.
                    await self._until_all_is_stored()
                else:
                    # While others work, their jobs may still join a request that is not full.
                    self._make_ready(self._groups.rest() if self._working == 1 else [])
                    if not self._ready:
                        return
        except RunStopped as stop:
            self._stop_signal.request(stop)
        finally:
            self._working -= 1

    async def _send(self, request: list[_Member]) -> None:
        spot_checks = sum(task.is_spot_check for _, task in request)
        self._spot_checks += spot_checks
        try:
            await (self._ask_together(request) if len(request) > 1 else self._ask(*request[0]))
        finally:
            self._spot_checks -= spot_checks

    async def _plan(self, active: _Active) -> None:
        step = await self._steps.next_step(active.job)
        if isinstance(step, Conclusion):
            self._unawaited.append(self._queue.hand_in(self._steps.outcome(active.job, step)))
            if active.job.answers or len(self._unawaited) >= _FREE_OUTCOMES_AT_ONCE:
                await self._until_all_is_stored()
        elif not self._may_ask(step[0].model):
            self.left.append(active.job)
        else:
            active.open_tasks, active.is_round_over = len(step), False
            self._make_ready([full for task in step for full in self._groups.add(task, (active, task))])

    async def _until_all_is_stored(self) -> None:
        last, self._unawaited = self._unawaited[-1], []
        await last

    def _make_ready(self, requests: list[list[_Member]]) -> None:
        self._ready.extend(requests)
        self._add_workers(len(self._ready) - 1)

    async def _ask_together(self, request: list[_Member]) -> None:
        tasks, log = [task for _, task in request], AttemptLog(self._models.spending.count)
        model, shares = tasks[0].model, None
        try:
            if self._may_ask(model):
                shares = await self._models.sessions[model].answer_together(tasks, log)
            if shares is None:
                for active, _ in request:
                    await self._end_task(active)
                return
            taken = (
                self._take(active, answer_in(share, task, len(tasks), self._fingerprint), share.attempts)
                for (active, task), share in zip(request, shares, strict=True)
            )
            await asyncio.gather(*taken)
        finally:
            self._stop_signal.in_flight.discard(asyncio.current_task())

    async def _ask(self, active: _Active, task: Task) -> None:
        log, result = AttemptLog(self._models.spending.count), None
        try:
            if not active.is_round_over and self._may_ask(task.model):
                session = self._models.sessions[task.model]
                if task.images:
                    result = await session.answer_with_images(task, log, self._queue.file_of)
                else:
                    result = await session.answer(task, log)
        except (RunStopped, asyncio.CancelledError):
            if log.attempts:
                self._queue.hand_in(Outcome(active.job, Deferred(log.failure), attempts=log.attempts))
            raise
        if result is None:
            active.is_round_over = True
            await self._end_task(active)
        elif isinstance(result, Deferred):
            active.is_put_off = active.is_round_over = True
            self._failures[active.job.id] = result.failure or ""
            await self._queue.hand_in(Outcome(active.job, result, attempts=log.attempts))
        else:
            await self._take(active, Answer(task.model, task.scope, result, self._fingerprint), log.attempts)

    async def _take(self, active: _Active, answer: Answer, attempts: list[Attempt]) -> None:
        # Validators may run while the answer is taken in, and a stop must not drop it meanwhile.
        self._stop_signal.in_flight.add(worker := asyncio.current_task())
        try:
            outcome = await self._steps.take_in(active.job, answer, attempts)
        finally:
            self._stop_signal.in_flight.discard(worker)
        if outcome.answer:
            active.job = active.job.after(answer)
            active.is_round_over |= cancels_other_parts(answer.verdict)
        await self._queue.hand_in(outcome)
        if outcome.answer:
            await self._end_task(active)

    async def _end_task(self, active: _Active) -> None:
        active.open_tasks -= 1
        if not (active.open_tasks or active.is_put_off):
            await self._plan(active)
