"""What is left to do of a change to the result tables.

MySQL commits each CREATE and ALTER by itself, so a kill can come in the middle of a change. It is therefore noted
first, and the next command that writes finishes it. In other databases the note never outlives its transaction.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from extract.errors import RunStopped, StopReason
from extract.store.db.session import Store


@dataclass
class Unfinished:
    # The fields of each `TableChange` that was begun. What it has added is ours, though the register may lack it.
    additions: list[dict[str, Any]] = field(default_factory=list)
    # While rows have to be rebuilt from stored answers: whether the result table still had its rows.
    rebuild_had_rows: bool | None = None
    # The fields of each `Move` that a rename has yet to make.
    moves: list[dict[str, Any]] = field(default_factory=list)
    # The fields of a `Rename` that the rows have yet to follow, and whether some of them may lack their value.
    rename: list[Any] | None = None
    may_lack_values: bool = False

    @classmethod
    def load(cls, store: Store) -> "Unfinished":
        return cls(**json.loads(store.noted("unfinished") or "{}"))

    def save(self, store: Store) -> None:
        store.note(unfinished=None if self == Unfinished() else json.dumps(asdict(self)))


def half_changed(store: Store) -> RunStopped:
    """Return the stop for a command that would otherwise show rows as missing, or values under the wrong name."""
    return RunStopped(
        StopReason.DATABASE,
        f"The table `{store.table}` is in the middle of a change. Wait for the command that is making it. "
        "If that was killed, `extract run --limit 0` finishes the change, with no request.",
    )
