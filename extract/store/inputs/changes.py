"""Whether a staged record differs from the ledger's. Its raw content counts, not what a reader made of it."""

import json
import re
from functools import cache
from typing import Any

import sqlalchemy as sa

from extract.store.db import State, Store, inputs, runs
from extract.store.inputs.staging import StagedInput, StagedRecord
from extract.store.tasks import ON_THEIR_WAY, rows_with_tasks
from extract.text import digest_of_keep

_DATE_LINE = re.compile(r"(?:From: .*\n)?(Date: .*)")


def date_line(mail: str) -> str | None:
    return found[1] if (found := _DATE_LINE.match(mail)) else None


class Comparison:
    """`entry` is a row of the ledger, without its text."""

    def __init__(self, store: Store, staged_input: StagedInput) -> None:
        self._store, self._staged_input = store, staged_input
        self._last_read = cache(self._start_of_run)

    def has_same_content(self, entry: Any, staged: StagedRecord) -> bool:
        """Whether a record whose text differs from the stored one was made from the same raw content."""
        has_same_bytes = bool(staged.content) and (entry.raw_text or "").startswith(staged.content or "")
        if entry.unreadable:
            # Another cause is news only while nobody has dealt with the first.
            return staged.is_unreadable and has_same_bytes and entry.state in (State.ACCEPTED, State.DISMISSED)
        if staged.is_unreadable and has_same_bytes:
            # They were read before, with OCR or with more time.
            return True
        if (entry.raw_text or entry.text_hash) == (staged.raw_text or staged.text_hash):
            return True
        is_unmarked = entry.raw_text is None and staged.older_text in (None, entry.text_hash)
        return is_unmarked and self._is_as_first_stored(entry, staged)

    def has_same_cells_kept(self, entry: Any, staged: StagedRecord) -> bool:
        """Whether a record whose `keep` values differ from the stored ones has the same cells behind them."""
        if staged.is_unreadable:
            return True
        stored = digest_of_keep(entry.keep) if entry.raw_keep is None else entry.raw_keep
        if not entry.unreadable and stored == (staged.keep_hash if staged.raw_keep is None else staged.raw_keep):
            return True
        is_unmarked = entry.raw_keep is None and staged.older_keep in (None, stored)
        has_same_columns = json.loads(entry.keep).keys() == json.loads(staged.keep or "{}").keys()
        return is_unmarked and has_same_columns and self._is_as_first_stored(entry, staged)

    def _is_as_first_stored(self, entry: Any, staged: StagedRecord) -> bool:
        """Whether the file is unchanged since release 1.0 stored it. That kept no hash, so its time has to tell."""
        if staged.modified is None:
            return False
        if entry.state == State.PENDING and not rows_with_tasks(self._store, [entry.row_id], *ON_THEIR_WAY):
            return False
        if staged.modified > self._last_read(None if entry.state == State.PENDING else entry.run_id):
            return False
        start = sa.select(sa.func.substr(inputs.c.text, 1, 2000))
        stored = self._store.db.execute(start.where(self._store.ours(inputs), inputs.c.record_id == staged.id)).scalar()
        return bool(staged.is_unreadable) or date_line(stored or "") == date_line(
            self._staged_input.texts([staged.id])[staged.id]
        )

    def _start_of_run(self, run_id: str | None) -> float:
        """When this run began. For an import's id, it is the last run before that, since ids sort by time."""
        before = sa.true() if run_id is None else runs.c.run_id <= run_id
        query = sa.select(runs.c.started_at).where(self._store.ours(runs), before).order_by(runs.c.started_at.desc())
        started = self._store.db.execute(query.limit(1)).scalar()
        return started.timestamp() if started else 0
