"""`extract.run` and `extract.apply`, and their async forms."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, SupportsIndex, TypedDict, Unpack, cast

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError
from extract.logged_warnings import LoggedWarnings, warnings_so_far
from extract.runner.calling import call, call_async
from extract.runner.run import Options, Run
from extract.runner.summary import Summary
from extract.sources.reading import as_text
from extract.stop_signal import StopSignal
from extract.store.work import Selection

if TYPE_CHECKING:
    from extract.frames.result import Model, Result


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

    `data` is a list of strings or dicts, or a polars, pandas or Arrow table. The keywords are a pipeline file's keys,
    such as `text`, `id`, `base_url`, `instructions`, `examples`, `max_cost` and `database`.

    The result has `rows` and `rejects` as polars frames, `objects` and `summary`. A stop, such as a spent quota or
    Ctrl-C, returns the rows so far: see `summary.stop_reason`.
    """
    result, _ = call(_prepare_apply(data, schema, model, keywords))
    return result


async def apply_async(data: Any, schema: "type[Model]", *, model: str, **keywords: Any) -> "Result[Model]":
    """`apply`, without blocking the event loop. If it is cancelled, the same call goes on from where it was."""
    return await call_async(_prepare_apply(data, schema, model, keywords))


def options_from(flags: RunFlags) -> Options:
    if unknown := flags.keys() - RunFlags.__optional_keys__:
        raise TypeError(f"unknown argument {min(unknown)!r}; `Pipeline.load` takes input, model, base_url and database")
    limit, ids = flags.get("limit"), flags.get("ids", ())
    if limit is not None and not (isinstance(limit, SupportsIndex) and limit >= 0):
        raise ConfigError(f"`limit` is {limit!r}. Give how many records to send at most, as a whole number: limit=10.")
    is_one = isinstance(ids, str) or not isinstance(ids, Iterable)
    # As the cells of an id column are read, so that 1.0 is the id 1.
    ids = () if ids is None else tuple(str(as_text(each, "utf-8")) for each in ([ids] if is_one else ids))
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


def _prepare_run(pipeline: Pipeline | str | os.PathLike[str], flags: RunFlags) -> Callable[[StopSignal], Summary]:
    loaded = pipeline if isinstance(pipeline, Pipeline) else Pipeline.load(pipeline)
    options = options_from(flags)

    def execute(stop_signal: StopSignal) -> Summary:
        with stop_signal.as_current(), LoggedWarnings().gathering():
            return replace(Run(loaded, options, stop_signal).execute(), warnings=warnings_so_far())

    return execute


def _prepare_apply(
    data: Any, schema: Any, model: str, keywords: dict[str, Any]
) -> "Callable[[StopSignal], Result[Any]]":
    # Here, since a run has no need of polars.
    from extract.frames.call import ApplyCall
    from extract.frames.keywords import FLAGS, check_keywords

    check_keywords(keywords)
    keys = {key: value for key, value in keywords.items() if value is not None}
    options = options_from(cast(RunFlags, {flag: keys.pop(flag) for flag in FLAGS if flag in keys}))
    if keywords.get("ids") is not None and not options.selection.ids:
        # A filter that has matched no row must not pay for them all.
        options = replace(options, selection=Selection(limit=0))
    logged = LoggedWarnings()
    with logged.gathering():
        prepared = ApplyCall(data, schema, model, keys, options)

    def execute(stop_signal: StopSignal) -> "Result[Any]":
        with logged.gathering():
            result = prepared.execute(stop_signal)
        result.summary.warnings.extend(logged.sentences())
        return result

    return execute
