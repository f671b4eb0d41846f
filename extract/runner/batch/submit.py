"""Writing one model's tasks into batches, within the API's limits and the budget."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from itertools import takewhile
from secrets import token_hex
from tempfile import TemporaryFile
from typing import NamedTuple

from extract.backends.batch import BatchApi, CallFailed
from extract.backends.chat import SharedRequest, SightTest
from extract.backends.http import Request, RequestTemplate
from extract.planning import Groups
from extract.records import Problem, Reason, Rejected
from extract.runner.batch.call import BatchCall, BatchEndpoint, BatchSnapshot
from extract.store.batches import BatchLine
from extract.tasks import Answer, Job, Outcome, Task
from extract.text import counted

log = logging.getLogger("extract")


class _Asked(NamedTuple):
    request: Request
    # Each job comes with its `BatchLine.conversation`.
    jobs: list[tuple[Job, str]]


class _BatchFile:
    """One batch's input file, while it is written."""

    def __init__(self, api: BatchApi) -> None:
        self._api = api
        self.key = token_hex(12)
        self.file = TemporaryFile()  # noqa: SIM115
        self.requests = self.size = self.tokens = 0
        self.templates: dict[RequestTemplate, int] = {}
        self.unsaved: list[BatchLine] = []
        self.sight_test: tuple[int, str] | None = None

    def write(self, request: Request, line: bytes) -> None:
        self.requests += 1
        self.tokens += request.estimated_tokens
        self.size += self.file.write(line)

    def has_room_for(self, requests: int, size: int) -> bool:
        return self.requests + requests <= self._api.max_requests and self.size + size <= self._api.max_bytes


