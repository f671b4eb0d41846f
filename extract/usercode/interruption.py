"""Interrupting the user's code in the thread where it runs, when its time is up or the run is stopped.

In the main thread a signal does it, which also ends a sleep, a wait on a socket and a regular expression. Another
thread can be interrupted only between two steps of Python code.
"""

import ctypes
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from traceback import StackSummary
from types import FrameType
from typing import Any, TypeVar

from extract.stop_signal import StopSignal, code_was_abandoned, current_stop
from extract.usercode.neighbours import is_users

Result = TypeVar("Result")
log = logging.getLogger("extract")
TICK_SECONDS = 0.1
# How long interrupted code has to tidy up, before it is interrupted again.
_TIDYING_SECONDS = 0.5
_STUCK_AFTER_SECONDS = 5
_HAS_SIGNALS = hasattr(signal, "setitimer")


class TimedOut(Exception):
    def __init__(self, seconds: float, stack: StackSummary) -> None:
        super().__init__(f"no result within {seconds:g} s")
        self.seconds = seconds
        self.stack = stack


class _Interrupt(BaseException):
    """No `Exception`, so that the user's usual handlers let it pass."""


@dataclass(slots=True)
class _Call:
    seconds: float
    deadline: float
    stop_signal: StopSignal | None
    # Where it first was interrupted, and when it last was.
    stack: StackSummary | None = None
    interrupted_at: float = 0
    is_reported: bool = False
    # Keeps the call from ending while another thread interrupts it, or the interruption would hit later code.
    lock: threading.Lock = field(default_factory=threading.Lock)

    def is_due(self) -> bool:
        if self.stack is not None:
            return time.monotonic() > self.interrupted_at + _TIDYING_SECONDS
        return time.monotonic() > self.deadline or bool(self.stop_signal and self.stop_signal.is_overdue)

    def note_interruption(self, frames: list[FrameType]) -> None:
        self.interrupted_at = time.monotonic()
        if self.stack is None:
            self.stack = _stack_of(frames)


# By thread.
_calls: dict[int, _Call] = {}
_watching = threading.Lock()
_has_handler = False
if hasattr(os, "register_at_fork"):
    # A forked process has no watching thread.
    os.register_at_fork(after_in_child=lambda: _watching.release() if _watching.locked() else None)


def takes_signals() -> bool:
    return _HAS_SIGNALS and threading.current_thread() is threading.main_thread()


def interruptible(function: Callable[[], Result], seconds: float) -> Result:
    """Call it in this thread. Raises TimedOut or the run's stop, whatever the function made of being interrupted."""
    call, thread = _Call(seconds, time.monotonic() + seconds, current_stop.get()), threading.get_ident()
    tracer, is_main = sys.gettrace(), takes_signals()
    check_stop()
    try:
        try:
            _calls[thread] = call
            if is_main:
                _start_cpu_timer()
            if _watching.acquire(blocking=False):
                threading.Thread(target=_watch, name="extract-time-limit", daemon=True).start()
            result = _enter(function)
        finally:
            with call.lock:
                _calls.pop(thread, None)
            if is_main:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except BaseException:
        # A late interruption lands in the block above.
        _calls.pop(thread, None)
        if call.stack is None:
            raise
    if call.stack is None:
        return result
    sys.settrace(tracer)
    code_was_abandoned.set()
    check_stop()
    raise TimedOut(seconds, call.stack)


def check_stop() -> None:
    if (stop_signal := current_stop.get()) and stop_signal.is_overdue:
        stop_signal.check()


def stuck_in(thread: threading.Thread) -> TimedOut | None:
    """What a thread is in, if being interrupted has not ended it."""
    call = _calls.get(thread.ident or 0)
    if call and call.stack is not None and time.monotonic() > call.deadline + 3 * TICK_SECONDS:
        code_was_abandoned.set()
        return TimedOut(call.seconds, call.stack)
    return None


def end_coroutine(coroutine: Coroutine[Any, Any, Any]) -> None:
    """For one that goes on after it was cancelled."""
    frames: list[FrameType] = []
    inner: Any = coroutine
    while frame := getattr(inner, "cr_frame", None):
        frames, inner = [*frames, frame], inner.cr_await
    tracer = sys.gettrace()
    _raise_at_the_next_line(frames)
    with suppress(BaseException):
        # In an empty context, since this has to run after a stop too.
        Context().run(interruptible, lambda: coroutine.throw(_Interrupt()), _TIDYING_SECONDS)
    sys.settrace(tracer)


def _enter(function: Callable[[], Result]) -> Result:
    """Only frames above this one are interrupted, so an interruption never lands in our own code."""
    return function()


def _frames_of_the_call(innermost: FrameType | None) -> list[FrameType]:
    frames: list[FrameType] = []
    while innermost:
        frames.append(innermost)
        if innermost.f_code is _enter.__code__:
            return frames
        innermost = innermost.f_back
    return []


def _stack_of(frames: list[FrameType]) -> StackSummary:
    return StackSummary.extract(((each, each.f_lineno or 0) for each in reversed(frames)), lookup_lines=False)


def _start_cpu_timer() -> None:
    """A regular expression holds the interpreter's lock, so the watching thread could not send the signal.

    It is not SIGALRM, which the user's code may have its own use for.
    """
    global _has_handler
    if not _has_handler:
        signal.signal(signal.SIGVTALRM, _on_signal)
        _has_handler = True
    signal.setitimer(signal.ITIMER_VIRTUAL, TICK_SECONDS, TICK_SECONDS)


def _on_signal(_number: int, frame: FrameType | None) -> None:
    call = _calls.get(threading.get_ident())
    if call and call.is_due() and (frames := _frames_of_the_call(frame)):
        if call.stack is not None:
            _raise_at_the_next_line(frames)
        call.note_interruption(frames)
        raise _Interrupt


def _raise_at_the_next_line(frames: list[FrameType]) -> None:
    """A loop with a bare `except:` swallows an interruption, but not one that is raised in that handler."""

    def raise_again(_frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            raise _Interrupt
        return raise_again

    for frame in filter(is_users, frames):
        frame.f_trace = raise_again
    sys.settrace(lambda *_: None)


def _watch() -> None:
    """One thread watches all calls, so that a call costs next to nothing. It ends when none is in progress."""
    while True:
        time.sleep(TICK_SECONDS)
        for thread, call in _calls.copy().items():
            if call.is_due():
                _interrupt(thread, call)
        if not _calls:
            _watching.release()
            # A call may have begun just before the release.
            if not (_calls and _watching.acquire(blocking=False)):
                return


def _interrupt(thread: int, call: _Call) -> None:
    with call.lock:
        frames = _frames_of_the_call(sys._current_frames().get(thread))
        if not frames or _calls.get(thread) is not call:
            return
        if not (_HAS_SIGNALS and thread == threading.main_thread().ident):
            call.note_interruption(frames)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interrupt))
            return
    signal.pthread_kill(thread, signal.SIGVTALRM)
    if time.monotonic() > call.deadline + _STUCK_AFTER_SECONDS and not call.is_reported:
        call.is_reported, frame = True, next(filter(is_users, frames), frames[0])
        log.warning(
            "%s line %s is in a call that cannot be interrupted, so the work waits for it. Give that call a timeout.",
            *(frame.f_code.co_filename, frame.f_lineno),
        )
