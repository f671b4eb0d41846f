"""Bringing the ledger in line with the staged input, by comparing hashes a page at a time."""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from extract.records import Outcome, Problem, Reason, Rejected
from extract.store.forget import forgotten_among
from extract.store.jobs import entries_by_id, entry_pages, jobs_of
from extract.store.ledger import NewText, add, change_keep, change_text
from extract.store.rejects import close_rejects, duplicate_of_entry
from extract.store.staging import StagedInput, StagedRecord
from extract.store.tables import RejectStatus, State, forgotten, ledger, rejects
from extract.store.types import now
from extract.store.writer import Writer

MEND_CLASH = 'Give each its own id, or set on_duplicate = "last" under [source].'
_COMPARED = (ledger.c.record_id, ledger.c.text_hash, ledger.c.keep, ledger.c.row_hash)


class Sync:
    def __init__(self, writer: Writer, staged_input: StagedInput) -> None:
        self._writer = writer
        self._store = store = writer.store
        self._staged_input = staged_input
        self._has_forgotten = store.count(forgotten) > 0
        last = store.db.execute(sa.select(sa.func.max(ledger.c.seq)).where(store.ours(ledger))).scalar()
        self._next_seq = (last or 0) + 1
        self._known = sa.select(*_COMPARED).where(store.ours(ledger), ledger.c.record_id.in_(sa.bindparam("ids")))

    def run(self, check_stop: Callable[[], None]) -> int:
        """Returns how many of the staged ids are in the ledger: all but the forgotten."""
        synced = 0
        for page in self._staged_input.pages():
            check_stop()
            remembered = self._without_forgotten(page)
            self._sync(remembered)
            synced += len(remembered)
        self._reject_retried_clashes()
        return synced

    def _reject_retried_clashes(self) -> None:
        """Release 1.0 let a reviewer's `retry` make such a record pending."""
        store = self._store
        if not store.count(rejects, rejects.c.reason == Reason.DUPLICATE_ID):
            return
        retried = (ledger.c.state == State.PENDING, sa.exists().where(duplicate_of_entry(store)))
        for entries in entry_pages(store, *retried):
            rejected = Rejected(Reason.DUPLICATE_ID, [Problem(f"This id has several different texts. {MEND_CLASH}")])
            self._writer.write([Outcome(job, rejected) for job in jobs_of(store, entries)])

    def _without_forgotten(self, page: list[StagedRecord]) -> list[StagedRecord]:
        if not self._has_forgotten:
            return page
        gone = forgotten_among(self._store, (each.id for each in page))
        return [each for each in page if each.id not in gone]

    def _sync(self, page: list[StagedRecord]) -> None:
        known = {row[0]: row for row in self._store.db.execute(self._known, {"ids": [each.id for each in page]}).all()}
        new, changed, rekept = [], [], []
        for each in page:
            if (entry := known.get(each.id)) is None:
                new.append(each)
                continue
            if entry[1] != each.text_hash:
                changed.append(each)
            if entry[2] != each.keep:
                rekept.append(each)
        if new or changed or rekept:
            with self._store.db.transaction():
                self._add(new)
                self._change_text(changed, known)
                self._change_keep(rekept)
                self._reject_clashes([each.id for each in new + changed])

    def _with_text(self, staged: StagedRecord) -> NewText:
        return NewText(staged.id, self._staged_input.text(staged.id), staged.text_hash)

    def _add(self, new: list[StagedRecord]) -> None:
        add(self._store, [(self._with_text(each), each.keep) for each in new], self._next_seq)
        self._next_seq += len(new)

    def _change_text(self, changed: list[StagedRecord], known: dict[str, Any]) -> None:
        if not changed:
            return
        as_their_rows = {each.id for each in changed if known[each.id].row_hash == each.text_hash}
        change_text(self._store, list(map(self._with_text, changed)), as_their_rows)
        ids = [each.id for each in changed]
        close_rejects(self._store, ids, RejectStatus.SUPERSEDED)
        self._writer.results.mark_stale(self._writer.fingerprint, ids)

    def _change_keep(self, rekept: list[StagedRecord]) -> None:
        change_keep(self._store, {each.id: each.keep for each in rekept})
        bookkeeping = {"_run_id": self._writer.run_id, "_updated_at": now()}
        self._writer.results.update_kept({each.id: json.loads(each.keep) for each in rekept}, bookkeeping)

    def _reject_clashes(self, ids: list[str]) -> None:
        clashes = self._staged_input.clashes(ids)
        entries = [
            entry for entry in entries_by_id(self._store, list(clashes)).values() if entry.state == State.PENDING
        ]
        outcomes = []
        for job in jobs_of(self._store, entries) if entries else ():
            problem = Problem(
                f"This id has {len(clashes[job.id])} different texts ({', '.join(clashes[job.id][:5])}). {MEND_CLASH}"
            )
            outcomes.append(Outcome(job, Rejected(Reason.DUPLICATE_ID, [problem])))
        if outcomes:
            self._writer.write(outcomes)
