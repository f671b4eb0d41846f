"""Finding out what became of each open batch, closing those that have ended, and deleting what they leave."""

import json
import logging
import re
from contextlib import closing
from datetime import datetime, timedelta

from extract.backends.batch import CallFailed, LostBatch, MissingResults, RemoteBatch, Unconfirmed, batch_failed
from extract.config.secrets import masked
from extract.errors import RunStopped, StopReason
from extract.runner.batch.call import BatchCall, BatchEndpoint, BatchSnapshot
from extract.runner.batch.collect import Collection
from extract.runner.progress import Progress
from extract.store.batches import Batch
from extract.store.db import now
from extract.text import counted

log = logging.getLogger("extract")
# Our count of tokens is an estimate.
_SHARE_OF_THE_QUEUE = 0.8
# This long before a batch's results are gone, those that can be had are taken, and the others asked for again.
_LAST_CHANCE = timedelta(days=4)


async def follow_open_batches(call: BatchCall, endpoint: BatchEndpoint) -> None:
    batches = [batch for batch in call.batches.open() if call.endpoint_of(batch) is endpoint]
    queued = sum(batch.tokens for batch in batches)
    for batch in batches:
        try:
            remote = await _if_ended(call, endpoint, batch)
            if remote and call.queue.is_held_back(BatchSnapshot.of_batch(batch).fingerprint):
                log.warning(
                    "%s has ended, and is left until that rename, or its answers would be paid for again. "
                    "If the field was not renamed, collect it with --batch --fill, and no --id or --limit.",
                    batch.name,
                )
            elif remote:
                await _collect(call, endpoint, batch, remote, queued)
        except MissingResults as error:
            advice = (
                "The batch is kept, and the next run downloads it again. "
                f"After {_gone_at(batch) - _LAST_CHANCE:%Y-%m-%d}, the records that it still lacks are sent again."
            )
            call.trouble.request(RunStopped(StopReason.PROVIDER, f"Cannot collect {batch.name}: {error}.\n{advice}"))
        except CallFailed as error:
            if error.status != 404:
                raise
            cause = f"{endpoint.snapshot.shown} answered {error}"
            _out_of_reach(call, batch, cause, "Use the key and project that submitted it.")


def note_batches_elsewhere(call: BatchCall) -> None:
    for batch in call.batches.open():
        if call.endpoint_of(batch) is None:
            asked = BatchSnapshot.of_batch(batch)
            cause = f"it is at {masked(asked.shown)}, in the {asked.api} protocol"
            advice = "Run once with that --base-url and `api`, or that [[fallback]], to collect it."
            _out_of_reach(call, batch, cause, advice)


async def delete_closed_batches(call: BatchCall) -> None:
    """Delete each closed batch's files at the provider, and then what is stored about it."""
    call.batches.drop_drafts()
    for batch in call.batches.all():
        if not batch.is_open and (now() > _gone_at(batch) or await _delete_files(call, batch)):
            call.batches.remove(batch.key)


async def _delete_files(call: BatchCall, batch: Batch) -> bool:
    if (endpoint := call.endpoint_of(batch)) is None:
        return False
    try:
        known = batch.files_to_delete
        for file in await endpoint.api.find_leftovers(batch.key) if known is None else json.loads(known):
            try:
                await endpoint.api.delete(file)
            except CallFailed as error:
                if error.status != 404:
                    raise
    except CallFailed as error:
        log.warning("A batch's files are still at the provider (%s). The next call tries again.", error)
        return False
    return True


def _gone_at(batch: Batch) -> datetime:
    return batch.created_at + BatchSnapshot.of_batch(batch).batch_api.gone_after


