"""A record was at once the input, the unit of work and the row. Each now has a table of its own."""

import json
import time
from typing import Any

import sqlalchemy as sa
from alembic import op

from extract.store.migrations.steps import add_column, columns_of, create_table, keep_columns, rename_column

revision = "0008"
down_revision = "0007"

_ABOUT_ROWS = ("rejects", "corrections", "samples", "attempts")
_ABOUT_STORED_ROWS = ("decimals", "user_values", "replaced", "row_changes")


def upgrade() -> None:
    _mark_for_adoption()
    _note_read_files()
    add_column("extract_files", "id_hashes", sa.Text())
    op.execute("UPDATE extract_pipelines SET synced = NULL")
    add_column("extract_pipelines", "has_items", sa.Boolean())
    for name in (*_ABOUT_ROWS, *_ABOUT_STORED_ROWS):
        rename_column(f"extract_{name}", "record_id", "row_id")
    _note_renames()
    # Once the records have lost these columns, all that was in them has been moved.
    if "state" in columns_of("extract_records"):
        _move_rows()
        _move_tasks()
        _note_pages()
        _keep_inputs()
    for name in ("answers", "conversations"):
        op.execute(f"DROP TABLE IF EXISTS extract_{name}")


def _mark_for_adoption() -> None:
    """Note of each pipeline what `store/adoption/` has to know of the time before the upgrade."""
    add_column("extract_pipelines", "upgrade", sa.Text())
    facts = sa.text("""
        SELECT table_name, (SELECT max(run_id) FROM extract_runs WHERE table_name = pipeline.table_name),
            EXISTS (SELECT 1 FROM extract_files WHERE table_name = pipeline.table_name)
        FROM extract_pipelines AS pipeline
    """)
    mark = sa.text("UPDATE extract_pipelines SET upgrade = :upgrade WHERE table_name = :table")
    for table, last_run, knew_files in op.get_bind().execute(facts).all():
        noted = {"at": time.time(), "last_run": last_run or "", "knew_files": bool(knew_files)}
        op.get_bind().execute(mark, {"upgrade": json.dumps(noted), "table": table})


def _note_read_files() -> None:
    create_table(
        "extract_read_files", *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "address_hash"))
    )
    # The key of a file that --input reached outside the source folder is the hash of its address.
    op.execute("DELETE FROM extract_read_files")
    op.execute("""
        INSERT INTO extract_read_files (table_name, address_hash)
        SELECT table_name, file FROM extract_files WHERE page = 0 AND content IS NOT NULL
    """)


def _note_renames() -> None:
    """Note that a rename has changed every row, for `export --since`. Release 2.0 noted only the rename."""
    noted = op.get_bind().execute(sa.text("SELECT table_name FROM extract_row_changes WHERE id_sha256 = ''"))
    noting = sa.text("""
        INSERT INTO extract_row_changes (table_name, id_sha256, changed_at)
        SELECT table_name, '', max(made_at) FROM extract_renames WHERE table_name NOT IN :noted GROUP BY table_name
    """)
    # No table has the empty name, which keeps the list from being empty.
    op.get_bind().execute(noting.bindparams(sa.bindparam("noted", ["", *noted.scalars()], expanding=True)))


def _move_rows() -> None:
    moved: list[sa.Column[Any]] = [
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("state", "text_hash")),
        *(sa.Column(name, sa.Text) for name in ("row_hash", "fingerprint", "model", "run_id", "parts")),
        sa.Column("answer", sa.Text),
    ]
    create_table(
        "extract_rows",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "row_id")),
        sa.Column("item", sa.Integer),
        sa.Column("place", sa.Text),
        *moved,
        sa.Index("extract_rows_seq", "table_name", "seq", unique=True),
        sa.Index("extract_rows_record", "table_name", "record_id"),
        sa.Index("extract_rows_pending", "table_name", "state", "seq", sqlite_where=sa.text("state = 'pending'")),
        sa.Index("extract_rows_run", "table_name", "run_id", "seq", sqlite_where=sa.text("run_id IS NOT NULL")),
    )
    names = ", ".join(column.name for column in moved)
    op.execute("DELETE FROM extract_rows")
    op.execute(f"""
        INSERT INTO extract_rows (table_name, row_id, {names})
        SELECT table_name, record_id, {names} FROM extract_records
    """)


