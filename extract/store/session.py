"""Opening one pipeline's part of a database."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeVar

import sqlalchemy as sa

from extract import secrets
from extract.errors import ConfigError
from extract.pipeline import Pipeline
from extract.store import tables
from extract.store.database import Database, database_trouble
from extract.store.dialects import dialect_of
from extract.store.dialects.sqlite import Sqlite

Item = TypeVar("Item")
PAGE = 500
_PAGE_CHARACTERS = 4_000_000

# read: no lock. write: the table's lock. create: that, and a first run is fine. dry_run: that, rolled back.
Access = Literal["read", "write", "create", "dry_run"]


@dataclass(frozen=True)
class Store:
    db: Database
    table: str

    def ours(self, shared: sa.FromClause) -> sa.ColumnElement[bool]:
        """The condition that picks this pipeline's rows of one of the product's tables."""
        return shared.c.table_name == self.table

    def count(self, shared: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        return self.db.execute(sa.select(sa.func.count()).where(self.ours(shared), *conditions)).scalar_one()

    def pages(self, query: Any, key: sa.ColumnElement[Any], size: int = PAGE) -> Iterator[list[Any]]:
        """A query's rows in order of `key`, with no cursor left open, so the caller may write between pages."""
        query = query.add_columns(key.label("page_key")).order_by(key).limit(size)
        page = self.db.execute(query).all()
        while page:
            yield list(page)
            page = self.db.execute(query.where(key > page[-1].page_key)).all() if len(page) == size else []


@contextmanager
def open_store(pipeline: Pipeline, access: Access) -> Iterator[Store]:
    dialect = dialect_of(pipeline.database)
    with ExitStack() as stack:
        stack.enter_context(database_trouble(pipeline.database))
        is_absent = access != "create" and not dialect.exists
        if is_absent and access != "dry_run":
            raise _never_run(pipeline)
        db = Database(Sqlite(sa.URL.create("sqlite")) if is_absent else dialect)
        stack.callback(db.close)
        if access != "read" and not is_absent:
            stack.enter_context(dialect.table_lock(db.connection, pipeline.table))
        db.prepare()
        if access == "dry_run":
            stack.enter_context(db.transaction(keep=False))
        store = Store(db, pipeline.table)
        must_exist = access in ("read", "write")
        if must_exist and not db.has_table("extract_version"):
            raise _never_run(pipeline)
        db.migrate()
        if must_exist and not store.count(tables.pipelines):
            raise _never_run(pipeline)
        yield store


class NeverRun(ConfigError):
    """The database holds nothing of this pipeline."""


def _never_run(pipeline: Pipeline) -> NeverRun:
    return NeverRun(
        f"{secrets.masked(pipeline.database)} holds nothing for `{pipeline.table}` yet. "
        "Start with `extract run`, or give the --database that the run used."
    )


def chunks(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def chunks_of_text(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Pages that are shorter when their texts are long, so that memory stays flat."""
    chunk: list[Item] = []
    characters = 0
    for item in items:
        chunk.append(item)
        characters += length(item)
        if len(chunk) == PAGE or characters >= _PAGE_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
