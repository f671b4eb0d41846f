"""A pipeline's source as a stream of records."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from extract.pipeline import SourceSettings
from extract.records import Record
from extract.sources import documents
from extract.sources.assembly import Assembler, Places
from extract.sources.columns import Table, folded
from extract.sources.paths import files_of
from extract.sources.sql import queried
from extract.sources.tables.delimited import read_delimited
from extract.sources.tables.excel import read_excel
from extract.sources.tables.json_files import read_json, read_json_lines
from extract.sources.values import JsonPairs
from extract.text import counted, storable

log = logging.getLogger("extract")

_MOST_KEYS_NOTED = 100


def read_records(source: SourceSettings) -> Iterator[Record]:
    """Raises InputError, naming the file and line, as soon as it meets something that it cannot read."""
    assembler = Assembler(source)
    if source.url and source.query:
        with queried(source.url, source.query) as (header, rows):
            places = assembler.require(header, "`source.query`")
            for number, cells in enumerate(rows, 1):
                yield assembler.record(cells, places, f"query row {number}")
    else:
        folder, names = files_of(Path(source.path or ""), _READERS)
        for name in names:
            file = _File(folder / name, name, source.encoding, assembler)
            yield from _READERS[file.path.suffix.lower()](file)
    assembler.report()


class _File:
    """One file's records, by its kind. `name` is its path below the source folder."""

    def __init__(self, path: Path, name: str, encoding: str, assembler: Assembler) -> None:
        self.path = path
        self._name, self._label = name, storable(name)
        self._encoding, self._assembler = encoding, assembler

    def delimited(self) -> Iterator[Record]:
        return self._table(read_delimited(self.path, self._encoding, self._assembler.wanted), "line")

    def excel(self) -> Iterator[Record]:
        return self._table(read_excel(self.path, self._assembler.wanted), "row")

    def json_lines(self) -> Iterator[Record]:
        return self._objects(read_json_lines(self.path, self._encoding))

    def json(self) -> Iterator[Record]:
        return self._objects(read_json(self.path, self._encoding))

    def plain(self) -> Iterator[Record]:
        yield self._document(documents.read_plain(self.path, self._encoding))

    def email(self) -> Iterator[Record]:
        yield self._document(documents.read_email(self.path, self._encoding))

    def parquet(self) -> Iterator[Record]:
        # pyarrow and polars take a while to import, and a hundred megabytes.
        from extract.sources.tables.parquet import parquet_columns, parquet_rows

        if header := parquet_columns(self.path):
            everywhere = self._assembler.require(header, str(self.path))
            used = list({header[place]: None for part in everywhere for place in part if place is not None})
            places = self._assembler.places(used, str(self.path))
            for number, cells in enumerate(parquet_rows(self.path, used), 1):
                yield self._assembler.record(cells, places, f"{self._label} row {number}")

    def _table(self, table: Table, unit: str) -> Iterator[Record]:
        header, rows = table
        if header:
            places, record = self._assembler.require(header, str(self.path)), self._assembler.record
            for line, _, cells in rows:
                yield record(cells, places, f"{self._label} {unit} {line}")

    def _document(self, values: dict[str, str | None]) -> Record:
        places = self._assembler.require(documents.COLUMNS, str(self.path))
        return self._assembler.record([self._name, *map(values.get, documents.COLUMNS[1:])], places, self._label)

    def _objects(self, objects: Iterable[tuple[int, JsonPairs]]) -> Iterator[Record]:
        """Exports leave out the keys of missing values, so a column is missing only if no object has it."""
        assembler, origin = self._assembler, ""
        wanted = set(map(folded, assembler.wanted))
        keys_seen: dict[str, str] = {}

        @lru_cache(maxsize=64)
        def places_of(keys: tuple[str, ...]) -> Places:
            for key in keys:
                if len(keys_seen) < _MOST_KEYS_NOTED or folded(key) in wanted:
                    keys_seen.setdefault(folded(key), key)
            return assembler.places(keys, origin)

        has_ids, first_hashed, textless, first_textless = False, "", 0, ""
        for line, pairs in objects:
            if not pairs:
                continue
            origin = f"{self._label} line {line}"
            keys, cells = zip(*pairs, strict=True)
            places = places_of(keys)
            record = assembler.record(cells, places, origin)
            if places.id:
                has_ids = True
            elif not first_hashed and record.text.strip():
                first_hashed = origin
            if has_ids and first_hashed:
                raise assembler.no_id(first_hashed)
            if not record.text and set(places.text) == {None}:
                textless, first_textless = textless + 1, first_textless or origin
            yield record
        if keys_seen:
            assembler.require(list(keys_seen.values()), str(self.path))
        if textless:
            log.warning(f"Skipped {counted(textless, 'record')} with no key for the text, first at {first_textless}.")


_READERS: dict[str, Callable[[_File], Iterator[Record]]] = {
    ".csv": _File.delimited,
    ".tsv": _File.delimited,
    ".jsonl": _File.json_lines,
    ".ndjson": _File.json_lines,
    ".json": _File.json,
    ".parquet": _File.parquet,
    ".xlsx": _File.excel,
    ".txt": _File.plain,
    ".md": _File.plain,
    ".eml": _File.email,
}
