"""Bringing the ledger in line with the staged input. A record's raw content counts, not what a reader made of it."""

import json
import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import sqlalchemy as sa

from extract.errors import InputError
from extract.input_files import ReadWith
from extract.records import LIST, Problem, Reason, Rejected, Settlement, load_unread
from extract.store.db import (
    IS_AN_ITEM,
    ITS_INPUT,
    RejectStatus,
    State,
    chunks,
    documents,
    forgotten,
    inputs,
    ledger,
    now,
    record_files,
    rejects,
    words,
)
from extract.store.inputs.comparison import COMPARED, Changes, Comparison
from extract.store.inputs.kept_files import StoredDocument, copy_files, link_files
from extract.store.inputs.staging import StagedInput, StagedRecord
from extract.store.rows import (
    NewText,
    Writer,
    add,
    add_words,
    change_notes,
    change_text,
    close_rejects,
    duplicate_of_entry,
    entries_by_id,
    entry_pages,
    forgotten_among,
    mark_dismissed,
    note_rows,
    own_id,
    remove,
    row_ids_of,
    rows_in,
    with_dismissed_rows,
)
from extract.store.work import Selection
from extract.text import counted, printable
from extract.wording import flag, setting

log = logging.getLogger("extract")

MEND_CLASH = 'Give each its own id, or set on_duplicate = "last" under [source].'


