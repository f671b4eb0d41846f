"""Writing pending records into batches, within the API's limits and the budget."""

import asyncio
import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from secrets import token_hex
from tempfile import TemporaryFile

from extract.backends import batch_api
from extract.backends.batch_api import CallFailed
from extract.backends.protocols.wire import RequestTemplate
from extract.errors import RunStopped, StopReason
from extract.records import Job, Outcome, Problem, Reason, Rejected
from extract.runner.batch.context import Context
from extract.runner.batch.snapshot import dump_conversation, load_conversation
from extract.runner.budget import estimated_tokens
from extract.store.batches import BatchLine
from extract.store.session import PAGE, chunks_of_text
from extract.text import counted

log = logging.getLogger("extract")


class _BatchFile:
    """One batch's input file, while it is written."""

    def __init__(self) -> None:
        self.key = token_hex(12)
        self.file = TemporaryFile()  # noqa: SIM115
        self.requests = self.size = self.tokens = 0
        self.frames: dict[RequestTemplate, int] = {}
        self.unsaved: list[BatchLine] = []

    def has_room_for(self, content: bytes) -> bool:
        return self.requests < batch_api.MAX_REQUESTS and self.size + len(content) <= batch_api.MAX_BYTES

    def close(self) -> None:
        self.file.close()


class Submission:
    """`spent` is what this call's ordinary requests took from the budget."""

    def __init__(self, call: Context, spent: float) -> None:
        self._call = call
        self._worst_cost = spent
        self._queued = sum(batch.tokens for batch in call.batches.open())
        # Set when the budget, or the provider's queue, had no room for a record.
        self._out_of_budget: RunStopped | None = None
        self._queue_is_full = False

    async def run(self, jobs: Iterable[Job]) -> None:
        waiting = self._with_conversations(jobs)
        following = next(waiting, None)
        while following and not (self._out_of_budget or self._queue_is_full):
            with closing(_BatchFile()) as batch_file:
                while following and self._add(batch_file, *following):
                    following = next(waiting, None)
                    if len(batch_file.unsaved) == PAGE:
                        self._save(batch_file)
                        # Lets a signal through.
                        await asyncio.sleep(0)
                if batch_file.requests:
                    await self._send(batch_file)
        if self._queue_is_full:
            log.info("The provider's queue is full. The other records follow when a batch has ended.")
        if self._out_of_budget:
            raise self._out_of_budget

    def _with_conversations(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, bool, str | None]]:
        for page in chunks_of_text(jobs, lambda job: len(job.text)):
            unfinished = self._call.batches.unfinished([job.id for job in page], self._call.terms.setup)
            yield from ((job, job.id in unfinished, unfinished.get(job.id)) for job in page)

    def _add(self, batch_file: _BatchFile, job: Job, resumed: bool, stored: str | None) -> bool:
        """False when the record does not go into this batch."""
        extractor, price = self._call.engine.extractor, self._call.terms.price
        state = load_conversation(stored) if stored else extractor.begin()
        request = extractor.request(job, state)
        content = self._call.api.request_line(batch_file.requests, request)
        if len(content) > batch_api.MAX_BYTES:
            problem = Problem(f"Its request is larger than a batch, {batch_api.MAX_BYTES:,} bytes. Shorten the text.")
            self._call.recorder.commit([Outcome(job, Rejected(Reason.TOO_LONG, [problem]))])
            return True
        tokens, cost = estimated_tokens(request), price.of(self._call.engine.meter.worst_case(request)) if price else 0
        if not (batch_file.has_room_for(content) and self._spend(tokens, cost)):
            return False
        frame = batch_file.frames.setdefault(request.template, len(batch_file.frames))
        batch_file.unsaved.append(
            BatchLine(job.id, batch_file.requests, frame, resumed, self._call.terms.setup, dump_conversation(state))
        )
        batch_file.requests += 1
        batch_file.tokens += tokens
        batch_file.size += batch_file.file.write(content)
        return True

    def _spend(self, tokens: int, cost: float) -> bool:
        max_cost, max_tokens = self._call.engine.meter.max_cost, self._call.memory.queue_tokens
        if max_cost is not None and self._worst_cost + cost > max_cost:
            self._out_of_budget = _out_of_budget(max_cost, self._worst_cost, cost)
            return False
        # An empty queue always takes one request, or a wrong guess at its size would stop all work.
        if max_tokens is not None and self._queued and self._queued + tokens > max_tokens:
            self._queue_is_full = True
            return False
        self._worst_cost += cost
        self._queued += tokens
        return True

    def _save(self, batch_file: _BatchFile) -> None:
        self._call.batches.add_lines(batch_file.key, batch_file.unsaved)
        batch_file.unsaved = []

    async def _send(self, batch_file: _BatchFile) -> None:
        key, batches, files = batch_file.key, self._call.batches, []
        self._save(batch_file)
        terms = replace(self._call.terms, frames=list(batch_file.frames))
        batches.before_upload(key, batch_file.requests, batch_file.tokens, self._call.engine.model, terms.dump())
        batch_file.file.seek(0)
        try:
            files.append(await self._call.api.upload(key, batch_file.file))
            batches.before_create(key, files[0])
            remote = await self._call.api.create(key, files[0])
        except CallFailed as error:
            if error.had_no_effect:
                batches.abandon(key, files)
            raise
        batches.seen(key, remote.id, remote.status, 0)
        log.info("Submitted %s: %s.", remote.id, counted(batch_file.requests, "request"))


def _out_of_budget(max_cost: float, sent: float, one_more: float) -> RunStopped:
    if sent:
        cause = f"what this call sent could cost ${sent:.4g}, and one more request ${one_more:.4g}. Run again to go on,"
    else:
        cause = f"one request alone could cost ${one_more:.4g}. To send it,"
    advice = "raise `max_cost`, or lower `max_output_tokens`."
    return RunStopped(StopReason.BUDGET, f"Stopped before `run.max_cost` (${max_cost:g}): {cause} {advice}")
