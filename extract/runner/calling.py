"""Doing a run for a program that has called us: in which thread, and how Ctrl-C or a cancellation winds it down."""

import asyncio
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import Context
from typing import TypeVar

from extract.stop_signal import StopSignal
from extract.usercode import time_limit

Result = TypeVar("Result")


def call(work: Callable[[StopSignal], Result]) -> tuple[Result, bool]:
    """Return the work's result, and whether Ctrl-C was pressed. One winds the work down, and a second raises."""
    stop_signal = StopSignal()
    if _can_run_here():
        return _run_here(work, stop_signal)
    future = _start(work, stop_signal)
    try:
        return future.result(), False
    except KeyboardInterrupt:
        stop_signal.interrupt()
        wait([future])
        if future.exception():
            raise
        return future.result(), True


async def call_async(work: Callable[[StopSignal], Result]) -> Result:
    """Return the work's result. A cancellation winds the work down, and is then raised."""
    stop_signal = StopSignal()
    running = asyncio.wrap_future(_start(work, stop_signal))
    try:
        # Jupyter turns an interrupt into a cancellation, but only once something wakes its idle loop.
        while not running.done():
            await asyncio.wait([running], timeout=time_limit.TICK_SECONDS)
    except asyncio.CancelledError:
        stop_signal.interrupt()
        await asyncio.wait([running])
        raise
    return running.result()


def _can_run_here() -> bool:
    """Whether this is the main thread, where a signal can end the user's code, and that thread is free for a run.

    It is not while it runs an event loop, or has signal handlers whose exceptions could land in a validator.
    """
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return False
    return (
        time_limit.takes_signals()
        and signal.getsignal(signal.SIGINT) in (signal.default_int_handler, signal.SIG_IGN, signal.SIG_DFL)
        and not any(callable(signal.getsignal(kind)) for kind in (signal.SIGTERM, signal.SIGALRM, signal.SIGHUP))
    )


def _run_here(work: Callable[[StopSignal], Result], stop_signal: StopSignal) -> tuple[Result, bool]:
    pressed, before = [], signal.getsignal(signal.SIGINT)

    def on_ctrl_c(number: int, _frame: object) -> None:
        pressed.append(signal.signal(number, signal.default_int_handler))
        stop_signal.interrupt()

    # A shell starts a background job with Ctrl-C ignored, and so it stays.
    signal.signal(signal.SIGINT, on_ctrl_c if before is signal.default_int_handler else before)
    try:
        # An empty context, so that the caller's decimal precision does not apply.
        return Context().run(work, stop_signal), bool(pressed)
    except BaseException:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, before)


def _start(work: Callable[[StopSignal], Result], stop_signal: StopSignal) -> Future[Result]:
    """Start the work in a thread of its own, so that a caller's event loop, as in a notebook, is no obstacle."""
    thread = ThreadPoolExecutor(1, "extract-run")
    future = thread.submit(work, stop_signal)
    thread.shutdown(wait=False)
    return future
