"""Room for a record's parts and for several models, and modes by name where they were stored by position."""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, Text

revision = "0002"
down_revision = "0001"

SERIAL = BigInteger().with_variant(Integer, "sqlite")
# In the order of the first release's list.
RUNGS = (
    *("strict named tool", "named tool", "strict required tool", "required tool", "strict offered tool"),
    *("offered tool", "strict json_schema", "json_schema", "json_object", "text", "grammar"),
)
PAGE = 500


def upgrade() -> None:
    op.add_column("extract_records", Column("parts", Text))
    op.add_column("extract_runs", Column("models", Text))
    op.add_column("extract_attempts", Column("scope", Text))
    op.create_table(
        "extract_answers",
        Column("id", SERIAL, primary_key=True),
        Column("table_name", Text, nullable=False),
        Column("record_id", Text, nullable=False),
        Column("model", Text, nullable=False),
        Column("scope", Text, nullable=False),
        Column("fingerprint", Text, nullable=False),
        Column("reason", Text),
        Column("problems", Text, nullable=False),
        Column("room", BigInteger),
        Column("answer", Text),
    )
    op.create_index("extract_answers_record", "extract_answers", ["table_name", "record_id"])
    op.execute("ALTER TABLE extract_batches RENAME COLUMN terms TO snapshot")
    _key_conversations_by_scope()
    _rewrite("extract_conversations", "state", ["table_name", "record_id"], _conversation)
    _rewrite("extract_batches", "snapshot", ["table_name", "key"], _snapshot)
    _rewrite("extract_pipelines", "learned", ["table_name"], _learned)


def _key_conversations_by_scope() -> None:
    """SQLite cannot change a primary key, so the table is made anew."""
    op.execute("CREATE TEMPORARY TABLE extract_old_conversations AS SELECT * FROM extract_conversations")
    op.drop_table("extract_conversations")
    op.create_table(
        "extract_conversations",
        Column("table_name", Text, primary_key=True),
        Column("record_id", Text, primary_key=True),
        Column("scope", Text, primary_key=True),
        Column("batch", Text, nullable=False),
        Column("line", BigInteger),
        Column("template", Integer, nullable=False),
        Column("resumed", Boolean, nullable=False),
        Column("setup", Text, nullable=False),
        Column("state", Text, nullable=False),
    )
    op.create_index("extract_conversations_line", "extract_conversations", ["table_name", "batch", "line"])
    op.execute(
        "INSERT INTO extract_conversations SELECT table_name, record_id, '', batch, line, frame, resumed, setup, state "
        "FROM extract_old_conversations"
    )
    op.drop_table("extract_old_conversations")


def _rewrite(name: str, column: str, keys: list[str], change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Change each JSON object in a column, a page at a time."""
    table = sa.table(name, *map(sa.column, [*keys, column]))
    key = [table.c[each] for each in keys]
    query = sa.select(*key, table.c[column]).where(table.c[column].is_not(None)).order_by(*key).limit(PAGE)
    update = table.update().where(*(each == sa.bindparam(f"old_{each.name}") for each in key))
    page = op.get_bind().execute(query).all()
    while page:
        changed = [
            {f"old_{each}": value for each, value in zip(keys, row, strict=False)}
            | {column: json.dumps({"version": 2, **change(json.loads(row[-1]))})}
            for row in page
        ]
        op.get_bind().execute(update, changed)
        page = op.get_bind().execute(query.where(sa.tuple_(*key) > tuple(page[-1][:-1]))).all()


def _conversation(old: dict[str, Any]) -> dict[str, Any]:
    rungs = {key: None if old[key] is None else RUNGS[old[key]] for key in ("floor", "rung", "doubted")}
    return {"offers_lookups": old["gathering"], **rungs} | {
        key: old[key] for key in ("turns", "answers", "last_answer")
    }


def _snapshot(old: dict[str, Any]) -> dict[str, Any]:
    return {"templates" if key == "frames" else key: value for key, value in old.items()}


def _learned(old: dict[str, Any]) -> dict[str, Any]:
    modes = {key: old[key] for key in ("usable", "cap", "settled", "tools_proven")} | {"floor": RUNGS[old["floor"]]}
    return {"endpoints": {old["setup"]: {"since": old["since"], "modes": modes, "queue_tokens": old["queue_tokens"]}}}
