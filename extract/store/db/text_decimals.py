"""Turning the columns in which releases 1.0 and 2.0 held decimals as text into numbers.

A column's type tells how far that has come: while it is text it has every digit, and the work starts over. So a kill
loses nothing, even on MySQL, which commits a change to a table by itself.
"""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from extract.config.database_url import cause_of
from extract.errors import RunStopped, StopReason
from extract.schema.layout import Kind
from extract.store.db.database import Database
from extract.store.db.decimals import DECIMAL, keep_digits
from extract.store.db.tables import decimals, owned
from extract.text import excerpt

log = logging.getLogger("extract")

_PAGE = 500
_NUMBER = re.compile(r" *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})? *")


def convert_text_decimals(db: Database, table_name: str, *, is_dry_run: bool) -> None:
    """Convert those of one pipeline's tables. Call it outside a transaction, with the pipeline's lock."""
    if db.dialect.has_exact_decimals:
        return
    for entry in db.execute(owned.select().where(owned.c.table_name == table_name)).all():
        wanted = {name for name, kind in json.loads(entry.kinds).items() if kind == Kind.DECIMAL}
        if not (wanted and db.has_table(entry.name)):
            continue
        types = db.column_types(entry.name)
        if not (columns := [name for name in types if name in wanted and isinstance(types[name], sa.String)]):
            continue
        table = sa.table(entry.name, *map(sa.column, types))
        try:
            _convert(db, table_name, table, columns)
        except sa.exc.DBAPIError as error:
            advice = "Check that the user may alter the table and that the disk has room for a copy of it"
            if db.dialect.refuses_a_value(error):
                advice = "Mend those rows, or drop that index or check (as numbers, 9.5 and 9.50 are the same)"
            raise RunStopped(
                StopReason.DATABASE,
                f"The decimals of `{entry.name}` have to become numbers, and the database refused: {cause_of(error)}.\n"
                f"{advice}, and run again.",
            ) from None
        done = "would become" if is_dry_run else "are now"
        log.info("The decimals in `%s` %s numbers, which SQL compares by value.", entry.name, done)


def _convert(db: Database, table_name: str, table: sa.TableClause, columns: Sequence[str]) -> None:
    with db.dialect.replacing_a_table(db.connection), db.changing_tables():
        with db.step():
            db.execute(decimals.delete().where(decimals.c.name == table.name, decimals.c.column_name.in_(columns)))
            for page in _pages(db, table, columns):
                cells = (
                    (id, position, column, _decimal(table.name, column, id, text))
                    for id, position, *texts in page
                    for column, text in zip(columns, texts, strict=True)
                    if text is not None
                )
                keep_digits(db, table_name, table.name, cells)
        db.dialect.change_types(db.connection, table.name, columns, DECIMAL.compile(db.connection.dialect))


def _pages(db: Database, table: sa.TableClause, columns: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Each row's id, position and texts, for so many records at a time."""
    id, position = table.c._id, table.c.get("_position", sa.literal_column("0"))
    first_ids = next_ids = sa.select(id).distinct().order_by(id).limit(_PAGE)
    while ids := db.execute(next_ids).scalars().all():
        yield db.execute(sa.select(id, position, *(table.c[name] for name in columns)).where(id.in_(ids))).all()
        next_ids = first_ids.where(id > ids[-1])


def _decimal(table: str, column: str, id: str, text: object) -> Decimal:
    if not (isinstance(text, str) and _NUMBER.fullmatch(text)):
        # MySQL would make 0 of it, and SQLite would sort it above every number.
        raise RunStopped(
            StopReason.DATABASE,
            f"The decimals of `{table}` have to become numbers, and `{column}` holds {excerpt(repr(text), 60)} "
            f"for the id {excerpt(id, 100)}. Set it to a number or to NULL with SQL, and run again.",
        )
    return Decimal(text)
