"""A run over the records of a frame."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import cast

import polars as pl
import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, InputError
from extract.frames.shared_table import has_evidence, kept_columns, kept_values
from extract.records import Accepted, Job, Outcome
from extract.runner.intake import Intake
from extract.runner.run import Options, Run
from extract.runner.summary import Summary
from extract.schema.asking import Brief
from extract.schema.loaders import ValuesWithInstance
from extract.sources.frames import FrameSource
from extract.sources.reading import hashed_id, position
from extract.stop_signal import StopSignal
from extract.store.db import Store, ledger
from extract.store.rows import ResultTables, Writer
from extract.store.schemas import Versions
from extract.store.work import Queue, RecordCounts, Selection
from extract.text import excerpt

log = logging.getLogger("extract")
# No server cuts a prompt to fewer.
_FEWEST_TOKENS_CUT = 500


class FrameRun(Run):
    """By id, `accepted` has the fresh rows that it made, and `answered_by` their models."""

    def __init__(self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, brief: Brief) -> None:
        super().__init__(pipeline, options, stop_signal, brief)
        self.accepted: dict[str, ValuesWithInstance] = {}
        self.answered_by: dict[str, str | None] = {}


class InMemoryRun(FrameRun):
    """`store` stands in for the pipeline's database."""

    def __init__(
        self,
        pipeline: Pipeline,
        options: Options,
        stop_signal: StopSignal,
        brief: Brief,
        source: FrameSource,
        store: Store,
    ) -> None:
        super().__init__(pipeline, options, stop_signal, brief)
        self.source, self.store = source, store

    def _open_if_run_before(self, stack: ExitStack) -> Store:
        return self.store

    def _new_intake(self, stack: ExitStack) -> Intake:
        return Intake(self.pipeline, self.options.selection, self.stop_signal, stack, self.source)

    def _new_writer(self, results: ResultTables) -> Writer:
        return _InMemoryWriter(results, self)


class DatabaseRun(FrameRun):
    """The table may be a pipeline's too. So where `evidence` or `keep` is not given, it follows what the table has."""

    def __init__(
        self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, brief: Brief, frame: pl.DataFrame
    ) -> None:
        super().__init__(pipeline, options, stop_signal, brief)
        self._frame = frame
        self._existing: Store | None = None
        # The columns that the table keeps, and the frame lacks.
        self._lacking: list[str] = []

    @cached_property
    def source(self) -> FrameSource:
        """Read once the table is open, since what it keeps is a part of a hashed id."""
        settings = self.pipeline.source
        keep = tuple(name for name in settings.keep if name not in self._lacking)
        return FrameSource(self._frame, settings.model_copy(update={"keep": keep}), by_position=False)

    def _execute(self, stack: ExitStack) -> Summary:
        if store := super()._open_if_run_before(stack):
            if "evidence" not in self.pipeline.model_fields_set:
                store = replace(store, keeps_evidence=has_evidence(store))
            self._follow_kept_columns(store)
        self._existing = store
        if unknown := set(self.options.selection.ids).difference(self.source.ids):
            raise ConfigError(
                f"`ids` has {excerpt(min(unknown), 80)}, and no row of `data` has that id. "
                f"Its ids look like: {', '.join(excerpt(id, 80) for id in self.source.ids[:3])}."
            )
        return super()._execute(stack)

    def _follow_kept_columns(self, store: Store) -> None:
        kept = kept_columns(store)
        if kept and "keep" not in self.pipeline.source.model_fields_set:
            self._keep_the_same(kept, store)
        if self._lacking or set(kept).difference(self.pipeline.source.keep):
            self.source.kept_before = before = kept_values(store, self.source.ids)
            with_text = compress(self.source.ids, map(str.strip, self.source.texts))
            if self._lacking and not all(id in before for id in with_text):
                log.warning(
                    f"`{store.table}` keeps the column `{self._lacking[0]}`, which `data` lacks. Stored rows keep "
                    "their values, and new rows get null. To fill it in, add that column to `data`."
                )

    def _keep_the_same(self, kept: list[str], store: Store) -> None:
        """Keep what the table keeps, unless that would give stored records new hashed ids."""
        given, fields = self.pipeline, {column.name.casefold() for column in self.brief.schema.layout.columns}
        keep = tuple(name for name in kept if name.casefold() not in fields)
        self.pipeline = given.model_copy(update={"source": given.source.model_copy(update={"keep": keep})})
        self._lacking = [name for name in keep if position(self._frame.columns, name, "`data`") is None]
        if not self.source.has_hashed_ids:
            return
        if kept_values(store, (hashed_id(text, {}) for text in self.source.texts)):
            # These texts were stored before the table kept anything.
            self.pipeline, self._lacking = given, []
            del self.source
        elif self._lacking:
            raise InputError(
                f"The ids of `{store.table}` are a hash of the text and the column `{self._lacking[0]}`, which `data` "
                "lacks, so its stored records would not be found. Add that column, or pass keep=[] if these are new."
            )

    def _open_if_run_before(self, stack: ExitStack) -> Store | None:
        return self._existing

    def _new_intake(self, stack: ExitStack) -> Intake:
        return Intake(self.pipeline, self.options.selection, self.stop_signal, stack, self.source)

    def _new_writer(self, results: ResultTables) -> Writer:
        return _CollectingWriter(results, self)

    def _new_queue(self, versions: Versions) -> Queue:
        last_model = self.pipeline.models[-1].name
        return _QueueAmong(versions, self.options.selection, self.run_id, last_model, set(self.source.ids))


