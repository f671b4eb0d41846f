"""The names that a message gives to a setting, a flag or a command, as the caller would write them.

Most callers have a pipeline file and the command's flags. A caller of `apply` has keywords in place of both.
Only a message that is raised or logged takes its names from here. A stored one may be read by any caller.
"""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


def _with_any_pipeline(*words: str) -> str:
    return shlex.join(["extract", *words, "PIPELINE"])


@dataclass(frozen=True)
class Caller:
    """Whom messages are written for."""

    has_keywords: bool = False
    # Turns the words of a command into a line that runs it on the caller's pipeline.
    command_line: Callable[..., str] = _with_any_pipeline

    @contextmanager
    def addressed(self) -> Iterator[None]:
        """Write the messages that are made inside the block for this caller."""
        token = _caller.set(self)
        try:
            yield
        finally:
            _caller.reset(token)


_WITH_A_FILE = Caller()
# Runs with different callers may be going on in one process.
_caller = ContextVar("caller", default=_WITH_A_FILE)


def worded(usual: str, *, for_apply: str) -> str:
    """Return whichever of two wordings suits the caller."""
    return for_apply if _caller.get().has_keywords else usual


def setting(*path: str) -> str:
    """Return the name of a pipeline file's key, in backticks: `model.timeout`, which for `apply` is `timeout`."""
    key = ".".join(path)
    section, _, rest = key.partition(".")
    keyword = rest if rest and section in ("source", "model", "run") else key
    keyword = "model" if key == "model.name" else keyword
    return f"`{worded(key, for_apply=keyword)}`"


def flag(name: str, *, with_command: bool = False) -> str:
    """Return the name of a flag of `extract run`: --refresh, which for `apply` is refresh=True."""
    keyword = name.removeprefix("--").replace("-", "_")
    return worded(f"extract run {name}" if with_command else name, for_apply=f"{keyword}=True")


def command_line(*words: str) -> str:
    """Return a line that runs this command on the caller's pipeline."""
    return _caller.get().command_line(*words)


def command_note() -> str:
    """Return the last line of a message that names a command. It is empty for a caller who has a pipeline file."""
    note = "That command needs a pipeline file with this call's class, `database`, `table` and prompt."
    return worded("", for_apply=f"\n{note}")
