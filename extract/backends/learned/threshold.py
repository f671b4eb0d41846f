"""How sure a model has to be of a record, for those that it takes to agree with its teacher at the target."""

from collections.abc import Sequence
from math import ceil, log
from typing import NamedTuple

from scipy.special import betaincinv

# The thresholds that are tried take the surest twentieth of the rows, the surest two twentieths, and so on.
_TRIES = 20
# The 5% risk of a wrong choice is shared among them, so that it holds for whichever is chosen.
_RISK = 0.05 / _TRIES


class Threshold(NamedTuple):
    confidence: float
    # Of the held-out rows: how many it takes, and how many of those agree.
    taken: int
    agreed: int


def lowest_threshold(held_out: Sequence[tuple[float, bool]], target: float) -> Threshold | None:
    """`held_out` has each row's confidence, and whether it agreed. A row of confidence 0 is never taken."""
    ranked = sorted((confidence for confidence, _ in held_out if confidence > 0), reverse=True)
    for share in range(_TRIES, 0, -1) if ranked else ():
        least = ranked[ceil(len(ranked) * share / _TRIES) - 1]
        taken = [agrees for confidence, agrees in held_out if confidence >= least]
        agreed = sum(taken)
        # Clopper and Pearson's lower bound on the true agreement.
        if agreed and betaincinv(agreed, len(taken) - agreed + 1, _RISK) >= target:
            return Threshold(least, len(taken), agreed)
    return None


def rows_needed(target: float) -> int:
    """To show the target even if every one of them agrees."""
    return ceil(log(_RISK) / log(target))
