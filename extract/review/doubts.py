"""Finding the stored rows that are most likely to be wrong, with no request.

Each signal is one way to notice that a row may be wrong. Its constants stand just above it.
"""

import heapq
import logging
import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from decimal import Decimal
from itertools import chain, islice, pairwise
from operator import attrgetter
from statistics import quantiles
from typing import TYPE_CHECKING, Any, NamedTuple

from extract.backends.learned import is_installed
from extract.errors import missing_extra
from extract.grounding import TextIndex, folded, index_of, near_index
from extract.records import FieldPath, Problem, dotted, is_within
from extract.runner.progress import Progress
from extract.schema.asking import Brief, value_at
from extract.schema.layout import TypeNode, TypeUnion
from extract.schema.validation import Normaliser
from extract.store import review
from extract.store.db import HAS_CURRENT_ROW, IS_UNMATCHED, PAGE, How, Item, Store, ledger
from extract.store.review import StoredRow, checked_labels, is_dismissed_row, sampled, teachers_rows, typical_rows
from extract.store.rows import ties_of
from extract.text import dump_json, excerpt

if TYPE_CHECKING:
    from extract.backends.learned.held_out import SecondOpinion

log = logging.getLogger("extract")
# How many rows show what is usual for a field.
_TYPICAL_ROWS = 10_000
_MOST_PROBLEMS = 6


class Doubt(NamedTuple):
    # Roughly the natural log of the odds that the row is wrong: 0 is even, and 3 is strong.
    score: float
    # What the reviewer is told. Each path marks a field.
    problems: Sequence[Problem]


# A judge is given each row that nobody has checked, and yields nothing where it sees no sign.
Judge = Callable[[StoredRow], Iterable[Doubt]]
# A signal makes its judge from what is usual in the table, which it may only read.
Signal = Callable[[Store, Brief], Judge]


class DoubtfulRow(NamedTuple):
    id: str
    # The run or the import that had last stored it when it was judged.
    run_id: str
    problems: list[Problem]
    # As in `Doubt`. A row that fails today's schema is sure to be wrong.
    score: float = math.inf


def most_doubtful(store: Store, brief: Brief, size: int) -> list[DoubtfulRow]:
    """Return the rows that fail today's schema, then those with the highest scores, and none that shows no sign."""
    first = {row.id: row for row in islice(_failing(store, brief), size)}
    if len(first) == size:
        return list(first.values())
    others = (row for row in _scored(store, brief) if row.id not in first)
    return [*first.values(), *heapq.nlargest(size - len(first), others, key=attrgetter("score"))]


def _failing(store: Store, brief: Brief) -> Iterator[DoubtfulRow]:
    # A row that was checked can fail only under a later schema, so that check no longer speaks for it.
    validated = review.validated_rows(store, brief, ~is_dismissed_row(store))
    for entry, problems in with_progress("Validating rows", validated):
        if problems:
            yield DoubtfulRow(entry.row_id, entry.run_id, problems)


def _scored(store: Store, brief: Brief) -> Iterator[DoubtfulRow]:
    judges = [signal(store, brief) for signal in SIGNALS]
    unchecked = review.stored_rows(store, ~review.is_checked(store), ~is_dismissed_row(store))
    # A check does not speak for a match that the master table has taken away since.
    unmatched = review.stored_rows(store, IS_UNMATCHED, review.is_checked(store)) if store.match else ()
    rows = chain(unchecked, (row for row in unmatched if review.has_lost_a_match(store, row.id)))
    for row in with_progress("Judging rows", rows, store.count(ledger, HAS_CURRENT_ROW)):
        if doubts := [doubt for judge in judges for doubt in judge(row)]:
            doubts.sort(key=attrgetter("score"), reverse=True)
            problems = [problem for doubt in doubts for problem in doubt.problems][:_MOST_PROBLEMS]
            yield DoubtfulRow(row.id, row.run_id, problems, combined(doubt.score for doubt in doubts))


def combined(scores: Iterable[float]) -> float:
    """Return a row's score. It is right only if every doubt is mistaken, so weak ones add up and none lowers it."""
    # Minus the log of that chance, in a form that cannot overflow.
    surprise = sum(max(score, 0) + math.log1p(math.exp(-abs(score))) for score in scores)
    return surprise + math.log(-math.expm1(-surprise)) if surprise else -math.inf


def with_progress(doing: str, rows: Iterator[Item], total: int | None = None) -> Iterator[Item]:
    with closing(Progress(doing, total)) as progress:
        for done, row in enumerate(rows):
            if done % PAGE == 0:
                progress.show(done)
            yield row


