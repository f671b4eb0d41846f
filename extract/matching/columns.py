"""The columns of the result tables that have the matches."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from extract.records import FieldPath, Row
from extract.store.db import How, Store, now
from extract.store.rows import Tie, Writer, note_every_row


def write_columns(writer: Writer, rows: Sequence[Row], ties: Mapping[str, list[Tie]], *, are_new: bool) -> set[str]:
    """Bring these rows' matches and marks in line with their ties, and return the rows whose matches have changed."""
    results, execute, ids = writer.results, writer.store.db.execute, [row.id for row in rows]
    parent, wanted = results.parent, {(id, tie.path): tie.entry_id for id in ids for tie in ties[id]}
    changed = {id for field in results.match_columns for id in _write_column(writer, field, ids, wanted)}
    corrected = {row.id: bool(row.corrections) or any(tie.how is How.PERSON for tie in ties[row.id]) for row in rows}
    marks = execute(sa.select(parent.c._id, parent.c._corrected, parent.c._stale).where(parent.c._id.in_(ids))).all()
    written = {} if are_new else {"_run_id": writer.run_id, "_updated_at": now()}
    lines = [
        {"record": id, "_corrected": corrected[id], **written}
        for id, was_corrected, _ in marks
        if was_corrected != corrected[id] or (id in changed and not are_new)
    ]
    if lines:
        execute(parent.update().where(parent.c._id == sa.bindparam("record")), lines)
    if to_mark := [id for id, _, is_stale in marks if is_stale or any(map(_is_unknown, ties[id]))]:
        results.mark_stale(writer.fingerprint, to_mark)
    return changed


def _write_column(
    writer: Writer, field: FieldPath, ids: Sequence[str], wanted: Mapping[tuple[str, FieldPath], str | None]
) -> list[str]:
    """Store one field's matches where they differ from those `wanted`, and return the ids of those rows."""
    execute, column, lines = writer.store.db.execute, writer.results.match_columns[field], []
    keys = list(column.table.primary_key)
    for held, id, *position in execute(sa.select(column, *keys).where(keys[0].in_(ids))):
        if held != (entry_id := wanted.get((id, (field[0], *position, *field[1:])))):
            lines.append({"entry": entry_id} | {f"key{at}": key for at, key in enumerate((id, *position))})
    if lines:
        its_line = (key == sa.bindparam(f"key{at}") for at, key in enumerate(keys))
        execute(column.table.update().where(*its_line).values({column: sa.bindparam("entry")}), lines)
    return [str(line["key0"]) for line in lines]


def _is_unknown(tie: Tie) -> bool:
    return tie.entry_id is None and (tie.how is How.WAITING or bool(tie.problem))


def empty_columns(store: Store, columns: Sequence[Sequence[str]]) -> None:
    """Empty the columns of fields that are no longer matched, whose ids would go stale. Each comes with its table."""
    for table, name in columns:
        if store.db.has_table(table) and name in store.db.column_names(table):
            with store.db.transaction():
                store.db.execute(sa.table(table, sa.column(name)).update().values({name: sa.null()}))
                note_every_row(store)
