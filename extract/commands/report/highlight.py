"""Where extracted values stand in their text, and the parts of a long text that show them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from extract.evidence import chosen_places
from extract.grounding import scalars_by_path
from extract.records import FieldPath, Span, dotted
from extract.schema.layout import TableLayout
from extract.text import printable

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


def places_shown(
    values: Mapping[FieldPath, Any], text: str, stored: Mapping[str, Span], layout: TableLayout
) -> list[tuple[Span, FieldPath]]:
    """The stored places of these values. With none stored, those that the same rule chooses."""
    members = {path: dict(islice(scalars_by_path(value, path), _MEMBERS)) for path, value in values.items()}
    if not stored:
        wanted = {path: value for each in members.values() for path, value in each.items()}
        stored = {dotted(path): span for path, span in chosen_places(wanted, text, None, layout.by_path).items()}
    found = ((stored.get(dotted(member)), path) for path, each in members.items() for member in each)
    return [(span, path) for span, path in found if span and span[1] - span[0] <= _LONGEST_VALUE]


def highlights(text: str, places: Sequence[tuple[Span, FieldPath]]) -> tuple[str, dict[Span, FieldPath]]:
    """The text as the page shows it, and the places in that. Of two that overlap, the earlier or longer one stays."""
    shown, found, done = "", {}, 0
    for (start, end), path in sorted(places, key=lambda each: (each[0][0], -each[0][1])):
        if start >= done:
            before, quote = (shown + _tidy(text[done:start])).lstrip(), _tidy(text[start:end])
            shown, done = before + quote, end
            found[len(before), len(shown)] = path
    return (shown + _tidy(text[done:])).strip(), found


def _tidy(text: str) -> str:
    return printable(unicodedata.normalize("NFC", text))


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


def only_values(text: str, found: Mapping[Span, FieldPath]) -> list[Piece]:
    """The values as the text writes them, with all around them left out."""
    return [
        *(piece for (start, end), path in found.items() for piece in (Piece(), Piece(text[start:end], path))),
        Piece(),
    ]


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
