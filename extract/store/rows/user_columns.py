"""The columns that a user has added to the result tables. Their values wait while a row or an item is away."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.records import FieldPath
from extract.store.db import Store, owned, user_values
from extract.text import digest, printable

log = logging.getLogger("extract")

# By id, what each row holds in the schema's columns.
ValuesOf = Callable[[Sequence[str]], Mapping[str, Mapping[FieldPath, Any]]]


class _Kept(NamedTuple):
    """The user's values in one row."""

    # For an item: its list, its place there, and a hash of its own values. It gets these back only if it is the same.
    field: str | None
    position: int | None
    item: str | None
    values: dict[str, Any]


class UserColumns:
    """`tables` has each child table under the name of its list, and the result table under None."""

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
                values = dict(zip(names, map(_as_json, cells), strict=True))
                kept[id].append(_Kept(field, position, _item(rows[id], field, position), values))
        lines = [{"table_name": self._store.table, "row_id": id, "kept": json.dumps(kept[id])} for id in kept]
        if lines:
            db.execute(db.upsert(user_values), lines)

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
            if names := self._writable_columns(
                table, {*ours.get(table.name, ()), *(column.name for column in table.c)}
            ):
                found[field] = sa.table(table.name, *map(sa.column, (*table.primary_key.columns.keys(), *names)))
        return found

    def _writable_columns(self, table: sa.Table, ours: Collection[str]) -> list[str]:
        return [
            column["name"]
            for column in sa.inspect(self._store.db.connection).get_columns(table.name)
            if column["name"] not in ours and "computed" not in column and not column.get("identity", {}).get("always")
        ]


class _Untyped(sa.types.UserDefinedType[Any]):
    cache_ok = True


def _item(row: Mapping[FieldPath, Any], field: str | None, position: int | None) -> str | None:
    if field is None:
        return None
    return digest(repr([value for path, value in row.items() if path[:2] == (field, position) and value is not None]))


def _as_json(value: Any) -> Any:
    return {"hex": value.hex()} if isinstance(value, bytes) else value


def _from_json(value: Any) -> Any:
    return bytes.fromhex(value["hex"]) if isinstance(value, dict) else value