class Leaf(NamedTuple):
    """One string or number of a row."""

    path: FieldPath
    # The path without list positions and a dict's keys, and so the same for all values of one field.
    field: FieldPath
    value: Any
    union: TypeUnion


def values_of(row: StoredRow, root: TypeNode) -> list[Leaf]:
    """Return the row's values in today's fields, apart from those that a person has set."""
    found = list(_values(row.answer, TypeUnion([root]), (), ()))
    return [leaf for leaf in found if not is_within(leaf.path, row.corrections)] if row.corrections else found


def _values(value: Any, union: TypeUnion, path: FieldPath, field: FieldPath) -> Iterator[Leaf]:
    if isinstance(value, dict):
        models = [node for node in union.nodes if node.fields]
        for key, member in value.items():
            if not models:
                yield from _values(member, union.inside(key), (*path, key), field)
            elif known := next((node.by_key[key] for node in models if key in node.by_key), None):
                yield from _values(member, known.union, (*path, key), (*field, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _values(item, union.inside(index), (*path, index), field)
    elif not (value is None or isinstance(value, bool) or value == ""):
        yield Leaf(path, field, value, union)


# The second reading takes this much of a table, which bounds its time.
_MOST_ROWS = 10_000
_MOST_CHARACTERS = 2_000_000
# A row starts with odds against its being wrong, and the model is surer than it has reason to be.
_SCORE_OF_A_TIE = -3
_WEIGHT_OF_A_LEAD = 0.7


def read_otherwise(store: Store, brief: Brief) -> Judge:
    """Doubt a row that a model, trained on the other rows, reads differently. This needs the `learn` extra."""
    # Such a model reads one row from a text, and so can say nothing of items.
    if brief.many or not (second := _second_opinion(store, brief)):
        return lambda row: ()
    chosen = _rows_to_read(store)

    def judge(row: StoredRow) -> Iterator[Doubt]:
        if row.id not in chosen or not (opinion := second.on(row.text, row.answer)):
            return
        problems = [Problem("A model trained on the other rows finds nothing to extract here.")]
        if opinion.differences is not None:
            problems = [Problem(_how_it_differs(*both), path) for path, both in opinion.differences.items()]
        if problems := [problem for problem in problems if not problem.within(row.corrections)]:
            yield Doubt(_SCORE_OF_A_TIE + _WEIGHT_OF_A_LEAD * opinion.lead, problems)

    return judge


def _second_opinion(store: Store, brief: Brief) -> "SecondOpinion | None":
    """Train models on the table's rows. Return None if those are too few, or the extra is missing."""
    if not is_installed():
        log.info("%s", missing_extra("Fewer signs are used, since a second reading by a trained model", "learn"))
        return None
    from extract.backends.learned.held_out import SecondOpinion
    from extract.backends.learned.training import FEWEST_EXAMPLES, MOST_EXAMPLES, Examples

    examples = Examples(brief.schema)
    examples.take((label, True) for label in checked_labels(store, brief, Counter()))
    examples.take(teachers_rows(store, brief, MOST_EXAMPLES, Counter()))
    if len(examples) < FEWEST_EXAMPLES:
        log.info("Fewer signs are used, since a model needs %d rows to learn from.", FEWEST_EXAMPLES)
        return None
    log.info(f"Training a model on {len(examples):,} rows, to read them again.")
    return SecondOpinion(examples)


def _rows_to_read(store: Store) -> set[str]:
    ids, characters = set[str](), 0
    for _, row in sampled(store, HAS_CURRENT_ROW, _MOST_ROWS):
        if (characters := characters + len(row.input.text)) > _MOST_CHARACTERS:
            break
        ids.add(row.id)
    if len(ids) == _MOST_ROWS or characters > _MOST_CHARACTERS:
        log.info(f"The trained model reads {len(ids):,} rows: the newest, and a random sample of the others.")
    return ids


def _how_it_differs(stored: Sequence[object], own: Sequence[object]) -> str:
    def listed(values: Sequence[object]) -> str:
        return excerpt(", ".join(map(dump_json, values)), 160)

    if not own:
        return f"a model trained on the other rows leaves this empty, where the row has {listed(stored)}"
    return f"a model trained on the other rows reads {listed(own)} here" + (f", not {listed(stored)}" if stored else "")


# "Nearly always" is at least four times in five, since the wrong rows count against it too.
_LEAST_ODDS = 4
_FEWEST_FOUND = 5
_HIGHEST_IF_NOT_FOUND = 4


def not_in_text(store: Store, brief: Brief) -> Judge:
    """Doubt a value that is not in the text, though that field's nearly always is."""
    shape, found, missing = brief.schema.shape, Counter[Hashable](), Counter[Hashable]()
    for row in typical_rows(store, _TYPICAL_ROWS):
        index = index_of(row.text)
        for leaf in values_of(row, shape):
            (found if _is_in(index, leaf) else missing)[_group_of(leaf)] += 1
    odds = {group: count / max(missing[group], 1) for group, count in found.items() if count >= _FEWEST_FOUND}
    leads = {group: math.log(odd / _LEAST_ODDS) for group, odd in odds.items() if odd >= _LEAST_ODDS}
    where = "on its own lines" if brief.many else "in the text"
    scores = {group: min(lead, _HIGHEST_IF_NOT_FOUND) for group, lead in leads.items()}

    def judge(row: StoredRow) -> Iterator[Doubt]:
        index = index_of(row.text)
        for leaf in values_of(row, shape) if scores else ():
            if (score := scores.get(_group_of(leaf))) is not None and not _is_in(index, leaf):
                message = f'"{excerpt(str(leaf.value), 80)}" is not {where}, though in other rows it usually is'
                yield Doubt(score, [Problem(message, leaf.path)])

    return judge


def _group_of(leaf: Leaf) -> Hashable:
    """Return what a value is counted under. A choice counts by itself: a text names "card" but never "other"."""
    return (leaf.field, leaf.value) if leaf.value in leaf.union.choices else leaf.field


def _is_in(index: TextIndex, leaf: Leaf) -> bool:
    # Most values are exact copies, which are much quicker to find.
    return index.contains(str(leaf.value)) or bool(index.places(leaf.value))


# The model and OCR differ, so one of them is wrong. That is more often OCR.
_SCORE_IF_OCR_DIFFERS = -0.5


def differs_from_ocr(store: Store, brief: Brief) -> Judge:
    """Doubt a `Verbatim` value that passed only because it is near to what OCR read, on a page that the model saw."""

    def judge(row: StoredRow) -> Iterator[Doubt]:
        if not row.misreadable:
            return
        strict = Normaliser(row.record_text, row.corrections)
        strict.normalise(row.answer, brief.schema.shape)
        for problem in strict.problems:
            value = value_at(row.answer, problem.path)
            for start, end in near_index(row.misreadable).places(value)[:1]:
                given, read = excerpt(str(value), 80), excerpt(row.misreadable[start:end], 80)
                message = f'the model read "{given}" on the page, where OCR read "{read}"'
                yield Doubt(_SCORE_IF_OCR_DIFFERS, [Problem(message, problem.path)])

    return judge


# Each field has a value in at least this many rows for each row in which the two are the same.
_ROWS_FOR_EACH = 6
_SCORE_IF_THE_SAME = 0
# Shorter texts are alike by chance.
_SHORTEST = 4


def same_value(store: Store, brief: Brief) -> Judge:
    """Doubt two fields that hold the same text, though in other rows they differ: a name as the company."""
    shape, with_a_value, alike = brief.schema.shape, Counter[FieldPath](), Counter[frozenset[FieldPath]]()
    for row in typical_rows(store, _TYPICAL_ROWS):
        values = values_of(row, shape)
        with_a_value.update({leaf.field for leaf in values})
        alike.update(map(frozenset, _alike(values)))

    def judge(row: StoredRow) -> Iterator[Doubt]:
        for one, other in _alike(values_of(row, shape)):
            if min(with_a_value[one], with_a_value[other]) >= _ROWS_FOR_EACH * max(alike[frozenset((one, other))], 1):
                message = f"is the same as {dotted(one)}, though in other rows they differ"
                yield Doubt(_SCORE_IF_THE_SAME, [Problem(message, other)])

    return judge


def _alike(values: Sequence[Leaf]) -> Iterator[tuple[FieldPath, FieldPath]]:
    """Yield pairs of text fields outside any list. Numbers, dates and choices are often the same for good reason."""
    by_text = defaultdict[str, list[FieldPath]](list)
    for leaf in values:
        node = leaf.union.only
        is_text = node and node.type == "string" and not (node.choices or "format" in node.schema)
        if is_text and leaf.path == leaf.field and len(text := str(leaf.value)) >= _SHORTEST:
            by_text[folded(text)].append(leaf.field)
    return (pair for fields in by_text.values() for pair in pairwise(fields))


_FEWEST_VALUES = 10
_MOST_VALUES = 50_000
# A number is far out at this many times the distance from the median to a quartile. In a normal distribution, that
# is four standard deviations.
_FAR = 6
# On the column's scale, about ten times the median.
_ANOTHER_MAGNITUDE = 2.2
# Far values are a real group, and not slips, if they make up more than a share of the column. That share is `_RARE`
# for values near the rest, and `_UNUSUAL` for those of another magnitude.
_RARE, _UNUSUAL = 0.01, 0.15
_HIGHEST_IF_FAR = 2.5


class NumberColumn:
    """What is usual in a column. Quartiles measure that, so that the wrong values do not hide each other."""

    def __init__(self, numbers: Sequence[float]) -> None:
        # Where zero is common it means "none", and says nothing of the size of the others.
        self._zero_is_usual = numbers.count(0) > max(_RARE * len(numbers), 1)
        numbers = sorted(number for number in numbers if number or not self._zero_is_usual)
        self._scaled: list[float] = []
        if len(numbers) >= _FEWEST_VALUES:
            sizes = sorted(abs(number) for number in numbers if number)
            self._unit = sizes[len(sizes) // 10]
            self._scaled = list(map(self._scale, numbers))
            self._low, self._median, self._high = quantiles(self._scaled, n=4, method="inclusive")
            self.middle_half = numbers[len(numbers) // 4], numbers[3 * len(numbers) // 4]

    def score(self, number: float) -> float | None:
        """Return how doubtful a number is, or None unless it is far out."""
        if not self._scaled or (self._zero_is_usual and not number):
            return None
        offset = self._scale(number) - self._median
        on_its_side = self._high - self._median if offset > 0 else self._median - self._low
        limit = _FAR * max(on_its_side, (self._high - self._low) / 2)
        if abs(offset) <= limit:
            return None
        # With few distinct values the quartiles can be equal, and then 2 is not far from 1.
        if not limit or self._has_more_than(_RARE, self._median + offset / 2):
            limit = max(limit, _ANOTHER_MAGNITUDE)
            if abs(offset) <= limit or self._has_more_than(_UNUSUAL, self._median + 0.8 * offset):
                return None
        return min(2 * math.log2(abs(offset) / limit) - 1, _HIGHEST_IF_FAR)

    def _scale(self, number: float) -> float:
        """Return a logarithm that takes zero and negative numbers too, since amounts differ by factors."""
        return math.asinh(max(-1e300, min(number / self._unit, 1e300)))

    def _has_more_than(self, share: float, bound: float) -> bool:
        """Return whether over this share of the values lie at or beyond `bound`. A single one may be the one judged."""
        scaled = self._scaled
        beyond = len(scaled) - bisect_left(scaled, bound) if bound > self._median else bisect_right(scaled, bound)
        return beyond > max(share * len(scaled), 1)


def far_numbers(store: Store, brief: Brief) -> Judge:
    """Doubt a number that is far outside its column."""
    shape, numbers = brief.schema.shape, defaultdict[FieldPath, list[float]](list)
    for row in typical_rows(store, _TYPICAL_ROWS):
        for leaf in values_of(row, shape):
            if (number := _number_of(leaf)) is not None and len(numbers[leaf.field]) < _MOST_VALUES:
                numbers[leaf.field].append(number)
    columns = {field: NumberColumn(values) for field, values in numbers.items()}

    def judge(row: StoredRow) -> Iterator[Doubt]:
        for leaf in values_of(row, shape) if columns else ():
            column = columns.get(leaf.field)
            if column and (number := _number_of(leaf)) is not None and (score := column.score(number)) is not None:
                yield Doubt(score, [Problem(_how_far(leaf, number, *column.middle_half), leaf.path)])

    return judge


def _number_of(leaf: Leaf) -> float | None:
    """Return a value as an amount. A choice is none, and nor are the digits in a field of text."""
    union = leaf.union
    if (union.of_type("number") or union.of_type("integer")) and not union.choices:
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(leaf.value)) else None
    return None


def _how_far(leaf: Leaf, number: float, low: float, high: float) -> str:
    first, last = (f"{Decimal(repr(bound)).normalize():f}" for bound in (low, high))
    usual = f"most have {first}" if low == high else f"half of them have {first} to {last}"
    return f"{excerpt(str(leaf.value), 80)} is far {'higher' if number > high else 'lower'} than in other rows; {usual}"


# Either the value or its match is wrong, or the master table lacks an entry.
_SCORE_IF_UNMATCHED = 1.5


def no_match(store: Store, brief: Brief) -> Judge:
    """Doubt a value that has no match in its master table, unless a person has said so."""
    unmatched = set(store.values(ledger.c.row_id, IS_UNMATCHED)) if store.match else set()

    def judge(row: StoredRow) -> Iterator[Doubt]:
        for tie in ties_of(store, [row.id])[row.id] if row.id in unmatched else ():
            if tie.how is How.NONE:
                message = f'"{excerpt(tie.value, 80)}" has no match in the master table'
                yield Doubt(_SCORE_IF_UNMATCHED, [Problem(message, tie.path)])

    return judge


SIGNALS: tuple[Signal, ...] = (read_otherwise, not_in_text, differs_from_ocr, same_value, far_numbers, no_match)
