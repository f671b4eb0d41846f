"""How much text one model takes at once, learned from its replies, and cutting a long text into parts of that size."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from extract.grounding import GAP, scalars_of
from extract.page_images import Sight
from extract.planning.excerpts import headings_above, room_for_headings
from extract.records import JsonObject, Part, Reason, Rejected, Span, Verdict
from extract.tasks import Scope

MAX_PARTS = 1000
# Length is not what is wrong with a text as short as this, so its refusal teaches nothing.
SHORTEST_TO_SPLIT = 200
# A part as short as this can still have more items than an answer holds.
SHORTEST_WITH_SEVERAL_ITEMS = 60
# A text up to this long is sent at once, without waiting to learn the size from another.
_SHORTEST_TRIAL = 2000
# An answer that outgrows its limit on a shorter text has run away, and says nothing about other records.
_SHORTEST_WITH_TOO_MANY_ITEMS = 1000
# The room that a cut-off answer shows has a margin, so a text that is a little longer is still tried whole.
_MARGIN = 1.25
_FIGURE = re.compile(r"\d[\d.,/:-]*")
_LOAD_OF_A_FIGURE = 100
_WINDOWS_IN_A_ROOM = 4
_VALUES_OF_A_LONG_ANSWER = 20
# The search ends once the refused length is at most this many times the length that fits.
_CLOSE_ENOUGH = 1.35
_CLOSE_ENOUGH_IF_TRIES_COST = 2.5
# A text this close to a refused length is not worth trying.
NEARLY = 0.9
# A reject for one of these shows that the text was not too long.
HAS_FITTED = (Reason.NO_MATCH, Reason.INVALID)
_MOST_OVERLAP = 500
_OVERLAP_OF_A_LINE = 80
_LINE_START = re.compile(r"(?<=[\n\f])")
_SENTENCE_START = re.compile(r"(?<=[.!?;] )|(?<=[\u3002\uff01\uff1f])")
_INDENT = re.compile(r"(?<=\n)[ \t]*(?=\S)")
_WORD_START = re.compile(r"(?<=\s)")


@dataclass
class PartSize:
    """One model's limits. A prompt's is found by bisecting, since a refusal is free; an answer's from a cut-off one."""

    # The pipeline's `split` key.
    setting: Literal["auto", "off"] | int = "auto"
    # Set where each try takes a day. All parts then go at once, and the first size that works is kept.
    all_at_once: bool = False
    fits: int = 0
    refused: int | None = None
    # Whether that refusal was a reply, and so was paid for.
    was_billed: bool = False
    # The most load that one answer covers, once one has been cut off.
    most_load: int | None = None
    # Whether a part of that load gave a long answer. Until then, the model may only have run away.
    is_load_proven: bool = False
    # Whether it takes images, and how many.
    sight: Sight = field(default_factory=Sight)

    @property
    def size(self) -> int | None:
        """The most characters in a prompt. None while nothing shows a limit."""
        if self.refused is None:
            return self.setting if isinstance(self.setting, int) else None
        size = self.fits if self.is_settled else (self.fits + self.refused) // 2
        return min(size, self.setting) if isinstance(self.setting, int) else size

    @property
    def is_settled(self) -> bool:
        return self.refused is None or self.are_close(self.fits, self.refused)

    def are_close(self, fits: int, refused: int) -> bool:
        """Whether nothing between these two is worth trying."""
        return refused <= fits * (_CLOSE_ENOUGH_IF_TRIES_COST if self.was_billed or self.all_at_once else _CLOSE_ENOUGH)

    def can_split(self, length: int) -> bool:
        return self.setting != "off" and length > SHORTEST_TO_SPLIT

    def must_split(self, text: str) -> bool:
        """Whether a whole record is split without being tried."""
        length = len(text)
        if isinstance(self.setting, int) and length > self.setting:
            return True
        if not (self.refused or self.most_load) or not self.can_split(length):
            return False
        is_too_long = self.refused is not None and length > max(self.fits, NEARLY * self.refused)
        answers = load_of(text) / self.most_load if self.most_load else 0
        # If it would need too many parts, it is tried whole, so that another record's refusal never rejects it.
        return (is_too_long or answers > _MARGIN) and 2 * max(length / (self.size or length), answers) <= MAX_PARTS

    def is_too_long_for_a_part(self, text: str) -> bool:
        return len(text) > (self.size or len(text))

    def is_trial(self, text: str) -> bool:
        """Whether the reply to this text may change the size, so that others like it should wait."""
        length = len(text)
        if self.refused is not None:
            return length > self.fits and self.can_split(length)
        return self.setting == "auto" and length > max(2 * self.fits, _SHORTEST_TRIAL)

    def dump(self) -> JsonObject:
        return {"fits": self.fits, "refused": self.refused, "was_billed": self.was_billed}

    def load(self, learned: JsonObject) -> None:
        self.fits, self.refused = learned.get("fits", 0), learned.get("refused")
        self.was_billed = learned.get("was_billed", False)

    def learn(self, text: str, verdict: Verdict, *, is_part: bool) -> None:
        """Learn from the verdict on a whole record's text, or on a part's."""
        length = len(text)
        if not isinstance(verdict, Rejected) or verdict.reason in HAS_FITTED:
            self.fits = max(self.fits, length)
            if self.refused is not None and self.fits >= self.refused:
                self.refused = None
            if is_part and self.most_load and not self.is_load_proven:
                self.is_load_proven = len(list(scalars_of(verdict.answer))) >= _VALUES_OF_A_LONG_ANSWER
        elif verdict.reason is Reason.TRUNCATED and verdict.room is not None:
            load = load_that_fits(text, verdict.room)
            if length >= _SHORTEST_WITH_TOO_MANY_ITEMS and load < (self.most_load or load + 1):
                self.most_load, self.is_load_proven = load, False
        elif verdict.wants_less_text and self.can_split(length):
            # A longer text that was answered shows that the trouble is this record's own.
            if self.fits < (too_much := refused_length(length, verdict)) < (self.refused or too_much + 1):
                self.refused, self.was_billed = too_much, verdict.room is not None
        elif is_part and verdict.reason in (Reason.TOO_LONG, Reason.TRUNCATED, Reason.PROVIDER_ERROR):
            # Halving did not help, so the lengths on the way here say nothing about other records.
            self.refused = None
            self.most_load = self.most_load if self.is_load_proven else None


