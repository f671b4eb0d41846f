"""The records that `try` sends, and what it says of them."""

from collections.abc import Sequence

from extract.commands.evaluate.showing import as_dict, described, quoted, spending, spent, tally
from extract.records import Input, JsonObject, Problem, Reason, Record, Rejected
from extract.runner.trial import Trial, Tried
from extract.tasks import Deferred, Job
from extract.text import counted, excerpt


class Sample:
    """Of a pipeline with one table."""

    def __init__(self, trial: Trial, records: Sequence[Record]) -> None:
        self.trial, self.records = trial, records
        self.inputs = [Input.of(record) for record in records if not record.unreadable]
        self.outcomes: list[Tried] = []
        self.names_the_model = bool(trial.pipeline.fallback)

    def send(self) -> None:
        self.outcomes = self.trial.rows(self.trial.pipeline.table, self.inputs)

    def as_dict(self) -> JsonObject:
        by_id = {outcome.job.id: outcome for outcome in self.outcomes}
        tried = [self.record_as_dict(by_id.get(record.id) or _unreadable(record)) for record in self.records]
        states = [record["state"] for record in tried]
        counts = {state: states.count(state) for state in ("accepted", "rejected", "pending")}
        # What was spent has an `accepted` too, which counts rows and not records.
        return {"records": tried} | spent(self.trial) | counts

    def record_as_dict(self, outcome: Tried) -> JsonObject:
        return as_dict(outcome, many=self.trial.pipeline.many)

    def report(self) -> str:
        blocks = [
            f"{excerpt(record.id, 80)}: rejected as unreadable, with no request\n  Problem: {record.unreadable}\n"
            for record in self.records
            if record.unreadable
        ]
        answered = [outcome for outcome in self.outcomes if not isinstance(outcome.result, Deferred)]
        if not self.outcomes:
            lack = "No record of the sample has a text" if self.records else "The source has no record"
            blocks.append(f"{lack} to try.")
        elif not answered:
            # What was read is worth seeing before any model answers.
            blocks += ["\n".join([f"{excerpt(input.id, 80)}: no answer", *quoted(input), ""]) for input in self.inputs]
        else:
            states = [outcome.state for outcome in answered] + ["rejected"] * (len(self.records) - len(self.inputs))
            blocks += [self.described(outcome) + "\n" for outcome in answered]
            blocks += [f"Tried {counted(len(states), 'record')}: {tally(states)}.", *self.contents(answered)]
            blocks += [spending(self.trial, len(answered)), "Nothing was stored."]
        return "\n".join(blocks)

    def described(self, outcome: Tried) -> str:
        return described(outcome, names_the_model=self.names_the_model)

    def contents(self, answered: Sequence[Tried]) -> list[str]:
        """Return the lines that count what the records hold."""
        states = [item.state for outcome in answered for item in outcome.follow_ups]
        return [f"They hold {counted(len(states), 'item')}: {tally(states)}."] * self.trial.pipeline.many


def _unreadable(record: Record) -> Tried:
    return Tried(Job.of(record.id, record.text), Rejected(Reason.UNREADABLE, [Problem(record.unreadable or "")]))
