"""The result tables' part of a rename: planning the moves of columns and tables, making them, and mending the rows.

The database renames them, so a user's indexes and views follow. The moves are noted first and made whenever the tables
are next fitted, since on MySQL a kill can come between two of them.
"""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.config.database import cause_of
from extract.errors import RunStopped, SchemaError, StopReason
from extract.records import Accepted, FieldPath
from extract.schema.layout import Child, Column, Kind, TypeNode, column_name, fitted_name
from extract.schema.validation import Schema
from extract.schema.versions import Rename, Renamer
from extract.store.db import Store, Unfinished, corrections, half_changed, ledger, move_digits, owned
from extract.store.rows import ResultTables, Writer, path_of
from extract.store.schemas.recheck import rechecked_rows
from extract.store.schemas.versions import field_paths
from extract.text import digest, parse_json


class Move(NamedTuple):
    table: str
    # None to move the table itself.
    column: str | None
    # None to drop it.
    new_name: str | None


class ColumnMoves:
    """Plans how the columns and child tables move. Use it inside a transaction, before the corrections are renamed.

    `with_new_name` are the fingerprints of the schemas that already had the new name.
    """

    def __init__(self, store: Store, results: ResultTables, renamer: Renamer, with_new_name: Collection[str]) -> None:
        self._store, self._results, self._renamer = store, results, renamer
        self.moves: list[Move] = []
        # By its new name, a table that has yet to be moved.
        self._present_names: dict[str, str] = {}
        # The former names of what was moved.
        self.moved: list[str] = []
        # Whether some rows may lack their value, as when a run has written them since the schema was edited.
        self.may_lack_values = False
        self._newer = self._ids_with_a_newer_value(with_new_name)

    def _ids_with_a_newer_value(self, with_new_name: Collection[str]) -> sa.Select[Any]:
        """Return the rows whose value in the new column wins, where both exist. A person's value comes first."""
        store, current = self._store, (self._store.ours(corrections), corrections.c.current)
        stored = store.db.execute(sa.select(corrections.c.path).where(*current).distinct())
        paths = {correction.path: path_of(correction) for correction in stored}

        def has_a_correction(renamed: Callable[[FieldPath], FieldPath]) -> sa.ColumnElement[bool]:
            touched = [key for key, path in paths.items() if renamed(path) != path]
            return ledger.c.row_id.in_(sa.select(corrections.c.row_id).where(*current, corrections.c.path.in_(touched)))

        is_newer = ledger.c.fingerprint.in_(with_new_name) & ~has_a_correction(self._renamer.path)
        return sa.select(ledger.c.row_id).where(
            store.ours(ledger), is_newer | has_a_correction(self._renamer.former_path)
        )

    def plan(self) -> None:
        """Merge the values that stand under both names, change the register, and list the `moves` that are left."""
        for child, table in self._results.children.items():
            if (former := self._renamer.former_path((child.field,))[0]) != child.field:
                self._move_table(Child(str(former), ()).table(self._store.table), table.name)
        for place in self._results.with_columns():
            self._move_columns(*place)

    def _move_table(self, old: str, new: str) -> None:
        db = self._store.db
        if self._kinds(old) is None:
            return
        self.moved.append(old)
        if db.has_table(old):
            # SQLite ignores case in a name, so the new one is looked up exactly, and is reached in two moves.
            inspector = sa.inspect(db.connection)
            if has_both := new in (*inspector.get_table_names(), *inspector.get_view_names()):
                self._take_rows(new, into=old)
            move_digits(db, {"name": old}, {"name": new}, self._newer if has_both else None)
            between = f"extract_renaming_{digest(old)[:8]}"
            self.moves += [Move(old, None, between), Move(between, None, new)]
            self._present_names[new] = old
        db.execute(owned.delete().where(self._store.ours(owned), owned.c.name == new))
        db.execute(owned.update().where(owned.c.name == old).values(name=new))

    def _take_rows(self, name: str, into: str) -> None:
        db = self._store.db
        if self._kinds(name) is None:
            raise SchemaError(f"The table `{name}` exists, and is not this pipeline's. Rename it, and try again.")
        self.may_lack_values, shared = True, sorted(db.column_names(name) & db.column_names(into))
        new, old = (sa.table(table, *map(sa.column, shared)) for table in (name, into))
        db.execute(old.delete().where(old.c._id.in_(self._newer)))
        db.execute(old.insert().from_select(shared, new.select().where(new.c._id.in_(self._newer))))
        self.moves.append(Move(name, None, None))

    def _move_columns(self, table: sa.Table, columns: Sequence[Column], parent: FieldPath) -> None:
        if (kinds := self._kinds(table.name)) is None:
            return
        wanted = {column.name: column.info.get("kind") for column in table.c}
        todays = {
            column_name(self._renamer.former_path(parent + column.path)[len(parent) :]): column.name
            for column in columns
        }
        todays |= {
            fitted_name(f"{old}_match"): fitted_name(f"{new}_match")
            for old, new in todays.items()
            if f"{old}_match" not in todays
        }
        for old in [name for name in kinds if name not in wanted]:
            # A model's other fields may have left the schema too, and then only their columns tell of them.
            new = todays.get(old) or column_name(self._renamer.path((*parent, *old.split("__")))[len(parent) :])
            if new == old:
                continue
            if wanted.get(new, kinds[old]) != kinds[old]:
                raise SchemaError(
                    f"The column `{old}` holds {kinds[old]}, and the schema wants `{new}` as {wanted[new]}. "
                    "Give the field its old type for the rename, and change that afterwards."
                )
            if self._store.db.has_table(self._present_names.get(table.name, table.name)):
                self._move_column(table.name, old, new, is_ours=new in kinds)
            kinds[new] = kinds.pop(old)
            self.moved.append(old)
        self._store.db.execute(owned.update().where(owned.c.name == table.name).values(kinds=json.dumps(kinds)))

    def _move_column(self, table: str, old: str, new: str, *, is_ours: bool) -> None:
        present_name = self._present_names.get(table, table)
        present = self._store.db.column_names(present_name)
        if old not in present:
            # Someone has dropped it, so the stored answers have to give its values.
            self.may_lack_values = True
            return
        if new in present and not is_ours:
            raise SchemaError(f"The column `{new}` of `{table}` was added by someone else. Rename it, and try again.")
        if new in present:
            self.may_lack_values, both = True, sa.table(present_name, *map(sa.column, ("_id", old, new)))
            self._store.db.execute(both.update().where(both.c._id.in_(self._newer)).values({old: both.c[new]}))
            self.moves.append(Move(table, new, None))
        old_place, new_place = ({"name": table, "column_name": name} for name in (old, new))
        move_digits(self._store.db, old_place, new_place, self._newer if new in present else None)
        self.moves.append(Move(table, old, new))

    def _kinds(self, table: str) -> dict[str, str] | None:
        query = sa.select(owned.c.kinds).where(self._store.ours(owned), owned.c.name == table)
        kinds = self._store.db.execute(query).scalar()
        return None if kinds is None else json.loads(kinds)


