"""One call of `--batch`: collect, take each due record to its next model, and tidy up."""

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, aclosing, closing
from itertools import cycle

from extract.backends import AttemptLog, left_unanswered
from extract.backends.batch import CallFailed
from extract.backends.chat import EndpointBackend, OnlyInBatches
from extract.errors import ConfigError, RunStopped, StopReason
from extract.records import Rejected
from extract.runner.batch.call import BatchCall, BatchEndpoint
from extract.runner.batch.collect import settle_what_is_answered
from extract.runner.batch.follow import delete_closed_batches, follow_open_batches, note_batches_elsewhere
from extract.runner.batch.submit import Submission
from extract.runner.job_queue import StoredJobs, Work
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.twins import SentTexts, sent_texts
from extract.store.batches import Batches
from extract.store.db import Store
from extract.store.tasks import texts
from extract.tasks import Job, Task

log = logging.getLogger("extract")
_MOST_RECORDS_TO_SETTLE_A_MODE = 5


class InBatches:
    """Sends a run's requests in batches. Making it raises if the first model that takes requests cannot take those."""

    def __init__(self, models: ModelChain) -> None:
        if not isinstance(models.main.backend, EndpointBackend):
            raise ConfigError(
                f"--batch needs a provider's batch API, and {models.main.backend.settings.name} is embedded. "
                "Run without --batch, or name a model at an endpoint."
            )
        sessions = models.sessions.values()
        self._sessions = [session for session in sessions if isinstance(session.backend, EndpointBackend)]
        for session in self._sessions:
            session.part_size.all_at_once = True

    def resume(self, store: Store) -> dict[str, BatchEndpoint]:
        """Start each model where the last call left it, and return them by label."""
        cache, endpoints = store.noted("learned"), list(map(BatchEndpoint, self._sessions))
        for endpoint in endpoints:
            endpoint.recall(cache)
        return {endpoint.session.label: endpoint for endpoint in endpoints}

    async def send(self, work: Work) -> RunStopped | None:
        """Do one call. Any stop is left in the stop signal, and other trouble to end on is returned."""
        if not (Batches(work.recorder.store).all() or work.queue.size()):
            return None
        call = BatchCall(work, self.resume(work.recorder.store))
        try:
            note_batches_elsewhere(call)
            for endpoint in call.endpoints.values():
                await _run_step(call, endpoint, follow_open_batches(call, endpoint))
            call.recorder.withdraw_untrusted()
            if not call.stop_signal.stop:
                await _Dispatch(call).run()
            call.recorder.withdraw_untrusted()
            await _run_step(call, None, delete_closed_batches(call))
        finally:
            for endpoint in call.endpoints.values():
                await endpoint.close()
        return call.trouble.stop


