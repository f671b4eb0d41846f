"""Writing frames as CSV, JSON Lines or Parquet."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

import polars as pl

from extract.export.columns import FileColumn
from extract.formulas import FORMULA_START, INNER_FORMULA, with_guards
from extract.schema.column_kinds import KINDS, Kind
from extract.text import dump_json

Frames = Iterable[pl.DataFrame]
Columns = Sequence[FileColumn]
# For each column of decimals, the most digits before the point and after it.
_Digits = dict[FileColumn, tuple[int, int]]

_PARQUET_DIGITS = 38
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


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
    columns = [_with_inner_guards(each) if each.dtype == pl.String else each for each in frame.select(cells)]
    pl.DataFrame(columns).write_csv(file, include_header=False)


def _inert(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(f"^(?:{FORMULA_START})") & ~text.str.contains(_NEGATIVE_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def _with_inner_guards(texts: pl.Series) -> pl.Series:
    """polars has no look-ahead, so it only finds the few texts that need them."""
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
    """Put together as text, since a JSON column's values need not share one type."""
    members = [f"{dump_json(each.name)}: " + _json(value_at(index), each) for index, each in enumerate(columns)]
    return "{" + pl.concat_str(members, separator=", ") + "}"


def _json(value: pl.Expr, column: FileColumn) -> pl.Expr:
    if column.item:
        item = _json_object(lambda index: pl.element().struct[index], column.item.fields)
        return "[" + value.list.eval(item).list.join(", ") + "]"
    if column.kind is Kind.JSON:
        return value.fill_null("null")
    return pl.struct(v=_written_out(value, column.kind)).struct.json_encode().str.slice(len('{"v":')).str.head(-1)


def _write_parquet(frames: Frames, columns: Columns, draft: Path) -> None:
    try:
        with TemporaryDirectory(prefix=draft.name, dir=draft.parent) as folder:
            _write_parquet_through(Path(folder), frames, columns, draft)
    except pl.exceptions.ComputeError as error:
        # The Parquet writer reports a full disk as a fault of the data.
        if cause := str(error).partition("underlying IO error: ")[2]:
            raise OSError(cause) from None
        raise


def _write_parquet_through(folder: Path, frames: Frames, columns: Columns, draft: Path) -> None:
    """A decimal column's scale is known only after its last value, so the batches wait in `folder`."""
    widest: _Digits = defaultdict(lambda: (0, 0))
    parts: list[Path] = []
    rows_in_group = 1
    for frame in frames:
        for column, texts in _decimals_in(frame, columns):
            digits, (whole, scale) = texts.str.strip_prefix("-").str.strip_chars_start("0"), widest[column]
            widest[column] = max(whole, _longest(digits, r"^(\d*)")), max(scale, _longest(digits, r"\.(\d*)"))
        parts.append(folder / f"{len(parts)}.parquet")
        frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        rows_in_group = max(rows_in_group, frame.height)
    finished = [_finished(pl.nth(index), each, widest).alias(each.name) for index, each in enumerate(columns)]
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


def _finished(value: pl.Expr, column: FileColumn, widest: _Digits) -> pl.Expr:
    """With its fields' own names, and its decimals as numbers."""
    if column.item:
        return value.list.eval(_finished(pl.element(), column.item, widest))
    if column.fields:
        fields = (
            _finished(value.struct[index], each, widest).alias(each.name) for index, each in enumerate(column.fields)
        )
        return pl.when(value.is_not_null()).then(pl.struct(*fields))
    # A longer number stays text, and so exact.
    if column.kind is Kind.DECIMAL and sum(widest[column]) <= _PARQUET_DIGITS:
        return value.cast(pl.Decimal(_PARQUET_DIGITS, widest[column][1]))
    return value


WRITERS: dict[str, Callable[[Frames, Columns, Path], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
