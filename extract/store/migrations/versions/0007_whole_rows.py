"""The changes since release 2.0, one function for each.

MySQL commits each change to a table by itself, so every step must be safe to repeat after a kill.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from extract.store.db.dialects.mysql import MySql
from extract.store.db.types import INSTANT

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
    _add_column("extract_pipelines", "part_loads", sa.Text())
    _mark_upgraded_pipelines()


def _make_room_for_digits() -> None:
    """Each pipeline converts its own columns, under its lock: see `store/db/text_decimals.py`."""
    _create_table(
        "extract_decimals",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("name", "record_id")),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("column_name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "digits")),
        sqlite_with_rowid=False,
    )


def _keep_traces() -> None:
    _add_column("extract_forgotten", "traces", sa.Text())


def _note_who_may_read() -> None:
    _add_column("extract_pipelines", "readers", sa.BigInteger())


def _track_changed_rows() -> None:
    _add_column("extract_pipelines", "shape", sa.Text())
    _create_table(
        "extract_row_changes",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "id_sha256")),
        sa.Column("record_id", sa.Text),
        sa.Column("changed_at", INSTANT, nullable=False),
        sa.Index("extract_row_changes_record", "table_name", "record_id"),
    )
    _create_table(
        "extract_edits",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "edit_id")),
        sa.Column("made_at", INSTANT, nullable=False),
    )


def _mark_dismissed_rows() -> None:
    _add_column("extract_rejects", "removed_row", sa.Boolean())


def _mark_retried_records() -> None:
    _add_column("extract_records", "is_retried", sa.Boolean())
    op.execute("""
        UPDATE extract_records SET is_retried = TRUE WHERE state <> 'accepted' AND EXISTS (
            SELECT 1 FROM extract_rejects WHERE status = 'retried'
                AND extract_rejects.table_name = extract_records.table_name
                AND extract_rejects.record_id = extract_records.record_id
                AND extract_rejects.text_hash = extract_records.text_hash
        )
    """)


def _follow_files() -> None:
    _add_column("extract_pipelines", "owner", sa.Text())
    _add_column("extract_pipelines", "home", sa.Text())
    _add_column("extract_records", "file_name", sa.Text())
    _add_column("extract_records", "file_address", sa.Text())
    _add_column("extract_records", "file_has_left", sa.Boolean())
    _add_column("extract_forgotten", "content", sa.Text())
    _add_column("extract_forgotten", "file", sa.Text())
    _create_table(
        "extract_inputs", *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "address_hash"))
    )
    # The key of a file that --input reached outside the source folder is the hash of its address.
    op.execute("DELETE FROM extract_inputs")
    op.execute("""
        INSERT INTO extract_inputs (table_name, address_hash)
        SELECT table_name, file FROM extract_files WHERE page = 0 AND content IS NOT NULL
    """)


def _keep_earlier_values() -> None:
    _create_table(
        "extract_user_values",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("kept", sa.Text, nullable=False),
    )
    _create_table(
        "extract_replaced",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "record_id", "run_id")),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("earlier_values", sa.Text, nullable=False),
        sa.Index("extract_replaced_record", "table_name", "record_id"),
    )


def _make_room_for_a_baseline() -> None:
    _add_column("extract_pipelines", "baseline", sa.Text())


def _mark_upgraded_pipelines() -> None:
    _add_column("extract_pipelines", "is_just_upgraded", sa.Boolean())
    op.execute("UPDATE extract_pipelines SET is_just_upgraded = TRUE")


def _time_checks() -> None:
    _add_column("extract_checks", "times", sa.Text())


def _create_table(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> None:
    """Create a table as a new database would have it, unless it is there."""
    connection, table = op.get_bind(), sa.Table(name, sa.MetaData(), *parts, **options)
    if sa.inspect(connection).has_table(name):
        return
    if connection.dialect.name == "mysql":
        MySql(connection.engine.url).create_table(connection, table)
    else:
        table.create(connection)


def _add_column(table: str, name: str, sql_type: sa.types.TypeEngine[Any]) -> None:
    """Add a nullable column as a new database would have it, unless it is there."""
    connection, column = op.get_bind(), sa.Column(name, sql_type)
    if any(present["name"] == name for present in sa.inspect(connection).get_columns(table)):
        return
    if connection.dialect.name == "mysql":
        sa.Table(table, sa.MetaData(), column)
        definition = MySql(connection.engine.url).column_definition(connection, column)
        op.execute(f"ALTER TABLE {table} ADD COLUMN {definition}")
    else:
        op.add_column(table, column)
