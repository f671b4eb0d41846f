"""Keeping one PostgreSQL session behind a pooler, such as PgBouncer in transaction mode.

Such a pooler lends a server's connection for one transaction. The lock, the settings and a dry run's temporary tables
would stay on it, for the next client. So a command that needs those is never outside a transaction: it ends each and
begins the next in one message. When the command ends or is killed, PgBouncer closes the server's connection.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Self, cast

import psycopg
from psycopg.pq import TransactionStatus

from extract.errors import ConfigError

_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
# A COMMIT that failed on a deferred constraint would end the transaction, and skip the BEGIN.
_COMMIT = f"SET CONSTRAINTS ALL IMMEDIATE; COMMIT; {_BEGIN}"
# An earlier client, such as a dry run of release 2.0, can leave temporary tables behind, and rows would go to those.
_CLEAN = """
    DISCARD TEMP;
    SELECT set_config('search_path', regexp_replace(current_setting('search_path'), '^(pg_temp, )+', ''), false)
"""
# Some poolers only roll back, and then lend the connection again.
_LEAVE = f"ROLLBACK; BEGIN; DISCARD TEMP; RESET ALL; SELECT pg_advisory_unlock_all(); COMMIT; {_BEGIN}"
_PING_SECONDS = 1


class PoolableConnection(psycopg.Connection[Any]):
    """An ordinary connection until `hold` is called."""

    is_held = False
    # While the session is held, False means that each statement is committed by itself.
    is_in_transaction = False

    @cached_property
    def is_pooled(self) -> bool:
        """Whether a pooler stands between. One makes up the process id that it tells its client."""
        (process,) = self.execute("SELECT pg_backend_pid()").fetchall()[0]
        return bool(process != self.info.backend_pid)

    def hold(self) -> None:
        try:
            self._send(f"{_BEGIN}; {_CLEAN}; {_COMMIT}")
        except psycopg.Error as error:
            if "statement pooling" not in str(error):
                raise
            raise ConfigError(
                "`database` is a pooler in statement mode, which allows no transaction. "
                "Connect directly, or through a pool in transaction or session mode."
            ) from None
        self.is_held, self.cursor_factory, self._has_left = True, _CommittingCursor, threading.Event()
        threading.Thread(target=self._ping, name="extract-pooler", daemon=True).start()

    @contextmanager
    def one_transaction(self) -> Iterator[None]:
        self.is_in_transaction = True
        try:
            yield
        finally:
            self.is_in_transaction = False

    def commit(self) -> None:
        if not self.is_held:
            return super().commit()
        try:
            self._send(_COMMIT)
        except psycopg.Error:
            self.rollback()
            raise

    def rollback(self) -> None:
        if not self.is_held:
            super().rollback()
        elif self.info.transaction_status == TransactionStatus.IDLE:
            # The pooler has taken the session back, and any further write would be without the lock.
            self.close()
        elif not self.closed:
            self._send(f"ROLLBACK; {_BEGIN}")

    def close(self) -> None:
        if self.is_held:
            self._has_left.set()
            if self.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
                with suppress(psycopg.Error):
                    self._send(_LEAVE)
        with self.lock:
            super().close()

    def _send(self, statements: str) -> None:
        psycopg.Cursor(self).execute(statements.encode())

    def _ping(self) -> None:
        """Keep the transaction busy. A pooler may end one that is idle, as this is while a model answers."""
        while not self._has_left.wait(_PING_SECONDS):
            with self.lock, suppress(psycopg.Error):
                if self.info.transaction_status == TransactionStatus.INTRANS and not self.pgconn.pipeline_status:
                    self.pgconn.exec_(b"")


class _CommittingCursor(psycopg.Cursor[Any]):
    def execute(self, *arguments: Any, **options: Any) -> Self:
        with self._committed():
            return super().execute(*arguments, **options)

    def executemany(self, *arguments: Any, **options: Any) -> None:
        with self._committed():
            super().executemany(*arguments, **options)

    @contextmanager
    def _committed(self) -> Iterator[None]:
        connection = cast(PoolableConnection, self.connection)
        try:
            yield
        except psycopg.Error:
            if not connection.is_in_transaction:
                connection.rollback()
            raise
        if not connection.is_in_transaction:
            connection.commit()
