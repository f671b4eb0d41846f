"""The queue of a pipeline with `many`, in which lists and items are both due, and records are what is counted."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from extract.items.goals import ItemFill, ItemList, ListFill, OneItem
from extract.items.places import places_of
from extract.records import LIST, Place, Reason, Row
from extract.store.db import (
    IS_AN_ITEM,
    RejectStatus,
    State,
    TaskState,
    chunks,
    count_of,
    is_stale,
    ledger,
    rejects,
    tasks,
)
from extract.store.rows import entries_where, pages_of_a_record, rows_in
from extract.store.tasks import OpenTasks, has_task, was_given_up
from extract.store.work import Fill, Queue, RecordCounts, changed_by_a_fill, due_for_a_fill
from extract.tasks import Goal, Job, Outcome
from extract.text import parse_json

# Any entry of the same record.
_OTHER = ledger.alias("other")
_IS_A_ROW = (_OTHER.c.state == State.ACCEPTED) & (_OTHER.c.item != LIST)
# Fewer of a record's items than this share are filled one by one, which sends less than its whole text would.
_SHARE_WORTH_THE_TEXT = 0.1


class ItemQueue(Queue):
    """An item is asked for through its record's list, unless it is named, or is a reject or a retry of its own."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # A record's items come together, and their places change only when its list is settled.
        self._places_in = lru_cache(maxsize=2)(self._load_places)

    def chosen(self) -> sa.ColumnElement[bool]:
        ids = self.selection.ids
        return ledger.c.row_id.in_(ids) | ledger.c.record_id.in_(ids) if ids else sa.true()

    def wanted_again(self) -> sa.ColumnElement[bool]:
        entry, selection = ledger.c, self.selection
        by_itself = ~IS_AN_ITEM | (entry.state == State.REJECTED) | entry.row_id.in_(selection.ids)
        is_an_untouched_list = (entry.item == LIST) & entry.run_id.is_distinct_from(self.run_id)
        wanted: list[sa.ColumnElement[bool]] = [super().wanted_again() & by_itself]
        if selection.refresh:
            wanted.append(is_an_untouched_list & self._has_rows_to_refresh())
        if selection.fill:
            wanted.append(is_an_untouched_list & self._has_rows_to_fill())
        if selection.fill or self.collects:
            wanted.append(has_task(TaskState.LISTED))
        return sa.or_(*wanted)

    def _has_rows_to_refresh(self) -> sa.ColumnElement[bool]:
        """Return the condition that a list has stale rows, and that asking for it again could change that."""
        fingerprint = self.versions.brief.fingerprint
        # Its rows stay stale if it has failed under today's fingerprint, and a person has let that stand.
        has_failed = sa.exists().where(
            self.store.ours(rejects),
            rejects.c.row_id == ledger.c.row_id,
            rejects.c.text_hash == ledger.c.text_hash,
            rejects.c.fingerprint == fingerprint,
            rejects.c.status.in_((RejectStatus.ACCEPTED, RejectStatus.DISMISSED)),
            rejects.c.reason != Reason.REQUESTED,
        )
        has_stale_rows = self._record_has(_IS_A_ROW, _OTHER.c.fingerprint != fingerprint)
        return (ledger.c.state == State.ACCEPTED) & has_stale_rows & ~has_failed.correlate(ledger)

    def _has_rows_to_fill(self) -> sa.ColumnElement[bool]:
        has_failed = sa.exists().where(
            self.store.ours(tasks),
            tasks.c.row_id == _OTHER.c.row_id,
            tasks.c.fingerprint == self.versions.brief.fingerprint,
            tasks.c.state == TaskState.GIVEN_UP,
        )
        is_worth_it = sa.true() if self.selection.insists else ~has_failed.correlate(_OTHER)
        would_change = _OTHER.c.fingerprint.in_(changed_by_a_fill(self.versions))
        return (ledger.c.state != State.DISMISSED) & self._record_has(_IS_A_ROW, would_change, is_worth_it)

    def _record_has(self, *conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
        its_entries = self.store.ours(_OTHER), _OTHER.c.record_id == ledger.c.record_id
        return sa.exists().where(*its_entries, *conditions).correlate(ledger)

    def to_take(self, entries: list[Any]) -> list[Any]:
        """Leave out the items whose list is to be answered first. They follow from that answer."""
        records = {entry.record_id for entry in entries if entry.item != LIST}
        lists = sa.select(ledger.c.record_id).where(self.store.ours(ledger), ledger.c.item == LIST, self.waiting)
        first = set(self.store.db.execute(lists.where(ledger.c.record_id.in_(records))).scalars())
        return super().to_take([entry for entry in entries if entry.item == LIST or entry.record_id not in first])

    def released_by(self, settled: Sequence[Outcome]) -> list[Job]:
        """Return the items that a settled list has given values, and the others that had to wait for it."""
        released = []
        for records in chunks(outcome.row.input.id for outcome in settled if outcome.row.item == LIST):
            self._places_in.cache_clear()
            is_next = IS_AN_ITEM & ~self._is_sent & (has_task(TaskState.LISTED) | self._due)
            entries = entries_where(self.store, ledger.c.record_id.in_(records), is_next)
            entries.sort(key=attrgetter("record_id"))
            released += [job for page in chunks(entries) for job in self.jobs(page)]
        return released

    def goal_for(self, entry: Any, row: Row, own: OpenTasks) -> Goal:
        brief = self.versions.brief
        if row.item == LIST:
            is_asked_for = entry.state == State.PENDING or (
                entry.state == State.REJECTED and self.selection.retry_rejected
            )
            is_a_fill = self.is_a_fill(own) and (own.goal == Fill.name or not is_asked_for)
            return self._fill_of_a_list(row) if is_a_fill else ItemList(brief)
        places = self._places_in(row.input.id, row.input.hash)
        place = places.get(row.id) or self._place_by_its_values(entry, row)
        if entry.state == State.ACCEPTED and (self.is_a_fill(own) or (own.listed and not self.selection.refresh)):
            return ItemFill(self.versions, entry, row, place, places.values(), own.listed)
        listed = own.listed if entry.state == State.PENDING else None
        held = parse_json(entry.answer) if entry.answer and not listed else None
        return OneItem(brief, place, places.values(), listed, held)

    def _load_places(self, record_id: str, text_hash: str) -> dict[str, Place]:
        """Return, by row id, the places of the items that a record's text has."""
        query = sa.select(ledger.c.row_id, ledger.c.place).where(
            self.store.ours(ledger), ledger.c.record_id == record_id
        )
        found = self.store.db.execute(query.where(ledger.c.place.is_not(None), ledger.c.state != State.GONE))
        return {id: place for id, stored in found if (place := Place.load(stored)).text_hash == text_hash}

    def _place_by_its_values(self, entry: Any, row: Row) -> Place | None:
        """Place an item that no list of this text has given, such as one that a reviewer added."""
        if not entry.answer:
            return row.place and row.place._replace(span=None, text_hash="")
        (place,) = places_of([parse_json(entry.answer)], self.versions.brief.schema.shape, row.input)
        return place._replace(text_hash="")

    def _fill_of_a_list(self, list_row: Row) -> ListFill:
        store, record_id = self.store, list_row.input.id
        is_due = due_for_a_fill(self.versions, self.run_id, insists=self.selection.insists or self.collects)
        due: list[tuple[Row, ItemFill]] = []
        for page in pages_of_a_record(store, record_id, is_due, ~has_task(TaskState.LISTED)):
            for entry, row in zip(page, rows_in(store, page), strict=True):
                self.refit_corrections(row, entry)
                due.append((row, ItemFill(self.versions, entry, row, None, (), None)))
        # Items that lack other fields than most do, as after a correction, are filled alone.
        subjects = Counter(fill.subject for _, fill in due if fill.takes_a_request).most_common(1)
        together = [(row, fill) for row, fill in due if subjects and fill.subject == subjects[0][0]]
        least = max(2, _SHARE_WORTH_THE_TEXT * len(self._places_in(record_id, list_row.input.hash)))
        return ListFill(self.versions.brief, [row.id for row, _ in due], together if len(together) >= least else [])

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        store, entry, fingerprint = self.store, ledger.c, self.versions.brief.fingerprint
        is_waiting = sa.case((self.waiting, 1), else_=0) == 1
        is_settled = (entry.run_id == self.run_id) & ~is_waiting
        is_a_row = is_settled & IS_AN_ITEM & (entry.state == State.ACCEPTED)
        kinds = (
            is_waiting,
            is_a_row & ~was_given_up(fingerprint),
            is_a_row & was_given_up(fingerprint),
            is_settled & (entry.state == State.REJECTED),
        )
        has_a_reject = self._record_has(_OTHER.c.state == State.REJECTED)
        query = sa.select(entry.record_id, has_a_reject, *map(count_of, kinds)).group_by(entry.record_id)
        records, rows, carried, among = Counter[str](), Counter[str](), 0, self.selection.among
        found = store.db.execute(query.where(store.ours(ledger), (entry.run_id == self.run_id) | self.waiting))
        for page in chunks(found):
            ids = []
            for id, is_rejected, waiting, accepted, unfilled, rejected in page:
                rows.update(accepted=accepted, rejected=rejected, unfilled=unfilled)
                is_unchanged = unfilled and not (waiting or accepted)
                if not (is_unchanged or (waiting and among is not None and id not in among)):
                    records["pending" if waiting else "rejected" if is_rejected else "accepted"] += 1
                    ids.append(id)
            carried += len(ids) - in_source(ids) if in_source and ids else 0
        in_rows = {store.table: {"accepted": rows["accepted"], "rejected": rows["rejected"]}}
        stale = store.count(ledger, is_stale(fingerprint))
        return RecordCounts(
            records["accepted"], records["rejected"], records["pending"], carried, rows["unfilled"], stale, in_rows
        )
