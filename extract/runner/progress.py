"""A bar on a terminal or in a notebook, and a plain line now and then in a log."""

import logging
import sys
import time
import warnings
from typing import Any

log = logging.getLogger("extract")
_SECONDS_BETWEEN_LINES = 15


class Progress:
    def __init__(self, doing: str, total: int | None = None, *, wants_bar: bool = False) -> None:
        self._doing = doing
        self._total = total
        self._last_line = time.monotonic()
        # A program that runs a pipeline has not asked for a bar, unless it has turned on the log.
        shown = (wants_bar or log.isEnabledFor(logging.INFO)) and _is_watched()
        self._bar = _new_bar(doing, total) if shown else None

    def show(self, done: int, note: str = "") -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            of_total = f" of {self._total:,}" if self._total else ""
            log.info("%s: %s", self._doing, ", ".join(filter(None, [f"{done:,}{of_total} records", note])))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _new_bar(doing: str, total: int | None) -> Any:
    from tqdm import TqdmWarning

    # Without ipywidgets a notebook gets a bar of text, which is no cause for a warning.
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):
        from tqdm.auto import tqdm
    return tqdm(desc=doing, total=total, unit=" records", leave=False, delay=0.5, miniters=0)


def _is_watched() -> bool:
    """Whether stderr can redraw a line. A notebook's stream can, though it is no terminal."""
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel."))
