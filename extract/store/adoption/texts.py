"""Keeping the stored text of a record that has not changed, though today's readers make another text of it.

Release 1.0 read mails and merged cells otherwise and kept no hash of a file, so the file's time has to tell. Both 1.0
and 2.0 passed over a blank text and over a workbook's later sheets. In each case tonight's raw content is noted as the
one that the stored text was made from, and the ordinary comparison then finds no change.
"""

import json
import logging
import re
from functools import cache, cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.records import Record
from extract.store.db import State, Store, files, runs
from extract.store.inputs import StagedInput, StagedRecord, has_same_cells_kept, has_same_content
from extract.store.rows import change_notes, entries_by_id
from extract.store.tasks import ON_THEIR_WAY, rows_with_tasks
from extract.store.work import Selection
from extract.text import counted, digest, digest_of_keep, dump_json, printable
from extract.wording import flag

log = logging.getLogger("extract")

_DATE_LINE = re.compile(r"(?:From: .*\n)?(Date: .*)")
_NOTED = (
    # The file's time. A row with merged cells also has the hashes of what 1.0 made of it.
    "CREATE TABLE read_otherwise (file, origin, modified, text_hash, keep_hash, PRIMARY KEY (file, origin))",
    # The hashes are of what was staged for the id before that sheet, if anything was.
    "CREATE TABLE later_sheets (id PRIMARY KEY, origin, text_hash, raw_text)",
)


class Upgrade(NamedTuple):
    """What the migration has noted of a pipeline, and what has been read since."""

    # A Unix time.
    at: float
    # The id of the earlier release's last run.
    last_run: str
    # Whether that release remembered its files, as 1.0 did not.
    knew_files: bool
    has_read_any_source: bool = False
    has_read_own_source: bool = False
    # False once a run has looked for that release's documents and found none left to adopt.
    may_have_documents: bool = True
    # The settings that its documents count as read with, once a run has given them those.
    read_with: str | None = None


