"""A text as lines or words, and the shape by which one line is like another."""

import re
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from extract.records import Span

WORD, INTEGER, DECIMAL = "a", "9", "9.9"
TOKEN = re.compile(r"[^\W_]+(?:(?:[./:'_-]|(?<=\d),(?=\d))[^\W_]+)*")
_LINE = re.compile(r"[^\n\r\f]+")
# Lists, tags and JSON need no space after a word.
_WORD_END = r'[,;|>\u3001\u3002\uff0c\uff1a]|":'
_WORD = re.compile(rf"(?:(?!{_WORD_END})\S)+(?:{_WORD_END})*")
_CELLS_OF_NUMBERS = re.compile(r"(?<![^,\n])[\d.-]+(?:,[\d.-]+)+(?![^,\r\n])")
_INTEGER = re.compile(r"\d+(?:[,']\d{2,3})*[,']\d{3}|\d+")
_DECIMAL = re.compile(r"(?:\d+|\d{1,3}(?:[,.']\d{2,3})*[,.']\d{3})[.,]\d+")
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")


class Units:
    """A text's lines that are not blank, or its words. A list's items are placed on these."""

    def __init__(self, text: str, *, by_words: bool = False) -> None:
        self._text = text
        self.by_words = by_words
        pattern = _WORD if by_words else _LINE
        self.spans = [found.span() for found in pattern.finditer(text) if not found[0].isspace()]
        self._starts = [start for start, _ in self.spans]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, number: int) -> str:
        start, end = self.spans[number]
        return self._text[start:end]

    def at(self, offset: int) -> int:
        """Return the number of the unit that has this character, or else of the one before it."""
        return max(bisect_right(self._starts, offset) - 1, 0)

    def under(self, span: Span) -> range:
        """Return the numbers of the units that a stretch of the text touches."""
        first = self.at(span[0])
        first += bool(self.spans) and self.spans[first][1] <= span[0]
        return range(first, min(self.at(span[1] - 1) + 1, len(self)))


@lru_cache(maxsize=8)
def units_of(text: str, *, by_words: bool = False) -> Units:
    return Units(text, by_words=by_words)


def with_cells_apart(text: str) -> str:
    """Put a tab for each comma between numbers in a row of CSV, where 7,250 may be two cells."""
    return _CELLS_OF_NUMBERS.sub(lambda found: found[0].replace(",", "\t"), text)


class Shape(NamedTuple):
    """A line without its content: "- 3 boxes of nails: 4.50" is a dash, an integer, words, a colon and a decimal."""

    kinds: tuple[str, ...]

    @property
    def figures(self) -> Counter[str]:
        """The line's count of each kind of number, date and code."""
        return Counter(kind for kind in self.kinds if "9" in kind)


@lru_cache(maxsize=1 << 14)
def shape_of(line: str) -> Shape:
    line = (with_cells_apart(line) if line.count(",") > 1 else line).strip()
    kinds = [line[0]] if line and not line[0].isalnum() else []
    for found in TOKEN.finditer(line):
        if (kind := kind_of(found[0])) != WORD or kinds[-1:] != [WORD]:
            kinds.append(kind)
        if line.startswith(":", found.end()):
            kinds.append(":")
    return Shape(tuple(kinds))


@lru_cache(maxsize=4096)
def kind_of(token: str) -> str:
    """Return WORD, INTEGER or DECIMAL, or else the token's pattern: "9/9/9" for a date, and "a-9" for SKU-12."""
    if not _DIGITS.search(token):
        return WORD
    if _INTEGER.fullmatch(token):
        return INTEGER
    return DECIMAL if _DECIMAL.fullmatch(token) else _DIGITS.sub("9", _LETTERS.sub("a", token))
