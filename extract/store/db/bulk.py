"""One statement for many rows, without the work that SQLAlchemy does for each row. That is most of a write's CPU."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa


class BulkStatement:
    """SQLAlchemy still writes the SQL and converts the values. Every row has the same `keys`."""

    def __init__(self, statement: sa.Insert | sa.Update, keys: Sequence[str], dialect: sa.Dialect) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(keys), for_executemany=True)
        self._sql = str(compiled)
        self._in_order = itemgetter(*compiled.positiontup) if compiled.positiontup else None
        converters = ((key, compiled.binds[key].type.dialect_impl(dialect).bind_processor(dialect)) for key in keys)
        self._converters = [(key, convert) for key, convert in converters if convert]

    def run(self, connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
        """It changes the rows."""
        for key, convert in self._converters:
            # Neighbours often have the very same value, such as the time.
            given = converted = convert
            for row in rows:
                if row[key] is not given:
                    converted = convert(given := row[key])
                row[key] = converted
        parameters: list[Sequence[Any] | Mapping[str, Any]] = list(
            map(self._in_order, rows) if self._in_order else rows
        )
        connection.exec_driver_sql(self._sql, parameters)
