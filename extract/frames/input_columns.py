"""One column of a caller's `data` as a polars series, with no value changed unseen."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import narwhals as nw
import polars as pl

from extract.sources.reading import as_text
from extract.text import storable

log = logging.getLogger("extract")
# The errors of pyarrow extend the built-in ones.
_CANNOT_HOLD = (
    TypeError,
    ValueError,
    ArithmeticError,
    RuntimeError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


def converted(series: nw.Series[Any]) -> pl.Series:
    name, native = "" if series.name is None else str(series.name), series.to_native()
    kind = str(native.dtype if hasattr(native, "dtype") else native.type)
    if kind == "object":
        return column_of(name, series.to_list())
    # polars panics at that type, and prints a trace.
    if "decimal256" not in kind:
        with suppress(*_CANNOT_HOLD):
            return series.to_polars().alias(name)
    return column_of(name, series.to_list(), its_type=kind)


def column_of(name: str, values: Sequence[Any], its_type: str | None = None) -> pl.Series:
    """Values that no polars type holds exactly become the text that a CSV of them would hold.

    `its_type` is the one that they had, and that polars lacks.
    """
    values = list(map(_plain, values))
    is_text = all(each is None or isinstance(each, str) for each in values)
    if is_text and not its_type:
        # Only half of a surrogate pair makes this fail.
        with suppress(*_CANNOT_HOLD):
            return pl.Series(name, values, pl.String)
    typed = None if is_text else _typed(values)
    column = pl.Series([_text(each) for each in values], dtype=pl.String) if typed is None else typed
    loses_offsets = getattr(column.dtype, "time_zone", None) == "UTC" and any(
        each.utcoffset() for each in values if each is not None
    )
    if its_type or loses_offsets or (typed is None and not is_text):
        cause = f"polars cannot take this {its_type}" if its_type else "no one polars type holds its values exactly"
        log.warning(
            f"The column `{name}` of `data` becomes {column.dtype}, since {cause}. "
            "To choose its type, convert it before the call."
        )
    return column.alias(name)


def is_missing(value: Any) -> bool:
    """pandas hands out NaN, NA or NaT for a missing value."""
    if value is None or isinstance(value, float | Decimal):
        return value is None or value != value
    return (pandas := nw.dependencies.get_pandas()) is not None and pandas.isna(value) is True


def _plain(value: Any) -> Any:
    """With None for each missing value, and a list for each sequence."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple) or (nw.dependencies.is_numpy_array(value) and value.ndim):
        return list(map(_plain, value))
    if nw.dependencies.is_numpy_scalar(value) and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, Decimal) and value.is_infinite():
        # polars panics at it.
        return float(value)
    return None if is_missing(value) else value


def _typed(values: list[Any]) -> pl.Series | None:
    """polars casts unlike values to one type without a word, so they are read back and compared."""
    with suppress(*_CANNOT_HOLD):
        # As a field of rows, since only then does polars look at every value to find a nested type.
        column = pl.DataFrame([{"value": each} for each in values], infer_schema_length=None, strict=False).to_series()
        # Python's own times have no nanoseconds.
        has_nanoseconds = getattr(column.dtype, "time_unit", None) == "ns"
        if column.dtype != pl.Object and _is_same(
            values, list(column.to_pandas() if has_nanoseconds else column.to_list())
        ):
            return column
    return None


def _is_same(given: Any, taken: Any) -> bool:
    if given is None:
        return is_missing(taken)
    if isinstance(given, dict):
        return isinstance(taken, dict) and all(_is_same(each, taken.get(key)) for key, each in given.items())
    if isinstance(given, list):
        return isinstance(taken, list) and len(given) == len(taken) and all(map(_is_same, given, taken))
    return isinstance(given, bool) == isinstance(taken, bool) and bool(given == taken)


def _text(value: Any) -> str | None:
    try:
        text = as_text(value, "utf-8")
    except UnicodeError:
        return repr(value)
    return text and storable(text)
