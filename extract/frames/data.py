"""Whatever a caller gives as `data`, as one polars frame with no value changed unseen."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import narwhals as nw
import polars as pl

from extract.config.pipeline import SourceSettings
from extract.errors import InputError
from extract.sources.frames import FrameSource
from extract.sources.reading import as_text, position
from extract.text import excerpt, storable

_KINDS = "Give a list of strings, of Path objects or of dicts, or a polars, pandas or Arrow table."
_DEFAULT_TEXT = "text"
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


class InputFrame(NamedTuple):
    frame: pl.DataFrame
    # The `text` setting for it.
    text: Any
    # Whether that names a column of Path objects, which the frame has as strings. Each is a document to read.
    has_documents: bool

    def source(self, settings: SourceSettings, *, by_position: bool) -> FrameSource:
        return FrameSource(self.frame, settings, by_position=by_position, has_documents=self.has_documents)


def input_frame(data: Any, text: Any, *others: Any) -> InputFrame:
    """Return `data` as a frame.

    A single column is named by `text`, or else keeps its name. An empty list gets the columns that `text` and the
    `others` name.
    """
    frame, text = _with_its_text(data, text, others)
    places = (position(frame.columns, str(name), "`data`") for name in (text if isinstance(text, list) else [text]))
    of_text = [frame.to_series(place) for place in places if place is not None]
    has_documents = any(_names_documents(column, is_alone=len(of_text) == 1) for column in of_text)
    if any(map(_has_paths, frame)):
        frame = _frame([pl.Series(own.name, map(_text, own), pl.String) if _has_paths(own) else own for own in frame])
    return InputFrame(frame, text, has_documents)


def _has_paths(column: pl.Series) -> bool:
    return column.dtype == pl.Object and any(isinstance(value, os.PathLike) for value in column)


def _names_documents(column: pl.Series, *, is_alone: bool) -> bool:
    """Return whether a column of texts has Path objects. Raise where a file's name would be sent in place of it."""
    if _has_paths(column):
        if not (is_alone and all(value is None or isinstance(value, os.PathLike) for value in column)):
            raise InputError(
                f"The column `{column.name}` of `data` has Path objects, and `text` has other values too. "
                "Give only paths, which are read as documents, or only strings."
            )
        return True
    if is_alone and column.dtype.base_type() in (pl.String, pl.Categorical, pl.Enum):
        names = filter(None, (column[at] for at in range(len(column))))
        if (first := next(names, None)) and all(map(_is_a_file, chain([first], names))):
            raise InputError(
                f"Each text in `data` is the name of a file, such as {excerpt(first, 200)}, and only the names would "
                "be sent. To read the files, give Path objects: [Path(name) for name in names]. If the names are what "
                'you mean, put a label before each, as in f"File: {name}".'
            )
    return False


def _is_a_file(name: str) -> bool:
    return os.path.isfile(name) or (name.startswith("~") and os.path.isfile(os.path.expanduser(name)))


def _with_its_text(data: Any, text: Any, others: Sequence[Any]) -> tuple[pl.DataFrame, Any]:
    try:
        given = _frame_or_column(data)
    except (pl.exceptions.PolarsError, nw.exceptions.NarwhalsError) as error:
        raise InputError(f"`data` cannot be read as a table: {excerpt(str(error), 300)}") from error
    if isinstance(given, pl.Series):
        name = text if isinstance(text, str) else given.name or _DEFAULT_TEXT
        return _frame([*_named_index(data, [name]), given.alias(name)]), text or name
    if not given.width:
        named = (key if isinstance(key, list | tuple) else [key] for key in (*others, text or _DEFAULT_TEXT) if key)
        given = pl.DataFrame(schema={str(name): pl.String for names in named for name in names})
    if not text and position(given.columns, _DEFAULT_TEXT, "`data`") is None:
        sizes = {column.name: sum(len(cell) for cell in column.head(100) if isinstance(cell, str)) for column in given}
        raise InputError(
            f"`data` has no column `{_DEFAULT_TEXT}`. It has: {excerpt(', '.join(given.columns), 300)}. "
            f'Name the one to extract from, as in text="{max(sizes, key=sizes.__getitem__)}".'
        )
    return given, text or _DEFAULT_TEXT


