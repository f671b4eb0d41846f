"""Keeping a table's matches in line with its rows, its master tables and the answers that have come. It sends nothing.

    an answer ─▶ held, while a value waits ─▶ a row, or an `unmatched` reject ─▶ either, as the master table changes

A held answer is in the ledger and not in the table. A row that is there already stays while it waits, marked `_stale`.
"""

import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from extract.matching.columns import empty_columns, write_columns
from extract.matching.masters import Masters
from extract.matching.mentions import Mention, mentions_in, values_by_path
from extract.matching.row_ties import RowTies
from extract.matching.tying import faults_in, waits
from extract.records import Accepted, Reason, Rejected, Row, Settlement, Verdict, dotted
from extract.schema.validation import Schema
from extract.store.db import (
    IS_DELETED,
    IS_HELD,
    OF_A_REVIEW,
    How,
    RejectStatus,
    State,
    has_a_tie,
    ledger,
    tables,
)
from extract.store.rows import (
    IS_REJECTED_AS_UNMATCHED,
    IS_TIED,
    Tie,
    Writer,
    close_rejects,
    entries_where,
    entry_pages,
    parts_of,
    question_store,
    rows_in,
    update_entries,
)
from extract.store.schemas import check_row
from extract.text import counted, parse_json

log = logging.getLogger("extract")

_TIE, _QUESTION = tables.ties.c, ledger.alias("question")
_WAITS = _TIE.how == How.WAITING
# A row that `on_missing` has deleted is matched when it is made again.
_IS_LOOKED_AT = IS_TIED & ~(IS_DELETED & ledger.c.row_hash.is_not(None))


