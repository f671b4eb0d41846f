"""Finding out what became of each open batch, and closing those that have ended."""

import logging
import re
from contextlib import closing

from extract.backends.batch_api import GONE_AFTER, CallFailed, RemoteBatch
from extract.backends.protocols.failures import classify
from extract.errors import RunStopped, StopReason
from extract.runner.batch.collect import Collection
from extract.runner.batch.context import Context
from extract.runner.batch.snapshot import BatchSnapshot
from extract.runner.progress import Progress
from extract.store.batches import Batch
from extract.store.types import now
from extract.text import counted

log = logging.getLogger("extract")


async def follow_open_batches(call: Context) -> None:
    batches = call.batches.open()
    queued = sum(batch.tokens for batch in batches)
    for batch in batches:
        asked = BatchSnapshot.load(batch.terms)
        if asked.address != call.terms.address:
            _out_of_reach(call, batch, f"it is at {asked.shown}", "Run once with that --base-url to collect it.")
            continue
        try:
            if remote := await _if_ended(call, batch):
                await _collect(call, batch, remote, queued)
        except CallFailed as error:
            if error.status != 404:
                raise
            _out_of_reach(call, batch, f"{asked.shown} answered {error}", "Use the key and project that submitted it.")


async def _if_ended(call: Context, batch: Batch) -> RemoteBatch | None:
    assert batch.input_file
    if batch.provider_id:
        remote = await call.api.retrieve(batch.provider_id)
    elif found := await call.api.find(batch.key):
        remote = found
    else:
        call.batches.abandon(batch.key, [batch.input_file])
        return None
    call.batches.seen(batch.key, remote.id, remote.status, remote.counts.completed + remote.counts.failed)
    if remote.has_ended:
        return remote
    if now() > batch.created_at + GONE_AFTER:
        _give_up(call, batch)
    return None


def _out_of_reach(call: Context, batch: Batch, cause: str, advice: str) -> None:
    """It may still be running, so its records wait until no result can be left."""
    if now() > (deadline := batch.created_at + GONE_AFTER):
        _give_up(call, batch)
        return
    otherwise = f"Otherwise its records are sent again after {deadline:%Y-%m-%d}."
    call.trouble.request(RunStopped(StopReason.PROVIDER, f"Cannot collect {batch.name}: {cause}\n{advice} {otherwise}"))


def _give_up(call: Context, batch: Batch) -> None:
    left = call.batches.close(batch.key, [])
    log.warning("Gave up on %s, whose results are gone by now. Pending again: %s.", batch.name, counted(left, "record"))


async def _collect(call: Context, batch: Batch, remote: RemoteBatch, queued: int) -> None:
    assert batch.input_file
    collection = Collection(call, batch, remote)
    with closing(Progress("Collecting", batch.requests)) as progress:
        await collection.run(progress)
    with call.store.db.transaction():
        left = call.batches.close(batch.key, [batch.input_file, *remote.result_files])
        if remote.status == "failed":
            _failed_as_a_whole(call, remote, collection.is_outdated, queued)
        else:
            _report(remote, collection, left)
        _learn(call, remote, collection)


def _failed_as_a_whole(call: Context, remote: RemoteBatch, is_outdated: bool, queued: int) -> None:
    cause = f"{remote.id} failed as a whole, and its records are pending again: {remote.cause}"
    if re.search("token_limit_exceeded|enqueued token limit", remote.cause, re.IGNORECASE):
        limit = call.memory.queue_refused(queued, remote.cause)
        log.warning("%s\nFrom now on, at most about %s tokens are queued at a time.", cause, f"{limit:,}")
    elif is_outdated:
        log.warning("%s", cause)
    else:
        remedy = classify(400, remote.cause, None, ()).remedy
        reason = remedy if isinstance(remedy, StopReason) else StopReason.PROVIDER
        call.stop_signal.request(RunStopped(reason, f"{cause}\nMend that and run again, or run without --batch."))


def _report(remote: RemoteBatch, collection: Collection, without_result: int) -> None:
    notes = [f"Collected {remote.id} ({remote.status})."]
    if without_result:
        notes.append(f"Pending again, for want of a result: {counted(without_result, 'record')}.")
    if collection.failed:
        notes.append(f"{counted(collection.failed, 'request')} failed, the last with {collection.last_failure}")
    log.log(logging.WARNING if notes[1:] else logging.INFO, "%s", " ".join(notes))


def _learn(call: Context, remote: RemoteBatch, collection: Collection) -> None:
    if collection.is_outdated or collection.stop:
        # The ladder has seen another model's replies, or has run out of rungs.
        call.memory.restore()
    if not collection.is_outdated and (collection.stop or (collection.failed and not remote.counts.completed)):
        # An ordinary request shows at once whether the trouble is over, where a batch takes a day.
        call.engine.extractor.ladder.settled = False
        if collection.stop:
            call.stop_signal.request(collection.stop)
    call.memory.save()
