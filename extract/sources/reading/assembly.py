"""Making records of what a reader has found: each one's id, its text and the values that are kept."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from extract.errors import InputError
from extract.records import Record
from extract.sources.reading import formats, limits
from extract.sources.reading.headers import DEFAULT_ID, missing_column, position
from extract.sources.reading.opening import Openable, Unpacked
from extract.text import counted, digest, dump_json, excerpt, storable, with_one_line_end
from extract.wording import setting, worded

# Workers import this module too, and would start slower with pydantic.
if TYPE_CHECKING:
    from extract.config.pipeline import SourceSettings

log = logging.getLogger("extract")

_LARGEST_EXACT_FLOAT = 2**53


class Places(NamedTuple):
    """Where a row holds each part of a record. None is a column that this row lacks, and no `id` at all is a hash."""

    id: list[int | None]
    text: list[int | None]
    keep: list[int | None]

    def names_in(self, header: Sequence[str]) -> list[str]:
        """Return the columns that are used, each once, for a reader that can leave out the others."""
        return list({header[place]: None for part in self for place in part if place is not None})


class Assembler:
    """Makes one source's records. In messages, `where` names a file or a query, and `origin` a place in it."""

    def __init__(self, source: "SourceSettings") -> None:
        self.source = source
        self.wanted = (*(source.id or ()), *source.text, *source.keep)
        self._said_hashed = False
        self._cleaned = 0
        self._first_cleaned = ""

    def require(self, header: Sequence[str], where: str) -> Places:
        """Return the places in a header, and raise unless it has every wanted column."""
        if len(header) > limits.FIELDS:
            raise limits.too_wide(where)
        if any(position(header, name, where) is None for name in self.wanted):
            raise missing_column(where, self.wanted, header)
        return self.places(header, where)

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
        """Return a row's text and its `keep` values."""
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
    """Return the id of a record that has none. The order of `keep`, and None or "", make no difference."""
    return digest(dump_json([text, *(with_one_line_end(keep[name] or "") for name in sorted(keep))]))


class SourceFile:
    """A file as its reader gets it. `label` is its path below the source folder.

    `is_too_large` is known only of a file that has to be fetched.
    """

    def __init__(self, path: Openable, label: str, assembler: Assembler, *, is_too_large: bool = False) -> None:
        self.is_too_large = is_too_large
        self.is_compressed = formats.ending_of(label) in formats.COMPRESSED
        self.path = Unpacked(path, formats.ending_of(label)) if self.is_compressed else path
        self.ending = formats.kind_of(label)
        self.label = label
        self.assembler = assembler
        self.encoding = assembler.source.encoding


class JsonNumber(str):
    """A number as it was written, so that 1.10 stays 1.10."""

    __slots__ = ()


class JsonPairs(tuple[tuple[str, Any], ...]):
    """An object as it was written, so that a repeated key can be noticed."""

    __slots__ = ()


def as_text(value: Any, encoding: str) -> str | None:
    """Return a value from Parquet, SQL or JSON as a CSV would hold it. Raises UnicodeError for undecodable bytes."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict | JsonPairs):
        return _as_json(value, encoding)
    if isinstance(value, float):
        # pandas stores a column of whole numbers as floats once one is missing, and the missing one as NaN.
        if value.is_integer() and abs(value) <= _LARGEST_EXACT_FLOAT:
            return str(int(value))
        return str(value) if value == value else None
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime) and value.tzinfo:
        return str(value.astimezone(UTC))
    if isinstance(value, bytes | memoryview):
        return str(value, encoding)
    return str(value)


def _as_json(value: Any, encoding: str) -> str:
    if isinstance(value, dict | JsonPairs):
        pairs = value.items() if isinstance(value, dict) else value
        return "{" + ", ".join(f"{dump_json(str(key))}: {_as_json(member, encoding)}" for key, member in pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_as_json(member, encoding) for member in value) + "]"
    if isinstance(value, JsonNumber):
        return value
    return dump_json(value if isinstance(value, int | float) else as_text(value, encoding))
