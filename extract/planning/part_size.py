"""How much text one model takes at once, learned from what it refuses and what it answers."""

from dataclasses import dataclass
from typing import Literal

from extract.records import JsonObject, Reason, Rejected, Verdict

MAX_PARTS = 1000
# Length is not what is wrong with a text as short as this, so its refusal teaches nothing.
SHORTEST_TO_SPLIT = 200
# A text up to this long is sent at once, without waiting to learn the size from another.
_SHORTEST_TRIAL = 2000
# An answer that outgrows its limit on a shorter text has run away, and says nothing about other records.
_SHORTEST_WITH_TOO_MANY_ITEMS = 1000
# The search ends once the refused length is at most this many times the length that fits.
_CLOSE_ENOUGH = 1.35
_CLOSE_ENOUGH_IF_TRIES_COST = 2.5
# A text this close to a refused length is not worth trying.
NEARLY = 0.9


@dataclass
class PartSize:
    """Bisects between the longest text that was answered and the shortest that was refused."""

    # The pipeline's `split` key.
    setting: Literal["auto", "off"] | int = "auto"
    # In batches each try takes a day, so all parts go at once and the first size that works is kept.
    in_batches: bool = False
    fits: int = 0
    refused: int | None = None
    # Whether that refusal was a reply, and so was paid for.
    was_billed: bool = False
    # The id and length of the first record whose answer was cut off. Alone, it may be one that the model ran away on.
    _first_cut_off: tuple[str, int] | None = None

    @property
    def size(self) -> int | None:
        """The most characters in a part. None while nothing shows a limit."""
        if self.refused is None:
            return self.setting if isinstance(self.setting, int) else None
        size = self.fits if self.is_settled else (self.fits + self.refused) // 2
        return min(size, self.setting) if isinstance(self.setting, int) else size

    @property
    def is_settled(self) -> bool:
        close = _CLOSE_ENOUGH_IF_TRIES_COST if self.was_billed or self.in_batches else _CLOSE_ENOUGH
        return self.refused is None or self.refused <= self.fits * close

    def can_split(self, length: int) -> bool:
        return self.setting != "off" and length > SHORTEST_TO_SPLIT

    def must_split(self, length: int) -> bool:
        """Whether a whole record of this length is split without being tried."""
        if isinstance(self.setting, int) and length > self.setting:
            return True
        if self.refused is None or not self.can_split(length) or length <= max(self.fits, NEARLY * self.refused):
            return False
        # If it would need too many parts, it is tried whole, so that another record's refusal never rejects it.
        return 2 * length <= MAX_PARTS * (self.size or 0)

    def is_trial(self, length: int) -> bool:
        """Whether the reply to a text of this length may change the size, so that others like it should wait."""
        if self.refused is not None:
            return length > self.fits and self.can_split(length)
        if self._first_cut_off and length > max(self.fits, NEARLY * self._first_cut_off[1]):
            return True
        return self.setting == "auto" and length > max(2 * self.fits, _SHORTEST_TRIAL)

    def dump(self) -> JsonObject:
        return {"fits": self.fits, "refused": self.refused, "was_billed": self.was_billed}

    def load(self, learned: JsonObject) -> None:
        self.fits, self.refused, self.was_billed = (
            learned.get("fits", 0),
            learned.get("refused"),
            learned.get("was_billed", False),
        )

    def learn(self, record_id: str, length: int, verdict: Verdict, *, is_part: bool) -> None:
        if not isinstance(verdict, Rejected) or verdict.reason in (Reason.NO_MATCH, Reason.INVALID):
            self.fits = max(self.fits, length)
            if self.refused is not None and self.fits >= self.refused:
                self.refused = None
        elif verdict.wants_less_text and self.can_split(length):
            self._learn_of_a_refusal(record_id, refused_length(length, verdict), verdict)
        elif is_part and verdict.reason in (Reason.TOO_LONG, Reason.TRUNCATED, Reason.PROVIDER_ERROR):
            # Halving did not help, so the lengths on the way here say nothing about other records.
            self.refused = self._first_cut_off = None

    def _learn_of_a_refusal(self, record_id: str, length: int, verdict: Rejected) -> None:
        # A longer text that was answered shows that the trouble is this record's own.
        if length <= self.fits or length >= (self.refused or length + 1):
            return
        if verdict.reason is Reason.TRUNCATED and self.refused is None:
            if length < _SHORTEST_WITH_TOO_MANY_ITEMS:
                return
            first_id, first_length = self._first_cut_off or (record_id, length)
            if first_id == record_id:
                self._first_cut_off = record_id, min(length, first_length)
                return
            length = max(length, first_length)
        self.refused, self.was_billed = length, verdict.room is not None


def refused_length(length: int, verdict: Rejected) -> int:
    """The length that a refusal rules out. Half of it is the size to try next."""
    return length if verdict.room is None else min(length, max(2 * verdict.room, SHORTEST_TO_SPLIT))
