"""The one writer of rows. A row's values or reject, its evidence and its ledger entry commit together."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Protocol, TypeVar

import sqlalchemy as sa

from extract.config.database import cause_of
from extract.records import Accepted, Part, Problem, Reason, Rejected, Row, Settlement
from extract.store.db import IS_DELETED, RejectStatus, Store, missing, now, tables
from extract.store.rows import corrections, ledger
from extract.store.rows.evidence import EvidenceKeeper
from extract.store.rows.rejects import close_rejects, open_rejects
from extract.store.rows.replaced import keep_earlier_values, keep_values
from extract.store.rows.results import ResultTables
from extract.store.tasks import end_tasks
from extract.tasks import Outcome


class Watcher(Protocol):
    """Wants a run's rows as they are made, and not from the tables."""

    def take(self, settlements: Sequence[Settlement]) -> None:
        """Take verdicts just before they are stored, so that what was paid for arrives even if the database fails."""

    def drop(self, ids: Sequence[str]) -> None:
        """Drop the rows that the database has refused, or that will be asked for again."""


class TieKeeper(Protocol):
    """Keeps the matches of a table's rows in line with their values. Only `follow` is called outside a transaction."""

    def follow(self, check_stop: Callable[[], None]) -> None:
        """Bring all rows in line with the master tables, and with the answers that have come."""

    def tie(self, accepted: Sequence[tuple[Settlement, Accepted]]) -> set[str]:
        """Match the values of answers that are about to be stored. Return the ids of those that give no row yet."""

    def settle(self, accepted: Sequence[tuple[Settlement, Accepted]]) -> list[Settlement]:
        """Give those rows their matches, once they are stored. Return the rejects that some have become."""

    def look_again(self, ids: Sequence[str]) -> None:
        """Match these rows anew."""


_Written = TypeVar("_Written", Settlement, Outcome)


