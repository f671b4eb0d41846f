"""One call of `apply`, from its arguments to its result."""

import gc
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from extract.config.secrets import strike
from extract.errors import InputError, RunStopped, StopReason
from extract.frames.data import input_frame
from extract.frames.keywords import as_names, pipeline_from, split_keywords
from extract.frames.result import ID_COLUMNS, Finding, NoRow, Result, result_of
from extract.frames.stores import SharedTable, held_in_memory
from extract.frames.verdicts import PENDING, Verdicts, rows_set_aside
from extract.logged_warnings import LoggedWarnings
from extract.runner.run import Ends, Run
from extract.runner.summary import Summary
from extract.schema.asking import Brief
from extract.schema.loaders import schema_of_class
from extract.schema.validation import listed_gold
from extract.sources.frames import FrameSource
from extract.stop_signal import StopSignal
from extract.store.db import NeverRun, Store, open_store
from extract.text import counted, digest, printable
from extract.wording import Caller

log = logging.getLogger("extract")
_NAME_COLUMNS = ("text", "id", "keep")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
_KEPT = "What was paid for is kept in %s. The same call goes on from there; with limit=0 it returns the rows so far."


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Have Python look for cycles less often, since by default that takes a tenth of the CPU while rows pile up.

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
    """One call of `apply`. Making one checks the arguments, and sends nothing."""

    def __init__(self, data: Any, schema: Any, model: str, keywords: dict[str, Any]) -> None:
        self._logged = LoggedWarnings()
        with self._speaking():
            self._prepare(data, schema, model, keywords)

    @contextmanager
    def _speaking(self) -> Iterator[None]:
        """Word the messages for a caller who has keywords, and gather the warnings for the summary."""
        with Caller(has_keywords=True).addressed(), self._logged.gathering():
            yield

    def _prepare(self, data: Any, schema: Any, model: str, keywords: dict[str, Any]) -> None:
        keys, self._options = split_keywords(keywords)
        self._has_database = "database" in keys
        self._schema = schema_of_class(schema)
        keys = keys | {key: as_names(keys[key]) for key in _NAME_COLUMNS if key in keys}
        self._input = input_frame(data, *map(keys.get, _NAME_COLUMNS))
        self._frame, text, _ = self._input
        listed = keys.pop("examples") if isinstance(keys.get("examples"), list | tuple) else ()
        self._pipeline = pipeline = pipeline_from(keys | {"text": text}, model, self._schema.name)
        if taken := [field.name for field in self._schema.stored_shape.fields if field.name in self._frame.columns]:
            raise InputError(
                f"`{taken[0]}` is both a field of {self._schema.name} and a column of `data`, and the rows need both. "
                'Rename or drop the column. For a list of strings, name it with text="source".'
            )
        if pipeline.many and (taken := [name for name in ID_COLUMNS if name in self._frame.columns]):
            raise InputError(
                f"`{taken[0]}` is a column of `data`, and with many=True the result has its own. Rename or drop it."
            )
        examples = listed_gold(listed, "examples", self._schema, many=pipeline.many)
        self._brief = Brief.of(self._schema, pipeline, examples)
        self._verdicts = Verdicts(self._brief)

    def execute(self, stop_signal: StopSignal) -> Result[Any]:
        with self._speaking(), stop_signal.as_current(), _collecting_seldom():
            run = Run(self._pipeline, self._options, stop_signal, self._brief)
            result = self._with_database(run) if self._has_database else self._in_memory(run, stop_signal)
        result.summary.warnings.extend(self._logged.sentences())
        return result

    def _with_database(self, run: Run) -> Result[Any]:
        table = SharedTable(self._pipeline, self._brief, self._input)
        summary = run.execute(table.ends(self._options, self._verdicts))
        return self._told(self._result(table.source, summary, open_store(self._pipeline, "read")), is_kept=True)

    def _in_memory(self, run: Run, stop_signal: StopSignal) -> Result[Any]:
        source = self._input.source(self._pipeline.source, by_position=self._pipeline.source.id is None)
        with held_in_memory(self._key(source), stop_signal, has_items=self._brief.many) as held:
            was_resumed = held.is_kept
            try:
                summary = run.execute(nullcontext(Ends(held.store, (), source, watcher=self._verdicts)))
            except KeyboardInterrupt:
                log.warning(_KEPT, "this process")
                raise
            finally:
                # Until there is a result, an exception must not lose what was paid for.
                held.is_kept |= run.spending.total.requests > 0
            result = self._result(source, summary, nullcontext(held.store))
            held.is_kept &= bool(stop_signal.is_urgent or summary.pending)
            if was_resumed and summary.unchanged:
                answers = counted(summary.unchanged, "answer")
                log.warning(f"Took {answers} from the same call before, which had not finished.")
            return self._told(result, is_kept=held.is_kept)

    def _key(self, source: FrameSource) -> str:
        """Return a hash of what the call asks. It has no limit, price or key, since a caller changes those to go on."""
        models = [(model.name, model.base_url, model.extra_body) for model in self._pipeline.models]
        asked = repr([self._brief.fingerprint, self._brief.many, models, self._pipeline.source.on_duplicate])
        asked += "".join(document.text_hash for document in source.documents.values())
        return digest("".join(digest("\0".join(strings)) for strings in ([asked], source.ids, source.texts)))

    def _result(self, source: FrameSource, summary: Summary, opening: AbstractContextManager[Store]) -> Result[Any]:
        """Put the run's fresh rows together with what the store has for the other records."""
        verdicts = self._verdicts
        aside = rows_set_aside(source, keep_last=self._pipeline.source.on_duplicate == "last")
        texts = {id: source.texts[position] for position, id in enumerate(source.ids) if position not in aside}
        unanswered = NoRow(PENDING, f"The call ended before it had an answer ({summary.stop_reason}).")
        try:
            with suppress(NeverRun), opening as store:
                verdicts.read(store, texts, source.is_stored_in)
        except RunStopped as stop:
            if summary.stop_reason != StopReason.DATABASE:
                summary = replace(summary, stop_reason=stop.stop_reason.value, message=str(stop))
        if verdicts.stale:
            log.warning(
                f"{counted(verdicts.stale, 'stored answer')} came from an earlier class, instructions or examples. "
                "To ask for only the new and changed fields, pass fill=True; to redo them, refresh=True."
            )
        by_id = verdicts.by_record(texts, unanswered)
        found = [[Finding(aside[at])] if at in aside else by_id[id] for at, id in enumerate(source.ids)]
        self._warn_of_other_models(finding.model for findings in found for finding in findings)
        return result_of(self._frame, source, self._schema.stored_shape, found, summary, many=self._brief.many)

    def _warn_of_other_models(self, of_the_rows: Iterable[str | None]) -> None:
        """Warn of rows that other models made, since two that are compared on one table would look the same."""
        ours = {model.name for model in self._pipeline.models}
        if others := Counter(name for name in of_the_rows if name and name not in ours):
            counts = " and ".join(f"{counted(rows, 'row')} from {name}" for name, rows in others.most_common())
            log.warning(
                f"The result has {printable(counts)}, not from {self._pipeline.model.name}, since the table had those "
                "answers. To compare models, give each its own `table`, or leave out `database`. "
                "To replace stored rows, pass refresh=True with their `ids`."
            )

    def _told(self, result: Result[Any], *, is_kept: bool) -> Result[Any]:
        """Return the result, after a warning if the call was stopped, since a stop raises nothing."""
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
