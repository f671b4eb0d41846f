"""JSON Lines and JSON arrays, one object at a time."""

import json
import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TextIO

from extract.errors import InputError
from extract.records import Record
from extract.sources.reading import BOM, JsonNumber, JsonPairs, Openable, Places, SourceFile, folded, limits, opening
from extract.text import counted

log = logging.getLogger("extract")

_DECODER = json.JSONDecoder(
    parse_int=JsonNumber,
    parse_float=JsonNumber,
    # pandas and Python write a missing value as NaN.
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=JsonPairs,
)
# Files that were joined end to end may each start with a BOM.
_NOT_SPACE = re.compile(rf"[^ \t\n{BOM}]")
_CHUNK = 65_536
_MOST_KEYS_NOTED = 100


def records(file: SourceFile) -> Iterator[Record]:
    return _records(file, _objects(file.path, file.encoding))


def records_of_lines(file: SourceFile) -> Iterator[Record]:
    return _records(file, _objects_of_lines(file.path, file.encoding))


def _records(file: SourceFile, objects: Iterator[tuple[int, JsonPairs]]) -> Iterator[Record]:
    """Give a record for each object. A column is missing only if no object has it, as exports leave out nulls."""
    assembler, origin = file.assembler, ""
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
        origin = f"{file.label} line {line}"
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
        assembler.require(list(keys_seen.values()), str(file.path))
    if textless:
        log.warning(f"Skipped {counted(textless, 'record')} with no key for the text, first at {first_textless}.")


def _objects_of_lines(path: Openable, encoding: str) -> Iterator[tuple[int, JsonPairs]]:
    """Give each object with its line's number."""
    with opening.open_text(path, encoding) as file:
        for number, line in enumerate(opening.bounded_lines(file), 1):
            if len(line) > limits.RECORD_CHARACTERS:
                raise limits.too_large(f"{path} line {number}")
            line = line.lstrip(BOM)
            if not line or line.isspace():
                continue
            try:
                value = _DECODER.decode(line)
            except json.JSONDecodeError as error:
                fix = "Put one whole object on each line, or give a JSON array the ending .json."
                raise _invalid(path, number, error.msg, fix) from None
            except RecursionError:
                raise limits.too_deep(f"{path} line {number}") from None
            yield number, _checked(value, line, path, number)


def _objects(path: Openable, encoding: str) -> Iterator[tuple[int, JsonPairs]]:
    """Give the objects of an array, or those that simply follow each other, each with the line that it starts on."""
    with opening.open_text(path, encoding, newline=None) as file:
        stream = _Stream(file, path)
        if not stream.takes("["):
            while stream.peek():
                yield stream.next_object()
            return
        if not stream.takes("]"):
            yield stream.next_object()
            while stream.takes(","):
                yield stream.next_object()
            if not stream.takes("]"):
                raise _invalid(path, stream.line, "Expecting ',' or ']'", "Mend it, or export the file again.")
        if stream.peek():
            raise _invalid(path, stream.line, "More follows the array", "Put all the records in one array.")


class _Stream:
    """A window on a file that the standard decoder reads objects from.

    Streaming parsers built on yajl give no line numbers, and join a lone surrogate with the next escape.
    """

    def __init__(self, file: TextIO, path: Openable) -> None:
        self._file, self._path = file, path
        self._window, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """Return the next character that is not white space, or nothing at the end."""
        while not (found := _NOT_SPACE.search(self._window, self._at)):
            self._advance(len(self._window))
            if not self._widen():
                return ""
        self._advance(found.start())
        return found[0]

    def takes(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._at += is_next
        return is_next

    def next_object(self) -> tuple[int, JsonPairs]:
        if self.peek() != "{":
            raise _not_an_object(self._path, self.line)
        line = self.line
        value, end = self._decoded()
        written = self._window[self._at : end]
        if len(written) > limits.RECORD_CHARACTERS:
            raise limits.too_large(f"{self._path} line {line}")
        self._advance(end)
        return line, _checked(value, written, self._path, line)

    def _decoded(self) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._window, self._at)
            except RecursionError:
                raise limits.too_deep(f"{self._path} line {self.line}") from None
            except json.JSONDecodeError as error:
                # The window may end inside a string, an escape or a word such as `false`.
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._window) - 16
                if may_be_cut and len(self._window) - self._at > limits.RECORD_CHARACTERS:
                    raise limits.too_large(f"{self._path} line {self.line}") from None
                line = self.line + self._window.count("\n", self._at, error.pos)
                if not (may_be_cut and self._widen()):
                    raise _invalid(self._path, line, error.msg, "Mend it, or export the file again.") from None

    def _advance(self, to: int) -> None:
        self.line += self._window.count("\n", self._at, to)
        self._at = to

    def _widen(self) -> bool:
        # Doubling keeps the time for a long record linear.
        unread = self._window[self._at :]
        more = self._file.read(max(_CHUNK, len(unread)))
        self._window, self._at = unread + more, 0
        return bool(more)


def _checked(value: Any, written: str, path: Openable, line: int) -> JsonPairs:
    if not isinstance(value, JsonPairs):
        raise _not_an_object(path, line)
    if len(value) > limits.FIELDS:
        raise limits.too_wide(f"{path} line {line}")
    if written.count("{") + written.count("[") > limits.NESTING and _is_too_deep(value):
        raise limits.too_deep(f"{path} line {line}")
    return value


def _is_too_deep(record: JsonPairs) -> bool:
    level: list[Any] = [record]
    for _ in range(limits.NESTING):
        members = (member for value in level for member in (value if isinstance(value, list) else dict(value).values()))
        level = [member for member in members if isinstance(member, list | JsonPairs)]
    return bool(level)


def _invalid(path: Openable, line: int, cause: str, fix: str) -> InputError:
    cause = cause.removesuffix(" at").removesuffix(" starting")
    return InputError(f"{path} line {line} is not valid JSON: {cause}. {fix}")


def _not_an_object(path: Openable, line: int) -> InputError:
    return InputError(
        f'{path} line {line}: expected a JSON object, such as {{"id": "1", "text": "..."}}. '
        "A .jsonl file holds one on each line, and a .json file an array of them."
    )
