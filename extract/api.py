"""`extract.run` and `extract.run_async`."""

import asyncio
import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypedDict, Unpack

from extract.errors import ConfigError
from extract.pipeline import Pipeline
from extract.runner.run import Options, Run
from extract.runner.summary import Summary
from extract.stop_signal import StopSignal
from extract.store.queue import Selection


class RunFlags(TypedDict, total=False):
    """As the flags of `extract run`."""

    limit: int | None
    dry_run: bool
    refresh: bool
    retry_rejected: bool
    ids: Iterable[str]
    batch: bool
    ray: str | None


def run(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """Run a pipeline. Raises where the command exits 2 or 75; for any other stop, see `Summary.stop_reason`."""
    future, stop_signal = _start(pipeline, flags)
    try:
        return future.result()
    except KeyboardInterrupt:
        stop_signal.interrupt()
        wait([future])
        raise


async def run_async(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """`run`, without blocking the event loop. Cancelling it keeps finished work."""
    future, stop_signal = _start(pipeline, flags)
    running = asyncio.wrap_future(future)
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
    selection = Selection(flags.get("refresh", False), flags.get("retry_rejected", False), ids, limit)
    return Options(selection, flags.get("dry_run", False), flags.get("batch", False), flags.get("ray"))


def _start(pipeline: Pipeline | str | os.PathLike[str], flags: RunFlags) -> tuple[Future[Summary], StopSignal]:
    """In a thread with a loop of its own, so that a caller's loop, as in a notebook, is no obstacle."""
    loaded = pipeline if isinstance(pipeline, Pipeline) else Pipeline.load(pipeline)
    options, stop_signal = options_from(flags), StopSignal()
    thread = ThreadPoolExecutor(1, "extract-run")
    future = thread.submit(lambda: Run(loaded, options, stop_signal).execute())
    thread.shutdown(wait=False)
    return future, stop_signal