class EarlierTexts:
    """In a first reading, any file counts as one that the earlier release has read. Later, only an old one does."""

    def __init__(self, store: Store, staged_input: StagedInput, upgrade: Upgrade, *, is_first_reading: bool) -> None:
        self._store, self._staged_input, self._db = store, staged_input, staged_input.db
        self._upgrade, self._is_first_reading = upgrade, is_first_reading
        for statement in _NOTED:
            self._db.execute(statement)
        self._has_notes = False
        # By the key of a file, or None for a query: whether its blank texts may have been blank before the upgrade.
        self._was_blank: dict[str | None, bool] = {}
        self._start_of_run = cache(self._last_start_up_to)

    def note(self, record: Record, staged: StagedRecord, file: InputFile | None) -> None:
        if staged.is_blank and staged.file not in self._was_blank:
            # Nothing tells when a query's text became blank.
            self._was_blank[staged.file] = self._is_as_last_read(file) if file else self._is_first_reading
            self._has_notes |= self._was_blank[staged.file]
        if not (file and (record.raw or record.workbook_row)):
            return
        row, is_old = record.workbook_row, self._is_old(file)
        if row and row.sheet and (is_old or self._is_first_reading):
            before = self._staged_input.hashes_so_far(record.id)
            self._note("later_sheets VALUES (?, ?, ?, ?)", record.id, record.origin, *before)
        if is_old and row and row.as_saved:
            text, keep = row.as_saved()
            hashes = digest(text), digest_of_keep(dump_json(keep))
            self._note("read_otherwise VALUES (?, ?, ?, ?, ?)", file.key, record.origin, file.modified, *hashes)
        elif is_old and is_a_mail(file):
            self._note("read_otherwise VALUES (?, ?, ?, NULL, NULL)", file.key, record.origin, file.modified)

    def keep_unchanged(self, selection: Selection) -> None:
        """Store the raw hashes of tonight's content for the records that keep their text, and warn of those."""
        read_otherwise = passed_over = 0
        example, chosen = "", frozenset(selection.ids)
        for page in self._staged_input.pages() if self._has_notes else ():
            suspects = [
                staged
                for staged in page
                if staged.was_parsed and (self._noted_file(staged) or self._later_sheet(staged) or staged.is_blank)
            ]
            entries, notes = self._paid_for([staged.id for staged in suspects]), {}
            for staged in suspects:
                if not (entry := entries.get(staged.id)):
                    continue
                new = _columns_that_differ(entry, staged)
                is_refreshed = selection.refresh and (not chosen or staged.id in chosen)
                kept = new and new & self._only_read_otherwise(entry, staged)
                if new - kept and not is_refreshed and (why := self._why_passed_over(entry, staged)):
                    kept, passed_over = new, passed_over + 1
                    example = example or f"{printable(staged.id)} {why}"
                elif "raw_text" in kept and not (is_refreshed or staged.is_unreadable):
                    read_otherwise += 1
                if kept:
                    notes[staged.id] = {
                        "raw_text": staged.raw_text or staged.text_hash if "raw_text" in kept else entry.raw_text,
                        "raw_keep": staged.raw_keep or staged.keep_hash if "raw_keep" in kept else entry.raw_keep,
                    }
            with self._store.db.transaction():
                change_notes(self._store, notes)
        if read_otherwise:
            log.warning(
                f"Kept the stored text of {counted(read_otherwise, 'unchanged record')} that would read differently "
                f"today. To send today's text, run with {flag('--refresh')}."
            )
        if passed_over:
            log.warning(
                f"Kept the stored text of {counted(passed_over, 'record')} from before the upgrade, though the id "
                f"{example}. Mend the source, or run with {flag('--refresh')} to take it as it is today."
            )

    def _paid_for(self, ids: list[str]) -> dict[str, Any]:
        """Return the entries that are settled, or whose answers are on their way. Others may take today's text."""
        on_their_way = rows_with_tasks(self._store, ids, *ON_THEIR_WAY) if ids else set()
        entries = entries_by_id(self._store, ids)
        return {id: entry for id, entry in entries.items() if entry.state != State.PENDING or id in on_their_way}

    def _only_read_otherwise(self, entry: Any, staged: StagedRecord) -> set[str]:
        """Return the raw hashes that 1.0 left out, where the file is unchanged since it stored this entry."""
        if not (noted := self._noted_file(staged)):
            return set()
        modified, text_hash, keep_hash = noted
        if modified > self._start_of_run(self._upgrade.last_run if entry.state == State.PENDING else entry.run_id):
            return set()
        text = self._staged_input.texts([staged.id])[staged.id]
        if not staged.is_unreadable and date_line(entry.text) != date_line(text):
            return set()
        has_same_columns = json.loads(entry.keep).keys() == json.loads(staged.keep or "{}").keys()
        is_the_same = {
            "raw_text": text_hash in (None, entry.text_hash),
            "raw_keep": keep_hash in (None, digest_of_keep(entry.keep)) and has_same_columns,
        }
        return {column for column in is_the_same if is_the_same[column] and getattr(entry, column) is None}

    def _why_passed_over(self, entry: Any, staged: StagedRecord) -> str | None:
        """Say what the earlier release passed over, if it would have left this entry as it is."""
        if not (later := self._later_sheet(staged)):
            return f"is blank in {staged.origin}" if staged.is_blank and self._was_blank.get(staged.file) else None
        origin, text_hash, raw_text = later
        is_same = text_hash in (None, entry.text_hash) or (raw_text or text_hash) == (entry.raw_text or entry.text_hash)
        return f"has other content in {origin}" if is_same else None

    def _note(self, rows: str, *values: object) -> None:
        self._db.execute(f"INSERT OR IGNORE INTO {rows}", values)
        self._has_notes = True

    def _noted_file(self, staged: StagedRecord) -> Any:
        query = "SELECT modified, text_hash, keep_hash FROM read_otherwise WHERE file = ? AND origin = ?"
        return self._db.execute(query, (staged.file, staged.origin)).fetchone()

    def _later_sheet(self, staged: StagedRecord) -> Any:
        query = "SELECT origin, text_hash, raw_text FROM later_sheets WHERE id = ?"
        return self._db.execute(query, (staged.id,)).fetchone()

    def _is_as_last_read(self, file: InputFile) -> bool:
        """Tell whether a file may be as the earlier release last read it."""
        its_first_page = (self._store.ours(files), files.c.file == file.key, files.c.page == 0)
        if known := self._store.db.execute(sa.select(files.c.content, files.c.stamp).where(*its_first_page)).first():
            is_same = (file.content and file.content == known.content) or (file.stamp and file.stamp == known.stamp)
            return bool(is_same) and (self._is_first_reading or self._is_old(file))
        return self._is_old(file) or (self._is_first_reading and not self._upgrade.knew_files)

    def _is_old(self, file: InputFile) -> bool:
        return file.modified <= self._last_start

    @cached_property
    def _last_start(self) -> float:
        return min(self._upgrade.at, self._start_of_run(self._upgrade.last_run))

    def _last_start_up_to(self, run_id: str) -> float:
        """Return when this run began. For an import's id it is the last run before that, since ids sort by time."""
        query = sa.select(sa.func.max(runs.c.started_at)).where(self._store.ours(runs), runs.c.run_id <= run_id)
        started = self._store.db.execute(query).scalar()
        return started.timestamp() if started else 0


def is_a_mail(file: InputFile) -> bool:
    """Tell whether release 1.0 would have read a file as a mail."""
    return file.name.lower().endswith(".eml")


def date_line(mail: str) -> str | None:
    return found[1] if (found := _DATE_LINE.match(mail)) else None


def _columns_that_differ(entry: Any, staged: StagedRecord) -> set[str]:
    """Return the raw hashes by which the ordinary comparison would find this record changed."""
    is_new = {
        "raw_text": entry.text_hash != staged.text_hash and not has_same_content(entry, staged),
        "raw_keep": digest_of_keep(entry.keep) != staged.keep_hash and not has_same_cells_kept(entry, staged),
    }
    return {column for column in is_new if is_new[column]}
