"""Changes to a table that are safe to repeat, since MySQL commits each by itself and a kill may come between two."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import op

from extract.store.db.dialects.mysql import MySql


def columns_of(table: str) -> list[str]:
    return [column["name"] for column in sa.inspect(op.get_bind()).get_columns(table)]


def create_table(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> None:
    """Create a table as a new database would have it, unless it is there."""
    connection, table = op.get_bind(), sa.Table(name, sa.MetaData(), *parts, **options)
    if sa.inspect(connection).has_table(name):
        return
    if connection.dialect.name == "mysql":
        MySql(connection.engine.url).create_table(connection, table)
    else:
        table.create(connection)


def add_column(table: str, name: str, sql_type: sa.types.TypeEngine[Any]) -> None:
    """Add a nullable column as a new database would have it, unless it is there."""
    connection, column = op.get_bind(), sa.Column(name, sql_type)
    if name in columns_of(table):
        return
    if connection.dialect.name == "mysql":
        sa.Table(table, sa.MetaData(), column)
        definition = MySql(connection.engine.url).column_definition(connection, column)
        op.execute(f"ALTER TABLE {table} ADD COLUMN {definition}")
    else:
        op.add_column(table, column)


def rename_column(table: str, old: str, new: str) -> None:
    if old in columns_of(table):
        # SQLite would otherwise refuse while any view of the user's is broken.
        with _sqlite_setting("writable_schema"):
            op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")


def keep_columns(table: str, *parts: sa.schema.SchemaItem) -> None:
    """Drop all of a table's columns but those that `parts` define."""
    wanted = sa.Table(table, sa.MetaData(), *parts)
    dropped: Collection[str] = [name for name in columns_of(table) if name not in wanted.c]
    if not dropped:
        return
    if op.get_bind().dialect.name != "sqlite":
        op.execute(f"ALTER TABLE {table} {', '.join(f'DROP COLUMN {name}' for name in dropped)}")
        return
    # SQLite would write the whole table anew for each column. The old setting keeps a user's views from following it.
    with _sqlite_setting("legacy_alter_table"):
        op.rename_table(table, f"{table}_old")
    for index in wanted.indexes:
        op.drop_index(str(index.name), if_exists=True)
    wanted.create(op.get_bind())
    names = ", ".join(wanted.c.keys())
    op.execute(f"INSERT INTO {table} ({names}) SELECT {names} FROM {table}_old")
    op.drop_table(f"{table}_old")


@contextmanager
def _sqlite_setting(name: str) -> Iterator[None]:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    if is_sqlite:
        op.execute(f"PRAGMA {name} = ON")
    yield
    if is_sqlite:
        op.execute(f"PRAGMA {name} = OFF")
