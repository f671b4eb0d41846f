"""A module for each kind of database that rows can go to."""

from extract.config.database import is_in_memory, parse_url
from extract.errors import ConfigError
from extract.store.db.dialects.base import SqlDialect
from extract.store.db.dialects.mysql import MySql
from extract.store.db.dialects.postgresql import PostgreSql
from extract.store.db.dialects.sqlite import Sqlite

_DIALECTS: dict[str, type[SqlDialect]] = {"sqlite": Sqlite, "postgresql": PostgreSql, "mysql": MySql}


def dialect_of(database: str) -> SqlDialect:
    """Return the dialect for the URL in a pipeline's `database` key."""
    url = parse_url(database, "database")
    if (kind := url.get_backend_name()) not in _DIALECTS:
        raise ConfigError(f"`database` is {kind}. Rows can go to SQLite, PostgreSQL, MySQL or MariaDB; name one.")
    if kind == "sqlite" and is_in_memory(url):
        raise ConfigError("`database` names no file, so paid answers would be lost. Give a path.")
    return _DIALECTS[kind](url)
