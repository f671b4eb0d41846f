"""Asking about matches: as a stage after that of their table, or for answers that are stored nowhere."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import OF_MATCHES, ModelSettings, Pipeline
from extract.errors import RunStopped
from extract.matching import (
    Entry,
    How,
    Masters,
    Matcher,
    Question,
    Tie,
    answered,
    choosers_of,
    choosing_brief,
    first_look,
    goal_with,
    key_in,
    mentions_in,
    question_store,
    values_by_path,
)
from extract.records import Accepted, Input, Row
from extract.runner.estimate import in_all
from extract.runner.stage import Shared, Stage
from extract.schema.asking import Brief
from extract.store.db import (
    AWAITS_A_MATCH,
    IS_UNMATCHED,
    ITS_INPUT,
    State,
    Store,
    TaskState,
    chunks,
    has_a_tie,
    inputs,
    ledger,
    tasks,
    ties,
)
from extract.store.rows import IS_REJECTED_AS_UNMATCHED, Watcher, Writer
from extract.store.tasks import OpenTasks
from extract.store.work import Queue, RecordCounts, Selection
from extract.tasks import Deferred, Goal, Job, Outcome


class MatchingStage(Stage):
    """The stage of a table with matches. Making it reads the master tables.

    The questions that earlier runs left come first, or a budget would go on answers that can become no rows yet.
    """

    def __init__(self, pipeline: Pipeline, brief: Brief, shared: Shared) -> None:
        super().__init__(pipeline, brief, shared)
        self._masters = Masters(pipeline.match, shared.masters).load()
        self._questions = _Questions(pipeline, shared)

    @property
    def with_later_ones(self) -> Sequence[Stage]:
        return self, self._questions

    def prepare(self, store: Store, keep: Sequence[str], watcher: Watcher | None = None) -> None:
        super().prepare(store, keep, watcher)
        self._questions.prepare(question_store(store), ())

    def new_writer(self, keep: Sequence[str], watcher: Watcher | None) -> Writer:
        writer = super().new_writer(keep, watcher)
        writer.matcher = self._matcher = Matcher(writer, self.brief.schema, self._masters)
        return writer

    def find_what_is_due(self, selection: Selection) -> None:
        super().find_what_is_due(selection)
        if selection.retry_rejected:
            self._matcher.ask_again(self.queue.chosen())
        # The records that wait from earlier runs count towards the limit.
        self._carried = self._records_that_wait(self.queue.chosen())[: selection.limit]
        if selection.limit:
            self.queue = self.queue_for(replace(selection, limit=selection.limit - len(self._carried)))
        self._limit, self._left_before = selection.limit, self._questions_of(self._carried)
        self._questions.find_what_is_due(Selection(among=self._left_before))

    def queue_for(self, selection: Selection) -> Queue:
        queue = super().queue_for(selection)
        # Such a row is pending, and the queue has nothing to ask for it.
        queue.waiting |= AWAITS_A_MATCH
        return queue

    def _records_that_wait(self, *conditions: sa.ColumnElement[bool]) -> list[str]:
        query = sa.select(ledger.c.record_id).where(self.store.ours(ledger), AWAITS_A_MATCH, *conditions)
        ids = dict.fromkeys(line.record_id for page in self.store.pages(query, ledger.c.seq) for line in page)
        among = self.queue.selection.among
        return [id for id in ids if among is None or id in among]

    def _questions_of(self, record_ids: Sequence[str]) -> set[str]:
        theirs = (self.store.ours(ledger), ledger.c.row_id == ties.c.row_id, ties.c.how == How.WAITING, AWAITS_A_MATCH)
        pages = (self.store.values(ties.c.question, *theirs, ledger.c.record_id.in_(ids)) for ids in chunks(record_ids))
        return {question for page in pages for question in page}

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        return replace(super().counts(in_source), unmatched=self.store.count(ledger, IS_UNMATCHED))

    def estimate(self) -> dict[str, Any]:
        """Add the questions that are known. Those of the records that are yet to be extracted are not."""
        return in_all([super().estimate(), self._questions.estimate() | {"records": len(self._carried)}])

    def send(self) -> RunStopped | None:
        signal = self.shared.stop_signal
        trouble = self._ask()
        if not signal.stop or (self.sender.collects and not signal.is_urgent):
            trouble = super().send() or trouble
        if signal.stop or self._limit == 0:
            return trouble
        made_now = self._records_that_wait(ledger.c.run_id == self.shared.run_id)
        # One that the provider has failed on, or that is in a batch, has had its turn.
        if new := self._questions_of([*self._carried, *made_now]) - self._left_before:
            # A chain of models is closed after one round.
            if self._questions.models.has_run:
                self._questions = _Questions(self.pipeline, self.shared)
                self._questions.prepare(question_store(self.store), ())
            self._questions.find_what_is_due(Selection(among=new))
            trouble = self._ask() or trouble
        return trouble

    def _ask(self) -> RunStopped | None:
        """Ask the questions that are due, and store the rows that have waited for them."""
        signal = self.shared.stop_signal
        if not (self._questions.queue.selection.among or self.sender.collects):
            return None
        trouble = self._questions.send()
        if not signal.is_urgent:
            self._matcher.take_answers(lambda: signal.check() if signal.is_urgent else None)
        return trouble

    def alarm(self) -> RunStopped | None:
        # The recorder has counted each answer as accepted, before its matches were known.
        is_settled_now = ledger.c.run_id == self.shared.run_id
        self.recorder.accepted = self.store.count(
            ledger, is_settled_now, ledger.c.state == State.ACCEPTED, ledger.c.answer.is_not(None)
        )
        self.recorder.rejected += self.store.count(ledger, is_settled_now, IS_REJECTED_AS_UNMATCHED)
        return super().alarm()


class _Questions(Stage):
    def __init__(self, pipeline: Pipeline, shared: Shared) -> None:
        first, *others = choosers_of(pipeline)
        own = {"table": pipeline.match_store, "schema_file": "", "many": False, "match": {}, "evidence": False}
        # A question that fails makes a reject of each of its rows, and is no reject by itself.
        models = {"model": first, "fallback": others, "run": pipeline.run.model_copy(update={"max_reject_rate": None})}
        super().__init__(pipeline.model_copy(update=own | models), choosing_brief(), shared)

    def _queue_class(self) -> Callable[..., Queue]:
        return partial(_QuestionQueue, goal_with(self.pipeline.models))

    def _bring_back_files(self) -> None:
        return


class _QuestionQueue(Queue):
    def __init__(self, goal: Goal, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._goal = goal

    def goal_for(self, entry: Any, row: Row, own: OpenTasks) -> Goal:
        return self._goal

    def on_their_way(self) -> set[str]:
        """Return the source's records that wait for a question which is sent."""
        table = self.store.table.removesuffix(OF_MATCHES)
        sent = sa.select(tasks.c.row_id).where(self.store.ours(tasks), tasks.c.state == TaskState.SENT)
        records = sa.select(sa.func.coalesce(inputs.c.cut_from, inputs.c.record_id)).where(ITS_INPUT)
        waits = ledger.c.table_name == table, has_a_tie(ties.c.question.in_(sent))
        return set(self.store.db.execute(records.where(*waits)).scalars())


