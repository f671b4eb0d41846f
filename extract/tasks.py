"""Plain data about the work on a row: its job and goal, the tasks that a model is given, and what came of them."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, Self

from extract.page_images import PageImage
from extract.records import (
    Accepted,
    Corrections,
    FieldPath,
    Input,
    JsonObject,
    Part,
    Problem,
    Reason,
    Rejected,
    Row,
    Settlement,
    Span,
    Verdict,
    dotted,
    united,
)

# How the audit trail's error starts for a reply to a prompt that the server cut.
CUT_PROMPT = "The server read only"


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


@dataclass(frozen=True, slots=True)
class Scope:
    """What a model is asked for: the whole record, a part or some stretches of it, or a choice between values."""

    part: Part | None = None
    choices: tuple[FieldPath, ...] = ()
    # The fields that a stored row is filled in with. With none, all fields are asked for.
    fill: tuple[FieldPath, ...] = ()
    # How many records share the request, if several do.
    shared: int = 0
    # Stretches of the text that are read again for their list items.
    stretches: tuple[Span, ...] = ()
    # Whether those are read to learn if a list has an item once for each place that names it, or only once.
    is_about_repeats: bool = False
    # The most characters of headings that are shown above the part, or above each stretch.
    headings: int = 0
    # Where the part is a window for dividing: its first and last page, and the middles of those that are too long.
    pages: tuple[int, ...] = ()
    left_out: tuple[Span, ...] = ()
    # Where those pages stand in the record's text that go as images. It is the same question with them or without.
    images: tuple[Span, ...] = field(default=(), compare=False)

    @property
    def spans(self) -> tuple[Span, ...]:
        """The text that is read, without its headings. It is empty for a whole record and for a choice."""
        return (self.part.span,) if self.part else self.stretches

    @property
    def is_whole(self) -> bool:
        """Whether it is about all the text of one record."""
        return not (self.part or self.stretches or self.choices or self.shared)

    @property
    def subject(self) -> "Scope":
        """What the scope says of its job's goal, without what it says of the text."""
        return Scope(fill=self.fill) if self.fill else WHOLE

    def about(self, subject: "Scope") -> "Scope":
        """Return the scope of the same text for a goal with this subject."""
        return replace(self, fill=subject.fill)

    @property
    def key(self) -> str:
        """The scope as a string, for the database. It is empty for `WHOLE`."""
        if self is WHOLE:
            return ""
        stored = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(stored) if stored else ""

    def prompt_key(self, mode: str) -> str:
        """Return the key under which a run stores its system prompt. A choice has none, since its prompt varies."""
        if self.choices:
            return ""
        purpose = ", for a part" if self.spans else ", for several records" if self.shared else ""
        return f"{mode}{purpose}, to fill {dotted(*self.fill)}" if self.fill else mode + purpose

    @classmethod
    def from_key(cls, key: str | None) -> Self:
        stored = json.loads(key or "{}")
        nested = "choices", "fill", "stretches", "left_out", "images"
        stored |= {name: tuple(map(tuple, stored.get(name, ()))) for name in nested}
        stored["pages"] = tuple(stored.get("pages", ()))
        return cls(**stored | {"part": Part(**stored["part"]) if "part" in stored else None})


WHOLE = Scope()


@dataclass(slots=True)
class Attempt:
    """One line of the audit trail: a request or a look-up, or an outcome that no reply shows."""

    # A "verdict" says why a model's merged parts were rejected, and "unfilled" says why a fill failed.
    # A "reading" is a learned model's answer, which takes no request.
    kind: Literal["reply", "failure", "lookup", "verdict", "unfilled", "reuse", "reading"]
    model: str
    scope: Scope
    mode: str = ""
    # The re-ask that a reply answers, a look-up's name and arguments, or a reading's confidence.
    asked: str = ""
    answer: str = ""
    error: str = ""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None
    seconds: float = 0.0


@dataclass(slots=True)
class Deferred:
    """Says that a job has no verdict yet. `failure` is None when the run merely stopped, or has more to ask."""

    failure: str | None = None
    others_succeeded: bool = False


