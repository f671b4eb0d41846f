"""Bringing the ledger in line with the staged input. A record's raw content counts, not what a reader made of it."""

import json
import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from extract.errors import InputError
from extract.records import LIST, Problem, Reason, Rejected, Settlement, load_unread
from extract.store.db import IS_AN_ITEM, ITS_INPUT, RejectStatus, State, chunks, forgotten, inputs, ledger, now, rejects
from extract.store.inputs.kept_files import StoredDocument, copy_files, link_files
from extract.store.inputs.staging import StagedInput, StagedRecord
from extract.store.rows import (
    NewText,
    Writer,
    add,
    change_notes,
    change_text,
    close_rejects,
    duplicate_of_entry,
    entries_by_id,
    entry_pages,
    forgotten_among,
    mark_dismissed,
    own_id,
    remove,
    replace_words,
    row_ids_of,
    rows_in,
    with_dismissed_rows,
)
from extract.store.work import Selection
from extract.text import counted, digest_of_keep, printable
from extract.wording import flag, setting

log = logging.getLogger("extract")

MEND_CLASH = 'Give each its own id, or set on_duplicate = "last" under [source].'
_NOTES = ("raw_text", "raw_keep", "unread")
_COMPARED = (
    *(inputs.c[name] for name in ("record_id", "text_hash", "keep", "unreadable", *_NOTES)),
    *(ledger.c[name] for name in ("row_id", "row_hash", "state", "run_id")),
)


@dataclass
class _Changes:
    """What is to be done about a page of staged records."""

    new: list[StagedRecord] = field(default_factory=list)
    changed: list[StagedRecord] = field(default_factory=list)
    # Of those, the ids whose text is back to the one that their row was made from.
    as_their_rows: set[str] = field(default_factory=set)
    # The ids of unchanged records whose stored text is not what today's reader gives.
    read_otherwise: list[str] = field(default_factory=list)
    # By id, the `keep` values as JSON, and the ledger's other columns that change.
    rekept: dict[str, str] = field(default_factory=dict)
    notes: dict[str, dict[str, Any]] = field(default_factory=dict)


