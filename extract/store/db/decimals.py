"""Decimals in SQLite and MySQL, which have no type that both compares by value and holds every digit.

The user's column holds a number. Where that does not tell the decimal as it was written, as for 9.50 or for one of 20
digits, the text is kept in `extract_decimals`. Selecting a column of the type `DECIMAL` gives the two joined again.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Context, Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import UserDefinedType

from extract.schema.layout import Kind
from extract.store.db.database import Database
from extract.store.db.tables import decimals

# A float gives back any number of 15 digits. MySQL's widest DECIMAL has 35 before the point and 30 after it.
_FLOAT = Context(prec=15)
_FIXED = Context(prec=65)
_SMALLEST_FIXED = Decimal("1e-30")
_LARGEST_FIXED = Decimal(f"{'9' * 35}.{'9' * 30}")
_INSERT = decimals.insert()


class _Number(UserDefinedType[Decimal]):
    """A decimal's column. It is selected as the number and, after a space, any text that is kept for it."""

    cache_ok = True

    def column_expression(self, selected: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        column = selected.element if isinstance(selected, sa.Label) else selected
        text: sa.ColumnElement[str] = sa.cast(selected, sa.Text)
        if isinstance(column, sa.Column) and isinstance(table := column.table, sa.Table):
            kept = sa.select(decimals.c.digits).where(
                decimals.c.name == table.name,
                decimals.c.row_id == table.c._id,
                decimals.c.position == table.c.get("_position", sa.literal(0)),
                decimals.c.column_name == column.name,
            )
            text = text + " " + sa.func.coalesce(kept.correlate(table).scalar_subquery(), "")
        return sa.type_coerce(text, self)

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Decimal | None], str | None]:
        return lambda value: None if value is None else f"{self.nearest(value):f}"

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> Callable[[str | None], Decimal | None]:
        return self._read

    def _read(self, selected: str | None) -> Decimal | None:
        if selected is None:
            return None
        number, _, digits = selected.partition(" ")
        # The kept text is out of date if someone has changed the number with SQL.
        if digits and self.stands_for(Decimal(number), Decimal(digits)):
            return Decimal(digits)
        return Decimal(f"{_FIXED.normalize(Decimal(number)):f}")

    def nearest(self, value: Decimal) -> Decimal:
        """Return what to give the database for this value."""
        return value

    def stands_for(self, number: Decimal, value: Decimal) -> bool:
        """Tell whether the database makes that number of this value."""
        raise NotImplementedError


class _Real(_Number):
    """SQLite's column. NUMERIC would hold 100.00 as an integer, so that `total / 3` gave 33."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "REAL"

    def stands_for(self, number: Decimal, value: Decimal) -> bool:
        return math.isclose(number, value, rel_tol=1e-14, abs_tol=1e-300)


class _Fixed(_Number):
    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "DECIMAL(65, 30)"

    def nearest(self, value: Decimal) -> Decimal:
        if value.copy_abs() > _LARGEST_FIXED:
            return _LARGEST_FIXED.copy_sign(value)
        if int(value.as_tuple().exponent) >= -30:
            return value
        return value.quantize(_SMALLEST_FIXED, "ROUND_HALF_UP", _FIXED)

    def stands_for(self, number: Decimal, value: Decimal) -> bool:
        return number == self.nearest(value)


DECIMAL = sa.Numeric().with_variant(_Real(), "sqlite").with_variant(_Fixed(), "mysql")


def replace_digits(
    db: Database, table: sa.Table, ids: Collection[str], rows: Sequence[Mapping[str, Any]], keys: Collection[str] = ()
) -> None:
    """Keep the texts for these records' rows, which are about to be written, in place of those that they had.

    A row has its values by column key. With `keys`, only those columns are written.
    """
    columns = [column for column in table.c if column.info.get("kind") is Kind.DECIMAL]
    columns = [column for column in columns if not keys or column.key in keys]
    if db.dialect.has_exact_decimals or not columns or not ids:
        return
    chosen = decimals.c.row_id.in_(ids), decimals.c.column_name.in_([column.name for column in columns])
    db.execute(decimals.delete().where(decimals.c.name == table.name, *chosen))
    cells = ((row["_id"], row.get("_position", 0), column.name, row[column.key]) for row in rows for column in columns)
    keep_digits(db, table.metadata.info["table_name"], table.name, cells)


def keep_digits(
    db: Database, table_name: str, name: str, cells: Iterable[tuple[str, int, str, Decimal | None]]
) -> None:
    """Keep the text of each value that needs it. A cell is an id, a position, a column's name and the value."""
    place = {"table_name": table_name, "name": name}
    rows = [
        {**place, "row_id": id, "position": position, "column_name": column, "digits": f"{value:f}"}
        for id, position, column, value in cells
        if value is not None and _needs_digits(value)
    ]
    db.write_many(_INSERT, rows)


def _needs_digits(value: Decimal) -> bool:
    """Tell whether a number would lose digits in either database. A dry run copies MySQL's rows to SQLite."""
    return not -15 <= value.adjusted() < 30 or f"{_FLOAT.normalize(value):f}" != f"{value:f}"


def drop_digits(db: Database, names: Collection[str], ids: Collection[str]) -> None:
    """Delete what is kept for these records' rows in the tables of these names."""
    if not db.dialect.has_exact_decimals:
        db.execute(decimals.delete().where(decimals.c.name.in_(names), decimals.c.row_id.in_(ids)))


def move_digits(db: Database, old: Mapping[str, str], new: Mapping[str, str], newer: sa.Select[Any] | None) -> None:
    """Follow a renamed table or column, each given by its `name` and any `column_name`.

    `newer` selects the records for which what is under the new name counts.
    """
    is_old, is_new = (sa.and_(*(decimals.c[key] == value for key, value in place.items())) for place in (old, new))
    is_newer = sa.false() if newer is None else decimals.c.row_id.in_(newer)
    db.execute(decimals.delete().where((is_old & is_newer) | (is_new & ~is_newer)))
    db.execute(decimals.update().where(is_old).values(dict(new)))