def make_moves(store: Store, unfinished: Unfinished) -> None:
    """Make the moves that are noted. Each can be made again after a kill."""
    if unfinished.moves and store.is_dry_run:
        raise half_changed(store)
    db = store.db
    while unfinished.moves:
        move = Move(**unfinished.moves.pop(0))
        # A kill may have come between the statement and the note that it was made.
        if db.has_table(move.table) and move.column in {None, *db.column_names(move.table)}:
            (_rename if move.new_name else _drop)(store, move)
        unfinished.save(store)


def _rename(store: Store, move: Move) -> None:
    db = store.db
    column = f"COLUMN {db.quoted(move.column)} " if move.column else ""
    try:
        db.connection.exec_driver_sql(
            f"ALTER TABLE {db.quoted(move.table)} RENAME {column}TO {db.quoted(move.new_name or '')}"
        )
    except sa.exc.DBAPIError as error:
        if db.dialect.rolls_back_table_changes:
            raise
        raise RunStopped(
            StopReason.DATABASE,
            f"A rename in `{store.table}` is half done, since the database refused a step: {cause_of(error)}.\n"
            "Mend that; it takes the ALTER, CREATE, INSERT and DROP privileges. The next run then finishes the rename.",
        ) from None


def _drop(store: Store, move: Move) -> None:
    db, table = store.db, store.db.quoted(move.table)
    statement = f"ALTER TABLE {table} DROP COLUMN {db.quoted(move.column)}" if move.column else f"DROP TABLE {table}"
    try:
        db.connection.exec_driver_sql(statement)
    except sa.exc.DBAPIError as error:
        added = f"column `{move.column}` of `{move.table}`" if move.column else f"table `{move.table}`"
        raise SchemaError(
            f"The {added}, which a run has added, has to give way to the old one: {cause_of(error)}.\n"
            "Drop any view or index of yours that uses it, give this command again, and then create that anew."
        ) from None


def follow_rename(writer: Writer, schema: Schema, unfinished: Unfinished) -> None:
    """Bring the rows in line once their columns have the new names. Call it inside a transaction."""
    assert unfinished.rename
    parent, old, new = unfinished.rename
    renamer = Renamer(schema.shape, [Rename(tuple(parent), old, new)])
    for ids in writer.results.pages_of_ids():
        _rename_inside_json(writer, schema.shape, renamer, ids)
    if unfinished.may_lack_values:
        # A row that was written between the edit and the rename lacks the field, which its stored answer has.
        fields = [path for path in field_paths(schema.layout) if renamer.former_path(path) != path]
        for page in rechecked_rows(writer.store, schema):
            rows = {row.id: verdict.values for _, row, verdict in page if isinstance(verdict, Accepted)}
            writer.results.update(rows, fields, {})
            writer.rematch(list(rows))


def _rename_inside_json(writer: Writer, root: TypeNode, renamer: Renamer, ids: Sequence[str]) -> None:
    """Rename the field where it is a key in a column of JSON."""
    execute = writer.store.db.execute
    for table, columns, parent in writer.results.with_columns():
        for column in columns:
            if column.kind is not Kind.JSON or not root.models_at(parent + column.path):
                continue
            (stored,) = (found for found in table.c if found.name == column.name)
            # As text, which keeps every digit.
            query = sa.select(sa.cast(stored, sa.Text), *table.primary_key).where(table.c._id.in_(ids))
            for text, *key in execute(query).all():
                value = parse_json(text or "null")
                if (renamed := renamer.value(value, parent + column.path)) != value:
                    its_row = (key_column == part for key_column, part in zip(table.primary_key, key, strict=True))
                    execute(table.update().where(*its_row).values({stored: renamed}))
