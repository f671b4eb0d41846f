"""A sample as the page shows it: the text with its highlights, beside the values. Every part has a bounded size."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from extract.grounding import scalars_by_path
from extract.grounding.evidence import chosen_places
from extract.records import FieldPath, Span, dotted
from extract.schema.layout import TableLayout
from extract.store.db import How
from extract.store.queries import Sample
from extract.store.rows import Tie
from extract.text import dump_json, excerpt, printable

_VALUES = 24
_PROBLEMS = 4
_VALUE_WIDTH = 160
_PROBLEM_WIDTH = 300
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


@dataclass(frozen=True)
class Value:
    path: FieldPath
    text: str | None
    is_in_text: bool
    is_faulty: bool
    # What it is matched with, where its field is matched.
    match: str | None


class Card:
    def __init__(self, sample: Sample, layout: TableLayout) -> None:
        faulty = {path for path in sample.values for problem in sample.problems if problem.within([path])}
        # Where not all fit, faulty values go first and empty ones last.
        kept = set(sorted(sample.values, key=lambda path: (path not in faulty, sample.values[path] is None))[:_VALUES])
        values = {path: value for path, value in sample.values.items() if path in kept}
        places = _places_shown(values, sample.text, sample.places, layout)
        text, found = _highlights(sample.text, places)
        in_text = {path for _, path in places}
        self.sample = sample
        self.id = excerpt(sample.id, _VALUE_WIDTH)
        self.text = _only_values(text, found) if sample.is_withheld else _pieces(text, found)
        self.values = [
            Value(path, _shown(value), path in in_text, path in faulty, _match(sample.ties.get(path)))
            for path, value in values.items()
        ]
        self.more_values = len(sample.values) - len(values)
        self.problems = [excerpt(str(problem), _PROBLEM_WIDTH) for problem in sample.problems[:_PROBLEMS]]
        self.more_problems = len(sample.problems[_PROBLEMS:])


def _shown(value: Any) -> str | None:
    if value is None:
        return None
    is_json = isinstance(value, dict | list | bool) or value == ""
    return excerpt(dump_json(value) if is_json else str(value), _VALUE_WIDTH)


def _match(tie: Tie | None) -> str | None:
    if tie and tie.entry_id is None:
        return "waits for a match" if tie.how is How.WAITING else "no match"
    return tie and excerpt(f"→ {tie.entry_id}: {tie.entry}", _VALUE_WIDTH)


def _places_shown(
    values: Mapping[FieldPath, Any], text: str, stored: Mapping[str, Span], layout: TableLayout
) -> list[tuple[Span, FieldPath]]:
    """Return the stored places of these values, or with none stored, those that the same rule chooses."""
    members = {path: dict(islice(scalars_by_path(value, path), _MEMBERS)) for path, value in values.items()}
    if not stored:
        wanted = {path: value for inside in members.values() for path, value in inside.items()}
        stored = {dotted(path): span for path, span in chosen_places(wanted, text, None, layout.by_path).items()}
    found = ((stored.get(dotted(member)), path) for path, inside in members.items() for member in inside)
    return [(span, path) for span, path in found if span and span[1] - span[0] <= _LONGEST_VALUE]


def _highlights(text: str, places: Sequence[tuple[Span, FieldPath]]) -> tuple[str, dict[Span, FieldPath]]:
    """Return the text as it is shown, and the places in it. Of two that overlap, the earlier or longer stays."""
    shown, found, done = "", {}, 0
    for (start, end), path in sorted(places, key=lambda place: (place[0][0], -place[0][1])):
        if start >= done:
            before, quote = (shown + _tidy(text[done:start])).lstrip(), _tidy(text[start:end])
            shown, done = before + quote, end
            found[len(before), len(shown)] = path
    return (shown + _tidy(text[done:])).strip(), found


def _tidy(text: str) -> str:
    return printable(unicodedata.normalize("NFC", text))


def _pieces(text: str, found: Mapping[Span, FieldPath]) -> list[Piece]:
    """Return a short text whole, and of a long one, its start and the surroundings of its values."""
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


def _only_values(text: str, found: Mapping[Span, FieldPath]) -> list[Piece]:
    """Return the values as the text writes them, with all around them left out."""
    values = (Piece(text[start:end], path) for (start, end), path in found.items())
    return [Piece(), *(piece for value in values for piece in (value, Piece()))]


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
