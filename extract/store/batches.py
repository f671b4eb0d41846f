"""Batches and their tasks, between one call and the next."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from extract.store.db import State, Store, TaskState, batches, chunks, now, tasks
from extract.store.rows import entries_by_id, entry_pages
from extract.store.tasks import add_tasks, has_task
from extract.tasks import Job

UNCONFIRMED = "unconfirmed"
# Makes jobs of a page of the ledger.
AsJobs = Callable[[Sequence[Any]], list[Job]]


@dataclass(frozen=True)
class Batch:
    key: str
    created_at: datetime
    input_file: str | None
    provider_id: str | None
    lines_collected: int
    files_to_delete: str | None
    status: str
    done: int
    requests: int
    tokens: int
    model: str
    snapshot: str

    @property
    def name(self) -> str:
        return self.provider_id or "an unconfirmed batch"

    @property
    def is_open(self) -> bool:
        """Whether it holds records, and may be running."""
        return self.input_file is not None and self.files_to_delete is None


@dataclass(frozen=True, slots=True)
class BatchLine:
    """A task's place in a batch, and its conversation. A row is in one open batch at most.

    The tasks of a shared request have the same `line`, and each has its key in that request for a `conversation`.
    """

    row_id: str
    goal: str
    scope: str
    line: int
    template: int
    setup: str
    conversation: str


class Batches:
    """A pipeline's batches, and their tasks. Those keep their row on its way until it is settled."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._db = store.db

    def all(self) -> list[Batch]:
        columns = (batches.c[field.name] for field in fields(Batch))
        query = sa.select(*columns).where(self._store.ours(batches)).order_by(batches.c.created_at)
        return [Batch(*row) for row in self._db.execute(query)]

    def open(self) -> list[Batch]:
        return [batch for batch in self.all() if batch.is_open]

    def add_lines(self, key: str, lines: Sequence[BatchLine]) -> None:
        """Store the tasks that are written into a batch's file. They hold no row until `before_create`."""
        if lines:
            with self._db.transaction():
                add_tasks(self._store, TaskState.DRAFTED, [{"batch": key, **asdict(line)} for line in lines])

    def before_upload(self, key: str, requests: int, tokens: int, model: str, snapshot: str) -> None:
        asked = {"requests": requests, "tokens": tokens, "model": model, "snapshot": snapshot}
        progress = {"status": UNCONFIRMED, "done": 0, "lines_collected": 0}
        self._store.add(batches, [{"key": key, "created_at": now(), **asked, **progress}])

    def before_create(self, key: str, input_file: str) -> None:
        """Take the batch's rows out of every queue, since from here on it may exist."""
        with self._db.transaction():
            self._store.update(batches, batches.c.key == key, input_file=input_file)
            self._store.update(tasks, tasks.c.batch == key, state=TaskState.SENT)

    def hold_for_next(self, jobs: Sequence[Job]) -> None:
        """Have a later call take these jobs up with the goals that they have now, whatever its own flags."""
        if jobs:
            held = (tasks.c.state == TaskState.WAITING, tasks.c.scope.is_(None))
            with self._db.transaction():
                self._store.delete(tasks, tasks.c.row_id.in_([job.id for job in jobs]), *held)
                add_tasks(self._store, TaskState.WAITING, [{"row_id": job.id, "goal": job.goal.name} for job in jobs])

    def seen(self, key: str, provider_id: str, status: str, done: int) -> None:
        self._store.update(batches, batches.c.key == key, provider_id=provider_id, status=status, done=done)

    def waiting_for(
        self, key: str, numbers: Collection[int], as_jobs: AsJobs
    ) -> dict[int, list[tuple[Job, BatchLine]]]:
        """Return the jobs by line number. A row that was forgotten, settled or given a new text since has none."""
        columns = (tasks.c[field.name] for field in fields(BatchLine))
        query = sa.select(*columns).where(*self._in(key), tasks.c.line.in_(numbers)).order_by(tasks.c.id)
        lines = [BatchLine(*row) for row in self._db.execute(query)]
        entries = entries_by_id(self._store, list({line.row_id for line in lines})).values()
        held = (entry for entry in entries if entry.state != State.DISMISSED)
        jobs = {job.id: job for page in chunks(held) for job in as_jobs(page)}
        waiting: dict[int, list[tuple[Job, BatchLine]]] = {}
        for line in lines:
            if line.row_id in jobs:
                waiting.setdefault(line.line, []).append((jobs[line.row_id], line))
        return waiting

    def collected(self, key: str, lines_collected: int, taken: Sequence[tuple[BatchLine, str | None]]) -> None:
        """Note each line's conversation, or None if that has ended, in the transaction that stores its outcome."""
        self._store.update(batches, batches.c.key == key, lines_collected=lines_collected)
        own = tasks.c.line == sa.bindparam("number"), tasks.c.row_id == sa.bindparam("row")
        changes = [{"number": at.line, "row": at.row_id, "line": None, "conversation": said} for at, said in taken]
        if changes:
            self._db.execute(tasks.update().where(*self._in(key), *own), changes)

    def with_answers(self, key: str, as_jobs: AsJobs) -> Iterator[list[Job]]:
        """Yield the jobs that this batch still holds and that have answers, which may now add up to a verdict."""
        is_held = has_task(TaskState.SENT, where=tasks.c.batch == key)
        return map(as_jobs, entry_pages(self._store, is_held, has_task(TaskState.ANSWERED)))

    def close(self, key: str, files: Sequence[str]) -> int:
        """Have the batch's unsettled rows wait for the next, and return how many of them lack a result."""
        lacking = sa.select(sa.func.count(tasks.c.row_id.distinct())).where(*self._in(key), tasks.c.line.is_not(None))
        with self._db.transaction():
            without_result = self._db.execute(lacking).scalar_one()
            self._store.update(batches, batches.c.key == key, files_to_delete=json.dumps(files))
            self._store.update(tasks, tasks.c.batch == key, state=TaskState.WAITING, batch=None, line=None)
        return without_result

    def abandon(self, key: str, files: Sequence[str]) -> None:
        """Close a batch that was never made. Its rows are again as they were."""
        with self._db.transaction():
            self._store.delete(tasks, tasks.c.batch == key)
            self._store.update(batches, batches.c.key == key, files_to_delete=json.dumps(files))

    def remove(self, key: str) -> None:
        self._store.delete(batches, batches.c.key == key)

    def unfinished(self, ids: Sequence[str], setup: str) -> dict[tuple[str, str], str | None]:
        """Return the latest conversation of each of these rows and scopes, if it goes on and is under `setup`."""
        task = tasks.c
        query = sa.select(task.row_id, task.scope, task.setup, task.conversation).order_by(task.id)
        query = query.where(self._store.ours(tasks), task.row_id.in_(ids), task.state == TaskState.WAITING)
        return {(id, scope): said if under == setup else None for id, scope, under, said in self._db.execute(query)}

    def drop_drafts(self) -> None:
        self._store.delete(tasks, tasks.c.state == TaskState.DRAFTED)

    def _in(self, key: str) -> tuple[sa.ColumnElement[bool], ...]:
        return self._store.ours(tasks), tasks.c.batch == key
