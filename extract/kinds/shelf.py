"""One kind's store, as documents enter it, change and leave it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from extract.planning.dividing import Cut
from extract.records import LIST, Problem, Reason, Rejected, Settlement
from extract.store.db import (
    IS_AN_ITEM,
    ITS_INPUT,
    OUTDATED,
    RejectStatus,
    State,
    chunks,
    corrections,
    documents,
    inputs,
    ledger,
    now,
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
    row_ids_of,
    rows_in,
    texts_of,
    update_entries,
)
from extract.store.tasks import cancel_tasks
from extract.text import dump_json, parse_json

_LOST = "A person corrected this document, and its record no longer has it. Accept it to keep its row, or dismiss it."
_IS_THERE = ledger.c.state != State.GONE


class Shelf:
    """Writes the documents of one kind, or those of none. Each method runs in its caller's transaction."""

    def __init__(self, kind: str, writer: Writer) -> None:
        self._kind, self._writer, self.store = kind, writer, writer.store

    def put(self, cuts: Mapping[Filed, Cut]) -> None:
        """Make these documents of one record inputs here. One whose text is unchanged keeps its state."""
        store, writer = self.store, self._writer
        new = {filed.id: as_stored(filed, cut) for filed, cut in cuts.items()}
        columns = inputs.c.record_id, inputs.c.text_hash, inputs.c.keep, inputs.c.page_range
        query = sa.select(*columns, ledger.c.state, ledger.c.row_hash).where(store.ours(inputs), ITS_INPUT, ~IS_AN_ITEM)
        known = {line.record_id: line for line in store.db.execute(query.where(inputs.c.record_id.in_(new)))}
        add(store, [stored for id, stored in new.items() if id not in known])
        changed = [
            id for id, line in known.items() if line.text_hash != new[id][0].text_hash or line.state == State.GONE
        ]
        close_rejects(store, row_ids_of(store, changed), RejectStatus.SUPERSEDED)
        as_their_rows = [id for id in changed if known[id].row_hash == new[id][0].text_hash]
        change_text(store, [new[id][0] for id in changed], as_their_rows)
        change_notes(store, {id: {**new[id][1], "text": "", "page_bounds": new[id][0].page_bounds} for id in known})
        for id in known.keys() - set(changed):
            store.update(ledger, ledger.c.record_id == id, text_hash=new[id][0].text_hash)
        if not store.has_a_table:
            update_entries(store, {id: {"state": State.ACCEPTED.value, "run_id": writer.run_id} for id in new})
        bookkeeping = {"_run_id": writer.run_id, "_updated_at": now()}
        for id, line in known.items():
            if (line.keep, line.page_range) != ((notes := new[id][1])["keep"], notes["page_range"]):
                writer.results.update_kept({id: json.loads(notes["keep"])}, bookkeeping)
                writer.results.set_pages(id, notes["page_range"], bookkeeping)
        self._show_changes(list(known))

    def set_aside(self, record_ids: Sequence[str]) -> None:
        """Give the documents of records whose texts are about to change a copy of their own, and have them wait."""
        store = self.store
        for ids in chunks(
            store.values(inputs.c.record_id, inputs.c.cut_from.in_(record_ids), inputs.c.cut.is_not(None))
        ):
            change_notes(store, {id: {"text": text, "cut": None} for id, text in texts_of(store, ids).items()})
            store.update(ledger, ledger.c.record_id.in_(ids), text_hash=OUTDATED)
            self._show_changes(ids)

    def take_out(self, ids: Sequence[str]) -> None:
        """Delete these documents' rows. Their entries and corrections stay, for when they come back."""
        store = self.store
        for rows in chunks(row_ids_of(store, ids)):
            close_rejects(store, rows, RejectStatus.SUPERSEDED)
            cancel_tasks(store, rows)
            if store.has_a_table:
                self._writer.remove_rows(rows)
            store.update(ledger, ledger.c.row_id.in_(rows), state=State.GONE.value)

    def lose(self, ids: Sequence[str]) -> None:
        """Take out documents that their record no longer has. One that a person has corrected goes to a reviewer."""
        store = self.store
        corrected = entries_where(store, ledger.c.record_id.in_(ids), self._is_corrected())
        self.take_out(sorted(set(ids) - {entry.record_id for entry in corrected}))
        lost = []
        for entry, row in zip(corrected, rows_in(store, corrected), strict=True):
            reject = Rejected(Reason.TEXT_CHANGED, [Problem(_LOST)], parse_json(entry.answer or "{}"))
            lost.append(Settlement(row, reject, entry.model, entry.fingerprint))
        # Nothing can tell any more what its other items should be, and they have no decision to wait for.
        others = ledger.c.record_id.in_(ids), IS_AN_ITEM, _IS_THERE, ~self._is_corrected()
        if rows := list(store.values(ledger.c.row_id, *others)):
            close_rejects(store, rows, RejectStatus.SUPERSEDED)
            self._writer.remove_rows(rows)
            store.update(ledger, ledger.c.row_id.in_(rows), state=State.GONE.value)
        update_entries(store, {one.row.id: {"text_hash": one.row.input.hash} for one in lost})
        self._writer.put(lost)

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

    def strays(self) -> list[str]:
        """Return the documents that have left while this kind was out of the pipeline, or that a reviewer gave up."""
        store, root = self.store, self.store.root
        id = documents.c.record_id + "#" + sa.cast(documents.c.number, sa.String)
        its_line = root.ours(documents), documents.c.record_id == inputs.c.cut_from, id == inputs.c.record_id
        kind = sa.select(documents.c.kind).where(*its_line).scalar_subquery()
        is_retried = (ledger.c.state == State.PENDING) & (ledger.c.item.is_(None) | (ledger.c.item != LIST))
        has_left = (kind != self._kind) | (kind.is_(None) & (is_retried | ~self._has_a_decision()))
        query = sa.select(inputs.c.record_id).where(store.ours(inputs), ITS_INPUT, _IS_THERE, has_left)
        return sorted(set(store.db.execute(query).scalars()))

    def _is_corrected(self) -> sa.ColumnElement[bool]:
        its_own = self.store.ours(corrections), corrections.c.row_id == ledger.c.row_id
        is_in_play = ledger.c.state.not_in((State.GONE, State.DISMISSED))
        return is_in_play & sa.exists().where(*its_own, corrections.c.current).correlate(ledger)

    def _has_a_decision(self) -> sa.ColumnElement[bool]:
        """Return the condition that an input has an entry which `lose` has left to a reviewer."""
        entry = ledger.alias()
        its_entries = self.store.ours(entry), entry.c.record_id == inputs.c.record_id
        is_corrected = self.store.ours(corrections), corrections.c.row_id == entry.c.row_id, corrections.c.current
        return sa.exists().where(*its_entries, *is_corrected, entry.c.state != State.DISMISSED).correlate(inputs)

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
        "cut": StoredCut(cut.pieces, cut.positions).dump(),
    }
    return NewText(filed.id, "", input.hash, None, input.page_bounds), notes
