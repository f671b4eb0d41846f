"""A signal: two fields hold the same text, though in other rows they differ. A person's name as a company is one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from extract.grounding import folded
from extract.records import FieldPath, Problem, dotted
from extract.review.doubts.signal import TYPICAL_ROWS, Doubt, Judge, RowValue, values_of
from extract.schema.asking import Brief
from extract.store.db import Store
from extract.store.review import StoredRow, typical_rows

# Each field has a value in at least this many rows for each row in which the two are the same.
_ROWS_FOR_EACH = 6
_SCORE = 0
# Shorter texts are alike by chance.
_SHORTEST = 4


def same_value(store: Store, brief: Brief) -> Judge:
    shape, filled, alike = brief.schema.shape, Counter[FieldPath](), Counter[frozenset[FieldPath]]()
    for row in typical_rows(store, TYPICAL_ROWS):
        values = values_of(row, shape)
        filled.update({each.field for each in values})
        alike.update(map(frozenset, _alike(values)))

    def judge(row: StoredRow) -> Iterator[Doubt]:
        for one, other in _alike(values_of(row, shape)):
            if min(filled[one], filled[other]) >= _ROWS_FOR_EACH * max(alike[frozenset((one, other))], 1):
                yield Doubt(_SCORE, [Problem(f"is the same as {dotted(one)}, though in other rows they differ", other)])

    return judge


def _alike(values: Sequence[RowValue]) -> Iterator[tuple[FieldPath, FieldPath]]:
    """Pairs of fields outside any list. Numbers, dates and choices are often the same for good reason."""
    by_text = defaultdict[str, list[FieldPath]](list)
    for each in values:
        node = each.union.only
        is_text = node and node.type == "string" and not (node.choices or "format" in node.schema)
        if is_text and each.path == each.field and len(text := str(each.value)) >= _SHORTEST:
            by_text[folded(text)].append(each.field)
    return (pair for fields in by_text.values() for pair in pairwise(fields))
