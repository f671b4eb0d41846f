"""What a signal is: one way to notice that a stored row may be wrong."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from extract.records import FieldPath, Problem, is_within
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode, TypeUnion
from extract.store.db import Store
from extract.store.review import StoredRow

# How many rows show what is usual for a field.
TYPICAL_ROWS = 10_000


class Doubt(NamedTuple):
    # Roughly the natural log of the odds that the row is wrong: 0 is even, and 3 is strong.
    score: float
    # For the reviewer. Each one's path marks a cell.
    problems: Sequence[Problem]


# It is given each row that nobody has checked, and yields nothing where it sees no sign.
Judge = Callable[[StoredRow], Iterable[Doubt]]
# It first learns what it needs from the table, which it may only read.
Signal = Callable[[Store, Brief], Judge]


def combined(scores: Iterable[float]) -> float:
    """The row is right only if every doubt is mistaken. So weak doubts add up, and none lowers another."""
    # Minus the log of that chance, in a form that cannot overflow.
    surprise = sum(max(score, 0) + math.log1p(math.exp(-abs(score))) for score in scores)
    return surprise + math.log(-math.expm1(-surprise)) if surprise else -math.inf


class RowValue(NamedTuple):
    """One string or number of a row."""

    path: FieldPath
    # The path without list positions and a dict's keys, and so the same for all values of one field.
    field: FieldPath
    value: Any
    union: TypeUnion


def values_of(row: StoredRow, root: TypeNode) -> list[RowValue]:
    """The row's values in today's fields, apart from those that a person has set."""
    found = list(_values(row.answer, TypeUnion([root]), (), ()))
    if not row.corrections:
        return found
    return [each for each in found if not is_within(each.path, row.corrections)]


def _values(value: Any, union: TypeUnion, path: FieldPath, field: FieldPath) -> Iterator[RowValue]:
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
        yield RowValue(path, field, value, union)
