"""The workers' side of the store: jobs from the ledger, and outcomes committed in small groups."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from extract.errors import RunStopped, StopReason
from extract.records import Input
from extract.runner.drawing import file_to_send
from extract.runner.model_chain import ModelChain
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.twins import Twins
from extract.spending import Spending
from extract.store.db import database_trouble
from extract.store.work import Queue
from extract.tasks import Job, Outcome

Result = TypeVar("Result")
# How long an outcome waits for others to share its commit.
_LINGER_SECONDS = 0.04


@dataclass
class Work:
    """What any driver works with: the models, where the jobs come from, and where their outcomes go."""

    models: ModelChain
    queue: Queue
    recorder: OutcomeRecorder
    # The database's URL, for messages.
    database: str

    def commit(self, outcomes: list[Outcome], uncounted: Spending | None = None) -> list[Job]:
        """Store outcomes, and return the jobs that follow from them."""
        return self.queue.follow_ups(self.recorder.commit(outcomes, uncounted))


class StoredJobs:
    """The online driver's queue. No worker goes on before its outcome is committed, so a kill loses one each."""

    def __init__(self, work: Work, pages: Iterator[list[Job]], twins: Twins | None = None) -> None:
        self._work = work
        self._pages = pages
        self._stop_signal = work.models.stop_signal
        self._twins = twins
        # One thread, because there is one connection. It counts as busy until its caller has the result.
        self._thread = ThreadPoolExecutor(1, "extract-writer")
        self._calls_in_the_thread = 0
        self._jobs: deque[Job] = deque()
        self._fetching = asyncio.Lock()
        self._out: set[str] = set()
        self._group: list[Outcome] = []
        # One for each outcome of the group, so that cancelling a worker cancels no commit.
        self._waiters: list[asyncio.Future[None]] = []
        self._everyone_waits = asyncio.Event()
        self._committing = asyncio.Lock()
        self._unfinished: set[asyncio.Task[None]] = set()

    async def next_job(self) -> Job | None:
        if not self._jobs:
            async with self._fetching:
                while not (self._jobs or (self._twins and self._twins.is_full)):
                    if not (page := await self._in_the_store(lambda: next(self._pages, []))):
                        break
                    self._jobs.extend(self._let_through(page))
                if not self._jobs:
                    return None
        self._out.add(self._jobs[0].id)
        return self._jobs.popleft()

    async def file_of(self, input: Input, file_hash: str) -> bytes | None:
        return await self._in_the_store(partial(file_to_send, self._work.recorder.store, input, file_hash))

    def _let_through(self, jobs: list[Job]) -> list[Job]:
        return self._twins.let_through(jobs) if self._twins else jobs

    def hand_in(self, outcome: Outcome) -> "asyncio.Future[None]":
        self._group.append(outcome)
        self._out.discard(outcome.job.id)
        if not self._out:
            self._everyone_waits.set()
        if not self._waiters:
            commit = asyncio.create_task(self._commit_group())
            self._unfinished.add(commit)
            commit.add_done_callback(partial(self._wake, self._waiters))
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        return waiter

    def _wake(self, waiters: list["asyncio.Future[None]"], commit: "asyncio.Task[None]") -> None:
        """Wake the workers of a commit. If it has crashed, it stays among the unfinished, so that `aclose` raises."""
        if not (commit.cancelled() or commit.exception()):
            self._unfinished.discard(commit)
        elif not self._stop_signal.stop:
            self._stop_signal.request(RunStopped(StopReason.DATABASE, "The outcomes could not be stored."))
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def aclose(self) -> None:
        await asyncio.gather(*self._unfinished)
        self._thread.shutdown()

    async def _commit_group(self) -> None:
        timer = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._everyone_waits.set)
        await self._everyone_waits.wait()
        timer.cancel()
        async with self._committing:
            group, self._group, self._waiters = self._group, [], []
            self._everyone_waits.clear()
            try:
                released = await self._in_the_store(lambda: self._work.commit(group))
            except RunStopped as stop:
                self._stop_signal.request(stop)
            else:
                # Twins are released only now, since a page that was read before this commit lacks its answers.
                released += self._twins.released_by(group) if self._twins else []
                self._jobs.extendleft(reversed(self._let_through(released)))

    async def _in_the_store(self, function: Callable[[], Result]) -> Result:
        """Call the store, in a thread if the database could stall the event loop. Elsewhere a thread only costs CPU."""
        with database_trouble(self._work.database):
            if not (self._calls_in_the_thread or self._work.recorder.store.db.could_wait()):
                return function()
            self._calls_in_the_thread += 1
            # The context says for whom its messages are worded.
            result = await asyncio.get_running_loop().run_in_executor(self._thread, copy_context().run, function)
            # Not after a cancellation, since the call may still be running.
            self._calls_in_the_thread -= 1
            return result
