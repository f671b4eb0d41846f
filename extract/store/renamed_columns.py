"""Moving the columns and the child table of a renamed field. The database renames them, so indexes and views follow."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from extract.database_url import cause_of
from extract.errors import SchemaError
from extract.records import FieldPath
from extract.schema.column_kinds import Kind
from extract.schema.renames import Renamer, models_at
from extract.schema.table_layout import Child, Column, column_name
from extract.schema.type_graph import TypeNode
from extract.store.corrections import path_of
from extract.store.results import ResultTables
from extract.store.session import Store
from extract.store.tables import corrections, ledger, owned
from extract.text import parse_json

_IN_BETWEEN = "extract_renaming"


class RenamedColumns:
    """Use it inside a transaction, before the corrections are renamed.

    `with_new_name` are the fingerprints of the schemas that already had the new name.
    """

    def __init__(self, store: Store, results: ResultTables, renamer: Renamer, with_new_name: Collection[str]) -> None:
        self._store, self._results, self._renamer = store, results, renamer
        self._operations = Operations(MigrationContext.configure(store.db.connection))
        # The former names of what was moved.
        self.moved: list[str] = []
        # Whether some rows may lack their value, as when a run has written them since the schema was edited.
        self.may_lack_values = False
        self._newer = self._ids_with_a_newer_value(with_new_name)

    def _ids_with_a_newer_value(self, with_new_name: Collection[str]) -> sa.Select[Any]:
        """Where there is a column under each name, the new one counts for these. A person's value comes first."""
        store, current = self._store, (self._store.ours(corrections), corrections.c.current)
        stored = store.db.execute(sa.select(corrections.c.path).where(*current).distinct())
        paths = {each.path: path_of(each) for each in stored}

        def has_a_correction(renamed: Callable[[FieldPath], FieldPath]) -> sa.ColumnElement[bool]:
            touched = [key for key, path in paths.items() if renamed(path) != path]
            return ledger.c.record_id.in_(
                sa.select(corrections.c.record_id).where(*current, corrections.c.path.in_(touched))
            )

        is_newer = ledger.c.fingerprint.in_(with_new_name) & ~has_a_correction(self._renamer.path)
        return sa.select(ledger.c.record_id).where(
            store.ours(ledger), is_newer | has_a_correction(self._renamer.former_path)
        )

    def move(self) -> None:
        for child, table in self._results.children.items():
            if (former := self._renamer.former_path((child.field,))[0]) != child.field:
                self._move_table(Child(str(former), ()).table(self._store.table), table.name)
        for place in self._places():
            self._move_columns(*place)

    def rename_inside_json(self, root: TypeNode, ids: Sequence[str]) -> None:
        """A column of JSON has the names of nested fields as its keys."""
        execute = self._store.db.execute
        for table, columns, parent in self._places():
            for column in (each for each in columns if each.kind is Kind.JSON and models_at(root, parent + each.path)):
                (stored,) = (each for each in table.c if each.name == column.name)
                # As text, which keeps every digit.
                query = sa.select(sa.cast(stored, sa.Text), *table.primary_key).where(table.c._id.in_(ids))
                for text, *key in execute(query).all():
                    value = parse_json(text or "null")
                    if (renamed := self._renamer.value(value, parent + column.path)) != value:
                        its_row = (each == part for each, part in zip(table.primary_key, key, strict=True))
                        execute(table.update().where(*its_row).values({stored: renamed}))

    def _places(self) -> Iterator[tuple[sa.Table, Sequence[Column], FieldPath]]:
        """Each table with its columns, and the path that theirs are below."""
        yield self._results.parent, self._results.layout.columns, ()
        yield from ((table, child.columns, (child.field,)) for child, table in self._results.children.items())

    def _move_table(self, old: str, new: str) -> None:
        db, kinds = self._store.db, self._kinds(old)
        if kinds is None:
            return
        self.moved.append(old)
        if db.has_table(old):
            # In two steps, since SQLite takes a name that differs only in case for the same.
            self._operations.rename_table(old, _IN_BETWEEN)
            if self._kinds(new) is not None and db.has_table(new):
                self._take_rows(new, into=_IN_BETWEEN)
            elif db.has_table(new):
                raise SchemaError(f"The table `{new}` exists, and is not this pipeline's. Rename it, and try again.")
            self._operations.rename_table(_IN_BETWEEN, new)
        db.execute(owned.delete().where(self._store.ours(owned), owned.c.name == new))
        db.execute(owned.update().where(owned.c.name == old).values(name=new))

    def _take_rows(self, name: str, into: str) -> None:
        self.may_lack_values, shared = True, sorted(self._present(name) & self._present(into))
        new, old = (sa.table(each, *map(sa.column, shared)) for each in (name, into))
        self._store.db.execute(old.delete().where(old.c._id.in_(self._newer)))
        self._store.db.execute(old.insert().from_select(shared, new.select().where(new.c._id.in_(self._newer))))
        with _unless_in_use(f"table `{name}`"):
            self._operations.drop_table(name)

    def _move_columns(self, table: sa.Table, columns: Sequence[Column], parent: FieldPath) -> None:
        if (kinds := self._kinds(table.name)) is None:
            return
        wanted = {each.name: each.info.get("kind") for each in table.c}
        todays = {
            column_name(self._renamer.former_path(parent + each.path)[len(parent) :]): each.name for each in columns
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
            if self._store.db.has_table(table.name):
                self._move_column(table.name, old, new, is_ours=new in kinds)
            kinds[new] = kinds.pop(old)
            self.moved.append(old)
        self._store.db.execute(owned.update().where(owned.c.name == table.name).values(kinds=json.dumps(kinds)))

    def _move_column(self, table: str, old: str, new: str, *, is_ours: bool) -> None:
        present = self._present(table)
        if old not in present:
            # Someone has dropped it, so the stored answers have to give its values.
            self.may_lack_values = True
            return
        if new in present and not is_ours:
            raise SchemaError(f"The column `{new}` of `{table}` was added by someone else. Rename it, and try again.")
        if new in present:
            self.may_lack_values, both = True, sa.table(table, *map(sa.column, ("_id", old, new)))
            self._store.db.execute(both.update().where(both.c._id.in_(self._newer)).values({old: both.c[new]}))
            with _unless_in_use(f"column `{new}` of `{table}`"):
                self._operations.drop_column(table, new)
        self._operations.alter_column(table, old, new_column_name=new)

    def _kinds(self, table: str) -> dict[str, str] | None:
        query = sa.select(owned.c.kinds).where(self._store.ours(owned), owned.c.name == table)
        kinds = self._store.db.execute(query).scalar()
        return None if kinds is None else json.loads(kinds)

    def _present(self, table: str) -> set[str]:
        return {column["name"] for column in sa.inspect(self._store.db.connection).get_columns(table)}


@contextmanager
def _unless_in_use(added: str) -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        raise SchemaError(
            f"The {added}, which a run has added, has to give way to the old one: {cause_of(error)}.\n"
            "Drop any view or index of yours that uses it, give this command again, and then create that anew."
        ) from None
