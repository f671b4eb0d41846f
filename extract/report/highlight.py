"""Where extracted values stand in their text, and the parts of a long text that show them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from extract.records import FieldPath, Span
from extract.schema.locate import TextIndex, scalars_of

_LONGEST_VALUE = 500
_MEMBERS = 20
_SHOWN_WHOLE = 700
_CONTEXT = 60
_MOST_SHOWN = 2000


@dataclass(frozen=True)
class Piece:
    """A stretch of text, with the field whose value it is. With no text, it stands for a part that is left out."""

    text: str = ""
    path: FieldPath | None = None


def highlights(values: Mapping[FieldPath, Any], text: str) -> dict[Span, FieldPath]:
    """Each value takes its first occurrence that is still free. Long ones go first, as they can hold short ones."""
    index = TextIndex(text)
    members = ((path, each) for path, value in values.items() for each in islice(scalars_of(value), _MEMBERS))
    wanted = [(path, each) for path, each in members if len(str(each)) <= _LONGEST_VALUE]
    taken: dict[Span, FieldPath] = {}
    for path, value in sorted(wanted, key=lambda pair: -len(str(pair[1]))):
        for start, end in index.find(value):
            if all(end <= other_start or other_end <= start for other_start, other_end in taken):
                taken[start, end] = path
                break
    return dict(sorted(taken.items()))


def pieces(text: str, found: Mapping[Span, FieldPath]) -> list[Piece]:
    """A short text whole. Of a long one, its start and the surroundings of its values."""
    shown: list[Piece] = []
    position = 0
    for start, end in _windows(len(text), found):
        if start > position:
            shown.append(Piece())
        position = start
        for (first, last), path in found.items():
            if start <= first < end:
                shown += [Piece(text[position:first])] * (first > position) + [Piece(text[first:last], path)]
                position = last
        shown += [Piece(text[position:end])] * (end > position)
        position = end
    return shown + [Piece()] * (position < len(text))


def _windows(length: int, found: Mapping[Span, FieldPath]) -> list[Span]:
    if length <= _SHOWN_WHOLE or not found:
        return [(0, min(length, _SHOWN_WHOLE))]
    windows = [(0, 2 * _CONTEXT)]
    for first, last in found:
        start, end = first - _CONTEXT, min(last + _CONTEXT, length)
        if start <= windows[-1][1] + _CONTEXT:
            start, end = windows[-1][0], max(end, windows.pop()[1])
        windows.append((start, end))
        if sum(end - start for start, end in windows) > _MOST_SHOWN:
            windows[-1] = (start, last)
            break
    return windows