class _CollectingWriter(Writer):
    def __init__(self, results: ResultTables, run: FrameRun) -> None:
        super().__init__(run.store, results, run.run_id, run.brief.fingerprint)
        self._rows, self._answered_by = run.accepted, run.answered_by

    def write(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        # First, so that the caller gets what was paid for even if the database fails now.
        for each in outcomes:
            made_under = each.job.fill.fingerprint if each.job.fill else each.fingerprint
            if isinstance(each.result, Accepted) and made_under in (None, self.fingerprint):
                self._rows[each.job.id] = cast(ValuesWithInstance, each.result.values)
                self._answered_by[each.job.id] = each.model
        stored = super().write(outcomes)
        for given, each in zip(outcomes, stored, strict=True):
            if each is not given:
                # The database has refused this row.
                self._rows.pop(each.job.id, None)
        return stored

    def withdraw(self, ids: Sequence[str]) -> None:
        for id in ids:
            self._rows.pop(id, None)
            self._answered_by.pop(id, None)
        super().withdraw(ids)


class _InMemoryWriter(_CollectingWriter):
    """Nobody can read its result tables or its audit trail, so it keeps only what finds an answer to be redone."""

    def _store_rows(self, accepted: Sequence[tuple[Outcome, Accepted]]) -> None:
        return

    def _audit(self, outcomes: Sequence[Outcome]) -> None:
        needed = [
            replace(outcome, attempts=[replace(attempt, asked="", answer="")])
            for outcome in outcomes
            for attempt in outcome.attempts
            if attempt.kind == "reading" or attempt.usage.input * (attempt.scope.shared or 1) >= _FEWEST_TOKENS_CUT
        ]
        super()._audit(needed)


class _QueueAmong(Queue):
    """Only these ids are worked on, since a small frame must not pay for all that a large one has left pending."""

    def __init__(
        self, versions: Versions, selection: Selection, run_id: str, last_model: str, ids: Collection[str]
    ) -> None:
        super().__init__(versions, replace(selection, limit=None), run_id, last_model)
        self._ids, self._limit = ids, selection.limit

    def size(self) -> int:
        due = sum(id in self._ids for id in self._ids_where(self._due))
        return due if self._limit is None else min(due, self._limit)

    def pages(self) -> Iterator[list[Job]]:
        left = self.size()
        for page in super().pages() if left else ():
            if jobs := [job for job in page if job.id in self._ids][:left]:
                yield jobs
            if not (left := left - len(jobs)):
                return

    def pages_among(self, ids: Sequence[str]) -> Iterator[list[Job]]:
        return super().pages_among([id for id in ids if id in self._ids])

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        counts = super().counts(in_source)
        others = sum(id not in self._ids for id in self._ids_where(self._waiting)) if counts.carried else 0
        return replace(counts, pending=counts.pending - others, carried=counts.carried - others)

    def _ids_where(self, condition: sa.ColumnElement[bool]) -> Iterator[str]:
        query = sa.select(ledger.c.record_id).where(self._store.ours(ledger), condition)
        return (row[0] for page in self._store.pages(query, ledger.c.seq) for row in page)
