"""The address of a database and the connection to it, whether rows go to it or records come from it."""

import inspect
import os
import re
import socket
import sqlite3
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.config import secrets
from extract.config.mysql_options import split_options
from extract.errors import ConfigError, missing_extra
from extract.text import excerpt

POSTGRES_DRIVER = "postgresql+psycopg"
_MYSQL_DRIVER = "mysql+pymysql"
_EXTRAS = {POSTGRES_DRIVER: "postgres", _MYSQL_DRIVER: "mysql"}
_CONNECT_SECONDS = "10"
_EXAMPLE = "postgresql://user:${PASSWORD}@host/name"
_ESCAPE_THE_AT = "Write each @ but the one before the host as %40, or give the password as ${VAR}"
_SQLITE_ENDINGS = (".db", ".db3", ".sqlite", ".sqlite3")
_OTHER_ENDINGS = re.compile(
    r"\.(duckdb|ddb|mdb|accdb|mdf|fdb|dbf|odb|sql|[ct]sv|jsonl?|ndjson|parquet|arrow|feather|xls[xmb]?|ods"
    r"|txt|md|eml|html?|xml|pdf|py|toml|ya?ml|ini|env|gz|zip)$"
)
_CONNECTION_STRING = re.compile(
    r"(^|[\s;])(host|hostaddr|port|user|password|dbname|service|server|database|data source|driver|dsn|uid|pwd)\s*="
    r"|^[a-z][\w+.-]+:",
    re.IGNORECASE,
)
# A second @ after the password, or what may be the query before the first.
_AMBIGUOUS_LOGIN = re.compile(r"://[^/:]*:[^@]*(@|/[^@]*\?[^@]*=).*@")
# A firewall does not take the connection for idle, and a server that vanishes is noticed within a minute or so.
_POSTGRES_KEEP_ALIVE = {"keepalives_idle": "30", "keepalives_interval": "10", "tcp_user_timeout": "60000"}
# macOS has TCP_KEEPALIVE in place of TCP_KEEPIDLE.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_USER_TIMEOUT": 60_000}
# Hosted poolers' URLs have these for other languages' drivers.
_NOT_FOR_LIBPQ = ("pgbouncer", "connection_limit", "pool_timeout", "supa")
_NOT_FROM_A_URL = ("conv", "cursorclass", "auth_plugin_map", "defer_connect", "compress", "named_pipe")


def parse_url(written: str, key: str) -> sa.URL:
    """Parse the value of the pipeline key `key`, which is a URL or the path of a SQLite file."""
    location = secrets.expand(written, key)
    if "://" not in location:
        if (mistake := _mistake_in_a_path(location)) and not _is_in_use(location, key):
            # It is not quoted, since it may hold a password.
            raise ConfigError(
                f"`{key}` {mistake}. Give the path of a SQLite file, such as extract.db, or a URL like {_EXAMPLE}. "
                "If that is the SQLite file's name, put sqlite:/// in front of it."
            )
        return sa.URL.create("sqlite", database=location)
    secrets.remember_url(location)
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or "=" in (url.host or ""):
        raise ConfigError(f"`{key}` is not a URL. Write it like {_EXAMPLE}.")
    if "@" in (url.host or ""):
        raise ConfigError(f"`{key}` has an @ in its password. {_ESCAPE_THE_AT}.")
    if url.drivername in ("postgres", "postgresql", POSTGRES_DRIVER):
        return url.set(drivername=POSTGRES_DRIVER, query={"connect_timeout": _CONNECT_SECONDS, **url.query})
    # A source that SQLAlchemy's own default driver can read stays with it.
    if url.get_backend_name() in ("mysql", "mariadb") and (
        key == "database" or not ("+" in url.drivername or find_spec("MySQLdb"))
    ):
        return url.set(drivername=_MYSQL_DRIVER)
    return url


def missing_driver(url: sa.URL, role: str) -> ConfigError | None:
    """Return the error for a driver that one of our extras brings."""
    extra = _EXTRAS.get(url.drivername)
    return missing_extra(f"A {url.get_backend_name()}:// {role}", extra) if extra else None


def is_in_memory(url: sa.URL) -> bool:
    """Whether a SQLite URL names a database in memory, and no file of that name has our rows."""
    name = url.database or ""
    if os.path.basename(name) == ":memory:":
        return name == ":memory:" or not _is_in_use(name, "database")
    return not name or name.startswith("file::memory:") or not {"memory", "memdb"}.isdisjoint(url.query.values())


