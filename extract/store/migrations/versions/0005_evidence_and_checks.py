"""Room for the state of the evidence table, the checks of learned models, and what reviewers saw."""

from alembic import op
from sqlalchemy import Column, Text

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
