"""Putting the stored rows in order of doubt, in one pass that keeps only the most doubtful."""

import heapq
import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

from extract.records import Problem
from extract.review.doubts.signals import SIGNALS
from extract.runner.progress import Progress
from extract.schema.asking import Brief
from extract.store.db import HAS_CURRENT_ROW, PAGE, Item, Store, ledger
from extract.store.review import is_checked, is_dismissed_row, stored_rows, validated_rows

_MOST_PROBLEMS = 6


class DoubtfulRow(NamedTuple):
    id: str
    # The run or the import that had last stored it when it was judged.
    run_id: str
    problems: list[Problem]


def most_doubtful(store: Store, brief: Brief, size: int) -> list[DoubtfulRow]:
    """Return the rows that fail today's schema, then those with the highest scores, and none that shows no sign."""
    first = {row.id: row for row in islice(_failing(store, brief), size)}
    if len(first) == size:
        return list(first.values())
    others = ((score, row) for score, row in _scored(store, brief) if row.id not in first)
    return [*first.values(), *(row for _, row in heapq.nlargest(size - len(first), others, key=itemgetter(0)))]


def _failing(store: Store, brief: Brief) -> Iterator[DoubtfulRow]:
    # A row that was checked can fail only under a later schema, so that check no longer speaks for it.
    for entry, problems in _with_progress("Validating rows", validated_rows(store, brief, ~is_dismissed_row(store))):
        if problems:
            yield DoubtfulRow(entry.row_id, entry.run_id, problems)


def _scored(store: Store, brief: Brief) -> Iterator[tuple[float, DoubtfulRow]]:
    judges = [signal(store, brief) for signal in SIGNALS]
    unchecked = stored_rows(store, ~is_checked(store), ~is_dismissed_row(store))
    for row in _with_progress("Judging rows", unchecked, store.count(ledger, HAS_CURRENT_ROW)):
        if doubts := [doubt for judge in judges for doubt in judge(row)]:
            doubts.sort(key=attrgetter("score"), reverse=True)
            problems = [problem for doubt in doubts for problem in doubt.problems][:_MOST_PROBLEMS]
            yield combined(doubt.score for doubt in doubts), DoubtfulRow(row.id, row.run_id, problems)


def combined(scores: Iterable[float]) -> float:
    """Return a row's score. It is right only if every doubt is mistaken, so weak ones add up and none lowers it."""
    # Minus the log of that chance, in a form that cannot overflow.
    surprise = sum(max(score, 0) + math.log1p(math.exp(-abs(score))) for score in scores)
    return surprise + math.log(-math.expm1(-surprise)) if surprise else -math.inf


def _with_progress(doing: str, rows: Iterator[Item], total: int | None = None) -> Iterator[Item]:
    with closing(Progress(doing, total)) as progress:
        for done, row in enumerate(rows):
            if done % PAGE == 0:
                progress.show(done)
            yield row
