"""Extracting a list of texts without a database, for `try`, `eval` and `schema new`."""

import asyncio
from collections.abc import Sequence
from contextlib import closing

from extract.records import Deferred, Job, Outcome
from extract.runner.model_session import Engine
from extract.runner.pool import Pool
from extract.runner.progress import Progress
from extract.stop_signal import StopSignal


class _ListDesk:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = iter(jobs)
        self.outcomes: dict[int, Outcome] = {}

    async def next_job(self) -> Job | None:
        return next(self._jobs, None)

    def hand_in(self, outcome: Outcome) -> "asyncio.Future[None]":
        self.outcomes[id(outcome.job)] = outcome
        done = asyncio.get_running_loop().create_future()
        done.set_result(None)
        return done


def extract_all(engine: Engine, jobs: Sequence[Job], stop_signal: StopSignal) -> list[Outcome]:
    """An outcome for each job, in order. If the work stopped early, `stop_signal.stop` says why."""
    desk = _ListDesk(jobs)
    if jobs:
        with closing(Progress("Extracting", len(jobs))) as progress:
            asyncio.run(Pool(engine, desk, stop_signal, lambda: progress.show(len(desk.outcomes))).run(len(jobs)))
    return [desk.outcomes.get(id(job)) or Outcome(job, Deferred()) for job in jobs]
