"""The ledger as a work queue: which records a run should send, and how it left them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from extract.records import Job, Reason
from extract.store.jobs import entry_pages, jobs_of
from extract.store.rejects import duplicate_of_entry
from extract.store.session import Store
from extract.store.staging import StagedInput
from extract.store.tables import NEXT_BATCH, RejectStatus, State, ledger, rejects


@dataclass(frozen=True)
class Selection:
    refresh: bool = False
    retry_rejected: bool = False
    ids: tuple[str, ...] = ()
    limit: int | None = None


@dataclass(frozen=True)
class RecordCounts:
    accepted: int
    rejected: int
    pending: int
    # How many of those three are no longer in the source.
    carried: int


class Queue:
    """A query and not a mark, so a `--refresh` that is cut short never bills a later plain run."""

    def __init__(
        self, store: Store, selection: Selection, run_id: str, fingerprint: str, *, for_batch: bool = False
    ) -> None:
        self._store = store
        self._selection = selection
        self._run_id = run_id
        entry = ledger.c
        self._chosen = entry.record_id.in_(selection.ids) if selection.ids else sa.true()
        again: list[sa.ColumnElement[bool]] = []
        if selection.refresh:
            # Naming a row redoes it, stale or not.
            outdated = sa.true() if selection.ids else entry.fingerprint != fingerprint
            again.append((entry.state == State.ACCEPTED) & outdated)
        if selection.retry_rejected:
            worth_it = sa.exists().where(
                store.ours(rejects),
                rejects.c.record_id == entry.record_id,
                rejects.c.status == RejectStatus.OPEN,
                # Sending that again cannot help: a person has to act.
                rejects.c.reason != Reason.TEXT_CHANGED,
            )
            again.append((entry.state == State.REJECTED) & worth_it)
        # A reject that revalidation has just accepted is still stale, and `--refresh` is meant for it too.
        still_stale = (entry.state == State.ACCEPTED) & (entry.fingerprint != fingerprint)
        untouched = entry.run_id.is_distinct_from(run_id) | still_stale
        self._in_a_batch = entry.batch != NEXT_BATCH
        # What was asked for again at half price is not for a plain run to finish.
        taken_up = entry.batch.is_not(None) if for_batch else self._in_a_batch
        can_be_sent = entry.unreadable.is_(None) & ~sa.exists().where(duplicate_of_entry(store))
        self._waiting = sa.or_(
            entry.state == State.PENDING,
            taken_up & (entry.state != State.DISMISSED),
            sa.or_(sa.false(), *again) & untouched & self._chosen & can_be_sent,
        )
        self._due = self._waiting & self._chosen & (entry.batch.is_(None) | (entry.batch == NEXT_BATCH))

    def size(self) -> int:
        due, limit = self._store.count(ledger, self._due), self._selection.limit
        return due if limit is None else min(due, limit)

    def in_batches(self) -> int:
        return self._store.count(ledger, self._waiting, self._in_a_batch)

    def pages(self) -> Iterator[list[Job]]:
        """Each due record once. Those that failed before go last, so they cannot block the others."""
        left = self._selection.limit
        failed = sa.select(ledger.c.seq).where(self._store.ours(ledger), self._due, ledger.c.last_failure.is_not(None))
        failed_before = set(self._store.db.execute(failed).scalars())
        for second_pass in (False, True)[: 1 + bool(failed_before)]:
            for entries in entry_pages(self._store, self._due, ledger.c.last_failure.is_not(None) == second_pass):
                entries = [entry for entry in entries if (entry.seq in failed_before) == second_pass][:left]
                if entries:
                    yield jobs_of(self._store, entries)
                if left is not None and (left := left - len(entries)) == 0:
                    return

    def counts(self, staged_input: StagedInput) -> RecordCounts:
        """Counted from the ledger, so that it is what was stored and not what was meant to be."""
        state = sa.case((self._waiting, State.PENDING.value), else_=ledger.c.state)
        active = self._waiting | (ledger.c.run_id == self._run_id)
        query = sa.select(ledger.c.record_id, state).where(self._store.ours(ledger), active)
        states: Counter[str] = Counter()
        carried = 0
        for page in self._store.pages(query, ledger.c.seq):
            states.update(row[1] for row in page)
            carried += len(page) - staged_input.how_many_of([row[0] for row in page])
        return RecordCounts(states[State.ACCEPTED], states[State.REJECTED], states[State.PENDING], carried)
