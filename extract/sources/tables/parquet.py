"""A Parquet file's rows, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from pyarrow import ArrowException
from pyarrow.parquet import ParquetFile

from extract.errors import InputError
from extract.records import Record
from extract.sources.opening import unreadable
from extract.sources.source_file import SourceFile
from extract.text import excerpt

_BATCH_ROWS = 1_000
_BUFFER_BYTES = 2**20


def records(file: SourceFile) -> Iterator[Record]:
    if header := parquet_columns(file.path):
        everywhere = file.assembler.require(header, str(file.path))
        used = list({header[place]: None for part in everywhere for place in part if place is not None})
        places = file.assembler.places(used, str(file.path))
        for number, cells in enumerate(parquet_rows(file.path, used), 1):
            yield file.assembler.record(cells, places, f"{file.label} row {number}")


def parquet_columns(path: Path) -> list[str]:
    """A file of no bytes has none."""
    with _reading(path), path.open("rb") as file:
        return list(ParquetFile(file).schema_arrow.names) if path.stat().st_size else []


def parquet_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Only these columns are decoded."""
    with _reading(path), path.open("rb") as file:
        # pyarrow reads page by page. polars holds a whole row group, and pandas puts a million rows in one.
        reader = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        for batch in reader.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            yield from zip(*(pl.Series(batch.column(name)).to_list() for name in columns), strict=True)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        # pyarrow reports damage as an OSError too, but with no number.
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from None
        raise InputError(f"{path} is not a whole Parquet file ({excerpt(str(error), 200)}). Export it again.") from None
