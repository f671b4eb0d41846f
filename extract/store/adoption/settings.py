"""Noting the settings that release 2.0's documents count as read with, so that a new default changes no record.

That release kept only a hash of the settings with each file. They are found by trying tonight's, and its defaults.
"""

import json
import logging
from functools import cached_property
from itertools import compress, product

import sqlalchemy as sa

from extract.config.pipeline import SourceSettings
from extract.input_files import DEFAULT_OCR, EVERY_ATTACHMENT, EVERY_EXTRA, InputFile, ReadWith
from extract.records import Reason
from extract.store.db import (
    AWAITS_REVIEW,
    IS_A_DOCUMENT,
    IS_AN_ITEM,
    ITS_INPUT,
    State,
    Store,
    TaskState,
    inputs,
    ledger,
    rejects,
)
from extract.store.inputs import LENGTH_OF_2_0S_HASH
from extract.store.tasks import has_task
from extract.text import counted, digest, dump_json
from extract.wording import flag

log = logging.getLogger("extract")

# No pipeline has these settings, so a document that counts as read with them is read again.
_TO_BE_READ_AGAIN = ReadWith().dump()
# With `attachments`, the hash had whether the extras for documents and for Excel were installed.
_EXTRAS: tuple[list[bool], ...] = ([], *map(list, product((True, False), repeat=2)))


class EarlierSettings:
    """Finds and stores the settings of release 2.0's documents. `noted` has them once `note` has run, in any run."""

    def __init__(self, store: Store, settings: SourceSettings, tonight: ReadWith, noted: str | None) -> None:
        self._store, self._settings, self._tonight, self.noted = store, settings, tonight, noted
        # The `documents` extra has other packages now, and installing those is a part of the upgrade.
        self._unchanged = tonight.after(ReadWith(extras=EVERY_EXTRA, ocr=DEFAULT_OCR * (settings.ocr is None)))
        self._found: ReadWith | None = None
        self._has_met_a_document = False

    def was_read_alike(self, file: InputFile, stored_hash: str) -> bool:
        """Tell whether 2.0 read a file with settings that the user has not changed, so that it need not be parsed."""
        if file.is_table:
            return False
        self._has_met_a_document = True
        for written, read_with, keep in self._candidates:
            if digest(written + file.name) == stored_hash:
                self._found = self._found or read_with
                return read_with == self._tonight.after(read_with) and keep == self._settings.keep
        return False

    def note(self) -> None:
        """Give the stored documents their settings. Call it once, in a transaction."""
        store, self.noted = self._store, (self._found or self._unchanged).dump()
        store.update(inputs, IS_A_DOCUMENT, inputs.c.read_with.is_(None), read_with=self.noted)
        if self._has_met_a_document and not self._found:
            log.warning(
                "The source's settings have changed along with the upgrade, and the stored documents keep their texts. "
                f"To read them with today's settings, run with {flag('--refresh')}."
            )

    def tell_of_unreadable(self, last_run: str) -> None:
        """Say that what the earlier release could not read, up to its last run, is not tried again by itself."""
        store = self._store
        its_entry = store.ours(ledger) & (ledger.c.row_id == rejects.c.row_id)
        is_old = (rejects.c.run_id <= last_run) & sa.exists().where(its_entry, ITS_INPUT, IS_A_DOCUMENT)
        if number := store.count(rejects, rejects.c.reason == Reason.UNREADABLE, AWAITS_REVIEW, is_old):
            log.warning(
                f"Left {counted(number, 'document')} rejected as `unreadable` from before the upgrade. This release "
                f"reads more, such as scans and pictures. To try again, run with {flag('--retry-rejected')}."
            )

    def mark_those_never_sent(self) -> None:
        """Have the pending documents that nothing was paid for take today's text, if tonight's source has them."""
        store, paid_for = self._store, (state for state in TaskState if state is not TaskState.FAILED)
        pending = sa.select(ledger.c.record_id).where(
            store.ours(ledger), ledger.c.state == State.PENDING, ~IS_AN_ITEM, ~has_task(*paid_for)
        )
        is_of_2_0 = inputs.c.raw_text.like(f"%:{'_' * LENGTH_OF_2_0S_HASH}") & (inputs.c.read_with == self.noted)
        store.update(inputs, inputs.c.record_id.in_(pending), is_of_2_0, read_with=_TO_BE_READ_AGAIN)

    def unmark(self) -> None:
        """Let those that were not met keep their text, since they may be sent now."""
        self._store.update(inputs, inputs.c.read_with == _TO_BE_READ_AGAIN, read_with=self.noted)

    @cached_property
    def _candidates(self) -> list[tuple[str, ReadWith, tuple[str, ...]]]:
        """What 2.0 may have hashed, each with what that counts as today, and the `keep` columns."""
        settings, tonight, candidates = self._settings, self._tonight, []
        languages = settings.ocr if isinstance(settings.ocr, str) else None
        query = sa.select(inputs.c.keep).where(self._store.ours(inputs), IS_A_DOCUMENT).limit(1)
        kept = self._store.db.execute(query).scalar()
        guesses = product(
            dict.fromkeys((settings.id, None)),
            dict.fromkeys((settings.text, ("text",), ("body",))),
            dict.fromkeys((settings.keep, tuple(json.loads(kept or "{}")))),
            dict.fromkeys((settings.encoding, "utf-8")),
            dict.fromkeys((languages, None, "eng")),
            _EXTRAS,
        )
        for id, text, keep, encoding, ocr, extras in guesses:
            # What was off counts as tonight's setting, which may be the new default. Languages are never a default.
            read_with = self._unchanged.with_columns(id, text, encoding)._replace(
                attachments=EVERY_ATTACHMENT if extras else tonight.attachments,
                ocr=ocr or ("" if languages else self._unchanged.ocr),
            )
            if extras:
                read_with = read_with._replace(extras=tuple(sorted({*tonight.extras, *compress(EVERY_EXTRA, extras)})))
            candidates.append((dump_json([[id, text, keep, encoding], ocr, extras]), read_with, keep))
        return candidates
