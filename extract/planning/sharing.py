"""Which records share a request, and how many."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from extract.records import JsonObject, Reason, Rejected, Verdict
from extract.tasks import Task

Member = TypeVar("Member")

# Sharing saves little for a longer text, beside which the schema is a small part of the request.
LONGEST_SHARED = 4000
# Such a text could close its tag or pose as another record. Sent alone, it needs no escaping that would change it.
_TAG = re.compile(r"<\W{0,9}(record|known)", re.IGNORECASE)
_MOST_OPEN_GROUPS = 16
_TOO_MUCH = (Reason.TOO_LONG, Reason.TRUNCATED)


def can_share(task: Task) -> bool:
    is_short = task.scope.is_whole and len(task.text) + len(task.note) <= LONGEST_SHARED
    return is_short and not (task.images or _TAG.search(task.text))


@dataclass
class RequestSize:
    """How many records go into one request to a model. It halves when that many are too much."""

    # The pipeline's `records_per_request` key.
    setting: int = 1
    fits: int = 0
    refused: int | None = None

    @property
    def most(self) -> int:
        return min(self.setting, max(self.fits, (self.refused + 1) // 2)) if self.refused else self.setting

    def is_trial(self, records: int) -> bool:
        """Whether the reply to that many may change the size, so that others like it should wait."""
        return records > self.fits

    def learn(self, records: int, verdicts: Sequence[Verdict]) -> None:
        if not all(isinstance(verdict, Rejected) and verdict.reason in _TOO_MUCH for verdict in verdicts):
            self.fits = max(self.fits, records)
            self.refused = self.refused if self.refused and self.refused > self.fits else None
        elif records > self.fits:
            self.refused = min(records, self.refused or records)

    def dump(self) -> JsonObject:
        return {"fits": self.fits, "refused": self.refused}

    def load(self, learned: JsonObject) -> None:
        self.fits, self.refused = learned.get("fits", 0), learned.get("refused")


class Groups(Generic[Member]):
    """Gathers tasks into requests. Each task stands in its group as the `member` that came with it."""

    def __init__(self) -> None:
        self._open: dict[Hashable, list[Member]] = {}

    def add(self, task: Task, member: Member) -> list[list[Member]]:
        """Add a task, and return the groups that are to be sent now."""
        if task.most_together == 1:
            return [[member]]
        key = task.model, task.scope.subject, task.most_together
        self._open.setdefault(key, []).append(member)
        if len(self._open[key]) == task.most_together:
            return [self._open.pop(key)]
        return [self._open.pop(next(iter(self._open)))] if len(self._open) > _MOST_OPEN_GROUPS else []

    def rest(self) -> list[list[Member]]:
        """Give up the groups that are not full."""
        groups, self._open = list(self._open.values()), {}
        return groups
