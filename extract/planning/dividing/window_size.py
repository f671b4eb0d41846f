"""How many pages and characters one model divides at once, learned from its replies."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, Self

from extract.planning.dividing.tagged import pages_in
from extract.planning.part_size import HAS_FITTED, SHORTEST_TO_SPLIT, PartSize, refused_length
from extract.records import JsonObject, Reason, Rejected, Verdict

# A window has to show both sides of a boundary.
FEWEST_PAGES = 2
# No window is shortened to fewer characters.
SHORTEST_WINDOW = 2 * SHORTEST_TO_SPLIT
_FAR_APART = 8


class Extent(NamedTuple):
    pages: int
    characters: int

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(len(pages_in(text)), len(text))

    def is_within(self, other: "Extent") -> bool:
        return self.pages <= other.pages and self.characters <= other.characters

    def ruled_out_by(self, verdict: Rejected) -> "Extent":
        """Return the smallest window that is too much, given this one's refusal. A cut prompt tells how much fits."""
        is_cut = verdict.reason is Reason.TOO_LONG and verdict.room is not None
        return Extent(0, refused_length(self.characters, verdict)) if is_cut else self

    def is_worth_shrinking(self, verdict: Rejected) -> bool:
        if verdict.reason is Reason.TRUNCATED or self.characters <= SHORTEST_WINDOW:
            return verdict.wants_less_text and self.pages > FEWEST_PAGES
        return verdict.wants_less_text


@dataclass
class WindowSize(PartSize):
    """One model's limits on pages and on characters, each found by bisecting.

    A refusal does not say which of them it met: an answer grows with the pages, and so do images. So a window has to
    be smaller than each refused one in either, until an answer shows that one of the two was not the cause.
    """

    pages_that_fit: int = FEWEST_PAGES
    refusals: list[Extent] = field(default_factory=list)

    def most_characters(self, pages: int) -> float:
        """Return how long a window of so many pages may be."""
        binding = (refusal for refusal in self.refusals if pages > self._below(refusal.pages, self.pages_that_fit))
        limits = [self._below(refusal.characters, self.fits) for refusal in binding]
        return min([self.setting if isinstance(self.setting, int) else inf, *limits])

    def _below(self, refused: int, fits: int) -> int:
        """Return what to try between these two. It is 0 if more has been answered, which is then no way out."""
        if refused <= fits:
            return 0
        if self.all_at_once and refused > _FAR_APART * fits:
            # In batches each refusal takes a day, and a window that is smaller than need be costs only its overlap.
            return refused // 4
        return fits if self.are_close(fits, refused) else (fits + refused) // 2

    def allows(self, extent: Extent) -> bool:
        return extent.characters <= self.most_characters(extent.pages)

    def must_split(self, text: str) -> bool:
        return self.can_split(len(text)) and not self.allows(Extent.of(text))

    def is_too_long_for_a_part(self, text: str) -> bool:
        return (extent := Extent.of(text)).pages > FEWEST_PAGES and not self.allows(extent)

    def is_trial(self, text: str) -> bool:
        extent = Extent.of(text)
        if self.refusals:
            return not extent.is_within(Extent(self.pages_that_fit, self.fits))
        return super().is_trial(text) or (self.setting == "auto" and extent.pages > 2 * self.pages_that_fit)

    def learn(self, text: str, verdict: Verdict, *, is_part: bool) -> None:
        extent, refusals = Extent.of(text), self.refusals
        if not isinstance(verdict, Rejected) or verdict.reason in HAS_FITTED:
            self.pages_that_fit, self.fits = max(self.pages_that_fit, extent.pages), max(self.fits, extent.characters)
        elif extent.is_worth_shrinking(verdict):
            refusal, self.was_billed = extent.ruled_out_by(verdict), verdict.room is not None
            if not any(known.is_within(refusal) for known in refusals):
                refusals = [refusal, *(known for known in refusals if not refusal.is_within(known))]
        elif is_part and verdict.wants_less_text:
            # Shrinking did not help, so the sizes on the way here say nothing about other records.
            refusals = []
        # Where both more pages and more characters have been answered, the trouble was one record's own.
        self.refusals = [known for known in refusals if not known.is_within(Extent(self.pages_that_fit, self.fits))]

    def dump(self) -> JsonObject:
        return super().dump() | {"pages_that_fit": self.pages_that_fit, "refusals": self.refusals}

    def load(self, learned: JsonObject) -> None:
        super().load(learned)
        self.pages_that_fit = learned.get("pages_that_fit", FEWEST_PAGES)
        self.refusals = [Extent(*refusal) for refusal in learned.get("refusals", ())]
