"""The traces of a JSON escape that a model got wrong. Each is a fault only where the record's text lacks it."""

import json
import re
from functools import cached_property

# A model may lay out its own text with tabs and line ends, so those need more evidence.
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
_LAYOUT = re.compile(r"([\t\n\r])(?=(\w\w?\w?))")
_LAYOUT_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# An escape that is written out: with its backslash doubled or lost, or in Python's spelling.
_WRITTEN_OUT = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|u00[a-fA-F][0-9a-fA-F]"
    r"|\\x[0-9a-fA-F]{2}"
)
_WRITTEN_LAYOUT = re.compile(r"\\[nrt]")


def is_plain_text(value: str) -> bool:
    """A quick test that nearly every value passes."""
    return value.isprintable() and "\\" not in value and "u00" not in value and "\ufffd" not in value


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
        for written in _WRITTEN_OUT.findall(value):
            if (meant := _meaning(written)) in self._characters and written not in self._written_out:
                return f"the escape {written} where the text has {meant}"
        # Code or JSON may have these, so they count only in a copy of the text.
        if (found := _WRITTEN_LAYOUT.search(value)) and self._is_copied(_WRITTEN_LAYOUT.sub(" ", value)):
            return None if self._is_copied(value) else f"the escape {found[0]} where the text has white space"
        return None

    def _is_copied(self, value: str) -> bool:
        return bool(value.strip()) and " ".join(value.split()) in self._on_one_line

    @cached_property
    def _on_one_line(self) -> str:
        return " ".join(self._text.split())

    @cached_property
    def _written_out(self) -> set[str]:
        return set(_WRITTEN_OUT.findall(self._text))

    def _stands_for_text(self, control: str, after: str) -> bool:
        """C:\\temp with its backslash not doubled has a tab, and £5 as \\u000a35 has a line end."""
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


def _meaning(escape: str) -> str:
    as_json = "\\" + escape.removeprefix("\\").replace("x", "u00")
    return str(json.loads(f'"{as_json}"'))
