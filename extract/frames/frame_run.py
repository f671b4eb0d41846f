"""A run over the records of a frame."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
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
from extract.runner.options import Options
from extract.runner.run import Ends, Run, ends_of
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

    def __init__(
        self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, brief: Brief, table: "SharedTable | None"
    ) -> None:
        super().__init__(pipeline, options, stop_signal, brief)
        self.accepted: dict[str, ValuesWithInstance] = {}
        self.answered_by: dict[str, str | None] = {}
        self._table = table

    def _new_writer(self, results: ResultTables) -> Writer:
        return (_CollectingWriter if self._table else _InMemoryWriter)(results, self)

    def _new_queue(self, versions: Versions) -> Queue:
        if not self._table:
            return super()._new_queue(versions)
        last_model = self.pipeline.models[-1].name
        return _QueueAmong(versions, self.options.selection, self._run_id, last_model, set(self._table.source.ids))


class SharedTable:
    """A table that may be a pipeline's too. Where `evidence` or `keep` is not given, a call follows what it has."""

    def __init__(self, pipeline: Pipeline, brief: Brief, frame: pl.DataFrame) -> None:
        self._pipeline, self._brief, self._frame = pipeline, brief, frame
        self._keep = pipeline.source.keep
        # The columns that the table keeps, and the frame lacks.
        self._lacking: list[str] = []

    @cached_property
    def source(self) -> FrameSource:
        """The frame's records. They are read once the table is open, since what it keeps is a part of a hashed id."""
        keep = tuple(name for name in self._keep if name not in self._lacking)
        return FrameSource(self._frame, self._pipeline.source.model_copy(update={"keep": keep}), by_position=False)

    @contextmanager
    def ends(self, options: Options) -> Iterator[Ends]:
        """Open the table, for a run over the frame."""
        with ends_of(self._pipeline, dry_run=options.dry_run) as own:
            if store := own.store:
                if "evidence" not in self._pipeline.model_fields_set:
                    store = replace(store, keeps_evidence=has_evidence(store))
                self._follow_kept_columns(store)
            if unknown := set(options.selection.ids).difference(self.source.ids):
                raise ConfigError(
                    f"`ids` has {excerpt(min(unknown), 80)}, and no row of `data` has that id. "
                    f"Its ids look like: {', '.join(excerpt(id, 80) for id in self.source.ids[:3])}."
                )
            yield Ends(store, self._keep, self.source)

    def _follow_kept_columns(self, store: Store) -> None:
        kept = kept_columns(store)
        if kept and "keep" not in self._pipeline.source.model_fields_set:
            self._keep_the_same(kept, store)
        if self._lacking or set(kept).difference(self._keep):
            self.source.kept_before = before = kept_values(store, self.source.ids)
            with_text = compress(self.source.ids, map(str.strip, self.source.texts))
            if self._lacking and not all(id in before for id in with_text):
                log.warning(
                    f"`{store.table}` keeps the column `{self._lacking[0]}`, which `data` lacks. Stored rows keep "
                    "their values, and new rows get null. To fill it in, add that column to `data`."
                )

    def _keep_the_same(self, kept: list[str], store: Store) -> None:
        """Keep what the table keeps, unless that would give stored records new hashed ids."""
        fields = {column.name.casefold() for column in self._brief.schema.layout.columns}
        self._keep = tuple(name for name in kept if name.casefold() not in fields)
        self._lacking = [name for name in self._keep if position(self._frame.columns, name, "`data`") is None]
        if not self.source.has_hashed_ids:
            return
        if kept_values(store, (hashed_id(text, {}) for text in self.source.texts)):
            # These texts were stored before the table kept anything.
            self._keep, self._lacking = (), []
            del self.source
        elif self._lacking:
            raise InputError(
                f"The ids of `{store.table}` are a hash of the text and the column `{self._lacking[0]}`, which `data` "
                "lacks, so its stored records would not be found. Add that column, or pass keep=[] if these are new."
            )


class _CollectingWriter(Writer):
    def __init__(self, results: ResultTables, run: FrameRun) -> None:
        super().__init__(run._store, results, run._run_id, run.brief.fingerprint)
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
