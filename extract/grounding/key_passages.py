"""The passages of a long text that matter, for a model that chooses between values and for a reviewer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from extract.grounding.locate import TextIndex, index_of, scalars_of
from extract.records import JsonObject, Problem, Span

GAP = "\n[…]\n"
_CONTEXT = 300
_PLACES_OF_A_VALUE = 3
_MOST_VALUES = 60


def passages(text: str, places: Iterable[Span], room: int, context: int = _CONTEXT) -> str:
    """Return the text around as many of `places` as fit in `room` characters. Earlier ones in the list win."""
    windows: list[Span] = []
    for start, end in places:
        wider = _joined([*windows, _around(text, (start, min(end, start + room // 4)), context)])
        if sum(last - first + len(GAP) for first, last in wider) + len(GAP) <= room:
            windows = wider
    if not windows:
        windows = [(0, max(room - len(GAP), 0))]
    shown = GAP.join(text[start:end].strip("\n") for start, end in windows)
    return GAP.lstrip() * (windows[0][0] > 0) + shown + GAP.rstrip() * (windows[-1][1] < len(text))


def places_of(value: Any, text: str, within: Span) -> list[Span]:
    """Return the first places and the last of a value, or of its rarest member, in one stretch of the text."""
    found = _rarest(value, TextIndex(text[within[0] : within[1]]))
    return [(start + within[0], end + within[0]) for start, end in found]


def for_review(text: str, answer: JsonObject, problems: Sequence[Problem], room: int) -> str:
    """Return a text whole if it fits. Else return what the problems are about, its start and end, and its values."""
    if len(text) <= room:
        return text
    return passages(text, islice(_worth_reading(text, answer, problems), _MOST_VALUES), room)


def _worth_reading(text: str, answer: JsonObject, problems: Sequence[Problem]) -> Iterator[Span]:
    whole = index_of(text)
    for problem in problems:
        for value in _values_around(answer, problem):
            if found := places_of(value, text, problem.span) if problem.span else _rarest(value, whole):
                yield from found
                break
        else:
            yield from filter(None, [problem.span])
    yield from ((0, 4 * _CONTEXT), (max(len(text) - 4 * _CONTEXT, 0), len(text)))
    for value in sorted(answer.values(), key=lambda value: isinstance(value, list)):
        for member in value if isinstance(value, list) else [value]:
            yield from _rarest(member, whole)[:1] or [(0, 0)]


def _values_around(answer: JsonObject, problem: Problem) -> list[Any]:
    """Return the list items that a problem is in, which are easier to find than one value, or else its own value."""
    value: Any = answer
    items = []
    for step in problem.path:
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            items.append(value := value[step])
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return items[::-1] or ([value] if problem.path else [])


def _rarest(value: Any, index: TextIndex) -> list[Span]:
    found = (list(index.find(scalar)) for scalar in islice(scalars_of(value), 20))
    places = min(filter(None, found), key=len, default=[])
    return places if len(places) <= _PLACES_OF_A_VALUE else [*places[: _PLACES_OF_A_VALUE - 1], places[-1]]


def _around(text: str, place: Span, context: int) -> Span:
    """Widen a place by `context`, and trim that to whole lines where their ends are near enough."""
    start, end = max(place[0] - context, 0), min(place[1] + context, len(text))
    first_end, last_end = text.find("\n", start, place[0]), text.rfind("\n", place[1], end)
    return first_end + 1 if start and first_end >= 0 else start, last_end if end < len(text) and last_end >= 0 else end


def _joined(windows: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(windows):
        if joined and start <= joined[-1][1] + len(GAP):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
