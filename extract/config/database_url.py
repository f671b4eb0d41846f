"""The address of a database, whether rows go to it or records come from it."""

import os
import re
import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa

from extract.config import secrets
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


def parse_url(written: str, key: str) -> sa.URL:
    """`written` is the value of the pipeline key `key`: a URL, or the path of a SQLite file."""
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
    """The error for a driver that one of our extras brings."""
    extra = _EXTRAS.get(url.drivername)
    return missing_extra(f"A {url.get_backend_name()}:// {role}", extra) if extra else None


def is_in_memory(url: sa.URL) -> bool:
    """For a SQLite URL. A file of that name, with rows in it, is still opened."""
    name = url.database or ""
    if os.path.basename(name) == ":memory:":
        return name == ":memory:" or not _is_in_use(name, "database")
    return not name or name.startswith("file::memory:") or not {"memory", "memdb"}.isdisjoint(url.query.values())


def _mistake_in_a_path(path: str) -> str | None:
    """Only what lies below the folders that exist is judged, since a folder may have any name."""
    whole = Path(os.path.abspath(path))
    folder = next((each for each in whole.parents if os.path.isdir(each)), whole)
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
    """A database's own words, with no password in them. `written` is its address, for an error in connecting."""
    address = secrets.expand(written, "database")
    if getattr(error, "statement", None) is None and _AMBIGUOUS_LOGIN.search(address):
        # The driver would quote the rest of the password as a host or a database.
        return f"its reason is not shown, as an @ in the URL may have been misread. {_ESCAPE_THE_AT}"
    return excerpt(secrets.strike_from_error(str(getattr(error, "orig", None) or error)), 300).rstrip(".")
