"""What a backend is, and what the run gives it to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import NamedTuple, Protocol

from extract.backends.http import Call, Transport
from extract.backends.prices import FREE, PriceList
from extract.config.pipeline import ModelSettings
from extract.page_images import Sight
from extract.records import Accepted, CheckResults, JsonObject, Rejected, Row, Span, Verdict, united
from extract.schema.asking import Brief, example_values
from extract.stop_signal import StopSignal
from extract.tasks import Attempt, Deferred, Job, Task, Usage


class Budget(Protocol):
    async def reserve(self, worst_cost: Callable[[], float]) -> float:
        """Wait until one more request fits. Returns the amount that is held for it, or raises RunStopped."""

    def settle(self, reserved: float, cost: float) -> None: ...


class UserCode(Protocol):
    """Runs the user's validators and look-ups, here or on a cluster."""

    async def validate(self, values: JsonObject, row: Row) -> Verdict: ...

    async def look_up(self, call: Call) -> str:
        """Return the JSON that goes back to the model."""

    def embedded_model(self, settings: ModelSettings) -> Transport:
        """Return the embedded model, which needs CPUs as the user's code does and so runs in the same place."""


@dataclass(frozen=True)
class RunContext:
    brief: Brief
    max_attempts: int
    budget: Budget
    user_code: UserCode
    stop_signal: StopSignal
    # Whether a fallback follows the model that this is for.
    has_next_model: bool = False

    async def check(self, task: Task, values: JsonObject) -> Verdict:
        """Validate a backend's values. Only those for a whole record go to the user's validators."""
        if task.translate:
            values = task.translate(values)
        if task.scope.is_whole:
            return await self.check_whole(values, task.job, task.scope.images)
        job, schema = task.job, self.brief.asking(task.scope).schema
        # A choice is between values from the pages that went with the parts.
        earlier = (answer.scope.images for answer in job.answers if task.scope.choices and answer.model == task.model)
        row = job.row.having_seen(united(*task.scope.images, *chain.from_iterable(earlier)))
        verdict = schema.validate(values, task.text if task.scope.spans else job.text, None, row.misreadable)
        return example_values(self.brief).judged(verdict, row.input.text, job.can_mend, row.misreadable)

    async def check_whole(self, values: JsonObject, job: Job, seen: tuple[Span, ...]) -> Verdict:
        """Validate the answer for a whole record, from one reply or merged, of a model that saw these pages."""
        row = job.row_after_seeing(seen)
        verdict = await job.goal.judge(values, row, self.user_code.validate)
        if job.goal.seen and row.seen != united(*seen) and isinstance(verdict, Accepted):
            # What was seen for the known values gives no leeway to the new ones.
            strict = await job.goal.judge(values, row.having_seen(seen), self.user_code.validate)
            if isinstance(strict, Rejected) and (problems := list(filter(job.can_mend, strict.problems))):
                verdict = Rejected(strict.reason, problems, verdict.answer)
        return example_values(self.brief).judged(verdict, row.input.text, job.can_mend, row.misreadable)


class AttemptLog:
    """The audit trail of one task. The caller makes it, so that it is kept if the run stops in mid-answer."""

    def __init__(self, count: Callable[[Attempt], None]) -> None:
        self.count = count
        self.attempts: list[Attempt] = []
        # The provider's last failure, while no reply has followed it.
        self.failure: str | None = None

    def add(self, attempt: Attempt) -> None:
        self.count(attempt)
        # Repeated 429s share one audit entry, so that the table stays small.
        last = self.attempts[-1] if self.attempts else None
        if not (last and last.kind == attempt.kind == "failure" and last.error == attempt.error):
            self.attempts.append(attempt)


class Share(NamedTuple):
    """What a shared request gave one of its records. Without `is_answered`, the record is asked again."""

    verdict: Verdict
    is_answered: bool
    attempts: list[Attempt]


class Findings(NamedTuple):
    """What has been found out about a model's answers after they were given."""

    # A learned model's spot checks, by the hash of its file.
    spot_checks: Mapping[str, CheckResults] = {}
    # The counts of input tokens that mean a cut prompt. Records that rest on a reply with one are redone.
    cut_counts: frozenset[int] = frozenset()
    # The records that it has answered since this moment are redone.
    untrusted_since: datetime | None = None
    # Why a learned model passes every record on, as the end of a sentence. That needs a person.
    why_unused: str | None = None


class Monitor(ABC):
    """Watches a backend whose answers can turn out wrong later. The run stores its findings, and acts on them."""

    @property
    @abstractmethod
    def findings(self) -> Findings: ...

    @abstractmethod
    def recall(self, earlier: Findings) -> None:
        """Go on from what earlier runs found."""

    def compare(self, own: Verdict, final: Verdict) -> None:
        """Note how a later model settled a record that this one did not."""
        return


class Backend(ABC):
    """Answers tasks for one model of the pipeline. Making one sends nothing."""

    price: PriceList | None = FREE
    # Whether it has `answer_together`.
    shares_requests = False
    # False if it answers without a request, which is then neither counted nor estimated.
    takes_requests = True
    monitor: Monitor | None = None

    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        self.settings = settings
        self.run = run
        self.sight = Sight(settings.images)
        # The system prompts that it has sent, by `prompt_key`.
        self.prompts: dict[str, str] = {}

    @abstractmethod
    async def answer(self, task: Task, log: AttemptLog) -> Verdict | Deferred:
        """Answer a task, and validate through `run.check`. Deferred if the provider failed. Raises RunStopped."""

    async def answer_together(self, tasks: Sequence[Task], log: AttemptLog) -> list[Share]:
        """Ask about several records at once. `log` only counts it: a record's audit trail is in its share."""
        raise NotImplementedError

    async def test_sight(self, task: Task, log: AttemptLog) -> Rejected | Deferred | None:
        """Find out whether the model sees, for a task that has images. Raises RunStopped.

        If the provider fails on the test, that is left unknown, and what is returned is the task's result.
        """
        raise NotImplementedError

    @property
    def mode(self) -> str:
        """How it is being asked, for the summary."""
        return "direct"

    @property
    def concurrency(self) -> int | None:
        """The most tasks that it takes at once, if it has a limit of its own."""
        return None

    def expected_input(self, tasks: Sequence[Task]) -> Usage:
        """Return the tokens of the first request for a task, or for several together, for a dry run."""
        return Usage()

    def would_pass_on(self, task: Task) -> bool:
        """Guess whether it would leave this task to the next model, for a dry run."""
        return False

    def go_on_from(self, earlier: "Backend") -> None:
        """Take over what the same model has shown of itself in an earlier stage of the run."""
        return

    async def open(self) -> None:
        """Get ready to answer. It is called before the first task, and only if there is one. Raises RunStopped."""
        return

    async def close(self) -> None:
        return
