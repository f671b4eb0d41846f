"""The statements by which a rename moves a table or a column. Each can be given again after a kill."""

from typing import NamedTuple

import sqlalchemy as sa

from extract.config.database_url import cause_of
from extract.errors import RunStopped, SchemaError, StopReason
from extract.store.db import Store, Unfinished, half_changed


class Move(NamedTuple):
    table: str
    # None to move the table itself.
    column: str | None
    # None to drop it.
    new_name: str | None


def make_moves(store: Store, unfinished: Unfinished) -> None:
    if unfinished.moves and store.is_dry_run:
        raise half_changed(store)
    db = store.db
    while unfinished.moves:
        move = Move(**unfinished.moves.pop(0))
        # A kill may have come between the statement and the note that it was made.
        if db.has_table(move.table) and move.column in {None, *db.column_names(move.table)}:
            (_rename if move.new_name else _drop)(store, move)
        unfinished.save(store)


def _rename(store: Store, move: Move) -> None:
    db = store.db
    column = f"COLUMN {db.quoted(move.column)} " if move.column else ""
    try:
        db.connection.exec_driver_sql(
            f"ALTER TABLE {db.quoted(move.table)} RENAME {column}TO {db.quoted(move.new_name or '')}"
        )
    except sa.exc.DBAPIError as error:
        if db.dialect.rolls_back_table_changes:
            raise
        raise RunStopped(
            StopReason.DATABASE,
            f"A rename in `{store.table}` is half done, since the database refused a step: {cause_of(error)}.\n"
            "Mend that; it takes the ALTER, CREATE, INSERT and DROP privileges. The next run then finishes the rename.",
        ) from None


def _drop(store: Store, move: Move) -> None:
    table = store.db.quoted(move.table)
    statement = (
        f"ALTER TABLE {table} DROP COLUMN {store.db.quoted(move.column)}" if move.column else f"DROP TABLE {table}"
    )
    try:
        store.db.connection.exec_driver_sql(statement)
    except sa.exc.DBAPIError as error:
        added = f"column `{move.column}` of `{move.table}`" if move.column else f"table `{move.table}`"
        raise SchemaError(
            f"The {added}, which a run has added, has to give way to the old one: {cause_of(error)}.\n"
            "Drop any view or index of yours that uses it, give this command again, and then create that anew."
        ) from None
