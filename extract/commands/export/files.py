"""Writing pages of rows as CSV, JSON Lines or Parquet, a chunk at a time."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

import polars as pl
import sqlalchemy as sa

from extract.review.sheet.cells import FORMULA_START, INNER_FORMULA, with_guards
from extract.schema.layout import KINDS, Kind
from extract.text import dump_json

log = logging.getLogger("extract")

Frames = Iterable[pl.DataFrame]

ENDINGS = (".csv", ".jsonl", ".parquet")
_CHUNK_BYTES = 8_000_000
_PARQUET_DIGITS = 38
# A warehouse takes a column's type from the first file, and rounds what later ones bring. Nine places leave room to
# multiply two such columns.
_FIXED_PLACES = 9
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


@dataclass(frozen=True, eq=False)
class FileColumn:
    """A plain value, a list of `item`, or a struct of `fields`. A struct's value is a sequence in their order."""

    name: str
    kind: Kind = Kind.JSON
    item: "FileColumn | None" = None
    fields: tuple["FileColumn", ...] = ()


def plain_columns(stored: Iterable[sa.Column[Any]]) -> tuple[FileColumn, ...]:
    return tuple(FileColumn(column.name, column.info["kind"]) for column in stored)


Columns = Sequence[FileColumn]


def write_file(pages: Iterable[Sequence[Sequence[Any]]], columns: Columns, draft: Path, *, fixed_places: bool) -> int:
    """Write rows in the format that the file's ending names, and return how many there were.

    With `fixed_places`, a decimal's type is the same in every file.
    """
    rows = 0

    def frames() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for frame in frames_of(pages, columns):
            rows += frame.height
            yield frame

    match draft.suffix.lower():
        case ".csv":
            _write_csv(frames(), columns, draft)
        case ".jsonl":
            _write_json_lines(frames(), columns, draft)
        case _:
            _write_parquet(frames(), columns, draft, _FIXED_PLACES if fixed_places else None)
    return rows


def frames_of(pages: Iterable[Sequence[Sequence[Any]]], columns: Columns) -> Iterator[pl.DataFrame]:
    """Yield at least one frame. Columns and fields are named by position, since polars takes `*` for a pattern."""
    chunk, size = [_frame([], columns)], 0.0
    for page in pages:
        chunk.append(_frame(page, columns))
        size += chunk[-1].estimated_size()
        if size >= _CHUNK_BYTES:
            yield pl.concat(chunk, rechunk=True)
            chunk, size = chunk[:1], 0
    yield pl.concat(chunk, rechunk=True)


