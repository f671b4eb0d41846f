"""PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from extract.store.dialects.base import SqlDialect, on_conflict_update, table_is_held
from extract.text import digest

_MIGRATION_LOCK = 0x65787472616374
# A server that vanishes is noticed within a minute or so, and so is a client, whose lock then ends.
_TIMEOUTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000}


class PostgreSql(SqlDialect):
    title = "PostgreSQL"
    settings = ("SET TIME ZONE 'UTC'", "SET tcp_keepalives_idle = 30", "SET tcp_keepalives_interval = 10")
    reserved_columns = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
    byte_order = "C"
    streams_only_in_a_transaction = True

    def connect_arguments(self) -> dict[str, Any]:
        return {key: value for key, value in _TIMEOUTS.items() if key not in self.url.query}

    @contextmanager
    def transaction_mode(self, connection: sa.Connection) -> Iterator[sa.Transaction]:
        connection.execution_options(isolation_level="READ COMMITTED")
        try:
            yield connection.begin()
        finally:
            with suppress(sa.exc.SQLAlchemyError):
                connection.execution_options(isolation_level="AUTOCOMMIT")

    def upsert(self, table: sa.Table) -> sa.Insert:
        return on_conflict_update(postgresql.insert(table))

    def json_items(self, array: sa.ColumnElement[str]) -> sa.FunctionElement[Any]:
        return sa.func.json_array_elements(sa.cast(array, sa.JSON))

    @contextmanager
    def table_lock(self, connection: sa.Connection, table: str) -> Iterator[None]:
        """Held by the one connection that writes, and ended by closing it, so no write can outlive it."""
        schema = connection.execute(sa.select(sa.func.current_schema())).scalar()
        key = sa.literal(int(digest(f"{schema}.{table}")[:15], 16), sa.BigInteger)
        if not connection.execute(sa.select(sa.func.pg_try_advisory_lock(key))).scalar():
            raise table_is_held(table)
        yield

    def lock_for_migration(self, connection: sa.Connection) -> None:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
