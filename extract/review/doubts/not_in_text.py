"""A signal: a value is not in the text, though that field's nearly always is."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator

from extract.grounding import TextIndex
from extract.records import Problem
from extract.review.doubts.signal import TYPICAL_ROWS, Doubt, Judge, RowValue, values_of
from extract.schema.asking import Brief
from extract.store.db import Store
from extract.store.review import StoredRow, typical_rows
from extract.text import excerpt

# "Nearly always" is at least four times in five, since the wrong rows count against it too.
_LEAST_ODDS = 4
_FEWEST_FOUND = 5
_HIGHEST_SCORE = 4


def not_in_text(store: Store, brief: Brief) -> Judge:
    shape, found, missing = brief.schema.shape, Counter[Hashable](), Counter[Hashable]()
    for row in typical_rows(store, TYPICAL_ROWS):
        index = TextIndex(row.text)
        for each in values_of(row, shape):
            (found if _is_in(index, each) else missing)[_group_of(each)] += 1
    odds = {group: count / max(missing[group], 1) for group, count in found.items() if count >= _FEWEST_FOUND}
    scores = {
        group: min(math.log(each / _LEAST_ODDS), _HIGHEST_SCORE) for group, each in odds.items() if each >= _LEAST_ODDS
    }

    def judge(row: StoredRow) -> Iterator[Doubt]:
        index = TextIndex(row.text)
        for each in values_of(row, shape) if scores else ():
            if (score := scores.get(_group_of(each))) is not None and not _is_in(index, each):
                message = f'"{excerpt(str(each.value), 80)}" is not in the text, though in other rows it usually is'
                yield Doubt(score, [Problem(message, each.path)])

    return judge


def _group_of(each: RowValue) -> Hashable:
    """Each choice has a rate of its own, since a text names "card" but never "other"."""
    return (each.field, each.value) if each.value in each.union.choices else each.field


def _is_in(index: TextIndex, each: RowValue) -> bool:
    # Most values are exact copies, which are much quicker to find.
    return index.contains(str(each.value)) or bool(index.places(each.value))