@dataclass(slots=True)
class Answer:
    """What became of one task. `model` is the model's label: its name, numbered if the pipeline repeats it."""

    model: str
    scope: Scope
    verdict: Verdict
    fingerprint: str


# Validates an answer for a row by the user's schema, in this process or on a cluster.
BySchema = Callable[[JsonObject, Row], Awaitable[Verdict]]


class Goal:
    """What a job asks for, and what the answers mean. This one is the whole row, and any other is a subclass.

    The planner and the drivers know a goal only through this class, so each has parts, fallbacks, twins and batches.
    """

    # The name under which a later run finds the goal of a task that is on its way.
    name = ""
    # A scope that says in which schema the model is asked: see `Brief.asking`.
    subject = WHOLE
    # The label of the model to start with, if that is not the pipeline's first.
    first_model: str | None = None
    # Jobs share an answer if they have the same text and the same variant. With None, this one shares with no other.
    variant: str | None = ""
    # The fingerprint that the row has once the goal is reached, if that is not its answer's.
    fingerprint: str | None = None
    # Whether a failure makes the row a reject. Otherwise the row stays as it was.
    can_reject = True
    # Whether an answer to the whole text is still of use if the schema has changed since its request.
    takes_older_answers = True
    # False if `without_a_request` is sure to give a verdict.
    takes_a_request = True
    # Whether its verdict is a row's, and whether it is a whole record's. Under `many`, none is both.
    gives_a_row = is_a_record = True
    # Whether its text is all of a record's, so that its lists can be completed from the lines left over.
    completes_lists = True
    # The pages that were seen for the values which it has already.
    seen: tuple[Span, ...] = ()

    def text(self, row: Row) -> str:
        """Return the text that a model reads."""
        return row.input.text

    def passage(self, row: Row) -> tuple[Span, ...]:
        """Return the stretches of the record that `text` is made of, unless that is all of it."""
        return ()

    def asks_about(self, row: Row, scope: Scope) -> tuple[Span, ...]:
        """Return the stretches of the record that a question is about, unless that is all of it."""
        return ((scope.part.new_from, scope.part.end),) if scope.part else scope.stretches or self.passage(row)

    def prepare(self, task: "Task") -> None:
        """Add to a planned task what the model is told besides, such as a note."""

    def judge(self, values: JsonObject, row: Row, by_schema: BySchema) -> Awaitable[Verdict]:
        """Join a model's values with what is known of the row, and validate that answer."""
        return self.validate(values, row, by_schema)

    def validate(self, answer: JsonObject, row: Row, by_schema: BySchema) -> Awaitable[Verdict]:
        """Validate an answer that is joined already, as that in a verdict is."""
        return by_schema(answer, row)

    def as_asked(self, answer: JsonObject) -> JsonObject:
        """Return the model's own values in a joined answer."""
        return answer

    def can_mend(self, problem: Problem) -> bool:
        """Whether a problem is with something that the model is asked for."""
        return True

    def minds_unread(self) -> bool:
        """Whether something of the record that was not read can make its verdict a reject."""
        return self.is_a_record and self.can_reject

    async def without_a_request(self, job: "Job", by_schema: BySchema) -> tuple[Verdict, str] | None:
        """Return a verdict that makes a request needless, with the name of its model, or "" if it has none."""
        return None

    async def after_rejection(self, rejected: Rejected, row: Row, by_schema: BySchema) -> Verdict:
        """Return the job's verdict, given that its models' answers have ended in this one."""
        return rejected

    def audit(self, verdict: Verdict, model: str) -> Sequence[Attempt]:
        """Return what the audit trail says of the verdict, besides the attempts that led to it."""
        return ()

    def follow_ups(self, outcome: "Outcome") -> Sequence["Job"]:
        """Return the jobs that join the run, now that this verdict is stored."""
        return ()


WHOLE_ROW = Goal()


