"""The ledger as a work queue: which records a run should send, and how it left them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import Reason, Row
from extract.schema.versions import refitted_corrections
from extract.store.db import (
    IS_AN_ITEM,
    IS_DELETED,
    ITS_INPUT,
    OUTDATED,
    RejectStatus,
    State,
    TaskState,
    chunks,
    count_of,
    inputs,
    is_stale,
    ledger,
    rejects,
    tasks,
)
from extract.store.rows import duplicate_of_entry, entry_pages, rows_in
from extract.store.schemas import Versions, not_revalidated
from extract.store.tasks import ON_THEIR_WAY, OpenTasks, has_task, open_tasks_of, texts, was_given_up
from extract.store.work.fill import Fill, Filling, due_for_a_fill
from extract.tasks import WHOLE_ROW, Deferred, Goal, Job, Outcome

_NO_TASKS = OpenTasks()


@dataclass(frozen=True)
class Selection:
    refresh: bool = False
    retry_rejected: bool = False
    ids: tuple[str, ...] = ()
    limit: int | None = None
    fill: bool = False
    # The only records to work on, if any. A small frame must not pay for all that a large one has left pending.
    among: Collection[str] | None = None

    @property
    def pays_for_new_fields(self) -> bool:
        """Whether new fields are asked for. For the records that are chosen, no gone field is then held back."""
        return self.fill or self.refresh

    @property
    def insists(self) -> bool:
        """Whether a goal that was given up is tried again."""
        return self.retry_rejected or bool(self.ids)

    @property
    def chooses_all(self) -> bool:
        return not self.ids and self.limit is None


@dataclass(frozen=True)
class RecordCounts:
    accepted: int
    rejected: int
    pending: int
    # How many of those three are no longer in the source.
    carried: int
    # Rows that this run failed to fill. They are none of those three.
    unfilled: int
    # How many of all the stored rows are stale.
    stale: int
    # By table, how many rows this run has `accepted` and `rejected`.
    tables: dict[str, dict[str, int]]
    # The rows that a changed text has replaced.
    replaced: int = 0
    # The documents that this run has found to be of no kind.
    other: int = 0
    # How many of all the stored rows have a value with no match.
    unmatched: int = 0

    @classmethod
    def sum_of(cls, several: Sequence["RecordCounts"]) -> "RecordCounts":
        sums: dict[str, Any] = {
            name: sum(getattr(counts, name) for counts in several) for name in vars(several[0]) if name != "tables"
        }
        return cls(**sums, tables={table: rows for counts in several for table, rows in counts.tables.items()})


class Queue:
    """The rows that are due, as jobs. With `collects`, it has those that earlier runs left on their way too.

    Being due is a condition on the ledger, and is stored nowhere. So a `--refresh` that is cut short never bills a
    later plain run.
    """

    def __init__(
        self, versions: Versions, selection: Selection, run_id: str, last_model: str, *, collects: bool = False
    ) -> None:
        self.store = store = versions.store
        self.versions = versions
        self.selection = selection
        self.run_id = run_id
        self._last_model = last_model
        self._fingerprint = versions.brief.fingerprint
        self._reuses = not versions.brief.schema.lookups
        # The ids of the follow-ups that are in the run and not settled, which no page may have again.
        self._released: set[str] = set()
        self.collects, chosen = collects, self.chosen()
        # Most pipelines have nothing on its way, and their queries need not look at any task.
        self._may_have_sent = collects or store.count(tasks, tasks.c.state == TaskState.SENT) > 0
        self._is_sent = has_task(TaskState.SENT) if self._may_have_sent else sa.false()
        # What was asked for again at half price is not for a plain run to finish.
        taken_up = has_task(*ON_THEIR_WAY) if collects else self._is_sent
        wanted = sa.or_(
            ledger.c.state == State.PENDING,
            taken_up & (ledger.c.state != State.DISMISSED),
            self.wanted_again() & chosen,
        )
        if not (self._may_have_sent or selection.retry_rejected or selection.pays_for_new_fields):
            # The other terms are all false, and would keep the index of pending rows from being used.
            wanted = ledger.c.state == State.PENDING
        self.waiting = wanted & ~IS_DELETED
        self._due = self.waiting & chosen & ~self._is_sent
        if store.is_a_kind:
            self._due &= ledger.c.text_hash != OUTDATED

    def chosen(self) -> sa.ColumnElement[bool]:
        return ledger.c.row_id.in_(self.selection.ids) if self.selection.ids else sa.true()

    def wanted_again(self) -> sa.ColumnElement[bool]:
        """Return the condition that the run's flags want a settled row to be redone or filled."""
        store, selection, entry = self.store, self.selection, ledger.c
        is_accepted, is_rejected = entry.state == State.ACCEPTED, entry.state == State.REJECTED
        is_outdated, its_reject = entry.fingerprint != self._fingerprint, rejects.c.row_id == entry.row_id
        again: list[sa.ColumnElement[bool]] = []
        if selection.refresh:
            # Naming a row redoes it, stale or not.
            again.append(is_accepted if selection.ids else is_accepted & is_outdated)
        if selection.retry_rejected:
            # Sending a changed text again cannot help, since a person has to act.
            is_worth_it = (rejects.c.status == RejectStatus.OPEN) & (rejects.c.reason != Reason.TEXT_CHANGED)
            again.append(is_rejected & sa.exists().where(store.ours(rejects), its_reject, is_worth_it))
        if selection.pays_for_new_fields:
            # Such a reject would pass for free, but only by losing its faulty value, so it is asked for again.
            again.append(is_rejected & sa.exists().where(not_revalidated(store, self._fingerprint), its_reject))
        # A reject that revalidation has just accepted is still stale, and `--refresh` is meant for it too.
        untouched = entry.run_id.is_distinct_from(self.run_id) | (is_accepted & is_outdated)
        is_unreadable = sa.exists().where(ITS_INPUT, inputs.c.unreadable.is_not(None)).correlate(ledger)
        redone = sa.or_(sa.false(), *again) & untouched & ~sa.exists().where(duplicate_of_entry(store)) & ~is_unreadable
        return (
            redone | due_for_a_fill(self.versions, self.run_id, insists=selection.insists) if selection.fill else redone
        )

    def is_held_back(self, fingerprint: str) -> bool:
        """Return whether answers to that schema have to wait, since storing them would drop a held-back field."""
        is_decided = self.selection.pays_for_new_fields and self.selection.chooses_all
        return not is_decided and bool(self.versions.held_back(fingerprint))

    def size(self) -> int:
        due, limit = self._count_among(self._due), self.selection.limit
        return due if limit is None else min(due, limit)

    def next_in_line(self) -> sa.ColumnElement[bool]:
        """Return a condition that holds for each row that this run may take, and for few that its limit leaves."""
        if (limit := self.selection.limit) is None or self.selection.among is not None:
            return self._due
        has_failed = has_task(TaskState.FAILED)
        # An item may be left out for its list, and so takes no place before the limit.
        due = sa.select(ledger.c.seq).where(self.store.ours(ledger), self._due, ~has_failed, ~IS_AN_ITEM)
        beyond = self.store.db.execute(due.order_by(ledger.c.seq).offset(limit).limit(1)).scalar()
        return self._due if beyond is None else self._due & (ledger.c.seq < beyond)

    def on_their_way(self) -> set[str]:
        """Return the source's records that wait for the answer to a request that is sent."""
        return set(self.store.db.execute(self.store.records_where(self.waiting, self._is_sent)).scalars())

    def pages(self) -> Iterator[list[Job]]:
        """Yield each due job once. Those that failed before go last, so they cannot block the others."""
        self._released.clear()
        left = self.selection.limit if self.selection.among is None else self.size()
        failed = sa.select(tasks.c.row_id).where(self.store.ours(tasks), tasks.c.state == TaskState.FAILED)
        failed_before = set(self.store.db.execute(failed).scalars())
        for is_last_pass in (False, True)[: 1 + bool(failed_before)]:
            has_failed = has_task(TaskState.FAILED)
            in_this_pass = has_failed if is_last_pass else ~has_failed if failed_before else sa.true()
            for page in entry_pages(self.store, self._due, in_this_pass):
                entries = [entry for entry in self.to_take(page) if (entry.row_id in failed_before) == is_last_pass]
                if entries := entries[:left]:
                    yield self.jobs(entries)
                if left is not None and (left := left - len(entries)) == 0:
                    return

    def pages_among(self, ids: Sequence[str]) -> Iterator[list[Job]]:
        """Yield the jobs of those of these rows that are due, whatever the limit."""
        for chunk in chunks(ids):
            pages = entry_pages(self.store, self._due, ledger.c.row_id.in_(chunk))
            yield from map(self.jobs, filter(None, map(self.to_take, pages)))

    def follow_ups(self, stored: Sequence[Outcome]) -> list[Job]:
        """Return the jobs that these stored outcomes release into the run."""
        settled = [outcome for outcome in stored if not isinstance(outcome.result, Deferred)]
        if self._released:
            self._released.difference_update(outcome.row.id for outcome in settled)
        released = self.released_by(settled)
        self._released.update(job.id for job in released)
        return released

    def released_by(self, settled: Sequence[Outcome]) -> list[Job]:
        return [job for outcome in settled for job in outcome.job.goal.follow_ups(outcome)]

    def to_take(self, entries: list[Any]) -> list[Any]:
        if (among := self.selection.among) is not None:
            entries = [entry for entry in entries if entry.record_id in among]
        return [entry for entry in entries if entry.row_id not in self._released] if self._released else entries

    def jobs(self, entries: Sequence[Any]) -> list[Job]:
        """Make a job of each entry: its row, its goal, its stored tasks, and any answer to the same text."""
        rows = rows_in(self.store, entries)
        stored = open_tasks_of(self.store, [row.id for row in rows])
        marked = [row for row in rows if stored.get(row.id, _NO_TASKS).is_retried]
        retried = self._retried(marked) if marked else ()
        jobs = []
        for entry, row in zip(entries, rows, strict=True):
            if row.corrections:
                self.refit_corrections(row, entry)
            own = stored.get(row.id, _NO_TASKS)
            goal, has_failed = self.goal_for(entry, row, own), own.last_failure is not None
            job = Job(row, goal, own.answers, own is not _NO_TASKS, has_failed, own.failed_runs)
            # The run that sent a row on its way has dropped the answers from before that.
            job.is_asked_again = own.goal is None and self._is_asked_again(entry, goal, is_retried=row.id in retried)
            if self._reuses and goal.variant is not None and not row.corrections:
                job.twin_key = row.input.hash + goal.variant
            jobs.append(job)
        if self._reuses:
            texts.offer(self.store, jobs, self.run_id, self._fingerprint, self._last_model)
        return jobs

    def goal_for(self, entry: Any, row: Row, own: OpenTasks) -> Goal:
        """Return what a row is asked for."""
        return Fill(self.versions, entry, row) if self.is_a_fill(own) and entry.state == State.ACCEPTED else WHOLE_ROW

    def is_a_fill(self, own: OpenTasks) -> bool:
        """Whether a stored row is to be filled. One on its way keeps its goal, unless `--refresh` can still act."""
        if own.goal is None:
            return self.selection.fill
        return own.goal == Fill.name and (own.is_sent or not self.selection.refresh)

    def _is_asked_again(self, entry: Any, goal: Goal, *, is_retried: bool) -> bool:
        if isinstance(goal, Filling):
            return self.selection.insists
        # A named record is asked afresh also if its file was read anew and gave another text.
        return entry.state != State.PENDING or is_retried or (self.selection.refresh and bool(self.selection.ids))

    def refit_corrections(self, row: Row, entry: Any) -> None:
        if row.corrections_outdated and all(
            self.versions.is_removed(path, entry.fingerprint) for path in row.corrections
        ):
            # There is nothing for a person to confirm.
            row.corrections, row.corrections_outdated = {}, False
        row.corrections = refitted_corrections(row.corrections, self.versions.brief.schema.shape)

    def _retried(self, rows: Sequence[Row]) -> set[str]:
        """Return the rows for whose text a reviewer has written `retry`, and that have had no verdict since."""
        hashes = {row.id: row.input.hash for row in rows}
        later = rejects.alias("later")
        was_rejected_since = sa.exists().where(
            self.store.ours(later), later.c.row_id == rejects.c.row_id, later.c.opened_at > rejects.c.closed_at
        )
        query = sa.select(rejects.c.row_id, rejects.c.text_hash).where(
            self.store.ours(rejects),
            rejects.c.row_id.in_(hashes),
            rejects.c.status == RejectStatus.RETRIED,
            ~was_rejected_since,
        )
        return {id for id, text_hash in self.store.db.execute(query) if hashes[id] == text_hash}

    def twin_keys_on_their_way(self) -> Iterator[str]:
        """Yield the twin key of each row that waits for the answer to a request that is sent."""
        store = self.store
        # The queries pass over the whole ledger, which most pipelines have no need of.
        if not (self._reuses and self._may_have_sent and store.count(tasks, tasks.c.state == TaskState.SENT)):
            return
        is_plain = has_task(TaskState.SENT, where=tasks.c.goal == WHOLE_ROW.name)
        # A whole row's key is its text's hash, so its text need not be read.
        for page in store.pages(sa.select(ledger.c.text_hash).where(store.ours(ledger), is_plain), ledger.c.seq):
            yield from (entry.text_hash for entry in page)
        for entries in entry_pages(store, self._is_sent, ~is_plain):
            yield from (job.twin_key for job in self.jobs(entries) if job.twin_key)

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        """Count from the ledger, so that it is what was stored and not what was meant to be.

        `in_source` tells how many of some ids the source has. It is None if the source has them all.
        """
        store, entry = self.store, ledger.c
        is_settled_now = (entry.run_id == self.run_id) & ~self.waiting
        is_given_up = (entry.state == State.ACCEPTED) & was_given_up(self._fingerprint)
        is_accepted, is_rejected = (entry.state == State.ACCEPTED) & ~is_given_up, entry.state == State.REJECTED
        settled = sa.select(*map(count_of, (is_accepted, is_rejected, is_given_up)))
        accepted, rejected, unfilled = map(
            int, store.db.execute(settled.where(store.ours(ledger), is_settled_now)).one()
        )
        pending, carried = store.count(ledger, self.waiting), 0
        if in_source and accepted + rejected + pending:
            for counted in (self.waiting, is_settled_now & (is_accepted | is_rejected)):
                for page in store.pages(sa.select(entry.record_id).where(store.ours(ledger), counted), entry.seq):
                    carried += len(page) - in_source([row[0] for row in page])
        if carried:
            others = pending - self._count_among(self.waiting)
            pending, carried = pending - others, carried - others
        stale = store.count(ledger, is_stale(self._fingerprint))
        in_rows = {store.table: {"accepted": accepted, "rejected": rejected}}
        return RecordCounts(accepted, rejected, pending, carried, unfilled, stale, in_rows)

    def _count_among(self, condition: sa.ColumnElement[bool]) -> int:
        if (among := self.selection.among) is None:
            return self.store.count(ledger, condition)
        query = sa.select(ledger.c.record_id).where(self.store.ours(ledger), condition)
        return sum(row[0] in among for page in self.store.pages(query, ledger.c.seq) for row in page)
