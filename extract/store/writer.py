"""The one writer. A row, its ledger entry and its audit trail commit together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from extract.database_url import cause_of
from extract.records import FAILED_RUNS_TO_REJECT, Accepted, Deferred, Outcome, Problem, Reason, Rejected
from extract.secrets import strike
from extract.store.database import refuses_a_value
from extract.store.rejects import close_rejects, open_rejects
from extract.store.results import ResultTables
from extract.store.session import Store
from extract.store.tables import RejectStatus, State, attempts, ledger
from extract.store.types import now
from extract.text import dump_json, storable


class Writer:
    def __init__(self, store: Store, results: ResultTables, run_id: str, fingerprint: str) -> None:
        self.store = store
        self.results = results
        self.run_id = run_id
        self.fingerprint = fingerprint
        self._update_entry = ledger.update().where(store.ours(ledger), ledger.c.record_id == sa.bindparam("record"))
        self._insert_attempt = attempts.insert()

    def write(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Store outcomes of distinct records. Returns them as stored: the database can refuse a row."""
        outcomes = [_given_up_on(outcome) for outcome in outcomes]
        try:
            with self.store.db.transaction():
                self._write(outcomes)
            return outcomes
        except sa.exc.DBAPIError as error:
            if not refuses_a_value(error):
                raise
            if len(outcomes) > 1:
                return [stored for outcome in outcomes for stored in self.write([outcome])]
            if not isinstance(result := outcomes[0].result, Accepted):
                raise
            problem = Problem(f"The database refused the row: {cause_of(error)}.")
            return self.write([replace(outcomes[0], result=Rejected(Reason.DATABASE_ERROR, [problem], result.answer))])

    def _write(self, outcomes: Sequence[Outcome]) -> None:
        settled = [each for each in outcomes if not isinstance(each.result, Deferred)]
        close_rejects(self.store, [each.job.id for each in settled if each.job.has_reject], RejectStatus.SUPERSEDED)
        if accepted := [(each, each.result) for each in outcomes if isinstance(each.result, Accepted)]:
            self._accept(accepted)
        if rejected := [(each, each.result) for each in outcomes if isinstance(each.result, Rejected)]:
            open_rejects(self.store, rejected, self.run_id, self.fingerprint)
            self.store.db.execute(self._update_entry, [self._settled(each, State.REJECTED) for each, _ in rejected])
        failed = [
            {
                "record": each.job.id,
                "last_failure": storable(each.result.failure),
                "failed_runs": each.job.failed_runs + each.result.others_succeeded,
            }
            for each in outcomes
            if isinstance(each.result, Deferred) and each.result.failure
        ]
        if failed:
            self.store.db.execute(self._update_entry, failed)
        self._audit(outcomes)

    def _accept(self, accepted: Sequence[tuple[Outcome, Accepted]]) -> None:
        moment = now()
        rows, entries = [], []
        for outcome, result in accepted:
            job, made_under = outcome.job, outcome.fingerprint or self.fingerprint
            bookkeeping = {
                "_run_id": self.run_id,
                "_updated_at": moment,
                "_model": outcome.model,
                "_stale": made_under != self.fingerprint,
                "_corrected": bool(job.corrections),
            }
            rows.append((job, result.values, bookkeeping))
            row = {"row_hash": job.text_hash, "fingerprint": made_under, "model": outcome.model}
            entries.append(self._settled(outcome, State.ACCEPTED) | row | {"answer": dump_json(result.answer)})
        self.results.replace(rows)
        self.store.db.execute(self._update_entry, entries)

    def _settled(self, outcome: Outcome, state: State) -> dict[str, Any]:
        cleared = {"failed_runs": 0, "last_failure": None, "batch": None}
        return {"record": outcome.job.id, "state": state.value, "run_id": self.run_id, **cleared}

    def _audit(self, outcomes: Sequence[Outcome]) -> None:
        moment = now()
        lines = [
            {
                "table_name": self.store.table,
                "record_id": outcome.job.id,
                "run_id": self.run_id,
                "at": moment,
                "kind": attempt.kind,
                "mode": attempt.mode,
                "model": outcome.model,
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
            for attempt in outcome.attempts
        ]
        if lines:
            self.store.db.execute(self._insert_attempt, lines)


def _safe(text: str) -> str:
    return text and storable(strike(text))


def _given_up_on(outcome: Outcome) -> Outcome:
    result = outcome.result
    if isinstance(result, Deferred) and result.is_final_for(outcome.job):
        message = f"The provider failed on it in {FAILED_RUNS_TO_REJECT} runs while others succeeded: {result.failure}"
        return replace(outcome, result=Rejected(Reason.PROVIDER_ERROR, [Problem(message)]))
    return outcome
