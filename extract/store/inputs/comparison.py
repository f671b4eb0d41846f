"""Comparing a staged record with the stored input of its id, and deciding which of the two texts counts."""

from dataclasses import dataclass, field
from typing import Any, cast

from extract.input_files import DEFAULT_OCR, EVERY_EXTRA, ReadWith
from extract.store.db import State, Store, inputs, ledger
from extract.store.inputs.same_content import (
    has_same_cells_kept,
    has_same_content,
    is_changed_by_settings,
    lacks_something,
)
from extract.store.inputs.staging import StagedInput, StagedRecord
from extract.store.work import Selection
from extract.text import digest_of_keep

# The columns that say what an input's text and `keep` values were made from, and how.
_NOTES = ("raw_text", "raw_keep", "unread", "read_with")
# The columns of an entry that is compared.
COMPARED = (
    *(inputs.c[name] for name in ("record_id", "text_hash", "keep", "unreadable", *_NOTES, "page_bounds")),
    *(ledger.c[name] for name in ("row_id", "row_hash", "state", "run_id")),
)


@dataclass
class Changes:
    """What is to be done about a page of staged records."""

    new: list[StagedRecord] = field(default_factory=list)
    changed: list[StagedRecord] = field(default_factory=list)
    # Of those, the ids whose text is back to the one that their row was made from.
    back_to_their_rows: set[str] = field(default_factory=set)
    # The documents with the same text in other bytes or on other pages, each with whether it needs its files.
    saved_again: dict[StagedRecord, bool] = field(default_factory=dict)
    # The ids of unchanged records whose stored text is not what today's reader gives.
    read_otherwise: list[str] = field(default_factory=list)
    # By id, the `keep` values that have changed, as JSON.
    new_keep: dict[str, str] = field(default_factory=dict)
    # By id, the new values of the columns in `_NOTES`.
    notes: dict[str, dict[str, Any]] = field(default_factory=dict)


class Comparison:
    """Notes in `Changes` what differs, and writes nothing. `read_with` has tonight's settings."""

    def __init__(self, store: Store, staged_input: StagedInput, selection: Selection, read_with: ReadWith) -> None:
        self._store, self._staged_input, self._selection = store, staged_input, selection
        self._read_with, self._settings = read_with, read_with.dump()
        self._chosen = frozenset(selection.ids)
        # How many unchanged records keep a text from before raw content was noted.
        self.old_texts_kept = 0
        # The file and the content of each record whose text the ledger needs, and that was not parsed.
        self.lacking: set[tuple[str | None, str | None]] = set()

    def compare(self, entry: Any, staged: StagedRecord, changes: Changes) -> None:
        # A file that is out of reach for a night has not changed.
        if (not self._chosen and _is_plainly_the_same(entry, staged)) or staged.was_not_opened:
            return
        is_asked_for = self._is_to_be_read_again(entry)
        has_other_settings = entry.read_with not in (None, self._settings_if_kept(entry, staged))
        takes_todays_reading = not staged.is_unreadable and (
            is_asked_for or (has_other_settings and staged.was_parsed and self._is_changed_by_settings(entry, staged))
        )
        has_new_text = entry.text_hash != staged.text_hash and (
            takes_todays_reading or not has_same_content(entry, staged)
        )
        has_new_keep = digest_of_keep(entry.keep) != staged.keep_hash and (
            takes_todays_reading or not has_same_cells_kept(entry, staged)
        )
        # What another reader made of a copy proves no clash.
        rivals = self._staged_input.unparsed_rivals(staged.id) if has_new_text and staged.content else []
        if staged.was_parsed and not rivals:
            self._take(entry, staged, changes, text=has_new_text, keep=has_new_keep)
        elif has_new_text or has_new_keep or is_asked_for or has_other_settings:
            self.lacking.update([(staged.file, staged.content), *rivals])
        elif staged.content and entry.text_hash == staged.text_hash and entry.raw_text != staged.raw_text:
            # The hash of a clash is made anew each night, and release 2.0 made another.
            changes.notes[staged.id] = {name: getattr(entry, name) for name in _NOTES} | {"raw_text": staged.raw_text}

    def _take(self, entry: Any, staged: StagedRecord, changes: Changes, *, text: bool, keep: bool) -> None:
        """Take a parsed record's notes, and its `text` and `keep` values if they are new."""
        if keep:
            changes.new_keep[staged.id] = staged.keep or "{}"
        if text:
            changes.changed.append(staged)
            if entry.row_hash == staged.text_hash:
                changes.back_to_their_rows.add(staged.id)
        elif entry.text_hash != staged.text_hash and entry.raw_text is None and not staged.is_unreadable:
            self.old_texts_kept += 1
        elif entry.text_hash != staged.text_hash:
            changes.read_otherwise.append(staged.id)
        elif staged.content and (entry.raw_text, entry.page_bounds) != (staged.raw_text, staged.page_bounds):
            changes.saved_again[staged] = entry.state in (State.PENDING, State.REJECTED)
        notes = self.notes_on(staged) | _notes_that_stay(entry, staged, text=not text, keep=not keep)
        if not text:
            notes["read_with"] = self._settings_if_kept(entry, staged)
        if any(getattr(entry, name) != notes[name] for name in _NOTES):
            changes.notes[staged.id] = notes

    def _is_to_be_read_again(self, entry: Any) -> bool:
        """Whether a flag or a reviewer asks for today's reading of a record, though its raw content is the same."""
        if self._chosen and entry.record_id not in self._chosen:
            return False
        if entry.state == State.PENDING:
            is_retried = bool(entry.unreadable or entry.run_id)
        else:
            is_retried = entry.state == State.REJECTED and self._selection.retry_rejected
        # An inbox would file a mail as `other` whose attachment an earlier release has left out.
        may_gain = lacks_something(entry) or (bool(entry.unread) and not self._store.has_a_table)
        return self._selection.refresh or (is_retried and may_gain)

    def _settings_if_kept(self, entry: Any, staged: StagedRecord) -> str | None:
        """Return the settings that a stored text counts as read with after tonight."""
        if not staged.content:
            return cast(str | None, entry.read_with)
        if entry.read_with is None and entry.text_hash != staged.text_hash:
            # Release 1.0 made the text, and no extra that is installed later is a reason to send it again.
            return self._read_with.after(ReadWith(extras=EVERY_EXTRA, ocr=DEFAULT_OCR)).dump()
        if entry.read_with in (None, self._settings):
            return self._settings
        return self._read_with.after(ReadWith.load(entry.read_with)).dump()

    def _is_changed_by_settings(self, entry: Any, staged: StagedRecord) -> bool:
        (stored,) = self._store.values(inputs.c.text, inputs.c.record_id == staged.id)
        text = self._staged_input.texts([staged.id])[staged.id]
        return is_changed_by_settings(entry, stored, staged, text, self._read_with)

    def notes_on(self, staged: StagedRecord) -> dict[str, Any]:
        read_with = self._settings if staged.content else None
        return dict(zip(_NOTES, (staged.raw_text, staged.raw_keep, staged.unread, read_with), strict=True))


def _notes_that_stay(entry: Any, staged: StagedRecord, *, text: bool, keep: bool) -> dict[str, Any]:
    """Return the stored notes on a text or on `keep` values that stay, though tonight's differ."""
    notes = {"unread": entry.unread} if text and entry.text_hash != staged.text_hash else {}
    if staged.is_unreadable and text and not entry.unreadable:
        return notes | {name: getattr(entry, name) for name in ("raw_text", "raw_keep") if getattr(entry, name)}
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
