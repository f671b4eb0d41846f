"""What the flags of a run ask for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypedDict

from extract.errors import ConfigError
from extract.sources.reading import as_text
from extract.store.work import Selection
from extract.wording import flag


class RunFlags(TypedDict, total=False):
    """The flags of `extract run`, as keywords."""

    limit: int | None
    dry_run: bool
    refresh: bool
    fill: bool
    retry_rejected: bool
    allow_missing: bool
    ids: Iterable[str]
    batch: bool
    ray: str | None


@dataclass(frozen=True)
class Options:
    selection: Selection
    dry_run: bool = False
    batch: bool = False
    ray: str | None = None
    allow_missing: bool = False
    # Whether to show progress though the program has not turned on the log.
    wants_bar: bool = False


def options_from(flags: RunFlags) -> Options:
    """Return the options that the flags ask for. Raises for a flag that is wrong, and for two that do not agree."""
    if unknown := flags.keys() - RunFlags.__optional_keys__:
        raise TypeError(f"unknown argument {min(unknown)!r}; `Pipeline.load` takes input, model, base_url and database")
    limit, ids = flags.get("limit"), flags.get("ids", ())
    if limit is not None and not (isinstance(limit, SupportsIndex) and limit >= 0):
        raise ConfigError(f"`limit` is {limit!r}. Give how many records to send at most, as a whole number: limit=10.")
    if flags.get("batch") and flags.get("ray") is not None:
        raise ConfigError("--batch and --ray do not go together. Leave one of them out.")
    if flags.get("fill") and flags.get("refresh"):
        raise ConfigError(
            f"{flag('--fill')} keeps a row's other values, and {flag('--refresh')} redoes them all. "
            "Leave one of them out."
        )
    is_one = isinstance(ids, str) or not isinstance(ids, Iterable)
    # An id is read as a cell of an id column is, so that 1.0 is the id 1.
    ids = () if ids is None else tuple(str(as_text(id, "utf-8")) for id in ([ids] if is_one else ids))
    choices: dict[str, Any] = {**flags, "ids": ids}
    ways = {name: choices.pop(name) for name in ("dry_run", "batch", "ray", "allow_missing") if name in choices}
    return Options(Selection(**choices), **ways)
