"""Room for each schema's fields, for renames, and for the answers that the same text can have again."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Integer, Text

revision = "0004"
down_revision = "0003"

# A row that a person has ever corrected may no longer hold the model's own answer.
_STORED_ANSWERS = """
    INSERT INTO extract_texts (table_name, text_hash, fingerprint, row_key, record_id, model, answer)
    SELECT table_name, row_hash, fingerprint, '', record_id, model, answer FROM extract_records
    WHERE (table_name, seq) IN (
        SELECT table_name, min(seq) FROM extract_records AS entry
        WHERE state = 'accepted' AND row_hash IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM extract_corrections AS made
            WHERE made.table_name = entry.table_name AND made.record_id = entry.record_id
        )
        GROUP BY table_name, row_hash, fingerprint
    )
"""


def upgrade() -> None:
    op.add_column("extract_pipelines", Column("synced", Text))
    op.add_column("extract_records", Column("is_filling", Boolean))
    op.add_column("extract_records", Column("unfilled_under", Text))
    op.add_column("extract_runs", Column("reused", BigInteger))
    op.add_column("extract_files", Column("content", Text))
    op.create_table(
        "extract_schemas",
        Column("table_name", Text, primary_key=True),
        Column("fingerprint", Text, primary_key=True),
        Column("version", Text, nullable=False),
    )
    op.create_table(
        "extract_renames",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("table_name", "parent", "old", "new")),
        Column("made_at", DateTime(timezone=True).with_variant(Text, "sqlite"), nullable=False),
    )
    op.create_table(
        "extract_texts",
        *(Column(name, Text, primary_key=True) for name in ("table_name", "text_hash", "fingerprint", "row_key")),
        Column("record_id", Text, nullable=False),
        *(Column(name, Text) for name in ("run_id", "model", "reason", "problems", "answer")),
        sqlite_with_rowid=False,
    )
    op.execute(sa.text(_STORED_ANSWERS))
