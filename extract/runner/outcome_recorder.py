"""Committing a run's outcomes, with its running totals and its alarm."""

from collections import Counter
from typing import Any

from extract.errors import RunStopped, StopReason
from extract.records import Accepted, Outcome, Reason, Rejected
from extract.runner.model_chain import ModelChain
from extract.spending import Spending, Totals
from extract.store.runs import update_run
from extract.store.writer import Writer
from extract.text import counted, dump_json

# With `max_reject_rate` set, a run that starts this badly is not worth paying for.
_HOPELESS_AFTER = 20
_HOPELESS_RATE = 0.9


class OutcomeRecorder:
    def __init__(self, writer: Writer, models: ModelChain, max_reject_rate: float | None) -> None:
        self._writer = writer
        self._models = models
        self._max_reject_rate = max_reject_rate
        self._prompts_saved = 0
        self.accepted = self.rejected = self._no_match = 0
        # Records that were settled or put off.
        self.handled = 0
        self._parts = 0

    def commit(self, outcomes: list[Outcome], uncounted: Spending | None = None) -> None:
        """The totals go in the same transaction, so even a killed run shows what it cost.

        `uncounted` is a bill from a batch. It counts only once it is stored, since the next call would read it again.
        """
        store, added = self._writer.store, Spending()
        added.add(uncounted or Spending())
        with store.db.transaction():
            stored = self._writer.write(outcomes)
            makers = Counter([each.model or "" for each in stored if isinstance(each.result, Accepted)])
            added.add(Spending({model: Totals(accepted=rows) for model, rows in makers.items()}))
            accepted = self.accepted + makers.total()
            reasons = [each.result.reason for each in stored if isinstance(each.result, Rejected)]
            counts = {"accepted": accepted, "rejected": self.rejected + len(reasons)}
            update_run(store, self._writer.run_id, self.totals(added) | counts)
        self._models.spending.add(added)
        self.accepted, self.rejected = accepted, self.rejected + len(reasons)
        self._no_match += reasons.count(Reason.NO_MATCH)
        answers = [outcome.answer for outcome in outcomes if outcome.answer]
        self.handled += len(outcomes) - len(answers)
        self._parts += sum(bool(each.scope.part) and each.verdict.answer is not None for each in answers)
        if self.accepted + self.rejected >= _HOPELESS_AFTER and (alarm := self.alarm(at_least=_HOPELESS_RATE)):
            self._models.stop_signal.request(alarm)

    @property
    def note(self) -> str:
        """For the progress line, which would otherwise stand still through a long record."""
        return f"{self.rejected:,} rejected" + (f", {counted(self._parts, 'part')} read" if self._parts else "")

    def totals(self, added: Spending | None = None) -> dict[str, Any]:
        """The run's columns in the history of runs."""
        spending = Spending()
        spending.add(self._models.spending)
        spending.add(added or Spending())
        mode = self._models.mode or (self._models.first.backend.mode if spending.total.requests else None)
        totals = spending.total.as_dict() | {"mode": mode, "models": dump_json(spending.as_dict())}
        if len(prompts := self._models.prompts) == self._prompts_saved:
            return totals
        self._prompts_saved = len(prompts)
        return totals | {"prompts": dump_json(prompts)}

    def alarm(self, at_least: float = 0) -> RunStopped | None:
        attempted, rejected = self.accepted + self.rejected, self.rejected - self._no_match
        if (
            self._max_reject_rate is None
            or not attempted
            or rejected / attempted <= max(self._max_reject_rate, at_least)
        ):
            return None
        return RunStopped(
            StopReason.REJECT_RATE,
            f"{rejected:,} of {attempted:,} records were rejected, more than `run.max_reject_rate` "
            f"({self._max_reject_rate:g}). See why with `extract rejects export`, then mend the schema or the model.",
        )
