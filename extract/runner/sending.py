"""How a run's requests are sent: at once or in batches, and with the user's code in this process or on Ray.

The code for batches and for Ray is imported only by a run that asks for it.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, aclosing, closing, nullcontext
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import RunStopped, StopReason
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
from extract.tasks import Job
from extract.text import counted


class Sender:
    """Takes a queue's records to the pipeline's models, in the way that the options say. Making one sends nothing."""

    def __init__(self, pipeline: Pipeline, brief: Brief, options: Options, stop_signal: StopSignal) -> None:
        self._database, self._options = pipeline.database, options
        self._ray = self._in_batches = None
        if options.ray is not None:
            from extract.runner.ray.cluster import RayExecutor

            self._ray = RayExecutor(options.ray, brief, pipeline.schema_file)
        self.models = ModelChain(brief, pipeline.models, pipeline.run, stop_signal, self._ray)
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
        return self._ray.on_cluster(self.models.stop_signal) if self._ray and queue.size() else nullcontext()

    def send(self, queue: Queue, recorder: OutcomeRecorder) -> None:
        """Work through the queue, and give each outcome to the recorder. Any trouble is left in the stop signal."""
        send = self._in_batches.send if self._in_batches else self._send_at_once
        self.models.run_and_close(lambda: send(Work(self.models, queue, recorder, self._database)))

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
            async with aclosing(jobs):
                return await driver.run(size)
