"""Random samples of the stored rows: drawing one, and estimating from its verdicts how many rows are right.

Every row can be drawn, also one that was checked before or is out with a reviewer. Leaving those out would leave out
mostly rows that are right, or mostly rows that are wrong.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from statistics import NormalDist
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.records import Reason
from extract.store.db import LIVE, Store, ledger, now, rejects, samples
from extract.store.review.items import is_reviewable, live_numbers
from extract.text import counted

_Z = NormalDist().inv_cdf(0.975)


class Draw(NamedTuple):
    # None without a reviewer's verdict.
    is_right: bool | None
    is_out: bool
    # Whether it also went out for another reason, and so may come back ahead of its turn because it is wrong.
    is_in_another_file: bool
    drawn_at: datetime
    # Whether a row of another kind has a verdict, and stands below this one in their file.
    is_passed: bool = False


@dataclass(frozen=True)
class Estimate:
    """The share of right rows, with its 95% interval from `low` to `high`. All are None until a row is back."""

    checked: int
    right: int
    # Rows with no verdict above the last one that has one.
    skipped: int
    # Rows that wait for a reviewer.
    out: int
    share: float | None
    low: float | None
    high: float | None
    # When the first row was drawn.
    drawn_at: datetime

    def __str__(self) -> str:
        waiting = f"{counted(self.out, 'row')} still out"
        if self.share is None or self.low is None or self.high is None:
            return f"not known yet, with {waiting}" if self.out else "not known, since no row came back with a verdict"
        # Rounded outwards, so that the interval is never shown narrower than it is.
        interval = f"{math.floor(1000 * self.low) / 10:g}% to {math.ceil(1000 * self.high) / 10:g}%"
        facts = [f"{self.right:,} of {counted(self.checked, 'checked row')}"]
        facts += [f"{self.skipped:,} skipped, which widens the interval"] * bool(self.skipped)
        facts += [waiting] * bool(self.out)
        return f"{self.share:.1%} (95% interval {interval}): {'; '.join(facts)}"


@dataclass(frozen=True)
class Accuracy(Estimate):
    """The estimate from all the samples together."""

    samples: int
    latest: Estimate


def still_out(store: Store) -> list[Any]:
    """Return the draws that wait for a reviewer, in order. They are all of the latest sample, which they keep open."""
    return list(store.db.execute(_draws(store).where(rejects.c.status.in_(LIVE))))


def draw(store: Store, size: int) -> list[str]:
    """Return the ids of random rows, in random order. None that the open sample has is drawn again."""
    query = sa.select(ledger.c.row_id).where(store.ours(ledger), _is_undrawn(store))
    return list(store.db.execute(query.order_by(sa.func.random()).limit(size)).scalars())


def count_undrawn(store: Store) -> int:
    return store.count(ledger, _is_undrawn(store))


def _is_undrawn(store: Store) -> sa.ColumnElement[bool]:
    drawn = sa.select(samples.c.row_id).where(store.ours(samples), samples.c.sample == _current(store))
    return is_reviewable(store) & ledger.c.row_id.not_in(drawn)


def add(drawn: Sequence[tuple[Store, str]]) -> None:
    """Add rows that have been offered for review to their tables' samples. Their order is kept across the tables."""
    stores, moment = {store.table: store for store, _ in drawn}, now()
    first = 1 + max((_highest(store, samples.c.position) for store in stores.values()), default=0)
    for name, store in stores.items():
        positions = {id: at for at, (own, id) in enumerate(drawn, first) if own.table == name}
        shared, numbers = {"sample": _current(store), "drawn_at": moment}, live_numbers(store, list(positions))
        store.add(
            samples, [{**shared, "position": positions[id], "row_id": id, "number": numbers[id]} for id in numbers]
        )


def record_verdicts(store: Store, is_right: Mapping[str, bool]) -> None:
    """Note which drawn rows were right, by id. Call it before their rejects are closed."""
    live = sa.select(rejects.c.number, rejects.c.row_id).where(store.ours(rejects), rejects.c.status.in_(LIVE))
    keys = store.db.execute(live.where(rejects.c.row_id.in_(list(is_right))))
    if verdicts := [{"decided": number, "is_right": is_right[id]} for number, id in keys]:
        judging = samples.update().where(store.ours(samples), samples.c.number == sa.bindparam("decided"))
        store.db.execute(judging, verdicts)


