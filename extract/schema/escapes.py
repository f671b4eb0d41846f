"""The traces of a JSON escape that a model got wrong. Each is a fault only where the record's text lacks it."""

import re
from functools import cached_property

# A model may lay out its own text with tabs and line ends, so those need more evidence.
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
_LAYOUT = re.compile(r"([\t\n\r])(?=(\w\w?\w?))")
_LAYOUT_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
_ESCAPED_TWICE = re.compile(r"\\u([0-9a-fA-F]{4})")


def is_plain_text(value: str) -> bool:
    """A quick test that nearly every value passes."""
    return value.isprintable() and "\\u" not in value and "\ufffd" not in value


class Escapes:
    def __init__(self, text: str) -> None:
        self._text = text

    def mangled_in(self, value: str) -> str | None:
        """What is wrong with a value, if anything is."""
        layout = (control for control, after in _LAYOUT.findall(value) if self._stands_for_text(control, after))
        for each in (*_CONTROL.findall(value), *layout):
            if each not in self._characters:
                kind = "replacement" if each == "\ufffd" else "control"
                return f"the {kind} character U+{ord(each):04X}, which the text does not have"
        for found in _ESCAPED_TWICE.finditer(value):
            if (meant := chr(int(found[1], 16))) in self._characters and found[0] not in self._written_escapes:
                return f"the escape {found[0]} where the text has {meant}"
        return None

    def _stands_for_text(self, control: str, after: str) -> bool:
        """C:\\temp with its backslash not doubled has a tab, and £5 as \\u000a35 has a line end."""
        if _LAYOUT_ESCAPES[control] + after in self._written_escapes:
            return True
        is_hex = after[0] in "0123456789abcdefABCDEF"
        return is_hex and chr(16 * ord(control) + int(after[0], 16)) + after[1:2] in self._pairs

    @cached_property
    def _characters(self) -> set[str]:
        return set(self._text)

    @cached_property
    def _written_escapes(self) -> set[str]:
        return set(re.findall(r"\\[tnr]\w{1,3}|\\u[0-9a-fA-F]{4}", self._text))

    @cached_property
    def _pairs(self) -> set[str]:
        """Each character whose escape can turn into a tab or a line end, with the next one."""
        return set(re.findall(r"(?=([\x90-\xaf\xd0-\xdf]\w?))", self._text))
