"""Following a change of schema: its versions, rebuilding the tables, and renaming a field."""

from extract.store.schemas.dead_corrections import end_offers_of_namesakes, retire_namesakes
from extract.store.schemas.gone_fields import warn_of_renames
from extract.store.schemas.moves import make_moves
from extract.store.schemas.rebuild import Failures, finish_changes, prepare_tables, rebuild_rows
from extract.store.schemas.recheck import (
    check_row,
    check_stored,
    describe_failure,
    keeping_removed_fields,
    not_revalidated,
    rechecked_rows,
    revalidate_rejects,
)
from extract.store.schemas.renamed_answers import RenamedAnswers, fingerprints_in_use, relabel
from extract.store.schemas.renamed_columns import RenamedColumns
from extract.store.schemas.shape import shape_of, stored_shape
from extract.store.schemas.versions import Versions, renames_of, take_baseline
