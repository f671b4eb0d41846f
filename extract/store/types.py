"""Column types whose values read back the same on SQLite and PostgreSQL."""

import json
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.types import TypeDecorator, TypeEngine

from extract.schema.table_layout import Kind
from extract.text import dump_json


class _TextOnSqlite(TypeDecorator[Any]):
    """SQLite's own types would round a Decimal, drop a UTC offset and turn the JSON `1.0` into 1."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, native: TypeEngine[Any], write: Callable[[Any], str], read: Callable[[str], Any]) -> None:
        super().__init__()
        self.native, self.write, self.read = native, write, read

    def load_dialect_impl(self, dialect: sa.Dialect) -> TypeEngine[Any]:
        return dialect.type_descriptor(sa.Text() if dialect.name == "sqlite" else self.native)

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return self.write(value) if value is not None and dialect.name == "sqlite" else value

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return self.read(value) if value is not None and dialect.name == "sqlite" else value


def _sortable(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ", "microseconds")


INSTANT = _TextOnSqlite(sa.DateTime(timezone=True), _sortable, datetime.fromisoformat)

SQL_TYPES: dict[Kind, TypeEngine[Any]] = {
    Kind.TEXT: sa.Text(),
    Kind.INTEGER: sa.BigInteger(),
    Kind.FLOAT: sa.Double(),
    Kind.BOOLEAN: sa.Boolean(),
    Kind.DECIMAL: _TextOnSqlite(sa.Numeric(), "{:f}".format, Decimal),
    Kind.DATE: _TextOnSqlite(sa.Date(), date.isoformat, date.fromisoformat),
    Kind.DATETIME: INSTANT,
    Kind.TIME: _TextOnSqlite(sa.Time(), time.isoformat, time.fromisoformat),
    Kind.UUID: _TextOnSqlite(sa.Uuid(), str, UUID),
    # JSON and not JSONB, which reorders keys and rewrites numbers.
    Kind.JSON: _TextOnSqlite(sa.JSON(none_as_null=True), dump_json, json.loads),
}


def now() -> datetime:
    return datetime.now(UTC)
