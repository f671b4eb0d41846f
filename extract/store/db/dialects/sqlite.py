"""SQLite."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import filelock
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from extract.errors import RunStopped, StopReason
from extract.files import Readers, create_for
from extract.store.db.dialects.base import SqlDialect, on_conflict_update, table_is_held
from extract.text import digest

_BUSY_SECONDS = 60
_FLUSH_SECONDS = 3
_FREE_BYTES_KEPT = 1_000_000
_OF_THE_DISK = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# An empty name is a private file that SQLite has already unlinked, so a kill leaves nothing behind.
_TEMPORARY = sa.URL.create("sqlite", database="file:", query={"uri": "true"})


@contextmanager
def temporary_database(what: str, *, in_memory: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a database for sorting and comparing, which spills to a file unless `in_memory`. An error names `what`."""
    name = ":memory:" if in_memory else ""
    with _temporary_file_trouble(what, sqlite3.Error), closing(sqlite3.connect(name, check_same_thread=False)) as db:
        yield db


@contextmanager
def _temporary_file_trouble(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Explain a full disk in any work on a temporary database. Even a read can make SQLite write its cache out."""
    try:
        yield
    except errors as error:
        cause = getattr(error, "orig", error)
        # The low byte of an extended code is its kind.
        if getattr(cause, "sqlite_errorcode", 0) & 0xFF not in _OF_THE_DISK:
            raise
        message = f"Cannot keep {what} in a temporary file: {cause}. Point TMPDIR at a disk with room for it."
        raise RunStopped(StopReason.DATABASE, message) from None


class Sqlite(SqlDialect):
    title = "SQLite"
    settings = ("PRAGMA cache_size = -16000",)
    # WAL lets others read during a run. secure_delete makes `forget` overwrite what it erases.
    # A savepoint's journal is small, and in a full temporary folder it would end the run.
    write_settings = (
        "PRAGMA journal_mode = WAL",
        "PRAGMA synchronous = NORMAL",
        "PRAGMA secure_delete = ON",
        "PRAGMA temp_store = MEMORY",
    )

    @property
    def exists(self) -> bool:
        return self.file.exists()

    @property
    def file(self) -> Path:
        """The file with its links resolved, so that two paths to it share a lock."""
        name = self.url.database or ""
        is_uri = name.startswith("file:") and "uri" in self.url.query
        return Path(unquote(urlsplit(name).path) if is_uri else name).resolve()

    def create(self, readers: Readers) -> None:
        """Make an empty file. SQLite takes it for a new database, and gives its write-ahead log the same mode."""
        # Another run may have come first. If the folder is at fault, connecting says so.
        with suppress(OSError):
            create_for(readers, self.file, 0o644)

    def engine_options(self) -> dict[str, Any]:
        return {"connect_args": {"timeout": _BUSY_SECONDS, "check_same_thread": False}}

    @contextmanager
    def transaction_mode(self, connection: sa.Connection) -> Iterator[sa.Transaction]:
        transaction = connection.begin()
        # Python's driver would begin only at the first write, which fails at once if another writer came between.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        try:
            yield transaction
        finally:
            # A commit that a deferred foreign key refuses leaves the transaction open.
            if not connection.invalidated and (driver := connection.connection.driver_connection):
                driver.rollback()

    @contextmanager
    def enforcing_foreign_keys(self, connection: sa.Connection) -> Iterator[None]:
        """Turn them on only here, since replacing a row's items or a table would delete what refers to them."""
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")
        try:
            yield
        finally:
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")

    def upsert(self, table: sa.Table) -> sa.Insert:
        return on_conflict_update(sqlite.insert(table))

    @contextmanager
    def table_lock(self, connection: sa.Connection, table: str) -> Iterator[None]:
        file = self.file
        try:
            # SQLite ignores case in table names.
            name = f"{file}.{digest(table.lower())[:8]}.lock"
            lock = filelock.FileLock(name, mode=file.stat().st_mode & 0o666, thread_local=False)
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

    @contextmanager
    def for_private_copy(self) -> Iterator[SqlDialect]:
        with _temporary_file_trouble("a copy of the database", sqlite3.Error, sa.exc.OperationalError):
            yield Sqlite(_TEMPORARY)

    def copy_privately(self, source: sa.Connection, copy: sa.Connection, stores: Sequence[str]) -> None:
        """Copy the whole file, and so the user's triggers too, with the tables that they touch."""
        original, target = (cast(sqlite3.Connection, end.connection.driver_connection) for end in (source, copy))
        original.backup(target)

    def could_wait(self, connection: sa.Connection) -> bool:
        if connection.invalidated:
            return True
        driver = cast(sqlite3.Connection, connection.connection.driver_connection)
        try:
            driver.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.Error:
            return True
        finally:
            driver.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return False

    def compact(self, connection: sa.Connection) -> None:
        """Vacuum, since secure_delete misses the copies that a page split leaves, and what other programs deleted."""
        # ANALYZE keeps sample keys there.
        if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat4'").first():
            connection.exec_driver_sql("DELETE FROM sqlite_stat4")
        self._vacuum(connection)

    def give_back_room(self, connection: sa.Connection) -> None:
        """Vacuum once over half of the file is free, which costs less than it did to fill that half."""
        free, pages, page_size = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
            for name in ("freelist_count", "page_count", "page_size")
        )
        if 2 * free > pages and free * page_size > _FREE_BYTES_KEPT:
            self._vacuum(connection)

    def _vacuum(self, connection: sa.Connection) -> None:
        # Otherwise the whole copy would be held in memory.
        with with_pragmas(connection, {"temp_store": "FILE"}):
            connection.exec_driver_sql("VACUUM")

    def flush_erased(self, connection: sa.Connection) -> bool:
        """Empty the write-ahead log. It and the file keep the old pages for as long as anyone may be reading them."""
        # Many short tries, since no other pipeline can write while one waits.
        connection.exec_driver_sql("PRAGMA busy_timeout = 100")
        deadline = time.monotonic() + _FLUSH_SECONDS
        while (busy := connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()) and (
            time.monotonic() < deadline
        ):
            time.sleep(0.05)
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return not busy


@contextmanager
def with_pragmas(connection: sa.Connection, settings: Mapping[str, str]) -> Iterator[None]:
    """Set these pragmas for a while. After an error they stay, since that ends the command's writing."""
    before = {name: connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in settings}
    for name, value in settings.items():
        connection.exec_driver_sql(f"PRAGMA {name} = {value}")
    yield
    for name, former in before.items():
        connection.exec_driver_sql(f"PRAGMA {name} = {former}")


class SqliteInMemory(Sqlite):
    """A database that only its one connection can reach, and that ends with it."""

    settings = ("PRAGMA temp_store = MEMORY",)

    def __init__(self) -> None:
        super().__init__(sa.URL.create("sqlite"))

    def could_wait(self, connection: sa.Connection) -> bool:
        return False

    def give_back_room(self, connection: sa.Connection) -> None:
        """Do nothing, since all of it is freed at the end."""
