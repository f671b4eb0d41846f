"""Committing a run's outcomes, with its totals and its alarm, and redoing those that a monitor no longer trusts."""

import logging
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from extract.backends import Findings
from extract.errors import RunStopped, StopReason
from extract.records import Accepted, CheckResults, Reason, Rejected
from extract.runner.model_chain import ModelChain
from extract.spending import Spending, Totals
from extract.store.db import chunks
from extract.store.rows import Writer
from extract.store.schemas import describe_failure
from extract.store.tasks import key_of_a_prompt, load_checks, save_checks, update_run
from extract.store.work import Suspect, answered_from_cut_prompts, answered_since, recent_cut_counts, write_outcomes
from extract.tasks import Outcome
from extract.text import counted, dump_json
from extract.wording import command_note, setting, worded

log = logging.getLogger("extract")
# With `max_reject_rate` set, a run that starts this badly is not worth paying for.
_HOPELESS_AFTER = 20
_HOPELESS_RATE = 0.9


class OutcomeRecorder:
    """Stores a run's outcomes, and counts them. `prepare_redoing` is called once rows have been made pending again."""

    def __init__(
        self, writer: Writer, models: ModelChain, max_reject_rate: float | None, prepare_redoing: Callable[[], None]
    ) -> None:
        self._writer, self._prepare_redoing = writer, prepare_redoing
        self.store = writer.store
        self._models = models
        self._max_reject_rate = max_reject_rate
        self._prompts_saved = 0
        self.accepted = self.rejected = self.reused = self._no_match = 0
        # The jobs whose goal failed and left their row as it was, and a sentence on the first.
        self._given_up = 0
        self._first_given_up = ""
        # Records that were settled or put off.
        self.handled = 0
        self._parts = 0
        self._withdrawn: set[str] = set()
        self._monitors = [(backend.settings.name, backend.monitor) for backend in models.backends if backend.monitor]
        self._saved_checks: dict[str, CheckResults] = {}
        spot_checks, cuts = load_checks(self.store), recent_cut_counts(self.store)
        for name, monitor in self._monitors:
            monitor.recall(Findings(spot_checks, frozenset(count for model, count in cuts if model == name)))

    def commit(self, outcomes: list[Outcome], uncounted: Spending | None = None) -> list[Outcome]:
        """Store outcomes with the run's totals, so that even a killed run shows what it cost. Return them as stored.

        `uncounted` is a bill that counts only once it is stored, since the next run would otherwise read it again.
        """
        store, added = self.store, Spending()
        added.add(uncounted or Spending())
        with store.db.transaction():
            stored = write_outcomes(self._writer, outcomes)
            passed = [outcome for outcome in stored if isinstance(outcome.result, Accepted)]
            rows = [outcome for outcome in passed if outcome.job.goal.gives_a_row]
            makers = Counter([outcome.model for outcome in rows])
            added.add(Spending({model: Totals(accepted=count) for model, count in makers.items() if model}))
            failed = [(outcome.job, outcome.result) for outcome in stored if isinstance(outcome.result, Rejected)]
            reasons = [rejected.reason for job, rejected in failed if job.goal.can_reject]
            counts = {
                "accepted": self.accepted + len(rows),
                "rejected": self.rejected + len(reasons),
                "reused": self.reused + sum(outcome.is_reused and outcome.job.goal.is_a_record for outcome in passed),
            }
            by_store = self._models.account.counts | {store.table: counts}
            in_all = {key: sum(own[key] for own in by_store.values()) for key in counts}
            update_run(store, self._writer.run_id, self.totals(added) | in_all)
            # A monitor's other findings, the cut prompts, are in the audit trail anyway.
            made = {key: found for _, monitor in self._monitors for key, found in monitor.findings.spot_checks.items()}
            if made != self._saved_checks:
                save_checks(store, made)
        self._saved_checks = made
        self._models.spending.add(added)
        self.accepted, self.rejected, self.reused = counts.values()
        self._models.account.counts = by_store
        for job, rejected in failed:
            if not job.goal.can_reject:
                self._given_up += 1
                self._first_given_up = self._first_given_up or describe_failure(job.id, rejected)
        self._no_match += reasons.count(Reason.NO_MATCH)
        answers = [outcome.answer for outcome in outcomes if outcome.answer]
        self.handled += sum(outcome.job.goal.is_a_record for outcome in outcomes if not outcome.answer)
        self._parts += sum(bool(answer.scope.part) and answer.verdict.answer is not None for answer in answers)
        if self._attempted >= _HOPELESS_AFTER and (alarm := self.alarm(at_least=_HOPELESS_RATE)):
            self._models.stop_signal.request(alarm)
        return stored

    def warn_of_those_given_up(self) -> None:
        if self._given_up:
            log.warning(
                f"{counted(self._given_up, 'row')} could not be filled, and stayed as before. "
                f"The first is {self._first_given_up.rstrip('.')}.\n"
                "They are still marked `_stale`. A person can fill one in: `extract rejects export --id ID`."
                f"{command_note()}"
            )

    def withdraw_untrusted(self) -> list[Suspect]:
        """Make the records pending again whose answers have turned out not to be trustworthy, each once in a run."""
        withdrawn = []
        for name, monitor in self._monitors:
            if since := monitor.findings.untrusted_since:
                find = partial(answered_since, self.store, name, since)
                withdrawn += self._withdraw(find, f"that {name} answered since its last good check")
            if counts := monitor.findings.cut_counts:
                find = partial(answered_from_cut_prompts, self.store, name, counts)
                withdrawn += self._withdraw(find, f"that {name} answered from a prompt which the server had cut")
        self._uncount([suspect for suspect in withdrawn if suspect.run_id == self._writer.run_id])
        return withdrawn

    def _withdraw(self, find: Callable[[], list[Suspect]], which: str) -> list[Suspect]:
        with self.store.db.transaction():
            found = [suspect for suspect in find() if suspect.id not in self._withdrawn]
            for chunk in chunks(found):
                self._writer.withdraw([suspect.id for suspect in chunk])
        if found:
            self._withdrawn.update(suspect.id for suspect in found)
            log.warning("Redoing %s %s.", counted(len(found), "record"), which)
            self._prepare_redoing()
        return found

    def _uncount(self, withdrawn: list[Suspect]) -> None:
        makers = [suspect.model for suspect in withdrawn if suspect.model]
        self._models.spending.add(Spending({name: Totals(accepted=-rows) for name, rows in Counter(makers).items()}))
        self.accepted -= len(makers)
        self.rejected -= len(withdrawn) - len(makers)
        self._no_match = min(self._no_match, self.rejected)

    @property
    def note(self) -> str:
        """A note for the progress line, which would otherwise stand still through a long record."""
        return f"{self.rejected:,} rejected" + (f", {counted(self._parts, 'part')} read" if self._parts else "")

    def totals(self, added: Spending | None = None) -> dict[str, Any]:
        """Return the run's columns in the history of runs."""
        spending = Spending()
        spending.add(self._models.spending)
        spending.add(added or Spending())
        account = self._models.account
        mode = account.mode or (self._models.main.backend.mode if spending.total.requests else None)
        totals = spending.total.as_dict() | {"mode": mode, "models": dump_json(spending.as_dict())}
        if len(prompts := self._models.prompts) == self._prompts_saved:
            return totals
        self._prompts_saved = len(prompts)
        account.prompts |= {key_of_a_prompt(self.store, key): prompt for key, prompt in prompts.items()}
        return totals | {"prompts": dump_json(account.prompts)}

    @property
    def _attempted(self) -> int:
        # Where no rows are made, every job that was handled counts, or one reject would be all of them.
        return max(self.accepted + self.rejected + self._given_up, 0 if self.store.has_a_table else self.handled)

    def alarm(self, at_least: float = 0) -> RunStopped | None:
        """Return the stop for too many rejects, if their rate is above both the pipeline's limit and `at_least`."""
        attempted, rejected = self._attempted, self.rejected + self._given_up - self._no_match
        if (most := self._max_reject_rate) is None or not attempted or rejected / attempted <= max(most, at_least):
            return None
        why = worded("`extract rejects export`", for_apply="`result.rejects`") if self.rejected else "`extract show`"
        noun = "rows" if self.store.has_items else "records"
        return RunStopped(
            StopReason.REJECT_RATE,
            f"{rejected:,} of {attempted:,} {noun} were rejected{' or not filled' * bool(self._given_up)}, more than "
            f"{setting('run.max_reject_rate')} ({most:g}). "
            f"See why with {why}, then mend the schema or the model.{'' if self.rejected else command_note()}",
        )
