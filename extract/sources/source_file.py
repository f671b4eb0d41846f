"""One input file, and the three ways in which a reader turns what it found there into records."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from extract.records import Record
from extract.sources.assembly import Assembler, Places
from extract.sources.columns import Table, folded
from extract.sources.values import JsonPairs
from extract.text import counted, storable

log = logging.getLogger("extract")

_MOST_KEYS_NOTED = 100
# The same for every document, so that one folder may hold both mail and notes.
_DOCUMENT_COLUMNS = ("id", "text", "body", "sender", "to", "date", "subject", "message_id")


class SourceFile:
    """`name` is its path below the source folder."""

    def __init__(self, path: Path, name: str, encoding: str, assembler: Assembler) -> None:
        self.path = path
        self.encoding = encoding
        self.assembler = assembler
        self.label = storable(name)
        self._name = name

    def from_table(self, table: Table, unit: str) -> Iterator[Record]:
        """A record for each row. `unit` is the word for a place in the file, such as "line"."""
        header, rows = table
        if header:
            places, record = self.assembler.require(header, str(self.path)), self.assembler.record
            for line, _, cells in rows:
                yield record(cells, places, f"{self.label} {unit} {line}")

    def from_document(self, values: Mapping[str, str | None]) -> Iterator[Record]:
        """One record, whose id is the file's name. `values` has `text`, and any other column that the format knows."""
        places = self.assembler.require(_DOCUMENT_COLUMNS, str(self.path))
        yield self.assembler.record([self._name, *map(values.get, _DOCUMENT_COLUMNS[1:])], places, self.label)

    def from_objects(self, objects: Iterable[tuple[int, JsonPairs]]) -> Iterator[Record]:
        """Exports leave out the keys of missing values, so a column is missing only if no object has it."""
        assembler, origin = self.assembler, ""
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
            origin = f"{self.label} line {line}"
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