def match_all(
    pipeline: Pipeline,
    brief: Brief,
    masters: Masters,
    rows: Sequence[tuple[Row, Accepted]],
    ask: Callable[[Brief, Sequence[ModelSettings], Sequence[Job]], Sequence[Outcome]],
) -> list[list[tuple[Tie, Sequence[Entry]]]]:
    """Return the ties that a run would give each answer, each with its candidates. After a stop, some still wait."""
    layout, looks, questions = brief.schema.layout, [], dict[str, Question]()
    for row, verdict in rows:
        mentions = mentions_in(layout, row, values_by_path(layout, verdict.values), verdict.answer)
        looks.append([first_look(mention, masters) for mention in mentions])
        questions |= {question.id: question for _, question in looks[-1] if question}
    choosers = choosers_of(pipeline)
    jobs = [Job(Row(id, Input(id, question.text)), goal_with(choosers)) for id, question in questions.items()]
    results = {outcome.job.id: outcome.result for outcome in ask(choosing_brief(), choosers, jobs)}

    def concluded(tie: Tie, question: Question | None) -> Tie:
        if question is None or isinstance(result := results[question.id], Deferred):
            return tie
        answer = questions[question.id].entry_with(key_in(result.answer)) if isinstance(result, Accepted) else result
        return answered(tie, answer, masters)

    return [
        [(concluded(tie, question), question.candidates if question else ()) for tie, question in own] for own in looks
    ]