class Writer:
    def __init__(
        self, store: Store, results: ResultTables, run_id: str, fingerprint: str, watcher: Watcher | None = None
    ) -> None:
        self.store = store
        self.results = results
        self.run_id = run_id
        self.fingerprint = fingerprint
        self.watcher = watcher
        self.evidence = EvidenceKeeper(store, results) if store.keeps_evidence else None
        # `prepare_tables` sets it, for a table that has or had matches.
        self.matcher: TieKeeper | None = None
        self._has_missing = store.count(missing) > 0

    def write(self, settlements: Sequence[Settlement]) -> list[Settlement]:
        """Store verdicts that no request has led to, which ends any work on their rows. Return them as stored."""
        unmatched: dict[str, Settlement] = {}

        def write(some: Sequence[Settlement]) -> None:
            end_tasks(self.store, [(settlement.row.id, settlement.result) for settlement in some])
            unmatched.update((reject.row.id, reject) for reject in self.put(some))

        if self.watcher:
            self.watcher.take(settlements)
        stored = self.unless_refused(settlements, write)
        return [unmatched.get(one.row.id, one) if isinstance(one.result, Accepted) else one for one in stored]

    def unless_refused(
        self, given: Sequence[_Written], write: Callable[[Sequence[_Written]], object]
    ) -> list[_Written]:
        """Call `write` in a transaction. A row that the database refuses is written, and returned, as a reject."""
        try:
            with self.store.db.transaction():
                write(given)
            return list(given)
        except sa.exc.DBAPIError as error:
            if not self.store.db.dialect.refuses_a_value(error):
                raise
            if len(given) > 1:
                return [stored for one in given for stored in self.unless_refused([one], write)]
            if not isinstance((refused := copy(given[0])).result, Accepted):
                raise
            if self.watcher:
                self.watcher.drop([refused.row.id])
            refused.result = refused_row(cause_of(error), refused.result)
            return self.unless_refused([refused], write)

    def put(self, settlements: Sequence[Settlement]) -> list[Settlement]:
        """Store at most one verdict for each row, as its values or as a reject. Call it inside `unless_refused`.

        Return the rejects that accepted answers have become, for lack of a match.
        """
        reviewed = [settlement.row.id for settlement in settlements if settlement.row.is_under_review]
        close_rejects(self.store, reviewed, RejectStatus.SUPERSEDED)
        accepted = [(given, given.result) for given in settlements if isinstance(given.result, Accepted)]
        held = self.matcher.tie(accepted) if self.matcher and accepted else ()
        rows = [pair for pair in accepted if pair[0].row.id not in held] if held else accepted
        if rows and self.store.has_a_table and not self.store.is_in_memory:
            self._store_rows(rows)
        if rejected := [(given, given.result) for given in settlements if isinstance(given.result, Rejected)]:
            open_rejects(self.store, rejected, self.run_id, self.fingerprint)
            stored = [settlement.row.id for settlement, _ in rejected if settlement.row.is_stored]
            if untrusted := ledger.withdrawn_among(self.store, stored):
                # A row that the database will not delete stays stale.
                self.store.db.write_unless_refused(untrusted, self.delete_rows)
        ledger.record(self.store, settlements, self.run_id, self.fingerprint)
        if held:
            ledger.mark_rows_lost(self.store, list(held))
        self.after_storing([settlement.row.id for settlement, _ in rows])
        return self.matcher.settle(accepted) if self.matcher and accepted else []

    def put_list(self, row: Row, parts: Sequence[Part]) -> None:
        """Note that a record's list is whole. Call it inside a transaction."""
        close_rejects(self.store, [row.id] * row.is_under_review, RejectStatus.SUPERSEDED)
        ledger.record_list(self.store, row.id, self.run_id, parts)

    def before_new_texts(self, record_ids: Sequence[str]) -> None:
        """Act on the inputs whose texts are about to be replaced, in that transaction. Only an inbox has to."""

    def after_new_notes(self, record_ids: Sequence[str]) -> None:
        """Act on the inputs that have the same text, and new `keep` values or a new file. Only an inbox has to."""

    def remove_rows(self, ids: Sequence[str]) -> None:
        """Delete the rows of items that their record no longer has, and keep what they held for `show`."""
        if self.watcher:
            self.watcher.drop(ids)
        if not self.store.is_in_memory:
            keep_values(self.store, self.results, ids, self.run_id)
        self.delete_rows(ids)

    def after_storing(self, ids: Sequence[str]) -> None:
        """Bring the evidence and the marks of missing records up to date, once these rows have new values."""
        if self.evidence and ids:
            self.evidence.update(ids)
        if self._has_missing and ids:
            # An answer or a reviewer's correction can arrive after its record has left.
            self.show_as_missing(ids)

    def rematch(self, ids: Sequence[str]) -> None:
        """Bring the matches up to date, once these rows have new values that did not come through `put`."""
        if self.matcher and ids:
            self.matcher.look_again(ids)

    def show_as_missing(self, ids: Sequence[str]) -> None:
        """Bring these records' rows in line with the list of missing records. Call it inside a transaction."""
        self._has_missing = True
        if deleted := self.store.values(tables.ledger.c.row_id, tables.ledger.c.row_id.in_(ids), IS_DELETED):
            if self.evidence:
                self.evidence.update(deleted)
            self.results.delete(deleted)
        self.results.mark_missing(ids, {"_run_id": self.run_id, "_updated_at": now()})

    def delete_rows(self, ids: Sequence[str]) -> None:
        """Take these records' rows out of every table, and keep their answers. Call it inside a transaction."""
        ledger.mark_rows_lost(self.store, ids)
        if self.evidence:
            self.evidence.update(ids)
        self.results.delete(ids)

    def withdraw(self, ids: Sequence[str]) -> None:
        """Have these records asked again. Each row stays, marked stale, until then. Call it inside a transaction."""
        if self.watcher:
            self.watcher.drop(ids)
        ledger.mark_withdrawn(self.store, ids)
        self.results.mark_stale(self.fingerprint, ids)

    def _store_rows(self, accepted: Sequence[tuple[Settlement, Accepted]]) -> None:
        moment, lines = now(), []
        for settlement, verdict in accepted:
            bookkeeping = {
                "_run_id": self.run_id,
                "_updated_at": moment,
                "_model": settlement.model,
                "_stale": settlement.fingerprint not in (None, self.fingerprint),
                "_corrected": bool(settlement.row.corrections),
            }
            lines.append((settlement.row, verdict.values, bookkeeping))
        rows = [row for row, _, _ in lines]
        keep_earlier_values(self.store, self.results, rows, self.run_id)
        self.results.leftovers.clear_those_of_other_texts(rows)
        corrections.retire_those_of_other_texts(self.store, [row.id for row in rows if row.is_stored])
        self.results.replace(lines)


def refused_row(cause: str, accepted: Accepted) -> Rejected:
    return Rejected(Reason.DATABASE_ERROR, [Problem(f"The database refused the row: {cause}.")], accepted.answer)
