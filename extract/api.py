"""`extract.run` and `extract.apply`, and their async forms."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from extract.config.pipeline import Pipeline
from extract.logged_warnings import LoggedWarnings, warnings_so_far
from extract.runner.calling import call, call_async
from extract.runner.options import RunFlags, options_from
from extract.runner.run import Run
from extract.runner.summary import Summary
from extract.stop_signal import StopSignal

if TYPE_CHECKING:
    from extract.frames import Model, Result


def run(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """Run a pipeline. For why it stopped, see `Summary.stop_reason`.

    Raises where the command exits 2 or 75, and where the only model is a learned one whose file cannot be used.
    """
    summary, was_interrupted = call(_prepare_run(pipeline, flags))
    if was_interrupted:
        raise KeyboardInterrupt
    return summary


async def run_async(pipeline: Pipeline | str | os.PathLike[str], **flags: Unpack[RunFlags]) -> Summary:
    """`run`, without blocking the event loop. Cancelling it keeps finished work."""
    return await call_async(_prepare_run(pipeline, flags))


def apply(data: Any, schema: "type[Model]", *, model: str, **keywords: Any) -> "Result[Model]":
    """Extract the pydantic class `schema` from each text of `data`.

    `data` is a list of strings or dicts, or a polars, pandas or Arrow table. `Path` objects in place of texts are read
    as documents. The keywords are a pipeline file's keys, such as `text`, `id`, `base_url`, `instructions`, `examples`,
    `many`, `max_cost` and `database`.

    The result has `rows` and `rejects` as polars frames, `objects` and `summary`. A stop, such as a spent quota or
    Ctrl-C, returns the rows so far: see `summary.stop_reason`.
    """
    # It is imported here, since a run has no need of polars.
    from extract.frames import ApplyCall

    result, _ = call(ApplyCall(data, schema, model, keywords).execute)
    return result


async def apply_async(data: Any, schema: "type[Model]", *, model: str, **keywords: Any) -> "Result[Model]":
    """`apply`, without blocking the event loop. If it is cancelled, the same call goes on from where it was."""
    from extract.frames import ApplyCall

    return await call_async(ApplyCall(data, schema, model, keywords).execute)


def _prepare_run(pipeline: Pipeline | str | os.PathLike[str], flags: RunFlags) -> Callable[[StopSignal], Summary]:
    loaded = pipeline if isinstance(pipeline, Pipeline) else Pipeline.load(pipeline)
    options = options_from(flags)

    def execute(stop_signal: StopSignal) -> Summary:
        with stop_signal.as_current(), LoggedWarnings().gathering():
            return replace(Run(loaded, options, stop_signal).execute(), warnings=warnings_so_far())

    return execute
