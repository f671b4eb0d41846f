"""Batches, and the conversations of the records in them, between one call and the next."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from extract.records import Job
from extract.store.db import NEXT_BATCH, State, Store, answers, batches, chunks, conversations, ledger, now, pipelines
from extract.store.rows import entries_by_id, entry_pages, move_to_batch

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
    """A task's place in a batch, and its conversation. A record is in one open batch at most.

    The records of a shared request have the same `line`, and each has its key in that request for a `state`.
    """

    row_id: str
    scope: str
    line: int
    template: int
    resumed: bool
    setup: str
    state: str


class Batches:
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
        """These bind nobody until the batch has its file."""
        if lines:
            rows = [{"table_name": self._store.table, "batch": key, **asdict(line)} for line in lines]
            with self._db.transaction():
                self._db.execute(self._db.dialect.upsert(conversations), rows)

    def before_upload(self, key: str, requests: int, tokens: int, model: str, snapshot: str) -> None:
        fixed = {"table_name": self._store.table, "key": key, "created_at": now(), "model": model, "snapshot": snapshot}
        progress = {"status": UNCONFIRMED, "done": 0, "lines_collected": 0}
        self._db.execute(batches.insert().values(**fixed, **progress, requests=requests, tokens=tokens))

    def before_create(self, key: str, input_file: str) -> None:
        """From here the batch may exist, so its records leave every queue."""
        with self._db.transaction():
            self._update(key, input_file=input_file)
            # As `Scope.key` spells it.
            is_filling = ledger.c.row_id.in_(self._records_of(key).where(conversations.c.scope.contains('"fill":')))
            move_to_batch(self._store, key, ledger.c.row_id.in_(self._records_of(key)), is_filling=is_filling)

    def hold_for_next(self, jobs: Sequence[Job]) -> None:
        """A later call takes them up as they are asked now, whatever its own flags."""
        for is_filling in (False, True):
            if ids := [job.id for job in jobs if bool(job.fill) is is_filling]:
                move_to_batch(self._store, NEXT_BATCH, ledger.c.row_id.in_(ids), is_filling=is_filling)

    def seen(self, key: str, provider_id: str, status: str, done: int) -> None:
        self._update(key, provider_id=provider_id, status=status, done=done)

    def waiting_for(
        self, key: str, numbers: Collection[int], as_jobs: AsJobs
    ) -> dict[int, list[tuple[Job, BatchLine]]]:
        """By line number. Not a record that was forgotten, settled by a person or given a new text since."""
        columns = (conversations.c[field.name] for field in fields(BatchLine))
        query = sa.select(*columns).where(*self._in(key), conversations.c.line.in_(numbers))
        lines = [BatchLine(*row) for row in self._db.execute(query)]
        entries = entries_by_id(self._store, list({line.row_id for line in lines})).values()
        held = (entry for entry in entries if entry.batch == key and entry.state != State.DISMISSED)
        jobs = {job.id: job for page in chunks(held) for job in as_jobs(page)}
        waiting: dict[int, list[tuple[Job, BatchLine]]] = {}
        for line in (each for each in lines if each.row_id in jobs):
            waiting.setdefault(line.line, []).append((jobs[line.row_id], line))
        return waiting

    def collected(self, key: str, lines_collected: int, states: Sequence[tuple[BatchLine, str | None]]) -> None:
        """Call it in the transaction that stores those lines' outcomes. A conversation that has ended has no state."""
        self._update(key, lines_collected=lines_collected)
        stored = conversations.c
        own = (
            self._store.ours(conversations),
            stored.row_id == sa.bindparam("record"),
            stored.scope == sa.bindparam("item"),
        )
        keyed = [({"record": line.row_id, "item": line.scope}, state) for line, state in states]
        if going_on := [its_key | {"state": state, "line": None} for its_key, state in keyed if state]:
            self._db.execute(conversations.update().where(*own), going_on)
        if ended := [its_key for its_key, state in keyed if not state]:
            self._db.execute(conversations.delete().where(*own), ended)

    def with_answers(self, key: str, as_jobs: AsJobs) -> Iterator[list[Job]]:
        """The records that this batch still holds and that have stored answers, which may now add up to a verdict."""
        has_some = sa.exists().where(self._store.ours(answers), answers.c.row_id == ledger.c.row_id)
        return map(as_jobs, entry_pages(self._store, ledger.c.batch == key, has_some))

    def close(self, key: str, files: Sequence[str]) -> int:
        """Its unsettled records wait for the next batch. Returns how many of them lack a result."""
        lacking = self._records_of(key).where(conversations.c.line.is_not(None))
        with self._db.transaction():
            without_result = self._store.count(ledger, ledger.c.batch == key, ledger.c.row_id.in_(lacking))
            self._update(key, files_to_delete=json.dumps(files))
            move_to_batch(self._store, NEXT_BATCH, ledger.c.batch == key)
        return without_result

    def abandon(self, key: str, files: Sequence[str]) -> None:
        """For a batch that was never made: its records are again as they were."""
        with self._db.transaction():
            newcomers = self._records_of(key).where(~conversations.c.resumed)
            move_to_batch(self._store, None, ledger.c.batch == key, ledger.c.row_id.in_(newcomers))
            self.close(key, files)

    def remove(self, key: str) -> None:
        self._db.execute(batches.delete().where(self._store.ours(batches), batches.c.key == key))

    def unfinished(self, ids: Sequence[str], setup: str) -> dict[tuple[str, str], str]:
        """The conversations that an earlier batch left under `setup`, by record and scope."""
        stored = conversations.c
        query = sa.select(stored.row_id, stored.scope, stored.state).where(
            self._store.ours(conversations), stored.row_id.in_(ids), stored.setup == setup
        )
        return {(row.row_id, row.scope): row.state for row in self._db.execute(query)}

    def drop_ended_conversations(self) -> None:
        goes_on = self._has_entry(ledger.c.batch.is_not(None))
        self._db.execute(conversations.delete().where(self._store.ours(conversations), ~goes_on))

    def endpoint_cache(self) -> str | None:
        return self._db.execute(sa.select(pipelines.c.learned).where(self._store.ours(pipelines))).scalar()

    def save_endpoint_cache(self, cache: str) -> None:
        self._db.execute(pipelines.update().where(self._store.ours(pipelines)).values(learned=cache))

    def _in(self, key: str) -> tuple[sa.ColumnElement[bool], ...]:
        return self._store.ours(conversations), conversations.c.batch == key

    def _records_of(self, key: str) -> sa.Select[Any]:
        return sa.select(conversations.c.row_id).where(*self._in(key))

    def _has_entry(self, condition: sa.ColumnElement[bool]) -> sa.Exists:
        return sa.exists().where(self._store.ours(ledger), ledger.c.row_id == conversations.c.row_id, condition)

    def _update(self, key: str, **values: Any) -> None:
        self._db.execute(batches.update().where(self._store.ours(batches), batches.c.key == key).values(**values))
