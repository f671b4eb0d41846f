"""One call of `--batch`: collect, take each due record to its next model, and tidy up."""

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, closing

from extract.backends.base import AttemptLog
from extract.backends.batch.base import CallFailed
from extract.backends.stop_messages import lacks_batches
from extract.errors import RunStopped, StopReason
from extract.records import Job, Task
from extract.runner.batch import endpoint_cache
from extract.runner.batch.call import BatchCall, BatchEndpoint
from extract.runner.batch.collect import settle_what_is_answered
from extract.runner.batch.follow import delete_closed_batches, follow_open_batches, note_batches_elsewhere
from extract.runner.batch.submit import Submission
from extract.runner.job_queue import StoredJobs
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.twins import SentTexts, sent_texts
from extract.store.db import Store
from extract.store.tasks import texts
from extract.store.work import Batches, Queue

log = logging.getLogger("extract")
_MOST_RECORDS_TO_SETTLE_A_MODE = 5


async def work_in_batches(
    models: ModelChain, store: Store, queue: Queue, recorder: OutcomeRecorder, database: str
) -> RunStopped | None:
    """Any stop is left in the stop signal. Returns other trouble to end on."""
    if not (Batches(store).all() or queue.size()):
        return None
    call = BatchCall(models, store, queue, recorder, database)
    endpoint_cache.load(call.batches, call.endpoints.values())
    try:
        note_batches_elsewhere(call)
        for endpoint in call.endpoints.values():
            await _run_step(call, endpoint, follow_open_batches(call, endpoint))
        recorder.withdraw_untrusted()
        if not call.stop_signal.stop:
            await _Dispatch(call).run()
        recorder.withdraw_untrusted()
        await _run_step(call, None, delete_closed_batches(call))
    finally:
        for endpoint in call.endpoints.values():
            await endpoint.close()
    return call.trouble.stop


class _Dispatch:
    """Records go into their next model's batch. A fallback that takes no batches is asked at once."""

    def __init__(self, call: BatchCall) -> None:
        self._call = call
        self._submissions = {label: Submission(call, each) for label, each in call.endpoints.items()}
        self._unchecked = set(call.endpoints) - {call.models.main.label}
        self._sent_to_settle: Counter[str] = Counter()
        self._has_twins = False

    async def run(self) -> None:
        call, signal, pages = self._call, self._call.stop_signal, self._call.queue.pages()
        with ExitStack() as stack:
            sent = stack.enter_context(sent_texts(call.queue.twin_keys_in_batches()))
            for submission in self._submissions.values():
                stack.enter_context(closing(submission))
            while not (signal.stop or self._all_queues_are_full()) and (jobs := next(pages, None)):
                jobs = self._without_twins(jobs, sent)
                for label in call.models.sessions:
                    jobs = await self._take_to(label, jobs) if jobs and not signal.stop else []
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
        """Each takes the answer to its text if that came at once, or waits for the batch that has its text."""
        call = self._call
        with sent_texts(call.queue.twin_keys_in_batches()) as in_batches:
            for jobs in call.queue.pages():
                await settle_what_is_answered(call, [job for job in jobs if job.reusable])
                call.batches.hold_for_next([job for job in jobs if not job.reusable and in_batches.has(job)])

    def _all_queues_are_full(self) -> bool:
        return sum(each.queue_is_full for each in self._submissions.values()) == len(self._call.models.sessions)

    async def _take_to(self, label: str, jobs: list[Job]) -> list[Job]:
        """Deal with the records whose next model is this one. Returns those that a later model is next for."""
        call = self._call
        planned = await settle_what_is_answered(call, jobs)
        due = [(job, items) for job, items in planned if items[0].model == label]
        later = [job for job, items in planned if items[0].model != label]
        if not due:
            return later
        if label in self._unchecked:
            self._unchecked.remove(label)
            await _run_step(call, call.endpoints[label], self._check_for_batches(label))
        if label not in self._submissions:
            return later + await self._ask_at_once([job for job, _ in due], label.__eq__)
        endpoint = call.endpoints[label]
        if not endpoint.backend.is_settled and endpoint.is_pinned and label not in self._sent_to_settle:
            self._sent_to_settle[label] = 0
            await _run_step(call, endpoint, self._check_for_ordinary_requests(endpoint, due[0][1][0]))
        if not endpoint.backend.is_settled and self._sent_to_settle[label] < _MOST_RECORDS_TO_SETTLE_A_MODE:
            return later + await self._take_to(label, await self._settle_mode(endpoint, [job for job, _ in due]))
        if not call.stop_signal.stop:
            await _run_step(call, endpoint, self._submissions[label].add(due))
        return later

    async def _check_for_batches(self, label: str) -> None:
        endpoint = self._call.endpoints[label]
        try:
            await endpoint.api.check()
        except CallFailed as error:
            if not lacks_batches(error.failure, error.status):
                raise
            del self._submissions[label]
            endpoint.session.part_size.in_batches = False
            log.info("%s has no Batch API, so %s is asked at once, at full price.", endpoint.snapshot.shown, label)

    async def _check_for_ordinary_requests(self, endpoint: BatchEndpoint, item: Task) -> None:
        """After a batch in which all failed. Where no ordinary request can show why, only another batch can."""
        await endpoint.session.open()
        if await endpoint.backend.takes_only_batches(item, AttemptLog(self._call.models.spending.count)):
            endpoint.backend.is_settled = True

    async def _settle_mode(self, endpoint: BatchEndpoint, jobs: list[Job]) -> list[Job]:
        """A refusal inside a batch would show only a day later. These records become rows like any other.

        Returns the records that are not dealt with.
        """
        label, backend, waiting = endpoint.session.label, endpoint.backend, iter(jobs)

        def until_settled() -> Iterator[Job]:
            while (
                not backend.is_settled
                and self._sent_to_settle[label] < _MOST_RECORDS_TO_SETTLE_A_MODE
                and (job := next(waiting, None))
            ):
                self._sent_to_settle[label] += 1
                yield job

        left = await self._ask_at_once(
            until_settled(), lambda model: model == label and not backend.is_settled, most_workers=1
        )
        if backend.is_settled:
            endpoint_cache.save(self._call)
        elif self._call.trouble.stop and not endpoint.session.has_answered:
            # Had another record gone through, one that failed would be no reason to lose a day.
            self._call.stop_signal.request(self._call.trouble.stop)
        return [] if self._call.stop_signal.stop else [*left, *waiting]

    async def _ask_at_once(
        self, jobs: Iterator[Job] | list[Job], may_ask: Callable[[str], bool], most_workers: int | None = None
    ) -> list[Job]:
        call = self._call
        stored = StoredJobs(([job] for job in jobs), call.recorder, call.database, call.stop_signal)
        driver = OnlineDriver(call.models, stored, may_ask=may_ask)
        try:
            if trouble := await driver.run(len(jobs) if isinstance(jobs, list) else 1, most_workers):
                call.trouble.request(trouble)
        finally:
            await stored.close()
        return driver.left


async def _run_step(call: BatchCall, endpoint: BatchEndpoint | None, step: Coroutine[None, None, None]) -> None:
    """Each step records what it is about to do, so a signal can cut it off anywhere."""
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
        call.stop_signal.request(endpoint.backend.stops.batch_call_failed(error.failure, error.status))
    except OSError as error:
        message = f"Cannot write a batch's file in {tempfile.gettempdir()}: {error.strerror}."
        call.stop_signal.request(RunStopped(StopReason.DATABASE, f"{message} Make room there, or set TMPDIR."))
