"""Room for the records that have left the source, and for a change to the tables that was cut short."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("extract_pipelines", Column("compared_to", BigInteger))
    op.add_column("extract_pipelines", Column("unfinished", Text))
    op.create_table(
        "extract_missing",
        *(Column(name, Text, primary_key=True) for name in ("table_name", "record_id")),
        Column("since", DateTime(timezone=True).with_variant(Text, "sqlite"), nullable=False),
        Column("is_deleted", Boolean, nullable=False),
    )