def sampled_accuracy(store: Store) -> Accuracy | None:
    """Return the estimate from all samples, or None until one is drawn."""
    reached = _reached_in_other_kinds(store) if store.is_a_kind else {}

    def draw_of(row: Any) -> Draw:
        is_passed = row.position < reached.get(row.drawn_at, 0)
        return Draw(row.is_right, row.status in LIVE, row.reason != Reason.SAMPLED, row.drawn_at, is_passed)

    by_sample = groupby(store.db.execute(_draws(store)), attrgetter("sample"))
    return accuracy_of([list(map(draw_of, draws)) for _, draws in by_sample])


def _reached_in_other_kinds(store: Store) -> dict[datetime, int]:
    """Return the position of the last verdict on another kind's row, for each moment at which rows were drawn."""
    others = (kind for kind in store.root.kinds() if kind.table != store.table)
    judged = (samples.c.is_right.is_not(None), rejects.c.reason == Reason.SAMPLED)
    draws = (draw for kind in others for draw in store.db.execute(_draws(kind).where(*judged)))
    return {draw.drawn_at: draw.position for draw in sorted(draws, key=attrgetter("position"))}


def _draws(store: Store) -> Any:
    its_reject = store.ours(rejects) & (rejects.c.number == samples.c.number)
    query = sa.select(samples, rejects.c.status, rejects.c.reason).join(rejects, its_reject)
    return query.where(store.ours(samples)).order_by(samples.c.position)


def _current(store: Store) -> int:
    """Return the number of the sample that the next draw belongs to."""
    return _highest(store, samples.c.sample) + (not still_out(store))


def _highest(store: Store, column: sa.Column[int]) -> int:
    return store.db.execute(sa.select(sa.func.max(column)).where(store.ours(samples))).scalar() or 0


def accuracy_of(samples: Sequence[Sequence[Draw]]) -> Accuracy | None:
    """Estimate from samples that may be back only in part. They are oldest first, each in the order drawn."""
    if not samples:
        return None
    return Accuracy(**vars(_estimate(samples)), samples=len(samples), latest=_estimate(samples[-1:]))


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """Return the 95% interval. Unlike the normal one, it holds in a small sample whose rows are nearly all right."""
    middle = (right + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4) / (total + _Z**2)
    return middle - half if right else 0.0, middle + half if right < total else 1.0


def _estimate(samples: Sequence[Sequence[Draw]]) -> Estimate:
    verdicts = [draw.is_right for sample in samples for draw in _reached(sample)]
    right, skipped = verdicts.count(True), verdicts.count(None)
    checked, out = len(verdicts) - skipped, sum(draw.is_out for sample in samples for draw in sample)
    if not checked:
        return Estimate(0, 0, 0, out, None, None, None, samples[0][0].drawn_at)
    # People skip the hard rows, so the interval allows for all of those being wrong, and for all being right.
    low, high = wilson_interval(right, len(verdicts))[0], wilson_interval(right + skipped, len(verdicts))[1]
    return Estimate(checked, right, skipped, out, right / checked, low, high, samples[0][0].drawn_at)


def _reached(sample: Sequence[Draw]) -> Sequence[Draw]:
    """Return the draws down to where the reviewer stopped. Their order is random, so they are a random sample too."""
    is_closed = not any(draw.is_out for draw in sample)
    judged = [at for at, draw in enumerate(sample, 1) if draw.is_right is not None]
    end = max((at for at in judged if is_closed or not sample[at - 1].is_in_another_file), default=0)
    end = max([end, *(at for at, draw in enumerate(sample, 1) if draw.is_passed)])
    # Those that follow with no gap have had their turn, whichever file they came back in.
    while 0 < end < len(sample) and sample[end].is_right is not None:
        end += 1
    return sample[:end]
