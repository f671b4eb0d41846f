"""How a run's requests are sent: at once or in batches, and with the user's code in this process or on Ray.

The code for batches and for Ray is imported only by a run that asks for it.
"""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import RunStopped, StopReason
from extract.records import Job
from extract.runner.job_queue import StoredJobs, Work
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.options import Options
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.progress import Progress
from extract.runner.twins import Twins, sent_texts
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.db import Store, tables
from extract.store.work import Queue
from extract.text import counted


class Sender:
    """Takes a queue's records to the pipeline's models, in the way that the options say. Making one sends nothing."""

    def __init__(self, pipeline: Pipeline, brief: Brief, options: Options, stop_signal: StopSignal) -> None:
        self._database, self._address, self._stop_signal = pipeline.database, options.ray, stop_signal
        self._ray = None
        if options.ray is not None:
            from extract.runner.ray.cluster import RayExecutor, check_address

            check_address(options.ray)
            self._ray = RayExecutor(brief, pipeline.schema_file)
        self.models = ModelChain(brief, pipeline.models, pipeline.run, stop_signal, self._ray)
        self._options, self._in_batches = options, None
        if options.batch:
            from extract.runner.batch import InBatches

            self._in_batches = InBatches(self.models)
        # Whether an earlier run may have left answers to fetch, so that there is work even with nothing pending.
        self.collects = options.batch
        # A sentence on the records whose answers are still on their way when the run ends.
        self.waiting: str | None = None

    def estimate(self, store: Store, queue: Queue) -> dict[str, Any]:
        """Return what `send` would send, and what that would cost."""
        from extract.runner.estimate import estimate

        if self._in_batches:
            self._in_batches.resume(store)
        with sent_texts(queue.twin_keys_on_their_way()) as sent:
            return estimate(self.models, store, queue.pages(), sent)

    def connected(self, queue: Queue) -> AbstractContextManager[None]:
        """Stay on the Ray cluster for the length of the block, if there is one and it has work to do."""
        if self._address is None or not (self._ray and queue.size()):
            return nullcontext()
        from extract.runner.ray.cluster import on_cluster

        return on_cluster(self._address, self._ray, self._stop_signal)

    def send(self, queue: Queue, recorder: OutcomeRecorder) -> None:
        """Work through the queue, and give each outcome to the recorder. Any trouble is left in the stop signal."""

        send = self._in_batches.send if self._in_batches else self._send_at_once

        async def work() -> None:
            try:
                if trouble := await send(Work(self.models, queue, recorder, self._database)):
                    self._stop_signal.request(trouble)
            finally:
                await self.models.close()

        # With a factory, the calling program's own event loop stays the thread's current one.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(work())

    def left_open(self, store: Store, queue: Queue) -> RunStopped | None:
        """Return the stop for a run that ends with a batch open, and set `waiting`."""
        if not store.count(tables.batches):
            return None
        from extract.store.batches import Batches

        if not (batches := Batches(store).open()):
            return None
        where = f"{len(batches):,} open batches" if batches[1:] else "an open batch"
        self.waiting = f"Waiting for {counted(queue.on_their_way(), 'record')} in {where}."
        return RunStopped(StopReason.BATCH_OPEN, f"{self.waiting} Run with --batch later to collect.")

    async def _send_at_once(self, work: Work) -> RunStopped | None:
        if not (size := work.queue.size()):
            return None
        trouble = await self._ask(work, work.queue.pages(), size)
        while (withdrawn := work.recorder.withdraw_untrusted()) and not work.models.stop_signal.stop:
            # Records of earlier runs would take this one past its limit, so they wait for the next.
            has_no_limit = self._options.selection.limit is None
            ids = [suspect.id for suspect in withdrawn if has_no_limit or suspect.run_id == work.queue.run_id]
            trouble = await self._ask(work, work.queue.pages_among(ids), len(ids)) or trouble
        return trouble

    async def _ask(self, work: Work, pages: Iterator[list[Job]], size: int) -> RunStopped | None:
        recorder, before = work.recorder, work.recorder.handled
        with (
            sent_texts(work.queue.twin_keys_on_their_way()) as on_their_way,
            closing(Progress("Extracting", size, wants_bar=self._options.wants_bar)) as progress,
        ):
            jobs = StoredJobs(work, pages, Twins(on_their_way, work.models.brief.fingerprint))
            driver = OnlineDriver(work.models, jobs, lambda: progress.show(recorder.handled - before, recorder.note))
            try:
                return await driver.run(size)
            finally:
                await jobs.close()
