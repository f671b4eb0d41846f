"""Bringing the result tables up to the schema. A change only ever adds columns and tables."""

import json
import logging

import sqlalchemy as sa

from extract.errors import ColumnConflictError, SchemaError
from extract.store import tables
from extract.store.results import ResultTables
from extract.store.session import Store

log = logging.getLogger("extract")


def evolve(store: Store, results: ResultTables) -> bool:
    """Call inside a transaction. True when a table or column went missing, and rows must be rebuilt."""
    lost = [evolve_table(store, table) for table in results.all]
    return any(lost)


def evolve_table(store: Store, table: sa.Table) -> bool:
    """As `evolve`, for one table."""
    entry = store.db.execute(tables.owned.select().where(tables.owned.c.name == table.name)).first()
    rebuild = False
    if entry and entry.table_name != store.table:
        raise SchemaError(f"The table `{table.name}` belongs to the pipeline `{entry.table_name}`. Rename one of them.")
    known: dict[str, str] = json.loads(entry.kinds) if entry else {}
    wanted = {column.name: column.info["kind"].value for column in table.c if "kind" in column.info}
    if taken := wanted.keys() & store.db.dialect.reserved_columns:
        raise SchemaError(
            f"{store.db.dialect.title} keeps the column name `{min(taken)}` for itself. "
            "Rename the field; an alias can keep the name that the model sees."
        )
    if not store.db.has_table(table.name):
        table.create(store.db.connection)
        rebuild |= entry is not None
        known = {}
    else:
        present = {column["name"] for column in sa.inspect(store.db.connection).get_columns(table.name)}
        bookkeeping = {column.name for column in table.c if column.primary_key or column.name not in wanted}
        if entry is None or not present >= bookkeeping:
            raise SchemaError(
                f"The table `{table.name}` exists, and extract did not create it. "
                "Set `table` to another name, or rename that table."
            )
        _check_kinds(table.name, wanted, known, present)
        for column in table.c:
            if column.name not in present:
                _add(store, column)
                rebuild |= column.name in known
    kinds = json.dumps(known | wanted)
    if not entry or entry.kinds != kinds:
        store.db.execute(
            store.db.dialect.upsert(tables.owned), {"name": table.name, "table_name": store.table, "kinds": kinds}
        )
    return rebuild


def _check_kinds(table: str, wanted: dict[str, str], known: dict[str, str], present: set[str]) -> None:
    by_case = {name.casefold(): name for name in present}
    for name, kind in wanted.items():
        existing = by_case.get(name.casefold())
        if existing != name and existing in known:
            raise SchemaError(
                f"The column `{existing}` of `{table}` differs from the schema's `{name}` only in case. "
                "Move it with `extract schema rename`, or give the field a new name."
            )
        if existing and (existing != name or known.get(name) != kind):
            held = f"holds {known[existing]}" if existing in known else "was added by someone else"
            raise ColumnConflictError(
                f"The column `{existing}` of `{table}` {held}, and the schema now wants `{name}` as {kind}. "
                f"Give the field a new name; or rename or drop the table `{table}`, "
                "and the next run rebuilds it from stored answers, free."
            )


def _add(store: Store, column: sa.Column[object]) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    # Only a flag of ours, such as `_missing`, is added as NOT NULL.
    default = None if column.nullable else sa.false()
    added = sa.Column(column.name, column.type, nullable=column.nullable, server_default=default)
    Operations(MigrationContext.configure(store.db.connection)).add_column(column.table.name, added)
    log.info("New column `%s` in `%s`.", column.name, column.table.name)
