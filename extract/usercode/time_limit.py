"""The time limit on the user's code, and the thread in which that code runs.

A file's import, its validators and its async look-ups share one thread, since what they share, such as a SQLite
connection, can be bound to one. That is the main thread where possible: there a signal ends code that is out of time,
even in a sleep or a regular expression. Any other caller hands the code to a daemon thread, and leaves that thread
behind if it gets stuck.
"""

import asyncio
import logging
import math
import os
import signal
import sys
import threading
import weakref
from _thread import interrupt_main
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from time import monotonic, sleep
from traceback import StackSummary
from types import FrameType
from typing import Any, Generic, TypeVar

from extract.config.limits import amount_from
from extract.stop_signal import StopSignal, code_was_abandoned, current_stop
from extract.usercode.threads import DaemonExecutor, LoopThread, as_exception

Result = TypeVar("Result")
VARIABLE = "EXTRACT_CODE_TIMEOUT"
TICK_SECONDS = 0.1
_SECONDS = 20
_SECONDS_TO_LOAD = 30
# How long code that is interrupted or cancelled has to tidy up.
_TIDYING_SECONDS = 0.5
_STUCK_AFTER_SECONDS = 5
# It is not SIGALRM, which the user's code may have its own use for. Windows has neither.
_SIGNAL = getattr(signal, "SIGVTALRM", 0)


class TimedOut(Exception):
    def __init__(self, seconds: float, stack: StackSummary) -> None:
        super().__init__(f"no result within {seconds:g} s")
        self.seconds = seconds
        self.stack = stack


def seconds_allowed(*, to_load: bool = False) -> float:
    seconds = amount_from(VARIABLE, _SECONDS)
    return max(seconds, _SECONDS_TO_LOAD) if to_load else seconds


def takes_signals() -> bool:
    return bool(_SIGNAL) and threading.current_thread() is threading.main_thread()


def within_limit(function: Callable[[], Result], seconds: float) -> Result:
    """Call a function of the user's. Raises TimedOut, or the run's stop, whatever it made of being interrupted."""
    if takes_signals():
        return _call_here(function, seconds)
    thread = _code_thread()
    future = thread.call(partial(copy_context().run, _call_here, function, seconds))
    while not wait([future], TICK_SECONDS).done:
        _check_stop()
        if timed_out := _stuck_in(thread):
            # A call that has not started is waiting behind a look-up, and gets a new thread.
            if future.cancel():
                return within_limit(function, seconds)
            raise timed_out
    return future.result()


async def awaited_within_limit(awaitable: Awaitable[Result], seconds: float) -> Result:
    """Await the user's code, which may block its event loop for this long in all. Raises only an `Exception`."""
    running = _Steps(awaitable, seconds).until_cancelled()
    if takes_signals():
        return await running
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(running, _code_thread().loop))


async def is_done_within(running: "asyncio.Future[Any]", seconds: float) -> bool:
    """Wait for a task. Time for which other code blocks the event loop is not counted against it."""
    waits = math.ceil(min(seconds, 1e9) / TICK_SECONDS)
    for _ in range(waits):
        if (await asyncio.wait([running], timeout=min(seconds / waits, TICK_SECONDS)))[0]:
            return True
    code_was_abandoned.set()
    return False


@dataclass(slots=True)
class _Call:
    seconds: float
    deadline: float
    stop_signal: StopSignal | None = None
    # Where it was first interrupted. The deadline is then the end of its time to tidy up.
    stack: StackSummary | None = None

    def is_due(self) -> bool:
        is_stopped = self.stack is None and self.stop_signal is not None and self.stop_signal.is_overdue
        return is_stopped or monotonic() > self.deadline


# The call that each thread is in, by the thread's id.
_calls: dict[int | None, _Call] = {}


def _call_here(function: Callable[[], Result], seconds: float) -> Result:
    _check_stop()
    call = _Call(seconds, monotonic() + seconds, current_stop.get())
    try:
        result = _run(call, function)
    except BaseException:
        if call.stack is None:
            raise
    if call.stack is None:
        return result
    code_was_abandoned.set()
    _check_stop()
    raise TimedOut(seconds, call.stack)


def _run(call: _Call, function: Callable[[], Result]) -> Result:
    thread, is_main = threading.get_ident(), takes_signals()
    _calls[thread] = call
    try:
        if is_main:
            _start_timers()
        return _enter(function)
    finally:
        del _calls[thread]
        if is_main:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _enter(function: Callable[[], Result]) -> Result:
    """Mark the stack: only frames above this one are interrupted, so an interruption never lands in our own code."""
    return function()


def _stack_of_the_call(frame: FrameType | None) -> StackSummary | None:
    """Return the stack from `_enter` up to a frame, or None if that frame is in no call."""
    lines = []
    while frame and frame.f_code is not _enter.__code__:
        lines.append((frame, frame.f_lineno or 0))
        frame = frame.f_back
    return StackSummary.extract(iter(lines[::-1]), lookup_lines=False) if frame else None


def _check_stop() -> None:
    if (stop_signal := current_stop.get()) and stop_signal.is_overdue:
        stop_signal.check()


# In the main thread, a signal interrupts the call.


