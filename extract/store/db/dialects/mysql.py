"""MySQL and MariaDB."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError, RunStopped, StopReason
from extract.store.db import tables
from extract.store.db.dialects.base import SqlDialect, table_is_held
from extract.store.db.dialects.sqlite import Sqlite
from extract.text import digest

# InnoDB's keys hold 768 characters, which a table's name, an id and one more column have to share.
_ID_LENGTH, _FIELD_LENGTH, _OTHER_KEYS = 500, 250, 100
_KEY_LENGTHS = {"table_name": 63, "field": _FIELD_LENGTH} | dict.fromkeys(("record_id", "row_id", "_id"), _ID_LENGTH)
_SQL_MODE = "STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION"
_SETTINGS = (
    # This level takes no locks on the gaps between rows, which would make pipelines wait for each other.
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    # The connection is idle while a model or a batch is awaited, and slow while an export is written.
    # The wait is the longest that a server on Windows takes. Only MariaDB reads what stands in the comment.
    "SET time_zone = '+00:00', wait_timeout = 2147483, net_write_timeout = 3600, lock_wait_timeout = 600"
    " /*M! , idle_transaction_timeout = 0, idle_write_transaction_timeout = 0, "
    "idle_readonly_transaction_timeout = 0 */",
    # By default, only the first 1,024 bytes of an id would be sorted.
    "SET max_sort_length = 2048",
)
# A row that is too large, a trigger's SIGNAL, and a failed CHECK in MySQL and in MariaDB.
_REFUSALS = (1118, 1644, 3819, 4025)
_COPIED_AT_ONCE = 500


class MySql(SqlDialect):
    title = "MySQL"
    rolls_back_table_changes = False
    upserts_on_any_unique_key = True
    longest_id = _ID_LENGTH
    longest_evidence_field = _FIELD_LENGTH
    erasure_note = "The server keeps the bytes on disk until it reuses the space, and in its binary log and backups."

    def __init__(self, url: sa.URL) -> None:
        super().__init__(url)
        if not url.database:
            raise ConfigError("`database` names a server but no database. Write it like mysql://user@host/name.")

    def engine_options(self) -> dict[str, Any]:
        # Whatever the server's defaults, no value may be cut to fit, and no text may lose a character.
        return {"connect_args": {"sql_mode": _SQL_MODE, "charset": "utf8mb4"}}

    def prepare(self, connection: sa.Connection) -> None:
        for statement in (f"SET NAMES utf8mb4 COLLATE {_collation(connection)}", *_SETTINGS):
            connection.exec_driver_sql(statement)

    @contextmanager
    def transaction_mode(self, connection: sa.Connection) -> Iterator[sa.Transaction]:
        transaction = connection.begin()
        connection.exec_driver_sql("START TRANSACTION")
        yield transaction

    def upsert(self, table: sa.Table) -> sa.Insert:
        from sqlalchemy.dialects import mysql

        changed = (column for column in table.c if not column.primary_key)
        # SQLAlchemy's own `inserted` would double a % in a column's name.
        new_values = {column.key: sa.func.values(sa.column(column.name)) for column in changed}
        return mysql.insert(table).on_duplicate_key_update(new_values)

    def as_plain_value(self, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        # Unlike a cast, this leaves a binary value as bytes.
        return sa.func.concat(column, type_=sa.types.NullType())

    def refuses_a_value(self, error: sa.exc.DBAPIError) -> bool:
        return super().refuses_a_value(error) or any(code in _REFUSALS for code in getattr(error.orig, "args", ())[:1])

    def longest_text(self, connection: sa.Connection) -> int:
        # A statement is sent whole, and escaping can double a text.
        return int(connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar_one()) // 2 - 4096

    def can_be_a_name(self, name: str) -> bool:
        # The server would take a backtick, but SQLAlchemy reads it back doubled.
        return not name.endswith(" ") and "`" not in name and max(name) <= "\uffff"

    def column_definition(self, connection: sa.Connection, column: sa.Column[Any], *, is_a_key: bool = False) -> str:
        sql_type = column.type.compile(connection.dialect)
        if sql_type == "TEXT":
            length = _KEY_LENGTHS.get(column.name, _OTHER_KEYS)
            sql_type = f"VARCHAR({length})" if is_a_key else "LONGTEXT"
            sql_type += f" COLLATE {_collation(connection)}"
        elif sql_type in ("DATETIME", "TIME"):
            sql_type += "(6)"
        words = [connection.dialect.identifier_preparer.quote_identifier(column.name), sql_type]
        words += ["NOT NULL"] * (not column.nullable) + ["DEFAULT false"] * (column.server_default is not None)
        return " ".join(words + ["AUTO_INCREMENT"] * (column is column.table.autoincrement_column))

    def create_table(self, connection: sa.Connection, table: sa.Table) -> None:
        """Create it in one statement with its indexes, so that a kill leaves the whole table or none."""
        quote = connection.dialect.identifier_preparer.quote_identifier
        keys = {"PRIMARY KEY": table.primary_key.columns}
        keys |= {f"{'UNIQUE ' * bool(index.unique)}KEY {index.name}": index.columns for index in table.indexes}
        indexed = {column.name for columns in keys.values() for column in columns}
        lines = [self.column_definition(connection, column, is_a_key=column.name in indexed) for column in table.c]
        for key, columns in keys.items():
            lines.append(f"{key} ({', '.join(quote(column.name) for column in columns)})")
        options = f"ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE = {_collation(connection)}"
        connection.exec_driver_sql(f"CREATE TABLE {quote(table.name)} ({', '.join(lines)}) {options}")

    @contextmanager
    def table_lock(self, connection: sa.Connection, table: str) -> Iterator[None]:
        """Lock through the one connection that writes. Closing it ends the lock, so no write can outlive that."""
        if not connection.scalar(sa.select(sa.func.get_lock(self._lock_name(table), 0))):
            raise table_is_held(table)
        yield

    @contextmanager
    def migration_lock(self, connection: sa.Connection) -> Iterator[None]:
        name = self._lock_name(tables.version.name)
        if not connection.scalar(sa.select(sa.func.get_lock(name, 600))):
            raise RunStopped(StopReason.DATABASE, "Another run has been making the tables for 10 minutes. Stop it.")
        yield
        connection.execute(sa.select(sa.func.release_lock(name)))

    def _lock_name(self, table: str) -> str:
        # These locks belong to the whole server, which may ignore case in names.
        return f"extract:{digest(f'{self.url.database}.{table}'.lower())}"

    def for_private_copy(self) -> AbstractContextManager[SqlDialect]:
        """Give a SQLite database, since MySQL cannot name a temporary table twice in one query."""
        return Sqlite(self.url).for_private_copy()

    def copy_privately(self, source: sa.Connection, copy: sa.Connection, stores: Sequence[str]) -> None:
        """Copy the rows with the unique indexes, and without checks, triggers or foreign keys."""
        present = set(sa.inspect(source).get_table_names())
        source.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        source.exec_driver_sql("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
        copy.exec_driver_sql("BEGIN")
        results: list[str] = []
        if tables.owned.name in present:
            results += source.scalars(sa.select(tables.owned.c.name).where(tables.owned.c.table_name.in_(stores)))
        shared = [*tables.metadata.tables, *tables.RETIRED, tables.version.name]
        # Other tables of a similar name are copied empty, to see a name that is taken. So the register is copied whole.
        for name in (name for name in present if name in (*shared, *results) or name.startswith(tuple(stores))):
            original = sa.Table(name, sa.MetaData(), autoload_with=source, resolve_fks=False)
            rows = sa.select(*(sa.type_coerce(column, sa.types.NullType()) for column in original.c))
            if name not in (*results, tables.owned.name, tables.version.name):
                is_wanted = name in shared and name != tables.kept_files.name
                rows = rows.where(original.c.table_name.in_(stores) if is_wanted else sa.false())
            _copy_table(source, copy, original, rows)
        copy.exec_driver_sql("COMMIT")
        source.exec_driver_sql("COMMIT")


def _collation(connection: sa.Connection) -> str:
    """Name the collation that goes by code point with no padding, so that `a`, `A` and `a ` are three ids."""
    return "utf8mb4_nopad_bin" if getattr(connection.dialect, "is_mariadb", False) else "utf8mb4_0900_bin"


def _copy_table(source: sa.Connection, copy: sa.Connection, original: sa.Table, rows: sa.Executable) -> None:
    table = sa.Table(original.name, sa.MetaData(), *map(_column_for_sqlite, original.c))
    for index in (index for index in original.indexes if index.columns):
        sa.Index(f"{table.name} {index.name}", *(table.c[column.name] for column in index.columns), unique=index.unique)
    table.create(copy)
    insert = str(table.insert().compile(copy))
    with source.execute(rows, execution_options={"yield_per": _COPIED_AT_ONCE}) as result:
        for page in result.partitions():
            copy.exec_driver_sql(insert, [tuple(map(_value_for_sqlite, row)) for row in page])


def _column_for_sqlite(column: sa.Column[Any]) -> sa.Column[Any]:
    is_number = isinstance(column.type, sa.Float | sa.Numeric)
    sql_type = sa.Integer if isinstance(column.type, sa.Integer) else sa.Float if is_number else sa.Text
    return sa.Column(column.name, sql_type, primary_key=column.primary_key)


def _value_for_sqlite(value: Any) -> Any:
    """Return a value in the spelling that SQLite's tables have."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC).isoformat(" ", "microseconds")
    if isinstance(value, timedelta):
        return (datetime.min + abs(value)).time().isoformat()
    return str(value) if isinstance(value, date | Decimal | set) else value
