"""Room for the documents that a record is divided into, and for the matches of a row's values."""

import sqlalchemy as sa

from extract.store.migrations.steps import add_column, create_table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    add_column("extract_pipelines", "inbox", sa.Text())
    for column in ("cut_from", "page_range", "cut"):
        add_column("extract_records", column, sa.Text())
    create_table(
        "extract_documents",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("first_page", "last_page")),
        sa.Column("text_hash", sa.Text, nullable=False),
        sa.Column("choices", sa.Text),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("last_kind", sa.Text),
        sa.Index("extract_documents_kind", "table_name", "kind"),
    )
    add_column("extract_pipelines", "matches", sa.Text())
    add_column("extract_corrections", "matched", sa.Text())
    add_column("extract_rejects", "matches", sa.Text())
    create_table(
        "extract_matches",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "row_id")),
        sa.Column("number", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("path", "value", "how")),
        *(sa.Column(name, sa.Text) for name in ("entry_id", "entry", "question")),
        sa.Column("context", sa.Text, nullable=False),
        sa.Column("problem", sa.Text),
    )
