"""A reviewer's decision and what became of it, as plain data."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Self

from extract.records import Corrections, FieldPath, JsonObject, Problem, Settlement
from extract.review.matches import Matches
from extract.schema.validation import Schema
from extract.store.review import ReviewItem
from extract.text import dump_json, parse_json

# Among the paths of the fields that a person was not shown, this stands for the document's kind.
KIND = ("_kind",)


class Action(StrEnum):
    ACCEPT = "accept"
    RETRY = "retry"
    DISMISS = "dismiss"


@dataclass(frozen=True)
class Decision:
    """What a person decided about one reject. Each path is that of a `ReviewField`."""

    key: str
    action: Action
    # The fields that the person was shown. A row counts as checked, and in a sample, only if these are all of them.
    seen: tuple[FieldPath, ...]
    # The fields that the person changed, with the values that `ReviewField.read` made of what they typed.
    corrections: Corrections = dataclasses.field(default_factory=dict)
    # The changed fields that could not be read. They are refused along with whatever else is wrong.
    unreadable: tuple[Problem, ...] = ()
    # With `[kinds]`, the kind as the person left it. None if they were shown none, or gave a record none.
    kind: str | None = None
    # The matched fields whose matches the person was shown, and so confirms by an accept.
    seen_matches: tuple[FieldPath, ...] = ()
    # The matches that the person changed: an entry's id or None, by the value's path, which in a list has a position.
    matches: Matches = dataclasses.field(default_factory=dict)

    @property
    def is_edited(self) -> bool:
        return bool(self.corrections or self.unreadable or self.matches)

    def to_json(self) -> str:
        unreadable = [(problem.path, problem.message) for problem in self.unreadable]
        by_path = {"corrections": list(self.corrections.items()), "matches": list(self.matches.items())}
        return dump_json(vars(self) | by_path | {"unreadable": unreadable})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = parse_json(text)
        return cls(
            stored["key"],
            Action(stored["action"]),
            tuple(map(tuple, stored["seen"])),
            {tuple(path): value for path, value in stored["corrections"]},
            tuple(Problem(message, tuple(path)) for path, message in stored["unreadable"]),
            stored["kind"],
            tuple(map(tuple, stored["seen_matches"])),
            {tuple(path): id for path, id in stored["matches"]},
        )


class Status(Enum):
    """What became of a decision, in words for the reviewer. All but the first two are refusals."""

    TAKEN = "The decision is taken."
    TAKEN_BEFORE = "The same decision was taken before."
    UNKNOWN_KEY = "This table has no reject with that key. Choose the record again."
    SUPERSEDED = "The record has changed since it was shown. Look at it again."
    DECIDED_OTHERWISE = "The record has been decided otherwise. To change that, review it again by its id."
    SEVERAL_TEXTS = "This id has several texts, and a retry would read only the first. Give each text its own id."
    EDITED_RETRY = "A retry asks the model again and would drop the corrections. Accept them, or undo them."
    NO_VALUES = "There are no values to accept. Enter them, or dismiss the record."
    INVALID = "Some values are not valid. Correct them."
    UNMATCHED = "A value needs a match, and has none. Choose its entry, or add it to the master table."
    WITH_AN_INVALID_ONE = "Another item that is added to this list is not valid. Correct that one, and add both again."
    UNKNOWN_KIND = "There is no such kind. Choose one of those that are offered."
    SEVERAL_KINDS = "The items of this document were given different kinds. A document has one: choose it."
    EDITED_MOVE = "A new kind has the document read again, which would drop the corrections. Undo one or the other."
    DISMISSED_MOVE = "A dismissal would drop the document that is given a kind. Accept it, or undo the kind."
    NO_KIND = "There is nothing to read until it has a kind. Give it one, or dismiss it."
    HAS_DOCUMENTS = "This record is divided into documents, and each has its own kind. Review them by the record's id."
    NOT_IN_ITS_RECORD = "Its record has a new text, which is not divided into this document. Leave its kind as it is."
    DATABASE_REFUSED = "The database refused the change. Mend the cause, and decide again."


@dataclass
class Result:
    decision: Decision
    # None if the key is unknown.
    item: ReviewItem | None
    status: Status
    # What the schema or the database found wrong.
    problems: Sequence[Problem] = ()
    # The fields that an accept corrects: those that were changed, and failed ones that were accepted as they stood.
    made: Corrections = dataclasses.field(default_factory=dict)
    # The fields that have a value in the record, and were not shown.
    unseen: Sequence[FieldPath] = ()
    # The decision about the same record that came before this one in the same call, and was taken in its place.
    rival: Decision | None = None
    # What an accept has the writer store. For a list, that is a new item or nothing.
    settlement: Settlement | None = None
    # How many rows of an earlier text left the table, since this settled their record's list.
    rows_removed: int = 0
    # The kind that its document was given, be it by this decision or by one about another of its items.
    moved_to: str | None = None


def prefilled(schema: Schema, item: ReviewItem) -> JsonObject:
    """Return the answer that a reviewer is shown: the model's last attempt, under any earlier corrections."""
    return schema.corrected(item.answer or {}, item.row.corrections if item.is_live else {})


def as_decided(schema: Schema, item: ReviewItem) -> JsonObject:
    """Return an accepted reject's answer, with what its reviewer corrected."""
    return schema.corrected(item.answer or {}, item.made)
