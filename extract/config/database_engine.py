"""Connecting to a database, whether rows go to it or records come from it."""

import inspect
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from extract.config.database_url import cause_of
from extract.config.mysql_options import split_options
from extract.errors import ConfigError

# A firewall does not take the connection for idle, and a server that vanishes is noticed within a minute or so.
_POSTGRES_KEEP_ALIVE = {"keepalives_idle": "30", "keepalives_interval": "10", "tcp_user_timeout": "60000"}
# macOS has TCP_KEEPALIVE in place of TCP_KEEPIDLE.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_USER_TIMEOUT": 60_000}
# Hosted poolers' URLs have these for other languages' drivers.
_NOT_FOR_LIBPQ = ("pgbouncer", "connection_limit", "pool_timeout", "supa")
_NOT_FROM_A_URL = ("conv", "cursorclass", "auth_plugin_map", "defer_connect", "compress", "named_pipe")


def engine_for(url: sa.URL, key: str, connect: Callable[..., Any] | None = None, **options: Any) -> sa.Engine:
    """An engine with no pool, for the URL in the pipeline key `key`. `connect` stands in for the driver's own.

    Raises ImportError if the driver is not installed.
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
    """PyMySQL turns keep-alive on, but leaves its first probe at the system's two hours."""
    for name, value in _KEEP_ALIVE.items():
        # Not every system has each option, and a Unix socket has none.
        with suppress(AttributeError, OSError):
            connected.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
