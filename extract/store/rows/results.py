"""The result table and its child tables, as today's schema sees them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from extract.errors import SchemaError
from extract.records import FieldPath, JsonObject, Row, overlap
from extract.schema.layout import (
    MAX_COLUMNS,
    PAGES_COLUMN,
    RECORD_COLUMN,
    Child,
    Column,
    Kind,
    TableLayout,
    fitted_name,
    origin_columns,
)
from extract.store.db import (
    DECIMAL,
    INSTANT,
    SQL_TYPES,
    How,
    Store,
    Unfinished,
    drop_digits,
    half_changed,
    has_a_tie,
    is_stale,
    replace_digits,
    tables,
    ties,
)
from extract.store.rows.evidence_lines import evidence_name, has_evidence_table, stored_evidence_table
from extract.store.rows.ledger import row_ids_of
from extract.store.rows.other_columns import Leftovers, UserColumns
from extract.store.rows.row_changes import note_every_row, note_rows
from extract.store.tasks import has_task

_BOOKKEEPING_KINDS = {
    **dict.fromkeys(("_id", RECORD_COLUMN, PAGES_COLUMN, "_run_id", "_model"), Kind.TEXT),
    **dict.fromkeys(("_stale", "_corrected", "_missing"), Kind.BOOLEAN),
    "_position": Kind.INTEGER,
    "_updated_at": Kind.DATETIME,
}
_COLUMN_TYPES = SQL_TYPES | {Kind.DECIMAL: DECIMAL}
_KEYS = [f"field{index}" for index in range(MAX_COLUMNS)]
_LACKS_A_MATCH = has_a_tie(ties.c.entry_id.is_(None), (ties.c.how == How.WAITING) | ties.c.problem.is_not(None))
# The `record` of a row, with the position of any `item`, and its values.
_Placed = tuple[dict[str, Any], JsonObject]


class ResultTables:
    """Writes a row's values. Columns are keyed by position, so that no field's name can upset a bound parameter."""

    def __init__(self, store: Store, layout: TableLayout, keep: Sequence[str]) -> None:
        self._store = store
        self.layout = layout
        self.keep = tuple(keep)
        self._origin = origin_columns(many=store.has_items, is_a_kind=store.is_a_kind)
        metadata = sa.MetaData(info={"table_name": store.table})
        self.parent = sa.Table(
            store.table,
            metadata,
            sa.Column("_id", sa.Text, primary_key=True),
            *(sa.Column(name, sa.Text, info={"kind": Kind.TEXT}) for name in self._origin),
            *_typed(layout),
            *(
                sa.Column(fitted_name(name), sa.Text, key=f"keep{index}", info={"kind": Kind.TEXT})
                for index, name in enumerate(keep)
            ),
            sa.Column("_run_id", sa.Text, nullable=False),
            sa.Column("_updated_at", INSTANT, nullable=False),
            sa.Column("_model", sa.Text),
            sa.Column("_stale", sa.Boolean, nullable=False),
            sa.Column("_corrected", sa.Boolean, nullable=False),
        )
        # Marks that an earlier setting left have to be taken off again.
        self._has_marks = store.on_missing == "mark" or store.count(tables.missing, ~tables.missing.c.is_deleted) > 0
        if self._has_marks:
            if any(column.name.casefold() == "_missing" for column in self.parent.c):
                raise SchemaError('`on_missing = "mark"` needs the column `_missing`. Rename the field of that name.')
            marks = sa.Column("_missing", sa.Boolean, nullable=False, server_default=sa.false())
            marks.info["kind"] = Kind.BOOLEAN
            self.parent.append_column(marks)
        self.children = {
            child: sa.Table(
                child.table(store.table),
                metadata,
                sa.Column("_id", sa.Text, primary_key=True),
                sa.Column("_position", sa.Integer, primary_key=True),
                *_typed(layout, child),
            )
            for child in layout.children
        }
        self.match_columns: dict[FieldPath, sa.Column[Any]] = {
            column.info["match_of"]: column for table in self.all for column in table.c if "match_of" in column.info
        }
        self.leftovers = Leftovers(store, self.all)
        by_list: dict[str | None, sa.Table] = {child.field: table for child, table in self.children.items()}
        self._user_columns = UserColumns(store, by_list | {None: self.parent}, self.values_of)
        self._insert = self.parent.insert()
        self._insert_items = {child: table.insert() for child, table in self.children.items()}

    @property
    def all(self) -> list[sa.Table]:
        return [self.parent, *self.children.values()]

    def with_columns(self) -> Iterator[tuple[sa.Table, Sequence[Column], FieldPath]]:
        """Yield each table with the schema's columns in it, and the path that theirs are below."""
        yield self.parent, self.layout.columns, ()
        yield from ((table, child.columns, (child.field,)) for child, table in self.children.items())

    def replace(self, rows: Sequence[tuple[Row, JsonObject, dict[str, Any]]]) -> None:
        """Store each row's values, with the bookkeeping columns given, in place of what is there."""
        db = self._store.db
        lines = [
            {"_id": row.id, **_values(self.layout.columns, values), **self._kept(row.input.keep), **bookkeeping}
            for row, values, bookkeeping in rows
        ]
        for line, (row, _, _) in zip(lines, rows, strict=True) if self._origin else ():
            line.update(zip(self._origin, (row.input.cut_from or row.input.id, row.input.page_range), strict=False))
        ids = [row.id for row, _, _ in rows]
        self._user_columns.set_aside(ids, only_of_items=True)
        replace_digits(db, self.parent, ids, lines)
        if db.dialect.upserts_on_any_unique_key:
            # A new row that clashes with an index of the user's has to be refused, and not overwrite the other row.
            stored = sa.select(self.parent.c._id).where(self.parent.c._id.in_([line["_id"] for line in lines]))
            known = set(db.execute(stored).scalars())
            db.write_many(self._insert, [line for line in lines if line["_id"] not in known])
            lines = [line for line in lines if line["_id"] in known]
        db.write_many(db.upsert(self.parent), lines)
        for child in self.children:
            self._replace_items(child, {row.id: values for row, values, _ in rows})
        self._user_columns.put_back(ids)

    def update(self, rows: Mapping[str, JsonObject], fields: Sequence[FieldPath], bookkeeping: dict[str, Any]) -> None:
        """Store only these fields of each id's values, and what the schema derives. Other columns stay as they are."""
        by_row = [({"record": id}, values) for id, values in rows.items()]
        self._user_columns.set_aside(list(rows), only_of_items=True)
        self._update(None, fields, by_row, bookkeeping)
        for child in self.children:
            if (child.field,) in fields:
                self._replace_items(child, rows)
            elif inside := [path[1:] for path in fields if path[0] == child.field]:
                in_place = self._with_the_same_items(child, rows, inside)
                self._replace_items(child, {id: values for id, values in rows.items() if id not in in_place})
                by_item = [
                    ({"record": id, "item": position}, item)
                    for id in in_place
                    for position, item in enumerate(rows[id].get(child.field) or ())
                ]
                self._update(child, inside, by_item, {})
        self._user_columns.put_back(list(rows))

    def _with_the_same_items(
        self, child: Child, rows: Mapping[str, JsonObject], fields: Sequence[FieldPath]
    ) -> set[str]:
        """Return the ids whose items differ only in these fields. A validator may sort or filter a list by them."""
        table, stored = self.children[child], defaultdict(list)
        keyed = zip(_KEYS, child.columns, strict=False)
        others = {key: column for key, column in keyed if not _is_written(column, fields)}
        query = sa.select(table.c._id, *(table.c[key] for key in others)).where(table.c._id.in_(rows))
        for id, *cells in self._store.db.execute(query.order_by(table.c._position)):
            stored[id].append(cells)

        def cells_of(values: JsonObject) -> list[list[Any]]:
            return [[column.typed(item) for column in others.values()] for item in values.get(child.field) or ()]

        return {id for id, values in rows.items() if stored[id] == cells_of(values)}

    def _replace_items(self, child: Child, rows: Mapping[str, JsonObject]) -> None:
        table = self.children[child]
        self._store.db.execute(table.delete().where(table.c._id.in_(rows)))
        items = [
            {"_id": id, "_position": position, **_values(child.columns, item)}
            for id, values in rows.items()
            for position, item in enumerate(values.get(child.field) or ())
        ]
        replace_digits(self._store.db, table, list(rows), items)
        self._store.db.write_many(self._insert_items[child], items)

    def _update(
        self, child: Child | None, fields: Sequence[FieldPath], rows: Sequence[_Placed], bookkeeping: dict[str, Any]
    ) -> None:
        """Store some fields in a child table, or with None in the result table."""
        table, columns = (self.children[child], child.columns) if child else (self.parent, self.layout.columns)
        changes, written = dict(bookkeeping), {}
        for key, column in zip(_KEYS, columns, strict=False) if rows else ():
            # A hidden field may be a time or a random id, which validating again would change.
            keeps_its_value = not _is_written(column, fields)
            if keeps_its_value and (child or column.path[0] not in self.layout.hidden):
                continue
            value = sa.bindparam(f"new_{key}", type_=table.c[key].type)
            changes[key] = sa.func.coalesce(table.c[key], value) if keeps_its_value else value
            written[value.key] = column
            if column.kind is Kind.DECIMAL:
                self._update_digits(table.c[key], column, rows, only_if_empty=keeps_its_value)
        chosen = [table.c._id == sa.bindparam("record")]
        chosen += [table.c._position == sa.bindparam("item")] if child else []
        if rows and changes:
            lines = [place | {name: column.typed(values) for name, column in written.items()} for place, values in rows]
            self._store.db.execute(table.update().where(*chosen).values(changes), lines)

    def _update_digits(self, stored: Any, column: Column, rows: Sequence[_Placed], *, only_if_empty: bool) -> None:
        """Keep the texts of the decimals that `_update` is about to write to one column."""
        db, table, ids = self._store.db, stored.table, {place["record"] for place, _ in rows}
        if only_if_empty:
            ids = set(db.execute(sa.select(table.c._id).where(table.c._id.in_(ids), stored.is_(None))).scalars())
        lines = [
            {"_id": place["record"], "_position": place.get("item", 0), stored.key: column.typed(values)}
            for place, values in rows
            if place["record"] in ids
        ]
        replace_digits(db, table, ids, lines, [stored.key])

    def values_of(self, ids: Sequence[str]) -> dict[str, dict[FieldPath, Any]]:
        """Return what each of these rows holds in the schema's columns, its items too."""
        execute, parent, rows = self._store.db.execute, self.parent, {}
        paths = [column.path for column in self.layout.columns]
        query = sa.select(parent.c._id, *(parent.c[key] for key in _KEYS[: len(paths)]))
        for id, *cells in execute(query.where(parent.c._id.in_(ids))):
            rows[id] = dict[FieldPath, Any](zip(paths, cells, strict=True))
        for child, table in self.children.items():
            items = sa.select(*table.primary_key, *(table.c[key] for key in _KEYS[: len(child.columns)]))
            for id, position, *cells in execute(items.where(table.c._id.in_(rows)).order_by(*table.primary_key)):
                paths_in_item = ((child.field, position, *column.path) for column in child.columns)
                rows[id].update(zip(paths_in_item, cells, strict=True))
        return rows

    def delete(self, ids: Sequence[str]) -> None:
        self._user_columns.set_aside(ids)
        self.leftovers.delete_items(ids)
        # The children first, since a user may have given them a foreign key.
        for table in reversed(self.all):
            self._store.db.execute(table.delete().where(table.c._id.in_(ids)))
        drop_digits(self._store.db, [table.name for table in self.all], ids)
        note_rows(self._store, ids)

    def update_kept(self, changes: Mapping[str, Mapping[str, str | None]], bookkeeping: dict[str, Any]) -> None:
        if self.keep and changes:
            lines = [
                {"record": row_id, **self._kept(keep), **bookkeeping}
                for id, keep in changes.items()
                for row_id in row_ids_of(self._store, [id])
            ]
            self._store.db.execute(self.parent.update().where(self.parent.c._id == sa.bindparam("record")), lines)

    def set_pages(self, document_id: str, pages: str, bookkeeping: dict[str, Any]) -> None:
        """Note in a document's rows that it has moved to other pages of its record."""
        theirs = self.parent.c._id.in_(row_ids_of(self._store, [document_id]))
        self._store.db.execute(self.parent.update().where(theirs).values({PAGES_COLUMN: pages, **bookkeeping}))

    def mark_missing(self, ids: Sequence[str], bookkeeping: dict[str, Any]) -> None:
        """Bring `_missing` in line with the list of missing records."""
        if self._has_marks:
            store, missing, ledger, parent = self._store, tables.missing, tables.ledger, self.parent
            its_entry = (store.ours(ledger), ledger.c.row_id == parent.c._id)
            is_missing = sa.exists().where(store.ours(missing), *its_entry, missing.c.record_id == ledger.c.record_id)
            changed = parent.update().where(parent.c._id.in_(ids), parent.c._missing != is_missing)
            self._store.db.execute(changed.values(_missing=is_missing, **bookkeeping))

    def mark_stale(self, fingerprint: str, ids: Sequence[str]) -> None:
        """Bring `_stale` in line with the ledger, after a change to these records."""
        self._mark_stale(fingerprint, ids)
        note_rows(self._store, ids)

    def _mark_stale(self, fingerprint: str, ids: Sequence[str]) -> None:
        ledger, parent = tables.ledger, self.parent
        # A row whose match is not known is marked too, so that its null cannot pass for a value with no match.
        is_marked = is_stale(fingerprint) | _LACKS_A_MATCH if self.layout.matched else is_stale(fingerprint)
        stale = sa.exists().where(self._store.ours(ledger), ledger.c.row_id == parent.c._id, is_marked)
        chosen = parent.c._id.in_(ids)
        self._store.db.execute(parent.update().where(chosen, parent.c._stale != stale).values(_stale=stale))

    def mark_all_stale(self, fingerprint: str) -> None:
        # A page at a time, since SQLite holds a statement's journal in memory.
        for ids in self.pages_of_ids():
            self._mark_stale(fingerprint, ids)
        note_every_row(self._store)
        self._store.note(fingerprint=fingerprint)

    def pages_of_ids(self) -> Iterator[list[str]]:
        store, ledger = self._store, tables.ledger
        with_rows = sa.select(ledger.c.row_id).where(store.ours(ledger), ledger.c.row_hash.is_not(None))
        return ([entry.row_id for entry in page] for page in store.pages(with_rows, ledger.c.seq))

    def _kept(self, keep: Mapping[str, str | None]) -> dict[str, str | None]:
        return {f"keep{index}": keep.get(name) for index, name in enumerate(self.keep)} if self.keep else {}


