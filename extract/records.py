"""Plain data about a record: as its source gives it, as it is stored, and the rows that it becomes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from extract.pages import Page, dump_pages, pages_of, read_by_ocr
from extract.text import PAGE_BREAK, digest, dump_json

JsonObject = dict[str, Any]
# Field names (never aliases) and list positions, from the root of an answer.
FieldPath = tuple[str | int, ...]
Corrections = dict[FieldPath, Any]
# A stretch of a text, as the bounds of a Python slice.
Span = tuple[int, int]
# In `Record.text_hash`, this stands before the hash of the pictures and of what was not read.
BEYOND_THE_TEXT = "+"


def dotted(*paths: FieldPath) -> str:
    return ", ".join(".".join(map(str, path)) for path in paths)


def without_positions(path: FieldPath) -> FieldPath:
    return tuple(step for step in path if isinstance(step, str))


def united(*pages: Span) -> tuple[Span, ...]:
    """Return the spans of pages in order, with one for each run of them, since every item of a list stores these."""
    runs: list[Span] = []
    for start, end in sorted(pages):
        if runs and start <= runs[-1][1] + len(PAGE_BREAK):
            runs[-1] = runs[-1][0], max(end, runs[-1][1])
        else:
            runs.append((start, end))
    return tuple(runs)


def dump_spans(spans: Sequence[Span]) -> str | None:
    return json.dumps(spans, separators=(",", ":")) if spans else None


def load_spans(stored: str | None) -> tuple[Span, ...]:
    return tuple((start, end) for start, end in json.loads(stored)) if stored else ()


def overlap(one: FieldPath, other: FieldPath) -> bool:
    """Whether one is the other, or lies inside it."""
    return one[: len(other)] == other[: len(one)]


def is_within(path: FieldPath, others: Iterable[FieldPath]) -> bool:
    """Whether the path is one of the others, or lies inside one."""
    return any(path[: len(other)] == other for other in others)


class Reason(StrEnum):
    """Why a record is a reject."""

    INVALID = "invalid"
    NO_MATCH = "no_match"
    SEVERAL = "several"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"
    INCOMPLETE = "incomplete"
    REFUSED = "refused"
    VALIDATOR_ERROR = "validator_error"
    PROVIDER_ERROR = "provider_error"
    DATABASE_ERROR = "database_error"
    DUPLICATE_ID = "duplicate_id"
    TEXT_CHANGED = "text_changed"
    UNREADABLE = "unreadable"
    UNMATCHED = "unmatched"
    REQUESTED = "requested"
    DOUBTFUL = "doubtful"
    SAMPLED = "sampled"
    # A learned model has left the record to the next one. No reject ever has this reason.
    PASSED_ON = "passed_on"
    # A request's images were too many or too large, so it is planned anew. No reject has this reason either.
    IMAGES_REFUSED = "images_refused"


class RawContent(NamedTuple):
    """Hashes of the raw content behind a record's text and `keep` values, which stay the same if a reader changes."""

    # Empty for a file that could not be opened.
    text: str
    keep: str
    # The hash of a document's or a mail's bytes alone. `text` starts with it.
    content: str | None = None
    # The ending by which those bytes are opened. It is None for a plain text, which needs no original beside it.
    ending: str | None = None


class Matters(StrEnum):
    """When something that was not read makes its record `incomplete`."""

    # A damaged document, or one over a limit.
    ALWAYS = "always"
    # Writing or a picture that OCR cannot read. Its page has `Picture.adds_to_text`.
    UNLESS_SEEN = "unless_seen"
    # A file in a format that is not read matters only if the answer lacks something.
    IF_LACKING = "if_lacking"
    # So do an illegible word and an attached picture with no writing, and then only if the model was not shown them.
    IF_LACKING_AND_UNSEEN = "if_lacking_and_unseen"
    # The pipeline's settings leave it out.
    NEVER = "never"


class Unread(NamedTuple):
    """Something of a document that is not in its text."""

    # Names it, with the cause and the fix.
    message: str
    matters: Matters
    is_an_attachment: bool = False
    # Where it is, if its reader knows: in which attachment, and on the pages of which `Picture.file` and `frame`.
    within: str = ""
    pictures: tuple[tuple[str, int], ...] = ()