def _move_tasks() -> None:
    create_table(
        "extract_tasks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("table_name", "row_id", "state")),
        *(sa.Column(name, sa.Text) for name in ("scope", "model", "fingerprint", "reason", "problems")),
        *(sa.Column(name, sa.BigInteger) for name in ("room", "most_together")),
        *(sa.Column(name, sa.Text) for name in ("answer", "failure")),
        sa.Column("failed_runs", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("goal", "batch")),
        sa.Column("line", sa.BigInteger),
        sa.Column("template", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("setup", "conversation")),
        sa.Index("extract_tasks_row", "table_name", "row_id"),
        sa.Index("extract_tasks_line", "table_name", "batch", "line"),
    )
    op.execute("DELETE FROM extract_tasks")
    # After a shared request, `room` counted records and not characters.
    is_shared = """r.scope LIKE '%"shared":%'"""
    _add_tasks(
        "'answered'",
        "extract_answers r ORDER BY r.id",
        **{name: f"r.{name}" for name in ("scope", "model", "fingerprint", "reason", "problems", "answer")},
        room=f"CASE WHEN NOT {is_shared} THEN r.room END",
        most_together=f"CASE WHEN {is_shared} THEN r.room END",
    )
    records = "extract_records r WHERE"
    _add_tasks("'failed'", f"{records} last_failure IS NOT NULL", failure="last_failure", failed_runs="failed_runs")
    _add_tasks("'given_up'", f"{records} unfilled_under IS NOT NULL", fingerprint="unfilled_under")
    _add_tasks("'retry'", f"{records} is_retried")

    # A record's `batch` was the key of the open batch that held it, or empty while it waited for the next.
    goal = "CASE WHEN r.is_filling THEN 'fill' ELSE '' END"
    is_its_own = "c.table_name = r.table_name AND c.record_id = r.record_id"
    conversations = f"extract_conversations c JOIN extract_records r ON {is_its_own} WHERE r.batch IS NOT NULL AND"
    said = {"goal": goal, "scope": "c.scope", "setup": "c.setup", "conversation": "c.state"}
    # A resumed conversation also waits, in case its batch turns out never to have been made.
    _add_tasks("'waiting'", f"{conversations} (c.batch <> r.batch OR c.resumed)", **said)
    _add_tasks(
        "'sent'", f"{conversations} c.batch = r.batch", **said, batch="c.batch", line="c.line", template="c.template"
    )
    # A record was held also after its conversations had ended, or before they began.
    has_one = f"SELECT 1 FROM extract_conversations c WHERE {is_its_own} AND r.batch IN ('', c.batch)"
    _add_tasks(
        "CASE WHEN r.batch = '' THEN 'waiting' ELSE 'sent' END",
        f"{records} r.batch IS NOT NULL AND NOT EXISTS ({has_one})",
        goal=goal,
        batch="NULLIF(r.batch, '')",
    )


def _add_tasks(state: str, source: str, **columns: str) -> None:
    """Add a task for each line `r` of the source. The state and the columns are SQL."""
    values = {"table_name": "r.table_name", "row_id": "r.record_id", "state": state, **columns}
    op.execute(f"INSERT INTO extract_tasks ({', '.join(values)}) SELECT {', '.join(values.values())} FROM {source}")


def _note_pages() -> None:
    """Note that a PDF or a scan with no page break is one printed page. Other texts have marks for their pages."""
    add_column("extract_records", "page_bounds", sa.Text())
    endings = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
    is_printed = " OR ".join(f"lower(coalesce(file_name, record_id)) LIKE '%{ending}'" for ending in endings)
    note = f"""
        UPDATE extract_records SET page_bounds = '[[0,null,1]]'
        WHERE file IS NOT NULL AND ({is_printed}) AND text NOT LIKE :with_a_break
    """
    op.get_bind().execute(sa.text(note), {"with_a_break": "%\n\f\n%"})


def _keep_inputs() -> None:
    keep_columns(
        "extract_records",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("table_name", "record_id")),
        sa.Column("seq", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("text_hash", "keep")),
        *(sa.Column(name, sa.Text) for name in ("raw_text", "raw_keep", "unreadable", "unread")),
        *(sa.Column(name, sa.Text) for name in ("file", "file_name", "file_address", "page_bounds")),
        sa.Column("file_has_left", sa.Boolean),
        sa.Column("text", sa.Text, nullable=False),
        sa.Index("extract_records_seq", "table_name", "seq", unique=True),
    )
