"""One connection, with explicit transactions, at the current version of the product's tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from threading import Lock
from typing import Any

import sqlalchemy as sa

from extract import secrets
from extract.database_url import POSTGRES_DRIVER, cause_of
from extract.errors import ConfigError, RunStopped, StopReason, missing_extra
from extract.store import tables
from extract.store.bulk import BulkStatement
from extract.store.dialects.base import SqlDialect
from extract.text import dump_json

# Alembic keeps its connection in a global, which two runs in one process would share.
_migrating = Lock()


class Database:
    """Outside `transaction`, each statement commits by itself and a read takes no lock. For one thread at a time."""

    def __init__(self, dialect: SqlDialect) -> None:
        self.dialect = dialect
        self._in_transaction = False
        self._bulk = lru_cache(maxsize=64)(BulkStatement)
        # So that each table's is the same object.
        self.upsert = lru_cache(maxsize=64)(dialect.upsert)
        try:
            engine = sa.create_engine(
                dialect.url,
                poolclass=sa.NullPool,
                isolation_level="AUTOCOMMIT",
                hide_parameters=True,
                json_serializer=dump_json,
                connect_args=dialect.connect_arguments(),
            )
        except (ImportError, sa.exc.NoSuchModuleError):
            if dialect.url.drivername != POSTGRES_DRIVER:
                raise ConfigError(
                    f"`database` names {dialect.url.drivername}, a driver that is not installed. "
                    "Start the URL with postgresql:// or sqlite://."
                ) from None
            raise missing_extra("A postgresql:// database", "postgres") from None
        self.connection = engine.connect()
        self.execute = self.connection.execute
        sa.event.listen(engine, "do_connect", _refuse_to_reconnect)

    def prepare(self) -> None:
        for statement in self.dialect.settings:
            self.connection.exec_driver_sql(statement)

    def write_many(self, statement: sa.Insert | sa.Update, rows: Sequence[dict[str, Any]]) -> None:
        """For what every record writes. Give the same statement object each time, and rows that it may change."""
        if rows:
            self._bulk(statement, tuple(rows[0]), self.connection.dialect).run(self.connection, rows)

    def close(self) -> None:
        with suppress(sa.exc.SQLAlchemyError):
            self.connection.close()

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """A transaction, or a savepoint inside one. With `keep=False` it is always rolled back."""
        is_nested = self._in_transaction
        if not is_nested:
            # SQLAlchemy counts the statements that committed by themselves as a transaction too.
            self.connection.rollback()
        begun = (
            nullcontext(self.connection.begin_nested()) if is_nested else self.dialect.transaction_mode(self.connection)
        )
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

    def could_wait(self) -> bool:
        return self._in_transaction or self.dialect.could_wait(self.connection)

    def has_table(self, name: str) -> bool:
        return sa.inspect(self.connection).has_table(name)

    @property
    def is_current(self) -> bool:
        return self._version() == tables.VERSION

    def migrate(self) -> None:
        # Alembic is slow to import, so the usual case does without it.
        if self.is_current:
            return
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": self.connection})
        settings.set_main_option("script_location", "extract.store:migrations")
        with self.transaction():
            self.dialect.lock_for_migration(self.connection)
            try:
                with _migrating:
                    command.upgrade(settings, "head")
            except util.CommandError:
                raise ConfigError(
                    f"The database is in format {self._version()}, from a later release. Upgrade extract to open it."
                ) from None

    def _version(self) -> str | None:
        if not self.has_table("extract_version"):
            return None
        return self.connection.exec_driver_sql("SELECT version_num FROM extract_version").scalar()


def _refuse_to_reconnect(*_: object) -> None:
    """A new connection would write without the table's lock."""
    raise sa.exc.InvalidRequestError("the connection was lost")


def refuses_a_value(error: sa.exc.DBAPIError) -> bool:
    """Whether one row is to blame: a constraint, a trigger (P0) or a size limit (54), and not the database."""
    code = getattr(error.orig, "sqlstate", None) or ""
    return isinstance(error, sa.exc.IntegrityError | sa.exc.DataError) or code.startswith(("P0", "54"))


@contextmanager
def database_trouble(written: str) -> Iterator[None]:
    """Turn a database's errors into a stop that names it."""
    try:
        yield
    except sa.exc.SQLAlchemyError as error:
        raise RunStopped(
            StopReason.DATABASE,
            f"The database {secrets.masked(written)} failed: {cause_of(error, written)}.\n"
            "Check that it is reachable and writable and that its disk has room, then run again.",
        ) from None
