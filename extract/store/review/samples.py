"""Random samples of the stored rows: drawing one, and what reviewers have made of it.

Every row can be drawn, also one that was checked before or is out with a reviewer. Leaving those out would leave out
mostly rows that are right, or mostly rows that are wrong.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from extract.records import Reason
from extract.store.db import HAS_CURRENT_ROW, LIVE, Store, ledger, now, rejects, samples
from extract.store.review.items import live_numbers
from extract.store.review.sample_estimate import Accuracy, Draw, accuracy_of


def still_out(store: Store) -> list[Any]:
    """The draws that wait for a reviewer, in order. They are all of the latest sample, which they keep open."""
    return list(store.db.execute(_draws(store).where(rejects.c.status.in_(LIVE))))


def draw(store: Store, size: int) -> list[str]:
    """The ids of random rows, in random order. An open sample goes on, so none of its rows is drawn again."""
    drawn = sa.select(samples.c.row_id).where(store.ours(samples), samples.c.sample == _current(store))
    query = sa.select(ledger.c.row_id).where(store.ours(ledger), HAS_CURRENT_ROW, ledger.c.row_id.not_in(drawn))
    return list(store.db.execute(query.order_by(sa.func.random()).limit(size)).scalars())


def add(store: Store, ids: Sequence[str]) -> None:
    """Each of these rows has been offered for review."""
    first = _highest(store, samples.c.position) + 1
    shared = {"table_name": store.table, "sample": _current(store), "drawn_at": now()}
    numbered = enumerate(live_numbers(store, ids).items(), first)
    if draws := [{**shared, "position": at, "row_id": id, "number": number} for at, (id, number) in numbered]:
        store.db.execute(samples.insert(), draws)


def record_verdicts(store: Store, is_right: Mapping[str, bool]) -> None:
    """By id, and before the rejects are closed. Rows that were not drawn count for nothing."""
    live = sa.select(rejects.c.number, rejects.c.row_id).where(store.ours(rejects), rejects.c.status.in_(LIVE))
    keys = store.db.execute(live.where(rejects.c.row_id.in_(list(is_right))))
    if verdicts := [{"decided": number, "is_right": is_right[id]} for number, id in keys]:
        judging = samples.update().where(store.ours(samples), samples.c.number == sa.bindparam("decided"))
        store.db.execute(judging, verdicts)


def sampled_accuracy(store: Store) -> Accuracy | None:
    """None until a sample is drawn."""
    return accuracy_of(list(_samples(store)))


def _samples(store: Store) -> Iterator[list[Draw]]:
    for _, draws in groupby(store.db.execute(_draws(store)), attrgetter("sample")):
        yield [Draw(each.is_right, each.status in LIVE, each.reason != Reason.SAMPLED, each.drawn_at) for each in draws]


def _draws(store: Store) -> Any:
    its_reject = store.ours(rejects) & (rejects.c.number == samples.c.number)
    query = sa.select(samples, rejects.c.status, rejects.c.reason).join(rejects, its_reject)
    return query.where(store.ours(samples)).order_by(samples.c.position)


def _current(store: Store) -> int:
    """The number of the sample that the next draw belongs to."""
    return _highest(store, samples.c.sample) + (not still_out(store))


def _highest(store: Store, column: sa.Column[int]) -> int:
    return store.db.execute(sa.select(sa.func.max(column)).where(store.ours(samples))).scalar() or 0
