"""What `try` sends and says under `[kinds]`: each record's documents, with what their kinds' schemas make of them."""

from collections.abc import Sequence
from itertools import count
from typing import cast

from extract.commands.chosen_documents import as_divided, kind_named, records_by_id
from extract.commands.chosen_records import stable_sample
from extract.commands.evaluate.sample import Sample
from extract.commands.evaluate.showing import as_dict, described, effort, quoted, remarks, tally
from extract.config.pipeline import OTHER
from extract.console import note
from extract.planning.dividing import Division, pages_named
from extract.records import JsonObject, Rejected
from extract.runner.trial import Trial, Tried
from extract.text import counted, excerpt


class InboxSample(Sample):
    """With a `kind`, or with documents' ids, a record's other documents are neither asked about nor shown."""

    def __init__(self, trial: Trial, size: int, ids: Sequence[str], kind: str | None) -> None:
        inbox = trial.pipeline
        self._kind = kind and kind_named(inbox, kind)
        self._named = records_by_id(inbox, ids) if ids else {one.id: one for one in stable_sample(inbox, size)}
        self._stored = as_divided(inbox, self._named) if ids else {}
        super().__init__(trial, list({record.id: record for record in self._named.values()}.values()))

    def send(self) -> None:
        # A stored document keeps its number and its kind, which may be a person's choice.
        undivided = {record.id for id, record in self._named.items() if id not in self._stored}
        records = {input.id: Tried.unasked(input) for input in self.inputs}
        for id, (division, input) in self._stored.items():
            records[self._named[id].id].follow_ups.append(Tried.unasked(input, division))
        records |= {one.job.id: one for one in self.trial.divide([one for one in self.inputs if one.id in undivided])}
        self.outcomes = list(records.values())
        self.trial.ask_about(self._documents(self.outcomes))
        for record in self.outcomes:
            _number_items(record)
        found = {document.job.id for record in self.outcomes for document in record.follow_ups}
        for id, own in self._named.items():
            if id != own.id and id not in found and own.id in records and records[own.id].follow_ups:
                note(f"{excerpt(own.id, 80)} was divided anew, and has no document {excerpt(id, 80)}.")

    def as_dict(self) -> JsonObject:
        tables = {
            kind: {state: states.count(state) for state in ("accepted", "rejected")}
            for kind, states in self._states(self.outcomes).items()
        }
        others = len(self._documents(self.outcomes, OTHER))
        return super().as_dict() | {"tables": tables, "other": others}

    def record_as_dict(self, outcome: Tried) -> JsonObject:
        documents = []
        for document in self._documents([outcome]):
            division, (asked, *_) = _division(document), document.follow_ups or [document]
            many = division.kind != OTHER and self.trial.briefs[division.kind].many
            told = as_dict(asked, many=many) | ({} if document.follow_ups else {"state": OTHER, "values": None})
            documents.append({"id": document.job.id, **division._asdict(), "_pages": division.pages} | told)
        return as_dict(outcome, many=False) | {"values": None, "documents": documents}

    def described(self, outcome: Tried) -> str:
        result, documents, shown = outcome.result, outcome.follow_ups, self._documents([outcome])
        facts = [
            *([f"rejected as {result.reason}"] if isinstance(result, Rejected) else []),
            counted(len(documents), "document") + f" ({len(shown):,} shown)" * (len(shown) < len(documents)),
            *(effort([outcome], names_the_model=self.names_the_model) if outcome.model else ["as stored"]),
        ]
        lines = [
            f"{excerpt(outcome.job.id, 80)}: {', '.join(facts)}",
            *([] if documents else quoted(outcome.row.input)),
        ]
        blocks = ["\n".join([*lines, *(f"  {remark}" for remark in remarks(outcome))])]
        for document in shown:
            first = [_division(document).kind, pages_named(_division(document).numbers)]
            heading = f"{excerpt(document.job.id, 80)}: {', '.join(first)}"
            blocks.append(
                described(document.follow_ups[0], names_the_model=self.names_the_model, first=first)
                if document.follow_ups
                else "\n".join([heading, *quoted(document.row.input)])
            )
        return "\n\n".join(blocks)

    def contents(self, answered: Sequence[Tried]) -> list[str]:
        lines = [f"  {kind}: {tally(states)}" for kind, states in self._states(answered).items()]
        others = f"  {OTHER}: {counted(len(self._documents(answered, OTHER)), 'document')}"
        return lines + [others] * (self._kind in (None, OTHER))

    def _documents(self, records: Sequence[Tried], kind: str | None = None) -> list[Tried]:
        """Return those that the user has asked for, of one kind or of any."""
        return [
            document
            for record in records
            for document in record.follow_ups
            if {kind, self._kind} <= {None, _division(document).kind}
            and (record.job.id in self._named or document.job.id in self._named)
        ]

    def _states(self, records: Sequence[Tried]) -> dict[str, list[str]]:
        """Return the state of each row and reject, by table."""
        return {
            kind: [
                "rejected" if isinstance(tried.result, Rejected) else tried.state
                for document in self._documents(records, kind)
                for tried in document.follow_ups[0].walk()
                if isinstance(tried.result, Rejected) or not tried.follow_ups
            ]
            for kind in self.trial.briefs
            if self._kind in (None, kind)
        }


def _division(document: Tried) -> Division:
    return cast(Division, document.division)


def _number_items(record: Tried) -> None:
    """Give a document's first item the document's id, and the others their record's next numbers, as a run does."""
    numbers = [int(document.job.id.rpartition("#")[2]) for document in record.follow_ups]
    unused = count(max(numbers, default=0) + 1)
    for document, number in zip(record.follow_ups, numbers, strict=True):
        for at, item in enumerate(document.follow_ups[0].follow_ups if document.follow_ups else ()):
            item.row.item = next(unused) if at else number
            item.row.id = f"{record.job.id}#{item.row.item}"
