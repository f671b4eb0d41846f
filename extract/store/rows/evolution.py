"""Bringing the result tables up to the schema. A change only ever adds columns and tables."""

import json
import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from extract.errors import ColumnConflictError, SchemaError
from extract.store.db import Store, Unfinished, owned
from extract.wording import command_note

log = logging.getLogger("extract")


class TableChange(NamedTuple):
    table: sa.Table
    is_new: bool
    new_columns: list[sa.Column[object]]
    # Whether it once had what is now added, so that its rows have to be rebuilt.
    was_lost: bool


def plan_change(store: Store, table: sa.Table) -> TableChange:
    """Return what has to be added to a table, and change nothing. Raise if it cannot be made to fit."""
    entry = store.db.execute(owned.select().where(owned.c.name == table.name)).first()
    if entry and entry.table_name != store.table:
        raise SchemaError(f"The table `{table.name}` belongs to the pipeline `{entry.table_name}`. Rename one of them.")
    wanted = _kinds(table.c)
    check_names(store, table)
    if not store.db.has_table(table.name):
        return TableChange(table, True, list(table.c), entry is not None)
    present = store.db.column_names(table.name)
    bookkeeping = {column.name for column in table.c if column.primary_key or column.name not in wanted}
    if entry is None or not present >= bookkeeping:
        raise SchemaError(
            f"The table `{table.name}` exists, and extract did not create it. "
            "Set `table` to another name, or rename that table."
        )
    known = json.loads(entry.kinds)
    _check_kinds(table.name, wanted, known, present)
    added = [column for column in table.c if column.name not in present]
    return TableChange(table, False, added, any(column.name in known for column in added))


def check_names(store: Store, table: sa.Table) -> None:
    dialect, names = store.db.dialect, list(_kinds(table.c))
    if taken := set(names).intersection(dialect.reserved_columns):
        raise SchemaError(
            f"{dialect.title} keeps the column name `{min(taken)}` for itself. "
            "Rename the field; an alias can keep the name that the model sees."
        )
    if odd := [name for name in (table.name, *names) if not dialect.can_be_a_name(name)]:
        raise SchemaError(
            f"{dialect.title} takes no name with an emoji, a backtick or a final space, such as `{odd[0]}`. Rename it."
        )


def make_changes(store: Store, changes: Sequence[TableChange], unfinished: Unfinished) -> None:
    """Add the tables and columns, in `Database.changing_tables`. Before any table changes, `unfinished` is saved."""
    if not (changes := [change for change in changes if change.new_columns]):
        return
    unfinished.additions = [
        {"table": table.name, "is_new": is_new, "kinds": _kinds(columns)} for table, is_new, columns, _ in changes
    ]
    unfinished.save(store)
    dialect, connection = store.db.dialect, store.db.connection
    for change in changes:
        if change.is_new:
            dialect.create_table(connection, change.table)
            continue
        for column in change.new_columns:
            definition = dialect.column_definition(connection, column)
            connection.exec_driver_sql(f"ALTER TABLE {store.db.quoted(change.table.name)} ADD COLUMN {definition}")
            log.info("New column `%s` in `%s`.", column.name, change.table.name)
    register_additions(store, unfinished)


def register_additions(store: Store, unfinished: Unfinished) -> None:
    """Register the additions that were really made. Any others are planned again, for the schema as it is by then."""
    if not unfinished.additions:
        return
    db = store.db
    with db.step():
        for addition in (addition for addition in unfinished.additions if db.has_table(addition["table"])):
            name, present = addition["table"], db.column_names(addition["table"])
            registered = sa.select(owned.c.kinds).where(owned.c.name == name)
            kinds = {} if addition["is_new"] else json.loads(db.execute(registered).scalar_one())
            kinds |= {column: kind for column, kind in addition["kinds"].items() if column in present}
            db.execute(db.upsert(owned), {"name": name, "table_name": store.table, "kinds": json.dumps(kinds)})
        unfinished.additions = []
        unfinished.save(store)


def _kinds(columns: Iterable[sa.Column[object]]) -> dict[str, str]:
    return {column.name: column.info["kind"].value for column in columns if "kind" in column.info}


def _check_kinds(table: str, wanted: dict[str, str], known: dict[str, str], present: set[str]) -> None:
    by_case = {name.casefold(): name for name in present}
    for name, kind in wanted.items():
        existing = by_case.get(name.casefold())
        if existing != name and existing in known:
            raise SchemaError(
                f"The column `{existing}` of `{table}` differs from the schema's `{name}` only in case. "
                f"Move it with `extract schema rename`, or give the field a new name.{command_note()}"
            )
        if existing and (existing != name or known.get(name) != kind):
            held = f"holds {known[existing]}" if existing in known else "was added by someone else"
            raise ColumnConflictError(
                f"The column `{existing}` of `{table}` {held}, and the schema now wants `{name}` as {kind}. "
                f"Give the field a new name; or rename or drop the table `{table}`, "
                "and the next run rebuilds it from stored answers, free."
            )
