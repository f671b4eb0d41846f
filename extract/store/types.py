"""Column types whose values read back the same on SQLite and PostgreSQL."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeDecorator, TypeEngine

from extract.schema.column_kinds import KINDS, Kind, KindRules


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


def _sql_type(rules: KindRules) -> TypeEngine[Any]:
    native: TypeEngine[Any] = rules.sql_type(sa)
    return _TextOnSqlite(native, *rules.as_text) if rules.as_text else native


SQL_TYPES = {kind: _sql_type(rules) for kind, rules in KINDS.items()}
INSTANT = SQL_TYPES[Kind.DATETIME]


def now() -> datetime:
    return datetime.now(UTC)
