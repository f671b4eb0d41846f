"""The one writer. A row, its evidence, its ledger entry and its audit trail commit together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import sqlalchemy as sa

from extract.config.database_url import cause_of
from extract.config.secrets import strike
from extract.records import Accepted, Attempt, Deferred, FieldPath, JsonObject, Outcome, Problem, Reason, Rejected
from extract.store.db import IS_DELETED, RejectStatus, Store, attempts, missing, now, tables
from extract.store.rows import corrections, ledger
from extract.store.rows.evidence import EvidenceKeeper
from extract.store.rows.rejects import close_rejects, open_rejects
from extract.store.rows.replaced import keep_earlier_values
from extract.store.rows.results import ResultTables
from extract.store.tasks import texts
from extract.text import storable

# No server cuts a prompt to fewer.
_FEWEST_TOKENS_CUT = 500


class Watcher(Protocol):
    """Wants a run's rows as they are made, and not from the tables."""

    def take(self, outcomes: Sequence[Outcome]) -> None:
        """Take outcomes just before they are stored, so that what was paid for arrives even if the database fails."""

    def drop(self, ids: Sequence[str]) -> None:
        """Drop the rows that the database has refused, or that will be asked for again."""


class Writer:
    def __init__(
        self, store: Store, results: ResultTables, run_id: str, fingerprint: str, watcher: Watcher | None = None
    ) -> None:
        self.store = store
        self._watcher = watcher
        self.results = results
        self.run_id = run_id
        self.fingerprint = fingerprint
        self.evidence = EvidenceKeeper(store, results) if store.keeps_evidence else None
        self._insert_attempt = attempts.insert()
        self._has_missing = store.count(missing) > 0

    def write(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Store outcomes, of which at most one settles each record.

        Returns them as stored: the database can refuse a row.
        """
        if self._watcher:
            self._watcher.take(outcomes)
        try:
            with self.store.db.transaction():
                self._write(outcomes)
            return list(outcomes)
        except sa.exc.DBAPIError as error:
            if not self.store.db.dialect.refuses_a_value(error):
                raise
            if len(outcomes) > 1:
                return [stored for outcome in outcomes for stored in self.write([outcome])]
            if not isinstance(result := outcomes[0].result, Accepted):
                raise
            if self._watcher:
                self._watcher.drop([outcomes[0].job.id])
            return self.write([replace(outcomes[0], result=refused_row(cause_of(error), result))])

    def show_as_missing(self, ids: Sequence[str]) -> None:
        """Bring these records' rows in line with the list of missing records. Call it inside a transaction."""
        self._has_missing, store = True, self.store
        query = sa.select(tables.ledger.c.row_id).where(store.ours(tables.ledger), tables.ledger.c.row_id.in_(ids))
        if deleted := store.db.execute(query.where(IS_DELETED)).scalars().all():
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
        if self._watcher:
            self._watcher.drop(ids)
        ledger.mark_withdrawn(self.store, ids)
        self.results.mark_stale(self.fingerprint, ids)

    def _write(self, outcomes: Sequence[Outcome]) -> None:
        # A fill that fails leaves the row as it is, and one that passes leaves it with its reviewer.
        settled = [each for each in outcomes if not (each.job.fill or isinstance(each.result, Deferred))]
        close_rejects(self.store, [each.job.id for each in settled if each.job.has_reject], RejectStatus.SUPERSEDED)
        accepted = [(each, each.result) for each in settled if isinstance(each.result, Accepted)]
        if accepted and not self.store.is_in_memory:
            self._store_rows(accepted)
        if rejected := [(each, each.result) for each in settled if isinstance(each.result, Rejected)]:
            open_rejects(self.store, rejected, self.run_id, self.fingerprint)
            with_rows = [outcome.job.id for outcome, _ in rejected if outcome.job.has_row]
            if untrusted := ledger.withdrawn_among(self.store, with_rows):
                # A row that the database will not delete stays stale.
                self.store.db.write_unless_refused(untrusted, self.delete_rows)
        if len(settled) < len(outcomes):
            self._fill_rows(outcomes)
        ledger.record(self.store, outcomes, self.run_id, self.fingerprint)
        if self.evidence:
            self.evidence.update([each.job.id for each in outcomes if isinstance(each.result, Accepted)])
        if self._has_missing:
            # A batch's result or a reviewer's correction can arrive after its record has left.
            self.show_as_missing([each.job.id for each in outcomes if isinstance(each.result, Accepted)])
        texts.keep(self.store, outcomes, self.run_id, self.fingerprint)
        self._audit(outcomes)

    def _store_rows(self, accepted: Sequence[tuple[Outcome, Accepted]]) -> None:
        moment, rows = now(), []
        for outcome, result in accepted:
            bookkeeping = {
                "_run_id": self.run_id,
                "_updated_at": moment,
                "_model": outcome.model,
                "_stale": outcome.fingerprint not in (None, self.fingerprint),
                "_corrected": bool(outcome.job.corrections),
            }
            rows.append((outcome.job, result.values, bookkeeping))
        jobs = [job for job, _, _ in rows]
        keep_earlier_values(self.store, self.results, jobs, self.run_id)
        self.results.leftovers.clear_those_of_other_texts(jobs)
        corrections.retire_those_of_other_texts(self.store, [job.id for job in jobs if job.has_row])
        self.results.replace(rows)

    def _fill_rows(self, outcomes: Sequence[Outcome]) -> None:
        alike = defaultdict[tuple[tuple[FieldPath, ...], bool], dict[str, JsonObject]](dict)
        for each in outcomes:
            if (fill := each.job.fill) and isinstance(each.result, Accepted):
                alike[fill.written, fill.fingerprint != self.fingerprint][each.job.id] = each.result.values
        for (fields, is_stale), rows in alike.items():
            self.results.update(rows, fields, {"_run_id": self.run_id, "_updated_at": now(), "_stale": is_stale})

    def _audit(self, outcomes: Sequence[Outcome]) -> None:
        moment = now()
        lines = [
            {
                "table_name": self.store.table,
                "row_id": outcome.job.id,
                "run_id": self.run_id,
                "at": moment,
                "kind": attempt.kind,
                "mode": attempt.mode,
                "model": attempt.model,
                "scope": attempt.scope.key or None,
                "input_tokens": attempt.usage.input,
                "output_tokens": attempt.usage.output,
                "cached_tokens": attempt.usage.cached,
                "reasoning_tokens": attempt.usage.reasoning,
                "cost_usd": attempt.cost,
                "seconds": attempt.seconds,
                "error": _safe(attempt.error),
                "asked": _safe(attempt.asked),
                "answer": _safe(attempt.answer),
            }
            for outcome in outcomes
            for attempt in (_for_redoing(outcome.attempts) if self.store.is_in_memory else outcome.attempts)
        ]
        self.store.db.write_many(self._insert_attempt, lines)


def refused_row(cause: str, accepted: Accepted) -> Rejected:
    return Rejected(Reason.DATABASE_ERROR, [Problem(f"The database refused the row: {cause}.")], accepted.answer)


def _for_redoing(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return only as much of the attempts as finds an answer that has to be redone."""
    return [
        replace(attempt, asked="", answer="")
        for attempt in attempts
        if attempt.kind == "reading" or attempt.usage.input * (attempt.scope.shared or 1) >= _FEWEST_TOKENS_CUT
    ]


def _safe(text: str) -> str:
    return text and storable(strike(text))
