"""Providers' batch APIs, behind one interface."""

from extract.backends.batch.base import (
    BatchApi,
    CallFailed,
    LostBatch,
    MissingResults,
    RemoteBatch,
    Result,
    Unconfirmed,
)
from extract.backends.batch.model import BATCH_APIS, BatchedModel, batch_failed