def _mistake_in_a_path(path: str) -> str | None:
    """Say what is wrong with a path, if anything. Folders that exist are not judged, since any name will do."""
    whole = Path(os.path.abspath(path))
    folder = next((parent for parent in whole.parents if os.path.isdir(parent)), whole)
    name = whole.relative_to(folder).as_posix()
    if ":memory:" in name.lower():
        return "names a database in memory, which ends with the command"
    if re.fullmatch(r"\$\w+|%\w+%|\{\{.*\}\}", name):
        return "names a variable, which is written ${NAME}"
    if _CONNECTION_STRING.search(name) or (re.search("[=:@]", name) and not name.lower().endswith(_SQLITE_ENDINGS)):
        return "looks like a connection string, not a URL or a path"
    if ending := _OTHER_ENDINGS.search(name.lower()):
        return f"names a {ending[0]} file, which is not SQLite"
    return None


def _is_in_use(path: str, key: str) -> bool:
    """Whether the file is a SQLite database already: any for a source, and one with our tables for the rows."""
    # The tables of a run that is going on, or was killed, may be only in the write-ahead log.
    if os.path.exists(f"{path}-wal"):
        return True
    try:
        # As immutable, so that the look takes no lock and leaves no file beside it.
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master")]
    except (sqlite3.Error, ValueError):
        return False
    return "extract_version" in tables if key == "database" else bool(tables)


def cause_of(error: BaseException, written: str = "") -> str:
    """Return a database's own words, with no password. `written` is its address, for an error in connecting."""
    address = secrets.expand(written, "database")
    if getattr(error, "statement", None) is None and _AMBIGUOUS_LOGIN.search(address):
        # The driver would quote the rest of the password as a host or a database.
        return f"its reason is not shown, as an @ in the URL may have been misread. {_ESCAPE_THE_AT}"
    return excerpt(secrets.strike_from_error(str(getattr(error, "orig", None) or error)), 300).rstrip(".")


def engine_for(url: sa.URL, key: str, connect: Callable[..., Any] | None = None, **options: Any) -> sa.Engine:
    """Return an engine with no pool, for the URL in the pipeline key `key`.

    `connect` stands in for the driver's own. Raises ImportError if the driver is not installed.
    """
    driver, arguments = url.get_driver_name(), dict(options.pop("connect_args", {}))
    if driver in ("psycopg", "psycopg2"):
        url = url.set(query={**_POSTGRES_KEEP_ALIVE, **url.query}).difference_update_query(_NOT_FOR_LIBPQ)
    elif driver == "pymysql":
        import pymysql  # type: ignore[import-untyped]

        known = inspect.signature(pymysql.Connection).parameters.keys() - _NOT_FROM_A_URL
        query, tls = split_options({name: values[-1] for name, values in url.normalized_query.items()}, known, key)
        url, arguments = url.set(query=query), arguments | tls
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments, **options)
    except ValueError as error:
        raise _wrong_option(key, error) from None

    @sa.event.listens_for(engine, "do_connect")
    def connected(dialect: sa.Dialect, _: object, positional: Any, named: Any) -> Any:
        try:
            connection = (connect or dialect.connect)(*positional, **named)
        except (TypeError, ValueError) as error:
            raise _wrong_option(key, error) from None
        except dialect.loaded_dbapi.Error as error:
            if isinstance(cause := getattr(error, "original_exception", None), ssl.SSLCertVerificationError):
                raise type(error)(
                    f"its certificate is not trusted ({cause.verify_message.rstrip('.')}). "
                    "Give the file of its authority as ssl-ca in the URL, and use the host name that it is made out to"
                ) from None
            raise
        if driver == "pymysql":
            _keep_alive(connection._sock)
        return connection

    return engine


def _wrong_option(key: str, error: Exception) -> ConfigError:
    return ConfigError(f"The driver refuses a part of the URL in `{key}`: {cause_of(error)}. Correct or remove it.")


def _keep_alive(connected: socket.socket) -> None:
    """Probe an idle connection soon. PyMySQL leaves the first probe at the system's two hours."""
    for name, value in _KEEP_ALIVE.items():
        # Not every system has each option, and a Unix socket has none.
        with suppress(AttributeError, OSError):
            connected.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
