"""The stages of a pipeline with `[kinds]`: its records are divided, and then each kind's documents are asked for."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from extract.config.pipeline import OTHER, STARTER_MODEL, Pipeline
from extract.errors import RunStopped
from extract.kinds import Filing, InboxQueue, InboxWriter, briefs_of, reopen_for_new_kinds
from extract.runner.stage import Shared, Stage, stage_for
from extract.runner.twins import sent_texts
from extract.store.db import OUTDATED, State, Store, chunks, documents, ledger
from extract.store.inputs import MissingRecords
from extract.store.rows import Watcher, Writer, documents_of, entries_by_id, own_id, require_known, tables_for
from extract.store.schemas import prepare_tables
from extract.store.tasks import was_given_up
from extract.store.work import Queue, RecordCounts, Selection
from extract.tasks import WHOLE_ROW, Job
from extract.text import counted

log = logging.getLogger("extract")


class InboxStage(Stage):
    writer_class = InboxWriter

    def __init__(self, pipeline: Pipeline, shared: Shared) -> None:
        self._briefs = briefs = briefs_of(pipeline)
        super().__init__(pipeline, briefs[pipeline.table], shared)
        if pipeline.model.name == STARTER_MODEL:
            log.warning(
                "The starter model is too small to divide records, and loses many to `other`. Name a larger one."
            )
        self.kinds = [stage_for(kind, shared, briefs[kind.table]) for kind in pipeline.tables]

    @property
    def with_later_ones(self) -> Sequence[Stage]:
        return self, *(stage for kind in self.kinds for stage in kind.with_later_ones)

    def prepare(self, store: Store, keep: Sequence[str], watcher: Watcher | None = None) -> None:
        super().prepare(store, keep)
        for kind in self.kinds:
            kind.prepare(store.of(kind.pipeline), keep)
        of_other = store.of(self.pipeline.kind(OTHER))
        brief = self._briefs[of_other.table]
        other = Writer(of_other, tables_for(of_other, brief.schema.layout, ()), self.shared.run_id, brief.fingerprint)
        prepare_tables(other, brief.schema)
        self._writers = {kind.store.table: kind.writer for kind in self.kinds} | {OTHER: other}
        assert isinstance(self.writer, InboxWriter)
        self._filing = self.writer.filing = Filing(self.writer, self._writers)

    def find_what_is_due(self, selection: Selection) -> None:
        store, self._selection = self.store, selection
        for shelf in self._filing.shelves.values():
            with store.db.transaction():
                shelf.reject_the_unreadable()
                shelf.take_out_strays()
                self._filing.cut_again(shelf.records_to_catch_up_on())
        self._follow_missing_records()
        self._warn_of_kinds_that_left()
        reopen_for_new_kinds(store, self.pipeline.kinds)
        self._named = self._named_in_each_store()
        self._queue_documents(None)
        # A record that is half done goes before any new one.
        self._started = list(islice(dict.fromkeys(self._with_documents_due()), selection.limit or 0))
        named = tuple(self._named[store.table])
        limit = 0 if selection.ids and not named else selection.limit and selection.limit - len(self._started)
        super().find_what_is_due(Selection(selection.refresh and bool(named), selection.retry_rejected, named, limit))
        if selection.limit is not None:
            self._queue_documents(self._started)

    def queue_for(self, selection: Selection) -> Queue:
        queue = InboxQueue(
            self.versions, selection, self.shared.run_id, self.pipeline.models[-1].name, collects=self.sender.collects
        )
        queue.kinds = self.pipeline.kinds
        return queue

    def _named_in_each_store(self) -> dict[str, list[str]]:
        """Return the run's ids by the store that has them: a record's, a document's or a row's."""
        stores, ids = [self.store, *(writer.store for writer in self._writers.values())], self._selection.ids
        named = {}
        for store in stores:
            found = entries_by_id(store, [*ids, *(own_id(store, id) for id in ids)])
            there = {
                id for entry in found.values() if entry.state != State.GONE for id in (entry.row_id, entry.record_id)
            }
            named[store.table] = [id for id in ids if id in there]
        require_known(self.store, sorted({*ids} - {*chain(*named.values())}))
        return named

    def _queue_documents(self, records: Sequence[str] | None) -> None:
        """Queue each kind's documents: those that the run's ids name, and with a limit only those of these records."""
        selection = replace(self._selection, limit=None)
        of_named_records = documents_of(self.store, documents.c.record_id.in_(self._named[self.store.table]))
        chosen = [documents_of(self.store, documents.c.record_id.in_(ids)) for ids in chunks(records or ())]
        among = None if records is None else {filed.id for filed in chain(*chosen)}
        for kind in self.kinds:
            table = kind.store.table
            ids = (*self._named[table], *(filed.id for filed in of_named_records if filed.kind == table))
            is_left_out = (selection.ids and not ids) or among == set()
            kind.find_what_is_due(replace(selection, ids=ids, among=among, limit=0 if is_left_out else None))

    def _with_documents_due(self) -> Iterator[str]:
        for kind in self.kinds:
            due = kind.store.records_where(kind.queue.waiting, kind.queue.chosen(), ledger.c.text_hash != OUTDATED)
            if kind.queue.selection.limit != 0:
                yield from (line[0] for page in kind.store.pages(due, ledger.c.seq) for line in page)

    def _follow_missing_records(self) -> None:
        intake = self.shared.intake
        for writer in self._writers.values():
            schema = self._briefs[writer.store.table].schema
            missing = MissingRecords(writer, schema, self.shared.stop_signal.check, is_own_source=False)
            intake.missing_trouble = missing.follow_their_records() or intake.missing_trouble
            intake.failed_rebuild = missing.report() or intake.failed_rebuild

    def _warn_of_kinds_that_left(self) -> None:
        for store in self.store.kinds():
            has_left = store.has_a_table and store.table not in self._writers
            if has_left and (waiting := store.count(ledger, ledger.c.state == State.PENDING)):
                log.warning(
                    f"The kind `{store.table}` has left the pipeline, with {counted(waiting, 'document')} not yet "
                    "read. Put it back to have them read."
                )

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        """Count each record once: as pending or rejected if it, or any document or row of it, is."""
        pending, settled, rejected, run_id = set[str](), set[str](), set[str](), self.shared.run_id
        for stage in (self, *self.kinds):
            store, is_rejected = stage.store, ledger.c.state == State.REJECTED
            is_settled = is_rejected | ((ledger.c.state == State.ACCEPTED) & ~was_given_up(stage.brief.fingerprint))
            for ids, condition in (
                (pending, stage.queue.waiting & (ledger.c.text_hash != OUTDATED)),
                (settled, (ledger.c.run_id == run_id) & is_settled),
                (rejected, is_rejected),
            ):
                ids.update(store.db.execute(store.records_where(condition)).scalars())
        settled -= pending
        active = chunks(pending | settled) if in_source else ()
        of_kinds = [kind.counts(None) for kind in self.kinds]
        return replace(
            RecordCounts.sum_of(of_kinds),
            accepted=len(settled - rejected),
            rejected=len(settled & rejected),
            pending=len(pending),
            carried=sum(len(ids) - in_source(ids) for ids in active if in_source),
            other=self.store.count(documents, documents.c.kind == OTHER, documents.c.run_id == run_id),
        )

    def warn_of_gone_fields(self, counts: RecordCounts) -> None:
        for kind in self.kinds:
            kind.warn_of_gone_fields(counts)

    def estimate(self) -> dict[str, Any]:
        """Add up the stages. A record that is not divided yet counts as one document of the first kind."""
        from extract.runner.estimate import estimate, in_all

        first = self.kinds[0]
        undivided = (
            [Job(job.row, WHOLE_ROW) for job in jobs if job.goal.takes_a_request and not job.reusable]
            for jobs in self.queue.pages()
        )
        with sent_texts(()) as sent:
            guess = estimate(first.models, first.store, undivided, sent) | {"records": 0, "parts": 0}
        records = len(self._started if self._selection.limit is not None else set(self._with_documents_due()))
        dividing = super().estimate()
        return in_all([dividing, guess, *(kind.estimate() for kind in self.kinds)]) | {
            "records": dividing["records"] + records
        }

    def send(self) -> RunStopped | None:
        signal, troubles = self.shared.stop_signal, list[RunStopped | None]()
        # Night after night, a budget would otherwise go on dividing new records, and none on the rows of earlier ones.
        if self.pipeline.run.max_cost is not None and any(self._with_documents_due()):
            troubles += self._send_documents()
            if not signal.stop:
                troubles += [kind.alarm() for kind in self.kinds]
                self.kinds = list(map(self._for_another_round, self.kinds))
        if not signal.stop:
            troubles.append(super().send())
        if not signal.stop:
            self._follow_missing_records()
            self._queue_documents(self._within_the_limit())
            troubles += self._send_documents()
        return next(filter(None, troubles), None)

    def _send_documents(self) -> Iterator[RunStopped | None]:
        for kind in self.kinds:
            if not self.shared.stop_signal.stop:
                with kind.connected():
                    trouble = kind.send()
                yield trouble

    def _for_another_round(self, done: Stage) -> Stage:
        """Return a new stage for a kind, since a chain of models is closed after one round."""
        done.recorder.warn_of_those_given_up()
        kind = stage_for(done.pipeline, self.shared, done.brief)
        kind.prepare(done.store, done.writer.results.keep)
        kind.find_what_is_due(Selection(limit=0))
        kind.failed_rebuild = done.failed_rebuild
        return kind

    def _within_the_limit(self) -> list[str] | None:
        """Return the records whose documents this run may ask for, once it has divided its share. None is all."""
        if (limit := self._selection.limit) is None:
            return None
        divided = self.store.values(ledger.c.row_id, ledger.c.run_id == self.shared.run_id)
        return list(dict.fromkeys([*self._started, *divided]))[:limit]

    def tallied(self, before: RecordCounts) -> dict[str, Any]:
        tables = {table: rows for kind in self.kinds for table, rows in kind.tallied(before)["tables"].items()}
        return {"tables": tables, "reused": self.recorder.reused}
