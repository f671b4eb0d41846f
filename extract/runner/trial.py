"""Extracting a list of texts without a database, for `try`, `eval` and `schema new`."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from extract.records import LIST, Accepted, Input, Rejected, Row
from extract.runner.drawing import PICTURES_NOTICE
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.progress import Progress
from extract.tasks import Deferred, Job, Outcome
from extract.text import digest


@dataclass(slots=True)
class Tried(Outcome):
    """A job's last outcome, with all of its attempts, and those of the jobs that it released."""

    follow_ups: list["Tried"] = field(default_factory=list)

    @property
    def state(self) -> str:
        """Whether the record is "pending", "rejected" or "accepted", as a run's summary would count it."""
        results = {type(tried.result) for tried in (self, *self.follow_ups)}
        return "pending" if Deferred in results else "rejected" if Rejected in results else "accepted"


class _ListedJobs:
    """A queue in memory. Each job goes by its position in it, since gold labels may repeat an id."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._due: deque[Job] = deque()
        self.tried: list[Tried] = []
        self.given = list(map(self._add, jobs))
        self.handled = 0
        self._has_told_of_pictures = False

    def _add(self, job: Job) -> Tried:
        self._due.append(replace(job, row=replace(job.row, id=str(len(self.tried)))))
        self.tried.append(Tried(job, Deferred()))
        return self.tried[-1]

    async def next_job(self) -> Job | None:
        return self._due.popleft() if self._due else None

    async def file_of(self, input: Input, file_hash: str) -> bytes | None:
        if not self._has_told_of_pictures:
            self._has_told_of_pictures = True
            logging.getLogger("extract").warning(PICTURES_NOTICE)
        return (input.files or {}).get(file_hash)

    def hand_in(self, outcome: Outcome) -> "asyncio.Future[None]":
        tried = self.tried[position := int(outcome.job.id)]
        tried.result, tried.model, tried.parts, tried.seen = outcome.result, outcome.model, outcome.parts, outcome.seen
        tried.attempts += outcome.attempts
        if not isinstance(outcome.result, Deferred):
            tried.follow_ups = list(map(self._add, tried.job.goal.follow_ups(tried)))
        self.handled += outcome.answer is None and position < len(self.given)
        done = asyncio.get_running_loop().create_future()
        done.set_result(None)
        return done


def extract_all(models: ModelChain, jobs: Sequence[Job]) -> list[Tried]:
    """Return an outcome for each job, in order. If the work stopped early, `models.stop_signal` says why."""
    listed = _ListedJobs(jobs)
    with closing(Progress("Extracting", len(jobs))) as progress:
        driver = OnlineDriver(models, listed, lambda: progress.show(listed.handled))
        if trouble := models.run_and_close(lambda: driver.run(len(jobs))):
            models.stop_signal.request(trouble)
    for outcome in listed.tried:
        if isinstance(outcome.result, Accepted) and outcome.job.goal.gives_a_row:
            models.spending.of(outcome.model or "").accepted += 1
    return listed.given


def extract_rows(models: ModelChain, inputs: Sequence[Input]) -> list[Tried]:
    """Return what a run would make of each input.

    Under `many`, its items are the `follow_ups`, and its own result only says whether their list is whole.
    """
    if not models.brief.many:
        return extract_all(models, [Job(Row(input.id, input)) for input in inputs])
    from extract.items import ItemList, verdict_on_the_list

    goal = ItemList(models.brief)
    # An item whose place has no hash would pass for one that its list has lacked.
    inputs = [replace(input, hash=input.hash or digest(input.text)) for input in inputs]
    lists = extract_all(models, [Job(Row(input.id, input, item=LIST), goal) for input in inputs])
    for tried in lists:
        if not isinstance(tried.result, Deferred):
            tried.result = verdict_on_the_list(tried.result) or Accepted({}, {})
    return lists
