"""What reviewers are offered, and what they have checked."""

from extract.store.review import items, samples
from extract.store.review.checked import (
    LeftOut,
    checked_labels,
    has_lost_a_match,
    is_checked,
    is_dismissed_row,
    reviewed_among,
)
from extract.store.review.items import ReviewItem, numbered_items
from extract.store.review.rows_to_judge import StoredRow, count_failing, stored_rows, typical_rows, validated_rows
from extract.store.review.samples import Accuracy, sampled_accuracy
from extract.store.review.training_rows import IS_LEARNED, TrainingRow, Unfit, sampled, teachers_rows
