"""The changes since release 2.0, one function for each.

MySQL commits each change to a table by itself, so every step must be safe to repeat after a kill.
"""

import sqlalchemy as sa
from alembic import op

from extract.store.db.types import INSTANT
from extract.store.migrations.steps import add_column, create_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _make_room_for_digits()
    _note_who_may_read()
    _keep_traces()
    _track_changed_rows()
    _mark_retried_records()
    _mark_dismissed_rows()
    _follow_files()
    _keep_earlier_values()
    _time_checks()
    _make_room_for_a_baseline()
    add_column("extract_pipelines", "part_loads", sa.Text())


def _make_room_for_digits() -> None:
    """Each pipeline converts its own columns, under its lock: see `store/adoption/decimals.py`."""
    create_table(
        "extract_decimals",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("name", "record_id")),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("column_name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "digits")),
        sqlite_with_rowid=False,
    )


def _keep_traces() -> None:
    add_column("extract_forgotten", "traces", sa.Text())


def _note_who_may_read() -> None:
    add_column("extract_pipelines", "readers", sa.BigInteger())


def _track_changed_rows() -> None:
    add_column("extract_pipelines", "shape", sa.Text())
    create_table(
        "extract_row_changes",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "id_sha256")),
        sa.Column("record_id", sa.Text),
        sa.Column("changed_at", INSTANT, nullable=False),
        sa.Index("extract_row_changes_record", "table_name", "record_id"),
    )
    create_table(
        "extract_edits",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "edit_id")),
        sa.Column("made_at", INSTANT, nullable=False),
    )


def _mark_dismissed_rows() -> None:
    add_column("extract_rejects", "removed_row", sa.Boolean())


def _mark_retried_records() -> None:
    add_column("extract_records", "is_retried", sa.Boolean())
    op.execute("""
        UPDATE extract_records SET is_retried = TRUE WHERE state <> 'accepted' AND EXISTS (
            SELECT 1 FROM extract_rejects WHERE status = 'retried'
                AND extract_rejects.table_name = extract_records.table_name
                AND extract_rejects.record_id = extract_records.record_id
                AND extract_rejects.text_hash = extract_records.text_hash
        )
    """)


def _follow_files() -> None:
    add_column("extract_pipelines", "owner", sa.Text())
    add_column("extract_pipelines", "home", sa.Text())
    add_column("extract_records", "file_name", sa.Text())
    add_column("extract_records", "file_address", sa.Text())
    add_column("extract_records", "file_has_left", sa.Boolean())
    add_column("extract_forgotten", "content", sa.Text())
    add_column("extract_forgotten", "file", sa.Text())


def _keep_earlier_values() -> None:
    create_table(
        "extract_user_values",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("kept", sa.Text, nullable=False),
    )
    create_table(
        "extract_replaced",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "record_id", "run_id")),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("earlier_values", sa.Text, nullable=False),
        sa.Index("extract_replaced_record", "table_name", "record_id"),
    )


def _make_room_for_a_baseline() -> None:
    add_column("extract_pipelines", "baseline", sa.Text())


def _time_checks() -> None:
    add_column("extract_checks", "times", sa.Text())
