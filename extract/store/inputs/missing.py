"""The records that have left the source: finding them, marking or deleting their rows, and taking them back."""

import logging
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from extract.errors import RunStopped, StopReason
from extract.schema.validation import Schema
from extract.store.db import chunks, inputs, ledger, missing, now
from extract.store.inputs.staging import StagedInput
from extract.store.rows import Writer, row_ids_of
from extract.store.schemas import Failures, rebuild_rows
from extract.text import counted, printable
from extract.wording import flag

log = logging.getLogger("extract")

_IS_ITS_INPUT = (missing.c.table_name == inputs.c.table_name) & (missing.c.record_id == inputs.c.record_id)
IS_MISSING = sa.exists().where(_IS_ITS_INPUT)


class Vanished(NamedTuple):
    """The records that tonight's source lacks, and that were not missing before."""

    records: int
    # How many records there were to lose.
    out_of: int
    example: str

    @property
    def are_too_many(self) -> bool:
        return 2 * self.records > self.out_of


class MissingRecords:
    """Carries out `on_missing`. Make it before the sync, and use it afterwards.

    Each chunk commits alone, and a later run goes on from there.
    """

    def __init__(self, writer: Writer, schema: Schema, check_stop: Callable[[], None], *, is_own_source: bool) -> None:
        self._writer, self._schema, self._check_stop = writer, schema, check_stop
        self._store = store = writer.store
        self._deletes = store.on_missing == "delete"
        self._restored = Failures()
        # The ids whose rows the database would not delete, each with the cause.
        self._refused: list[tuple[str, str]] = []
        compared_to = store.noted("compared_to")
        # A frame that shares the table has no `on_missing`, and must not end the pipeline's comparison.
        if is_own_source and (not compared_to) != (store.on_missing == "keep"):
            compared_to = self._note_as_compared()
        self._compared_to: int = compared_to or 0
        self._suspects: Collection[str] | None = None

    @property
    def have_no_bearing(self) -> bool:
        return self._store.on_missing == "keep" and not self._store.count(missing)

    def take_back(self, staged: StagedInput) -> None:
        """Make the missing records that are in tonight's input records like any other again."""
        returned = 0
        for ids in self._pages():
            returned += len(back := staged.among(ids))
            self._change(back, is_deleted=None)
        if returned:
            log.info("%s came back to the source.", counted(returned, "missing record"))

    def follow_the_setting(self, staged: StagedInput) -> None:
        """Treat the records that are still missing as `on_missing` now says, in case it has changed."""
        keeps = self._store.on_missing == "keep"
        for ids in self._pages(sa.true() if keeps else missing.c.is_deleted != self._deletes):
            change = partial(self._change, is_deleted=None if keeps else self._deletes)
            if gone := _not_in(staged, ids):
                self._write_unless_refused(gone, change)

    def find(self, staged: StagedInput, in_ledger: int, suspects: Collection[str] | None) -> Vanished:
        """Count the records that have left tonight. Call it before `take_back`.

        `in_ledger` of the source's ids are in the ledger. Only `suspects` can have left, unless that is None.
        """
        store, self._suspects = self._store, suspects
        still_missing = sum(len(_not_in(staged, ids)) for ids in self._pages())
        if store.on_missing == "keep" or store.count(inputs) - still_missing == in_ledger:
            return Vanished(0, 0, "")
        records, newer, firsts = 0, 0, []
        for seqs in self._vanished(staged):
            records += len(seqs)
            newer += sum(seq > self._compared_to for seq in seqs.values())
            firsts.append(min((seq, id) for id, seq in seqs.items()))
        # Records that are new or back since the last comparison do not count, or they could outweigh any loss.
        was_compared = inputs.c.seq <= self._compared_to
        had_left = store.count(missing, sa.exists().where(_IS_ITS_INPUT, was_compared))
        return Vanished(records, store.count(inputs, was_compared) - had_left + newer, min(firsts)[1] if firsts else "")

    def too_many(self, vanished: Vanished) -> RunStopped:
        done = "deleted" if self._deletes else "marked"
        return RunStopped(
            StopReason.MISSING,
            f"The source no longer has {vanished.records:,} of {counted(vanished.out_of, 'record')}, such as "
            f"{printable(vanished.example)}. That is over half, so none was {done}.\n"
            "Check that the source is complete and that its ids have not changed. "
            "If they really are gone, run again with --allow-missing.",
        )

    def remove(self, staged: StagedInput, vanished: Vanished) -> RunStopped | None:
        """Mark or delete the rows. Return how the run has to end if the database refuses, as for a foreign key."""
        for page in self._vanished(staged) if vanished.records else ():
            self._write_unless_refused(list(page), self._add)
        self._note_as_compared()
        return self._refusal()

    def follow_their_records(self) -> RunStopped | None:
        """Have a kind's documents be missing just as their records are. Return what `remove` does."""
        store, theirs = self._store, missing.alias()
        if not (store.count(missing) or store.root.count(missing)):
            return None
        its_record = store.root.ours(theirs), theirs.c.record_id == inputs.c.cut_from
        wanted = sa.select(theirs.c.is_deleted).where(*its_record).scalar_subquery()
        noted = sa.select(missing.c.is_deleted).where(_IS_ITS_INPUT).scalar_subquery()
        query = sa.select(inputs.c.record_id, wanted, noted).where(store.ours(inputs), wanted.is_distinct_from(noted))
        for id, is_deleted, before in store.db.execute(query).all():
            self._check_stop()
            self._deletes = bool(is_deleted)
            change = self._add if before is None else partial(self._change, is_deleted=is_deleted)
            self._write_unless_refused([id], change)
        return self._refusal()

    def _refusal(self) -> RunStopped | None:
        if not self._refused:
            return None
        id, cause = self._refused[0]
        return RunStopped(
            StopReason.MISSING,
            f"The database would not delete the rows of {counted(len(self._refused), 'record')} that left the source. "
            f"The first is {printable(id)}: {cause}.\n"
            'Delete what refers to those rows, or set on_missing = "mark".',
        )

    def _write_unless_refused(self, ids: list[str], write: Callable[[list[str]], None]) -> None:
        db = self._store.db
        with db.dialect.enforcing_foreign_keys(db.connection):
            self._refused += db.write_unless_refused(ids, write)

    def _add(self, ids: list[str]) -> None:
        shared = {"table_name": self._store.table, "since": now(), "is_deleted": self._deletes}
        self._store.db.execute(missing.insert(), [{**shared, "record_id": id} for id in ids])
        self._show(ids)

    def _show(self, ids: list[str]) -> None:
        for page in chunks(row_ids_of(self._store, ids)):
            self._writer.show_as_missing(page)

    def report(self) -> RunStopped | None:
        """Return how the run has to end, if a deleted row could not be made again."""
        if not self._restored.failed:
            return None
        return RunStopped(
            StopReason.REBUILD_REJECTS,
            f"In bringing back deleted rows, {self._restored} could not be stored and became rejects. "
            f"The first is {self._restored.example.rstrip('.')}.\n"
            "Mend the cause and review them, or pay to have them redone, "
            f"with `{flag('--retry-rejected', with_command=True)}`.",
        )

    def _change(self, ids: list[str], *, is_deleted: bool | None) -> None:
        """Make missing records' rows deleted or marked, or with None, no longer missing."""
        if not ids:
            return
        store, writer = self._store, self._writer
        theirs = (store.ours(missing), missing.c.record_id.in_(ids))
        change = missing.delete() if is_deleted is None else missing.update().values(is_deleted=is_deleted)
        with store.db.transaction():
            deleted = store.db.execute(sa.select(missing.c.record_id).where(*theirs, missing.c.is_deleted))
            without_rows = deleted.scalars().all()
            store.db.execute(change.where(*theirs))
            if without_rows:
                chosen = ledger.c.record_id.in_(without_rows)
                rebuild_rows(writer, self._schema, self._restored, chosen, had_rows=False)
            for page in chunks(row_ids_of(store, without_rows)):
                writer.results.mark_stale(writer.fingerprint, page)
                if writer.evidence:
                    writer.evidence.update(page)
            self._show(ids)

    def _pages(self, *conditions: sa.ColumnElement[bool]) -> Iterator[list[str]]:
        query = sa.select(missing.c.record_id).where(self._store.ours(missing), *conditions)
        for page in self._store.pages(query, missing.c.record_id):
            self._check_stop()
            yield [row[0] for row in page]

    def _vanished(self, staged: StagedInput) -> Iterator[dict[str, int]]:
        """Give the ids that have left tonight, a chunk at a time, each with its `seq`."""
        store = self._store
        query = sa.select(inputs.c.record_id, inputs.c.seq).where(store.ours(inputs), ~IS_MISSING)
        if self._suspects is None:
            pages = store.pages(query, inputs.c.seq)
        else:
            unstaged = filter(None, (_not_in(staged, ids) for ids in chunks(self._suspects)))
            pages = (list(store.db.execute(query.where(inputs.c.record_id.in_(ids)))) for ids in unstaged)
        for page in pages:
            self._check_stop()
            seqs = {row[0]: row[1] for row in page}
            if gone := _not_in(staged, list(seqs)):
                yield {id: seqs[id] for id in gone}

    def _note_as_compared(self) -> int | None:
        store = self._store
        last = store.db.execute(sa.select(sa.func.max(inputs.c.seq)).where(store.ours(inputs))).scalar() or 0
        compared_to = None if store.on_missing == "keep" else last
        store.note(compared_to=compared_to)
        return compared_to


def _not_in(staged: StagedInput, ids: list[str]) -> list[str]:
    present = set(staged.among(ids))
    return [id for id in ids if id not in present]
