"""The first reading of a source after an upgrade, in which no stored record changes for what today's readers add.

Releases 1.0 and 2.0 passed over a blank text, and over a workbook's later sheets. Where only those differ from the
ledger, a record keeps its text, and tonight's content is noted as the one that the text was made from.
"""

import logging
from typing import Any

from extract.records import Record
from extract.store.db import State, Store, pipelines
from extract.store.inputs.known_files import KnownFiles
from extract.store.inputs.staging import StagedInput, StagedRecord
from extract.store.tasks import ON_THEIR_WAY, rows_with_tasks
from extract.text import counted, printable

log = logging.getLogger("extract")


def is_just_upgraded(store: Store) -> bool:
    return store.count(pipelines, pipelines.c.is_just_upgraded) > 0


def end_first_reading(store: Store) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(is_just_upgraded=None))


class FirstReading:
    def __init__(self, staged_input: StagedInput, known: KnownFiles) -> None:
        self._db, self._known = staged_input.db, known
        # Each id of a later sheet, with what was staged for it before that sheet, if anything was.
        self._db.execute("CREATE TABLE later_sheets (id PRIMARY KEY, origin, text_hash, raw_text)")
        self._kept, self._first_kept = 0, ""

    def note(self, record: Record) -> None:
        """Call it before the record is staged."""
        if record.is_on_a_later_sheet:
            before = "SELECT ?1, ?2, text_hash, raw_text FROM (SELECT 1) LEFT JOIN records ON id = ?1"
            self._db.execute(f"INSERT OR IGNORE INTO later_sheets {before}", (record.id, record.origin))

    def keeps(self, store: Store, entry: Any, staged: StagedRecord) -> bool:
        """Whether the earlier release would have left this entry of the ledger as it is."""
        if entry.state == State.PENDING and not rows_with_tasks(store, [entry.row_id], *ON_THEIR_WAY):
            return False
        query = "SELECT origin, text_hash, raw_text FROM later_sheets WHERE id = ?"
        if later := self._db.execute(query, (staged.id,)).fetchone():
            origin, text_hash, raw_text = later
            is_kept = text_hash in (None, entry.text_hash) or (raw_text or text_hash) == (
                entry.raw_text or entry.text_hash
            )
            why = f"has other content in {origin}"
        else:
            # Nothing tells when a query's text became blank.
            is_kept = staged.is_blank and (staged.file is None or self._known.may_be_as_last_read(staged.file))
            why = f"is blank in {staged.origin}"
        self._kept += is_kept
        if is_kept and not self._first_kept:
            self._first_kept = f"{printable(staged.id)} {why}"
        return is_kept

    def report(self) -> None:
        if self._kept:
            log.warning(
                f"Kept the stored text of {counted(self._kept, 'record')} from before the upgrade, though the id "
                f"{self._first_kept}. Mend the source, or run with --refresh to take it as it is today."
            )
