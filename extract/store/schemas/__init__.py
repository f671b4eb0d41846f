"""Following a change of schema: its versions, rebuilding the tables, and renaming a field."""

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
from extract.store.schemas.renamed_tables import make_moves
from extract.store.schemas.renaming import Renamed, Renaming
from extract.store.schemas.versions import Versions, renames_of, shape_of, stored_shape, take_baseline
