"""How a run's requests are sent: at once or in batches, and with the user's code in this process or on Ray.

The code for batches and for Ray is imported only by a run that asks for it.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, aclosing, closing, nullcontext
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import RunStopped
from extract.runner.job_queue import StoredJobs, Work
from extract.runner.model_chain import Account, ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.options import Options
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.progress import Progress
from extract.runner.twins import Twins, sent_texts
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.db import Store
from extract.store.work import Queue
from extract.tasks import Job


class Sender:
    """Takes a queue's records to the pipeline's models, in the way that the options say. Making one sends nothing."""

    def __init__(
        self, pipeline: Pipeline, brief: Brief, options: Options, stop_signal: StopSignal, account: Account
    ) -> None:
        self._database = pipeline.database
        self._wants_bar = options.wants_bar
        self._ray = self._in_batches = None
        # The product's own schemas, which have no file, have no code to run there.
        if options.ray is not None and pipeline.schema_file:
            from extract.runner.ray.cluster import RayExecutor

            self._ray = RayExecutor(options.ray, brief, pipeline.schema_file)
        self.models = ModelChain(brief, pipeline.models, pipeline.run, stop_signal, self._ray, account)
        if options.batch:
            from extract.runner.batch import InBatches

            self._in_batches = InBatches(self.models)
        # Whether an earlier run may have left answers to fetch, so that there is work even with nothing pending.
        self.collects = options.batch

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

    def send(self, queue: Queue, recorder: OutcomeRecorder) -> RunStopped | None:
        """Work through the queue, and give each outcome to the recorder. Return the trouble to end the run on."""
        send = self._in_batches.send if self._in_batches else self._send_at_once
        return self.models.run_and_close(lambda: send(Work(self.models, queue, recorder, self._database)))

    async def _send_at_once(self, work: Work) -> RunStopped | None:
        if not (size := work.queue.size()):
            return None
        trouble = await self._ask(work, work.queue.pages(), size)
        while (withdrawn := work.recorder.withdraw_untrusted()) and not work.models.stop_signal.stop:
            # Records of earlier runs would take this one past its limit, so they wait for the next.
            has_no_limit = work.queue.selection.limit is None
            ids = [suspect.id for suspect in withdrawn if has_no_limit or suspect.run_id == work.queue.run_id]
            trouble = await self._ask(work, work.queue.pages_among(ids), len(ids)) or trouble
        return trouble

    async def _ask(self, work: Work, pages: Iterator[list[Job]], size: int) -> RunStopped | None:
        recorder, before = work.recorder, work.recorder.handled
        with (
            sent_texts(work.queue.twin_keys_on_their_way()) as on_their_way,
            closing(Progress(work.models.brief.schema.doing, size, wants_bar=self._wants_bar)) as progress,
        ):
            jobs = StoredJobs(work, pages, Twins(on_their_way, work.models.brief.fingerprint))
            driver = OnlineDriver(work.models, jobs, lambda: progress.show(recorder.handled - before, recorder.note))
            async with aclosing(jobs):
                return await driver.run(size)