def load_of(text: str) -> int:
    """Estimate how long the answer to a text is. Most of a list's answer is figures, and prose has few."""
    return len(_FIGURE.findall(text)) * _LOAD_OF_A_FIGURE + len(text) - text.count(" ")


def load_that_fits(text: str, room: int) -> int:
    """Return the load that one answer covers, given that it was cut off `room` characters into the text's list."""
    starts = range(0, max(len(text) - room, 0) + 1, max(room // _WINDOWS_IN_A_ROOM, 1))
    loads = [load_of(text[start : start + room]) for start in starts]
    # The list is taken to start where the text first gets dense.
    dense = max(loads) / 2
    first = next(number for number, load in enumerate(loads) if load >= dense)
    return max(min(max(loads[first : first + _WINDOWS_IN_A_ROOM + 1]), 2 * load_of(text) // 3), 1)


def refused_length(length: int, verdict: Rejected) -> int:
    """Return the length that a refusal rules out. Half of it is the size to try next."""
    return length if verdict.room is None else min(length, max(2 * verdict.room, SHORTEST_WITH_SEVERAL_ITEMS))


def split(
    text: str,
    stretch: Span,
    size: int,
    most_load: int | None = None,
    shorten: Callable[[Part], Part] = lambda part: part,
) -> Iterator[Scope]:
    """Yield parts that cover one stretch of the text, and overlap a little.

    Each has at most `size` characters with its overlap and headings, and about `most_load` at most. `shorten` has
    the last word on each.
    """
    # It is imported only now, since most runs split nothing.
    from semantic_text_splitter import TextSplitter

    position, end = stretch
    while position < end:
        before = text[max(position - size, 0) : position][::-1]
        length = _within_load(before, size, most_load)
        overlap = min(length // 10, max(length // 25, _OVERLAP_OF_A_LINE), _MOST_OVERLAP)
        start = _overlap_start(text, position, overlap)
        length = _within_load(text[start : start + size], size, most_load)
        headings = headings_above(text, (start, start + length), room_for_headings(size))
        for_headings = sum(last - first + len(GAP) for first, last in headings)
        room = max(min(length, size - for_headings) - (position - start), 1)
        # The library's time grows with the square of a text that has no line ends, so it sees only a window.
        # To it a page break is no boundary, and one more line end is a strong one.
        window = text[position : min(position + 2 * room, end)].replace("\f", "\n")
        length = len(TextSplitter(room, trim=False).chunks(window)[0])
        if position + length < end:
            length = _outside_an_entry(window, length)
        part = shorten(Part(start, position, position + length))
        yield Scope(part, headings=for_headings)
        position = part.end


def _within_load(text: str, size: int, most_load: int | None) -> int:
    """Return how many characters at the start of a text have at most that load, or `size` if all do."""
    if most_load is None:
        return size
    # The search is narrowed first, since the text may be very long and each step reads it from its start.
    reach = SHORTEST_WITH_SEVERAL_ITEMS
    while load_of(text[:reach]) <= most_load:
        if reach >= len(text):
            return size
        reach *= 2
    length = bisect_right(range(reach), most_load, key=lambda length: load_of(text[:length]))
    return min(max(length, SHORTEST_WITH_SEVERAL_ITEMS), size)


def _outside_an_entry(window: str, cut: int) -> int:
    """Move a cut before an indented line up to the line that it continues, if that is near."""
    if not (following := _INDENT.match(window, cut + (window[cut : cut + 1] == "\n"))):
        return cut
    heads = [head for head in _INDENT.finditer(window, max(cut // 2, 1), cut) if len(head[0]) < len(following[0])]
    return min(reversed(heads), key=lambda head: len(head[0])).start() if heads else cut


def _overlap_start(text: str, cut: int, most: int) -> int:
    """Return where a part's overlap starts: at a line, else at a sentence, and at a word only in a cut sentence."""
    is_clean = text[cut] in "\n\f" or _LINE_START.match(text, cut) or _SENTENCE_START.match(text, cut)
    for boundary in (_LINE_START, _SENTENCE_START, *([] if is_clean else [_WORD_START])):
        found = boundary.search(text, max(cut - most, 0), cut)
        if found and text[found.start() : cut].strip():
            return found.start()
    return cut if is_clean else max(cut - most, 0)
