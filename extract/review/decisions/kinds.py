"""Decisions about a document's kind, and about what has no values: a whole record, or a document of `other`."""

from collections import defaultdict
from collections.abc import Sequence

from extract.config.pipeline import OTHER
from extract.kinds import Filing
from extract.planning.dividing import Division, page_count, unread_of_the_record
from extract.records import Problem, Reason, Rejected, Settlement
from extract.review.decisions.plain import Action, Decision, Result, Status
from extract.review.decisions.rows import Judge
from extract.review.tables import Table, Tables, Writers
from extract.store.db import RejectStatus, now
from extract.store.review import ReviewItem, documents, samples
from extract.store.review import items as review_items
from extract.store.rows import Filed, Writer, ledger, note_edit, row_ids_of

_Page = Sequence[tuple[Decision, ReviewItem]]


def judged(tables: Tables, table: Table, page: _Page, judge: Judge) -> dict[int, Result]:
    """Return the results of a page's decisions by position, apart from those that are only about a row's values."""
    kinds = _KindJudge(tables, table, page)
    results = {}
    for at, (decision, item) in enumerate(page):
        if status := kinds.status(decision, item):
            results[at] = result = Result(decision, item, status)
            if status is Status.TAKEN:
                result.moved_to = next(iter(kinds.given_to(item)), None)
                result.unseen = judge.unseen(decision, item)
    return results


class _KindJudge:
    def __init__(self, tables: Tables, table: Table, page: _Page) -> None:
        self._kinds, self._table = tables.kinds, table
        self._filed = documents.present_in(tables.store, [item.row.input for _, item in page])
        # A document's items have a line each, and what is decided on those goes together.
        self._together = defaultdict[str, list[Decision]](list)
        for decision, item in page:
            if item.is_live and not self._fault_in(decision):
                self._together[item.row.input.id].append(decision)

    def given_to(self, item: ReviewItem) -> set[str]:
        """Return the new kinds that the page's decisions give to an item's document."""
        return {kind for decision in self._together[item.row.input.id] if (kind := self._new_kind(decision))}

    def status(self, decision: Decision, item: ReviewItem) -> Status | None:
        """Return a decision's status, or None if it is about a row's values alone."""
        if fault := self._fault_in(decision):
            return fault
        if not item.is_live:
            return self._of_a_closed_one(decision, item)
        together, kinds = self._together[item.row.input.id], self.given_to(item)
        if len(kinds) > 1:
            return Status.SEVERAL_KINDS
        if kinds:
            return Status.EDITED_MOVE if any(map(_has_values, together)) else self._of_a_move(item)
        if self._table.store.has_a_table:
            return None
        if decision is not together[0]:
            return Status.TAKEN_BEFORE if decision == together[0] else Status.DECIDED_OTHERWISE
        return self._of_one_with_no_values(decision.action, item)

    def _new_kind(self, decision: Decision) -> str | None:
        return None if decision.kind == self._table.kind else decision.kind

    def _fault_in(self, decision: Decision) -> Status | None:
        if (kind := self._new_kind(decision)) is None:
            return None
        if kind not in self._kinds:
            return Status.UNKNOWN_KIND
        return Status.DISMISSED_MOVE if decision.action is Action.DISMISS and kind != OTHER else None

    def _documents(self, item: ReviewItem) -> Sequence[Filed]:
        """Return a record's documents, or the one that an item is from, if its record has that today."""
        return self._filed[item.row.input.id]

    def _of_a_move(self, item: ReviewItem) -> Status:
        if not self._table.is_an_inbox:
            return Status.TAKEN if self._documents(item) else Status.NOT_IN_ITS_RECORD
        if item.reason is Reason.DUPLICATE_ID:
            return Status.SEVERAL_TEXTS
        return Status.HAS_DOCUMENTS if any(one.kind != OTHER for one in self._documents(item)) else Status.TAKEN

    def _of_one_with_no_values(self, action: Action, item: ReviewItem) -> Status:
        if not self._table.is_an_inbox:
            return Status.NO_KIND if action is Action.RETRY else Status.TAKEN
        if action is not Action.DISMISS and item.reason is Reason.DUPLICATE_ID:
            return Status.SEVERAL_TEXTS
        return Status.NO_KIND if action is Action.ACCEPT and not self._documents(item) else Status.TAKEN

    def _of_a_closed_one(self, decision: Decision, item: ReviewItem) -> Status | None:
        if kind := self._new_kind(decision):
            is_done = [(one.kind, one.is_a_persons) for one in self._documents(item)] == [(kind, True)]
        elif item.status is RejectStatus.MOVED:
            # An item has left with its document, by a decision about another of them.
            is_done = item.row.item is not None
        elif self._table.store.has_a_table:
            return None
        else:
            is_done = item.action_taken == decision.action
        if is_done and not _has_values(decision):
            return Status.TAKEN_BEFORE
        return Status.SUPERSEDED if item.status is RejectStatus.SUPERSEDED else Status.DECIDED_OTHERWISE


