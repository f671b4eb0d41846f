"""The address of a database, whether rows go to it or records come from it."""

import sqlalchemy as sa

from extract import secrets
from extract.errors import ConfigError
from extract.text import excerpt

POSTGRES_DRIVER = "postgresql+psycopg"
_CONNECT_SECONDS = "10"


def parse_url(written: str, key: str) -> sa.URL:
    """`written` is the value of the pipeline key `key`: a URL, or the path of a SQLite file."""
    location = secrets.expand(written, key)
    try:
        url = sa.make_url(location) if "://" in location else sa.URL.create("sqlite", database=location)
    except (sa.exc.ArgumentError, ValueError):
        raise ConfigError(f"`{key}` is not a URL. Write it like postgresql://user:${{PASSWORD}}@host/name.") from None
    if url.drivername in ("postgres", "postgresql", POSTGRES_DRIVER):
        return url.set(drivername=POSTGRES_DRIVER, query={"connect_timeout": _CONNECT_SECONDS, **url.query})
    return url


def cause_of(error: BaseException) -> str:
    """A database's own words, with no password in them."""
    return excerpt(secrets.strike(str(getattr(error, "orig", None) or error)), 300).rstrip(".")
