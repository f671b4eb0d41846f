"""Which records a reviewer is shown: the open rejects, named records, the most doubtful rows or a random sample."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from extract.config.pipeline import OTHER
from extract.records import Reason
from extract.review.doubts import DoubtfulRow, most_doubtful
from extract.review.tables import Table, Tables
from extract.store.review import ReviewItem, documents, samples
from extract.store.review import items as review_items

# A table's name and an entry's id. They outlast the connection on which the entry was chosen.
_Chosen = tuple[str, str]


class ReviewSelection:
    """Selects the open rejects. The methods are called in the order below, and only `offer` has the tables' lock."""

    def choose(self, tables: Tables) -> bool:
        """Choose the records, and return whether any of them needs a key."""
        return False

    def offer(self, tables: Tables) -> None:
        """Give the chosen records their keys."""

    def items(self, tables: Tables) -> Iterator[tuple[Table, ReviewItem]]:
        return ((table, item) for table in tables.wanted for item in review_items.open_items(table.store))


class Named(ReviewSelection):
    """Selects what some ids stand for: records, documents or rows."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._chosen: list[_Chosen] = []

    def choose(self, tables: Tables) -> bool:
        self._chosen = list(dict.fromkeys(self._named(tables)))
        return _need_keys(tables, self._chosen)

    def _named(self, tables: Tables) -> Iterable[_Chosen]:
        if not tables.kinds:
            return ((tables.store.table, id) for id in review_items.named_by(tables.store, self._ids))
        return documents.named_by([table.store for table in tables.wanted], self._ids)

    def offer(self, tables: Tables) -> None:
        _offer(tables, self._chosen, Reason.REQUESTED)

    def items(self, tables: Tables) -> Iterator[tuple[Table, ReviewItem]]:
        return _items(tables, self._chosen)


class OfNoKind(Named):
    """Selects all the documents of `other`, which are no rejects."""

    def __init__(self) -> None:
        super().__init__(())

    def _named(self, tables: Tables) -> Iterable[_Chosen]:
        store = tables.of_kind(OTHER).store
        return ((store.table, id) for id in review_items.reviewable_ids(store))


class Doubtful(ReviewSelection):
    """Selects the rows that are most likely to be wrong, and the documents of `other` that look like a kind."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._rows: dict[_Chosen, DoubtfulRow] = {}

    def choose(self, tables: Tables) -> bool:
        with_rows = [table for table in tables.wanted if table.store.has_a_table]
        found = [(table, row) for table in with_rows for row in most_doubtful(table.store, table.brief, self._size)]
        if tables.kinds:
            from extract.review.misfiled import most_like_a_kind

            other, kinds = tables.of_kind(OTHER), with_rows or [table for table in tables if table.store.has_a_table]
            found += [(other, row) for row in most_like_a_kind(other, kinds, self._size)]
        worst = heapq.nlargest(self._size, found, key=lambda pair: pair[1].score)
        self._rows = {(table.store.table, row.id): row for table, row in worst}
        return bool(self._rows)

    def offer(self, tables: Tables) -> None:
        # A run or an import may have changed a row since it was judged.
        run_ids = _reviewable_among(tables, list(self._rows))
        self._rows = {chosen: row for chosen, row in self._rows.items() if run_ids.get(chosen) == row.run_id}
        _offer(tables, list(self._rows), Reason.DOUBTFUL)
        for table, ids in _by_table(tables, list(self._rows)):
            review_items.mark_doubtful(table.store, {id: self._rows[table.store.table, id].problems for id in ids})

    def items(self, tables: Tables) -> Iterator[tuple[Table, ReviewItem]]:
        return _items(tables, list(self._rows))


class Sampled(ReviewSelection):
    """Selects random rows, and documents of `other`, each with the same chance.

    Those still out come first, so asking again cannot swap a sample for a luckier one.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._new: list[_Chosen] = []
        self.from_before = 0

    def choose(self, tables: Tables) -> bool:
        self.from_before = len(out := self._still_out(tables))
        stores = {table.store.table: table.store for table in tables.wanted if not table.is_an_inbox}
        counts = list(map(samples.count_undrawn, stores.values()))
        size = min(self._size - self.from_before, sum(counts))
        turns = random.sample(list(stores), size, counts=counts) if size else []
        drawn = {name: iter(samples.draw(stores[name], count)) for name, count in Counter(turns).items()}
        self._new = [(name, id) for name in turns if (id := next(drawn[name], None)) is not None]
        return bool(self._new) or _need_keys(tables, out)

    def offer(self, tables: Tables) -> None:
        # A run or another export may have come between.
        out = self._all_out(tables)
        free = _reviewable_among(tables, self._new).keys() - out
        new = [chosen for chosen in self._new if chosen in free]
        _offer(tables, [*out[: self._size], *new], Reason.SAMPLED)
        samples.add([(tables.by_name[name].store, id) for name, id in new])

    def items(self, tables: Tables) -> Iterator[tuple[Table, ReviewItem]]:
        for table, item in _items(tables, self._still_out(tables)):
            # A row that was already out for another reason is shown as sampled, so that it is judged like the rest.
            is_alike = item.reason is Reason.SAMPLED
            yield table, item if is_alike else replace(item, reason=Reason.SAMPLED, problems=[review_items.DRAWN])

    def _still_out(self, tables: Tables) -> list[_Chosen]:
        return self._all_out(tables)[: self._size]

    def _all_out(self, tables: Tables) -> list[_Chosen]:
        draws = (draw for table in tables.wanted for draw in samples.still_out(table.store))
        return [(draw.table_name, draw.row_id) for draw in sorted(draws, key=lambda draw: draw.position)]


def _by_table(tables: Tables, chosen: Sequence[_Chosen]) -> list[tuple[Table, list[str]]]:
    return [(table, [id for own, id in chosen if own == name]) for name, table in tables.by_name.items()]


def _need_keys(tables: Tables, chosen: Sequence[_Chosen]) -> bool:
    return any(any(review_items.needing_a_key(table.store, ids)) for table, ids in _by_table(tables, chosen))


def _reviewable_among(tables: Tables, chosen: Sequence[_Chosen]) -> dict[_Chosen, str]:
    return {
        (table.store.table, id): run_id
        for table, ids in _by_table(tables, chosen)
        for id, run_id in review_items.reviewable_among(table.store, ids).items()
    }


def _offer(tables: Tables, chosen: Sequence[_Chosen], reason: Reason) -> None:
    for table, ids in _by_table(tables, chosen):
        review_items.offer(table.store, ids, table.brief, reason)


def _items(tables: Tables, chosen: Sequence[_Chosen]) -> Iterator[tuple[Table, ReviewItem]]:
    for name, run in groupby(chosen, itemgetter(0)):
        table = tables.by_name[name]
        yield from ((table, item) for item in review_items.items_in_order(table.store, [id for _, id in run]))