def _frame(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Return a frame of these columns. It is made from a dict, since from a list polars names the column "" anew."""
    if repeated := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise InputError(f"`data` has the column `{repeated[0]}` more than once. Rename or remove one.")
    return pl.DataFrame({column.name: column for column in columns})


def _frame_or_column(data: Any) -> pl.DataFrame | pl.Series:
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.Series):
        return _converted(wrapped)
    if isinstance(wrapped, nw.DataFrame):
        if isinstance(native := wrapped.to_native(), pl.DataFrame):
            return native
        columns = list(map(_converted, wrapped.iter_columns()))
        return _frame([*_named_index(data, [column.name for column in columns]), *columns])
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
    kind = Mapping if any(isinstance(item, Mapping) for item in items) else str
    for index, item in enumerate(items):
        if not (isinstance(item, kind) or _is_missing(item) or (kind is str and isinstance(item, os.PathLike))):
            among = ", among dicts" if kind is Mapping else ""
            raise InputError(f"`data[{index}]` is of type {type(item).__name__}{among}. {_KINDS}")
    if kind is str:
        return _column_of("", items)
    rows = [item if isinstance(item, Mapping) else {} for item in items]
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [_column_of(str(name), [row.get(name) for row in rows]) for name in names]
    return _frame(columns or [pl.Series(_DEFAULT_TEXT, [None] * len(rows), pl.String)])


def _named_index(data: Any, taken: Sequence[str]) -> list[pl.Series]:
    """Return the named levels of a pandas index as columns, since polars has no index."""
    if not (nw.dependencies.is_pandas_like_dataframe(data) or nw.dependencies.is_pandas_like_series(data)):
        return []
    levels = [level for level, name in enumerate(data.index.names) if name is not None and str(name) not in taken]
    return [_converted(nw.from_native(data.index.get_level_values(n).to_series(), series_only=True)) for n in levels]


def _converted(series: nw.Series[Any]) -> pl.Series:
    name, native = "" if series.name is None else str(series.name), series.to_native()
    kind = str(native.dtype if hasattr(native, "dtype") else native.type)
    if kind == "object":
        return _column_of(name, series.to_list())
    # polars panics at that type, and prints a trace.
    if "decimal256" not in kind:
        with suppress(*_CANNOT_HOLD):
            return series.to_polars().alias(name)
    return _column_of(name, series.to_list(), its_type=kind)


def _column_of(name: str, values: Sequence[Any], its_type: str | None = None) -> pl.Series:
    """Return the values as a series. If no polars type holds them exactly, it has the text that a CSV would hold.

    `its_type` is the type that they had, if polars lacks it.
    """
    values = list(map(_plain, values))
    if any(isinstance(value, os.PathLike) for value in values):
        return pl.Series(name, values, pl.Object)
    is_text = all(value is None or isinstance(value, str) for value in values)
    if is_text and not its_type:
        # Only half of a surrogate pair makes this fail.
        with suppress(*_CANNOT_HOLD):
            return pl.Series(name, values, pl.String)
    typed = None if is_text else _typed(values)
    column = pl.Series([_text(value) for value in values], dtype=pl.String) if typed is None else typed
    loses_offsets = getattr(column.dtype, "time_zone", None) == "UTC" and any(
        value.utcoffset() for value in values if value is not None
    )
    if its_type or loses_offsets or (typed is None and not is_text):
        cause = f"polars cannot take this {its_type}" if its_type else "no one polars type holds its values exactly"
        log.warning(
            f"The column `{name}` of `data` becomes {column.dtype}, since {cause}. "
            "To choose its type, convert it before the call."
        )
    return column.alias(name)


def _is_missing(value: Any) -> bool:
    """Whether it is None, or one of pandas' missing values: NaN, NA and NaT."""
    if value is None or isinstance(value, float | Decimal):
        return value is None or value != value
    return (pandas := nw.dependencies.get_pandas()) is not None and pandas.isna(value) is True


def _plain(value: Any) -> Any:
    """Return the value with None for each missing value, and a list for each sequence."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple) or (nw.dependencies.is_numpy_array(value) and value.ndim):
        return list(map(_plain, value))
    if nw.dependencies.is_numpy_scalar(value) and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, Decimal) and value.is_infinite():
        # polars panics at it.
        return float(value)
    return None if _is_missing(value) else value


def _typed(values: list[Any]) -> pl.Series | None:
    """Return a series that gives the same values back, or None. polars casts unlike values without a word."""
    with suppress(*_CANNOT_HOLD):
        # As a field of rows, since only then does polars look at every value to find a nested type.
        rows = [{"value": value} for value in values]
        column = pl.DataFrame(rows, infer_schema_length=None, strict=False).to_series()
        # Python's own times have no nanoseconds.
        has_nanoseconds = getattr(column.dtype, "time_unit", None) == "ns"
        if column.dtype != pl.Object and _is_same(
            values, list(column.to_pandas() if has_nanoseconds else column.to_list())
        ):
            return column
    return None


def _is_same(given: Any, taken: Any) -> bool:
    if given is None:
        return _is_missing(taken)
    if isinstance(given, dict):
        return isinstance(taken, dict) and all(_is_same(member, taken.get(key)) for key, member in given.items())
    if isinstance(given, list):
        return isinstance(taken, list) and len(given) == len(taken) and all(map(_is_same, given, taken))
    return isinstance(given, bool) == isinstance(taken, bool) and bool(given == taken)


def _text(value: Any) -> str | None:
    try:
        text = as_text(os.fspath(value) if isinstance(value, os.PathLike) else value, "utf-8")
    except UnicodeError:
        return repr(value)
    return text and storable(text)
