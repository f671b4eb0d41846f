"""The statements by which a rename moves a table or a column. Each can be given again after a kill."""

from typing import NamedTuple

import sqlalchemy as sa

from extract.database_url import cause_of
from extract.errors import SchemaError
from extract.store.session import Store
from extract.store.unfinished import Unfinished, half_changed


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
    quoted = store.db.quoted
    column = f"COLUMN {quoted(move.column)} " if move.column else ""
    store.db.connection.exec_driver_sql(
        f"ALTER TABLE {quoted(move.table)} RENAME {column}TO {quoted(move.new_name or '')}"
    )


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
