"""One table's scores: counting the values that are right, and printing the counts and the worst misses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from extract import console
from extract.commands.evaluate.labels import Label, LabelledRow
from extract.commands.evaluate.pairing import paired
from extract.config.secrets import strike
from extract.grounding import folded
from extract.records import Accepted, JsonObject, Reason, Rejected, dotted, without_positions
from extract.runner.trial import Tried
from extract.schema.asking import Brief
from extract.schema.validation import Pair, field_names, stated_pairs
from extract.text import counted, excerpt

if TYPE_CHECKING:
    from extract.matching import Tie

WORST = 10
MISSES_SHOWN = 5
_VALUES_OF_ITEMS_SHOWN = 20


@dataclass
class Score:
    """Counts of non-null values. A wrong value counts against both precision and recall."""

    expected: int = 0
    given: int = 0
    right: int = 0

    def add(self, pair: Pair) -> None:
        self.expected += pair.expected is not None
        self.given += pair.given is not None
        self.right += pair.right

    def __add__(self, other: "Score") -> "Score":
        return Score(self.expected + other.expected, self.given + other.given, self.right + other.right)

    def as_dict(self) -> JsonObject:
        """Return the counts and their ratios, which are None where there was nothing to score."""
        totals = {"precision": self.given, "recall": self.expected, "f1": (self.given + self.expected) / 2}
        ratios = {name: self.right / (total or 1) if totals["f1"] else None for name, total in totals.items()}
        return ratios | vars(self)


@dataclass
class Miss:
    """A record that is not wholly right."""

    label: Label
    reject: Rejected | None
    # Each wrong value, after its item's number in the label. That is None for an extra item.
    wrong: list[tuple[int | None, Pair]]
    many: bool

    def as_dict(self) -> JsonObject:
        return {
            "id": self.label.input.id,
            "text": self.label.input.text,
            "reason": self.reject and self.reject.reason,
            "problems": [str(problem) for problem in self.reject.problems] if self.reject else [],
            "values": self.values(),
        }

    def values(self) -> list[JsonObject]:
        return [
            ({"item": item} if self.many else {})
            | {"field": pair.field, "expected": pair.expected, "given": pair.given}
            for item, pair in self.wrong
        ]


class Scores:
    def __init__(self, brief: Brief) -> None:
        self._shape, self.many = brief.schema.shape, brief.many
        self.records = 0
        self.overall = Score()
        self.fields = {name: Score() for name in field_names(self._shape)}
        # An item is right if all of its values are.
        self.items = Score()
        self.rejects: Counter[Reason] = Counter()
        self._misses: list[Miss] = []

    def add(self, label: Label, outcome: Tried | None) -> None:
        """Score the rows that a text gave against those of its label. A text that was not sent has no outcome."""
        expected, given = label.rows, outcome.rows if outcome else []
        rejects = [tried.result for tried in (outcome.walk() if outcome else ()) if isinstance(tried.result, Rejected)]
        answers = [row.accepted for row in expected], [cast(Accepted, row.result) for row in given]
        self.records += 1
        self.rejects.update(reject.reason for reject in rejects)
        self.items.expected += len(expected)
        self.items.given += len(given)
        wrong = []
        for one, other in paired(*answers, self._shape):
            wanted, found = None if one is None else answers[0][one], None if other is None else answers[1][other]
            pairs = stated_pairs(wanted, found, self._shape)
            if one is not None:
                pairs += _match_pairs(expected[one], [] if other is None else [tie for tie, _ in given[other].ties])
            for pair in pairs:
                self.overall.add(pair)
                self.fields.setdefault(pair.field, Score()).add(pair)
            wrong += [(None if one is None else one + 1, pair) for pair in pairs if not pair.right]
            self.items.right += None not in (one, other) and all(pair.right for pair in pairs)
        if wrong:
            wrong.sort(key=lambda miss: miss[0] or len(expected) + 1)
            self._misses.append(Miss(label, next(iter(rejects), None), wrong, self.many))

    @property
    def attempted(self) -> int:
        return self.items.given + self.rejects.total() if self.many else self.records

    @property
    def reject_rate(self) -> float:
        return reject_rate(self.rejects, self.attempted)

    @property
    def worst(self) -> list[Miss]:
        return sorted(self._misses, key=lambda miss: -len(miss.wrong))[:WORST]

    def as_dict(self) -> JsonObject:
        return self.overall.as_dict() | {
            "fields": {name: score.as_dict() for name, score in self.fields.items()},
            "records": self.records,
            **({"items": self.items.as_dict()} if self.many else {}),
            "rejects": dict(self.rejects),
            "reject_rate": self.reject_rate,
            "worst": [miss.as_dict() for miss in self.worst],
        }

    def misses(self) -> list[str]:
        return list(map(_missed, self.worst[:MISSES_SHOWN]))

    def report(self) -> str:
        table = score_table("field", self.fields, self.overall)
        lines = [scored(self.records, self.rejects, self.reject_rate)]
        if self.many:
            given, right = self.items.given, self.items.right
            lines.append(f"They hold {counted(self.items.expected, 'item')}: {given:,} given, {right:,} wholly right.")
        return "\n\n".join([*worst_misses(self.misses()), table, "\n".join(lines)])


def reject_rate(rejects: Counter[Reason], attempted: int) -> float:
    """Return the share of rejects, as `max_reject_rate` counts it: finding nothing to extract is an answer."""
    return (rejects.total() - rejects[Reason.NO_MATCH]) / (attempted or 1)


def _match_pairs(wanted: LabelledRow, ties: "Sequence[Tie]") -> Iterator[Pair]:
    """Pair each labelled match with the one that its value was given, or else with the one at its place."""
    left, given = {tie.path: tie for tie in ties}, {}
    for path in wanted.matches:
        field, value = without_positions(path), folded(str(wanted.value_at(path)))
        if same := [at for at, tie in left.items() if without_positions(at) == field and folded(tie.value) == value]:
            given[path] = left.pop(same[0])
    for path, expected in wanted.matches.items():
        id = tie.entry_id if (tie := given.get(path) or left.get(path)) else None
        if expected or id:
            yield Pair(f"{dotted(without_positions(path))}_match", expected, id, expected == id, expected)


def _missed(miss: Miss) -> str:
    reject, values = miss.reject, miss.values()
    why = f": rejected as {reject.reason} ({excerpt(strike(reject.message), 200)})" if reject else ""
    shown = values[:_VALUES_OF_ITEMS_SHOWN] if miss.many else values
    wrong = console.table(list(values[0]), [list(value.values()) for value in shown])
    more = f"\n  and {counted(len(values) - len(shown), 'more value')}" * (len(shown) < len(values))
    return f"{excerpt(miss.label.input.id, 80)}{why}\n  | {excerpt(miss.label.input.text, 200)}\n{wrong}{more}"


def score_table(heading: str, scores: Mapping[str, Score], overall: Score) -> str:
    rows = [
        [name, *(f"{value:.2f}" if isinstance(value, float) else value for value in score.as_dict().values())]
        for name, score in [*scores.items(), ("(all)", overall)]
    ]
    return console.table([heading, "precision", "recall", "F1", "expected", "given", "right"], rows)


def worst_misses(misses: Sequence[str]) -> list[str]:
    return ["Worst misses", *misses] if misses else []


def scored(records: int, rejects: Counter[Reason], reject_rate: float) -> str:
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in rejects.most_common())
    return f"Scored {counted(records, 'record')}: reject rate {reject_rate:.1%}{f' ({reasons})' * bool(reasons)}."
