"""Cutting a long text into parts that overlap a little."""

import re
from collections.abc import Iterator

from extract.records import Part, Span

_MOST_OVERLAP = 1000
_OVERLAP_SHARE = 0.1
_LINE_START = re.compile(r"(?<=[\n\f])")
_SENTENCE_START = re.compile(r"(?<=[.!?;] )|(?<=[\u3002\uff01\uff1f])")
_INDENT = re.compile(r"(?<=\n)[ \t]*(?=\S)")
_WORD_START = re.compile(r"(?<=\s)")


def split(text: str, stretch: Span, size: int) -> Iterator[Part]:
    """Parts of at most `size` characters, overlap included, that cover one stretch of the text."""
    # It is imported only now, since most runs split nothing.
    from semantic_text_splitter import TextSplitter

    position, end = stretch
    while position < end:
        start = _overlap_start(text, position, min(int(size * _OVERLAP_SHARE), _MOST_OVERLAP))
        room = size - (position - start)
        # The library's time grows with the square of a text that has no line ends, so it sees only a window.
        # To it a page break is no boundary, and one more line end is a strong one.
        window = text[position : min(position + 2 * room, end)].replace("\f", "\n")
        length = len(TextSplitter(room, trim=False).chunks(window)[0])
        if position + length < end:
            length = _outside_an_entry(window, length)
        yield Part(start, position, position + length)
        position += length


def _outside_an_entry(window: str, cut: int) -> int:
    """Indented lines go on from the line above them, so a cut before one moves up to that line, if it is near."""
    if not (following := _INDENT.match(window, cut + (window[cut : cut + 1] == "\n"))):
        return cut
    heads = [each for each in _INDENT.finditer(window, max(cut // 2, 1), cut) if len(each[0]) < len(following[0])]
    return min(reversed(heads), key=lambda each: len(each[0])).start() if heads else cut


def _overlap_start(text: str, cut: int, most: int) -> int:
    """Whole lines if they fit, else whole sentences. Loose words are repeated only if the cut is inside a sentence."""
    is_clean = text[cut] in "\n\f" or _LINE_START.match(text, cut) or _SENTENCE_START.match(text, cut)
    for boundary in (_LINE_START, _SENTENCE_START, *([] if is_clean else [_WORD_START])):
        found = boundary.search(text, max(cut - most, 0), cut)
        if found and text[found.start() : cut].strip():
            return found.start()
    return cut if is_clean else max(cut - most, 0)
