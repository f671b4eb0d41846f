"""`extract.run` and `extract.run_async`."""

import asyncio
import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import Context
from typing import TypedDict, Unpack

from extract.errors import ConfigError
from extract.pipeline import Pipeline
from extract.runner.run import Options, Run
from extract.runner.summary import Summary
from extract.schema.interruption import takes_signals
from extract.stop_signal import StopSignal
from extract.store.queue import Selection


class RunFlags(TypedDict, total=False):
    """As the flags of `extract run`."""

    limit: int | None
    dry_run: bool
    refresh: bool
    fill: bool
    retry_rejected: bool
    allow_missing: bool
    ids: Iterable[str]
    batch: bool
    ray: str | None


def run(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """Run a pipeline. Raises where the command exits 2 or 75; for any other stop, see `Summary.stop_reason`."""
    execute, stop_signal = _prepare(pipeline, flags)
    if _can_run_here():
        return _run_here(execute, stop_signal)
    future = _start(execute)
    try:
        return future.result()
    except KeyboardInterrupt:
        stop_signal.interrupt()
        wait([future])
        raise


async def run_async(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """`run`, without blocking the event loop. Cancelling it keeps finished work."""
    execute, stop_signal = _prepare(pipeline, flags)
    running = asyncio.wrap_future(_start(execute))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        stop_signal.interrupt()
        await asyncio.wait([running])
        raise


def options_from(flags: RunFlags) -> Options:
    if unknown := flags.keys() - RunFlags.__optional_keys__:
        raise TypeError(f"unknown argument {min(unknown)!r}; `Pipeline.load` takes input, model, base_url and database")
    limit, ids = flags.get("limit"), flags.get("ids", ())
    if limit is not None and limit < 0:
        raise ConfigError("`limit` is negative. Give how many records to send at most.")
    ids = (ids,) if isinstance(ids, str) else tuple(map(str, ids))
    selection = Selection(
        flags.get("refresh", False), flags.get("retry_rejected", False), ids, limit, flags.get("fill", False)
    )
    return Options(
        selection,
        flags.get("dry_run", False),
        flags.get("batch", False),
        flags.get("ray"),
        flags.get("allow_missing", False),
    )


def _prepare(pipeline: Pipeline | str | os.PathLike[str], flags: RunFlags) -> tuple[Callable[[], Summary], StopSignal]:
    loaded = pipeline if isinstance(pipeline, Pipeline) else Pipeline.load(pipeline)
    options, stop_signal = options_from(flags), StopSignal()

    def execute() -> Summary:
        with stop_signal.as_current():
            return Run(loaded, options, stop_signal).execute()

    return execute, stop_signal


def _can_run_here() -> bool:
    """The main thread is best, since only there can all of the user's code be interrupted.

    It will not do while it runs an event loop, or has signal handlers whose exceptions could land in a validator.
    """
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return False
    return (
        takes_signals()
        and signal.getsignal(signal.SIGINT) in (signal.default_int_handler, signal.SIG_IGN, signal.SIG_DFL)
        and not any(callable(signal.getsignal(each)) for each in (signal.SIGTERM, signal.SIGALRM, signal.SIGHUP))
    )


def _run_here(execute: Callable[[], Summary], stop_signal: StopSignal) -> Summary:
    """Ctrl-C winds the run down first. A second one does not wait."""
    pressed, before = [], signal.getsignal(signal.SIGINT)

    def on_ctrl_c(number: int, _frame: object) -> None:
        pressed.append(signal.signal(number, signal.default_int_handler))
        stop_signal.interrupt()

    # A shell starts a background job with Ctrl-C ignored, and so it stays.
    signal.signal(signal.SIGINT, on_ctrl_c if before is signal.default_int_handler else before)
    try:
        # An empty context, so that the caller's decimal precision does not apply.
        return Context().run(execute)
    finally:
        signal.signal(signal.SIGINT, before)
        if pressed:
            raise KeyboardInterrupt from None


def _start(execute: Callable[[], Summary]) -> Future[Summary]:
    """In a thread with a loop of its own, so that a caller's loop, as in a notebook, is no obstacle."""
    thread = ThreadPoolExecutor(1, "extract-run")
    future = thread.submit(execute)
    thread.shutdown(wait=False)
    return future