def _frame(rows: Sequence[Sequence[Any]], columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(
        {str(index): _series([row[index] for row in rows], column) for index, column in enumerate(columns)}
    )


def _series(values: list[Any], column: FileColumn) -> pl.Series:
    if column.item or column.fields:
        return _nested_series(values, column)
    rules = KINDS[column.kind]
    if rules.as_text and not rules.polars_type:
        values = [None if value is None else rules.as_text[0](value) for value in values]
    return pl.Series(values, dtype=rules.polars_type(pl) if rules.polars_type else pl.String)


def _nested_series(values: list[Any], column: FileColumn) -> pl.Series:
    """Build a column of lists or structs from flat ones, since polars is slow to read nested Python values."""
    import pyarrow as pa

    is_null = pa.array([value is None for value in values], pa.bool_())
    if column.item:
        items = _series([item for value in values for item in value or ()], column.item)
        offsets = [0, *accumulate(len(value or ()) for value in values)]
        return pl.Series(pa.LargeListArray.from_arrays(offsets, items.to_arrow(), mask=is_null))
    blank = [None] * len(column.fields)
    fields = _frame([value or blank for value in values], column.fields)
    return pl.Series(pa.StructArray.from_arrays([field.to_arrow() for field in fields], fields.columns, mask=is_null))


def _write_csv(frames: Frames, columns: Columns, draft: Path) -> None:
    # SQLAlchemy's names are a subclass of str, which polars takes for a row.
    header = pl.DataFrame({str(index): [str(column.name)] for index, column in enumerate(columns)})
    cells = [_csv_cell(pl.nth(index), column).alias(str(index)) for index, column in enumerate(columns)]
    with draft.open("wb") as file:
        _write_cells(header, (_inert(pl.nth(index)) for index in range(len(columns))), file)
        for frame in frames:
            _write_cells(frame, cells, file)


def _csv_cell(value: pl.Expr, column: FileColumn) -> pl.Expr:
    if column.item:
        return _json(value, column)
    return _inert(value) if column.kind is Kind.TEXT else _written_out(value, column.kind)


def _write_cells(frame: pl.DataFrame, cells: Iterable[pl.Expr], file: IO[bytes]) -> None:
    columns = [_with_inner_guards(cell) if cell.dtype == pl.String else cell for cell in frame.select(cells)]
    pl.DataFrame(columns).write_csv(file, include_header=False)


def _inert(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(f"^(?:{FORMULA_START})") & ~text.str.contains(_NEGATIVE_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def _with_inner_guards(texts: pl.Series) -> pl.Series:
    """Guard the formulas inside texts. polars has no look-ahead, so it only finds the few texts that need that."""
    places = texts.str.contains(INNER_FORMULA).arg_true()
    guarded = [with_guards(text, in_front=False) for text in texts.gather(places)]
    return texts.clone().scatter(places, guarded) if guarded else texts


def _written_out(value: pl.Expr, kind: Kind) -> pl.Expr:
    spelling = KINDS[kind].export_format
    return value.dt.to_string(spelling) if spelling else value


def _write_json_lines(frames: Frames, columns: Columns, draft: Path) -> None:
    line = _json_object(pl.nth, columns)
    with draft.open("wb") as file:
        for frame in frames:
            frame.select(line).write_csv(file, include_header=False, quote_style="never")


def _json_object(value_at: Callable[[int], pl.Expr], columns: Columns) -> pl.Expr:
    """Put an object together as text, since a JSON column's values need not share one type."""
    members = [f"{dump_json(column.name)}: " + _json(value_at(index), column) for index, column in enumerate(columns)]
    return "{" + pl.concat_str(members, separator=", ") + "}"


def _json(value: pl.Expr, column: FileColumn) -> pl.Expr:
    if column.item:
        item = _json_object(lambda index: pl.element().struct[index], column.item.fields)
        return "[" + value.list.eval(item).list.join(", ") + "]"
    if column.kind is Kind.JSON:
        return value.fill_null("null")
    return pl.struct(v=_written_out(value, column.kind)).struct.json_encode().str.slice(len('{"v":')).str.head(-1)


def _write_parquet(frames: Frames, columns: Columns, draft: Path, places: int | None) -> None:
    try:
        with TemporaryDirectory(prefix=draft.name, dir=draft.parent) as folder:
            _write_parquet_through(Path(folder), frames, columns, draft, places)
    except pl.exceptions.ComputeError as error:
        # The Parquet writer reports a full disk as a fault of the data.
        if cause := str(error).partition("underlying IO error: ")[2]:
            raise OSError(cause) from None
        raise


def _write_parquet_through(folder: Path, frames: Frames, columns: Columns, draft: Path, places: int | None) -> None:
    """Write the file from chunks that wait in `folder`, since a decimal's scale is known only after its last value."""
    # The most digits before the point and after it.
    widest = defaultdict[FileColumn, tuple[int, int]](lambda: (0, 0))
    parts: list[Path] = []
    rows_in_group = 1
    for frame in frames:
        for column, texts in _decimals_in(frame, columns):
            digits, (whole, scale) = texts.str.strip_prefix("-").str.strip_chars_start("0"), widest[column]
            widest[column] = max(whole, _longest(digits, r"^(\d*)")), max(scale, _longest(digits, r"\.(\d*)"))
        parts.append(folder / f"{len(parts)}.parquet")
        frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        rows_in_group = max(rows_in_group, frame.height)
    types = {column: _decimal_type(column, *digits, places) for column, digits in widest.items()}
    finished = [_finished(pl.nth(index), column, types).alias(column.name) for index, column in enumerate(columns)]
    with draft.open("wb") as file:
        pl.scan_parquet(parts, glob=False).select(finished).sink_parquet(file, row_group_size=rows_in_group)


def _decimals_in(values: Iterable[pl.Series], columns: Columns) -> Iterator[tuple[FileColumn, pl.Series]]:
    for series, column in zip(values, columns, strict=True):
        if column.item:
            yield from _decimals_in([series.explode()], [column.item])
        elif column.fields:
            yield from _decimals_in(series.struct.unnest(), column.fields)
        elif column.kind is Kind.DECIMAL:
            yield column, series


def _longest(texts: pl.Series, group: str) -> int:
    return cast(int | None, texts.str.extract(group).str.len_bytes().max()) or 0


def _decimal_type(column: FileColumn, whole: int, scale: int, places: int | None) -> pl.DataType:
    if places is not None:
        if scale <= places and whole + places <= _PARQUET_DIGITS:
            return pl.Decimal(_PARQUET_DIGITS, places)
        log.warning(
            f"A value of `{column.name}` does not fit DECIMAL({_PARQUET_DIGITS}, {places}), so the column "
            "has another type in this file. Round it in the schema, or export JSON Lines."
        )
    # A longer number stays text, and so exact.
    return pl.Decimal(_PARQUET_DIGITS, scale) if whole + scale <= _PARQUET_DIGITS else pl.String()


def _finished(value: pl.Expr, column: FileColumn, types: dict[FileColumn, pl.DataType]) -> pl.Expr:
    """Return a value with its fields' own names, and its decimals as numbers."""
    if column.item:
        return value.list.eval(_finished(pl.element(), column.item, types))
    if column.fields:
        fields = (
            _finished(value.struct[index], field, types).alias(field.name) for index, field in enumerate(column.fields)
        )
        return pl.when(value.is_not_null()).then(pl.struct(*fields))
    return value.cast(types[column]) if column in types else value