class _Interrupt(BaseException):
    """Ends code that is out of time. It is no `Exception`, so that the user's usual handlers let it pass."""


class _RepeatedInterrupt(_Interrupt):
    """Ends a loop with a bare `except:`. Raising it makes the signal pending, so the next one comes in that handler."""

    __init__ = staticmethod(partial(interrupt_main, _SIGNAL))  # type: ignore[arg-type]


_watching = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A forked process has no watching thread.
    os.register_at_fork(after_in_child=lambda: _watching.release() if _watching.locked() else None)


def _start_timers() -> None:
    """Have the signal sent by a thread, which ends a wait, and by a CPU timer, which ends code that holds the GIL."""
    _install_handler()
    signal.setitimer(signal.ITIMER_VIRTUAL, TICK_SECONDS, TICK_SECONDS)
    if _watching.acquire(blocking=False):
        threading.Thread(target=_watch, args=[threading.get_ident()], name="extract-time-limit", daemon=True).start()


@cache
def _install_handler() -> None:
    signal.signal(_SIGNAL, _on_signal)


def _on_signal(_number: int, frame: FrameType | None) -> None:
    call = _calls.get(threading.get_ident())
    if call and call.is_due() and (stack := _stack_of_the_call(frame)) is not None:
        if call.stack is not None:
            raise _RepeatedInterrupt
        call.stack, call.deadline = stack, monotonic() + _TIDYING_SECONDS
        raise _Interrupt


def _watch(main: int) -> None:
    """Signal the main thread whenever its call is due. One thread serves a run of calls, so each costs little."""
    reported = None
    while True:
        sleep(TICK_SECONDS)
        if (call := _calls.get(main)) is None:
            _watching.release()
            # A call may have begun just before the release.
            if not (main in _calls and _watching.acquire(blocking=False)):
                return
        elif call.is_due():
            signal.pthread_kill(main, _SIGNAL)
            is_stuck = monotonic() > call.deadline + _STUCK_AFTER_SECONDS
            if is_stuck and call is not reported and (stack := _stack_of_the_call(sys._current_frames()[main])):
                reported = call
                logging.getLogger("extract").warning(
                    "%s line %s is in a call that cannot be interrupted, so the work waits for it. "
                    "Give that call a timeout.",
                    *(stack[-1].filename, stack[-1].lineno),
                )


# Any other thread has a daemon thread for the user's code.


class _Owner:
    """Holds a thread's code thread, and closes it when that thread ends."""

    def __init__(self) -> None:
        self.thread = LoopThread("extract-user-code")
        weakref.finalize(self, self.thread.close).atexit = False


_local = threading.local()


def _code_thread() -> LoopThread:
    if not hasattr(_local, "owner") or _stuck_in(_local.owner.thread):
        _local.owner = _Owner()
    thread: LoopThread = _local.owner.thread
    return thread


def _stuck_in(thread: threading.Thread) -> TimedOut | None:
    """Return the error for the call that a thread is in, if that call is out of time."""
    call = _calls.get(thread.ident)
    if call is None or monotonic() <= call.deadline:
        return None
    code_was_abandoned.set()
    return TimedOut(call.seconds, _stack_of_the_call(sys._current_frames().get(thread.ident or 0)) or StackSummary())


class _Steps(Generic[Result]):
    """Takes the user's coroutine from one `await` to the next, so that a step that blocks is a call with a limit."""

    def __init__(self, awaitable: Awaitable[Result], seconds: float) -> None:
        self._awaitable = awaitable
        self._seconds_left = seconds
        # While its result is wanted, a cancellation is its own, as from `asyncio.timeout`.
        self._cancellations_left = math.inf

    async def until_cancelled(self) -> Result:
        # The loop's own executor is waited for at the end, and a call to `asyncio.to_thread` can hang.
        (loop := asyncio.get_running_loop()).set_default_executor(DaemonExecutor())
        running = asyncio.ensure_future(self)
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            # The run's own loop cannot close while a task ignores its cancellation. A daemon thread's need not.
            self._cancellations_left = 1 if takes_signals() else math.inf
            running.add_done_callback(lambda done: done.cancelled() or done.exception())
            running.cancel()
            loop.call_later(2 * _TIDYING_SECONDS, running.cancel)
            raise

    def __await__(self) -> Generator[Any, Any, Result]:
        coroutine: Any = self._as_coroutine()
        step = partial(coroutine.send, None)
        try:
            while self._cancellations_left >= 0:
                started = monotonic()
                waiting_for = _call_here(step, self._seconds_left)
                self._seconds_left -= monotonic() - started
                try:
                    step = partial(coroutine.send, (yield waiting_for))
                except (Exception, asyncio.CancelledError) as error:
                    self._cancellations_left -= 1
                    step = partial(coroutine.throw, error)
        except StopIteration as done:
            result: Result = done.value
            return result
        except BaseException as error:
            raise as_exception(error) from None
        finally:
            if coroutine.cr_frame and takes_signals():
                with suppress(BaseException):
                    _run(_Call(0, deadline=0, stack=StackSummary()), partial(coroutine.throw, _RepeatedInterrupt))
        raise asyncio.CancelledError

    async def _as_coroutine(self) -> Result:
        return await self._awaitable