class NoTables(ResultTables):
    """Stands in where a store makes no rows."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, TableLayout((), ()), ())
        self._has_marks = False

    def delete(self, ids: Sequence[str]) -> None:
        return

    def set_pages(self, document_id: str, pages: str, bookkeeping: dict[str, Any]) -> None:
        return

    def mark_stale(self, fingerprint: str, ids: Sequence[str]) -> None:
        return


def tables_for(store: Store, layout: TableLayout, keep: Sequence[str]) -> ResultTables:
    return ResultTables(store, layout, keep) if store.has_a_table else NoTables(store)


def stored_tables(store: Store) -> list[sa.Table]:
    """Return the result table, then its children, as they are in the database: the columns of removed fields too.

    The evidence table comes last, while it is kept.
    """
    unfinished, found = Unfinished.load(store), []
    if unfinished.rename or unfinished.rebuild_had_rows is not None:
        raise half_changed(store)
    for entry in store.db.execute(tables.owned.select().where(store.ours(tables.owned))).all():
        if entry.name == evidence_name(store) or not store.db.has_table(entry.name):
            continue
        kinds = _BOOKKEEPING_KINDS | json.loads(entry.kinds)
        columns = [
            sa.Column(
                name,
                # An earlier release's decimals are text until their pipeline first writes.
                (SQL_TYPES if isinstance(present_type, sa.String) else _COLUMN_TYPES)[kinds[name]],
                primary_key=name in ("_id", "_position"),
                info={"kind": Kind(kinds[name])},
            )
            for name, present_type in store.db.column_types(entry.name).items()
            if name in kinds
        ]
        found.append(sa.Table(entry.name, sa.MetaData(), *columns))
    found.sort(key=lambda table: (table.name != store.table, table.name))
    return [*found, stored_evidence_table(store)] if store.keeps_evidence and has_evidence_table(store) else found


def _is_written(column: Column, fields: Sequence[FieldPath]) -> bool:
    return column.is_computed or any(overlap(column.path, path) for path in fields)


def _typed(layout: TableLayout, child: Child | None = None) -> Iterator[sa.Column[Any]]:
    """Yield the columns of the schema's fields, each followed by that of its match."""
    matches = layout.match_columns(child)
    for key, column in zip(_KEYS, (child or layout).columns, strict=False):
        yield sa.Column(column.name, _COLUMN_TYPES[column.kind], key=key, info={"kind": column.kind})
        if (path := (child.field, *column.path) if child else column.path) in matches:
            yield sa.Column(matches[path], sa.Text, key=f"match_{key}", info={"kind": Kind.TEXT, "match_of": path})


def _values(columns: Sequence[Column], values: JsonObject) -> dict[str, Any]:
    return {key: column.typed(values) for key, column in zip(_KEYS, columns, strict=False)}


def sample_rows(store: Store, run_id: str, rows: int, columns: int) -> list[dict[str, Any]]:
    """Return the ids and first fields of the first rows that a run made."""
    table, ledger = stored_tables(store)[0], tables.ledger
    fields = [column for column in table.c if column.name not in _BOOKKEEPING_KINDS][:columns]
    query = sa.select(table.c._id, *fields).join(ledger, store.ours(ledger) & (ledger.c.row_id == table.c._id))
    is_new = (ledger.c.run_id == run_id) & ~has_task(tables.TaskState.GIVEN_UP)
    made = query.where(is_new, ledger.c.state == tables.State.ACCEPTED)
    return [dict(row) for row in store.db.execute(made.order_by(ledger.c.seq).limit(rows)).mappings()]