class _Dispatch:
    """Puts each job into its next model's batch. A fallback that takes no batches is asked at once."""

    def __init__(self, call: BatchCall) -> None:
        self._call = call
        self._submissions = {label: Submission(call, endpoint) for label, endpoint in call.endpoints.items()}
        self._unchecked = set(call.endpoints) - {call.models.main.label}
        self._sent_to_settle: Counter[str] = Counter()
        self._tested_in_a_batch: set[str] = set()
        self._has_twins = False

    async def run(self) -> None:
        call, signal, pages = self._call, self._call.stop_signal, self._call.queue.pages()
        with ExitStack() as stack:
            sent = stack.enter_context(sent_texts(call.queue.twin_keys_on_their_way()))
            for submission in self._submissions.values():
                stack.enter_context(closing(submission))
            while not (signal.stop or self._all_queues_are_full()) and (jobs := next(pages, None)):
                jobs = self._without_twins(jobs, sent)
                # A job's follow-ups may be for an earlier model than its own last one.
                for label in cycle(call.models.sessions):
                    if signal.stop or not (jobs := await self._take_to(label, jobs)):
                        break
            for label, submission in self._submissions.items():
                # What is written into a batch has its share of the budget.
                if not signal.stop or signal.stop.stop_reason is StopReason.BUDGET:
                    await _run_step(call, call.endpoints[label], submission.send())
        if self._has_twins and not signal.is_urgent:
            await self._settle_or_hold_twins()

    def _without_twins(self, jobs: list[Job], sent: SentTexts) -> list[Job]:
        # A later call cannot tell that these are asked afresh, so it must find no older answer.
        texts.drop_those_of(self._call.store, [job.id for job in jobs if job.is_asked_again and not job.reusable])
        first = [job for job in jobs if job.reusable or sent.is_first(job)]
        self._has_twins |= len(first) < len(jobs)
        return first

    async def _settle_or_hold_twins(self) -> None:
        """Give each twin the answer to its text if that came at once, or have it wait for the batch with its text."""
        call = self._call
        with sent_texts(call.queue.twin_keys_on_their_way()) as in_batches:
            for jobs in call.queue.pages():
                await settle_what_is_answered(call, [job for job in jobs if job.reusable])
                call.batches.hold_for_next([job for job in jobs if not job.reusable and in_batches.has(job)])

    def _all_queues_are_full(self) -> bool:
        full = sum(submission.queue_is_full for submission in self._submissions.values())
        return full == len(self._call.models.sessions)

    async def _take_to(self, label: str, jobs: list[Job]) -> list[Job]:
        """Deal with the jobs whose next model is this one, and return those that another model is next for."""
        call = self._call
        planned = await settle_what_is_answered(call, jobs)
        due = [(job, tasks) for job, tasks in planned if tasks[0].model == label]
        later = [job for job, tasks in planned if tasks[0].model != label]
        if not due:
            return later
        if label in self._unchecked:
            self._unchecked.remove(label)
            await _run_step(call, call.endpoints[label], self._check_for_batches(label))
        if label not in self._submissions:
            return later + await self._ask_at_once([job for job, _ in due], label.__eq__)
        endpoint = call.endpoints[label]
        if not endpoint.ladder.is_settled and endpoint.is_pinned and label not in self._sent_to_settle:
            self._sent_to_settle[label] = 0
            await _run_step(call, endpoint, self._check_for_ordinary_requests(endpoint, due[0][1][0]))
        if self._may_settle(label):
            return later + await self._take_to(label, await self._settle_mode(endpoint, [job for job, _ in due]))
        sight, with_images = endpoint.backend.sight, (task for _, tasks in due for task in tasks if task.images)
        if not sight.sees and (task := next(with_images, None)):
            await _run_step(call, endpoint, self._test_sight(endpoint, task))
            if sight.sees is False and not call.stop_signal.stop:
                # The jobs are planned again, now with no images.
                return later + await self._take_to(label, [job for job, _ in due])
            if sight.sees is None and not call.stop_signal.stop:
                call.batches.hold_for_next([job for job, tasks in due if _has_images(tasks)])
                due = [(job, tasks) for job, tasks in due if not _has_images(tasks)]
        if not call.stop_signal.stop:
            await _run_step(call, endpoint, self._submissions[label].add(due))
        return later

    async def _test_sight(self, endpoint: BatchEndpoint, task: Task) -> None:
        """Test a model's sight at once, or else in the batch. Records with pictures wait while it is not known."""
        session = endpoint.session
        if session.label not in self._tested_in_a_batch:
            try:
                failed = await session.test_sight(task, AttemptLog(self._call.models.spending.count))
            except OnlyInBatches:
                self._tested_in_a_batch.add(session.label)
                await self._submissions[session.label].add_sight_test()
                return
            if failed:
                raise left_unanswered(1, failed.message if isinstance(failed, Rejected) else failed.failure or "")
            self._call.remember_endpoints()
            session.require_sight_if_always()

    async def _check_for_batches(self, label: str) -> None:
        endpoint = self._call.endpoints[label]
        try:
            await endpoint.api.check()
        except CallFailed as error:
            if not error.lacks_batches:
                raise
            del self._submissions[label]
            endpoint.session.part_size.all_at_once = False
            log.info("%s has no Batch API, so %s is asked at once, at full price.", endpoint.snapshot.shown, label)

    async def _check_for_ordinary_requests(self, endpoint: BatchEndpoint, task: Task) -> None:
        """Take the mode as settled if the endpoint refuses ordinary requests, since only a batch can then try it."""
        await endpoint.session.open()
        if await endpoint.takes_only_batches(task, AttemptLog(self._call.models.spending.count)):
            endpoint.ladder.is_settled = True

    def _may_settle(self, label: str) -> bool:
        """Whether one more job may be asked at once, to find a mode that works."""
        is_settled = self._call.endpoints[label].ladder.is_settled
        return not is_settled and self._sent_to_settle[label] < _MOST_RECORDS_TO_SETTLE_A_MODE

    async def _settle_mode(self, endpoint: BatchEndpoint, jobs: list[Job]) -> list[Job]:
        """Ask a few jobs at once until a mode works, and return those that are not dealt with.

        A refusal inside a batch would show only a day later. These jobs become rows like any other.
        """
        label, ladder, waiting = endpoint.session.label, endpoint.ladder, iter(jobs)

        def until_settled() -> Iterator[Job]:
            while self._may_settle(label) and (job := next(waiting, None)):
                self._sent_to_settle[label] += 1
                yield job

        left = await self._ask_at_once(until_settled(), lambda model: model == label and not ladder.is_settled)
        if ladder.is_settled:
            self._call.remember_endpoints()
        elif self._call.trouble.stop and not endpoint.session.has_answered:
            # Had another record gone through, one that failed would be no reason to lose a day.
            self._call.stop_signal.request(self._call.trouble.stop)
        return [] if self._call.stop_signal.stop else [*left, *waiting]

    async def _ask_at_once(self, jobs: Iterator[Job] | list[Job], may_ask: Callable[[str], bool]) -> list[Job]:
        """Ask these jobs online, one at a time if they come from an iterator. Return those that `may_ask` refused."""
        call = self._call
        async with aclosing(StoredJobs(call, ([job] for job in jobs))) as stored:
            driver = OnlineDriver(call.models, stored, may_ask=may_ask)
            if trouble := await (driver.run(len(jobs)) if isinstance(jobs, list) else driver.run(1, most_workers=1)):
                call.trouble.request(trouble)
        return driver.left


def _has_images(tasks: list[Task]) -> bool:
    return any(task.images for task in tasks)


async def _run_step(call: BatchCall, endpoint: BatchEndpoint | None, step: Coroutine[None, None, None]) -> None:
    """Run a step, and turn its errors into stops. It notes what it is about to do, so a signal can end it anywhere."""
    running = asyncio.create_task(step)
    while not running.done():
        if call.stop_signal.is_urgent:
            running.cancel()
        await asyncio.wait([running], timeout=0.1)
    try:
        if not running.cancelled():
            running.result()
    except RunStopped as stop:
        call.stop_signal.request(stop)
    except CallFailed as error:
        assert endpoint
        call.stop_signal.request(endpoint.call_failed(error))
    except OSError as error:
        message = f"Cannot write a batch's file in {tempfile.gettempdir()}: {error.strerror}."
        call.stop_signal.request(RunStopped(StopReason.DATABASE, f"{message} Make room there, or set TMPDIR."))
