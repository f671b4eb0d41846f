"""Cutting a long text into parts that overlap a little."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from extract.grounding import GAP
from extract.planning.excerpts import headings_above, room_for_headings
from extract.planning.part_size import SHORTEST_WITH_SEVERAL_ITEMS, load_of
from extract.records import Part, Scope, Span

_MOST_OVERLAP = 500
_OVERLAP_OF_A_LINE = 80
_LINE_START = re.compile(r"(?<=[\n\f])")
_SENTENCE_START = re.compile(r"(?<=[.!?;] )|(?<=[\u3002\uff01\uff1f])")
_INDENT = re.compile(r"(?<=\n)[ \t]*(?=\S)")
_WORD_START = re.compile(r"(?<=\s)")


def split(text: str, stretch: Span, size: int, most_load: int | None = None) -> Iterator[Scope]:
    """Yield parts that cover one stretch of the text.

    Each has at most `size` characters with its overlap and headings, and about `most_load` at most.
    """
    # It is imported only now, since most runs split nothing.
    from semantic_text_splitter import TextSplitter

    position, end = stretch
    while position < end:
        before = text[max(position - size, 0) : position][::-1]
        length = _within_load(before, size, most_load)
        overlap = min(length // 10, max(length // 25, _OVERLAP_OF_A_LINE), _MOST_OVERLAP)
        start = _overlap_start(text, position, overlap)
        length = _within_load(text[start : start + size], size, most_load)
        headings = headings_above(text, (start, start + length), room_for_headings(size))
        for_headings = sum(last - first + len(GAP) for first, last in headings)
        room = max(min(length, size - for_headings) - (position - start), 1)
        # The library's time grows with the square of a text that has no line ends, so it sees only a window.
        # To it a page break is no boundary, and one more line end is a strong one.
        window = text[position : min(position + 2 * room, end)].replace("\f", "\n")
        length = len(TextSplitter(room, trim=False).chunks(window)[0])
        if position + length < end:
            length = _outside_an_entry(window, length)
        yield Scope(Part(start, position, position + length), headings=for_headings)
        position += length


def _within_load(text: str, size: int, most_load: int | None) -> int:
    """Return how many characters at the start of a text have at most that load, or `size` if all do."""
    if most_load is None:
        return size
    # The search is narrowed first, since the text may be very long and each step reads it from its start.
    reach = SHORTEST_WITH_SEVERAL_ITEMS
    while load_of(text[:reach]) <= most_load:
        if reach >= len(text):
            return size
        reach *= 2
    length = bisect_right(range(reach), most_load, key=lambda length: load_of(text[:length]))
    return min(max(length, SHORTEST_WITH_SEVERAL_ITEMS), size)


def _outside_an_entry(window: str, cut: int) -> int:
    """Move a cut before an indented line up to the line that it continues, if that is near."""
    if not (following := _INDENT.match(window, cut + (window[cut : cut + 1] == "\n"))):
        return cut
    heads = [head for head in _INDENT.finditer(window, max(cut // 2, 1), cut) if len(head[0]) < len(following[0])]
    return min(reversed(heads), key=lambda head: len(head[0])).start() if heads else cut


def _overlap_start(text: str, cut: int, most: int) -> int:
    """Return where a part's overlap starts: at a line, else at a sentence, and at a word only in a cut sentence."""
    is_clean = text[cut] in "\n\f" or _LINE_START.match(text, cut) or _SENTENCE_START.match(text, cut)
    for boundary in (_LINE_START, _SENTENCE_START, *([] if is_clean else [_WORD_START])):
        found = boundary.search(text, max(cut - most, 0), cut)
        if found and text[found.start() : cut].strip():
            return found.start()
    return cut if is_clean else max(cut - most, 0)
