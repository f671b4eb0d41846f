"""One kind's store, as documents enter it, change and leave it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from extract.planning.dividing import Cut
from extract.records import Problem, Reason, Rejected, Settlement
from extract.store.db import (
    IS_AN_ITEM,
    ITS_INPUT,
    OUTDATED,
    RejectStatus,
    State,
    chunks,
    corrections,
    documents,
    dump_problems,
    inputs,
    ledger,
    now,
    rejects,
)
from extract.store.rows import (
    Filed,
    NewText,
    StoredCut,
    Writer,
    add,
    change_notes,
    change_text,
    close_rejects,
    entries_where,
    mark_dismissed,
    own_id,
    row_ids_of,
    rows_in,
    texts_of,
    update_entries,
    with_dismissed_rows,
)
from extract.store.tasks import cancel_tasks
from extract.text import dump_json, parse_json

_LOST = Problem(
    "A person corrected this document, and its record no longer has it. Accept it to keep its row, or dismiss it."
)
# A dismissed item stays so when its document leaves.
_IS_THERE = (ledger.c.state != State.GONE) & ~(IS_AN_ITEM & (ledger.c.state == State.DISMISSED))
_DOCUMENT_ID = documents.c.record_id + "#" + sa.cast(documents.c.number, sa.String)


class Shelf:
    """Writes the documents of one kind, or those of none. Each method runs in its caller's transaction."""

    def __init__(self, kind: str, writer: Writer) -> None:
        self._kind, self._writer, self.store = kind, writer, writer.store

    def put(self, cuts: Mapping[Filed, Cut]) -> None:
        """Make these documents of one record inputs here. One whose text is unchanged keeps its state."""
        store, writer = self.store, self._writer
        new = {filed.id: as_stored(filed, cut) for filed, cut in cuts.items()}
        columns = (
            inputs.c.record_id,
            inputs.c.text_hash,
            inputs.c.keep,
            inputs.c.page_range,
            inputs.c.cut,
            inputs.c.page_bounds,
        )
        query = sa.select(*columns, ledger.c.row_hash).where(store.ours(inputs), ITS_INPUT, ~IS_AN_ITEM)
        known = {line.record_id: line for line in store.db.execute(query.where(inputs.c.record_id.in_(new)))}
        add(store, [stored for id, stored in new.items() if id not in known])
        is_back = ledger.c.record_id.in_(new), ~IS_AN_ITEM, (ledger.c.state == State.GONE) | self._waits_as_lost()
        changed = [id for id, line in known.items() if line.text_hash != new[id][0].text_hash]
        changed = sorted({*changed, *store.values(ledger.c.record_id, *is_back)})
        close_rejects(store, row_ids_of(store, changed), RejectStatus.SUPERSEDED)
        as_their_rows = [id for id in changed if known[id].row_hash == new[id][0].text_hash]
        change_text(store, [new[id][0] for id in changed], as_their_rows)
        change_notes(store, {id: {**new[id][1], "text": "", "page_bounds": new[id][0].page_bounds} for id in known})
        # The others are just as they were, and `export --since` need not give their rows again.
        cut_anew = {
            id
            for id, line in known.items()
            if (line.cut, line.page_bounds) != (new[id][1]["cut"], new[id][0].page_bounds)
        }
        for id in cut_anew.difference(changed):
            store.update(ledger, ledger.c.record_id == id, text_hash=new[id][0].text_hash)
        if dismissed := with_dismissed_rows(store, {own_id(store, id): new[id][0].text_hash for id in changed}):
            mark_dismissed(store, dismissed)
            writer.delete_rows(dismissed)
        if not store.has_a_table:
            update_entries(store, {id: {"state": State.ACCEPTED.value, "run_id": writer.run_id} for id in new})
        bookkeeping = {"_run_id": writer.run_id, "_updated_at": now()}
        for id, line in known.items():
            if (line.keep, line.page_range) != ((notes := new[id][1])["keep"], notes["page_range"]):
                writer.results.update_kept({id: json.loads(notes["keep"])}, bookkeeping)
                writer.results.set_pages(id, notes["page_range"], bookkeeping)
        self._show_changes(sorted(cut_anew.union(changed)))

    def set_aside(self, record_ids: Sequence[str]) -> None:
        """Give the documents of records whose texts are about to change a copy of their own, and have them wait."""
        store = self.store
        for ids in chunks(
            store.values(inputs.c.record_id, inputs.c.cut_from.in_(record_ids), inputs.c.cut.is_not(None))
        ):
            change_notes(store, {id: {"text": text, "cut": None} for id, text in texts_of(store, ids).items()})
            store.update(ledger, ledger.c.record_id.in_(ids), text_hash=OUTDATED)
            self._show_changes(ids)

    def take_out(self, ids: Sequence[str], *only_if: sa.ColumnElement[bool]) -> None:
        """Delete these documents' rows. Their entries and corrections stay, for when they come back."""
        store = self.store
        for rows in chunks(store.values(ledger.c.row_id, ledger.c.record_id.in_(ids), _IS_THERE, *only_if)):
            close_rejects(store, rows, RejectStatus.SUPERSEDED)
            cancel_tasks(store, rows)
            if store.has_a_table:
                self._writer.remove_rows(rows)
            store.update(ledger, ledger.c.row_id.in_(rows), state=State.GONE.value)

    def lose(self, ids: Sequence[str]) -> None:
        """Take out documents that their record no longer has. A row that a person has corrected goes to a reviewer."""
        store = self.store
        self.take_out(ids, ~self._is_corrected())
        entries = entries_where(store, ledger.c.record_id.in_(ids), self._is_corrected())
        lost = []
        for entry, row in zip(entries, rows_in(store, entries), strict=True):
            reject = Rejected(Reason.TEXT_CHANGED, [_LOST], parse_json(entry.answer or "{}"))
            lost.append(Settlement(row, reject, entry.model, entry.fingerprint))
        update_entries(store, {one.row.id: {"text_hash": one.row.input.hash} for one in lost})
        self._writer.put(lost)

    def take_out_strays(self) -> None:
        """Take out what has left while this kind was not in the pipeline, and lost rows whose corrections are over."""
        store, root = self.store, self.store.root
        its_line = root.ours(documents), documents.c.record_id == inputs.c.cut_from, inputs.c.record_id == _DOCUMENT_ID
        kind = sa.select(documents.c.kind).where(*its_line).scalar_subquery()
        is_left_to_a_person = kind.is_(None) & self._is_corrected() & (ledger.c.text_hash != OUTDATED)
        query = sa.select(inputs.c.record_id, kind).where(store.ours(inputs), ITS_INPUT, _IS_THERE).distinct()
        for id_, now_of in store.db.execute(query.where(kind.is_distinct_from(self._kind), ~is_left_to_a_person)).all():
            (self.take_out if now_of else self.lose)([id_])

    def records_to_catch_up_on(self) -> list[str]:
        """Return the records with a document that a person gave this kind, and that is not here as it is today.

        Such a document keeps its kind when its record changes, also while the kind is not in the pipeline.
        """
        store = self.store
        is_as_today = ledger.c.record_id == _DOCUMENT_ID, ledger.c.state != State.GONE, ledger.c.text_hash != OUTDATED
        is_here = sa.exists().where(store.ours(ledger), ~IS_AN_ITEM, *is_as_today).correlate(documents)
        is_a_persons = documents.c.kind == self._kind, documents.c.choices.is_(None)
        return sorted(set(store.root.values(documents.c.record_id, *is_a_persons, ~is_here)))

    def corrected_among(self, ids: Sequence[str]) -> list[str]:
        """Return those of these documents that a person has corrected as this kind, also if they have left it."""
        store = self.store
        its_own = store.ours(corrections), corrections.c.row_id == ledger.c.row_id, corrections.c.current
        is_corrected = sa.exists().where(*its_own).correlate(ledger)
        return [
            id
            for some in chunks(ids)
            for id in store.values(ledger.c.record_id, ledger.c.record_id.in_(some), is_corrected)
        ]

    def reject_the_unreadable(self) -> None:
        """Reject the pending documents of records that have no text. A person has given those their kind."""
        store, record = self.store, inputs.alias()
        its_record = store.root.ours(record), record.c.record_id == inputs.c.cut_from
        has_no_text = sa.exists().where(*its_record, record.c.unreadable.is_not(None))
        entries = entries_where(store, ledger.c.state == State.PENDING, inputs.c.cut.is_not(None), has_no_text)
        for row in rows_in(store, entries):
            (cause,) = store.root.values(inputs.c.unreadable, inputs.c.record_id == row.input.cut_from)
            change_notes(store, {row.input.id: {"unreadable": cause}})
            self._writer.put([Settlement(row, Rejected(Reason.UNREADABLE, [Problem(cause)]))])

    def _waits_as_lost(self) -> sa.ColumnElement[bool]:
        its_own = self.store.ours(rejects), rejects.c.row_id == ledger.c.row_id, rejects.c.status == RejectStatus.OPEN
        return sa.exists().where(*its_own, rejects.c.problems == dump_problems([_LOST])).correlate(ledger)

    def _is_corrected(self) -> sa.ColumnElement[bool]:
        its_own = self.store.ours(corrections), corrections.c.row_id == ledger.c.row_id
        is_in_play = ledger.c.state.not_in((State.GONE, State.DISMISSED))
        return is_in_play & sa.exists().where(*its_own, corrections.c.current).correlate(ledger)

    def _show_changes(self, ids: Sequence[str]) -> None:
        writer = self._writer
        for rows in chunks(row_ids_of(self.store, ids)):
            writer.results.mark_stale(writer.fingerprint, rows)
            if writer.evidence:
                writer.evidence.update(rows)


def as_stored(filed: Filed, cut: Cut) -> tuple[NewText, dict[str, Any]]:
    """Return a document's input, in the form that `ledger.add` takes."""
    input = cut.input
    notes = {
        "keep": dump_json(input.keep),
        "unread": dump_json(input.unread) if input.unread else None,
        "cut_from": filed.record_id,
        "page_range": filed.pages,
        "cut": StoredCut(cut.pieces, cut.positions, cut.attachments_before).dump(),
    }
    return NewText(filed.id, "", input.hash, None, input.page_bounds), notes