class Submission:
    def __init__(self, call: BatchCall, endpoint: BatchEndpoint) -> None:
        self._call = call
        self._endpoint = endpoint
        self._queued = sum(batch.tokens for batch in call.batches.open() if call.endpoint_of(batch) is endpoint)
        self._file: _BatchFile | None = None
        self.queue_is_full = False

    async def add(self, records: Sequence[tuple[Job, list[Task]]]) -> None:
        """Write these jobs' tasks into batches. At the end of the budget it raises, and those written can be sent."""
        resumed = [job.id for job, _ in records if job.has_tasks]
        stored = self._call.batches.unfinished(resumed, self._endpoint.snapshot.setup)
        groups = Groups[list[Task]]()
        try:
            gathered = [group for _, tasks in records for group in groups.add(tasks[0], tasks)] + groups.rest()
            for group in takewhile(lambda _: not self.queue_is_full, gathered):
                await self._add_requests(len(group[0]), self._requests(group, stored))
        finally:
            self._save()
        # This lets a signal through.
        await asyncio.sleep(0)

    async def add_sight_test(self) -> None:
        """Write a test image into the batch, unless one is on its way."""
        call, backend = self._call, self._endpoint.backend
        sent = (BatchSnapshot.of_batch(batch) for batch in call.batches.open())
        if any(asked.sight_test and asked.setup == self._endpoint.snapshot.setup for asked in sent):
            return
        request = (test := SightTest(backend)).request()
        if self._file and not self._file.has_room_for(1, len(self._line(request))):
            await self.send()
        content = self._line(request)
        if self._file and self._reserve(request):
            self._file.sight_test = self._file.requests, test.digits
            self._file.write(request, content)
            log.info("Records with pictures wait for the batch that tests whether %s sees.", backend.settings.name)

    async def send(self) -> None:
        """Submit what has been added since the last batch."""
        self._save()
        batch_file, self._file = self._file, None
        if batch_file:
            with batch_file.file:
                if batch_file.requests:
                    await self._submit(batch_file)

    def close(self) -> None:
        if self._file:
            self._file.file.close()

    async def _requests(
        self, group: list[list[Task]], stored: dict[tuple[str, str], str | None]
    ) -> AsyncIterator[_Asked]:
        """Make the requests for all the tasks of one job, or the one request for the single tasks of several."""
        if len(group) > 1:
            shared = SharedRequest.of([tasks[0] for tasks in group])
            request, _ = self._endpoint.request(shared.task, None)
            yield _Asked(request, [(task.job, key) for key, task in shared.members.items()])
            return
        for planned in group[0]:
            task = await self._endpoint.session.drawn(planned, self._call.file_of) if planned.images else planned
            if isinstance(task, Rejected):
                answer = Answer(planned.model, planned.scope, task, self._endpoint.snapshot.fingerprint)
                self._call.commit([await self._call.models.steps.take_in(planned.job, answer, [])])
                return
            request, conversation = self._endpoint.request(task, stored.get((task.job.id, task.scope.key)))
            yield _Asked(request, [(task.job, conversation)])

    async def _add_requests(self, count: int, requests: AsyncIterator[_Asked]) -> None:
        """Write a job's requests into one batch. Those that do not fit follow when that one has ended."""
        if self._file and not self._file.has_room_for(count, 0):
            await self.send()
        number = -1
        async for request, jobs in requests:
            number += 1
            content = self._line(request)
            if len(content) > (max_bytes := self._endpoint.api.max_bytes) and not number:
                problem = Problem(f"Its request is larger than a batch, {max_bytes:,} bytes. Shorten the text.")
                self._call.commit([Outcome(job, Rejected(Reason.TOO_LONG, [problem])) for job, _ in jobs])
                return
            if self._file and not self._file.has_room_for(1, len(content)):
                if number:
                    return
                await self.send()
                content = self._line(request)
            if not self._reserve(request):
                return
            self._file = batch_file = self._file or _BatchFile(self._endpoint.api)
            template = batch_file.templates.setdefault(request.template, len(batch_file.templates))
            place = (request.scope.key, batch_file.requests, template, self._endpoint.snapshot.setup)
            batch_file.unsaved += [BatchLine(job.id, job.goal.name, *place, said) for job, said in jobs]
            batch_file.write(request, content)

    def _line(self, request: Request) -> bytes:
        # A line can hold its batch's key, so the batch is begun first.
        self._file = self._file or _BatchFile(self._endpoint.api)
        return self._endpoint.api.request_line(self._file.key, self._file.requests, request)

    def _reserve(self, request: Request) -> bool:
        """Reserve a request's share of the budget, or return False if the provider's queue has no room for it."""
        tokens, most_tokens = request.estimated_tokens, self._endpoint.queue_tokens
        price = self._endpoint.snapshot.price
        # An empty queue always takes one request, or a wrong guess at its size would stop all work.
        if most_tokens is not None and self._queued and self._queued + tokens > most_tokens:
            self.queue_is_full = True
            log.info("The provider's queue is full. The other records follow when a batch has ended.")
            return False
        self._call.models.budget.reserve_for_good(price.of(self._endpoint.backend.worst_case(request)) if price else 0)
        self._queued += tokens
        return True

    def _save(self) -> None:
        if self._file:
            self._call.batches.add_lines(self._file.key, self._file.unsaved)
            self._file.unsaved = []

    async def _submit(self, batch_file: _BatchFile) -> None:
        key, batches, api, receipt = batch_file.key, self._call.batches, self._endpoint.api, None
        snapshot = replace(
            self._endpoint.snapshot, templates=list(batch_file.templates), sight_test=batch_file.sight_test
        )
        model = self._endpoint.backend.settings.name
        batches.before_upload(key, batch_file.requests, batch_file.tokens, model, snapshot.dump())
        batch_file.file.seek(0)
        try:
            receipt = await api.prepare(key, batch_file.file)
            batches.before_create(key, receipt)
            remote = await api.create(key, receipt, batch_file.file)
        except CallFailed as error:
            if error.had_no_effect:
                batches.abandon(key, api.leftovers(receipt, None) if receipt else [])
            raise
        batches.seen(key, remote.id, remote.status, 0)
        log.info("Submitted %s: %s.", remote.id, counted(batch_file.requests, "request"))
