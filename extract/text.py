"""Text and JSON that stay exact, and that every database and terminal accepts."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from hashlib import blake2b
from typing import Any, cast
from uuid import uuid4

# PostgreSQL refuses NUL, and UTF-8 cannot encode a lone surrogate.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# This stands between two printed pages in an input's text.
PAGE_BREAK = "\n\f\n"
# The start of the line above an attachment's text. Its pages count from 1 again.
ATTACHMENT_START = "--- Attachment: "
# In the text of a document that is cut out of a record, these stand around the mail that it came with.
CONTEXT_START = "--- Context: what the document came with. It is no part of it, and may be about other documents ---\n"
CONTEXT_END = "--- End of the context. The document itself follows ---\n"
# The text of a page that has a picture and no writing.
PICTURE_MARK = "[Picture]"
# This stands in the place of writing that OCR cannot read.
ILLEGIBLE_MARK = "[illegible]"
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that is compiled at its first use. Most runs use few of ours, and each takes up to 2 ms."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


def storable(text: str) -> str:
    """Replace what no database can hold with the visible mark U+FFFD."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)


def with_one_line_end(text: str) -> str:
    """Make every line end a line feed, so that a text stays the same when its file is saved on another system."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Keep a record's escape sequences from acting on the terminal."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace(PAGE_BREAK, "\n\n"))


def context_length(text: str) -> int:
    """Return where a document's own text begins, below any context that it was cut out with."""
    return text.find(CONTEXT_END) + len(CONTEXT_END) if text.startswith(CONTEXT_START) else 0


def in_the_document(places: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """Return a value's places in a document's own text, or else those in its context."""
    start = context_length(text)
    return (start and [place for place in places if place[0] >= start]) or places


def excerpt(text: str, width: int) -> str:
    """Return one printable line of at most `width` characters."""
    line = printable(" ".join(text.split(maxsplit=width)[:width]))
    return line if len(line) <= width else line[: width - 1] + "…"


def table_row(cells: list[str]) -> str:
    """Return a table's row, with its empty cells in place."""
    return f"| {' | '.join(' '.join(cell.replace('|', '¦').split()) for cell in cells)} |"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def digest(content: str | bytes) -> str:
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=16).hexdigest()


def digest_of_keep(keep: str) -> str:
    """Return the hash of a record's kept values, which are JSON. It is empty for the usual record, which keeps none."""
    return "" if keep == "{}" else digest(keep)


def in_utf8(name: str) -> str:
    """Return a file's name or an argument as UTF-8 has it. Under LANG=C, Python leaves its bytes undecoded."""
    with suppress(UnicodeError):
        return name.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    return name


# The encoder cannot write a Decimal's exact digits. So they are written as a string with this random mark in front,
# and the mark and the quotes are then taken off.
_DIGITS_MARK = uuid4().hex
_MARKED_DIGITS = re.compile(f'"{_DIGITS_MARK}([^"]*)"')


def _exact_number(value: Any) -> float | str:
    if not isinstance(value, Decimal):
        raise TypeError(f"{type(value).__name__} is not JSON")
    if not value.is_finite():
        return str(value)
    is_a_float = Decimal(repr(float(value))).as_tuple() == value.as_tuple()
    return float(value) if is_a_float else f"{_DIGITS_MARK}{value}"


def _fraction(digits: str) -> Decimal:
    try:
        return Decimal(digits)
    except ArithmeticError:
        raise ValueError("a number is too large") from None


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_exact_number)

# Numbers with a fraction become Decimal, so that no digit is lost on the way to a column.
parse_json = json.JSONDecoder(parse_float=_fraction, parse_constant=Decimal).decode


def dump_json(value: Any) -> str:
    """Return readable, storable JSON. A Decimal is a number with all its digits, which `parse_json` reads back."""
    text = _ENCODER.encode(value)
    if _DIGITS_MARK in text:
        text = _MARKED_DIGITS.sub(r"\1", text)
    # The encoder has escaped NUL, which is the only such character in ASCII.
    return text if text.isascii() else UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
