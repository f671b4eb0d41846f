"""A run over the records of a frame."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import cast

import sqlalchemy as sa

from extract.pipeline import Pipeline
from extract.records import Accepted, Job, Outcome
from extract.runner.intake import Intake
from extract.runner.run import Options, Run
from extract.schema.given_class import ValuesWithInstance
from extract.schema.task import Task
from extract.sources.frames import FrameSource
from extract.stop_signal import StopSignal
from extract.store.queue import Queue, RecordCounts, Selection
from extract.store.results import ResultTables
from extract.store.session import Store
from extract.store.tables import ledger
from extract.store.versions import Versions
from extract.store.writer import Writer


class FrameRun(Run):
    """`in_memory` stands in for the pipeline's database. `accepted` has the fresh rows that it made, by id."""

    def __init__(
        self,
        pipeline: Pipeline,
        options: Options,
        stop_signal: StopSignal,
        task: Task,
        source: FrameSource,
        in_memory: Store | None,
    ) -> None:
        super().__init__(pipeline, options, stop_signal, task)
        self._source, self._in_memory = source, in_memory
        self.accepted: dict[str, ValuesWithInstance] = {}

    def _open_if_run_before(self, stack: ExitStack) -> Store | None:
        return self._in_memory or super()._open_if_run_before(stack)

    def _new_intake(self, stack: ExitStack) -> Intake:
        return Intake(self.pipeline.source, self.options.selection, self.stop_signal, stack, self._source)

    def _new_writer(self, results: ResultTables) -> Writer:
        kind = _InMemoryWriter if self._in_memory else _CollectingWriter
        return kind(self.store, results, self.run_id, self.task.fingerprint, self.accepted)

    def _new_queue(self, versions: Versions) -> Queue:
        if self._in_memory:
            return super()._new_queue(versions)
        last_model = self.pipeline.models[-1].name
        return _QueueAmong(versions, self.options.selection, self.run_id, last_model, set(self._source.ids))


class _CollectingWriter(Writer):
    def __init__(
        self, store: Store, results: ResultTables, run_id: str, fingerprint: str, rows: dict[str, ValuesWithInstance]
    ) -> None:
        super().__init__(store, results, run_id, fingerprint)
        self._rows = rows

    def write(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        # First, so that the caller gets what was paid for even if the database fails now.
        for each in outcomes:
            made_under = each.job.fill.fingerprint if each.job.fill else each.fingerprint
            if isinstance(each.result, Accepted) and made_under in (None, self.fingerprint):
                self._rows[each.job.id] = cast(ValuesWithInstance, each.result.values)
        stored = super().write(outcomes)
        for given, each in zip(outcomes, stored, strict=True):
            if each is not given:
                # The database has refused this row.
                self._rows.pop(each.job.id, None)
        return stored


class _InMemoryWriter(_CollectingWriter):
    """Nobody can read its result tables or its audit trail, so it spends no time or memory on them."""

    def _store_rows(self, accepted: Sequence[tuple[Outcome, Accepted]]) -> None:
        return

    def _audit(self, outcomes: Sequence[Outcome]) -> None:
        return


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

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        counts = super().counts(in_source)
        others = sum(id not in self._ids for id in self._ids_where(self._waiting)) if counts.carried else 0
        return replace(counts, pending=counts.pending - others, carried=counts.carried - others)

    def _ids_where(self, condition: sa.ColumnElement[bool]) -> Iterator[str]:
        query = sa.select(ledger.c.record_id).where(self._store.ours(ledger), condition)
        return (row[0] for page in self._store.pages(query, ledger.c.seq) for row in page)
