"""One call of `apply`, from its arguments to its result."""

import gc
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from extract.applying.frame_run import FrameRun
from extract.applying.input_frame import input_frame
from extract.applying.keywords import in_keywords, pipeline_from
from extract.applying.result import NoRow, Result, result_of
from extract.applying.unfinished import store_for
from extract.applying.verdicts import PENDING, StoredVerdicts, rows_set_aside
from extract.errors import ExtractError, InputError, RunStopped, StopReason
from extract.runner.run import Options
from extract.runner.summary import Summary
from extract.schema.given_class import ValuesWithInstance, schema_of_class
from extract.schema.gold import listed_gold
from extract.schema.task import Task
from extract.secrets import strike
from extract.sources.frames import FrameSource
from extract.stop_signal import StopSignal
from extract.store.session import NeverRun, Store, open_store
from extract.text import counted, digest, printable

log = logging.getLogger("extract")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
_KEPT = "What was paid for is kept in %s. The same call goes on from there; with limit=0 it returns the rows so far."


@contextmanager
def _errors_in_keywords() -> Iterator[None]:
    try:
        yield
    except ExtractError as error:
        if not isinstance(error, RunStopped):
            error.args = (in_keywords(str(error)),)
        raise


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Python's default is to look for cycles every few records, which takes a tenth of the CPU while rows pile up.

    Of several calls at once, the first puts the program's own setting back.
    """
    before = gc.get_threshold()
    if not 0 < before[0] < _ALLOCATIONS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


class ApplyCall:
    """Making one checks the arguments and every row, and sends nothing."""

    @_errors_in_keywords()
    def __init__(self, data: Any, schema: Any, model: str, keys: dict[str, Any], options: Options) -> None:
        self._options, self._has_database = replace(options, wants_bar=True), "database" in keys
        self._schema = schema_of_class(schema)
        self._frame, text = input_frame(data, *map(keys.get, ("text", "id", "keep")))
        listed = keys.pop("examples") if isinstance(keys.get("examples"), list | tuple) else ()
        self._pipeline = pipeline = pipeline_from(keys | {"text": text}, model, self._schema.name)
        if taken := [field.name for field in self._schema.stored_shape.fields if field.name in self._frame.columns]:
            raise InputError(
                f"`{taken[0]}` is both a field of {self._schema.name} and a column of `data`, and the rows need both. "
                'Rename or drop the column. For a list of strings, name it with text="source".'
            )
        self._task = Task.of(self._schema, pipeline, listed_gold(listed, "examples", self._schema))
        self._source = FrameSource(self._frame, pipeline.source, by_position=not (self._has_database or "id" in keys))

    @_errors_in_keywords()
    @_collecting_seldom()
    def execute(self, stop_signal: StopSignal) -> Result[Any]:
        if self._has_database:
            run = FrameRun(self._pipeline, self._options, stop_signal, self._task, self._source, None)
            with stop_signal.as_current():
                summary = run.execute()
            return self._told(self._result(run, summary, open_store(self._pipeline, "read")), is_kept=True)
        with store_for(self._key(), "rows", stop_signal) as held:
            run = FrameRun(self._pipeline, self._options, stop_signal, self._task, self._source, held.store)
            was_resumed = held.is_kept
            try:
                with stop_signal.as_current():
                    summary = run.execute()
            except KeyboardInterrupt:
                log.warning(_KEPT, "this process")
                raise
            finally:
                # Until there is a result, an exception must not lose what was paid for.
                held.is_kept |= run.models.spending.total.requests > 0
            result = self._result(run, summary, nullcontext(held.store))
            is_a_trial = summary.stop_reason == StopReason.LIMIT and not was_resumed
            held.is_kept &= bool(stop_signal.is_urgent or summary.pending) and not is_a_trial
            return self._told(result, is_kept=held.is_kept)

    def _key(self) -> str:
        """Limits, prices and keys are left out, since a caller changes those in order to go on."""
        models = [(each.name, each.base_url, each.extra_body) for each in self._pipeline.models]
        asked = repr([self._task.fingerprint, models, self._pipeline.source.on_duplicate])
        return digest("".join(digest("\0".join(each)) for each in ([asked], self._source.ids, self._source.texts)))

    def _result(self, run: FrameRun, summary: Summary, opening: AbstractContextManager[Store]) -> Result[Any]:
        source, stored = self._source, StoredVerdicts(self._task)
        summary = replace(summary, message=summary.message and in_keywords(summary.message))
        aside = rows_set_aside(source, keep_last=self._pipeline.source.on_duplicate == "last")
        others = {
            id: source.texts[position]
            for position, id in enumerate(source.ids)
            if id not in run.accepted and position not in aside
        }
        by_id: dict[str, ValuesWithInstance | NoRow] = dict.fromkeys(
            others, NoRow(PENDING, f"The call ended before it had an answer ({summary.stop_reason}).")
        )
        try:
            with opening as store:
                by_id.update(stored.of(store, others))
        except NeverRun:
            pass
        except RunStopped as stop:
            if summary.stop_reason != StopReason.DATABASE:
                summary = replace(summary, stop_reason=stop.stop_reason.value, message=str(stop))
        if stored.stale:
            log.warning(
                f"{counted(stored.stale, 'stored answer')} came from an earlier class, instructions or examples. "
                "To ask for only the new and changed fields, pass fill=True; to redo them, refresh=True."
            )
        return result_of(self._frame, source, self._schema.stored_shape, by_id | run.accepted, aside, summary)

    def _told(self, result: Result[Any], *, is_kept: bool) -> Result[Any]:
        """A stop raises nothing, so it must not pass unseen."""
        if result.summary.exit_code:
            pending = (result.rejects.get_column("_reason") == PENDING).sum()
            lines = [
                printable(strike(result.summary.message or "")),
                f"The result has {counted(result.rows.height, 'row')}, and {pending:,} pending among its rejects.",
            ]
            if is_kept and result.summary.stop_reason != StopReason.DATABASE:
                lines.append(_KEPT % ("the database" if self._has_database else "this process"))
            log.warning("%s", "\n".join(lines))
        return result
