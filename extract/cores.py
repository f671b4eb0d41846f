"""How many cores this process may use. ONNX Runtime counts the machine's, even in a container that has fewer."""

import math
import os
from contextlib import suppress
from pathlib import Path

_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def core_limit() -> int | None:
    """None where it may use them all."""
    machine = os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else machine
    # The file is Linux's alone, and says "max" where there is no quota.
    with suppress(OSError, ValueError):
        quota, period = map(int, _QUOTA.read_text().split())
        allowed = min(allowed, math.ceil(quota / period))
    return allowed if allowed < machine else None
