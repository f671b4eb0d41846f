"""Taking one ended batch's results through their conversations and into the store."""

import asyncio
import logging
from copy import copy
from dataclasses import replace
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from extract.backends.batch_api import CallFailed, RemoteBatch, Result, result_in
from extract.backends.llm.conversation import Conversation, Next
from extract.backends.protocols.failures import Failure, Wait
from extract.backends.protocols.http import read_response
from extract.backends.protocols.wire import Reply, Request
from extract.errors import RunStopped, StopReason
from extract.records import Deferred, Job, Outcome, Reason, Rejected, Verdict
from extract.runner.batch.context import Context
from extract.runner.batch.snapshot import BatchSnapshot, dump_conversation, load_conversation
from extract.runner.online import advance, explained_stop
from extract.runner.progress import Progress
from extract.store.batches import Batch, BatchLine
from extract.store.session import chunks_of_text

log = logging.getLogger("extract")


class Collection:
    """A result file never changes, so a count of the lines done makes collecting it twice harmless."""

    def __init__(self, call: Context, batch: Batch, remote: RemoteBatch) -> None:
        assert call.engine.endpoint
        self._call = call
        self._engine = call.engine
        self._batch = batch
        self._remote = remote
        self._terms = BatchSnapshot.load(batch.terms)
        self._endpoint = replace(call.engine.endpoint, api=self._terms.api)
        self.is_outdated = self._terms.setup != call.terms.setup
        # Requests that failed and will be sent again, and the last one's cause.
        self.failed = 0
        self.last_failure = ""
        # Set when a result shows that sending more is useless. The other results are paid for all the same.
        self.stop: RunStopped | None = None

    async def run(self, progress: Progress) -> None:
        done = self._batch.lines_collected
        # To disk first: look-ups can take longer than a server keeps a download open.
        with TemporaryFile() as lines:
            await self._download(lines)
            for page in chunks_of_text(islice(filter(bytes.strip, lines), done, None), len):
                done += len(page)
                await self._take_page(list(filter(None, map(result_in, page))), done)
                progress.show(done)

    async def _download(self, lines: IO[bytes]) -> None:
        is_whole = True
        for file in self._remote.result_files:
            try:
                await self._call.api.download(file, lines)
            except CallFailed as error:
                if error.status != 404:
                    raise
                log.warning("The results of %s are gone from the provider: %s", self._remote.id, error)
                is_whole = False
            lines.write(b"\n")
        lines.seek(0)
        # Going on would delete answers that are paid for, over a proxy's error page.
        if is_whole and self._remote.counts.completed and not any(map(result_in, lines)):
            raise CallFailed(Failure(Wait.FAULT, f"the output file of {self._remote.id} came with no result in it"))
        lines.seek(0)

    async def _take_page(self, results: list[Result], done: int) -> None:
        key, meter = self._batch.key, self._engine.meter
        waiting = self._call.batches.waiting_for(
            key, [each.line for each in results if 0 <= each.line < self._batch.requests]
        )
        counted = meter.requests, copy(meter.usage), meter.spent
        try:
            steps = await asyncio.gather(*(self._take(each, waiting.pop(each.line, None)) for each in results))
            taken = list(filter(None, steps))
            going_on = {
                outcome.job.id: dump_conversation(state)
                for outcome, state in taken
                if isinstance(outcome.result, Deferred)
            }
            with self._call.store.db.transaction():
                self._call.batches.collected(key, done, going_on)
                self._call.recorder.commit([outcome for outcome, _ in taken])
        except BaseException:
            # The next call reads this page again, and counts it then.
            meter.requests, meter.usage, meter.spent = counted
            raise

    async def _take(self, result: Result, waiting: tuple[Job, BatchLine] | None) -> tuple[Outcome, Conversation] | None:
        if self._call.stop_signal.is_urgent:
            self._call.stop_signal.check()
        engine, terms = self._engine, self._terms
        job, line = waiting or (Job("", ""), None)
        state = load_conversation(line.state) if line else engine.extractor.begin()
        # The text and the frame are all that a reply is read and judged against.
        request = Request(terms.frames[line.frame if line else 0], job.text, [job.text, *state.turns])
        answer = read_response(self._endpoint, request.template, result.status, result.text, {})
        engine.meter.record(state, request, answer, 0, terms.price)
        if line is None:
            # Paid for, and so counted, but no record wants it any more.
            return None
        try:
            step = await self._step(job, state, request, answer)
        except RunStopped as stop:
            self.stop, step = self.stop or stop, Deferred()
        return Outcome(job, step, self._batch.model, state.attempts, terms.fingerprint), state

    async def _step(
        self, job: Job, state: Conversation, request: Request, answer: Reply | Failure
    ) -> Verdict | Deferred:
        if isinstance(answer, Reply):
            step: Verdict | Deferred | Next = await advance(self._engine, job, state, request, answer)
        else:
            step = self._after_failure(job, state, request, answer)
        if isinstance(step, Next):
            return Deferred()
        # An answer to another schema has not had its chance with this one.
        is_unfair = self._terms.fingerprint != self._engine.task.fingerprint
        return Deferred() if is_unfair and isinstance(step, Rejected) and step.reason is Reason.INVALID else step

    def _after_failure(
        self, job: Job, state: Conversation, request: Request, failure: Failure
    ) -> Verdict | Deferred | Next:
        if isinstance(failure.remedy, StopReason):
            raise explained_stop(self._engine, failure.remedy, failure.message)
        if (step := self._engine.extractor.on_failure(job, state, request, failure)) is not None:
            return step
        self.failed, self.last_failure = self.failed + 1, failure.message
        to_blame = self._remote.counts.completed > 0 and failure.remedy is not Wait.RATE_LIMITED
        return Deferred(failure.message, others_succeeded=to_blame)