class Matcher:
    """The writer's `TieKeeper`. `masters` may be given, if they have been read already."""

    def __init__(self, writer: Writer, schema: Schema, masters: Masters | None = None) -> None:
        self._writer, self._store, self._schema = writer, writer.store, schema
        self.masters = (masters or Masters(self._store.match)).load()
        self._ties = RowTies(self._store, self.masters)
        # The ties that `tie` has made, until `settle` takes them.
        self._made: dict[str, list[Tie]] = {}
        # The stored rows whose matches have changed since the user was last told. No count of a summary has them.
        self._untold: set[str] = set()

    def tie(self, accepted: Sequence[tuple[Settlement, Accepted]]) -> set[str]:
        layout, mentions = self._schema.layout, {}
        for given, verdict in accepted:
            values = values_by_path(layout, verdict.values)
            mentions[given.row.id] = mentions_in(layout, given.row, values, verdict.answer)
        self._made = made = self._ties.renew(mentions, asks_again=True).ties
        new = (given.row.id for given, _ in accepted if not given.row.is_stored)
        return {id for id in new if waits(made[id]) or faults_in(made[id])}

    def settle(self, accepted: Sequence[tuple[Settlement, Accepted]]) -> list[Settlement]:
        write_columns(self._writer, [given.row for given, _ in accepted], self._made, are_new=True)
        return self._reject([given for given, _ in accepted], self._made)

    def follow(self, check_stop: Callable[[], None]) -> None:
        store, before = self._store, json.loads(self._store.noted("matches") or "{}")
        if (today := self._as_noted()) != before:
            # Should this be cut short, the next run looks again, even at a master table that is back as it was.
            store.note(matches=json.dumps(_without_signatures(before | today)))
            if gone := before.keys() - today.keys():
                empty_columns(store, [before[field]["column"] for field in gone])
            has_the_same_rules = _without_signatures(today) == _without_signatures(before)
            for ids in self._pages(_IS_LOOKED_AT):
                check_stop()
                self.look_again(self._ties.maybe_outdated(ids) if has_the_same_rules else ids)
            if not today:
                self._writer.results.mark_all_stale(self._writer.fingerprint)
            store.note(matches=json.dumps(today) if today else None)
        self.take_answers(check_stop)

    def take_answers(self, check_stop: Callable[[], None]) -> None:
        """Go on with the rows whose questions have been answered, or are being asked again."""
        its_question = question_store(self._store).ours(_QUESTION), _QUESTION.c.row_id == _TIE.question
        is_open = sa.exists().where(*its_question, _QUESTION.c.state == State.PENDING).correlate(tables.ties)
        has_moved_on = has_a_tie((_WAITS & ~is_open) | (_TIE.how.in_((How.MODEL, How.NONE, How.FAILED)) & is_open))
        # A text that changes and comes back gives its row the state that it had, whatever its ties say.
        is_unsettled = IS_HELD | ((ledger.c.state == State.ACCEPTED) & has_a_tie(_TIE.problem.is_not(None)))
        for ids in self._pages(has_moved_on | (is_unsettled & ~has_a_tie(_WAITS)), _IS_LOOKED_AT):
            check_stop()
            self.look_again(ids)
        if self._untold:
            done = "Would update" if self._store.is_dry_run else "Updated"
            log.info("%s the matches of %s in `%s`.", done, counted(len(self._untold), "row"), self._store.table)
            self._untold.clear()

    def ask_again(self, chosen: sa.ColumnElement[bool]) -> None:
        """Have the questions asked again that every model has failed on, for the rows that are chosen."""
        for ids in self._pages(chosen, IS_REJECTED_AS_UNMATCHED, has_a_tie(_TIE.how == How.FAILED)):
            self.look_again(ids, asks_again=True)

    def look_again(self, ids: Sequence[str], *, asks_again: bool = False) -> None:
        db, look = self._store.db, partial(self._look_at, asks_again=asks_again)
        for entries in entry_pages(self._store, ledger.c.row_id.in_(ids), _IS_LOOKED_AT) if ids else ():
            # An index or a foreign key of the user's may refuse an id, and then the one before must not stay.
            if refused := [entry for entry, _ in db.write_unless_refused(entries, look)]:
                with db.transaction():
                    self._writer.delete_rows([entry.row_id for entry in refused])
                    self._store_anew([entry.row_id for entry in refused])

    def _look_at(self, entries: list[Any], *, asks_again: bool) -> None:
        store, ids = self._store, [entry.row_id for entry in entries]
        rejected = set(store.values(ledger.c.row_id, ledger.c.row_id.in_(ids), IS_REJECTED_AS_UNMATCHED))
        # A held answer has no row and no key that has to stay as it is, so it goes straight to the writer.
        shown = [entry for entry in entries if entry.row_hash or entry.row_id in rejected]
        pairs = list(zip(shown, rows_in(store, shown), strict=True))
        stored = [(entry, row) for entry, row in pairs if row.is_stored]
        made, changed = self._ties.renew(self._mentions_of(pairs), asks_again=asks_again)
        self._untold |= write_columns(self._writer, [row for _, row in stored], made, are_new=False)

        # A reviewer's key stands for the matches that were shown with it.
        reopened = {id for id in rejected if id in changed or not faults_in(made[id])}
        accepted = reopened | {entry.row_id for entry in shown if entry.state == State.ACCEPTED}
        close_rejects(store, list(reopened | (accepted & changed)), RejectStatus.SUPERSEDED)
        update_entries(store, {id: {"state": State.ACCEPTED.value} for id in reopened})

        faulty = ((entry, row) for entry, row in stored if row.id in accepted and faults_in(made[row.id]))
        self._reject([_settlement(entry, row, Accepted(parse_json(entry.answer), {})) for entry, row in faulty], made)
        self._store_anew({entry.row_id for entry in entries if not entry.row_hash} - (rejected - reopened))

    def _mentions_of(self, pairs: Sequence[tuple[Any, Row]]) -> dict[str, list[Mention]]:
        """Return each row's values to match, given its entry. A stored row's are read from the table."""
        layout, mentions = self._schema.layout, {}
        values = self._writer.results.values_of([row.id for _, row in pairs if row.is_stored])
        for entry, row in pairs:
            if not row.is_stored and isinstance(verdict := self._revalidated(entry, row), Accepted):
                values[row.id] = values_by_path(layout, verdict.values)
            mentions[row.id] = mentions_in(layout, row, values.get(row.id, {}), parse_json(entry.answer))
        return mentions

    def _store_anew(self, ids: Collection[str]) -> None:
        """Give the answers that have no row to the writer, which makes rows or rejects of those that do not wait."""
        store, writer = self._store, self._writer
        entries = entries_where(store, ledger.c.row_id.in_(ids), IS_HELD | IS_REJECTED_AS_UNMATCHED) if ids else []
        pairs = zip(entries, rows_in(store, entries), strict=True)
        if settlements := [_settlement(entry, row, self._revalidated(entry, row)) for entry, row in pairs]:
            writer.unless_refused(settlements, writer.put)
        # A row that a reviewer has accepted stays that person's.
        by_people = [entry for entry in entries if entry.state == State.ACCEPTED and entry.run_id.endswith(OF_A_REVIEW)]
        update_entries(store, {entry.row_id: {"run_id": entry.run_id} for entry in by_people})

    def _revalidated(self, entry: Any, row: Row) -> Verdict:
        """Return the verdict on an answer that has no row. It keeps the fields that today's schema lacks."""
        return replace(check_row(self._schema, entry, row), answer=parse_json(entry.answer))

    def _reject(self, accepted: Sequence[Settlement], ties: Mapping[str, list[Tie]]) -> list[Settlement]:
        """Make rejects of the accepted rows whose ties have faults, and return those."""
        rejects = [
            replace(given, result=Rejected(Reason.UNMATCHED, problems, given.result.answer))
            for given in accepted
            if (problems := faults_in(ties[given.row.id]))
        ]
        if rejects:
            stored = (given.row.id for given in rejects if given.row.is_stored)
            # A row stays, marked stale, if a model has only failed, or if the database will not delete it.
            if lost := [id for id in stored if any(tie.problem and tie.how is not How.FAILED for tie in ties[id])]:
                self._store.db.write_unless_refused(lost, self._writer.delete_rows)
            self._writer.put(rejects)
        return rejects

    def _pages(self, *conditions: sa.ColumnElement[bool]) -> Iterator[list[str]]:
        query = sa.select(ledger.c.row_id).where(self._store.ours(ledger), ledger.c.answer.is_not(None), *conditions)
        return ([entry.row_id for entry in page] for page in self._store.pages(query, ledger.c.seq))

    def _as_noted(self) -> dict[str, dict[str, Any]]:
        return {
            dotted(path): {
                "column": [column.table.name, column.name],
                "required": self.masters.is_required(path),
                "signature": self.masters.of(path).signature,
            }
            for path, column in self._writer.results.match_columns.items()
        }


def _without_signatures(noted: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {field: own | {"signature": ""} for field, own in noted.items()}


def _settlement(entry: Any, row: Row, verdict: Verdict) -> Settlement:
    return Settlement(row, verdict, entry.model, entry.fingerprint, tuple(parts_of(entry)))
