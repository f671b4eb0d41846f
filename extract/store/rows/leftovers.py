"""The columns and child tables of fields that have left the schema.

They keep their values for as long as those are true of the row: until it is deleted, or made from another text.
"""

import json
from collections.abc import Sequence
from functools import cache

import sqlalchemy as sa

from extract.records import Row
from extract.schema.layout import fitted_name
from extract.store.db import Store, drop_digits, ledger, owned
from extract.store.rows.evidence_lines import evidence_name


class Leftovers:
    """`written` are the result table and the child tables of today's schema."""

    def __init__(self, store: Store, written: Sequence[sa.Table]) -> None:
        self._store = store
        self._written_tables = {evidence_name(store), *(table.name for table in written)}
        self._written_columns = {"_missing", *(column.name for column in written[0].c)}
        self._present = cache(self._columns_in)

    def delete_items(self, ids: Sequence[str]) -> None:
        self._delete_items(self._find()[1] if ids else [], ids)

    def clear_those_of_other_texts(self, rows: Sequence[Row]) -> None:
        """Empty what these rows hold from an earlier text. Call it before the ledger hears of the new rows."""
        store, had_rows = self._store, [row.id for row in rows if row.is_stored]
        columns, children = self._find() if had_rows else ([], [])
        if not (columns or children):
            return
        has_new_text = (ledger.c.row_id.in_(had_rows), ledger.c.row_hash != ledger.c.text_hash)
        ids = store.db.execute(sa.select(ledger.c.row_id).where(store.ours(ledger), *has_new_text)).scalars().all()
        self._delete_items(children, ids)
        # A frame that shares a pipeline's table does not write the pipeline's `keep` columns, which are still in use.
        kept = {fitted_name(name) for row in rows for name in row.input.keep}
        if ids and (columns := [name for name in columns if name not in kept]):
            table = sa.table(store.table, *map(sa.column, ("_id", *columns)))
            store.db.execute(table.update().where(table.c._id.in_(ids)).values(dict.fromkeys(columns, sa.null())))

    def _delete_items(self, children: Sequence[str], ids: Sequence[str]) -> None:
        for name in children:
            items = sa.table(name, sa.column("_id"))
            self._store.db.execute(items.delete().where(items.c._id.in_(ids)))
            drop_digits(self._store.db, [name], ids)

    def _find(self) -> tuple[list[str], list[str]]:
        """The result table's columns, and the child tables. The register is read each time, since a rename edits it."""
        store, columns, children = self._store, list[str](), list[str]()
        for entry in store.db.execute(owned.select().where(store.ours(owned))).all():
            if entry.name == store.table:
                unwritten = [name for name in json.loads(entry.kinds) if name not in self._written_columns]
                columns = [name for name in unwritten if name in self._present(entry.name, entry.kinds)]
            elif entry.name not in self._written_tables and "_position" in self._present(entry.name, entry.kinds):
                children.append(entry.name)
        return columns, children

    def _columns_in(self, table: str, registered: str) -> set[str]:
        """The user may have dropped a column or a table. `registered` only makes the cache follow the register."""
        return self._store.db.column_names(table) if self._store.db.has_table(table) else set()