def load_unread(stored: str | None) -> tuple[Unread, ...]:
    """Read what `dump_json` made of some `Unread`. Release 2.0 kept only a message, and only for an attachment."""
    return tuple(
        Unread(one, Matters.NEVER, True) if isinstance(one, str) else _unread_of(*one)
        for one in json.loads(stored or "[]")
    )


def _unread_of(message: str, matters: str, is_an_attachment: bool, within: str = "", pictures: Any = ()) -> Unread:
    return Unread(message, Matters(matters), is_an_attachment, within, tuple(map(tuple, pictures)))


class WorkbookRow(NamedTuple):
    # How many of the workbook's sheets were read before its own.
    sheet: int
    # Set if merged cells above lend it values. It gives the text and the `keep` values of the row's own cells.
    as_saved: Callable[[], tuple[str, dict[str, str | None]]] | None


class CheckResults(NamedTuple):
    """How a learned model has fared in its latest checks against the fallback, oldest first."""

    # A digit for each: 1 where the fallback agreed, and 0 where it did not.
    results: str = ""
    # Unix times: from when its answers are covered, and then when it read each record. Release 2.0 kept none.
    times: tuple[float, ...] = ()


@dataclass(slots=True)
class Record:
    """One record as a source gives it. `origin` says where, such as "leads.csv line 7"."""

    id: str
    text: str
    keep: dict[str, str | None]
    origin: str
    # None where the text is the raw content, as with a CSV's cells.
    raw: RawContent | None = None
    # A document's pages. A table's row has none but those that `pages_of` finds in its text.
    pages: tuple[Page, ...] = ()
    # Why there is no text.
    unreadable: str | None = None
    unread: tuple[Unread, ...] = ()
    # By `file_hash`: the document's own bytes, under `raw.content`, and each file that its pages are drawn from.
    files: Mapping[str, bytes] | None = None
    workbook_row: WorkbookRow | None = None

    @property
    def text_hash(self) -> str:
        """The hash of all that its answer rests on. Records with the same one are twins.

        It starts with the `digest` of the text, which is all of it unless pictures or unread content have a say.
        """
        if not (self.pages or self.unread):
            return digest(self.text)
        drawn = (page.picture for page in self.pages if page.picture and page.picture.adds_to_text)
        pictures = [picture.pixel_hash or (picture.file, picture.frame) for picture in drawn]
        unread = [one[:2] for one in self.unread if one.matters is not Matters.NEVER]
        return digest(self.text) + (
            BEYOND_THE_TEXT + digest(dump_json([pictures, unread])) if pictures or unread else ""
        )


def hash_of_the_text_alone(text_hash: str) -> str:
    """Return the `digest` of the text that a `Record.text_hash` stands for."""
    return text_hash.partition(BEYOND_THE_TEXT)[0]


