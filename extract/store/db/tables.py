"""The product's own tables. Their layout is private, and changes only through a migration.

Columns that hold JSON are text, since a rejected answer can hold what a JSON column refuses.
"""

from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

from extract.store.db.types import BYTES, INSTANT

VERSION = "0010"
metadata = sa.MetaData()


class State(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DISMISSED = "dismissed"
    # An item whose record has a new text, until the list of that text is answered.
    UNLISTED = "unlisted"
    # An item that its record no longer has, or a document that has left its kind. The entry stays, with its number.
    GONE = "gone"


class TaskState(StrEnum):
    # Its answer is paid for, and has not settled the row yet: it is a part's, or that of a model that was passed over.
    ANSWERED = "answered"
    # The provider has failed on it.
    FAILED = "failed"
    # It is written into a batch that is not made yet.
    DRAFTED = "drafted"
    # It is in an open batch.
    SENT = "sent"
    # Its row goes on in the next batch.
    WAITING = "waiting"
    # Its goal has failed under this fingerprint, and has left the row as it was.
    GIVEN_UP = "given_up"
    # The row is to be asked for afresh, since a reviewer wants that or its answer was withdrawn.
    RETRY = "retry"
    # Its answer came with that of its record's whole list, and has not been validated yet.
    LISTED = "listed"


class RejectStatus(StrEnum):
    OPEN = "open"
    # A stored row that was sent out for correction. It is no reject until someone acts on it.
    OFFERED = "offered"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    RETRIED = "retried"
    # A person gave its document another kind, or its record one.
    MOVED = "moved"
    SUPERSEDED = "superseded"


class How(StrEnum):
    """How a value came by its match, or why it has none."""

    EQUAL = "equal"
    MODEL = "model"
    # A person may also have chosen that it has none.
    PERSON = "person"
    # A person has accepted it as it stood. It holds as theirs does, and is no correction.
    CONFIRMED = "confirmed"
    NONE = "none"
    WAITING = "waiting"
    # Every model has failed on its question.
    FAILED = "failed"


LIVE = (RejectStatus.OPEN, RejectStatus.OFFERED)
DECIDED = (RejectStatus.ACCEPTED, RejectStatus.DISMISSED, RejectStatus.RETRIED, RejectStatus.MOVED)
# The end of the run id under which an import stores rows.
OF_A_REVIEW = "-review"
# In place of a `row_hash`: the row is not to be trusted, and its record is being asked again.
WITHDRAWN = "withdrawn"
# In place of the ledger's `text_hash`: a document's record has changed, and is yet to be divided again.
OUTDATED = "outdated"

# Tables that only earlier releases have. A private copy needs them, for the migration that takes them over.
RETIRED = ("extract_answers", "extract_conversations")


def _keyed(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> sa.Table:
    """Define a table whose key starts with `table_name`, which tells the pipelines of one database apart."""
    return sa.Table(name, metadata, Column("table_name", Text, primary_key=True), *parts, **options)


def _numbered(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    """Define a table whose key is a serial `id`. It has `table_name` too."""
    id = Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    return sa.Table(name, metadata, id, Column("table_name", Text, nullable=False), *parts)


# Alembic keeps the last migration's number here.
version = sa.Table("extract_version", sa.MetaData(), Column("version_num", sa.String(32), primary_key=True))

pipelines = _keyed(
    "extract_pipelines",
    # What the `_stale` marks were last set for.
    Column("fingerprint", Text, nullable=False),
    # Starts at random, so that a rejects file from another database matches nothing here.
    Column("next_reject", BigInteger, nullable=False),
    # What `--batch` knows of the endpoints.
    Column("learned", Text),
    # The files that the ledger was last brought in line with, and their counts. Null when it may differ from them.
    Column("synced", Text),
    # Which fields the evidence table covers, and how far. Null while evidence is off.
    Column("evidence", Text),
    # The ledger's last `seq` when `on_missing` was last carried out. Null while that is "keep".
    Column("compared_to", BigInteger),
    # As `Unfinished` has it. Null unless a change to the tables is going on, or was cut short.
    Column("unfinished", Text),
    # `Readers.group` of those who could read all of its input so far.
    Column("readers", BigInteger),
    # `ResultTables.shape` when the tables were last made to fit the schema.
    Column("shape", Text),
    # The pipeline file that writes the table, as `Owner` has it.
    Column("owner", Text),
    # The rules that the table's fingerprints leave out: see `take_baseline`.
    Column("baseline", Text),
    # How much text one answer of each model covers, as `PartLoads` has it.
    Column("part_loads", Text),
    # As `Upgrade` has it, for as long as `store/adoption/` has work left on the table.
    Column("upgrade", Text),
    # The source folder when documents were last read, as `Home` has it.
    Column("home", Text),
    # Whether the ledger has the form that it has under `many`.
    Column("has_items", Boolean),
    # The names of the notices that have been given, with spaces between them.
    Column("notices", Text),
    # For a kind, the store of the records that its documents are cut from.
    Column("inbox", Text),
    # For each matched field, its column and the master table that the rows were tied to. Null without `[match]`.
    Column("matches", Text),
)

# How each learned model has fared in its checks against the fallback.
checks = _keyed(
    "extract_checks",
    # A hash of the model's file.
    Column("model", Text, primary_key=True),
    # As in `CheckResults`.
    Column("results", Text, nullable=False),
    Column("times", Text),
)

# What each fingerprint stands for, as `SchemaVersion` has it.
versions = _keyed(
    "extract_schemas",
    Column("fingerprint", Text, primary_key=True),
    Column("version", Text, nullable=False),
)

# Each field's renames, since a rejects file or a batch from before one has the old name.
renames = _numbered(
    "extract_renames",
    Column("parent", Text, nullable=False),
    Column("old", Text, nullable=False),
    Column("new", Text, nullable=False),
    Column("made_at", INSTANT, nullable=False),
)

# The result and child tables that the product made.
owned = sa.Table(
    "extract_tables",
    metadata,
    Column("name", Text, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("kinds", Text, nullable=False),
)

# The text of each decimal that the number in its column does not tell. Empty on PostgreSQL.
decimals = sa.Table(
    "extract_decimals",
    metadata,
    # The result or child table.
    Column("name", Text, primary_key=True),
    Column("row_id", Text, primary_key=True),
    # 0 in the result table.
    Column("position", Integer, primary_key=True),
    Column("column_name", Text, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("digits", Text, nullable=False),
    sqlite_with_rowid=False,
)

# Each record as its source gave it. What has become of it is in the ledger.
inputs = _keyed(
    "extract_records",
    Column("record_id", Text, primary_key=True),
    # Order of arrival. It never identifies a record.
    Column("seq", BigInteger, nullable=False),
    Column("text_hash", Text, nullable=False),
    Column("keep", Text, nullable=False),
    # As in `RawContent`. Null where the text and `keep` are the raw content.
    Column("raw_text", Text),
    Column("raw_keep", Text),
    # Why there is no text. Such a record is never sent.
    Column("unreadable", Text),
    # The settings that a document counts as read with, as `ReadWith` has them.
    Column("read_with", Text),
    # What is not in the text, as a list of `Unread`.
    Column("unread", Text),
    # The key of the file, where the id is its name.
    Column("file", Text),
    # That file's name, where it differs from the id, and its address, where it is outside the source folder.
    Column("file_name", Text),
    Column("file_address", Text),
    # Whether a run has seen that the file is gone. Null until one has looked.
    Column("file_has_left", Boolean),
    # Where its pages begin and end, as `dump_pages` gives that. Null where the text's own marks tell.
    Column("page_bounds", Text),
    # A document's record, and its pages there, such as "3-4". All three are null without `[kinds]`.
    Column("cut_from", Text),
    Column("page_range", Text),
    # As `StoredCut` has it. A document has this in place of a text, unless its record's text has changed since.
    Column("cut", Text),
    # The text comes last, so that a scan of the other columns need not read it.
    Column("text", Text, nullable=False),
    sa.Index("extract_records_seq", "table_name", "seq", unique=True),
)

# The documents that each record has been divided into. Each is an input of its kind's store.
documents = _keyed(
    "extract_documents",
    Column("record_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    # Null once the record no longer has it. The line stays, so that its number is given to no other.
    Column("kind", Text),
    Column("first_page", Integer, nullable=False),
    Column("last_page", Integer, nullable=False),
    # The hash of the record's text that was divided.
    Column("text_hash", Text, nullable=False),
    # The kinds that the model could choose from, as JSON. Null if a person has chosen.
    Column("choices", Text),
    # The run or the review that gave it its kind.
    Column("run_id", Text, nullable=False),
    # The kind that it had when it left, in case it comes back.
    Column("last_kind", Text),
    sa.Index("extract_documents_kind", "table_name", "kind"),
)

# The words of each page of an input that has any, as `pack_words` gives them.
words = _keyed(
    "extract_words",
    Column("record_id", Text, primary_key=True),
    # Its position among the input's pages, from 0.
    Column("page", Integer, primary_key=True),
    Column("words", BYTES, nullable=False),
)

# The files that each unfinished record has: its original, and those that its pages are drawn from.
record_files = _keyed(
    "extract_record_files",
    Column("record_id", Text, primary_key=True),
    Column("file_hash", Text, primary_key=True),
    # Only the original has one. That has a line here even if it was too large to keep.
    Column("ending", Text),
    sa.Index("extract_record_files_file", "table_name", "file_hash"),
)

# The bytes of those files. A private copy of a server's database leaves them out.
kept_files = _keyed(
    "extract_kept_files",
    Column("file_hash", Text, primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("content", BYTES, nullable=False),
)

# The state of each row, be it stored, rejected or still to be asked for. Every input has an entry of its own here.
ledger = _keyed(
    "extract_rows",
    # The row's `_id`.
    Column("row_id", Text, primary_key=True),
    Column("record_id", Text, nullable=False),
    # `Row.item`, which is null without `many`, and an item's `Place`.
    Column("item", Integer),
    Column("place", Text),
    # Order of arrival. It orders the work.
    Column("seq", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    # The hash of the input's text, so that a stale row can be told without a join.
    Column("text_hash", Text, nullable=False),
    # The text's hash, the fingerprint and the model that the stored row was made with. They are null without one.
    Column("row_hash", Text),
    Column("fingerprint", Text),
    Column("model", Text),
    # The run that last settled the row.
    Column("run_id", Text),
    # The parts that the text was read in when the row was last settled. Null if it was read whole.
    Column("parts", Text),
    # `Row.seen`. Null if no page went as an image.
    Column("seen", Text),
    Column("answer", Text),
    sa.Index("extract_rows_seq", "table_name", "seq", unique=True),
    sa.Index("extract_rows_record", "table_name", "record_id"),
    # With these, a night with few changes passes over none of the other rows.
    sa.Index("extract_rows_pending", "table_name", "state", "seq", sqlite_where=sa.text("state = 'pending'")),
    sa.Index("extract_rows_run", "table_name", "run_id", "seq", sqlite_where=sa.text("run_id IS NOT NULL")),
)

# The records that have left the source, under `on_missing`. Their rows are marked or deleted, and all else is kept.
missing = _keyed(
    "extract_missing",
    Column("record_id", Text, primary_key=True),
    Column("since", INSTANT, nullable=False),
    Column("is_deleted", Boolean, nullable=False),
)

# What a deleted row and its items held in columns that a user has added, as `UserColumns` keeps it.
user_values = _keyed(
    "extract_user_values",
    Column("row_id", Text, primary_key=True),
    Column("kept", Text, nullable=False),
)

# What each row held before a changed text replaced it.
replaced = _numbered(
    "extract_replaced",
    Column("row_id", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("at", INSTANT, nullable=False),
    # By the dotted path of each column.
    Column("earlier_values", Text, nullable=False),
    sa.Index("extract_replaced_record", "table_name", "row_id"),
)

# The files that a run has read and that a command could write over, each by a hash of its address.
read_files = _keyed("extract_read_files", Column("address_hash", Text, primary_key=True))

# When each row last left the table, or changed in a way that leaves its `_updated_at` alone.
row_changes = _keyed(
    "extract_row_changes",
    # Empty in the one entry that stands for every row.
    Column("id_sha256", Text, primary_key=True),
    # Null in that entry, and once the record is forgotten.
    Column("row_id", Text),
    Column("changed_at", INSTANT, nullable=False),
    sa.Index("extract_row_changes_record", "table_name", "row_id"),
)

# Each import and `forget` that has changed rows. No run stands for these, so only they tell that a restore undid one.
edits = _keyed(
    "extract_edits",
    Column("edit_id", Text, primary_key=True),
    Column("made_at", INSTANT, nullable=False),
)

rejects = _keyed(
    "extract_rejects",
    Column("number", BigInteger, primary_key=True),
    Column("row_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("text_hash", Text, nullable=False),
    # What the answer was made under, and what it was last validated under.
    Column("fingerprint", Text, nullable=False),
    Column("checked_under", Text, nullable=False),
    Column("model", Text),
    Column("run_id", Text, nullable=False),
    Column("opened_at", INSTANT, nullable=False),
    Column("closed_at", INSTANT),
    Column("problems", Text, nullable=False),
    Column("answer", Text),
    # The paths of the fields' columns in the line that decided it, as they were named then. Null if not known.
    Column("shown", Text),
    # Whether dismissing it took the record's row out of the table.
    Column("removed_row", Boolean),
    # Each matched value's path and id, as the reviewer who decided it left them.
    Column("matches", Text),
    sa.Index("extract_rejects_record", "table_name", "row_id"),
)

# The rows that were drawn at random for review.
samples = _keyed(
    "extract_samples",
    # The number of the reject under which the row is offered.
    Column("number", BigInteger, primary_key=True),
    Column("row_id", Text, nullable=False),
    Column("sample", Integer, nullable=False),
    # The order of drawing, over all samples.
    Column("position", BigInteger, nullable=False),
    Column("drawn_at", INSTANT, nullable=False),
    # Null without a reviewer's verdict.
    Column("is_right", Boolean),
)

# The values that people have set. None is changed: a newer correction of a field clears `current` on the one before.
corrections = _numbered(
    "extract_corrections",
    Column("row_id", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("text_hash", Text, nullable=False),
    Column("current", Boolean, nullable=False),
    Column("made_at", INSTANT, nullable=False),
    # Set where `value` is the id of a master table's entry: which value of the row it was chosen for.
    Column("matched", Text),
    sa.Index("extract_corrections_record", "table_name", "row_id"),
)

# A line for each value of a matched field, as `Tie` has it. The lines stay while their row is out of the table.
ties = _keyed(
    "extract_matches",
    Column("row_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("path", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("how", Text, nullable=False),
    Column("entry_id", Text),
    Column("entry", Text),
    Column("question", Text),
    Column("context", Text, nullable=False),
    Column("problem", Text),
)

runs = sa.Table(
    "extract_runs",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("mode", Text),
    Column("started_at", INSTANT, nullable=False),
    # Both null while the run goes on, and for good if it was killed.
    Column("ended_at", INSTANT),
    Column("stop_reason", Text),
    Column("accepted", BigInteger, nullable=False),
    Column("rejected", BigInteger, nullable=False),
    Column("pending", BigInteger),
    Column("requests", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cost_usd", Double),
    # The system prompt of each mode that the run used.
    Column("prompts", Text, nullable=False),
    # The totals by model. Null where they are all of `model`.
    Column("models", Text),
    # How many of `accepted` took no request, since their text had been answered before.
    Column("reused", BigInteger),
)

attempts = _numbered(
    "extract_attempts",
    Column("row_id", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("at", INSTANT, nullable=False),
    Column("kind", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("model", Text),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cached_tokens", BigInteger, nullable=False),
    Column("reasoning_tokens", BigInteger, nullable=False),
    Column("cost_usd", Double),
    Column("seconds", Double, nullable=False),
    Column("error", Text, nullable=False),
    Column("asked", Text, nullable=False),
    Column("answer", Text, nullable=False),
    # `Scope.key`. Null for the whole record.
    Column("scope", Text),
    sa.Index("extract_attempts_record", "table_name", "row_id"),
)

# The questions about the rows that are being worked on. Each state has some of the columns, and the others are null.
tasks = _numbered(
    "extract_tasks",
    Column("row_id", Text, nullable=False),
    Column("state", Text, nullable=False),
    # `Scope.key`. It is null where the question is not planned yet, or the state holds for any question of the row.
    Column("scope", Text),
    # These say what the task was asked of and under, and what came of it. `reason` is null for an answer that passed.
    Column("model", Text),
    Column("fingerprint", Text),
    Column("reason", Text),
    Column("problems", Text),
    Column("room", BigInteger),
    Column("most_together", BigInteger),
    Column("answer", Text),
    # The provider's last failure, and the number of runs in which it failed while others succeeded.
    Column("failure", Text),
    Column("failed_runs", Integer),
    # `Goal.name`, so that a later run takes the row up as it was asked.
    Column("goal", Text),
    # The task's place in a batch. `line` is null once its result is collected.
    Column("batch", Text),
    Column("line", BigInteger),
    # A position in the request templates that the batch itself stores.
    Column("template", Integer),
    # `BatchSnapshot.setup`, and the conversation under it. That is null once it has ended.
    Column("setup", Text),
    Column("conversation", Text),
    sa.Index("extract_tasks_row", "table_name", "row_id"),
    sa.Index("extract_tasks_line", "table_name", "batch", "line"),
)

# What a model made of each text, with no person's correction, for the next record that has the same text.
texts = _keyed(
    "extract_texts",
    Column("text_hash", Text, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    # `Goal.variant`, which is empty for a whole row.
    Column("row_key", Text, primary_key=True),
    # The record that it was asked for.
    Column("record_id", Text, nullable=False),
    Column("run_id", Text),
    Column("model", Text),
    # Both null for an answer that passed.
    Column("reason", Text),
    Column("problems", Text),
    Column("answer", Text),
    # As in the ledger.
    Column("seen", Text),
    sqlite_with_rowid=False,
)

# The ids that `forget` has barred. Each is kept only as a hash, since an id can itself be personal data.
forgotten = _keyed(
    "extract_forgotten",
    Column("id_hash", Text, primary_key=True),
    # A Unix time, if it was not known which file had this id.
    Column("file_unknown_at", Double),
    # As `Traces` has them. Null unless `forget` found the record's text or words where it may not erase them.
    Column("traces", Text),
    # The hash of a document's bytes, and the key of its file until that has left the source folder.
    Column("content", Text),
    Column("file", Text),
)

# Each input file's records when it was last read, a page of them in a row. The first page speaks for the file.
files = _keyed(
    "extract_files",
    # `file` is `InputFile.key`, and `stamp` and `settings` are as there.
    Column("file", Text, primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("stamp", Text),
    Column("settings", Text, nullable=False),
    # How many records the file had, with those that were skipped.
    Column("read", BigInteger, nullable=False),
    # Four bytes for each id, so that the pages that hold an id can be found without reading them. Null if not known.
    Column("id_hashes", Text),
    # For each: id, text_hash, keep_hash, and for a parsed one raw_text, raw_keep, content, unread_count, is_unreadable.
    Column("records", Text, nullable=False),
    # In seconds since 1970.
    Column("read_at", Double, nullable=False),
    # A hash of a table's bytes, on its first page.
    Column("content", Text),
)

batches = _keyed(
    "extract_batches",
    Column("key", Text, primary_key=True),
    Column("created_at", INSTANT, nullable=False),
    # Each is recorded before the next call to the API, so they tell how far a killed run came.
    # The first is what `BatchApi.prepare` gave: an upload's id, or the provider's time.
    Column("input_file", Text),
    Column("provider_id", Text),
    Column("lines_collected", BigInteger, nullable=False),
    # Null while the batch is open. Then the row stays until these files are deleted from the provider.
    Column("files_to_delete", Text),
    # As the provider last reported them.
    Column("status", Text, nullable=False),
    Column("done", BigInteger, nullable=False),
    Column("requests", BigInteger, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("model", Text, nullable=False),
    Column("snapshot", Text, nullable=False),
)
