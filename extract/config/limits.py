"""The limits that the environment sets: how many cores this process may use, and what its variables change."""

import math
import os
from contextlib import suppress
from pathlib import Path

from extract.errors import ConfigError

_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def core_limit() -> int | None:
    """Return how many cores this process may use, or None for all. ONNX Runtime would count the machine's."""
    machine = os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else machine
    # The file is Linux's alone, and says "max" where there is no quota.
    with suppress(OSError, ValueError):
        quota, period = map(int, _QUOTA.read_text().split())
        allowed = min(allowed, math.ceil(quota / period))
    return allowed if allowed < machine else None


def amount_from(variable: str, default: float, unit: str = "seconds") -> float:
    """Return the positive number that an environment variable gives, or else the default."""
    given = os.environ.get(variable) or default
    try:
        amount = float(given)
    except ValueError:
        amount = 0
    if not 0 < amount < 1e6:
        raise ConfigError(f"{variable} is {given!r}. Give a number of {unit}, such as 60, or unset it.")
    return amount
