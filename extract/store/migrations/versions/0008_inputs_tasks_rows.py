"""A record was at once the input, the unit of work and the row. Each now has a table of its own."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from extract.store.migrations.steps import columns_of, create_table, keep_columns, rename_column

revision = "0008"
down_revision = "0007"

_ABOUT_ROWS = ("rejects", "corrections", "samples", "attempts", "answers", "conversations")
_ABOUT_STORED_ROWS = ("decimals", "user_values", "replaced", "row_changes")


def upgrade() -> None:
    _note_read_files()
    for name in (*_ABOUT_ROWS, *_ABOUT_STORED_ROWS):
        rename_column(f"extract_{name}", "record_id", "row_id")
    # Once the records have lost these columns, all that was in them has been moved.
    if "state" in columns_of("extract_records"):
        _move_rows()
        _keep_inputs()


def _note_read_files() -> None:
    create_table(
        "extract_read_files", *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "address_hash"))
    )
    # The key of a file that --input reached outside the source folder is the hash of its address.
    op.execute("DELETE FROM extract_read_files")
    op.execute("""
        INSERT INTO extract_read_files (table_name, address_hash)
        SELECT table_name, file FROM extract_files WHERE page = 0 AND content IS NOT NULL
    """)


def _move_rows() -> None:
    moved: list[sa.Column[Any]] = [
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("state", "text_hash")),
        *(sa.Column(name, sa.Text) for name in ("row_hash", "fingerprint", "model", "run_id", "parts")),
        sa.Column("failed_runs", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("last_failure", "batch", "unfilled_under")),
        *(sa.Column(name, sa.Boolean) for name in ("is_filling", "is_retried")),
        sa.Column("answer", sa.Text),
    ]
    create_table(
        "extract_rows",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "row_id")),
        *moved,
        sa.Index("extract_rows_seq", "table_name", "seq", unique=True),
        sa.Index("extract_rows_record", "table_name", "record_id"),
    )
    names = ", ".join(column.name for column in moved)
    op.execute("DELETE FROM extract_rows")
    op.execute(f"""
        INSERT INTO extract_rows (table_name, row_id, {names})
        SELECT table_name, record_id, {names} FROM extract_records
    """)


def _keep_inputs() -> None:
    keep_columns(
        "extract_records",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("seq", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("text_hash", "keep")),
        *(sa.Column(name, sa.Text) for name in ("raw_text", "raw_keep", "unreadable", "unread")),
        *(sa.Column(name, sa.Text) for name in ("file", "file_name", "file_address")),
        sa.Column("file_has_left", sa.Boolean),
        sa.Column("text", sa.Text, nullable=False),
        sa.Index("extract_records_seq", "table_name", "seq", unique=True),
    )
