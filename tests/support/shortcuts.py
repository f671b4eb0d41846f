"""Work that each command would repeat, done once for all the tests."""

import sys
from contextlib import closing, contextmanager
from functools import cache
from importlib.util import find_spec

import sqlalchemy as sa
from sqlalchemy.util import LRUCache

from extract.sources.reading import formats
from extract.store.db import database
from extract.store.db.dialects.sqlite import Sqlite, SqliteInMemory
from tests.support.spare_workers import reuse_workers

_BulkStatement, _create = database._BulkStatement, database.Database._create


class _StatementCache:
    """A `compiled_cache` for SQLAlchemy, whose keys would otherwise hold for one engine only."""

    def __init__(self):
        self._compiled = LRUCache(1000)

    def get(self, key):
        return self._compiled.get(self._for_any_engine(*key))

    def __setitem__(self, key, compiled):
        self._compiled[self._for_any_engine(*key)] = compiled

    @staticmethod
    def _for_any_engine(dialect, *statement):
        return type(dialect), dialect.server_version_info, dialect._json_serializer, *statement


_statements = _StatementCache()
_installed = cache(find_spec)


@contextmanager
def shortcuts(monkeypatch):
    """Runs start at full speed, reuse compiled SQL and reading processes, and do not wait for SQLite's disk."""
    _new_sqlite_database()
    monkeypatch.setenv("EXTRACT_START_RATE", "1000")
    monkeypatch.setattr(formats, "find_spec", lambda name: sys.modules.get(name, _installed(name)))
    reuse_workers(monkeypatch)
    monkeypatch.setattr(database, "_BulkStatement", _shared_bulk_statement)
    monkeypatch.setattr(database.Database, "_create", _create_from_a_dump)
    monkeypatch.setattr(Sqlite, "settings", (*Sqlite.settings, "PRAGMA synchronous = OFF"))
    monkeypatch.setattr(Sqlite, "write_settings", [each for each in Sqlite.write_settings if "synchronous" not in each])
    sa.event.listen(sa.Engine, "engine_connect", _share_statements)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "engine_connect", _share_statements)


def _share_statements(connection):
    connection.execution_options(compiled_cache=_statements)


def _shared_bulk_statement(statement, columns, dialect):
    shape = statement._generate_cache_key()
    key = dialect, shape.key if shape else statement, columns
    if not (bulk := _statements.get(key)):
        bulk = _statements[key] = _BulkStatement(statement, columns, dialect)
    return bulk


@cache
def _new_sqlite_database():
    """The SQL of what the product creates, without the dump's BEGIN and COMMIT."""
    with closing(database.Database(SqliteInMemory())) as db:
        db.migrate()
        return list(db.connection.connection.iterdump())[1:-1]


def _create_from_a_dump(db):
    if isinstance(db.dialect, Sqlite) and not sa.inspect(db.connection).get_table_names():
        for statement in _new_sqlite_database():
            db.connection.exec_driver_sql(statement)
    else:
        _create(db)
