"""Whatever a caller gives as `data`, as one polars frame."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import narwhals as nw
import polars as pl

from extract.errors import InputError
from extract.sources.values import as_text
from extract.text import excerpt, storable

_KINDS = "Give a list of strings or of dicts, or a polars, pandas or Arrow table."
_DEFAULT_TEXT = "text"


def input_frame(data: Any, text: Any, *others: Any) -> tuple[pl.DataFrame, Any]:
    """The frame, and the `text` setting for it. A single column is named by that setting, or else keeps its name.

    An empty list gets the columns that `text` and the `others` name.
    """
    try:
        given = _frame_or_column(data)
    except (pl.exceptions.PolarsError, nw.exceptions.NarwhalsError) as error:
        raise InputError(f"`data` cannot be read as a table: {excerpt(str(error), 300)}") from error
    if isinstance(given, pl.Series):
        name = text if isinstance(text, str) else given.name or _DEFAULT_TEXT
        return pl.DataFrame([*_named_index(data, [name]), given.alias(name)]), text or name
    text = text or _DEFAULT_TEXT
    if not given.width:
        named = (each if isinstance(each, list | tuple) else [each] for each in (*others, text) if each)
        given = pl.DataFrame(schema={str(name): pl.String for names in named for name in names})
    return given, text


def _frame_or_column(data: Any) -> pl.DataFrame | pl.Series:
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        return wrapped.collect().to_polars()
    if isinstance(wrapped, nw.Series):
        return _converted(wrapped)
    if isinstance(wrapped, nw.DataFrame):
        columns = list(map(_converted, wrapped.iter_columns()))
        return pl.DataFrame([*_named_index(data, [each.name for each in columns]), *columns])
    if hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__"):
        column = pl.Series(data)
        return column.struct.unnest() if column.dtype == pl.Struct else column
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"`data` is of type {type(data).__name__}. {_KINDS}")
    return _listed(list(data))


def _listed(items: Sequence[Any]) -> pl.DataFrame | pl.Series:
    if not items:
        return pl.DataFrame()
    kind = Mapping if any(isinstance(each, Mapping) for each in items) else str
    for position, item in enumerate(items):
        if not (isinstance(item, kind) or _is_missing(item)):
            among = ", among dicts" if kind is Mapping else ""
            raise InputError(f"`data[{position}]` is of type {type(item).__name__}{among}. {_KINDS}")
    if kind is str:
        return _column("", items).cast(pl.String)
    rows = [each if isinstance(each, Mapping) else {} for each in items]
    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame([_column(str(name), [row.get(name) for row in rows]) for name in names] or {"": [None]})


def _converted(series: nw.Series[Any]) -> pl.Series:
    name = "" if series.name is None else str(series.name)
    if series.implementation.is_pandas_like() and series.to_native().dtype == object:
        # Such a column may hold anything, and has several spellings of a missing value.
        cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
        return _column(name, [None if is_null else value for value, is_null in cells])
    return series.to_polars().alias(name)


def _named_index(data: Any, taken: Sequence[str]) -> list[pl.Series]:
    """The levels of a pandas index that have a name. polars has no index, so they become columns."""
    if not (nw.dependencies.is_pandas_like_dataframe(data) or nw.dependencies.is_pandas_like_series(data)):
        return []
    levels = [level for level, name in enumerate(data.index.names) if name is not None and str(name) not in taken]
    return [_converted(nw.from_native(data.index.get_level_values(n).to_series(), series_only=True)) for n in levels]


def _column(name: str, values: Sequence[Any]) -> pl.Series:
    """Values that share no polars type become the text that a CSV of them would hold."""
    values = [None if _is_missing(each) else each for each in values]
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            # As a field of rows, since only then does polars look at every value to find a nested type.
            rows = (
                pl.DataFrame([{"value": each} for each in values], infer_schema_length=None) if kinds - {str} else None
            )
            column = pl.Series(values, dtype=pl.String) if rows is None else rows.to_series()
            if column.dtype != pl.Object:
                return column.alias(name)
    texts = (as_text(each, "utf-8") for each in values)
    return pl.Series(name, [text and storable(text) for text in texts], pl.String)


def _is_missing(value: Any) -> bool:
    """pandas hands out NaN for a missing text."""
    return value is None or (isinstance(value, float) and value != value)
