"""One input file, and the ways in which a table's reader turns what it found there into records."""

import logging
from collections.abc import Iterable, Iterator
from functools import lru_cache

from extract.records import Record
from extract.sources.reading import formats
from extract.sources.reading.assembly import Assembler, Places
from extract.sources.reading.columns import Table, folded
from extract.sources.reading.opening import Openable
from extract.sources.reading.values import JsonPairs
from extract.text import counted

log = logging.getLogger("extract")

_MOST_KEYS_NOTED = 100


class SourceFile:
    """`label` is its path below the source folder. `is_too_large` is known only of a file that has to be fetched."""

    def __init__(self, path: Openable, label: str, assembler: Assembler, *, is_too_large: bool = False) -> None:
        self.path, self.is_too_large = path, is_too_large
        self.is_compressed = formats.ending_of(label) in formats.COMPRESSED
        if self.is_compressed:
            # Here, since few sources need these libraries.
            from extract.sources.reading.compressed import Unpacked

            self.path = Unpacked(path, formats.ending_of(label))
        self.ending = formats.kind_of(label)
        self.label = label
        self.assembler = assembler
        self.encoding = assembler.source.encoding

    def from_table(self, table: Table, unit: str) -> Iterator[Record]:
        """A record for each row. `unit` is the word for a place in the file, such as "line"."""
        header, rows = table
        if header:
            places, record = self.assembler.require(header, str(self.path)), self.assembler.record
            for line, _, cells in rows:
                yield record(cells, places, f"{self.label} {unit} {line}")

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
