"""The tasks of the rows that are being worked on. A row that is settled by its first answer never has one stored.

               ┌─▶ answered                   one of several answers that the row needs
    planned ───┼─▶ failed                     the provider failed, so a later run tries again
               └─▶ drafted ─▶ sent ─▶ waiting on its way: its answer comes in a later run

Settling a row drops its tasks. Two states outlast that: `given_up`, and `retry` until the row is accepted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import Accepted, Reason, Rejected, Verdict
from extract.store.db import Store, TaskState, chunks, dump_problems, ledger, load_problems, tasks
from extract.tasks import Answer, Deferred, Outcome, Scope, ends_the_failures
from extract.text import dump_json, parse_json, storable

ON_THEIR_WAY = (TaskState.SENT, TaskState.WAITING)
_ENDED_BY_A_REJECT = [state for state in TaskState if state is not TaskState.RETRY]
# The conversations are left out, since they are long and only their sender reads them.
_SUMMARY = sa.select(*(column for column in tasks.c if column.name != "conversation")).order_by(tasks.c.id)


@dataclass(slots=True)
class OpenTasks:
    """What one row's stored tasks add up to."""

    # Oldest first.
    answers: tuple[Answer, ...] = ()
    last_failure: str | None = None
    failed_runs: int = 0
    # The name of the goal that the row is asked for, while a task of it is on its way.
    goal: str | None = None
    is_sent: bool = False
    is_retried: bool = False
    # What an item was given in the answer for its whole list.
    listed: Answer | None = None


def has_task(*states: TaskState, where: sa.ColumnElement[bool] | None = None) -> sa.ColumnElement[bool]:
    """Return the condition that a ledger entry has a task in one of these states."""
    its_own = (tasks.c.table_name == ledger.c.table_name) & (tasks.c.row_id == ledger.c.row_id)
    conditions = its_own, tasks.c.state.in_(states), sa.true() if where is None else where
    return sa.exists().where(*conditions).correlate(ledger)


def was_given_up(fingerprint: str) -> sa.ColumnElement[bool]:
    """Return the condition that a row's goal has failed under this fingerprint, and has left the row as it was."""
    return has_task(TaskState.GIVEN_UP, where=tasks.c.fingerprint == fingerprint)


def open_tasks_of(store: Store, ids: Collection[str]) -> dict[str, OpenTasks]:
    """Return the stored tasks of a page of rows, by id. A row that has none is left out."""
    found = defaultdict[str, OpenTasks](OpenTasks)
    for task in store.db.execute(_SUMMARY.where(store.ours(tasks), tasks.c.row_id.in_(ids))):
        own = found[task.row_id]
        if task.state == TaskState.ANSWERED:
            own.answers += (_answer(task),)
        elif task.state == TaskState.LISTED:
            own.listed = _answer(task)
        elif task.state == TaskState.FAILED:
            own.last_failure, own.failed_runs = task.failure, task.failed_runs
        elif task.state in ON_THEIR_WAY:
            own.goal = task.goal
        own.is_sent |= task.state == TaskState.SENT
        own.is_retried |= task.state == TaskState.RETRY
    return dict(found)


def rows_with_tasks(store: Store, ids: Iterable[str], *states: TaskState) -> set[str]:
    """Return those of these rows that have a task in one of these states."""
    is_in_one = tasks.c.state.in_(states)
    return {id for chunk in chunks(ids) for id in store.values(tasks.c.row_id, is_in_one, tasks.c.row_id.in_(chunk))}


def add_tasks(store: Store, state: TaskState, added: Sequence[dict[str, Any]]) -> None:
    """Store tasks, each given as its `row_id` and the columns that its state has."""
    store.add(tasks, [{"state": state, **task} for task in added])


def drop_tasks(store: Store, ids: Iterable[str], *states: TaskState) -> None:
    """Delete these rows' tasks that are in one of these states."""
    for chunk in chunks(ids):
        store.delete(tasks, tasks.c.row_id.in_(chunk), tasks.c.state.in_(states))


def cancel_tasks(store: Store, ids: Iterable[str]) -> None:
    """Drop the work on these rows. An answer that is on its way is then not taken in."""
    drop_tasks(store, ids, TaskState.ANSWERED, TaskState.LISTED, TaskState.FAILED, TaskState.DRAFTED, *ON_THEIR_WAY)


def ask_afresh(store: Store, ids: Sequence[str]) -> None:
    """Drop these rows' answers and failures, and note that only a new answer will do."""
    drop_tasks(store, ids, TaskState.ANSWERED, TaskState.LISTED, TaskState.FAILED, TaskState.RETRY)
    add_tasks(store, TaskState.RETRY, [{"row_id": id} for id in dict.fromkeys(ids)])


def end_tasks(store: Store, settled: Sequence[tuple[str, object]]) -> None:
    """Drop the tasks of rows that are settled. Each id comes with its verdict."""
    drop_tasks(store, [id for id, verdict in settled if isinstance(verdict, Accepted)], *TaskState)
    drop_tasks(store, [id for id, verdict in settled if isinstance(verdict, Rejected)], *_ENDED_BY_A_REJECT)


def keep_progress(store: Store, outcomes: Sequence[Outcome]) -> None:
    """Store the answers and the failures of jobs that go on."""
    answered, failed = [], dict[str, dict[str, Any] | None]()
    for outcome in outcomes:
        job, result = outcome.job, outcome.result
        if isinstance(result, Deferred) and result.failure:
            runs = job.failed_runs + result.others_succeeded
            failed[job.id] = {"row_id": job.id, "failed_runs": runs, "failure": storable(result.failure)}
        elif outcome.answer:
            answered.append({"row_id": job.id, **_columns(outcome.answer)})
            if ends_the_failures(outcome.answer):
                failed[job.id] = None
    drop_tasks(store, failed, TaskState.FAILED)
    add_tasks(store, TaskState.FAILED, list(filter(None, failed.values())))
    add_tasks(store, TaskState.ANSWERED, answered)


def keep_listed(store: Store, answers: Mapping[str, Answer]) -> None:
    """Store, by row id, what the answer for a whole list gave each of its items."""
    drop_tasks(store, answers, TaskState.LISTED)
    add_tasks(store, TaskState.LISTED, [{"row_id": id, **_columns(answer)} for id, answer in answers.items()])


def _columns(answer: Answer) -> dict[str, Any]:
    verdict = answer.verdict
    rejected = verdict if isinstance(verdict, Rejected) else None
    return {
        "model": answer.model,
        "scope": answer.scope.key,
        "fingerprint": answer.fingerprint,
        "reason": rejected and rejected.reason,
        "problems": dump_problems(rejected.problems if rejected else ()),
        "room": rejected and rejected.room,
        "most_together": rejected and rejected.most_together,
        "answer": None if verdict.answer is None else dump_json(verdict.answer),
    }


def _answer(task: Any) -> Answer:
    return Answer(task.model, Scope.from_key(task.scope), _verdict(task), task.fingerprint)


def _verdict(task: Any) -> Verdict:
    values = parse_json(task.answer or "null")
    if task.reason:
        return Rejected(Reason(task.reason), load_problems(task.problems), values, task.room, task.most_together)
    # What validators make of an answer is not stored, so the planner has a whole answer validated again.
    return Accepted(values, values)
