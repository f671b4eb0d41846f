"""A run's work: which rows are due and for which goal, and storing what becomes of them."""

from extract.store.work.fill import Fill, Filling, changed_by_a_fill, count_fillable, due_for_a_fill, give_up
from extract.store.work.outcomes import SelfStoring, write_outcomes
from extract.store.work.queue import Queue, RecordCounts, Selection
from extract.store.work.withdrawal import Suspect, answered_from_cut_prompts, answered_since, recent_cut_counts
