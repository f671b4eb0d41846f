"""A workbook's rows. It is loaded in a worker process, since a small file can stand for gigabytes of cells."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from extract.config.limits import amount_from
from extract.errors import InputError, missing_extra
from extract.records import RawContent, Record, WorkbookRow
from extract.sources.reading import Assembler, Openable, Places, SourceFile, Table, headers, limits, on_disk, worker
from extract.text import digest, digest_of_keep, dump_json, storable

log = logging.getLogger("extract")

_READER = "extract.sources.tables.excel.workbook"


class SheetHeader(NamedTuple):
    # It is None where the workbook has only one table.
    sheet: str | None
    names: list[str]


class CellFault(NamedTuple):
    """A cell whose value is not known."""

    place: int
    cause: str


class SheetRow(NamedTuple):
    number: int
    # Each value with no number format, and nothing in a merged cell's later rows.
    saved: list[str]
    # With a merged cell's value in each of its rows, and then with the formats too. None where that changes nothing.
    unmerged: list[str] | None = None
    shown: list[str] | None = None
    faults: Sequence[CellFault] = ()


def records(file: SourceFile) -> Iterator[Record]:
    if file.is_too_large:
        raise limits.too_large_a_workbook(str(file.path))
    assembler, has_ids = file.assembler, False
    for earlier_sheets, ((sheet, header), rows) in enumerate(_tables(file.path, "shown_tables", assembler.wanted)):
        of_sheet = f" sheet `{sheet}`" if sheet else ""
        places = assembler.require(header, f"{file.path}{of_sheet}")
        repeated = headers.RepeatedHeader(header, assembler.wanted, f"{file.path}{of_sheet} row")
        if has_ids and not places.id:
            log.warning(f"{file.path}: the sheet `{sheet}` was not read, since it lacks the column `id` of the others.")
            continue
        has_ids = bool(places.id)
        for row in rows:
            origin = f"{file.label}{of_sheet} row {row.number}"
            if not repeated.is_in(row.saved, row.number):
                record = (_unreadable if row.faults else _record)(assembler, row, places, origin)
                as_saved = partial(assembler.values, row.saved, places, origin) if row.unmerged else None
                record.workbook_row = WorkbookRow(earlier_sheets, as_saved)
                yield record


def read_excel(path: Path, wanted: Sequence[str]) -> Table:
    """Do as `read_delimited` for the first visible sheet that has the wanted columns. No number format is applied."""
    tables = _tables(path, "saved_table", wanted)
    header, rows = next(tables, (SheetHeader(None, []), iter(())))
    return header.names, ((row.number, row.number, row.saved) for row in rows)


def _record(assembler: Assembler, row: SheetRow, places: Places, origin: str) -> Record:
    """Make a row's record. Its id comes from the saved values, so that neither a format nor an upgrade changes it."""
    if not (row.unmerged or row.shown):
        return assembler.record(row.saved, places, origin)
    unmerged = row.unmerged or row.saved
    needed = [part for part in (places.id, places.text) if part]
    stands_alone = all(any(row.saved[place].strip() for place in part if place is not None) for part in needed)
    id = assembler.record(row.saved if stands_alone else unmerged, places, origin).id
    text, keep = assembler.values(unmerged, places, origin)
    raw = RawContent(digest(text), digest_of_keep(dump_json(keep)))
    return Record(id, *assembler.values(row.shown or unmerged, places, origin), origin, raw)


def _unreadable(assembler: Assembler, row: SheetRow, places: Places, origin: str) -> Record:
    """Make the record of a row with a cell of unknown value. Its other cells still tell whether it has changed."""
    has_text = assembler.values(row.unmerged or row.saved, places, origin)[0].strip()
    may_have_text = has_text or any(fault.place in places.text for fault in row.faults)
    used = (*places.id, *places.text, *places.keep) if may_have_text else ()
    if not (faults := [fault for fault in row.faults if fault.place in used]):
        return _record(assembler, row, places, origin)
    cells = row.unmerged or row.saved
    has_no_id = places.id and not any(cells[place].strip() for place in places.id if place is not None)
    if of_the_id := [fault for fault in faults if has_no_id or fault.place in places.id]:
        raise InputError(f"{origin} has no id that can be read. {of_the_id[0].cause}")
    record = _record(assembler, row, places, origin)
    record.raw = record.raw or RawContent(digest(record.text), digest_of_keep(dump_json(record.keep)))
    record.unreadable = storable(f"{origin}: {faults[0].cause}")
    return record


def _tables(path: Openable, function: str, wanted: Sequence[str]) -> Iterator[tuple[SheetHeader, Iterator[SheetRow]]]:
    for header, chunks in groupby(_from_worker(path, function, wanted), itemgetter(0)):
        yield header, (row for _, rows in chunks for row in rows)


def _from_worker(path: Openable, function: str, wanted: Sequence[str]) -> Iterator[tuple[SheetHeader, list[SheetRow]]]:
    if not find_spec("fastexcel"):
        raise missing_extra(f"Reading {path}", "excel")
    seconds = amount_from(limits.TIME_VARIABLE, limits.WORKBOOK_SECONDS)
    try:
        with (
            on_disk(path, limits.WORKBOOK_BYTES) as local,
            closing(worker.Worker(limits.WORKBOOK_MEGABYTES, seconds, local.descriptors)) as process,
        ):
            for message in process.stream(f"{_READER}:{function}", local.path, str(path), wanted):
                if isinstance(message, str):
                    log.warning(f"{path}: {message}")
                else:
                    yield message
    except worker.WorkerFailed as failure:
        raise InputError(f"Cannot read {path}: {failure}. Save it as CSV.") from None