@dataclass(frozen=True, slots=True)
class Problem:
    """What is wrong with an answer. An empty path means the answer as a whole."""

    message: str
    path: FieldPath = ()
    # The part of a long text that it is about, where that is known.
    span: Span | None = None

    def __str__(self) -> str:
        # People count list items from 1.
        where = "".join(f" (item {step + 1})" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{where.removeprefix('.')}: {self.message}" if where else self.message

    def within(self, paths: Iterable[FieldPath]) -> bool:
        return is_within(self.path, paths)


@dataclass(frozen=True, slots=True)
class Part:
    """A stretch of a long text. From `start` to `new_from`, it overlaps the part before it."""

    start: int
    new_from: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end

    def __lt__(self, other: "Part") -> bool:
        # A long overlap can reach back past the start of a short part, so `start` does not give the text's order.
        return (self.new_from, self.end) < (other.new_from, other.end)


# In place of an item's number, this stands for the list of all the items of a record.
LIST = 0


@dataclass(slots=True)
class Accepted:
    """`answer` is what was validated, by field name; `values` is what validation made of it."""

    answer: JsonObject
    values: JsonObject
    _stored: str = field(default="", compare=False, repr=False)

    @property
    def stored(self) -> str:
        """The answer as JSON. It is made once, since two tables keep it."""
        self._stored = self._stored or dump_json(self.answer)
        return self._stored


@dataclass(slots=True)
class Rejected:
    reason: Reason
    problems: list[Problem]
    answer: JsonObject | None = None
    # How many characters are likely to fit, when a reply that was paid for showed that the text is too long.
    room: int | None = None
    # After a shared request, how many records may share this record's next. After refused images, how many may go.
    most_together: int | None = None

    @property
    def message(self) -> str:
        return "; ".join(map(str, self.problems))

    @property
    def with_reason(self) -> str:
        return f"{self.reason}: {self.message}"

    @property
    def is_for_a_spot_check(self) -> bool:
        """Whether a learned model was sure, and passed the record on all the same. Only it can read this `answer`."""
        return self.reason is Reason.PASSED_ON and self.answer is not None

    @property
    def wants_less_text(self) -> bool:
        return self.reason is Reason.TOO_LONG or self.room is not None


Verdict = Accepted | Rejected


@dataclass(slots=True)
class Input:
    """A record as it is stored, from which rows are made."""

    id: str
    text: str
    hash: str = ""
    keep: dict[str, str | None] = field(default_factory=dict)
    # As `dump_pages` gives them. They are cut out of the text only when they are asked for.
    page_bounds: str | None = None
    unread: tuple[Unread, ...] = ()
    # `Record.files` of an input that is not stored. Those of a stored one are fetched when they are needed.
    files: Mapping[str, bytes] | None = None
    # Under `[kinds]`, a stored document has the id of its record, and its pages there.
    cut_from: str | None = None
    page_range: str | None = None

    @classmethod
    def of(cls, record: Record) -> Self:
        """Make the input of a record that is stored nowhere."""
        return cls(record.id, record.text, "", record.keep, dump_pages(record.pages), record.unread, record.files)

    @property
    def pages(self) -> tuple[Page, ...]:
        return pages_of(self.text, self.page_bounds)


class Place(NamedTuple):
    """One item in its record's text. All but the span are short hashes, so no field's name or value is kept here."""

    # The lines that hold its values, or the words if items run on. None if the text spells none of them.
    span: Span | None
    # The hash of the text that it was found in. It is empty once a list has lacked the item.
    text_hash: str
    # The span's words, and those of the lines before and after it. They are empty without a span.
    words: str = ""
    before: str = ""
    after: str = ""
    # The values that stand in the span, and the others, such as one from a heading or a wrong one.
    quoted: frozenset[str] = frozenset()
    unquoted: frozenset[str] = frozenset()

    @property
    def values(self) -> frozenset[str]:
        return self.quoted | self.unquoted

    def dump(self) -> str:
        return json.dumps([*self[:5], sorted(self.quoted), sorted(self.unquoted)], separators=(",", ":"))

    @classmethod
    def load(cls, stored: str) -> Self:
        span, text_hash, words, before, after, quoted, unquoted = json.loads(stored)
        return cls(span and (span[0], span[1]), text_hash, words, before, after, frozenset(quoted), frozenset(unquoted))


@dataclass(slots=True)
class Row:
    """What an input becomes in the table, be it stored, rejected or still to be asked for."""

    id: str
    input: Input
    corrections: Corrections = field(default_factory=dict)
    # Whether the corrections were made for another text, so that a person has to look again.
    corrections_outdated: bool = False
    is_stored: bool = False
    is_under_review: bool = False
    # Under `many`, this is the item's number, or `LIST` for the entry that stands for its record's list.
    item: int | None = None
    place: Place | None = None
    # Where those pages stand in the text that went as images to the model which gave its values.
    seen: tuple[Span, ...] = ()
    # The ids that a person has just chosen for the values at these paths, or None for no match. A write records them.
    new_matches: Mapping[FieldPath, str | None] | None = None

    @property
    def misreadable(self) -> str:
        """The text which that model may have read better than OCR."""
        return read_by_ocr(self.input.text, self.input.page_bounds, self.seen) if self.seen else ""

    def having_seen(self, seen: tuple[Span, ...]) -> Self:
        return self if seen == self.seen else replace(self, seen=seen)

    @property
    def span(self) -> Span | None:
        """An item's own lines in its input's text, if they are known."""
        return self.place.span if self.place and self.place.text_hash == self.input.hash else None

    def can_mend(self, problem: Problem) -> bool:
        """Whether a model could mend a problem. It cannot change a value that a person's correction overrides."""
        return not problem.within(self.corrections)


@dataclass(slots=True)
class Settlement:
    """A verdict on a row, to be stored as its values or as a reject."""

    row: Row
    result: Verdict
    model: str | None = None
    # The fingerprint that the answer was made under, if that may not be today's.
    fingerprint: str | None = None
    # The parts that the text was read in.
    parts: tuple[Part, ...] = ()
