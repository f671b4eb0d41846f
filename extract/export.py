"""A result table as CSV, JSON Lines or Parquet, a batch at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

import polars as pl
import sqlalchemy as sa

from extract.errors import ConfigError, did_you_mean
from extract.files import written_whole
from extract.formulas import FORMULA_START, INNER_FORMULA, with_guards
from extract.pipeline import Pipeline
from extract.schema.column_kinds import KINDS, Kind
from extract.store.results import stored_tables
from extract.store.session import PAGE, Store, open_store
from extract.text import dump_json

# Frames name their columns by position until they are written, since polars takes a name such as `*` for a pattern.
Frames = Iterable[pl.DataFrame]

_BATCH_BYTES = 8_000_000
_PARQUET_DIGITS = 38
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


@dataclass(frozen=True)
class Exported:
    table: str
    rows: int
    other_tables: list[str]


def export_table(pipeline: Pipeline, target: Path, name: str | None) -> Exported:
    """`name` is the result table or one of its children."""
    write = _WRITERS.get(target.suffix.lower())
    if write is None:
        raise ConfigError(f"Cannot tell the format of {target}. End its name with one of: {', '.join(_WRITERS)}.")
    rows = 0

    def counting(frames: Frames) -> Iterator[pl.DataFrame]:
        nonlocal rows
        for frame in frames:
            rows += frame.height
            yield frame

    with open_store(pipeline, "read") as store:
        tables = {table.name: table for table in stored_tables(store)}
        table = _chosen(tables, name or pipeline.table, pipeline.table)
        with written_whole(target) as draft, closing(_frames(store, table)) as frames:
            try:
                write(counting(frames), {column.name: column.info["kind"] for column in table.c}, draft)
            except pl.exceptions.ComputeError as error:
                # The Parquet writer reports a full disk as a fault of the data.
                if cause := str(error).partition("underlying IO error: ")[2]:
                    raise OSError(cause) from None
                raise
    return Exported(table.name, rows, [other for other in tables if other != table.name])


def _chosen(tables: dict[str, sa.Table], name: str, result_table: str) -> sa.Table:
    if name in tables:
        return tables[name]
    if name == result_table or not tables:
        raise ConfigError(f"The table `{result_table}` is missing. `extract run` rebuilds it from the stored answers.")
    nearest = did_you_mean(f"{result_table}__{name.rpartition('__')[2]}", tables)
    raise ConfigError(f"This pipeline has no table `{name}`. It has: {', '.join(tables)}.{nearest}")


def _frames(store: Store, table: sa.Table) -> Generator[pl.DataFrame, None, None]:
    """At least one frame. They come from one statement, so a run that writes meanwhile is not half seen."""
    db, kinds = store.db, [column.info["kind"] for column in table.c]
    # By bytes, and not by the server's language, so that every database gives the same file.
    by_id = table.c["_id"].collate(db.dialect.byte_order) if db.dialect.byte_order else table.c["_id"]
    query = table.select().order_by(by_id, *(key for key in table.primary_key if key.name != "_id"))
    # A transaction only where streaming needs one, since it could hold up a run.
    with (
        db.transaction(keep=False) if db.dialect.streams_only_in_a_transaction else nullcontext(),
        db.execute(query, execution_options={"yield_per": PAGE}) as result,
    ):
        batch, size = [_frame([], kinds)], 0.0
        for page in result.partitions(PAGE):
            batch.append(_frame(page, kinds))
            size += batch[-1].estimated_size()
            if size >= _BATCH_BYTES:
                yield pl.concat(batch, rechunk=True)
                batch, size = batch[:1], 0
        yield pl.concat(batch, rechunk=True)


def _frame(rows: Sequence[Sequence[Any]], kinds: list[Kind]) -> pl.DataFrame:
    columns = []
    for index, kind in enumerate(kinds):
        values = [row[index] for row in rows]
        rules = KINDS[kind]
        if rules.as_text and not rules.polars_type:
            values = [None if value is None else rules.as_text[0](value) for value in values]
        columns.append(pl.Series(str(index), values, rules.polars_type(pl) if rules.polars_type else pl.String))
    return pl.DataFrame(columns)


def _written_out(index: int, kind: Kind) -> pl.Expr:
    spelling = KINDS[kind].export_format
    return pl.nth(index).dt.to_string(spelling) if spelling else pl.nth(index)


def _with_inner_guards(texts: pl.Series) -> pl.Series:
    """polars has no look-ahead, so it only finds the few texts that need them."""
    places = texts.str.contains(INNER_FORMULA).arg_true()
    guarded = [with_guards(text, in_front=False) for text in texts.gather(places)]
    return texts.clone().scatter(places, guarded) if guarded else texts


def _inert(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(f"^(?:{FORMULA_START})") & ~text.str.contains(_NEGATIVE_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def _write_cells(frame: pl.DataFrame, cells: Iterable[pl.Expr], file: IO[bytes]) -> None:
    columns = [_with_inner_guards(each) if each.dtype == pl.String else each for each in frame.select(cells)]
    pl.DataFrame(columns).write_csv(file, include_header=False)


def _write_csv(frames: Frames, kinds: dict[str, Kind], draft: Path) -> None:
    header = pl.DataFrame([list(kinds)], schema=[str(index) for index in range(len(kinds))], orient="row")
    cells = [
        _inert(pl.nth(index)) if kind is Kind.TEXT else _written_out(index, kind)
        for index, kind in enumerate(kinds.values())
    ]
    with draft.open("wb") as file:
        _write_cells(header, (_inert(pl.nth(index)) for index in range(len(kinds))), file)
        for frame in frames:
            _write_cells(frame, cells, file)


def _write_json_lines(frames: Frames, kinds: dict[str, Kind], draft: Path) -> None:
    # Put together as text, since a JSON column's values need not share one type.
    members = []
    for index, (name, kind) in enumerate(kinds.items()):
        encoded = pl.struct(v=_written_out(index, kind)).struct.json_encode().str.slice(len('{"v":')).str.head(-1)
        members.append(f"{dump_json(name)}: " + (pl.nth(index).fill_null("null") if kind is Kind.JSON else encoded))
    line = "{" + pl.concat_str(members, separator=", ") + "}"
    with draft.open("wb") as file:
        for frame in frames:
            frame.select(line).write_csv(file, include_header=False, quote_style="never")


def _write_parquet(frames: Frames, kinds: dict[str, Kind], draft: Path) -> None:
    """A decimal column's scale is known only after its last value, so the batches wait on disk."""
    widest = {index: (0, 0) for index, kind in enumerate(kinds.values()) if kind is Kind.DECIMAL}
    with TemporaryDirectory(prefix=draft.name, dir=draft.parent) as folder:
        parts: list[Path] = []
        rows_in_group = 1
        for frame in frames:
            for index, (whole, scale) in widest.items():
                digits = frame.to_series(index).str.strip_prefix("-").str.strip_chars_start("0")
                widest[index] = max(whole, _longest(digits, r"^(\d*)")), max(scale, _longest(digits, r"\.(\d*)"))
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
            rows_in_group = max(rows_in_group, frame.height)
        columns = [pl.nth(index).alias(name) for index, name in enumerate(kinds)]
        for index, (whole, scale) in widest.items():
            # A longer number stays text, and so exact.
            if whole + scale <= _PARQUET_DIGITS:
                columns[index] = columns[index].cast(pl.Decimal(_PARQUET_DIGITS, scale))
        with draft.open("wb") as file:
            pl.scan_parquet(parts, glob=False).select(columns).sink_parquet(file, row_group_size=rows_in_group)


def _longest(texts: pl.Series, group: str) -> int:
    return cast(int | None, texts.str.extract(group).str.len_bytes().max()) or 0


_WRITERS: dict[str, Callable[[Frames, dict[str, Kind], Path], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
