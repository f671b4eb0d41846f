"""Which batch API takes each protocol's requests."""

from extract.backends.batch.anthropic import MessageBatches
from extract.backends.batch.base import BatchApi
from extract.backends.batch.openai import OpenAiBatches

BATCH_APIS: dict[str, type[BatchApi]] = {"chat": OpenAiBatches, "responses": OpenAiBatches, "messages": MessageBatches}
