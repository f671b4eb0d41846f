"""One run, from the source to the summary."""

import asyncio
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

from extract.backends.protocols.endpoint import Endpoint
from extract.errors import ConfigError, RunStopped, StopReason
from extract.pipeline import Pipeline
from extract.runner.estimate import estimate
from extract.runner.job_queue import StoreDesk
from extract.runner.model_session import Engine
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.pool import Pool
from extract.runner.progress import Progress
from extract.runner.ray.cluster import check_address, on_cluster
from extract.runner.summary import Summary
from extract.schema.task import Task
from extract.sources.read import read_records
from extract.stop_signal import StopSignal
from extract.store import runs, tables
from extract.store.batches import Batches
from extract.store.database import database_trouble
from extract.store.jobs import require_known
from extract.store.queue import Queue, RecordCounts, Selection
from extract.store.recheck import prepare_tables, revalidate_rejects
from extract.store.results import ResultTables, is_stale
from extract.store.session import open_store
from extract.store.staging import StagedInput, staged
from extract.store.sync import Sync
from extract.store.types import now
from extract.store.writer import Writer
from extract.text import counted


@dataclass(frozen=True)
class Options:
    selection: Selection
    dry_run: bool = False
    batch: bool = False
    ray: str | None = None


class Run:
    """Raises for bad usage and for a held lock. Every other stop is in the summary."""

    def __init__(self, pipeline: Pipeline, options: Options, stop_signal: StopSignal) -> None:
        self._started = time.monotonic()
        self.pipeline = pipeline
        self.options = options
        self.stop_signal = stop_signal
        _check(options, pipeline)
        self.task = Task.load(pipeline)
        self.engine = Engine(self.task, pipeline.model, pipeline.run)
        self.run_id = runs.new_run_id()
        self._counts: dict[str, Any] = {}
        # A sentence, when the run ends with a batch open.
        self.open_batches: str | None = None

    def execute(self) -> Summary:
        try:
            with ExitStack() as stack:
                return self._execute(stack)
        except RunStopped as stop:
            return self._summary(stop.stop_reason, str(stop))

    def _execute(self, stack: ExitStack) -> Summary:
        pipeline, task, dry_run = self.pipeline, self.task, self.options.dry_run
        staged_input = self._stage(stack)
        self._counts = {
            "read": staged_input.read,
            "skipped": staged_input.read - staged_input.size,
            "pending": staged_input.size,
        }
        self.store = store = stack.enter_context(open_store(pipeline, "dry_run" if dry_run else "create"))
        self.writer = Writer(
            store, ResultTables(store, task.schema.layout, pipeline.source.keep), self.run_id, task.fingerprint
        )
        prepare_tables(self.writer, task.schema, self.stop_signal.check)
        synced = Sync(self.writer, staged_input).run(self.stop_signal.check)
        require_known(store, self.options.selection.ids)
        revalidate_rejects(self.writer, task.schema, self.stop_signal.check)
        self.queue = Queue(store, self.options.selection, self.run_id, task.fingerprint, for_batch=self.options.batch)
        standing = self._count(staged_input, synced)
        if dry_run:
            expected = estimate(self.engine, store, self.queue.pages(), in_batch=self.options.batch)
            return replace(self._summary(StopReason.DRY_RUN), run_id=None, estimate=expected)
        if self.options.ray is not None and self.queue.size():
            stack.enter_context(on_cluster(self.options.ray, self.engine, pipeline, self.stop_signal))
        runs.start_run(store, self.run_id, self.engine.model)
        self.recorder = OutcomeRecorder(self.writer, self.engine, pipeline.run.max_reject_rate, self.stop_signal)
        try:
            with database_trouble(pipeline.database):
                if standing.pending or self.options.batch:
                    asyncio.run(self._work_in_batches() if self.options.batch else self._work_online())
                    self._count_without_the_database(standing)
                    standing = self._count(staged_input, synced)
                return self._finish(standing)
        except RunStopped as stop:
            # The first error names the cause. Later ones only say that the connection is gone.
            first = self.stop_signal.stop
            raise first if first and first.stop_reason is stop.stop_reason else stop from None

    def _stage(self, stack: ExitStack) -> StagedInput:
        source = self.pipeline.source
        with closing(Progress("Reading")) as progress:

            def reading(count: int) -> None:
                self.stop_signal.check()
                progress.show(count)

            return stack.enter_context(
                staged(read_records(source), keep_last=source.on_duplicate == "last", progress=reading)
            )

    async def _work_in_batches(self) -> None:
        # Here, since the SDK is slow to import.
        from extract.runner.batch.driver import work_in_batches

        await work_in_batches(
            self.engine, self.store, self.queue, self.recorder, self.stop_signal, self.pipeline.database
        )

    async def _work_online(self) -> None:
        if not (size := self.queue.size()):
            return
        recorder = self.recorder
        desk = StoreDesk(self.queue.pages(), recorder.commit, self.pipeline.database, self.stop_signal)
        with closing(Progress("Extracting", size)) as progress:
            pool = Pool(
                self.engine,
                desk,
                self.stop_signal,
                lambda: progress.show(recorder.handled, f"{recorder.rejected:,} rejected"),
            )
            try:
                await pool.run(size)
            finally:
                await desk.close()

    def _count(self, staged_input: StagedInput, synced: int) -> RecordCounts:
        standing = self.queue.counts(staged_input)
        active = standing.accepted + standing.rejected + standing.pending
        self._counts = vars(standing) | {
            "read": staged_input.read,
            "skipped": staged_input.read - synced,
            "unchanged": synced - (active - standing.carried),
            "stale": self.store.count(tables.ledger, is_stale(self.task.fingerprint)),
        }
        return standing

    def _count_without_the_database(self, before: RecordCounts) -> None:
        """What the summary says if the database can no longer be asked."""
        accepted, rejected = self.recorder.accepted, self.recorder.rejected
        self._counts |= {
            "accepted": before.accepted + accepted,
            "rejected": before.rejected + rejected,
            "pending": before.pending - accepted - rejected,
        }

    def _finish(self, standing: RecordCounts) -> Summary:
        stop = self.stop_signal.stop
        if stop is None or stop.stop_reason.exit_code <= 1:
            # A person is needed whether or not work is left.
            stop = self.recorder.alarm() or stop
        if batches := Batches(self.store).open():
            where = f"{len(batches):,} open batches" if batches[1:] else "an open batch"
            self.open_batches = f"Waiting for {counted(self.queue.in_batches(), 'record')} in {where}."
            stop = stop or RunStopped(StopReason.BATCH_OPEN, f"{self.open_batches} Run with --batch later to collect.")
        reason = stop.stop_reason if stop else StopReason.LIMIT if standing.pending else StopReason.FINISHED
        counts = {key: self._counts[key] for key in ("accepted", "rejected", "pending")}
        with self.store.db.transaction():
            runs.update_run(
                self.store, self.run_id, self.recorder.totals() | counts | {"ended_at": now(), "stop_reason": reason}
            )
            if self.pipeline.run.audit_days is not None and not self.stop_signal.is_urgent:
                runs.prune_audit(self.store, self.pipeline.run.audit_days)
        return self._summary(reason, str(stop) if stop else None)

    def _summary(self, reason: StopReason, message: str | None = None) -> Summary:
        meter = self.engine.meter
        return Summary(
            run_id=self.run_id,
            stop_reason=reason.value,
            message=message,
            **self._counts,
            requests=meter.requests,
            mode=self.engine.extractor.ladder.mode.value if meter.requests else None,
            input_tokens=meter.usage.input,
            output_tokens=meter.usage.output,
            cached_tokens=meter.usage.cached,
            reasoning_tokens=meter.usage.reasoning,
            cost_usd=meter.cost,
            seconds=round(time.monotonic() - self._started, 3),
        )


def _check(options: Options, pipeline: Pipeline) -> None:
    if options.batch and options.ray is not None:
        raise ConfigError("--batch and --ray do not go together. Leave one of them out.")
    if options.ray is not None:
        check_address(options.ray)
    if options.batch and (pipeline.model.is_local or Endpoint.of(pipeline.model).api == "messages"):
        what = "is embedded" if pipeline.model.is_local else "is asked in the messages protocol"
        raise ConfigError(
            f"--batch needs OpenAI's Batch API, and {pipeline.model.name} {what}. "
            "Run without --batch, or name a model on the chat or responses protocol."
        )
