"""The online driver: workers take tasks to their models, and wind down when the run stops.

A worker holds one request at a time, and takes no other until its answer is stored. So the number of workers bounds
both the requests in flight and what a kill can lose. The items of records in progress go before any new record.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Protocol

from extract.backends.base import AttemptLog
from extract.backends.stop_messages import left_unanswered
from extract.errors import RunStopped
from extract.planning.parts import cancels_other_parts
from extract.planning.planner import Conclusion
from extract.planning.sharing import Groups
from extract.records import Answer, Attempt, Deferred, Job, Outcome, Reason, Rejected, Task
from extract.runner.model_chain import ModelChain

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
# Outcomes that cost nothing go to the store in groups of this size.
_FREE_OUTCOMES_AT_ONCE = 500
# A learned model is much quicker than its checks, and would otherwise be through the records before one came back.
_MOST_CHECKS_IN_FLIGHT = 4


class JobQueue(Protocol):
    """Where jobs come from and outcomes go."""

    async def next_job(self) -> Job | None: ...

    def hand_in(self, outcome: Outcome) -> Awaitable[object]:
        """Takes the outcome at once. The result is ready when it is safe."""


@dataclass(slots=True)
class _Record:
    """A record in progress. Its items go in rounds: the next is planned when the last of this one has ended."""

    job: Job
    open_items: int = 0
    # The items of this round that have not started are no longer worth sending.
    is_round_over: bool = False
    # The provider failed on it, so it waits for the next run.
    is_put_off: bool = False


_Item = tuple[_Record, Task]


class OnlineDriver:
    """A record whose next model `may_ask` refuses is not finished here, and ends up in `left`."""

    def __init__(
        self,
        models: ModelChain,
        queue: JobQueue,
        tick: Callable[[], None] = lambda: None,
        may_ask: Callable[[str], bool] = lambda model: True,
    ) -> None:
        self._models = models
        self._queue = queue
        self._stop_signal = models.stop_signal
        self._tick = tick
        self._may_ask = may_ask
        self._workers: set[asyncio.Task[None]] = set()
        self._most_workers = 0
        self._working = 0
        self._checks_in_flight = 0
        # The items of each request that can be sent, and those that wait for others to share theirs.
        self._ready: deque[list[_Item]] = deque()
        self._groups: Groups[_Item] = Groups()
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
                elif self._checks_in_flight < _MOST_CHECKS_IN_FLIGHT and (job := await self._queue.next_job()):
                    # Workers leave while every job at hand waits for another's answer.
                    self._add_workers(1)
                    self._models.take_up(job)
                    await self._plan(_Record(job))
                elif self._unawaited:
                    # Jobs may be waiting for one of these.
                    await self._until_all_is_stored()
                else:
                    # While others work, their records may still fill a request up.
                    self._make_ready(self._groups.rest() if self._working == 1 else [])
                    if not self._ready:
                        return
        except RunStopped as stop:
            self._stop_signal.request(stop)
        finally:
            self._working -= 1

    async def _send(self, items: list[_Item]) -> None:
        checks = sum(record.job.is_check for record, _ in items if record.job.answers)
        self._checks_in_flight += checks
        try:
            await (self._ask_together(items) if len(items) > 1 else self._ask(*items[0]))
        finally:
            self._checks_in_flight -= checks

    async def _plan(self, record: _Record) -> None:
        step = await self._models.next_step(record.job)
        if isinstance(step, Conclusion):
            self._unawaited.append(self._queue.hand_in(self._models.outcome(record.job, step)))
            if record.job.answers or len(self._unawaited) >= _FREE_OUTCOMES_AT_ONCE:
                await self._until_all_is_stored()
        elif not self._may_ask(step[0].model):
            self.left.append(record.job)
        else:
            record.open_items, record.is_round_over = len(step), False
            self._make_ready([full for item in step for full in self._groups.add(item, (record, item))])

    async def _until_all_is_stored(self) -> None:
        last, self._unawaited = self._unawaited[-1], []
        await last

    def _make_ready(self, requests: list[list[_Item]]) -> None:
        self._ready.extend(requests)
        if len(self._ready) > 1:
            self._add_workers(len(self._ready) - 1)

    async def _ask_together(self, together: list[_Item]) -> None:
        items, log = [item for _, item in together], AttemptLog(self._models.spending.count)
        model, shares = items[0].model, None
        try:
            if self._may_ask(model):
                shares = await self._models.sessions[model].answer_together(items, log)
            if shares is None:
                for record, _ in together:
                    await self._end_item(record)
                return
            taken = (
                self._take(record, self._models.answer_in(share, item, len(items)), share.attempts)
                for (record, item), share in zip(together, shares, strict=True)
            )
            await asyncio.gather(*taken)
        finally:
            self._stop_signal.in_flight.discard(asyncio.current_task())

    async def _ask(self, record: _Record, item: Task) -> None:
        log, result = AttemptLog(self._models.spending.count), None
        try:
            if not record.is_round_over and self._may_ask(item.model):
                result = await self._models.sessions[item.model].answer(item, log)
        except (RunStopped, asyncio.CancelledError):
            if log.attempts:
                self._queue.hand_in(Outcome(record.job, Deferred(log.failure), attempts=log.attempts))
            raise
        if result is None:
            record.is_round_over = True
            await self._end_item(record)
        elif isinstance(result, Deferred):
            record.is_put_off = record.is_round_over = True
            self._failures[record.job.id] = result.failure or ""
            await self._queue.hand_in(Outcome(record.job, result, attempts=log.attempts))
        else:
            await self._take(
                record, Answer(item.model, item.scope, result, self._models.brief.fingerprint), log.attempts
            )

    async def _take(self, record: _Record, answer: Answer, attempts: list[Attempt]) -> None:
        """The usual record is settled by its one answer, in one transaction. Any other answer is stored first."""
        job, verdict = record.job, answer.verdict
        if answer.scope.is_whole and isinstance(step := await self._step_after(job, answer), Conclusion):
            await self._queue.hand_in(self._models.outcome(job, step, attempts))
            return
        record.job = replace(job, answers=(*job.answers, answer))
        if isinstance(verdict, Rejected) and verdict.reason is Reason.PROVIDER_ERROR:
            record.job = replace(record.job, failed_runs=0, failed_before=False)
        record.is_round_over |= cancels_other_parts(verdict)
        await self._queue.hand_in(Outcome(job, Deferred(), attempts=attempts, answer=answer))
        await self._end_item(record)

    async def _step_after(self, job: Job, answer: Answer) -> list[Task] | Conclusion:
        if not (job.answers or job.fill):
            return await self._models.next_step(job, answer)
        # An earlier model's merged answer is validated again here, and a stop must not drop this answer meanwhile.
        self._stop_signal.in_flight.add(worker := asyncio.current_task())
        try:
            return await self._models.next_step(job, answer)
        finally:
            self._stop_signal.in_flight.discard(worker)

    async def _end_item(self, record: _Record) -> None:
        record.open_items -= 1
        if not (record.open_items or record.is_put_off):
            await self._plan(record)
