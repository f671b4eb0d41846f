"""What became of each row of a frame."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, cast

import sqlalchemy as sa

from extract.config.secrets import strike
from extract.frames.result import NoRow
from extract.records import Accepted, Problem, Reason, Row, Settlement
from extract.schema.asking import Brief
from extract.schema.loaders import ValuesWithInstance
from extract.sources.frames import FrameSource
from extract.store.db import RejectStatus, State, Store, TaskState, chunks, ledger, load_problems, rejects
from extract.store.rows import entry_pages, forgotten_among, rows_in
from extract.store.schemas import check_row
from extract.store.tasks import has_task, open_tasks_of
from extract.text import digest, storable

PENDING = "pending"
_BLANK = NoRow("blank", "The text is empty or null, so it was not sent.")
_DISMISSED = NoRow("dismissed", "A reviewer has dismissed it.")
_FORGOTTEN = NoRow("forgotten", "`extract forget` erased this id for good. To extract the text, give it a new id.")
_ROWS_NAMED = 5


def rows_set_aside(source: FrameSource, *, keep_last: bool) -> dict[int, NoRow]:
    """Return the rows that have no text, or whose id stands for another text too, by position."""
    aside = {position: _BLANK for position, text in enumerate(source.texts) if not text or text.isspace()}
    if len(set(source.ids)) == len(source.ids):
        return aside
    by_id = defaultdict[str, list[int]](list)
    for position, id in enumerate(source.ids):
        if position not in aside:
            by_id[id].append(position)
    for positions in by_id.values():
        if others := [one for one in positions if source.texts[one] != source.texts[positions[-1]]]:
            named = ", ".join(map(str, positions[:_ROWS_NAMED])) + ", …" * (len(positions) > _ROWS_NAMED)
            problem = (
                f"Row {positions[-1]} has the same id, and its text replaces this one."
                if keep_last
                else f'Rows {named} have this id, with different texts. Give each its own, or on_duplicate="last".'
            )
            aside |= dict.fromkeys(others if keep_last else positions, NoRow(Reason.DUPLICATE_ID.value, problem))
    return aside


class Verdicts:
    """What became of a frame's records. It watches the run for the rows that are made, and reads the rest."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        # By id, the rows that the run has made under today's fingerprint.
        self.fresh: dict[str, ValuesWithInstance] = {}
        # By id, the model that each row is from.
        self.answered_by: dict[str, str | None] = {}
        # How many of the records have a stored answer that was made under another fingerprint.
        self.stale = 0

    def take(self, settlements: Sequence[Settlement]) -> None:
        for settlement in settlements:
            if isinstance(settlement.result, Accepted) and settlement.fingerprint in (None, self._brief.fingerprint):
                self.fresh[settlement.row.id] = cast(ValuesWithInstance, settlement.result.values)
                self.answered_by[settlement.row.id] = settlement.model

    def drop(self, ids: Sequence[str]) -> None:
        for id in ids:
            self.fresh.pop(id, None)
            self.answered_by.pop(id, None)

    def stored(self, store: Store, texts: Mapping[str, str]) -> Iterator[tuple[str, ValuesWithInstance | NoRow]]:
        """Yield the id and the stored verdict of each of these texts, which are by id, that was ever tried.

        An answer is validated again, since only that gives an instance, and the class may have changed.
        """
        was_tried = (ledger.c.state != State.PENDING) | has_task(TaskState.FAILED)
        for ids in chunks(texts):
            yield from dict.fromkeys(forgotten_among(store, ids), _FORGOTTEN).items()
            rejected = _open_rejects(store, ids)
            failures = {id: tasks.last_failure for id, tasks in open_tasks_of(store, ids).items()}
            for entries in entry_pages(store, ledger.c.row_id.in_(ids), was_tried):
                for entry, row in zip(entries, rows_in(store, entries), strict=True):
                    # After a dry run or an early stop, the ledger may still have an older text.
                    if row.input.hash == digest(texts[row.id]):
                        yield row.id, rejected.get(row.id) or self._verdict(entry, row, failures.get(row.id))

    def _verdict(self, entry: Any, row: Row, failure: str | None) -> ValuesWithInstance | NoRow:
        if entry.state != State.ACCEPTED:
            return _DISMISSED if entry.state == State.DISMISSED else NoRow(PENDING, failure or "")
        self.stale += (is_stale := entry.fingerprint != self._brief.fingerprint)
        if isinstance(verdict := check_row(self._brief.schema, entry, row), Accepted):
            self.answered_by[row.id] = entry.model
            return cast(ValuesWithInstance, verdict.values)
        if is_stale:
            return NoRow("stale", f"Its stored answer does not fit today's class: {_told(verdict.problems)}")
        return NoRow(verdict.reason.value, _told(verdict.problems))


def _open_rejects(store: Store, ids: Collection[str]) -> dict[str, NoRow]:
    query = sa.select(rejects.c.row_id, rejects.c.reason, rejects.c.problems).where(
        store.ours(rejects), rejects.c.row_id.in_(ids), rejects.c.status == RejectStatus.OPEN
    )
    return {id: NoRow(reason, _told(load_problems(problems))) for id, reason, problems in store.db.execute(query)}


def _told(problems: list[Problem]) -> str:
    return storable(strike("; ".join(map(str, problems))))
