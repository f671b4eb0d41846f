"""All that the store needs to know about one kind of database."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.errors import LockedError
from extract.files import Readers


class SqlDialect(ABC):
    title: str
    # Statements that set up a new connection.
    settings: Sequence[str] = ()
    # Statements that only a connection that writes may run.
    write_settings: Sequence[str] = ()
    reserved_columns: Collection[str] = ()
    # The collation that orders text by its bytes, where that is not the default.
    byte_order: str | None = None
    streams_only_in_a_transaction = False
    # Whether CREATE and ALTER are part of a transaction.
    rolls_back_table_changes = True
    # Whether `upsert` also replaces a row that clashes in a unique index other than the primary key.
    upserts_on_any_unique_key = False
    # Whether a column of numbers can hold any decimal as it was written.
    has_exact_decimals = False
    # In characters, where the database allows fewer than the product does.
    longest_id = longest_evidence_field = sys.maxsize
    # What to tell a person where deleted rows cannot be overwritten at once.
    erasure_note: str | None = None

    def __init__(self, url: sa.URL) -> None:
        self.url = url

    @property
    def exists(self) -> bool:
        """Whether the database is there. Where it is not, connecting would create it."""
        return True

    @property
    def file(self) -> Path | None:
        """The file that holds the database, unless a server does."""
        return None

    def create(self, readers: Readers) -> None:  # noqa: B027
        """Make a database that does not exist, so that only these can read it."""

    def engine_options(self) -> dict[str, Any]:
        """Return the keywords for `engine_for` that are particular to this kind of database."""
        return {}

    def prepare(self, connection: sa.Connection) -> None:
        for statement in self.settings:
            connection.exec_driver_sql(statement)

    def keep_session(self, connection: sa.Connection) -> None:  # noqa: B027
        """See to it that a lock or a temporary table lasts just as long as the connection does."""

    def longest_text(self, connection: sa.Connection) -> int:
        """Return the most bytes that one text may have."""
        return sys.maxsize

    def can_be_a_name(self, name: str) -> bool:
        return True

    def column_definition(self, connection: sa.Connection, column: sa.Column[Any]) -> str:
        return str(sa.schema.CreateColumn(column).compile(connection))

    def create_table(self, connection: sa.Connection, table: sa.Table) -> None:
        table.create(connection)

    def as_plain_value(self, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        """Select a column of any type as a number, a text or bytes, of which it would make the same value again."""
        return column

    def enforcing_foreign_keys(self, connection: sa.Connection) -> AbstractContextManager[None]:
        """Make the database heed a user's foreign keys, around a transaction that deletes rows."""
        return nullcontext()

    def refuses_a_value(self, error: sa.exc.DBAPIError) -> bool:
        """Tell whether one row is to blame, as for a constraint or a trigger, and not the database."""
        return isinstance(error, sa.exc.IntegrityError | sa.exc.DataError)

    @abstractmethod
    def transaction_mode(self, connection: sa.Connection) -> AbstractContextManager[sa.Transaction]:
        """Begin a transaction on a connection that otherwise commits each statement."""

    @abstractmethod
    def upsert(self, table: sa.Table) -> sa.Insert:
        """Return an insert that, on a known key, replaces only the columns that `table` lists."""

    @abstractmethod
    def table_lock(self, connection: sa.Connection, table: str) -> AbstractContextManager[None]:
        """Take a table's lock, which dies with its process, or raise `table_is_held`."""

    def for_private_copy(self) -> AbstractContextManager["SqlDialect"]:
        """Give the database to connect to for a private copy, which ends with its connection."""
        return nullcontext(self)

    @abstractmethod
    def copy_privately(self, source: sa.Connection, copy: sa.Connection, stores: Sequence[str]) -> None:
        """Give `copy` all that is stored under these names, so that nothing it writes reaches or holds up `source`."""

    def could_wait(self, connection: sa.Connection) -> bool:
        """Tell whether a transaction that begins now might have to wait, for a network or for another writer."""
        return True

    def migration_lock(self, connection: sa.Connection) -> AbstractContextManager[None]:
        """Keep others from migrating, where the transaction alone does not."""
        return nullcontext()

    def keeping_rights(self, connection: sa.Connection) -> AbstractContextManager[None]:
        """Open the tables that a migration adds to those who use the others, where rights are given table by table."""
        return nullcontext()

    def compact(self, connection: sa.Connection) -> None:  # noqa: B027
        """Write the database anew, where it can be told to, so that no free space has a copy of a deleted row."""

    def give_back_room(self, connection: sa.Connection) -> None:  # noqa: B027
        """Make the database smaller if much of it is free, where that holds no other program up for long."""

    def flush_erased(self, connection: sa.Connection) -> bool:
        """Remove the copies of deleted rows, where the database can be told to. False if another program bars it."""
        return True


def on_conflict_update(insert: Any) -> sa.Insert:
    """Make an upsert for the databases that have ON CONFLICT."""
    changes = {column: insert.excluded[column.key] for column in insert.table.c if not column.primary_key}
    statement: sa.Insert = insert.on_conflict_do_update(index_elements=list(insert.table.primary_key), set_=changes)
    return statement


def table_is_held(table: str) -> LockedError:
    return LockedError(f"Another run holds the table `{table}`. Wait for it to end, or stop it, and try again.")
