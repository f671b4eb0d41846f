"""Which rows are due, and the batches that hold them."""

from extract.store.work.batches import Batch, Batches, BatchLine
from extract.store.work.queue import Queue, RecordCounts, Selection
from extract.store.work.withdrawal import Suspect, answered_from_cut_prompts, answered_since, recent_cut_counts
