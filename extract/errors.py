"""Every error that the product raises on purpose. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum


class StopReason(StrEnum):
    """Why a run ended."""

    FINISHED = "finished"
    LIMIT = "limit"
    DRY_RUN = "dry_run"
    BATCH_OPEN = "batch_open"
    AUTH = "auth"
    QUOTA = "quota"
    BUDGET = "budget"
    PROVIDER = "provider"
    DATABASE = "database"
    BAD_INPUT = "bad_input"
    REJECT_RATE = "reject_rate"
    REBUILD_REJECTS = "rebuild_rejects"
    BAD_FILES = "bad_files"
    MISSING = "missing"
    LEARNED_MODEL = "learned_model"
    LOCKED = "locked"
    INTERRUPTED = "interrupted"
    TERMINATED = "terminated"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self]


_EXIT_CODES = {
    **dict.fromkeys(("finished", "limit", "dry_run", "batch_open"), 0),
    **dict.fromkeys(("auth", "quota", "budget", "provider", "database"), 1),
    "bad_input": 2,
    **dict.fromkeys(("reject_rate", "rebuild_rejects", "bad_files", "missing", "learned_model"), 3),
    "locked": 75,
    "interrupted": 130,
    "terminated": 143,
}


class ExtractError(Exception):
    """The root of the product's errors."""

    stop_reason = StopReason.BAD_INPUT


class ConfigError(ExtractError):
    """The pipeline file or an option is wrong."""


class UnusableModelError(ConfigError):
    """A learned model's file is there and cannot be used, and no other model follows it."""

    stop_reason = StopReason.LEARNED_MODEL


class SchemaError(ExtractError):
    """The schema cannot be loaded, or does not fit the tables that exist."""


class ColumnConflictError(SchemaError):
    """A column holds another type than the schema wants, so its table has to be rebuilt."""


class InputError(ExtractError):
    """A file or query of records cannot be read."""


class LockedError(ExtractError):
    """Another run holds the table."""

    stop_reason = StopReason.LOCKED


class ModelUnavailable(ExtractError):
    """A learned model cannot answer. The message is the cause alone, as the end of a sentence."""


class RunStopped(ExtractError):
    """Work cannot go on. A run turns this into its summary, so callers of `run` never see it."""

    def __init__(self, stop_reason: StopReason, message: str) -> None:
        super().__init__(stop_reason, message)
        self.stop_reason = stop_reason

    def __str__(self) -> str:
        return str(self.args[1])


def missing_extra(purpose: str, extra: str) -> ConfigError:
    """Return the error for an optional dependency, with the line that installs it."""
    import shlex
    import sys
    from importlib.metadata import requires

    # The name `extract` is someone else's on PyPI, so the line names the packages themselves.
    declared = (line.partition(";") for line in requires("extract") or ())
    packages = [name.strip() for name, _, marker in declared if f"'{extra}'" in marker.replace('"', "'")]
    line = shlex.join([sys.executable, "-m", "pip", "install", *packages])
    return ConfigError(f"{purpose} needs the `{extra}` extra. Install it with: {line}")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest known word, or nothing."""
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""
