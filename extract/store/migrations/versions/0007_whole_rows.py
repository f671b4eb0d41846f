"""Room for exact decimals, changed rows, earlier values and the places of files.

MySQL commits each change to a table by itself, so every step must be safe to repeat after a kill.
"""

import sqlalchemy as sa
from alembic import op

from extract.store.db.types import INSTANT
from extract.store.migrations.steps import add_column, create_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("shape", "owner", "home", "baseline", "part_loads"):
        add_column("extract_pipelines", name, sa.Text())
    add_column("extract_pipelines", "readers", sa.BigInteger())
    for name in ("traces", "content", "file"):
        add_column("extract_forgotten", name, sa.Text())
    for name in ("file_name", "file_address"):
        add_column("extract_records", name, sa.Text())
    for name in ("is_retried", "file_has_left"):
        add_column("extract_records", name, sa.Boolean())
    add_column("extract_rejects", "removed_row", sa.Boolean())
    add_column("extract_checks", "times", sa.Text())
    op.execute("""
        UPDATE extract_records SET is_retried = TRUE WHERE state <> 'accepted' AND EXISTS (
            SELECT 1 FROM extract_rejects WHERE status = 'retried'
                AND extract_rejects.table_name = extract_records.table_name
                AND extract_rejects.record_id = extract_records.record_id
                AND extract_rejects.text_hash = extract_records.text_hash
        )
    """)
    _create_tables()


def _create_tables() -> None:
    # Each pipeline converts its own columns later, under its lock: see `store/adoption/decimals.py`.
    create_table(
        "extract_decimals",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("name", "record_id")),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("column_name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "digits")),
        sqlite_with_rowid=False,
    )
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
