"""Taking one ended batch's results through their conversations and into the store."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile

from extract.backends import AttemptLog
from extract.backends.batch import MissingResults, RemoteBatch, Result
from extract.backends.chat import SharedRequest, SightTest, attempt_of
from extract.backends.http import Failure, Reply, Request, read_response
from extract.errors import RunStopped
from extract.planning import Conclusion
from extract.records import Reason, Rejected, Verdict
from extract.runner.batch.call import BatchCall, BatchEndpoint, BatchSnapshot
from extract.runner.progress import Progress
from extract.runner.steps import answer_in
from extract.spending import Spending
from extract.store.batches import Batch, BatchLine
from extract.store.db import chunks_of_text
from extract.store.schemas import Versions
from extract.tasks import WHOLE, Answer, Attempt, Deferred, Job, Outcome, Scope, Task

# An outcome, its line, and its conversation if that goes on.
_Taken = tuple[Outcome, BatchLine, str | None]


class Collection:
    """Collects one batch. A result file never changes, so a count of the lines done makes a second try harmless."""

    def __init__(self, call: BatchCall, endpoint: BatchEndpoint, batch: Batch, remote: RemoteBatch) -> None:
        self._call = call
        self._steps = call.models.steps
        self._endpoint = endpoint
        self._batch = batch
        self._remote = remote
        self._asked = BatchSnapshot.of_batch(batch)
        self._as_asked = replace(endpoint.backend.endpoint, api=self._asked.api)
        self.is_outdated = self._asked.setup != endpoint.snapshot.setup
        self._translation = Versions(call.store, call.models.brief).translation_of_replies(batch.created_at)
        # A batch counts once against a record, however many of its parts fail.
        self._blamed: set[str] = set()
        # Requests that failed and will be sent again, and the last one's cause.
        self.failed = 0
        self.last_failure = ""
        # Set when a result shows that sending more is useless. The other results are paid for all the same.
        self.stop: RunStopped | None = None

    async def run(self, progress: Progress, *, is_last_chance: bool) -> None:
        """Take in the results. Raise MissingResults, unless the provider is about to drop those that did come."""
        # A suspect count of tokens is tested with an ordinary request.
        await self._endpoint.session.open()
        done = self._batch.lines_collected
        result_in = partial(self._endpoint.api.result_in, self._batch.key)
        # The results go to disk first, since look-ups can take longer than a server keeps a download open.
        with TemporaryFile() as lines:
            try:
                await self._endpoint.api.download(self._batch.key, self._remote, lines)
            except MissingResults:
                if not is_last_chance:
                    raise
            lines.seek(0)
            for page in chunks_of_text(islice(filter(bytes.strip, lines), done, None), len):
                done += len(page)
                await self._take_page(list(filter(None, map(result_in, page))), done)
                progress.show(done)
        for jobs in self._call.batches.with_answers(self._batch.key, self._call.queue.jobs):
            await settle_what_is_answered(self._call, jobs)

    async def _take_page(self, results: list[Result], done: int) -> None:
        call, key, bill = self._call, self._batch.key, Spending()
        numbers = [result.line for result in results if 0 <= result.line < self._batch.requests]
        waiting = call.batches.waiting_for(key, numbers, call.queue.jobs)
        steps = await asyncio.gather(*(self._take(result, waiting.pop(result.line, []), bill) for result in results))
        taken = list(chain.from_iterable(steps))
        with call.store.db.transaction():
            call.batches.collected(key, done, [(line, conversation) for _, line, conversation in taken])
            follow_ups = call.commit([outcome for outcome, _, _ in taken], bill)
        await settle_what_is_answered(call, follow_ups)

    async def _take(self, result: Result, waiting: list[tuple[Job, BatchLine]], bill: Spending) -> list[_Taken]:
        if self._call.stop_signal.is_urgent:
            self._call.stop_signal.check()
        log, scope = AttemptLog(bill.count), Scope.from_key(waiting[0][1].scope if waiting else None)
        if (test := self._asked.sight_test) and result.line == test[0]:
            self._take_sight_test(SightTest(self._endpoint.backend, test[1]), result, bill)
            return []
        # A change to the schema may since have changed what a job's goal asks for.
        waiting = [(job, line) for job, line in waiting if scope.subject == job.goal.subject]
        if not waiting:
            # The result is paid for, and so counted, but no job wants it any more.
            await self._read(result, self._task(Job.of("", ""), WHOLE), log, 0, None)
            return []
        if scope.shared:
            return await self._take_shared(result, waiting, scope, log)
        ((job, line),) = waiting
        task = self._task(job, scope)
        step, conversation = await self._read(result, task, log, line.template, line.conversation)
        if isinstance(step, Deferred):
            return [(Outcome(job, self._counted(job, step), attempts=log.attempts), line, conversation)]
        if isinstance(step, Rejected) and step.reason is Reason.PROVIDER_ERROR:
            self._counted(job, Deferred(log.attempts[-1].error))
        answer = Answer(task.model, scope, step, self._asked.fingerprint)
        return [(await self._take_in(job, answer, log.attempts), line, None)]

    def _take_sight_test(self, test: SightTest, result: Result, bill: Spending) -> None:
        response = self._response_to(result, request := test.request())
        bill.count(attempt_of(self._batch.model, request, response, 0, self._asked.price))
        try:
            if not self.is_outdated:
                test.take_result_of_a_batch(request, response)
        except RunStopped as stop:
            self.stop = self.stop or stop

    async def _take_shared(
        self, result: Result, waiting: list[tuple[Job, BatchLine]], scope: Scope, log: AttemptLog
    ) -> list[_Taken]:
        members = {line.conversation: self._task(job, replace(scope, shared=0)) for job, line in waiting}
        shared = SharedRequest(members, scope.shared)
        step, _ = await self._read(result, shared.task, log, waiting[0][1].template, "")
        shares = await shared.shares(self._endpoint.backend.run, step, log.attempts)
        pairs = zip(waiting, shares, strict=True)
        if isinstance(step, Deferred):
            self._counted(shared.task.job, step)
            if not step.others_succeeded and all(attempt.kind == "failure" for attempt in log.attempts):
                # Nothing speaks against these records, so they share a request again.
                return [(Outcome(job, Deferred(), attempts=share.attempts), line, None) for (job, line), share in pairs]
        elif not self.is_outdated:
            self._endpoint.session.learn_from_shares(scope.shared, shares)
        taken: list[_Taken] = []
        for (job, line), share in pairs:
            answer = answer_in(share, members[line.conversation], scope.shared, self._asked.fingerprint)
            taken.append((await self._take_in(job, answer, share.attempts), line, None))
        return taken

    async def _take_in(self, job: Job, answer: Answer, attempts: list[Attempt]) -> Outcome:
        if not self.is_outdated:
            self._endpoint.session.learn(job, answer)
        return await self._steps.take_in(job, answer, attempts)

    def _task(self, job: Job, scope: Scope) -> Task:
        task = self._steps.planner.task_for(job, self._asked.label or self._batch.model, scope)
        task.translate = self._translation.value
        return task

    async def _read(
        self, result: Result, task: Task, log: AttemptLog, template: int, stored: str | None
    ) -> tuple[Verdict | Deferred, str | None]:
        try:
            return await self._endpoint.result(
                task,
                log,
                stored,
                self._asked.templates[template],
                partial(self._response_to, result),
                asked_of=self._batch.model,
                price=self._asked.price,
                is_outdated=self.is_outdated,
                others_succeeded=self._remote.counts.completed > 0 and task.job.id not in self._blamed,
            )
        except RunStopped as stop:
            if self._call.stop_signal.is_urgent:
                # A validator was interrupted, so the next call has to read this result again.
                raise
            self.stop = self.stop or stop
            return Deferred(), stored

    def _response_to(self, result: Result, request: Request) -> Reply | Failure:
        return read_response(self._as_asked, request, result.status, result.content, {})

    def _counted(self, job: Job, deferred: Deferred) -> Deferred:
        if not deferred.failure:
            return deferred
        self.failed, self.last_failure = self.failed + 1, deferred.failure
        is_first = job.id not in self._blamed
        self._blamed.add(job.id)
        return deferred if is_first else Deferred()


async def settle_what_is_answered(call: BatchCall, jobs: Sequence[Job]) -> list[tuple[Job, list[Task]]]:
    """Store the verdict of each job or follow-up that needs no more requests. Return the others, with their tasks."""
    steps, unsettled = call.models.steps, []
    while jobs:
        for job in jobs:
            steps.take_up(job)
        planned = [(job, await steps.next_step(job)) for job in jobs]
        unsettled += [(job, step) for job, step in planned if isinstance(step, list)]
        outcomes = [steps.outcome(job, step) for job, step in planned if isinstance(step, Conclusion)]
        jobs = call.commit(outcomes) if outcomes else []
    return unsettled