class Sync:
    """Compares the staged records with the stored inputs, and stores what differs.

    `links` has, by id, the columns that tie each new document to its file.
    """

    def __init__(
        self,
        writer: Writer,
        staged_input: StagedInput,
        selection: Selection,
        links: Mapping[str, dict[str, Any]],
        read_with: ReadWith,
    ) -> None:
        self._comparison = Comparison(writer.store, staged_input, selection, read_with)
        self._writer, self._staged_input, self._links = writer, staged_input, links
        self._store = store = writer.store
        self._has_forgotten = store.count(forgotten) > 0
        self._known = sa.select(*COMPARED).where(
            store.ours(inputs), ITS_INPUT, ~IS_AN_ITEM, inputs.c.record_id.in_(sa.bindparam("ids"))
        )
        self._has_warned_of_texts = False
        self.unread_attachments = 0
        # A sentence on one of those, from a mail that was parsed tonight.
        self.first_unread: str | None = None
        # The file and the content of each record whose text the ledger needs, and that was not parsed.
        self.lacking = self._comparison.lacking

    def run(self, check_stop: Callable[[], None]) -> int:
        """Return how many of the staged ids are then in the ledger: all but the forgotten, and the new blank ones."""
        self._check_that_all_fit()
        synced = 0
        for staged in self._staged_input.pages():
            check_stop()
            remembered = self._without_forgotten(staged)
            synced += len(remembered)
            known = {
                row[0]: row
                for row in self._store.db.execute(self._known, {"ids": [record[0] for record in remembered]}).all()
            }
            changes = Changes()
            for record in remembered:
                if record.unread_count:
                    self._count_unread(record)
                if (entry := known.get(record.id)) is None and record.is_blank:
                    synced -= 1
                elif entry is None and not record.was_parsed:
                    self.lacking.add((record.file, record.content))
                    synced -= 1
                elif entry is None:
                    changes.new.append(record)
                else:
                    self._comparison.compare(entry, record, changes)
            self._write(changes)
            self._warn_of_unread_texts(changes.read_otherwise)
        if kept := self._comparison.old_texts_kept:
            log.warning(
                f"Kept the stored text of {counted(kept, 'unchanged record')} that would read differently today. "
                f"To send today's text, run with {flag('--refresh')}."
            )
        return synced

    def drop_rejects_of_mended_files(self, is_no_longer_in: Callable[[str, str], bool]) -> None:
        """Drop the entry that stood for an unreadable file, once the file gives records with other ids."""
        store = self._store
        is_open = (rejects.c.reason == Reason.UNREADABLE, rejects.c.status == RejectStatus.OPEN)
        ids = sa.select(rejects.c.row_id).where(store.ours(rejects), *is_open)
        entries = ledger.alias()
        its_rows = (store.ours(entries), entries.c.record_id == inputs.c.record_id)
        has_had_rows = sa.exists().where(*its_rows, entries.c.row_hash.is_not(None) | (entries.c.item > LIST))
        was_divided = sa.exists().where(store.ours(documents), documents.c.record_id == inputs.c.record_id)
        query = sa.select(inputs.c.record_id, inputs.c.file).where(
            store.ours(ledger), ITS_INPUT, ledger.c.row_id.in_(ids), ~has_had_rows, ~was_divided
        )
        for id, file in store.db.execute(query).all():
            if file and is_no_longer_in(file, id):
                with store.db.transaction():
                    close_rejects(store, [own_id(store, id)], RejectStatus.SUPERSEDED)
                    remove(store, id)

    def reject_what_cannot_be_sent(self) -> None:
        """Reject the pending records with no text, or with several. A reviewer's `retry` may have made them pending."""
        store, is_pending = self._store, ledger.c.state == State.PENDING
        for entries in entry_pages(store, is_pending, inputs.c.unreadable.is_not(None)):
            rejected = (Rejected(Reason.UNREADABLE, [Problem(entry.unreadable)]) for entry in entries)
            self._writer.write(list(map(Settlement, rows_in(store, entries), rejected)))
        if not store.count(rejects, rejects.c.reason == Reason.DUPLICATE_ID):
            return
        for entries in entry_pages(store, is_pending, sa.exists().where(duplicate_of_entry(store))):
            clash = Rejected(Reason.DUPLICATE_ID, [Problem(f"This id has several different texts. {MEND_CLASH}")])
            self._writer.write([Settlement(row, clash) for row in rows_in(store, entries)])

    def _warn_of_unread_texts(self, ids: list[str]) -> None:
        """Warn of a record from before an upgrade that keeps its text, though a later sheet has another."""
        if ids and not self._has_warned_of_texts and (clashes := self._staged_input.clashes(ids)):
            self._has_warned_of_texts = True
            id, origins = next(iter(clashes.items()))
            log.warning(
                f"Some ids keep the text that was stored before the upgrade, and their other texts are not read, such "
                f"as {printable(id)} ({', '.join(origins[:5])}). Give each its own id, or hide a sheet to leave it out."
            )

    def _check_that_all_fit(self) -> None:
        dialect = self._store.db.dialect
        longest_id = dialect.longest_id - len("#999999#0") * (self._store.has_items or not self._store.has_a_table)
        limits = longest_id, dialect.longest_text(self._store.db.connection)
        has_no_limits = dialect.longest_id == limits[1] == sys.maxsize
        if has_no_limits or not (found := self._staged_input.first_longer_than(*limits)):
            return
        id, origin = found
        if len(id) > longest_id:
            raise InputError(
                f"{origin}: the id has {len(id):,} characters, and {dialect.title} can index only "
                f"{longest_id}. Shorten it, or set {setting('source.id')} to another column."
            )
        raise InputError(
            f"{origin}: the record has over {limits[1]:,} bytes, which is all that the database server takes at once. "
            "Raise its max_allowed_packet to 128M."
        )

    def _without_forgotten(self, page: list[StagedRecord]) -> list[StagedRecord]:
        if not self._has_forgotten:
            return page
        gone = forgotten_among(self._store, (record.id for record in page))
        return [record for record in page if record.id not in gone]

    def _count_unread(self, staged: StagedRecord) -> None:
        self.unread_attachments += staged.unread_count
        if staged.unread and not self.first_unread:
            first = next(unread for unread in load_unread(staged.unread) if unread.is_an_attachment)
            self.first_unread = f"In {staged.id}, {first.message}"

    def _write(self, changes: Changes) -> None:
        if not (changes.new or changes.changed or changes.saved_again or changes.new_keep or changes.notes):
            return
        store, writer = self._store, self._writer
        dismissed = with_dismissed_rows(store, {staged.id: staged.text_hash for staged in changes.changed})
        heeding_keys = store.db.dialect.enforcing_foreign_keys(store.db.connection) if dismissed else nullcontext()
        unfinished = _documents([*changes.new, *changes.changed, *filter(changes.saved_again.get, changes.saved_again)])
        copy_files(store, self._staged_input.files, unfinished)
        with heeding_keys, store.db.transaction():
            writer.before_new_texts([record.id for record in changes.changed])
            self._replace_pages(changes, unfinished)
            notes = (
                {"keep": record.keep, **self._comparison.notes_on(record), **self._link(record)}
                for record in changes.new
            )
            add(store, list(zip(self._with_texts(changes.new), notes, strict=True)))
            change_text(store, self._with_texts(changes.changed), changes.back_to_their_rows)
            for ids in chunks(row_ids_of(store, [record.id for record in changes.changed])):
                close_rejects(store, ids, RejectStatus.SUPERSEDED)
                writer.results.mark_stale(writer.fingerprint, ids)
                if writer.evidence:
                    writer.evidence.update(ids)
            if dismissed:
                # A row from the text between that the database will not delete is replaced as any other.
                store.db.write_unless_refused(dismissed, self._dismiss_again)
            change_notes(store, changes.notes)
            change_notes(store, {id: self._links[id] for id in changes.notes if id in self._links})
            change_notes(store, {id: {"keep": keep} for id, keep in changes.new_keep.items()})
            bookkeeping = {"_run_id": writer.run_id, "_updated_at": now()}
            writer.results.update_kept({id: json.loads(keep) for id, keep in changes.new_keep.items()}, bookkeeping)
            writer.after_new_notes([*changes.new_keep, *(record.id for record in changes.saved_again)])
            self._reject_clashes([record.id for record in changes.new + changes.changed])

    def _replace_pages(self, changes: Changes, unfinished: list[StoredDocument]) -> None:
        """Give the records tonight's words, and those that are unfinished tonight's files."""
        store, staged = self._store, self._staged_input.files
        if earlier := [record.id for record in (*changes.changed, *changes.saved_again)]:
            store.delete(record_files, record_files.c.record_id.in_(earlier))
            store.delete(words, words.c.record_id.in_(earlier))
        link_files(store, staged, unfinished)
        read = _documents([*changes.new, *changes.changed, *changes.saved_again])
        add_words(store, ((id, *page) for id, content, bounds in read for page in staged.words_of(content, bounds)))
        change_notes(store, {record.id: {"page_bounds": record.page_bounds} for record in changes.saved_again})
        if evidence := self._writer.evidence:
            for ids in chunks(row_ids_of(store, [record.id for record in changes.saved_again if record.page_bounds])):
                evidence.update(ids)
                note_rows(store, ids)

    def _dismiss_again(self, ids: list[str]) -> None:
        """Take out the rows of records that are back to a text whose row a person has dismissed."""
        mark_dismissed(self._store, ids)
        self._writer.delete_rows(ids)

    def _link(self, staged: StagedRecord) -> dict[str, Any]:
        """Return the columns that tie a new record to its file. One that cannot be read stands under its own name."""
        link = {"file": staged.file if staged.is_its_file else None}
        return self._links.get(staged.id) or link | dict.fromkeys(("file_name", "file_address", "file_has_left"))

    def _with_texts(self, staged: list[StagedRecord]) -> list[NewText]:
        texts = self._staged_input.texts([record.id for record in staged])
        return [NewText(new.id, texts[new.id], new.text_hash, new.unreadable, new.page_bounds) for new in staged]

    def _reject_clashes(self, ids: list[str]) -> None:
        clashes = self._staged_input.clashes(ids)
        entries = [
            entry
            for entry in entries_by_id(self._store, [own_id(self._store, id) for id in clashes]).values()
            if entry.state == State.PENDING
        ]
        settlements = []
        for row in rows_in(self._store, entries) if entries else ():
            origins = clashes[row.input.id]
            problem = Problem(f"This id has {len(origins)} different texts ({', '.join(origins[:5])}). {MEND_CLASH}")
            settlements.append(Settlement(row, Rejected(Reason.DUPLICATE_ID, [problem])))
        if settlements:
            self._writer.write(settlements)


def _documents(records: list[StagedRecord]) -> list[StoredDocument]:
    return [StoredDocument(record.id, record.content, record.page_bounds) for record in records if record.content]
