"""Turning the columns in which releases 1.0 and 2.0 held decimals as text into numbers.

A column's type tells how far that has come: while it is text it has every digit, and the work starts over. So a kill
loses nothing, even on MySQL, which commits a change to a table by itself.
"""

import json
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from extract.config.database import cause_of
from extract.errors import RunStopped, StopReason
from extract.schema.layout import Kind
from extract.store.db import DECIMAL, Database, Store, keep_digits, owned, tables, with_pragmas
from extract.text import excerpt

log = logging.getLogger("extract")

_PAGE = 500
_NUMBER = re.compile(r" *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})? *")
# Dropping a table would otherwise delete the rows that refer to it, and hold its journal in memory.
# An old row may fail a check once that compares numbers, and has to stay.
_WHILE_REPLACING = {"foreign_keys": "OFF", "temp_store": "FILE", "ignore_check_constraints": "ON"}
_COMMENT = r"--[^\n]*\n|/\*.*?\*/"
_QUOTED = r"""(?:"[^"]*")+|(?:'[^']*')+|(?:`[^`]*`)+|\[[^]]*]"""
# A column's name and type in CREATE TABLE. Comments and quoted text are matched too, so that they are passed over.
_TEXT_COLUMN = re.compile(
    rf"(?P<start>[(,](?:\s|{_COMMENT})*+(?P<name>{_QUOTED}|[^\s(),]+)\s+)\w*(?:TEXT|CHAR|CLOB)\b(?:\s*\(\s*\d+\s*\))?"
    rf"|{_COMMENT}|{_QUOTED}",
    re.IGNORECASE | re.DOTALL,
)


def convert_text_decimals(store: Store) -> None:
    """Convert the columns of a pipeline's tables. Call it outside a transaction, with the pipeline's lock."""
    if (db := store.db).dialect.has_exact_decimals:
        return
    for entry in db.execute(owned.select().where(store.ours(owned))).all():
        wanted = {name for name, kind in json.loads(entry.kinds).items() if kind == Kind.DECIMAL}
        if not (wanted and db.has_table(entry.name)):
            continue
        types = db.column_types(entry.name)
        if not (columns := [name for name in types if name in wanted and isinstance(types[name], sa.String)]):
            continue
        table = sa.table(entry.name, *map(sa.column, types))
        try:
            _convert(db, store.table, table, columns)
        except sa.exc.DBAPIError as error:
            advice = "Check that the user may alter the table and that the disk has room for a copy of it"
            if db.dialect.refuses_a_value(error):
                advice = "Mend those rows, or drop that index or check (as numbers, 9.5 and 9.50 are the same)"
            raise RunStopped(
                StopReason.DATABASE,
                f"The decimals of `{entry.name}` have to become numbers, and the database refused: {cause_of(error)}.\n"
                f"{advice}, and run again.",
            ) from None
        done = "would become" if store.is_dry_run else "are now"
        log.info("The decimals in `%s` %s numbers, which SQL compares by value.", entry.name, done)


def _convert(db: Database, table_name: str, table: sa.TableClause, columns: Sequence[str]) -> None:
    is_sqlite = db.connection.dialect.name == "sqlite"
    with with_pragmas(db.connection, _WHILE_REPLACING) if is_sqlite else nullcontext(), db.changing_tables():
        with db.step():
            kept = tables.decimals
            db.execute(kept.delete().where(kept.c.name == table.name, kept.c.column_name.in_(columns)))
            for page in _pages(db, table, columns):
                cells = (
                    (id, position, column, _decimal(table.name, column, id, text))
                    for id, position, *texts in page
                    for column, text in zip(columns, texts, strict=True)
                    if text is not None
                )
                keep_digits(db, table_name, table.name, cells)
        change_types = _replace_on_sqlite if is_sqlite else _alter_on_mysql
        change_types(db.connection, table.name, columns, DECIMAL.compile(db.connection.dialect))


def _pages(db: Database, table: sa.TableClause, columns: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Yield each row's id, position and texts, for so many records at a time."""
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


def _alter_on_mysql(connection: sa.Connection, table: str, columns: Collection[str], sql_type: str) -> None:
    """Change the types in one statement, which repeats the rest of each column's definition so as not to lose it."""
    run, quote = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote_identifier
    definition, changes = run(f"SHOW CREATE TABLE {quote(table)}").one()[1], []
    for column in columns:
        start = rf"^  `{re.escape(column)}` \w+(?:\(\d+\))?(?: CHARACTER SET \w+)?(?: COLLATE \w+)?"
        rest = re.findall(f"{start}(.*?),?$", definition, re.MULTILINE)[0]
        changes.append(f"MODIFY {quote(column)} {sql_type}{rest.replace('%', '%%')}")
    # Outside strict mode, a number that is too large becomes the largest, as it does in a new row.
    run("SET @mode = @@sql_mode, sql_mode = 'NO_ENGINE_SUBSTITUTION'")
    run(f"ALTER TABLE {quote(table)} {', '.join(changes)}")
    run("SET sql_mode = @mode")


def _replace_on_sqlite(connection: sa.Connection, table: str, columns: Collection[str], sql_type: str) -> None:
    """Make the table again from its own statements, with the same rowids, since SQLite cannot alter a type.

    Nothing is renamed, since SQLite would rewrite the views and foreign keys that name the table.
    """
    run, quote = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote_identifier
    definition, *indexes_and_triggers = run(
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql NOT NULL "
        "ORDER BY type <> 'table', rowid",
        (table,),
    ).scalars()
    # This list leaves out generated columns.
    names = list(run("SELECT name FROM pragma_table_info(?)", (table,)).scalars())
    rowid = [name for name in ("rowid", "_rowid_", "oid") if name not in map(str.lower, names)][:1]
    has_rowid = not re.search(r"\bWITHOUT\s+ROWID\b[^)]*$", definition, re.IGNORECASE)
    copied = ", ".join([*rowid * has_rowid, *map(quote, names)])
    run(f"CREATE TABLE extract_replacing AS SELECT {copied} FROM {quote(table)}")
    run(f"DROP TABLE {quote(table)}")
    run(with_types(definition, columns, sql_type))
    run(f"INSERT OR ABORT INTO {quote(table)} ({copied}) SELECT * FROM extract_replacing")
    run("DROP TABLE extract_replacing")
    for statement in indexes_and_triggers:
        run(statement)


def with_types(definition: str, columns: Collection[str], sql_type: str) -> str:
    """Return SQLite's CREATE TABLE statement with another type for these text columns."""

    def retyped(found: re.Match[str]) -> str:
        name = found["name"] or ""
        if name.startswith(('"', "'", "`", "[")):
            name = name[1:-1].replace(name[-1] * 2, name[-1])
        return found["start"] + sql_type if name in columns else found[0]

    return _TEXT_COLUMN.sub(retyped, definition)
