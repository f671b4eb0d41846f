"""Whatever a caller gives as `data`, as one polars frame."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from extract.errors import InputError
from extract.frames.input_columns import column_of, converted, is_missing
from extract.sources.reading import position
from extract.text import excerpt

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
        return _frame([*_named_index(data, [name]), given.alias(name)]), text or name
    if not given.width:
        named = (
            each if isinstance(each, list | tuple) else [each] for each in (*others, text or _DEFAULT_TEXT) if each
        )
        given = pl.DataFrame(schema={str(name): pl.String for names in named for name in names})
    if not text and position(given.columns, _DEFAULT_TEXT, "`data`") is None:
        raise _text_is_not_named(given)
    return given, text or _DEFAULT_TEXT


def _text_is_not_named(frame: pl.DataFrame) -> InputError:
    lengths = {each.name: sum(len(cell) for cell in each.head(100) if isinstance(cell, str)) for each in frame}
    return InputError(
        f"`data` has no column `{_DEFAULT_TEXT}`. It has: {excerpt(', '.join(frame.columns), 300)}. "
        f'Name the one to extract from, as in text="{max(lengths, key=lengths.__getitem__)}".'
    )


def _frame(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """By a dict, since from a list polars renames the column ""."""
    if repeated := [name for name, count in Counter(each.name for each in columns).items() if count > 1]:
        raise InputError(f"`data` has the column `{repeated[0]}` more than once. Rename or remove one.")
    return pl.DataFrame({each.name: each for each in columns})


def _frame_or_column(data: Any) -> pl.DataFrame | pl.Series:
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.Series):
        return converted(wrapped)
    if isinstance(wrapped, nw.DataFrame):
        if isinstance(native := wrapped.to_native(), pl.DataFrame):
            return native
        columns = list(map(converted, wrapped.iter_columns()))
        return _frame([*_named_index(data, [each.name for each in columns]), *columns])
    if (is_stream := hasattr(data, "__arrow_c_stream__")) or hasattr(data, "__arrow_c_array__"):
        import pyarrow as pa

        chunks = pa.chunked_array(data if is_stream else [pa.array(data)])
        return _frame_or_column(pa.Table.from_struct_array(chunks) if pa.types.is_struct(chunks.type) else chunks)
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"`data` is of type {type(data).__name__}. {_KINDS}")
    return _listed(list(data))


def _listed(items: Sequence[Any]) -> pl.DataFrame | pl.Series:
    if not items:
        return pl.DataFrame()
    kind = Mapping if any(isinstance(each, Mapping) for each in items) else str
    for index, item in enumerate(items):
        if not (isinstance(item, kind) or is_missing(item)):
            among = ", among dicts" if kind is Mapping else ""
            raise InputError(f"`data[{index}]` is of type {type(item).__name__}{among}. {_KINDS}")
    if kind is str:
        return column_of("", items).cast(pl.String)
    rows = [each if isinstance(each, Mapping) else {} for each in items]
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [column_of(str(name), [row.get(name) for row in rows]) for name in names]
    return _frame(columns or [pl.Series(_DEFAULT_TEXT, [None] * len(rows), pl.String)])


def _named_index(data: Any, taken: Sequence[str]) -> list[pl.Series]:
    """The levels of a pandas index that have a name. polars has no index, so they become columns."""
    if not (nw.dependencies.is_pandas_like_dataframe(data) or nw.dependencies.is_pandas_like_series(data)):
        return []
    levels = [level for level, name in enumerate(data.index.names) if name is not None and str(name) not in taken]
    return [converted(nw.from_native(data.index.get_level_values(n).to_series(), series_only=True)) for n in levels]
