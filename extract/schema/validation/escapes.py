"""The traces of an escape or an encoding that went wrong. Each is a fault only where the record's text lacks it."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from extract.text import lazy_pattern

# A model may lay out its own text with tabs and line ends, so those need more evidence.
_CONTROL = lazy_pattern(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
_LAYOUT = lazy_pattern(r"([\t\n\r])(?=(\w\w?\w?))")
_LAYOUT_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# An escape that is written out: with its backslash doubled or lost, or in Python's spelling.
_WRITTEN_OUT = lazy_pattern(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|u00[a-fA-F][0-9a-fA-F]"
    r"|\\x[0-9a-fA-F]{2}"
)
_WRITTEN_LAYOUT = lazy_pattern(r"\\[nrt]")
_BEYOND_ASCII = lazy_pattern(r"[^\x00-\x7f]+")
# The code pages in which UTF-8 is commonly misread: of Windows, the Mac and DOS, and those of East Asia.
_MISREADINGS = ("cp1252", "cp1250", "cp1251", "cp1254", "mac_roman", "cp437", "cp850", "gbk", "cp932", "cp949", "big5")
# What Windows-1252 makes of the UTF-8 of an accented letter, a sign, a quotation mark or an emoji. No word has these.
# The exception is Ã at the end of a word in capitals, as in «IRMÃ».
_LATER_BYTE = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}]"
_SURELY_MISREAD = lazy_pattern(f"(?:Â|(?<![A-ZÇ]{{2}})Ã)[\xa0-\xbf]|â€{_LATER_BYTE}|â\u201a¬|ðŸ{_LATER_BYTE}|ï¿½")
# Windows-1252 shows nothing, or a space, for the last byte of these characters. Each pattern is for what is left.
_WITH_A_BYTE_LOST = {lazy_pattern(r"(\w{0,40})Ã(\w{0,40})"): "àÁÍÏÐÝ", lazy_pattern("()â€()"): "\u201d"}


def is_plain_text(value: str) -> bool:
    """Whether a value surely has no such trace. This is quick, and nearly every value passes."""
    return value.isascii() and value.isprintable() and "\\" not in value and "u00" not in value


class Escapes:
    def __init__(self, text: str) -> None:
        self._text = text

    def mangled_in(self, value: str) -> str | None:
        """Return what is wrong with a value, if anything is."""
        layout = (control for control, after in _LAYOUT.findall(value) if self._stands_for_text(control, after))
        for character in (*_CONTROL.findall(value), *layout):
            if character not in self._characters:
                kind = "replacement" if character == "\ufffd" else "control"
                return f"the {kind} character U+{ord(character):04X}, which the text does not have"
        for written in _WRITTEN_OUT.findall(value):
            if (meant := _meaning(written)) in self._characters and written not in self._written_out:
                return f"the escape {written} where the text has {meant}"
        if not value.isascii() and (misread := self._misread_in(value)):
            return misread
        # Code or JSON may have these, so they count only in a copy of the text.
        if (found := _WRITTEN_LAYOUT.search(value)) and self._is_copied(_WRITTEN_LAYOUT.sub(" ", value)):
            return None if self._is_copied(value) else f"the escape {found[0]} where the text has white space"
        return None

    def _misread_in(self, value: str) -> str | None:
        for garbled in dict.fromkeys(_BEYOND_ASCII.findall(value)):
            for meant in _before_misreading(garbled):
                if self._has(meant) and not self._has(garbled):
                    return f"{garbled} where the text has {meant}"
            if (left := _readable_part(garbled)) and all(map(self._has, left)) and not self._has(garbled):
                return f"{garbled} where the text has letters such as {left[0]}"
        for pattern, characters in _WITH_A_BYTE_LOST.items():
            for found in pattern.finditer(value):
                for meant in (f"{found[1]}{character}{found[2]}" for character in characters):
                    if self._has(meant) and not self._has(found[0]):
                        return f"{found[0]} where the text has {meant}"
        garbled = next((found for found in _SURELY_MISREAD.findall(value) if not self._has(found)), "")
        return f"the garbled characters {garbled}, which the text does not have" if garbled else None

    def _has(self, characters: str) -> bool:
        return characters in self._text or characters.lower() in self._in_lower_case

    @cached_property
    def _in_lower_case(self) -> str:
        return unicodedata.normalize("NFC", self._text).lower()

    def _is_copied(self, value: str) -> bool:
        return bool(value.strip()) and " ".join(value.split()) in self._on_one_line

    @cached_property
    def _on_one_line(self) -> str:
        return " ".join(self._text.split())

    @cached_property
    def _written_out(self) -> set[str]:
        return set(_WRITTEN_OUT.findall(self._text))

    def _stands_for_text(self, control: str, after: str) -> bool:
        """Whether a tab or a line end is a mangled piece of the text, as in C:\\temp, or £5 written as \\u000a35."""
        if _LAYOUT_ESCAPES[control] + after in self._backslashed_words:
            return True
        is_hex = after[0] in "0123456789abcdefABCDEF"
        return is_hex and chr(16 * ord(control) + int(after[0], 16)) + after[1:2] in self._pairs

    @cached_property
    def _characters(self) -> set[str]:
        return set(self._text)

    @cached_property
    def _backslashed_words(self) -> set[str]:
        return set(re.findall(r"\\[tnr]\w{1,3}", self._text))

    @cached_property
    def _pairs(self) -> set[str]:
        """Each character whose escape can turn into a tab or a line end, with the next one."""
        return set(re.findall(r"(?=([\x90-\xaf\xd0-\xdf]\w?))", self._text))


def _before_misreading(garbled: str) -> Iterator[str]:
    """Yield each text whose UTF-8 reads as this in some code page."""
    for code_page in _MISREADINGS:
        with suppress(UnicodeError):
            meant = garbled.encode(code_page).decode()
            if not meant.isascii():
                yield meant


def _readable_part(garbled: str) -> str:
    """Return what can be read again of UTF-8 that was misread as Windows-1252, which lacks five bytes."""
    return garbled.encode("cp1252", "ignore").decode(errors="ignore")


def _meaning(escape: str) -> str:
    as_json = "\\" + escape.removeprefix("\\").replace("x", "u00")
    return str(json.loads(f'"{as_json}"'))
