"""One run, from the source to the summary."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, RunStopped, StopReason
from extract.files import Readers
from extract.records import Job
from extract.runner.batch import can_batch, require_batches
from extract.runner.estimate import estimate
from extract.runner.intake import Intake
from extract.runner.job_queue import StoredJobs
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.part_loads import PartLoads
from extract.runner.progress import Progress
from extract.runner.ray.cluster import check_address, on_cluster
from extract.runner.ray.executor import RayExecutor
from extract.runner.summary import Summary
from extract.runner.twins import Twins, sent_texts
from extract.schema.asking import Brief
from extract.sources.read import Source
from extract.stop_signal import StopSignal
from extract.store.db import (
    NeverRun,
    Store,
    database_trouble,
    dialect_of,
    note_owner,
    note_readers,
    now,
    open_store,
    tables,
)
from extract.store.rows import ResultTables, Writer, count_replaced, require_known
from extract.store.schemas import Versions, can_be_filled, prepare_tables, revalidate_rejects, warn_of_renames
from extract.store.tasks import load_checks, runs
from extract.store.work import Batches, Queue, RecordCounts, Selection, recent_cut_counts
from extract.text import counted

log = logging.getLogger("extract")


@dataclass(frozen=True)
class Options:
    selection: Selection
    dry_run: bool = False
    batch: bool = False
    ray: str | None = None
    allow_missing: bool = False
    # Whether to show progress though the program has not turned on the log.
    wants_bar: bool = False
    # For a warning, with the pipeline as the user named it.
    rename_command: str = "extract schema rename PIPELINE"


class Run:
    """Raises for bad usage and for a held lock. Every other stop is in the summary.

    `brief` stands in for the one that the pipeline names.
    """

    def __init__(
        self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, brief: Brief | None = None
    ) -> None:
        self._started = time.monotonic()
        self.pipeline = pipeline
        self.options = options
        self.stop_signal = stop_signal
        _check(options)
        self.brief = brief or Brief.load(pipeline)
        self._ray = None if options.ray is None else RayExecutor(self.brief, pipeline.schema_file)
        self.models = ModelChain(self.brief, pipeline.models, pipeline.run, stop_signal, self._ray)
        if options.batch:
            require_batches(self.models.main.backend)
            for session in self.models.sessions.values():
                session.part_size.in_batches = can_batch(session.backend)
        self.run_id = runs.new_run_id()
        self._counts: dict[str, Any] = {}
        self._reused = 0
        # A sentence, when the run ends with a batch open.
        self.open_batches: str | None = None
        # How many of the stale rows have new or changed fields that --fill would ask for, and has failed on.
        self.fillable = self.unfilled = 0

    def execute(self) -> Summary:
        try:
            with ExitStack() as stack:
                return self._execute(stack)
        except RunStopped as stop:
            return self._summary(stop.stop_reason, str(stop))

    def _execute(self, stack: ExitStack) -> Summary:
        pipeline, brief, dry_run = self.pipeline, self.brief, self.options.dry_run
        self.intake = intake = self._new_intake(stack)
        store = self._open_if_run_before(stack)
        intake.stage(store)
        self._counts = self._read_counts(intake.ids) | {"pending": intake.ids}
        readers = self._readers_of_the_input()
        # Only now, so that bad input leaves no empty database behind. An input that has no mode may be private.
        self.store = store = store or stack.enter_context(
            open_store(pipeline, "create", dry_run=dry_run, readers=readers or Readers.OWNER)
        )
        versions = Versions(store, brief)
        self.writer = self._new_writer(ResultTables(store, brief.schema.layout, pipeline.source.keep))
        self._failed_rebuild = prepare_tables(self.writer, brief.schema, self.stop_signal.check)
        note_owner(store.db, pipeline)
        if readers:
            note_readers(store, readers)
        synced = intake.sync(self.writer, brief.schema, allow_missing=self.options.allow_missing)
        self._failed_rebuild = self._failed_rebuild or intake.failed_rebuild
        require_known(store, self.options.selection.ids)
        versions.save_todays()
        self.models.resume_checks(load_checks(store))
        part_loads = PartLoads(store, self.models)
        revalidate_rejects(self.writer, versions, self.stop_signal.check)
        self.recorder = OutcomeRecorder(self.writer, self.models, pipeline.run.max_reject_rate)
        if not dry_run:
            self.models.suspect_cuts(recent_cut_counts(store))
            # An earlier run may have been killed just after it set a learned model aside.
            self.recorder.withdraw_untrusted()
        self.queue = self._new_queue(versions)
        counts = self._count(synced)
        warn_of_renames(versions, self.options.rename_command, has_stale_rows=counts.stale > 0)
        if dry_run:
            troubles = (self._failed_rebuild, self._bad_files(), intake.missing_trouble)
            warning = "\n".join(str(each) for each in troubles if each) or None
            return replace(self._summary(StopReason.DRY_RUN, warning), run_id=None, estimate=self._estimate())
        if self.options.ray is not None and self._ray and self.queue.size():
            stack.enter_context(on_cluster(self.options.ray, self._ray, self.stop_signal))
        runs.start_run(store, self.run_id, pipeline.model.name)
        try:
            with database_trouble(pipeline.database):
                if counts.pending or self.options.batch:
                    # With a factory, the calling program's own event loop stays the thread's current one.
                    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
                        runner.run(self._work())
                    self._reused = self.recorder.reused
                    self._count_without_the_database(counts)
                    part_loads.save()
                    counts = self._count(synced)
                return self._finish(counts)
        except RunStopped as stop:
            # The first error names the cause. Later ones only say that the connection is gone.
            first = self.stop_signal.stop
            raise first if first and first.stop_reason is stop.stop_reason else stop from None

    def _new_intake(self, stack: ExitStack) -> Intake:
        return Intake(self.pipeline, self.options.selection, self.stop_signal, stack)

    def _new_writer(self, results: ResultTables) -> Writer:
        return Writer(self.store, results, self.run_id, self.brief.fingerprint)

    def _new_queue(self, versions: Versions) -> Queue:
        last_model = self.pipeline.models[-1].name
        return Queue(versions, self.options.selection, self.run_id, last_model, for_batch=self.options.batch)

    def _estimate(self) -> dict[str, Any]:
        if self.options.batch:
            from extract.runner.batch import call, endpoint_cache

            endpoint_cache.load(Batches(self.store), call.batch_endpoints(self.models).values())
        with sent_texts(self.queue.twin_keys_in_batches()) as sent:
            return estimate(self.models, self.store, self.queue.pages(), sent)

    def _readers_of_the_input(self) -> Readers | None:
        if not isinstance(source := self.intake.source, Source):
            return None
        return source.readers(dialect_of(self.pipeline.database).file or Path(self.pipeline.schema_file))

    def _open_if_run_before(self, stack: ExitStack) -> Store | None:
        with suppress(NeverRun):
            return stack.enter_context(open_store(self.pipeline, "write", dry_run=self.options.dry_run))
        return None

    def _bad_files(self) -> RunStopped | None:
        trouble = self.intake.source.trouble(found_records=self.intake.read > 0)
        return RunStopped(StopReason.BAD_FILES, trouble) if trouble else None

    async def _work(self) -> None:
        try:
            if trouble := await (self._work_in_batches() if self.options.batch else self._work_online()):
                self.stop_signal.request(trouble)
        finally:
            await self.models.close()

    async def _work_in_batches(self) -> RunStopped | None:
        # Here, since the SDK is slow to import.
        from extract.runner.batch.driver import work_in_batches

        return await work_in_batches(self.models, self.store, self.queue, self.recorder, self.pipeline.database)

    async def _work_online(self) -> RunStopped | None:
        if not (size := self.queue.size()):
            return None
        trouble = await self._ask_online(self.queue.pages(), size)
        while (withdrawn := self.recorder.withdraw_untrusted()) and not self.stop_signal.stop:
            # Records of earlier runs would take this one past its limit, so they wait for the next.
            has_no_limit = self.options.selection.limit is None
            ids = [suspect.id for suspect in withdrawn if has_no_limit or suspect.run_id == self.run_id]
            trouble = await self._ask_online(self.queue.pages_among(ids), len(ids)) or trouble
        return trouble

    async def _ask_online(self, pages: Iterator[list[Job]], size: int) -> RunStopped | None:
        recorder, before = self.recorder, self.recorder.handled
        with (
            sent_texts(self.queue.twin_keys_in_batches()) as in_batches,
            closing(Progress("Extracting", size, wants_bar=self.options.wants_bar)) as progress,
        ):
            twins = Twins(in_batches, self.brief.fingerprint)
            jobs = StoredJobs(pages, recorder, self.pipeline.database, self.stop_signal, twins)
            driver = OnlineDriver(self.models, jobs, lambda: progress.show(recorder.handled - before, recorder.note))
            try:
                return await driver.run(size)
            finally:
                await jobs.close()

    def _read_counts(self, taken: int) -> dict[str, int]:
        return {
            "read": self.intake.read,
            "skipped": self.intake.read - taken,
            "ignored_files": self.intake.source.ignored_files,
            "ignored_attachments": self.intake.unread_attachments,
            "missing": self.intake.missing,
        }

    def _count(self, synced: int) -> RecordCounts:
        all_are_in_the_source = self.store.count(tables.ledger) == synced
        counts = self.queue.counts(None if all_are_in_the_source else self.intake.how_many_of)
        active = counts.accepted + counts.rejected + counts.pending
        self._counts = vars(counts) | self._read_counts(synced) | {"unchanged": synced - (active - counts.carried)}
        self._counts["replaced"] = count_replaced(self.store, self.run_id)
        return counts

    def _count_without_the_database(self, before: RecordCounts) -> None:
        """What the summary says if the database can no longer be asked."""
        accepted, rejected = self.recorder.accepted, self.recorder.rejected
        self._counts |= {
            "accepted": before.accepted + accepted,
            "rejected": before.rejected + rejected,
            "pending": before.pending - accepted - rejected,
        }

    def _finish(self, counts: RecordCounts) -> Summary:
        stop = self.stop_signal.stop
        if stop is None or stop.stop_reason.exit_code <= 1:
            # A person is needed whether or not work is left.
            trouble = self.recorder.alarm() or self._bad_files() or self.intake.missing_trouble or self.models.trouble
            stop = trouble or stop
        if self._failed_rebuild and not self.stop_signal.is_urgent:
            # The next run can meet any other cause again, but not this one.
            stop = RunStopped(StopReason.REBUILD_REJECTS, f"{self._failed_rebuild}\n{stop or ''}".rstrip())
        if batches := Batches(self.store).open():
            where = f"{len(batches):,} open batches" if batches[1:] else "an open batch"
            self.open_batches = f"Waiting for {counted(self.queue.in_batches(), 'record')} in {where}."
            stop = stop or RunStopped(StopReason.BATCH_OPEN, f"{self.open_batches} Run with --batch later to collect.")
        reason = stop.stop_reason if stop else StopReason.LIMIT if counts.pending else StopReason.FINISHED
        settled = {key: self._counts[key] for key in ("accepted", "rejected", "pending")}
        self._tell_of_fills(counts)
        with self.store.db.transaction():
            runs.update_run(
                self.store, self.run_id, self.recorder.totals() | settled | {"ended_at": now(), "stop_reason": reason}
            )
            if self.pipeline.run.audit_days is not None and not self.stop_signal.is_urgent:
                runs.prune_audit(self.store, self.pipeline.run.audit_days)
        return self._summary(reason, str(stop) if stop else None)

    def _tell_of_fills(self, counts: RecordCounts) -> None:
        if counts.stale:
            has_failed = tables.ledger.c.unfilled_under.is_not_distinct_from(self.brief.fingerprint)
            changed = can_be_filled(Versions(self.store, self.brief).worth_filling())
            self.fillable = self.store.count(tables.ledger, changed, ~has_failed)
            self.unfilled = self.store.count(tables.ledger, changed, has_failed)
        if counts.unfilled:
            log.warning(
                f"{counted(counts.unfilled, 'row')} could not be filled, and stayed as before. "
                f"The first is {(self.recorder.first_unfilled or '').rstrip('.')}.\n"
                "They are still marked `_stale`. A person can fill one in: `extract rejects export --id ID`."
            )

    def _summary(self, reason: StopReason, message: str | None = None) -> Summary:
        total = self.models.spending.total
        return Summary(
            run_id=self.run_id,
            stop_reason=reason.value,
            message=message,
            **self._counts,
            reused=self._reused,
            requests=total.requests,
            mode=self.models.mode,
            input_tokens=total.usage.input,
            output_tokens=total.usage.output,
            cached_tokens=total.usage.cached,
            reasoning_tokens=total.usage.reasoning,
            cost_usd=total.as_dict()["cost_usd"],
            models=self.models.spending.as_dict(),
            seconds=round(time.monotonic() - self._started, 3),
        )


def _check(options: Options) -> None:
    if options.batch and options.ray is not None:
        raise ConfigError("--batch and --ray do not go together. Leave one of them out.")
    if options.selection.fill and options.selection.refresh:
        raise ConfigError("--fill keeps a row's other values, and --refresh redoes them all. Leave one of them out.")
    if options.ray is not None:
        check_address(options.ray)
