"""The question that settles the single values on which a record's parts differ."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from extract.grounding import passages, places_of
from extract.planning.placing import Given
from extract.records import FieldPath, Problem, Span, dotted
from extract.text import dump_json, excerpt

Conflicts = Mapping[FieldPath, Sequence[Given]]

_MOST_CONTEXT = 300
_LEAST_CONTEXT = 30
_LONGEST_VALUE = 300
_VALUES_IN_A_PROBLEM = 5


def question(text: str, conflicts: Conflicts, room: int) -> tuple[str, str]:
    """Return the passages that hold the candidates, and the note that lists those, in about `room` characters."""
    candidates = [(path, givers) for path, given in conflicts.items() for givers in _by_value(given).values()]
    width = max(min(_LONGEST_VALUE, room // (2 * len(candidates))), _LEAST_CONTEXT)
    lines = (
        f"- {dotted(path)}: {' or '.join(excerpt(value, width) for value in _by_value(given))}"
        for path, given in conflicts.items()
    )
    note = "\n".join(
        [
            "These are passages of one long record. Its parts were read separately, and gave different values:",
            *lines,
            "For each of these fields, give the value that is right for the record as a whole.",
        ]
    )
    room = max(room - len(note), room // 2)
    # Every candidate gets one passage before any gets a second.
    in_turn = zip_longest(*(_places(text, givers) for _, givers in candidates))
    context = max(min(_MOST_CONTEXT, room // (3 * len(candidates))), _LEAST_CONTEXT)
    return passages(text, (place for turn in in_turn for place in turn if place), room, context), note


def unsettled(conflicts: Conflicts) -> list[Problem]:
    """Tell a reviewer each value that no model chose between, with the part that gave it."""
    return [
        Problem(f"the parts of the text differ, and one gives {excerpt(value, 100)}", path, _span(givers[0]))
        for path, given in conflicts.items()
        for value, givers in list(_by_value(given).items())[:_VALUES_IN_A_PROBLEM]
    ]


def _by_value(given: Sequence[Given]) -> dict[str, list[Given]]:
    by_value: dict[str, list[Given]] = {}
    for giver in given:
        by_value.setdefault(dump_json(giver.value), []).append(giver)
    return by_value


def _places(text: str, givers: Sequence[Given]) -> list[Span]:
    """Return the value's places in the first and last part that gave it, or else the first part's start."""
    found = [place for giver in (givers[0], givers[-1]) for place in places_of(giver.value, text, _span(giver))]
    return list(dict.fromkeys(found)) or [(_span(givers[0])[0],) * 2]


def _span(given: Given) -> Span:
    return given.reading.excerpt.own[0]
