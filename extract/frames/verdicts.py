"""What became of each row of a frame."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import sqlalchemy as sa

from extract.config.secrets import strike
from extract.frames.result import Finding, NoRow
from extract.records import LIST, Accepted, Problem, Reason, Row, Settlement
from extract.schema.asking import Brief
from extract.schema.loaders import ValuesWithInstance
from extract.sources.frames import FrameSource
from extract.store.db import IS_AN_ITEM, RejectStatus, State, Store, TaskState, chunks, ledger, load_problems, rejects
from extract.store.rows import entries_where, forgotten_among, rows_in
from extract.store.schemas import check_row
from extract.store.tasks import has_task, open_tasks_of
from extract.text import storable

PENDING = "pending"
_NOT_YET = NoRow(PENDING, "")
_BLANK = NoRow("blank", "The text is empty or null, so it was not sent.")
_DISMISSED = NoRow("dismissed", "A reviewer has dismissed it.")
_FORGOTTEN = NoRow("forgotten", "`extract forget` erased this id for good. To extract the text, give it a new id.")
_ROWS_NAMED = 5


def rows_set_aside(source: FrameSource, *, keep_last: bool) -> dict[int, NoRow]:
    """Return the rows that have no text, or whose id stands for another text too, by position."""
    aside = {position: _BLANK for position, text in enumerate(source.texts) if not text or text.isspace()}
    for position, text in enumerate(source.texts if source.documents else ()):
        if text and (cause := source.documents[text].unreadable):
            aside[position] = NoRow(Reason.UNREADABLE.value, cause)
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
        # By row id, the record and the finding of each row that the run has made under today's fingerprint.
        self._fresh: dict[str, tuple[str, Finding]] = {}
        # By record, what the store has besides. A record is here once it has been tried.
        self._stored = defaultdict[str, list[Finding]](list)
        # How many of the stored answers were made under another fingerprint.
        self.stale = 0

    def take(self, settlements: Sequence[Settlement]) -> None:
        for settlement in settlements:
            if isinstance(settlement.result, Accepted) and settlement.fingerprint in (None, self._brief.fingerprint):
                row, values = settlement.row, cast(ValuesWithInstance, settlement.result.values)
                self._fresh[row.id] = row.input.id, _finding(row, values, settlement.model)

    def drop(self, ids: Sequence[str]) -> None:
        for id in ids:
            self._fresh.pop(id, None)

    def read(self, store: Store, texts: Mapping[str, str], is_stored_in: Callable[[Any, str], bool]) -> None:
        """Read the stored verdicts on these texts, which are by record id, apart from those that the run has made.

        An answer is validated again, since only that gives an instance, and the class may have changed.
        """
        was_tried = (ledger.c.state != State.PENDING) | IS_AN_ITEM | has_task(TaskState.FAILED)
        is_of_its_text = ledger.c.state.not_in((State.UNLISTED, State.GONE))
        for ids in chunks(id for id in texts if self._brief.many or id not in self._fresh):
            found = defaultdict(list, {id: [Finding(_FORGOTTEN)] for id in forgotten_among(store, ids)})
            for entries in chunks(entries_where(store, ledger.c.record_id.in_(ids), was_tried, is_of_its_text)):
                # After a dry run or an early stop, the ledger may still have an older text.
                entries = [entry for entry in entries if is_stored_in(entry, texts[entry.record_id])]
                for record_id, findings in self._findings(store, entries):
                    found[record_id] += findings
            self._stored.update(found)

    def by_record(self, ids: Iterable[str], unanswered: NoRow) -> dict[str, list[Finding]]:
        """Return the findings on each of these records. Its own comes first, then its items' in the text's order."""
        fresh = defaultdict[str, list[Finding]](list)
        for record_id, found in self._fresh.values():
            fresh[record_id].append(found)
        by_id = {}
        for id in ids:
            findings = [*self._stored.get(id, ()), *fresh.get(id, ())]
            # Only the store can tell that the fresh items are all that a record has.
            if not findings or (self._brief.many and id not in self._stored):
                findings.append(Finding(_NOT_YET))
            findings = [one._replace(verdict=unanswered) if one.verdict is _NOT_YET else one for one in findings]
            by_id[id] = _in_the_order_of_the_text(findings) if len(findings) > 1 else findings
        return by_id

    def _findings(self, store: Store, entries: Sequence[Any]) -> Iterator[tuple[str, list[Finding]]]:
        """Yield each entry's record, with the entry's finding unless it needs none."""
        ids = [entry.row_id for entry in entries if entry.row_id not in self._fresh]
        rejected, tasks = _open_rejects(store, ids), open_tasks_of(store, ids)
        for entry, row in zip(entries, rows_in(store, entries), strict=True):
            is_a_whole_list = row.item == LIST and entry.state == State.ACCEPTED
            was_left_behind = entry.state == State.DISMISSED and row.place and row.place.text_hash != row.input.hash
            if row.id in self._fresh or is_a_whole_list or was_left_behind:
                yield row.input.id, []
                continue
            failure = tasks[row.id].last_failure if row.id in tasks else None
            verdict = rejected.get(row.id) or self._verdict(entry, row, failure)
            yield row.input.id, [_finding(row, verdict, None if isinstance(verdict, NoRow) else entry.model)]

    def _verdict(self, entry: Any, row: Row, failure: str | None) -> ValuesWithInstance | NoRow:
        if entry.state == State.DISMISSED:
            return _DISMISSED
        if entry.state != State.ACCEPTED:
            return NoRow(PENDING, failure) if failure else _NOT_YET
        self.stale += (is_stale := entry.fingerprint != self._brief.fingerprint)
        if isinstance(verdict := check_row(self._brief.schema, entry, row), Accepted):
            return cast(ValuesWithInstance, verdict.values)
        if is_stale:
            return NoRow("stale", f"Its stored answer does not fit today's class: {_told(verdict.problems)}")
        return NoRow(verdict.reason.value, _told(verdict.problems))


def _finding(row: Row, verdict: ValuesWithInstance | NoRow, model: str | None) -> Finding:
    if not row.item:
        return Finding(verdict, model)
    return Finding(verdict, model, row.id, row.item, row.span[0] if row.span else None)


def _in_the_order_of_the_text(findings: list[Finding]) -> list[Finding]:
    """Sort one record's findings. An item with no place in the text follows the one that has the number before its."""
    starts, start = {}, -1
    for found in sorted(findings, key=lambda found: found.item):
        starts[found.item] = start = start if found.start is None else found.start
    return sorted(findings, key=lambda found: (starts[found.item], found.item))


def _open_rejects(store: Store, ids: Collection[str]) -> dict[str, NoRow]:
    query = sa.select(rejects.c.row_id, rejects.c.reason, rejects.c.problems).where(
        store.ours(rejects), rejects.c.row_id.in_(ids), rejects.c.status == RejectStatus.OPEN
    )
    return {id: NoRow(reason, _told(load_problems(problems))) for id, reason, problems in store.db.execute(query)}


def _told(problems: list[Problem]) -> str:
    return storable(strike("; ".join(map(str, problems))))
