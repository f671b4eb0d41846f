"""The connection, the kinds of database, and the product's own tables."""

from extract.store.db import tables
from extract.store.db.conditions import (
    AWAITS_A_MATCH,
    AWAITS_REVIEW,
    HAS_CURRENT_ROW,
    HAS_ROW,
    IS_A_DOCUMENT,
    IS_AN_ITEM,
    IS_DELETED,
    IS_HELD,
    IS_UNMATCHED,
    ITS_INPUT,
    count_of,
    has_a_tie,
    is_stale,
)
from extract.store.db.database import Database, database_trouble
from extract.store.db.decimals import DECIMAL, drop_digits, keep_digits, move_digits, replace_digits
from extract.store.db.dialects import dialect_of
from extract.store.db.dialects.sqlite import temporary_database, with_pragmas
from extract.store.db.notices import tell_once, was_told
from extract.store.db.owner import Owner, note_owner
from extract.store.db.privacy import note_readers, readers_of
from extract.store.db.session import (
    PAGE,
    Access,
    Item,
    NeverRun,
    Store,
    chunks,
    chunks_of_text,
    open_store,
    store_in_memory,
)
from extract.store.db.synced import Synced, last_synced, mark_out_of_sync, mark_synced
from extract.store.db.tables import (
    DECIDED,
    LIVE,
    OF_A_REVIEW,
    OUTDATED,
    WITHDRAWN,
    How,
    RejectStatus,
    State,
    TaskState,
    attempts,
    batches,
    checks,
    corrections,
    documents,
    edits,
    files,
    forgotten,
    inputs,
    kept_files,
    ledger,
    missing,
    owned,
    pipelines,
    read_files,
    record_files,
    rejects,
    replaced,
    row_changes,
    runs,
    samples,
    tasks,
    texts,
    ties,
    user_values,
    words,
)
from extract.store.db.types import INSTANT, SQL_TYPES, dump_problems, load_problems, now
from extract.store.db.unfinished import Unfinished, half_changed
