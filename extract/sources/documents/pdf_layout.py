"""A page as it is printed keeps each label beside its value. Only columns of prose have to be read one by one."""

import re
from collections import Counter

from liteparse.types import LayoutBlock, ParsedPage

from extract.text import as_line

_BLANK_LINES = re.compile(r"\n\n\n+")
# A run of words that is a line of prose, and not a table's cell or an address.
_PROSE_WORDS = 4
_LEAST_LINES, _LEAST_SHARE = 3, 0.3


def tidied(text: str) -> str:
    lines = map(str.rstrip, text.replace("\f", "\n").split("\n"))
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip("\n")


def has_columns(text: str) -> bool:
    lines = list(filter(None, text.split("\n")))
    least = max(_LEAST_LINES, _LEAST_SHARE * len(lines))
    # This is far quicker, and settles most pages.
    wordy = [line for line in lines if "  " in line.lstrip() and len(line.split()) >= 2 * _PROSE_WORDS]
    return len(wordy) >= least and sum(map(_is_side_by_side, wordy)) >= least


def _is_side_by_side(line: str) -> bool:
    return sum(run.count(" ") >= _PROSE_WORDS for run in line.split("  ") if run) > 1


def in_reading_order(page: ParsedPage) -> str | None:
    """None if the library finds no columns, or its blocks lack anything that the page has."""
    if not (page.complexity and page.complexity.layout and page.complexity.layout.column_count > 1):
        return None
    text = "\n\n".join(filter(None, map(_text_of, page.blocks or ())))
    return None if Counter(filter(str.isalnum, page.text)) - Counter(text) else text


def _text_of(block: LayoutBlock) -> str:
    rows = [as_line([cell.text for cell in row]) for row in (block.header, *(block.rows or ())) if row]
    return "\n".join(rows or block.lines or [" ".join(filter(None, [block.marker, block.text]))])
