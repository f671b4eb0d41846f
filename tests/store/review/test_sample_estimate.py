import math
from datetime import UTC, datetime

import pytest

from extract.store.review.samples import Draw, accuracy_of, wilson_interval


@pytest.mark.parametrize(
    ("right", "total", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))]
)
def test_the_wilson_interval_gives_the_known_bounds(right, total, interval):
    assert wilson_interval(right, total) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("share", [0.5, 0.8, 0.9, 0.97])
@pytest.mark.parametrize("skips", [False, True])
def test_the_interval_holds_the_true_share_even_if_the_reviewer_skips_every_wrong_row(share, skips):
    moment, size, covered = datetime.now(UTC), 100, 0
    for right in range(1, size + 1):
        verdicts = [None if skips else False] * (size - right) + [True] * right
        accuracy = accuracy_of([[Draw(each, each is None, False, moment) for each in verdicts]])
        chance = math.comb(size, right) * share**right * (1 - share) ** (size - right)
        covered += chance * (accuracy.low <= share <= accuracy.high)
    assert covered > 0.93


@pytest.mark.parametrize(
    ("marks", "checked", "skipped"),
    [("rrW--", 3, 0), ("rr--W", 2, 0), ("W----", 0, 0), ("r-W-r", 3, 2), ("WxWxx", 2, 1), ("xxxxx", 0, 0)],
)
def test_a_sample_counts_its_rows_down_to_where_the_reviewer_stopped(marks, checked, skipped):
    """Right, wrong and also in another file (W), still out (-), or redone by a run (x)."""
    draws = [Draw({"r": True, "W": False}.get(each), each == "-", each == "W", datetime.now(UTC)) for each in marks]
    accuracy = accuracy_of([draws])
    assert (accuracy.checked, accuracy.skipped) == (checked, skipped)
