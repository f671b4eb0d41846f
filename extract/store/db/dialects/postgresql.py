"""PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

import sqlalchemy as sa

from extract.store.db import tables
from extract.store.db.dialects.base import SqlDialect, on_conflict_update, table_is_held
from extract.text import digest

if TYPE_CHECKING:
    from extract.store.db.dialects.pooler import PoolableConnection

_MIGRATION_LOCK = 0x65787472616374
# A client that vanishes is noticed within a minute or so, and its lock then ends. One that waits for a model or reads
# a large source is not cut off. Not every server version has all of these settings.
_SESSION_SETTINGS = """
    SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES
        ('TimeZone', 'UTC'), ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'),
        ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0')
    ) AS wanted (name, value) USING (name)
"""
_DESCRIBE = sa.text("""
    SELECT format('%s.%I', relnamespace::regnamespace, relname) AS original,
        format('pg_temp.%I', relname) AS copy,
        format('WHERE table_name = ANY(%L)', CAST(:stores AS text[])) AS only_ours,
        (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
            WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
        ARRAY(SELECT format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)) FROM pg_constraint
            WHERE conrelid = pg_class.oid AND contype = 'c') AS checks
    FROM pg_class WHERE oid = to_regclass(quote_ident(:name))
""")
# A name now means its temporary table, if there is one, and a new table is temporary too.
_TEMPORARY_FIRST = sa.text("""
    SELECT set_config('search_path', concat_ws(', ', 'pg_temp', nullif(current_setting('search_path'), '')), false)
""")
# Its owner's rights are among these. Under row security a right holds only for some rows, so none is passed on.
_RIGHTS_ON_THE_INPUTS = sa.text("""
    SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END, privilege_type
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
    WHERE oid = to_regclass('extract_records') AND NOT relrowsecurity
""")


class PostgreSql(SqlDialect):
    title = "PostgreSQL"
    reserved_columns = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
    byte_order = "C"
    has_exact_decimals = True
    streams_only_in_a_transaction = True
    erasure_note = "PostgreSQL keeps the bytes on disk until a vacuum reuses them, and in its log and backups."

    def engine_options(self) -> dict[str, Any]:
        from extract.store.db.dialects.pooler import PoolableConnection

        # Looking for the type hstore would cost each connection a transaction.
        return {"connect": PoolableConnection.connect, "use_native_hstore": False}

    def prepare(self, connection: sa.Connection) -> None:
        if not (driver := _driver(connection)).is_pooled:
            connection.exec_driver_sql(_SESSION_SETTINGS)
            return
        driver.prepare_threshold = None
        # Of our settings, a pooler keeps only this one apart for each of its clients.
        connection.exec_driver_sql("SET TIME ZONE 'UTC'")

    def keep_session(self, connection: sa.Connection) -> None:
        if (driver := _driver(connection)).is_pooled:
            driver.hold()
            connection.exec_driver_sql(_SESSION_SETTINGS)

    @contextmanager
    def transaction_mode(self, connection: sa.Connection) -> Iterator[sa.Transaction]:
        if (driver := _driver(connection)).is_held:
            with driver.one_transaction():
                yield connection.begin()
            return
        connection.execution_options(isolation_level="READ COMMITTED")
        try:
            yield connection.begin()
        finally:
            with suppress(sa.exc.SQLAlchemyError):
                connection.execution_options(isolation_level="AUTOCOMMIT")

    def upsert(self, table: sa.Table) -> sa.Insert:
        from sqlalchemy.dialects import postgresql

        return on_conflict_update(postgresql.insert(table))

    def as_plain_value(self, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        return sa.cast(column, sa.Text)

    def refuses_a_value(self, error: sa.exc.DBAPIError) -> bool:
        # The first class is that of a trigger's exception, and the second that of a size limit.
        return super().refuses_a_value(error) or (getattr(error.orig, "sqlstate", None) or "").startswith(("P0", "54"))

    @contextmanager
    def table_lock(self, connection: sa.Connection, table: str) -> Iterator[None]:
        """Lock through the one connection that writes. Closing it ends the lock, so no write can outlive that."""
        schema = connection.execute(sa.select(sa.func.current_schema())).scalar()
        key = sa.literal(int(digest(f"{schema}.{table}")[:15], 16), sa.BigInteger)
        if not connection.execute(sa.select(sa.func.pg_try_advisory_lock(key))).scalar():
            raise table_is_held(table)
        yield

    def copy_privately(self, source: sa.Connection, copy: sa.Connection, stores: Sequence[str]) -> None:
        """Hide the real tables behind temporary ones of the same names, which have no triggers or foreign keys."""
        shared = [*tables.metadata.tables, *tables.RETIRED, tables.version.name]
        results: list[str] = []
        # All goes through the one connection, since a pooler may have no second one to lend.
        if sa.inspect(copy).has_table(tables.owned.name):
            results += copy.scalars(sa.select(tables.owned.c.name).where(tables.owned.c.table_name.in_(stores)))
        found = {name: copy.execute(_DESCRIBE, {"name": name, "stores": stores}).first() for name in shared + results}
        copy.execute(_TEMPORARY_FIRST)
        copy.rollback()
        with self.transaction_mode(copy) as transaction, transaction:
            # All tables are read from one snapshot, since a run may be writing.
            copy.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for name, original in found.items():
                # The register of tables is needed whole, to see a name that another pipeline has.
                is_whole = name in (*results, tables.owned.name, tables.version.name)
                if original and name == tables.kept_files.name:
                    _copy_table(copy, original, "WHERE false")
                elif original:
                    _copy_table(copy, original, "" if is_whole else original.only_ours)

    @contextmanager
    def migration_lock(self, connection: sa.Connection) -> Iterator[None]:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        yield

    @contextmanager
    def keeping_rights(self, connection: sa.Connection) -> Iterator[None]:
        """Give each role on the new tables the rights that it has on that of the inputs."""
        added = [table for table in tables.metadata.tables.values() if not sa.inspect(connection).has_table(table.name)]
        yield
        rights = connection.execute(_RIGHTS_ON_THE_INPUTS).all()
        for table in added:
            grants = [f"GRANT {right} ON {table.name} TO {role}" for role, right in rights]
            if (serial := table.autoincrement_column) is not None:
                sequence = connection.scalar(sa.func.pg_get_serial_sequence(table.name, serial.name))
                grants += [f"GRANT USAGE ON {sequence} TO {role}" for role, right in rights if right == "INSERT"]
            for grant in grants:
                connection.exec_driver_sql(grant, execution_options={"no_parameters": True})


def _driver(connection: sa.Connection) -> "PoolableConnection":
    return cast("PoolableConnection", connection.connection.driver_connection)


def _copy_table(connection: sa.Connection, table: Any, where: str) -> None:
    """Copy the table that a row of `_DESCRIBE` describes."""
    statements = [
        f"CREATE TABLE {table.copy} (LIKE {table.original} INCLUDING ALL EXCLUDING CONSTRAINTS)",
        f"INSERT INTO {table.copy} ({table.columns}) OVERRIDING SYSTEM VALUE "
        f"SELECT {table.columns} FROM {table.original} {where}",
        # The checks come after the rows, since old ones may break a check that is NOT VALID.
        *(f"ALTER TABLE {table.copy} ADD {check}" for check in table.checks),
        f"ANALYZE {table.copy}",
    ]
    for statement in statements:
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
