"""What can be learned from some examples: where their values stand, and which fields share a tagger."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from extract.backends.learned.examples import Example
from extract.backends.learned.fields import FieldKind, PlainField
from extract.backends.learned.meanings import conventions_shown
from extract.backends.learned.model import Question
from extract.backends.learned.prepared import Place
from extract.backends.learned.tagger import Placed, TaggedField
from extract.grounding import TextIndex
from extract.text import dump_json

# A tagger's time grows with the square of its fields.
_MOST_FIELDS_OF_A_TAGGER = 20
# What happens in at most this share of the rows is an exception.
_RARE = 0.02
_USUAL = 0.95


class LabelCount(NamedTuple):
    given: int
    not_in_text: int


class Labels:
    def __init__(self, fields: Sequence[PlainField], examples: Sequence[Example]) -> None:
        self._examples = examples
        self._answers = [each.values for each in examples if each.values is not None]
        in_the_text = [each for each in fields if each.is_in_the_text]
        self._places = [_places_by_field(example, in_the_text) for example in examples]
        self.counts = {field.name: self._count(field) for field in fields}
        # The reason for each field that cannot be learned, by its name.
        self.unlearnable = {field.name: why for field in fields if (why := self._why_not(field))}
        questions = (self._question(field) for field in fields if field.kind is FieldKind.CHOICE)
        self.questions = [each for each in questions if each.options]
        tagged = [
            self._tagged(field)
            for field in in_the_text
            if field.name not in self.unlearnable and (count := self.counts[field.name]).given > count.not_in_text
        ]
        self.groups = self._grouped(tagged)

    def placed(self, row: int, fields: Sequence[TaggedField]) -> Placed:
        return [self._places[row].get(field.name, []) for field in fields]

    def _count(self, field: PlainField) -> LabelCount:
        lost = sum(not places for row in self._places for places in row.get(field.name, ()))
        return LabelCount(sum(len(each[field.name]) for each in self._answers), lost)

    def _why_not(self, field: PlainField) -> str | None:
        given, lost = self.counts[field.name]
        if field.kind is FieldKind.OTHER and given:
            return "it is no string, number, date, choice or boolean, nor a list of them"
        if 2 * lost > given and lost > max(_RARE * len(self._answers), 2):
            return f"{lost:,} of its {given:,} values are not in their text"
        return None

    def _question(self, field: PlainField) -> Question:
        held = (answer[field.name] or [None] * (not field.is_list) for answer in self._answers)
        options = {dump_json(value): value for each in held for value in each}
        return Question(field.name, [options[key] for key in sorted(options)], field.is_list)

    def _tagged(self, field: PlainField) -> TaggedField:
        conventions, held = Counter[str](), [answer[field.name] for answer in self._answers]
        for example, row in zip(self._examples, self._places, strict=True):
            values = dict.fromkeys((example.values or {}).get(field.name, ()))
            for value, places in zip(values, row.get(field.name, ()), strict=True):
                for span in map(example.words.span_of, places[:1]):
                    for names in conventions_shown(field.kind, example.words.text, span, value):
                        conventions.update(names)
        is_usual = sum(map(bool, held)) >= _USUAL * len(held)
        repeats = sum(len(set(each)) < len(each) for each in held) > _RARE * len(held)
        return TaggedField(field.name, field.kind, field.is_list, is_usual, repeats, dict(conventions))

    def _grouped(self, fields: Sequence[TaggedField]) -> list[list[TaggedField]]:
        """Two fields that often have the same words, such as an address and its city, go to different taggers."""
        clashes = Counter(
            frozenset((one, other))
            for row in self._places
            for one, other in combinations(row, 2)
            if any(_are_covered(a, b) or _are_covered(b, a) for a in row[one][:3] for b in row[other][:3])
        )
        groups: list[list[TaggedField]] = []
        for field in fields:
            for group in groups:
                most = max(clashes[frozenset((field.name, each.name))] for each in group)
                if most <= max(_RARE * len(self._answers), 1) and len(group) < _MOST_FIELDS_OF_A_TAGGER:
                    group.append(field)
                    break
            else:
                groups.append([field])
        return groups


def _places_by_field(example: Example, fields: Sequence[PlainField]) -> dict[str, list[list[Place]]]:
    words, index, values = example.words, TextIndex(example.words.text), example.values or {}
    return {
        field.name: [words.places_of(each, field.kind, index) for each in dict.fromkeys(values[field.name])]
        for field in fields
        if values.get(field.name)
    }


def _are_covered(places: Sequence[Place], others: Sequence[Place]) -> bool:
    return bool(places) and all(any(start < last and first < end for first, last in others) for start, end in places)
