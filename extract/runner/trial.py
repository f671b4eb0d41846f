"""Extracting a list of texts without a database, for `try`, `eval` and `schema new`."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

from extract.config.pipeline import ModelSettings, Pipeline
from extract.errors import RunStopped
from extract.records import LIST, Accepted, Input, Reason, Rejected, Row
from extract.runner.drawing import PICTURES_NOTICE
from extract.runner.model_chain import Account, ModelChain
from extract.runner.online import OnlineDriver
from extract.runner.progress import Progress
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.tasks import Deferred, Goal, Job, Outcome
from extract.text import digest

if TYPE_CHECKING:
    from extract.matching import Entry, Masters, Tie
    from extract.planning.dividing import Division

_OnTrouble = Callable[[RunStopped], None]


class _Nothing(Goal):
    gives_a_row = False


@dataclass(slots=True)
class Tried(Outcome):
    """A job's last outcome, with all of its attempts, and those of the jobs that it released."""

    follow_ups: list["Tried"] = field(default_factory=list)
    # Under `[kinds]`, a record's follow-ups are its documents, and only those have this.
    division: "Division | None" = None
    # A row's matches, each with the entries that a model could choose from.
    ties: Sequence[tuple["Tie", Sequence["Entry"]]] = ()

    @classmethod
    def unasked(cls, input: Input, division: "Division | None" = None) -> "Tried":
        """Make a record or a document that no model has been asked about. It is accepted, and gives no row."""
        return cls(Job(Row(input.id, input), _Nothing()), Accepted({}, {}), division=division)

    def walk(self) -> Iterator["Tried"]:
        """Yield itself, and its follow-ups at any depth."""
        yield self
        for follow_up in self.follow_ups:
            yield from follow_up.walk()

    @property
    def rows(self) -> list["Tried"]:
        """Those of `walk` that are rows."""
        return [one for one in self.walk() if isinstance(one.result, Accepted) and one.job.goal.gives_a_row]

    @property
    def state(self) -> str:
        """Whether the record is "pending", "rejected" or "accepted", as a run's summary would count it."""
        if any(tie.how == "waiting" for tried in self.walk() for tie, _ in tried.ties):
            return "pending"
        results = {type(tried.result) for tried in self.walk()}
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


def extract_all(models: ModelChain, jobs: Sequence[Job], on_trouble: _OnTrouble | None = None) -> list[Tried]:
    """Return an outcome for each job, in order. If the work stopped early, `models.stop_signal` says why.

    It is also told if the provider failed on some jobs, unless `on_trouble` is.
    """
    listed = _ListedJobs(jobs)
    with closing(Progress(models.brief.schema.doing, len(jobs))) as progress:
        driver = OnlineDriver(models, listed, lambda: progress.show(listed.handled))
        if trouble := models.run_and_close(lambda: driver.run(len(jobs))):
            (on_trouble or models.stop_signal.request)(trouble)
    for outcome in listed.tried:
        if isinstance(outcome.result, Accepted) and outcome.job.goal.gives_a_row:
            models.spending.of(outcome.model or "").accepted += 1
    return listed.given


def extract_rows(models: ModelChain, inputs: Sequence[Input], on_trouble: _OnTrouble | None = None) -> list[Tried]:
    """Return what a run would make of each input.

    Under `many`, its items are the `follow_ups`, and its own result only says whether their list is whole.
    """
    if not models.brief.many:
        return extract_all(models, [Job(Row(input.id, input)) for input in inputs], on_trouble)
    from extract.items import ItemList, verdict_on_the_list

    goal = ItemList(models.brief)
    # An item whose place has no hash would pass for one that its list has lacked.
    inputs = [replace(input, hash=input.hash or digest(input.text)) for input in inputs]
    lists = extract_all(models, [Job(Row(input.id, input, item=LIST), goal) for input in inputs], on_trouble)
    for tried in lists:
        if not isinstance(tried.result, Deferred):
            tried.result = verdict_on_the_list(tried.result) or Accepted({}, {})
    return lists


