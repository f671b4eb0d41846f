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
from extract.runner.estimate import estimate
from extract.runner.job_queue import StoredJobs
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.options import Options
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.progress import Progress
from extract.runner.twins import Twins, sent_texts
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.db import Store
from extract.store.work import Batches, Queue
from extract.text import counted


class Sender:
    """Takes a queue's records to the pipeline's models, in the way that the options say. Making one sends nothing."""

    def __init__(self, pipeline: Pipeline, brief: Brief, options: Options, stop_signal: StopSignal) -> None:
        self._database, self._options, self._stop_signal = pipeline.database, options, stop_signal
        self._ray = None
        if options.ray is not None:
            from extract.runner.ray.cluster import check_address
            from extract.runner.ray.executor import RayExecutor

            check_address(options.ray)
            self._ray = RayExecutor(brief, pipeline.schema_file)
        self.models = ModelChain(brief, pipeline.models, pipeline.run, stop_signal, self._ray)
        if options.batch:
            from extract.runner.batch import can_batch, require_batches

            require_batches(self.models.main.backend)
            for session in self.models.sessions.values():
                session.part_size.in_batches = can_batch(session.backend)
        # Whether an earlier run may have left answers to fetch, so that there is work even with nothing pending.
        self.collects = options.batch
        # A sentence on the records whose answers are still on their way when the run ends.
        self.waiting: str | None = None

    def estimate(self, store: Store, queue: Queue) -> dict[str, Any]:
        """Return what `send` would send, and what that would cost."""
        if self._options.batch:
            from extract.runner.batch import call, endpoint_cache

            endpoint_cache.load(Batches(store), call.batch_endpoints(self.models).values())
        with sent_texts(queue.twin_keys_in_batches()) as sent:
            return estimate(self.models, store, queue.pages(), sent)

    def connected(self, queue: Queue) -> AbstractContextManager[None]:
        """Stay on the Ray cluster for the length of the block, if there is one and it has work to do."""
        if self._options.ray is None or not (self._ray and queue.size()):
            return nullcontext()
        from extract.runner.ray.cluster import on_cluster

        return on_cluster(self._options.ray, self._ray, self._stop_signal)

    def send(self, queue: Queue, recorder: OutcomeRecorder, run_id: str) -> None:
        """Work through the queue, and give each outcome to the recorder. Any trouble is left in the stop signal."""

        async def work() -> None:
            try:
                sending = (
                    self._in_batches(queue, recorder) if self._options.batch else self._online(queue, recorder, run_id)
                )
                if trouble := await sending:
                    self._stop_signal.request(trouble)
            finally:
                await self.models.close()

        # With a factory, the calling program's own event loop stays the thread's current one.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(work())

    def left_open(self, store: Store, queue: Queue) -> RunStopped | None:
        """Return the stop for a run that ends with a batch open, and set `waiting`."""
        if not (batches := Batches(store).open()):
            return None
        where = f"{len(batches):,} open batches" if batches[1:] else "an open batch"
        self.waiting = f"Waiting for {counted(queue.in_batches(), 'record')} in {where}."
        return RunStopped(StopReason.BATCH_OPEN, f"{self.waiting} Run with --batch later to collect.")

    async def _in_batches(self, queue: Queue, recorder: OutcomeRecorder) -> RunStopped | None:
        from extract.runner.batch.driver import work_in_batches

        return await work_in_batches(self.models, recorder.store, queue, recorder, self._database)

    async def _online(self, queue: Queue, recorder: OutcomeRecorder, run_id: str) -> RunStopped | None:
        if not (size := queue.size()):
            return None
        trouble = await self._ask(queue, recorder, queue.pages(), size)
        while (withdrawn := recorder.withdraw_untrusted()) and not self._stop_signal.stop:
            # Records of earlier runs would take this one past its limit, so they wait for the next.
            has_no_limit = self._options.selection.limit is None
            ids = [suspect.id for suspect in withdrawn if has_no_limit or suspect.run_id == run_id]
            trouble = await self._ask(queue, recorder, queue.pages_among(ids), len(ids)) or trouble
        return trouble

    async def _ask(
        self, queue: Queue, recorder: OutcomeRecorder, pages: Iterator[list[Job]], size: int
    ) -> RunStopped | None:
        before = recorder.handled
        with (
            sent_texts(queue.twin_keys_in_batches()) as in_batches,
            closing(Progress("Extracting", size, wants_bar=self._options.wants_bar)) as progress,
        ):
            twins = Twins(in_batches, self.models.brief.fingerprint)
            jobs = StoredJobs(pages, recorder, self._database, self._stop_signal, twins)
            driver = OnlineDriver(self.models, jobs, lambda: progress.show(recorder.handled - before, recorder.note))
            try:
                return await driver.run(size)
            finally:
                await jobs.close()
