"""The share of rows that were right, estimated from random samples that may have come back only in part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import NormalDist
from typing import NamedTuple

from extract.text import counted

_Z = NormalDist().inv_cdf(0.975)


class Draw(NamedTuple):
    # None without a reviewer's verdict.
    is_right: bool | None
    is_out: bool
    # Whether it also went out for another reason, and so may come back ahead of its turn because it is wrong.
    is_in_another_file: bool
    drawn_at: datetime


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound the 95% interval. They and `share` are None until a row has come back."""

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
    """Of all the samples together."""

    samples: int
    latest: Estimate


def accuracy_of(samples: Sequence[Sequence[Draw]]) -> Accuracy | None:
    """The samples are oldest first, and the draws of each are in the order of its file."""
    if not samples:
        return None
    return Accuracy(**vars(_estimate(samples)), samples=len(samples), latest=_estimate(samples[-1:]))


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """At 95%. Unlike the plain normal interval, it holds up in a small sample in which nearly all rows are right."""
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
    """A file is in random order, so its rows down to where the reviewer stopped are a random sample too."""
    is_closed = not any(draw.is_out for draw in sample)
    judged = [at for at, draw in enumerate(sample, 1) if draw.is_right is not None]
    end = max((at for at in judged if is_closed or not sample[at - 1].is_in_another_file), default=0)
    # Those that follow with no gap have had their turn, whichever file they came back in.
    while 0 < end < len(sample) and sample[end].is_right is not None:
        end += 1
    return sample[:end]
