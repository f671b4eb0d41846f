"""One call of `--batch`: collect, settle the mode, submit, and tidy up."""

import asyncio
import tempfile
from collections.abc import Coroutine, Iterator
from itertools import chain, islice

from extract.backends.batch_api import BatchApi, CallFailed
from extract.errors import RunStopped, StopReason
from extract.records import Job
from extract.runner.batch.context import Context
from extract.runner.batch.follow import follow_open_batches
from extract.runner.batch.submit import Submission
from extract.runner.batch.tidy import tidy
from extract.runner.job_queue import StoreDesk
from extract.runner.model_session import Engine
from extract.runner.online import explained_stop
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.pool import Pool
from extract.stop_signal import StopSignal
from extract.store.batches import Batches
from extract.store.queue import Queue
from extract.store.session import Store

_MOST_ORDINARY_RECORDS = 5


async def work_in_batches(
    engine: Engine, store: Store, queue: Queue, recorder: OutcomeRecorder, stop_signal: StopSignal, database: str
) -> None:
    """Any stop is left in the halt."""
    if not (Batches(store).all() or queue.size()):
        return
    assert engine.endpoint
    try:
        api = BatchApi(engine.endpoint)
    except RunStopped as stop:
        stop_signal.request(stop)
        return
    try:
        call = Context(engine, store, recorder, stop_signal, api)
        await _attempt(call, follow_open_batches(call))
        # What was collected was held to the budget of the call that submitted it.
        collected_cost = engine.meter.spent
        jobs = chain.from_iterable(queue.pages())
        if not stop_signal.stop and not engine.extractor.ladder.settled:
            await _settle_mode(call, jobs, database)
        if not stop_signal.stop:
            await _attempt(call, Submission(call, engine.meter.spent - collected_cost).run(jobs))
        await _attempt(call, tidy(call))
    finally:
        await api.close()
    if call.trouble.stop:
        stop_signal.request(call.trouble.stop)


async def _settle_mode(call: Context, jobs: Iterator[Job], database: str) -> None:
    """A refusal inside a batch would show only a day later. These records become rows like any other."""
    ladder, stop_signal = call.engine.extractor.ladder, call.stop_signal

    def until_settled() -> Iterator[list[Job]]:
        few = islice(jobs, _MOST_ORDINARY_RECORDS)
        while not ladder.settled and (job := next(few, None)):
            yield [job]

    desk = StoreDesk(until_settled(), call.recorder.commit, database, stop_signal)
    try:
        await Pool(call.engine, desk, stop_signal).run(1)
    finally:
        await desk.close()
    if ladder.settled:
        call.memory.save()
        if stop_signal.stop and stop_signal.stop.stop_reason is StopReason.PROVIDER:
            # One record failed and another went through, which is no reason to lose a day.
            call.trouble.request(stop_signal.stop)
            stop_signal.stop = None


async def _attempt(call: Context, step: Coroutine[None, None, None]) -> None:
    """Each step records what it is about to do, so a signal can cut it off anywhere."""
    task = asyncio.create_task(step)
    while not task.done():
        if call.stop_signal.is_urgent:
            task.cancel()
        await asyncio.wait([task], timeout=0.1)
    try:
        if not task.cancelled():
            task.result()
    except RunStopped as stop:
        call.stop_signal.request(stop)
    except CallFailed as error:
        call.stop_signal.request(_explained(call, error))
    except OSError as error:
        message = f"Cannot write a batch's file in {tempfile.gettempdir()}: {error.strerror}."
        call.stop_signal.request(RunStopped(StopReason.DATABASE, f"{message} Make room there, or set TMPDIR."))


def _explained(call: Context, error: CallFailed) -> RunStopped:
    failure = error.failure
    if failure.remedy in (StopReason.AUTH, StopReason.QUOTA):
        return explained_stop(call.engine, StopReason(failure.remedy), failure.message)
    if failure.remedy is StopReason.PROVIDER or error.status == 501:
        advice = "Check `model.base_url`. If the endpoint has no Batch API, run without --batch."
    else:
        advice = "Nothing is lost, and nothing will be sent twice. Run again later."
    cause = f"A call to the Batch API of {call.terms.shown} failed: {failure.message}"
    return RunStopped(StopReason.PROVIDER, f"{cause}\n{advice}")