async def _if_ended(call: BatchCall, endpoint: BatchEndpoint, batch: Batch) -> RemoteBatch | None:
    assert batch.input_file
    remote: RemoteBatch | Unconfirmed | None
    if batch.provider_id:
        remote = await endpoint.api.retrieve(batch.provider_id)
    else:
        others = {other.provider_id for other in call.batches.all() if other.provider_id}
        lost = LostBatch(batch.key, batch.input_file, batch.created_at, batch.requests, others)
        remote = await endpoint.api.find(lost)
    if remote is None:
        call.batches.abandon(batch.key, endpoint.api.leftovers(batch.input_file, None))
        return None
    if isinstance(remote, Unconfirmed):
        log.warning("A batch was sent but is not confirmed: %s. Its records wait for a later call.", remote.reason)
    else:
        call.batches.seen(batch.key, remote.id, remote.status, remote.counts.completed + remote.counts.failed)
        if remote.has_ended:
            return remote
    if now() > _gone_at(batch):
        _give_up(call, batch)
    return None


def _out_of_reach(call: BatchCall, batch: Batch, cause: str, advice: str) -> None:
    """Tell of a batch that cannot be reached. It may still be running, so its records wait while results may exist."""
    if now() > (deadline := _gone_at(batch)):
        _give_up(call, batch)
        return
    otherwise = f"Otherwise its records are sent again after {deadline:%Y-%m-%d}."
    call.trouble.request(RunStopped(StopReason.PROVIDER, f"Cannot collect {batch.name}: {cause}\n{advice} {otherwise}"))


def _give_up(call: BatchCall, batch: Batch) -> None:
    left = call.batches.close(batch.key, [])
    log.warning("Gave up on %s, whose results are gone by now. Pending again: %s.", batch.name, counted(left, "record"))


async def _collect(call: BatchCall, endpoint: BatchEndpoint, batch: Batch, remote: RemoteBatch, queued: int) -> None:
    assert batch.input_file
    collection = Collection(call, endpoint, batch, remote)
    with closing(Progress("Collecting", batch.requests)) as progress:
        await collection.run(progress, is_last_chance=now() > _gone_at(batch) - _LAST_CHANCE)
    with call.store.db.transaction():
        left = call.batches.close(batch.key, endpoint.api.leftovers(batch.input_file, remote))
        told = f"{remote.id} failed as a whole, and its records are pending again: {remote.cause}"
        if not remote.cause:
            _report(remote, collection, left)
        elif re.search("token_limit_exceeded|enqueued token limit", remote.cause, re.IGNORECASE):
            endpoint.queue_tokens = limit = _queue_limit(queued, remote.cause)
            log.warning("%s\nFrom now on, at most about %s tokens are queued at a time.", told, f"{limit:,}")
        elif collection.is_outdated:
            log.warning("%s", told)
        else:
            call.stop_signal.request(batch_failed(remote.cause, told))
        if not collection.is_outdated and (collection.stop or (collection.failed and not remote.counts.completed)):
            # An ordinary request shows at once whether the trouble is over, where a batch takes a day.
            endpoint.ladder.is_settled = False
            if collection.stop:
                call.stop_signal.request(collection.stop)
        call.remember_endpoints()


def _queue_limit(queued: int, cause: str) -> int:
    """Return how many tokens to queue from now on, after the provider would not queue that many."""
    stated = re.search(r"Limit: (\d[\d,]*)", cause)
    share = int(int(stated[1].replace(",", "")) * _SHARE_OF_THE_QUEUE) if stated else queued
    # Near the limit, our estimate was too low. Far below it, other jobs were filling the queue.
    return queued // 2 if share // 2 < queued <= share else share


def _report(remote: RemoteBatch, collection: Collection, without_result: int) -> None:
    notes = [f"Collected {remote.id} ({remote.status})."]
    if without_result:
        notes.append(f"Pending again, for want of a result: {counted(without_result, 'record')}.")
    if collection.failed:
        notes.append(f"{counted(collection.failed, 'request')} failed, the last with {collection.last_failure}")
    log.log(logging.WARNING if notes[1:] else logging.INFO, "%s", " ".join(notes))
