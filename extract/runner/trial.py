"""Extracting a list of texts without a database, for `try`, `eval` and `schema new`."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from extract.records import Accepted, Deferred, Job, Outcome
from extract.runner.model_chain import ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.progress import Progress


class _ListedJobs:
    """Each job goes by its position, since gold labels may repeat an id."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = (replace(job, id=str(position)) for position, job in enumerate(jobs))
        self.outcomes = [Outcome(job, Deferred()) for job in jobs]
        self.handled = 0

    async def next_job(self) -> Job | None:
        return next(self._jobs, None)

    def hand_in(self, outcome: Outcome) -> "asyncio.Future[None]":
        so_far = self.outcomes[position := int(outcome.job.id)]
        self.outcomes[position] = replace(outcome, job=so_far.job, attempts=so_far.attempts + outcome.attempts)
        self.handled += outcome.answer is None
        done = asyncio.get_running_loop().create_future()
        done.set_result(None)
        return done


def extract_all(models: ModelChain, jobs: Sequence[Job]) -> list[Outcome]:
    """An outcome for each job, in order. If the work stopped early, `models.stop_signal` says why."""
    listed = _ListedJobs(jobs)

    async def work(progress: Progress) -> None:
        try:
            if trouble := await OnlineDriver(models, listed, lambda: progress.show(listed.handled)).run(len(jobs)):
                models.stop_signal.request(trouble)
        finally:
            await models.close()

    with closing(Progress("Extracting", len(jobs))) as progress:
        asyncio.run(work(progress))
    for outcome in listed.outcomes:
        if isinstance(outcome.result, Accepted):
            models.spending.of(outcome.model or "").accepted += 1
    return listed.outcomes
