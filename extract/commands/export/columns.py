"""The columns of an exported file, and their values as polars frames."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import polars as pl
import sqlalchemy as sa

from extract.schema.layout import KINDS, Kind

_BATCH_BYTES = 8_000_000


@dataclass(frozen=True, eq=False)
class FileColumn:
    """A plain value, a list of `item`, or a struct of `fields`. A struct's value is a sequence in their order."""

    name: str
    kind: Kind = Kind.JSON
    item: "FileColumn | None" = None
    fields: tuple["FileColumn", ...] = ()


def plain_columns(stored: Iterable[sa.Column[Any]]) -> tuple[FileColumn, ...]:
    return tuple(FileColumn(column.name, column.info["kind"]) for column in stored)


def frames_of(pages: Iterable[Sequence[Sequence[Any]]], columns: Sequence[FileColumn]) -> Iterator[pl.DataFrame]:
    """At least one frame. Columns and fields are named by position, since polars takes `*` for a pattern."""
    batch, size = [_frame([], columns)], 0.0
    for page in pages:
        batch.append(_frame(page, columns))
        size += batch[-1].estimated_size()
        if size >= _BATCH_BYTES:
            yield pl.concat(batch, rechunk=True)
            batch, size = batch[:1], 0
    yield pl.concat(batch, rechunk=True)


def _frame(rows: Sequence[Sequence[Any]], columns: Sequence[FileColumn]) -> pl.DataFrame:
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
    """Built from flat columns, since polars is slow to read nested Python values."""
    import pyarrow as pa

    is_null = pa.array([value is None for value in values], pa.bool_())
    if column.item:
        items = _series([item for value in values for item in value or ()], column.item)
        offsets = [0, *accumulate(len(value or ()) for value in values)]
        return pl.Series(pa.LargeListArray.from_arrays(offsets, items.to_arrow(), mask=is_null))
    blank = [None] * len(column.fields)
    fields = _frame([value or blank for value in values], column.fields)
    return pl.Series(pa.StructArray.from_arrays([each.to_arrow() for each in fields], fields.columns, mask=is_null))
