"""Which records a reviewer is shown: the open rejects, named records, the most doubtful rows or a random sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from extract.records import Reason
from extract.review.doubts import DoubtfulRow, most_doubtful
from extract.schema.asking import Brief
from extract.store.db import Store
from extract.store.review import ReviewItem, samples
from extract.store.review import items as review_items


class ReviewSelection:
    """Selects the open rejects. The methods are called in the order below, and only `offer` has the table's lock."""

    def choose(self, store: Store, brief: Brief) -> bool:
        """Choose the records, and return whether any of them needs a key."""
        return False

    def offer(self, store: Store, brief: Brief) -> None:
        """Give the chosen records their keys."""

    def items(self, store: Store) -> Iterator[ReviewItem]:
        return review_items.open_items(store)


class Named(ReviewSelection):
    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids

    def choose(self, store: Store, brief: Brief) -> bool:
        self._ids = review_items.named_by(store, self._ids)
        return any(review_items.needing_a_key(store, self._ids))

    def offer(self, store: Store, brief: Brief) -> None:
        review_items.offer(store, self._ids, brief, Reason.REQUESTED)

    def items(self, store: Store) -> Iterator[ReviewItem]:
        return review_items.items_in_order(store, self._ids)


class Doubtful(ReviewSelection):
    def __init__(self, size: int) -> None:
        self._size = size
        self._rows: list[DoubtfulRow] = []

    def choose(self, store: Store, brief: Brief) -> bool:
        self._rows = most_doubtful(store, brief, self._size)
        return bool(self._rows)

    def offer(self, store: Store, brief: Brief) -> None:
        # A run or an import may have changed a row since it was judged.
        run_ids = review_items.reviewable_among(store, [row.id for row in self._rows])
        self._rows = [row for row in self._rows if run_ids.get(row.id) == row.run_id]
        review_items.offer(store, [row.id for row in self._rows], brief, Reason.DOUBTFUL)
        review_items.mark_doubtful(store, {row.id: row.problems for row in self._rows})

    def items(self, store: Store) -> Iterator[ReviewItem]:
        return review_items.items_in_order(store, [row.id for row in self._rows])


class Sampled(ReviewSelection):
    """Selects random rows. Those still out come first, so asking again cannot swap a sample for a luckier one."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._new: list[str] = []
        self.from_before = 0

    def choose(self, store: Store, brief: Brief) -> bool:
        self.from_before = len(out := self._still_out(store))
        self._new = samples.draw(store, self._size - self.from_before) if self.from_before < self._size else []
        return bool(self._new) or any(review_items.needing_a_key(store, out))

    def offer(self, store: Store, brief: Brief) -> None:
        # A run or another export may have come between.
        free = review_items.reviewable_among(store, self._new).keys() - {
            draw.row_id for draw in samples.still_out(store)
        }
        ids = [id for id in self._new if id in free]
        review_items.offer(store, [*self._still_out(store), *ids], brief, Reason.SAMPLED)
        samples.add(store, ids)

    def items(self, store: Store) -> Iterator[ReviewItem]:
        for item in review_items.items_in_order(store, self._still_out(store)):
            # A row that was already out for another reason is shown as sampled, so that it is judged like the rest.
            is_alike = item.reason is Reason.SAMPLED
            yield item if is_alike else replace(item, reason=Reason.SAMPLED, problems=[review_items.DRAWN])

    def _still_out(self, store: Store) -> list[str]:
        return [draw.row_id for draw in samples.still_out(store)[: self._size]]
