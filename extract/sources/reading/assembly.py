"""From a row's cells to a record: its id, its text and what is kept."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from extract.config.pipeline import SourceSettings
from extract.errors import InputError
from extract.records import Record
from extract.sources.reading import limits
from extract.sources.reading.columns import DEFAULT_ID, missing_column, position
from extract.sources.reading.values import as_text
from extract.text import counted, digest, dump_json, excerpt, storable, with_one_line_end
from extract.wording import setting, worded

log = logging.getLogger("extract")


class Places(NamedTuple):
    """Where a row holds each part of a record. None is a column that this row lacks, and no `id` at all is a hash."""

    id: list[int | None]
    text: list[int | None]
    keep: list[int | None]


class Assembler:
    """Makes one source's records. `where` is a file or a query, and `origin` a place in it."""

    def __init__(self, source: SourceSettings) -> None:
        self.source = source
        self.wanted = (*(source.id or ()), *source.text, *source.keep)
        self._required: dict[tuple[str, ...], Places] = {}
        self._said_hashed = False
        self._cleaned = 0
        self._first_cleaned = ""

    def require(self, header: Sequence[str], where: str) -> Places:
        """The places in a header that must have every wanted column."""
        if len(header) > limits.FIELDS:
            raise limits.too_wide(where)
        if any(position(header, name, where) is None for name in self.wanted):
            raise missing_column(where, self.wanted, header)
        return self.places(header, where)

    def require_once(self, header: tuple[str, ...], where: str) -> Places:
        """For a header that thousands of files share."""
        if header not in self._required:
            self._required[header] = self.require(header, where)
        return self._required[header]

    def places(self, header: Sequence[str], where: str) -> Places:
        source = self.source
        id, text, keep = (
            [position(header, name, where) for name in names]
            for names in (source.id or (DEFAULT_ID,), source.text, source.keep)
        )
        return Places(id if source.id or id != [None] else [], text, keep)

    def record(self, cells: Sequence[Any], places: Places, origin: str) -> Record:
        text, keep = self.values(cells, places, origin)
        if not places.id:
            return Record(self._hashed(text, keep, origin), text, keep, origin)
        ids = [(self._cell(cells, place, origin) or "").strip() for place in places.id]
        id = ids[0] if len(ids) == 1 else dump_json(ids)
        if not any(ids) and text.strip():
            raise self.no_id(origin)
        if len(id.encode()) > limits.ID_BYTES:
            raise InputError(
                f"{origin} has an id of over {limits.ID_BYTES:,} bytes, the limit: {excerpt(id, 40)} "
                f"Set {setting('source.id')} to a shorter column."
            )
        return Record(id, text, keep, origin)

    def values(self, cells: Sequence[Any], places: Places, origin: str) -> tuple[str, dict[str, str | None]]:
        """The text, and what is kept."""
        source, cell = self.source, self._cell
        if len(places.text) == 1:
            text = cell(cells, places.text[0], origin) or ""
        else:
            parts = zip(source.text, [cell(cells, place, origin) for place in places.text], strict=True)
            text = "\n\n".join(f"{name}: {part}" for name, part in parts if part and not part.isspace())
        if "\r" in text:
            text = with_one_line_end(text)
        if len(text) > limits.RECORD_CHARACTERS:
            raise limits.too_large(origin)
        return text, {name: cell(cells, place, origin) for name, place in zip(source.keep, places.keep, strict=True)}

    def no_id(self, origin: str) -> InputError:
        names = " or ".join(f"`{name}`" for name in self.source.id or (DEFAULT_ID,))
        fix = f"Give it one, or set {setting('source.id')} to another column."
        return InputError(f"{origin} has a text but no {names}. {fix}")

    def report(self) -> None:
        """Say what was changed on the way in, once the whole source is read."""
        if self._cleaned:
            log.warning(
                f"Put \ufffd in place of NULs or broken characters in {counted(self._cleaned, 'value')}, "
                f"the first at {self._first_cleaned}."
            )
        self._cleaned = 0

    def _cell(self, cells: Sequence[Any], place: int | None, origin: str) -> str | None:
        value = None if place is None else cells[place]
        if type(value) is str and value.isascii() and "\0" not in value:
            return value
        try:
            text = as_text(value, self.source.encoding)
        except UnicodeError:
            raise InputError(
                f"{origin} holds bytes that are not {self.source.encoding} text. "
                f"Set {setting('source.encoding')}, or convert that column to text."
            ) from None
        if text is None:
            return None
        if len(text) > limits.RECORD_CHARACTERS:
            raise limits.too_large(origin)
        if (clean := storable(text)) != text:
            self._cleaned += 1
            self._first_cleaned = self._first_cleaned or origin
        return str(clean)

    def _hashed(self, text: str, keep: dict[str, str | None], origin: str) -> str:
        if not self._said_hashed:
            self._said_hashed = True
            log.warning(
                f"{origin} has no `id`, so ids are a hash of the text and the `keep` values, and an edited record "
                f"counts as a new one. Naming an id column {worded('in `source.id`', for_apply='with `id=`')} is safer."
            )
        return hashed_id(text, keep)


def hashed_id(text: str, keep: dict[str, str | None]) -> str:
    """The order of `keep`, and how a format writes a missing value, make no difference."""
    return digest(dump_json([text, *(with_one_line_end(keep[name] or "") for name in sorted(keep))]))
