"""Deleting what a closed batch leaves behind: its files at the provider, and then its rows here."""

import json
import logging

from extract.backends.batch_api import GONE_AFTER, CallFailed
from extract.runner.batch.context import Context
from extract.runner.batch.snapshot import BatchSnapshot
from extract.store.batches import Batch
from extract.store.types import now

log = logging.getLogger("extract")


async def tidy(call: Context) -> None:
    call.batches.drop_ended_conversations()
    for batch in call.batches.all():
        if not batch.is_open and (now() > batch.created_at + GONE_AFTER or await _delete_files(call, batch)):
            call.batches.remove(batch.key)


async def _delete_files(call: Context, batch: Batch) -> bool:
    if BatchSnapshot.load(batch.terms).address != call.terms.address:
        return False
    try:
        known = batch.files_to_delete
        for file in await call.api.find_uploads(batch.key) if known is None else json.loads(known):
            await call.api.delete(file)
    except CallFailed as error:
        log.warning("A batch's files are still at the provider (%s). The next call tries again.", error)
        return False
    return True
