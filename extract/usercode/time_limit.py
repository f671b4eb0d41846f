"""The time limit on the user's code, and the thread in which that code runs.

It is always the same thread for a file's import, its validators and its async look-ups, since what they share, such as
a SQLite connection, can be bound to one. That is the main thread where possible, as only it can be interrupted in a
wait. Any other thread hands the code to a thread that it can leave behind.
"""

import asyncio
import math
import threading
import types
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Generator
from concurrent.futures import wait
from contextvars import copy_context
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from extract.errors import seconds_from
from extract.stop_signal import code_was_abandoned
from extract.threads import DaemonExecutor, LoopThread, as_exception
from extract.usercode.interruption import (
    TICK_SECONDS,
    check_stop,
    end_coroutine,
    interruptible,
    stuck_in,
    takes_signals,
)

Result = TypeVar("Result")
VARIABLE = "EXTRACT_CODE_TIMEOUT"
_SECONDS = 20
_SECONDS_TO_LOAD = 30
# How long a cancelled coroutine has to tidy up.
_TIDYING_SECONDS = 1
_local = threading.local()


def seconds_allowed(*, to_load: bool = False) -> float:
    seconds = seconds_from(VARIABLE, _SECONDS)
    return max(seconds, _SECONDS_TO_LOAD) if to_load else seconds


def within_limit(function: Callable[[], Result], seconds: float) -> Result:
    """Raises TimedOut, or the run's stop."""
    if takes_signals():
        return interruptible(function, seconds)
    thread = _code_thread()
    future = thread.call(partial(copy_context().run, interruptible, function, seconds))
    while not wait([future], TICK_SECONDS).done:
        check_stop()
        if timed_out := stuck_in(thread):
            # If it has not started, it is a look-up that the thread is stuck in.
            if future.cancel():
                return within_limit(function, seconds)
            raise timed_out
    return future.result()


async def awaited_within_limit(awaitable: Awaitable[Result], seconds: float) -> Result:
    """It may block its event loop for that long in all. It raises only an `Exception`, and cancelling it ends it."""
    if takes_signals():
        return await _watched(awaitable, seconds)
    return await asyncio.wrap_future(
        asyncio.run_coroutine_threadsafe(_watched(awaitable, seconds), _code_thread().loop)
    )


async def is_done_within(running: "asyncio.Future[Any]", seconds: float) -> bool:
    """Time for which other code blocks the event loop is not counted, since that is no fault of this task's."""
    waits = math.ceil(min(seconds, 1e9) / TICK_SECONDS)
    for _ in range(waits):
        if (await asyncio.wait([running], timeout=min(seconds / waits, TICK_SECONDS)))[0]:
            return True
    code_was_abandoned.set()
    return False


class _Owner:
    """Lives as long as the thread that it belongs to, and ends that thread's code thread."""

    def __init__(self) -> None:
        self.thread = LoopThread("extract-user-code")
        weakref.finalize(self, self.thread.close).atexit = False


def _code_thread() -> LoopThread:
    if not hasattr(_local, "owner") or stuck_in(_local.owner.thread):
        _local.owner = _Owner()
    thread: LoopThread = _local.owner.thread
    return thread


async def _watched(awaitable: Awaitable[Result], seconds: float) -> Result:
    async def whole() -> Result:
        return await awaitable

    async def in_steps() -> Result:
        result: Result = await steps.run()
        return result

    # The loop's own executor is waited for at the end, and a call to `asyncio.to_thread` can hang.
    (loop := asyncio.get_running_loop()).set_default_executor(DaemonExecutor())
    steps = _Steps(whole(), seconds)
    running = asyncio.create_task(in_steps())
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        steps.cancellations_left = 1
        running.add_done_callback(lambda done: done.cancelled() or done.exception())
        running.cancel()
        loop.call_later(_TIDYING_SECONDS, running.cancel)
        raise


class _Steps:
    """Takes a coroutine from one `await` to the next, so that a step that blocks can be interrupted."""

    def __init__(self, coroutine: Coroutine[Any, Any, Any], seconds: float) -> None:
        self._coroutine = coroutine
        self._seconds_left = seconds
        # While its result is wanted, a cancellation is its own, as from `asyncio.timeout`.
        self.cancellations_left = math.inf

    @types.coroutine
    def run(self) -> Generator[Any, Any, Any]:
        step = partial(self._coroutine.send, None)
        try:
            while self.cancellations_left >= 0:
                started = monotonic()
                waiting_for = interruptible(step, self._seconds_left)
                self._seconds_left -= monotonic() - started
                try:
                    step = partial(self._coroutine.send, (yield waiting_for))
                except (Exception, asyncio.CancelledError) as error:
                    self.cancellations_left -= 1
                    step = partial(self._coroutine.throw, error)
        except StopIteration as done:
            return done.value
        except BaseException as error:
            raise as_exception(error) from None
        finally:
            if getattr(self._coroutine, "cr_frame", None):
                end_coroutine(self._coroutine)
