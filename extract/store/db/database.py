"""One connection, with explicit transactions, at the current version of the product's tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import lru_cache
from operator import itemgetter
from threading import Lock
from typing import Any, TypeVar

import sqlalchemy as sa

from extract.config import secrets
from extract.config.database import cause_of, engine_for, missing_driver
from extract.errors import ConfigError, RunStopped, StopReason
from extract.store.db import tables
from extract.store.db.dialects.base import SqlDialect
from extract.text import dump_json

Item = TypeVar("Item")

# Alembic keeps its connection in a global, which two runs in one process would share.
_migrating = Lock()


class Database:
    """A connection for one thread at a time. Outside `transaction`, a statement commits by itself."""

    def __init__(self, dialect: SqlDialect) -> None:
        self.dialect = dialect
        self._in_transaction = False
        self._bulk = lru_cache(maxsize=64)(_BulkStatement)
        # `write_many` knows a statement by its identity, so each table's upsert is made once.
        self.upsert = lru_cache(maxsize=64)(dialect.upsert)
        try:
            engine = engine_for(
                dialect.url,
                "database",
                isolation_level="AUTOCOMMIT",
                hide_parameters=True,
                json_serializer=dump_json,
                **dialect.engine_options(),
            )
        except (ImportError, sa.exc.NoSuchModuleError):
            raise missing_driver(dialect.url, "database") or ConfigError(
                f"`database` names {dialect.url.drivername}, a driver that is not installed. "
                "Start the URL with postgresql://, mysql:// or sqlite://."
            ) from None
        self.connection = engine.connect()
        self.execute = self.connection.execute
        sa.event.listen(engine, "do_connect", _refuse_to_reconnect, insert=True)

    def prepare(self) -> None:
        self.dialect.prepare(self.connection)

    def write_many(self, statement: sa.Insert | sa.Update, rows: Sequence[dict[str, Any]]) -> None:
        """Run a statement for many rows at little CPU. Give the same object each time, and rows that it may change."""
        if rows:
            self._bulk(statement, tuple(rows[0]), self.connection.dialect).run(self.connection, rows)

    def close(self) -> None:
        with suppress(sa.exc.SQLAlchemyError):
            self.connection.close()

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """Open a transaction, or a savepoint inside one. With `keep=False` it is always rolled back."""
        is_nested = self._in_transaction
        if is_nested:
            begun: AbstractContextManager[sa.Transaction] = nullcontext(self.connection.begin_nested())
        else:
            # SQLAlchemy counts the statements that committed by themselves as a transaction too.
            self.connection.rollback()
            begun = self.dialect.transaction_mode(self.connection)
        with begun as transaction:
            self._in_transaction = True
            try:
                yield
                if keep:
                    transaction.commit()
            finally:
                self._in_transaction = is_nested
                # This rolls back what was not committed. A full disk or a lost connection has already done that.
                with suppress(sa.exc.SQLAlchemyError):
                    transaction.close()

    def write_unless_refused(self, items: list[Item], write: Callable[[list[Item]], None]) -> list[tuple[Item, str]]:
        """Write them in one transaction, or else one by one. Return those that were refused, each with the cause."""
        try:
            with self.transaction():
                write(items)
        except sa.exc.DBAPIError as error:
            if not self.dialect.refuses_a_value(error):
                raise
            if len(items) == 1:
                return [(items[0], cause_of(error))]
            return [refused for item in items for refused in self.write_unless_refused([item], write)]
        return []

    def changing_tables(self) -> AbstractContextManager[None]:
        """Open one transaction, where that can hold CREATE and ALTER. Elsewhere only each `step` in it is one."""
        return self.step() if self.dialect.rolls_back_table_changes else nullcontext()

    def step(self) -> AbstractContextManager[None]:
        """Open a transaction unless one is open. SQLite would hold the journal of a long savepoint in memory."""
        return nullcontext() if self._in_transaction else self.transaction()

    def could_wait(self) -> bool:
        return self._in_transaction or self.dialect.could_wait(self.connection)

    def has_table(self, name: str) -> bool:
        return sa.inspect(self.connection).has_table(name)

    def column_names(self, table: str) -> set[str]:
        return set(self.column_types(table))

    def column_types(self, table: str) -> dict[str, sa.types.TypeEngine[Any]]:
        return {column["name"]: column["type"] for column in sa.inspect(self.connection).get_columns(table)}

    def quoted(self, name: str) -> str:
        return self.connection.dialect.identifier_preparer.quote_identifier(name)

    @property
    def is_current(self) -> bool:
        return self._version() == tables.VERSION

    def migrate(self) -> None:
        if self.is_current:
            return
        with self.changing_tables(), self.dialect.migration_lock(self.connection):
            if self._version() is None:
                self._create()
            else:
                self._upgrade()

    def _create(self) -> None:
        # The version comes last, so that the next run makes whatever a kill has left out.
        for table in (*tables.metadata.tables.values(), tables.version):
            if not self.has_table(table.name):
                self.dialect.create_table(self.connection, table)
        self.execute(tables.version.insert().values(version_num=tables.VERSION))

    def _upgrade(self) -> None:
        # Alembic is slow to import, so the usual case does without it.
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": self.connection})
        settings.set_main_option("script_location", "extract.store:migrations")
        try:
            with _migrating, self.dialect.keeping_rights(self.connection):
                command.upgrade(settings, "head")
        except util.CommandError:
            raise ConfigError(
                f"The database is in format {self._version()}, from a later release. Upgrade extract to open it."
            ) from None

    def _version(self) -> str | None:
        return self.execute(tables.version.select()).scalar() if self.has_table(tables.version.name) else None


class _BulkStatement:
    """One statement for many rows, without the work that SQLAlchemy does for each row, which is most of a write's CPU.

    SQLAlchemy still writes the SQL and converts the values. Every row has the same `keys`.
    """

    def __init__(self, statement: sa.Insert | sa.Update, keys: Sequence[str], dialect: sa.Dialect) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(keys), for_executemany=True)
        self._sql = str(compiled)
        self._in_order = itemgetter(*compiled.positiontup) if compiled.positiontup else None
        converters = ((key, compiled.binds[key].type.dialect_impl(dialect).bind_processor(dialect)) for key in keys)
        self._converters = [(key, convert) for key, convert in converters if convert]

    def run(self, connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
        for key, convert in self._converters:
            # Neighbours often have the very same value, such as the time.
            given = converted = convert
            for row in rows:
                if row[key] is not given:
                    converted = convert(given := row[key])
                row[key] = converted
        connection.exec_driver_sql(self._sql, list(map(self._in_order, rows) if self._in_order else rows))


def _refuse_to_reconnect(*_: object) -> None:
    """Refuse a second connection, which would write without the table's lock."""
    raise sa.exc.InvalidRequestError("the connection was lost")


@contextmanager
def database_trouble(written: str) -> Iterator[None]:
    """Turn a database's errors into a stop that names it."""
    try:
        yield
    except sa.exc.SQLAlchemyError as error:
        advice = "Check that it is reachable and writable and that its disk has room"
        if _is_about_a_view(getattr(error, "orig", None)):
            advice = "A view or another object of yours keeps a table from being changed. Drop it"
        message = f"The database {secrets.masked(written)} failed: {cause_of(error, written)}."
        raise RunStopped(StopReason.DATABASE, f"{message}\n{advice}, then run again.") from None


def _is_about_a_view(cause: object) -> bool:
    """Whether PostgreSQL refuses to drop what another object depends on, or SQLite to work beside a broken view."""
    return getattr(cause, "sqlstate", None) == "2BP01" or str(cause).startswith("error in view ")
