"""Room for the documents' own files, the places of their words, and the settings that they were read with."""

import sqlalchemy as sa

from extract.store.db.types import BYTES
from extract.store.migrations.steps import add_column, create_table

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    add_column("extract_pipelines", "notices", sa.Text())
    add_column("extract_records", "read_with", sa.Text())
    for table in ("extract_rows", "extract_texts"):
        add_column(table, "seen", sa.Text())
    create_table(
        "extract_kept_files",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "file_hash")),
        sa.Column("chunk", sa.Integer, primary_key=True),
        sa.Column("content", BYTES, nullable=False),
    )
    create_table(
        "extract_record_files",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id", "file_hash")),
        sa.Column("ending", sa.Text),
        sa.Index("extract_record_files_file", "table_name", "file_hash"),
    )
    create_table(
        "extract_words",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("page", sa.Integer, primary_key=True),
        sa.Column("words", BYTES, nullable=False),
    )