class Sync:
    """Compares the staged records with the stored inputs, and stores what differs.

    `links` has, by id, the columns that tie each new document to its file.
    """

    def __init__(
        self, writer: Writer, staged_input: StagedInput, selection: Selection, links: Mapping[str, dict[str, Any]]
    ) -> None:
        self._writer, self._staged_input, self._selection, self._links = writer, staged_input, selection, links
        self._store = store = writer.store
        self._has_forgotten = store.count(forgotten) > 0
        self._known = sa.select(*_COMPARED).where(
            store.ours(inputs), ITS_INPUT, ~IS_AN_ITEM, inputs.c.record_id.in_(sa.bindparam("ids"))
        )
        self._chosen = frozenset(selection.ids)
        self._kept, self._has_warned_of_texts = 0, False
        self.unread_attachments = 0
        # A sentence on one of those, from a mail that was parsed tonight.
        self.first_unread: str | None = None
        # The file and the content of each record whose text the ledger needs, and that was not parsed.
        self.lacking: set[tuple[str | None, str | None]] = set()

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
            changes = _Changes()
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
                elif self._chosen or not _is_plainly_the_same(entry, record):
                    self._compare(entry, record, changes)
            self._write(changes)
            self._warn_of_unread_texts(changes.read_otherwise)
        if self._kept:
            log.warning(
                f"Kept the stored text of {counted(self._kept, 'unchanged record')} that would read differently today. "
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
        query = sa.select(inputs.c.record_id, inputs.c.file).where(
            store.ours(ledger), ITS_INPUT, ledger.c.row_id.in_(ids), ~has_had_rows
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
        longest_id = dialect.longest_id - len("#999999") * self._store.has_items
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

    def _compare(self, entry: Any, staged: StagedRecord, changes: _Changes) -> None:
        if staged.was_not_opened:
            # A file that is out of reach for a night has not changed.
            return
        selection = self._selection
        is_chosen = not self._chosen or staged.id in self._chosen
        is_anew = selection.refresh and is_chosen
        takes_todays = is_anew and not staged.is_unreadable
        has_new_text = entry.text_hash != staged.text_hash and (takes_todays or not has_same_content(entry, staged))
        has_new_keep = digest_of_keep(entry.keep) != staged.keep_hash and (
            takes_todays or not has_same_cells_kept(entry, staged)
        )
        if not staged.was_parsed:
            is_retried = entry.state == State.PENDING or (entry.state == State.REJECTED and selection.retry_rejected)
            if has_new_text or has_new_keep or is_anew or (entry.unreadable and is_retried and is_chosen):
                self.lacking.add((staged.file, staged.content))
            return
        if has_new_keep:
            changes.rekept[staged.id] = staged.keep or "{}"
        if has_new_text:
            changes.changed.append(staged)
            if entry.row_hash == staged.text_hash:
                changes.as_their_rows.add(staged.id)
        elif entry.text_hash != staged.text_hash and entry.raw_text is None and not staged.is_unreadable:
            self._kept += 1
        elif entry.text_hash != staged.text_hash:
            changes.read_otherwise.append(staged.id)
        notes = _notes(staged) | _of_what_stays(entry, staged, text=not has_new_text, keep=not has_new_keep)
        if any(getattr(entry, name) != notes[name] for name in _NOTES):
            changes.notes[staged.id] = notes

    def _write(self, changes: _Changes) -> None:
        if not (changes.new or changes.changed or changes.rekept or changes.notes):
            return
        store, writer = self._store, self._writer
        dismissed = with_dismissed_rows(store, {staged.id: staged.text_hash for staged in changes.changed})
        heeding_keys = store.db.dialect.enforcing_foreign_keys(store.db.connection) if dismissed else nullcontext()
        documents = [
            StoredDocument(record.id, record.content, record.page_bounds)
            for record in changes.new + changes.changed
            if record.content
        ]
        copy_files(store, self._staged_input.files, documents)
        with heeding_keys, store.db.transaction():
            self._give_files_and_words(documents)
            notes = ({"keep": record.keep, **_notes(record), **self._link(record)} for record in changes.new)
            add(store, list(zip(self._with_texts(changes.new), notes, strict=True)))
            change_text(store, self._with_texts(changes.changed), changes.as_their_rows)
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
            change_notes(store, {id: {"keep": keep} for id, keep in changes.rekept.items()})
            bookkeeping = {"_run_id": writer.run_id, "_updated_at": now()}
            writer.results.update_kept({id: json.loads(keep) for id, keep in changes.rekept.items()}, bookkeeping)
            self._reject_clashes([record.id for record in changes.new + changes.changed])

    def _give_files_and_words(self, documents: list[StoredDocument]) -> None:
        if documents:
            staged = self._staged_input.files
            link_files(self._store, staged, documents)
            words = ((id, *page) for id, content, bounds in documents for page in staged.words_of(content, bounds))
            replace_words(self._store, [document.id for document in documents], words)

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


def _notes(staged: StagedRecord) -> dict[str, Any]:
    return {"raw_text": staged.raw_text, "raw_keep": staged.raw_keep, "unread": staged.unread}


def _of_what_stays(entry: Any, staged: StagedRecord, *, text: bool, keep: bool) -> dict[str, Any]:
    """Return the stored notes on a text or on `keep` values that stay, though tonight's differ."""
    if staged.is_unreadable and text and not entry.unreadable:
        return {name: getattr(entry, name) for name in ("raw_text", "raw_keep", "unread") if getattr(entry, name)}
    notes = {}
    if text and staged.raw_text is None and entry.text_hash != staged.text_hash:
        notes["raw_text"] = entry.raw_text
    if keep and staged.raw_keep is None and digest_of_keep(entry.keep) != staged.keep_hash:
        notes["raw_keep"] = entry.raw_keep
    return notes


def _is_plainly_the_same(entry: Any, staged: StagedRecord) -> bool:
    """Recognise the usual case, a table's unchanged row. The entry is unpacked, as its attributes are slow to read."""
    _, text_hash, keep, _, raw_text = entry[:5]
    return bool(
        text_hash == staged.text_hash
        and staged.raw_text is raw_text is None
        and digest_of_keep(keep) == staged.keep_hash
    )


def has_same_content(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose text differs from the stored one was made from the same raw content."""
    has_same_bytes = bool(staged.content) and (entry.raw_text or "").startswith(staged.content or "")
    if entry.unreadable:
        # Another cause is news only while nobody has dealt with the first.
        return staged.is_unreadable and has_same_bytes and entry.state in (State.ACCEPTED, State.DISMISSED)
    if staged.is_unreadable and has_same_bytes:
        # These bytes were read before, with OCR or with more time.
        return True
    return bool((entry.raw_text or entry.text_hash) == (staged.raw_text or staged.text_hash))


def has_same_cells_kept(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose `keep` values differ from the stored ones has the same cells behind them."""
    if staged.is_unreadable:
        return True
    stored = digest_of_keep(entry.keep) if entry.raw_keep is None else entry.raw_keep
    return not entry.unreadable and stored == (staged.keep_hash if staged.raw_keep is None else staged.raw_keep)
