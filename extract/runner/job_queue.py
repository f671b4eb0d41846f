"""The workers' side of the store: jobs from the ledger, and outcomes committed in small groups."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from extract.errors import RunStopped, StopReason
from extract.records import Job, Outcome
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.twins import Twins
from extract.stop_signal import StopSignal
from extract.store.db import database_trouble

Result = TypeVar("Result")
# How long an outcome waits for others to share its commit.
_LINGER_SECONDS = 0.04


class StoredJobs:
    """A worker takes no new job until its last outcome is committed, so a kill loses at most one each."""

    def __init__(
        self,
        pages: Iterator[list[Job]],
        recorder: OutcomeRecorder,
        database: str,
        stop_signal: StopSignal,
        twins: Twins | None = None,
    ) -> None:
        self._pages = pages
        self._recorder = recorder
        self._database = database
        self._stop_signal = stop_signal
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
                while not self._jobs:
                    twins = self._twins
                    if (twins and twins.is_full) or not (
                        page := await self._in_the_store(lambda: next(self._pages, []))
                    ):
                        break
                    self._jobs.extend(twins.let_through(page) if twins else page)
                if not self._jobs:
                    return None
        self._out.add(self._jobs[0].id)
        return self._jobs.popleft()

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
        """A commit that has crashed stays among the unfinished, so `close` raises its error."""
        if not (commit.cancelled() or commit.exception()):
            self._unfinished.discard(commit)
        elif not self._stop_signal.stop:
            self._stop_signal.request(RunStopped(StopReason.DATABASE, "The outcomes could not be stored."))
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def close(self) -> None:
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
                await self._in_the_store(lambda: self._recorder.commit(group))
            except RunStopped as stop:
                self._stop_signal.request(stop)
            else:
                # Only now, since a page that was read before this commit lacks its answers.
                self._jobs.extendleft(reversed(self._twins.released_by(group) if self._twins else ()))

    async def _in_the_store(self, function: Callable[[], Result]) -> Result:
        """A database that stalls must not hold up the event loop. Where it cannot, a thread only costs CPU."""
        with database_trouble(self._database):
            if not (self._calls_in_the_thread or self._recorder.store.db.could_wait()):
                return function()
            self._calls_in_the_thread += 1
            # The context says for whom its messages are worded.
            result = await asyncio.get_running_loop().run_in_executor(self._thread, copy_context().run, function)
            # Not after a cancellation, since the call may still be running.
            self._calls_in_the_thread -= 1
            return result
