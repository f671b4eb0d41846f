"""How values are held in columns, so that they read back the same from every database."""

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeDecorator, TypeEngine

from extract.config.secrets import strike
from extract.records import Problem
from extract.schema.layout import KINDS, Kind
from extract.text import dump_json, storable

# SQLite's own types would round a Decimal, drop a UTC offset and turn the JSON `1.0` into 1.
# MySQL's JSON reorders keys. A result table's decimals have a type of their own, in `decimals.py`.
_HELD_AS_TEXT = {"sqlite": set(Kind), "mysql": {Kind.DECIMAL, Kind.JSON, Kind.UUID}}


class _Text(TypeDecorator[Any]):
    impl = sa.Text
    cache_ok = True

    def __init__(self, write: Callable[[Any], str], read: Callable[[str], Any]) -> None:
        super().__init__()
        self.write, self.read = write, read

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else self.write(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else self.read(value)


class _UtcWithNoOffset(TypeDecorator[datetime]):
    """An instant for MySQL, whose TIMESTAMP ends in 2038 and whose DATETIME has no time zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _sql_type(kind: Kind) -> TypeEngine[Any]:
    rules = KINDS[kind]
    native: TypeEngine[Any] = rules.sql_type(sa)
    if kind is Kind.DATETIME:
        native = native.with_variant(_UtcWithNoOffset(), "mysql")
    lacking = [name for name, kinds in _HELD_AS_TEXT.items() if kind in kinds]
    return native.with_variant(_Text(*rules.as_text), *lacking) if rules.as_text else native


SQL_TYPES = {kind: _sql_type(kind) for kind in Kind}
INSTANT = SQL_TYPES[Kind.DATETIME]
# With no length, MySQL would hold only 64 kB.
BYTES = sa.LargeBinary(2**32 - 1)


def now() -> datetime:
    return datetime.now(UTC)


def dump_problems(problems: Sequence[Problem]) -> str:
    def stored(problem: Problem) -> dict[str, object]:
        path = [storable(step) if isinstance(step, str) else step for step in problem.path]
        message = storable(strike(problem.message))
        return {"path": path, "message": message} | ({"span": problem.span} if problem.span else {})

    return dump_json(list(map(stored, problems)))


def load_problems(stored: str) -> list[Problem]:
    return [
        Problem(found["message"], tuple(found["path"]), tuple(found["span"]) if "span" in found else None)
        for found in json.loads(stored)
    ]
