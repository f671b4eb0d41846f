"""An Outlook item's properties, whichever container they came in, and the code pages of their texts."""

import codecs
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from extract.sources.documents.plain import codec_of
from extract.sources.reading import Unreadable

# A property's number. A named property also has its set, as the first four bytes of that set's GUID.
Key = int | tuple[int, int | str]
APPOINTMENT, TASK, ADDRESS, COMMON, JOURNAL = 0x62002, 0x62003, 0x62004, 0x62008, 0x6200A
PUBLIC, MEETING = 0x20329, 0x6ED8DA90
FIRST_NAMED = 0x8000
CLASS, SUBJECT, BODY, HTML_BODY, RTF_BODY, CONTENT = 0x001A, 0x0037, 0x1000, 0x1013, 0x1009, 0x3701
MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1

# The types of values. `SEVERAL` is added to one for a list.
OBJECT, ANSI, UNICODE, TIME, BINARY, SEVERAL = 0x0D, 0x1E, 0x1F, 0x40, 0x102, 0x1000
_WHOLE_NUMBER_BYTES = {0x02: 2, 0x03: 4, 0x0B: 1}
EPOCH = datetime(1601, 1, 1)
# Outlook writes "None" as a day in the year 4501.
_NO_DATE = datetime(4500, 1, 1, tzinfo=UTC)

_UTF8, _WESTERN = 65001, 1252
# UTF-16 and ASCII say nothing of what a byte over 127 is.
_NO_ANSI_PAGES = (1200, 20127)
# By the code page of Windows: the charsets in which its users send mail, and their languages or locales.
_SCRIPTS = {
    874: ((), (0x1E,)),
    932: ((50220, 50221, 50222, 51932, 20932), (0x11,)),
    936: ((52936, 54936, 20936, 51936), (0x04,)),
    949: ((50225, 51949), (0x12,)),
    950: ((), (0x0404, 0x0C04, 0x1404)),
    1250: ((28592, 852), (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24)),
    1251: (
        (20866, 21866, 28595, 866),
        (0x02, 0x19, 0x22, 0x23, 0x28, 0x2F, 0x3F, 0x40, 0x44, 0x50, 0x0C1A, 0x1C1A, 0x201A, 0x281A, 0x301A, 0x082C),
    ),
    1253: ((28597,), (0x08,)),
    1254: ((28599,), (0x1F, 0x2C, 0x43)),
    1255: ((28598, 38598), (0x0D,)),
    1256: ((28596, 708), (0x01, 0x20, 0x29)),
    1257: ((28594, 28603), (0x25, 0x26, 0x27)),
    1258: ((), (0x2A,)),
}
_BY_CHARSET = {charset: page for page, (charsets, _) in _SCRIPTS.items() for charset in (page, *charsets)}
_BY_LANGUAGE = {language: page for page, (_, languages) in _SCRIPTS.items() for language in languages}
_LABELS = {
    **{28590 + number: f"iso-8859-{number}" for number in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    **{1200: "utf-16le", 10000: "macintosh", 20127: "us-ascii", 20866: "koi8-r", 21866: "koi8-u", 38598: "iso-8859-8"},
    **{50225: "iso2022_kr", 51932: "euc-jp", 51949: "euc-kr", 52936: "hz", 54936: "gb18030", _UTF8: "utf-8"},
}


class Ansi(bytes):
    """A text in its item's code page."""


@dataclass
class Item:
    """A mail, a meeting or any other item, or one of its recipients or attachments."""

    # What it is a part of, or is attached to.
    parent: "Item | None" = None
    values: dict[Key, Any] = field(default_factory=dict)
    recipients: list["Item"] = field(default_factory=list)
    # The `CONTENT` of each is bytes or an Item.
    attachments: list["Item"] = field(default_factory=list)

    def text(self, *keys: Key) -> str:
        """Return the first of these properties that has a text. A list's texts are joined."""
        for key in keys:
            value = self.values.get(key)
            texts = (self.decoded(one) if isinstance(one, Ansi) else one for one in _as_list(value))
            if text := "; ".join(one.strip("\0").strip() for one in texts if isinstance(one, str)):
                return text.replace("\r\n", "\n")
        return ""

    def number(self, key: Key) -> int:
        return value if isinstance(value := self.values.get(key), int) else 0

    def binary(self, key: Key) -> bytes:
        return value if isinstance(value := self.values.get(key), bytes) else b""

    def time(self, *keys: Key) -> datetime | None:
        return next((value for key in keys if isinstance(value := self.values.get(key), datetime)), None)

    def is_a(self, *classes: str) -> bool:
        """Whether its class is one of these, which are in lower case, or is derived from one."""
        return f"{self.text(CLASS).lower()}.".startswith(tuple(f"{name}." for name in classes))

    @property
    def internet_charset(self) -> str | None:
        """The charset in which it was or would be sent, which is that of its HTML."""
        return codec_of_page(self.number(_INTERNET_CODE_PAGE))

    def decoded(self, content: bytes) -> str:
        pages = list(self._code_pages()) or [_WESTERN]
        for codec in filter(None, map(codec_of_page, pages)):
            with suppress(UnicodeError):
                # Outlook shortens a subject by bytes, which may cut its last character in two.
                return codecs.getincrementaldecoder(codec)().decode(content.rstrip(b"\0"), final=codec == "utf-8")
        raise Unreadable(f"Its text is not in its code page, {pages[0]}. Save it again in Outlook's Unicode format.")

    def _code_pages(self) -> Iterator[int]:
        """Give the code pages that its texts may be in, from the likeliest.

        The internet code page only says how it travelled: mail that was sent as KOI8-R is saved as Windows-1251.
        """
        own, sent_as, locale = map(self.number, (MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _LOCALE))
        scripts = _BY_LANGUAGE.get(locale) or _BY_LANGUAGE.get(locale & 0x3FF), _BY_CHARSET.get(sent_as)
        yield from filter(None, (own not in _NO_ANSI_PAGES and own, sent_as == _UTF8 and sent_as, *scripts))
        if self.parent:
            yield from self.parent._code_pages()
        if any(scripts):
            # Other programs than Outlook save it as it travelled.
            yield sent_as
        elif locale or sent_as:
            yield _WESTERN


def codec_of_page(page: int) -> str | None:
    return codec_of(_LABELS.get(page, f"cp{page}"))


def value_of(kind: int, content: bytes) -> Any:
    """Return a single value of this type, or None for a type that is never shown."""
    if kind == UNICODE:
        return content.decode("utf-16le", "replace")
    if kind in (ANSI, BINARY):
        return Ansi(content) if kind == ANSI else content
    if kind in _WHOLE_NUMBER_BYTES:
        return int.from_bytes(content[: _WHOLE_NUMBER_BYTES[kind]], "little", signed=kind == 0x03)
    if kind == 0x05:
        return struct.unpack_from("<d", content)[0]
    if kind == TIME and (ticks := int.from_bytes(content[:8], "little")):
        with suppress(OverflowError):
            time = EPOCH.replace(tzinfo=UTC) + timedelta(microseconds=ticks // 10)
            return time if time < _NO_DATE else None
    return None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Cursor:
    """Reads a structure from its start. It raises EOFError at its end."""

    def __init__(self, content: bytes) -> None:
        self._content, self._place = content, 0

    @property
    def left(self) -> int:
        return len(self._content) - self._place

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise EOFError("one of its structures is cut off")
        self._place += size
        return self._content[self._place - size : self._place]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")
