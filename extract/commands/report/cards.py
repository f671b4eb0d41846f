"""A sample as the page shows it: the text with its highlights, beside the values. Every part has a bounded size."""

from dataclasses import dataclass
from typing import Any

from extract.commands.report.highlight import Piece, highlights, only_values, pieces, places_shown
from extract.records import FieldPath
from extract.schema.layout import TableLayout
from extract.store.queries import Sample
from extract.text import dump_json, excerpt

_VALUES = 24
_PROBLEMS = 4
_VALUE_WIDTH = 160
_PROBLEM_WIDTH = 300


@dataclass(frozen=True)
class CardValue:
    path: FieldPath
    text: str | None
    is_in_text: bool
    is_faulty: bool


@dataclass(frozen=True)
class Card:
    sample: Sample
    id: str
    text: list[Piece]
    values: list[CardValue]
    more_values: int
    problems: list[str]
    more_problems: int


def card_of(sample: Sample, layout: TableLayout) -> Card:
    faulty = {path for path in sample.values for each in sample.problems if each.within([path])}
    # Where not all fit, faulty values go first and empty ones last.
    kept = set(sorted(sample.values, key=lambda path: (path not in faulty, sample.values[path] is None))[:_VALUES])
    values = {path: value for path, value in sample.values.items() if path in kept}
    places = places_shown(values, sample.text, sample.places, layout)
    text, found = highlights(sample.text, places)
    in_text = {path for _, path in places}
    return Card(
        sample,
        excerpt(sample.id, _VALUE_WIDTH),
        only_values(text, found) if sample.is_withheld else pieces(text, found),
        [CardValue(path, _shown(value), path in in_text, path in faulty) for path, value in values.items()],
        len(sample.values) - len(values),
        [excerpt(str(problem), _PROBLEM_WIDTH) for problem in sample.problems[:_PROBLEMS]],
        len(sample.problems[_PROBLEMS:]),
    )


def _shown(value: Any) -> str | None:
    if value is None:
        return None
    is_json = isinstance(value, dict | list | bool) or value == ""
    return excerpt(dump_json(value) if is_json else str(value), _VALUE_WIDTH)
