"""SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from extract.errors import RunStopped, StopReason
from extract.store.dialects.base import SqlDialect, on_conflict_update, table_is_held
from extract.text import digest

_BUSY_SECONDS = 60


class Sqlite(SqlDialect):
    """With no file in its URL, the database is in memory."""

    title = "SQLite"
    # WAL lets others read during a run. secure_delete makes `forget` overwrite what it erases.
    settings = (
        "PRAGMA journal_mode = WAL",
        "PRAGMA synchronous = NORMAL",
        "PRAGMA secure_delete = ON",
        "PRAGMA cache_size = -16000",
    )

    @property
    def exists(self) -> bool:
        return Path(self.url.database or "").exists()

    def connect_arguments(self) -> dict[str, Any]:
        return {"timeout": _BUSY_SECONDS, "check_same_thread": False}

    @contextmanager
    def transaction_mode(self, connection: sa.Connection) -> Iterator[sa.Transaction]:
        transaction = connection.begin()
        # Python's driver would begin only at the first write, which fails at once if another writer came between.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield transaction

    def upsert(self, table: sa.Table) -> sa.Insert:
        return on_conflict_update(sqlite.insert(table))

    def json_items(self, array: sa.ColumnElement[str]) -> sa.FunctionElement[Any]:
        return sa.func.json_each(array)

    @contextmanager
    def table_lock(self, connection: sa.Connection, table: str) -> Iterator[None]:
        # Resolved, so that two paths to one file share a lock. SQLite ignores case in table names.
        file = Path(self.url.database or "").resolve()
        lock = filelock.FileLock(f"{file}.{digest(table.lower())[:8]}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise table_is_held(table) from None
        except OSError as error:
            message = f"Cannot write beside the database {file}: {error.strerror}. Fix that folder."
            raise RunStopped(StopReason.DATABASE, message) from None
        try:
            yield
        finally:
            lock.release()

    def flush_erased(self, connection: sa.Connection) -> None:
        # The write-ahead log still holds the old pages.
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
