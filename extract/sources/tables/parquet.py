"""A Parquet file's rows, a chunk at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain

import polars as pl
from pyarrow import ArrowException
from pyarrow.parquet import ParquetFile

from extract.errors import InputError
from extract.records import Record
from extract.sources.reading import Openable, SourceFile, on_disk, unreadable
from extract.text import excerpt

_CHUNK_ROWS = 1_000
_BUFFER_BYTES = 2**20


def records(file: SourceFile) -> Iterator[Record]:
    # Parquet is read from its end, which a compressed stream cannot reach without unpacking it all.
    seekable = on_disk(file.path) if file.is_compressed else nullcontext(file)
    with seekable as found, _reading(file.path), found.path.open("rb") as opened:
        # A file of no bytes has no rows.
        if opened.seek(0, os.SEEK_END):
            # pyarrow reads page by page. polars holds a whole row group, and pandas puts a million rows in one.
            yield from _records(file, ParquetFile(opened, buffer_size=_BUFFER_BYTES, pre_buffer=False))


def _records(file: SourceFile, reader: ParquetFile) -> Iterator[Record]:
    if header := list(reader.schema_arrow.names):
        used = file.assembler.require(header, str(file.path)).names_in(header)
        places = file.assembler.places(used, str(file.path))
        # No other column is decoded.
        chunks = reader.iter_batches(_CHUNK_ROWS, columns=used, use_threads=False)
        rows = (zip(*(pl.Series(chunk.column(name)).to_list() for name in used), strict=True) for chunk in chunks)
        for number, cells in enumerate(chain.from_iterable(rows), 1):
            yield file.assembler.record(cells, places, f"{file.label} row {number}")


@contextmanager
def _reading(path: Openable) -> Iterator[None]:
    try:
        yield
    except (OSError, ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        # pyarrow reports damage as an OSError too, but with no number.
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from None
        raise InputError(f"{path} is not a whole Parquet file ({excerpt(str(error), 200)}). Export it again.") from None
