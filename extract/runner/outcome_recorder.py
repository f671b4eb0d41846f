"""Committing a run's outcomes, with its running totals and its alarm."""

from typing import Any

from extract.errors import RunStopped, StopReason
from extract.records import Accepted, Outcome, Reason, Rejected
from extract.runner.model_session import Engine
from extract.stop_signal import StopSignal
from extract.store.runs import update_run
from extract.store.writer import Writer
from extract.text import dump_json

# With `max_reject_rate` set, a run that starts this badly is not worth paying for.
_HOPELESS_AFTER = 20
_HOPELESS_RATE = 0.9


class OutcomeRecorder:
    def __init__(self, writer: Writer, engine: Engine, max_reject_rate: float | None, stop_signal: StopSignal) -> None:
        self._writer = writer
        self._engine = engine
        self._max_reject_rate = max_reject_rate
        self._stop_signal = stop_signal
        self._prompts_saved = 0
        self.accepted = self.rejected = self._no_match = 0
        # Every outcome, also those that leave a record pending.
        self.handled = 0

    def commit(self, outcomes: list[Outcome]) -> None:
        """The totals go in the same transaction, so even a killed run shows what it cost."""
        store = self._writer.store
        with store.db.transaction():
            results = [outcome.result for outcome in self._writer.write(outcomes)]
            accepted = self.accepted + sum(isinstance(result, Accepted) for result in results)
            reasons = [result.reason for result in results if isinstance(result, Rejected)]
            counts = {"accepted": accepted, "rejected": self.rejected + len(reasons)}
            update_run(store, self._writer.run_id, self.totals() | counts)
        self.accepted, self.rejected = accepted, self.rejected + len(reasons)
        self._no_match += reasons.count(Reason.NO_MATCH)
        self.handled += len(outcomes)
        if self.accepted + self.rejected >= _HOPELESS_AFTER and (alarm := self.alarm(at_least=_HOPELESS_RATE)):
            self._stop_signal.request(alarm)

    def totals(self) -> dict[str, Any]:
        meter = self._engine.meter
        totals = {
            "mode": self._engine.extractor.ladder.mode.value if meter.requests else None,
            "requests": meter.requests,
            "input_tokens": meter.usage.input,
            "output_tokens": meter.usage.output,
            "cost_usd": meter.cost,
        }
        if len(prompts := dict(meter.prompts)) == self._prompts_saved:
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
