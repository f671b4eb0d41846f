"""The result tables' columns that today's schema does not write: those of removed fields, and the user's own."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.records import FieldPath, Row
from extract.schema.layout import fitted_name
from extract.store.db import Store, drop_digits, ledger, owned, user_values
from extract.store.rows.evidence_lines import evidence_name
from extract.text import digest, printable

log = logging.getLogger("extract")

# By id, what each row holds in the schema's columns.
ValuesOf = Callable[[Sequence[str]], Mapping[str, Mapping[FieldPath, Any]]]


class Leftovers:
    """The columns and child tables of fields that have left the schema. `written` are today's, the result table first.

    They keep their values for as long as those are true of the row: until it is deleted, or made from another text.
    """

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
        ids = store.values(ledger.c.row_id, *has_new_text)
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
        """Return the leftover columns and child tables. The register is read each time, since it can change."""
        store, columns, children = self._store, list[str](), list[str]()
        for entry in store.db.execute(owned.select().where(store.ours(owned))).all():
            if entry.name == store.table:
                unwritten = [name for name in json.loads(entry.kinds) if name not in self._written_columns]
                columns = [name for name in unwritten if name in self._present(entry.name, entry.kinds)]
            elif entry.name not in self._written_tables and "_position" in self._present(entry.name, entry.kinds):
                children.append(entry.name)
        return columns, children

    def _columns_in(self, table: str, registered: str) -> set[str]:
        """Return the columns that the user has not dropped. `registered` only makes the cache follow the register."""
        return self._store.db.column_names(table) if self._store.db.has_table(table) else set()


class _Kept(NamedTuple):
    """The user's values in one row."""

    # For an item: its list, its place there, and a hash of its own values. It gets these back only if it is the same.
    field: str | None
    position: int | None
    item: str | None
    values: dict[str, Any]


class UserColumns:
    """The columns that a user has added. Their values wait while a row or an item is away.

    `tables` has each child table under the name of its list, and the result table under None.
    """

    def __init__(self, store: Store, tables: Mapping[str | None, sa.Table], values_of: ValuesOf) -> None:
        self._store, self._tables, self._values_of = store, tables, values_of

    def set_aside(self, ids: Sequence[str], *, only_of_items: bool = False) -> None:
        """Save the user's values of these rows, or only of their items, before those are deleted."""
        theirs = {field: table for field, table in self._theirs.items() if field or not only_of_items}
        if not (theirs and ids):
            return
        db, rows, kept = self._store.db, self._values_of(ids), defaultdict[str, list[_Kept]](list)
        for field, table in theirs.items():
            names = [column.name for column in table.c if column.name not in ("_id", "_position")]
            place = table.c._position if field else sa.null()
            query = sa.select(table.c._id, place, *(db.dialect.as_plain_value(table.c[name]) for name in names))
            for id, position, *cells in db.execute(query.where(table.c._id.in_(rows))):
                as_json = ({"hex": cell.hex()} if isinstance(cell, bytes) else cell for cell in cells)
                values = dict(zip(names, as_json, strict=True))
                kept[id].append(_Kept(field, position, _item(rows[id], field, position), values))
        lines = [{"table_name": self._store.table, "row_id": id, "kept": json.dumps(kept[id])} for id in kept]
        db.write_many(db.upsert(user_values), lines)

    def put_back(self, ids: Sequence[str]) -> None:
        """Give these rows the values that were set aside for them, once they are stored again."""
        if not self._theirs:
            return
        store, chosen = self._store, (self._store.ours(user_values), user_values.c.row_id.in_(ids))
        waiting = store.db.execute(sa.select(user_values.c.row_id, user_values.c.kept).where(*chosen)).all()
        if not waiting:
            return
        rows = self._values_of([id for id, _ in waiting])
        back = [
            (id, kept)
            for id, stored in waiting
            for kept in map(_Kept._make, json.loads(stored))
            if kept.field in self._theirs and kept.item == _item(rows[id], kept.field, kept.position)
        ]
        for (id, kept), cause in store.db.write_unless_refused(back, self._write) if back else ():
            log.warning(printable(f"The database would not take {kept.values} back into the row of {id}: {cause}."))
        store.db.execute(user_values.delete().where(*chosen))

    def _write(self, rows: list[tuple[str, _Kept]]) -> None:
        for id, kept in rows:
            table = self._theirs[kept.field]
            # With no type, the database reads each text as the column's own type.
            values = {
                name: sa.bindparam(None, _from_json(value), type_=_Untyped())
                for name, value in kept.values.items()
                if name in table.c
            }
            its_row = [table.c._id == id, *([table.c._position == kept.position] if kept.field else [])]
            if values:
                self._store.db.execute(table.update().where(*its_row).values(values))

    @cached_property
    def _theirs(self) -> dict[str | None, sa.TableClause]:
        """Each table that has such columns, with those and its key."""
        db, found = self._store.db, {}
        register = db.execute(sa.select(owned.c.name, owned.c.kinds).where(self._store.ours(owned)))
        ours = {name: json.loads(kinds).keys() for name, kinds in register}
        for field, table in self._tables.items():
            known = {*ours.get(table.name, ()), *(column.name for column in table.c)}
            present = sa.inspect(db.connection).get_columns(table.name)
            writable = (one for one in present if "computed" not in one and not one.get("identity", {}).get("always"))
            if names := [column["name"] for column in writable if column["name"] not in known]:
                found[field] = sa.table(table.name, *map(sa.column, (*table.primary_key.columns.keys(), *names)))
        return found


class _Untyped(sa.types.UserDefinedType[Any]):
    cache_ok = True


def _item(row: Mapping[FieldPath, Any], field: str | None, position: int | None) -> str | None:
    if field is None:
        return None
    return digest(repr([value for path, value in row.items() if path[:2] == (field, position) and value is not None]))


def _from_json(value: Any) -> Any:
    return bytes.fromhex(value["hex"]) if isinstance(value, dict) else value