def _has_values(decision: Decision) -> bool:
    """Return whether a move would drop something that was typed. A person may well empty the old kind's fields."""
    typed = (*decision.corrections.values(), *decision.matches.values())
    return bool(decision.unreadable) or any(value not in (None, "", [], {}) for value in typed)


def store(tables: Tables, table: Table, results: Sequence[Result], writers: Writers) -> None:
    """Store a page of results in one transaction. Those that the database refuses get that as their status."""
    by_input = defaultdict[str, list[tuple[Result, ReviewItem]]](list)
    for result in results:
        if result.item and result.status is Status.TAKEN:
            by_input[result.item.row.input.id].append((result, result.item))
    if not by_input:
        return
    db, filing = tables.store.db, Filing(writers[tables.root], {own.kind: writers[own] for own in tables if own.kind})

    def write(ids: Sequence[str]) -> None:
        note_edit(table.store)
        for id in ids:
            _write(writers[table], filing, by_input[id])

    with db.dialect.enforcing_foreign_keys(db.connection):
        refused = db.write_unless_refused(list(by_input), write)
    for id, cause in refused:
        for result, _ in by_input[id]:
            result.status = Status.DATABASE_REFUSED
            result.problems = [Problem(f"The database would not delete the row: {cause}. Delete what refers to it.")]


def _write(writer: Writer, filing: Filing, taken: Sequence[tuple[Result, ReviewItem]]) -> None:
    """Store what was decided of one document or record."""
    (result, item), store = taken[0], writer.store
    id, kind, action = item.row.input.id, result.moved_to, result.decision.action
    if not result.unseen:
        samples.record_verdicts(store, dict.fromkeys(row_ids_of(store, [id]), not kind))
    shown = [(item, item.answer or {}, ()) for _, item in taken]
    review_items.keep_matches(store, [(item, {}) for _, item in taken])
    review_items.close_items(store, shown, review_items.MOVE if kind else action, now())
    if store.is_a_kind:
        if kind:
            filing.change_kind(id, kind)
    elif kind:
        _make_one_document(writer, filing, item, kind)
    elif action is Action.ACCEPT:
        writer.put_list(item.row, ())
    else:
        (ledger.mark_pending if action is Action.RETRY else ledger.mark_dismissed)(store, [id])


def _make_one_document(writer: Writer, filing: Filing, item: ReviewItem, kind: str) -> None:
    input = item.row.input
    whole = [Division(kind, 1, page_count(input))]
    filing.take_division(input.id, whole)
    # Unless that is why it is a reject, nobody has told the person that a part of it was not read.
    if item.reason is not Reason.INCOMPLETE and (problems := unread_of_the_record(input, whole, ())):
        writer.put([Settlement(item.row, Rejected(Reason.INCOMPLETE, problems))])
