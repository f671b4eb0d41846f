"""Room for what was read from each file, and for what each record was made from."""

import time

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("raw_text", "raw_keep", "file", "unreadable", "unread"):
        op.add_column("extract_records", Column(name, Text))
    op.add_column("extract_forgotten", Column("file_unknown_at", Double))
    op.execute(sa.table("extract_forgotten", sa.column("file_unknown_at")).update().values(file_unknown_at=time.time()))
    op.create_table(
        "extract_files",
        Column("table_name", Text, primary_key=True),
        Column("file", Text, primary_key=True),
        Column("page", Integer, primary_key=True),
        Column("stamp", Text),
        Column("settings", Text, nullable=False),
        Column("read", BigInteger, nullable=False),
        Column("records", Text, nullable=False),
        Column("read_at", Double, nullable=False),
    )
