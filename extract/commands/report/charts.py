"""The geometry of a column chart, in percent, so that it fits any width while its labels keep their size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

_MOST_STEPS = 4
_FEWEST_SLOTS = 8
_COLUMN_SHARE = 0.7
# A part of a column: its series, its distance from the top, and its height.
Segment = tuple[str, float, float]


@dataclass(frozen=True)
class Chart:
    width: float
    # Each column's distance from the left, and its segments, which are None where the amount is unknown.
    columns: list[tuple[float, list[Segment] | None]]
    # Each grid line's value, and its distance from the top.
    ticks: dict[Decimal, float]


def stacked(amounts: Sequence[Mapping[str, float] | None], smallest_step: str) -> Chart:
    """Return a chart with one column for each mapping of series to amounts, stacked from the bottom."""
    highest = max((sum(bar.values()) for bar in amounts if bar), default=0)
    step = max(_round_step(highest / _MOST_STEPS), Decimal(smallest_step))
    steps = max(math.ceil(Decimal(str(highest)) / step), 1)
    slot = 100 / max(len(amounts), _FEWEST_SLOTS)
    columns = [
        (slot * (index + (1 - _COLUMN_SHARE) / 2), None if bar is None else _segments(bar, float(step * steps)))
        for index, bar in enumerate(amounts)
    ]
    return Chart(slot * _COLUMN_SHARE, columns, {step * line: 100 - 100 * line / steps for line in range(steps + 1)})


def _round_step(least: float) -> Decimal:
    """Round up to 1, 2 or 5 times a power of ten."""
    if not least:
        return Decimal(0)
    power = Decimal(10) ** math.floor(math.log10(least))
    return next(step for step in (power, 2 * power, 5 * power, 10 * power) if float(step) >= least)


def _segments(amounts: Mapping[str, float], top: float) -> list[Segment]:
    segments, y = [], 100.0
    for series, amount in amounts.items():
        if amount:
            y -= (height := 100 * amount / top)
            segments.append((series, y, height))
    return segments