class Trial:
    """All the stages of a pipeline, with one budget and one bill. Making it checks its files, and sends nothing."""

    def __init__(self, pipeline: Pipeline, stop_signal: StopSignal) -> None:
        self.pipeline, self.stop_signal, self.account = pipeline, stop_signal, Account(pipeline.run.max_cost)
        self.briefs = {own.table: Brief.load(own) for own in pipeline.tables}
        self._masters = {own.table: _masters_of(own) for own in pipeline.tables if own.match}
        self._chains = {table: self._chain_for(brief, pipeline.models) for table, brief in self.briefs.items()}
        # A provider's failure on some records does not keep the others from their next stage.
        self._troubles: list[RunStopped] = []

    @property
    def first_model(self) -> str:
        return self.account.chains[0].first.label

    @property
    def stop(self) -> RunStopped | None:
        """Why some of the work is pending."""
        return self.stop_signal.stop or next(iter(self._troubles), None)

    def match_only(self, tables: Collection[str]) -> None:
        """Ask for no match in the other tables, unless a row may be rejected for lack of one."""
        for own in self.pipeline.tables:
            if own.table not in tables and not any(settings.required for settings in own.match.values()):
                self._masters.pop(own.table, None)

    def rows(self, table: str, inputs: Sequence[Input]) -> list[Tried]:
        """Return what a run would make of each input in one table."""
        outcomes = extract_rows(self._chains[table], inputs, self._troubles.append) if inputs else []
        if table in self._masters:
            own = self.pipeline.kind(table) if self.pipeline.kinds else self.pipeline
            self._match(own, [row for outcome in outcomes for row in outcome.rows])
        return outcomes

    def divide(self, inputs: Sequence[Input]) -> list[Tried]:
        """Return each record with its documents, which are not asked about yet."""
        from extract.kinds.goal import Dividing, dividing_brief
        from extract.planning.dividing import cut_out, divisions_in, unread_of_the_record

        brief = dividing_brief({kind: own.schema for kind, own in self.briefs.items()}, self.pipeline.instructions)
        jobs = [Job(Row(input.id, input), Dividing(brief)) for input in inputs]
        records = self._ask(brief, self.pipeline.models, jobs)
        for record, input in zip(records, inputs, strict=True):
            if isinstance(record.result, Accepted):
                divisions = divisions_in(record.result.answer)
                for number, division in enumerate(divisions, 1):
                    own = cut_out(input, division.first_page, division.last_page).input
                    record.follow_ups.append(Tried.unasked(replace(own, id=f"{input.id}#{number}"), division))
                if problems := unread_of_the_record(input, divisions, record.seen):
                    record.result = Rejected(Reason.INCOMPLETE, problems)
        return records

    def ask_about(self, documents: Sequence[Tried]) -> None:
        """Give each document what its kind's schema makes of it, as its one follow-up."""
        for kind in self.briefs:
            own = [document for document in documents if document.division and document.division.kind == kind]
            for document, tried in zip(own, self.rows(kind, [one.row.input for one in own]), strict=True):
                document.follow_ups = [tried]

    def _match(self, table: Pipeline, rows: Sequence[Tried]) -> None:
        """Give the rows their ties, and make a reject of each that lacks a required match."""
        from extract.matching import faults_in
        from extract.runner.matching import match_all

        answers = [(tried.row, cast(Accepted, tried.result)) for tried in rows]
        brief, masters = self.briefs[table.table], self._masters[table.table]
        found = match_all(table, brief, masters, answers, self._ask)
        for tried, (_, accepted), ties in zip(rows, answers, found, strict=True):
            tried.ties = ties
            if problems := faults_in(tie for tie, _ in ties):
                tried.result = Rejected(Reason.UNMATCHED, problems, accepted.values)
                self.account.spending.of(tried.model or "").accepted -= 1

    def _ask(self, brief: Brief, models: Sequence[ModelSettings], jobs: Sequence[Job]) -> list[Tried]:
        return extract_all(self._chain_for(brief, models), jobs, self._troubles.append) if jobs else []

    def _chain_for(self, brief: Brief, models: Sequence[ModelSettings]) -> ModelChain:
        return ModelChain(brief, models, self.pipeline.run, self.stop_signal, account=self.account)


def _masters_of(table: Pipeline) -> "Masters":
    from extract.matching import Masters

    return Masters(table.match).load()
