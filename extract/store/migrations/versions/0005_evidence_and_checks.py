"""Room for the state of the evidence table, the checks of learned models, what reviewers saw, and samples."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Integer, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("extract_pipelines", Column("evidence", Text))
    op.add_column("extract_rejects", Column("shown", Text))
    op.create_table(
        "extract_checks",
        *(Column(name, Text, primary_key=True) for name in ("table_name", "model")),
        Column("results", Text, nullable=False),
    )
    op.create_table(
        "extract_samples",
        Column("table_name", Text, primary_key=True),
        Column("number", BigInteger, primary_key=True),
        Column("record_id", Text, nullable=False),
        Column("sample", Integer, nullable=False),
        Column("position", BigInteger, nullable=False),
        Column("drawn_at", DateTime(timezone=True).with_variant(Text, "sqlite"), nullable=False),
        Column("is_right", Boolean),
    )
