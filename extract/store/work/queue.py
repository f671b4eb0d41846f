"""The ledger as a work queue: which records a run should send, and how it left them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from extract.records import FieldPath, Job, Reason, is_within
from extract.schema.versions import names_at, refitted_corrections
from extract.store.db import (
    IS_DELETED,
    ITS_INPUT,
    NEXT_BATCH,
    RejectStatus,
    State,
    batches,
    chunks,
    count_of,
    inputs,
    is_stale,
    ledger,
    rejects,
)
from extract.store.rows import duplicate_of_entry, entry_pages, jobs_of
from extract.store.schemas import Versions, can_be_filled, not_revalidated, row_key
from extract.store.tasks import texts

_UNFILLED = "unfilled"
_RUN_ID = ledger.c.keys().index("run_id")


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
        """For the records that it chooses, the user has then decided that a field which is gone was not renamed."""
        return self.fill or self.refresh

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
    # Of all the stored rows.
    stale: int


class Queue:
    """A query and not a mark, so a `--refresh` that is cut short never bills a later plain run."""

    def __init__(
        self, versions: Versions, selection: Selection, run_id: str, last_model: str, *, for_batch: bool = False
    ) -> None:
        self._store = store = versions.store
        self._versions = versions
        self._selection = selection
        self._run_id = run_id
        self._last_model = last_model
        self._fingerprint = fingerprint = versions.brief.fingerprint
        self._reuses = not versions.brief.schema.lookups
        entry = ledger.c
        self._chosen = entry.row_id.in_(selection.ids) if selection.ids else sa.true()
        again: list[sa.ColumnElement[bool]] = []
        if selection.refresh:
            # Naming a row redoes it, stale or not.
            outdated = sa.true() if selection.ids else entry.fingerprint != fingerprint
            again.append((entry.state == State.ACCEPTED) & outdated)
        if selection.retry_rejected:
            worth_it = sa.exists().where(
                store.ours(rejects),
                rejects.c.row_id == entry.row_id,
                rejects.c.status == RejectStatus.OPEN,
                # Sending that again cannot help: a person has to act.
                rejects.c.reason != Reason.TEXT_CHANGED,
            )
            again.append((entry.state == State.REJECTED) & worth_it)
        if selection.pays_for_new_fields:
            # Such a reject would pass for free, but only by losing its faulty value, so it is asked for again.
            awaits_a_rename = sa.exists().where(not_revalidated(store, fingerprint), rejects.c.row_id == entry.row_id)
            again.append((entry.state == State.REJECTED) & awaits_a_rename)
        # A reject that revalidation has just accepted is still stale, and `--refresh` is meant for it too.
        still_stale = (entry.state == State.ACCEPTED) & (entry.fingerprint != fingerprint)
        untouched = entry.run_id.is_distinct_from(run_id) | still_stale
        self._in_a_batch = entry.batch != NEXT_BATCH
        # What was asked for again at half price is not for a plain run to finish.
        taken_up = entry.batch.is_not(None) if for_batch else self._in_a_batch
        is_unreadable = sa.exists().where(ITS_INPUT, inputs.c.unreadable.is_not(None)).correlate(ledger)
        can_be_sent = ~sa.exists().where(duplicate_of_entry(store)) & ~is_unreadable
        to_fill: sa.ColumnElement[bool] = sa.false()
        if selection.fill:
            is_insisted_on = (entry.run_id != run_id) if self._insists else sa.false()
            has_not_failed = entry.unfilled_under.is_distinct_from(fingerprint) | is_insisted_on
            to_fill = can_be_filled(versions.to_fill()) & has_not_failed & self._chosen
        wanted = sa.or_(
            entry.state == State.PENDING,
            to_fill,
            taken_up & (entry.state != State.DISMISSED),
            sa.or_(sa.false(), *again) & untouched & self._chosen & can_be_sent,
        )
        self._waiting = wanted & ~IS_DELETED
        self._due = self._waiting & self._chosen & (entry.batch.is_(None) | (entry.batch == NEXT_BATCH))

    @property
    def _insists(self) -> bool:
        """Whether a fill that has failed is tried again."""
        return self._selection.retry_rejected or bool(self._selection.ids)

    def awaits_a_rename(self, fingerprint: str) -> bool:
        """Whether a batch of answers to that schema may need a rename first."""
        is_decided = self._selection.pays_for_new_fields and self._selection.chooses_all
        return not is_decided and bool(self._versions.awaiting_a_rename(fingerprint))

    def size(self) -> int:
        among, limit = self._selection.among, self._selection.limit
        due = self._store.count(ledger, self._due) if among is None else self._count_among(among, self._due)
        return due if limit is None else min(due, limit)

    def _count_among(self, ids: Collection[str], condition: sa.ColumnElement[bool]) -> int:
        query = sa.select(ledger.c.record_id).where(self._store.ours(ledger), condition)
        return sum(row[0] in ids for page in self._store.pages(query, ledger.c.seq) for row in page)

    def _only_among(self, entries: list[Any]) -> list[Any]:
        among = self._selection.among
        return entries if among is None else [entry for entry in entries if entry.record_id in among]

    def in_batches(self) -> int:
        return self._store.count(ledger, self._waiting, self._in_a_batch)

    def pages(self) -> Iterator[list[Job]]:
        """Each due record once. Those that failed before go last, so they cannot block the others."""
        left = self._selection.limit if self._selection.among is None else self.size()
        failed = sa.select(ledger.c.seq).where(self._store.ours(ledger), self._due, ledger.c.last_failure.is_not(None))
        failed_before = set(self._store.db.execute(failed).scalars())
        for second_pass in (False, True)[: 1 + bool(failed_before)]:
            for entries in entry_pages(self._store, self._due, ledger.c.last_failure.is_not(None) == second_pass):
                entries = [entry for entry in self._only_among(entries) if (entry.seq in failed_before) == second_pass][
                    :left
                ]
                if entries:
                    yield self.jobs(entries)
                if left is not None and (left := left - len(entries)) == 0:
                    return

    def pages_among(self, ids: Sequence[str]) -> Iterator[list[Job]]:
        """Those of these records that are due, whatever the limit."""
        for chunk in chunks(ids):
            pages = entry_pages(self._store, self._due, ledger.c.row_id.in_(chunk))
            yield from map(self.jobs, filter(None, map(self._only_among, pages)))

    def jobs(self, entries: Sequence[Any]) -> list[Job]:
        """As `jobs_of`, with the fields that each is to be filled with, and any answer to the same text."""
        jobs = jobs_of(self._store, entries)
        # By position, since a row's attributes are slow to read. A record that no run has settled is only pending.
        settled = [(entry, job) for entry, job in zip(entries, jobs, strict=True) if entry[_RUN_ID]]
        retried = self._retried([job for entry, job in settled if entry.is_retried])
        for entry, job in settled:
            if job.corrections_outdated and all(self._is_removed(path, entry) for path in job.corrections):
                # There is nothing for a person to confirm.
                job.corrections, job.corrections_outdated = {}, False
            job.corrections = refitted_corrections(job.corrections, self._versions.brief.schema.shape)
            job.fill = self._versions.fill_for(entry, job) if self._is_a_fill(entry) else None
            job.is_asked_again = self._is_asked_again(entry, job, is_retried=job.id in retried)
        if self._reuses:
            for job in jobs:
                if not job.corrections and (job.fill is None or job.fill.fields):
                    job.twin_key = _twin_key(job.text_hash, job.fill.row_key if job.fill else None)
            texts.offer(self._store, jobs, self._run_id, self._fingerprint, self._last_model)
        return jobs

    def _is_removed(self, path: FieldPath, entry: Any) -> bool:
        """Whether this field has left the schema, and was not just renamed."""
        if path[-1] in names_at(self._versions.brief.schema.shape, path[:-1]):
            return False
        return not is_within(path, self._versions.awaiting_a_rename(entry.fingerprint))

    def _retried(self, jobs: Sequence[Job]) -> set[str]:
        """Those for whose text a reviewer has written `retry`, and that have had no verdict since."""
        hashes = {job.id: job.text_hash for job in jobs}
        later = rejects.alias("later")
        was_rejected_since = sa.exists().where(
            self._store.ours(later), later.c.row_id == rejects.c.row_id, later.c.opened_at > rejects.c.closed_at
        )
        query = sa.select(rejects.c.row_id, rejects.c.text_hash).where(
            self._store.ours(rejects),
            rejects.c.row_id.in_(hashes),
            rejects.c.status == RejectStatus.RETRIED,
            ~was_rejected_since,
        )
        return {id for id, text_hash in (self._store.db.execute(query) if jobs else ()) if hashes[id] == text_hash}

    def _is_asked_again(self, entry: Any, job: Job, *, is_retried: bool) -> bool:
        if entry.batch is not None:
            # An earlier call has asked for it, and has dropped the answers from before that.
            return False
        if job.fill:
            return self._insists
        # A named record is asked afresh also if its file was read anew and gave another text.
        return entry.state != State.PENDING or is_retried or (self._selection.refresh and bool(self._selection.ids))

    def _is_a_fill(self, entry: Any) -> bool:
        if entry.state != State.ACCEPTED:
            return False
        if entry.batch is None:
            return self._selection.fill
        return bool(entry.is_filling) and not (self._selection.refresh and entry.batch == NEXT_BATCH)

    def twin_keys_in_batches(self) -> Iterator[str]:
        """Of the records whose answers are on their way."""
        # The query passes over the whole ledger, which most pipelines have no need of.
        if not (self._reuses and self._store.count(batches)):
            return
        entry = ledger.c
        answer = sa.case((entry.is_filling, entry.answer)).label("answer")
        query = sa.select(entry.text_hash, entry.fingerprint, answer).where(self._store.ours(ledger), self._in_a_batch)
        for page in self._store.pages(query, entry.seq):
            yield from (_twin_key(each.text_hash, each.answer and row_key(each)) for each in page)

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        """Counted from the ledger, so that it is what was stored and not what was meant to be.

        `in_source` tells how many of some ids the source has. It is None if the source has them all.
        """
        store, entry = self._store, ledger.c
        is_unfilled = (entry.state == State.ACCEPTED) & (entry.unfilled_under == self._fingerprint)
        is_settled_now = entry.run_id == self._run_id
        state = sa.case(
            (self._waiting, State.PENDING.value),
            (is_settled_now & is_unfilled, _UNFILLED),
            (is_settled_now, entry.state),
        )
        # All in one pass, since a pass reads every text. With GROUP BY, SQLite would sort them in memory.
        names = (State.ACCEPTED, State.REJECTED, State.PENDING, _UNFILLED)
        totals = [count_of(each) for each in (*(state == name for name in names), is_stale(self._fingerprint))]
        accepted, rejected, pending, unfilled, stale = map(
            int, store.db.execute(sa.select(*totals).where(store.ours(ledger))).one()
        )
        carried = 0
        if in_source and accepted + rejected + pending:
            for page in store.pages(
                sa.select(entry.record_id).where(store.ours(ledger), state.in_(names[:3])), entry.seq
            ):
                carried += len(page) - in_source([row[0] for row in page])
        if carried and (among := self._selection.among) is not None:
            others = pending - self._count_among(among, self._waiting)
            pending, carried = pending - others, carried - others
        return RecordCounts(accepted, rejected, pending, carried, unfilled, stale)


def _twin_key(text_hash: str, of_the_row: str | None) -> str:
    return text_hash + (of_the_row or "")
