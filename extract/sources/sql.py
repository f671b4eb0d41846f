"""A query's rows, streamed from a connection that cannot write."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.config import secrets
from extract.config.database import cause_of, engine_for, missing_driver, parse_url
from extract.errors import ConfigError, InputError

_ROWS_FETCHED = 200
_NO_IDLE_LIMIT = (
    "SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'"
)


@contextmanager
def queried(written_url: str, query: str) -> Iterator[tuple[list[str], Iterator[Sequence[Any]]]]:
    """Give the names of a query's columns, and its rows. The transaction is never committed."""
    engine = _engine(_url(written_url))
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("PRAGMA query_only = ON")
            elif engine.name == "postgresql":
                connection.execution_options(postgresql_readonly=True)
                # The rows are fetched only as fast as they are stored.
                connection.exec_driver_sql(_NO_IDLE_LIMIT)
            elif engine.name in ("mysql", "mariadb"):
                # A rollback would not undo a change to a table's shape.
                connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
                connection.exec_driver_sql("SET net_write_timeout = 3600")
            # With no parameters, the driver leaves colons and percent signs alone.
            options = {"no_parameters": True, "stream_results": True, "max_row_buffer": _ROWS_FETCHED}
            with connection.exec_driver_sql(query, execution_options=options) as result:
                if not result.returns_rows:
                    raise InputError("`source.query` gives no rows or columns. Write one SELECT statement.")
                yield list(result.keys()), iter(result)
    except sa.exc.SQLAlchemyError as error:
        raise InputError(
            f"Cannot read from {secrets.masked(written_url)}: {cause_of(error, written_url)}.\n"
            "Check `source.url`, and that `source.query` is one SELECT statement that writes nothing."
        ) from None


def file_of(written_url: str) -> Path | None:
    """Return the file of a SQLite source, where that is given by its path."""
    url = parse_url(written_url, "source.url")
    is_a_path = url.get_backend_name() == "sqlite" and os.path.isfile(url.database or "")
    return Path(url.database or "").resolve() if is_a_path else None


def _url(written: str) -> sa.URL:
    url = parse_url(written, "source.url")
    if url.get_backend_name() != "sqlite" or not url.database:
        return url
    # Opened read-only, a missing file is an error and is not created.
    is_uri = url.database.startswith("file:")
    if not is_uri and not os.path.isfile(url.database):
        raise InputError(f"There is no SQLite file at {secrets.masked(url.database)}. Correct `source.url`.")
    name = url.database if is_uri else Path(url.database).absolute().as_uri()
    return url.set(database=name, query={**url.query, "mode": "ro", "uri": "true"})


def _engine(url: sa.URL) -> sa.Engine:
    try:
        return engine_for(url, "source.url")
    except (ImportError, sa.exc.ArgumentError, ValueError) as error:
        raise missing_driver(url, "source") or ConfigError(
            f"`source.url` cannot be opened as {url.drivername}: {cause_of(error)}. "
            "Correct the URL, or install that database's SQLAlchemy driver."
        ) from None
