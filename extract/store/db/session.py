"""Opening one pipeline's part of a database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeVar

import sqlalchemy as sa

from extract.config import secrets
from extract.config.pipeline import OTHER, WITHOUT_A_TABLE, MatchSettings, Pipeline
from extract.errors import ConfigError
from extract.files import Readers
from extract.store.db import tables
from extract.store.db.conditions import ITS_INPUT
from extract.store.db.database import Database, database_trouble
from extract.store.db.dialects import dialect_of
from extract.store.db.dialects.base import SqlDialect
from extract.store.db.dialects.sqlite import SqliteInMemory
from extract.store.db.owner import check_inbox, check_owner

Item = TypeVar("Item")
PAGE = 500
_PAGE_CHARACTERS = 4_000_000

# read: no lock. write: the table's lock. create: that, and a first run is fine.
Access = Literal["read", "write", "create"]


@dataclass(frozen=True)
class Store:
    """One pipeline's part of a database. A method that takes a `shared` table works on this pipeline's rows of it."""

    db: Database
    table: str
    is_dry_run: bool = False
    keeps_evidence: bool = False
    on_missing: str = "keep"
    # A SQLite database's file, also where `db` is a private copy of it.
    file: Path | None = None
    # Whether it is in this process's memory alone, where nobody can read its result tables or its audit trail.
    is_in_memory: bool = False
    # Whether the pipeline has `many`.
    has_items: bool = False
    # The store that has the pipeline's runs, if this is another: a kind's, or that of the questions about matches.
    root_table: str | None = None
    # Whether its inputs are documents, which are cut out of the root's records.
    is_a_kind: bool = False
    # The master table of each matched field.
    match: Mapping[str, MatchSettings] = field(default_factory=dict, compare=False, repr=False)

    @property
    def has_a_table(self) -> bool:
        """False where no rows are made: of an inbox's records, of `other` and of the questions about matches."""
        return not self.table.endswith(WITHOUT_A_TABLE)

    @property
    def name(self) -> str:
        """What messages call it: its table, `other`, or for an inbox its pipeline."""
        return self.table if self.has_a_table else OTHER if self.is_a_kind else self.table.rpartition(" [")[0]

    @property
    def root(self) -> "Store":
        """The store that has the pipeline's runs and notices, and under `[kinds]` its records."""
        if self.root_table is None:
            return self
        return Store(self.db, self.root_table, self.is_dry_run, on_missing=self.on_missing, file=self.file)

    def of(self, pipeline: Pipeline, *, as_stored: bool = False) -> "Store":
        """Return the store of a pipeline, or of one of its kinds, on this connection.

        A read goes by what is stored, even if the pipeline has been edited since.
        """
        root = pipeline.root.table if pipeline.is_a_kind else None
        keeps_evidence = pipeline.evidence and not pipeline.kinds
        store = Store(self.db, pipeline.table, self.is_dry_run, keeps_evidence, pipeline.source.on_missing, self.file)
        has_items = bool(store.noted("has_items")) if as_stored else pipeline.many
        return replace(store, has_items=has_items, root_table=root, is_a_kind=pipeline.is_a_kind, match=pipeline.match)

    def kinds(self) -> list["Store"]:
        """Return the stores of all the kinds that its records were ever divided into, and that of `other`."""
        lines = tables.pipelines.c
        found = self.db.execute(sa.select(lines.table_name, lines.has_items).where(lines.inbox == self.table))
        return [
            replace(self, table=table, has_items=bool(has_items), root_table=self.table, is_a_kind=True)
            for table, has_items in sorted(map(tuple, found))
        ]

    def holder_of(self, input_id: str) -> tuple["Store", str]:
        """Return the store and the id under which an input's files and words are kept."""
        return (self.root, input_id.rpartition("#")[0]) if self.is_a_kind else (self, input_id)

    @property
    def needs_adoption(self) -> bool:
        """Whether an earlier release has written the table, and `store/adoption/` has work left on it."""
        return self.noted("upgrade") is not None

    def ours(self, shared: sa.FromClause) -> sa.ColumnElement[bool]:
        """Return the condition that picks this pipeline's rows of one of the product's tables."""
        return shared.c.table_name == self.table

    def count(self, shared: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        return self.db.execute(sa.select(sa.func.count()).where(self.ours(shared), *conditions)).scalar_one()

    def values(self, column: sa.ColumnElement[Any], *conditions: sa.ColumnElement[bool]) -> Sequence[Any]:
        return self.db.execute(sa.select(column).where(self.ours(column.table), *conditions)).scalars().all()

    def records_where(self, *conditions: sa.ColumnElement[bool]) -> sa.Select[Any]:
        """Return a query for the ids of the source's records that have an entry here which meets the conditions."""
        ledger, inputs = tables.ledger, tables.inputs
        query = sa.select(inputs.c.cut_from).where(ITS_INPUT) if self.is_a_kind else sa.select(ledger.c.record_id)
        return query.where(self.ours(ledger), *conditions).correlate(None)

    def add(self, shared: sa.Table, lines: Sequence[Mapping[str, Any]]) -> None:
        if lines:
            self.db.execute(shared.insert(), [{"table_name": self.table, **line} for line in lines])

    def update(self, shared: sa.Table, /, *conditions: sa.ColumnElement[bool], **values: object) -> None:
        self.db.execute(shared.update().where(self.ours(shared), *conditions).values(values))

    def delete(self, shared: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
        self.db.execute(shared.delete().where(self.ours(shared), *conditions))

    def noted(self, column: str) -> Any:
        """Return one value of the pipeline's own row in `extract_pipelines`, or None before its first run."""
        return self.db.execute(sa.select(tables.pipelines.c[column]).where(self.ours(tables.pipelines))).scalar()

    def note(self, **values: object) -> None:
        """Set values of that row."""
        self.update(tables.pipelines, **values)

    def pages(self, query: Any, key: sa.ColumnElement[Any], size: int = PAGE) -> Iterator[list[Any]]:
        """Yield a query's rows in order of `key`, with no cursor left open, so the caller may write between pages."""
        query = query.add_columns(key.label("page_key")).order_by(key).limit(size)
        page = self.db.execute(query).all()
        while page:
            yield list(page)
            page = self.db.execute(query.where(key > page[-1].page_key)).all() if len(page) == size else []


@contextmanager
def open_store(
    pipeline: Pipeline, access: Access, *, dry_run: bool = False, readers: Readers = Readers.OWNER
) -> Iterator[Store]:
    """Open a pipeline's store, and migrate it if need be. A database that has to be created is for `readers`.

    A dry run writes to a private copy, so it takes no lock. A read migrates such a copy, and not the database.
    """
    dialect = dialect_of(pipeline.database)
    # One who writes any of a pipeline's tables holds them all, since a document may move from one to another.
    written = {own.table: own for own in (pipeline.root, *pipeline.root.tables)} if access != "read" else {}
    with ExitStack() as stack:
        stack.enter_context(database_trouble(pipeline.database))
        if access != "create" and not dialect.exists:
            raise _never_run(pipeline)
        if not (dialect.exists or dry_run):
            dialect.create(readers)
        db = _connect(dialect, stack) if dialect.exists or not dry_run else None
        if db and access != "read" and not dry_run:
            dialect.keep_session(db.connection)
        has_tables = db is not None and db.has_table("extract_version")
        if access != "create" and not has_tables:
            raise _never_run(pipeline)
        if db is None or dry_run or (access == "read" and not db.is_current):
            original, db = db, _connect(stack.enter_context(dialect.for_private_copy()), stack)
            db.dialect.keep_session(db.connection)
            if original:
                dialect.copy_privately(original.connection, db.connection, pipeline.store_names)
        elif access != "read":
            _lock(db, written, stack)
        db.migrate()
        for own in written.values():
            check_owner(db, own)
        for own in pipeline.root.tables:
            check_inbox(db, own)
        store = Store(db, pipeline.table, dry_run, file=dialect.file).of(pipeline, as_stored=access == "read")
        if access != "create" and not store.count(tables.pipelines):
            raise _never_run(pipeline)
        if access != "read" and store.needs_adoption:
            from extract.store.adoption import convert_text_decimals

            convert_text_decimals(store)
        yield store


def store_in_memory(table: str, *, has_items: bool = False) -> Store:
    """Return an empty store that is in no file. Close its `db` to free it."""
    db = Database(SqliteInMemory())
    db.prepare()
    db.migrate()
    return Store(db, table, is_in_memory=True, has_items=has_items)


def _lock(db: Database, names: Iterable[str], stack: ExitStack) -> None:
    for name in names:
        stack.enter_context(db.dialect.table_lock(db.connection, name))
    for statement in db.dialect.write_settings:
        db.connection.exec_driver_sql(statement)


def _connect(dialect: SqlDialect, stack: ExitStack) -> Database:
    db = stack.enter_context(closing(Database(dialect)))
    db.prepare()
    return db


class NeverRun(ConfigError):
    """The database holds nothing of this pipeline."""


def _never_run(pipeline: Pipeline) -> NeverRun:
    return NeverRun(
        f"{secrets.masked(pipeline.database)} holds nothing for `{pipeline.name}` yet. "
        "Start with `extract run`, or give the --database that the run used."
    )


def chunks(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def chunks_of_text(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Yield chunks that are shorter when their texts are long, so that memory stays flat."""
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
