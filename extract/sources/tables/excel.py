"""A workbook's rows. It is loaded in a worker process, since a small file can stand for gigabytes of cells."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from extract.errors import InputError, missing_extra
from extract.records import RawContent, Record
from extract.sources import limits
from extract.sources.assembly import Assembler, Places
from extract.sources.columns import Table
from extract.sources.opening import Openable
from extract.sources.source_file import SourceFile
from extract.sources.temporary_copy import on_disk
from extract.sources.worker import Worker, WorkerFailed
from extract.text import digest, digest_of_keep, dump_json

log = logging.getLogger("extract")


class SheetRow(NamedTuple):
    number: int
    # Each value with no number format, and nothing in a merged cell's later rows.
    saved: list[str]
    # With those rows filled, and then with the formats too. None where that changes nothing.
    filled: list[str] | None = None
    shown: list[str] | None = None


def records(file: SourceFile) -> Iterator[Record]:
    if file.is_too_large:
        raise limits.too_large_a_workbook(str(file.path))
    header, rows = _read(file.path, "shown_table", file.assembler.wanted)
    if header:
        places = file.assembler.require(header, str(file.path))
        for row in rows:
            yield _record(file.assembler, row, places, f"{file.label} row {row.number}")


def read_excel(path: Path, wanted: Sequence[str]) -> Table:
    """As `read_delimited`, for the first visible sheet that has the wanted columns. Number formats are not applied."""
    header, rows = _read(path, "saved_table", wanted)
    return header, ((row.number, row.number, row.saved) for row in rows)


def _record(assembler: Assembler, row: SheetRow, places: Places, origin: str) -> Record:
    """The id comes from the saved values, so that neither a format nor an upgrade can change it."""
    if not (row.filled or row.shown):
        return assembler.record(row.saved, places, origin)
    filled = row.filled or row.saved
    needed = [part for part in (places.id, places.text) if part]
    stands_alone = all(any(row.saved[place].strip() for place in part if place is not None) for part in needed)
    id = assembler.record(row.saved if stands_alone else filled, places, origin).id
    text, keep = assembler.values(filled, places, origin)
    raw = RawContent(digest(text), digest_of_keep(dump_json(keep)))
    if row.filled:
        text, keep = assembler.values(row.saved, places, origin)
        raw = raw._replace(was_read_otherwise=True, older_text=digest(text), older_keep=digest_of_keep(dump_json(keep)))
    return Record(id, *assembler.values(row.shown or filled, places, origin), origin, raw)


def _read(path: Openable, function: str, wanted: Sequence[str]) -> tuple[list[str], Iterator[SheetRow]]:
    if not find_spec("fastexcel"):
        raise missing_extra(f"Reading {path}", "excel")
    lists = _from_worker(path, function, wanted)
    return next(lists, []), (row for rows in lists for row in rows)


def _from_worker(path: Openable, function: str, wanted: Sequence[str]) -> Iterator[list[Any]]:
    """The header, and then lists of rows."""
    seconds = limits.seconds_to_read(limits.WORKBOOK_SECONDS)
    try:
        with (
            on_disk(path, limits.WORKBOOK_BYTES) as local,
            closing(Worker(limits.WORKBOOK_MEGABYTES, seconds, local.descriptors)) as worker,
        ):
            for each in worker.stream(f"extract.sources.tables.workbook:{function}", local.path, str(path), wanted):
                if isinstance(each, str):
                    log.warning(f"{path}: {each}")
                else:
                    yield each
    except WorkerFailed as failure:
        raise InputError(f"Cannot read {path}: {failure}. Save it as CSV.") from None
