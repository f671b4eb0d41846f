"""Plain data that the stages hand to each other."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

JsonObject = dict[str, Any]
# Field names (never aliases) and list positions, from the root of an answer.
FieldPath = tuple[str | int, ...]
Corrections = dict[FieldPath, Any]
# A stretch of a text, as the bounds of a Python slice.
Span = tuple[int, int]

FAILED_RUNS_TO_REJECT = 3


class Reason(StrEnum):
    """Why a record is a reject."""

    INVALID = "invalid"
    NO_MATCH = "no_match"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"
    REFUSED = "refused"
    VALIDATOR_ERROR = "validator_error"
    PROVIDER_ERROR = "provider_error"
    DATABASE_ERROR = "database_error"
    DUPLICATE_ID = "duplicate_id"
    TEXT_CHANGED = "text_changed"
    REQUESTED = "requested"


@dataclass(frozen=True, slots=True)
class Record:
    """One record as a source gives it. `origin` says where, such as "leads.csv line 7"."""

    id: str
    text: str
    keep: dict[str, str | None]
    origin: str


@dataclass(frozen=True, slots=True)
class Problem:
    """What is wrong with an answer. An empty path means the answer as a whole."""

    message: str
    path: FieldPath = ()

    def __str__(self) -> str:
        # People count list items from 1.
        where = "".join(f" (item {step + 1})" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{where.removeprefix('.')}: {self.message}" if where else self.message

    def within(self, paths: Corrections) -> bool:
        return any(self.path[: len(path)] == path for path in paths)


@dataclass(slots=True)
class Usage:
    """Token counts. `input` includes both cache counts, and `output` includes `reasoning`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_written: int = 0
    reasoning: int = 0

    def add(self, other: "Usage") -> None:
        self.input += other.input
        self.output += other.output
        self.cached += other.cached
        self.cache_written += other.cache_written
        self.reasoning += other.reasoning


@dataclass(slots=True)
class Attempt:
    """One line of the audit trail: a model's reply, a failed request or a look-up."""

    kind: Literal["reply", "failure", "lookup"]
    mode: str = ""
    # The re-ask that a reply answers, or a look-up's name and arguments.
    asked: str = ""
    answer: str = ""
    error: str = ""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Job:
    """A ledger entry that is being worked on."""

    id: str
    text: str
    text_hash: str = ""
    keep: dict[str, str | None] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=dict)
    # The corrections were made for another text, so a person has to look again.
    corrections_outdated: bool = False
    has_row: bool = False
    has_reject: bool = False
    failed_before: bool = False
    # Runs in which the provider failed on this record while others succeeded.
    failed_runs: int = 0


@dataclass(slots=True)
class Accepted:
    """`answer` is what was validated, by field name; `values` is what validation made of it."""

    answer: JsonObject
    values: JsonObject


@dataclass(slots=True)
class Rejected:
    reason: Reason
    problems: list[Problem]
    answer: JsonObject | None = None


@dataclass(slots=True)
class Deferred:
    """The record stays pending. `failure` is None when the run merely stopped."""

    failure: str | None = None
    others_succeeded: bool = False

    def is_final_for(self, job: Job) -> bool:
        return self.others_succeeded and job.failed_runs + 1 >= FAILED_RUNS_TO_REJECT


Verdict = Accepted | Rejected


@dataclass(slots=True)
class Outcome:
    """All that the writer stores about one job, in one transaction."""

    job: Job
    result: Accepted | Rejected | Deferred
    model: str | None = None
    attempts: list[Attempt] = field(default_factory=list)
    # Set when a stored answer is reused: the fingerprint that it was made under.
    fingerprint: str | None = None