@dataclass(slots=True)
class Job:
    """A row that is being worked on, with its goal and what has become of its tasks so far."""

    row: Row
    goal: Goal = WHOLE_ROW
    # The stored answers that have not settled it yet, oldest first.
    answers: tuple[Answer, ...] = ()
    # Whether any task of it is stored, and so has to be dropped once it is settled.
    has_tasks: bool = False
    # Whether the provider has failed on it, and in how many runs it did while others succeeded.
    failed_before: bool = False
    failed_runs: int = 0
    # Whether a flag or a reviewer wants a fresh answer, so that none from an earlier run serves it.
    is_asked_again: bool = False
    # Jobs with the same key can share one answer. It is empty if this job's answer can serve no other.
    twin_key: str = ""
    # What a model made of the same text before.
    reusable: Answer | None = None

    @classmethod
    def of(cls, id: str, text: str, corrections: Corrections | None = None) -> Self:
        """Make a job for a text that is stored nowhere."""
        return cls(Row(id, Input(id, text), corrections or {}))

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def text(self) -> str:
        return self.goal.text(self.row)

    def row_after_seeing(self, seen: tuple[Span, ...]) -> Row:
        """Return its row as that is validated and stored, with values from a model that saw these pages."""
        return self.row.having_seen(united(*self.goal.seen, *seen) if seen else self.goal.seen)

    def can_mend(self, problem: Problem) -> bool:
        return self.row.can_mend(problem) and self.goal.can_mend(problem)

    def after(self, answer: Answer) -> Self:
        """Return the job as it is once this answer is stored."""
        job = replace(self, answers=(*self.answers, answer), has_tasks=True)
        return replace(job, failed_before=False, failed_runs=0) if ends_the_failures(answer) else job


def ends_the_failures(answer: Answer) -> bool:
    """Whether a model is given up for its provider's failures, so that the next starts with none against it."""
    return isinstance(answer.verdict, Rejected) and answer.verdict.reason is Reason.PROVIDER_ERROR


@dataclass(slots=True)
class Task:
    """One question for one model: which text, and which fields."""

    job: Job
    model: str
    scope: Scope
    text: str
    # What the model is told after the text.
    note: str = ""
    # Whether the planner would split this text. A backend then need not ask again for an answer that is too large.
    can_split: bool = False
    # An earlier answer to the same question, and what the whole record's validation found wrong in it.
    to_correct: Rejected | None = None
    # The most records, with this one, that its request may hold.
    most_together: int = 1
    # Whether a learned model was sure of the record, and this answer is to be compared with that model's.
    is_spot_check: bool = False
    # Brings an answer to today's schema, if the request was made under an earlier one.
    translate: Callable[[JsonObject], JsonObject] | None = None
    # The pages of `scope.images`.
    images: Sequence[PageImage] = ()

    def with_images(self, images: Sequence[PageImage]) -> Self:
        return replace(self, images=images, scope=replace(self.scope, images=tuple(image.span for image in images)))


@dataclass(slots=True)
class Outcome:
    """All that is stored about one job in one transaction."""

    job: Job
    result: Accepted | Rejected | Deferred
    model: str | None = None
    attempts: list[Attempt] = field(default_factory=list)
    # The fingerprint that the answer was made under, if that may not be today's.
    fingerprint: str | None = None
    # With a deferred result, this is an answer to keep until the job is settled.
    answer: Answer | None = None
    # The parts that a settled job's text was read in.
    parts: tuple[Part, ...] = ()
    # The model's verdict, if it may serve the same text under another id.
    reusable: Verdict | None = None
    is_reused: bool = False
    # The pages that were seen for the verdict's values.
    seen: tuple[Span, ...] = ()

    @property
    def row(self) -> Row:
        return self.job.row

    def settlement(self, verdict: Verdict) -> Settlement:
        row = self.job.row
        # A reject leaves the stored values, which rest on what was seen for them.
        seen = united(*row.seen, *self.seen) if row.is_stored and isinstance(verdict, Rejected) else self.seen
        return Settlement(
            row.having_seen(seen), verdict, self.model, self.job.goal.fingerprint or self.fingerprint, self.parts
        )
